//! Where customers' files are, and what becomes of those that a build does not make.
//!
//! The PDF and the workbook are in out/. The XML files that they were made from are kept for `galley diff`, in .galley/,
//! where each is named by the fingerprint of its bytes. Files that are out of date move to a folder of their own, and
//! come back if they turn out to be right after all.

use std::collections::BTreeSet;
use std::fs;

use galley_model::file::rename;
use galley_model::{Diagnostic, Fingerprint, Place, PublicationName};

use super::problems::listed;
use super::{Made, Order};
use crate::build::artifacts::Extracted;
use crate::build::context::Build;
use crate::outputs::{BaseFolder, Output};

/// The folder, within a base's, that has its customers' files.
pub const FOLDER: &str = "customers/";
const OUTDATED: &str = "customers/outdated/";

/// The names of one customer's files.
pub struct CustomerFiles {
    pub pdf: Output,
    pub workbook: Output,
    /// The names of the same two files while they are set aside.
    aside: [Output; 2],
}

impl CustomerFiles {
    pub fn new(folder: BaseFolder, id: &str) -> Self {
        let within =
            |part| ["pdf", "xlsx"].map(|extension| folder.file(format_args!("{part}{id}.{extension}")));
        let [pdf, workbook] = within(FOLDER);
        Self { pdf, workbook, aside: within(OUTDATED) }
    }

    /// The name of an XML file that customers' catalogs are made from.
    pub fn source(publication: &PublicationName, name: impl std::fmt::Display) -> Output {
        Output::work(&format!(".customers/{publication}/{name}"))
    }

    /// Each file's usual name, with the name that it has while it is set aside.
    fn pairs(&self) -> [(&Output, &Output); 2] {
        [(&self.pdf, &self.aside[0]), (&self.workbook, &self.aside[1])]
    }

    pub fn exist(&self, build: &Build) -> bool {
        self.pairs()
            .iter()
            .flat_map(|(usual, aside)| [usual, aside])
            .any(|file| build.staging.path(file).exists())
    }

    /// What an earlier build made, if all its files are there and unchanged.
    pub fn recall(&self, build: &Build) -> Option<Made> {
        let made = build.cache.customers.get(&self.workbook, Fingerprint::default(), &build.staging)?;
        made.sources().iter().all(|file| build.staging.path(file).exists()).then_some(made)
    }

    /// Notes what the files under the usual names are. A PDF that is not among them goes.
    pub fn remember(&self, build: &Build, made: &Made) -> Result<(), Diagnostic> {
        if made.pdf.is_none() && build.staging.path(&self.pdf).exists() {
            build.staging.unlink(&self.pdf)?;
        }
        self.note(build, made, [&self.pdf, &self.workbook]);
        Ok(())
    }

    fn note(&self, build: &Build, made: &Made, [pdf, workbook]: [&Output; 2]) {
        let files = Vec::from_iter(made.pdf.iter().map(|_| pdf).chain([workbook]).cloned());
        build.cache.customers.put(&self.workbook, Fingerprint::default(), made, &files, &build.staging);
    }

    pub fn bring_back(&self, build: &Build) -> Result<(), Diagnostic> {
        self.pairs().into_iter().try_for_each(|(usual, aside)| move_file(build, aside, usual).map(drop))
    }

    /// Returns whether there was anything to move.
    fn set_aside(&self, build: &Build) -> Result<bool, Diagnostic> {
        let [pdf, workbook] = self.pairs().map(|(usual, aside)| move_file(build, usual, aside));
        Ok(pdf? | workbook?)
    }
}

fn move_file(build: &Build, from: &Output, to: &Output) -> Result<bool, Diagnostic> {
    let path = build.staging.path(from);
    if !path.exists() {
        return Ok(false);
    }
    build.staging.note_written(from);
    rename(&path, &build.staging.unlink(to)?).map_err(|error| Diagnostic::io("write", to, &error))?;
    Ok(true)
}

/// Whether an earlier build has left files for any customer.
pub fn are_present(build: &Build) -> bool {
    let is_customers = |file: &Output| {
        file.base().is_some_and(|(name, base)| {
            BaseFolder(&name, &base).name_of(file).is_some_and(|it| it.starts_with(FOLDER))
        })
    };
    build.staging.recorded().iter().any(is_customers)
}

/// Moves the files of these customers out of the way, so that they do not pass for current ones.
pub fn set_aside(build: &Build, orders: &[Order]) -> Result<(), Diagnostic> {
    let mut moved = Vec::new();
    for Order { files, last, customer, .. } in orders {
        if files.set_aside(build)? {
            last.iter().for_each(|last| files.note(build, last, files.aside.each_ref()));
            moved.push((customer.id.as_str(), &files.aside[1]));
        }
    }
    moved.sort_unstable();
    build.report(note_about(&moved));
    Ok(())
}

/// The note about customers whose files have been set aside. Each comes with the new name of one file.
fn note_about(moved: &[(&str, &Output)]) -> Option<Diagnostic> {
    let folder = moved.first()?.1.as_str().rsplit_once('/')?.0;
    let ids = Vec::from_iter(moved.iter().map(|(id, _)| *id));
    let message = format!("the files of {} may no longer be right, and have been moved here", listed(&ids));
    let remedy = "`galley build --customers` brings them up to date";
    Some(Diagnostic::note("customers-outdated", message, remedy).at(Place::file(folder)))
}

/// Deals with the files of those who are no longer customers of their base. A build of customers removes them, and any
/// other sets them aside.
pub fn remove_unknown(build: &Build, extracted: &Extracted, orders: &[Order]) -> Result<(), Diagnostic> {
    let recorded = build.staging.recorded();
    for base in extracted.bases() {
        let folder = BaseFolder(extracted.selected.name, base);
        let known = BTreeSet::from_iter(
            orders.iter().filter(|it| it.public.base == *base).map(|it| it.customer.id.as_str()),
        );
        let ids = recorded.iter().filter_map(|file| {
            let name = folder.name_of(file)?;
            Some(name.strip_prefix(OUTDATED).or(name.strip_prefix(FOLDER))?.rsplit_once('.')?.0)
        });
        let gone = BTreeSet::from_iter(ids.filter(|id| !known.contains(id)));
        let gone = Vec::from_iter(gone.into_iter().map(|id| (id, CustomerFiles::new(folder, id))));
        let (mut moved, mut removed) = (Vec::new(), Vec::new());
        for (id, files) in &gone {
            build.cache.customers.forget(&files.workbook);
            if !build.options.customers.is_none() {
                removed.extend(files.exist(build).then_some(*id));
                for (usual, aside) in files.pairs() {
                    build.staging.unlink(usual).and_then(|_| build.staging.unlink(aside))?;
                }
            } else if files.set_aside(build)? {
                moved.push((*id, &files.aside[1]));
            }
        }
        build.report(note_about(&moved));
        if !removed.is_empty() {
            let message = format!(
                "for {}: the files are removed, since `customers` has no such row for `{base}` now",
                listed(&removed)
            );
            build.report([Diagnostic::note(
                "customers-removed",
                message,
                "earlier runs still have them, in runs/",
            )]);
        }
    }
    Ok(())
}

/// Removes the folders that are left empty, and the XML files that no customer's catalog is made from any more.
pub fn clear_up(build: &Build, extracted: &Extracted) {
    let publication = extracted.selected.name;
    for base in extracted.bases() {
        for part in [OUTDATED, FOLDER] {
            let _ = fs::remove_dir(build.staging.path(&BaseFolder(publication, base).file(part)));
        }
    }
    let mut used = BTreeSet::new();
    build.cache.customers.visit(|made| used.extend(made.sources().map(|file| build.staging.path(file))));
    let all = fs::read_dir(build.staging.path(&CustomerFiles::source(publication, "")));
    for path in all.into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.extension().is_some_and(|it| it == "xml") && !used.contains(&path) {
            // What cannot be removed harms no build.
            let _ = fs::remove_file(path);
        }
    }
}
