//! Reads the orientation and the resolution from Exif data, which has the structure of a TIFF file.

use image::metadata::Orientation;

const X_RESOLUTION: u32 = 282;
const Y_RESOLUTION: u32 = 283;
const RESOLUTION_UNIT: u32 = 296;
const ENTRY_BYTES: usize = 12;
/// The unit of a resolution that names none.
pub const INCH: u32 = 2;
pub const CENTIMETRE: u32 = 3;

pub fn orientation(exif: Option<&[u8]>) -> Orientation {
    exif.map(without_prefix).and_then(Orientation::from_exif_chunk).unwrap_or(Orientation::NoTransforms)
}

/// The pixels to the inch, across and down.
pub fn resolution(exif: &[u8]) -> Option<(f64, f64)> {
    let exif = without_prefix(exif);
    let number = |at: usize, length: usize| {
        let (bytes, append) =
            (exif.get(at..)?.get(..length)?.iter(), |sum, byte: &u8| sum << 8 | u32::from(*byte));
        Some(if exif.starts_with(b"MM") { bytes.fold(0, append) } else { bytes.rev().fold(0, append) })
    };
    let directory = number(4, 4)? as usize;
    let entries = (0..number(directory, 2)? as usize).map(|entry| directory + 2 + entry * ENTRY_BYTES);
    // An entry has its tag, its type, its count, and then its value or the place of its value.
    let value_of = |tag| entries.clone().find(|at| number(*at, 2) == Some(tag)).map(|at| at + 8);
    let ratio = |tag| {
        let at = number(value_of(tag)?, 4)? as usize;
        Some(f64::from(number(at, 4)?) / f64::from(number(at + 4, 4)?))
    };
    let unit = value_of(RESOLUTION_UNIT).and_then(|at| number(at, 2)).unwrap_or(INCH);
    per_inch(ratio(X_RESOLUTION)?, ratio(Y_RESOLUTION)?, unit)
}

/// Converts a resolution in one of TIFF's units.
pub fn per_inch(across: f64, down: f64, unit: u32) -> Option<(f64, f64)> {
    match unit {
        INCH => Some((across, down)),
        CENTIMETRE => Some((across * 2.54, down * 2.54)),
        _ => None,
    }
}

/// Some programs copy the name of JPEG's segment into other formats.
fn without_prefix(exif: &[u8]) -> &[u8] {
    exif.strip_prefix(b"Exif\0\0").unwrap_or(exif)
}
