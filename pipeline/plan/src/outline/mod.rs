//! A publication's outline for one base: the tree of placements that print. It is the same in every language.

mod build;
mod only;
mod references;
mod rows;
mod select;
pub mod tabulate;

use std::sync::Arc;

use galley_model::settings::Widget;
use galley_model::{BaseName, Decimal, EditionName, Kind, NodeId, Sku, Sort, TableName};
use rustc_hash::FxHashMap;

use crate::content::ItemIndex;

pub use only::Range;
pub use rows::{check_holds, find};
pub use select::Selections;

#[derive(Clone)]
pub struct Outline {
    pub base: BaseName,
    pub top: Vec<Node>,
    pub top_sort: Sort,
    /// The cover, introduction and back pages of each edition of the base.
    pub fronts: Vec<(EditionName, [Vec<Node>; 3])>,
    /// For each item, the placement to which references lead.
    first: Vec<Option<NodeId>>,
    pub left_out: FxHashMap<ItemIndex, LeftOut>,
    /// For each section, the paths to the listings elsewhere that have a node with it as `references_go_to`.
    referring: FxHashMap<NodeId, Vec<Vec<ItemIndex>>>,
}

/// The names of the three parts of an edition's front matter.
pub const FRONT_PARTS: [&str; 3] = ["cover", "intro", "back"];

/// One placement of an item.
#[derive(Clone, Debug, Hash)]
pub struct Node {
    pub id: NodeId,
    pub item: ItemIndex,
    /// The item's kind, or `Xref` for a placement that prints as a cross reference.
    pub kind: Kind,
    pub seq: Option<Decimal>,
    pub sort: Sort,
    /// For a row, the table that it is in. For any other node, the table that its children are rows of.
    pub table: Option<Arc<TableUse>>,
    pub is_row: bool,
    /// Whether an outline row placed this node, or one above it, here.
    pub is_placed: bool,
    /// Whether references and indexes lead to another placement of the item.
    pub is_repeat: bool,
    /// The section that takes the node's cross references, if there is no alphabetical one above the node.
    pub references_go_to: Option<NodeId>,
    /// The item's ancestors that are not above this placement, nearest first.
    pub absent_ancestors: Vec<ItemIndex>,
    /// The packages that are not on sale, not in the range, or that no country of the base may buy.
    pub dropped_skus: Vec<Sku>,
    /// The children, sorted by item id. Each extraction sorts them again for its language.
    pub children: Vec<Node>,
}

/// A table type with the widgets that apply at one place in the outline.
#[derive(Debug, Hash)]
pub struct TableUse {
    pub name: TableName,
    pub widgets: Vec<Widget>,
}

/// Why an item is left out of the outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeftOut {
    Discontinued,
    Restricted,
    Excluded,
    Emptied,
    OutsideRange,
}

impl LeftOut {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Discontinued => "is not on sale",
            Self::Restricted => "is restricted in every country of the base",
            Self::Excluded => "is excluded by an outline row",
            Self::Emptied => "has no product left",
            Self::OutsideRange => "is not in the range that `only` or an assortment keeps",
        }
    }
}

impl Outline {
    /// An outline without nodes, to use when the real one cannot be built.
    pub fn empty(base: &BaseName) -> Self {
        let (top, top_sort, fronts, first, left_out, referring) = Default::default();
        Self { base: base.clone(), top, top_sort, fronts, first, left_out, referring }
    }

    pub fn first_placement(&self, item: ItemIndex) -> Option<NodeId> {
        *self.first.get(item.index())?
    }

    /// The nodes on a path of items, as far down as they print.
    pub fn nodes_on(&self, path: &[ItemIndex]) -> Vec<&Node> {
        let mut level = &self.top;
        let step = |item: &ItemIndex| {
            let node = &level[level.binary_search_by_key(item, |node| node.item).ok()?];
            level = &node.children;
            Some(node)
        };
        path.iter().map_while(step).collect()
    }

    pub fn node_at(&self, path: &[ItemIndex]) -> Option<&Node> {
        self.nodes_on(path).get(path.len().checked_sub(1)?).copied()
    }

    /// The number of nodes in the catalog, without front matter.
    pub fn size(&self) -> usize {
        self.top.iter().map(Node::size).sum()
    }

    /// Visits every node of the catalog and of the front matter.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        let fronts = self.fronts.iter().flat_map(|(_, parts)| parts).flatten();
        self.top.iter().chain(fronts).for_each(|node| node.visit(visit));
    }
}

impl Node {
    /// The path from one of `nodes` down to the first node that `is_wanted`. It is empty if there is no such node.
    pub fn path_to<'a>(nodes: &'a [Self], is_wanted: &impl Fn(&Self) -> bool) -> Vec<&'a Self> {
        let through = |node: &'a Self| {
            let beneath = if is_wanted(node) { Vec::new() } else { Self::path_to(&node.children, is_wanted) };
            (is_wanted(node) || !beneath.is_empty()).then(|| [vec![node], beneath].concat())
        };
        nodes.iter().find_map(through).unwrap_or_default()
    }

    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        visit(self);
        self.children.iter().for_each(|child| child.visit(visit));
    }

    pub fn size(&self) -> usize {
        1 + self.children.iter().map(Self::size).sum::<usize>()
    }

    /// A node that stands for an item outside any outline.
    pub fn detached(id: NodeId, item: ItemIndex, kind: Kind) -> Self {
        Self {
            id,
            item,
            kind,
            seq: None,
            sort: Sort::default(),
            table: None,
            is_row: false,
            is_placed: false,
            is_repeat: false,
            references_go_to: None,
            absent_ancestors: Vec::new(),
            dropped_skus: Vec::new(),
            children: Vec::new(),
        }
    }
}
