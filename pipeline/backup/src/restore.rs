//! Puts a backup into a project, or into an empty folder. What it replaces goes to runs/replaced.

use std::path::{Path, PathBuf};
use std::{fs, io};

use galley_model::file::Draft;
use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostic, Diagnostics, Settings, Severity};
use galley_project::disk::link_or_copy;
use galley_project::lost_edits::{self, StoreNote};
use galley_project::written::ReplacedFiles;
use galley_project::{Checksum, Progress, Project};
use galley_review::history::{BuildLock, History};
use galley_store::{Store, StoreDigests};
use serde::Serialize;
use tempfile::TempDir;

use super::archive::{Archive, damaged};
use super::contents::{ACCOUNTS, Contents};
use super::unpack::{RunPlan, Unpacker, would_lose};
use super::{Backup, BackupJob};

pub struct RestoreOptions {
    pub file: PathBuf,
    /// Overrides the setting of that name.
    pub database: Option<String>,
    /// Goes on though the project has work that the backup lacks.
    pub replace: bool,
    /// Only reads the backup, to see that it is whole.
    pub check: bool,
}

#[derive(Serialize)]
pub struct Restored {
    #[serde(flatten)]
    pub backup: Backup,
    /// The store that was filled. None if the backup was only checked.
    pub store: Option<String>,
    /// The files and folders that were put back, beside the store and the records of runs that are not approved.
    pub put_back: Vec<String>,
    /// The folder with what was replaced, if anything was.
    pub replaced: Option<String>,
}

pub fn restore(
    folder: &Path,
    options: &RestoreOptions,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Restored, Diagnostics> {
    progress("verify", 0.0);
    let display_name = options.file.display().to_string();
    let mut archive = Archive::open(&folder.join(&options.file), &display_name)?;
    let backup = Backup::of(&archive.manifest, display_name.clone());
    if options.check {
        return Ok(Restored { backup, store: None, put_back: Vec::new(), replaced: None });
    }
    let database = options.database.clone().or(settings(folder, &mut archive)?.database);
    let _build_lock = BuildLock::take(&History::of(folder), progress)?;
    let mut replaced = ReplacedFiles::new(folder);
    let runs = RunPlan::all(folder, &archive.manifest);
    let refuse_unless_told = |losses: Vec<Diagnostic>| match options.replace {
        true => Ok(()),
        false => Diagnostics::from_iter(losses).or(()),
    };

    let store = match open_store(folder, database.as_deref()) {
        Err(problem) if problem.code == "store-damaged" => {
            refuse_unless_told(vec![unreadable_store(&problem)])?;
            set_files_aside(folder, database.as_deref(), &mut replaced)?;
            Store::open(folder, database.as_deref())?
        }
        store => store?,
    };
    let mut restoring = store.begin_restore()?;
    let present = store.dump(&mut io::sink(), &display_name)?;
    let mut losses = Vec::from_iter(present.damage.as_ref().map(unreadable_store));
    losses.extend(lost_from_store(&present.holdings, &archive.manifest.holdings, &store));
    losses.extend(other_accounts(folder, &archive));
    let needs_copy = !losses.is_empty();
    losses.extend(runs.iter().filter_map(RunPlan::loss));
    refuse_unless_told(losses)?;
    if needs_copy {
        keep_present_state(folder, &store, &mut replaced, progress)?;
    }

    progress("store", 0.0);
    restoring
        .fill(archive.entries.store(&archive.manifest.store)?, &|error| damaged(&display_name, error))?;
    // From here on, a build stops until the store has the backup's work, so a kill cannot leave a wrong catalog.
    // A note of later work stays unless that work has been given up.
    if options.replace || StoreNote::read(folder)?.is_none() {
        archive.manifest.store_note.write(folder)?;
    }
    progress("files", 0.0);
    let put_back = Unpacker { folder, archive: &mut archive }.all(&runs, &mut replaced, warnings)?;
    restoring.commit()?;

    let later = lost_edits::check(&Project::open(folder, database)?, &store);
    warnings.extend(later.err().map(|problem| problem.with_severity(Severity::Warning)));
    Ok(Restored {
        backup,
        store: Some(store.shown()),
        put_back,
        replaced: replaced.folder().map(str::to_owned),
    })
}

/// Reads the project's settings, or the backup's if the folder has none.
fn settings(folder: &Path, archive: &mut Archive) -> Result<Settings, Diagnostics> {
    match archive.manifest.files.get(FILE_NAME) {
        Some(file) if !folder.join(FILE_NAME).exists() => {
            let folder =
                TempDir::new().map_err(|error| Diagnostic::io("create", "a temporary folder", &error))?;
            archive.entries.unpack(FILE_NAME, file, &folder.path().join(FILE_NAME))?;
            Ok(Project::open(folder.path(), None)?.settings)
        }
        _ => Ok(Project::open(folder, None)?.settings),
    }
}

/// Opens the store and reads all of it, so that damage to SQLite's files shows before anything is changed.
fn open_store(folder: &Path, database: Option<&str>) -> Result<Store, Diagnostic> {
    let store = Store::open(folder, database)?;
    store.dump(&mut io::sink(), "").map(|_| store)
}

fn set_files_aside(
    folder: &Path,
    database: Option<&str>,
    replaced: &mut ReplacedFiles,
) -> Result<(), Diagnostic> {
    for file in Store::files(folder, database)?.iter().filter(|file| file.exists()) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let moved = replaced
            .path(&name)
            .and_then(|aside| link_or_copy(file, &aside))
            .and_then(|()| fs::remove_file(file));
        moved.map_err(|error| Diagnostic::io("move", &name, &error))?;
    }
    Ok(())
}

/// Makes a backup of the store and the accounts as they are, from which they can be had again.
fn keep_present_state(
    folder: &Path,
    store: &Store,
    replaced: &mut ReplacedFiles,
    progress: Progress,
) -> Result<(), Diagnostic> {
    const NAME: &str = "before-restore.zip";
    let failed = |error| Diagnostic::io("write", NAME, &error);
    let mut contents = Contents::default();
    contents.add(folder, ACCOUNTS, &mut Diagnostics::default())?;
    let mut draft = replaced.path(NAME).and_then(|path| Draft::create_private(&path)).map_err(failed)?;
    BackupJob { project: folder, store, contents, progress }.write(&mut draft, NAME)?;
    draft.keep().map_err(failed)
}

fn lost_from_store(present: &StoreDigests, backup: &StoreDigests, store: &Store) -> Vec<Diagnostic> {
    let shared = present.changes.iter().zip(&backup.changes).take_while(|(a, b)| a == b).count();
    let changes = (shared < present.changes.len()).then(|| {
        format!("the store has people's changes that the backup lacks, from change {} on", shared + 1)
    });
    let comments = (!backup.comments.starts_with(&present.comments))
        .then(|| "the store has comments on proofs that the backup lacks".to_owned());
    let rows = present.rows.iter().filter(|(name, digest)| backup.rows.get(*name) != Some(digest));
    let rows = rows.map(|(name, _)| format!("the store has rows of {name} that are not those in the backup"));
    changes
        .into_iter()
        .chain(comments)
        .chain(rows)
        .map(|message| would_lose(message, store.shown()))
        .collect()
}

/// Reports accounts that differ from the backup's, which might let in somebody who has been shut out since.
fn other_accounts(folder: &Path, archive: &Archive) -> Option<Diagnostic> {
    let (archived, path) = (archive.manifest.files.get(ACCOUNTS)?, folder.join(ACCOUNTS));
    let differs = fs::symlink_metadata(&path).is_ok()
        && Checksum::of_file(&path).ok().as_ref() != Some(&archived.checksum);
    differs.then(|| {
        would_lose("the accounts, passwords or tokens are not those in the backup".into(), ACCOUNTS.into())
    })
}

fn unreadable_store(damage: &Diagnostic) -> Diagnostic {
    let message = "the store is damaged, and may hold work that the backup lacks".to_owned();
    would_lose(message, damage.place.to_string())
}
