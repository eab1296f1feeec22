//! Waiting until every job has an answer that can be trusted, or one never will.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use galley_model::{Diagnostic, Diagnostics, Place};
use galley_store::Transaction;

use super::job::{differs, failed};
use super::{ANSWER, Answer, Version, attempts};
use crate::build::Run;
use crate::build::staging::Staging;
use crate::queue::Queue;
use crate::service;

const POLL: Duration = Duration::from_millis(100);
const PATIENCE_WITHOUT_WORKERS: Duration = Duration::from_secs(600);
/// A network file system may be this slow to show a file that another machine has written.
const PATIENCE_FOR_FILES: Duration = Duration::from_secs(90);

pub struct Job {
    pub id: i64,
    pub label: String,
    pub folder: PathBuf,
}

/// An answer, and where its files are.
pub(super) type Answered = (Answer, Staging);

/// The answers, in the order of the jobs.
pub(super) fn gather(
    queue: &Queue,
    run: &Run,
    store: &Transaction,
    jobs: Vec<Job>,
) -> Result<Vec<Answered>, Diagnostics> {
    let ids: Vec<_> = jobs.iter().map(|job| job.id).collect();
    let answers = wait(queue, run, store, &jobs, &ids).inspect_err(|_| queue.withdraw(&ids))?;
    let mut problems = Diagnostics::default();
    for (answer, _) in &answers {
        run.cache.note_sources(&answer.sources);
        answer.stages.iter().for_each(|(step, seconds)| run.clock.add(*step, *seconds));
        let differing = answer
            .checksums
            .iter()
            .filter(|(name, theirs)| **theirs == Version::Changing || Version::of(run, name) != **theirs);
        problems.extend(differing.map(|(name, _)| differs("copy of this file").at(Place::file(name))));
    }
    problems.or(answers)
}

fn wait(
    queue: &Queue,
    run: &Run,
    store: &Transaction,
    jobs: &[Job],
    ids: &[i64],
) -> Result<Vec<Answered>, Diagnostic> {
    let (mut answers, mut attended, mut busy) = (BTreeMap::new(), Instant::now(), Instant::now());
    while answers.len() < jobs.len() {
        sleep(POLL);
        // Without the snapshot, no worker can go on.
        store.ping()?;
        let standing = queue.standing(ids)?;
        for job in jobs.iter().filter(|job| !standing.unfinished.contains(&job.id)) {
            if !answers.contains_key(&job.id) {
                answers.extend(read_answer(&job.folder)?.map(|answer| (job.id, answer)));
            }
        }
        let label = |id| jobs.iter().find(|job| job.id == id).map_or("", |job| &job.label);
        if let Some((id, cause)) = standing.abandoned {
            return Err(failed(label(id), &cause));
        }
        busy = if standing.unfinished.is_empty() { busy } else { Instant::now() };
        if let Some(id) =
            ids.iter().find(|id| !answers.contains_key(id) && busy.elapsed() > PATIENCE_FOR_FILES)
        {
            return Err(failed(label(*id), "it has left the queue without a result"));
        }
        if standing.workers > 0 || standing.unfinished.is_empty() {
            attended = Instant::now();
        } else if service::is_stopping() || attended.elapsed() > PATIENCE_WITHOUT_WORKERS {
            let remedy = "start `galley worker` in the project, or build without the queue";
            return Err(Diagnostic::error("no-worker", "no worker is there to take the jobs", remedy));
        }
        let doing = if standing.workers > 0 { "jobs in the queue" } else { "waiting for a worker" };
        (run.progress)(doing, answers.len() as f32 / jobs.len() as f32);
    }
    Ok(ids.iter().filter_map(|id| answers.remove(id)).collect())
}

/// Every attempt that got to the end has the same to say.
fn read_answer(job: &Path) -> Result<Option<Answered>, Diagnostic> {
    let Some(attempt) = attempts(job).chain([job.to_owned()]).find(|it| it.join(ANSWER).exists()) else {
        return Ok(None);
    };
    let read = fs::read(attempt.join(ANSWER)).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    Ok(Some((read.map_err(|error| Diagnostic::io("read", "out/.queue", &error))?, Staging::within(&attempt))))
}
