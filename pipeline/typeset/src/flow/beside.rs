//! Flows the text of a listing around the pictures that stand beside it.
//!
//! The lines that are level with the pictures are set narrow, and those under them at full width. A box, a table or
//! a run of prices has one width throughout: it is set narrow if it fits there, and otherwise goes under the pictures.
//! So does a long table, which would stay narrow far below them.
//! All that is level with the pictures becomes one slab, so that no column can end within it.

use galley_frame::geometry::{Cp, scale};
use galley_resolve::BlockRole;
use galley_resolve::engine::Engine;
use galley_style::{NewPage, Side};

use super::container::has_table;
use super::decoration::Insets;
use super::narrowest::blocks_min_width;
use super::{Extent, Flow, Keep, Slab, stack_height};
use crate::shape::{Block, Narrowing, Picture};
use crate::text::Fit;

/// A table or a price goes under the pictures if they end within this many lines.
const LINES_WORTH_NARROWING: Cp = 2;
/// A table goes under the pictures if its rows would take more than this percentage of the height beside them.
const TABLE_PERCENT: Cp = 150;

/// The pictures that the lines have to leave room for.
#[derive(Clone, Copy)]
pub(super) struct Obstacle {
    /// The position of the first slab that is level with them.
    start: usize,
    height: Cp,
    /// The width that they take from a line, with the gap.
    width: Cp,
    side: Side,
}

impl Obstacle {
    /// The part of `extent` that is left beside the pictures.
    pub fn narrowed(self, extent: Extent, engine: &Engine) -> Extent {
        let width = self.width.min(extent.width * 3 / 4);
        match self.side {
            Side::Start => extent.inset(width, 0, engine),
            Side::End => extent.inset(0, width, engine),
        }
    }

    /// How far the pictures reach below the top of the next slab of `flow`.
    pub fn height_left(self, flow: &Flow) -> Cp {
        match &flow.slabs[self.start..] {
            [] => self.height,
            slabs => self.height - stack_height(slabs) - flow.pending.gap,
        }
    }
}

impl Flow {
    pub(super) fn beside(
        &mut self,
        pictures: Vec<Picture>,
        others: Vec<Block>,
        extent: Extent,
        engine: &mut Engine,
    ) {
        let Some(style) = pictures.first().map(|first| first.style.clone()) else { return };
        let (em, side) = (style.text.size, style.own.side);
        let width = pictures.iter().map(|picture| picture.asked_width(extent.width)).max().unwrap_or(0);
        let width = width.min(extent.width / 2);
        let (mut level, under) = stack_pictures(pictures, width, side, extent, engine);
        level.height += em / 4;

        let start = self.slabs.len();
        let width = width + scale(em, 3, 4).min(extent.width / 8);
        let obstacle = Obstacle { start, height: level.height, width, side };
        let (narrow, mut others) = (obstacle.narrowed(extent, engine), others.into_iter().peekable());
        while obstacle.height_left(self) > 0 {
            let is_worth_it = obstacle.height_left(self) > LINES_WORTH_NARROWING * style.leading;
            let max_rows = (obstacle.height_left(self) * TABLE_PERCENT / 100 / style.leading.max(1)) as usize;
            let is_worth_it = is_worth_it && !others.peek().is_some_and(|next| is_long_table(next, max_rows));
            if let Some(text) = others.next_if(is_plain_text) {
                self.obstacle = Some(obstacle);
                self.blocks([text], extent, engine);
                self.obstacle = None;
            } else if let Some(block) =
                others.next_if(|next| (is_worth_it || is_text(next)) && fits(next, narrow))
            {
                let columns = std::mem::take(&mut self.columns);
                self.blocks([block], narrow, engine);
                self.columns = columns;
            } else {
                break;
            }
        }
        if self.slabs.len() == start {
            self.end_slab(0, Keep::Free);
        }
        let mut below = self.slabs.split_off(start + 1).into_iter().peekable();
        let top = &mut self.slabs[start];
        while let Some(slab) = below.next_if(|slab| top.height + slab.gap < level.height) {
            top.join(slab);
        }
        let gap = below.peek().map_or(self.pending.gap, |next| next.gap);
        top.height = top.height.max(level.height - if top.height + gap >= level.height { gap } else { 0 });
        top.height = top.height.max(level.height - em / 4);
        top.frame.append_at(0, 0, level.frame);
        self.slabs.extend(below);
        self.slabs[start..].iter_mut().for_each(|slab| slab.columns = self.columns);
        under.into_iter().for_each(|slab| self.push_slab(slab));
        self.blocks(others, extent, engine);
    }
}

/// Stacks pictures at one side. Gives those that stand beside the text, and those that a column cannot hold there.
fn stack_pictures(
    pictures: Vec<Picture>,
    width: Cp,
    side: Side,
    extent: Extent,
    engine: &mut Engine,
) -> (Slab, Vec<Slab>) {
    let extent = match side {
        Side::Start => extent.inset(0, extent.width - width, engine),
        Side::End => extent.inset(extent.width - width, 0, engine),
    };
    let mut stack = Flow::default();
    for picture in pictures {
        stack.space(picture.style.ems(50));
        stack.picture_within(picture, width, extent, engine);
    }
    let (mut slabs, limit) = (stack.slabs, engine.template.text_height() / 2);
    let count = (1..=slabs.len()).take_while(|count| stack_height(&slabs[..*count]) <= limit).count();
    let count =
        (0..=count).rfind(|count| slabs.get(*count).is_none_or(|next| next.keep == Keep::Free)).unwrap_or(0);
    let mut level = Slab::default();
    slabs.first_mut().into_iter().for_each(|first| first.gap = 0);
    slabs.drain(..count).for_each(|slab| level.join(slab));
    (level, slabs)
}

/// Whether a block is text in no box, whose lines may differ in width.
fn is_plain_text(block: &Block) -> bool {
    match block {
        Block::Container(container) => {
            let insets = Insets::of(&container.style);
            insets.height() == 0
                && is_text(block)
                && container.bullet.is_none()
                && container.blocks.iter().all(is_plain_text)
        }
        _ => is_text(block),
    }
}

/// Whether a block is or holds a table of more than `max_rows` rows.
fn is_long_table(block: &Block, max_rows: usize) -> bool {
    has_table(std::slice::from_ref(block), &|table| table.head.len() + table.body.len() > max_rows)
}

fn is_text(block: &Block) -> bool {
    match block {
        Block::Paragraph(_) | Block::Marker(_) | Block::Note(..) => true,
        Block::Container(container) => {
            !container.is_listing() && stays_in_column(block) && container.blocks.iter().all(is_text)
        }
        Block::Packages(_) | Block::Picture(_) | Block::Table(_) => false,
    }
}

fn stays_in_column(block: &Block) -> bool {
    match block {
        Block::Container(container) => {
            let own = &container.style.own;
            own.columns.is_none()
                && own.new_page == NewPage::No
                && own.tile.is_none()
                && !matches!(container.role, BlockRole::Section | BlockRole::Insert)
                && !container.unfinished
                && container.blocks.iter().all(stays_in_column)
        }
        Block::Table(table) => !table.format.is_page_wide,
        Block::Picture(_) => false,
        Block::Paragraph(_) | Block::Packages(_) | Block::Marker(_) | Block::Note(..) => true,
    }
}

/// Whether a block can be set in `extent` with no word broken.
fn fits(block: &Block, extent: Extent) -> bool {
    let narrowing = Narrowing { fit: Fit::Words, stacks_packages: false };
    is_text(block)
        || (stays_in_column(block)
            && blocks_min_width(std::slice::from_ref(block), narrowing, 0) <= extent.width)
}
