//! Stage 2: gives each outline node its facts and packages, in one language.

mod home;
mod language;
mod packages;

use std::borrow::Cow;

use galley_model::{Diagnostic, Fact, Kind};

use crate::extraction::Extraction;
use crate::listing::{Listing, next_seq};
use crate::notes::Notes;
use crate::outline::Node;

pub use home::take_name;
pub use language::facts_of_types;
pub use language::stale_translation;
pub use packages::check_required_columns;

/// The later stages compare each fact of a listing with each other.
const MOST_FACTS: usize = 10_000;

/// The listing of a node, with those beneath it unless it is a section, whose children go one by one.
pub fn gather<'a>(extraction: &Extraction<'a>, node: &'a Node, notes: &mut Notes) -> Listing<'a> {
    let mut listing = gather_alone(extraction, node, notes);
    if node.kind != Kind::Section {
        listing.children = node.children.iter().map(|child| gather(extraction, child, notes)).collect();
    }
    listing
}

pub fn gather_alone<'a>(extraction: &Extraction<'a>, node: &'a Node, notes: &mut Notes) -> Listing<'a> {
    let content = extraction.plan.content;
    let item = content.item(node.item);
    let mut facts = language::facts(extraction, node.item, notes);
    let mut rows = extraction.voice.fragment_rows.get(&node.item).map_or(&[][..], Vec::as_slice);
    if facts.len() + rows.len() > MOST_FACTS {
        let message = format!("the listing has over {MOST_FACTS} facts");
        let remedy = "check that these rows have the right `item`, or divide the item into several";
        notes.report(Diagnostic::error("listing-too-large", message, remedy).for_item(&item.id));
        (facts, rows) = Default::default();
    }
    for (kind, row) in rows {
        facts.push(Fact {
            kind: kind.clone(),
            seq: next_seq(&facts, kind),
            parts: row.parts.as_slice().into(),
            is_verbatim: false,
        });
    }
    let mut packages =
        Cow::Borrowed(if node.kind == Kind::Xref { &[][..] } else { content.packages(node.item) });
    if !node.dropped_skus.is_empty() {
        packages.to_mut().retain(|package| !node.dropped_skus.contains(&package.sku));
    }
    let mut listing = Listing::new(node, item, facts, packages);
    packages::add_required_facts(extraction, &mut listing, notes);
    home::bring(extraction, &mut listing, notes);
    listing
}
