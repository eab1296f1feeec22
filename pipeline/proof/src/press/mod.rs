//! Makes the printer's files of pages that have been approved.
//!
//! The catalog is laid out again, and its proofs are held against the approved ones. `plan` then puts each edition's
//! pages in order, `split` sorts the marks of each page into those that all editions share and those that differ,
//! and `write` puts them into the files.

mod geometry;
mod inks;
mod order;
mod pictures;
mod plan;
mod plate;
mod split;
mod stock;
mod write;

use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, Place, Severity};
use rayon::prelude::*;

use crate::edition::{self, Version};
use crate::job::{Job, Progress};
use crate::layout::Layout;
use crate::pdf::press::first_difference;
use crate::prices::Prices;
use crate::read::{Chunks, Events};
use crate::shop::{Bench, Shop};
use crate::style::Rules;
pub(crate) use geometry::{Area, Paper};
pub(crate) use inks::Inks;
pub use order::{EditionOrder, Order, Pressed, PressedEdition};
pub(crate) use pictures::Separated;
use plan::Plan;
pub(crate) use plate::Plate;
pub use stock::Stock;

/// What a proof lets pass, with a box or a gap in its place.
const UNPRINTABLE: [&str; 4] =
    ["glyph-missing", "proof-image-missing", "proof-image-unusable", "proof-price-absent"];
/// The shares of the time that have passed when the pages are laid out, and when their proofs are compared.
const LAID_OUT: f32 = 0.5;
const COMPARED: f32 = 0.7;

/// The job's first editions are those of the order, and their `pdf` names scratch files. Any others are measured.
pub fn press(job: &Job, order: &Order, progress: Progress) -> Result<Pressed, Diagnostics> {
    let rules = Rules::read(&job.project, &job.page)?;
    let root = Chunks::new(Events::open(&job.catalog, &job.project)?, &rules.aliases).batch(1)?.remove(0);
    let (shop, mut problems) = crate::open_shop(job, &rules, &root)?;
    let shop = Shop { stock: Some(order.stock), ..shop };
    let bench = Bench::new(&shop);
    let prices = Prices::read(job, &bench)?;
    let layout = Layout::make(job, &root, &prices, &bench, &|share| progress(share * LAID_OUT))
        .map_err(crate::abridged)?;
    let proofing = |share| progress(LAID_OUT + share * (COMPARED - LAID_OUT));
    problems.extend(edition::print_all(job, &layout, &prices, &bench, &proofing)?);
    problems.extend(layout.warnings.clone());

    let mut problems: Diagnostics = problems.into_iter().map(stricter).collect();
    let proofs = job.editions.par_iter().zip(&order.editions);
    let compared = proofs.filter_map(|(files, edition)| compare(files.pdf.as_ref()?, edition).err());
    problems.extend(compared.collect::<Vec<_>>());
    problems.settle();
    let mut warnings = problems.clone().or(problems)?;

    let versions = (0..order.editions.len()).map(|at| Version::new(job, at, (&layout, &prices), &bench));
    let versions = versions.collect::<Result<Vec<_>, _>>()?;
    let plan = Plan::new(order, &versions, layout.pages.len())?;
    let writing = |share| progress(COMPARED + share * (1.0 - COMPARED));
    let editions = write::all(order, &plan, &versions, (&layout, &bench), &writing)?;
    warnings
        .extend(order.editions.iter().zip(&editions).flat_map(|(order, pressed)| pressed.warnings(order)));
    Ok(Pressed { pages: plan.pages(), front_pages: plan.front_pages, editions, warnings })
}

fn stricter(mut problem: Diagnostic) -> Diagnostic {
    if UNPRINTABLE.contains(&&*problem.code) {
        problem.remedy = "mend what the proof warns of, then build and approve again".into();
        problem.severity = Severity::Error;
    }
    problem
}

fn compare(proof: &Path, edition: &EditionOrder) -> Result<(), Diagnostic> {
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
