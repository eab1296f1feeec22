//! Cross references: generated from facts, written as items, or made of a second placement.

use compact_str::format_compact;
use galley_model::{Diagnostic, ItemId, Kind, NodeId, RichText, Text};
use galley_plan::outline::LeftOut;

use crate::extraction::Extraction;
use crate::listing::fact_text::joined_parts;
use crate::listing::{Listing, printed};
use crate::log::StageLog;

#[derive(Clone)]
pub struct Reference {
    pub node: NodeId,
    pub item: ItemId,
    pub name: RichText,
    pub sort_key: Option<Text>,
    pub target: NodeId,
    /// The target's name.
    pub see: RichText,
    /// The section that it goes to, unless that is the nearest alphabetical one above its item.
    pub section: Option<NodeId>,
}

pub fn is_same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    // Going through capitals makes `ß` equal to `ss`.
    a.to_uppercase().to_lowercase() == b.to_uppercase().to_lowercase()
}

/// Adds the references that the facts of a finished listing make, and of those beneath it.
pub fn generate(extraction: &Extraction, listing: &Listing, references: &mut Vec<Reference>) {
    listing.children.iter().for_each(|child| generate(extraction, child, references));
    generate_own(extraction, listing, references);
}

pub fn generate_own(extraction: &Extraction, listing: &Listing, references: &mut Vec<Reference>) {
    if listing.node.is_repeat || listing.kind() == Kind::Xref || extraction.is_front {
        return;
    }
    let (kinds, own) = (&extraction.plan.publication.xrefs, references.len());
    for fact in listing.facts.iter().filter(|fact| kinds.contains(&fact.kind)) {
        let (name, see) = (joined_parts(extraction, fact), printed::name_or_id(extraction, listing));
        let plain = name.plain();
        let repeats = |other: &RichText| is_same_name(&plain, &other.plain());
        if !name.is_empty()
            && !repeats(&see)
            && !references[own..].iter().any(|earlier| repeats(&earlier.name))
        {
            references.push(Reference {
                node: listing.node.id.child("").child(&format_compact!("{}#{}", fact.kind, fact.seq)),
                item: listing.item.id.clone(),
                name,
                sort_key: fact.part("sort_key").map(Text::from),
                target: listing.node.id,
                see,
                section: listing.node.references_go_to,
            });
        }
    }
}

/// The reference that an `xref` item or placement stands for, unless its target is gone.
pub fn of_leaf(extraction: &Extraction, listing: &Listing, log: &mut StageLog) -> Option<Reference> {
    let is_item = listing.item.kind == Kind::Xref;
    let wanted = if is_item { listing.value("target").unwrap_or_default() } else { listing.item.id.as_str() };
    let Some((target, see)) = target(extraction, wanted).filter(|_| !extraction.is_front) else {
        let problem = dangling(extraction, wanted);
        log.problems.extend(problem.map(|problem| problem.for_item(&listing.item.id)));
        return None;
    };
    Some(Reference {
        node: listing.node.id,
        item: listing.item.id.clone(),
        name: printed::name(extraction, listing).unwrap_or_else(|| see.clone()),
        sort_key: listing.value("sort_key").map(Text::from),
        target,
        see,
        section: None,
    })
}

/// The warning for a reference without a target. There is none if the target was left out on purpose.
fn dangling(extraction: &Extraction, wanted: &str) -> Option<Diagnostic> {
    let content = extraction.plan.content;
    let left_out = |item| -> Option<&LeftOut> {
        content.self_and_ancestors(item).find_map(|it| extraction.outline.left_out.get(&it))
    };
    let message = match content.find(wanted) {
        _ if extraction.is_front => "front matter cannot hold a cross reference".to_owned(),
        None if wanted.is_empty() => "the cross reference has no `target`".to_owned(),
        None => format!("the cross reference leads to `{wanted}`, and there is no such item"),
        Some(item) if left_out(item).is_some() => return None,
        Some(_) => {
            format!("the cross reference leads to `{wanted}`, which has no listing in this publication")
        }
    };
    Some(Diagnostic::warning(
        "dangling-reference",
        message,
        "lead it to a listing of the catalog, or remove it",
    ))
}

/// The first placement of an item, and the name that it prints under.
pub fn target(extraction: &Extraction, item: &str) -> Option<(NodeId, RichText)> {
    extraction.note_dependence_on_base();
    let content = extraction.plan.content;
    let item = content.find(item).filter(|_| extraction.follows_links)?;
    let node = extraction.outline.first_placement(item)?;
    let name_of = |item| printed::name(extraction, &extraction.look_up(&extraction.node_for_lookup(item)));
    // A product without a name is known by its substance's and its number.
    let name = name_of(item).unwrap_or_else(|| {
        let parent = content
            .self_and_ancestors(item)
            .nth(1)
            .filter(|parent| content.item(*parent).kind != Kind::Section);
        let mut name = parent.and_then(name_of).unwrap_or_default();
        name.push_str(if name.is_empty() { "" } else { " " });
        name.push_str(content.item(item).id.as_str());
        name
    });
    Some((node, name))
}
