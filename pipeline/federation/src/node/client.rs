//! Sends HTTP requests to a node, and reads its replies.

use std::fmt::{self, Display};
use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::time::Duration;

use galley_model::{Diagnostic, Diagnostics, Place};
use galley_scrape::http;
use galley_tabular::limits;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use ureq::tls::{PemItem, RootCerts, parse_pem};
use ureq::{Agent, BodyReader};
use url::Url;

use super::VisitedSources;
use super::wire::{HEARTBEAT, VISITED_SOURCES};
use crate::Result;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A larger body is sent only once the node has agreed to take it. Otherwise a refusal would look like a lost
/// connection.
const MAX_BYTES_WITHOUT_EXPECT: usize = 32 << 10;
/// The longest line of a reply. Escapes and hexadecimal make a row longer than it is in a file.
const LINE_BYTES: u64 = 4 * limits::ROW_BYTES as u64;

/// A client for one node.
#[derive(Clone)]
pub struct Node {
    /// The node's address, without a slash at its end.
    base: String,
    token: String,
    agent: Agent,
    timeout: Duration,
    pub visited: VisitedSources,
}

/// A node's reply, which is read line by line.
pub struct Reply {
    pub node: Node,
    body: BufReader<BodyReader<'static>>,
    line: String,
}

#[derive(Deserialize)]
struct ErrorReply {
    diagnostics: Diagnostics,
}

pub fn is_node(url: &str) -> bool {
    url.split_once(':').is_some_and(|(scheme, _)| ["http", "https"].contains(&scheme.to_lowercase().as_str()))
}

impl Node {
    pub fn new(url: &str, token: &str, authority: Option<&Path>, timeout: Duration) -> Result<Self> {
        let token = token.trim().to_owned();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            let remedy = "give only the token that `galley node token` printed, which starts with `galley_`";
            return Err(Diagnostic::error(
                "invalid-setting",
                "the node's token is not one word of ASCII",
                remedy,
            ));
        }
        let url = parsed(url)?;
        let mut settings = http::client_for(&url, timeout);
        if let Some(authority) = authority {
            settings = settings.tls_config(http::tls(trusted(authority)?));
        }
        let settings = settings
            .timeout_global(None)
            .timeout_resolve(Some(timeout.min(CONNECT_TIMEOUT)))
            .timeout_connect(Some(timeout.min(CONNECT_TIMEOUT)))
            .timeout_per_read(Some(timeout))
            .timeout_per_write(Some(timeout))
            .http_status_as_error(false)
            .max_redirects(0);
        let base = url.as_str().trim_end_matches('/').to_owned();
        Ok(Self {
            base,
            token,
            agent: http::agent(settings, http::Reach::Anywhere),
            timeout,
            visited: VisitedSources::default(),
        })
    }

    /// Splits `https://HOST:PORT/SOURCE` into a client for the node and the name of the source.
    pub fn of_source(
        url: &str,
        token: &str,
        authority: Option<&Path>,
        timeout: Duration,
    ) -> Result<(Self, String)> {
        let url = parsed(url)?;
        let (folder, source) = url.path().trim_end_matches('/').rsplit_once('/').ok_or_else(|| {
            let remedy = format!("add the name that the source has at the node, as in `{url}erp`");
            Diagnostic::error("invalid-setting", "the address of the node names no source", remedy)
        })?;
        let node = Self::new(&(url.origin().ascii_serialization() + folder), token, authority, timeout)?;
        Ok((node, percent_decode_str(source).decode_utf8_lossy().into_owned()))
    }

    pub fn is_secure(&self) -> bool {
        self.base.starts_with("https:")
    }

    /// Sends a request about a source, and reads a reply that is one JSON value.
    pub fn ask<T: DeserializeOwned>(&self, source: &str, verb: &str, request: &impl Serialize) -> Result<T> {
        let mut reply = self.send_to(source, verb, request)?;
        reply.value().and_then(|value| reply.finish().map(|()| value))
    }

    pub fn send_to(&self, source: &str, verb: &str, request: &impl Serialize) -> Result<Reply> {
        self.send(&format!("sources/{}/{verb}", utf8_percent_encode(source, NON_ALPHANUMERIC)), request)
    }

    pub fn send(&self, path: &str, request: &impl Serialize) -> Result<Reply> {
        let body = serde_json::to_vec(request).map_err(|error| self.failed(error))?;
        let mut request =
            self.agent.post(format!("{}/api/{path}", self.base)).content_type("application/json");
        if body.len() > MAX_BYTES_WITHOUT_EXPECT {
            request = request.header("expect", "100-continue");
        }
        let request =
            request.header("authorization", format!("Bearer {}", self.token)).header(HEARTBEAT, "1");
        let response = request
            .header(VISITED_SOURCES, &self.visited.0)
            .send(body)
            .map_err(|error| self.unreachable(error))?;
        let (status, is_json) = (response.status(), response.body().mime_type() == Some("application/json"));
        let body = BufReader::with_capacity(1 << 16, response.into_body().into_reader());
        let mut reply = Reply { node: self.clone(), body, line: String::new() };
        if is_json && (status.is_success() || reply.line().map(|_| false)?) {
            return Ok(reply);
        }
        let message = format!("{self} answers with status {status}, and not as a node does");
        let remedy = "check the address, and that any proxy before the node passes on all of /api/";
        Err(Diagnostic::error("source-unreachable", message, remedy))
    }

    /// Rewords a node's diagnostic for this machine. A place in the node's files moves into the message, and a place in
    /// the caller's own query stays.
    pub fn relayed(&self, mut problem: Diagnostic) -> Diagnostic {
        let mut place = String::new();
        if problem.place != Place::default()
            && problem.place.file.as_deref() != Some(super::remote_query::FILE)
        {
            (place, problem.excerpt) = (format!(", in {}", std::mem::take(&mut problem.place)), None);
        }
        problem.message = format!("at the node {self}{place}: {}", problem.message);
        problem
    }

    fn unreachable(&self, error: ureq::Error) -> Diagnostic {
        let cause = self.cause(error);
        let remedy = match cause.to_lowercase().contains("certificate") {
            true => "have its certificate name that host, and give the issuer's certificate as `authority`",
            false => "check its address, `http` or `https`, and that `galley node` is running there",
        };
        Diagnostic::error("source-unreachable", format!("cannot reach the node {self}: {cause}"), remedy)
    }

    fn failed(&self, cause: impl Display) -> Diagnostic {
        let remedy = "check the node and the network, then run again; a replica would have taken over";
        Diagnostic::error(
            "source-failed",
            format!("the node {self} failed while it was answering: {cause}"),
            remedy,
        )
    }

    fn cause(&self, error: ureq::Error) -> String {
        match error {
            ureq::Error::Timeout(ureq::Timeout::Connect | ureq::Timeout::Resolve) => {
                "it does not answer".to_owned()
            }
            ureq::Error::Timeout(_) => format!("it gave no answer for {} s", self.timeout.as_secs()),
            ureq::Error::Io(error) | ureq::Error::Decompress(_, error) => match error.kind() {
                io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset => {
                    "the connection was cut off".to_owned()
                }
                _ => error.to_string(),
            },
            other => other.to_string(),
        }
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.base)
    }
}

impl Reply {
    /// Returns the next line, skipping heartbeats. A line that reports the node's failure becomes the error.
    pub fn line(&mut self) -> Result<&str> {
        self.advance()?;
        if !self.line.ends_with(['\n', '}']) {
            return Err(self.node.failed("its answer was cut short"));
        }
        if !self.line.starts_with("{\"diagnostics\":") {
            return Ok(self.line.trim_end());
        }
        let refusal: ErrorReply = serde_json::from_str(&self.line).map_err(|error| self.unreadable(error))?;
        let first = refusal.diagnostics.into_iter().find(Diagnostic::is_error);
        Err(first.map_or_else(|| self.unreadable("it gives no reason"), |problem| self.node.relayed(problem)))
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        serde_json::from_str(self.line()?).map_err(|error| self.unreadable(error))
    }

    /// Reads on to the end, where the checksum is. The connection can then serve again.
    pub fn finish(&mut self) -> Result<()> {
        self.advance()?;
        if self.line.is_empty() { Ok(()) } else { Err(self.unreadable("it goes on after its end")) }
    }

    fn advance(&mut self) -> Result<()> {
        loop {
            self.line.clear();
            let read = (&mut self.body).take(LINE_BYTES).read_line(&mut self.line);
            read.map_err(|error| self.node.failed(self.node.cause(error.into())))?;
            if self.line != "\n" {
                return Ok(());
            }
        }
    }

    pub fn unreadable(&self, cause: impl Display) -> Diagnostic {
        self.node.failed(format!("its answer cannot be read ({cause})"))
    }
}

/// Parses a node's address. The error quotes nothing, since the address may hold a token.
fn parsed(url: &str) -> Result<Url> {
    let is_plain = |url: &Url| {
        url.username().is_empty()
            && url.password().is_none()
            && url.query().is_none()
            && url.fragment().is_none()
    };
    Url::parse(url).ok().filter(|it| is_node(it.as_str()) && is_plain(it)).ok_or_else(|| {
        let remedy =
            "write `https://HOST:PORT`, for a source with `/SOURCE` after it, and give the token separately";
        Diagnostic::error("invalid-setting", "the address of the node is not valid", remedy)
    })
}

fn trusted(authority: &Path) -> Result<RootCerts> {
    let pem = fs::read(authority).map_err(|error| Diagnostic::io("read", authority.display(), &error))?;
    let certificates = Vec::from_iter(parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    }));
    if certificates.is_empty() {
        let remedy = "give a PEM file with the certificate of whoever issued the node's";
        let problem = Diagnostic::error("invalid-certificate", "it holds no certificate", remedy);
        return Err(problem.at(Place::file(authority.display().to_string())));
    }
    Ok(RootCerts::new_with_certs(&certificates))
}
