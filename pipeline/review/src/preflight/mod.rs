//! The preflight: the list of what to look at before a catalog goes to press. The stages find the cases, and this
//! module counts them. Its submodules are the checks that need the history or the journal of edits.

pub mod flagged_edits;
pub mod lost_prices;
pub mod prices;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use galley_model::{BaseName, Diagnostic, Diagnostics, EditionName, Language, PublicationName};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::history::Run;
use lost_prices::Skus;

/// How many of a finding's cases are named. The rest are counted.
pub const MAX_NAMED: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "PreflightCheck")]
pub enum Check {
    MissingPrices,
    MissingTranslations,
    DanglingReferences,
    MissingImages,
    LowResolutionImages,
    MissingGlyphs,
    IdleSuppressions,
    MovedPrices,
}

/// The findings of every check. A check that could not run has None.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Preflight(pub BTreeMap<Check, Option<Vec<Finding>>>);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "PreflightFinding")]
pub struct Finding {
    #[serde(flatten)]
    pub scope: Scope,
    #[serde(flatten)]
    pub cases: Cases,
    /// For missing prices, the number of SKUs that should have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of: Option<u64>,
}

/// The part of the build that a finding is about. If all fields are None, that is the whole build.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Scope {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub publication: Option<PublicationName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<BaseName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<Language>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edition: Option<EditionName>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Cases {
    pub count: u64,
    pub first: Vec<String>,
}

impl Cases {
    pub fn of<T: ToString>(cases: impl ExactSizeIterator<Item = T>) -> Self {
        Self { count: cases.len() as u64, first: cases.take(MAX_NAMED).map(|it| it.to_string()).collect() }
    }
}

impl Default for Preflight {
    fn default() -> Self {
        use Check::*;
        let always =
            [MissingPrices, MissingTranslations, DanglingReferences, MissingImages, IdleSuppressions];
        let others = [LowResolutionImages, MissingGlyphs, MovedPrices];
        Self(always.map(|it| (it, Some(Vec::new()))).into_iter().chain(others.map(|it| (it, None))).collect())
    }
}

impl Preflight {
    /// Notes that the check has run, and what it found.
    pub fn add(&mut self, check: Check, scope: Scope, cases: &Cases) {
        let findings = self.0.entry(check).or_default().get_or_insert_default();
        findings.extend((cases.count > 0).then(|| Finding { scope, cases: cases.clone(), of: None }));
    }

    /// Notes the SKUs of an edition that lack a price. `priced` is the number of those that have one.
    pub fn add_missing_prices(&mut self, scope: Scope, cases: &Cases, priced: u64) {
        let finding = Finding { scope, cases: cases.clone(), of: Some(cases.count + priced) };
        let findings = self.0.entry(Check::MissingPrices).or_default().get_or_insert_default();
        findings.extend((cases.count > 0).then_some(finding));
    }

    /// The number of cases that a check has found.
    pub fn count(&self, check: Check) -> u64 {
        self.0.get(&check).into_iter().flatten().flatten().map(|finding| finding.cases.count).sum()
    }

    /// The preflight of a run that has its files. Where the record has none, it is what the run's price files and
    /// warnings still tell.
    pub fn of_run(run: &Run, project: &Path) -> Result<Self, Diagnostic> {
        if let Some(recorded) = &run.preflight {
            return Ok(recorded.clone());
        }
        let mut preflight = Self::default();
        preflight.0.insert(Check::MissingTranslations, None);
        preflight.add_warnings(&run.diagnostics, run.request.pdf);
        for edition in &run.editions {
            let Skus { priced, missing } = Skus::read(&run.path(&edition.prices), project)?;
            let (publication, edition) = (Some(edition.publication.clone()), Some(edition.name.clone()));
            let cases = Cases::of(BTreeSet::from_iter(missing).into_iter());
            let scope = Scope { publication, edition, ..Scope::default() };
            preflight.add_missing_prices(scope, &cases, priced.len() as u64);
        }
        Ok(preflight)
    }

    /// Counts what the stages report as warnings. Only a layout can tell which glyphs are missing.
    pub fn add_warnings(&mut self, warnings: &Diagnostics, has_pages: bool) {
        let checks = [
            (Check::DanglingReferences, &["dangling-reference", "transform-unknown-link"][..]),
            (
                Check::MissingImages,
                &["missing-image", "images-not-fetched", "proof-image-missing", "proof-image-unusable"],
            ),
            (Check::IdleSuppressions, &["idle-suppression"]),
            (Check::MissingGlyphs, &["glyph-missing"]),
        ];
        for (check, codes) in checks.into_iter().filter(|it| has_pages || it.0 != Check::MissingGlyphs) {
            let mut found: Vec<_> = warnings.iter().filter(|it| codes.contains(&&*it.code)).collect();
            // The typesetter meets a missing file again, in each catalog.
            let known: BTreeSet<_> = found
                .iter()
                .filter(|it| it.code == "missing-image")
                .map(|it| it.place.item.clone())
                .collect();
            found.retain(|it| it.code != "proof-image-missing" || !known.contains(&it.place.item));
            let cases: BTreeSet<_> = found.into_iter().map(case).collect();
            self.add(check, Scope::default(), &Cases::of(cases.into_iter()));
        }
    }
}

fn case(warning: &Diagnostic) -> String {
    match &warning.place.item {
        _ if warning.code == "glyph-missing" => warning.message.clone(),
        Some(item) if warning.code != "idle-suppression" => format!("{item}: {}", warning.message),
        _ => format!("{}: {}", warning.place, warning.message),
    }
}
