//! Draws a table's rows, and cuts them into slabs.
//!
//! Each cell is flowed at its own width first, which gives its lines. The rows are then walked from the top, with the
//! cells that reach the current row kept open, and each row places the lines that end within it.
//!
//! A row is normally one slab. Rows that the text of a spanning cell runs through share one, and a very tall row is
//! cut between its lines. A slab that a finished cell spans into carries a copy of that cell, in case it starts a column.

mod notes;
mod paint;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use galley_catalog::Element;
use galley_frame::Frame;
use galley_frame::color::Color;
use galley_frame::geometry::{Cp, scale};
use galley_resolve::engine::Engine;
use galley_resolve::{Border, CellKind, Row, RowKind};
use galley_style::VerticalAlign;
use galley_style::template::PageTemplate;
use galley_style::{Align, Style};

use crate::flow::narrowest::blocks_min_width;
use crate::flow::{Extent, Keep, Repeat, Slab, flow_within, stack_height};
use crate::shape::{Block, Cell, Column, Narrowing};
use crate::text::Fit;

const ONE_LINE: Narrowing = Narrowing { fit: Fit::OneLine, stacks_packages: false };

/// A slab of a table.
#[derive(Default)]
pub struct RowSlab {
    pub slab: Slab,
    /// The name in the subhead row that starts in it, if one does.
    pub subhead: Option<Arc<Element>>,
}

/// The columns of a table at their widths.
pub struct TableGrid<'a> {
    columns: &'a [Column],
    /// Where each column starts, in reading order, and where the last one ends.
    edges: Vec<Cp>,
    border: Border,
    min_row_height: Cp,
    template: PageTemplate,
}

/// A cell whose lines are being placed.
struct OpenCell {
    cell: Cell,
    /// The position of its first row.
    start: usize,
    /// The position of the first row that it does not reach.
    end: usize,
    /// The background of its first row.
    background: Option<Color>,
    /// If it is a note, its width on one line with its padding.
    note_width: Cp,
    /// The lines that are not placed yet.
    lines: VecDeque<Slab>,
    /// Where its next line goes in the current slab.
    y: Cp,
    /// A copy of all its lines, if it spans several rows.
    whole: Option<Repeat>,
}

/// The state of the walk over the rows.
#[derive(Default)]
struct RowCutter {
    done: Vec<RowSlab>,
    current: RowSlab,
    /// The cells that reach the current row.
    active: Vec<OpenCell>,
}

impl OpenCell {
    /// The padding above and below its text, which is half of that at its sides.
    fn padding(&self) -> Cp {
        self.cell.format.padding / 2
    }

    /// Where its next line would end.
    fn next_bottom(&self) -> Option<Cp> {
        self.lines.front().map(|line| self.y + line.gap + line.height)
    }

    /// Where the cell would end if all its lines were placed.
    fn bottom(&self) -> Cp {
        self.lines.iter().fold(self.y + self.padding(), |y, line| y.saturating_add(line.gap + line.height))
    }

    /// Places the lines that end above `bottom`.
    fn place(&mut self, bottom: Cp, frame: &mut Frame) {
        while self.next_bottom().is_some_and(|next| next <= bottom)
            && let Some(line) = self.lines.pop_front()
        {
            frame.append_at(0, self.y + line.gap, line.frame);
            self.y += line.gap + line.height;
        }
    }
}

impl<'a> TableGrid<'a> {
    pub fn new(
        style: &Style,
        columns: &'a [Column],
        widths: &[Cp],
        border: Border,
        template: PageTemplate,
    ) -> Self {
        let mut edges = vec![0];
        widths.iter().for_each(|width| edges.push(edges[edges.len() - 1] + width));
        Self { columns, edges, border, min_row_height: style.leading, template }
    }

    fn width(&self) -> Cp {
        self.edges[self.columns.len()]
    }

    fn extent(&self, column: usize, columns: usize) -> Extent {
        let width = self.edges[column + columns] - self.edges[column];
        Extent { left: self.template.left_edge(self.edges[column], width, self.width()), width }
    }

    /// The extent of a cell's text: within its padding, and indented so that it lines up with the column's point.
    fn text_extent(&self, cell: &Cell) -> Extent {
        let galley_dtd::Cell { column, columns, .. } = cell.format.place;
        let mut whole = self.extent(column, columns);
        if let CellKind::Note { skipped_columns } = cell.format.kind {
            let indent = self.note_start(cell.format.place, skipped_columns) - self.edges[column];
            let width = whole.width - indent;
            whole = Extent { left: whole.left + self.template.left_edge(indent, width, whole.width), width };
        }
        let padding = cell.format.padding.min(whole.width / 4);
        let extent = Extent { left: whole.left + padding, width: whole.width - 2 * padding };
        if let Some(narrower) = self.packages_extent(cell, extent) {
            return narrower;
        }
        let Column { before_point: before, after_point: after, format } =
            self.columns[cell.format.place.column];
        let Some(own) = cell.before_point.filter(|_| before + after <= extent.width) else { return extent };
        let point = format
            .point_at
            .map_or((extent.width + before - after) / 2, |percent| scale(extent.width, percent, 100));
        let indent = point.clamp(before, extent.width - after) - own;
        Extent { left: extent.left + indent, width: extent.width - indent }
    }

    /// Packages fill their extent from its end. This gives one that just holds them, if they are to stand elsewhere.
    fn packages_extent(&self, cell: &Cell, extent: Extent) -> Option<Extent> {
        let halves_before = match cell.format.packages_align {
            Align::Start | Align::Left => 0,
            Align::Center => 1,
            _ => return None,
        };
        let line_width = cell.blocks.iter().find_map(|block| match block {
            Block::Packages(packages) => Some(packages.line_width),
            _ => None,
        })?;
        let width = blocks_min_width(&cell.blocks, ONE_LINE, line_width).min(extent.width);
        let start = (extent.width - width) * halves_before / 2;
        Some(Extent { left: extent.left + self.template.left_edge(start, width, extent.width), width })
    }

    /// Flows the cells that start in `row`. `rest` has the positions of this row and those after it.
    fn open_cells(&self, row: &mut Row<Cell>, rest: Range<usize>, engine: &mut Engine) -> Vec<OpenCell> {
        let background = row.background;
        let fill = |mut cell: Cell| {
            let extent = self.text_extent(&cell);
            let is_note = matches!(cell.format.kind, CellKind::Note { .. });
            let note_width = if is_note {
                blocks_min_width(&cell.blocks, ONE_LINE, 0) + 2 * cell.format.padding
            } else {
                0
            };
            let lines = flow_within(std::mem::take(&mut cell.blocks), extent, engine);
            let whole = (cell.format.place.rows > 1 && !lines.is_empty()).then(|| {
                let mut whole = Slab { height: cell.format.padding / 2, ..Slab::default() };
                lines.iter().for_each(|line| whole.join_copy(line));
                Repeat { frame: whole.frame, height: stack_height(&lines) + cell.format.padding }
            });
            OpenCell {
                start: rest.start,
                end: rest.end.min(rest.start + cell.format.place.rows),
                background,
                lines: lines.into(),
                note_width,
                // A note stands close under the row that it is about.
                y: if is_note { 0 } else { cell.format.padding / 2 },
                whole,
                cell,
            }
        };
        std::mem::take(&mut row.cells).into_iter().map(fill).collect()
    }

    /// Draws the rows of a head or a body.
    pub fn slabs(&self, mut rows: Vec<Row<Cell>>, engine: &mut Engine) -> Vec<RowSlab> {
        let count = rows.len();
        let mut starting: Vec<_> =
            rows.iter_mut().enumerate().map(|(at, row)| self.open_cells(row, at..count, engine)).collect();
        self.raise_notes(&rows, &mut starting);
        let row_tops = self.row_tops(&starting);
        let mut cutter = RowCutter::default();
        for (at, (row, cells)) in rows.iter().zip(starting).enumerate() {
            if cutter.current.slab.height == 0 {
                cutter.current.slab.keep = row_keep(&rows, at, cutter.current.slab.carried.is_some());
            }
            if let RowKind::Subhead(name) = &row.kind {
                cutter.current.subhead = Some(name.clone());
            }
            let is_raised = cells.is_empty() && matches!(row.kind, RowKind::Note);
            for mut cell in cells {
                let spare = (row_tops[cell.end] - row_tops[at] - cell.bottom()).max(0);
                let above = match cell.cell.format.vertical_align {
                    _ if spare >= self.max_slab_height() => 0,
                    VerticalAlign::Top => 0,
                    VerticalAlign::Middle => spare / 2,
                    VerticalAlign::Bottom => spare,
                };
                cell.y += cutter.current.slab.height + above;
                cutter.active.push(cell);
            }
            if !is_raised {
                self.fill_row(row, at, &mut cutter);
            }
            if rows.get(at + 1).is_some_and(|next| !matches!(next.kind, RowKind::Note)) {
                self.rule_below(&mut cutter.current.slab, row, &cutter.active, at);
            }
            cutter.active.retain(|cell| cell.end > at + 1);
            cutter.end_row(
                |cell| (row_tops[cell.end] - row_tops[at + 1]).min(self.max_slab_height()),
                self.max_slab_height(),
            );
        }
        cutter.done
    }

    /// The greatest height of a slab, where there is a choice.
    fn max_slab_height(&self) -> Cp {
        self.template.text_height() / 4
    }

    /// Finds where each row starts, and where the last one ends, if no spanning cell makes one taller.
    fn row_tops(&self, starting: &[Vec<OpenCell>]) -> Vec<Cp> {
        let mut row_tops: Vec<Cp> = vec![0];
        for (at, cells) in starting.iter().enumerate() {
            let own = cells.iter().filter(|it| it.end == at + 1).map(OpenCell::bottom);
            row_tops.push(row_tops[at].saturating_add(own.fold(self.min_row_height, Cp::max)));
        }
        row_tops
    }

    /// Places all that is left of the cells that end in this row.
    fn fill_row(&self, row: &Row<Cell>, at: usize, cutter: &mut RowCutter) {
        let ends_here = |cell: &&OpenCell| cell.end == at + 1;
        let needed =
            |cells: &[OpenCell]| cells.iter().filter(ends_here).map(OpenCell::bottom).max().unwrap_or(0);
        let mut min_bottom = cutter.current.slab.height + self.min_row_height;
        if needed(&cutter.active) > cutter.current.slab.height + self.max_slab_height() {
            let numbers = cutter.numbers();
            while cutter.active.iter().filter(ends_here).any(|cell| cell.lines.len() > 1) {
                let bottom = cutter
                    .active
                    .iter()
                    .filter(ends_here)
                    .filter_map(OpenCell::next_bottom)
                    .fold(min_bottom, Cp::max);
                self.extend(&mut cutter.current.slab, bottom, row, at, &mut cutter.active);
                cutter.cut();
                cutter.carry_over(&numbers);
                cutter.current.slab.keep = if min_bottom > 0 { Keep::Always } else { Keep::Close };
                min_bottom = 0;
            }
        }
        self.extend(
            &mut cutter.current.slab,
            needed(&cutter.active).max(min_bottom),
            row,
            at,
            &mut cutter.active,
        );
    }
}

impl RowCutter {
    /// Ends the current slab.
    fn cut(&mut self) {
        self.active.iter_mut().for_each(|cell| cell.y = (cell.y - self.current.slab.height).max(0));
        self.done.push(std::mem::take(&mut self.current));
    }

    /// Copies the product numbers of the current row, to repeat beside the rest of it if the row is cut.
    /// A number that takes more than one line is left out.
    fn numbers(&self) -> Repeat {
        let cells =
            self.active.iter().filter(|it| it.cell.format.kind == CellKind::Number && it.lines.len() == 1);
        let mut numbers = Repeat::default();
        for line in cells.flat_map(|cell| &cell.lines) {
            numbers.frame.append_at(0, 0, line.frame.repeated());
            numbers.height = numbers.height.max(line.height);
        }
        numbers
    }

    /// After a cut within a row, gives the new slab what it repeats if it starts a column: `numbers`, and the SKUs
    /// of the prices that continue in it.
    fn carry_over(&mut self, numbers: &Repeat) {
        let mut carried = Repeat::default();
        carried.overlay(numbers);
        self.active
            .iter()
            .filter_map(|cell| cell.lines.front()?.carried.as_ref())
            .for_each(|own| carried.overlay(own));
        self.current.slab.carried = (!carried.frame.is_empty()).then(|| Box::new(carried));
    }

    /// Cuts here if each spanning cell is complete, and could be repeated in the `room` of its later rows.
    fn end_row(&mut self, room: impl Fn(&OpenCell) -> Cp, max_slab_height: Cp) {
        let can_repeat = |cell: &&OpenCell| {
            cell.lines.is_empty() && cell.whole.as_ref().is_none_or(|whole| whole.height <= room(cell))
        };
        if self.current.slab.height <= max_slab_height && !self.active.iter().all(|cell| can_repeat(&cell)) {
            return;
        }
        self.cut();
        for whole in self.active.iter().filter(can_repeat).filter_map(|cell| cell.whole.as_ref()) {
            self.current.slab.carried.get_or_insert_default().overlay(whole);
        }
    }
}

/// How firmly row `at` is kept with the row before. `is_spanned` says whether a cell spans into it.
fn row_keep(rows: &[Row<Cell>], at: usize, is_spanned: bool) -> Keep {
    match (at.checked_sub(1).map(|before| &rows[before].kind), &rows[at].kind) {
        (None, _) => Keep::Free,
        (Some(RowKind::Subhead(_)), _) | (_, RowKind::Note) => Keep::Always,
        _ if is_spanned || at == 1 || at + 1 == rows.len() => Keep::Close,
        _ => Keep::Loose,
    }
}
