//! What the store remembers of earlier loads, so that unchanged inputs are skipped and their warnings are repeated.

use std::collections::BTreeMap;

use galley_model::{Currency, Diagnostics, Fingerprint, Settings};
use galley_store::edits::Edits;
use galley_store::{Transaction, Writer};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::user_made::UserMade;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Raise this when the same file comes to give other rows, so that every store reads its files again.
const RULES: u32 = 2;
const NOTE: &str = "load";

/// What is remembered of one input. It is stored as the report of the input's writer.
#[derive(Default, Serialize, Deserialize)]
pub struct InputState {
    pub stamp: Option<String>,
    /// The fingerprint of the input's bytes.
    pub content: u128,
    /// The value of `Feed::key`, if the input is a feed.
    #[serde(default)]
    pub query: u128,
    pub warnings: Diagnostics,
}

impl InputState {
    /// Reads a writer's state. One that cannot be read counts as empty, which matches no file.
    pub fn of(writer: &Writer) -> Self {
        serde_json::from_str(&writer.report).unwrap_or_default()
    }

    /// Fingerprints all that the input's rows depend on.
    pub fn digest(&self, settings: &Settings) -> Fingerprint {
        let facts = settings
            .facts
            .iter()
            .filter(|(_, fact)| fact.markup || fact.check.is_some() || !fact.may_fall_back());
        let facts: Vec<_> =
            facts.map(|(kind, fact)| (kind, fact.markup, fact.check, fact.may_fall_back())).collect();
        Fingerprint::of(&(VERSION, RULES, self.content, &settings.data, &settings.languages.default, facts))
    }

    pub fn report(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

/// What is remembered of the last merge.
#[derive(Default, Serialize, Deserialize)]
pub struct MergeState {
    pub key: u128,
    /// How many changes people had made.
    #[serde(default)]
    pub changes: u64,
    /// For each currency, the `writers_key` of the writers that have prices in it.
    pub prices: BTreeMap<Currency, u128>,
    pub warnings: Diagnostics,
}

impl MergeState {
    pub fn read(transaction: &Transaction) -> Result<Self> {
        Ok(transaction.note(NOTE)?.and_then(|note| serde_json::from_str(&note).ok()).unwrap_or_default())
    }

    pub fn write(&self, transaction: &Transaction) -> Result<()> {
        transaction.set_note(NOTE, &serde_json::to_string(self).unwrap_or_default())
    }

    /// Fingerprints all that a merge depends on: the writers, and the names that rows can refer to in the settings and
    /// in people's edits. The very first edit changes it too, so that `changes` gets recorded.
    pub fn key(writers: &[Writer], settings: &Settings, edits: &Edits) -> u128 {
        let publications = settings.publications.iter();
        let bases: Vec<_> = publications.map(|(name, it)| (name, Vec::from_iter(it.bases.keys()))).collect();
        let made = (edits.latest() > 0).then(|| UserMade::of(edits));
        let required =
            Vec::from_iter(settings.facts.iter().filter(|(_, it)| it.is_required()).map(|(kind, _)| kind));
        let xrefs = Vec::from_iter(settings.publications.values().map(|it| &it.xrefs));
        let editions = settings.publications.values().flat_map(|it| it.editions(&settings.languages, &[]));
        let editions = Vec::from_iter(editions.map(|edition| edition.name));
        let names = (bases, editions, Vec::from_iter(settings.tables.keys()), required, xrefs);
        Fingerprint::of(&(Self::writers_key(writers), names, made)).0
    }

    pub fn writers_key<'w>(writers: impl IntoIterator<Item = &'w Writer>) -> u128 {
        let writers: Vec<_> = writers.into_iter().map(|writer| (&writer.name, writer.digest)).collect();
        Fingerprint::of(&(VERSION, writers)).0
    }
}
