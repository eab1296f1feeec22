//! A picture of a few listings as they would print, for the workbench.

use std::io;
use std::path::Path;
use std::sync::Arc;

use galley_frame::{Folio, Frame};
use galley_model::settings::PageSettings;
use galley_model::{Diagnostic, Diagnostics};
use galley_typeset::{PreviewInput, PreviewSetter, Resources};

use crate::paint::{Glyphs, ProofPage};
use crate::proof::{ProofFile, ProofPictures, StampedPage};
use crate::raster::{PageImage, page_image};

/// The width of the picture in pixels: enough for a pane of a dense screen.
const WIDTH: u32 = 800;
/// An inch in centipoints.
const INCH: u32 = 7200;

pub type Preview = galley_typeset::Preview<PageImage>;

/// Makes previews, and keeps the fonts open between them.
#[derive(Default)]
pub struct Previewer(PreviewSetter);

impl Previewer {
    pub fn set(
        &self,
        project: &Path,
        page: &PageSettings,
        input: &PreviewInput,
    ) -> Result<Preview, Diagnostics> {
        self.0.set(project, page, input, |layers, resources| {
            let pdf =
                write(layers, resources).map_err(|error| Diagnostic::io("write", "the listing", &error))?;
            page_image(Arc::new(pdf), 0, WIDTH)
        })
    }
}

fn write(layers: [Frame; 2], resources: Resources) -> io::Result<Vec<u8>> {
    let (mut pdf, mut glyphs) = (Vec::new(), Glyphs::default());
    let layers = ProofPage::paint_all(layers.into(), &mut glyphs, resources);
    let mut document = ProofFile::new(&mut pdf, [Folio::Body(1)].into_iter(), resources)?;
    document.add(&[StampedPage { base: &layers[0], stamp: &layers[1], links: Vec::new() }])?;
    let resolution = (WIDTH * INCH).div_ceil(resources.width.unsigned_abs().max(1));
    document.finish("", &[], &glyphs, &ProofPictures::new(resolution))?;
    Ok(pdf)
}
