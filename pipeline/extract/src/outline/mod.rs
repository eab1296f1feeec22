//! A publication's outline, cut for one base. It is the same in every language.

mod grow;
mod rows;
mod select;
mod tabulate;

use std::sync::Arc;

use galley_model::settings::Widget;
use galley_model::{BaseName, Decimal, EditionName, Kind, NodeId, Sku, Sort, TableName};
use rustc_hash::FxHashMap;

use crate::content::ItemNo;

pub use rows::{Rows, find};
pub use select::Selections;

pub struct Outline {
    pub(crate) base: BaseName,
    pub(crate) top: Vec<Node>,
    pub(crate) top_sort: Sort,
    /// The cover, introduction and back pages of each edition of the base.
    pub(crate) fronts: Vec<(EditionName, [Vec<Node>; 3])>,
    /// Where references to each item lead.
    first: Vec<Option<NodeId>>,
    pub(crate) left_out: FxHashMap<ItemNo, LeftOut>,
}

/// The names of the three parts of an edition's front matter.
pub const FRONT_PARTS: [&str; 3] = ["cover", "intro", "back"];

/// One placement of an item.
#[derive(Debug, Hash)]
pub struct Node {
    pub id: NodeId,
    pub item: ItemNo,
    /// The item's, or `Xref` for a placement that prints as a cross reference.
    pub kind: Kind,
    pub seq: Option<Decimal>,
    pub sort: Sort,
    /// For a row, the table that it is in. For any other node, the table that its children are rows of.
    pub table: Option<Arc<TableUse>>,
    pub is_row: bool,
    /// An outline row put it, or a node above it, here.
    pub is_placed: bool,
    /// References and indexes lead to another placement.
    pub is_repeat: bool,
    /// Those above it at home, nearest first, that are not above it here.
    pub left_behind: Vec<ItemNo>,
    /// Packages that are not on sale, or that no country of the base may buy.
    pub dropped_skus: Vec<Sku>,
    /// By item id. Each extraction sorts them for its language.
    pub children: Vec<Node>,
}

#[derive(Debug, Hash)]
pub struct TableUse {
    pub name: TableName,
    pub widgets: Vec<Widget>,
}

/// Why an item has lost a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeftOut {
    Discontinued,
    Restricted,
    Excluded,
    Emptied,
}

impl LeftOut {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Discontinued => "is not on sale",
            Self::Restricted => "is restricted in every country of the base",
            Self::Excluded => "is excluded by an outline row",
            Self::Emptied => "has no product left",
        }
    }
}

impl Outline {
    /// Stands in for one that cannot be grown.
    pub(crate) fn empty(base: &BaseName, items: usize) -> Self {
        let (top, top_sort, fronts, left_out) = Default::default();
        Self { base: base.clone(), top, top_sort, fronts, first: vec![None; items], left_out }
    }

    pub(crate) fn first_placement(&self, item: ItemNo) -> Option<NodeId> {
        self.first[item.index()]
    }

    /// The nodes of the catalog, without front matter.
    pub fn size(&self) -> usize {
        self.top.iter().map(Node::size).sum()
    }

    /// Visits every node of the catalog and of the front matter.
    pub(crate) fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        let fronts = self.fronts.iter().flat_map(|(_, parts)| parts).flatten();
        self.top.iter().chain(fronts).for_each(|node| node.visit(visit));
    }
}

impl Node {
    /// The nodes from one of `nodes` down to the first that `is_wanted`; none when there is no such node.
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
    pub fn alone(id: NodeId, item: ItemNo, kind: Kind) -> Self {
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
            left_behind: Vec::new(),
            dropped_skus: Vec::new(),
            children: Vec::new(),
        }
    }
}
