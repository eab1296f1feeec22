//! Whole pages of the project's data, as they would print with a draft.
//!
//! A bounded sample of the catalog goes through stage 10 as in a build, and the first pages become pictures.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use galley_extract::live::{Sample, SampleRequest};
use galley_model::settings::{Edition, PageSettings, Resolution};
use galley_model::{Diagnostic, Diagnostics, EditionName, Fingerprint, ItemId, PublicationName, TableName};
use galley_pdf::{EditionFiles, Job, PageImage, make_proofs, page_image, page_numbers};
use galley_project::disk::open_lock;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::check::{Candidate, as_refused_removal, new_errors};
use super::draft::Drafted;
use super::files::Texts;
use super::places::at_settings;
use super::{DesignDraft, StyleChoices};
use crate::live::{EditionChoice, EditionEditor};

/// The folder of a preview's files. Its name cannot be that of a publication.
const FOLDER: &str = ".galley/.preview";
/// An inch in centipoints.
const INCH: u32 = 7200;

/// Which pages are meant. By default, they are the cover and the first pages of the first edition.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ShownPages {
    pub publication: Option<PublicationName>,
    pub edition: Option<EditionName>,
    /// The section or listing at which the pages start.
    pub item: Option<ItemId>,
    /// A table type. The pages start where it is first used; one that is not used is tried on them.
    pub table: Option<TableName>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PreviewSize {
    /// Up to four pages, large enough to read.
    #[default]
    Pages,
    /// Up to two small pages.
    Thumbnail,
}

pub struct PagePreview {
    /// Each page's printed number and its picture. The cover has no number.
    pub pages: Vec<(Option<String>, PageImage)>,
    pub style: StyleChoices,
    /// What a build would report about the settings and these pages.
    pub problems: Diagnostics,
}

impl PreviewSize {
    /// The number of listings, the number of pages, and the width of a page in pixels.
    fn measures(self) -> (usize, usize, u32) {
        match self {
            Self::Pages => (48, 4, 900),
            Self::Thumbnail => (14, 2, 220),
        }
    }
}

impl EditionEditor<'_> {
    pub fn preview_design(
        &self,
        draft: &DesignDraft,
        shown: &ShownPages,
        size: PreviewSize,
    ) -> Result<PagePreview, Diagnostics> {
        let saved = Texts::read(&self.project.folder)?;
        let drafted = Drafted::new(saved.clone(), draft).map_err(|problems| at_settings(problems, &saved))?;
        let preview = || -> Result<PagePreview, Diagnostics> {
            let (saved, candidate) = Candidate::pair(self, &drafted)?;
            new_errors(&saved, &candidate, &|it| it.missing_files()).or(())?;
            let mut problems = candidate.file_problems();
            problems.clone().or(())?;
            let pdf = candidate.typeset(shown, size, &mut problems)?;
            let has_cover = shown.item.is_none() && shown.table.is_none();
            let pages = self.live.run(|| pictures(pdf, has_cover, size))?;
            Ok(PagePreview { pages, style: StyleChoices::of(&candidate.project, &drafted.texts), problems })
        };
        let placed = |problems: Diagnostics| {
            at_settings(problems.into_iter().map(as_refused_removal).collect(), &drafted.texts)
        };
        let preview = preview().map_err(placed)?;
        Ok(PagePreview { problems: placed(preview.problems), ..preview })
    }
}

impl Candidate<'_> {
    pub(super) fn page_problems(&self, shown: &ShownPages) -> Diagnostics {
        let mut problems = Diagnostics::default();
        let typeset = self.typeset(shown, PreviewSize::Pages, &mut problems);
        problems.keep(typeset);
        problems
    }

    /// Makes the PDF of a sample, and adds to `problems` what does not keep it from being made.
    fn typeset(
        &self,
        shown: &ShownPages,
        size: PreviewSize,
        problems: &mut Diagnostics,
    ) -> Result<Vec<u8>, Diagnostics> {
        let request = SampleRequest {
            start: shown.item.as_ref(),
            table: shown.table.as_ref(),
            listings: size.measures().0,
            date: chrono::Local::now().date_naive(),
        };
        let choice = EditionChoice { publication: shown.publication.clone(), edition: shown.edition.clone() };
        let (sample, edition) =
            self.with_view(choice, |view| Ok((view.sample(&request)?, view.edition.clone())))?;
        problems.extend(sample.problems.iter().cloned());

        let folder = self.project.folder.join(FOLDER);
        let failed = |error| Diagnostic::io("write", FOLDER, &error);
        // Previews take turns, which also bounds the processor time that they take from other work.
        let lock =
            fs::create_dir_all(&folder).and_then(|()| open_lock(&folder.join("lock"))).map_err(failed)?;
        lock.lock().map_err(failed)?;
        let pdf = folder.join("pages.pdf");
        let job = self.job(&sample, &edition, size, &pdf).map_err(failed)?;
        let without_work_files =
            |problems: Diagnostics| Diagnostics::from_iter(problems.into_iter().map(unplaced));
        let summary = self.editor.live.run(|| make_proofs(&job, &|_| {})).map_err(without_work_files)?;
        problems.extend(without_work_files(summary.warnings));
        Ok(fs::read(pdf).map_err(failed)?)
    }

    /// Writes the sample's files beside `pdf`, and describes the job that makes it from them.
    fn job(&self, sample: &Sample, edition: &Edition, size: PreviewSize, pdf: &Path) -> std::io::Result<Job> {
        let write = |name: &str, bytes: &[u8]| -> std::io::Result<PathBuf> {
            let path = pdf.with_file_name(name);
            fs::write(&path, bytes).map(|()| path)
        };
        let mut editions = Vec::new();
        for (position, prices) in sample.prices.iter().enumerate() {
            let prices = Some(write(&format!("prices.{position}.xml"), prices)?);
            editions.push(EditionFiles { prices, ..EditionFiles::default() });
        }
        if let Some(own) = editions.first_mut() {
            (own.front, own.pdf) = (Some(write("front.xml", &sample.front)?), Some(pdf.to_owned()));
        }
        let page = &self.project.settings.page;
        let per_inch = size.measures().2 * INCH / page.size.width.centipoints().max(1);
        let proof_resolution =
            Resolution::try_from(i64::from(per_inch.clamp(36, 150))).unwrap_or(page.proof_resolution);
        // Reduced pictures are kept for each name of a catalog, so those of each theme outlast a look at the others.
        let catalog = format!("catalog.{}.xml", Fingerprint::of(&(&page.theme, size)));
        Ok(Job {
            project: self.project.folder.clone(),
            page: PageSettings { proof_resolution, contents: false, is_excerpt: true, ..page.clone() },
            catalog: write(&catalog, &sample.catalog)?,
            tabs: Some(write("tabs.xml", &sample.tabs)?),
            editions,
            indexes: Vec::new(),
            pages: None,
            side_files: None,
            language: edition.language.clone(),
            cache: None,
            pictures: Some(pdf.with_file_name("pictures")),
            force: false,
            part: None,
        })
    }
}

/// Removes a place in one of the preview's own files, which means nothing to anybody.
fn unplaced(mut problem: Diagnostic) -> Diagnostic {
    if problem.place.file.take_if(|file| file.contains(FOLDER)).is_some() {
        (problem.place.line, problem.place.column, problem.excerpt) = (None, None, None);
    }
    problem
}

fn pictures(
    pdf: Vec<u8>,
    has_cover: bool,
    size: PreviewSize,
) -> Result<Vec<(Option<String>, PageImage)>, Diagnostic> {
    let (pdf, (_, count, width)) = (Arc::new(pdf), size.measures());
    // The front matter has roman numbers. All of it but the cover is blank.
    let numbers = page_numbers(pdf.clone())?.into_iter().map(|it| it.parse::<u32>().is_ok().then_some(it));
    let wanted =
        numbers.enumerate().filter(|(position, number)| number.is_some() || (has_cover && *position == 0));
    let picture = |(position, number)| Ok((number, page_image(pdf.clone(), position, width)?));
    Vec::from_iter(wanted.take(count)).into_par_iter().map(picture).collect()
}
