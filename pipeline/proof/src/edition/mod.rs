//! Prints an edition: the shared pages with its prices, between its own front and back matter.

mod contents;
mod margins;
mod matter;
mod stamp;
mod version;

use std::io;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use galley_model::{Diagnostic, Diagnostics, Text};
use rayon::prelude::*;

use crate::compose::Context;
use crate::job::{EditionFiles, Job, Progress};
use crate::layout::Layout;
use crate::paginate::{Folio, Leaf};
use crate::pdf::{Document, Glyphs, Page};
use crate::prices::{PriceList, Prices};
use crate::read;
use crate::shop::{Bench, Notes};
use margins::Margins;
use matter::Matter;
pub use stamp::Stamper;
pub use version::{Drawn, Version};

/// Pages that are stamped at once.
const BATCH: usize = 128;

struct Edition<'e, 'a> {
    job: &'e Job,
    layout: &'e Layout,
    prices: &'e Prices,
    list: Option<&'e PriceList>,
    bench: &'e Bench<'a>,
    glyphs: Glyphs,
    notes: Notes,
    /// SKUs that the price list lacks.
    unpriced: Vec<Text>,
}

/// Writes every PDF of the job, and gives the warnings.
pub fn print_all(
    job: &Job,
    layout: &Layout,
    prices: &Prices,
    bench: &Bench,
    progress: Progress,
) -> Result<Diagnostics, Diagnostics> {
    if let Some(part) = &job.part {
        check_part(part, layout.pages.len())?;
    }
    let wanted =
        job.editions.iter().zip(&prices.lists).filter(|(it, _)| it.pdf.is_some() || it.front.is_some());
    let (wanted, done) = (wanted.collect::<Vec<_>>(), AtomicUsize::new(0));
    let advance = |pages| {
        let done = done.fetch_add(pages, Ordering::Relaxed) + pages;
        progress((done as f32 / (wanted.len() * layout.pages.len()).max(1) as f32).min(1.0));
    };
    let problems = wanted.par_iter().flat_map_iter(|(files, list)| {
        let (glyphs, notes, unpriced) = (layout.glyphs.clone(), Notes::default(), Vec::new());
        let mut edition =
            Edition { job, layout, prices, list: list.as_ref(), bench, glyphs, notes, unpriced };
        let printed = match &files.pdf {
            Some(pdf) => edition.print(files, pdf, &advance),
            // A check has to find what is wrong with a cover too.
            None => edition.matter(files.front.as_deref()).map(drop),
        };
        edition.notes.problems.keep(printed);
        edition.into_diagnostics()
    });
    let problems = crate::abridged(problems.collect::<Vec<_>>().into_iter().collect());
    problems.clone().or(problems)
}

fn check_part(part: &RangeInclusive<u32>, pages: usize) -> Result<(), Diagnostic> {
    if (1..=pages).any(|number| part.contains(&(number as u32))) {
        return Ok(());
    }
    let message = format!("the catalog has {pages} pages, and none of them is in the range asked for");
    Err(Diagnostic::error("proof-pages", message, format!("give `--pages` a range within 1-{pages}")))
}

impl Edition<'_, '_> {
    fn print(
        &mut self,
        files: &EditionFiles,
        pdf: &Path,
        advance: &dyn Fn(usize),
    ) -> Result<(), Diagnostics> {
        let (job, layout) = (self.job, self.layout);
        let matter = match job.part {
            Some(_) => Matter::none(layout),
            None => self.matter(files.front.as_deref())?,
        };
        let front = (1..).map(Folio::Front).zip(&matter.front);
        let body = (1..).map(Folio::Body).zip(layout.pages.iter().chain(&matter.back));
        let is_wanted =
            |(folio, _): &(Folio, &Page)| job.part.as_ref().is_none_or(|part| part.contains(&folio.number()));
        let pages: Vec<_> = front.chain(body).filter(is_wanted).collect();
        let written = galley_model::file::write(pdf, |out| self.write(&pages, &matter, out, advance));
        self.notes.problems.extend(self.list.and_then(|list| stamp::report_unpriced(&self.unpriced, list)));
        if self.notes.problems.has_errors() {
            return Err(std::mem::take(&mut self.notes.problems));
        }
        Ok(written.map_err(|error| Diagnostic::io("write", read::shown(pdf, &job.project), &error))?)
    }

    fn write(
        &mut self,
        pages: &[(Folio, &Page)],
        matter: &Matter,
        out: impl io::Write + Sync,
        advance: &dyn Fn(usize),
    ) -> io::Result<()> {
        let (layout, bench) = (self.layout, self.bench);
        let note = self.list.and_then(|list| list.head.attribute("note"));
        let margins = Margins::new(layout, note.unwrap_or_default(), self.job.page.thumb_tabs);
        let stamper =
            Stamper { prices: self.prices, list: self.list, anchors: [&layout.anchors, &matter.anchors] };
        let mut document = Document::new(out, pages.iter().map(|(folio, _)| *folio), bench.shop)?;
        for batch in pages.chunks(BATCH) {
            let stamps = batch.par_iter().map(|(folio, page)| {
                bench.with(|tools| {
                    let mut stamp = stamper.stamp(page, tools);
                    if !matter.bare.contains(folio) {
                        margins.draw(*folio, &page.heads, &mut stamp.ink, tools);
                    }
                    stamp
                })
            });
            let (mut leaves, mut links) = (Vec::new(), Vec::new());
            for stamp in stamps.collect::<Vec<_>>() {
                let stamp = self.notes.keep(stamp);
                leaves.push(Leaf { ink: stamp.ink, ..Leaf::default() });
                links.push(stamp.links);
                self.unpriced.extend(stamp.unpriced);
            }
            let stamps = Page::press(leaves, &mut self.glyphs, bench.shop);
            let layers = batch.iter().zip(&stamps).map(|((_, page), stamp)| [*page, stamp]);
            document.add(&layers.zip(links).collect::<Vec<_>>())?;
            advance(batch.len());
        }
        // The error keeps the file from being saved. `print` reports its cause.
        if !self.unpriced.is_empty() || self.notes.problems.has_errors() {
            return Err(io::ErrorKind::InvalidData.into());
        }
        document.finish(&layout.title, &matter.headings, &self.glyphs)
    }

    fn context<'c>(&'c self, file: &'c str) -> Context<'c> {
        Context { file, prices: self.prices, digits: self.layout.digits, anchors: &self.layout.anchors }
    }

    fn into_diagnostics(mut self) -> Diagnostics {
        // The margins repeat names, whose missing characters the layout has reported with their items.
        self.notes.missing.forget(&self.layout.missing);
        self.notes.into_diagnostics()
    }
}
