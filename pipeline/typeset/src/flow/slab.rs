//! Slabs: the pieces of a column that are never divided.

use std::sync::Arc;

use galley_catalog::Element;
use galley_frame::geometry::Cp;
use galley_frame::{Folio, Frame, Marker};
use galley_resolve::engine::Engine;
use galley_style::{NewPage, PageStyle};
use serde::{Deserialize, Serialize};

use super::{Tile, TileRows};

/// A line, a table row, a picture or the like, drawn at the width of its column. A column can end only between slabs.
#[derive(Default)]
pub struct Slab {
    pub kind: SlabKind,
    /// The slab's drawn content. The origin is the slab's top left corner.
    pub frame: Frame,
    pub height: Cp,
    /// The space above it, which is dropped at the top of a column.
    pub gap: Cp,
    /// How firmly it is kept with the slab before.
    pub keep: Keep,
    /// The number of columns of its part of the page.
    pub columns: u8,
    /// Whether it starts a page.
    pub new_page: NewPage,
    /// The kind of page that it is for.
    pub page: PageStyle,
    pub float: Float,
    /// Whether a float has come between it and the slab before.
    pub is_after_float: bool,
    /// Whether it is a cross reference among tiles, which waits for the end of their grid.
    pub follows_grid: bool,
    /// What can be drawn only once the slab's page is known.
    pub undrawn: Option<Box<Undrawn>>,
    /// The name of the listing that it continues, to print above it if it starts a column.
    pub continues: Option<Arc<Element>>,
    /// The head of the table that it continues, to print above it if it starts a column.
    pub table: Option<Arc<TableHead>>,
    /// What to print within it if it starts a column: the cells that span into it, or the SKU of its prices.
    pub carried: Option<Box<Repeat>>,
}

/// Whether a slab is part of something wide that may move to the top of the next page.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Float {
    #[default]
    No,
    Start,
    Rest,
}

#[expect(clippy::large_enum_variant, reason = "a slab has it in a box already")]
pub enum Undrawn {
    /// A tile, which the paginator packs into rows with its neighbours.
    Tile(Tile),
    /// Rows of tiles. The slab has their least height, until the paginator lets them grow.
    Tiles(TileRows),
    Art(PaperArt),
}

/// An opener or an inserted page, which starts a page and may reach the edges of the paper.
pub struct PaperArt {
    /// The content for a page with an even number, and for one with an odd number, from the corner of the paper.
    pub frames: [Frame; 2],
    pub margins: Margins,
    pub is_insert: bool,
}

/// The margins of a page that show what its template puts there.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Margins {
    #[default]
    All,
    Foot,
    None,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SlabKind {
    #[default]
    Text,
    /// The first line of a package.
    Package,
    /// A row of a table of products.
    Row,
}

/// How bad it is to end a column before a slab, from the least bad to the worst.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keep {
    #[default]
    Free,
    /// The slab is a further part of a listing, or a further row.
    Loose,
    /// The slab is within a paragraph or a product.
    Close,
    /// The slab is in a piece that is divided only if no column can hold it.
    Together,
    /// The slab follows a heading, or a break before it would leave one line of a paragraph alone.
    Always,
}

/// Something that is printed again at the top of a column.
#[derive(Default)]
pub struct Repeat {
    pub frame: Frame,
    pub height: Cp,
}

pub struct TableHead {
    pub rows: Arc<Repeat>,
    /// The name in the last subhead row before the slab.
    pub subhead: Option<Arc<Element>>,
}

impl Slab {
    /// The height that it takes from a column that it does not start.
    ///
    /// The paginator charges a slab to its column by this alone. Whatever else comes along with a slab and needs room
    /// in that column belongs in this sum.
    pub fn room(&self) -> Cp {
        self.gap + self.height
    }

    /// The height that it has where there is room.
    pub fn natural_height(&self) -> Cp {
        if let Some(Undrawn::Tiles(rows)) = self.undrawn.as_deref() {
            rows.height().natural
        } else {
            self.height
        }
    }

    /// The height up to which it may grow to fill a page.
    pub fn max_height(&self) -> Cp {
        if let Some(Undrawn::Tiles(rows)) = self.undrawn.as_deref() { rows.max_height } else { self.height }
    }

    /// Calls `visit` on its frame, on the head of its table, and on each text that waits to be drawn with it.
    pub fn visit_frames<'s>(&'s self, visit: &mut dyn FnMut(&'s Frame)) {
        self.table.iter().for_each(|table| visit(&table.rows.frame));
        self.carried.iter().for_each(|carried| visit(&carried.frame));
        visit(&self.frame);
        match self.undrawn.as_deref() {
            Some(Undrawn::Tile(tile)) => tile.visit_text(visit),
            Some(Undrawn::Tiles(rows)) => rows.tiles().for_each(|tile| tile.visit_text(visit)),
            Some(Undrawn::Art(art)) => visit(&art.frames[0]),
            None => {}
        }
    }

    /// Draws what has waited for the slab's page and height.
    pub fn finish_drawing(&mut self, folio: Folio, engine: &mut Engine) {
        match self.undrawn.take().map(|undrawn| *undrawn) {
            Some(Undrawn::Tiles(rows)) => self.frame.append_at(0, 0, rows.draw(self.height, engine)),
            Some(Undrawn::Art(PaperArt { frames: [even, odd], .. })) => {
                let area = engine.template.text_area(folio);
                self.frame.append_at(
                    -area.left,
                    -area.top,
                    if folio.number().is_multiple_of(2) { even } else { odd },
                );
            }
            Some(Undrawn::Tile(_)) | None => {}
        }
    }

    /// Takes over the space, the keep and the markers that were collected in front of it.
    pub fn take_pending(&mut self, pending: Self) {
        self.gap = self.gap.max(pending.gap);
        self.keep = self.keep.max(pending.keep);
        self.new_page = self.new_page.max(pending.new_page);
        self.frame.prepend(pending.frame);
    }

    /// Joins `below` on, so that no column can end between the two.
    pub(super) fn join(&mut self, below: Self) {
        self.frame.append_at(0, self.height + below.gap, below.frame);
        self.height += below.gap + below.height;
    }

    /// Joins on a copy of `below` that is fit to be printed again.
    pub(super) fn join_copy(&mut self, below: &Self) {
        self.join(Self {
            frame: below.frame.repeated(),
            height: below.height,
            gap: below.gap,
            ..Self::default()
        });
    }

    /// Adds empty space at its top.
    pub(super) fn pad_top(&mut self, by: Cp) {
        self.frame.translate(0, by);
        self.height += by;
    }

    /// Its markers, each with its distance from the top of the slab.
    pub fn markers(&self) -> impl Iterator<Item = (Cp, &Marker)> {
        self.frame.items.iter().filter_map(|placed| Some((placed.y, placed.item.marker()?)))
    }
}

impl Repeat {
    /// Lays `other` over it, with their tops together.
    pub(super) fn overlay(&mut self, other: &Self) {
        self.frame.append_at(0, 0, other.frame.clone());
        self.height = self.height.max(other.height);
    }
}

/// The height that `slabs` take as one column.
pub fn stack_height(slabs: &[Slab]) -> Cp {
    let all = slabs.iter().fold(0, |sum: Cp, slab| sum.saturating_add(slab.room()));
    all - slabs.first().map_or(0, |first| first.gap)
}
