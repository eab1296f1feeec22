//! Stage 2: gives each outline node its facts and packages, in one language.

mod inherit;
mod language;
mod packages;

use std::borrow::Cow;

use galley_model::{Diagnostic, Fact, Kind};
use galley_plan::outline::Node;

use crate::extraction::Extraction;
use crate::listing::{Listing, next_seq};
use crate::log::StageLog;

pub use inherit::take_name;
pub use language::facts_of_types;
pub use language::stale_translation;

/// The most facts that one listing may have. Later stages compare each fact with every other.
const MAX_FACTS: usize = 10_000;

/// Makes the listing of a node, with the listings beneath it. A section's children are left out, since each is a unit
/// of work of its own.
pub fn gather<'a>(extraction: &Extraction<'a>, node: &'a Node, log: &mut StageLog) -> Listing<'a> {
    let mut listing = gather_without_children(extraction, node, log);
    if node.kind != Kind::Section {
        listing.children = node.children.iter().map(|child| gather(extraction, child, log)).collect();
    }
    listing
}

/// Makes the listing of a node, without its children.
pub fn gather_without_children<'a>(
    extraction: &Extraction<'a>,
    node: &'a Node,
    log: &mut StageLog,
) -> Listing<'a> {
    let content = extraction.plan.content;
    let item = content.item(node.item);
    let mut facts = language::facts(extraction, node.item, log);
    let mut rows = extraction.locale.fragment_rows.get(&node.item).map_or(&[][..], Vec::as_slice);
    if facts.len() + rows.len() > MAX_FACTS {
        let message = format!("the listing has over {MAX_FACTS} facts");
        let remedy = "check that these rows have the right `item`, or divide the item into several";
        log.report(Diagnostic::error("listing-too-large", message, remedy).for_item(&item.id));
        (facts, rows) = Default::default();
    }
    for (kind, row) in rows {
        facts.push(Fact {
            kind: kind.clone(),
            seq: next_seq(&facts, kind),
            parts: row.parts.as_slice().into(),
            is_verbatim: false,
            translations: Box::default(),
        });
    }
    let mut packages =
        Cow::Borrowed(if node.kind == Kind::Xref { &[][..] } else { content.packages(node.item) });
    if !node.dropped_skus.is_empty() {
        packages.to_mut().retain(|package| !node.dropped_skus.contains(&package.sku));
    }
    let mut listing = Listing::new(node, item, facts, packages);
    packages::add_required_facts(extraction, &mut listing, log);
    inherit::inherit_from_ancestors(extraction, &mut listing, log);
    listing
}
