//! What the rows say of one placement in one base.

use std::cell::RefCell;

use galley_model::{BaseName, Decimal, Kind, OutlineRow, Place, PlaceAs, Sort, TableName};
use rustc_hash::FxHashMap;

use crate::rows::Row;
use crate::{ItemIndex, Items, Rows};

/// The rows of a publication, read for one base. In its functions, `above` is the path from the top of the outline
/// down to the item's parent.
pub struct Layout<'a> {
    pub(crate) rows: &'a Rows,
    pub(crate) items: &'a dyn Items,
    pub(crate) base: &'a BaseName,
    /// The answers of `is_moved` so far.
    pub(crate) moved: RefCell<FxHashMap<ItemIndex, bool>>,
}

/// All that the rows and the item's own columns set for a placement.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub seq: Option<Decimal>,
    pub sort: Sort,
    pub table: Option<TableName>,
    /// The widgets that replace those of the table type.
    pub widgets: Option<String>,
    pub is_excluded: bool,
    pub place_as: PlaceAs,
    pub filter: Option<Filter>,
    /// Under another parent: whether a row puts the item there. At home: whether it stays there when a row places it
    /// elsewhere.
    pub is_placed: bool,
}

/// The `select` that fills an item, and how its finds print.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    pub text: String,
    pub place_as: Option<PlaceAs>,
}

/// Whether an item stands at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Here,
    Excluded,
    /// A filter finds it or its substance, but it has been taken out of the publication.
    TakenOut,
    /// This is its home, which it has left for another place.
    Moved,
    /// Nothing puts it here.
    Absent,
}

/// What puts an item under a parent: its own `parent` in the data, an outline row, or the parent's filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Home,
    Row,
    Select,
}

#[derive(Clone, Debug)]
pub struct State {
    pub setup: Setup,
    pub standing: Standing,
    pub origin: Origin,
    /// The kind as which the item prints here.
    pub kind: Kind,
    /// Whether the parent's filter finds the item, which is not at home here.
    pub is_found: bool,
}

impl Standing {
    /// Whether the placement exists, even if it does not print.
    pub fn exists(self) -> bool {
        !matches!(self, Self::Moved | Self::Absent)
    }
}

impl<'a> Layout<'a> {
    pub fn new(rows: &'a Rows, items: &'a dyn Items, base: &'a BaseName) -> Self {
        Self { rows, items, base, moved: RefCell::default() }
    }

    /// The items that may stand under the last of `path`, in order. The `state` of some may be `Absent`.
    pub fn candidates(&self, path: &[ItemIndex]) -> Vec<ItemIndex> {
        let Some((&parent, above)) = path.split_last() else { return Vec::new() };
        let mut all = self.items.children(parent).to_vec();
        let own = all.len();
        all.extend(self.rows.guests(parent));
        all.extend(self.filter_row(above, parent).map_or(&[][..], |(_, filter)| self.rows.found(filter)));
        if all.len() > own {
            all.sort();
            all.dedup();
        }
        all
    }

    /// The items under the last of `path`, whether they print or not, in the order of their ids.
    pub fn children<'p>(
        &'p self,
        path: &'p [ItemIndex],
    ) -> impl Iterator<Item = (ItemIndex, State)> + use<'p, 'a> {
        let states = self.candidates(path).into_iter().map(move |item| (item, self.state(path, item)));
        states.filter(|(_, state)| state.standing != Standing::Absent)
    }

    /// How many `children` there are.
    pub fn count_children(&self, path: &[ItemIndex]) -> usize {
        let is_child = |item: &ItemIndex| {
            self.is_home(path, *item) || self.own_state(path, *item).standing != Standing::Absent
        };
        self.candidates(path).into_iter().filter(is_child).count()
    }

    pub fn state(&self, above: &[ItemIndex], item: ItemIndex) -> State {
        let mut state = self.own_state(above, item);
        let is_only_found = match state.origin {
            Origin::Select => self.placing_row(above, item).is_none_or(|row| row.places.is_some()),
            // Without a `via`, the rows that take a product out also exclude it from a substance that a filter finds.
            Origin::Home if state.kind == Kind::Product && state.standing == Standing::Here => {
                self.rows.of(item).iter().any(|row| row.cells.via.is_some())
                    && above
                        .split_last()
                        .is_some_and(|(it, rest)| self.own_state(rest, *it).origin == Origin::Select)
            }
            _ => false,
        };
        if is_only_found && self.is_taken_out(item) {
            state.standing = Standing::TakenOut;
        }
        state
    }

    /// The state, without regard to whether the item has been taken out elsewhere.
    pub(crate) fn own_state(&self, above: &[ItemIndex], item: ItemIndex) -> State {
        let (setup, is_found) = (self.setup(above, item), self.finder(above, item).is_some());
        let origin = match self.is_home(above, item) {
            true => Origin::Home,
            false if is_found && !setup.is_placed => Origin::Select,
            false => Origin::Row,
        };
        let standing = match origin {
            Origin::Row if !setup.is_placed => Standing::Absent,
            Origin::Home if !setup.is_placed && self.is_moved(item) => Standing::Moved,
            _ if setup.is_excluded => Standing::Excluded,
            _ => Standing::Here,
        };
        let kind = if setup.place_as == PlaceAs::Xref { Kind::Xref } else { self.items.item(item).kind };
        State { setup, standing, origin, kind, is_found }
    }

    pub fn setup(&self, above: &[ItemIndex], item: ItemIndex) -> Setup {
        let (own, finder) = (self.items.item(item), self.finder(above, item));
        let rows = self.rows_at(above, item).map(|row| &row.cells);
        let table = rows.clone().find_map(|row| row.table.as_ref()).or(own.table.as_ref());
        let widgets = rows.clone().find_map(|row| row.widgets.as_ref());
        // In a row with a `select`, `as` applies to the items that the filter finds.
        let place_as = rows.clone().filter(|row| row.select.is_none()).find_map(|row| row.place_as);
        let is_placed = match self.is_home(above, item) {
            true => rows.clone().find_map(|row| row.places).unwrap_or(true),
            // A row that excludes what a filter finds is not meant to keep it there when the filter no longer does.
            false => self
                .placing_row(above, item)
                .is_some_and(|row| row.places.unwrap_or(finder.is_none() || row.exclude != Some(true))),
        };
        Setup {
            seq: rows.clone().find_map(|row| row.seq).or(own.seq),
            sort: rows.clone().find_map(|row| row.sort).or(own.sort).unwrap_or_default(),
            table: table.filter(|it| it.as_str() != OutlineRow::NONE).cloned(),
            widgets: widgets.filter(|it| *it != OutlineRow::NONE).cloned(),
            is_excluded: rows.clone().find_map(|row| row.exclude).unwrap_or(false),
            place_as: place_as.or(finder.and_then(|row| row.place_as)).unwrap_or_default(),
            filter: self
                .filter_row(above, item)
                .map(|(row, text)| Filter { text: text.to_owned(), place_as: row.place_as }),
            is_placed,
        }
    }

    /// Whether every placement on the path exists, and holds children.
    pub fn is_open(&self, path: &[ItemIndex]) -> bool {
        path.iter().enumerate().all(|(depth, item)| {
            let state = self.own_state(&path[..depth], *item);
            state.standing.exists() && !state.kind.is_leaf()
        })
    }

    /// Where the row stands that has most to do with a placement.
    pub fn origin(&self, above: &[ItemIndex], item: ItemIndex) -> Place {
        let row = self.placing_row(above, item).or_else(|| self.finder(above, item));
        let row = row.or_else(|| self.rows_at(above, item).next().map(|row| &row.cells));
        row.map(|row| row.origin.clone()).unwrap_or_default()
    }

    pub(crate) fn is_home(&self, above: &[ItemIndex], item: ItemIndex) -> bool {
        above.last().is_none_or(|parent| self.items.parent(item) == Some(*parent))
    }

    /// The rows that apply to a placement, with those that win first.
    pub(crate) fn rows_at<'p>(
        &self,
        above: &'p [ItemIndex],
        item: ItemIndex,
    ) -> impl Iterator<Item = &'a Row> + Clone + use<'a, 'p> {
        let base = self.base;
        self.rows.of(item).iter().filter(move |row| row.holds_in(base) && row.end.matches(above))
    }

    /// The row that says whether the item is placed under this parent.
    fn placing_row(&self, above: &[ItemIndex], item: ItemIndex) -> Option<&'a OutlineRow> {
        self.rows_at(above, item).map(|row| &row.cells).find(|row| row.parent.is_some())
    }

    /// The row whose filter fills the item. Of those without a `via`, each fills it at every placement, and the last
    /// one decides.
    fn filter_row(&self, above: &[ItemIndex], item: ItemIndex) -> Option<(&'a OutlineRow, &'a str)> {
        let rows =
            self.rows.of(item).iter().filter(|row| row.cells.select.is_some() && row.holds_in(self.base));
        let here = rows.clone().find(|row| row.cells.via.is_some() && row.end.matches(above));
        let everywhere = rows.filter(|row| row.cells.via.is_none());
        let row =
            &here.or_else(|| everywhere.max_by_key(|row| (row.cells.base.is_some(), row.number)))?.cells;
        Some((row, row.select.as_deref().filter(|it| *it != OutlineRow::NONE)?))
    }

    /// The row of the parent's filter, if that finds the item.
    fn finder(&self, above: &[ItemIndex], item: ItemIndex) -> Option<&'a OutlineRow> {
        let (parent, rest) = above.split_last().filter(|_| !self.is_home(above, item))?;
        let (row, filter) = self.filter_row(rest, *parent)?;
        self.rows.found(filter).binary_search(&item).is_ok().then_some(row)
    }
}
