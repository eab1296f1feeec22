//! Adds files to images/ and reads them, for the workbench.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Component, Path};

use galley_model::file::FileFinder;
use galley_model::{Diagnostic, PictureAddress, Place, file};
use galley_picture::{Format, Unusable};
use galley_project::Checksum;

use super::search::fold;

/// The largest image that can be uploaded or shown.
pub const IMAGE_BYTES: usize = 20 << 20;
const FOLDER: &str = "images";
/// The most bytes that are kept of an uploaded file's own name.
const NAME_BYTES: usize = 60;

/// Stores an image that the typesetter can print, and returns its path within images/. The name ends in a digest of
/// the bytes, so no upload replaces another, and an undo finds the old picture as it was.
pub fn add_image(project: &Path, name: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
    let checked = galley_picture::read_headers(bytes).and_then(|_| galley_picture::check(bytes));
    let format = checked.and_then(|()| Format::of(bytes)).map_err(|Unusable { reason, remedy }| {
        Diagnostic::error(
            "invalid-image",
            format!("the file is no image that can be printed: {reason}"),
            remedy,
        )
    })?;
    let ending = format.extension();
    let stem = plain_stem(name);
    let digest = Checksum::of_bytes(bytes).sha256;
    let name = format!("uploads/{stem}{digest:.16}.{ending}");
    let shown = format!("{FOLDER}/{name}");
    file::write(&project.join(&shown), |out| out.write_all(bytes))
        .map_err(|error| Diagnostic::io("write", &shown, &error))?;
    Ok(name)
}

/// Keeps only the letters and digits of an uploaded file's name, without its ending, and with a hyphen after each word.
pub(crate) fn plain_stem(name: &str) -> String {
    let name = fold(name.rsplit(['/', '\\']).next().unwrap_or_default());
    let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
    let words = stem.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem: String = words.flat_map(|word| [word, "-"]).collect();
    stem.truncate(NAME_BYTES);
    stem
}

/// Reads an image's media type and bytes, for a browser. It refuses any other file, and any file outside images/.
/// An address stands for the file that has been fetched or uploaded for it.
pub fn read_image(project: &Path, name: &str) -> Result<(&'static str, Vec<u8>), Diagnostic> {
    let file =
        PictureAddress::parse(name).map_or_else(|| name.trim().replace('\\', "/"), |it| it.fetched_file());
    let shown = format!("{FOLDER}/{file}");
    let refuse = |message: &str| {
        Diagnostic::error("invalid-image", message, "name a picture within images/").at(Place::file(&shown))
    };
    let path = project.join(FileFinder::new(project).find(&shown).as_ref().unwrap_or(&shown));
    if Path::new(&shown).components().any(|part| part == Component::ParentDir) || !path.is_file() {
        return Err(refuse("there is no such image"));
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(IMAGE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Diagnostic::io("read", &shown, &error))?;
    if bytes.len() > IMAGE_BYTES {
        return Err(refuse(&format!("it has over {} MiB, too much to show here", IMAGE_BYTES >> 20)));
    }
    match Format::of(&bytes).map_err(|_| refuse("it is not an image"))? {
        // Browsers do not show TIFF or PDF as images, and an SVG file may hold scripts.
        Format::Tiff | Format::Pdf | Format::Svg => Ok((
            Format::Png.media_type(),
            galley_pdf::thumbnail(bytes).map_err(|problem| refuse(&problem.message))?,
        )),
        format => Ok((format.media_type(), bytes)),
    }
}
