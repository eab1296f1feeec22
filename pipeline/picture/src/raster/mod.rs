//! Pictures that are made of pixels.
//!
//! Each format has a module that reads a file's [`Metadata`] and decodes its pixels. [`RasterFile::decode`] reduces
//! those before it turns them upright, so that the full picture is in memory only once, and only briefly.

mod exif;
mod jpeg;
mod png_gif;
mod samples;
mod tiff;
mod webp;

use image::metadata::Orientation;
use serde::{Deserialize, Serialize};

use crate::memory::Reservation;
use crate::{Format, Unusable};
pub use jpeg::PlainJpeg;
pub use samples::{ColorModel, Raster};

const MAX_PIXELS: u64 = 64_000_000;
/// Line art keeps this many times the resolution of a photograph, since the eye sees steps in its edges.
const LINE_ART_FACTOR: u32 = 4;

/// A width and a height in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pixels {
    pub width: u32,
    pub height: u32,
}

impl Pixels {
    pub fn count(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// The size to reduce a picture of this size to, where `wanted` pixels are enough.
    ///
    /// A picture with up to half as many again is left as it is, since it would lose more in sharpness than in bytes.
    pub fn reduced_to(self, wanted: Self) -> Self {
        let is_close = |own: u32, wanted: u32| u64::from(own) * 2 <= u64::from(wanted) * 3;
        if is_close(self.width, wanted.width) && is_close(self.height, wanted.height) {
            return self;
        }
        Self { width: wanted.width.clamp(1, self.width), height: wanted.height.clamp(1, self.height) }
    }
}

/// What a file says about its pixels.
struct Metadata {
    /// The size before the picture is turned upright.
    stored: Pixels,
    orientation: Orientation,
    /// The pixels to the inch, across and down, before the picture is turned upright.
    resolution: Option<(f64, f64)>,
    profile: Option<Vec<u8>>,
}

/// A file of pixels whose header has been read.
pub struct RasterFile<'a> {
    pub bytes: &'a [u8],
    pub format: Format,
    metadata: Metadata,
}

impl<'a> RasterFile<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Unusable> {
        let format = Format::of(bytes)?;
        let metadata = match format {
            Format::Jpeg => jpeg::metadata(bytes),
            Format::Png | Format::Gif => png_gif::metadata(bytes),
            Format::Webp => webp::metadata(bytes),
            Format::Tiff => tiff::metadata(bytes),
            Format::Svg | Format::Pdf => Err(Unusable::unreadable("it has no pixels")),
        }?;
        if !(1..=MAX_PIXELS).contains(&metadata.stored.count()) {
            let Pixels { width, height } = metadata.stored;
            return Err(Unusable::unreadable(format!("it has {width} by {height} pixels")));
        }
        Ok(Self { bytes, format, metadata })
    }

    /// Takes the pixels as they are stored, however the camera was held.
    #[must_use]
    pub fn unturned(mut self) -> Self {
        self.metadata.orientation = Orientation::NoTransforms;
        self
    }

    /// The size of the upright picture.
    pub fn pixels(&self) -> Pixels {
        self.turned(self.metadata.stored)
    }

    /// The ICC profile that the file holds.
    pub fn profile(&self) -> Option<&[u8]> {
        self.metadata.profile.as_deref()
    }

    /// Describes the file if it is an upright JPEG that any reader of PDF can take as it is.
    pub fn plain_jpeg(&self) -> Option<PlainJpeg> {
        let is_upright = self.metadata.orientation == Orientation::NoTransforms;
        (self.format == Format::Jpeg && is_upright).then(|| PlainJpeg::of(self.bytes))?
    }

    /// Decodes every pixel in the cheapest way, to find damage.
    pub fn check(&self) -> Result<(), Unusable> {
        self.decode_stored(Pixels { width: 1, height: 1 }).map(drop)
    }

    /// Decodes the picture, upright and reduced to about the `wanted` size. It is never enlarged.
    pub fn decode(&self, wanted: Pixels) -> Result<Raster, Unusable> {
        let (stored, wanted) = (self.metadata.stored, self.turned(wanted));
        let (mut raster, _reservation) = self.decode_stored(stored.reduced_to(wanted))?;
        raster.is_line_art = self.format != Format::Jpeg && raster.looks_like_line_art();
        let factor = if raster.is_line_art { LINE_ART_FACTOR } else { 1 };
        let [width, height] = [wanted.width, wanted.height].map(|side| side.saturating_mul(factor));
        Ok(raster.resized(stored.reduced_to(Pixels { width, height }))?.turned(self.metadata.orientation))
    }

    pub(crate) fn size_in_points(&self) -> Option<(f64, f64)> {
        // Some programs write 0 or 1 for a resolution that they do not know.
        let is_known = |resolution: f64| (2.0..100_000.0).contains(&resolution);
        let (across, down) = self.metadata.resolution.filter(|it| is_known(it.0) && is_known(it.1))?;
        let Pixels { width, height } = self.metadata.stored;
        let (width, height) = (f64::from(width) * 72.0 / across, f64::from(height) * 72.0 / down);
        Some(if self.is_on_its_side() { (height, width) } else { (width, height) })
    }

    /// Decodes the pixels as they are stored. A JPEG may give fewer than it has, but never fewer than `least`.
    fn decode_stored(&self, least: Pixels) -> Result<(Raster, Reservation), Unusable> {
        /// Four channels of 16 bits, and their copy of 8 bits.
        const MOST_BYTES_IN_PIXEL: u64 = 12;
        let decode = match self.format {
            Format::Jpeg => return jpeg::decode(self.bytes, least),
            Format::Webp => webp::decode,
            Format::Tiff => tiff::decode,
            _ => png_gif::decode,
        };
        let reservation = Reservation::new(self.metadata.stored.count() * MOST_BYTES_IN_PIXEL);
        Ok((decode(self.bytes)?, reservation))
    }

    fn turned(&self, size: Pixels) -> Pixels {
        if self.is_on_its_side() { Pixels { width: size.height, height: size.width } } else { size }
    }

    fn is_on_its_side(&self) -> bool {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        matches!(self.metadata.orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH)
    }
}
