//! The kinds of item that a frame holds.

use std::sync::Arc;

use galley_catalog::ElementNumber;
use galley_model::Text;
use serde::{Deserialize, Serialize};

use super::{Destination, Frame, PriceArrangement, PriceLookId};
use crate::color::Color;
use crate::font::{FaceId, Font, FontLibrary};
use crate::geometry::{Cp, Rect, Transform, scale};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FrameItem {
    Group(Box<Group>),
    /// Glyphs that start at the item's point, which is on their baseline.
    Text(TextRun),
    Path(Path),
    /// An image with its top left corner at the item's point.
    Image {
        width: Cp,
        height: Cp,
        id: ImageId,
    },
    Deferred(Deferred),
    Tag(Tag),
}

/// A frame within a frame, with its origin at the item's point.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    pub frame: Frame,
    pub transform: Transform,
    /// Nothing is painted outside this rectangle, which is in the coordinates of `frame`.
    pub clip: Option<Rect>,
    /// The radius of the corners of `clip`.
    pub clip_radius: Cp,
}

/// Glyphs of one face, size and color, from left to right.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TextRun {
    pub face: FaceId,
    pub size: Cp,
    pub color: Color,
    pub glyphs: Vec<RunGlyph>,
    /// The text that a reader copies, where glyphs and characters do not correspond one to one.
    pub text: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RunGlyph {
    /// The glyph's number in its face.
    pub id: u16,
    /// Space that is added to the glyph's own width, in thousandths of the font size.
    pub kern: i16,
    /// The character that a reader copies, unless the run has a `text`.
    pub character: Option<char>,
}

/// The properties of a style that decide how glyphs look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextStyle {
    pub font: Font,
    pub size: Cp,
    pub color: Color,
    /// How far the glyphs are raised above the baseline.
    pub rise: Cp,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    pub shape: Shape,
    pub color: Color,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A background or a rule, with its top left corner at the item's point.
    Rectangle { width: Cp, height: Cp },
    /// A box with its top left corner at the item's point. With a `border`, only that thickness is filled, inside its edge.
    Rounded { width: Cp, height: Cp, radius: Cp, border: Option<Cp> },
    /// The bars or squares of a code, which are filled as one. They are measured from the item's point.
    Rectangles(Arc<[Rect]>),
    /// A row of dots along a baseline, of a size that suits text of `font_size`.
    Leader { width: Cp, font_size: Cp },
}

/// The fingerprint of an image's bytes. An image is therefore embedded once, however many names it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ImageId(pub u128);

/// The place of a value that depends on the edition, or that is known only once all pages are laid out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Deferred {
    /// A rectangle to click on, with its top left corner at the item's point.
    Link { width: Cp, height: Cp, to: Destination },
    /// Room for a page number, which starts at the item's point on the baseline.
    PageNumber {
        width: Cp,
        style: TextStyle,
        to: Destination,
        /// A bracket that follows the number. With one, the number is set at the left of its room.
        closing: Option<char>,
    },
    /// It is in a box because it is rare, and would make every item of every frame larger.
    Availability(Box<Availability>),
    /// Room for a price, whose first baseline goes through the item's point.
    Price {
        size: Cp,
        look: PriceLookId,
        arrangement: PriceArrangement,
        sku: Text,
        /// The only line that prints here, where a price has too many lines to keep them together.
        line: Option<u16>,
    },
}

/// A text that starts at the item's point on the baseline, and is left out where the SKU is restricted.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Availability {
    pub sku: Text,
    pub text: Text,
    pub style: TextStyle,
}

/// Information about the content at a point.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tag {
    /// The paginator takes these out of a page as it records where they fall.
    Marker(Marker),
    Source(SourceBox),
    /// The paginator replaces these by the numbers that it gives the notes of a page.
    Note(NoteMark),
}

/// The fingerprint of a note's text. Equal notes therefore have one id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NoteId(pub u64);

/// Room for the mark of a note, which starts at the item's point on the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NoteMark {
    pub note: NoteId,
    pub width: Cp,
    pub style: TextStyle,
}

/// A point in the catalog whose page has to be known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Marker {
    /// A package starts, which an index can point to.
    Anchor(Destination),
    /// A listing starts, which a reference can point to and the page lookup lists.
    Listing { id: Text, item: Text },
    /// A section or an index starts. The outermost are at level 0.
    Heading { level: u8, title: Text },
    /// The section at this level ends.
    HeadingEnd { level: u8 },
    /// The listings under this letter of the alphabet start.
    Letter(Text),
    /// Something starts that the running head calls by this name, which may be empty.
    Entry(Text),
}

/// The box of a line or a picture, with its top left corner at the item's point, and the XML element that it shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceBox {
    pub element: ElementNumber,
    pub width: Cp,
    pub height: Cp,
    /// The left edge of its column on the page, once the paginator has put it in one.
    pub column: Option<Cp>,
    /// Whether it is printed again at the top of a column, as a table's head is.
    pub is_repeat: bool,
}

impl FrameItem {
    pub fn group(frame: Frame, transform: Transform, clip: Option<Rect>) -> Self {
        Self::Group(Box::new(Group { frame, transform, clip, clip_radius: 0 }))
    }

    /// A group that shows only what is within `clip`, whose corners have this radius.
    pub fn clipped(frame: Frame, clip: Rect, clip_radius: Cp) -> Self {
        Self::Group(Box::new(Group { frame, transform: Transform::IDENTITY, clip: Some(clip), clip_radius }))
    }

    /// A filled box, whose corners are round if it has a radius.
    pub fn rounded(width: Cp, height: Cp, radius: Cp, color: Color) -> Self {
        match radius.min(width / 2).min(height / 2) {
            ..=0 => Self::rectangle(width, height, color),
            radius => {
                Self::Path(Path { shape: Shape::Rounded { width, height, radius, border: None }, color })
            }
        }
    }

    pub fn rectangle(width: Cp, height: Cp, color: Color) -> Self {
        Self::Path(Path { shape: Shape::Rectangle { width, height }, color })
    }

    pub fn leader(width: Cp, font_size: Cp, color: Color) -> Self {
        Self::Path(Path { shape: Shape::Leader { width, font_size }, color })
    }

    pub fn marker(&self) -> Option<&Marker> {
        match self {
            Self::Tag(Tag::Marker(marker)) => Some(marker),
            _ => None,
        }
    }
}

impl TextRun {
    /// The distance from the start of the run to its end.
    pub fn width(&self, fonts: &FontLibrary) -> Cp {
        let face = fonts.face(self.face);
        let advance =
            |glyph: &RunGlyph| face.map_or(0, |face| face.advance(glyph.id)) + i32::from(glyph.kern);
        scale(self.size, self.glyphs.iter().map(advance).sum(), 1000)
    }
}
