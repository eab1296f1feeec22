//! Paragraphs: shaped into glyphs, broken into lines, and drawn into frames.
//!
//! A [`Paragraph`] is shaped once, before its width is known. Tables then ask it how narrow it can be, and flow
//! breaks it into lines for the width that it gets. Neither shapes it again.

mod badge;
mod breaks;
mod direction;
mod draw;
mod graphic;
mod justified;
mod letters;
mod lines;
mod shape;

use std::sync::{Arc, OnceLock};

use breaks::BreakRules;
pub use direction::bidi_levels;
pub use draw::baseline;
use galley_frame::font::Glyph;
use galley_frame::geometry::Cp;
use galley_frame::{Destination, FrameItem, TextStyle};
use galley_model::Text;
use galley_resolve::{Badge, Sources, Wrap};
use galley_style::Align;
use graphic::Drawing;
pub use lines::{Fit, Line};
pub use shape::shorten;
use smallvec::SmallVec;

#[derive(Clone)]
pub struct Paragraph {
    text: Text,
    spans: SmallVec<[ShapedSpan; 1]>,
    sources: Sources,
    /// The glyphs in the order of the text, whichever way it runs.
    glyphs: Vec<ShapedGlyph>,
    /// The glyphs before which a line may break. Most paragraphs fit one line, and never need them.
    breaks: OnceLock<Vec<u32>>,
    rules: BreakRules,
    /// Whether it has a graphic or a badge, which may make a line taller.
    has_boxes: bool,
    right_to_left: bool,
    /// The width of the longest line, when no line is broken for want of room.
    width: Cp,
    pub leading: Cp,
    /// Extra room under each line, for a price that takes several lines.
    pub below: Cp,
    pub align: Align,
    /// How far the lines after the first are indented.
    pub hanging: Cp,
    /// The page numbers that end the last line, after a leader.
    pub tail: Option<Box<Paragraph>>,
}

/// What the glyphs of one span of the text have in common.
#[derive(Clone)]
struct ShapedSpan {
    style: TextStyle,
    wrap: Wrap,
    link: Option<Destination>,
    /// What stands in place of the span's one glyph.
    item: Option<Box<FrameItem>>,
    /// The symbol or barcode that stands in place of the span's one glyph.
    drawing: Option<Arc<Drawing>>,
    badge: Option<Arc<Badge>>,
}

/// A glyph in its paragraph.
#[derive(Clone, Copy)]
struct ShapedGlyph {
    glyph: Glyph,
    /// Its advance at the size of its span.
    width: Cp,
    /// The position of its span in the paragraph.
    span: u32,
    /// Its bidirectional level, which is odd where text runs from the right.
    level: u8,
    /// The number of ends of a badge whose padding is in its width.
    paddings: u8,
    /// Whether it stays on the line of the glyph before.
    is_bound: bool,
}

/// The room that a placeholder gets in its line, and what stands there.
pub struct Reserved {
    pub width: Cp,
    /// The room that it needs under the line.
    pub below: Cp,
    pub item: FrameItem,
}

impl Paragraph {
    pub fn width(&self) -> Cp {
        self.width
    }

    pub fn has_barcode(&self) -> bool {
        self.drawings().any(|drawing| drawing.is_barcode)
    }

    fn drawings(&self) -> impl Iterator<Item = &Drawing> {
        self.spans.iter().filter_map(|span| span.drawing.as_deref())
    }

    fn span(&self, glyph: &ShapedGlyph) -> &ShapedSpan {
        &self.spans[glyph.span as usize]
    }

    fn em(&self) -> Cp {
        self.spans.first().map_or(0, |span| span.style.size)
    }
}
