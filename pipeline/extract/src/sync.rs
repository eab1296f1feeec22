//! Stage 1: brings a publication's stored outline in line with the content, and says what changed.

use std::collections::{BTreeMap, BTreeSet};

use compact_str::format_compact;
use galley_model::{Diagnostics, ItemId, Kind, NodeId, Sort, StoredNode, Text};
use galley_plan::Plan;
use galley_plan::outline::{Node, Outline};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::listing::xref::is_same_name;

#[derive(Clone, Debug, Default, Serialize)]
pub struct OutlineChanges {
    pub nodes: usize,
    pub added: Vec<OutlineChange>,
    pub moved: Vec<OutlineChange>,
    pub removed: Vec<OutlineChange>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct OutlineChange {
    pub item: ItemId,
    /// For a generated cross reference, the fact that it comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub xref: Option<Text>,
    /// The former parent. There is none for a new item, or for one that was at the top.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<ItemId>,
    /// The new parent. There is none for a removed item, or for one at the top.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<ItemId>,
}

/// The nodes to store: the outline before any base leaves something out, with its generated cross references.
pub fn outline_nodes(plan: &Plan) -> Result<Vec<StoredNode>, Diagnostics> {
    let outline = Outline::for_all_bases(plan)?;
    let mut nodes = Vec::new();
    let section = (outline.top_sort == Sort::Alphabetical).then_some(NodeId::TOP);
    outline.top.iter().for_each(|node| list(plan, node, NodeId::TOP, section, &mut nodes));
    Ok(nodes)
}

/// Appends a node and all beneath it. `section` is the nearest alphabetical section, which takes the cross
/// references.
fn list(plan: &Plan, node: &Node, parent: NodeId, section: Option<NodeId>, nodes: &mut Vec<StoredNode>) {
    let item = &plan.content.item(node.item).id;
    nodes.push(StoredNode { node: node.id, parent, item: item.clone(), xref: None });
    if let Some(section) =
        section.or(node.references_go_to).filter(|_| !node.is_repeat && node.kind != Kind::Xref)
    {
        for fact in referring_facts(plan, node) {
            let id = node.id.child("").child(&fact);
            nodes.push(StoredNode { node: id, parent: section, item: item.clone(), xref: Some(fact) });
        }
    }
    let section = if node.files_references() { Some(node.id) } else { section };
    node.children.iter().for_each(|child| list(plan, child, node.id, section, nodes));
}

/// The facts that make a cross reference in at least one language, as `synonym#1`.
fn referring_facts(plan: &Plan, node: &Node) -> BTreeSet<Text> {
    let kinds = &plan.publication.xrefs;
    if kinds.is_empty() {
        return BTreeSet::new();
    }
    let is_wanted = |kind: &str| kind == "name" || kinds.iter().any(|wanted| wanted == kind);
    let values = plan.content.facts(node.item).filter(|value| is_wanted(value.kind));
    let (names, others): (Vec<_>, Vec<_>) = values.partition(|value| value.kind == "name");
    let is_the_name = |text| !names.is_empty() && names.iter().all(|name| is_same_name(name.value, text));
    let referring = others.iter().filter(|value| !is_the_name(value.value));
    referring.map(|value| format_compact!("{}#{}", value.kind, value.seq)).collect()
}

/// Compares two stored outlines. An item has moved if it has lost one parent and gained another; the items beneath it
/// have not.
pub fn compare(old: &[StoredNode], new: &[StoredNode]) -> OutlineChanges {
    let mut changes = OutlineChanges { nodes: new.len(), ..OutlineChanges::default() };
    if old == new {
        return changes;
    }
    let (before, after) = (placements(old), placements(new));
    let mut parents: BTreeMap<_, (Vec<_>, Vec<_>)> = BTreeMap::new();
    for &(item, xref, parent) in before.difference(&after) {
        parents.entry((item, xref)).or_default().0.push(parent);
    }
    for &(item, xref, parent) in after.difference(&before) {
        parents.entry((item, xref)).or_default().1.push(parent);
    }
    for ((item, xref), (mut lost, mut gained)) in parents {
        lost.sort();
        gained.sort();
        for index in 0..lost.len().max(gained.len()) {
            let (from, to) = (lost.get(index), gained.get(index));
            let list = match (from, to) {
                (Some(_), Some(_)) => &mut changes.moved,
                (Some(_), None) => &mut changes.removed,
                _ => &mut changes.added,
            };
            let [from, to] = [from, to].map(|parent| parent.copied().flatten().cloned());
            list.push(OutlineChange { item: item.clone(), xref: xref.cloned(), from, to });
        }
    }
    changes
}

/// Each node as its item, its fact if it is a cross reference, and its parent's item.
fn placements(nodes: &[StoredNode]) -> FxHashSet<(&ItemId, Option<&Text>, Option<&ItemId>)> {
    let items: FxHashMap<_, _> = nodes.iter().map(|node| (node.node, &node.item)).collect();
    nodes.iter().map(|node| (&node.item, node.xref.as_ref(), items.get(&node.parent).copied())).collect()
}
