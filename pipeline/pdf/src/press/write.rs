//! Writes all the files of a base and language side by side, a batch of pages at a time.

use galley_model::{Diagnostic, Diagnostics};
use galley_typeset::frame::Frame;
use galley_typeset::{Edition, EditionPage, Folio, FontLibrary, Progress, Resources};
use rayon::prelude::*;

use super::designer::DesignerPage;
use super::document::{BookInfo, PressFile};
use super::images::ImageConverter;
use super::page_order::{PageOrder, PageSource};
use super::{EditionReport, PressEdition, PressJob, PressSetup};
use crate::embed::PictureUses;
use crate::paint::{Change, Device, Glyphs, Layer, Overprint, Plate, Splitter};
use crate::proof::SharedPages;

/// The number of pages that are drawn at once.
const BATCH: usize = 64;

/// One page as all the editions have it.
struct Page<'a> {
    /// The shared content of the page, if it is one of the body or the indexes.
    plate: Option<&'a Plate>,
    /// Where each edition takes the page from.
    sources: Vec<PageSource>,
    /// The further items that all editions have.
    common: Frame,
    /// The items that each edition has beyond those.
    changes: Vec<Change>,
}

/// A page's common items and each edition's change, painted.
struct Layers {
    common: Layer,
    changes: Vec<Layer>,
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

/// Writes the common file and each edition's files, and reports on each edition.
pub fn write_files(
    job: &PressJob,
    order: &PageOrder,
    editions: &[Edition],
    shared: &SharedPages,
    plates: &[Plate],
    resources: Resources,
    progress: Progress,
) -> Result<Vec<EditionReport>, Diagnostics> {
    let (mut files, mut glyphs) = (Files::create(job)?, shared.glyphs.clone());
    let mut uses = PictureUses::default();
    shared.pages.iter().for_each(|page| uses.merge(&page.pictures));
    for start in (0..order.pages()).step_by(BATCH) {
        let draw = |at: usize| {
            let sources = order.editions.iter().map(|sources| sources[at]).collect();
            Page::draw(sources, editions, plates, job.setup, resources.fonts)
        };
        let pages: Vec<_> = (start..order.pages().min(start + BATCH)).into_par_iter().map(draw).collect();
        // Glyphs are numbered in order, so that a glyph's code does not depend on the threads.
        pages.iter().flat_map(Page::frames).for_each(|frame| glyphs.add(frame, resources.fonts));
        pages.iter().flat_map(Page::frames).for_each(|frame| frame.walk(&mut |at, item| uses.add(at, item)));
        let layers: Vec<_> = pages.par_iter().map(|page| page.encode(&glyphs, job.setup)).collect();
        for (number, (page, layers)) in (start + 1..).zip(pages.iter().zip(&layers)) {
            files.add(number, page, layers)?;
        }
        progress((start + pages.len()) as f32 / order.pages() as f32);
    }
    files.add_images(&uses, &ImageConverter::new(resources.images, job.setup))?;
    let PageOrder { front_pages, .. } = *order;
    let book =
        BookInfo { title: &shared.layout.title, date: job.date, front_pages, glyphs: &glyphs, resources };
    Ok(files.finish(&book)?)
}

impl<'a> Page<'a> {
    fn draw(
        sources: Vec<PageSource>,
        editions: &[Edition],
        plates: &'a [Plate],
        setup: &PressSetup,
        fonts: &FontLibrary,
    ) -> Self {
        let plate = match sources.first() {
            Some(PageSource::Typeset(Folio::Body(number))) => plates.get(*number as usize - 1),
            _ => None,
        };
        let draw = |(source, edition): (&PageSource, &Edition)| match source {
            PageSource::Typeset(folio) => edition.draw(*folio),
            PageSource::Blank | PageSource::Designed(_) => EditionPage::default(),
        };
        let drawn: Vec<_> = sources.iter().zip(editions).map(draw).collect();
        let (common, changes) =
            Splitter { profile: &setup.profile, keep_colors: setup.settings().keep_colors, fonts, plate }
                .split(&drawn);
        let mut page = Self { plate, sources, common, changes };
        for at in 0..page.sources.len() {
            if page.own_design(at).is_some_and(|it| !setup.designs[it.design].pages[it.page].is_black) {
                page.changes[at] = Change::Color(Frame::default());
            }
        }
        page
    }

    /// The designer's page that every edition has here.
    fn common_design(&self) -> Option<DesignerPage> {
        let Some(PageSource::Designed(page)) = self.sources.first() else { return None };
        self.sources.iter().all(|source| *source == self.sources[0]).then_some(*page)
    }

    /// The designer's page that this edition has here, unless all have it.
    fn own_design(&self, edition: usize) -> Option<DesignerPage> {
        let PageSource::Designed(page) = self.sources[edition] else { return None };
        self.common_design().is_none().then_some(page)
    }

    fn frames(&self) -> impl Iterator<Item = &Frame> {
        let own = self.changes.iter().map(|(Change::Black { frame, .. } | Change::Color(frame))| frame);
        [&self.common].into_iter().chain(own)
    }

    fn encode(&self, glyphs: &Glyphs, setup: &PressSetup) -> Layers {
        let layer = |design: Option<DesignerPage>, frame, overprint| {
            if design.is_some() {
                Layer::default()
            } else {
                Layer::paint(frame, glyphs, Device::Cmyk { condition: setup.print_condition(), overprint })
            }
        };
        let changes = self.changes.iter().enumerate().map(|(at, change)| match change {
            Change::Black { frame, .. } => layer(self.own_design(at), frame, Overprint::All),
            Change::Color(frame) => layer(self.own_design(at), frame, Overprint::Black),
        });
        let changes = changes.collect();
        Layers { common: layer(self.common_design(), &self.common, Overprint::Black), changes }
    }
}

impl<'a> Files<'a> {
    fn create(job: &'a PressJob) -> Result<Self, Diagnostic> {
        let setup = job.setup;
        let edition = |edition: &'a PressEdition| {
            Ok(EditionFiles {
                whole: PressFile::create(&edition.whole, setup)?,
                black: PressFile::create(&edition.black, setup)?.without_marks(),
                color: PressFile::create(&edition.color, setup)?,
                report: EditionReport::default(),
            })
        };
        let editions = job.editions.iter().map(edition).collect::<Result<_, Diagnostic>>()?;
        Ok(Self { common: PressFile::create(&job.common, setup)?, editions })
    }

    fn add(&mut self, number: usize, page: &Page, layers: &Layers) -> Result<(), Diagnostic> {
        let none = Layer::default();
        let plate = page.plate.map_or(&none, |plate| &plate.layer);
        self.common.add(&[plate, &layers.common], page.common_design())?;
        for (at, EditionFiles { whole, black, color, report }) in self.editions.iter_mut().enumerate() {
            let (own, design) = (&layers.changes[at], page.own_design(at));
            report.blank_pages.extend((page.sources[at] == PageSource::Blank).then_some(number));
            match page.changes[at] {
                Change::Black { had_color, .. } => {
                    whole.add(&[plate, &layers.common, own], page.common_design().or(design))?;
                    black.add(&[own], design)?;
                    color.add(&[], None)?;
                    report.blackened_pages.extend(had_color.then_some(number));
                }
                Change::Color(_) => {
                    whole.add(&[plate, own], design)?;
                    black.add(&[], None)?;
                    color.add(&[plate, own], design)?;
                    report.color_pages.push(number);
                }
            }
        }
        Ok(())
    }

    /// Embeds the images. Each is converted once for all the files, and only a few are in memory at a time.
    fn add_images(
        &mut self,
        uses: &PictureUses,
        converter: &ImageConverter,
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
