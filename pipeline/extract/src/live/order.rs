//! The children of a parent in the order of print, with those that are left out in their places.

use std::borrow::Cow;

use galley_model::{Decimal, Fact, ItemId, Kind, NodeId, Sort};
use galley_outline::{Layout, Origin, State};
use galley_plan::content::ItemIndex;
use galley_plan::outline::Node;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::View;
use crate::extraction::Extraction;
use crate::fragments::{facts_of_types, take_name};
use crate::listing::Listing;
use crate::listing::order::Rank;
use crate::log::StageLog;

/// A cache of sort keys. Making those of 40,000 names takes longer than anyone would wait for a level to open.
#[derive(Default)]
pub struct Ranks(FxHashMap<(ItemId, RankInputs), Rank>);

/// Everything that an item's rank depends on, apart from its facts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RankInputs {
    sort: Sort,
    kind: Kind,
    seq: Option<Decimal>,
    has_other_parent: bool,
}

pub struct Sibling {
    pub item: ItemIndex,
    pub seq: Option<Decimal>,
}

impl Ranks {
    /// Drops the ranks of edited items. An item under another parent may be filed by its own parent's name, so those
    /// are always dropped.
    pub fn forget(&mut self, items: &[ItemId]) {
        self.0.retain(|(item, rank_inputs), _| !rank_inputs.has_other_parent && !items.contains(item));
    }
}

impl View<'_> {
    /// Sorts the children of each long section in advance, so that the level opens quickly.
    pub fn sort_long_levels(&mut self) {
        const LONG: usize = 1000;
        let (content, layout) = (self.plan.content, self.layout());
        let long = content.all().filter(|(item, _)| content.children(*item).len() > LONG);
        for way in long.filter_map(|(item, _)| layout.ways(item).into_iter().next()) {
            self.ordered(&way.path);
        }
    }

    /// The children of the last item of `path` in the order of print. An empty path stands for the top of the outline.
    pub(super) fn ordered(&mut self, path: &[ItemIndex]) -> Vec<ItemIndex> {
        let layout = self.layout();
        self.siblings(&layout, path, |_| true).into_iter().map(|sibling| sibling.item).collect()
    }

    /// The children that print as a kind which `is_wanted`, in the order of print in any base.
    pub fn siblings(
        &mut self,
        layout: &Layout,
        path: &[ItemIndex],
        is_wanted: impl Fn(Kind) -> bool,
    ) -> Vec<Sibling> {
        let (sort, extraction) = (self.sort_under(layout, path), self.extraction());
        let tops = if path.is_empty() { self.plan.tops() } else { Vec::new() };
        let children =
            tops.into_iter().map(|item| (item, layout.state(&[], item))).chain(layout.children(path));
        let keyed = |(item, State { setup, origin, kind, .. }): (ItemIndex, State)| {
            let inputs = RankInputs { sort, kind, seq: setup.seq, has_other_parent: origin != Origin::Home };
            (item, (self.id(item).clone(), inputs))
        };
        let keys = Vec::from_iter(children.filter(|(_, state)| is_wanted(state.kind)).map(keyed));

        let known: Vec<_> = keys.par_iter().map(|(_, key)| self.ranks.0.get(key)).collect();
        let unknown = keys.par_iter().zip(&known).filter(|(_, rank)| rank.is_none());
        let fresh: Vec<_> =
            unknown.map(|((item, key), _)| (key.clone(), rank(&extraction, *item, key.1))).collect();
        let mut made = fresh.iter().map(|(_, rank)| rank);
        let ranked = known.into_iter().map(|rank| rank.or_else(|| made.next())).zip(&keys);
        let mut ranked = Vec::from_iter(ranked);
        ranked.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let siblings =
            ranked.into_iter().map(|(_, (item, key))| Sibling { item: *item, seq: key.1.seq }).collect();
        self.ranks.0.extend(fresh);
        siblings
    }

    pub fn sort_under(&self, layout: &Layout, path: &[ItemIndex]) -> Sort {
        path.split_last()
            .map_or(self.cached.outline.top_sort, |(parent, above)| layout.setup(above, *parent).sort)
    }
}

fn rank(extraction: &Extraction, item: ItemIndex, rank_inputs: RankInputs) -> Rank {
    let node = Node { seq: rank_inputs.seq, ..Node::detached(NodeId::TOP, item, rank_inputs.kind) };
    let (facts, packages) =
        (name_facts(extraction, item, rank_inputs.has_other_parent), Cow::Borrowed(&[][..]));
    let item = extraction.plan.content.item(item);
    let listing = Listing::new(&node, item, facts, packages);
    Rank::of(extraction, &listing, rank_inputs.sort, &mut StageLog::default())
}

/// An item's `name` and `sort_key` facts. Under another parent than its own, the own parent's name is added.
///
/// Suppressions are not applied: whoever edits the outline has to see a name that is switched off.
pub fn name_facts(extraction: &Extraction, item: ItemIndex, has_other_parent: bool) -> Vec<Fact> {
    let of = |item| {
        facts_of_types(extraction, item, |kind| matches!(kind, "name" | "sort_key"), &mut StageLog::default())
    };
    let mut facts = of(item);
    let content = extraction.plan.content;
    if let Some(parent) = content.self_and_ancestors(item).nth(1).filter(|_| has_other_parent) {
        take_name(&mut facts, &of(parent), content.item(parent).kind);
    }
    facts
}
