//! The structure of a PDF file, apart from what its pages show.
//!
//! lopdf and printpdf hold a whole document in memory before they save it, which a book of thousands of pages
//! cannot afford. So [`PdfWriter`] writes each object as soon as it is made, and [`ProofReader`] reads single objects
//! back. lopdf supplies the types of the objects, and their syntax.

mod catalog;
mod copy;
mod outline;
mod reader;
mod writer;

use galley_frame::geometry::Cp;

pub use catalog::{Catalog, LabelledPage, reading_direction, title_info};
pub use copy::{Copier, is_left_out};
pub use outline::Bookmark;
pub use reader::{ProofReader, damaged, inflate};
pub use writer::{ObjectNumber, PdfWriter, Written, pack};

/// Converts hundredths of a point to the unit of PDF.
pub fn points(length: Cp) -> f32 {
    length as f32 / 100.0
}
