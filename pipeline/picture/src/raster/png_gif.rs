//! Reads PNG files, and the first frame of GIF files.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageReader};

use super::{ColorModel, Metadata, Pixels, Raster};
use crate::Unusable;

const METRES_IN_INCH: f64 = 0.0254;

pub fn metadata(bytes: &[u8]) -> Result<Metadata, Unusable> {
    let mut decoder = decoder(bytes)?;
    let (width, height) = decoder.dimensions();
    Ok(Metadata {
        stored: Pixels { width, height },
        orientation: decoder.orientation().unwrap_or(Orientation::NoTransforms),
        resolution: png_resolution(bytes),
        profile: decoder.icc_profile().unwrap_or_default(),
    })
}

pub fn decode(bytes: &[u8]) -> Result<Raster, Unusable> {
    let image = DynamicImage::from_decoder(decoder(bytes)?).map_err(Unusable::damaged)?;
    let size = Pixels { width: image.width(), height: image.height() };
    match (image.color().has_color(), image.color().has_alpha()) {
        (false, false) => Raster::new(size, ColorModel::Gray, image.into_luma8().into_raw()),
        (false, true) => Raster::with_alpha(size, ColorModel::Gray, image.into_luma_alpha8().into_raw()),
        (true, false) => Raster::new(size, ColorModel::Rgb, image.into_rgb8().into_raw()),
        (true, true) => Raster::with_alpha(size, ColorModel::Rgb, image.into_rgba8().into_raw()),
    }
}

fn decoder(bytes: &[u8]) -> Result<impl ImageDecoder, Unusable> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(Unusable::damaged)?;
    reader.into_decoder().map_err(Unusable::damaged)
}

fn png_resolution(bytes: &[u8]) -> Option<(f64, f64)> {
    let stated = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?.info().pixel_dims?;
    // PNG stores whole pixels to the metre, so 300 to the inch comes back as 299.9994.
    let per_inch = |per_metre: u32| (f64::from(per_metre) * METRES_IN_INCH * 10.0).round() / 10.0;
    (stated.unit == png::Unit::Meter).then(|| (per_inch(stated.xppu), per_inch(stated.yppu)))
}
