//! Finds the pictures that a catalog names, and reads their sizes. It keeps no pixels.
//!
//! Only decoding a picture shows whether it is damaged, and a damaged one has to be laid out as a marked box. So a
//! picture is normally decoded when it is loaded. A proof decodes it anyway, in order to reduce it, and therefore calls
//! [`ImageStore::defer_checks`]. In the rare case that [`ImageStore::finish_checks`] then finds damage, the proof
//! starts again with what is now known.

mod image;
mod known;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::io;
use std::path::{Component, Path};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use base64::Engine;
use galley_model::{Diagnostic, Fingerprint, Text, lock};
use galley_picture::{Format, Header, Unusable};
use rayon::prelude::*;

use crate::geometry::Cp;
use crate::project_files::ProjectFiles;
use crate::{FrameItem, ImageId};
pub use image::{Image, Origin, Source};
pub use known::KnownPictures;
use known::{Finding, Findings};

const FOLDER: &str = "images";

/// The resolution of each image where it prints largest, in pixels to the inch.
pub type Resolutions = BTreeMap<Text, u32>;

type Loaded = Result<Arc<Image>, Diagnostic>;
type Opened = Result<Arc<PictureFile>, Diagnostic>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Request {
    File(String),
    /// The fingerprint of the text in base64.
    Data(Fingerprint),
}

/// A file that can be printed, with a header for each of its pages.
struct PictureFile {
    source: Source,
    content: Fingerprint,
    headers: Vec<Header>,
}

pub struct ImageStore {
    pub files: ProjectFiles,
    defers_checks: AtomicBool,
    findings: Mutex<Findings>,
    /// The fingerprints of the pictures that this store has been asked for, whether or not they could be used.
    met: Mutex<BTreeSet<Fingerprint>>,
    /// The outcome of each request. A thread that asks for one that is being loaded waits for it.
    requested: Mutex<BTreeMap<Request, Arc<OnceLock<Opened>>>>,
    loaded: Mutex<BTreeMap<ImageId, Arc<Image>>>,
    resolutions: Mutex<Resolutions>,
}

impl ImageStore {
    pub fn new(project: &Path) -> Self {
        let (defers_checks, findings, met, requested, loaded, resolutions) = Default::default();
        Self {
            files: ProjectFiles::new(project),
            defers_checks,
            findings,
            met,
            requested,
            loaded,
            resolutions,
        }
    }

    /// Loads a picture from images/. Of a PDF file it loads the first page, without its bleed.
    pub fn load_file(&self, file: &str) -> Loaded {
        self.image(&*self.open_file(&in_folder(file))?, None)
    }

    pub fn load_base64(&self, base64: &str) -> Loaded {
        let file = self.open_once(Request::Data(Fingerprint::of_bytes(base64.as_bytes())), || {
            let digits: Vec<u8> = base64.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
            let bytes = base64::engine::general_purpose::STANDARD.decode(digits);
            let no_data = Source::Data(Arc::default());
            self.open_data(bytes.map_err(|error| unusable(&no_data, Unusable::unreadable(error)))?.into())
        });
        self.image(&*file?, None)
    }

    /// Loads each page of a PDF file in images/, or a picture as one page.
    pub fn load_pages(&self, file: &str) -> Result<Vec<Arc<Image>>, Diagnostic> {
        self.load_project_pages(&in_folder(file))
    }

    /// Loads the pages of a file whose name is a path from the project's folder.
    pub fn load_project_pages(&self, name: &str) -> Result<Vec<Arc<Image>>, Diagnostic> {
        let file = self.open_file(name)?;
        let pages =
            (0..).zip(&file.headers).map(|(page, header)| (header.format == Format::Pdf).then_some(page));
        pages.map(|page| self.image(&file, page)).collect()
    }

    /// Loads an image that another store has loaded before.
    pub fn load(&self, origin: &Origin) -> Loaded {
        let file = match &origin.source {
            Source::File(name) => self.open_file(name)?,
            Source::Data(bytes) => Arc::new(self.open_data(bytes.clone())?),
        };
        self.image(&file, origin.page)
    }

    /// Makes the item that shows `image` at this size. `name` is what reports call the image.
    pub fn place(&self, image: &Image, name: Text, width: Cp, height: Cp) -> FrameItem {
        if let Some(resolution) = image.resolution(width) {
            self.note_resolution(name, resolution);
        }
        FrameItem::Image { width, height, id: image.id }
    }

    /// Reads the whole file of an image. It fails if the file is no longer the one that was laid out.
    pub fn bytes<'a>(&self, image: &'a Image) -> io::Result<Cow<'a, [u8]>> {
        self.read(&image.origin.source, image.content)
    }

    /// From here on, loading a picture reads only its header.
    pub fn defer_checks(&self) {
        self.defers_checks.store(true, Ordering::Relaxed);
    }

    /// Notes that the caller has decoded the image, so that it needs no check.
    pub fn note_whole(&self, image: &Image) {
        lock(&self.findings).entry(image.content).and_modify(|finding| finding.is_checked = true);
    }

    /// Makes the checks that were deferred, and defers no more. Returns false if a loaded image is damaged.
    pub fn finish_checks(&self) -> bool {
        self.defers_checks.store(false, Ordering::Relaxed);
        // A file that cannot be read any more is no damage to remember. Embedding it fails.
        let is_damaged = |image: &&Arc<Image>| {
            self.examine(&image.origin.source, image.content, None).is_ok_and(|headers| headers.is_err())
        };
        self.all().par_iter().filter(is_damaged).count() == 0
    }

    /// Adds an image. Of two files with the same bytes it keeps the first by name, whichever thread came first.
    pub fn insert(&self, image: Arc<Image>) -> Arc<Image> {
        let mut loaded = lock(&self.loaded);
        let kept = loaded.entry(image.id).or_insert_with(|| image.clone());
        if image.origin < kept.origin {
            *kept = image;
        }
        kept.clone()
    }

    pub fn note_resolution(&self, name: Text, resolution: u32) {
        let mut all = lock(&self.resolutions);
        all.entry(name).and_modify(|lowest| *lowest = resolution.min(*lowest)).or_insert(resolution);
    }

    pub fn resolutions(&self) -> Resolutions {
        lock(&self.resolutions).clone()
    }

    pub fn get(&self, id: ImageId) -> Option<Arc<Image>> {
        lock(&self.loaded).get(&id).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Image>> {
        lock(&self.loaded).values().cloned().collect()
    }

    fn image(&self, file: &PictureFile, page: Option<u32>) -> Loaded {
        let header = file.headers.get(page.unwrap_or(0) as usize);
        let header =
            header.ok_or_else(|| unusable(&file.source, Unusable::unreadable("it has too few pages")))?;
        let origin = Origin { source: file.source.clone(), page };
        Ok(self.insert(Arc::new(Image::new(origin, file.content, *header))))
    }

    fn open_once(&self, request: Request, open: impl FnOnce() -> Result<PictureFile, Diagnostic>) -> Opened {
        let cell = lock(&self.requested).entry(request).or_default().clone();
        cell.get_or_init(|| open().map(Arc::new)).clone()
    }

    fn open_file(&self, name: &str) -> Opened {
        self.open_once(Request::File(name.into()), || {
            if Path::new(name).components().any(|part| part == Component::ParentDir) {
                return Err(missing(name, format_args!("it is outside {FOLDER}/")));
            }
            let found = self.files.find(name);
            let (content, bytes) = self.files.identify(&found).map_err(|error| missing(name, error))?;
            self.open(Source::File(found), content, bytes)
        })
    }

    fn open_data(&self, bytes: Arc<[u8]>) -> Result<PictureFile, Diagnostic> {
        let content = Fingerprint::of_bytes(&bytes);
        self.open(Source::Data(bytes), content, None)
    }

    fn open(
        &self,
        source: Source,
        content: Fingerprint,
        bytes: Option<Vec<u8>>,
    ) -> Result<PictureFile, Diagnostic> {
        lock(&self.met).insert(content);
        let headers = self.examine(&source, content, bytes).map_err(|error| missing(source.name(), error))?;
        Ok(PictureFile { headers: headers.map_err(|why| unusable(&source, why))?, source, content })
    }

    /// Gives the headers of a file, or what is wrong with it. It reads the file only if too little is known of it
    /// and the caller does not have its `bytes` already.
    fn examine(
        &self,
        source: &Source,
        content: Fingerprint,
        bytes: Option<Vec<u8>>,
    ) -> io::Result<Result<Vec<Header>, Unusable>> {
        let checks = !self.defers_checks.load(Ordering::Relaxed);
        if let Some(finding) = lock(&self.findings).get(&content).filter(|it| it.is_checked || !checks) {
            return Ok(finding.headers.clone());
        }
        let bytes = bytes.map_or_else(|| self.read(source, content), |bytes| Ok(bytes.into()))?;
        let mut headers = galley_picture::read_headers(&bytes);
        let has_pixels = headers.iter().flatten().any(|header| header.pixels.is_some());
        if has_pixels && checks {
            headers = galley_picture::check(&bytes).and(headers);
        }
        let finding = Finding { headers: headers.clone(), is_checked: checks || !has_pixels };
        lock(&self.findings).insert(content, finding);
        Ok(headers)
    }

    fn read<'a>(&self, source: &'a Source, content: Fingerprint) -> io::Result<Cow<'a, [u8]>> {
        match source {
            Source::File(name) => self.files.read_again(name, content).map(Cow::Owned),
            Source::Data(bytes) => Ok(Cow::Borrowed(bytes)),
        }
    }
}

fn in_folder(file: &str) -> String {
    format!("{FOLDER}/{}", file.trim().replace('\\', "/"))
}

fn missing(name: &str, why: impl Display) -> Diagnostic {
    let folder = name.split_once('/').map_or("the project".into(), |(folder, _)| format!("{folder}/"));
    let remedy = format!("put the file in {folder}, or correct its name; a marked box prints instead");
    Diagnostic::warning("proof-image-missing", format!("cannot read {name}: {why}"), remedy)
}

fn unusable(source: &Source, Unusable { reason, remedy }: Unusable) -> Diagnostic {
    let message = format!("cannot use {}: {reason}", source.name());
    Diagnostic::warning("proof-image-unusable", message, format!("{remedy}; a marked box prints instead"))
}
