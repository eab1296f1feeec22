//! Removes the output that a build has made obsolete. Old prices must not lie beside new ones.

use std::collections::BTreeSet;
use std::fs;

use galley_model::{BaseName, Diagnostic, PublicationName};
use galley_project::disk::is_same_file;
use walkdir::WalkDir;

use super::artifacts::{Extracted, Proofs};
use super::context::Build;
use super::customers;
use crate::outputs::{BaseFolder, Output};

/// Leaves nothing in a base's folder that disagrees with what this build put there.
pub fn remove_files(build: &Build, extracted: &Extracted, proofs: &Proofs) -> Result<(), Diagnostic> {
    let price_files = extracted
        .prices
        .values()
        .flat_map(|base| base.editions.values())
        .filter_map(|priced| priced.file.as_ref());
    let current: BTreeSet<_> = extracted.documents.keys().chain(price_files).chain(proofs.files()).collect();
    // A file under the very name of an edition's would pass for this build's, whoever wrote it.
    let named = extracted.editions().flat_map(|it| {
        let (folder, language) = (extracted.folder(it), &it.language);
        [
            folder.catalog(language),
            folder.pages(language),
            folder.front(it),
            folder.prices(it),
            folder.proof(it),
        ]
    });
    let candidates = BTreeSet::from_iter(named.chain(build.staging.recorded()));
    for folder in extracted.bases().into_iter().map(|base| BaseFolder(extracted.selected.name, base)) {
        for file in candidates.iter().filter(|file| !current.contains(file) && **file != folder.tabs()) {
            // Customers' files are looked after by their own stage.
            let is_outdated = folder.name_of(file).is_some_and(|name| {
                build.dtds.names().all(|dtd| dtd != name) && !name.starts_with(customers::FOLDER)
            });
            let path = build.staging.path(file);
            // Where case does not count, the old name `prices.US.xml` leads to the new `prices.us.xml`.
            let is_renamed = |new: &&Output| is_same_file(&path, &build.staging.path(new));
            if is_outdated && path.exists() && !current.iter().any(is_renamed) {
                build.staging.unlink(file)?;
            }
        }
    }
    Ok(())
}

/// Removes the output of bases and publications that the settings do not have. It removes only files that Galley
/// remembers writing, since any other may be somebody's copy.
pub fn remove_deleted_bases(build: &Build) -> Result<(), Diagnostic> {
    let recorded = build.staging.recorded();
    let known: BTreeSet<_> = recorded.iter().filter_map(Output::base).collect();
    let only = build.options.selection.publication.as_ref();
    for (publication, base) in known.iter().filter(|(name, _)| only.is_none_or(|only| only == name)) {
        if !is_in_settings(build, publication, base) {
            clear(build, BaseFolder(publication, base), &recorded)?;
        }
    }
    Ok(())
}

/// Whether the settings have this base. It ignores case, since on some file systems `US` is the folder that was `us`.
fn is_in_settings(build: &Build, publication: &PublicationName, base: &BaseName) -> bool {
    let is_same = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
    let mut namesakes =
        build.project.settings.publications.iter().filter(|it| is_same(it.0.as_str(), publication.as_str()));
    namesakes.any(|(_, it)| it.bases.keys().any(|name| is_same(name.as_str(), base.as_str())))
}

fn clear(build: &Build, folder: BaseFolder, recorded: &[Output]) -> Result<(), Diagnostic> {
    build.cache.prices.forget(&folder.tabs());
    if !build.project.folder.join(folder.itself().as_str()).is_dir() {
        return Ok(());
    }
    if !build.staging.path(&Output::publication(folder.0)).exists() {
        build.staging.mirror(folder.0)?;
    }
    for file in recorded.iter().filter(|file| folder.name_of(file).is_some()) {
        build.staging.unlink(file)?;
    }
    let staged = WalkDir::new(build.staging.path(&folder.itself())).contents_first(true);
    for entry in staged.into_iter().flatten().filter(|entry| entry.file_type().is_dir()) {
        // It stays if it holds a file of the user's.
        let _ = fs::remove_dir(entry.path());
    }
    Ok(())
}
