//! Changes the rows so that one placement gets the setup that is wanted, and no other placement changes.
//!
//! A row is the placement's *own* if the end of the path that it names is long enough to fit no other placement. For
//! each column that is not as wanted, the draft first empties the cell in the placement's own rows. If that is not
//! enough, it fills the cell in the shortest own row that wins. A change for all bases does this with the rows for all
//! bases, and then with the rows of each base that still differs. Rows that end up saying nothing are removed.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{BaseName, ItemId, OutlineRow, Place, PlaceAs, PublicationName};

use crate::rows::Row;
use crate::via::PathEnd;
use crate::{ItemIndex, Items, Layout, MAX_WAYS, Rows, Setup};

pub struct Draft<'a> {
    publication: &'a PublicationName,
    items: &'a dyn Items,
    /// The bases that the change is for.
    bases: &'a [BaseName],
    /// Whether it is for all bases, and so also for those that the publication gets later.
    is_for_all: bool,
    before: &'a Rows,
    rows: Rows,
    touched: BTreeSet<ItemIndex>,
}

/// The cells by which a row names a placement.
#[derive(PartialEq, Eq)]
pub struct RowKey {
    pub base: Option<BaseName>,
    pub parent: Option<ItemId>,
    pub via: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    Select,
    Seq,
    Sort,
    Table,
    Widgets,
    Exclude,
    As,
    Place,
}

/// A placement, as one set of rows sees it.
#[derive(Clone, Copy)]
struct Target<'t> {
    above: &'t [ItemIndex],
    item: ItemIndex,
    /// The base whose rows are written. `None` stands for the rows for all bases, which also clears those of each.
    base: Option<&'t BaseName>,
}

impl<'a> Draft<'a> {
    pub fn new(
        publication: &'a PublicationName,
        items: &'a dyn Items,
        before: &'a Rows,
        bases: &'a [BaseName],
        is_for_all: bool,
    ) -> Self {
        Self { publication, items, bases, is_for_all, before, rows: before.clone(), touched: BTreeSet::new() }
    }

    /// A base as it is with the changes so far.
    pub fn now<'d>(&'d self, base: &'d BaseName) -> Layout<'d> {
        Layout::new(&self.rows, self.items, base)
    }

    /// A base as it was before any change.
    pub fn before(&self, base: &'a BaseName) -> Layout<'a> {
        Layout::new(self.before, self.items, base)
    }

    /// The rows of each item that has changed, before and after.
    pub fn changes(&self) -> impl Iterator<Item = (Vec<&OutlineRow>, Vec<&OutlineRow>)> {
        self.touched.iter().map(|item| (self.before.stored(*item), self.rows.stored(*item)))
    }

    pub fn into_rows(self) -> Rows {
        self.rows
    }

    /// The key of a row that means only the place under `above`, in `base` or in all bases.
    pub fn own_key(&self, above: &[ItemIndex], base: Option<&BaseName>) -> RowKey {
        let length = above.last().map_or(0, |parent| self.length_among(above, &self.paths(*parent, base)));
        let end = PathEnd::of(above, length.max(1));
        RowKey { base: base.cloned(), parent: end.parent().map(|it| self.id(it)), via: end.via(self.items) }
    }

    /// Changes a placement's setup in each of `bases`.
    pub fn edit(
        &mut self,
        above: &[ItemIndex],
        item: ItemIndex,
        bases: &[&'a BaseName],
        change: impl Fn(&BaseName, &mut Setup),
    ) {
        let wanted = bases.iter().map(|base| {
            let mut setup = self.now(base).setup(above, item);
            change(base, &mut setup);
            (*base, setup)
        });
        self.write(above, item, wanted.collect());
    }

    /// Gives a placement the setup that is wanted in each of some bases. In the others it stays as it is.
    pub fn write(&mut self, above: &[ItemIndex], item: ItemIndex, mut wanted: Vec<(&'a BaseName, Setup)>) {
        if wanted.iter().all(|(base, setup)| self.now(base).setup(above, item) == *setup) {
            return;
        }
        for base in self.bases {
            if wanted.iter().all(|(named, _)| *named != base) && self.now(base).is_open(above) {
                wanted.push((base, self.now(base).setup(above, item)));
            }
        }
        self.touched.insert(item);
        for column in Column::ALL {
            let is_met = |draft: &Self, (base, setup): &(&BaseName, Setup)| {
                column.agrees(&draft.now(base).setup(above, item), setup)
            };
            // No cell can take back a `seq` for all bases.
            let lacks_seq = |(_, setup): &(_, Setup)| column == Column::Seq && setup.seq.is_none();
            if self.is_for_all && !wanted.iter().all(|it| is_met(self, it)) {
                let target = Target { above, item, base: None };
                self.clear(target, column, &wanted[0].1);
                if !is_met(self, &wanted[0]) && !wanted.iter().any(lacks_seq) {
                    self.fill(target, column, &wanted[0].1);
                }
            }
            for one in &wanted {
                let target = Target { above, item, base: Some(one.0) };
                if !is_met(self, one) {
                    self.clear(target, column, &one.1);
                }
                if !is_met(self, one) && !lacks_seq(one) {
                    self.fill(target, column, &one.1);
                }
            }
        }
        self.remove_idle_rows(above, item, &wanted);
    }

    /// Makes all beneath the placement `to` as it was beneath another placement of the same item, which each base has
    /// its own of.
    pub fn copy_beneath(&mut self, to: &[ItemIndex], sources: &[(&'a BaseName, Vec<ItemIndex>)]) {
        // Rows without a `via` hold beneath both, so only the ways to the others have to be followed.
        let has_via = |_, row: &Row| row.cells.via.is_some();
        let seeds = [self.before.items_with(has_via), self.rows.items_with(has_via)].concat();
        let mut children = BTreeMap::<_, BTreeSet<_>>::new();
        for rows in [self.before, &self.rows] {
            for item in rows.with_all_above(self.items, seeds.clone()) {
                for parent in rows.possible_parents(self.items, item) {
                    children.entry(parent).or_default().insert(item);
                }
            }
        }
        self.copy_children(to, sources, &children);
    }

    fn copy_children(
        &mut self,
        to: &[ItemIndex],
        sources: &[(&'a BaseName, Vec<ItemIndex>)],
        children: &BTreeMap<ItemIndex, BTreeSet<ItemIndex>>,
    ) {
        let Some(parent) = to.last().filter(|_| !sources.is_empty()) else { return };
        for &child in children.get(parent).into_iter().flatten() {
            let wanted = sources.iter().map(|(base, from)| (*base, self.before(base).setup(from, child)));
            self.write(to, child, wanted.collect());
            let inner = sources.iter().map(|(base, from)| (*base, [from, &[child][..]].concat()));
            let inner = Vec::from_iter(inner.filter(|(base, from)| self.before(base).is_open(from)));
            if !to.contains(&child) {
                self.copy_children(&[to, &[child]].concat(), &inner, children);
            }
        }
    }

    /// Removes the rows with a `via` whose placement the changes have taken away.
    pub fn remove_orphans(&mut self) {
        let is_orphan = |row: &Row| {
            let Some(parent) = row.end.parent().filter(|_| row.cells.via.is_some()) else { return false };
            let applies = |rows: &Rows| {
                let bases = self.bases.iter().filter(|base| row.holds_in(base));
                let mut ways = bases.flat_map(|base| Layout::new(rows, self.items, base).ways(parent));
                ways.any(|way| row.end.matches(&way.path))
            };
            (self.is_for_all || row.cells.base.is_some()) && !applies(&self.rows) && applies(self.before)
        };
        let rows = self.rows.by_item.iter().flat_map(|(item, rows)| rows.iter().map(move |row| (*item, row)));
        let orphans =
            Vec::from_iter(rows.filter(|(_, row)| is_orphan(row)).map(|(item, row)| (item, row.number)));
        for (item, number) in orphans {
            self.touched.insert(item);
            self.rows.by_item.entry(item).or_default().retain(|row| row.number != number);
        }
    }

    /// An item that holds others and has got more places than can be told apart.
    pub fn overplaced(&self) -> Option<ItemIndex> {
        let is_nested = |item, row: &Row| !self.items.item(item).kind.is_leaf() && row.end.parent().is_some();
        let has_too_many = |item: &ItemIndex| {
            self.bases.iter().any(|base| {
                let count = self.now(base).ways(*item).len();
                count > MAX_WAYS && count > self.before(base).ways(*item).len()
            })
        };
        self.rows.items_with(is_nested).into_iter().find(has_too_many)
    }

    fn id(&self, item: ItemIndex) -> ItemId {
        self.items.item(item).id.clone()
    }

    /// The paths to an item in one base, or in all.
    fn paths(&self, item: ItemIndex, base: Option<&BaseName>) -> Vec<Vec<ItemIndex>> {
        let bases = self.bases.iter().filter(|it| base.is_none_or(|base| base == *it));
        bases.flat_map(|base| self.now(base).ways(item)).map(|way| way.path).collect()
    }

    /// The length of the shortest end of `path` that none of the others has.
    fn length_among(&self, path: &[ItemIndex], others: &[Vec<ItemIndex>]) -> usize {
        let shared = |other: &Vec<ItemIndex>| {
            path.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count()
        };
        others.iter().filter(|other| *other != path).map(|other| shared(other) + 1).max().unwrap_or(0)
    }

    /// The shortest end that a row needs in order to be the placement's own, as far as this column goes.
    fn own_length(&self, Target { above, item, base }: Target, column: Column) -> usize {
        let of_parent =
            above.last().map(|parent| self.length_among(above, &self.paths(*parent, base)).max(1));
        if let Some(length) = of_parent.filter(|_| column != Column::Select) {
            return length;
        }
        let is_only_place = self.paths(item, base).iter().all(|path| path[..path.len() - 1] == *above);
        // A `select` without a `via` fills the item at every placement.
        if is_only_place { 0 } else { of_parent.map_or(1, |length| length.max(2)) }
    }

    fn clear(&mut self, target: Target, column: Column, wanted: &Setup) {
        let length = self.own_length(target, column);
        let is_home =
            target.above.last().is_none_or(|parent| self.items.parent(target.item) == Some(*parent));
        for row in self.rows.by_item.entry(target.item).or_default() {
            let fills_everywhere = column == Column::Select && length == 0 && row.cells.via.is_none();
            let is_own = fills_everywhere || (row.end.length() >= length && row.end.matches(target.above));
            if is_own && target.base.is_none_or(|base| row.cells.base.as_ref() == Some(base)) {
                column.clear(&mut row.cells);
                // An empty `place` would place the item.
                if column == Column::Place && !is_home {
                    mark_place(&mut row.cells, wanted);
                }
            }
        }
    }

    fn fill(&mut self, target: Target, column: Column, wanted: &Setup) {
        let Target { above, item, base } = target;
        let is_rival = |row: &&Row| {
            let has_say = match column {
                Column::Select => row.cells.via.is_some() && row.cells.select.is_some(),
                _ => true,
            };
            has_say && row.end.matches(above) && row.cells.base.as_ref().is_none_or(|it| Some(it) == base)
        };
        let longest = self.rows.of(item).iter().filter(is_rival).map(|row| row.end.length()).max();
        let end = PathEnd::of(above, self.own_length(target, column).max(longest.unwrap_or(0)));
        let is_it = |row: &Row| row.end == end && row.cells.base.as_ref() == base;
        if !self.rows.of(item).iter().any(is_it) {
            self.rows.insert(self.items, item, self.blank_row(item, base, &end), end.clone());
        }
        if column == Column::Select {
            self.rows.note_filter(item);
        }
        let is_away = end.parent().is_some_and(|parent| self.items.parent(item) != Some(parent));
        if let Some(row) = self.rows.by_item.entry(item).or_default().iter_mut().find(|row| is_it(row)) {
            column.fill(&mut row.cells, wanted);
            if is_away {
                mark_place(&mut row.cells, wanted);
            }
        }
    }

    fn blank_row(&self, item: ItemIndex, base: Option<&BaseName>, end: &PathEnd) -> OutlineRow {
        let (seq, sort, table, widgets, exclude, place_as, select, places) = Default::default();
        OutlineRow {
            publication: self.publication.clone(),
            item: self.id(item),
            base: base.cloned(),
            parent: end.parent().map(|it| self.id(it)),
            via: end.via(self.items),
            origin: Place::default(),
            seq,
            sort,
            table,
            widgets,
            exclude,
            place_as,
            select,
            places,
        }
    }

    /// Removes those of the placement's own rows that have no cell but `place`, if the setup stays the same without.
    fn remove_idle_rows(&mut self, above: &[ItemIndex], item: ItemIndex, wanted: &[(&BaseName, Setup)]) {
        let setups =
            |draft: &Self| Vec::from_iter(wanted.iter().map(|(base, _)| draft.now(base).setup(above, item)));
        let is_idle = |row: &&Row| {
            let base = row.cells.base.as_ref();
            let is_in_scope = base.map_or(self.is_for_all, |base| self.bases.contains(base));
            let says_nothing = row.end.parent().is_none() && row.cells.places.is_none();
            is_in_scope
                && is_blank(&row.cells)
                && row.end.matches(above)
                && (says_nothing
                    || row.end.length() >= self.own_length(Target { above, item, base }, Column::Place))
        };
        // The widest go first, since a narrower row may be there only to overrule one of them.
        let idle = Vec::from_iter(self.rows.of(item).iter().rev().filter(is_idle).map(|row| row.number));
        let expected = setups(self);
        for number in idle {
            let kept = self.rows.of(item).to_vec();
            self.rows.by_item.entry(item).or_default().retain(|row| row.number != number);
            if setups(self) != expected {
                self.rows.by_item.insert(item, kept);
            }
        }
    }
}

/// Sets `place` in a row under another parent than the item's own, unless an empty cell says the same.
fn mark_place(row: &mut OutlineRow, wanted: &Setup) {
    row.places = (!wanted.is_placed || row.exclude == Some(true)).then_some(wanted.is_placed);
}

fn is_blank(row: &OutlineRow) -> bool {
    let OutlineRow { seq, sort, table, widgets, exclude, place_as, select, .. } = row;
    matches!(
        (seq, sort, table, widgets, exclude, place_as, select),
        (None, None, None, None, None, None, None)
    )
}

impl Column {
    /// `Select` comes first, since it decides what `as` means. `Place` comes last, since any new row affects it.
    const ALL: [Self; 8] = [
        Self::Select,
        Self::Seq,
        Self::Sort,
        Self::Table,
        Self::Widgets,
        Self::Exclude,
        Self::As,
        Self::Place,
    ];

    fn agrees(self, a: &Setup, b: &Setup) -> bool {
        match self {
            Self::Select => a.filter == b.filter,
            Self::Seq => a.seq == b.seq,
            Self::Sort => a.sort == b.sort,
            Self::Table => a.table == b.table,
            Self::Widgets => a.widgets == b.widgets,
            Self::Exclude => a.is_excluded == b.is_excluded,
            Self::As => a.place_as == b.place_as,
            Self::Place => a.is_placed == b.is_placed,
        }
    }

    fn clear(self, row: &mut OutlineRow) {
        match self {
            Self::Select if row.select.is_some() => (row.select, row.place_as) = (None, None),
            Self::As if row.select.is_none() => row.place_as = None,
            Self::Select | Self::As => {}
            Self::Seq => row.seq = None,
            Self::Sort => row.sort = None,
            Self::Table => row.table = None,
            Self::Widgets => row.widgets = None,
            Self::Exclude => row.exclude = None,
            Self::Place => row.places = None,
        }
    }

    fn fill(self, row: &mut OutlineRow, wanted: &Setup) {
        match self {
            Self::Select => {
                let filter = wanted.filter.as_ref();
                row.select = Some(filter.map_or(OutlineRow::NONE, |it| &it.text).to_owned());
                row.place_as = filter.and_then(|it| it.place_as);
            }
            Self::Seq => row.seq = wanted.seq,
            Self::Sort => row.sort = Some(wanted.sort),
            Self::Table => row.table = Some(wanted.table.clone().unwrap_or_else(|| OutlineRow::NONE.into())),
            Self::Widgets => {
                row.widgets = Some(wanted.widgets.as_deref().unwrap_or(OutlineRow::NONE).to_owned())
            }
            Self::Exclude => row.exclude = Some(wanted.is_excluded),
            Self::As => {
                // A cross reference has no children for a filter to choose.
                row.select = row.select.take().filter(|_| wanted.place_as == PlaceAs::Full);
                row.place_as = Some(wanted.place_as);
            }
            Self::Place => row.places = Some(wanted.is_placed),
        }
    }
}
