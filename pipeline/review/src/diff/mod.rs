//! `galley diff`: what prints differently in two runs, by item and field, and on which pages.
//!
//! It reads only the runs' own files. Their XML says what changed, and their proofs say where that prints.
//!
//! `rounds` chooses the two runs for each edition. `outline` streams each catalog through `read`, and keeps a digest of
//! each listing. `listings` pairs the old listings with the new, and reads again those whose digests differ, for
//! `edits` to compare field by field. `dedupe` recognises fields that only moved. `prices`, `assets` and `designs` compare what is
//! not in the catalog. `pages` then finds each change on the proofs, and merges those that editions share.

pub(crate) mod assets;
mod change;
mod customers;
mod dedupe;
mod designs;
mod edits;
mod listings;
mod outline;
mod pages;
mod pairing;
mod prices;
pub(crate) mod read;
mod rounds;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use galley_catalog::ElementNumber;
use galley_model::{CustomerId, Diagnostic, Diagnostics};
use galley_project::{Progress, Project, Selection};
use rayon::prelude::*;

use crate::history::{History, RunEdition, RunId};
use assets::Assets;
use change::Finding;
use designs::Designs;
use outline::Outline;
use pages::Collector;
use prices::PriceChanges;
use read::Document;
use rounds::{BuiltEdition, Rounds};

pub use change::{Appearance, Change, ChangeKind, Diff, EditionDiff, PageNumber};
pub use customers::{CustomerDiff, CustomerState};

#[derive(Clone, Debug, Default)]
pub struct DiffOptions {
    /// The earlier run. By default it is the last of the round before `to`.
    pub from: Option<RunId>,
    /// The later run. By default it is the latest.
    pub to: Option<RunId>,
    pub selection: Selection,
    /// Whether the latest round is that of the whole run, and not that of the selected editions. An edition then has
    /// the same changes whether it is compared alone or with the others.
    pub round_of_run: bool,
    /// The customer whose catalog is compared, instead of the editions.
    pub customer: Option<CustomerId>,
    /// Where to write the changed pages.
    pub pdf: Option<PathBuf>,
}

/// Editions that share their old catalog file and their new one. Each pair is the old, then the new.
struct CatalogGroup<'a> {
    project: &'a Path,
    editions: &'a [[BuiltEdition<'a>; 2]],
    assets: [Assets; 2],
    customer: Option<&'a CustomerId>,
}

pub fn diff(
    project: &Project,
    options: &DiffOptions,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Diff, Diagnostics> {
    let history = History::as_seen_by(&project.folder, options.customer.clone());
    let rounds = Rounds::find(&history, options)?;
    let mut pairs = rounds.pairs(options, warnings)?;
    if options.pdf.is_some() {
        pairs.iter().try_for_each(|[_, new]| require_proof(*new))?;
    }
    let catalogs = |[old, new]: &[BuiltEdition; 2]| {
        (old.run.id, old.edition.catalog.clone(), new.edition.catalog.clone())
    };
    let order: Vec<_> = pairs.iter().map(catalogs).collect();
    pairs.sort_by_cached_key(|pair| order.iter().position(|other| *other == catalogs(pair)));

    let (mut collector, mut done) =
        (Collector::new(&project.folder, rounds.later.id, options.pdf.is_some()), 0);
    for editions in pairs.chunk_by(|a, b| catalogs(a) == catalogs(b)) {
        progress("compare", done as f32 / pairs.len() as f32);
        let assets = [Assets::of(editions[0][0].run)?, Assets::of(editions[0][1].run)?];
        CatalogGroup { project: &project.folder, editions, assets, customer: options.customer.as_ref() }
            .compare(&mut collector)?;
        done += editions.len();
    }
    let customers = customers::compare(&history, &rounds.later, options)?;
    Ok(Diff {
        customer: options.customer.clone(),
        customers,
        ..collector.finish(options.pdf.as_deref(), warnings)?
    })
}

fn require_proof(built: BuiltEdition) -> Result<(), Diagnostic> {
    built.proof().map(drop).ok_or_else(|| {
        let message =
            format!("run {} has no proof of `{}` to take pages from", built.run.id, built.edition.name);
        Diagnostic::error("diff-without-proof", message, "build without --no-pdf, or compare without --pdf")
    })
}

impl CatalogGroup<'_> {
    fn compare(&self, collector: &mut Collector) -> Result<(), Diagnostics> {
        let prices = self.editions.par_iter().map(|pair| self.prices(*pair));
        let prices = prices.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?;
        let skus: HashSet<_> = prices.iter().flat_map(|it| &it.skus).map(|(sku, _)| sku.clone()).collect();
        let skus = skus.iter().map(|sku| sku.as_str()).collect();
        let catalog = self.compare_file(self.editions[0], |it| &it.catalog, ElementNumber::CATALOG, &skus)?;
        let styles = Assets::findings(&self.assets[0], &self.assets[1]);

        for (pair, prices) in self.editions.iter().zip(prices) {
            let front = self.compare_file(*pair, |it| &it.front, ElementNumber::FRONT, &skus)?;
            let [old, new] = [
                catalog.outlines.first().into_iter().chain(front.outlines.first()).collect::<Vec<_>>(),
                catalog.outlines.last().into_iter().chain(front.outlines.last()).collect(),
            ];
            let prices: Vec<_> = prices.findings(&old, &new).collect();
            let [old, new] = [0, 1].map(|side| self.assets[side].designs(pair[side].edition));
            let designs = Designs::findings(&old, &new);
            let cover = Vec::from_iter(customers::cover_finding(*pair, self.customer));
            let mut all: Vec<_> = [&styles, &designs, &cover, &front.findings, &catalog.findings, &prices]
                .into_iter()
                .flatten()
                .collect();
            all.sort_by_key(|finding| finding.position().map(|element| (!element.is_front(), element)));
            collector.add(*pair, &all)?;
        }
        Ok(())
    }

    fn prices(&self, pair: [BuiltEdition; 2]) -> Result<PriceChanges, Diagnostics> {
        if pair[0].checksum(|it| &it.prices) == pair[1].checksum(|it| &it.prices) {
            return Ok(PriceChanges::default());
        }
        let [old, new] = pair.map(|built| built.verified(&built.edition.prices));
        Ok(PriceChanges::between([&old?, &new?], self.project)?)
    }

    /// Compares one file of the two runs, and finds `skus` in it. It reads no more than that takes.
    fn compare_file(
        &self,
        pair: [BuiltEdition; 2],
        file: fn(&RunEdition) -> &String,
        first: ElementNumber,
        skus: &HashSet<&str>,
    ) -> Result<Comparison<'_>, Diagnostics> {
        let read = |side: usize| {
            let path = pair[side].verified(file(pair[side].edition))?;
            let document = Document { path, project: self.project, first };
            Outline::read(document, &self.assets[side].pictures, skus).map_err(Diagnostics::from)
        };
        let is_same = pair[0].checksum(file) == pair[1].checksum(file)
            && self.assets[0].pictures == self.assets[1].pictures;
        if is_same {
            let outlines = Vec::from_iter((!skus.is_empty()).then(|| read(1)).transpose()?);
            return Ok(Comparison { outlines, findings: Vec::new() });
        }
        let (old, new) = rayon::join(|| read(0), || read(1));
        let (old, new) = (old?, new?);
        Ok(Comparison { findings: listings::compare(&old, &new)?, outlines: vec![old, new] })
    }
}

struct Comparison<'a> {
    /// The old and the new outline. If the file is unchanged there is only one, or none if nothing needs it.
    outlines: Vec<Outline<'a>>,
    findings: Vec<Finding>,
}
