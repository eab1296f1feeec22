//! Reads the first picture of a TIFF file: bilevel, gray, indexed, RGB or CMYK, of up to 16 bits to a channel.

use std::io::Cursor;

use image::metadata::Orientation;
use tiff::decoder::ifd::Value;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{PhotometricInterpretation, Tag};
use tiff::{ColorType, TiffError};

use super::{ColorModel, MAX_PIXELS, Metadata, Pixels, Raster, exif};
use crate::Unusable;

/// The value of the tag `ExtraSamples` for an opacity by which the colors have been multiplied.
const ASSOCIATED_ALPHA: u16 = 1;
const UNASSOCIATED_ALPHA: u16 = 2;

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

pub fn metadata(bytes: &[u8]) -> Result<Metadata, Unusable> {
    let (mut file, stored) = open(bytes)?;
    let mut ratio = |tag| match file.find_tag(tag) {
        Ok(Some(Value::Rational(above, below))) => Some(f64::from(above) / f64::from(below)),
        _ => None,
    };
    let resolution = ratio(Tag::XResolution).zip(ratio(Tag::YResolution));
    let unit = file.get_tag_unsigned(Tag::ResolutionUnit).unwrap_or(exif::INCH);
    let orientation = file.get_tag_unsigned(Tag::Orientation).ok().and_then(Orientation::from_exif);
    Ok(Metadata {
        stored,
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
        resolution: resolution.and_then(|(across, down)| exif::per_inch(across, down, unit)),
        profile: file.get_tag_u8_vec(Tag::IccProfile).ok(),
    })
}

pub fn decode(bytes: &[u8]) -> Result<Raster, Unusable> {
    let (mut file, size) = open(bytes)?;
    if file.get_tag_unsigned(Tag::PhotometricInterpretation).ok()
        == Some(PhotometricInterpretation::RGBPalette.to_u16())
    {
        return decode_indexed(bytes, &file.get_tag_u16_vec(Tag::ColorMap).map_err(failed)?);
    }
    decode_samples(file, size)
}

/// The decoder refuses a file with a palette. So it gets a copy that calls itself gray, whose levels are the indexes.
fn decode_indexed(bytes: &[u8], palette: &[u16]) -> Result<Raster, Unusable> {
    let (mut copy, gray) = (bytes.to_vec(), PhotometricInterpretation::BlackIsZero.to_u16());
    let at = exif::value_position(bytes, Tag::PhotometricInterpretation.to_u16().into());
    let value = at.and_then(|at| copy.get_mut(at..at + 2)).filter(|_| (6..=768).contains(&palette.len()));
    let gray = if bytes.starts_with(b"MM") { gray.to_be_bytes() } else { gray.to_le_bytes() };
    value.ok_or_else(|| unsupported("its palette"))?.copy_from_slice(&gray);
    let (file, size) = open(&copy)?;
    // The palette has all the reds, then the greens, then the blues. The levels have been stretched to reach 255.
    let count = palette.len() / 3;
    let color = |level: &u8| {
        [0, 1, 2].map(|at| (palette[at * count + usize::from(*level) * (count - 1) / 255] >> 8) as u8)
    };
    Raster::new(size, ColorModel::Rgb, decode_samples(file, size)?.colors.iter().flat_map(color).collect())
}

fn decode_samples(mut file: Tiff, size: Pixels) -> Result<Raster, Unusable> {
    let colors = file.colortype().map_err(failed)?;
    let extra = file.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples).map_err(failed)?.unwrap_or_default();
    let has_alpha = matches!(extra[..], [ASSOCIATED_ALPHA | UNASSOCIATED_ALPHA, ..]);
    let (model, channels) = match colors {
        ColorType::Gray(_) => (ColorModel::Gray, 1),
        ColorType::GrayA(_) | ColorType::Multiband { num_samples: 2, .. } if has_alpha => {
            (ColorModel::Gray, 2)
        }
        ColorType::RGB(_) | ColorType::YCbCr(8) => (ColorModel::Rgb, 3),
        ColorType::RGBA(_) => (ColorModel::Rgb, 4),
        ColorType::CMYK(_) => (ColorModel::Cmyk, 4),
        ColorType::CMYKA(_) => (ColorModel::Cmyk, 5),
        _ => return Err(unsupported("its kind of color")),
    };
    let mut decoded = DecodingResult::U8(Vec::new());
    let planes = file.read_image_to_buffer(&mut decoded).map_err(failed)?.planes;
    let mut samples = match (decoded, colors.bit_depth()) {
        (DecodingResult::U8(samples), 8) => samples,
        (DecodingResult::U8(packed), bits @ (1 | 2 | 4)) if channels == 1 => {
            unpack(&packed, bits, size.width)
        }
        (DecodingResult::U16(samples), 16) => {
            samples.iter().map(|it| ((u32::from(*it) + 128) / 257) as u8).collect()
        }
        _ => return Err(unsupported("its kind of sample")),
    };
    if planes > 1 {
        samples = interleave(&samples, channels, size)?;
    }
    if let ColorType::YCbCr(_) = colors {
        samples.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = rgb_of(*pixel));
    }
    if channels == model.channels() {
        return Raster::new(size, model, samples);
    }
    let mut raster = Raster::with_alpha(size, model, samples)?;
    if extra.first() == Some(&ASSOCIATED_ALPHA) {
        raster.divide_by_opacity();
    }
    Ok(raster)
}

fn open(bytes: &[u8]) -> Result<(Tiff<'_>, Pixels), Unusable> {
    /// Five channels of 16 bits.
    const MOST_BYTES: usize = MAX_PIXELS as usize * 10;
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MOST_BYTES, MOST_BYTES);
    limits.ifd_value_size = bytes.len();
    let mut file = Decoder::new(Cursor::new(bytes)).map_err(failed)?.with_limits(limits);
    let (width, height) = file.dimensions().map_err(failed)?;
    Ok((file, Pixels { width, height }))
}

fn failed(error: TiffError) -> Unusable {
    match error {
        TiffError::UnsupportedError(feature) => unsupported(&feature.to_string()),
        error => Unusable::damaged(error),
    }
}

fn unsupported(what: &str) -> Unusable {
    let remedy =
        "save it in gray, RGB or CMYK, with 8 or 16 bits to a channel, and with LZW, ZIP or no compression";
    Unusable::new(format!("Galley does not read this kind of TIFF ({what})"), remedy)
}

/// Gives each sample of fewer than 8 bits a byte of its own. Every row starts with a new byte.
fn unpack(packed: &[u8], bits: u8, width: u32) -> Vec<u8> {
    let (bits, width, white) = (usize::from(bits), width as usize, (1u8 << bits) - 1);
    let sample =
        move |row: &[u8], x: usize| (row[x * bits / 8] >> (8 - bits - x * bits % 8) & white) * (255 / white);
    packed
        .chunks_exact((width * bits).div_ceil(8))
        .flat_map(|row| (0..width).map(move |x| sample(row, x)))
        .collect()
}

/// Puts the samples of each pixel together, where the file has one channel after the other.
fn interleave(planes: &[u8], channels: usize, size: Pixels) -> Result<Vec<u8>, Unusable> {
    let count = size.count() as usize;
    if planes.len() < count * channels {
        return Err(unsupported("the arrangement of its channels"));
    }
    Ok((0..count).flat_map(|at| (0..channels).map(move |channel| planes[channel * count + at])).collect())
}

/// Converts a pixel of a TIFF file with JPEG compression, by the formula of JFIF.
fn rgb_of([luma, blue, red]: [u8; 3]) -> [u8; 3] {
    let (luma, blue, red) = (i32::from(luma) * 1000 + 500, i32::from(blue) - 128, i32::from(red) - 128);
    [luma + 1402 * red, luma - 344 * blue - 714 * red, luma + 1772 * blue]
        .map(|it| (it / 1000).clamp(0, 255) as u8)
}
