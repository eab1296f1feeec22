//! Writes all the files of a base and language side by side, a batch of pages at a time.

use std::ops::Range;

use galley_frame::Frame;
use galley_model::{Diagnostic, Diagnostics};
use galley_typeset::Progress;
use rayon::prelude::*;

use super::document::{BookInfo, PressFile};
use super::images::ImageConverter;
use super::page_order::{PageOrder, PageSource};
use super::{EditionReport, PressEdition, PressJob};
use crate::embed::PictureUses;
use crate::paint::{Change, Device, Glyphs, Layer, Overprint, PageContent, PrintCondition, Splitter};
use crate::paper::Paper;
use crate::stored::{EditionEntry, PageReader, StoredBook};

/// The number of pages that are in memory at once.
const BATCH: usize = 32;

/// One page as all the editions have it.
struct Page {
    /// The page of the body or the indexes that lies beneath the rest. It is empty on any other page.
    shared: Frame,
    /// The further items that all editions have.
    common: Frame,
    /// The items that each edition has beyond those.
    changes: Vec<Change>,
    /// For each edition, whether the page is one that is left blank.
    is_blank: Vec<bool>,
}

/// The frames of a page, painted.
struct Layers {
    shared: Layer,
    common: Layer,
    changes: Vec<Layer>,
}

/// Reads the stored pages in the order of the press files.
struct PageStream<'a> {
    order: &'a PageOrder,
    shared: PageReader<'a>,
    editions: Vec<PageReader<'a>>,
    splitter: Splitter<'a>,
}

struct Files<'a> {
    common: PressFile<'a>,
    editions: Vec<EditionFiles<'a>>,
}

struct EditionFiles<'a> {
    whole: PressFile<'a>,
    black: PressFile<'a>,
    color: PressFile<'a>,
    report: EditionReport,
}

/// Writes the common file and each edition's files, and reports on each edition. `stored` has the entry of each.
pub fn write_files(
    book: &StoredBook,
    stored: &[&EditionEntry],
    job: &PressJob,
    order: &PageOrder,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Vec<EditionReport>, Diagnostics> {
    let (settings, profile, fonts) = (job.setup.settings(), &job.setup.profile, &book.fonts);
    let paper = Paper::new(book.size, settings);
    let converter = ImageConverter::new(&book.images, job.setup, paper);
    let has_bleed = |id: &_| book.images.get(*id).is_some_and(|image| image.is_page());
    let condition =
        PrintCondition { paper, profile, with_own_bleed: &book.pictures().filter(has_bleed).collect() };
    let mut stream = PageStream {
        order,
        shared: book.read_shared()?,
        editions: stored.iter().map(|edition| book.read_edition(edition)).collect::<Result<_, _>>()?,
        splitter: Splitter {
            profile,
            keep_colors: settings.keep_colors,
            fonts,
            is_black: &|id| converter.is_black(id),
        },
    };
    let (mut files, mut glyphs, mut pictures) =
        (Files::create(job, paper)?, Glyphs::default(), PictureUses::default());
    for start in (0..order.pages()).step_by(BATCH) {
        let pages = stream.read(start..order.pages().min(start + BATCH))?;
        // Glyphs are numbered in order, so that a glyph's code does not depend on the threads.
        for frame in pages.iter().flat_map(Page::frames) {
            glyphs.add(frame, fonts);
            frame.walk(&mut |at, item| pictures.add(at, item));
        }
        let layers: Vec<_> = pages.par_iter().map(|page| page.paint(&glyphs, condition)).collect();
        for (number, (page, layers)) in (start + 1..).zip(pages.iter().zip(&layers)) {
            files.add(number, page, layers)?;
        }
        progress((start + pages.len()) as f32 / order.pages() as f32);
    }
    warnings.extend(files.add_images(&converter, &pictures)?);
    Ok(files.finish(&BookInfo { book, date: job.date, front_pages: order.front_pages, glyphs: &glyphs })?)
}

impl PageStream<'_> {
    /// Reads the pages at these positions of the files, which follow those that were read last, and splits them.
    fn read(&mut self, positions: Range<usize>) -> Result<Vec<Page>, Diagnostic> {
        let (order, splitter) = (self.order, self.splitter);
        let first = order.editions.first().map_or(&[][..], |sources| &sources[positions.clone()]);
        let shared = take_pages(&mut self.shared, first, |source| source == PageSource::Shared)?;
        let own = self.editions.par_iter_mut().zip(&order.editions).map(|(reader, sources)| {
            take_pages(reader, &sources[positions.clone()], |source| source != PageSource::Added)
                .map(Vec::into_iter)
        });
        let mut own = own.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?;
        let with_own =
            |shared: PageContent| (shared.frame, Vec::from_iter(own.iter_mut().filter_map(Iterator::next)));
        let pages: Vec<_> = shared.into_iter().map(with_own).zip(first).collect();
        let split = |((shared, own), source): ((Frame, Vec<PageContent>), &PageSource)| {
            let is_blank =
                own.iter().map(|it| *source != PageSource::Shared && it.frame.is_empty()).collect();
            let (common, changes) = splitter.split(&shared, own);
            Page { shared, common, changes, is_blank }
        };
        Ok(pages.into_par_iter().map(split).collect())
    }
}

/// Gives a page for each source: the next one of `reader` if it `is_stored` there, and an empty one if not.
fn take_pages(
    reader: &mut PageReader,
    sources: &[PageSource],
    is_stored: fn(PageSource) -> bool,
) -> Result<Vec<PageContent>, Diagnostic> {
    let mut pages =
        reader.next_pages(sources.iter().filter(|source| is_stored(**source)).count())?.into_iter();
    Ok(sources
        .iter()
        .map(|source| is_stored(*source).then(|| pages.next()).flatten().unwrap_or_default())
        .collect())
}

impl Page {
    fn frames(&self) -> impl Iterator<Item = &Frame> {
        let own = self.changes.iter().map(|(Change::Black { frame, .. } | Change::Color(frame))| frame);
        [&self.shared, &self.common].into_iter().chain(own)
    }

    fn paint(&self, glyphs: &Glyphs, condition: PrintCondition) -> Layers {
        let layer = |frame, overprint| Layer::paint(frame, glyphs, Device::Cmyk { condition, overprint });
        let changes = self.changes.iter().map(|change| match change {
            Change::Black { frame, .. } => layer(frame, Overprint::All),
            Change::Color(frame) => layer(frame, Overprint::Black),
        });
        let [shared, common] = [&self.shared, &self.common].map(|frame| layer(frame, Overprint::Black));
        Layers { shared, common, changes: changes.collect() }
    }
}

impl<'a> Files<'a> {
    fn create(job: &'a PressJob, paper: Paper) -> Result<Self, Diagnostic> {
        let create = |path| PressFile::create(path, job.setup, paper);
        let edition = |edition: &'a PressEdition| {
            Ok(EditionFiles {
                whole: create(&edition.whole)?,
                black: create(&edition.black)?.without_marks(),
                color: create(&edition.color)?,
                report: EditionReport::default(),
            })
        };
        let editions = job.editions.iter().map(edition).collect::<Result<_, Diagnostic>>()?;
        Ok(Self { common: create(&job.common)?, editions })
    }

    fn add(&mut self, number: usize, page: &Page, layers: &Layers) -> Result<(), Diagnostic> {
        let Layers { shared, common, changes } = layers;
        self.common.add(&[shared, common])?;
        for (at, EditionFiles { whole, black, color, report }) in self.editions.iter_mut().enumerate() {
            let own = &changes[at];
            report.blank_pages.extend(page.is_blank[at].then_some(number));
            match page.changes[at] {
                Change::Black { had_color, .. } => {
                    whole.add(&[shared, common, own])?;
                    black.add(&[own])?;
                    color.add(&[])?;
                    report.blackened_pages.extend(had_color.then_some(number));
                }
                Change::Color(_) => {
                    whole.add(&[shared, own])?;
                    black.add(&[])?;
                    color.add(&[shared, own])?;
                    report.color_pages.push(number);
                }
            }
        }
        Ok(())
    }

    /// Embeds the images, and returns the warnings. Each is converted once for all the files.
    fn add_images(
        &mut self,
        converter: &ImageConverter,
        uses: &PictureUses,
    ) -> Result<Diagnostics, Diagnostics> {
        let editions = self.editions.iter_mut().flat_map(|it| [&mut it.whole, &mut it.black, &mut it.color]);
        let mut files: Vec<_> = editions.chain([&mut self.common]).collect();
        converter.convert_all(uses, |objects| files.iter_mut().try_for_each(|file| file.add_images(objects)))
    }

    fn finish(self, book: &BookInfo) -> Result<Vec<EditionReport>, Diagnostic> {
        self.common.finish(book)?;
        let finish = |EditionFiles { whole, black, color, report }| {
            whole.finish(book)?;
            black.finish(book)?;
            if report.color_pages.is_empty() { color.discard() } else { color.finish(book) }.map(|()| report)
        };
        self.editions.into_par_iter().map(finish).collect()
    }
}
