//! The order of a parent's children.

use std::borrow::Cow;

use galley_locale::SortKey;
use galley_model::{Decimal, Diagnostic, ItemId, NodeId, Sort, Text};

use crate::extraction::Extraction;
use crate::listing::xref::Reference;
use crate::listing::{Listing, printed};
use crate::log::StageLog;

/// The key by which a child is sorted among its siblings. The fields are compared in order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// Whether the child is filed by name. In an alphabetical parent, texts, images and inserts come before those that are.
    is_filed: bool,
    is_unnumbered: bool,
    seq: Option<Decimal>,
    key: SortKey,
    item: ItemId,
    node: NodeId,
    /// The letter under which the child is filed.
    pub heading: Option<Text>,
}

impl Rank {
    pub fn of(extraction: &Extraction, listing: &Listing, sort: Sort, log: &mut StageLog) -> Self {
        let (item, node) = (&listing.item.id, listing.node);
        let is_numbered = sort == Sort::Manual || node.kind.is_numbered();
        let mut rank = Self::unfiled(item, node.id, node.seq.filter(|_| is_numbered));
        if sort == Sort::Alphabetical {
            let term = match listing.value("sort_key") {
                Some(key) => Cow::from(key),
                None => printed::name_or_id(extraction, listing).plain().into(),
            };
            rank.file(extraction, &term, !is_numbered, log);
        }
        rank
    }

    pub fn of_reference(extraction: &Extraction, reference: &Reference, log: &mut StageLog) -> Self {
        let mut rank = Self::unfiled(&reference.item, reference.node, None);
        let term = reference.sort_key.as_deref().map_or_else(|| reference.name.plain(), str::to_owned);
        rank.file(extraction, &term, true, log);
        rank
    }

    fn unfiled(item: &ItemId, node: NodeId, seq: Option<Decimal>) -> Self {
        let (key, item) = (SortKey::default(), item.clone());
        Self { is_filed: false, is_unnumbered: seq.is_none(), seq, key, item, node, heading: None }
    }

    fn file(&mut self, extraction: &Extraction, term: &str, is_filed: bool, log: &mut StageLog) {
        let filing = &extraction.locale.filing;
        (self.is_filed, self.key) = (is_filed, filing.key(term));
        if is_filed {
            self.heading = filing.heading(term);
            if filing.needs_reading(term) {
                let remedy = format!("give it a `sort_key` in `{}`, in kana", extraction.locale.language);
                let message = format!("`{term}` has kanji, and no reading to file it by");
                log.report(Diagnostic::warning("missing-reading", message, remedy).for_item(&self.item));
            }
        }
    }
}

/// Sorts the children of a listing, at every level.
pub fn apply(extraction: &Extraction, listing: &mut Listing, log: &mut StageLog) {
    listing.children.iter_mut().for_each(|child| apply(extraction, child, log));
    if listing.children.len() > 1 {
        let sort = listing.node.sort;
        listing.children.sort_by_cached_key(|child| Rank::of(extraction, child, sort, log));
    }
}
