//! Paints frames as PDF content streams: in RGB for proofs, and in CMYK for the press.
//!
//! One `painter` serves both, so that a press page cannot lack anything that its proof shows. `split`
//! prepares its work for the press, where the editions share as much of each page as they can.

mod bounds;
mod glyphs;
mod marks;
mod painter;
mod press_page;
mod split;
mod stream;
mod text;

use galley_frame::Frame;
use galley_typeset::Resources;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::embed::PictureUses;
use crate::page_map;
pub use bounds::intersection;
pub use glyphs::{FONT_PREFIX, Glyphs};
pub use painter::{Device, Layer, Overprint, PrintCondition, image_name, operators};
pub use press_page::{closing, opening, press_resources};
pub use split::{Change, PageContent, Splitter};

/// A frame that has been painted for a proof.
#[derive(Serialize, Deserialize)]
pub struct ProofPage {
    pub layer: Layer,
    /// Where each element prints, as `page_map::pack` gives it.
    pub traces: Vec<u8>,
    pub pictures: PictureUses,
}

impl ProofPage {
    pub fn paint_all(pages: Vec<Frame>, glyphs: &mut Glyphs, resources: Resources) -> Vec<Self> {
        let paint = |frame: Frame, glyphs: &Glyphs| {
            let mut pictures = PictureUses::default();
            frame.walk(&mut |at, item| pictures.add(at, item));
            let layer = Layer::paint(&frame, glyphs, Device::Rgb { page_height: resources.height });
            Self { layer, traces: page_map::pack(&frame), pictures }
        };
        // Most pages have no new glyph, and are painted at once. The glyphs of the others are numbered in order, so
        // that a glyph's code does not depend on the threads.
        let attempt = |frame| if glyphs.has_all(&frame) { Ok(paint(frame, glyphs)) } else { Err(frame) };
        let pages: Vec<_> = pages.into_par_iter().map(attempt).collect();
        pages
            .iter()
            .filter_map(|page| page.as_ref().err())
            .for_each(|frame| glyphs.add(frame, resources.fonts));
        pages.into_par_iter().map(|page| page.unwrap_or_else(|frame| paint(frame, glyphs))).collect()
    }
}
