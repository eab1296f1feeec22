//! All that knows PDF. printpdf encodes each page's graphics and embeds the fonts. The file is put together
//! here, a page at a time, so that it is never whole in memory.

pub mod changes;
mod content;
mod document;
mod file;
mod fonts;
mod outline;
pub mod press;
mod text;

use std::io::Write;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::ink::{Blank, Cp, ImageId, Mark};
use crate::paginate::{Heads, Leaf};
use crate::shop::Shop;
pub use document::{Document, Link};
pub use fonts::Glyphs;

/// The drawing of a page, or of a layer of one.
#[derive(Default, Serialize, Deserialize)]
pub struct Page {
    /// A compressed content stream.
    content: Vec<u8>,
    images: Vec<ImageId>,
    /// Where each element prints, as `trace::pack` gives it.
    traces: Vec<u8>,
    pub blanks: Vec<(Cp, Cp, Blank)>,
    pub heads: Heads,
}

impl Page {
    pub fn press(leaves: Vec<Leaf>, glyphs: &mut Glyphs, shop: &Shop) -> Vec<Self> {
        // In order, so that a glyph's code does not depend on the threads.
        leaves.iter().for_each(|leaf| glyphs.learn(&leaf.ink, &shop.library));
        let press = |Leaf { ink, heads }| {
            let content = deflate(&content::encode(&ink, glyphs, shop.sheet.height));
            let mut page = Self { content, heads, traces: crate::trace::pack(&ink), ..Self::default() };
            for (x, y, mark) in ink.0 {
                match mark {
                    Mark::Blank(blank) => page.blanks.push((x, y, blank)),
                    Mark::Image { id, .. } => page.images.push(id),
                    _ => {}
                }
            }
            page.blanks.shrink_to_fit();
            page
        };
        leaves.into_par_iter().map(press).collect()
    }
}

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::new(3));
    // Writing to memory cannot fail.
    let mut deflated = encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap_or_default();
    deflated.shrink_to_fit();
    deflated
}

fn points(length: Cp) -> f32 {
    length as f32 / 100.0
}
