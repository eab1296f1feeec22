//! Shapes rich text into a paragraph.
//!
//! The text is cut wherever its span or its direction changes, and each piece goes through the font's shaper.

use std::sync::{Arc, OnceLock};

use galley_frame::TextStyle;
use galley_frame::font::Glyph;
use galley_frame::geometry::Cp;
use galley_resolve::engine::Engine;
use galley_resolve::report::Report;
use galley_resolve::{GRAPHIC, RichText};
use galley_style::Style;
use smallvec::SmallVec;
use unicode_bidi::Level;

use super::badge::with_badges_apart;
use super::breaks::BreakRules;
use super::letters::{set_capitals, space_letters};
use super::{Drawing, Paragraph, Reserved, ShapedGlyph, ShapedSpan, bidi_levels};

impl Paragraph {
    /// Shapes `text` as a paragraph of `style`. `reserved` has the room for each of its placeholders, in order.
    pub fn shape(mut text: RichText, reserved: Vec<Reserved>, style: &Style, engine: &mut Engine) -> Self {
        text.trim_end();
        let words = &engine.env.words;
        if text.spans.iter().any(|span| span.style.capitals) {
            set_capitals(&mut text, &words.language);
        }
        let (levels, right_to_left) = bidi_levels(&with_badges_apart(&text), words.is_right_to_left());
        let (mut glyphs, mut spans) =
            (Vec::with_capacity(text.text.len()), SmallVec::with_capacity(text.spans.len()));
        let (mut reserved, mut start) = (reserved.into_iter(), 0);
        let (mut leading, mut below) = (style.leading, 0);
        for (index, span) in (0..).zip(&text.spans) {
            let room = span.placeholder.as_ref().and_then(|_| reserved.next());
            let (TextStyle { font, size, .. }, first) = (span.style.text, glyphs.len());
            let shaped = |glyph, width, level| ShapedGlyph {
                glyph,
                width,
                span: index,
                level,
                paddings: 0,
                is_bound: false,
            };
            let drawing = span.graphic.as_ref().map(|it| Arc::new(Drawing::new(it, &span.style, engine)));
            if let Some(drawing) = &drawing {
                let glyph = Glyph { character: GRAPHIC, at: start as u32, ..Glyph::default() };
                glyphs.push(shaped(glyph, drawing.width, levels.get(start).map_or(0, Level::number)));
                start = span.end;
            }
            let mut lacks_glyph = false;
            while start < span.end {
                let level = levels.get(start).map_or(0, Level::number);
                let same = levels.iter().take(span.end).skip(start).take_while(|it| it.number() == level);
                let end = if levels.is_empty() { span.end } else { start + same.count() };
                // Widths are rounded from the running total, so that the errors do not add up.
                let (mut advance, mut x, offset) = (0, 0, start as u32);
                engine.shaper.shape(font, &text.text[start..end], level % 2 == 1, |mut glyph| {
                    advance += i64::from(glyph.advance);
                    let next = (advance * i64::from(size) + 500) / 1000;
                    let width = room.as_ref().map_or((next - x) as Cp, |room| room.width);
                    x = next;
                    glyph.at += offset;
                    lacks_glyph |= glyph.id == 0;
                    glyphs.push(shaped(glyph, width, level));
                });
                start = end;
            }
            if drawing.is_none() {
                let suspects = if lacks_glyph { &glyphs[first..] } else { &[] };
                for missing in suspects.iter().filter(|it| it.glyph.id == 0 && it.width != 0) {
                    let Report { missing: all, item, .. } = &mut engine.report;
                    all.note(missing.glyph.character, item.as_ref(), &engine.env.fonts);
                }
                if span.style.letter_spacing > 0 && room.is_none() {
                    // Spacing after the last letter would push centred text aside.
                    let is_last = span.end == text.text.len() && !right_to_left;
                    let end = glyphs.len().saturating_sub(is_last.into()).max(first);
                    space_letters(&mut glyphs[first..end], span.style.letter_spacing, size);
                }
                leading = leading.max(span.style.leading);
            }
            below = below.max(room.as_ref().map_or(0, |room| room.below));
            spans.push(ShapedSpan {
                style: span.style.text,
                wrap: span.wrap,
                link: span.link,
                item: room.map(|room| Box::new(room.item)),
                drawing,
                badge: span.badge.clone(),
            });
        }
        let mut paragraph = Self {
            has_boxes: text.spans.iter().any(|span| span.graphic.is_some() || span.badge.is_some()),
            text: text.text,
            spans,
            sources: text.sources,
            glyphs,
            breaks: OnceLock::new(),
            rules: BreakRules::of(&words.language),
            right_to_left,
            width: 0,
            leading,
            below,
            align: style.align,
            hanging: style.own.hanging,
            tail: None,
        };
        if paragraph.has_boxes {
            paragraph.pad_badges();
        }
        paragraph.width = paragraph.unbroken_width();
        paragraph
    }

    /// Shapes text that has no placeholders.
    pub fn of_text(text: RichText, style: &Style, engine: &mut Engine) -> Self {
        Self::shape(text, Vec::new(), style, engine)
    }

    /// Shapes plain text that the typesetter adds itself, such as a running head.
    pub fn label(text: &str, style: &Arc<Style>, engine: &mut Engine) -> Self {
        Self::of_text(RichText::label(text, style, &mut engine.cascade), style, engine)
    }

    /// Shapes as much of a label as fits in `room`.
    pub fn label_within(text: &str, style: &Arc<Style>, room: Cp, engine: &mut Engine) -> Self {
        Self::label(&shorten(text, style, room, engine), style, engine)
    }
}

/// Gives `text` if it fits in `room`, and otherwise as much of it as fits with an ellipsis.
pub fn shorten(text: &str, style: &Arc<Style>, room: Cp, engine: &mut Engine) -> String {
    let whole = Paragraph::label(text, style, engine);
    if whole.width() <= room {
        return text.into();
    }
    format!("{}…", whole.start_within(room - style.ems(105)).trim_end())
}
