//! The order of a parent's children.

use std::borrow::Cow;

use galley_locale::SortKey;
use galley_model::{Decimal, Diagnostic, ItemId, Kind, NodeId, Sort, Text};

use crate::extraction::Extraction;
use crate::listing::Listing;
use crate::notes::Notes;
use crate::present;
use crate::refer::Reference;

/// Where a child stands among its siblings. The fields compare in their order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// In an alphabetical parent, texts and images stand before all that is filed by name.
    is_filed: bool,
    is_unnumbered: bool,
    seq: Option<Decimal>,
    key: SortKey,
    item: ItemId,
    node: NodeId,
    /// The letter that it files under.
    pub heading: Option<Text>,
}

impl Rank {
    pub fn of(extraction: &Extraction, listing: &Listing, sort: Sort, notes: &mut Notes) -> Self {
        let (item, node) = (&listing.item.id, listing.node);
        let is_numbered = sort == Sort::Manual || matches!(node.kind, Kind::Text | Kind::Image);
        let mut rank = Self::unfiled(item, node.id, node.seq.filter(|_| is_numbered));
        if sort == Sort::Alphabetical {
            let term = match listing.value("sort_key") {
                Some(key) => Cow::from(key),
                None => present::designation(extraction, listing).plain().into(),
            };
            rank.file(extraction, &term, !is_numbered, notes);
        }
        rank
    }

    pub fn of_reference(extraction: &Extraction, reference: &Reference, notes: &mut Notes) -> Self {
        let mut rank = Self::unfiled(&reference.item, reference.node, None);
        let term = reference.sort_key.as_deref().map_or_else(|| reference.name.plain(), str::to_owned);
        rank.file(extraction, &term, true, notes);
        rank
    }

    fn unfiled(item: &ItemId, node: NodeId, seq: Option<Decimal>) -> Self {
        let (key, item) = (SortKey::default(), item.clone());
        Self { is_filed: false, is_unnumbered: seq.is_none(), seq, key, item, node, heading: None }
    }

    fn file(&mut self, extraction: &Extraction, term: &str, is_filed: bool, notes: &mut Notes) {
        let filing = &extraction.voice.filing;
        (self.is_filed, self.key) = (is_filed, filing.key(term));
        if is_filed {
            self.heading = filing.heading(term);
            if filing.needs_reading(term) {
                let remedy = format!("give it a `sort_key` in `{}`, in kana", extraction.voice.language);
                let message = format!("`{term}` has kanji, and no reading to file it by");
                notes.report(Diagnostic::warning("missing-reading", message, remedy).for_item(&self.item));
            }
        }
    }
}

/// Sorts the children of a listing, and theirs.
pub fn apply(extraction: &Extraction, listing: &mut Listing, notes: &mut Notes) {
    listing.children.iter_mut().for_each(|child| apply(extraction, child, notes));
    if listing.children.len() > 1 {
        let sort = listing.node.sort;
        listing.children.sort_by_cached_key(|child| Rank::of(extraction, child, sort, notes));
    }
}
