//! The history of the changes that people have made to the project's files through the workbench.
//!
//! Each change is one JSON file in runs/changes/, named by its number. The history is kept with the files that it
//! describes and not in the store, so it is the same with either database. A backup holds it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use chrono::{SecondsFormat, Utc};
use galley_model::{Diagnostic, Place};
use galley_project::disk::{files_in, open_lock, write_json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) const FOLDER: &str = "runs/changes";

#[derive(Clone, Serialize, Deserialize)]
pub struct FileChange {
    pub number: u64,
    pub who: String,
    /// The time, in RFC 3339.
    pub when: String,
    pub undoes: Option<u64>,
    /// Whether the steps hold all that is needed to undo them.
    pub can_undo: bool,
    pub steps: Vec<FileStep>,
    /// The exact differences in each file's text. They may hold any line of galley.toml, so nobody is shown them.
    pub(crate) patches: BTreeMap<String, Patch>,
}

/// What a change did to one setting, or to a whole file.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct FileStep {
    pub file: String,
    /// The keys that lead to the setting. For a whole file there are none.
    pub key: Vec<String>,
    /// The setting's value or a description of the file, before the change. It is null if there was none.
    pub before: Value,
    pub after: Value,
}

/// The way back from a file's text after a change to its text before.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Patch {
    /// The checksum of the text after the change, which is the only one that the splices fit.
    pub sha256: String,
    /// Whether the change made the file.
    pub is_new: bool,
    /// The splices, in the order in which they were made.
    pub splices: Vec<Splice>,
}

/// Whole lines of a text that were replaced by others.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Splice {
    /// The number of bytes before the lines.
    pub start: usize,
    pub removed: String,
    pub inserted: String,
}

/// The history, locked against all other threads and processes that would add to it.
pub struct FileHistory {
    project: PathBuf,
    _lock: File,
}

impl FileStep {
    /// A step that describes a whole file in words. `None` means that there is no such file.
    pub fn described(file: &str, before: Option<&str>, after: Option<&str>) -> Self {
        Self { file: file.to_owned(), key: Vec::new(), before: before.into(), after: after.into() }
    }

    pub(crate) fn reversed(&self) -> Self {
        Self { before: self.after.clone(), after: self.before.clone(), ..self.clone() }
    }
}

impl FileChange {
    /// A change that is made now. It gets its number when it is added to the history.
    pub(crate) fn new(who: &str, steps: Vec<FileStep>) -> Self {
        let (who, when) = (who.to_owned(), Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true));
        Self { number: 0, who, when, undoes: None, can_undo: false, steps, patches: BTreeMap::new() }
    }
}

impl FileHistory {
    /// Waits until nobody else is changing the project's files.
    pub fn lock(project: &Path) -> Result<Self, Diagnostic> {
        let folder = project.join(FOLDER);
        let file = fs::create_dir_all(&folder).and_then(|()| open_lock(&folder.join(".lock")));
        let locked = file.and_then(|file| file.lock().map(|()| file));
        let lock = locked.map_err(|error| Diagnostic::io("write", FOLDER, &error))?;
        Ok(Self { project: project.to_owned(), _lock: lock })
    }

    /// Records a change that cannot be undone, and gives its number.
    pub fn record(&self, who: &str, steps: Vec<FileStep>) -> Result<u64, Diagnostic> {
        self.add(FileChange::new(who, steps))
    }

    pub(crate) fn add(&self, change: FileChange) -> Result<u64, Diagnostic> {
        let number = numbers(&self.project)?.first().map_or(1, |latest| latest.saturating_add(1));
        write_json(&self.project.join(name_of(number)), &FileChange { number, ..change })
            .map_err(|error| Diagnostic::io("write", name_of(number), &error))?;
        Ok(number)
    }

    /// Removes the record of a change whose files could not be written after all.
    pub(crate) fn withdraw(&self, number: u64) {
        // The caller reports the failure that led here, which is the one to mend.
        let _ = fs::remove_file(self.project.join(name_of(number)));
    }
}

/// Reads all changes, the newest first.
pub fn file_changes(project: &Path) -> Result<Vec<FileChange>, Diagnostic> {
    let read = |number| {
        let name = name_of(number);
        let bytes = fs::read(project.join(&name)).map_err(|error| Diagnostic::io("read", &name, &error))?;
        serde_json::from_slice(&bytes).map_err(|_| {
            let remedy = "put it back from a backup, or delete it";
            Diagnostic::error("history-damaged", "this record of a change cannot be read", remedy)
                .at(Place::file(name))
        })
    };
    numbers(project)?.into_iter().map(read).collect()
}

/// For each change that is undone now, the change that undid it. `changes` has the newest first.
pub fn undone(changes: &[FileChange]) -> BTreeMap<u64, u64> {
    let mut undone = BTreeMap::new();
    for change in changes {
        if let Some(earlier) = change.undoes.filter(|_| !undone.contains_key(&change.number)) {
            undone.entry(earlier).or_insert(change.number);
        }
    }
    undone
}

/// The numbers of all changes, the highest first.
fn numbers(project: &Path) -> Result<Vec<u64>, Diagnostic> {
    let names = files_in(&project.join(FOLDER)).map_err(|error| Diagnostic::io("read", FOLDER, &error))?;
    let mut numbers: Vec<u64> =
        names.iter().filter_map(|name| name.strip_suffix(".json")?.parse().ok()).collect();
    numbers.sort_unstable_by(|a, b| b.cmp(a));
    Ok(numbers)
}

fn name_of(number: u64) -> String {
    format!("{FOLDER}/{number}.json")
}
