//! The types of the stored files. They name nothing of the typesetter's, so that it is free to change.
//!
//! Users keep these files for years, and every later Galley has to read them. So never change what a key means. A new
//! key or kind of item needs a higher [`FORMAT`], a default for the files that lack it, and a line in
//! docs/reference/approved-pages.md.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use galley_model::{Diagnostics, EditionName, Language};
use serde::{Deserialize, Serialize};

/// The format that this program writes, which is the highest that it reads.
pub const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BookEntry {
    pub format: u32,
    pub title: String,
    pub language: Language,
    pub right_to_left: bool,
    /// The size of a trimmed page.
    pub width: Number,
    pub height: Number,
    /// The number of pages in the body and the indexes.
    pub shared_pages: u32,
    pub editions: Vec<EditionEntry>,
    pub fonts: BTreeMap<u32, FontEntry>,
    pub pictures: BTreeMap<String, PictureEntry>,
    /// What the proofs warned of.
    pub warnings: Diagnostics,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EditionEntry {
    pub name: EditionName,
    /// The number of the edition's own pages before the shared ones.
    pub front_pages: u32,
    /// The number of its own pages between the shared ones and the back cover.
    pub back_pages: u32,
    pub back_cover_pages: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FontEntry {
    pub name: String,
    /// The font's file, among the embedded ones.
    pub file: String,
    /// The face's position in that file, which may be a collection.
    pub index: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PictureEntry {
    pub source: PictureSource,
    /// For a whole page of a PDF file, which shows with its bleed: its number, from 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub page: Option<NonZeroU32>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PictureSource {
    /// A file in the run's copy of the project.
    Project(String),
    /// One of the embedded files.
    Embedded(String),
}

/// One line of a file of pages.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Page {
    pub items: Vec<Item>,
    /// The position of the first item that is a price or a page number, and the position after the last.
    #[serde(default, skip_serializing_if = "is_default")]
    pub values: [usize; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Item {
    Text {
        at: Point,
        font: u32,
        size: Number,
        color: Color,
        glyphs: Vec<u16>,
        /// The space after each glyph. It is empty if there is none after any.
        #[serde(default, skip_serializing_if = "is_default")]
        kerns: Vec<i16>,
        /// The character of each glyph, or U+0000 where it has none.
        characters: String,
        #[serde(default, skip_serializing_if = "is_default")]
        text: Option<Box<str>>,
    },
    Box {
        area: Area,
        color: Color,
        #[serde(default, skip_serializing_if = "is_default")]
        radius: Number,
        #[serde(default, skip_serializing_if = "is_default")]
        border: Option<Number>,
    },
    Bars {
        at: Point,
        color: Color,
        areas: Vec<Area>,
    },
    Leader {
        at: Point,
        width: Number,
        size: Number,
        color: Color,
    },
    Picture {
        area: Area,
        picture: String,
    },
    Group {
        matrix: [Number; 6],
        #[serde(default, skip_serializing_if = "is_default")]
        clip: Option<Area>,
        #[serde(default, skip_serializing_if = "is_default")]
        radius: Number,
        items: Vec<Item>,
    },
}

/// The x and the y.
pub type Point = [Number; 2];
/// The left edge, the top edge, the width and the height.
pub type Area = [Number; 4];

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Color {
    pub rgb: [u8; 3],
    #[serde(default, skip_serializing_if = "is_default")]
    pub cmyk: Option<[u8; 4]>,
}

/// A length in hundredths of a point, or a factor in ten-thousandths. Its limit keeps sums from overflowing.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "i32")]
pub struct Number(pub i32);

impl TryFrom<i32> for Number {
    type Error = String;

    fn try_from(number: i32) -> Result<Self, String> {
        const LARGEST: u32 = 10_000_000;
        if number.unsigned_abs() > LARGEST { Err(format!("{number} is too large")) } else { Ok(Self(number)) }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
