//! Packs the tiles of a grid into rows.
//!
//! The cells are filled in reading order. Each takes the first waiting tile that fits there, so a small tile may
//! come forward to stand beside a large one. Where none fits, the tile before the cell is widened, or the tiles above
//! it are lengthened. Only the end of the grid can therefore have empty cells. The tallest tile of the first row says
//! how many rows are packed together. Two tiles that would each take just over half of a row share one, if they can.
//! Under an opener, a tile that spans more rows than the page has room for lets the tiles after it go first.

use std::collections::VecDeque;

use galley_frame::Marker;
use galley_frame::geometry::Cp;
use galley_resolve::engine::Engine;
use galley_style::{NewPage, PageStyle};

use super::notes::Notes;
use crate::flow::{Float, Keep, PageGrid, Slab, Tile, TileRows, Undrawn};

/// A tile comes forward by at most this many places.
const LOOK_AHEAD: usize = 24;
/// Rows are packed once this many tiles wait, which is enough to fill the largest grid and look ahead.
const WAITING: usize = 12 * 12 + LOOK_AHEAD;

/// The tiles that follow one another in one grid, and are in no row yet.
#[derive(Default)]
pub struct OpenGrid {
    tiles: VecDeque<Tile>,
    /// The slab for the next rows, with the space, keep and markers that came before its tiles.
    next: Slab,
    /// The cross references among the tiles, which follow the grid so as not to interrupt it.
    references: Vec<Slab>,
    /// The least height that is taken of the current page, while that is one with an opener.
    under_opener: Option<Cp>,
}

impl OpenGrid {
    /// The kind of page that the waiting tiles are for.
    pub fn page(&self) -> PageStyle {
        self.next.page
    }

    /// Takes the next slab, and adds to `queue` those that are ready for pages.
    pub fn push(&mut self, mut slab: Slab, queue: &mut Vec<Slab>, notes: &Notes, engine: &mut Engine) {
        if slab.undrawn.is_none() && self.tiles.is_empty() && self.references.is_empty() {
            return self.release(slab, queue);
        }
        let is_heading =
            |marker: &Marker| matches!(marker, Marker::Heading { .. } | Marker::HeadingEnd { .. });
        let goes_on = !self.tiles.is_empty()
            && !slab.markers().any(|(_, marker)| is_heading(marker))
            && slab.new_page == NewPage::No
            && slab.page == self.next.page;
        let tile = match slab.undrawn.take().map(|undrawn| *undrawn) {
            Some(Undrawn::Tile(tile)) => tile,
            None if slab.follows_grid && goes_on => {
                // The gap after a tile is for the next row, and not for a reference that has left its place.
                if slab.gap >= self.tiles[0].grid.row_gap {
                    slab.gap = slab.gap.min(engine.template.line_height / 5);
                }
                return self.references.push(slab);
            }
            other => {
                self.finish(queue, notes, engine);
                return self.release(Slab { undrawn: other.map(Box::new), ..slab }, queue);
            }
        };
        if goes_on && self.tiles[0].grid == tile.grid {
            self.next.frame.append_at(0, 0, slab.frame);
        } else {
            self.finish(queue, notes, engine);
            self.next = slab;
        }
        self.tiles.push_back(tile);
        if self.tiles.len() > WAITING {
            self.pack(queue, notes, engine);
        }
    }

    /// Packs all tiles that wait.
    pub fn finish(&mut self, queue: &mut Vec<Slab>, notes: &Notes, engine: &mut Engine) {
        while !self.tiles.is_empty() {
            self.pack(queue, notes, engine);
        }
        if let Some(first) = self.references.first_mut() {
            first.gap = first.gap.max(self.next.gap);
            self.under_opener = None;
        }
        queue.append(&mut self.references);
    }

    /// Adds a slab to `queue`, and counts the height that it takes under an opener.
    fn release(&mut self, slab: Slab, queue: &mut Vec<Slab>) {
        self.under_opener = match slab.undrawn.as_deref() {
            Some(Undrawn::Art(_)) => Some(slab.height),
            _ if slab.columns != 1 || slab.new_page != NewPage::No => None,
            _ => self.under_opener.and_then(|taken| taken.checked_add(slab.room())),
        };
        queue.push(slab);
    }

    /// Whether `rows` are too tall for the rest of an opener's page, where one of them would fit.
    fn is_too_tall_for_opener(&self, rows: &TileRows, grid: &PageGrid) -> bool {
        let height = rows.height().min;
        let room = self.under_opener.map(|taken| grid.height - taken.min(grid.height) - self.next.gap);
        room.is_some_and(|room| (height / rows.row_count().max(1) as Cp..height).contains(&room))
    }

    fn pack(&mut self, queue: &mut Vec<Slab>, notes: &Notes, engine: &mut Engine) {
        let grid = self.tiles[0].grid;
        let mut rows = TileRows::new(self.fill_cells(&grid, usize::MAX, engine), &grid);
        let single = rows.tiles().chain(&self.tiles).take(LOOK_AHEAD).filter(|tile| tile.rows == 1);
        let fills_a_row = single.map(|tile| tile.columns).sum::<usize>() >= grid.columns;
        if fills_a_row && self.is_too_tall_for_opener(&rows, &grid) {
            rows.into_tiles().rev().for_each(|tile| self.tiles.push_front(tile));
            rows = TileRows::new(self.fill_cells(&grid, 1, engine), &grid);
        }
        if rows.row_count() > 1
            && rows.height().min + notes.room_for(&rows, self.next.page, engine) > grid.height
        {
            // No page could hold these rows with their notes, so their tiles are packed again without spanning rows.
            for tile in rows.into_tiles().rev() {
                self.tiles.push_front(tile);
                self.tiles[0].rows = 1;
            }
            rows = TileRows::new(self.fill_cells(&grid, usize::MAX, engine), &grid);
        }
        let Slab { page, kind, .. } = self.next;
        let next = Slab { gap: grid.row_gap, keep: Keep::Free, columns: 1, page, kind, ..Slab::default() };
        let slab = Slab {
            height: rows.height().min,
            // Single rows may come forward to fill a page that has no room for these.
            float: if rows.row_count() > 1 { Float::Start } else { Float::No },
            undrawn: Some(Box::new(Undrawn::Tiles(rows))),
            ..std::mem::replace(&mut self.next, next)
        };
        self.release(slab, queue);
    }

    /// Takes the tiles of the next rows, up to `max_rows`, and gives each after its first column and row.
    fn fill_cells(
        &mut self,
        grid: &PageGrid,
        max_rows: usize,
        engine: &mut Engine,
    ) -> Vec<(usize, usize, Tile)> {
        let pair = self.tiles.len().min(2);
        if Tile::halve(&mut self.tiles.make_contiguous()[..pair], engine) {
            return self.tiles.drain(..pair).enumerate().map(|(column, tile)| (column, 0, tile)).collect();
        }
        let mut placed: Vec<(usize, usize, Tile)> = Vec::new();
        let (mut row, mut row_count) = (0, 1);
        while row < row_count {
            let mut column = 0;
            while column < grid.columns && !self.tiles.is_empty() {
                let covers = |column: usize, (left, top, tile): &(usize, usize, Tile)| {
                    (*left..left + tile.columns).contains(&column) && (*top..top + tile.rows).contains(&row)
                };
                let free =
                    (column..grid.columns).take_while(|at| !placed.iter().any(|it| covers(*at, it))).count();
                let fits = |tile: &Tile| {
                    tile.columns <= free && row + tile.rows <= if row == 0 { max_rows } else { row_count }
                };
                let found = self.tiles.iter().take(LOOK_AHEAD).position(fits);
                if let Some(tile) = found.and_then(|at| self.tiles.remove(at)) {
                    row_count = row_count.max(row + tile.rows);
                    column += tile.columns;
                    placed.push((column - tile.columns, row, tile));
                    continue;
                }
                match placed.last_mut() {
                    _ if free == 0 => {}
                    Some((left, top, tile)) if *top == row && *left + tile.columns == column => {
                        tile.widen(tile.columns + free, engine)
                    }
                    _ => {
                        let hole = column..column + free;
                        let above = placed
                            .iter_mut()
                            .filter(|(left, top, tile)| hole.contains(left) && top + tile.rows == row);
                        above.for_each(|(.., tile)| tile.rows += 1);
                    }
                }
                column += free.max(1);
            }
            row += 1;
        }
        placed
    }
}
