//! Nodes, replicas and write-backs, with real processes on loopback.

mod crashes;
mod directory;
mod failover;
mod publishing;
mod refusals;
mod relay;
mod soap;
mod tables;
mod writeback;

use serde_json::Value;

use crate::services::Running;
use crate::support::Project;
use crate::wrap::outcome;

/// Each token is the name of its role.
const TOKENS: &str = "
[node.tokens]
hub = { sha256 = '3d0941964aa3ebdcb00ccef58b1bb399f9f898465e9886d5aec7f31090a0fb30' }
scribe = { sha256 = 'b93006774cbdd4b299389a03ac3d88c3a76b460d538795bc12718011a909fba5', role = 'writer' }
chief = { sha256 = '8c6976e5b5410415bde908bd4dee15dfb167a9c873fc4bb8a81f6f2ab448a918', role = 'admin' }
";

struct Node {
    project: Project,
    process: Running,
    url: String,
}

fn project(settings: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    project.write("galley.toml", format!("format = 1\n{settings}\n"));
    files.iter().for_each(|(name, content)| project.write(name, content));
    project
}

/// The lines of galley.toml for a source at a node.
fn source(name: &str, url: &str, token: &str) -> String {
    format!("sources.{name}.url = '{url}'\nsources.{name}.token = '{token}'\n")
}

/// The first error of a command that has to fail, as `code: message; remedy`.
fn refusal(project: &Project, arguments: &[&str]) -> String {
    let outcome = outcome(project, arguments);
    assert_eq!(outcome["ok"], false, "{outcome}");
    let [code, message, remedy] =
        ["code", "message", "remedy"].map(|key| outcome["diagnostics"][0][key].as_str().unwrap());
    format!("{code}: {message}; {remedy}")
}

#[track_caller]
fn assert_says(text: &str, pieces: &[&str]) {
    assert!(pieces.iter().all(|piece| text.contains(piece)), "{pieces:?} are not all in: {text}");
}

impl Node {
    fn new(settings: &str, files: &[(&str, &str)]) -> Self {
        Self::of(project(settings, files), "")
    }

    fn of(project: Project, flags: &str) -> Self {
        project.write("galley.toml", project.read("galley.toml") + TOKENS);
        let (process, url) = launch(&project, &format!("--listen 0 {flags}"));
        Self { project, process, url }
    }

    fn at(&self, source: &str) -> String {
        format!("{}/{source}", self.url)
    }

    fn port(&self) -> u16 {
        self.url.rsplit(':').next().unwrap().parse().unwrap()
    }

    fn kill(&mut self) {
        self.process.signal("KILL");
        self.process.end();
    }

    fn restart(&mut self) {
        self.process = launch(&self.project, &format!("--listen {}", self.port())).0;
    }

    /// The status and the body. Without a body to send, it is a GET.
    fn send(&self, path: &str, headers: &[(&str, &str)], body: Option<String>) -> (u16, String) {
        let agent: ureq::Agent =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        let request = ureq::http::Request::builder().uri(self.at(path)).method(if body.is_some() {
            "POST"
        } else {
            "GET"
        });
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let mut response = agent.run(request.body(body.unwrap_or_default()).unwrap()).unwrap();
        (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
    }

    fn api(&self, token: &str, path: &str, body: Option<Value>) -> (u16, Value) {
        let headers = [("authorization", &*format!("Bearer {token}")), ("content-type", "application/json")];
        let (status, text) = self.send(&format!("api/{path}"), &headers, body.map(|it| it.to_string()));
        (status, serde_json::from_str(&text).unwrap_or_else(|_| panic!("{text}")))
    }
}

fn launch(project: &Project, flags: &str) -> (Running, String) {
    let mut process = Running::start(project, &format!("node {flags}"));
    process.await_line("until you press", 1);
    let url = process.log().split(' ').find(|word| word.starts_with("http")).unwrap().to_owned();
    (process, url)
}
