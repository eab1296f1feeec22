//! Moves a short note up into the row of its product.
//!
//! Several packages make a row taller than its other cells, and a note under the whole row would then stand nearer to
//! the next product than to its own. A note that is clear of the tall cells goes directly under the short ones. Its own
//! row stays, with no cells and no height.

use galley_frame::geometry::Cp;
use galley_resolve::{CellKind, Row, RowKind};
use galley_style::VerticalAlign;

use super::{OpenCell, TableGrid};
use crate::shape::Cell;

impl TableGrid<'_> {
    /// `starting` has the cells that start in each of `rows`.
    pub(super) fn raise_notes(&self, rows: &[Row<Cell>], starting: &mut [Vec<OpenCell>]) {
        for at in 1..rows.len() {
            let (product, note) = (&rows[at - 1], &rows[at]);
            if matches!((&product.kind, &note.kind), (RowKind::Plain, RowKind::Note))
                && product.background == note.background
                && let Some(top) = self.raised_top(&starting[at - 1], &starting[at])
                && let Some(mut cell) = starting[at].pop()
            {
                (cell.start, cell.end, cell.y) = (at - 1, at, top);
                cell.cell.format.vertical_align = VerticalAlign::Top;
                starting[at - 1].push(cell);
            }
        }
    }

    /// Where the only cell of a note row can start within the row `above`, if that is higher than the row's end.
    fn raised_top(&self, above: &[OpenCell], note: &[OpenCell]) -> Option<Cp> {
        let [OpenCell { cell: Cell { format, .. }, note_width, .. }] = note else { return None };
        let CellKind::Note { skipped_columns } = format.kind else { return None };
        // A cell that spans into the row from above, or out of it, might lie anywhere in it.
        let covered: usize = above.iter().map(|it| it.cell.format.place.columns).sum();
        let mut all = above.iter().chain(note).map(|it| &it.cell.format);
        if covered < self.columns.len() || all.any(|it| it.place.rows > 1 || it.background.is_some()) {
            return None;
        }
        let start = self.note_start(format.place, skipped_columns);
        let is_over = |cell: &&OpenCell| {
            let galley_dtd::Cell { column, columns, .. } = cell.cell.format.place;
            self.edges[column] < start.saturating_add(*note_width) && start < self.edges[column + columns]
        };
        let is_in_the_way = |cell: &OpenCell| {
            cell.cell.format.vertical_align != VerticalAlign::Top || cell.cell.format.rule_after.is_some()
        };
        let over = || above.iter().filter(is_over);
        let top = over().map(|cell| cell.bottom() - cell.padding()).max()?;
        let end = above.iter().map(|cell| cell.bottom() - cell.padding()).max()?;
        (top < end && !over().any(is_in_the_way)).then_some(top)
    }

    /// Where a note starts, in reading order.
    pub(super) fn note_start(&self, place: galley_dtd::Cell, skipped_columns: usize) -> Cp {
        let (start, end) = (self.edges[place.column], self.edges[place.column + place.columns]);
        self.edges[place.column + skipped_columns].min(start + (end - start) / 2)
    }
}
