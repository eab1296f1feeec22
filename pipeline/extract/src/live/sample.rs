//! A bounded part of a catalog, on which a design can be tried quickly however large the catalog is.
//!
//! The outline is cut down to a run of listings in the order of print, with the sections around them. That small
//! outline then goes through the same walk as a build's.

use std::sync::Arc;

use galley_model::{Date, Diagnostic, Diagnostics, ItemId, Kind, Sort, TableName};
use galley_plan::content::ItemIndex;
use galley_plan::outline::{Node, TableUse, tabulate};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{View, inspect};
use crate::assemble::AssembledFile;
use crate::assemble::walk::OutlineWalk;
use crate::extraction::Extraction;
use crate::log::{Stage, StageLog};
use crate::prices::PrintedSkus;
use crate::retag;

/// A listing is cut short after this many nodes beneath it.
const MAX_NODES_OF_A_LISTING: usize = 200;
/// This many rows of a table take about the room of one listing.
const ROWS_PER_LISTING: usize = 8;
/// A check takes about this many listings, evenly spread over the catalog.
const CHECKED_LISTINGS: usize = 400;
/// A check also takes this many listings for each type of fact that is required.
const CHECKED_FOR_EACH_REQUIRED_TYPE: usize = 25;

pub struct SampleRequest<'r> {
    /// The item to start at. By default, the sample starts where the catalog does.
    pub start: Option<&'r ItemId>,
    /// A table type to show. The sample starts at its first use. One that is not used is tried on the sample.
    pub table: Option<&'r TableName>,
    /// About how many listings to take.
    pub listings: usize,
    /// The day on which the prices are valid.
    pub date: Date,
}

/// The files that stage 10 reads.
pub struct Sample {
    pub catalog: Vec<u8>,
    /// The front matter, which has only the cover.
    pub front: Vec<u8>,
    /// The edition's price file, followed by those of the editions that share its pages.
    pub prices: Vec<Vec<u8>>,
    pub tabs: Vec<u8>,
    pub problems: Diagnostics,
}

impl<'a> View<'a> {
    pub fn sample(&mut self, request: &SampleRequest) -> Result<Sample, Diagnostics> {
        self.cached.problems.clone().or(())?;
        let top = self.sampled_nodes(request)?;
        let outline = &self.cached.outline;
        let fronts = outline.fronts.iter().filter(|(name, _)| *name == self.edition.name);
        let cover = Vec::from_iter(fronts.flat_map(|(_, parts)| &parts[0]).map(shortened));

        let mut log = StageLog::default();
        let catalog = self.catalog_of(&top, &mut log)?;
        let front = self.front_of(&cover, &mut log)?;

        let (mut nodes, mut problems) = (Vec::new(), log.problems);
        top.iter().chain(&cover).for_each(|node| node.visit(&mut |node| nodes.push(node)));
        let (prices, tabs) =
            self.prices(&PrintedSkus::of_nodes(self.plan, &nodes), request.date, &mut problems)?;
        problems.extend(self.plan.warnings.iter().cloned());
        Ok(Sample { catalog, front, prices, tabs, problems })
    }

    /// What a build would report about the outline, and about a bounded choice of listings from all over it.
    pub fn spot_check(&self) -> Diagnostics {
        let (mut units, mut problems) = (Vec::new(), self.cached.problems.clone());
        collect_units(&self.cached.outline.top, &mut units);
        let step = units.len().div_ceil(CHECKED_LISTINGS);
        let mut seen: FxHashMap<&str, usize> = FxHashMap::default();
        let mut is_chosen = |&(position, unit): &(usize, &Node)| {
            let mut is_wanted = position % step == 0;
            for kind in self.required_types_in(unit) {
                let count = seen.entry(kind).or_default();
                *count += 1;
                is_wanted |= *count <= CHECKED_FOR_EACH_REQUIRED_TYPE;
            }
            is_wanted
        };
        let chosen = Vec::from_iter(units.into_iter().enumerate().filter(|unit| is_chosen(unit)));
        let extraction = self.extraction();
        let found = chosen.par_iter().flat_map_iter(|(_, unit)| {
            let mut log = StageLog::default();
            extraction.run_stages(unit, Stage::Tables, &mut log);
            log.problems
        });
        problems.extend(found.collect::<Vec<_>>());
        problems
    }

    /// The required types of the facts of a section itself, or of any other node and all beneath it.
    fn required_types_in(&self, unit: &Node) -> Vec<&'a str> {
        let (plan, mut items) = (self.plan, vec![unit.item]);
        if unit.kind != Kind::Section {
            unit.visit(&mut |node| items.push(node.item));
        }
        let kinds = items.into_iter().flat_map(|item| plan.content.facts(item)).map(|fact| fact.kind);
        let mut required = Vec::from_iter(kinds.filter(|kind| plan.required(*kind).is_some()));
        required.sort_unstable();
        required.dedup();
        required
    }

    fn sampled_nodes(&mut self, request: &SampleRequest) -> Result<Vec<Node>, Diagnostics> {
        let top = &self.cached.outline.top;
        let is_in_table =
            |node: &Node| node.is_row && node.table.as_ref().map(|it| &it.name) == request.table;
        let first_use = if request.table.is_some() { Node::path_to(top, &is_in_table) } else { Vec::new() };
        let unused_table = request.table.filter(|_| first_use.is_empty());
        let start = match request.start.filter(|_| first_use.is_empty()) {
            Some(item) => {
                let (path, is_front) = inspect::path_to(self.plan, &self.cached.outline, self.edition, item)?;
                if is_front { Vec::new() } else { path }
            }
            None => first_use,
        };
        let mut nodes = self.take_run(&[], top, &start, &mut (request.listings * ROWS_PER_LISTING));
        if let Some((name, kind)) =
            unused_table.and_then(|name| self.plan.settings.tables.get_key_value(name))
        {
            let table = Arc::new(TableUse { name: name.clone(), widgets: kind.widgets.clone() });
            for node in &mut nodes {
                clear_tables(node);
                tabulate::assign(node, Some(&table));
            }
        }
        Ok(nodes)
    }

    /// Copies `nodes` in the order of print, from the path `start` on, until `room` is used up. It counts in rows.
    fn take_run(
        &mut self,
        above: &[ItemIndex],
        nodes: &'a [Node],
        mut start: &[&Node],
        room: &mut usize,
    ) -> Vec<Node> {
        let in_order = self.in_print_order(above, nodes).into_iter();
        let (first, mut taken) = (start.first().map(|node| node.id), Vec::new());
        for node in in_order.skip_while(|node| first.is_some_and(|first| node.id != first)) {
            if *room == 0 {
                break;
            }
            let (copy, rows) = if node.kind == Kind::Section {
                let (path, beneath) = ([above, &[node.item]].concat(), start.get(1..).unwrap_or_default());
                (with_children(node, self.take_run(&path, &node.children, beneath, room)), 1)
            } else {
                (shortened(node), if node.is_row { node.size() } else { ROWS_PER_LISTING + node.size() / 4 })
            };
            (start, *room) = (&[], room.saturating_sub(rows));
            taken.push(copy);
        }
        taken
    }

    /// Sorts `nodes`, which are the children of the last of the items `above` them.
    pub(super) fn in_print_order(&mut self, above: &[ItemIndex], nodes: &'a [Node]) -> Vec<&'a Node> {
        let by_item: FxHashMap<_, _> = nodes.iter().map(|node| (node.item, node)).collect();
        let items = self.ordered(above);
        items.into_iter().filter_map(|item| by_item.get(&item).copied()).collect()
    }

    fn catalog_of(&self, top: &[Node], log: &mut StageLog) -> Result<Vec<u8>, Diagnostic> {
        let extraction = self.extraction();
        let walk = OutlineWalk { extraction, cache: None, progress: &|_| {} };
        let members = walk.finish_children(top, self.cached.outline.top_sort, log).members;
        self.bytes_of(retag::catalog(&extraction, &members, log))
    }

    fn front_of(&self, cover: &[Node], log: &mut StageLog) -> Result<Vec<u8>, Diagnostic> {
        let extraction = Extraction { is_front: true, ..self.extraction() };
        let walk = OutlineWalk { extraction, cache: None, progress: &|_| {} };
        let members = cover.chunks(1).flat_map(|node| walk.finish_children(node, Sort::Manual, log).members);
        let parts = [members.collect(), Vec::new(), Vec::new()];
        self.bytes_of(retag::front(&extraction, self.edition, parts, log))
    }

    fn bytes_of(&self, root: retag::Root) -> Result<Vec<u8>, Diagnostic> {
        let mut bytes = Vec::new();
        AssembledFile::excerpt(root).write(&self.plan.instructions.style, &mut bytes, "the preview")?;
        Ok(bytes)
    }
}

/// Lists the sections, and the children of sections. The stages take each of them by itself.
fn collect_units<'n>(nodes: &'n [Node], units: &mut Vec<&'n Node>) {
    for node in nodes {
        units.push(node);
        if node.kind == Kind::Section {
            collect_units(&node.children, units);
        }
    }
}

/// Copies a node with the first nodes beneath it.
fn shortened(node: &Node) -> Node {
    fn copy(node: &Node, left: &mut usize) -> Node {
        let children = node.children.iter().map_while(|child| {
            *left = left.checked_sub(1)?;
            Some(copy(child, left))
        });
        with_children(node, children.collect())
    }
    let mut left = MAX_NODES_OF_A_LISTING;
    copy(node, &mut left)
}

fn with_children(node: &Node, children: Vec<Node>) -> Node {
    Node {
        table: node.table.clone(),
        absent_ancestors: node.absent_ancestors.clone(),
        dropped_skus: node.dropped_skus.clone(),
        children,
        ..*node
    }
}

fn clear_tables(node: &mut Node) {
    (node.table, node.is_row) = (None, false);
    node.children.iter_mut().for_each(clear_tables);
}
