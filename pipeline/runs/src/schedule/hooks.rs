//! Notifies a command or a webhook of how a run went. A run's messages travel only as JSON and in the environment,
//! never as arguments.

use std::io::{self, Write};
use std::path::{self, Path};
use std::process::{Child, Command, Stdio};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use galley_model::settings::{FILE_NAME, Hook};
use galley_model::{Diagnostic, Diagnostics, Place};
use galley_review::history::{RunId, Status};
use galley_scrape::http;
use serde::Serialize;
use url::Url;

use super::invalid;

const COMMAND_TIMEOUT: Duration = Duration::from_secs(600);
const WEBHOOK_TIMEOUT: Duration = Duration::from_secs(15);
/// The delay before each try of a webhook.
const RETRY_DELAYS: [Duration; 3] = [Duration::ZERO, Duration::from_secs(1), Duration::from_secs(3)];
const MAX_DIAGNOSTICS: usize = 20;

#[derive(Serialize)]
pub struct Notification {
    /// One line, which chat services show. It quotes no data, since they would read that as markup.
    pub text: String,
    pub schedule: String,
    pub status: Status,
    /// The number of the run, or None if the build could not even be recorded.
    pub run: Option<RunId>,
    /// Whether any edition differs from its last run.
    pub changed: bool,
    pub errors: usize,
    pub warnings: usize,
    #[serde(rename = "diagnostics")]
    pub first_diagnostics: Diagnostics,
}

impl Notification {
    /// Describes a run by its diagnostics, which have to be sorted, the errors first.
    pub fn new(
        schedule: &str,
        status: Status,
        run: Option<RunId>,
        changed: bool,
        found: &Diagnostics,
    ) -> Self {
        let errors = found.partition_point(Diagnostic::is_error);
        let which = run.map_or("a run".to_owned(), |id| format!("run {id}"));
        let how = match (status, found.first()) {
            (Status::Succeeded, _) if changed => "succeeded".to_owned(),
            (Status::Succeeded, _) => "succeeded, and changed nothing".to_owned(),
            (Status::Failed, Some(first)) => format!("failed with {}", first.code),
            _ => format!("was {status}"),
        };
        Self {
            text: format!("Galley schedule {schedule}: {which} {how}"),
            schedule: schedule.to_owned(),
            status,
            run,
            changed,
            errors,
            warnings: found.iter().filter(|it| it.is_warning()).count(),
            first_diagnostics: found.iter().take(MAX_DIAGNOSTICS).cloned().collect(),
        }
    }
}

/// Runs the hook's command and calls its webhook, even if the command fails. It returns a warning for each failure.
pub fn notify(hook: &Hook, notification: &Notification, project: &Path) -> Diagnostics {
    let timeout = hook.timeout.map(|seconds| Duration::from_secs(seconds.get().into()));
    let json = serde_json::to_string(notification).unwrap_or_default() + "\n";
    let ran = hook.command.split_first().and_then(|(program, arguments)| {
        let command = command(program, arguments, notification, project);
        let cause = run(command, json.clone(), timeout.unwrap_or(COMMAND_TIMEOUT)).err()?;
        Some(format!("the command `{program}` {cause}"))
    });
    let posted =
        hook.webhook.as_ref().and_then(|url| post(url, &json, timeout.unwrap_or(WEBHOOK_TIMEOUT)).err());
    let remedy = format!("mend it, and try it with `galley schedule --now {}`", notification.schedule);
    let failed = |message| Diagnostic::warning("hook-failed", message, &remedy).at(Place::file(FILE_NAME));
    ran.into_iter().chain(posted.map(|cause| format!("the webhook {cause}"))).map(failed).collect()
}

fn command(program: &str, arguments: &[String], notification: &Notification, project: &Path) -> Command {
    let is_path = Path::new(program).components().nth(1).is_some();
    let mut command = Command::new(if is_path {
        path::absolute(project.join(program)).unwrap_or_default()
    } else {
        program.into()
    });
    command.args(arguments).current_dir(project).stdin(Stdio::piped()).stdout(io::stderr()).envs([
        ("GALLEY_SCHEDULE", notification.schedule.clone()),
        ("GALLEY_STATUS", notification.status.to_string()),
        ("GALLEY_RUN", notification.run.map(|id| id.to_string()).unwrap_or_default()),
        ("GALLEY_CHANGED", notification.changed.to_string()),
    ]);
    command
}

fn run(mut command: Command, input: String, timeout: Duration) -> Result<(), String> {
    let mut child = command.spawn().map_err(|error| format!("cannot be started: {error}"))?;
    if let Some(mut pipe) = child.stdin.take() {
        // A command need not read it, so the pipe may stay full.
        let _ = thread::Builder::new().spawn(move || pipe.write_all(input.as_bytes()));
    }
    wait(&mut child, timeout)
}

fn wait(child: &mut Child, timeout: Duration) -> Result<(), String> {
    let started = Instant::now();
    while started.elapsed() < timeout {
        match child.try_wait().map_err(|error| format!("was lost: {error}"))? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => return Err(format!("ended with {status}")),
            None => sleep(Duration::from_millis(20)),
        }
    }
    let _ = child.kill().and_then(|()| child.wait());
    Err(format!("was stopped after {} s", timeout.as_secs()))
}

/// Posts to a webhook. Its address is its password, so no message quotes it.
fn post(typed: &str, json: &str, timeout: Duration) -> Result<(), String> {
    let url = galley_connectors::expand(typed, |_, value, _| value);
    let url = url.map_err(|problem| format!("has no address: {}", problem.message))?;
    let url = address(&url).ok_or("has no http:// or https:// address")?;
    // A redirect would turn the POST into a GET, and seem to have succeeded.
    let settings = http::client_for(&url, timeout).max_redirects(0).http_status_as_error(false);
    let client = http::agent(settings, http::Reach::Anywhere);
    let mut cause = String::new();
    for pause in RETRY_DELAYS {
        sleep(pause);
        match client.post(url.as_str()).content_type("application/json").send(json).map(|it| it.status()) {
            Ok(status) if status.is_success() => return Ok(()),
            Ok(status) if status.is_server_error() || status == 429 => cause = format!("answered {status}"),
            Ok(status) => return Err(format!("answered {status}")),
            Err(ureq::Error::Timeout(_)) => cause = format!("did not answer within {} s", timeout.as_secs()),
            Err(error) if error.to_string().contains("certificate") => {
                return Err(format!("is not trusted ({error}); {}", http::UNTRUSTED_REMEDY));
            }
            Err(ureq::Error::Io(error)) => cause = format!("cannot be reached: {error}"),
            Err(error) => {
                cause = format!("failed: {}", error.to_string().replace(url.as_str(), "its address"))
            }
        }
    }
    Err(cause)
}

fn address(text: &str) -> Option<Url> {
    Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// Checks a webhook's address. One that takes a part from the environment can be checked only when it is called.
pub fn check_webhook(typed: &str) -> Option<Diagnostic> {
    (!typed.contains("${") && address(typed).is_none())
        .then(|| invalid("this is no web address".to_owned(), "write it as `https://HOST/PATH`"))
}
