//! Gathers a publication's preflight from what its stages found, and compares its prices with approved ones.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::settings::Edition;
use galley_model::{Diagnostic, Diagnostics, Fingerprint, Place};
use galley_review::history::{self, EditionFilter, History};
use galley_review::preflight::{Cases, Check, Preflight, Scope, prices};
use rayon::prelude::*;

use super::artifacts::{Extracted, Proofs};
use super::context::Build;

pub fn publication(build: &Build, extracted: &Extracted, proofs: &Proofs, preflight: &mut Preflight) {
    let whole = Scope { publication: Some(extracted.selected.name.clone()), ..Scope::default() };
    let of_edition = |edition: &Edition| Scope { edition: Some(edition.name.clone()), ..whole.clone() };
    let wanted: Vec<_> = extracted.selected.wanted().collect();
    let (mut catalogs, mut coarse) = (BTreeSet::new(), None::<BTreeMap<_, u32>>);
    for &edition in &wanted {
        if let Some(priced) = extracted.priced(edition) {
            preflight.add_missing_prices(of_edition(edition), &priced.unpriced, priced.counts.priced);
        }
        let (base, language) = (&edition.base, &edition.language);
        if let Some(catalog) = extracted.catalog(edition).filter(|_| catalogs.insert((base, language))) {
            let scope = Scope { base: Some(base.clone()), language: Some(language.clone()), ..whole.clone() };
            preflight.add(Check::MissingTranslations, scope, &catalog.untranslated);
        }
        if let Some(pdf) =
            proofs.pdfs.get(&extracted.folder(edition).proof(edition)).filter(|_| build.options.pdf)
        {
            let all = coarse.get_or_insert_default();
            for (image, resolution) in &pdf.coarse_images {
                all.entry(image).and_modify(|least| *least = *resolution.min(least)).or_insert(*resolution);
            }
        }
    }
    if let Some(coarse) = coarse {
        let cases = coarse.iter().map(|(image, resolution)| format!("{image} at {resolution} ppi"));
        preflight.add(Check::LowResolutionImages, whole.clone(), &Cases::of(cases));
    }
    let sought =
        Vec::from_iter(wanted.iter().map(|it| EditionFilter::edition(extracted.selected.name, &it.name)));
    let approved = History::of(&build.project.folder).last_approved_of_each(&sought);
    let moved: Vec<_> = wanted
        .par_iter()
        .zip(approved)
        .map(|(edition, approved)| build.keep(moved_prices(build, extracted, edition, build.keep(approved)?)))
        .collect();
    for (edition, cases) in wanted.iter().zip(moved) {
        cases
            .flatten()
            .iter()
            .for_each(|cases| preflight.add(Check::MovedPrices, of_edition(edition), cases));
    }
}

/// Finds the prices that have moved since the approved run. It returns None if there is nothing to compare with.
fn moved_prices(
    build: &Build,
    extracted: &Extracted,
    edition: &Edition,
    approved: Option<history::Run>,
) -> Result<Option<Cases>, Diagnostics> {
    let (publication, file) = (extracted.selected.name, extracted.folder(edition).prices(edition));
    let comparable = |it: &history::Run| {
        it.edition(publication, &edition.name)
            .filter(|it| it.currency == edition.currency)
            .map(|it| it.prices.clone())
    };
    let (Some((old, approved)), Some(priced)) =
        (approved.and_then(|it| Some((comparable(&it)?, it))), extracted.priced(edition))
    else {
        return Ok(None);
    };
    let limit = build.project.settings.preflight.price_change;
    let key =
        Fingerprint::of(&(build.key, priced.fingerprint, approved.outputs.get(&old).map(|it| &it.sha256)));
    let cases = match build.cache.moved_prices.get(&file, key, &build.staging) {
        Some(cases) => cases,
        None => {
            approved.verify_files([old.as_str()])?;
            let moves = prices::moves(
                &approved.path(&old),
                &build.staging.path(&file),
                &build.project.folder,
                limit,
            )?;
            let cases = Cases::of(moves.iter());
            build.cache.moved_prices.put(&file, key, &cases, &[], &build.staging);
            cases
        }
    };
    build.report(cases.first.first().map(|largest| {
        let (count, id) = (cases.count, approved.id);
        let what = if count == 1 { "1 price has".to_owned() } else { format!("{count} prices have") };
        let message =
            format!("{what} moved by over {limit} since the approved run {id}; the largest is {largest}");
        let remedy =
            "correct any that is a slip; `galley diff` lists all, and approving a run accepts its prices";
        Diagnostic::warning("prices-moved", message, remedy).at(Place::file(file.as_str()))
    }));
    Ok(Some(cases))
}
