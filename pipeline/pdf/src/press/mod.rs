//! Makes the printer's files of the pages that approval has stored. It runs no typesetter.
//!
//! `page_order` adds the blank pages that make all editions equally long. For each page, `write` divides the items
//! into those that all editions share and those that differ, so that the printer changes only the black plate between
//! editions wherever that is possible. Each file is a `document` in PDF/X-4.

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

use galley_model::{Diagnostic, Diagnostics, Severity};
use galley_typeset::Progress;

use crate::stored::StoredBook;
pub use job::{EditionReport, PressEdition, PressJob, PressReport};
use page_order::PageOrder;
pub use setup::{PressSetup, check_designs, check_pdf_pictures, check_profile};

/// The codes of the problems that a proof only warns of, showing a box or a gap. They stop the press.
const UNPRINTABLE: [&str; 5] = [
    "glyph-missing",
    "images-not-fetched",
    "proof-image-missing",
    "proof-image-unusable",
    "proof-price-absent",
];

/// Writes the files that `job` names.
pub fn make_press_files(
    book: &StoredBook,
    job: &PressJob,
    progress: Progress,
) -> Result<PressReport, Diagnostics> {
    let mut problems: Diagnostics = book.warnings.iter().cloned().map(raise_unprintable).collect();
    problems.sort_and_dedup();
    let mut warnings = problems.clone().or(problems)?;

    let stored = |edition: &PressEdition| {
        book.editions.iter().find(|it| it.name == edition.name).ok_or_else(|| book.lacks(&edition.name))
    };
    let stored = job.editions.iter().map(stored).collect::<Result<Vec<_>, _>>()?;
    let order = PageOrder::new(&stored, book.shared_pages, job.setup.settings().signature.pages());
    let editions = write::write_files(book, &stored, job, &order, progress, &mut warnings)?;
    warnings
        .extend(job.editions.iter().zip(&editions).flat_map(|(edition, report)| report.warnings(edition)));
    Ok(PressReport { pages: order.pages(), front_pages: order.front_pages, editions, warnings })
}

/// Whether this is a warning about something that would be missing in print.
pub fn is_unprintable(problem: &Diagnostic) -> bool {
    UNPRINTABLE.contains(&&*problem.code)
}

/// Makes an error of such a warning.
pub fn raise_unprintable(mut problem: Diagnostic) -> Diagnostic {
    if is_unprintable(&problem) {
        problem.remedy = match &*problem.code {
            "images-not-fetched" => "fetch them, or remove their addresses; then build and approve again",
            _ => "mend what the proof warns of, then build and approve again",
        }
        .into();
        problem.severity = Severity::Error;
    }
    problem
}
