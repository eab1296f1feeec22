//! The record of an action: a small file that says that it has begun, and later that it is done.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use galley_model::file::write_secret;
use galley_model::{Diagnostic, settings};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::web::{Answer, Failure, lock};

const FOLDER: &str = ".galley/actions";
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
const BETWEEN_CLEANINGS: Duration = Duration::from_secs(3600);

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub request: String,
    pub stage: Stage,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Begun,
    Done { answer: Option<Value> },
}

#[derive(Default)]
pub struct Records {
    cleaned: Mutex<Option<Instant>>,
}

impl Records {
    /// Records that an action begins. If it has begun before, this gives the earlier record instead.
    pub fn begin(&self, project: &Path, id: &str, request: &str) -> Answer<Option<Record>> {
        let begun = Record { request: request.to_owned(), stage: Stage::Begun };
        if let Ok(bytes) = fs::read(path(project, id)) {
            return Ok(Some(serde_json::from_slice(&bytes).unwrap_or(begun)));
        }
        self.remove_old(project);
        write(project, id, &begun)
            .map_err(|error| Failure::internal(Diagnostic::io("write", FOLDER, &error)))?;
        Ok(None)
    }

    fn remove_old(&self, project: &Path) {
        let mut cleaned = lock(&self.cleaned);
        if cleaned.is_some_and(|time| time.elapsed() < BETWEEN_CLEANINGS) {
            return;
        }
        *cleaned = Some(Instant::now());
        drop(cleaned);
        for entry in fs::read_dir(project.join(FOLDER)).into_iter().flatten().flatten() {
            let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|it| it.elapsed().ok());
            if age.is_some_and(|age| age > LIFETIME) {
                // If this fails, the next cleaning tries again.
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

/// Records that an action is done, with its answer if that is JSON.
pub fn finish(project: &Path, id: &str, request: &str, answer: Option<&[u8]>) {
    let stage = Stage::Done { answer: answer.and_then(|bytes| serde_json::from_slice(bytes).ok()) };
    // If this fails, the record still says that the action began, which keeps it from running again.
    let _ = write(project, id, &Record { request: request.to_owned(), stage });
}

/// Forgets an action that was refused, and so changed nothing.
pub fn remove(project: &Path, id: &str) {
    // If this fails, a late repeat is refused too.
    let _ = fs::remove_file(path(project, id));
}

fn write(project: &Path, id: &str, record: &Record) -> std::io::Result<()> {
    // A folder that is no project yet has to stay empty, so that one can be started in it.
    if !project.join(settings::FILE_NAME).exists() {
        return Ok(());
    }
    write_secret(&path(project, id), &serde_json::to_vec(record)?)
}

fn path(project: &Path, id: &str) -> PathBuf {
    project.join(FOLDER).join(id)
}
