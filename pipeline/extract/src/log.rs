//! The counts, problems and explanations that the stages record. Each thread keeps its own log, and the logs are
//! added up.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Diagnostic, Diagnostics, FactType, ItemId, NodeId, Sku};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub listings: u64,
    pub products: u64,
    pub packages: u64,
    pub cross_references: u64,
    pub tables: u64,
    pub suppressed: u64,
    /// The number of facts that de-duping took from a child.
    pub moved: u64,
    /// The number of facts that print in a fallback language, by fact type and by that language.
    pub fallbacks: BTreeMap<FactType, BTreeMap<String, u64>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct StageLog {
    pub counts: Counts,
    pub problems: Diagnostics,
    /// The position of each suppression that was tried on a listing, and whether it matched anything.
    pub tried: BTreeSet<(usize, bool)>,
    /// The SKU of each suppressed package, once for each placement.
    pub withheld: Vec<Sku>,
    /// The reasons why facts moved, went or stayed. Only `galley show` and the workbench ask for them.
    #[serde(skip)]
    pub events: Option<Vec<Event>>,
}

/// What one stage did to a fact of a listing, and why.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "ListingEvent")]
pub struct Event {
    pub stage: Stage,
    #[serde(skip)]
    pub node: NodeId,
    pub item: ItemId,
    pub message: String,
}

/// The stages that work on one listing at a time, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[schemars(rename = "ListingStage")]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Fragments,
    Transforms,
    Suppress,
    Dedupe,
    Tables,
    Retag,
    Prices,
}

impl StageLog {
    pub fn report(&mut self, problem: Diagnostic) {
        self.problems.push(problem);
    }

    /// Records an event, if events are wanted. Only then is the message made.
    pub(crate) fn explain(
        &mut self,
        stage: Stage,
        listing: &crate::listing::Listing,
        message: impl FnOnce() -> String,
    ) {
        if let Some(events) = &mut self.events {
            events.push(Event {
                stage,
                node: listing.node.id,
                item: listing.item.id.clone(),
                message: message(),
            });
        }
    }

    pub fn count_fallback(&mut self, kind: &FactType, language: &str, count: u64) {
        let languages = self.counts.fallbacks.entry(kind.clone()).or_default();
        match languages.get_mut(language) {
            Some(total) => *total += count,
            None => drop(languages.insert(language.to_owned(), count)),
        }
    }

    pub fn add(&mut self, other: &Self) {
        let (sum, counts) = (&mut self.counts, &other.counts);
        sum.listings += counts.listings;
        sum.products += counts.products;
        sum.packages += counts.packages;
        sum.cross_references += counts.cross_references;
        sum.tables += counts.tables;
        sum.suppressed += counts.suppressed;
        sum.moved += counts.moved;
        for (kind, languages) in &counts.fallbacks {
            languages.iter().for_each(|(language, count)| self.count_fallback(kind, language, *count));
        }
        self.problems.extend(other.problems.iter().cloned());
        self.tried.extend(&other.tried);
        self.withheld.extend_from_slice(&other.withheld);
    }
}
