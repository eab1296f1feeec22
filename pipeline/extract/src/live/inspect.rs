//! One listing after any stage, with the reasons why its facts moved or went.

use galley_model::settings::{Edition, Publication};
use galley_model::{Date, Diagnostic, Diagnostics, ItemId, Kind, NodeId, PublicationName};
use galley_plan::content::Content;
use galley_plan::locale::Locale;
use galley_plan::outline::{Node, Outline, Range, find};
use galley_plan::{Instructions, Plan};
use galley_store::Transaction;
use galley_xml::tree::{self, XMLNode};
use serde::Serialize;

use crate::assemble::walk::{OutlineWalk, take_members};
use crate::extraction::Extraction;
use crate::listing::{Listing, markup, xref};
use crate::log::{Event, Stage, StageLog};
use crate::prices::ExplainedPrice;
use crate::retag;

/// The listing to look at, and the last stage to run.
#[derive(Clone, Copy)]
pub struct Inspection<'a> {
    pub item: &'a ItemId,
    pub stage: Stage,
    /// The day on which its prices have to be valid.
    pub date: Date,
    /// The ranges to which a customer's catalog is narrowed.
    pub ranges: &'a [Range],
}

#[derive(Serialize)]
pub struct Inspected {
    pub xml: String,
    pub events: Vec<Event>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub prices: Vec<ExplainedPrice>,
    #[serde(skip)]
    pub problems: Diagnostics,
}

/// Runs one listing through the stages. It reads only the items around it, unless the listing can depend on others.
pub fn inspect_listing(
    instructions: &Instructions,
    name: &PublicationName,
    publication: &Publication,
    edition: &Edition,
    inspection: Inspection,
    store: &Transaction,
) -> Result<Inspected, Diagnostics> {
    let item = inspection.item;
    if publication.only.is_none() && inspection.ranges.is_empty() && store.outline_rows(name)?.is_empty() {
        let content = Content::around(store, item)?;
        let plan = Plan::for_publication(instructions, name, publication, &content, store)?;
        let refers = plan.field_list.transforms().any(|id| instructions.transforms.has_links(id))
            || content.all().any(|(_, item)| item.kind == Kind::Xref);
        if !refers && let Ok(Some(inspected)) = inspect_in(&plan, edition, inspection, store) {
            return Ok(inspected);
        }
    }
    let content = Content::read(store)?;
    let plan = Plan::for_publication(instructions, name, publication, &content, store)?;
    inspect_in(&plan, edition, inspection, store)?.ok_or_else(Diagnostics::default)
}

/// Returns `None` if the listing needs items that were not read.
fn inspect_in(
    plan: &Plan,
    edition: &Edition,
    Inspection { item, stage, date, ranges }: Inspection,
    store: &Transaction,
) -> Result<Option<Inspected>, Diagnostics> {
    let (outline, locale) =
        (Outline::build(plan, &edition.base)?, Locale::new(plan, &edition.language, store)?);
    let outline = ranges.iter().fold(outline, |outline, range| outline.narrowed(plan, range));
    let (mut path, is_front) = path_to(plan, &outline, edition, item)?;
    if stage == Stage::Prices {
        let needs_more = path[path.len() - 1].kind == Kind::Section && !plan.content.is_whole;
        let prices = || crate::prices::of_listing(plan, path[path.len() - 1], edition, date, store);
        let inspected = |(xml, prices, problems)| Inspected { xml, events: Vec::new(), prices, problems };
        return Ok((!needs_more).then(prices).transpose()?.map(inspected));
    }
    let extraction = Extraction { is_front, ..Extraction::new(plan, &outline, &locale) };
    let mut log = StageLog { events: Some(Vec::new()), ..StageLog::default() };
    let own = path.last().map_or(NodeId::TOP, |node| node.id);
    let unit = path.iter().position(|node| node.kind != Kind::Section).unwrap_or(path.len() - 1);
    let mut listing = extraction.run_stages(path[unit], stage, &mut log);

    // From stage 6 on, a row has no listing of its own, so its table is shown.
    while stage >= Stage::Tables && path.pop_if(|node| node.is_row).is_some() {}
    let shown = path[path.len() - 1];
    if shown.kind == Kind::Section && stage >= Stage::Tables && !plan.content.is_whole {
        return Ok(None);
    }
    if path.len() <= unit {
        listing = extraction.run_stages(shown, stage, &mut log);
    }
    for step in path.iter().skip(unit + 1) {
        let Some(position) = listing.children.iter().position(|child| child.node.id == step.id) else {
            break;
        };
        listing = listing.children.swap_remove(position);
    }
    let xml = describe(&extraction, listing, stage, &mut log);
    let mut events = log.events.unwrap_or_default();
    events.retain(|event| event.node == own);
    let mut problems: Diagnostics =
        log.problems.into_iter().filter(|it| it.place.item.as_ref().is_none_or(|it| it == item)).collect();
    problems.sort_and_dedup();
    Ok(Some(Inspected { xml, events, prices: Vec::new(), problems }))
}

/// The nodes down to the item's first placement, of which there is at least one, and whether that is in the front
/// matter.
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
    let cause = plan.content.self_and_ancestors(number).find_map(|it| Some((it, outline.left_out.get(&it)?)));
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
    log: &mut StageLog,
) -> String {
    let mut out = tree::Builder::default();
    if stage < Stage::Tables {
        markup::listing(&mut out, extraction, &listing, &listing.facts, &listing.fields);
    } else if listing.kind() == Kind::Xref {
        let Some(reference) = xref::of_leaf(extraction, &listing, log) else { return String::new() };
        if stage == Stage::Retag {
            return retag::reference(extraction, &reference, log).own_text();
        }
        retag::write_reference(&mut out, extraction, &reference);
    } else {
        let (walk, node) =
            (OutlineWalk { extraction: *extraction, cache: None, progress: &|_| {} }, listing.node);
        let members = match node.kind {
            Kind::Section => walk.finish_section(node, &mut StageLog::default()).members,
            _ => take_members(extraction, &mut listing, log),
        };
        if stage == Stage::Retag {
            return retag::listing(extraction, &listing, &members, log).own_text();
        }
        retag::write_listing(&mut out, extraction, &listing, &members, true);
    }
    out.finish().map(with_children_on_lines).unwrap_or_default()
}

/// The element as XML, with each child on a line of its own.
fn with_children_on_lines(mut root: tree::Element) -> String {
    let line = |indent: &str| XMLNode::Text(format!("\n{indent}"));
    root.children =
        root.children.into_iter().flat_map(|child| [line("  "), child]).chain([line("")]).collect();
    tree::write(&root)
}
