//! The pages that an approved run keeps in pages/, from which `galley press` works.

use std::collections::BTreeMap;
use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, Place, Settings};
use galley_pdf::stored::{ApprovedProof, BookFolders, keep_pages};
use galley_pdf::{EditionFiles, Job};
use galley_project::disk::{files_in, portable_name};
use galley_project::folders::RUN_RECORD;
use galley_project::{Checksum, Progress};
use galley_typeset::{Design, IndexRequest};

use super::approve::{PROJECT, make_read_only};
use super::{Run, RunEdition, display_name};

pub(super) const PAGES: &str = "pages";
/// The folder within pages/ for the fonts, and for pictures that have no file in the project.
const EMBEDDED: &str = "embedded";

/// The editions of one base and language, which share their pages.
pub struct PageGroup<'a> {
    pub run: &'a Run,
    /// The editions, of which there is at least one.
    pub editions: Vec<&'a RunEdition>,
}

impl Run {
    pub fn page_groups<'a>(&'a self) -> Vec<PageGroup<'a>> {
        let key = |it: &&'a RunEdition| (&it.publication, &it.base, &it.language);
        let mut editions = Vec::from_iter(&self.editions);
        editions.sort_by_key(|it| (key(it), &it.name));
        let groups = editions.chunk_by(|a, b| key(a) == key(b));
        groups.map(|editions| PageGroup { run: self, editions: editions.to_vec() }).collect()
    }

    /// Stores the pages of each group that has proofs, and returns the checksums of the files.
    pub(super) fn keep_pages(&self, progress: Progress) -> Result<BTreeMap<String, Checksum>, Diagnostics> {
        let mut problems = Diagnostics::default();
        for group in self.page_groups().iter().filter(|group| group.has_proofs()) {
            problems.keep(group.keep_pages(&self.settings()?, progress));
        }
        problems.or(())?;
        let checksum = |name: String| {
            let name = format!("{PAGES}/{name}");
            let checksum =
                make_read_only(&self.path(&name)).and_then(|()| Checksum::of_file(&self.path(&name)));
            checksum.map_err(|error| self.unwritable(&name, &error)).map(|checksum| (name, checksum))
        };
        let names = files_in(&self.path(PAGES)).map_err(|error| self.unwritable(PAGES, &error))?;
        Ok(names.into_iter().map(checksum).collect::<Result<_, _>>()?)
    }

    /// The place of the run's record, for diagnostics.
    pub fn record_place(&self) -> Place {
        Place::file(display_name(self.id, RUN_RECORD))
    }
}

impl PageGroup<'_> {
    pub fn has_proofs(&self) -> bool {
        self.editions.iter().all(|edition| edition.proof.is_some())
    }

    /// The price files of the editions that share these pages, but are not in the run.
    pub fn unbuilt(&self) -> impl Iterator<Item = &String> {
        let shared = self.editions[0].shared_prices.iter();
        shared.filter(|file| self.editions.iter().all(|edition| edition.prices != **file))
    }

    /// Where the approved pages are, or will be once the run is approved. It is an error if the run can have none.
    pub fn approved_pages(&self) -> Result<BookFolders, Diagnostic> {
        let id = self.run.id;
        let problem = if let Some(edition) = self.editions.iter().find(|edition| edition.proof.is_none()) {
            let message = format!("run {id} has no proof of `{}`, so it has no pages to print", edition.name);
            let remedy = "build it with a proof, and approve that run; or press only the other editions";
            Diagnostic::error("press-without-proof", message, remedy)
        } else if self.run.approval.is_some() && self.run.stored_pages.is_empty() {
            let message = format!("run {id} was approved by an earlier Galley, which did not keep the pages");
            let remedy =
                "press it with the Galley that approved it; or build again, and proof and approve that run";
            Diagnostic::error("press-without-pages", message, remedy)
        } else {
            return Ok(self.folders());
        };
        Err(problem.at(self.run.record_place()))
    }

    fn folders(&self) -> BookFolders {
        let RunEdition { publication, base, language, .. } = self.editions[0];
        BookFolders {
            book: self.run.path(&format!("{PAGES}/{publication}/{base}/{language}")),
            embedded: self.run.path(&format!("{PAGES}/{EMBEDDED}")),
            project: self.run.path(PROJECT),
        }
    }

    fn keep_pages(&self, settings: &Settings, progress: Progress) -> Result<(), Diagnostics> {
        let proof = |edition: &&RunEdition| {
            Some(ApprovedProof {
                edition: edition.name.clone(),
                path: self.run.path(edition.proof.as_ref()?),
            })
        };
        let proofs: Vec<_> = self.editions.iter().filter_map(proof).collect();
        let label = format!("keep pages {} {}", self.editions[0].base, self.editions[0].language);
        keep_pages(&self.job(settings), &proofs, &self.folders(), &|share| progress(&label, share))
    }

    /// The job that made the run's proofs, but with the run's own files, and without anything to write.
    fn job(&self, settings: &Settings) -> Job {
        let (run, first) = (self.run, self.editions[0]);
        let printed = self.editions.iter().map(|edition| EditionFiles {
            prices: Some(run.path(&edition.prices)),
            front: Some(run.path(&edition.front)),
            designs: Design::all_for(settings, &edition.publication, &edition.name),
            pdf: None,
        });
        let measured =
            self.unbuilt().map(|file| EditionFiles { prices: Some(run.path(file)), ..Default::default() });
        let indexes = settings.publications.get(&first.publication).map(IndexRequest::all_of);
        Job {
            project: run.path(PROJECT),
            page: settings.page.clone(),
            catalog: run.path(&first.catalog),
            tabs: Some(run.path(&first.tabs)),
            editions: printed.chain(measured).collect(),
            indexes: indexes.unwrap_or_default(),
            pages: None,
            side_files: None,
            language: first.language.clone(),
            cache: None,
            pictures: None,
            force: true,
            part: None,
        }
    }
}

/// Makes the file names in diagnostics relative to the project.
pub fn with_relative_names(project: &Path, problems: Diagnostics) -> Diagnostics {
    let shorten = |mut problem: Diagnostic| {
        let short = problem.place.file.as_ref().and_then(|file| Path::new(file).strip_prefix(project).ok());
        if let Some(short) = short.map(portable_name) {
            problem.place.file = Some(short);
        }
        problem
    };
    problems.into_iter().map(shorten).collect()
}
