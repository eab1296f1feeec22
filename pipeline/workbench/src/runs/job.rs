//! Starts and follows the server's job of making press files or an export. It runs one at a time, beside any build.

use std::process::ChildStdin;
use std::sync::Mutex;
use std::thread;

use chrono::{DateTime, SubsecRound, Utc};
use galley_model::{Diagnostic, Diagnostics};
use galley_review::history::{RunId, Status};
use schemars::JsonSchema;
use serde::Serialize;

use super::child_process::{Order, cannot_start, follow, spawn};
use crate::web::{Answer, Call, Failure, Json, Nothing, lock};

#[derive(Default)]
struct Jobs(Mutex<Latest>);

#[derive(Default)]
struct Latest {
    job: Option<Job>,
    /// The process's standard input. Closing it stops the job.
    stdin: Option<ChildStdin>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[schemars(rename = "JobProduct")]
pub enum Product {
    Press { run: RunId },
    Export { file: String },
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "OutputJob")]
pub struct Job {
    makes: Product,
    status: Status,
    by: String,
    started: DateTime<Utc>,
    /// The task that the job is working on. The share of it that is done follows.
    task: String,
    percent: u8,
    /// The errors of a job that failed.
    diagnostics: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "LatestOutputJob")]
pub struct LatestJob {
    /// The latest job. It is null until this server has started one.
    job: Option<Job>,
}

pub fn latest(call: &Call, _: Nothing) -> Answer<Json<LatestJob>> {
    Ok(Json(LatestJob { job: lock(&call.state::<Jobs>().0).job.clone() }))
}

pub fn stop(call: &Call, _: Nothing, _: Nothing) -> Answer<Json<LatestJob>> {
    lock(&call.state::<Jobs>().0).stdin = None;
    latest(call, Nothing {})
}

pub fn start(call: &Call, makes: Product, order: &Order) -> Answer<Json<LatestJob>> {
    let jobs = call.state::<Jobs>();
    let mut latest = lock(&jobs.0);
    if let Some(Job { status: Status::Running, by, makes, .. }) = &latest.job {
        let what = match makes {
            Product::Press { run } => format!("the printer's files of run {run}"),
            Product::Export { .. } => "an export".to_owned(),
        };
        let message = format!("{by} is still making {what}");
        return Err(Failure::conflict(Diagnostic::error("job-running", message, "wait for it, or stop it")));
    }
    let mut process = spawn(&call.folder, order).map_err(cannot_start)?;
    let (stdin, followed) = (process.stdin.take(), jobs.clone());
    let watch = move || {
        let progress = |task, percent| followed.change(|job| (job.task, job.percent) = (task, percent));
        let outcome = follow(process, progress);
        followed.change(|job| (job.status, job.diagnostics) = outcome);
    };
    thread::Builder::new().spawn(watch).map_err(cannot_start)?;
    let (by, started) = (call.user.name.clone(), Utc::now().trunc_subsecs(3));
    let (status, task, diagnostics) = (Status::Running, "start".to_owned(), Diagnostics::default());
    let job = Some(Job { makes, status, by, started, task, percent: 0, diagnostics });
    *latest = Latest { job: job.clone(), stdin };
    Ok(Json(LatestJob { job }))
}

impl Jobs {
    fn change(&self, change: impl FnOnce(&mut Job)) {
        lock(&self.0).job.as_mut().map(change);
    }
}
