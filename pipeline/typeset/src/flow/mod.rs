//! Step 3: gives blocks a width, and so turns them into slabs.
//!
//! Flow draws the blocks into one endless column. Each line, table row or picture becomes a [`Slab`], which says
//! how much space it wants above it and how bad it would be to end a column there. Flow knows nothing of where
//! pages end, so the chunks of a catalog can flow at the same time.
//!
//! Space, keeps and markers come between slabs and belong to the next one, so they collect in a pending slab.
//! Spaces do not add up: the largest wins. A container flows its children first, and then goes over their slabs to
//! add its rules and background and to keep them together. What has a layout is `designed`: its areas make one
//! `arrangement`, which for the `tiles` of a grid is drawn only once their page is known.

mod arrangement;
mod beside;
mod container;
mod decoration;
mod designed;
mod gallery;
mod heading;
mod narrowest;
mod notes;
mod overlap;
mod package;
mod picture;
mod rows;
mod slab;
mod table;
mod tiles;

use galley_frame::NoteId;
use galley_frame::geometry::Cp;
use galley_resolve::engine::Engine;
use galley_style::PageStyle;

use crate::shape::Block;
use crate::text::Paragraph;
use beside::Obstacle;
pub use designed::whole_page;
pub use notes::draw_marks;
pub use slab::{Float, Keep, Margins, PaperArt, Repeat, Slab, SlabKind, TableHead, Undrawn, stack_height};
pub use tiles::{PageGrid, Tile, TileRows};

/// The part of a column's width that a block may use.
#[derive(Clone, Copy)]
pub struct Extent {
    pub left: Cp,
    pub width: Cp,
}

#[derive(Default)]
pub struct Flow {
    pub slabs: Vec<Slab>,
    /// The next slab, with the space, keep and markers that have been collected for it.
    pub pending: Slab,
    /// The text of each note for the foot of a page.
    pub notes: Vec<(NoteId, Paragraph)>,
    /// The current number of columns. It is zero within a cell or the like, where nothing can change it.
    columns: u8,
    /// The kind of page that the slabs are for.
    page: PageStyle,
    /// Whether a listing is being flowed, whose parts cannot float away from it.
    is_in_listing: bool,
    /// The pictures that text is running around.
    obstacle: Option<Obstacle>,
}

/// Flows `blocks` at the width of the page's columns.
pub fn flow(blocks: Vec<Block>, engine: &mut Engine) -> Flow {
    let page = engine.cascade.root().page;
    engine.use_template(page);
    let template = engine.template;
    let mut flow = Flow { columns: template.columns, page, ..Flow::default() };
    flow.blocks(blocks, Extent { left: 0, width: template.column_width(template.columns) }, engine);
    flow
}

/// Flows `blocks` within a width of their own, such as that of a cell.
fn flow_within(blocks: Vec<Block>, extent: Extent, engine: &mut Engine) -> Vec<Slab> {
    let mut flow = Flow::default();
    flow.blocks(blocks, extent, engine);
    if !flow.pending.frame.is_empty() {
        flow.pending.gap = 0;
        flow.end_slab(0, Keep::Always);
    }
    flow.slabs.first_mut().into_iter().for_each(|first| first.gap = 0);
    flow.slabs
}

/// Flows `block` into a single slab.
pub fn flow_whole(block: Block, extent: Extent, engine: &mut Engine) -> Slab {
    flow_joined(vec![block], extent, engine)
}

/// Flows `blocks` into a single slab.
fn flow_joined(blocks: Vec<Block>, extent: Extent, engine: &mut Engine) -> Slab {
    let mut whole = Slab::default();
    flow_within(blocks, extent, engine).into_iter().for_each(|slab| whole.join(slab));
    whole
}

impl Extent {
    /// Narrows the extent by `start` on the side where lines start, and by `end` on the other side.
    fn inset(self, start: Cp, end: Cp, engine: &Engine) -> Self {
        let width = self.width - start - end;
        Self { left: self.left + engine.template.left_edge(start, width, self.width), width }
    }
}

impl Flow {
    /// Ends the slab that has been drawn in `pending`.
    fn end_slab(&mut self, height: Cp, keep: Keep) {
        let pending = std::mem::take(&mut self.pending);
        self.slabs.push(Slab {
            height,
            keep: keep.max(pending.keep),
            columns: self.columns,
            page: self.page,
            ..pending
        });
    }

    /// Adds a slab that has been drawn elsewhere.
    fn push_slab(&mut self, mut slab: Slab) {
        slab.take_pending(std::mem::take(&mut self.pending));
        self.slabs.push(Slab { columns: self.columns, page: self.page, ..slab });
    }

    /// Asks for at least this much space above the next slab.
    fn space(&mut self, gap: Cp) {
        self.pending.gap = self.pending.gap.max(gap);
    }

    fn blocks(&mut self, blocks: impl IntoIterator<Item = Block>, extent: Extent, engine: &mut Engine) {
        for block in blocks {
            match block {
                Block::Paragraph(paragraph) => self.paragraph(&paragraph, extent, engine),
                Block::Container(container) => self.container(container, extent, engine),
                Block::Packages(packages) => self.packages(packages, extent, engine),
                Block::Picture(picture) => self.picture(picture, extent, engine),
                Block::Table(table) => self.table(*table, extent, engine),
                Block::Marker(marker) => self.pending.frame.mark(marker),
                Block::Note(id, text) => self.notes.push((id, *text)),
            }
        }
    }

    fn paragraph(&mut self, paragraph: &Paragraph, extent: Extent, engine: &mut Engine) {
        let beside =
            self.obstacle.map(|obstacle| (obstacle.narrowed(extent, engine), obstacle.height_left(self)));
        let (narrow, height) = beside.unwrap_or((extent, 0));
        let narrow_lines = ((height.max(0) + paragraph.leading - 1) / paragraph.leading) as usize;
        let lines = paragraph.lines_beside(narrow.width, narrow_lines, extent.width);
        for (position, line) in lines.iter().enumerate() {
            let extent = if position < narrow_lines { narrow } else { extent };
            paragraph.draw(line, extent.left, extent.width, &mut engine.shaper, &mut self.pending.frame);
            let keep = match position {
                0 => Keep::Free,
                // Neither the first line nor the last may stand alone.
                _ if position == 1 || position + 1 == lines.len() => Keep::Always,
                _ => Keep::Close,
            };
            self.end_slab(paragraph.line_height(line), keep);
        }
    }
}
