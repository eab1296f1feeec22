//! Chooses which of a project's files a backup holds.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use chrono::{DateTime, Utc};
use galley_federation::writeback;
use galley_frame::font::SYSTEM_FONTS;
use galley_model::file::DRAFT_SUFFIX;
use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostic, Diagnostics, Place, Severity};
use galley_project::Project;
use galley_project::disk::{files_in, is_inside};
use galley_project::folders::{OUT, RUNS};
use galley_review::history::{History, Run, RunId, Status};
use serde::{Deserialize, Serialize};

pub const ACCOUNTS: &str = "galley.accounts.json";
/// The files and folders that Galley reads by their names. The settings may name more.
const INPUTS: [&str; 12] = [
    FILE_NAME,
    "transforms.toml",
    "model.toml",
    "data",
    "feeds",
    "fonts",
    "fragments",
    "images",
    "reports",
    "styles",
    "wrappers",
    "writeback",
];
/// The records that Galley could not make again: the pages that wrappers knew, which files it wrote, and who changed
/// the project's files.
const RECORDS: [&str; 4] = [".galley/wrappers", "runs/.written", "runs/changes", "runs/uploads"];
const WRITEBACK_LOG: &str = "runs/writeback.json";

#[derive(Default)]
pub struct Contents {
    /// The files to copy, by their paths within the project.
    pub files: BTreeSet<String>,
    /// Files that others may be changing, each with its bytes as they were when it was chosen.
    pub read_files: Vec<(String, Vec<u8>)>,
    pub runs: Vec<ArchivedRun>,
    /// What is wrong with the approved runs. They are kept as they are.
    pub faults: Diagnostics,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ArchivedRun {
    pub id: RunId,
    /// When the run started, which tells it from another with the same number. It is None if the record could not be
    /// read.
    pub started: Option<DateTime<Utc>>,
    /// Whether the run is approved, and so is backed up with its files. Any other has only its record.
    pub approved: bool,
    /// Whether it has a folder for the system's fonts, which has a meaning even when it is empty.
    pub system_fonts: bool,
}

impl Contents {
    pub fn of(project: &Project, warnings: &mut Diagnostics) -> Result<Self, Diagnostic> {
        let Project { folder, settings, .. } = project;
        let mut contents = Self::default();
        let of_sources = settings.sources.values().flat_map(|it| it.path.iter().chain(&it.authority));
        let named = settings.press.files().map(|file| file.as_str()).chain(of_sources.map(String::as_str));
        let named = named.map(|name| name.trim_start_matches("./").trim_end_matches('/'));
        for name in
            INPUTS.into_iter().chain([ACCOUNTS]).chain(named.filter(|name| is_input(name))).chain(RECORDS)
        {
            contents.add(folder, name, warnings)?;
        }
        contents.add_runs(folder, warnings)?;
        contents.add_writeback_log(folder);
        Ok(contents)
    }

    /// Adds a file, or all beneath a folder.
    pub fn add(&mut self, project: &Path, name: &str, warnings: &mut Diagnostics) -> Result<(), Diagnostic> {
        let path = project.join(name);
        if path.is_file() {
            self.files.insert(name.to_owned());
            return Ok(());
        }
        for inner in files_in(&path).map_err(|error| Diagnostic::io("read", name, &error))? {
            let name = format!("{name}/{inner}");
            if name.ends_with(DRAFT_SUFFIX) || (name.starts_with(RUNS) && name.ends_with(".lock")) {
                continue;
            }
            if project.join(&name).is_file() && is_plain(&name) {
                self.files.insert(name);
            } else {
                let message = "this is not a plain file with a portable name, so the backup leaves it out";
                let remedy = "back it up in another way, or put the files themselves in its place";
                warnings
                    .push(Diagnostic::warning("backup-leaves-out", message, remedy).at(Place::file(name)));
            }
        }
        Ok(())
    }

    fn add_runs(&mut self, project: &Path, warnings: &mut Diagnostics) -> Result<(), Diagnostic> {
        let history = History::of(project);
        for id in history.ids()? {
            let (folder, run) = (id.folder(), history.read(id));
            let approved = match &run {
                Ok(None | Some(Run { status: Status::Running, .. })) => continue,
                Ok(Some(run)) if run.approval.is_none() => {
                    let record = serde_json::to_vec_pretty(run).unwrap_or_default();
                    self.read_files.push((format!("{folder}/run.json"), record));
                    false
                }
                Ok(Some(run)) => {
                    self.faults.extend(run.verify().err().into_iter().flatten());
                    true
                }
                // A run whose record is damaged was approved if it has a copy of the project.
                Err(problem) if project.join(&folder).join("project").exists() => {
                    self.faults.push(problem.clone());
                    true
                }
                Err(problem) => {
                    warnings.push(problem.clone().with_severity(Severity::Warning));
                    continue;
                }
            };
            if approved {
                self.add(project, &folder, warnings)?;
            }
            let system_fonts = approved && project.join(system_fonts_of(id)).exists();
            let started = run.ok().flatten().map(|run| run.started);
            self.runs.push(ArchivedRun { id, started, approved, system_fonts });
        }
        Ok(())
    }

    /// Adds the log of a write-back that has stopped. One that is running may yet change its decision, and restoring
    /// the earlier decision would undo half of it.
    fn add_writeback_log(&mut self, project: &Path) {
        let read = || fs::read(project.join(WRITEBACK_LOG)).ok();
        let log =
            read().filter(|log| writeback::unresolved(project).is_some() && read().as_ref() == Some(log));
        self.read_files.extend(log.map(|log| (WRITEBACK_LOG.to_owned(), log)));
    }
}

pub fn system_fonts_of(id: RunId) -> String {
    format!("{}/project/{SYSTEM_FONTS}", id.folder())
}

/// Whether a backup can have a file of this name. No other is unpacked, so none lands outside the project.
pub fn is_restorable(name: &str, runs: &[ArchivedRun]) -> bool {
    let is_within = |folder: &str| Path::new(name).starts_with(folder);
    let run = name.split('/').nth(1).and_then(|id| id.parse::<RunId>().ok());
    let is_of_run = run.is_some_and(|id| is_within(&id.folder()) && runs.iter().any(|run| run.id == id));
    is_plain(name)
        && (is_input(name) || is_of_run || name == WRITEBACK_LOG || RECORDS.into_iter().any(is_within))
}

/// Whether it is one of the files that people give to Galley, or the accounts.
pub fn is_input(name: &str) -> bool {
    let top = name.split('/').next().unwrap_or_default();
    is_plain(name) && !top.starts_with('.') && !top.starts_with("galley.db") && ![OUT, RUNS].contains(&top)
}

fn is_plain(name: &str) -> bool {
    is_inside(name) && !name.contains('\\') && name.split('/').all(|part| !matches!(part, "" | "."))
}
