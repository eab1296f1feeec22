//! The tiles of a grid, and the rows that the paginator packs them into.

use std::ops::Range;

use galley_frame::Frame;
use galley_frame::geometry::{Cp, Rect, scale};
use galley_resolve::engine::Engine;
use galley_resolve::report::Reported;
use galley_style::{Cells, Grid};

use super::arrangement::{Arrangement, take_areas};
use super::decoration::{Insets, draw_box, is_boxed};
use super::gallery::Gallery;
use super::narrowest::is_too_wide;
use super::rows::{Height, Rows, span};
use super::{Extent, Slab, flow_joined};
use crate::shape::{Block, Container};

/// No tile needs more than this percentage of the page's height.
const MAX_PERCENT: Cp = 75;
/// A tile gets a wider cell if its content needs more than this percentage of its cell's height.
const WIDEN_PERCENT: Cp = 140;
/// A row may shrink to this percentage of its height.
const SHRINK_PERCENT: Cp = 85;
/// A tall row may shrink further, to this percentage of the page's height, so that two fit under a heading.
const HALF_PAGE_PERCENT: Cp = 42;

/// A grid on the pages of one template.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PageGrid {
    pub columns: usize,
    /// The number of rows on a page, if that is given.
    pub rows: Option<usize>,
    pub column_gap: Cp,
    pub row_gap: Cp,
    /// The size of the text area.
    pub width: Cp,
    pub height: Cp,
}

pub struct Tile {
    pub grid: PageGrid,
    /// The cells that it takes.
    pub columns: usize,
    pub rows: usize,
    /// The listing, for arranging it again if it has to be widened.
    listing: Container,
    content: TileContent,
}

struct TileContent {
    arrangement: Arrangement,
    /// The markers that start the listing.
    markers: Frame,
    /// What has no area, and stands under the areas.
    rest: Slab,
}

/// Rows of tiles that stay together on a page, because a tile spans them or there is just one.
pub struct TileRows {
    /// Each tile, after its first column and its first row.
    tiles: Vec<(usize, usize, Tile)>,
    rows: Rows,
    /// The height up to which the rows may grow to fill a page.
    pub max_height: Cp,
}

impl PageGrid {
    fn new(grid: Grid, em: Cp, engine: &Engine) -> Self {
        let template = engine.template;
        let (width, height) = (template.text_width(), template.text_height());
        let (columns, rows) = (Cp::from(grid.columns), grid.rows.map_or(4, Cp::from));
        Self {
            columns: grid.columns.into(),
            rows: grid.rows.map(usize::from),
            column_gap: grid
                .column_gap
                .map_or(template.column_gap, |gap| gap.of(em, width))
                .min(width / (3 * columns)),
            row_gap: grid
                .row_gap
                .map_or(template.column_gap, |gap| gap.of(em, width))
                .min(height / (3 * rows)),
            width,
            height,
        }
    }

    /// The start and the end of these columns, in reading order.
    fn edges(&self, columns: Range<usize>) -> Range<Cp> {
        let step = (self.width + self.column_gap) / self.columns as Cp;
        columns.start as Cp * step..columns.end as Cp * step - self.column_gap
    }

    /// The most height that the content of a tile may need, before the tile gets more than `columns`.
    fn max_tile_height(&self, columns: usize, rows: usize) -> Cp {
        let cell = self.height_of(rows);
        let tallest = cell.unwrap_or(0).max(self.height * MAX_PERCENT / 100);
        let suitable = cell.map_or(self.height * 3 / 5, |cell| cell * WIDEN_PERCENT / 100);
        if columns == self.columns { tallest } else { suitable.min(tallest) }
    }

    /// The height of `count` rows, if the number of rows on a page is given.
    fn height_of(&self, count: usize) -> Option<Cp> {
        self.rows.map(|rows| (self.height + self.row_gap) / rows as Cp * count as Cp - self.row_gap)
    }
}

impl Tile {
    /// Finds the narrowest cell, from the listing's own `span` up, that suits its content.
    pub(super) fn new(listing: Container, grid: Grid, engine: &mut Engine) -> Result<Self, Container> {
        let grid = PageGrid::new(grid, engine.template.font_size, engine);
        let asked = listing.style.own.span.unwrap_or(Cells { columns: 1, rows: 1 });
        let rows = usize::from(asked.rows).min(grid.rows.unwrap_or(usize::MAX));
        for columns in usize::from(asked.columns).min(grid.columns)..=grid.columns {
            let Some(trial) = TileContent::new(&listing, &grid, columns, engine) else { break };
            if trial.value.suits(&listing, grid.max_tile_height(columns, rows)) {
                return Ok(Self { grid, columns, rows, content: engine.report.absorb(trial), listing });
            }
        }
        Err(listing)
    }

    /// Gives each of `tiles` half of a row, if their content took just over half of it, and can all do with half.
    pub fn halve(tiles: &mut [Self], engine: &mut Engine) -> bool {
        let half = |tile: &Self| {
            let grid = PageGrid { columns: 2, ..tile.grid };
            let is_over_half = tile.columns > 1 && 2 * tile.columns == tile.grid.columns + 1;
            let is_free = is_over_half && tile.listing.style.own.span.is_none();
            let trial = is_free.then(|| TileContent::new(&tile.listing, &grid, 1, engine))??;
            trial.value.suits(&tile.listing, grid.max_tile_height(1, 1)).then_some((grid, trial))
        };
        let Some(halves) = tiles.iter().map(half).collect::<Option<Vec<_>>>() else { return false };
        for (tile, (grid, trial)) in tiles.iter_mut().zip(halves) {
            (tile.grid, tile.columns, tile.content) = (grid, 1, engine.report.absorb(trial));
        }
        true
    }

    /// Makes it `columns` wide, to close a hole beside it.
    pub fn widen(&mut self, columns: usize, engine: &mut Engine) {
        if let Some(trial) = TileContent::new(&self.listing, &self.grid, columns, engine) {
            (self.columns, self.content) = (columns, engine.report.absorb(trial));
        }
    }

    /// Calls `visit` on the frame of its markers, and then on that of each of its texts.
    pub fn visit_text<'s>(&'s self, visit: &mut dyn FnMut(&'s Frame)) {
        visit(&self.content.markers);
        self.content.arrangement.visit_text(visit);
        visit(&self.content.rest.frame);
    }

    fn height(&self) -> Height {
        self.content.height(&self.listing)
    }

    /// Whether more height than it needs would go to a box or a picture, and not just stay white.
    fn fills_more_height(&self) -> bool {
        is_boxed(&self.listing.style) || self.content.arrangement.galleries().any(Gallery::fills_its_area)
    }

    fn draw(&self, cell: Rect, frame: &mut Frame, engine: &mut Engine) {
        let (TileContent { arrangement, markers, rest }, insets) =
            (&self.content, Insets::of(&self.listing.style));
        let sides = insets.sides.min(cell.width / 4);
        let inside = Rect {
            left: cell.left + sides,
            top: cell.top + insets.top,
            width: cell.width - 2 * sides,
            height: cell.height - insets.height() - rest.room(),
        };
        let mut content = arrangement.draw(inside, cell, engine);
        content.append_at(inside.left, inside.bottom() + rest.gap, rest.frame.clone());
        frame.append_at(cell.left, cell.top, markers.clone());
        draw_box(&self.listing.style, cell, content, frame);
    }
}

impl TileContent {
    /// Gives `None` for a listing that has no layout.
    fn new(
        listing: &Container,
        grid: &PageGrid,
        columns: usize,
        engine: &mut Engine,
    ) -> Option<Reported<Self>> {
        let (style, mut blocks) = (&listing.style, listing.blocks.clone());
        let (layout, width) = (style.own.layout.as_ref()?, grid.edges(0..columns).end);
        let width = width - 2 * Insets::of(style).sides.min(width / 4);
        let mut markers = Frame::default();
        for block in blocks.extract_if(.., |block| matches!(block, Block::Marker(_))) {
            if let Block::Marker(marker) = block {
                markers.mark(marker);
            }
        }
        Some(engine.trial(|engine| {
            let mut arrangement = Arrangement::new(layout, style, take_areas(&mut blocks), width, engine);
            if is_too_wide(&blocks, width) {
                arrangement.cramped_area = Some(0);
            }
            let mut rest = flow_joined(blocks, Extent { left: 0, width }, engine);
            rest.frame.put_text_on_top();
            rest.gap = if rest.height > 0 { arrangement.rows.gap } else { 0 };
            Self { arrangement, markers, rest }
        }))
    }

    fn suits(&self, listing: &Container, max_height: Cp) -> bool {
        self.height(listing).min <= max_height && self.arrangement.cramped_area.is_none()
    }

    fn height(&self, listing: &Container) -> Height {
        self.arrangement.rows.total().plus(Insets::of(&listing.style).height() + self.rest.room())
    }
}

impl TileRows {
    /// Sizes the rows for tiles that have been given their cells. `tiles` has each after its first column and row.
    pub fn new(mut tiles: Vec<(usize, usize, Tile)>, grid: &PageGrid) -> Self {
        line_up(&mut tiles, grid);
        let count = tiles.iter().map(|(_, row, tile)| row + tile.rows).max().unwrap_or(0);
        let mut rows = Rows::new(vec![1; count], grid.row_gap);
        let mut shortest_first: Vec<_> = tiles.iter().collect();
        shortest_first.sort_by_key(|(.., tile)| tile.rows);
        if let Some((cell, on_page)) = grid.height_of(1).zip(grid.rows) {
            // A row may shrink to make room for a heading, but never so far that one more would fit on the page.
            let one_more = (grid.height - on_page as Cp * grid.row_gap) / (on_page as Cp + 1) + 1;
            rows.heights.fill(Height { min: one_more.max(scale(cell, 3, 4)).min(cell), natural: cell });
        }
        for (_, row, tile) in shortest_first {
            let Height { min, natural } = tile.height();
            let natural = if grid.rows.is_some() { min } else { natural.min(grid.height).max(min) };
            let half_pages = scale(grid.height, HALF_PAGE_PERCENT * tile.rows as Cp, 100);
            let min = min.max(scale(natural, SHRINK_PERCENT, 100).min(half_pages));
            rows.require(*row..row + tile.rows, Height { min, natural });
        }
        let max_percent = match grid.rows {
            Some(_) => 130,
            None if tiles.iter().all(|(.., tile)| tile.fills_more_height()) => 115,
            None => 100,
        };
        let max_height = scale(rows.total().natural, max_percent, 100);
        Self { tiles, rows, max_height }
    }

    pub fn height(&self) -> Height {
        self.rows.total()
    }

    pub fn row_count(&self) -> usize {
        self.rows.heights.len()
    }

    pub fn into_tiles(self) -> impl DoubleEndedIterator<Item = Tile> {
        self.tiles.into_iter().map(|(.., tile)| tile)
    }

    pub fn tiles(&self) -> impl Iterator<Item = &Tile> {
        self.tiles.iter().map(|(.., tile)| tile)
    }

    pub fn draw(&self, height: Cp, engine: &mut Engine) -> Frame {
        let (edges, mut frame) = (self.rows.edges(height), Frame::default());
        for (column, row, tile) in &self.tiles {
            let (across, down) =
                (tile.grid.edges(*column..column + tile.columns), span(&edges, *row..row + tile.rows));
            let width = across.end - across.start;
            let left = engine.template.left_edge(across.start, width, tile.grid.width);
            tile.draw(
                Rect { left, top: down.start, width, height: down.end - down.start },
                &mut frame,
                engine,
            );
        }
        frame.in_one_layer()
    }
}

/// Gives the tiles that share their rows and their layout the same heights within, so that names and prices line up.
fn line_up(tiles: &mut [(usize, usize, Tile)], grid: &PageGrid) {
    let key = |(_, row, tile): &(usize, usize, Tile)| {
        (*row, tile.rows, tile.content.arrangement.layout.name.clone())
    };
    for first in 0..tiles.len() {
        let alike: Vec<_> =
            (0..tiles.len()).filter(|other| key(&tiles[*other]) == key(&tiles[first])).collect();
        if alike[0] != first {
            continue;
        }
        let mut rows = tiles[first].2.content.arrangement.rows.clone();
        let (mut rest, mut around) = (0, 0);
        for tile in alike.iter().map(|at| &tiles[*at].2) {
            rows.line_up_with(&tile.content.arrangement.rows);
            rest = rest.max(tile.content.rest.room());
            around = around.max(Insets::of(&tile.listing.style).height());
        }
        if rows.total().min + rest + around <= grid.height * MAX_PERCENT / 100 {
            for at in alike {
                let content = &mut tiles[at].2.content;
                content.arrangement.rows = rows.clone();
                content.rest.height += rest - content.rest.room();
            }
        }
    }
}
