//! Writes each edition's proof: the shared pages with its prices, between its own front and back matter.

use std::io;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use galley_catalog::display_path;
use galley_frame::Folio;
use galley_model::{Diagnostic, Diagnostics};
use galley_typeset::{Book, Edition, Progress, Resources};
use rayon::prelude::*;

use super::{ProofFile, ProofPictures, SharedPages, StampedPage};
use crate::job::Job;
use crate::paint::{Glyphs, ProofPage};

/// The number of pages that are stamped at once.
pub(super) const BATCH: usize = 128;

struct ProofWriter<'a> {
    job: &'a Job,
    shared: &'a SharedPages,
    resources: Resources<'a>,
    pictures: &'a ProofPictures,
    /// Receives the number of pages in each batch that has been written.
    advance: &'a (dyn Fn(usize) + Sync),
}

/// Writes every PDF of the job, and returns the warnings.
pub fn write_editions(
    job: &Job,
    book: &Book,
    shared: &SharedPages,
    pictures: &ProofPictures,
    progress: Progress,
) -> Result<Diagnostics, Diagnostics> {
    if let Some(part) = &job.part {
        check_part(part, shared.pages.len())?;
    }
    let wanted = job.editions.iter().enumerate().filter(|(_, it)| it.pdf.is_some() || it.front.is_some());
    let (wanted, done) = (wanted.collect::<Vec<_>>(), AtomicUsize::new(0));
    let advance = |pages| {
        let done = done.fetch_add(pages, Ordering::Relaxed) + pages;
        progress((done as f32 / (wanted.len() * shared.pages.len()).max(1) as f32).min(1.0));
    };
    let writer = ProofWriter { job, shared, resources: book.resources(), pictures, advance: &advance };
    let problems = wanted.par_iter().flat_map_iter(|(position, files)| {
        let edition = Edition::new(book, &shared.layout, *position);
        // An edition without a PDF has its front matter set too, so that a check finds what is wrong with a cover.
        let is_excerpt = job.part.is_some() && files.pdf.is_some();
        let edition = if is_excerpt {
            Ok(edition)
        } else {
            edition
                .with_matter(files.front.as_deref())
                .and_then(|edition| edition.with_designs(&files.designs))
        };
        match (edition, &files.pdf) {
            (Ok(edition), Some(pdf)) => writer.save(edition, pdf),
            (Ok(edition), None) => edition.into_diagnostics(),
            (Err(problems), _) => problems,
        }
    });
    let problems = Diagnostics::from_iter(problems.collect::<Vec<_>>()).abridged();
    problems.clone().or(problems)
}

fn check_part(part: &RangeInclusive<u32>, pages: usize) -> Result<(), Diagnostic> {
    if (1..=pages).any(|number| part.contains(&(number as u32))) {
        return Ok(());
    }
    let message = format!("the catalog has {pages} pages, and none of them is in the range asked for");
    Err(Diagnostic::error("proof-pages", message, format!("give `--pages` a range within 1-{pages}")))
}

impl ProofWriter<'_> {
    fn save(&self, mut edition: Edition, pdf: &Path) -> Diagnostics {
        let written = galley_model::file::write(pdf, |out| self.write(&mut edition, out));
        let mut problems = edition.into_diagnostics();
        if let Some(error) = written.err().filter(|_| !problems.has_errors()) {
            problems.push(Diagnostic::io("write", display_path(pdf, &self.job.project), &error));
        }
        problems
    }

    fn write(&self, edition: &mut Edition, out: &mut (dyn io::Write + Sync)) -> io::Result<()> {
        let Self { job, shared, resources, pictures, advance } = *self;
        let mut glyphs = shared.glyphs.clone();
        let [front, back] = [edition.front_pages(), edition.back_pages()]
            .map(|pages| ProofPage::paint_all(pages.into(), &mut glyphs, resources));
        let front = (1..).map(Folio::Front).zip(&front);
        let body = (1..).map(Folio::Body).zip(shared.pages.iter().chain(&back));
        let is_wanted = |folio: &Folio| job.part.as_ref().is_none_or(|part| part.contains(&folio.number()));
        let (folios, pages): (Vec<_>, Vec<_>) =
            front.chain(body).filter(|(folio, _)| is_wanted(folio)).unzip();

        let mut document = ProofFile::new(out, folios.iter().copied(), resources)?;
        for (folios, pages) in folios.chunks(BATCH).zip(pages.chunks(BATCH)) {
            add_pages(&mut document, edition, folios, pages, &mut glyphs)?;
            advance(pages.len());
        }
        // The error keeps the file from being saved. `save` reports its cause.
        if edition.has_errors() {
            return Err(io::ErrorKind::InvalidData.into());
        }
        document.finish(&shared.layout.title, edition.headings(), &glyphs, pictures)
    }
}

/// Stamps the pages that have these numbers, and adds them to the file.
pub(super) fn add_pages(
    document: &mut ProofFile,
    edition: &mut Edition,
    folios: &[Folio],
    pages: &[&ProofPage],
    glyphs: &mut Glyphs,
) -> io::Result<()> {
    let (frames, links): (_, Vec<_>) =
        edition.stamp(folios).into_iter().map(|stamp| (stamp.frame, stamp.links)).unzip();
    let stamps = ProofPage::paint_all(frames, glyphs, document.resources());
    let layers = pages.iter().zip(&stamps).zip(links);
    document.add(&Vec::from_iter(layers.map(|((base, stamp), links)| StampedPage { base, stamp, links })))
}
