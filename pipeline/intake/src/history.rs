//! The record of confirmed uploads, with every file that they replaced or removed.
//!
//! Each has a folder in runs/uploads/. The old files go there before any new one is written, so nothing is lost even
//! if the server is killed half way.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::{Arc, Mutex};

use chrono::{DateTime, SubsecRound, Utc};
use galley_model::{Diagnostic, Diagnostics, file, lock};
use galley_project::disk::{link_or_copy, unless_absent, write_json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::files::is_picture;
use crate::step::{FileEffect, FileOutcome, Step};
use crate::upload::{Upload, Uploads};

const FOLDER: &str = "runs/uploads";
const RECORD: &str = "upload.json";
/// The folder within a record's that has the old files, at their paths in the project.
const BEFORE: &str = "before";
const FORMAT: u32 = 1;

/// A confirmed upload.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct UploadRecord {
    pub id: String,
    who: String,
    when: DateTime<Utc>,
    /// The earlier upload that this one took back.
    pub takes_back: Option<String>,
    /// The data files and exports that it changed.
    pub files: Vec<FileOutcome>,
    /// How many pictures it changed.
    pub pictures: usize,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    #[serde(flatten)]
    record: UploadRecord,
    picture_files: Vec<FileOutcome>,
}

/// Lists the latest uploads, newest first. A record that cannot be read is passed over.
pub fn latest(project: &Path, most: usize) -> Result<Vec<UploadRecord>> {
    let ids = ids(project)?.into_iter().rev();
    let mut records = Vec::from_iter(ids.filter_map(|id| Some(read(project, &id)?.record)).take(most));
    records.sort_by_key(|record| std::cmp::Reverse(record.when));
    Ok(records)
}

/// Begins an upload that puts back what an earlier one replaced or removed, and removes what that one added.
pub fn take_back(
    uploads: &Uploads,
    project: &Path,
    who: &str,
    id: &str,
) -> Result<Arc<Mutex<Upload>>, Diagnostics> {
    let stored = ids(project)?.iter().find(|known| *known == id).and_then(|id| read(project, id));
    let Stored { record, picture_files, .. } = stored.ok_or_else(|| {
        Diagnostic::error(
            "unknown-upload",
            "the project has no record of this upload",
            "choose one that is listed",
        )
    })?;
    let before = project.join(FOLDER).join(id).join(BEFORE);
    let step = |FileOutcome { path, effect }| Step {
        content: (effect != FileEffect::New).then(|| before.join(&path)),
        path,
    };
    let upload = uploads.begin(project, who, Vec::new(), Vec::new())?;
    let mut begun = lock(&upload);
    begun.given = record.files.into_iter().chain(picture_files).map(step).collect();
    begun.takes_back = Some(id.to_owned());
    drop(begun);
    Ok(upload)
}

fn ids(project: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(project.join(FOLDER)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(|error| Diagnostic::io("read", FOLDER, &error))?,
    };
    let mut ids = Vec::from_iter(entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()));
    ids.sort();
    Ok(ids)
}

fn read(project: &Path, id: &str) -> Option<Stored> {
    let bytes = fs::read(project.join(FOLDER).join(id).join(RECORD)).ok()?;
    serde_json::from_slice(&bytes).ok().filter(|stored: &Stored| stored.format <= FORMAT)
}

/// Keeps the old files, writes the new ones, and then calls `commit`. If any of that fails, the old files come back.
pub(crate) fn apply(
    project: &Path,
    who: &str,
    upload: &Upload,
    steps: &[(Step, FileOutcome)],
    commit: impl FnOnce() -> Result<()>,
) -> Result<UploadRecord> {
    let (picture_files, files): (Vec<_>, Vec<_>) =
        steps.iter().map(|(_, outcome)| outcome.clone()).partition(|outcome| is_picture(&outcome.path));
    let record = UploadRecord {
        id: upload.id.clone(),
        who: who.to_owned(),
        when: Utc::now().trunc_subsecs(3),
        takes_back: upload.takes_back.clone(),
        files,
        pictures: picture_files.len(),
    };
    let folder = project.join(FOLDER).join(&upload.id);
    let stored = Stored { format: FORMAT, record, picture_files };
    let mut written = 0;
    let applied = keep(project, &folder, steps, &stored).and_then(|()| {
        for (step, _) in steps {
            write(project, step).map_err(|error| Diagnostic::io("write", &step.path, &error))?;
            written += 1;
        }
        commit()
    });
    if applied.is_err() {
        let undo = |(step, outcome): &(Step, FileOutcome)| {
            let content = (outcome.effect != FileEffect::New).then(|| folder.join(BEFORE).join(&step.path));
            write(project, &Step { path: step.path.clone(), content })
        };
        // If an old file cannot be put back now, the record stays, and has it.
        if steps[..written].iter().filter(|step| undo(step).is_err()).count() == 0 {
            let _ = file::remove_folder(&folder);
        }
    }
    applied.map(|()| stored.record)
}

fn keep(project: &Path, folder: &Path, steps: &[(Step, FileOutcome)], stored: &Stored) -> Result<()> {
    for (Step { path, .. }, _) in steps.iter().filter(|(_, outcome)| outcome.effect != FileEffect::New) {
        let kept = link_or_copy(&project.join(path), &folder.join(BEFORE).join(path));
        kept.map_err(|error| Diagnostic::io("keep a copy of", path, &error))?;
    }
    write_json(&folder.join(RECORD), stored).map_err(|error| Diagnostic::io("write", FOLDER, &error))
}

fn write(project: &Path, step: &Step) -> io::Result<()> {
    let path = project.join(&step.path);
    match &step.content {
        Some(content) => file::write(&path, |out| io::copy(&mut File::open(content)?, out).map(drop)),
        None => unless_absent(fs::remove_file(path)),
    }
}
