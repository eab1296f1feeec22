//! A publication's outline rows, of all bases, indexed by item.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use galley_model::{BaseName, ItemId, OutlineRow, PlaceAs};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::via::PathEnd;
use crate::{ItemIndex, Items};

#[derive(Clone, PartialEq)]
pub(crate) struct Row {
    pub cells: OutlineRow,
    /// What `parent` and `via` name.
    pub end: PathEnd,
    /// The row's position in the table.
    pub number: usize,
}

impl Row {
    pub fn holds_in(&self, base: &BaseName) -> bool {
        self.cells.base.as_ref().is_none_or(|own| own == base)
    }
}

#[derive(Clone, Default)]
pub struct Rows {
    /// The rows of each item, with those that win first.
    pub(crate) by_item: FxHashMap<ItemIndex, Vec<Row>>,
    /// For each parent, the items that a row names under it although their own parent is another.
    guests: FxHashMap<ItemIndex, BTreeSet<ItemIndex>>,
    /// The items that have a row with a `select`.
    filled: BTreeSet<ItemIndex>,
    /// What each filter finds, in order.
    found: FxHashMap<String, Arc<[ItemIndex]>>,
    count: usize,
}

impl Rows {
    /// Indexes the rows. One that names an unknown item is left out. `found` gives what a `select` finds.
    pub fn new<'a>(items: &dyn Items, rows: &[OutlineRow], found: impl Fn(&str) -> &'a [ItemId]) -> Self {
        let mut all = Self::default();
        for row in rows {
            let end = PathEnd::parse(items, row.parent.as_ref().map(ItemId::as_str), row.via.as_deref());
            let (Some(item), Ok(end)) = (items.find(row.item.as_str()), end) else { continue };
            if let Some(filter) = &row.select {
                all.note_filter(item);
                if !all.found.contains_key(filter) {
                    all.set_found(items, filter, found(filter));
                }
            }
            all.insert(items, item, row.clone(), end);
        }
        all
    }

    pub fn set_found(&mut self, items: &dyn Items, filter: &str, found: &[ItemId]) {
        let mut found = Vec::from_iter(found.iter().filter_map(|id| items.find(id.as_str())));
        found.sort_unstable();
        self.found.insert(filter.to_owned(), found.into());
    }

    pub(crate) fn insert(&mut self, items: &dyn Items, item: ItemIndex, cells: OutlineRow, end: PathEnd) {
        if let Some(parent) = end.parent().filter(|parent| items.parent(item) != Some(*parent)) {
            self.guests.entry(parent).or_default().insert(item);
        }
        self.count += 1;
        let (row, rows) = (Row { cells, end, number: self.count }, self.by_item.entry(item).or_default());
        let rank = |row: &Row| Reverse((row.end.length(), row.cells.base.is_some(), row.number));
        rows.insert(rows.partition_point(|other| rank(other) < rank(&row)), row);
    }

    pub(crate) fn note_filter(&mut self, item: ItemIndex) {
        self.filled.insert(item);
    }

    pub(crate) fn of(&self, item: ItemIndex) -> &[Row] {
        self.by_item.get(&item).map_or(&[], Vec::as_slice)
    }

    /// The rows of an item, as they are stored and in that order.
    pub fn stored(&self, item: ItemIndex) -> Vec<&OutlineRow> {
        let mut rows = Vec::from_iter(self.of(item));
        rows.sort_by_key(|row| row.number);
        rows.into_iter().map(|row| &row.cells).collect()
    }

    pub(crate) fn guests(&self, parent: ItemIndex) -> impl Iterator<Item = ItemIndex> {
        self.guests.get(&parent).into_iter().flatten().copied()
    }

    pub(crate) fn found(&self, filter: &str) -> &[ItemIndex] {
        self.found.get(filter).map_or(&[], |found| found)
    }

    /// The items that have a filter, in any base, which finds `item`.
    pub(crate) fn finders(&self, item: ItemIndex) -> impl Iterator<Item = ItemIndex> {
        let finds = move |filter: &String| self.found(filter).binary_search(&item).is_ok();
        let filters =
            |filled: &ItemIndex| self.of(*filled).iter().filter_map(|row| row.cells.select.as_ref());
        self.filled.iter().copied().filter(move |filled| filters(filled).any(finds))
    }

    /// The items that have a row for which `is_meant` holds, in order.
    pub(crate) fn items_with(&self, is_meant: impl Fn(ItemIndex, &Row) -> bool) -> Vec<ItemIndex> {
        let meant = self.by_item.iter().filter(|(item, rows)| rows.iter().any(|row| is_meant(**item, row)));
        BTreeSet::from_iter(meant.map(|(item, _)| *item)).into_iter().collect()
    }

    /// The items that a row gives up their home for another place.
    pub fn leavers(&self, items: &dyn Items) -> Vec<ItemIndex> {
        self.items_with(|item, row| {
            row.cells.places == Some(false)
                && row.end.parent().is_none_or(|it| items.parent(item) == Some(it))
        })
    }

    /// Every item that the item may stand directly under, in any base.
    pub(crate) fn possible_parents(&self, items: &dyn Items, item: ItemIndex) -> BTreeSet<ItemIndex> {
        let by_rows = self.of(item).iter().filter_map(|row| row.end.parent());
        items.parent(item).into_iter().chain(by_rows).chain(self.finders(item)).collect()
    }

    /// These items, and all that may stand above one of them.
    pub(crate) fn with_all_above(&self, items: &dyn Items, mut next: Vec<ItemIndex>) -> FxHashSet<ItemIndex> {
        let mut all = FxHashSet::default();
        while let Some(item) = next.pop() {
            if all.insert(item) {
                next.extend(self.possible_parents(items, item));
            }
        }
        all
    }

    /// Whether `inner` is `outer`, or the data and the rows put it beneath that in any base.
    pub fn is_within(&self, items: &dyn Items, inner: ItemIndex, outer: ItemIndex) -> bool {
        let is_placing =
            |row: &&Row| row.cells.places != Some(false) && row.cells.place_as != Some(PlaceAs::Xref);
        let (mut next, mut seen) = (vec![inner], FxHashSet::default());
        while let Some(item) = next.pop() {
            if seen.insert(item) {
                next.extend(items.parent(item));
                next.extend(self.of(item).iter().filter(is_placing).filter_map(|row| row.end.parent()));
            }
        }
        seen.contains(&outer)
    }

    /// The items at or beneath which something may stand otherwise than it did with the `earlier` rows.
    pub fn affected_since(&self, earlier: &Self, items: &dyn Items) -> FxHashSet<ItemIndex> {
        let differs = |item: &ItemIndex| self.stored(*item) != earlier.stored(*item);
        let changed = self.by_item.keys().chain(earlier.by_item.keys()).copied().filter(differs);
        // Whether a filter's finds print, and whether an item is at home, depends on the rows of others.
        let dependent = self.filled.iter().copied().chain(self.leavers(items));
        let seeds = Vec::from_iter(changed.chain(dependent));
        let mut affected = earlier.with_all_above(items, seeds.clone());
        affected.extend(self.with_all_above(items, seeds));
        affected
    }

    /// The rows whose `via` is no way to their parent, as after a change to the `parent` of an item in the data.
    pub fn astray(&self, items: &dyn Items) -> Vec<&OutlineRow> {
        let is_step = |step: &[ItemIndex]| self.possible_parents(items, step[1]).contains(&step[0]);
        let rows = self.by_item.values().flatten().filter(|row| !row.end.items.windows(2).all(is_step));
        let mut rows = Vec::from_iter(rows);
        rows.sort_by_key(|row| row.number);
        rows.into_iter().map(|row| &row.cells).collect()
    }
}
