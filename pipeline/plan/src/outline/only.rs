//! Narrows an outline to a range of products.
//!
//! The products and packages outside the range are removed first, and then the cross references that led to them. A
//! listing goes once it has lost all of either, with its texts and pictures. Tables, required facts and indexes need
//! nothing here, since later stages make them from the nodes that are left.

use std::collections::BTreeSet;

use galley_find::Selector;
use galley_model::{Customer, Diagnostic, Diagnostics, Fingerprint, Goods, ItemId, Kind, Sku};
use galley_store::Transaction;
use rustc_hash::{FxHashMap, FxHashSet};

use super::build::choose_first_placements;
use super::{LeftOut, Node, Outline};
use crate::Plan;
use crate::content::{Content, ItemIndex};

/// The items and packages that a catalog keeps. An item stands for all that is beneath it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Range {
    items: BTreeSet<ItemId>,
    skus: BTreeSet<Sku>,
}

impl Range {
    pub fn of(goods: impl IntoIterator<Item = Goods>) -> Self {
        let mut range = Self::default();
        for goods in goods {
            match goods {
                Goods::Item(item) => range.items.insert(item),
                Goods::Sku(sku) => range.skus.insert(sku),
            };
        }
        range
    }

    /// The ranges to which a customer's catalog is narrowed: their filter's and their assortment, if they have those. A
    /// customer with a filter needs a `selector`.
    pub fn of_customer(
        customer: &Customer,
        selector: Option<&Selector>,
        store: &Transaction,
        warnings: &mut Diagnostics,
    ) -> Result<Vec<Self>, Diagnostics> {
        let (filter, assortment) = (selector.zip(customer.only.as_deref()), store.assortment(&customer.id)?);
        let filter = filter.map(|(selector, only)| Self::of_filter(selector, only, warnings)).transpose()?;
        Ok(filter.into_iter().chain((!assortment.is_empty()).then(|| Self::of(assortment))).collect())
    }

    /// The range that an `only` finds. The caller gives the problems their place.
    pub fn of_filter(
        selector: &Selector,
        only: &str,
        warnings: &mut Diagnostics,
    ) -> Result<Self, Diagnostics> {
        let goods = selector.goods(only, warnings)?;
        if goods.is_empty() {
            let message = "`only` finds nothing, so the catalog would be empty";
            return Err(Diagnostic::error("empty-range", message, "try the filter with `galley find`").into());
        }
        Ok(Self::of(goods))
    }
}

/// What has become of the products or the cross references in a subtree. The greatest value among the children holds
/// for their parent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    NeverAny,
    AllLost,
    SomeLeft,
}

impl Outcome {
    fn of(is_kept: bool) -> Self {
        if is_kept { Self::SomeLeft } else { Self::AllLost }
    }
}

impl Outline {
    #[must_use]
    pub fn narrowed(mut self, plan: &Plan, range: &Range) -> Self {
        let content = plan.content;
        let covered = covered_items(&self, content, range);
        let mut in_range = |node: &mut Node| match node.kind {
            Kind::Product if covered.contains(&node.item) => Outcome::SomeLeft,
            Kind::Product => Outcome::of(keep_named_packages(node, content, range)),
            Kind::Substance if !node.children.iter().any(|child| child.kind == Kind::Product) => {
                Outcome::of(covered.contains(&node.item))
            }
            _ => Outcome::NeverAny,
        };
        prune(&mut self.top, &mut in_range, &mut self.left_out);
        for part in self.fronts.iter_mut().flat_map(|(_, parts)| parts) {
            prune_front(part, &mut in_range);
        }

        let first = choose_first_placements(&mut self.top, content.len());
        let mut leads_somewhere = |node: &mut Node| match node.kind {
            Kind::Xref => target(node, content)
                .filter(|target| self.first[target.index()].is_some())
                .map_or(Outcome::NeverAny, |target| Outcome::of(first[target.index()].is_some())),
            Kind::Product | Kind::Substance => Outcome::SomeLeft,
            _ => Outcome::NeverAny,
        };
        prune(&mut self.top, &mut leads_somewhere, &mut self.left_out);
        self.first = choose_first_placements(&mut self.top, content.len());
        self.file_references(plan);
        self
    }

    pub fn has_products(&self) -> bool {
        !Node::path_to(&self.top, &|node| node.kind == Kind::Product).is_empty()
    }

    /// A fingerprint of what prints. Two ranges that leave the same placements and packages have the same one.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&(&self.base, &self.top, self.top_sort, &self.fronts))
    }
}

/// The outline's items that are in the range as a whole: those that it names, and those beneath one of them in the
/// data or at any place in the outline.
fn covered_items(outline: &Outline, content: &Content, range: &Range) -> FxHashSet<ItemIndex> {
    let named = FxHashSet::from_iter(range.items.iter().filter_map(|id| content.find(id.as_str())));
    let mut covered = FxHashSet::default();
    outline.visit(&mut |node| {
        if content.self_and_ancestors(node.item).any(|item| named.contains(&item)) {
            covered.insert(node.item);
        }
        if named.contains(&node.item) {
            node.visit(&mut |inner| covered.extend((inner.kind != Kind::Xref).then_some(inner.item)));
        }
    });
    covered
}

/// Drops the product's packages that the range does not name, and returns whether it has any left.
fn keep_named_packages(node: &mut Node, content: &Content, range: &Range) -> bool {
    let packages = content.packages(node.item);
    if packages.is_empty() {
        return range.skus.contains(content.item(node.item).id.as_str());
    }
    let is_dropped = |sku: &&Sku| !range.skus.contains(*sku) || node.dropped_skus.contains(sku);
    node.dropped_skus = packages.iter().map(|package| &package.sku).filter(is_dropped).cloned().collect();
    node.dropped_skus.len() < packages.len()
}

/// The item to which a cross reference leads.
fn target(node: &Node, content: &Content) -> Option<ItemIndex> {
    if content.item(node.item).kind != Kind::Xref {
        return Some(node.item);
    }
    content.find(content.facts(node.item).find(|fact| fact.kind == "target")?.value)
}

/// Removes the nodes that `judge` finds lost, and those that have lost all beneath them.
fn prune(
    nodes: &mut Vec<Node>,
    judge: &mut dyn FnMut(&mut Node) -> Outcome,
    left_out: &mut FxHashMap<ItemIndex, LeftOut>,
) -> Outcome {
    let mut of_all = Outcome::NeverAny;
    nodes.retain_mut(|node| {
        let own = judge(node);
        let outcome = own.max(prune(&mut node.children, judge, left_out));
        if outcome == Outcome::AllLost {
            let why = if own == Outcome::AllLost { LeftOut::OutsideRange } else { LeftOut::Emptied };
            node.visit(&mut |inner| _ = left_out.entry(inner.item).or_insert(why));
        }
        of_all = of_all.max(outcome);
        outcome != Outcome::AllLost
    });
    of_all
}

/// Removes the products outside the range from a cover or the like, whose texts and pictures stay.
fn prune_front(nodes: &mut Vec<Node>, judge: &mut dyn FnMut(&mut Node) -> Outcome) {
    nodes.retain_mut(|node| {
        let had_children = !node.children.is_empty();
        prune_front(&mut node.children, judge);
        judge(node) != Outcome::AllLost && !(had_children && node.children.is_empty())
    });
}
