//! Stage 2: gives each outline node its facts and packages, in one language.

mod language;

use std::borrow::Cow;

use galley_model::{Diagnostic, Fact, Kind};

use crate::extraction::Extraction;
use crate::listing::{FactKey, Listing, adopt, next_seq, with_related};
use crate::notes::{Notes, Stage};
use crate::outline::Node;

pub use language::facts_of_types;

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
        });
    }
    let mut packages =
        Cow::Borrowed(if node.kind == Kind::Xref { &[][..] } else { content.packages(node.item) });
    if !node.dropped_skus.is_empty() {
        packages.to_mut().retain(|package| !node.dropped_skus.contains(&package.sku));
    }
    let (fields, silenced, suppressed, children) = Default::default();
    let mut listing = Listing { node, item, facts, packages, fields, silenced, suppressed, children };
    bring_from_home(extraction, &mut listing, notes);
    listing
}

/// Away from home, a reader no longer passes the listings that said a product's hazards or its name.
fn bring_from_home(extraction: &Extraction, listing: &mut Listing, notes: &mut Notes) {
    let (content, dedupe) = (extraction.plan.content, &extraction.plan.publication.dedupe);
    let parent = content.lineage(listing.node.item).nth(1);
    for &above in &listing.node.left_behind {
        let node = extraction.stand_in(above);
        let home = extraction.alone(&node);
        let lends_name = Some(above) == parent && listing.fact("name").is_none();
        let is_brought = |fact: &Fact| match fact.kind.as_str() {
            "name" => lends_name,
            "sort_key" => lends_name && listing.fact("sort_key").is_none(),
            kind => {
                (dedupe.contains(&fact.kind) || extraction.plan.settings.fact(kind).required)
                    && !extraction.is_silenced(&home, &fact.kind)
            }
        };
        let brought = (0..home.facts.len()).filter(|position| is_brought(&home.facts[*position])).collect();
        let held = listing.facts.len();
        adopt(&mut listing.facts, &home.facts, &with_related(&home.facts, brought));
        for fact in &listing.facts[held..] {
            let message = || format!("{} came along from {}", FactKey::of(fact), home.item.id);
            notes.explain(Stage::Fragments, listing, message);
        }
    }
}
