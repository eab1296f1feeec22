//! The server's side of a build: starting its process, and following it.

use std::process::{Child, ChildStdin};
use std::sync::{Arc, Mutex};
use std::thread;

use chrono::{DateTime, SubsecRound, Utc};
use galley_model::{Diagnostic, Diagnostics};
use galley_review::history::{History, RunId, Starter, Status};
use schemars::JsonSchema;
use serde::Serialize;

use super::child_process::{BuildOrder, BuildRequest, Order, cannot_start, follow, spawn};
use crate::web::{Answer, Call, Failure, Json, Nothing, Role, lock};

/// How many of the newest runs are searched for the record of a build. Other runs may have begun since it ended.
const RECENT_RUNS: usize = 10;

#[derive(Default)]
struct Builds(Mutex<Latest>);

#[derive(Default)]
struct Latest {
    build: Option<Build>,
    /// The process's standard input. Closing it stops the build.
    stdin: Option<ChildStdin>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Build {
    status: Status,
    by: String,
    started: DateTime<Utc>,
    /// The task that the build is working on. The share of it that is done follows.
    task: String,
    percent: u8,
    /// The number of the run, once the build has ended. It is null if the build ended before it was recorded.
    run: Option<RunId>,
    /// The errors of a build that failed.
    diagnostics: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
pub struct LatestBuild {
    /// The latest build. It is null until this server has started one.
    build: Option<Build>,
}

pub fn latest(call: &Call, _: Nothing) -> Answer<Json<LatestBuild>> {
    let mut build = lock(&call.state::<Builds>().0).build.clone();
    build.iter_mut().for_each(|build| crate::customers::hide_in_diagnostics(call, &mut build.diagnostics));
    Ok(Json(LatestBuild { build }))
}

pub fn start(call: &Call, _: Nothing, request: BuildRequest) -> Answer<Json<LatestBuild>> {
    if request.feeds {
        call.require(Role::Admin, "run feeds")?;
    }
    call.project()?;
    let (builds, history) = (call.state::<Builds>(), History::of(&call.folder));
    let mut latest = lock(&builds.0);
    if let Some(Build { status: Status::Running, by, .. }) = &latest.build {
        let message = format!("a build that {by} started is still running");
        return Err(Failure::conflict(Diagnostic::error(
            "build-running",
            message,
            "wait for it, or stop it",
        )));
    }
    let (by, started) = (call.user.name.clone(), Utc::now().trunc_subsecs(3));
    let mut process =
        spawn(&call.folder, &Order::Build(BuildOrder { user: by.clone(), request })).map_err(cannot_start)?;
    let (stdin, followed) = (process.stdin.take(), builds.clone());
    thread::Builder::new().spawn(move || followed.follow(process, &history)).map_err(cannot_start)?;
    let (status, task, diagnostics) = (Status::Running, "start".to_owned(), Diagnostics::default());
    let build = Some(Build { status, by, started, task, percent: 0, run: None, diagnostics });
    *latest = Latest { build: build.clone(), stdin };
    Ok(Json(LatestBuild { build }))
}

pub fn stop(call: &Call, _: Nothing, _: Nothing) -> Answer<Json<LatestBuild>> {
    lock(&call.state::<Builds>().0).stdin = None;
    latest(call, Nothing {})
}

impl Builds {
    fn follow(self: Arc<Self>, process: Child, history: &History) {
        let progress = |task, percent| self.change(|build| (build.task, build.percent) = (task, percent));
        let outcome = follow(process, progress);
        self.change(|build| {
            (build.status, build.diagnostics) = outcome;
            build.run = build.find_run(history);
        });
    }

    fn change(&self, change: impl FnOnce(&mut Build)) {
        lock(&self.0).build.as_mut().map(change);
    }
}

impl Build {
    fn find_run(&self, history: &History) -> Option<RunId> {
        let starter = Starter::Workbench { user: self.by.clone() };
        let runs = history.runs().ok()?.take(RECENT_RUNS).flatten();
        runs.filter(|run| run.started_by == starter && run.started >= self.started).last().map(|run| run.id)
    }
}
