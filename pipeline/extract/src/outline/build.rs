//! Builds an outline from the root downwards, leaving out what a base does not print.
//!
//! An item's children are its own and those that outline rows place under it. Each subtree reports whether it had
//! products and whether any are left, so that a section which loses them all is left out too.

use std::sync::Arc;

use galley_model::{
    BaseName, Country, Diagnostic, Diagnostics, ItemId, Kind, NodeId, PlaceAs, Sku, Sort, limits,
};
use rustc_hash::FxHashMap;

use super::rows::{MergedRows, PlacementChange, find};
use super::{FRONT_PARTS, LeftOut, Node, Outline, TableUse, tabulate};
use crate::content::{Content, ItemIndex};
use crate::plan::{Plan, check_widgets, suggest};

/// Placements inside placements multiply, so a few rows could otherwise fill the memory.
const MAX_NODES: usize = 20_000_000;

struct OutlineBuilder<'a> {
    plan: &'a Plan<'a>,
    content: &'a Content,
    countries: &'a [Country],
    rows: MergedRows,
    /// The items above the one that is being built.
    path: Vec<ItemIndex>,
    nodes: usize,
    left_out: FxHashMap<ItemIndex, LeftOut>,
    problems: Diagnostics,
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
        let countries = plan.publication.bases.get(base).map_or(&[][..], |base| &base.countries);
        Self::build_for(plan, base, countries)
    }

    /// The outline without the restrictions and rows of any base.
    pub(crate) fn for_all_bases(plan: &Plan) -> Result<Self, Diagnostics> {
        Self::build_for(plan, &BaseName::new(""), &[])
    }

    fn build_for(plan: &Plan, base: &BaseName, countries: &[Country]) -> Result<Self, Diagnostics> {
        let mut problems = Diagnostics::default();
        let rows = MergedRows::merge(plan, base, &mut problems);
        let (content, path, left_out) = (plan.content, Vec::new(), FxHashMap::default());
        let mut builder =
            OutlineBuilder { plan, content, countries, rows, path, nodes: 0, left_out, problems };

        let roots = builder.roots();
        let mut top = builder.build_nodes(&roots, NodeId::TOP, false).0;
        let first = choose_first_placements(&mut top, content.len());
        let mut fronts = Vec::new();
        for edition in plan.editions.iter().filter(|edition| edition.base == *base && content.is_whole) {
            let items = [&edition.cover, &edition.intro, &edition.back];
            let parts = [0, 1, 2].map(|n| builder.front(edition.name.as_str(), FRONT_PARTS[n], items[n]));
            fronts.push((edition.name.clone(), parts));
        }
        let is_numbered = |node: &Node| node.kind == Kind::Section && node.seq.is_some();
        let is_manual = plan.publication.root.is_some() || top.iter().all(is_numbered);
        let top_sort = if is_manual { Sort::Manual } else { Sort::Alphabetical };
        builder.problems.sort_and_dedup();
        let outline = Self { base: base.clone(), top, top_sort, fronts, first, left_out: builder.left_out };
        builder.problems.or(match &plan.selections.only {
            Some(range) => outline.narrowed(plan, range),
            None => outline,
        })
    }
}

impl OutlineBuilder<'_> {
    fn roots(&mut self) -> Vec<ItemIndex> {
        if let Some(root) = &self.plan.publication.root {
            // With only some items read, a missing root means that they are not beneath it.
            let is_unread = !self.content.is_whole && self.content.find(root.as_str()).is_none();
            return if is_unread {
                Vec::new()
            } else {
                self.named_in_settings(&["root"], std::slice::from_ref(root))
            };
        }
        let editions = &self.plan.editions;
        let front: Vec<_> =
            editions.iter().flat_map(|it| [&it.cover, &it.intro, &it.back]).flatten().collect();
        let items =
            self.content.all().filter(|(_, item)| item.parent.is_none() && !front.contains(&&item.id));
        items.map(|(number, _)| number).collect()
    }

    fn front(&mut self, edition: &str, part: &str, items: &[ItemId]) -> Vec<Node> {
        let items = self.named_in_settings(&["editions", edition, part], items);
        let items: indexmap::IndexSet<_> = items.into_iter().collect();
        self.build_nodes(&Vec::from_iter(items), NodeId::TOP.child("").child(part), false).0
    }

    fn named_in_settings(&mut self, key: &[&str], items: &[ItemId]) -> Vec<ItemIndex> {
        let found = items.iter().map(|item| {
            let path = [key, &[item.as_str()]].concat();
            find(self.content, item.as_str()).map_err(|problem| self.plan.locate(problem, &path))
        });
        found.collect::<Vec<_>>().into_iter().filter_map(|found| self.problems.keep(found)).collect()
    }

    fn build_nodes(
        &mut self,
        items: &[ItemIndex],
        parent: NodeId,
        is_placed: bool,
    ) -> (Vec<Node>, ProductsLeft) {
        let (mut nodes, mut products) = (Vec::with_capacity(items.len()), ProductsLeft::NeverAny);
        for &item in items {
            let (node, beneath) = self.build_node(item, parent, is_placed);
            nodes.extend(node);
            products = products.max(beneath);
        }
        if self.path.is_empty() {
            nodes.iter_mut().for_each(|node| tabulate::assign(node, None));
        }
        (nodes, products)
    }

    fn build_node(
        &mut self,
        number: ItemIndex,
        parent: NodeId,
        is_placed: bool,
    ) -> (Option<Node>, ProductsLeft) {
        let (content, above) = (self.content, self.path.last().copied());
        let (item, change) = (content.item(number), self.rows.change(number, above));
        let kind = if change.place_as == Some(PlaceAs::Xref) { Kind::Xref } else { item.kind };
        if change.exclude == Some(true) || self.plan.is_off_sale(number) {
            let why = if change.exclude == Some(true) { LeftOut::Excluded } else { LeftOut::Discontinued };
            let had_products = kind != Kind::Xref && self.has_products(number);
            return self.leave_out(number, why, had_products);
        }
        if let Err(problem) = self.check_cycle_and_size(number, kind) {
            self.problems.push(problem.at(change.origin.unwrap_or_default()).for_item(&item.id));
            return (None, ProductsLeft::NeverAny);
        }

        let mut node = Node::detached(parent.child(item.id.as_str()), number, kind);
        let has_other_parent = above.is_some() && above != content.self_and_ancestors(number).nth(1);
        node.seq = change.seq.or(item.seq);
        node.sort = change.sort.or(item.sort).unwrap_or_default();
        node.is_placed = is_placed || has_other_parent;
        if has_other_parent || (above.is_none() && kind <= Kind::Product) {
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

        node.table = self.table(number, &change);
        let mut children = [content.children(number), self.rows.placed_children(number)].concat();
        children.sort();
        children.dedup();
        self.path.push(number);
        let (children, products) = self.build_nodes(&children, node.id, node.is_placed);
        self.path.pop();
        node.children = children;
        match products {
            ProductsLeft::AllLost => self.leave_out(number, LeftOut::Emptied, true),
            ProductsLeft::NeverAny if self.rows.is_filled(number) && !self.has_placed_children(&node) => {
                self.leave_out(number, LeftOut::Emptied, true)
            }
            ProductsLeft::NeverAny if is_restricted => self.leave_out(number, LeftOut::Restricted, false),
            _ => (Some(node), products),
        }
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

    fn has_products(&self, item: ItemIndex) -> bool {
        let is_product = |item: &ItemIndex| self.content.item(*item).kind == Kind::Product;
        is_product(&item)
            || self.rows.placed_children(item).iter().any(is_product)
            || self.content.children(item).iter().any(|child| self.has_products(*child))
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
        self.nodes += 1;
        if kind != Kind::Xref && self.path.contains(&item) {
            let remedy = "remove the row, or set its `as` to `xref`";
            return Err(Diagnostic::error("invalid-placement", "an item is placed beneath itself", remedy));
        }
        if self.path.len() >= limits::OUTLINE_DEPTH || self.nodes > MAX_NODES {
            let message =
                format!("the outline has over {} levels or {MAX_NODES} nodes", limits::OUTLINE_DEPTH);
            return Err(Diagnostic::error(
                "outline-too-large",
                message,
                "place fewer sections inside each other",
            ));
        }
        Ok(())
    }

    fn table(&mut self, number: ItemIndex, change: &PlacementChange) -> Option<Arc<TableUse>> {
        let (item, types) = (self.content.item(number), &self.plan.settings.tables);
        let place =
            |problem: Diagnostic| problem.at(change.origin.clone().unwrap_or_default()).for_item(&item.id);
        let Some(name) = change.table.as_ref().or(item.table.as_ref()) else {
            if change.widgets.is_some() {
                let message = "the row has widgets, but its item has no table type";
                self.problems.push(place(Diagnostic::error(
                    "invalid-widget",
                    message,
                    "set `table` as well",
                )));
            }
            return None;
        };
        let Some(table) = types.get(name) else {
            let otherwise = format!("add `[tables.{name}]` to galley.toml");
            let remedy = suggest(name.as_str(), types.keys().map(|name| name.as_str()), &otherwise);
            let message = format!("there is no table type `{name}`");
            self.problems.push(place(Diagnostic::error("unknown-table-type", message, remedy)));
            return None;
        };
        if let Some(widgets) = &change.widgets {
            self.problems.keep(check_widgets(table, widgets, self.content).map_err(place));
        }
        let widgets = change.widgets.as_ref().unwrap_or(&table.widgets).clone();
        Some(Arc::new(TableUse { name: name.clone(), widgets }))
    }
}

/// Chooses the placement to which references lead: the one under the item's own parent, or else the first by the ids
/// on its path.
pub(super) fn choose_first_placements(top: &mut [Node], items: usize) -> Vec<Option<NodeId>> {
    fn mark_first(nodes: &mut [Node], is_placed: bool, first: &mut [Option<NodeId>]) {
        for node in nodes {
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
