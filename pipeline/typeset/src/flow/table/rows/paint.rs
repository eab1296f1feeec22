//! Draws the backgrounds and the rules of a table's rows.

use galley_frame::geometry::Cp;
use galley_resolve::{Border, CellKind, Row, Rule};

use super::{OpenCell, RowSlab, TableGrid};
use crate::flow::{Extent, Slab};
use crate::shape::Cell;

impl TableGrid<'_> {
    /// Each run of columns that have the same value, with its extent.
    fn runs<T: Copy + PartialEq>(&self, values: &[T]) -> impl Iterator<Item = (Extent, T)> {
        let mut next = 0;
        values.chunk_by(|a, b| a == b).map(move |run| {
            next += run.len();
            (self.extent(next - run.len(), run.len()), run[0])
        })
    }

    /// Lengthens `slab` to `bottom` with a part of `row`, which is at the position `at`.
    pub(super) fn extend(
        &self,
        slab: &mut Slab,
        bottom: Cp,
        row: &Row<Cell>,
        at: usize,
        active: &mut [OpenCell],
    ) {
        let (top, height, frame) = (slab.height, bottom - slab.height, &mut slab.frame);
        if let Some(color) = row.background {
            // A stripe does not run through a cell that spans into it from a row of another color.
            let mut is_filled = vec![true; self.columns.len()];
            for OpenCell { cell, .. } in
                active.iter().filter(|it| it.start < at && it.background != Some(color))
            {
                is_filled[cell.format.place.column..][..cell.format.place.columns].fill(false);
            }
            for (extent, _) in self.runs(&is_filled).filter(|(_, is_filled)| *is_filled) {
                frame.fill(extent.left, top, extent.width, height, color);
            }
        }
        for OpenCell { cell, background, .. } in active.iter() {
            let kept = background.filter(|color| Some(*color) != row.background);
            if let Some(color) = cell.format.background.or(kept) {
                let extent = self.extent(cell.format.place.column, cell.format.place.columns);
                frame.fill(extent.left, top, extent.width, height, color);
            }
        }
        for open in active {
            let end = open.cell.format.place.column + open.cell.format.place.columns;
            if let Some(Rule { thickness, color }) =
                open.cell.format.rule_after.filter(|_| end < self.columns.len())
            {
                let left = self.template.left_edge(self.edges[end] - thickness, thickness, self.width());
                frame.fill(left, top, thickness, height, color);
            }
            open.place(bottom, frame);
        }
        if let Some(Rule { thickness, color }) = self.border.sides {
            for left in [0, self.width() - thickness] {
                frame.fill(left, top, thickness, height, color);
            }
        }
        slab.height = bottom;
    }

    /// Draws the rule under row `at`, except where a cell spans across it.
    pub(super) fn rule_below(&self, slab: &mut Slab, row: &Row<Cell>, active: &[OpenCell], at: usize) {
        let mut rules = vec![row.rule; self.columns.len()];
        for OpenCell { cell: Cell { format, .. }, end, .. } in active {
            let (place, mut rule) = (format.place, format.rule_below.filter(|_| *end == at + 1));
            // The rules of two groups of columns have a gap between them.
            if let Some(rule) = rule.take_if(|_| format.kind == CellKind::GroupHead) {
                let Extent { left, width } = self.extent(place.column, place.columns);
                draw_under(
                    slab,
                    Extent { left: left + format.padding, width: width - 2 * format.padding },
                    rule,
                );
            }
            rules[place.column..][..place.columns].fill(rule);
        }
        for (extent, rule) in self.runs(&rules) {
            rule.into_iter().for_each(|rule| draw_under(slab, extent, rule));
        }
    }

    /// Draws the rules above and below the table, and the one under its head.
    pub fn draw_border(&self, head: &mut [RowSlab], body: &mut [RowSlab]) {
        let Border { top, bottom, under_head, .. } = self.border;
        for (row, rule) in
            [head.last_mut().zip(under_head), body.last_mut().zip(bottom)].into_iter().flatten()
        {
            draw_under(&mut row.slab, Extent { left: 0, width: self.width() }, rule);
        }
        if let Some((first, rule)) = head.first_mut().or(body.first_mut()).zip(top) {
            first.slab.frame.fill(0, 0, self.width(), rule.thickness, rule.color);
        }
    }
}

/// Draws a rule along the bottom edge of `slab`.
fn draw_under(slab: &mut Slab, extent: Extent, rule: Rule) {
    slab.frame.fill(extent.left, slab.height - rule.thickness, extent.width, rule.thickness, rule.color);
}
