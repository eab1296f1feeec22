//! Embeds fonts and pictures, for proofs and press files alike.
//!
//! printpdf makes the PDF objects of fonts and images, which are then copied into the file that is being written.
//! A drawing or a page of another PDF file becomes a form that fills the unit square, as an image does, so the painter
//! need not tell them apart.

mod drawing;
mod fonts;
mod images;
mod pages;
mod uses;

use galley_frame::zlib::deflate;
use lopdf::{Dictionary, Stream};
use printpdf::PdfSaveOptions;

pub use drawing::{Palette, embed_drawing};
pub use fonts::{Fonts, subset_names, write_fonts};
pub use images::{EncodedImage, ImageObjects};
pub use pages::embed_pages;
pub use uses::{PictureUses, PrintSize, UsedFile};

/// Fonts are subset and images compressed before printpdf sees them, so it is to change neither.
const OPTIONS: PdfSaveOptions =
    PdfSaveOptions { optimize: false, subset_fonts: false, secure: false, image_optimization: None };

pub fn compressed(mut head: Dictionary, content: &[u8]) -> Stream {
    head.set("Filter", "FlateDecode");
    Stream::new(head, deflate(content))
}
