//! Draws the lines of a paragraph into a frame: aligns them, and cuts their glyphs into runs from left to right.

use std::borrow::Cow;

use galley_frame::font::{Glyph, Shaper, is_invisible};
use galley_frame::geometry::{Cp, scale};
use galley_frame::{Deferred, Destination, Frame, FrameItem, Placed, RunGlyph, TextRun};
use galley_style::Align;
use unicode_bidi::{BidiInfo, Level};

use super::badge::draw_badge;
use super::{Line, Paragraph, ShapedGlyph};

/// The distance from the top of a line to its baseline. It does not depend on the font, so lines side by side agree.
pub fn baseline(leading: Cp) -> Cp {
    leading * 3 / 4
}

impl Paragraph {
    /// Draws the whole paragraph on one line, from `x` on the baseline `y`.
    pub fn draw_at(&self, x: Cp, y: Cp, frame: &mut Frame) {
        self.draw_glyphs(&self.glyphs, x, y, frame);
    }

    /// Draws one of the lines for `width`, with its top at y = 0.
    pub fn draw(&self, line: &Line, left: Cp, width: Cp, shaper: &mut Shaper, frame: &mut Frame) {
        let mut glyphs = Cow::from(&self.glyphs[line.glyphs.clone()]);
        if let Some(last) = glyphs.last().copied().filter(|_| line.hyphen) {
            let style = self.span(&last).style;
            shaper.shape(style.font, "-", false, |glyph| {
                glyphs.to_mut().push(ShapedGlyph {
                    glyph,
                    width: scale(style.size, glyph.advance.into(), 1000),
                    paddings: 0,
                    ..last
                });
            });
        }
        let tail_room = self.tail_room();
        let hang = if line.glyphs.start == 0 { 0 } else { self.hanging_indent(width - tail_room) };
        let room = width - hang - tail_room;
        let start = left + if self.right_to_left { tail_room } else { hang };
        if let [only] = &glyphs[..]
            && only.width > room
            && self.span(only).drawing.is_some()
        {
            glyphs.to_mut()[0].width = room;
        }
        if self.align == Align::Justify && line.is_full {
            self.justify(glyphs.to_mut(), room);
        }
        let length: Cp = glyphs.iter().map(|shaped| shaped.width).sum();
        let x = match (self.align, self.right_to_left) {
            (Align::Center, _) => start + (room - length) / 2,
            (Align::Right, _) | (Align::End, false) | (Align::Start | Align::Justify, true) => {
                start + room - length
            }
            _ => start,
        };
        let (y, descent) = self.extent(line);
        for element in self.sources.at(glyphs.iter().map(|shaped| shaped.glyph.at)) {
            frame.tag_source(element, left, width, y + descent);
        }
        self.draw_glyphs(&glyphs, x, y, frame);
        if let Some(tail) = self.tail.as_ref().filter(|_| line.glyphs.end == self.glyphs.len()) {
            let (tail_x, from, to) = match self.right_to_left {
                true => (left, left + tail.width(), x),
                false => (left + width - tail.width(), x + length, left + width - tail.width()),
            };
            let gap = self.em() / 3;
            if let Some(span) = tail.spans.first().filter(|_| to - from > 3 * gap) {
                let leader = FrameItem::leader(to - from - 2 * gap, span.style.size, span.style.color);
                frame.push(from + gap, y, leader);
            }
            tail.draw_at(tail_x, y, frame);
        }
    }

    fn draw_glyphs(&self, glyphs: &[ShapedGlyph], left: Cp, y: Cp, frame: &mut Frame) {
        let glyphs = in_visual_order(glyphs);
        if !self.has_boxes {
            return self.draw_runs(&glyphs, left, y, frame);
        }
        let mut x = left;
        for part in glyphs.chunk_by(|a, b| self.share_badge(a, b)) {
            let width = part.iter().map(|shaped| shaped.width).sum();
            if let Some(badge) = &self.span(&part[0]).badge {
                draw_badge(badge, x, y, width, frame);
            }
            self.draw_runs(part, x + self.padding_in(part) / 2, y, frame);
            x += width;
        }
    }

    /// Draws glyphs that are in the order from left to right.
    fn draw_runs(&self, glyphs: &[ShapedGlyph], left: Cp, y: Cp, frame: &mut Frame) {
        let is_plain = |shaped: &ShapedGlyph| {
            shaped.glyph.text_length.is_none() && (shaped.glyph.dx, shaped.glyph.dy) == (0, 0)
        };
        let is_one_run = |a: &ShapedGlyph, b: &ShapedGlyph| {
            (a.span, a.glyph.face) == (b.span, b.glyph.face) && is_plain(a) && is_plain(b)
        };
        let top = y - baseline(self.leading);
        let mut x = left;
        for run in glyphs.chunk_by(is_one_run) {
            let (span, first) = (self.span(&run[0]), run[0].glyph);
            let width = run.iter().map(|shaped| shaped.width).sum::<Cp>() - self.padding_in(run);
            let style = span.style;
            match (span.item.as_deref(), &span.drawing) {
                (Some(price @ FrameItem::Deferred(Deferred::Price { .. })), _) => {
                    frame.push(x + width, y, price.clone())
                }
                (Some(item), _) => frame.push(x, y, item.clone()),
                (None, Some(drawing)) => drawing.draw(x, y, width, frame),
                (None, None) => {
                    let source = |length| self.text.get(first.at as usize..)?.get(..usize::from(length));
                    let text = first.text_length.and_then(source).map(Box::from);
                    let mut glyphs = Vec::with_capacity(run.len());
                    glyphs.extend(run.iter().filter_map(|shaped| run_glyph(&shaped.glyph)));
                    let [dx, dy] = [first.dx, first.dy].map(|offset| scale(style.size, offset.into(), 1000));
                    let run =
                        TextRun { face: first.face, size: style.size, color: style.color, glyphs, text };
                    frame.push(x + dx, y - style.rise - dy, FrameItem::Text(run));
                }
            }
            if let Some(target) = span.link {
                self.push_link(x, top, width, target, frame);
            }
            x += width;
        }
    }

    /// Adds a link. It widens the link just before instead if that leads to the same place, to keep the links few.
    fn push_link(&self, x: Cp, top: Cp, more: Cp, to: Destination, frame: &mut Frame) {
        for Placed { x: start, y, item } in frame.items.iter_mut().rev().take(24) {
            if let FrameItem::Deferred(Deferred::Link { width, to: target, .. }) = item
                && (*target, *y) == (to, top)
                && *start <= x
            {
                *width = x + more - *start;
                return;
            }
        }
        frame.push(x, top, FrameItem::Deferred(Deferred::Link { width: more, height: self.leading, to }));
    }
}

/// Orders the glyphs from left to right.
fn in_visual_order(glyphs: &[ShapedGlyph]) -> Cow<'_, [ShapedGlyph]> {
    if glyphs.iter().all(|shaped| shaped.level == 0) {
        return glyphs.into();
    }
    let levels: Vec<Level> = glyphs.iter().map(|shaped| shaped.level.into()).collect();
    BidiInfo::reorder_visual(&levels).into_iter().map(|index| glyphs[index]).collect()
}

/// Converts a glyph for a frame. It gives `None` for one that only steers line breaking or shaping.
fn run_glyph(glyph: &Glyph) -> Option<RunGlyph> {
    let is_control = glyph.advance == 0 && is_invisible(glyph.character);
    let character = match glyph.id {
        0 => Some(char::REPLACEMENT_CHARACTER),
        _ => glyph.text_length.is_none().then_some(glyph.character),
    };
    let kern = glyph.advance.saturating_sub(glyph.own_width);
    (!is_control).then_some(RunGlyph { id: glyph.id, kern, character })
}
