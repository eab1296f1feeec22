//! Reads picture files: their sizes, their pixels, their drawings and their pages.
//!
//! The typesetter needs only [`read_headers`], which is cheap, and [`check`], which finds damage. Whoever paints the
//! pages opens a file as what it is: a [`RasterFile`], a drawing ([`read_svg`]) or a [`PdfFile`].

mod format;
mod memory;
mod pdf;
mod raster;
mod svg;

use serde::{Deserialize, Serialize};

pub use format::Format;
pub use pdf::{MAX_CONTENT_BYTES, PdfError, PdfFile, PdfPage};
pub use raster::{ColorModel, Pixels, PlainJpeg, Raster, RasterFile};
pub use svg::read_svg;
pub use usvg;

/// The longest side that a picture can state for itself, in points. It is that of the largest page of a PDF file.
const MAX_POINTS: f64 = 14_400.0;

/// What a layout has to know of a picture, or of one page of a PDF file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    pub format: Format,
    /// The number of pixels once the picture is upright. A drawing and a page have none.
    pub pixels: Option<Pixels>,
    /// The width and height that the file states, in hundredths of a point. Only a file of pixels may state none.
    pub size: Option<(i32, i32)>,
}

/// Why a file cannot be printed, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unusable {
    pub reason: String,
    pub remedy: String,
}

impl Unusable {
    pub fn new(reason: impl ToString, remedy: &str) -> Self {
        Self { reason: reason.to_string().trim().into(), remedy: remedy.into() }
    }

    /// The file is in no format that can be read, or it breaks the rules of its own.
    pub fn unreadable(reason: impl ToString) -> Self {
        Self::new(
            reason,
            "save it as JPEG, PNG, TIFF, WebP or GIF, of up to 64 million pixels, or as SVG or PDF",
        )
    }

    fn damaged(error: impl ToString) -> Self {
        let reason = format!("it is damaged or cut short ({})", error.to_string().trim());
        Self::new(reason, "copy it again from its source, or save it again")
    }
}

/// Gives a header for each page of a PDF file, and one for any other picture. It decodes no pixels.
pub fn read_headers(bytes: &[u8]) -> Result<Vec<Header>, Unusable> {
    let format = Format::of(bytes)?;
    let vector = |(width, height): (f32, f32)| Header {
        format,
        pixels: None,
        size: Some(centipoints(width.into(), height.into())),
    };
    Ok(match format {
        Format::Svg => vec![vector(svg::size_in_points(&read_svg(bytes)?))],
        Format::Pdf => {
            let file = PdfFile::read(bytes)?;
            file.check_drawable()?;
            file.pages().iter().map(|page| vector(page.size())).collect()
        }
        _ => {
            let file = RasterFile::open(bytes)?;
            let size = file.size_in_points().map(|(width, height)| centipoints(width, height));
            vec![Header { format, pixels: Some(file.pixels()), size }]
        }
    })
}

/// Finds the damage that [`read_headers`] does not, by decoding the pixels.
pub fn check(bytes: &[u8]) -> Result<(), Unusable> {
    match Format::of(bytes)? {
        Format::Svg | Format::Pdf => Ok(()),
        _ => RasterFile::open(bytes)?.check(),
    }
}

/// Converts a size in points. One that is larger than any page is scaled down, so that it keeps its proportions.
fn centipoints(width: f64, height: f64) -> (i32, i32) {
    let scale = 100.0 * (MAX_POINTS / width.max(height)).min(1.0);
    let round = |length: f64| ((length * scale).round() as i32).max(1);
    (round(width), round(height))
}
