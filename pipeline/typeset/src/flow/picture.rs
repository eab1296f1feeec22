//! Sizes a picture for its box, draws it there, and flows one that stands on its own.

use galley_frame::geometry::{Cp, Rect, scale};
use galley_frame::images::Image;
use galley_frame::{Frame, FrameItem};
use galley_resolve::engine::Engine;
use galley_style::{PictureFit, Size, Style, VerticalAlign};

use super::decoration::{draw_box, is_boxed};
use super::{Extent, Flow, Keep, flow_whole};
use crate::shape::{Block, Narrowing, Picture};
use crate::text::Fit;

impl Picture {
    /// The width and height of its box, within `width`, `max_height` and the style's height.
    pub(super) fn size(&self, width: Cp, max_height: Cp) -> (Cp, Cp) {
        let own = &self.style.own;
        let height = own.height.unwrap_or(max_height).min(max_height).max(1);
        match (&self.image, own.ratio) {
            (_, Some(ratio)) => (width, scale(width, ratio, 1000).clamp(1, height)),
            (Err(_), None) => (width.min(self.style.ems(1400)), height.min(self.style.ems(500))),
            (Ok(image), None) if own.fit == PictureFit::Fill => {
                let (across, down) = image.proportions();
                let whole = (i64::from(width) * down / across).clamp(1, height.into()) as Cp;
                (width, if own.height.is_some() { height } else { whole })
            }
            (Ok(image), None) => contained(image, own.fit, width, height),
        }
    }

    /// The width that its style asks for, out of `available`.
    pub(super) fn asked_width(&self, available: Cp) -> Cp {
        let own = &self.style.own;
        own.width
            .map_or(available, |width| width.of(self.style.text.size, available))
            .clamp(1, available.max(1))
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

    /// Whether all of its box shows, whatever the proportions of that are.
    pub(super) fn fills_its_box(&self) -> bool {
        self.style.own.fit == PictureFit::Fill || is_boxed(&self.style)
    }

    /// The part of the box `area` that does not stay white.
    pub(super) fn visible_part(&self, area: Rect, engine: &Engine) -> Rect {
        let (style, own) = (&self.style, &self.style.own);
        let (width, height) = match &self.image {
            _ if self.fills_its_box() => return area,
            Ok(image) => contained(image, own.fit, area.width, area.height),
            Err(_) => return area,
        };
        aligned(width, height, area, style, own.vertical_align.unwrap_or(VerticalAlign::Middle), engine)
    }

    /// Draws it in the box `area`, without its caption.
    pub(super) fn draw(&self, area: Rect, frame: &mut Frame, engine: &mut Engine) {
        let (style, mut content) = (&self.style, Frame::default());
        match &self.image {
            Ok(image) if style.own.fit == PictureFit::Fill => {
                let vertical = style.own.vertical_align.unwrap_or(VerticalAlign::Middle);
                let place = |width, height| aligned(width, height, area, style, vertical, engine);
                let (width, height) = covering(image, area);
                let mut whole = Frame::default();
                let Rect { left, top, .. } = place(width, height);
                whole.push(left, top, engine.env.images.place(image, self.name.clone(), width, height));
                content.push(0, 0, FrameItem::clipped(whole, area, 0));
            }
            Ok(image) => {
                let padding = if style.own.background.is_some() { style.own.padding } else { 0 };
                let inside = area.inset(padding.min(area.width / 4).min(area.height / 4));
                let (width, height) =
                    snapped(contained(image, style.own.fit, inside.width, inside.height), inside);
                let vertical = style.own.vertical_align.unwrap_or(VerticalAlign::Middle);
                let Rect { left, top, .. } = aligned(width, height, inside, style, vertical, engine);
                content.push(left, top, engine.env.images.place(image, self.name.clone(), width, height));
            }
            Err(text) => draw_missing(Block::Paragraph(*text.clone()), area, style, &mut content, engine),
        }
        draw_box(style, area, content, frame);
        let mut source = Frame::default();
        source.tag_source(self.source, area.left, area.width, area.height);
        frame.append_at(0, area.top, source);
    }
}

/// The largest size of the whole image within `width` and `height`.
fn contained(image: &Image, fit: PictureFit, width: Cp, height: Cp) -> (Cp, Cp) {
    let largest = match fit {
        PictureFit::Scale(thousandths) => scale(image.natural_size().0, thousandths, 1000),
        PictureFit::Contain | PictureFit::Fill => image.max_width(),
    };
    let (across, down) = image.proportions();
    let width = i64::from(width.min(largest)).min(i64::from(height) * across / down).max(1);
    (width as Cp, (width * down / across).clamp(1, height.max(1).into()) as Cp)
}

/// Gives the size of the box instead of `size` if the two differ only by rounding.
fn snapped(size: (Cp, Cp), area: Rect) -> (Cp, Cp) {
    if area.width - size.0 <= 10 && area.height - size.1 <= 10 { (area.width, area.height) } else { size }
}

/// The smallest size at which the image covers `area`.
pub fn covering(image: &Image, area: Rect) -> (Cp, Cp) {
    /// An image of extreme proportions is squeezed to this length, so that no coordinate can overflow.
    const LONGEST: i64 = 10_000_000;
    let ((across, down), width, height) =
        (image.proportions(), i64::from(area.width), i64::from(area.height));
    (
        (height * across / down).clamp(width, LONGEST) as Cp,
        (width * down / across).clamp(height, LONGEST) as Cp,
    )
}

/// Puts something of this size into `area`, as the style aligns it.
fn aligned(
    width: Cp,
    height: Cp,
    area: Rect,
    style: &Style,
    vertical: VerticalAlign,
    engine: &Engine,
) -> Rect {
    Rect {
        left: area.left + engine.template.aligned_edge(style.align, width, area.width),
        top: area.top + vertical.offset(area.height - height),
        width,
        height,
    }
}

/// Draws the box that stands in for an image that cannot be used. Its words shrink if they have to.
fn draw_missing(text: Block, area: Rect, style: &Style, frame: &mut Frame, engine: &mut Engine) {
    const THICKNESS: Cp = 60;
    let (Rect { left, top, width, height }, margin) = (area, style.ems(30).min(area.width / 4));
    let mut text = flow_whole(text, Extent { left: margin - width / 2, width: width - 2 * margin }, engine);
    if text.height > height {
        text.frame.resize(height, text.height);
    }
    for y in [top, area.bottom() - THICKNESS] {
        frame.fill(left, y, width, THICKNESS, style.rule_color);
    }
    for x in [left, area.right() - THICKNESS] {
        frame.fill(x, top, THICKNESS, height, style.rule_color);
    }
    frame.append_at(left + width / 2, top + (height - text.height).max(0) / 2, text.frame);
}

impl Flow {
    pub(super) fn picture(&mut self, picture: Picture, extent: Extent, engine: &mut Engine) {
        let (start, outer_columns, is_pinned) = (self.slabs.len(), self.columns, picture.style.own.is_pinned);
        let extent = self.change_columns(picture.style.own.columns, extent, engine);
        let width = picture.asked_width(extent.width);
        self.picture_within(picture, width, extent, engine);
        self.restore_columns(outer_columns, start, !is_pinned);
    }

    pub(super) fn picture_within(
        &mut self,
        picture: Picture,
        width: Cp,
        extent: Extent,
        engine: &mut Engine,
    ) {
        // There is always room left for a heading or a caption.
        let (width, height) = picture.size(width, engine.template.text_height() * 3 / 4);
        let style = picture.style.clone();
        let left = extent.left + engine.template.aligned_edge(style.align, width, extent.width);
        let mut frame = Frame::default();
        picture.draw(Rect { left, top: 0, width, height }, &mut frame, engine);
        self.space(style.own.space_before);
        self.pending.frame.append_at(0, 0, if style.own.border > 0 { frame.in_one_layer() } else { frame });
        self.end_slab(height, Keep::Free);
        let start = self.slabs.len();
        self.blocks(picture.caption, extent, engine);
        self.slabs[start..].iter_mut().for_each(|slab| slab.keep = Keep::Always);
        self.space(style.own.space_after);
    }
}
