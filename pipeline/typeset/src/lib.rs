//! Lays catalog XML out as pages of frames, which know no file format.
//!
//! The catalog is read in chunks, and each goes through these steps. A step uses only the steps before it.
//!
//! | Step | Makes |
//! |---|---|
//! | [`galley_resolve`] | a styled tree: roles, styles and text, with nothing measured |
//! | `shape` | blocks: glyphs, and room for each price and page number |
//! | `flow` | slabs: lines, rows and pictures, drawn at the width of a column |
//! | `paginate` | a [`galley_frame::Frame`] for each page, with the slabs in the regions of the page template |
//!
//! [`Book::lay_out`] runs them and hands each page to a [`PageSink`]. All editions share those pages. An [`Edition`]
//! then stamps its prices, the page numbers and the margins over them, and adds its own front and back matter.
//!
//! docs/internals/typesetter.md explains the design.

mod input;

// The steps, in their order. `shape` measures with `text` and `prices`.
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

pub use book::{Book, check};
pub use edition::{Addressee, Design, Detail, Edition, Link, Stamp};
pub use index::IndexFile;
pub use input::{IndexRequest, Input, Progress};
pub use layout::Layout;
pub use paginate::Heading;
pub use preview::{Preview, PreviewInput, PreviewSetter};
pub use prices::CustomerPrices;
pub use sink::{PageSink, Resources};
pub use text::bidi_levels;
