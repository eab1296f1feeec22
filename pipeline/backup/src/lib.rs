//! Backs up into one file all of a project that cannot be made again, and restores it from there.

mod archive;
mod contents;
mod restore;
mod unpack;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Local, SubsecRound, Utc};
use galley_model::file::Draft;
use galley_model::{Diagnostic, Diagnostics, Fingerprint, Severity};
use galley_project::disk::{portable_name, resolve};
use galley_project::lost_edits::StoreNote;
use galley_project::written::{Destination, Purpose};
use galley_project::{Progress, Project};
use galley_review::history::RunId;
use galley_store::{Fingerprints, Store};
use serde::Serialize;

use archive::{Archive, ArchiveWriter, Manifest, mode_of};
use contents::{ACCOUNTS, Contents, is_input};

pub use restore::{RestoreOptions, Restored, restore};

/// The folder for a backup that is given no name.
pub const FOLDER: &str = "backups";

/// A summary of what a backup holds.
#[derive(Serialize)]
pub struct Backup {
    pub file: String,
    pub made: DateTime<Utc>,
    /// The number of people's changes.
    pub changes: usize,
    /// The feeds and clones whose rows it has.
    pub rows_of: Vec<String>,
    pub accounts: bool,
    pub approved_runs: Vec<RunId>,
    /// The number of the project's own files.
    pub files: usize,
}

/// Makes a backup. It takes no lock, so it neither waits for a build or a server nor holds one up.
pub fn backup(
    project: &Project,
    file: Option<&Path>,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Backup, Diagnostics> {
    // This stops if edits have gone missing, so that no backup without them replaces one that has them.
    let store = project.store()?;
    let file = file.map_or_else(|| dated_file(&project.folder), |file| Ok(file.to_owned()))?;
    let (path, display_name) = (project.folder.join(&file), file.display().to_string());
    let destination = Destination::new(&project.folder, &file, Purpose::Backup);
    destination.refuse_data_folder()?;

    let mut contents = Contents::of(project, warnings)?;
    if let Ok(own) = resolve(&path).strip_prefix(resolve(&project.folder)) {
        contents.files.remove(&portable_name(own));
    }
    // The earlier backup may have the only good copy of a damaged run. A new file at least saves the rest.
    let faults = std::mem::take(&mut contents.faults);
    if path.exists() && !faults.is_empty() {
        return Err(faults);
    }
    warnings.extend(faults.into_iter().map(|fault| fault.with_severity(Severity::Warning)));

    let failed = |error| Diagnostic::io("write", &display_name, &error);
    let mut draft = Draft::create_private(&path).map_err(failed)?;
    let backup = BackupJob { project: &project.folder, store: &store, contents, progress }
        .write(&mut draft, &display_name)?;
    backup.damage.map_or(Ok(()), Err)?;
    progress("verify", 0.0);
    draft.sync().map_err(failed)?;
    draft.path().map(|written| Archive::open(written, &display_name)).transpose()?;
    destination.keep(draft, warnings)?;
    let Fingerprints { discounts, customers, .. } = store.read()?.fingerprints()?;
    if [discounts, customers] != [Fingerprint::default(); 2] {
        let message = "the backup holds your discounts, and any customers with their prices and ranges";
        warnings.push(Diagnostic::note("confidential-data", message, "do not hand it to a customer"));
    }
    Ok(Backup::of(&backup.manifest, display_name))
}

/// Chooses an unused name in backups/. A backup has password hashes in it, so that folder gets a .gitignore.
fn dated_file(project: &Path) -> Result<PathBuf, Diagnostic> {
    let folder = project.join(FOLDER);
    if !folder.exists() {
        let created = fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(".gitignore"), "*\n"));
        created.map_err(|error| Diagnostic::io("create", FOLDER, &error))?;
    }
    let time = Local::now().format("%Y-%m-%d-%H%M%S");
    let mut names = (2..u32::MAX).map(|number| format!("{FOLDER}/{time}-{number}.zip"));
    let first = Some(format!("{FOLDER}/{time}.zip")).filter(|name| !project.join(name).exists());
    Ok(first.or_else(|| names.find(|name| !project.join(name).exists())).unwrap_or_default().into())
}

struct BackupJob<'a> {
    project: &'a Path,
    store: &'a Store,
    contents: Contents,
    progress: Progress<'a>,
}

struct WrittenBackup {
    manifest: Manifest,
    /// What was found wrong with the store.
    damage: Option<Diagnostic>,
}

impl BackupJob<'_> {
    fn write(self, out: &mut Draft, display_name: &str) -> Result<WrittenBackup, Diagnostic> {
        let failed = |error| Diagnostic::io("write", display_name, &error);
        let (made, mut writer) = (Utc::now().trunc_subsecs(0), ArchiveWriter::new(out));
        (self.progress)("store", 0.0);
        // A damaged journal is reported by the dump.
        let store_note = StoreNote::of(&self.store.read()?).unwrap_or_default();
        let mut dump = writer.start_store().map_err(failed)?;
        let dumped = self.store.dump(&mut dump, display_name)?;
        let store = dump.finish();

        let (Contents { files: names, read_files, runs, .. }, mut files) = (self.contents, BTreeMap::new());
        for (done, name) in names.iter().enumerate() {
            (self.progress)("files", done as f32 / names.len() as f32);
            let unreadable = |error| Diagnostic::io("read", name, &error);
            let file = match File::open(self.project.join(name)) {
                // It has been removed since it was listed.
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                file => file.map_err(unreadable)?,
            };
            let mode = mode_of(&file.metadata().map_err(unreadable)?);
            files.insert(name.clone(), writer.add_file(name, file, mode).map_err(failed)?);
        }
        for (name, bytes) in read_files {
            let archived = writer.add_file(&name, &bytes[..], 0o644).map_err(failed)?;
            files.insert(name, archived);
        }
        let (format, galley) = (archive::FORMAT, env!("CARGO_PKG_VERSION").to_owned());
        let manifest =
            Manifest { format, galley, made, store, holdings: dumped.holdings, store_note, runs, files };
        writer.finish(&manifest).map_err(failed)?;
        Ok(WrittenBackup { manifest, damage: dumped.damage })
    }
}

impl Backup {
    fn of(manifest: &Manifest, file: String) -> Self {
        Self {
            file,
            made: manifest.made,
            changes: manifest.holdings.changes.len(),
            rows_of: manifest.holdings.rows.keys().cloned().collect(),
            accounts: manifest.files.contains_key(ACCOUNTS),
            approved_runs: manifest.runs.iter().rev().filter(|run| run.approved).map(|run| run.id).collect(),
            files: manifest.files.keys().filter(|name| is_input(name) && *name != ACCOUNTS).count(),
        }
    }
}
