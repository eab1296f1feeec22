//! Lays catalog XML out as pages of frames, which know no file format.
//!
//! The catalog is read in chunks, and each goes through these steps. A step uses only the steps before it.
//!
//! | Step | Makes |
//! |---|---|
//! | [`resolve`] | a styled tree: roles, styles and text, with nothing measured |
//! | `shape` | blocks: glyphs, and room for each price and page number |
//! | `flow` | slabs: lines, rows and pictures, drawn at the width of a column |
//! | `paginate` | a [`frame`] for each page, with the slabs in the regions of the page template |
//!
//! [`Book::lay_out`] runs them and hands each page to a [`PageSink`]. All editions share those pages. An [`Edition`]
//! then stamps its prices, the page numbers and the margins over them, and adds its own front and back matter.
//!
//! docs/internals/typesetter.md explains the design.

// What all steps use.
mod barcode;
mod color;
mod engine;
mod font;
pub mod frame;
pub mod geometry;
mod images;
mod input;
mod project_files;
mod report;
mod style;
mod template;
mod words;
pub mod zlib;

// The steps, in their order. `shape` measures with `text` and `prices`.
pub mod resolve;

mod prices;
mod shape;
mod text;

mod flow;

mod paginate;

// What runs the steps.
mod book;
mod edition;
mod index;
mod layout;
mod legibility;
mod preview;
mod sink;
mod symbol_key;

pub use book::{Book, check};
pub use color::{Cmyk, Color};
pub use edition::{Design, Edition, Link, Stamp};
pub use font::{Face, FaceId, FontLibrary, SYSTEM_FONTS};
pub use frame::{Folio, Location};
pub use geometry::{Cp, cp};
pub use images::{Image, ImageStore, KnownPictures, Origin, Resolutions, Source};
pub use index::IndexFile;
pub use input::{IndexRequest, Input, Progress};
pub use layout::Layout;
pub use paginate::Heading;
pub use preview::{Preview, PreviewInput, PreviewSetter};
pub use report::abridged;
pub use sink::{PageSink, Resources};
pub use style::style_pictures;
pub use style::{
    NameKind, SelectedFact, SelectedName, Style, THEMES, copy_theme, selected_facts, selected_names,
};
pub use text::bidi_levels;
