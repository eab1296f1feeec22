//! The children of a parent in the order of print, with those that are left out in their places.

use std::borrow::Cow;

use galley_model::{Decimal, Diagnostics, Fact, ItemId, Kind, NodeId, PlaceAs, Sort};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::View;
use crate::content::ItemNo;
use crate::extraction::Extraction;
use crate::fragments::{facts_of_types, take_name};
use crate::listing::Listing;
use crate::notes::Notes;
use crate::outline::Node;
use crate::sort::Rank;

/// Filing 40,000 names takes longer than anyone would wait for a level to open.
#[derive(Default)]
pub struct Ranks(FxHashMap<(ItemId, Standing), Rank>);

/// All but an item's facts that its rank depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Standing {
    sort: Sort,
    pub kind: Kind,
    pub seq: Option<Decimal>,
    pub is_guest: bool,
}

pub struct Sibling {
    pub item: ItemId,
    /// As it prints here.
    pub kind: Kind,
    pub seq: Option<Decimal>,
}

impl Ranks {
    /// A guest may go by its parent's name, so any edit can move it.
    pub fn forget(&mut self, items: &[ItemId]) {
        self.0.retain(|(item, standing), _| !standing.is_guest && !items.contains(item));
    }
}

impl View<'_> {
    /// A parent's children, and how it sorts them.
    pub fn siblings(&mut self, parent: &ItemId) -> Result<(Vec<Sibling>, Sort), Diagnostics> {
        let parent = Some(self.number(parent)?);
        let (ordered, sort) = (self.ordered(parent), self.sort_under(parent));
        let sibling = |item| {
            let Standing { kind, seq, .. } = self.standing(item, parent, sort);
            Sibling { item: self.id(item).clone(), kind, seq }
        };
        Ok((ordered.into_iter().map(sibling).collect(), sort))
    }

    /// Files the children of each long section, ahead of need.
    pub fn file_sections(&mut self) {
        const LONG: usize = 1000;
        let content = self.plan.content;
        for (item, _) in content.all().filter(|(item, _)| content.children(*item).len() > LONG) {
            self.ordered(Some(item));
        }
    }

    /// No parent stands for the top.
    pub(super) fn ordered(&mut self, parent: Option<ItemNo>) -> Vec<ItemNo> {
        let (sort, extraction) = (self.sort_under(parent), self.extraction());
        let children = self.members(parent);
        let key = |item: &ItemNo| (self.id(*item).clone(), self.standing(*item, parent, sort));
        let keys: Vec<_> = children.iter().map(key).collect();

        let unknown = children.par_iter().zip(&keys).filter(|(_, key)| !self.ranks.0.contains_key(key));
        let fresh: Vec<_> =
            unknown.map(|(item, key)| (key.clone(), rank(&extraction, *item, key.1))).collect();
        self.ranks.0.extend(fresh);
        let mut ranked: Vec<_> = keys.par_iter().map(|key| &self.ranks.0[key]).zip(children).collect();
        ranked.par_sort_unstable();
        ranked.into_iter().map(|(_, item)| item).collect()
    }

    /// By id.
    pub(super) fn members(&self, parent: Option<ItemNo>) -> Vec<ItemNo> {
        let content = self.plan.content;
        let mut members = match (parent, &self.plan.publication.root) {
            (Some(parent), _) => [content.children(parent), self.rows.guests(parent)].concat(),
            (None, Some(root)) => content.find(root.as_str()).into_iter().collect(),
            (None, None) => {
                let editions = self.plan.editions.iter();
                let front: Vec<_> =
                    editions.flat_map(|it| [&it.cover, &it.intro, &it.back]).flatten().collect();
                let tops = content.all().filter(|(_, it)| it.parent.is_none() && !front.contains(&&it.id));
                tops.map(|(number, _)| number).collect()
            }
        };
        members.sort();
        members.dedup();
        members
    }

    pub(super) fn sort_under(&self, parent: Option<ItemNo>) -> Sort {
        let Some(parent) = parent else { return self.grown.outline.top_sort };
        let content = self.plan.content;
        let at_home = || self.rows.change(parent, content.lineage(parent).nth(1)).sort;
        let printed = self.first_node(parent).map(|node| node.sort);
        printed.or_else(at_home).or(content.item(parent).sort).unwrap_or_default()
    }

    pub(super) fn standing(&self, number: ItemNo, parent: Option<ItemNo>, sort: Sort) -> Standing {
        let (content, change) = (self.plan.content, self.rows.change(number, parent));
        let item = content.item(number);
        Standing {
            sort,
            kind: if change.place_as == Some(PlaceAs::Xref) { Kind::Xref } else { item.kind },
            seq: change.seq.or(item.seq),
            is_guest: parent.is_some() && parent != content.lineage(number).nth(1),
        }
    }
}

fn rank(extraction: &Extraction, item: ItemNo, standing: Standing) -> Rank {
    let node = Node { seq: standing.seq, ..Node::alone(NodeId::TOP, item, standing.kind) };
    let (facts, packages) = (naming(extraction, item, standing.is_guest), Cow::Borrowed(&[][..]));
    let item = extraction.plan.content.item(item);
    let listing = Listing::new(&node, item, facts, packages);
    Rank::of(extraction, &listing, standing.sort, &mut Notes::default())
}

/// An item's `name` and `sort_key`. Away from home, its parent's name comes along.
///
/// Suppressions are not applied: whoever edits the outline has to see a name that is switched off.
pub fn naming(extraction: &Extraction, item: ItemNo, is_guest: bool) -> Vec<Fact> {
    let of = |item| {
        facts_of_types(extraction, item, |kind| matches!(kind, "name" | "sort_key"), &mut Notes::default())
    };
    let mut facts = of(item);
    let content = extraction.plan.content;
    if let Some(parent) = content.lineage(item).nth(1).filter(|_| is_guest) {
        take_name(&mut facts, &of(parent), content.item(parent).kind);
    }
    facts
}
