//! Stage 10. The editions of one base and language are laid out together, and printed one by one.

use std::path::Path;

use galley_model::settings::Edition;
use galley_model::{Diagnostic, Diagnostics, Fingerprint, Severity};
use galley_pdf::{EditionFiles, Job, ProofSummary};
use galley_review::history::Step;
use galley_typeset::{Design, IndexRequest};

use super::artifacts::{Extracted, Layout, Pdf, Proofs, share_pages};
use super::cache::Keys;
use super::context::{Build, ProofMode};
use crate::outputs::{BaseFolder, Output};

/// The folder in .galley/ for reduced pictures. Its name cannot be that of a publication.
pub const PICTURES: &str = ".pictures";

/// Stage 10 for one publication.
pub struct ProofStage<'a> {
    build: &'a Build<'a>,
    pub extracted: &'a Extracted<'a>,
    /// The groups that have to be typeset.
    pub groups: Vec<PageGroup<'a>>,
    proofs: Proofs,
}

/// The editions of one base and language, which share their pages.
pub struct PageGroup<'a> {
    extracted: &'a Extracted<'a>,
    folder: BaseFolder<'a>,
    editions: Vec<&'a Edition>,
    /// The editions that need a new PDF.
    pub stale: Vec<&'a Edition>,
    /// The fingerprint of all the files that decide the pages.
    key: Fingerprint,
}

impl<'a> ProofStage<'a> {
    /// Takes from the cache the pages and PDFs that are still right, even if the build asks for none. A worker has no
    /// cache, and passes the keys of its build's PDFs as `cached_elsewhere`.
    pub fn new(build: &'a Build<'a>, extracted: &'a Extracted<'a>, cached_elsewhere: Option<&Keys>) -> Self {
        let mut stage = Self { build, extracted, groups: Vec::new(), proofs: Proofs::default() };
        let mut editions = Vec::from_iter(extracted.editions());
        editions.sort_by_key(|edition| (&edition.base, &edition.language));
        for editions in editions.chunk_by(|a, b| share_pages(a, b)) {
            let Some(group) = PageGroup::new(build, extracted, editions.to_vec()) else { continue };
            group.add_cached(build, &mut stage.proofs);
            let is_current = |edition: &Edition| {
                let file = group.folder.proof(edition);
                match cached_elsewhere {
                    Some(keys) => keys.get(&file).is_some_and(|key| Some(*key) == group.pdf_key(edition)),
                    None => !build.options.force && stage.proofs.pdfs.contains_key(&file),
                }
            };
            let stale =
                Vec::from_iter(editions.iter().copied().filter(|it| stage.wants(it) && !is_current(it)));
            stage.groups.extend((!stale.is_empty()).then_some(PageGroup { stale, ..group }));
        }
        stage
    }

    /// Typesets the groups in this process.
    pub fn typeset(&mut self) {
        let Self { build, groups, proofs, .. } = self;
        for group in groups {
            build.keep(build.clock.time(Step::Proof, || group.typeset(build, proofs)));
        }
    }

    /// Adds and caches what a worker has made of the group at this position, under the worker's keys.
    pub fn add_from_worker(&mut self, group: usize, made: Proofs, keys: &Keys) {
        let Build { cache, staging, .. } = self.build;
        for (file, layout) in &made.layouts {
            cache.layouts.put(file, self.groups[group].key, layout, &layout.files, staging);
        }
        for ((file, pdf), key) in made.pdfs.iter().filter_map(|pdf| Some((pdf, keys.get(pdf.0)?))) {
            cache.pdfs.put(file, *key, pdf, std::slice::from_ref(file), staging);
        }
        self.proofs.layouts.extend(made.layouts);
        self.proofs.pdfs.extend(made.pdfs);
    }

    /// Reports the warnings of the wanted PDFs, whether they were made or cached.
    pub fn finish(self) -> Proofs {
        let files = self
            .extracted
            .editions()
            .filter(|it| self.wants(it))
            .map(|it| self.extracted.folder(it).proof(it));
        let pdfs = files.filter_map(|file| self.proofs.pdfs.get(&file));
        self.build.report(pdfs.flat_map(|pdf| pdf.warnings.iter().cloned()));
        self.proofs
    }

    fn wants(&self, edition: &Edition) -> bool {
        self.build.proofs != ProofMode::Skipped && self.extracted.selected.wants(edition)
    }
}

impl<'a> PageGroup<'a> {
    fn new(build: &Build, extracted: &'a Extracted<'a>, editions: Vec<&'a Edition>) -> Option<Self> {
        let (catalog, priced) = (extracted.catalog(editions[0])?, extracted.prices.get(&editions[0].base)?);
        let prices: Vec<_> =
            editions.iter().map(|it| priced.editions.get(&it.name).map(|it| it.fingerprint)).collect();
        let key = Fingerprint::of(&(build.key, catalog.fingerprint, priced.tabs, prices));
        Some(Self { extracted, folder: extracted.folder(editions[0]), editions, stale: Vec::new(), key })
    }

    fn pages(&self) -> Output {
        self.folder.pages(&self.editions[0].language)
    }

    /// The keys that the new PDFs must have.
    pub fn stale_keys(&self) -> Keys {
        self.stale.iter().map(|it| (self.folder.proof(it), self.pdf_key(it).unwrap_or_default())).collect()
    }

    fn pdf_key(&self, edition: &Edition) -> Option<Fingerprint> {
        Some(Fingerprint::of(&(self.key, self.extracted.front(edition)?.fingerprint)))
    }

    fn add_cached(&self, build: &Build, proofs: &mut Proofs) {
        let Some(layout) = build.cache.layouts.get(&self.pages(), self.key, &build.staging) else { return };
        proofs.layouts.insert(self.pages(), layout);
        for edition in &self.editions {
            let file = self.folder.proof(edition);
            if let Some(pdf) =
                self.pdf_key(edition).and_then(|key| build.cache.pdfs.get(&file, key, &build.staging))
            {
                proofs.pdfs.insert(file, pdf);
            }
        }
    }

    fn typeset(&self, build: &Build, proofs: &mut Proofs) -> Result<(), Diagnostics> {
        let label = format!("proof {} {}", self.folder.1, self.editions[0].language);
        let proofed = galley_pdf::make_proofs(&self.job(build)?, &|share| (build.progress)(&label, share));
        if let Some(warning) = proofed.as_ref().err().and_then(|problems| self.skipped(problems)) {
            // A forced build may have found earlier pages in the cache, and `job` has removed their files.
            proofs.layouts.remove(&self.pages());
            self.stale.iter().for_each(|edition| drop(proofs.pdfs.remove(&self.folder.proof(edition))));
            build.report([warning]);
            return Ok(());
        }
        let ProofSummary {
            pages, side_files, inputs, fonts, mut resolutions, pdf_pictures, warnings, ..
        } = proofed.map_err(|problems| display_name(build, problems))?;
        build.cache.note_proof_inputs(inputs, fonts);

        let names = side_files.iter().filter_map(|path| Some(self.folder.file(path.file_name()?.display())));
        let layout = Layout { pages, files: [self.pages()].into_iter().chain(names).collect() };
        layout.files.iter().for_each(|file| build.staging.note_written(file));
        layout.files.iter().flat_map(|file| build.validate(file)).collect::<Diagnostics>().or(())?;
        build.cache.layouts.put(&self.pages(), self.key, &layout, &layout.files, &build.staging);
        proofs.layouts.insert(self.pages(), layout);
        resolutions.retain(|_, it| *it < build.project.settings.preflight.image_resolution.into());
        let pdf = Pdf { warnings: display_name(build, warnings), coarse_images: resolutions, pdf_pictures };
        for edition in &self.stale {
            let file = self.folder.proof(edition);
            let key = self.pdf_key(edition).unwrap_or_default();
            build.cache.pdfs.put(&file, key, &pdf, std::slice::from_ref(&file), &build.staging);
            proofs.pdfs.insert(file, pdf.clone());
        }
        Ok(())
    }

    /// The warning that takes the place of `problems`, if a font is all that is lacking and the editions allow that.
    fn skipped(&self, problems: &Diagnostics) -> Option<Diagnostic> {
        let errors = || problems.iter().filter(|problem| problem.severity == Severity::Error);
        let is_allowed = self.stale.iter().all(|edition| edition.skip_pdf_without_font)
            && errors().all(|error| error.code == "required-glyph");
        let first = errors().next().filter(|_| is_allowed)?;
        let names = Vec::from_iter(self.stale.iter().map(|edition| edition.name.as_str())).join(", ");
        let message = format!("no PDF is written for {names}, because {}", first.message);
        Some(Diagnostic::warning("proof-skipped", message, first.remedy.clone()))
    }

    fn job(&self, build: &Build) -> Result<Job, Diagnostic> {
        let (staging, folder, language) = (&build.staging, self.folder, &self.editions[0].language);
        let files = |edition: &&Edition| {
            let priced = self.extracted.priced(edition);
            let is_printed = self.stale.contains(edition) && build.proofs == ProofMode::Printed;
            Ok(EditionFiles {
                prices: priced.and_then(|priced| priced.file.as_ref()).map(|file| staging.path(file)),
                front: self.stale.contains(edition).then(|| staging.path(&folder.front(edition))),
                designs: Design::all_for(
                    &build.project.settings,
                    self.extracted.selected.name,
                    &edition.name,
                ),
                pdf: is_printed.then(|| staging.unlink(&folder.proof(edition))).transpose()?,
            })
        };
        let publication = self.extracted.selected.publication;
        self.unlink_indexes(build)?;
        Ok(Job {
            project: build.project.folder.clone(),
            page: build.project.settings.page.clone(),
            catalog: staging.path(&folder.catalog(language)),
            tabs: Some(staging.path(&folder.tabs())),
            editions: self.editions.iter().map(files).collect::<Result<_, Diagnostic>>()?,
            indexes: IndexRequest::all_of(publication),
            pages: Some(staging.unlink(&self.pages())?),
            side_files: Some(staging.path(&folder.itself())),
            language: language.clone(),
            cache: (build.proofs == ProofMode::Printed).then(|| staging.path(&folder.layout(language))),
            pictures: (build.proofs == ProofMode::Printed).then(|| staging.path(&Output::work(PICTURES))),
            force: build.options.force,
            part: None,
        })
    }

    /// Removes the staged indexes that earlier builds wrote. A catalog may declare indexes of its own, so the names of
    /// the new ones are not known before it is read.
    fn unlink_indexes(&self, build: &Build) -> Result<(), Diagnostic> {
        let ending = format!(".{}.xml", self.editions[0].language);
        for file in build.staging.recorded() {
            if self
                .folder
                .name_of(&file)
                .is_some_and(|name| name.starts_with("index.") && name.ends_with(&ending))
            {
                build.staging.unlink(&file)?;
            }
        }
        Ok(())
    }
}

/// Replaces the staged paths in the typesetter's diagnostics by the names that the files will have.
fn display_name(build: &Build, problems: Diagnostics) -> Diagnostics {
    let rename = |mut problem: Diagnostic| {
        if let Some(file) = &mut problem.place.file {
            let display_name = build
                .staging
                .display_name(Path::new(file))
                .or_else(|| build.staging.display_name(&build.project.folder.join(&file)));
            *file = display_name.unwrap_or_else(|| file.clone());
        }
        problem
    };
    problems.into_iter().map(rename).collect()
}
