//! Draws the box of an element: its background, border, rounded corners and rules.

use galley_frame::geometry::{Cp, Rect};
use galley_frame::{Frame, FrameItem, Path, Shape};
use galley_style::Style;

use super::{Extent, Keep, Slab, SlabKind};
use crate::shape::Container;

/// The distances from the edges of a box to its content.
#[derive(Clone, Copy)]
pub struct Insets {
    pub top: Cp,
    pub bottom: Cp,
    pub sides: Cp,
}

impl Insets {
    /// Padding counts only on a side that has something to keep away from: a background, a border or a rule.
    pub fn of(style: &Style) -> Self {
        let own = &style.own;
        let padded = |line: Cp| if line > 0 || own.background.is_some() { line + own.padding } else { 0 };
        Self {
            top: padded(own.rule_above.max(own.border)),
            bottom: padded(own.rule_below.max(own.border)),
            sides: padded(own.border),
        }
    }

    pub fn height(self) -> Cp {
        self.top + self.bottom
    }
}

/// Draws a box that is in one piece around `content`, which is cut off at its rounded corners.
pub fn draw_box(style: &Style, area: Rect, content: Frame, frame: &mut Frame) {
    let (own, Rect { left, top, width, height }) = (&style.own, area);
    let radius = own.radius.min(width / 2).min(height / 2);
    if let Some(color) = own.background {
        frame.push(left, top, FrameItem::rounded(width, height, radius, color));
    }
    if radius > 0 && content.has_graphics() {
        let (markers, content) = content.split_markers();
        frame.push(0, 0, FrameItem::clipped(content, area, radius));
        frame.append_at(0, 0, markers);
    } else {
        frame.append_at(0, 0, content);
    }
    if own.border > 0 {
        let shape = Shape::Rounded { width, height, radius, border: Some(own.border) };
        frame.push(left, top, FrameItem::Path(Path { shape, color: style.rule_color }));
    }
    frame.fill(left, top, width, own.rule_above, style.rule_color);
    frame.fill(left, area.bottom() - own.rule_below, width, own.rule_below, style.rule_color);
}

/// Joins `slabs` into one, in the container's box.
pub(super) fn join_in_box(slabs: Vec<Slab>, style: &Style, extent: Extent) -> Option<Slab> {
    let (insets, mut slabs) = (Insets::of(style), slabs.into_iter());
    let mut whole = slabs.next()?;
    slabs.for_each(|slab| whole.join(slab));
    whole.pad_top(insets.top);
    whole.height += insets.bottom;
    let (mut content, mut frame) = (std::mem::take(&mut whole.frame), Frame::default());
    content.put_text_on_top();
    draw_box(
        style,
        Rect { left: extent.left, top: 0, width: extent.width, height: whole.height },
        content,
        &mut frame,
    );
    Some(Slab { frame: frame.in_one_layer(), ..whole })
}

/// Adds the container's box to each of its slabs, so that a column can end between them. The corners stay square.
pub(super) fn decorate(slabs: &mut [Slab], container: &Container, extent: Extent) {
    let (own, rule_color) = (&container.style.own, container.style.rule_color);
    let (Extent { left, width }, insets) = (extent, Insets::of(&container.style));
    let is_filled = own.background.is_some() || own.border > 0;
    if let Some(first) = slabs.first_mut().filter(|_| !container.resumed && insets.top > 0) {
        first.pad_top(insets.top);
        first.frame.fill(left, 0, width, own.rule_above.max(own.border), rule_color);
    }
    if let Some(last) = slabs.last_mut().filter(|_| !container.unfinished && insets.bottom > 0) {
        // Under a table, the rule takes the place of the table's own.
        last.height += if last.kind == SlabKind::Row && !is_filled { 0 } else { insets.bottom };
        let thickness = own.rule_below.max(own.border);
        last.frame.fill(left, last.height - thickness, width, thickness, rule_color);
    }
    for (position, slab) in
        slabs.iter_mut().enumerate().filter(|(_, slab)| is_filled && slab.undrawn.is_none())
    {
        if position > 0 {
            // A gap between slabs would show white, so it becomes part of the slab.
            let gap = std::mem::take(&mut slab.gap);
            slab.pad_top(gap);
            slab.keep = slab.keep.max(Keep::Loose);
        }
        for x in [left, left + width - own.border] {
            slab.frame.fill(x, 0, own.border, slab.height, rule_color);
        }
        own.background
            .into_iter()
            .for_each(|color| slab.frame.fill_behind(left, 0, width, slab.height, color));
    }
}

/// Whether the style shows the box of its element, by a background or a border.
pub(super) fn is_boxed(style: &Style) -> bool {
    style.own.background.is_some() || style.own.border > 0
}
