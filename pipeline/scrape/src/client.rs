//! Fetches pages politely: only where robots.txt allows, one at a time, and without leaving their site.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use encoding_rs::Encoding;
use galley_model::{Diagnostic, Place, lock, quoted};
use ureq::Agent;
use ureq::http::{HeaderMap, StatusCode};
use url::{Origin, Url};

use crate::http::{PrivateAddress, Reach};
use crate::page::{PAGE_BYTES, Page};
use crate::robots::Robots;
use crate::{Result, http};

const ATTEMPTS: u32 = 3;
const MAX_REDIRECTS: usize = 5;
/// The longest pause that Galley waits. If a site asks for more, the request fails.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// During a pause, the client asks this often whether to stop.
const BETWEEN_CHECKS: Duration = Duration::from_millis(100);

/// When each site last answered. A request holds its site's lock, so the wrappers of one site take turns.
static SITES: Mutex<BTreeMap<String, Arc<Mutex<Option<Instant>>>>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy)]
pub struct Timing {
    /// The pause between one answer and the next request.
    pub delay: Duration,
    pub timeout: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Self { delay: Duration::from_secs(1), timeout: Duration::from_secs(30) }
    }
}

pub struct Client {
    timing: Timing,
    reach: Reach,
    agents: Vec<(Origin, Reach, Agent)>,
    robots: Vec<(Origin, Robots)>,
    /// The sites that have asked to be left alone for longer than Galley waits.
    left_alone: Vec<(Origin, Diagnostic)>,
    /// Tells whether the pages are no longer wanted. It is asked before each request, and during pauses.
    pub is_unwanted: Box<dyn Fn() -> bool + Send>,
}

/// What is asked for, apart from its address.
pub struct Request<'a> {
    pub headers: &'a [(&'a str, &'a str)],
    /// One byte more than this is read, to tell that there are more.
    pub max_bytes: u64,
}

const PAGE: Request = Request { headers: &[("accept", "text/html, */*;q=0.5")], max_bytes: PAGE_BYTES };

pub struct Reply {
    pub status: StatusCode,
    headers: HeaderMap,
    media_type: String,
    encoding: Option<&'static Encoding>,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<String> {
        self.headers.get(name).map(|it| String::from_utf8_lossy(it.as_bytes()).trim().to_owned())
    }
}

impl Client {
    pub fn new(timing: Timing) -> Self {
        Self::within(Reach::Anywhere, timing)
    }

    pub fn within(reach: Reach, timing: Timing) -> Self {
        let (agents, robots, left_alone) = Default::default();
        Self { timing, reach, agents, robots, left_alone, is_unwanted: Box::new(|| false) }
    }

    /// Sends one request, if robots.txt allows it.
    pub fn get(&mut self, url: &Url, request: &Request) -> Result<Reply> {
        let delay = self.check_robots(url)?;
        self.request_with_retries(url, request, self.reach, Some(delay))
    }

    /// Fetches a page. `encoding` overrides what the site declares.
    pub fn page(&mut self, url: &Url, encoding: Option<&'static Encoding>) -> Result<Page> {
        let stays_on_site = |from: &Url, to: &Url| check_same_site(from, to, "redirects");
        let (address, reply) = follow(url, stays_on_site, |url| self.get(url, &PAGE))?;
        if reply.status != StatusCode::OK {
            return Err(refused(&address, reply.status));
        }
        if !["", "text/html", "application/xhtml+xml", "text/plain"].contains(&reply.media_type.as_str()) {
            let message = format!("the answer is {}, not a page", quoted(&reply.media_type));
            return Err(failed(
                &address,
                message,
                "give the address of an HTML page; save a data file, and make that a source",
            ));
        }
        let mut page = Page::decode(&reply.body, address.to_string(), encoding.or(reply.encoding))?;
        page.address = Some(address);
        Ok(page)
    }

    /// Checks that robots.txt lets Galley fetch `url`, and returns the pause to keep.
    fn check_robots(&mut self, url: &Url) -> Result<Duration> {
        let known = self.robots.iter().position(|(origin, _)| *origin == url.origin());
        if known.is_none() {
            let robots = self.fetch_robots(url)?;
            self.robots.push((url.origin(), robots));
        }
        let (_, robots) = &self.robots[known.unwrap_or(self.robots.len() - 1)];
        let message = match robots.allow(url) {
            true if robots.delay <= LONGEST_WAIT => return Ok(robots.delay.max(self.timing.delay)),
            true => format!("the site's robots.txt asks for {} s between requests", robots.delay.as_secs()),
            false => "the site's robots.txt forbids fetching this address".to_owned(),
        };
        let remedy = "ask the supplier for a data file, or to allow the user agent `Galley` there";
        Err(Diagnostic::error("robots-forbid", message, remedy).at(Place::file(url.as_str())))
    }

    /// Follows redirects to other sites too, as RFC 9309 asks. The rules still hold for the first site.
    fn fetch_robots(&mut self, page: &Url) -> Result<Robots> {
        let mut url = page.clone();
        url.set_path("/robots.txt");
        url.set_query(None);
        let (url, reply) = follow(&url, check_web_address, |url| {
            let is_own_choice = self.reach == Reach::PublicOnly || is_same_site(page, url);
            let reach = if is_own_choice { self.reach } else { Reach::like(page) };
            self.request_with_retries(url, &PAGE, reach, None)
        })?;
        match reply.status {
            status if status.is_success() => Ok(Robots::new(&reply.body)),
            status if status.is_client_error() => Ok(Robots::default()),
            status => Err(refused(&url, status)),
        }
    }

    /// Sends a request, and repeats it while the site is down or busy. Only requests for pages have a `delay`, and
    /// start the next one.
    fn request_with_retries(
        &mut self,
        url: &Url,
        request: &Request,
        reach: Reach,
        delay: Option<Duration>,
    ) -> Result<Reply> {
        if let Some((_, problem)) = self.left_alone.iter().find(|(origin, _)| *origin == url.origin()) {
            return Err(problem.clone());
        }
        let key = format!("{}:{:?}", host(url), url.port());
        let site = lock(&SITES).entry(key).or_default().clone();
        let mut last = lock(&site);
        let rest = last.zip(delay).map(|(last, delay)| delay.saturating_sub(last.elapsed()));
        self.pause(url, rest.unwrap_or_default())?;
        let mut attempt = 1;
        loop {
            let reply = self.ask(url, request, reach);
            *last = delay.map(|_| Instant::now()).or(*last);
            let (fault, asked) = match reply {
                Ok(reply) if !matches!(reply.status.as_u16(), 408 | 429 | 500 | 502..=504) => {
                    return Ok(reply);
                }
                Ok(reply) => (
                    format!("the site answered {}", reply.status),
                    reply.header("retry-after").and_then(|text| retry_after(&text)),
                ),
                Err(ureq::Error::Other(error)) if error.is::<PrivateAddress>() => {
                    let remedy = "ask the supplier to correct the site's redirect";
                    return Err(Diagnostic::error("private-address", error.to_string(), remedy)
                        .at(Place::file(url.as_str())));
                }
                Err(error) if error.to_string().contains("certificate") => {
                    return Err(Diagnostic::error(
                        "untrusted-certificate",
                        format!("the request failed: {error}"),
                        http::UNTRUSTED_REMEDY,
                    )
                    .at(Place::file(url.as_str())));
                }
                Err(ureq::Error::Timeout(_)) => ("the site did not answer in time".to_owned(), None),
                Err(error) => (format!("the request failed: {error}"), None),
            };
            if let Some(asked) = asked.filter(|asked| *asked > LONGEST_WAIT) {
                let message = format!("{fault}, and asks to be left alone for {} s", asked.as_secs());
                let problem = failed(url, message, "run again after that, and raise the wrapper's `delay`");
                self.left_alone.push((url.origin(), problem.clone()));
                return Err(problem);
            } else if attempt == ATTEMPTS {
                let remedy = "check the address and run again later; for a slow site, raise the wrapper's `timeout` or `delay`";
                return Err(failed(url, format!("{fault} ({ATTEMPTS} attempts)"), remedy));
            }
            let pause = delay.unwrap_or(self.timing.delay);
            self.pause(url, asked.map_or(pause * attempt, |asked| asked.max(pause)))?;
            attempt += 1;
        }
    }

    /// Waits before a request for `url`, and fails as soon as that is no longer wanted.
    fn pause(&self, url: &Url, length: Duration) -> Result<()> {
        let started = Instant::now();
        while !(self.is_unwanted)() {
            let Some(rest) = length.checked_sub(started.elapsed()) else { return Ok(()) };
            sleep(rest.min(BETWEEN_CHECKS));
        }
        Err(failed(url, "the request was stopped".to_owned(), "run it again"))
    }

    fn agent(&mut self, url: &Url, reach: Reach) -> &Agent {
        let known = self.agents.iter().position(|it| it.0 == url.origin() && it.1 == reach);
        if known.is_none() {
            // No connection is kept, since a server may close one during the pause.
            let settings = http::client_for(url, self.timing.timeout).max_idle_connections(0);
            let agent = http::agent(settings.http_status_as_error(false).max_redirects(0), reach);
            self.agents.push((url.origin(), reach, agent));
        }
        &self.agents[known.unwrap_or(self.agents.len() - 1)].2
    }

    fn ask(&mut self, url: &Url, request: &Request, reach: Reach) -> Result<Reply, ureq::Error> {
        let call = self.agent(url, reach).get(url.as_str());
        let call = request.headers.iter().fold(call, |call, (name, value)| call.header(*name, *value));
        let (head, body) = call.call()?.into_parts();
        let mut reply = Reply {
            status: head.status,
            headers: head.headers,
            media_type: body.mime_type().unwrap_or_default().trim().to_lowercase(),
            encoding: body.charset().and_then(|it| Encoding::for_label(it.trim_matches('"').as_bytes())),
            body: Vec::new(),
        };
        if reply.status.is_success() {
            // This counts the bytes after unpacking.
            body.into_reader().take(request.max_bytes + 1).read_to_end(&mut reply.body)?;
        }
        Ok(reply)
    }
}

/// Follows the redirects that `check` allows, and returns the last address with its reply.
pub fn follow(
    start: &Url,
    check: impl Fn(&Url, &Url) -> Result<()>,
    mut get: impl FnMut(&Url) -> Result<Reply>,
) -> Result<(Url, Reply)> {
    let mut url = start.clone();
    for _ in 0..=MAX_REDIRECTS {
        url.set_fragment(None);
        let reply = get(&url)?;
        let location = reply.header("location").filter(|_| reply.status.is_redirection());
        let Some(target) = location.and_then(|it| url.join(&it).ok()) else { return Ok((url, reply)) };
        check(&url, &target)?;
        url = target;
    }
    let message = format!("the page redirects over {MAX_REDIRECTS} times");
    Err(failed(start, message, "check the address; a page that needs cookies or a login cannot be wrapped"))
}

/// Reads the header `Retry-After`, which holds seconds or a date.
fn retry_after(text: &str) -> Option<Duration> {
    if galley_tabular::cell::is_digits(text) {
        return Some(Duration::from_secs(text.parse().unwrap_or(u64::MAX)));
    }
    let date = chrono::DateTime::parse_from_rfc2822(text).ok()?.timestamp().try_into().ok()?;
    Some((UNIX_EPOCH + Duration::from_secs(date)).duration_since(SystemTime::now()).unwrap_or_default())
}

pub fn address(text: &str) -> Result<Url> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.filter(|url| url.username().is_empty() && url.password().is_none()).ok_or_else(|| {
        let remedy = "write it as `https://HOST/PATH`, without a user or password";
        Diagnostic::error("invalid-url", "this is not the address of a public web page", remedy)
    })
}

/// Allows a redirect to any site.
pub fn check_web_address(from: &Url, to: &Url) -> Result<()> {
    let refuse = |_| {
        failed(
            from,
            "it redirects to what is no web address".to_owned(),
            "ask the site's owner to correct that",
        )
    };
    address(to.as_str()).map(drop).map_err(refuse)
}

fn host(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_start_matches("www.")
}

/// Whether two addresses are of one site, which is a port and a host with or without `www.`. A site may move from http
/// to https, but not back.
pub fn is_same_site(from: &Url, to: &Url) -> bool {
    let has_login = !to.username().is_empty() || to.password().is_some();
    host(from) == host(to)
        && from.port() == to.port()
        && [from.scheme(), "https"].contains(&to.scheme())
        && !has_login
}

pub fn check_same_site(from: &Url, to: &Url, verb: &str) -> Result<()> {
    if is_same_site(from, to) {
        return Ok(());
    }
    let message = format!(
        "the page {verb} to another site, {}",
        quoted(format!("{}://{}", to.scheme(), &to[url::Position::BeforeHost..]))
    );
    let remedy = "if the listing has moved there, give that address instead";
    Err(Diagnostic::error("left-site", message, remedy).at(Place::file(from.as_str())))
}

fn refused(url: &Url, status: StatusCode) -> Diagnostic {
    let remedy = match status.as_u16() {
        401 | 403 => {
            "a page that needs a login, or turns programs away, cannot be wrapped: ask the supplier for a data file"
        }
        _ => "open the address in a browser, and correct it if the page has moved",
    };
    failed(url, format!("the site answered {status}"), remedy)
}

pub fn failed(url: &Url, message: String, remedy: &str) -> Diagnostic {
    Diagnostic::error("fetch-failed", message, remedy).at(Place::file(url.as_str()))
}
