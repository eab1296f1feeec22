//! Writes all the files of a base and language side by side, a batch of pages at a time.

use std::collections::BTreeSet;

use galley_model::{Diagnostic, Diagnostics};
use rayon::prelude::*;

use super::pictures::Separator;
use super::plan::{Plan, Slot};
use super::split::{Change, Splitter};
use super::{EditionOrder, Order, Plate, PressedEdition, Stock};
use crate::edition::{Drawn, Version};
use crate::ink::Ink;
use crate::job::Progress;
use crate::layout::Layout;
use crate::paginate::Folio;
use crate::pdf::Glyphs;
use crate::pdf::press::{Book, DesignPage, Layer, Overprint, PressFile};
use crate::shop::{Bench, Shop, Tools};

/// Pages that are drawn at once.
const BATCH: usize = 64;

/// One page of all the editions.
struct Page<'a> {
    /// The layout's, if the page is one of the body.
    plate: Option<&'a Plate>,
    slots: Vec<Slot>,
    common: Ink,
    changes: Vec<Change>,
}

/// The same, encoded.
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
    pressed: PressedEdition,
}

pub fn all(
    order: &Order,
    plan: &Plan,
    versions: &[Version],
    (layout, bench): (&Layout, &Bench),
    progress: Progress,
) -> Result<Vec<PressedEdition>, Diagnostics> {
    let (mut files, mut glyphs) = (Files::create(order)?, layout.glyphs.clone());
    for start in (0..plan.pages()).step_by(BATCH) {
        let draw = |at: usize| {
            let slots = plan.editions.iter().map(|slots| slots[at]).collect();
            bench.with(|tools| Page::draw(slots, versions, (layout, order.stock), tools)).0
        };
        let pages: Vec<_> = (start..plan.pages().min(start + BATCH)).into_par_iter().map(draw).collect();
        // In order, so that a glyph's code does not depend on the threads.
        pages.iter().flat_map(Page::inks).for_each(|ink| glyphs.learn(ink, &bench.shop.library));
        let layers: Vec<_> = pages.par_iter().map(|page| page.encode(&glyphs, order.stock)).collect();
        for (number, (page, layers)) in (start + 1..).zip(pages.iter().zip(&layers)) {
            files.add(number, page, layers)?;
        }
        progress((start + pages.len()) as f32 / plan.pages() as f32);
    }
    files.add_images(bench.shop, order.stock)?;
    let Plan { front_pages, .. } = *plan;
    let book =
        Book { title: &layout.title, date: order.date, front_pages, glyphs: &glyphs, shop: bench.shop };
    Ok(files.finish(&book)?)
}

impl<'a> Page<'a> {
    fn draw(
        slots: Vec<Slot>,
        versions: &[Version],
        (layout, stock): (&'a Layout, &Stock),
        tools: &mut Tools,
    ) -> Self {
        let plate = match slots.first() {
            Some(Slot::Typeset(Folio::Body(number))) => layout.plates.get(*number as usize - 1),
            _ => None,
        };
        let draw = |(slot, version): (&Slot, &Version)| match slot {
            Slot::Typeset(folio) => version.draw(*folio, tools),
            Slot::Blank | Slot::Designed(_) => Drawn::default(),
        };
        let drawn: Vec<_> = slots.iter().zip(versions).map(draw).collect();
        let grounds = plate.map_or(&[][..], |plate| &plate.grounds);
        let (common, changes) = Splitter { stock, library: &tools.shop.library, grounds }.split(&drawn);
        let mut page = Self { plate, slots, common, changes };
        for at in 0..page.slots.len() {
            if page.own_design(at).is_some_and(|it| !stock.designs[it.design].pages[it.page].is_black) {
                page.changes[at] = Change::Color(Ink::default());
            }
        }
        page
    }

    fn common_design(&self) -> Option<DesignPage> {
        let Some(Slot::Designed(page)) = self.slots.first() else { return None };
        self.slots.iter().all(|slot| *slot == self.slots[0]).then_some(*page)
    }

    fn own_design(&self, edition: usize) -> Option<DesignPage> {
        let Slot::Designed(page) = self.slots[edition] else { return None };
        self.common_design().is_none().then_some(page)
    }

    fn inks(&self) -> impl Iterator<Item = &Ink> {
        let own = self.changes.iter().map(|(Change::Black { ink, .. } | Change::Color(ink))| ink);
        [&self.common].into_iter().chain(own)
    }

    fn encode(&self, glyphs: &Glyphs, stock: &Stock) -> Layers {
        let layer = |design: Option<DesignPage>, ink, overprint| {
            design.map_or_else(|| Layer::of(ink, glyphs, stock, overprint), Layer::showing)
        };
        let changes = self.changes.iter().enumerate().map(|(at, change)| match change {
            Change::Black { ink, .. } => layer(self.own_design(at), ink, Overprint::All),
            Change::Color(ink) => layer(self.own_design(at), ink, Overprint::Black),
        });
        let changes = changes.collect();
        Layers { common: layer(self.common_design(), &self.common, Overprint::Black), changes }
    }
}

impl<'a> Files<'a> {
    fn create(order: &'a Order) -> Result<Self, Diagnostic> {
        let stock = order.stock;
        let edition = |edition: &'a EditionOrder| {
            Ok(EditionFiles {
                whole: PressFile::create(&edition.whole, stock)?,
                black: PressFile::create(&edition.black, stock)?.without_marks(),
                color: PressFile::create(&edition.color, stock)?,
                pressed: PressedEdition::default(),
            })
        };
        let editions = order.editions.iter().map(edition).collect::<Result<_, Diagnostic>>()?;
        Ok(Self { common: PressFile::create(&order.common, stock)?, editions })
    }

    fn add(&mut self, number: usize, page: &Page, layers: &Layers) -> Result<(), Diagnostic> {
        let none = Layer::default();
        let plate = page.plate.map_or(&none, |plate| &plate.layer);
        self.common.add(&[plate, &layers.common])?;
        for (at, EditionFiles { whole, black, color, pressed }) in self.editions.iter_mut().enumerate() {
            let own = &layers.changes[at];
            pressed.blank_pages.extend((page.slots[at] == Slot::Blank).then_some(number));
            match page.changes[at] {
                Change::Black { had_color, .. } => {
                    whole.add(&[plate, &layers.common, own])?;
                    black.add(&[own])?;
                    color.add(&[])?;
                    pressed.blackened_pages.extend(had_color.then_some(number));
                }
                Change::Color(_) => {
                    whole.add(&[plate, own])?;
                    black.add(&[])?;
                    color.add(&[plate, own])?;
                    pressed.color_pages.push(number);
                }
            }
        }
        Ok(())
    }

    /// Each is converted once for all the files, and only a few are in memory at a time.
    fn add_images(&mut self, shop: &Shop, stock: &Stock) -> Result<(), Diagnostics> {
        let editions = self.editions.iter_mut().flat_map(|it| [&mut it.whole, &mut it.black, &mut it.color]);
        let mut files: Vec<_> = editions.chain([&mut self.common]).collect();
        let wanted = Vec::from_iter(files.iter().flat_map(|file| file.images()).collect::<BTreeSet<_>>());
        let (separator, mut problems) = (Separator::new(&shop.images, &stock.inks), Diagnostics::default());
        for ids in wanted.chunks(2 * rayon::current_num_threads()) {
            let images: Vec<_> = ids.par_iter().map(|id| separator.separate(*id)).collect();
            for image in images.into_iter().filter_map(|image| problems.keep(image)) {
                files.iter_mut().try_for_each(|file| file.add_image(&image))?;
            }
        }
        crate::abridged(problems).or(())
    }

    fn finish(self, book: &Book) -> Result<Vec<PressedEdition>, Diagnostic> {
        self.common.finish(book)?;
        let finish = |EditionFiles { whole, black, color, pressed }| {
            whole.finish(book)?;
            black.finish(book)?;
            if pressed.color_pages.is_empty() { color.discard() } else { color.finish(book) }
                .map(|()| pressed)
        };
        self.editions.into_par_iter().map(finish).collect()
    }
}
