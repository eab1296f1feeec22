//! The job ticket, ticket.LANGUAGE.json, which tells the printer about the files of one base and language.

use std::fs;
use std::path::Path;

use galley_model::{BaseName, Diagnostic, EditionName, Language, PublicationName};
use galley_pdf::press::{EditionReport, PressEdition, PressJob};
use galley_project::Checksum;
use galley_project::disk::is_inside;
use galley_review::history::{Run, RunEdition, RunId};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Ticket {
    pub format: u32,
    pub run: RunId,
    pub publication: PublicationName,
    pub base: BaseName,
    pub language: Language,
    pub condition: String,
    /// The number of pages in the book.
    pub pages: usize,
    pub front_pages: usize,
    pub signature: usize,
    pub common: PressFile,
    pub editions: Vec<TicketEdition>,
}

#[derive(Serialize, Deserialize)]
pub struct TicketEdition {
    pub name: EditionName,
    pub press: PressFile,
    pub black: PressFile,
    pub color: Option<PressFile>,
    #[serde(flatten)]
    pub pages: EditionReport,
}

#[derive(Serialize, Deserialize)]
pub struct PressFile {
    /// The name of the file, which is in the ticket's folder.
    pub file: String,
    #[serde(flatten)]
    pub checksum: Checksum,
}

impl PressFile {
    fn at(path: &Path) -> Result<Self, Diagnostic> {
        let file = path.file_name().unwrap_or_default().display().to_string();
        let checksum = Checksum::of_file(path).map_err(|error| Diagnostic::io("read", &file, &error))?;
        Ok(Self { file, checksum })
    }
}

impl Ticket {
    pub(super) fn new(
        run: RunId,
        first: &RunEdition,
        press_job: &PressJob,
        summary: galley_pdf::press::PressReport,
    ) -> Result<Self, Diagnostic> {
        let edition = |(press_job, pages): (&PressEdition, EditionReport)| {
            Ok(TicketEdition {
                name: press_job.name.clone(),
                press: PressFile::at(&press_job.whole)?,
                black: PressFile::at(&press_job.black)?,
                color: (!pages.color_pages.is_empty())
                    .then(|| PressFile::at(&press_job.color))
                    .transpose()?,
                pages,
            })
        };
        let editions = press_job.editions.par_iter().zip(summary.editions).map(edition);
        Ok(Self {
            format: FORMAT,
            run,
            publication: first.publication.clone(),
            base: first.base.clone(),
            language: first.language.clone(),
            condition: press_job.setup.condition().to_owned(),
            pages: summary.pages,
            front_pages: summary.front_pages,
            signature: press_job.setup.settings().signature.pages(),
            common: PressFile::at(&press_job.common)?,
            editions: editions.collect::<Result<_, Diagnostic>>()?,
        })
    }

    /// Reads the tickets that are in the run's own folder of press files. One that cannot be read counts as absent,
    /// since pressing again replaces it.
    pub fn all_in(run: &Run) -> Vec<Self> {
        let read = |first: &RunEdition| {
            let RunEdition { publication, base, language, .. } = first;
            let path = run.path(&format!("{}/{publication}/{base}/ticket.{language}.json", super::FOLDER));
            let ticket: Self = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
            let is_own =
                (&ticket.publication, &ticket.base, &ticket.language) == (publication, base, language);
            (is_own && ticket.run == run.id && ticket.files().all(|it| is_inside(&it.file))).then_some(ticket)
        };
        run.page_groups().iter().filter_map(|group| read(group.editions[0])).collect()
    }

    /// The file names of an edition's whole book, its black plate, and its pages in color.
    pub(super) fn files_of(edition: &EditionName) -> [String; 3] {
        ["press", "black", "color"].map(|kind| format!("{kind}.{edition}.pdf"))
    }

    /// The ticket's folder, relative to that of all the press files.
    pub fn folder(&self) -> String {
        format!("{}/{}", self.publication, self.base)
    }

    pub fn name(&self) -> String {
        format!("ticket.{}.json", self.language)
    }

    pub fn files(&self) -> impl Iterator<Item = &PressFile> {
        let own = self.editions.iter().flat_map(|it| [&it.press, &it.black].into_iter().chain(&it.color));
        [&self.common].into_iter().chain(own)
    }
}
