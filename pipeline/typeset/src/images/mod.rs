//! Reads each image once, and keeps it compressed in a form that can be embedded as it is.
//!
//! An upright JPEG in gray or RGB keeps its bytes. Any other image is decoded, turned upright and deflated.

mod jpeg;

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use base64::Engine;
use galley_model::{Diagnostic, Fingerprint, Text, lock};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use serde::{Deserialize, Serialize};

use crate::frame::{FrameItem, ImageId};
use crate::geometry::Cp;
use crate::project_files::ProjectFiles;
use crate::zlib::deflate;
use jpeg::CheckedJpegs;
pub use jpeg::jpeg_channels;

const FOLDER: &str = "images";
const MAX_PIXELS: u64 = 64_000_000;
/// An inch in centipoints.
const INCH: i64 = 7200;

#[derive(Debug, Serialize, Deserialize)]
pub struct Image {
    pub id: ImageId,
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    pub is_gray: bool,
    pub pixels: Pixels,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Pixels {
    /// The name of a JPEG file. It is read again when it is embedded, so that the photographs are never all in memory.
    JpegFile(String),
    Jpeg(Vec<u8>),
    /// Samples of 8 bits, compressed with zlib.
    Deflated {
        colors: Vec<u8>,
        opacity: Option<Vec<u8>>,
    },
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    File(String),
    Data(Fingerprint),
}

/// The resolution of each image where it prints largest, in pixels to the inch.
pub type Resolutions = BTreeMap<Text, u32>;

type Loaded = Result<Arc<Image>, Diagnostic>;

pub struct ImageStore {
    pub files: ProjectFiles,
    pub checked_jpegs: CheckedJpegs,
    /// The outcome for each source. A thread that asks for one that is being loaded waits for it.
    requested: Mutex<BTreeMap<Source, Arc<OnceLock<Loaded>>>>,
    loaded: Mutex<BTreeMap<ImageId, Arc<Image>>>,
    resolutions: Mutex<Resolutions>,
}

impl Image {
    /// Its width and height in any unit, both above zero.
    pub fn proportions(&self) -> (i64, i64) {
        (self.width.into(), self.height.into())
    }

    /// The width and height that its file says that it has on paper.
    pub fn natural_size(&self) -> (Cp, Cp) {
        (self.max_width(), (i64::from(self.height) * INCH / 96).min(Cp::MAX.into()) as Cp)
    }

    /// The width beyond which it is not enlarged merely to fill a box: 96 pixels to the inch. A drawing has no limit.
    pub fn max_width(&self) -> Cp {
        (i64::from(self.width) * INCH / 96).min(Cp::MAX.into()) as Cp
    }

    /// Whether it is a page of a PDF file, which has a trim size and a bleed of its own.
    pub fn is_page(&self) -> bool {
        false
    }
}

impl ImageStore {
    /// Makes the item that shows `image` at this size. `name` is what reports call the image.
    pub(crate) fn place(&self, image: &Image, name: Text, width: Cp, height: Cp) -> FrameItem {
        let resolution = i64::from(image.width) * INCH / i64::from(width.max(1));
        self.note_resolution(name, resolution.try_into().unwrap_or(u32::MAX));
        FrameItem::Image { width, height, id: image.id }
    }

    /// Loads each page of a PDF file, or a picture as one page.
    pub(crate) fn load_pages(&self, file: &str) -> Result<Vec<Arc<Image>>, Diagnostic> {
        self.load_file(file).map(|image| vec![image])
    }

    pub(crate) fn new(project: &Path) -> Self {
        let (checked_jpegs, requested, loaded, resolutions) = Default::default();
        Self { files: ProjectFiles::new(project), checked_jpegs, requested, loaded, resolutions }
    }

    pub(crate) fn load_file(&self, file: &str) -> Loaded {
        self.load_once(Source::File(file.into()), || {
            let name = format!("{FOLDER}/{}", file.trim().replace('\\', "/"));
            let is_inside = PathBuf::from(&name).components().all(|part| part != Component::ParentDir);
            let missing = |why: &dyn std::fmt::Display| {
                let remedy =
                    format!("put the file in {FOLDER}/, or correct its name; a marked box prints instead");
                Diagnostic::warning("proof-image-missing", format!("cannot read {name}: {why}"), remedy)
            };
            if !is_inside {
                return Err(missing(&format!("it is outside {FOLDER}/")));
            }
            let bytes = self.files.read(&name).map_err(|error| missing(&error))?;
            decode(&bytes, Some(&name), &self.checked_jpegs).map_err(|why| unusable(&name, &why))
        })
    }

    pub(crate) fn load_base64(&self, base64: &str) -> Loaded {
        self.load_once(Source::Data(Fingerprint::of_bytes(base64.as_bytes())), || {
            let digits: Vec<u8> = base64.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
            let bytes =
                base64::engine::general_purpose::STANDARD.decode(digits).map_err(|error| error.to_string());
            bytes
                .and_then(|bytes| decode(&bytes, None, &self.checked_jpegs))
                .map_err(|why| unusable("the image data", &why))
        })
    }

    fn load_once(&self, source: Source, load: impl FnOnce() -> Result<Image, Diagnostic>) -> Loaded {
        let cell = lock(&self.requested).entry(source).or_default().clone();
        cell.get_or_init(|| load().map(|image| self.insert(Arc::new(image)))).clone()
    }

    /// Adds an image, unless one with the same bytes is there. Gives the one that is kept.
    pub(crate) fn insert(&self, image: Arc<Image>) -> Arc<Image> {
        lock(&self.loaded).entry(image.id).or_insert(image).clone()
    }

    pub(crate) fn note_resolution(&self, name: Text, resolution: u32) {
        let mut all = lock(&self.resolutions);
        all.entry(name).and_modify(|lowest| *lowest = resolution.min(*lowest)).or_insert(resolution);
    }

    pub fn resolutions(&self) -> Resolutions {
        lock(&self.resolutions).clone()
    }

    pub fn get(&self, id: ImageId) -> Option<Arc<Image>> {
        lock(&self.loaded).get(&id).cloned()
    }

    pub(crate) fn all(&self) -> Vec<Arc<Image>> {
        lock(&self.loaded).values().cloned().collect()
    }
}

/// Checks that an image can be printed. Gives the extension for its file, or else the reason why it cannot.
pub fn check_image(bytes: &[u8]) -> Result<&'static str, String> {
    let format = readable_format(bytes).ok_or("it is not PNG, JPEG or GIF")?;
    decode(bytes, None, &CheckedJpegs::default())
        .map(|_| format.extensions_str().first().copied().unwrap_or_default())
}

/// The media type that the first bytes of a file show, if it is one that can be read.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    readable_format(bytes).map(|format| format.to_mime_type())
}

fn readable_format(bytes: &[u8]) -> Option<ImageFormat> {
    image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled)
}

fn unusable(name: &str, why: &str) -> Diagnostic {
    let remedy = "save it as PNG, JPEG or GIF, of up to 64 million pixels; a marked box prints instead";
    Diagnostic::warning("proof-image-unusable", format!("cannot use {name}: {why}"), remedy)
}

fn decode(bytes: &[u8], file: Option<&str>, checked: &CheckedJpegs) -> Result<Image, String> {
    let failed = |error: image::ImageError| error.to_string();
    let format = image::guess_format(bytes).map_err(failed)?;
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    if !(1..=MAX_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        return Err(format!("it has {width} by {height} pixels"));
    }
    let id = ImageId(Fingerprint::of_bytes(bytes).0);
    if format == ImageFormat::Jpeg {
        checked.check(id, bytes)?;
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    if format == ImageFormat::Jpeg
        && orientation == Orientation::NoTransforms
        && let Some(channels @ (1 | 3)) = jpeg_channels(bytes)
    {
        let pixels = file.map_or_else(|| Pixels::Jpeg(bytes.into()), |file| Pixels::JpegFile(file.into()));
        return Ok(Image { id, width, height, is_gray: channels == 1, pixels });
    }
    let mut image = DynamicImage::from_decoder(decoder).map_err(failed)?;
    image.apply_orientation(orientation);
    let is_gray = !image.color().has_color();
    let opacity =
        image.color().has_alpha().then(|| image.to_luma_alpha8().pixels().map(|it| it[1]).collect());
    let opacity = opacity.filter(|all: &Vec<u8>| all.iter().any(|opacity| *opacity != u8::MAX));
    let (width, height) = (image.width(), image.height());
    let colors = if is_gray { image.into_luma8().into_raw() } else { image.into_rgb8().into_raw() };
    let pixels = Pixels::Deflated { colors: deflate(&colors), opacity: opacity.as_deref().map(deflate) };
    Ok(Image { id, width, height, is_gray, pixels })
}
