//! Builds an outline from the root downwards, leaving out what a base does not print.
//!
//! `galley_outline` says which items stand under each placement, and how. Each subtree reports whether it had products
//! and whether any are left, so that a section which loses them all is left out too. After a change to the rows, the
//! subtrees that it cannot have affected are taken over from the earlier outline.

use std::sync::Arc;

use galley_model::{BaseName, Country, Diagnostic, Diagnostics, ItemId, Kind, NodeId, Sku, Sort, limits};
use galley_outline::{Layout, Origin, Rows, Setup, Standing};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rows::{find, widgets};
use super::{FRONT_PARTS, LeftOut, Node, Outline, TableUse, tabulate};
use crate::content::{Content, ItemIndex};
use crate::{Plan, check_widgets, suggest};

/// Placements inside placements multiply, so a few rows could otherwise fill the memory. An outline may have this many
/// nodes for each item, within the bounds that follow.
const NODES_PER_ITEM: usize = 20;
const LOWEST_NODE_LIMIT: usize = 200_000;
const HIGHEST_NODE_LIMIT: usize = 20_000_000;

struct OutlineBuilder<'a> {
    plan: &'a Plan<'a>,
    content: &'a Content,
    countries: &'a [Country],
    layout: Layout<'a>,
    /// The items whose nodes cannot be taken over from an earlier outline.
    affected: FxHashSet<ItemIndex>,
    /// The items above the one that is being built.
    path: Vec<ItemIndex>,
    nodes: usize,
    is_too_large: bool,
    left_out: FxHashMap<ItemIndex, LeftOut>,
    problems: Diagnostics,
}

/// What a node gets from the one above it.
#[derive(Clone, Copy)]
struct Above {
    id: NodeId,
    is_placed: bool,
    has_table: bool,
}

impl Above {
    fn top(id: NodeId) -> Self {
        Self { id, is_placed: false, has_table: false }
    }
}

/// What became of the products in a subtree. The greatest value among the children holds for their parent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ProductsLeft {
    NeverAny,
    AllLost,
    Some,
}

impl Outline {
    pub fn build(plan: &Plan, base: &BaseName) -> Result<Self, Diagnostics> {
        Self::build_for(plan, &plan.rows(), base, None)
    }

    /// The outline without the restrictions and rows of any base.
    pub fn for_all_bases(plan: &Plan) -> Result<Self, Diagnostics> {
        Self::build(plan, &BaseName::new(""))
    }

    /// `earlier` is an outline of the same content and base, with the rows that it was built from.
    pub fn build_for(
        plan: &Plan,
        rows: &Rows,
        base: &BaseName,
        earlier: Option<(Self, &Rows)>,
    ) -> Result<Self, Diagnostics> {
        let (mut builder, content, mut old) =
            (OutlineBuilder::new(plan, rows, base), plan.content, Vec::new());
        builder.problems = plan.check_rows(base);
        // A narrowed outline lacks nodes that no row has left out.
        if let Some((outline, earlier_rows)) = earlier.filter(|_| plan.selections.only.is_none()) {
            builder.affected = rows.affected_since(earlier_rows, plan);
            (old, builder.left_out) = (outline.top, outline.left_out);
            builder.left_out.retain(|item, _| !builder.affected.contains(item));
        }
        let roots = builder.roots();
        let mut top = builder.build_nodes(&roots, Above::top(NodeId::TOP), old).0;
        let mut fronts = Vec::new();
        for edition in plan.editions.iter().filter(|edition| edition.base == *base && content.is_whole) {
            let items = [&edition.cover, &edition.intro, &edition.back];
            let parts = [0, 1, 2].map(|n| builder.front(edition.name.as_str(), FRONT_PARTS[n], items[n]));
            fronts.push((edition.name.clone(), parts));
        }
        builder.problems.sort_and_dedup();
        builder.problems.or(())?;

        let first = choose_first_placements(&mut top, content.len());
        let is_numbered = |node: &Node| node.kind == Kind::Section && node.seq.is_some();
        let is_manual = plan.publication.root.is_some() || top.iter().all(is_numbered);
        let top_sort = if is_manual { Sort::Manual } else { Sort::Alphabetical };
        let mut outline =
            Self { top, top_sort, fronts, first, left_out: builder.left_out, ..Self::empty(base) };
        if let Some(range) = &plan.selections.only {
            return Ok(outline.narrowed(plan, range));
        }
        outline.file_references(plan);
        Ok(outline)
    }

    /// Builds one placement by itself, as if all above it printed. If it is left out, this gives the reason.
    pub fn try_placement(
        plan: &Plan,
        rows: &Rows,
        base: &BaseName,
        above: &[ItemIndex],
        item: ItemIndex,
    ) -> Result<Node, Option<LeftOut>> {
        let mut builder = OutlineBuilder { path: above.to_vec(), ..OutlineBuilder::new(plan, rows, base) };
        let node = builder.build_node(item, Above::top(NodeId::TOP), None).0;
        node.ok_or_else(|| builder.left_out.get(&item).copied())
    }
}

impl<'a> OutlineBuilder<'a> {
    fn new(plan: &'a Plan<'a>, rows: &'a Rows, base: &'a BaseName) -> Self {
        let countries = plan.publication.bases.get(base).map_or(&[][..], |base| &base.countries);
        let (content, layout) = (plan.content, Layout::new(rows, plan, base));
        let (affected, path, nodes, is_too_large, left_out, problems) = Default::default();
        Self { plan, content, countries, layout, affected, path, nodes, is_too_large, left_out, problems }
    }

    fn roots(&mut self) -> Vec<ItemIndex> {
        match &self.plan.publication.root {
            // With only some items read, a missing root means that they are not beneath it.
            Some(root) if self.content.is_whole => {
                self.named_in_settings(&["root"], std::slice::from_ref(root))
            }
            _ => self.plan.tops(),
        }
    }

    fn front(&mut self, edition: &str, part: &str, items: &[ItemId]) -> Vec<Node> {
        let items = self.named_in_settings(&["editions", edition, part], items);
        let items: indexmap::IndexSet<_> = items.into_iter().collect();
        self.build_nodes(&Vec::from_iter(items), Above::top(NodeId::TOP.child("").child(part)), Vec::new()).0
    }

    fn named_in_settings(&mut self, key: &[&str], items: &[ItemId]) -> Vec<ItemIndex> {
        let found = items.iter().map(|item| {
            let path = [key, &[item.as_str()]].concat();
            find(self.content, item.as_str()).map_err(|problem| self.plan.locate(problem, &path))
        });
        found.collect::<Vec<_>>().into_iter().filter_map(|found| self.problems.keep(found)).collect()
    }

    /// `old` has the nodes that stood here in an earlier outline, in the order of `items`.
    fn build_nodes(
        &mut self,
        items: &[ItemIndex],
        above: Above,
        old: Vec<Node>,
    ) -> (Vec<Node>, ProductsLeft) {
        let (mut nodes, mut products) = (Vec::with_capacity(items.len()), ProductsLeft::NeverAny);
        let mut old = old.into_iter().peekable();
        for &item in items {
            while old.next_if(|node| node.item < item).is_some() {}
            let (node, beneath) = match old.next_if(|node| node.item == item) {
                // What a filter finds can change without a row of its own.
                Some(node) if !self.affected.contains(&item) && self.is_at_home(item) => self.take_over(node),
                other => self.build_node(item, above, other),
            };
            nodes.extend(node);
            products = products.max(beneath);
        }
        (nodes, products)
    }

    fn is_at_home(&self, item: ItemIndex) -> bool {
        self.content.self_and_ancestors(item).nth(1).as_ref() == self.path.last()
    }

    fn take_over(&mut self, node: Node) -> (Option<Node>, ProductsLeft) {
        let mut products = ProductsLeft::NeverAny;
        node.visit(&mut |node| {
            self.nodes += 1;
            if node.kind == Kind::Product {
                products = ProductsLeft::Some;
            }
        });
        (Some(node), products)
    }

    fn build_node(
        &mut self,
        number: ItemIndex,
        above: Above,
        old: Option<Node>,
    ) -> (Option<Node>, ProductsLeft) {
        let (content, state) = (self.content, self.layout.state(&self.path, number));
        let (item, kind) = (content.item(number), state.kind);
        let is_unwanted_find = state.standing == Standing::TakenOut && state.origin == Origin::Select;
        if self.is_too_large || is_unwanted_find || state.standing == Standing::Absent {
            return (None, ProductsLeft::NeverAny);
        }
        if state.standing != Standing::Here || self.plan.is_off_sale(number) {
            let why =
                if state.standing == Standing::Here { LeftOut::Discontinued } else { LeftOut::Excluded };
            let had_products = kind != Kind::Xref && self.has_products(number);
            return self.leave_out(number, why, had_products);
        }
        if let Err(problem) = self.check_cycle_and_size(number, kind) {
            self.report(problem, number);
            return (None, ProductsLeft::NeverAny);
        }

        let mut node = Node::detached(above.id.child(item.id.as_str()), number, kind);
        let has_other_parent = state.origin != Origin::Home;
        (node.seq, node.sort) = (state.setup.seq, state.setup.sort);
        node.is_placed = above.is_placed || has_other_parent;
        if has_other_parent || (self.path.is_empty() && kind <= Kind::Product) {
            node.absent_ancestors =
                content.self_and_ancestors(number).skip(1).filter(|it| !self.path.contains(it)).collect();
        }
        let is_restricted = self.in_every_country(|country| content.is_restricted(number, country));
        if kind.is_leaf() {
            node.dropped_skus = self.unsold_skus(number);
            let dropped = node.dropped_skus.len();
            if is_restricted || (dropped > 0 && dropped == content.packages(number).len()) {
                let is_off_sale = dropped > 0
                    && content.packages(number).iter().all(|it| self.plan.is_package_off_sale(it));
                let why = if is_off_sale { LeftOut::Discontinued } else { LeftOut::Restricted };
                return self.leave_out(number, why, kind == Kind::Product);
            }
            return (
                Some(node),
                if kind == Kind::Product { ProductsLeft::Some } else { ProductsLeft::NeverAny },
            );
        }

        node.table =
            self.table(&state.setup).map_err(|problem| self.report(problem, number)).unwrap_or_default();
        let products = self.build_children(&mut node, above, old.filter(|_| !state.is_found));
        let emptied = if is_restricted { LeftOut::Restricted } else { LeftOut::Emptied };
        match products {
            ProductsLeft::AllLost => self.leave_out(number, emptied, true),
            ProductsLeft::NeverAny if state.setup.filter.is_some() && !self.has_placed_children(&node) => {
                self.leave_out(number, emptied, true)
            }
            ProductsLeft::NeverAny if is_restricted => self.leave_out(number, LeftOut::Restricted, false),
            _ => (Some(node), products),
        }
    }

    fn build_children(&mut self, node: &mut Node, above: Above, old: Option<Node>) -> ProductsLeft {
        let has_table = above.has_table || node.table.is_some();
        // Whether a node is a row depends on its siblings, so nothing beneath a table is taken over.
        let old =
            old.filter(|old| !has_table && old.table.is_none()).map_or_else(Vec::new, |old| old.children);
        self.path.push(node.item);
        let items = self.layout.candidates(&self.path);
        let (children, products) =
            self.build_nodes(&items, Above { id: node.id, is_placed: node.is_placed, has_table }, old);
        self.path.pop();
        node.children = children;
        if has_table && !above.has_table {
            tabulate::assign(node, None);
        }
        products
    }

    fn report(&mut self, problem: Diagnostic, item: ItemIndex) {
        self.problems
            .push(problem.at(self.layout.origin(&self.path, item)).for_item(&self.content.item(item).id));
    }

    fn leave_out(
        &mut self,
        item: ItemIndex,
        why: LeftOut,
        had_products: bool,
    ) -> (Option<Node>, ProductsLeft) {
        self.left_out.insert(item, why);
        (None, if had_products { ProductsLeft::AllLost } else { ProductsLeft::NeverAny })
    }

    /// Whether an outline row has placed one of the node's children there.
    fn has_placed_children(&self, node: &Node) -> bool {
        let lives_here = |child: &Node| self.content.self_and_ancestors(child.item).nth(1) == Some(node.item);
        !node.children.iter().all(lives_here)
    }

    fn has_products(&mut self, item: ItemIndex) -> bool {
        let content = self.content;
        if content.item(item).kind.is_leaf() {
            return content.item(item).kind == Kind::Product;
        }
        self.path.push(item);
        let has_products =
            self.layout.candidates(&self.path).into_iter().any(|child| match self.is_at_home(child) {
                true => self.has_products(child),
                false => {
                    content.item(child).kind == Kind::Product
                        && matches!(
                            self.layout.state(&self.path, child).standing,
                            Standing::Here | Standing::Excluded
                        )
                }
            });
        self.path.pop();
        has_products
    }

    /// Whether the base has countries, and the condition holds in each.
    fn in_every_country(&self, holds: impl Fn(&Country) -> bool) -> bool {
        !self.countries.is_empty() && self.countries.iter().all(holds)
    }

    fn unsold_skus(&self, item: ItemIndex) -> Vec<Sku> {
        let is_restricted = |sku| {
            self.content.has_restricted_skus()
                && self.in_every_country(|it| self.content.is_sku_restricted(item, sku, it))
        };
        let packages = self.content.packages(item).iter();
        let unsold = packages.filter(|it| self.plan.is_package_off_sale(it) || is_restricted(&it.sku));
        unsold.map(|package| package.sku.clone()).collect()
    }

    fn check_cycle_and_size(&mut self, item: ItemIndex, kind: Kind) -> Result<(), Diagnostic> {
        if kind != Kind::Xref && self.path.contains(&item) {
            let remedy = "remove the row, or set its `as` to `xref`";
            return Err(Diagnostic::error("invalid-placement", "an item is placed beneath itself", remedy));
        }
        let most_nodes = (NODES_PER_ITEM * self.content.len()).clamp(LOWEST_NODE_LIMIT, HIGHEST_NODE_LIMIT);
        self.nodes += 1;
        self.is_too_large = self.path.len() >= limits::OUTLINE_DEPTH || self.nodes > most_nodes;
        if self.is_too_large {
            let message =
                format!("the outline has over {} levels or {most_nodes} nodes", limits::OUTLINE_DEPTH);
            return Err(Diagnostic::error(
                "outline-too-large",
                message,
                "place fewer sections inside each other",
            ));
        }
        Ok(())
    }

    fn table(&self, setup: &Setup) -> Result<Option<Arc<TableUse>>, Diagnostic> {
        let types = &self.plan.settings.tables;
        // `check_rows` reports widgets that cannot be read.
        let own = widgets(setup.widgets.as_deref()).unwrap_or_default();
        let Some(name) = &setup.table else {
            let message = "the row has widgets, but its item has no table type";
            return own.map_or(Ok(None), |_| {
                Err(Diagnostic::error("invalid-widget", message, "set `table` as well"))
            });
        };
        let Some(table) = types.get(name) else {
            let otherwise = format!("add `[tables.{name}]` to galley.toml");
            let remedy = suggest(name.as_str(), types.keys().map(|name| name.as_str()), &otherwise);
            return Err(Diagnostic::error(
                "unknown-table-type",
                format!("there is no table type `{name}`"),
                remedy,
            ));
        };
        own.as_ref().map(|widgets| check_widgets(table, widgets, self.content)).transpose()?;
        Ok(Some(Arc::new(TableUse {
            name: name.clone(),
            widgets: own.unwrap_or_else(|| table.widgets.clone()),
        })))
    }
}

/// Chooses the placement to which references lead: the one under the item's own parent, or else the first by the ids
/// on its path.
pub(super) fn choose_first_placements(top: &mut [Node], items: usize) -> Vec<Option<NodeId>> {
    fn mark_first(nodes: &mut [Node], is_placed: bool, first: &mut [Option<NodeId>]) {
        for node in nodes {
            // This depends on the first placements, and the node may come from an earlier outline.
            node.references_go_to = None;
            if node.is_placed == is_placed && node.kind != Kind::Xref {
                node.is_repeat = *first[node.item.index()].get_or_insert(node.id) != node.id;
            }
            mark_first(&mut node.children, is_placed, first);
        }
    }
    let mut first = vec![None; items];
    mark_first(top, false, &mut first);
    mark_first(top, true, &mut first);
    first
}
