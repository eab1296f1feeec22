//! All the places of one item, found from the item upwards, so that no outline has to be built for them.

use galley_model::{Kind, PlaceAs, limits};

use crate::rows::Row;
use crate::{ItemIndex, Layout, Origin, Standing};

/// The most places of one item that are looked for.
pub const MAX_WAYS: usize = 1000;

/// One full placement of an item. It exists, but it may not print.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Way {
    /// Whether a filter gives one of its steps.
    pub is_found: bool,
    /// Whether one of its steps is under another parent than the item's own.
    pub is_away: bool,
    /// The items from the top down to this one.
    pub path: Vec<ItemIndex>,
    pub is_excluded: bool,
}

impl Way {
    pub fn above(&self) -> &[ItemIndex] {
        &self.path[..self.path.len() - 1]
    }
}

/// A search for the paths that may lead to an item.
struct Climb {
    follows_filters: bool,
    /// The items from the one that is looked for upwards.
    trail: Vec<ItemIndex>,
    paths: Vec<Vec<ItemIndex>>,
    /// Placements inside placements multiply, so the search gives up after so many steps.
    steps_left: usize,
}

impl Layout<'_> {
    /// The item's full placements, with that at home first.
    pub fn ways(&self, item: ItemIndex) -> Vec<Way> {
        let mut ways =
            Vec::from_iter(self.paths_to(item, true).into_iter().filter_map(|path| self.way(path)));
        ways.sort();
        ways
    }

    /// The full placements in the publication that rows give the item itself. Those in something that is not on sale
    /// do not count.
    pub fn ways_by_rows(&self, item: ItemIndex) -> Vec<Way> {
        let is_by_row = |path: &Vec<ItemIndex>| {
            let above = &path[..path.len() - 1];
            self.items.is_top(path[0])
                && !self.is_home(above, item)
                && self.setup(above, item).is_placed
                && !above.iter().any(|it| self.items.is_off_sale(*it))
        };
        let paths = self.paths_to(item, true).into_iter().filter(is_by_row);
        let mut ways = Vec::from_iter(paths.filter_map(|path| self.way(path)));
        ways.sort_by(|a, b| a.path.cmp(&b.path));
        ways
    }

    /// Whether the item has a place for which it can leave its home.
    pub fn is_moved(&self, item: ItemIndex) -> bool {
        if let Some(known) = self.moved.borrow().get(&item) {
            return *known;
        }
        // Rows may form a cycle, and then this is asked again before it has its answer.
        self.moved.borrow_mut().insert(item, false);
        let is_moved = !self.ways_by_rows(item).is_empty();
        self.moved.borrow_mut().insert(item, is_moved);
        is_moved
    }

    /// Whether the item, or something above its home, is excluded at every place that it has by the data or by rows.
    /// Nobody chose a filter's finds one by one, so a filter must not bring it back.
    pub fn is_taken_out(&self, item: ItemIndex) -> bool {
        let mut lineage = std::iter::successors(Some(item), |it| self.items.parent(*it));
        let may_take_out = |row: &Row| row.cells.exclude == Some(true) || row.cells.places == Some(false);
        if !lineage
            .clone()
            .any(|it| self.rows.of(it).iter().any(|row| row.holds_in(self.base) && may_take_out(row)))
        {
            return false;
        }
        let verdict = lineage.find_map(|it| {
            let ways = self.paths_to(it, false).into_iter().filter_map(|path| self.way(path));
            let ways = Vec::from_iter(ways.filter(|way| !way.is_found));
            if !ways.is_empty() && ways.iter().all(|way| way.is_excluded) {
                return Some(true);
            }
            // What has left its home does not share the home's fate.
            let has_left = !ways.is_empty() && ways.iter().all(|way| !self.is_home(way.above(), it));
            has_left.then_some(false)
        });
        verdict.unwrap_or(false)
    }

    fn way(&self, path: Vec<ItemIndex>) -> Option<Way> {
        let (mut is_found, mut is_away, mut is_excluded) = (false, false, false);
        for (depth, item) in path.iter().enumerate() {
            let state = self.own_state(&path[..depth], *item);
            if !state.standing.exists() || state.setup.place_as == PlaceAs::Xref {
                return None;
            }
            is_found |= state.origin == Origin::Select;
            is_away |= state.origin != Origin::Home;
            is_excluded |= state.standing == Standing::Excluded;
        }
        Some(Way { is_found, is_away, path, is_excluded })
    }

    /// The paths on which the item may stand. One that starts outside the publication counts too.
    fn paths_to(&self, item: ItemIndex, follows_filters: bool) -> Vec<Vec<ItemIndex>> {
        let steps_left = MAX_WAYS * limits::OUTLINE_DEPTH;
        let mut climb = Climb { follows_filters, trail: Vec::new(), paths: Vec::new(), steps_left };
        self.climb(item, &mut climb);
        climb.paths
    }

    fn climb(&self, item: ItemIndex, climb: &mut Climb) {
        if climb.steps_left == 0 || climb.trail.len() > limits::OUTLINE_DEPTH || climb.trail.contains(&item) {
            return;
        }
        climb.steps_left -= 1;
        climb.trail.push(item);
        let home = self.items.parent(item).filter(|_| !self.items.is_top(item));
        if home.is_none() {
            climb.paths.push(climb.trail.iter().rev().copied().collect());
        }
        let placing = self
            .rows
            .of(item)
            .iter()
            .filter(|row| row.holds_in(self.base) && row.cells.places != Some(false));
        let mut parents = Vec::from_iter(home.into_iter().chain(placing.filter_map(|row| row.end.parent())));
        if climb.follows_filters && matches!(self.items.item(item).kind, Kind::Substance | Kind::Product) {
            parents.extend(self.rows.finders(item));
        }
        parents.sort_unstable();
        parents.dedup();
        for parent in parents {
            self.climb(parent, climb);
        }
        climb.trail.pop();
    }
}
