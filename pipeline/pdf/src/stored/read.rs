//! Opens the stored pages of one base and language, with their fonts and pictures.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use galley_frame::ImageId;
use galley_frame::font::{Face, FaceId};
use galley_frame::geometry::Cp;
use galley_frame::images::{ImageStore, Origin, Source};
use galley_model::{Diagnostic, Diagnostics, Language, Place};
use rayon::prelude::*;
use serde::Deserialize;

use super::format::{BookEntry, EditionEntry, FORMAT, FontEntry, PictureEntry, PictureSource};
use super::frames::FrameMaker;
use super::page_file::PageReader;
use super::{BOOK_FILE, BookFolders, SHARED_FILE, edition_file};
use crate::embed::Fonts;

/// No part of a book has more pages than this.
const MOST_PAGES: u32 = 1_000_000;
/// A stored face has no weight to choose, since one weight of a variable font is stored as a font of its own.
const ANY_WEIGHT: u16 = 400;

pub struct StoredBook {
    pub(crate) title: String,
    pub(crate) language: Language,
    pub(crate) right_to_left: bool,
    /// The width and the height of a trimmed page.
    pub(crate) size: (Cp, Cp),
    pub(crate) shared_pages: usize,
    pub(crate) editions: Vec<EditionEntry>,
    /// What the proofs warned of.
    pub(crate) warnings: Diagnostics,
    pub(crate) fonts: StoredFonts,
    pub(crate) images: ImageStore,
    /// The picture in `images` that each key stands for.
    pictures: BTreeMap<String, ImageId>,
    folder: PathBuf,
}

/// Each face with its name.
pub struct StoredFonts(BTreeMap<FaceId, (String, Face)>);

impl Fonts for StoredFonts {
    fn face(&self, id: FaceId) -> Option<&Face> {
        self.0.get(&id).map(|(_, face)| face)
    }

    fn name(&self, id: FaceId) -> String {
        self.0.get(&id).map(|(name, _)| name.clone()).unwrap_or_default()
    }
}

/// The error for a file that is not as approval writes it.
pub fn damaged(path: &Path, why: impl Display) -> Diagnostic {
    let remedy = "restore the run's folder from a backup, or build and approve again";
    Diagnostic::error("run-damaged", format!("the approved pages cannot be read: {why}"), remedy)
        .at(Place::file(path.display().to_string()))
}

impl StoredBook {
    pub fn open(folders: &BookFolders) -> Result<Self, Diagnostics> {
        let path = folders.book.join(BOOK_FILE);
        let book = read_entry(&path)?;
        let reader = FileReader { folders, listed_in: &path };
        let font =
            |(id, font): (&u32, &FontEntry)| Ok((FaceId(*id), (font.name.clone(), reader.face(font)?)));
        let fonts = book.fonts.iter().map(font).collect::<Result<_, Diagnostic>>()?;

        let (images, mut problems) = (ImageStore::new(&folders.project), Diagnostics::default());
        images.defer_checks();
        let picture = |(key, entry): (&String, _)| Ok((key.clone(), reader.picture(entry, &images)?));
        let pictures: Vec<Result<_, Diagnostic>> = book.pictures.par_iter().map(picture).collect();
        let pictures = pictures.into_iter().filter_map(|picture| problems.keep(picture)).collect();
        problems.abridged().or(Self {
            title: book.title,
            language: book.language,
            right_to_left: book.right_to_left,
            size: (book.width.0, book.height.0),
            shared_pages: book.shared_pages as usize,
            editions: book.editions,
            warnings: book.warnings,
            fonts: StoredFonts(fonts),
            images,
            pictures,
            folder: folders.book.clone(),
        })
    }

    pub(crate) fn pictures(&self) -> impl Iterator<Item = ImageId> {
        self.pictures.values().copied()
    }

    /// Starts to read the pages that all editions share.
    pub(crate) fn read_shared(&self) -> Result<PageReader<'_>, Diagnostic> {
        PageReader::open(self.folder.join(SHARED_FILE), self.shared_pages, self.frame_maker())
    }

    /// Starts to read what an edition has on each page of its proof.
    pub(crate) fn read_edition(&self, edition: &EditionEntry) -> Result<PageReader<'_>, Diagnostic> {
        let pages = self.shared_pages + own_pages(edition).iter().sum::<u32>() as usize;
        PageReader::open(self.folder.join(edition_file(&edition.name)), pages, self.frame_maker())
    }

    /// The error for an edition that the run's record has, and its stored pages do not.
    pub(crate) fn lacks(&self, edition: impl Display) -> Diagnostic {
        damaged(&self.folder.join(BOOK_FILE), format_args!("they have no edition `{edition}`"))
    }

    fn frame_maker(&self) -> FrameMaker<'_> {
        FrameMaker { fonts: &self.fonts, pictures: &self.pictures }
    }
}

fn own_pages(edition: &EditionEntry) -> [u32; 3] {
    [edition.front_pages, edition.back_pages, edition.back_cover_pages]
}

fn read_entry(path: &Path) -> Result<BookEntry, Diagnostic> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let bytes = fs::read(path).map_err(|error| damaged(path, error))?;
    let Versioned { format } = serde_json::from_slice(&bytes).map_err(|error| damaged(path, error))?;
    if format > FORMAT {
        let message =
            format!("a newer Galley stored these pages in format {format}; this one reads format {FORMAT}");
        let problem = Diagnostic::error("unsupported-format", message, "install the newer Galley");
        return Err(problem.at(Place::file(path.display().to_string())));
    }
    let book: BookEntry = serde_json::from_slice(&bytes).map_err(|error| damaged(path, error))?;
    if book.editions.iter().flat_map(own_pages).chain([book.shared_pages]).any(|pages| pages > MOST_PAGES) {
        return Err(damaged(path, format_args!("it counts over {MOST_PAGES} pages")));
    }
    Ok(book)
}

/// Reads the files that a book's description names.
struct FileReader<'a> {
    folders: &'a BookFolders,
    listed_in: &'a Path,
}

impl FileReader<'_> {
    fn face(&self, font: &FontEntry) -> Result<Face, Diagnostic> {
        let unusable = || {
            damaged(&self.folders.embedded.join(&font.file), format_args!("it is not the font {}", font.name))
        };
        Face::new(Arc::new(self.embedded(&font.file)?), font.index, ANY_WEIGHT).ok_or_else(unusable)
    }

    fn picture(&self, entry: &PictureEntry, images: &ImageStore) -> Result<ImageId, Diagnostic> {
        let source = match &entry.source {
            PictureSource::Project(name) => Source::File(self.inside(name)?.to_owned()),
            PictureSource::Embedded(name) => Source::Data(self.embedded(name)?.into()),
        };
        let image = images.load(&Origin { source, page: entry.page.map(|page| page.get() - 1) });
        image.map(|image| image.id).map_err(|problem| damaged(self.listed_in, &problem.message))
    }

    fn embedded(&self, name: &str) -> Result<Vec<u8>, Diagnostic> {
        let path = self.folders.embedded.join(self.inside(name)?);
        fs::read(&path).map_err(|error| damaged(&path, error))
    }

    /// Passes a name that cannot lead out of its folder.
    fn inside<'n>(&self, name: &'n str) -> Result<&'n str, Diagnostic> {
        let is_inside =
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        is_inside
            .then_some(name)
            .ok_or_else(|| damaged(self.listed_in, format_args!("{name} is outside the run")))
    }
}
