//! Flows what has a layout: a listing in its column, a tile of a grid, the opener of a section, and inserted pages.
//!
//! An arrangement is one piece. If it is too tall for that, its tallest area is taken out and flows after it as
//! ordinary text, until the rest fits. A tile first tries a wider cell. Nothing is ever cut off.

use std::sync::Arc;

use galley_frame::geometry::{Cp, Rect};
use galley_frame::images::Image;
use galley_frame::{Folio, Frame, FrameItem};
use galley_model::Diagnostic;
use galley_resolve::BlockRole;
use galley_resolve::engine::Engine;
use galley_style::{Grid, Layout, NewPage, Style, Track};

use super::arrangement::{Arrangement, take_areas};
use super::decoration::Insets;
use super::picture::covering;
use super::tiles::Tile;
use super::{Extent, Flow, Keep, Margins, PaperArt, Slab, SlabKind, Undrawn};
use crate::shape::{Block, Container, Picture};

/// An arrangement in a column takes at most this percentage of the column's height.
const MAX_PERCENT: Cp = 66;
/// An inserted page is the size of the book's if it is off by no more than this, which is half a millimetre.
const SIZE_TOLERANCE: Cp = 142;
/// An inserted page may be larger than the book's by this much on each side, which is then taken for its bleed.
const MAX_BLEED: Cp = 1800;

impl Flow {
    /// Flows the children of a listing that has `layout`.
    pub(super) fn arranged(
        &mut self,
        mut blocks: Vec<Block>,
        layout: &Arc<Layout>,
        style: &Style,
        extent: Extent,
        engine: &mut Engine,
    ) {
        let mut areas = take_areas(&mut blocks);
        // Areas across the whole width at the end need no arranging, and a column may end within them.
        let is_loose = |area: &Container| {
            let (own, is_gallery) = (
                &layout.areas[area.area().unwrap_or_default()],
                area.blocks.iter().all(|block| matches!(block, Block::Picture(_))),
            );
            let is_plain = own.rows.len() == 1 && layout.rows[own.rows.start] == Track::Auto && !is_gallery;
            area.blocks.is_empty()
                || (own.columns.len() == layout.columns.len() && own.over.is_none() && is_plain)
        };
        let rows_of = |area: &Container| layout.areas[area.area().unwrap_or_default()].rows.clone();
        let last_row =
            areas.iter().filter(|area| !is_loose(area)).map(|area| rows_of(area).end).max().unwrap_or(0);
        let loose: Vec<_> = areas.extract_if(.., |area| rows_of(area).start >= last_row).collect();

        let max_height = engine.template.text_height() * MAX_PERCENT / 100;
        let (arrangement, mut taken_out) =
            arrange_within(layout, style, areas, extent.width, max_height, engine);
        let markers = blocks.iter().take_while(|block| matches!(block, Block::Marker(_))).count();
        self.blocks(blocks.drain(..markers), extent, engine);
        // Under the price, a name would seem to head the next listing.
        if let Some(name) = taken_out.iter_mut().find_map(take_name) {
            self.container(name, extent, engine);
            self.space(arrangement.rows.gap);
        }
        let height = arrangement.rows.total().natural.min(max_height);
        let area = Rect { left: extent.left, top: 0, width: extent.width, height };
        self.pending.frame.append_at(0, 0, arrangement.draw(area, area, engine).in_one_layer());
        let start = self.slabs.len();
        if height > 0 {
            self.end_slab(height, Keep::Free);
        }
        for area in taken_out.into_iter().chain(loose).filter(|area| !area.blocks.is_empty()) {
            self.space(if self.slabs.len() > start { arrangement.rows.gap } else { 0 });
            // The prices of a matrix stay with it.
            if self.slabs.len() > start && matches!(area.blocks[..], [Block::Packages(_)]) {
                self.pending.keep = self.pending.keep.max(Keep::Together);
            }
            self.container(area, extent, engine);
        }
        self.children(blocks, extent, engine);
    }

    /// Makes a listing a tile of `grid`. It gives the listing back if no cell could hold it.
    pub(super) fn tile(
        &mut self,
        listing: Container,
        grid: Grid,
        engine: &mut Engine,
    ) -> Result<(), Container> {
        let (style, outer_columns) = (listing.style.clone(), self.columns);
        let tile = Tile::new(listing, grid, engine)?;
        self.columns = 1;
        self.pending.new_page = self.pending.new_page.max(style.own.new_page);
        self.space(tile.grid.row_gap.min(style.leading));
        let gap = tile.grid.row_gap;
        self.push_slab(Slab {
            undrawn: Some(Box::new(Undrawn::Tile(tile))),
            kind: SlabKind::Row,
            ..Slab::default()
        });
        self.space(gap);
        self.columns = outer_columns;
        Ok(())
    }

    /// Flows the children of a section that has an opener. The opener starts a page.
    pub(super) fn opened(
        &mut self,
        mut blocks: Vec<Block>,
        layout: &Arc<Layout>,
        style: &Style,
        extent: Extent,
        engine: &mut Engine,
    ) {
        let template = *engine.template;
        let (areas, room) = (take_areas(&mut blocks), template.text_height());
        let (arrangement, taken_out) =
            arrange_within(layout, style, areas, template.text_width(), room, engine);
        let needed = arrangement.rows.total();
        let asked =
            layout.height.map(|height| height.of(style.text.size, template.height) - template.margin.top);
        let height = asked.map_or(needed.natural, |asked| asked.max(needed.min)).max(1);
        // An opener that leaves room for only a few lines takes the whole page.
        let is_whole_page = height > room - 8 * template.line_height;
        let height = if is_whole_page { room } else { height };
        let bottom = if is_whole_page { template.height } else { template.margin.top + height };
        let paper = Rect { left: 0, top: 0, width: template.width, height: bottom };
        let frames = [Folio::Body(2), Folio::Body(1)].map(|folio| {
            arrangement.draw(Rect { height, ..template.text_area(folio) }, paper, engine).in_one_layer()
        });
        let markers = blocks.iter().take_while(|block| matches!(block, Block::Marker(_))).count();
        self.blocks(blocks.drain(..markers), extent, engine);
        self.paper_art(
            PaperArt {
                frames,
                margins: if is_whole_page { Margins::None } else { Margins::Foot },
                is_insert: false,
            },
            height,
        );
        self.space(style.own.space_after.max(template.line_height));
        self.blocks(taken_out.into_iter().map(Block::Container), extent, engine);
        self.children(blocks, extent, engine);
    }

    /// Gives each picture of an insert a page of its own.
    pub(super) fn insert(&mut self, blocks: Vec<Block>, extent: Extent, engine: &mut Engine) {
        for block in blocks {
            let Block::Picture(Picture { image: Ok(image), name, source, .. }) = block else {
                self.blocks([block], extent, engine);
                continue;
            };
            let mut frame = whole_page(&image, &name, engine);
            frame.tag_source(source, 0, engine.template.width, engine.template.height);
            let art = PaperArt { frames: [frame.clone(), frame], margins: Margins::None, is_insert: true };
            self.paper_art(art, engine.template.text_height());
        }
    }

    fn paper_art(&mut self, art: PaperArt, height: Cp) {
        let (columns, is_whole_page) =
            (std::mem::replace(&mut self.columns, 1), art.margins == Margins::None);
        self.pending.new_page = self.pending.new_page.max(NewPage::Any);
        self.push_slab(Slab { height, undrawn: Some(Box::new(Undrawn::Art(art))), ..Slab::default() });
        self.pending.new_page = if is_whole_page { NewPage::Any } else { NewPage::No };
        self.columns = columns;
    }
}

/// Draws an image over the whole paper. A picture covers it. A designer's page keeps its size, and is centered.
pub fn whole_page(image: &Image, name: &str, engine: &mut Engine) -> Frame {
    let paper = Rect { left: 0, top: 0, width: engine.template.width, height: engine.template.height };
    let (width, height) = if image.is_page() { image.natural_size() } else { covering(image, paper) };
    let (across, down) = (width - paper.width, height - paper.height);
    let has_the_size =
        (across - down).abs() <= SIZE_TOLERANCE && (-SIZE_TOLERANCE..=2 * MAX_BLEED).contains(&across);
    if image.is_page() && !has_the_size {
        let size = |width: Cp, height: Cp| {
            format!("{} by {} mm", (width + 141) * 254 / 72_000, (height + 141) * 254 / 72_000)
        };
        let message =
            format!("{name} is {}, and the book is {}", size(width, height), size(paper.width, paper.height));
        let remedy = "have it made at the book's size, or print it within a page as an image";
        engine.report.problems.push(Diagnostic::error("insert-size", message, remedy));
    }
    let (mut content, mut frame) = (Frame::default(), Frame::default());
    content.push(-across / 2, -down / 2, engine.env.images.place(image, name.into(), width, height));
    frame.push(0, 0, FrameItem::clipped(content, paper, 0));
    frame
}

/// Takes the listing's name out of an area, in a box that has the area's look.
fn take_name(area: &mut Container) -> Option<Container> {
    let is_name = |block: &Block| matches!(block, Block::Container(it) if it.role == BlockRole::Heading);
    let name = area.blocks.remove(area.blocks.iter().position(is_name)?);
    Some(Container::new(area.role, area.style.clone(), vec![name]))
}

/// Arranges as many of the areas as fit within `max_height`, and gives the others to be flowed after them.
fn arrange_within(
    layout: &Arc<Layout>,
    style: &Style,
    mut areas: Vec<Container>,
    width: Cp,
    max_height: Cp,
    engine: &mut Engine,
) -> (Arrangement, Vec<Container>) {
    let mut taken_out = Vec::new();
    loop {
        let trial = engine.trial(|engine| Arrangement::new(layout, style, areas.clone(), width, engine));
        let arrangement = &trial.value;
        let is_too_tall = arrangement.rows.total().min > max_height;
        let worst = if is_too_tall { arrangement.tallest_area() } else { arrangement.cramped_area };
        let Some(area) = areas.iter_mut().find(|area| worst.is_some() && area.area() == worst) else {
            taken_out.sort_by_key(Container::area);
            return (engine.report.absorb(trial), taken_out);
        };
        // Text keeps the color that it was to be read against.
        let mut boxed = Style::clone(&area.style);
        if boxed.backdrop != style.backdrop && Insets::of(&boxed).sides == 0 {
            (boxed.own.background, boxed.own.padding) =
                (Some(boxed.backdrop), boxed.own.padding.max(boxed.ems(50)));
        }
        let blocks = std::mem::take(&mut area.blocks);
        taken_out.push(Container { style: Arc::new(boxed), blocks, ..area.clone() });
    }
}
