//! Runs a whole job: lays the catalog out, and writes each edition's proof and the side files.

mod cache;
mod customers;
mod document;
mod edition;
mod page_numbers;
mod picture_cache;
mod pictures;

use std::io::Write;
use std::path::PathBuf;

use galley_catalog::display_path;
use galley_frame::Frame;
use galley_model::{Diagnostic, Diagnostics, Severity, file};
use galley_typeset::{Book, Layout, PageSink, Progress, Resources};
use serde::{Deserialize, Serialize};

use crate::embed::PictureUses;
use crate::job::{Job, PdfPictures, ProofSummary};
use crate::paint::{Glyphs, ProofPage};
use cache::Cache;
pub use customers::{CustomerJob, CustomerPages, CustomerPrinter, FilesRead};
pub use document::{ProofFile, StampedPage};
use edition::write_editions;
pub use page_numbers::{folios, page_numbers};
use picture_cache::PictureCache;
pub use pictures::ProofPictures;

/// The share of a job's time that its layout takes, for reporting progress.
const LAYOUT_SHARE: f32 = 0.8;

/// The pages that all editions share, laid out and painted.
#[derive(Serialize, Deserialize)]
pub struct SharedPages {
    pub layout: Layout,
    pub pages: Vec<ProofPage>,
    pub glyphs: Glyphs,
}

/// Paints each page of a layout for the proofs as it arrives.
struct ProofSink<'a> {
    resources: Resources<'a>,
    pages: Vec<ProofPage>,
    glyphs: Glyphs,
}

impl<'a> ProofSink<'a> {
    fn new(resources: Resources<'a>) -> Self {
        Self { resources, pages: Vec::new(), glyphs: Glyphs::default() }
    }

    fn finish(self, layout: Layout) -> SharedPages {
        SharedPages { layout, pages: self.pages, glyphs: self.glyphs }
    }
}

impl PageSink for ProofSink<'_> {
    fn add(&mut self, pages: Vec<Frame>) {
        self.pages.extend(ProofPage::paint_all(pages, &mut self.glyphs, self.resources));
    }

    fn clear(&mut self) {
        *self = Self::new(self.resources);
    }
}

/// Lays the catalog out, unless the cached layout will do, and writes every file that the job names.
pub fn make_proofs(job: &Job, progress: Progress) -> Result<ProofSummary, Diagnostics> {
    let mut pictures = ProofPictures::new(job.page.proof_resolution.per_inch());
    pictures.cache = PictureCache::open(job);
    let mut known =
        pictures.cache.as_ref().filter(|_| !job.force).map(PictureCache::known).unwrap_or_default();
    // A picture may turn out to be damaged once it has been laid out. The next attempt knows, and gives it a box.
    loop {
        let summary = Book::open(&job.input(), |book| {
            let images = book.resources().images;
            images.recall(std::mem::take(&mut known));
            let summary = run(job, book, &pictures, progress)?;
            match &summary {
                Some(_) => pictures.cache.iter().for_each(|cache| cache.save(images)),
                None => known = images.known(),
            }
            Ok(summary)
        });
        if let Some(summary) = summary? {
            return Ok(summary);
        }
    }
}

/// Gives `None`, and writes nothing, if a picture that it has laid out is damaged.
fn run(
    job: &Job,
    book: &Book,
    pictures: &ProofPictures,
    progress: Progress,
) -> Result<Option<ProofSummary>, Diagnostics> {
    let (resources, mut warnings) = (book.resources(), book.warnings.clone());
    let cache = job.cache.as_deref().and_then(|folder| Cache::new(folder, book));
    let cached = cache.as_ref().filter(|_| !job.force).and_then(|cache| cache.load(book));
    let laid_out = cached.is_none();
    resources.images.defer_checks();
    let shared = match cached {
        Some(shared) => shared,
        None => {
            let mut sink = ProofSink::new(resources);
            let layout = book.lay_out(&mut sink, &|share| progress(share * LAYOUT_SHARE))?;
            sink.finish(layout)
        }
    };
    if job.part.is_none() && job.editions.iter().any(|edition| edition.pdf.is_some()) {
        let mut uses = PictureUses::default();
        shared.pages.iter().for_each(|page| uses.merge(&page.pictures));
        pictures.prepare(&uses, resources.images);
    }
    if !resources.images.finish_checks() && laid_out {
        return Ok(None);
    }
    warnings.extend(shared.layout.warnings.clone());

    let write = || {
        write_editions(job, book, &shared, pictures, &|share| {
            progress(LAYOUT_SHARE + share * (1.0 - LAYOUT_SHARE))
        })
    };
    let (written, unsaved) = rayon::join(write, || save(cache.filter(|_| laid_out), &shared, job));
    warnings.extend(written.map_err(Diagnostics::abridged)?.into_iter().chain(unsaved));
    let side_files = write_side_files(job, &shared.layout)?;
    warnings.sort_and_dedup();
    progress(1.0);
    Ok(Some(ProofSummary {
        pages: shared.pages.len() as u32,
        side_files,
        inputs: book.files_read(&shared.layout),
        fonts: resources.fonts.used().collect(),
        resolutions: resources.images.resolutions(),
        pdf_pictures: PdfPictures::of(resources.images),
        laid_out,
        warnings,
    }))
}

/// Saves the pages in the cache. A failure only costs the next build time, so it is a warning.
fn save(cache: Option<Cache>, shared: &SharedPages, job: &Job) -> Option<Diagnostic> {
    let cache = cache?;
    let error = cache.save(shared).err()?;
    Some(
        Diagnostic::io("write", display_path(cache.path(), &job.project), &error)
            .with_severity(Severity::Warning),
    )
}

/// Writes the page lookup and the indexes, and returns the paths of the indexes.
fn write_side_files(job: &Job, layout: &Layout) -> Result<Vec<PathBuf>, Diagnostic> {
    let write = |path: PathBuf, text: &str| match file::write(&path, |out| out.write_all(text.as_bytes())) {
        Ok(()) => Ok(path),
        Err(error) => Err(Diagnostic::io("write", display_path(&path, &job.project), &error)),
    };
    job.pages.clone().map(|path| write(path, &layout.lookup)).transpose()?;
    let Some(folder) = &job.side_files else { return Ok(Vec::new()) };
    layout.indexes.iter().map(|index| write(folder.join(&index.name), &index.xml)).collect()
}
