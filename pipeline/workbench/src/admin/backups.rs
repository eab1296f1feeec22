//! Takes backups as `galley backup` does, and hands them out.

use std::cmp::Reverse;
use std::fs::{self, DirEntry};
use std::io::ErrorKind;
use std::sync::Mutex;

use chrono::{DateTime, Utc};
use galley_backup::FOLDER;
use galley_model::{Diagnostic, Diagnostics};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::web::{Answer, Call, Failure, File, Json, Nothing, in_background, lock};

pub const ZIP: &str = "application/zip";

/// This is locked while a backup is taken, since two in one second would choose the same name.
#[derive(Default)]
struct BackupTurn(Mutex<()>);

#[derive(Serialize, JsonSchema)]
pub struct BackupList {
    backups: Vec<BackupFile>,
}

#[derive(Serialize, JsonSchema)]
pub struct BackupFile {
    name: String,
    bytes: u64,
    made: DateTime<Utc>,
}

#[derive(Serialize, JsonSchema)]
pub struct TakenBackup {
    name: String,
    /// How many changes by people it holds.
    changes: usize,
    approved_runs: usize,
    /// How many of the project's own files it holds.
    files: usize,
    warnings: Diagnostics,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichBackup {
    name: String,
}

pub fn list(call: &Call, _: Nothing) -> Answer<Json<BackupList>> {
    let entries = match fs::read_dir(call.folder.join(FOLDER)) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        entries => Some(entries.map_err(|error| Diagnostic::io("read", FOLDER, &error))?),
    };
    let listed = |entry: DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| name.ends_with(".zip"))?;
        // A link is not followed here, so it is not listed.
        let file = entry.metadata().ok().filter(|file| file.is_file())?;
        Some(BackupFile { name, bytes: file.len(), made: file.modified().ok()?.into() })
    };
    let mut backups = Vec::from_iter(entries.into_iter().flatten().flatten().filter_map(listed));
    backups.sort_by_key(|backup| Reverse(backup.made));
    Ok(Json(BackupList { backups }))
}

pub fn take(call: &Call, _: Nothing, _: Nothing) -> Answer<Json<TakenBackup>> {
    let (project, turn, mut warnings) = (call.project()?, call.state::<BackupTurn>(), Diagnostics::default());
    let _turn = lock(&turn.0);
    let backup = in_background(|| galley_backup::backup(&project, None, &|_, _| {}, &mut warnings))?;
    let name = backup.file.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    let (changes, approved_runs, files) = (backup.changes, backup.approved_runs.len(), backup.files);
    Ok(Json(TakenBackup { name, changes, approved_runs, files, warnings: warnings.abridged() }))
}

pub fn download(call: &Call, WhichBackup { name }: WhichBackup) -> Answer<File> {
    if list(call, Nothing {})?.0.backups.iter().all(|backup| backup.name != name) {
        let message = format!("there is no backup `{name}`");
        return Err(Failure::not_found(Diagnostic::error(
            "unknown-backup",
            message,
            "choose one that is listed",
        )));
    }
    Ok(File::open(ZIP, &call.folder.join(FOLDER).join(&name))?.named(&name))
}
