//! One listing after any stage, with the reasons why its facts moved or went.

use galley_model::settings::{Edition, Publication};
use galley_model::{Diagnostic, Diagnostics, ItemId, Kind, NodeId, PublicationName};
use galley_store::Transaction;
use serde::Serialize;

use crate::assemble::walk::{Walk, take_members};
use crate::content::Content;
use crate::extraction::Extraction;
use crate::listing::Listing;
use crate::markup::{self, Elements};
use crate::notes::{Event, Notes, Stage};
use crate::outline::{Node, Outline, find};
use crate::plan::{Instructions, Plan};
use crate::voice::Voice;
use crate::{refer, retag};

#[derive(Serialize)]
pub struct Inspected {
    pub xml: String,
    pub events: Vec<Event>,
    #[serde(skip)]
    pub problems: Diagnostics,
}

/// Reads only the items around this one, unless the listing can depend on others.
pub fn inspect(
    instructions: &Instructions,
    publication: (&PublicationName, &Publication),
    edition: &Edition,
    (item, stage): (&ItemId, Stage),
    store: &Transaction,
) -> Result<Inspected, Diagnostics> {
    if store.outline_rows(publication.0)?.is_empty() {
        let content = Content::around(store, item)?;
        let plan = Plan::new(instructions, publication, &content, store)?;
        let refers = plan.recipe.transforms().any(|id| instructions.transforms.has_links(id))
            || content.all().any(|(_, item)| item.kind == Kind::Xref);
        if !refers && let Ok(Some(inspected)) = inspect_in(&plan, edition, item, stage, store) {
            return Ok(inspected);
        }
    }
    let content = Content::read(store)?;
    let plan = Plan::new(instructions, publication, &content, store)?;
    inspect_in(&plan, edition, item, stage, store)?.ok_or_else(Diagnostics::default)
}

/// Nothing, when it takes items that were not read.
fn inspect_in(
    plan: &Plan,
    edition: &Edition,
    item: &ItemId,
    stage: Stage,
    store: &Transaction,
) -> Result<Option<Inspected>, Diagnostics> {
    let (outline, voice) = (Outline::grow(plan, &edition.base)?, Voice::new(plan, &edition.language, store)?);
    let (mut path, is_front) = path_to(plan, &outline, edition, item)?;
    let extraction = Extraction { is_front, ..Extraction::new(plan, &outline, &voice) };
    let mut notes = Notes { events: Some(Vec::new()), ..Notes::default() };
    let own = path.last().map_or(NodeId::TOP, |node| node.id);
    let unit = path.iter().position(|node| node.kind != Kind::Section).unwrap_or(path.len() - 1);
    let mut listing = extraction.refine(path[unit], stage, &mut notes);

    // A row has no listing of its own any more, so its table is shown.
    while stage >= Stage::Tables && path.pop_if(|node| node.is_row).is_some() {}
    let shown = path[path.len() - 1];
    if shown.kind == Kind::Section && stage >= Stage::Tables && !plan.content.is_whole {
        return Ok(None);
    }
    if path.len() <= unit {
        listing = extraction.refine(shown, stage, &mut notes);
    }
    for step in path.iter().skip(unit + 1) {
        let Some(position) = listing.children.iter().position(|child| child.node.id == step.id) else {
            break;
        };
        listing = listing.children.swap_remove(position);
    }
    let xml = describe(&extraction, listing, stage, &mut notes);
    let mut events = notes.events.unwrap_or_default();
    events.retain(|event| event.node == own);
    let mut problems: Diagnostics =
        notes.problems.into_iter().filter(|it| it.place.item.as_ref().is_none_or(|it| it == item)).collect();
    problems.settle();
    Ok(Some(Inspected { xml, events, problems }))
}

/// The nodes down to the item's first placement, and whether that is in the front matter. Never empty.
pub fn path_to<'a>(
    plan: &Plan,
    outline: &'a Outline,
    edition: &Edition,
    item: &ItemId,
) -> Result<(Vec<&'a Node>, bool), Diagnostic> {
    let number = find(plan.content, item.as_str())?;
    let first = outline.first_placement(number);
    let fronts = outline.fronts.iter().filter(|(name, _)| *name == edition.name).flat_map(|(_, parts)| parts);
    for (nodes, is_front) in [(&outline.top, false)].into_iter().chain(fronts.map(|nodes| (nodes, true))) {
        let path =
            Node::path_to(nodes, &|node| node.item == number && first.is_none_or(|first| node.id == first));
        if !path.is_empty() {
            return Ok((path, is_front));
        }
    }
    let cause = plan.content.lineage(number).find_map(|it| Some((it, outline.left_out.get(&it)?)));
    let why = cause.map_or_else(
        || format!("it is not beneath the root of `{}`", plan.name),
        |(it, why)| format!("`{}` {}", plan.content.item(it).id, why.reason()),
    );
    let message = format!("`{item}` has no listing in edition `{}`: {why}", edition.name);
    Err(Diagnostic::error("not-listed", message, "name another edition with --edition").for_item(item))
}

fn describe<'a>(
    extraction: &Extraction<'a>,
    mut listing: Listing<'a>,
    stage: Stage,
    notes: &mut Notes,
) -> String {
    let mut out = Elements::default();
    if stage < Stage::Tables {
        markup::listing(&mut out, extraction, &listing, &listing.facts, &listing.fields);
    } else if listing.kind() == Kind::Xref {
        let Some(reference) = refer::of_leaf(extraction, &listing, notes) else { return String::new() };
        if stage == Stage::Retag {
            return retag::reference(extraction, &reference, notes).own_text();
        }
        retag::write_reference(&mut out, extraction, &reference);
    } else {
        let (walk, node) =
            (Walk { extraction: *extraction, finished: None, progress: &|_| {} }, listing.node);
        let members = match node.kind {
            Kind::Section => walk.arrange(&node.children, node.sort, &mut Notes::default()).members,
            _ => take_members(extraction, &mut listing, notes),
        };
        if stage == Stage::Retag {
            return retag::listing(extraction, &listing, &members, notes).own_text();
        }
        retag::write_listing(&mut out, extraction, &listing, &members, true);
    }
    out.into_text()
}
