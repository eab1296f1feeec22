//! Reads JPEG files. It reads their pixels strictly, since a viewer or a press would invent a missing part.

use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{ImageInfo, JpegDecoder, JpegScale};

use super::{ColorModel, Metadata, Pixels, Raster, exif};
use crate::Unusable;
use crate::memory::Reservation;

const JFIF_SEGMENT: (u8, &[u8]) = (0xE0, b"JFIF\0");
const ADOBE_SEGMENT: (u8, &[u8]) = (0xEE, b"Adobe");
const START_OF_SCAN: u8 = 0xDA;

/// A JPEG file whose headers are regular.
#[derive(Clone, Copy)]
pub struct PlainJpeg {
    pub model: ColorModel,
    /// Whether 0 is full ink, as Adobe's programs write CMYK.
    pub is_inverted: bool,
}

impl PlainJpeg {
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        let (_, info) = read_headers(bytes, true).ok()?;
        let model = ColorModel::with_channels(info.components.into())?;
        Some(Self { model, is_inverted: is_inverted(bytes, model) })
    }
}

pub fn metadata(bytes: &[u8]) -> Result<Metadata, Unusable> {
    let (decoder, info) = read_headers(bytes, false)?;
    let exif = info.exif_data.as_deref();
    let from_jfif = || {
        let [_, _, unit, x_high, x_low, y_high, y_low] = *segment(bytes, JFIF_SEGMENT)?.first_chunk()?;
        let [across, down] = [[x_high, x_low], [y_high, y_low]].map(u16::from_be_bytes);
        // JFIF counts its units from one less than TIFF does.
        exif::per_inch(across.into(), down.into(), u32::from(unit) + 1)
    };
    Ok(Metadata {
        stored: Pixels { width: info.width.into(), height: info.height.into() },
        orientation: exif::orientation(exif),
        resolution: from_jfif().or_else(|| exif::resolution(exif?)),
        profile: decoder.icc_profile(),
    })
}

/// Decodes at the smallest scale that gives `least` pixels. Every scale reads every block, and so finds any damage.
pub fn decode(bytes: &[u8], least: Pixels) -> Result<(Raster, Reservation), Unusable> {
    // Some cameras pad their headers, which does the picture no harm.
    let (mut decoder, info) = read_headers(bytes, false)?;
    let model = ColorModel::with_channels(info.components.into());
    let model = model.ok_or_else(|| Unusable::unreadable(format!("it has {} channels", info.components)))?;
    let size_at = |scale: Option<JpegScale>| {
        let divided = |side: u16| u32::from(side).div_ceil(scale.map_or(1, JpegScale::denominator) as u32);
        Pixels { width: divided(info.width), height: divided(info.height) }
    };
    let is_enough = |size: Pixels| size.width >= least.width && size.height >= least.height;
    let scale = [JpegScale::Eighth, JpegScale::Quarter, JpegScale::Half]
        .into_iter()
        .find(|scale| is_enough(size_at(Some(*scale))));
    let colors = match model {
        ColorModel::Gray => ColorSpace::Luma,
        ColorModel::Rgb => ColorSpace::RGB,
        ColorModel::Cmyk => ColorSpace::CMYK,
    };
    decoder.set_options(options(true).jpeg_set_scale(scale).jpeg_set_out_colorspace(colors));

    // A progressive file needs two bytes for every sample of the whole picture, at any scale.
    let coefficients =
        if decoder.buffers_all_coefficients() == Some(false) { 0 } else { size_at(None).count() };
    let reservation =
        Reservation::new(2 * u64::from(info.components) * (coefficients + size_at(scale).count()));
    let mut samples = decoder.decode().map_err(Unusable::damaged)?;
    if is_inverted(bytes, model) {
        samples.iter_mut().for_each(|sample| *sample = !*sample);
    }
    Ok((Raster::new(size_at(scale), model, samples)?, reservation))
}

fn options(is_strict: bool) -> DecoderOptions {
    let any_size = DecoderOptions::default().set_max_width(u16::MAX.into()).set_max_height(u16::MAX.into());
    any_size.set_strict_mode(is_strict)
}

type Decoder<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

fn read_headers(bytes: &[u8], is_strict: bool) -> Result<(Decoder<'_>, ImageInfo), Unusable> {
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options(is_strict));
    decoder.decode_headers().map_err(Unusable::damaged)?;
    let info = decoder.info().ok_or_else(|| Unusable::damaged("it has no frame"))?;
    Ok((decoder, info))
}

fn is_inverted(bytes: &[u8], model: ColorModel) -> bool {
    model == ColorModel::Cmyk && segment(bytes, ADOBE_SEGMENT).is_some()
}

/// Finds the segment with this marker and name among the headers, and gives what follows the name.
fn segment<'a>(bytes: &'a [u8], (wanted, name): (u8, &[u8])) -> Option<&'a [u8]> {
    let mut rest = bytes.get(2..)?;
    loop {
        match *rest {
            [] | [0xFF, START_OF_SCAN, ..] => return None,
            [0xFF, marker @ 0xC0..=0xFE, high, low, ..] => {
                let (data, after) = rest[2..].split_at_checked(u16::from_be_bytes([high, low]).into())?;
                if let Some(data) = data.get(2..)?.strip_prefix(name).filter(|_| marker == wanted) {
                    return Some(data);
                }
                rest = after;
            }
            _ => rest = &rest[1..],
        }
    }
}
