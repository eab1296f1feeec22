//! Stops an edition that has lost over a fifth of the prices that its last run printed. Otherwise a price file that was
//! cut short, or that has expired, would make a catalog of "on request".

use std::collections::HashSet;
use std::path::Path;

use galley_catalog::{Events, PriceFile, PriceStatus};
use galley_extract::PriceCounts;
use galley_model::settings::Edition;
use galley_model::{Diagnostic, Place, PublicationName, Sku};
use galley_project::select::SelectedPublication;

use crate::history::{EditionFilter, History, Run};

/// Above this many prices, the last run's are read only if those that are missing now could be a fifth of them.
const MANY_PRICES: u64 = 10_000;
const REMEDY: &str =
    "load the prices, or extend their `valid_to`; if they are meant to go, build once with --allow-shrink";

/// The SKUs of a price file.
#[derive(Default)]
pub struct Skus {
    pub(super) priced: Vec<Sku>,
    pub missing: HashSet<Sku>,
}

/// Compares one edition with its last run. `missing` returns the SKUs that have no price, and is called only if needed.
pub fn check(
    project: &Path,
    publication: &PublicationName,
    edition: &Edition,
    counts: &PriceCounts,
    missing: &dyn Fn() -> Result<HashSet<Sku>, Diagnostic>,
) -> Result<(), Diagnostic> {
    if counts.missing == 0 || (counts.priced > MANY_PRICES && counts.missing * 4 <= counts.priced) {
        return Ok(());
    }
    let Some(run) = last_run(project, EditionFilter::edition(publication, &edition.name))? else {
        return Ok(());
    };
    let Some(before) = run.edition(publication, &edition.name) else { return Ok(()) };
    let (had, missing) = (Skus::read(&run.path(&before.prices), project)?.priced, missing()?);
    let lost = Vec::from_iter(had.iter().filter(|sku| missing.contains(*sku)));
    if lost.len() * 5 <= had.len() {
        return Ok(());
    }
    let (name, id) = (&edition.name, run.id);
    let message = format!(
        "the edition `{name}` has lost {} of the {} prices that it had in run {id}, such as that of {}",
        lost.len(),
        had.len(),
        lost[0]
    );
    Err(Diagnostic::error("prices-lost", message, REMEDY).at(Place::file(before.prices.as_str())))
}

/// Fails if a whole currency has gone. A publication that names no editions has one for each currency, so it would lose
/// that edition without a word.
pub fn check_currencies(project: &Path, selected: &SelectedPublication) -> Result<(), Diagnostic> {
    if selected.publication.names_editions() {
        return Ok(());
    }
    let wanted = EditionFilter { publication: Some(selected.name), edition: None };
    let Some(run) = last_run(project, wanted)? else { return Ok(()) };
    for before in run.editions.iter().filter(|edition| wanted.matches(edition)) {
        let Some(currency) = &before.currency else { continue };
        if selected.editions.iter().all(|edition| edition.currency != before.currency) {
            let message = format!("run {} had prices in {currency}, and now there are none", run.id);
            return Err(
                Diagnostic::error("prices-lost", message, REMEDY).at(Place::file(before.prices.as_str()))
            );
        }
    }
    Ok(())
}

fn last_run(project: &Path, wanted: EditionFilter) -> Result<Option<Run>, Diagnostic> {
    Ok(History::of(project).latest(wanted)?.filter(Run::has_files))
}

impl Skus {
    pub fn read(file: &Path, project: &Path) -> Result<Self, Diagnostic> {
        let mut skus = Self::default();
        for price in PriceFile::prices(Events::open(file, project)?)? {
            let price = price?;
            match price.status {
                Some(PriceStatus::Missing) => skus.missing.extend([price.sku]),
                None if price.first.amount.is_some() => skus.priced.push(price.sku),
                _ => {}
            }
        }
        Ok(skus)
    }
}
