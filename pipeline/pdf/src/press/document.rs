//! Puts one of the printer's files together from layers that are already painted.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::Hasher;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use chrono::{DateTime, Utc};
use galley_frame::geometry::Cp;
use galley_frame::{Folio, ImageId};
use galley_model::{Diagnostic, Fingerprinter};
use lopdf::{Dictionary, Object, dictionary, text_string};

use super::PressSetup;
use super::pdfx::{PdfxMetadata, write_output_intent};
use crate::embed::{ImageObjects, write_fonts};
use crate::file::{Catalog, LabelledPage, ObjectNumber, PdfWriter, points, reading_direction};
use crate::paint::{self, Glyphs, Layer, image_name};
use crate::paper::Paper;
use crate::stored::StoredBook;

/// The properties that all the press files of a base and language share.
pub struct BookInfo<'a> {
    pub book: &'a StoredBook,
    pub date: DateTime<Utc>,
    /// The number of pages before page 1 of the body.
    pub front_pages: usize,
    pub glyphs: &'a Glyphs,
}

pub struct PressFile<'a> {
    path: &'a Path,
    setup: &'a PressSetup,
    paper: Paper,
    file: PdfWriter<HashedFile>,
    has_marks: bool,
    /// The pages so far. Their content streams have been written, and `finish` writes their dictionaries.
    pages: Vec<Page>,
    /// The number that is reserved for each image that those pages show.
    images: BTreeMap<ImageId, ObjectNumber>,
}

#[derive(Default)]
struct Page {
    contents: Vec<ObjectNumber>,
    images: BTreeSet<ImageId>,
}

/// Hashes what is written, for the file's identifier. Flushing waits until the file is on the disk.
struct HashedFile {
    file: BufWriter<fs::File>,
    hash: Fingerprinter,
}

impl Write for HashedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect(|written| self.hash.write(&bytes[..*written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().and_then(|()| self.file.get_ref().sync_all())
    }
}

fn failed(path: &Path) -> impl Fn(io::Error) -> Diagnostic {
    move |error| Diagnostic::io("write", path.file_name().unwrap_or_default().display(), &error)
}

impl<'a> PressFile<'a> {
    pub fn create(path: &'a Path, setup: &'a PressSetup, paper: Paper) -> Result<Self, Diagnostic> {
        let out = BufWriter::with_capacity(1 << 18, fs::File::create(path).map_err(failed(path))?);
        let file = PdfWriter::new("1.6", HashedFile { file: out, hash: Fingerprinter::default() })
            .map_err(failed(path))?;
        let has_marks = paper.has_marks;
        Ok(Self { path, setup, paper, file, has_marks, pages: Vec::new(), images: BTreeMap::new() })
    }

    /// Leaves the crop marks out, but keeps the room for them.
    #[must_use]
    pub fn without_marks(self) -> Self {
        Self { has_marks: false, ..self }
    }

    /// Adds a page that shows the layers.
    pub fn add(&mut self, layers: &[&Layer]) -> Result<(), Diagnostic> {
        let mut page = Page::default();
        for content in layers.iter().map(|layer| &layer.content).filter(|it| !it.is_empty()) {
            page.contents.push(self.file.add_stream(Dictionary::new(), content).map_err(failed(self.path))?);
        }
        page.images.extend(layers.iter().flat_map(|layer| &layer.images));
        for image in &page.images {
            self.images.entry(*image).or_insert_with(|| self.file.reserve());
        }
        self.pages.push(page);
        Ok(())
    }

    /// Embeds those of the images that a page of this file shows. All have to be added before the file is finished.
    pub fn add_images(&mut self, images: &ImageObjects) -> Result<(), Diagnostic> {
        images.write(&self.images, &mut self.file).map_err(failed(self.path))
    }

    /// Closes the file, and deletes it.
    pub fn discard(self) -> Result<(), Diagnostic> {
        drop(self.file);
        fs::remove_file(self.path).map_err(failed(self.path))
    }

    pub fn finish(self, info: &BookInfo) -> Result<(), Diagnostic> {
        let path = self.path;
        self.write_catalog(info).map_err(failed(path))
    }

    fn write_catalog(mut self, info: &BookInfo) -> io::Result<()> {
        let (mut catalog, intent) =
            (self.write_pages(info)?, write_output_intent(self.setup, &mut self.file)?);
        let name = self.path.file_stem().unwrap_or_default().display();
        let title = format!("{} ({name})", info.book.title).replace(char::is_control, " ");
        let metadata = PdfxMetadata::new(title, info.date, self.file.out().hash.fingerprint());
        catalog.entries = dictionary! {
            "PageLayout" => "TwoPageRight",
            "Lang" => text_string(info.book.language.as_str()),
            "ViewerPreferences" => dictionary! { "Direction" => reading_direction(info.book.right_to_left) },
            "OutputIntents" => vec![intent.into()],
            "Metadata" => metadata.write_xmp(&mut self.file)?,
        };
        catalog.trailer.set("ID", metadata.trailer_id());
        catalog.finish(metadata.info(), self.file)
    }

    /// Writes the fonts and each page's dictionary. Returns a catalog that lists the pages.
    fn write_pages(&mut self, info: &BookInfo) -> io::Result<Catalog> {
        let (file, paper) = (&mut self.file, self.paper);
        let mut shared = paint::press_resources();
        shared.set("Font", write_fonts(info.glyphs, &info.book.fonts, file)?);
        for (_, resources) in shared.iter_mut() {
            *resources = file.add(resources)?.into();
        }
        let opening = file.add_stream(Dictionary::new(), &paint::opening(paper))?;
        let closing = file.add_stream(Dictionary::new(), &paint::closing(paper, self.has_marks))?;
        let around_trim = |by: Cp| -> Vec<Object> {
            let border = paper.border();
            let corners = [border - by, border - by, border + paper.width + by, border + paper.height + by];
            corners.map(|it| points(it).into()).into()
        };
        let mut catalog = Catalog::new(file);
        let folios = (1..).map(Folio::Front).take(info.front_pages).chain((1..).map(Folio::Body));
        for (page, folio) in self.pages.iter().zip(folios) {
            let shown: Dictionary =
                page.images.iter().map(|id| (image_name(*id), self.images[id].into())).collect();
            let mut resources = shared.clone();
            if !shown.is_empty() {
                resources.set("XObject", shown);
            }
            let contents = [&[opening], &page.contents[..], &[closing]].concat();
            let page = dictionary! {
                "Type" => "Page", "Parent" => catalog.tree, "Resources" => resources,
                "Contents" => Vec::from_iter(contents.into_iter().map(Object::from)),
                "MediaBox" => around_trim(paper.border()), "BleedBox" => around_trim(paper.bleed),
                "TrimBox" => around_trim(0),
            };
            catalog.pages.push(LabelledPage { object: file.add(&page.into())?, folio, prefix: None });
        }
        Ok(catalog)
    }
}
