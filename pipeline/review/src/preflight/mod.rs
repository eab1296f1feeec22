//! The preflight: the list of what to look at before a catalog goes to press. The stages find the cases, and this
//! module counts them. Its submodules are the checks that need the history or the journal of edits.

pub mod flagged_edits;
pub mod lost_prices;
pub mod prices;

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{BaseName, Diagnostic, Diagnostics, EditionName, Language, PublicationName};
use serde::{Deserialize, Serialize};

/// How many of a finding's cases are named. The rest are counted.
pub const MAX_NAMED: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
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
#[derive(Clone, Serialize)]
pub struct Preflight(pub BTreeMap<Check, Option<Vec<Finding>>>);

#[derive(Clone, Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub scope: Scope,
    #[serde(flatten)]
    pub cases: Cases,
}

/// The part of the build that a finding is about. If all fields are None, that is the whole build.
#[derive(Clone, Default, Serialize)]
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

#[derive(Clone, Default, Serialize, Deserialize)]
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
        findings.extend((cases.count > 0).then(|| Finding { scope, cases: cases.clone() }));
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
