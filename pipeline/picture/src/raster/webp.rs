//! Reads WebP files. Of an animation it reads the first frame.

use std::io::Cursor;

use image_webp::WebPDecoder;

use super::{ColorModel, Metadata, Pixels, Raster, exif};
use crate::Unusable;

pub fn metadata(bytes: &[u8]) -> Result<Metadata, Unusable> {
    let (mut decoder, stored) = open(bytes)?;
    let exif = decoder.exif_metadata().unwrap_or_default();
    Ok(Metadata {
        stored,
        orientation: exif::orientation(exif.as_deref()),
        resolution: exif.as_deref().and_then(exif::resolution),
        profile: decoder.icc_profile().unwrap_or_default(),
    })
}

pub fn decode(bytes: &[u8]) -> Result<Raster, Unusable> {
    let (mut decoder, size) = open(bytes)?;
    let mut samples = vec![0; decoder.output_buffer_size().unwrap_or_default()];
    decoder.read_image(&mut samples).map_err(Unusable::damaged)?;
    let raster = if decoder.has_alpha() { Raster::with_alpha } else { Raster::new };
    raster(size, ColorModel::Rgb, samples)
}

type Decoder<'a> = WebPDecoder<Cursor<&'a [u8]>>;

fn open(bytes: &[u8]) -> Result<(Decoder<'_>, Pixels), Unusable> {
    // The decoder would make up the rows that a file lacks.
    let declared = bytes.get(4..).and_then(<[u8]>::first_chunk).map(|length| u32::from_le_bytes(*length));
    if declared.is_none_or(|length| length as usize > bytes.len() - 8) {
        return Err(Unusable::damaged("it is shorter than its header says"));
    }
    let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(Unusable::damaged)?;
    decoder.set_memory_limit(bytes.len());
    let (width, height) = decoder.dimensions();
    Ok((decoder, Pixels { width, height }))
}
