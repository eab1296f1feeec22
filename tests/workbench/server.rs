//! A running `galley serve`, and requests to it.

use std::io::{BufReader, Write};
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

use crate::support::{Project, succeed};

/// Long, since the machine may be busy. Only a test that fails waits for it.
pub const PATIENCE: Duration = Duration::from_secs(180);
pub const PASSWORD: &str = "correct hörse battery";

pub struct Server {
    process: Child,
    pub project: Arc<Project>,
    origin: String,
    pub agent: Agent,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

pub fn agent() -> Agent {
    let client = galley_scrape::http::client(PATIENCE);
    client.proxy(None).http_status_as_error(false).max_redirects(0).build().into()
}

/// Calls `look` until it succeeds, and returns its result. An error from `look` says what it saw instead.
#[track_caller]
pub fn eventually<T>(mut look: impl FnMut() -> Result<T, String>) -> T {
    let patience =
        std::env::var("GALLEY_TEST_PATIENCE").map_or(PATIENCE, |it| Duration::from_secs(it.parse().unwrap()));
    let started = Instant::now();
    loop {
        match look() {
            Ok(found) => return found,
            Err(seen) => assert!(started.elapsed() < patience, "{seen}"),
        }
        thread::sleep(Duration::from_millis(50));
    }
}

impl Server {
    pub fn start(project: Project) -> Self {
        Self::start_with(Arc::new(project), "")
    }

    pub fn start_with(project: Arc<Project>, flags: &str) -> Self {
        let mut command = project.command(&format!("--json serve --listen 127.0.0.1:0 {flags}"));
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let printed = serde_json::Deserializer::from_reader(BufReader::new(process.stdout.take().unwrap()));
        let result: Value = printed.into_iter().next().unwrap().unwrap();
        let origin = result["url"].as_str().unwrap_or_else(|| panic!("{result:#}")).to_owned();
        Self { process, project, origin, agent: agent() }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.send("GET", path, None).done()
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        self.send("POST", path, Some(body)).done()
    }

    pub fn send(&self, method: &str, path: &str, body: Option<Value>) -> Reply {
        self.send_with(&[], method, path, body)
    }

    pub fn send_with(
        &self,
        headers: &[(&str, &str)],
        method: &str,
        path: &str,
        body: Option<Value>,
    ) -> Reply {
        let headers = [headers, &[("content-type", "application/json")]].concat();
        self.send_bytes(
            &headers,
            method,
            path,
            body.map(|body| body.to_string()).unwrap_or_default().as_bytes(),
        )
    }

    pub fn send_bytes(&self, headers: &[(&str, &str)], method: &str, path: &str, body: &[u8]) -> Reply {
        let request = Request::builder().method(method).uri(self.url(path));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        // A refusal may end its connection, which the next request must not find half closed.
        let request = request.header("connection", "close");
        let response = match method {
            "GET" => self.agent.run(request.body(()).unwrap()),
            _ => self.agent.run(request.body(body).unwrap()),
        };
        let (head, body) = response.unwrap_or_else(|error| panic!("{method} {path}: {error}")).into_parts();
        let bytes = body.into_with_config().limit(u64::MAX).read_to_vec().unwrap();
        Reply { status: head.status.as_u16(), headers: head.headers, bytes }
    }

    /// Whether one of its threads is running, or waiting for a core.
    #[cfg(target_os = "linux")]
    pub fn is_working(&self) -> bool {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.process.id())).unwrap().flatten();
        threads
            .filter_map(|it| std::fs::read_to_string(it.path().join("stat")).ok())
            .any(|it| it.contains(") R "))
    }

    /// Asks it to stop, as a service manager does, and tells whether it did so cleanly.
    pub fn terminate(&mut self) -> bool {
        succeed(Command::new("sh").args(["-c", &format!("kill {}", self.process.id())]));
        self.process.wait().unwrap().success()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes)
            .unwrap_or_else(|_| panic!("{}: {:.2000}", self.status, self.text()))
    }

    /// The JSON of a request that has to succeed.
    #[track_caller]
    pub fn done(&self) -> Value {
        assert_eq!(self.status, 200, "{:.4000}", self.text());
        self.json()
    }

    /// Returns the code of the response's first diagnostic.
    #[track_caller]
    pub fn code(&self) -> String {
        self.json()["diagnostics"][0]["code"].as_str().unwrap_or_default().to_owned()
    }

    /// The status and the code.
    #[track_caller]
    pub fn refusal(&self) -> String {
        format!("{} {}", self.status, self.code())
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

impl Project {
    pub fn run_with_input(&self, arguments: &str, input: &str) -> Output {
        let mut command = self.command(arguments);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that is refused does not read it.
        let _ = process.stdin.take().unwrap().write_all(input.as_bytes());
        process.wait_with_output().unwrap()
    }

    /// Adds an account that is named as its role, and gives the value of `Authorization` for it.
    pub fn add_user(&self, role: &str) -> String {
        let added = self.run_with_input(&format!("user add {role} --role {role}"), &format!("{PASSWORD}\n"));
        assert!(added.status.success(), "{added:?}");
        format!("Bearer {}", self.run(&format!("user token {role} tests")).trim())
    }
}
