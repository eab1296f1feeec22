//! Flows a container: its page, columns and indents, and how its slabs hold together.

use galley_frame::geometry::Cp;
use galley_resolve::BlockRole;
use galley_resolve::engine::Engine;
use galley_style::{Display, PageStyle};

use super::decoration::{Insets, decorate, join_in_box};
use super::{Extent, Float, Flow, Keep, Slab, SlabKind, stack_height};
use crate::shape::{Block, Container, Picture, Table};
use crate::text::baseline;

/// This many lines at the start of a listing stay together.
const OPENING_LINES: usize = 3;

/// The widths of a container, from the outside in.
struct Extents {
    /// The extent inside the indent. Rules and the background have this width.
    border: Extent,
    /// The extent inside the padding. A bullet stands at the start of it.
    padded: Extent,
    /// The extent that is left for the content, beside the bullet.
    content: Extent,
}

impl Flow {
    pub(super) fn container(&mut self, mut container: Container, extent: Extent, engine: &mut Engine) {
        let is_whole = !container.resumed && !container.unfinished;
        if let Some(grid) = container.style.own.tile.filter(|_| self.columns != 0 && is_whole) {
            match self.tile(container, grid, engine) {
                Ok(()) => return,
                Err(too_large) => container = too_large,
            }
        }
        let (outer_page, outer_columns, style) = (self.page, self.columns, container.style.clone());
        let extent = self.change_page(container.page().unwrap_or(self.page), extent, engine);
        let extent = self.change_columns(container.columns(extent.width, self.columns), extent, engine);
        let (start, before) = (self.slabs.len(), (self.pending.gap, self.pending.new_page));
        if !container.resumed {
            self.space(style.own.space_before);
            self.pending.new_page = self.pending.new_page.max(style.own.new_page);
        }
        let (extents, was_in_listing) = (Extents::new(&container, extent, engine), self.is_in_listing);
        self.is_in_listing |= container.is_listing();
        self.content(&mut container, extents.content, engine);
        self.is_in_listing = was_in_listing;
        let may_float = is_whole
            && !style.own.is_pinned
            && (container.is_listing() || container.role == BlockRole::Table);
        if self.slabs.len() > start {
            self.finish_container(&container, start, &extents, engine);
        } else {
            // An empty container takes no space and starts no page.
            (self.pending.gap, self.pending.new_page) = before;
        }
        self.restore_columns(outer_columns, start, may_float && self.page == outer_page);
        self.page = outer_page;
        if self.columns != 0 {
            engine.use_template(outer_page);
        }
    }

    fn content(&mut self, container: &mut Container, extent: Extent, engine: &mut Engine) {
        let unshrunk = container.width_before_shrinking(extent.width).filter(|_| self.obstacle.is_none());
        let (blocks, style) = (std::mem::take(&mut container.blocks), &container.style);
        let has_areas =
            blocks.iter().any(|block| matches!(block, Block::Container(it) if it.area().is_some()));
        match (&style.own.opener, &style.own.layout) {
            _ if container.role == BlockRole::Insert && self.columns != 0 => {
                self.insert(blocks, extent, engine)
            }
            _ if container.role == BlockRole::Table => self.table_with_notes(blocks, extent, engine),
            _ if let Some(width) = unshrunk => self.shrunk(blocks, width, extent, engine),
            (Some(opener), _) if has_areas && self.columns != 0 => {
                self.opened(blocks, opener, style, extent, engine)
            }
            (None, Some(layout)) if has_areas => self.arranged(blocks, layout, style, extent, engine),
            _ => self.children(blocks, extent, engine),
        }
    }

    /// Adds the bullet and the box to the container's slabs, which are those from `start`, and sets the keeps.
    fn finish_container(
        &mut self,
        container: &Container,
        start: usize,
        extents: &Extents,
        engine: &mut Engine,
    ) {
        let (own, page_height) = (&container.style.own, engine.template.text_height());
        if let Some(bullet) = &container.bullet {
            let Extent { left, width } = extents.padded;
            let left = left + engine.template.left_edge(0, bullet.width(), width);
            bullet.draw_at(left, baseline(bullet.leading), &mut self.slabs[start].frame);
        }
        let slabs = &self.slabs[start..];
        // Round corners need the box in one piece.
        let is_one_piece = own.radius > 0
            && (own.border > 0 || own.background.is_some())
            && !(container.resumed || container.unfinished)
            && stack_height(slabs) <= page_height / 2
            && slabs.iter().all(|slab| slab.undrawn.is_none() && slab.columns == slabs[0].columns);
        if is_one_piece {
            let whole = join_in_box(self.slabs.split_off(start), &container.style, extents.border);
            self.slabs.extend(whole);
        } else {
            decorate(&mut self.slabs[start..], container, extents.border);
        }
        keep_together(&mut self.slabs[start..], container, page_height / 3);
        if matches!(container.role, BlockRole::Note(_)) {
            // A note stays under the last row of its table.
            self.slabs[start].keep = self.slabs[start].keep.max(Keep::Together);
        }
        if container.role == BlockRole::CrossReference && container.style.grid.is_some() {
            self.slabs[start..].iter_mut().for_each(|slab| slab.follows_grid = true);
        }
        if !container.unfinished {
            self.space(own.space_after);
            if own.keep_with_next {
                self.pending.keep = Keep::Always;
            } else if container.is_listing() {
                // A heading at the end of a listing is not kept with the next listing.
                self.pending.keep = Keep::Free;
            } else if container.role == BlockRole::Field && container.style.is_child_of("Section") {
                // A heading with only its introduction under it would be stranded too.
                self.pending.keep = self.pending.keep.max(Keep::Together);
            }
        }
    }

    /// Switches to another kind of page, and gives the extent of its column if the template is another.
    fn change_page(&mut self, page: PageStyle, extent: Extent, engine: &mut Engine) -> Extent {
        if self.columns == 0 || std::mem::replace(&mut self.page, page).template == page.template {
            return extent;
        }
        engine.use_template(page);
        self.columns = engine.template.columns;
        Extent { left: 0, width: engine.template.column_width(self.columns) }
    }

    /// Switches to this number of columns, if one is given, and gives the extent of a column then.
    pub(super) fn change_columns(&mut self, columns: Option<u8>, extent: Extent, engine: &Engine) -> Extent {
        match columns {
            Some(columns) if self.columns != 0 && columns != self.columns => {
                self.columns = columns;
                Extent { left: 0, width: engine.template.column_width(columns) }
            }
            _ => extent,
        }
    }

    /// Goes back to `columns`. The slabs from `start` become a float if they may, and went across those columns.
    pub(super) fn restore_columns(&mut self, columns: u8, start: usize, may_float: bool) {
        if may_float && self.columns == 1 && columns > 1 && !self.is_in_listing {
            for (position, slab) in self.slabs[start..].iter_mut().enumerate() {
                slab.float = if position == 0 { Float::Start } else { Float::Rest };
            }
        }
        self.columns = columns;
    }

    /// Flows blocks of which the first may be a heading. That takes the page and the width of what it heads.
    fn headed(&mut self, mut blocks: Vec<Block>, extent: Extent, engine: &mut Engine) {
        let count = heading_length(&blocks);
        let Some((page, is_wide)) = self.opening(&blocks[count..], extent.width).filter(|_| count > 0) else {
            return self.blocks(blocks, extent, engine);
        };
        let (outer_page, outer_columns) = (self.page, self.columns);
        let within = self.change_page(page, extent, engine);
        let within = self.change_columns(is_wide.then_some(1), within, engine);
        self.blocks(blocks.drain(..count), within, engine);
        (self.page, self.columns) = (outer_page, outer_columns);
        engine.use_template(outer_page);
        self.blocks(blocks, extent, engine);
    }

    /// The page that the first of `blocks` starts on, and whether it goes across that page, if either is a change.
    fn opening(&self, blocks: &[Block], width: Cp) -> Option<(PageStyle, bool)> {
        match blocks.first().filter(|_| self.columns != 0 && !self.is_in_listing)? {
            Block::Picture(picture) => (picture.style.own.columns == Some(1)).then_some((self.page, true)),
            Block::Container(first)
                if first.style.own.opener.is_none() && first.role != BlockRole::Insert =>
            {
                let page = first.page().unwrap_or(self.page);
                let is_wide = first.style.own.tile.is_some() || first.columns(width, self.columns) == Some(1);
                let inner = || self.opening(&first.blocks[heading_length(&first.blocks)..], width);
                let inner = (first.role == BlockRole::Section).then(inner).flatten();
                match inner {
                    Some((inner, is_inner_wide)) if inner.template != self.page.template => {
                        Some((inner, is_inner_wide))
                    }
                    _ => (is_wide || inner.is_some() || page.template != self.page.template)
                        .then_some((page, is_wide || inner.is_some())),
                }
            }
            _ => None,
        }
    }

    pub(super) fn children(&mut self, blocks: Vec<Block>, extent: Extent, engine: &mut Engine) {
        let is_beside = |picture: &Picture| {
            picture.style.own.display == Some(Display::Beside) && picture.style.own.columns.is_none()
        };
        if !blocks.iter().any(|block| matches!(block, Block::Picture(picture) if is_beside(picture))) {
            return self.headed(blocks, extent, engine);
        }
        let (mut pictures, mut others) = (Vec::new(), Vec::new());
        for block in blocks {
            match block {
                Block::Picture(picture) if is_beside(&picture) => pictures.push(picture),
                block => others.push(block),
            }
        }
        self.beside(pictures, others, extent, engine);
    }
}

impl Extents {
    fn new(container: &Container, extent: Extent, engine: &Engine) -> Self {
        let Container { style, bullet, .. } = container;
        // However deep the nesting, some room is left for the text.
        let spare = (extent.width - style.ems(600)).max(0);
        let border = extent.inset(style.own.indent.min(spare / 2), 0, engine);
        let padding = Insets::of(style).sides.min(style.own.border + spare / 8);
        let padded = border.inset(padding, padding, engine);
        let hanging =
            bullet.as_ref().map_or(0, |bullet| style.own.hanging.max(bullet.width() + style.ems(30)));
        Self { border, padded, content: padded.inset(hanging.min(padded.width / 2), 0, engine) }
    }
}

/// How firmly the parts of a listing hold together. It is `None` for what is no listing.
fn listing_keep(role: BlockRole) -> Option<Keep> {
    match role {
        BlockRole::GroupListing => Some(Keep::Free),
        BlockRole::Listing | BlockRole::IndexEntry => Some(Keep::Loose),
        BlockRole::ProductListing => Some(Keep::Close),
        _ => None,
    }
}

impl Container {
    pub(super) fn is_listing(&self) -> bool {
        listing_keep(self.role).is_some()
    }

    /// The kind of page that it asks for. Only a section, the book or a listing of its own can change the page.
    fn page(&self) -> Option<PageStyle> {
        (self.style.own.sets_page || self.role == BlockRole::Section).then_some(self.style.page)
    }

    /// The number of columns that it asks for, where there are `columns` of `width` now.
    ///
    /// A listing goes across the page with a table that does, so that its name stays above the table.
    fn columns(&self, width: Cp, columns: u8) -> Option<u8> {
        let is_wide = || {
            let has_tiles =
                self.style.grid.is_some() && (self.role == BlockRole::Section || self.is_listing());
            has_tiles
                || self.style.own.tile.is_some()
                || has_wide_table(&self.blocks, self.is_listing(), width)
        };
        self.style.own.columns.or_else(|| (columns > 1 && is_wide()).then_some(1))
    }
}

/// Whether one of `blocks` is or holds a table that passes `test`. Listings among them are not searched.
pub(super) fn has_table(blocks: &[Block], test: &dyn Fn(&Table) -> bool) -> bool {
    blocks.iter().any(|block| match block {
        Block::Table(table) => test(table),
        Block::Container(container) => !container.is_listing() && has_table(&container.blocks, test),
        _ => false,
    })
}

/// Whether one of `blocks` is a table that goes across the page, or with `is_deep` holds one outside its listings.
fn has_wide_table(blocks: &[Block], is_deep: bool, width: Cp) -> bool {
    blocks.iter().any(|block| match block {
        Block::Table(table) => table.needs_page_width(width),
        Block::Container(inner) if is_deep && !inner.is_listing() => {
            (inner.role == BlockRole::Table && inner.style.own.columns == Some(1))
                || has_wide_table(&inner.blocks, true, width)
        }
        _ => false,
    })
}

/// The number of blocks at the start that are markers, a heading or its introduction.
fn heading_length(blocks: &[Block]) -> usize {
    let is_part = |block: &&Block| match block {
        Block::Container(container) => matches!(container.role, BlockRole::Heading | BlockRole::Field),
        block => matches!(block, Block::Marker(_)),
    };
    blocks.iter().take_while(is_part).count()
}

/// Sets the keeps between the container's slabs, and gives them its name to repeat.
///
/// A listing's name and hazards stay with its first price, unless that would make a piece taller than `max_height`.
/// A listing of up to half that height stays whole.
fn keep_together(slabs: &mut [Slab], container: &Container, max_height: Cp) {
    let (count, listing) = (slabs.len(), listing_keep(container.role));
    let first_product = slabs.iter().position(|slab| slab.kind != SlabKind::Text);
    let first_product = first_product.filter(|at| stack_height(&slabs[..=*at]) <= max_height);
    let opening = first_product.map_or(0, |at| at + 1).max(OPENING_LINES);
    let is_short = listing.is_some() && !container.resumed && stack_height(slabs) <= max_height / 2;
    for (position, slab) in slabs.iter_mut().enumerate().skip(usize::from(!container.resumed)) {
        if slab.undrawn.is_some() {
            continue;
        }
        let is_at_an_end =
            (position < opening && !container.resumed) || (position + 1 == count && !container.unfinished);
        let keep = match listing {
            _ if container.style.own.keep_together || is_short => Keep::Together,
            Some(_) if is_at_an_end && slab.table.is_none() => Keep::Together,
            // A listing is better divided between its products than between its own lines.
            Some(_) if slab.gap == 0 && slab.table.is_none() => Keep::Close,
            keep => keep.unwrap_or_default(),
        };
        slab.keep = slab.keep.max(keep);
        if slab.continues.is_none() {
            slab.continues.clone_from(&container.name);
        }
    }
}
