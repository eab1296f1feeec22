//! Flows pictures: on their own, or beside the text of their listing.
//!
//! The text beside a picture is set narrow, a whole block at a time, until it is as tall as the picture. All that
//! is level with the picture becomes one slab, so that no column can end within it.

use super::container::is_listing;
use super::{Extent, Flow, Keep, Slab, flow_whole, stack_height};
use crate::engine::Engine;
use crate::frame::Frame;
use crate::geometry::{Cp, scale};
use crate::shape::{Block, Narrowing, Picture};
use crate::style::{Align, Size, Style};
use crate::text::Fit;

impl Picture {
    /// The largest width and height that keep its proportions, within `width`, `max_height` and the style's height.
    fn size(&self, width: Cp, max_height: Cp) -> (Cp, Cp) {
        let height = self.style.own.height.unwrap_or(max_height).min(max_height);
        let Ok(image) = &self.image else {
            return (width.min(self.style.ems(1400)), height.min(self.style.ems(500)));
        };
        let (across, down) = image.proportions();
        let width = i64::from(width.min(image.max_width())).min(i64::from(height) * across / down).max(1);
        (width as Cp, (width * down / across).max(1) as Cp)
    }

    /// The width that its style asks for, out of `available`.
    fn asked_width(&self, available: Cp) -> Cp {
        self.style
            .own
            .width
            .map_or(available, |width| width.of(self.style.text.size, available))
            .min(available)
    }

    /// The width that it asks of a table column.
    pub fn min_width(&self, narrowing: Narrowing) -> Cp {
        let ems = |ems: Cp| ems * self.style.text.size;
        let limit = match self.style.own.width {
            Some(width @ (Size::Fixed(_) | Size::Ems(_))) => width.of(ems(1), 0),
            _ => ems(if narrowing.fit == Fit::OneLine { 10 } else { 4 }),
        };
        self.size(limit, Cp::MAX).0
    }
}

impl Flow {
    pub(super) fn picture(&mut self, picture: Picture, extent: Extent, engine: &mut Engine) {
        let width = picture.asked_width(extent.width);
        self.picture_within(picture, width, extent, engine);
    }

    fn picture_within(&mut self, picture: Picture, width: Cp, extent: Extent, engine: &mut Engine) {
        let template = engine.template;
        // There is always room left for a heading or a caption.
        let (width, mut height) = picture.size(width, template.text_height() * 3 / 4);
        let Picture { style, name, image, caption, source } = picture;
        let spare = extent.width - width;
        let left = extent.left
            + match style.align {
                Align::Left => 0,
                Align::Right => spare,
                Align::Start => template.left_edge(0, width, extent.width),
                Align::End => template.left_edge(spare, width, extent.width),
                Align::Center | Align::Justify => spare / 2,
            };
        self.space(style.own.space_before);
        match image {
            Ok(image) => {
                self.pending.frame.push(left, 0, engine.env.images.place(&image, name, width, height))
            }
            Err(text) => {
                let margin = style.ems(30).min(width / 4);
                let inside = Extent { left: left + margin, width: width - 2 * margin };
                let text = flow_whole(Block::Paragraph(*text), inside, engine);
                height = height.max(text.height + 2 * margin);
                draw_border(&mut self.pending.frame, left, width, height, &style);
                self.pending.frame.append_at(0, (height - text.height) / 2, text.frame);
            }
        }
        self.pending.frame.tag_source(source, left, width, height);
        self.end_slab(height, Keep::Free);
        let start = self.slabs.len();
        self.blocks(caption, extent, engine);
        self.slabs[start..].iter_mut().for_each(|slab| slab.keep = Keep::Always);
        self.space(style.own.space_after);
    }

    /// Sets `pictures` at the end of the lines, and `others` narrow for as long as they are level with them.
    pub(super) fn beside(
        &mut self,
        pictures: Vec<Picture>,
        others: Vec<Block>,
        extent: Extent,
        engine: &mut Engine,
    ) {
        let em = pictures.first().map_or(0, |first| first.style.text.size);
        let width = pictures.iter().map(|picture| picture.asked_width(extent.width)).max().unwrap_or(0);
        let width = width.min(extent.width / 2);
        let side_extent = extent.inset(extent.width - width, 0, engine);
        let mut side = Self::default();
        for picture in pictures {
            side.space(em / 2);
            side.picture_within(picture, width, side_extent, engine);
        }
        // More pictures than a column can hold beside the text go under it.
        let limit = engine.template.text_height() / 2;
        let count =
            (1..=side.slabs.len()).take_while(|count| stack_height(&side.slabs[..*count]) <= limit).count();
        let count = (0..=count)
            .rfind(|count| side.slabs.get(*count).is_none_or(|next| next.keep == Keep::Free))
            .unwrap_or(0);
        let mut level = Slab::default();
        side.slabs.first_mut().into_iter().for_each(|first| first.gap = 0);
        side.slabs.drain(..count).for_each(|slab| level.join(slab));

        let start = self.slabs.len();
        let narrow = extent.inset(0, width + scale(em, 3, 4).min(extent.width / 8), engine);
        let mut others = others.into_iter().peekable();
        while let Some(text) =
            others.next_if(|next| is_running_text(next) && stack_height(&self.slabs[start..]) < level.height)
        {
            self.blocks([text], narrow, engine);
        }
        if self.slabs.len() == start {
            self.end_slab(0, Keep::Free);
        }
        let mut below = self.slabs.split_off(start + 1).into_iter();
        let top = &mut self.slabs[start];
        while top.height < level.height
            && let Some(slab) = below.next()
        {
            top.join(slab);
        }
        top.height = top.height.max(level.height + em / 4);
        top.frame.append_at(0, 0, level.frame);
        self.slabs.extend(below);
        side.slabs.into_iter().for_each(|slab| self.push_slab(slab));
        self.blocks(others, extent, engine);
    }
}

/// Whether a block may be set narrower. Prices and tables have to line up with those around them.
fn is_running_text(block: &Block) -> bool {
    match block {
        Block::Paragraph(_) | Block::Marker(_) | Block::Note(..) => true,
        Block::Container(container) => {
            let own = &container.style.own;
            !is_listing(container)
                && own.columns.is_none()
                && own.new_page == crate::style::NewPage::No
                && container.blocks.iter().all(is_running_text)
        }
        Block::Packages(_) | Block::Picture(_) | Block::Table(_) => false,
    }
}

/// Draws the border of the box that stands in for a missing image.
fn draw_border(frame: &mut Frame, left: Cp, width: Cp, height: Cp, style: &Style) {
    const THICKNESS: Cp = 60;
    for y in [0, height - THICKNESS] {
        frame.fill(left, y, width, THICKNESS, style.rule_color);
    }
    for x in [left, left + width - THICKNESS] {
        frame.fill(x, 0, THICKNESS, height, style.rule_color);
    }
}
