//! Decides what the stages 1 to 9 have to do for one publication, and takes the rest from the cache.

use std::collections::BTreeSet;

use galley_extract::Plan;
use galley_model::{Diagnostics, Fingerprint};
use galley_project::select::SelectedPublication;
use galley_project::sync::{self, PendingOutline};
use galley_review::history::Step;
use galley_store::{Fingerprints, Transaction};

use super::artifacts::Extracted;
use super::context::{Build, Snapshot};
use super::{documents, prices};
use crate::outputs::{BaseFolder, Output};

/// The keys under which the results of a publication that is out of date will be stored.
pub struct Update {
    /// The key of the new outline, or None if the stored outline is up to date.
    outline_key: Option<Fingerprint>,
    warnings_key: Fingerprint,
}

/// Stages the publication's last output, and finds which of its files are still right. There is no `Update` if all are.
pub fn from_cache<'a>(
    build: &Build,
    selected: &'a SelectedPublication<'a>,
    snapshot: &Snapshot,
) -> Result<(Extracted<'a>, Option<Update>), Diagnostics> {
    let Snapshot { store, fingerprints, .. } = snapshot;
    let key = key(build, fingerprints, sync::selects_by_price(selected.name, selected.publication, store)?);
    let mut extracted = Extracted::empty(selected, key);
    build.staging.mirror(selected.name)?;
    for base in extracted.bases() {
        build.dtds.copy_to(BaseFolder(selected.name, base), &build.staging)?;
    }
    documents::from_cache(build, &mut extracted);
    prices::from_cache(build, &mut extracted, fingerprints);

    let outline_key = sync::key(build.project, store)?;
    let needs_sync = build.options.force || store.stored_outline_key(selected.name)? != Some(outline_key);
    let warnings_key = Fingerprint::of(&(
        key,
        &fingerprints.prices,
        fingerprints.discounts,
        Vec::from_iter(selected.wanted()),
    ));
    let warnings =
        build.cache.warnings.get(&Output::publication(selected.name), warnings_key, &build.staging);
    if let Some(warnings) = warnings.filter(|_| !needs_sync && extracted.stale_bases().is_empty()) {
        build.report(warnings);
        return Ok((extracted, None));
    }
    Ok((extracted, Some(Update { outline_key: needs_sync.then_some(outline_key), warnings_key })))
}

pub fn plan<'a>(
    build: &'a Build,
    selected: &SelectedPublication<'a>,
    snapshot: &'a Snapshot,
) -> Result<Plan<'a>, Diagnostics> {
    let content = snapshot.content(build.clock)?;
    Plan::for_publication(&build.instructions, selected.name, selected.publication, content, &snapshot.store)
}

impl Update {
    /// Stage 1. The outline is stored only when the build publishes.
    pub fn sync(
        &self,
        build: &Build,
        plan: &Plan,
        store: &Transaction,
    ) -> Result<Option<PendingOutline>, Diagnostics> {
        self.outline_key
            .map(|key| build.clock.time(Step::Sync, || PendingOutline::new(plan, key, store)))
            .transpose()
    }

    /// Reports and caches the warnings about the publication as a whole.
    pub fn finish(self, build: &Build, plan: &Plan, extracted: &Extracted) {
        let catalogs = extracted.selected.wanted().filter_map(|edition| extracted.catalog(edition));
        let mut warnings = plan.idle_suppressions(catalogs.flat_map(|catalog| &catalog.notes.tried).copied());
        warnings.extend(plan.warnings.iter().cloned());
        let name = Output::publication(extracted.selected.name);
        build.cache.warnings.put(&name, self.warnings_key, &warnings, &[], &build.staging);
        build.report(warnings);
    }
}

/// Reports the problems of the wanted editions, whether their files were made or cached.
pub fn report_problems(build: &Build, extracted: &Extracted) {
    let files = BTreeSet::from_iter(extracted.selected.wanted().flat_map(|it| extracted.document_files(it)));
    for document in files.iter().filter_map(|file| extracted.documents.get(file)) {
        build.report(document.notes.problems.iter().cloned());
    }
    for priced in extracted.selected.wanted().filter_map(|it| extracted.priced(it)) {
        build.report(priced.warnings.iter().cloned());
    }
}

/// The fingerprint of all that a catalog depends on. That includes no prices and no date, unless a fragment's query or
/// a `select` brings them in.
fn key(build: &Build, fingerprints: &Fingerprints, selects_by_price: bool) -> Fingerprint {
    let queries: String = build.instructions.fragments.iter().map(|it| it.sql.to_lowercase()).collect();
    let prices = (selects_by_price || queries.contains("prices")).then(|| fingerprints.pricing());
    let date =
        ["now", "current_", "date("].iter().any(|word| queries.contains(word)).then_some(build.options.date);
    Fingerprint::of(&(build.key, fingerprints.content, prices, date))
}
