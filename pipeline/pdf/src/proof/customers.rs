//! Prints one layout for many customers.
//!
//! All that their files have in common is written once, as the start of a PDF file: the compressed pages, their page
//! numbers and links, their pictures and their fonts. A customer's file is a copy of that start, followed by what is
//! the customer's own: the front and back matter, one stream for each page with the prices and the margins, and small
//! subsets of the fonts for those. Nothing that is made for one customer is kept for the next.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use galley_catalog::display_path;
use galley_frame::Folio;
use galley_frame::images::KnownPictures;
use galley_model::settings::PageSettings;
use galley_model::{Diagnostic, Diagnostics, Language, lock};
use galley_typeset::{Addressee, Book, Design, Edition, IndexRequest, Input, Layout};
use tempfile::NamedTempFile;

use super::document::FileStart;
use super::edition::{BATCH, add_pages};
use super::picture_cache::PictureCache;
use super::{ProofFile, ProofPictures, ProofSink, SharedPages, StampedPage};
use crate::paint::{Glyphs, ProofPage};

/// The name under which the cache of pictures knows all the customers' catalogs together.
const IN_PICTURE_CACHE: &str = "customers";
const BUFFER: usize = 1 << 18;

/// What all the customers' catalogs of a project have in common.
pub struct CustomerPrinter<'a> {
    project: &'a Path,
    page: &'a PageSettings,
    pictures: ProofPictures,
    /// What is known of the picture files, which saves checking them for each layout.
    known: Mutex<KnownPictures>,
}

/// One catalog file, to be laid out once.
pub struct CustomerJob<'a> {
    pub catalog: &'a Path,
    pub front: &'a Path,
    /// The price file whose prices the pages make room for.
    pub room: &'a Path,
    pub designs: &'a [Design],
    pub indexes: &'a [IndexRequest],
    pub language: &'a Language,
}

/// Pages that are ready for customers' prices.
pub struct CustomerPages<'a, 'b> {
    printer: &'a CustomerPrinter<'a>,
    job: &'a CustomerJob<'a>,
    book: &'a Book<'b>,
    layout: Layout,
    /// The glyphs that the start of the file has fonts for.
    glyphs: Glyphs,
    start: FileStart,
    start_bytes: NamedTempFile,
}

/// What it took to print some customers' catalogs.
pub struct FilesRead {
    /// Every file read or looked for that the job does not name: images, fonts and styles.
    pub inputs: Vec<PathBuf>,
    /// The font files that text was measured or set in.
    pub fonts: Vec<PathBuf>,
}

impl<'a> CustomerPrinter<'a> {
    /// `pictures` is the folder in which the project's reduced pictures are cached.
    pub fn new(project: &'a Path, page: &'a PageSettings, pictures: Option<&Path>) -> Self {
        let cache = PictureCache::in_folder(pictures, IN_PICTURE_CACHE.into());
        let known = Mutex::new(cache.as_ref().map(PictureCache::known).unwrap_or_default());
        let mut pictures = ProofPictures::new(page.proof_resolution.per_inch());
        pictures.cache = cache;
        Self { project, page, pictures, known }
    }

    /// Lays the catalog out, and lends its pages to `work`.
    pub fn with_pages<T>(
        &self,
        job: &CustomerJob,
        work: impl FnOnce(&CustomerPages) -> T,
    ) -> Result<(T, FilesRead), Diagnostics> {
        let CustomerJob { catalog, room, indexes, language, .. } = *job;
        let (project, page, prices) = (self.project, self.page, vec![Some(room)]);
        Book::open(&Input { project, page, catalog, tabs: None, prices, indexes, language }, |book| {
            let (resources, mut sink) = (book.resources(), ProofSink::new(book.resources()));
            resources.images.recall(lock(&self.known).clone());
            let layout = book.lay_out(&mut sink, &|_| ())?;
            *lock(&self.known) = resources.images.known();
            let pages = CustomerPages::new(self, job, book, sink.finish(layout))
                .map_err(|error| Diagnostic::io("write", "a temporary file", &error))?;
            let value = work(&pages);
            let (inputs, fonts) = (book.files_read(&pages.layout), resources.fonts.used().collect());
            Ok((value, FilesRead { inputs, fonts }))
        })
    }

    /// Keeps the reduced pictures for the next build.
    pub fn finish(self) {
        self.pictures.cache.iter().for_each(|cache| cache.save_with(cache.known()));
    }
}

impl<'a, 'b> CustomerPages<'a, 'b> {
    /// Writes the start of the file.
    fn new(
        printer: &'a CustomerPrinter<'a>,
        job: &'a CustomerJob<'a>,
        book: &'a Book<'b>,
        SharedPages { layout, pages, mut glyphs }: SharedPages,
    ) -> io::Result<Self> {
        let (resources, start_bytes) = (book.resources(), NamedTempFile::new()?);
        let mut out = BufWriter::with_capacity(BUFFER, start_bytes.reopen()?);
        let folios = Vec::from_iter((1..).map(Folio::Body).take(pages.len()));
        let mut document = ProofFile::new(&mut out, folios.iter().copied(), resources)?;
        let mut unfinished = Vec::new();
        for (folios, pages) in folios.chunks(BATCH).zip(pages.chunks(BATCH)) {
            let (frames, links): (_, Vec<_>) =
                book.references(&layout, folios).into_iter().map(|stamp| (stamp.frame, stamp.links)).unzip();
            let numbers = ProofPage::paint_all(frames, &mut glyphs, resources);
            let layers = pages.iter().zip(&numbers).zip(links);
            let layers =
                Vec::from_iter(layers.map(|((base, stamp), links)| StampedPage { base, stamp, links }));
            unfinished.extend(document.write_contents(&layers)?);
        }
        let start = document.suspend(unfinished, &glyphs, &printer.pictures)?;
        out.flush()?;
        Ok(Self { printer, job, book, layout, glyphs, start, start_bytes })
    }

    /// The number of pages in the body and the indexes.
    pub fn count(&self) -> u32 {
        self.start.page_count() as u32
    }

    /// Writes a customer's PDF, and gives the number of all its pages and the warnings. It gives `None`, and writes
    /// nothing, if these pages have no room for the customer's `prices`.
    pub fn print(
        &self,
        customer: &Addressee,
        prices: &Path,
        pdf: &Path,
    ) -> Result<Option<(u32, Diagnostics)>, Diagnostics> {
        let prices = self.book.read_customer_prices(prices)?;
        let mut edition = Edition::for_customer(self.book, &self.layout, &prices, customer)
            .with_matter(Some(self.job.front))?
            .with_designs(self.job.designs)?;
        // This comes after the matter, which may have prices too.
        if !self.book.has_room_for(&prices) {
            return Ok(None);
        }
        let pages = self.count() + (edition.front_pages().len() + edition.back_pages().len()) as u32;
        let written = self.write(&mut edition, customer, pdf);
        let mut problems = edition.into_diagnostics();
        if let Some(error) = written.err().filter(|_| !problems.has_errors()) {
            problems.push(Diagnostic::io("write", display_path(pdf, self.printer.project), &error));
        }
        problems.extend(self.book.warnings.iter().chain(self.layout.warnings.iter()).cloned());
        let problems = problems.abridged();
        problems.clone().or(Some((pages, problems)))
    }

    fn write(&self, edition: &mut Edition, customer: &Addressee, pdf: &Path) -> io::Result<()> {
        let (resources, mut glyphs) = (self.book.resources(), Glyphs::following(&self.glyphs));
        let [front, back] = [edition.front_pages(), edition.back_pages()]
            .map(|pages| ProofPage::paint_all(pages.into(), &mut glyphs, resources));
        let front_folios = Vec::from_iter((1..).map(Folio::Front).take(front.len()));
        let folios = Vec::from_iter((1..).map(Folio::Body).take(self.start.page_count() + back.len()));
        let (body_folios, back_folios) = folios.split_at(self.start.page_count());

        let mut file = File::create(pdf)?;
        io::copy(&mut self.start_bytes.reopen()?, &mut file)?;
        let mut out = BufWriter::with_capacity(BUFFER, file);
        let mut document = ProofFile::resume(&mut out, &self.start, [&front_folios, back_folios], resources);
        add_pages(&mut document, edition, &front_folios, &Vec::from_iter(&front), &mut glyphs)?;
        for (folios, first) in body_folios.chunks(BATCH).zip((0..).step_by(BATCH)) {
            let frames = edition.stamp(folios).into_iter().map(|stamp| stamp.frame).collect();
            document.finish_pages(
                &self.start,
                first,
                &ProofPage::paint_all(frames, &mut glyphs, resources),
            )?;
        }
        add_pages(&mut document, edition, back_folios, &Vec::from_iter(&back), &mut glyphs)?;
        // `print` reports the cause.
        if edition.has_errors() {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let title = format!("{} – {}", self.layout.title, customer.name);
        document.finish(&title, edition.headings(), &glyphs, &self.printer.pictures)
    }
}
