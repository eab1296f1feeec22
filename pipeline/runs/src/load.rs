//! Stage 0, with the transactions around it.

use galley_model::Diagnostics;
use galley_sources::{LoadOptions, Loaded, is_current};
use galley_store::{Store, Transaction};
use serde::Serialize;

use crate::Progress;
use crate::project::Project;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct LoadReport {
    pub files: usize,
    /// False when the store already had them as they are.
    pub changed: bool,
}

pub fn load(
    project: &Project,
    allow_shrink: bool,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<LoadReport, Diagnostics> {
    Ok(into(project, &project.store()?, LoadOptions { allow_shrink }, progress, warnings)?.1)
}

/// Loads what has changed, and gives a snapshot that has it.
pub(crate) fn into(
    project: &Project,
    store: &Store,
    options: LoadOptions,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<(Transaction, LoadReport), Diagnostics> {
    if let Some(current) = current(project, store, warnings)? {
        return Ok(current);
    }
    let (transaction, report) = write(project, store, options, progress, warnings)?;
    transaction.commit()?;
    Ok((store.read()?, report))
}

/// As `into`, but only the transaction that this gives can see what has changed.
pub(crate) fn uncommitted(
    project: &Project,
    store: &Store,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<(Transaction, LoadReport), Diagnostics> {
    match current(project, store, warnings)? {
        Some(current) => Ok(current),
        None => write(project, store, LoadOptions::default(), progress, warnings),
    }
}

/// Looking first means that a command with nothing to load never waits for another's write.
fn current(
    project: &Project,
    store: &Store,
    warnings: &mut Diagnostics,
) -> Result<Option<(Transaction, LoadReport)>, Diagnostics> {
    let snapshot = store.read()?;
    let loaded = is_current(&project.folder, &project.settings, &snapshot)?;
    Ok(loaded.map(|loaded| (snapshot, LoadReport::of(loaded, warnings))))
}

fn write(
    project: &Project,
    store: &Store,
    options: LoadOptions,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<(Transaction, LoadReport), Diagnostics> {
    let (transaction, progress) =
        (store.write()?, |done, total| progress("load", done as f32 / total as f32));
    let loaded = galley_sources::load(&project.folder, &project.settings, &transaction, options, &progress)?;
    Ok((transaction, LoadReport::of(loaded, warnings)))
}

impl LoadReport {
    fn of(loaded: Loaded, warnings: &mut Diagnostics) -> Self {
        warnings.extend(loaded.warnings);
        Self { files: loaded.files, changed: loaded.changed }
    }
}
