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
    let ratio = |tag| {
        let at = number(exif, value_position(exif, tag)?, 4)? as usize;
        Some(f64::from(number(exif, at, 4)?) / f64::from(number(exif, at + 4, 4)?))
    };
    let unit = value_position(exif, RESOLUTION_UNIT).and_then(|at| number(exif, at, 2)).unwrap_or(INCH);
    per_inch(ratio(X_RESOLUTION)?, ratio(Y_RESOLUTION)?, unit)
}

/// Where the first directory has the value of a tag. For a value of over four bytes, it has the value's position there.
pub fn value_position(data: &[u8], tag: u32) -> Option<usize> {
    let directory = number(data, 4, 4)? as usize;
    let mut entries =
        (0..number(data, directory, 2)? as usize).map(|entry| directory + 2 + entry * ENTRY_BYTES);
    // An entry has its tag, its type and its count before its value.
    entries.find(|at| number(data, *at, 2) == Some(tag)).map(|at| at + 8)
}

/// Reads a number in the byte order that the data starts by naming.
fn number(data: &[u8], at: usize, length: usize) -> Option<u32> {
    let (bytes, append) =
        (data.get(at..)?.get(..length)?.iter(), |sum, byte: &u8| sum << 8 | u32::from(*byte));
    Some(if data.starts_with(b"MM") { bytes.fold(0, append) } else { bytes.rev().fold(0, append) })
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
