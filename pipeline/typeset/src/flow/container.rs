//! Flows a container: its columns, indents, rules and background, and how its slabs hold together.

use super::{Extent, Flow, Keep, Slab, SlabKind, stack_height};
use crate::engine::Engine;
use crate::geometry::Cp;
use crate::resolve::BlockRole;
use crate::shape::{Block, Container, Picture, Table};
use crate::style::{Display, NewPage};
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
        let (outer_columns, style) = (self.columns, container.style.clone());
        let extent = self.change_columns(&container, extent, engine);
        let (start, before) = (self.slabs.len(), (self.pending.gap, self.pending.new_page));
        if !container.resumed {
            self.space(style.own.space_before);
            self.pending.new_page |= style.own.new_page != NewPage::No;
        }
        let Extents { border, padded, content } = Extents::new(&container, extent, engine);
        self.children(std::mem::take(&mut container.blocks), content, engine);
        self.columns = outer_columns;

        let slabs = &mut self.slabs[start..];
        let Some(first) = slabs.first_mut() else {
            // An empty container takes no space and starts no page.
            (self.pending.gap, self.pending.new_page) = before;
            return;
        };
        if let Some(bullet) = &container.bullet {
            let left = padded.left + engine.template.left_edge(0, bullet.width(), padded.width);
            bullet.draw_at(left, baseline(bullet.leading), &mut first.frame);
        }
        decorate(slabs, &container, border);
        keep_together(slabs, &container, engine.template.text_height() / 3);
        if !container.unfinished {
            self.space(style.own.space_after);
            if style.own.keep_with_next {
                self.pending.keep = Keep::Always;
            } else if is_listing(&container) {
                // A heading at the end of a listing is not kept with the next listing.
                self.pending.keep = Keep::Free;
            }
        }
    }

    /// Switches to the number of columns that the container needs, and gives the extent that it has then.
    ///
    /// A listing goes across the page with a table that does, so that its name stays above the table.
    fn change_columns(&mut self, container: &Container, extent: Extent, engine: &Engine) -> Extent {
        let is_wide = |table: &Table| table.needs_page_width(extent.width);
        let has_wide_table = || match is_listing(container) {
            true => has_table(&container.blocks, &is_wide),
            false => {
                container.blocks.iter().any(|block| matches!(block, Block::Table(table) if is_wide(table)))
            }
        };
        match container.style.own.columns.or_else(|| (self.columns > 1 && has_wide_table()).then_some(1)) {
            Some(columns) if self.columns != 0 && columns != self.columns => {
                self.columns = columns;
                Extent { left: 0, width: engine.template.column_width(columns) }
            }
            _ => extent,
        }
    }

    fn children(&mut self, blocks: Vec<Block>, extent: Extent, engine: &mut Engine) {
        let is_beside = |picture: &Picture| picture.style.own.display == Some(Display::Beside);
        if !blocks.iter().any(|block| matches!(block, Block::Picture(picture) if is_beside(picture))) {
            return self.blocks(blocks, extent, engine);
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
        let padding = if style.own.background.is_some() { style.own.padding.min(spare / 8) } else { 0 };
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

pub(super) fn is_listing(container: &Container) -> bool {
    listing_keep(container.role).is_some()
}

/// Whether one of `blocks` is or holds a table that passes `test`. Listings among them are not searched.
pub(super) fn has_table(blocks: &[Block], test: &dyn Fn(&Table) -> bool) -> bool {
    blocks.iter().any(|block| match block {
        Block::Table(table) => test(table),
        Block::Container(container) => !is_listing(container) && has_table(&container.blocks, test),
        _ => false,
    })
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

/// Adds the style's rules, padding and background to the container's slabs.
fn decorate(slabs: &mut [Slab], container: &Container, extent: Extent) {
    let (own, rule_color) = (&container.style.own, container.style.rule_color);
    let Extent { left, width } = extent;
    let padded = |rule: Cp| if rule > 0 || own.background.is_some() { rule + own.padding } else { 0 };
    if let Some(first) = slabs.first_mut().filter(|_| !container.resumed && padded(own.rule_above) > 0) {
        first.pad_top(padded(own.rule_above));
        first.frame.fill(left, 0, width, own.rule_above, rule_color);
    }
    if let Some(last) = slabs.last_mut().filter(|_| !container.unfinished && padded(own.rule_below) > 0) {
        // Under a table, the rule takes the place of the table's own.
        last.height +=
            if last.kind == SlabKind::Row && own.background.is_none() { 0 } else { padded(own.rule_below) };
        last.frame.fill(left, last.height - own.rule_below, width, own.rule_below, rule_color);
    }
    let Some(color) = own.background else { return };
    for (position, slab) in slabs.iter_mut().enumerate() {
        if position > 0 {
            // A gap between slabs would show white, so it becomes part of the slab.
            let gap = std::mem::take(&mut slab.gap);
            slab.pad_top(gap);
            slab.keep = slab.keep.max(Keep::Loose);
        }
        slab.frame.fill_behind(left, 0, width, slab.height, color);
    }
}
