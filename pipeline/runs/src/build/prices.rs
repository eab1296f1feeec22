//! Stage 9. The tab file takes in every edition of its base, so a base's prices are made together.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use galley_extract::{Pricing, PrintedSkus, Tabs};
use galley_model::settings::Edition;
use galley_model::{BaseName, Diagnostic, Diagnostics, Fingerprint};
use galley_review::history::Step;
use galley_review::preflight::Cases;
use galley_review::preflight::lost_prices::{self, Skus};
use galley_store::{Fingerprints, Transaction};
use rayon::prelude::*;

use super::artifacts::{Extracted, PricedBase, PricedEdition, share_pages};
use super::context::{Build, Input, ProofMode, Snapshot};
use crate::outputs::{BaseFolder, Output};

/// Takes from the cache the bases whose prices are still right, and that have every file that this build needs.
pub fn from_cache(build: &Build, extracted: &mut Extracted, fingerprints: &Fingerprints) {
    for base in extracted.bases().into_iter().filter(|_| !build.options.force) {
        let (tabs, key) =
            (BaseFolder(extracted.selected.name, base).tabs(), key(build, extracted, base, fingerprints));
        let Some(kept) = build.cache.prices.get(&tabs, key, &build.staging) else { continue };
        let is_there = |edition: &Edition| {
            let has = kept.editions.get(&edition.name).and_then(|priced| priced.file.as_ref());
            // A price file with no catalog to go with it has to be taken away.
            let is_orphan =
                has.is_some() && !shares_pages(extracted, edition) && extracted.catalog(edition).is_none();
            !is_orphan && destination(build, extracted, edition).is_none_or(|file| Some(&file) == has)
        };
        if extracted.editions().filter(|edition| edition.base == *base).all(is_there) {
            extracted.prices.insert(base.clone(), kept);
        }
    }
}

pub fn write(build: &Build, input: &Input, extracted: &mut Extracted) {
    let Input { plan, outlines, snapshot: Snapshot { fingerprints, .. } } = input;
    for (&base, outline) in outlines {
        if extracted.prices.contains_key(base) {
            continue;
        }
        let skus = build.clock.time(Step::Prices, || PrintedSkus::of(plan, outline));
        let Some(priced) = build.keep(write_base(build, input, &skus, base, extracted)) else {
            continue;
        };
        let tabs = BaseFolder(plan.name, base).tabs();
        let files: Vec<_> =
            priced.editions.values().filter_map(|it| it.file.clone()).chain([tabs.clone()]).collect();
        build.cache.prices.put(
            &tabs,
            key(build, extracted, base, fingerprints),
            &priced,
            &files,
            &build.staging,
        );
        extracted.prices.insert(base.clone(), priced);
    }
}

/// Compares the wanted editions with their last runs, whether their price files were made or kept.
pub fn check_losses(build: &Build, extracted: &Extracted) {
    let (project, selected) = (&build.project.folder, extracted.selected);
    if build.options.loading.allow_shrink || build.options.allow_lost_prices {
        return;
    }
    build.keep(lost_prices::check_currencies(project, selected));
    for (edition, priced) in selected.wanted().filter_map(|it| Some((it, extracted.priced(it)?))) {
        let file = build.staging.path(&extracted.folder(edition).prices(edition));
        let missing = || Ok(Skus::read(&file, project)?.missing);
        build.keep(lost_prices::check(project, selected.name, edition, &priced.counts, &missing));
    }
}

fn write_base(
    build: &Build,
    input: &Input,
    skus: &PrintedSkus,
    base: &BaseName,
    extracted: &Extracted,
) -> Result<PricedBase, Diagnostics> {
    let (plan, store) = (input.plan, &input.snapshot.store);
    let editions: Vec<_> = extracted.editions().filter(|edition| edition.base == *base).collect();
    let (label, done) = (format!("prices {base}"), AtomicUsize::new(0));
    let price = |edition: &&Edition| {
        let withheld = extracted.catalog(edition).map_or(&[][..], |catalog| &catalog.notes.withheld);
        let file = destination(build, extracted, edition);
        let is_published = file == Some(BaseFolder(plan.name, base).prices(edition));
        let pricing = Pricing { plan, skus, edition, date: build.options.date, withheld, is_published };
        let (tabs, priced) = build.keep(write_edition(build, &pricing, store, file))?;
        (build.progress)(&label, (done.fetch_add(1, Ordering::Relaxed) + 1) as f32 / editions.len() as f32);
        Some((tabs, BTreeMap::from([(edition.name.clone(), priced)])))
    };
    let merged = editions.par_iter().filter_map(price).reduce_with(|(tabs, mut all), (other, more)| {
        all.extend(more);
        (Tabs::merge(tabs, other), all)
    });
    let (tabs, editions) = merged.unwrap_or_else(|| (Tabs::new(skus), BTreeMap::new()));
    let file = BaseFolder(plan.name, base).tabs();
    let write = |out: &mut _| tabs.write(skus, out).map_err(|error| Diagnostic::io("write", &file, &error));
    let ((), tabs) = build.clock.time(Step::Prices, || build.write(Some(&file), write))?;
    build.validate(&file).or(PricedBase { tabs, editions })
}

fn write_edition(
    build: &Build,
    pricing: &Pricing,
    store: &Transaction,
    file: Option<Output>,
) -> Result<(Tabs, PricedEdition), Diagnostics> {
    let mut problems = Diagnostics::default();
    let ((tabs, counts, unpriced), fingerprint) = build.clock.time(Step::Prices, || {
        build.write(file.as_ref(), |out| {
            pricing.write(store, file.as_ref().map(|file| (out as _, file.as_str())), &mut problems)
        })
    })?;
    if !problems.has_errors() {
        problems.extend(file.iter().flat_map(|file| build.validate(file)));
    }
    if problems.has_errors() {
        return Err(problems);
    }
    Ok((
        tabs,
        PricedEdition { file, fingerprint, counts, unpriced: Cases::of(unpriced.iter()), warnings: problems },
    ))
}

/// Decides where an edition's price file goes, if it needs one. A file that an earlier build left beside a catalog that
/// is still right is kept up to date, so that building one edition does not take away another.
fn destination(build: &Build, extracted: &Extracted, edition: &Edition) -> Option<Output> {
    let (folder, shares_pages) =
        (BaseFolder(extracted.selected.name, &edition.base), shares_pages(extracted, edition));
    let file = folder.prices(edition);
    let has_catalog = shares_pages || extracted.catalog(edition).is_some();
    if extracted.selected.wants(edition) || (has_catalog && build.staging.path(&file).exists()) {
        return Some(file);
    }
    let has_pages = build.staging.path(&folder.pages(&edition.language)).exists();
    ((shares_pages && build.proofs != ProofMode::Skipped) || (has_catalog && has_pages))
        .then(|| folder.measured_prices(edition))
}

/// Whether a wanted edition has this one's catalog.
fn shares_pages(extracted: &Extracted, edition: &Edition) -> bool {
    extracted.selected.wanted().any(|other| share_pages(other, edition))
}

fn key(build: &Build, extracted: &Extracted, base: &BaseName, fingerprints: &Fingerprints) -> Fingerprint {
    let editions = extracted.editions().filter(|edition| edition.base == *base);
    let prices = editions.map(|edition| {
        let discounts = edition.named_lists().next().map(|_| fingerprints.discounts);
        (edition, edition.currency.as_ref().and_then(|it| fingerprints.prices.get(it)), discounts)
    });
    Fingerprint::of(&(extracted.key, build.options.date, prices.collect::<Vec<_>>()))
}
