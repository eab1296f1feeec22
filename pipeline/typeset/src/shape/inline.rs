//! Shapes a paragraph, and gives room to what stands in its lines in place of text.

use std::sync::Arc;

use galley_frame::geometry::{Cp, scale};
use galley_frame::{Deferred, FrameItem, NoteMark, Tag, TextStyle};
use galley_resolve::{Placeholder, RichText, StyledParagraph};
use galley_style::Style;

use super::TreeShaper;
use crate::text::{Paragraph, Reserved};

impl TreeShaper<'_, '_> {
    pub(super) fn paragraph(&mut self, paragraph: StyledParagraph) -> Paragraph {
        let mut shaped = self.text(paragraph.text, &paragraph.style);
        shaped.tail = paragraph.tail.map(|tail| Box::new(self.text(*tail, &paragraph.style)));
        shaped
    }

    pub(super) fn text(&mut self, text: RichText, style: &Style) -> Paragraph {
        let placeholders =
            text.spans.iter().filter_map(|span| Some((span.placeholder.as_deref()?, &span.style)));
        let reserved = placeholders.map(|(placeholder, style)| self.reserve(placeholder, style)).collect();
        Paragraph::shape(text, reserved, style, self.engine)
    }

    fn reserve(&mut self, placeholder: &Placeholder, span_style: &Arc<Style>) -> Reserved {
        let style = span_style.text;
        match *placeholder {
            Placeholder::Price { ref sku, ref disclaimer } => self.inline_price(sku, span_style, disclaimer),
            Placeholder::Availability { ref sku, ref text } => self.availability(sku, text, style),
            Placeholder::PageNumber { to, closing } => {
                let digits = self.widest("0123456789", style) * self.reservations.digits as Cp;
                let width = digits + closing.map_or(0, |bracket| self.widest(&bracket.to_string(), style));
                let value = Deferred::PageNumber { width, style, to, closing };
                Reserved { width, below: 0, item: FrameItem::Deferred(value) }
            }
            Placeholder::NoteMark(note) => {
                let width = self.widest("0123456789", style) + self.widest(")", style);
                Reserved { width, below: 0, item: FrameItem::Tag(Tag::Note(NoteMark { note, width, style })) }
            }
        }
    }

    /// The width of the widest of `characters`, rounded up.
    fn widest(&mut self, characters: &str, style: TextStyle) -> Cp {
        let mut widest = 0;
        self.engine.shaper.shape(style.font, characters, false, |glyph| widest = widest.max(glyph.own_width));
        scale(style.size, widest.into(), 1000) + 1
    }
}
