//! Downloads files as politely as wrappers fetch pages, and only if they have changed.

use galley_model::Diagnostic;
use serde::{Deserialize, Serialize};
use ureq::http::StatusCode;
use url::Url;

use crate::Result;
use crate::client::{self, Client, Reply, Request, Timing};
use crate::http::Reach;

/// A site that fails for this many files in a row is taken to be down.
const MAX_FAILURES: u32 = 3;

/// What a site said of a file, so that it can later tell whether the file has changed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Version {
    etag: Option<String>,
    last_modified: Option<String>,
}

pub enum Download {
    Unchanged,
    File(Vec<u8>, Version),
}

/// Downloads the files of one site, one after the other.
pub struct Downloader {
    client: Client,
    accept: &'static str,
    max_bytes: u64,
    /// The failures since the site last answered.
    failures: u32,
    /// The failure after which the site is asked no more.
    given_up: Option<Diagnostic>,
}

impl Downloader {
    /// `accept` lists the media types to ask for.
    pub fn new(reach: Reach, timing: Timing, accept: &'static str, max_bytes: u64) -> Self {
        Self { client: Client::within(reach, timing), accept, max_bytes, failures: 0, given_up: None }
    }

    /// Names the site of an address. Each site needs a downloader of its own.
    pub fn site(address: &str) -> Result<String> {
        Ok(client::address(address)?.origin().ascii_serialization())
    }

    /// Downloads a file, unless it is still the `known` version. Shops redirect to other sites, which is followed.
    pub fn download(&mut self, address: &str, known: &Version) -> Result<Download> {
        let (url, reply) = self.request(&client::address(address)?, known)?;
        let fault = match reply.status {
            StatusCode::NOT_MODIFIED if known.etag.is_some() || known.last_modified.is_some() => {
                return Ok(Download::Unchanged);
            }
            StatusCode::OK if reply.body.len() as u64 <= self.max_bytes => {
                let header = |name| reply.header(name).filter(|value| value.is_ascii());
                let version = Version { etag: header("etag"), last_modified: header("last-modified") };
                return Ok(Download::File(reply.body, version));
            }
            StatusCode::OK => format!("the file has over {} MiB", self.max_bytes >> 20),
            status => format!("the site answered {status}"),
        };
        Err(client::failed(&url, fault, "open the address in a browser, and correct it in the data"))
    }

    fn request(&mut self, url: &Url, known: &Version) -> Result<(Url, Reply)> {
        self.given_up.clone().map_or(Ok(()), Err)?;
        let headers = [
            ("accept", Some(self.accept)),
            ("if-none-match", known.etag.as_deref()),
            ("if-modified-since", known.last_modified.as_deref()),
        ];
        let headers = Vec::from_iter(headers.into_iter().filter_map(|(name, value)| Some((name, value?))));
        let request = Request { headers: &headers, max_bytes: self.max_bytes };
        let mut reply = client::follow(url, client::check_web_address, |url| self.client.get(url, &request));
        match &mut reply {
            Ok(_) => self.failures = 0,
            Err(problem) if problem.code == "fetch-failed" => {
                problem.remedy =
                    "check the address and run again later; give a busy site a longer --delay".into();
                self.failures += 1;
                self.given_up = (self.failures == MAX_FAILURES).then(|| problem.clone());
            }
            Err(_) => {}
        }
        reply
    }
}
