//! Makes the printer's files of pages that have been approved.
//!
//! The catalog is laid out again, and `compare` checks that its proofs equal the approved ones. `page_order` then
//! puts each edition's pages in order, among the `designer` pages. For each page, `write` divides the items into
//! those that all editions share and those that differ, so that the printer changes only the black plate between
//! editions wherever that is possible. Each file is a `document` in PDF/X-4.

mod compare;
mod designer;
mod document;
mod images;
mod inspect;
mod job;
mod page_order;
mod pdfx;
mod recolor;
mod setup;
mod write;

use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, Place, Severity};
use galley_typeset::frame::Frame;
use galley_typeset::{Book, Edition, FontLibrary, PageSink, Progress};
use rayon::prelude::*;

use crate::job::Job;
use crate::paint::{Plate, PrintCondition};
use crate::proof::{ProofPictures, ProofSink, write_editions};
use compare::first_difference;
pub use job::{EditionReport, PressEdition, PressJob, PressReport};
use page_order::PageOrder;
pub use setup::PressSetup;

/// The codes of the problems that a proof only warns of, showing a box or a gap. They stop the press.
const UNPRINTABLE: [&str; 4] =
    ["glyph-missing", "proof-image-missing", "proof-image-unusable", "proof-price-absent"];
/// The shares of the time that have passed when the pages are laid out, and when their proofs are compared.
const LAID_OUT: f32 = 0.5;
const COMPARED: f32 = 0.7;

/// Writes the files that `press` names.
///
/// The first editions of `job` are those of `press`, and the `pdf` of each names a scratch file. Any further
/// editions only have room made for their prices.
pub fn make_press_files(job: &Job, press: &PressJob, progress: Progress) -> Result<PressReport, Diagnostics> {
    Book::open(&job.input(), |book| run(job, book, press, progress))
}

/// Paints each page of a layout for the press, and for the proofs that are compared with the approved ones.
struct PressSink<'a> {
    proof: ProofSink<'a>,
    plates: Vec<Plate>,
    fonts: &'a FontLibrary,
    condition: PrintCondition<'a>,
}

impl PageSink for PressSink<'_> {
    fn add(&mut self, pages: Vec<Frame>) {
        self.plates.extend(Plate::paint_all(&pages, &mut self.proof.glyphs, self.fonts, self.condition));
        self.proof.add(pages);
    }

    fn clear(&mut self) {
        self.plates.clear();
        self.proof.clear();
    }
}

fn run(job: &Job, book: &Book, press: &PressJob, progress: Progress) -> Result<PressReport, Diagnostics> {
    let (resources, condition) = (book.resources(), press.setup.print_condition());
    let mut sink =
        PressSink { proof: ProofSink::new(resources), plates: Vec::new(), fonts: resources.fonts, condition };
    let layout = book.lay_out(&mut sink, &|share| progress(share * LAID_OUT))?;
    let (shared, mut problems) = (sink.proof.finish(layout), book.warnings.clone());
    let proofing = |share| progress(LAID_OUT + share * (COMPARED - LAID_OUT));
    let pictures = ProofPictures::new(job.page.proof_resolution.per_inch());
    problems.extend(write_editions(job, book, &shared, &pictures, &proofing)?);
    problems.extend(shared.layout.warnings.clone());

    let mut problems: Diagnostics = problems.into_iter().map(raise_unprintable).collect();
    let proofs = job.editions.par_iter().zip(&press.editions);
    let compared =
        proofs.filter_map(|(files, edition)| check_against_approved(files.pdf.as_ref()?, edition).err());
    problems.extend(compared.collect::<Vec<_>>());
    problems.sort_and_dedup();
    let mut warnings = problems.clone().or(problems)?;

    let typeset = (0..press.editions.len())
        .map(|at| Edition::new(book, &shared.layout, at).with_matter(job.editions[at].front.as_deref()));
    let typeset = typeset.collect::<Result<Vec<_>, _>>()?;
    let order = PageOrder::new(press, &typeset, shared.pages.len())?;
    let writing = |share| progress(COMPARED + share * (1.0 - COMPARED));
    let editions = write::write_files(press, &order, &typeset, &shared, &sink.plates, resources, &writing)?;
    warnings
        .extend(press.editions.iter().zip(&editions).flat_map(|(edition, report)| report.warnings(edition)));
    Ok(PressReport { pages: order.pages(), front_pages: order.front_pages, editions, warnings })
}

/// Makes an error of a warning about something that would be missing in print.
fn raise_unprintable(mut problem: Diagnostic) -> Diagnostic {
    if UNPRINTABLE.contains(&&*problem.code) {
        problem.remedy = "mend what the proof warns of, then build and approve again".into();
        problem.severity = Severity::Error;
    }
    problem
}

fn check_against_approved(proof: &Path, edition: &PressEdition) -> Result<(), Diagnostic> {
    let file = edition.approved.display().to_string();
    let difference = first_difference(&edition.approved, proof);
    let Some(difference) = difference.map_err(|error| Diagnostic::io("read", &file, &error))? else {
        return Ok(());
    };
    let message =
        format!("the pages of `{}` do not come out as they were approved: {difference}", edition.name);
    let remedy = "press with the Galley and the fonts that built the run, or build and approve again";
    Err(Diagnostic::error("press-not-as-approved", message, remedy).at(Place::file(file)))
}
