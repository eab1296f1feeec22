//! Takes away the output of bases and publications that the settings no longer have. Its prices would only age.

use std::collections::BTreeSet;
use std::fs;

use galley_model::{BaseName, Diagnostic, PublicationName};
use walkdir::WalkDir;

use super::Run;
use crate::history::{History, Wanted};
use crate::names::{self, Folder, Output};

/// Only folders that Galley remembers writing: any other may be somebody's copy.
pub fn remove(run: &Run) -> Result<(), Diagnostic> {
    let last = History::of(&run.project.folder).latest(Wanted::default()).ok().flatten();
    let built = last.into_iter().flat_map(|run| run.editions).map(|it| (it.publication, it.base));
    let known: BTreeSet<_> = run.cache.prices.keys().keys().filter_map(Output::base).chain(built).collect();
    let only = run.options.selection.publication.as_ref();
    for (publication, base) in known.iter().filter(|(name, _)| only.is_none_or(|only| only == name)) {
        if !is_in_settings(run, publication, base) {
            clear(run, Folder(publication, base))?;
        }
    }
    Ok(())
}

/// Whatever the case, since on some file systems `US` is the folder that was `us`.
fn is_in_settings(run: &Run, publication: &PublicationName, base: &BaseName) -> bool {
    let is_same = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
    let mut namesakes =
        run.project.settings.publications.iter().filter(|it| is_same(it.0.as_str(), publication.as_str()));
    namesakes.any(|(_, it)| it.bases.keys().any(|name| is_same(name.as_str(), base.as_str())))
}

fn clear(run: &Run, folder: Folder) -> Result<(), Diagnostic> {
    run.cache.prices.forget(&folder.tabs());
    if !run.project.folder.join(folder.itself().as_str()).is_dir() {
        return Ok(());
    }
    if !run.staging.path(&Output::publication(folder.0)).exists() {
        run.staging.mirror(folder.0)?;
    }
    let staged = run.staging.path(&folder.itself());
    for entry in WalkDir::new(&staged).contents_first(true).into_iter().flatten() {
        let name =
            entry.path().strip_prefix(&staged).unwrap_or(entry.path()).to_string_lossy().replace('\\', "/");
        if entry.file_type().is_dir() {
            // It stays if it holds a file of the user's.
            let _ = fs::remove_dir(entry.path());
        } else if names::is_output(&name) || run.dtds.names().any(|dtd| *dtd == name) {
            run.staging.vacate(&folder.file(name))?;
        }
    }
    Ok(())
}
