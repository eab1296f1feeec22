//! Makes room for the badges in a line, and draws their boxes.
//!
//! A badge's padding is added to the widths of its first and last glyph, so that lines are broken without knowing
//! of it. When a line is drawn, the padding is shared between the two ends of what the line has of the badge.

use std::borrow::Cow;
use std::sync::Arc;

use galley_frame::geometry::Cp;
use galley_frame::{Frame, FrameItem, Path, Shape};
use galley_resolve::{Badge, RichText};

use super::{Paragraph, ShapedGlyph};

/// A badge of up to this many glyphs is not broken over lines, unless it is wider than one.
const MAX_UNBROKEN: usize = 24;

/// Draws the box of `badge` from `x`, around the baseline `y`.
pub(super) fn draw_badge(badge: &Badge, x: Cp, y: Cp, width: Cp, frame: &mut Frame) {
    let ((ascent, descent), own) = (badge.extent(), &badge.style.own);
    let height = ascent + descent;
    if let Some(color) = own.background {
        frame.push(x, y - ascent, FrameItem::rounded(width, height, own.radius, color));
    }
    if own.border > 0 {
        let radius = own.radius.min(width / 2).min(height / 2);
        let shape = Shape::Rounded { width, height, radius, border: Some(own.border) };
        frame.push(x, y - ascent, FrameItem::Path(Path { shape, color: badge.style.rule_color }));
    }
}

/// The text by which directions are decided. A line feed stands for each space beside a badge, so that a number or a
/// Latin word in the badge does not change places with one outside it.
pub(super) fn with_badges_apart(rich: &RichText) -> Cow<'_, str> {
    let mut text = Cow::from(rich.text.as_str());
    for pair in rich.spans.windows(2) {
        let [before, after] = [&pair[0], &pair[1]].map(|span| span.badge.as_ref().map(Arc::as_ptr));
        let spaces = [pair[0].end.saturating_sub(1), pair[0].end];
        for at in
            spaces.into_iter().filter(|at| before != after && rich.text.as_bytes().get(*at) == Some(&b' '))
        {
            text.to_mut().replace_range(at..=at, "\n");
        }
    }
    text
}

impl Paragraph {
    pub(super) fn pad_badges(&mut self) {
        let badge = |shaped: &ShapedGlyph| self.spans[shaped.span as usize].badge.as_ref();
        for glyphs in self.glyphs.chunk_by_mut(|a, b| badge(a).map(Arc::as_ptr) == badge(b).map(Arc::as_ptr))
        {
            let (Some(badge), count) = (badge(&glyphs[0]), glyphs.len()) else { continue };
            for end in [0, count - 1] {
                glyphs[end].width += badge.padding();
                glyphs[end].paddings += 1;
            }
            glyphs[1..].iter_mut().for_each(|shaped| shaped.is_bound = count <= MAX_UNBROKEN);
        }
    }

    pub(super) fn share_badge(&self, a: &ShapedGlyph, b: &ShapedGlyph) -> bool {
        let [a, b] = [a, b].map(|shaped| self.span(shaped).badge.as_ref().map(Arc::as_ptr));
        a == b
    }

    /// The part of the glyphs' widths that is the padding of a badge. They must all be in the same one.
    pub(super) fn padding_in(&self, glyphs: &[ShapedGlyph]) -> Cp {
        let badge = self.span(&glyphs[0]).badge.as_ref();
        badge.map_or(0, |badge| badge.padding() * glyphs.iter().map(|it| Cp::from(it.paddings)).sum::<Cp>())
    }
}
