//! Completes the shared pages for one edition.
//!
//! The shared pages are never drawn again. For each of them the edition makes a stamp: a second frame that is
//! painted over the first, with the prices, the page numbers of references, and what stands in the margins. The
//! front and back matter are the edition's own, and go through the same steps as the body. Designers' pages
//! then replace parts of them.

mod contents;
mod cover;
mod customer;
mod designed;
mod margins;
mod matter;
mod stamp;
mod thumb_tabs;

use std::path::Path;

use galley_frame::{Folio, Frame, FrameItem, Placed};
use galley_model::{Diagnostics, Text};
use galley_resolve::engine::Engine;
use galley_resolve::report::Report;
use rayon::prelude::*;

use crate::book::Book;
use crate::layout::{Layout, PageSummary};
use crate::paginate::Heading;
use crate::prices::{CustomerPrices, PriceList};
pub use customer::{Addressee, Detail};
pub use designed::Design;
use designed::Replacer;
use margins::MarginContent;
use matter::{Matter, set_matter};
pub use stamp::{Link, Stamp, Stamper, is_reference};

pub struct Edition<'e, 'a> {
    book: &'e Book<'a>,
    layout: &'e Layout,
    list: Option<&'e PriceList>,
    customer: Option<&'e Addressee>,
    matter: Matter,
    /// The number of the back pages that are the back cover.
    back_cover_pages: usize,
    margins: MarginContent<'e>,
    report: Report,
    /// The SKUs that have been stamped, and that the price list lacks.
    unpriced: Vec<Text>,
}

impl<'e, 'a> Edition<'e, 'a> {
    /// The edition at this position of the input's `prices`, with the shared pages alone.
    pub fn new(book: &'e Book<'a>, layout: &'e Layout, position: usize) -> Self {
        Self::with_prices(book, layout, book.prices.lists[position].as_ref(), None)
    }

    /// A customer's edition. Its stamps for the shared pages leave out what [`Book::references`] makes.
    pub fn for_customer(
        book: &'e Book<'a>,
        layout: &'e Layout,
        prices: &'e CustomerPrices,
        customer: &'e Addressee,
    ) -> Self {
        Self::with_prices(book, layout, Some(&prices.list), Some(customer))
    }

    fn with_prices(
        book: &'e Book<'a>,
        layout: &'e Layout,
        list: Option<&'e PriceList>,
        customer: Option<&'e Addressee>,
    ) -> Self {
        let note = list.and_then(|list| list.header.note.as_deref()).unwrap_or_default();
        let margins = MarginContent::new(layout, note, customer);
        let matter = Matter { headings: layout.headings.clone(), ..Matter::default() };
        Self {
            book,
            layout,
            list,
            customer,
            matter,
            back_cover_pages: 0,
            margins,
            report: Report::default(),
            unpriced: Vec::new(),
        }
    }

    /// Adds the cover, the introduction, the contents and the back pages. `front` is the edition's front matter file.
    pub fn with_matter(mut self, front: Option<&Path>) -> Result<Self, Diagnostics> {
        let matter = set_matter(self.book, self.layout, self.list, self.customer, front, &mut self.report);
        match self.report.problems.keep(matter) {
            Some(matter) => Ok(Self { matter, ..self }),
            None => Err(self.into_diagnostics()),
        }
    }

    /// Puts designers' pages in the place of parts of the matter, or adds them to it.
    pub fn with_designs(mut self, designs: &[Design]) -> Result<Self, Diagnostics> {
        if !designs.is_empty() {
            let (resources, problems) = (self.book.resources(), &mut self.report.problems);
            let keeps_cover = self.customer.is_some();
            self.back_cover_pages = Replacer { designs, keeps_cover, resources, problems }
                .replace(&mut self.matter, self.layout.pages.len());
        }
        if self.has_errors() { Err(self.into_diagnostics()) } else { Ok(self) }
    }

    /// The edition's own pages before the body.
    pub fn front_pages(&self) -> &[Frame] {
        &self.matter.front.frames
    }

    /// The edition's own pages after the indexes.
    pub fn back_pages(&self) -> &[Frame] {
        &self.matter.back.frames
    }

    /// How many of the last back pages are the back cover, which stays at the end when blank pages are added.
    pub fn back_cover_pages(&self) -> usize {
        self.back_cover_pages
    }

    /// The frame of a page, unless it is one of those that all editions share.
    pub fn own_page(&self, folio: Folio) -> Option<&Frame> {
        self.page(folio).1
    }

    /// The headings of the whole book, in order.
    pub fn headings(&self) -> &[Heading] {
        &self.matter.headings
    }

    /// Makes what goes over each of these pages: its prices, page numbers, margins and links.
    pub fn stamp(&mut self, folios: &[Folio]) -> Vec<Stamp> {
        let stamps = folios.par_iter().map(|folio| {
            self.book.engines.with(|engine| {
                let (page, own) = self.page(*folio);
                let has_references = self.customer.is_none() || own.is_some();
                let mut stamp =
                    self.stamper().stamp_only(|it| has_references || !is_reference(it), page, engine);
                let mut margins = Frame::default();
                self.draw_margins(*folio, &mut margins, engine);
                margins.put_text_on_top();
                // The values keep their order, and go between the backgrounds and the text of the margins.
                let is_background =
                    |it: &&Placed| matches!(it.item, FrameItem::Path(_) | FrameItem::Image { .. });
                let start = margins.items.iter().take_while(is_background).count();
                stamp.values = start..start + stamp.frame.items.len();
                margins.items.splice(start..start, stamp.frame.items);
                stamp.frame = margins;
                stamp
            })
        });
        let stamps = stamps.collect::<Vec<_>>().into_iter().map(|stamp| {
            let mut stamp = self.report.absorb(stamp);
            self.unpriced.append(&mut stamp.unpriced);
            stamp
        });
        stamps.collect()
    }

    /// Whether the pages stamped so far must not be printed.
    pub fn has_errors(&self) -> bool {
        !self.unpriced.is_empty() || self.report.problems.has_errors()
    }

    pub fn into_diagnostics(mut self) -> Diagnostics {
        self.report.problems.extend(self.list.and_then(|list| stamp::report_unpriced(self.unpriced, list)));
        // The margins repeat names, whose missing characters the layout has reported with their items.
        self.report.missing.forget(&self.layout.missing);
        self.report.into_diagnostics()
    }

    /// The summary of a page, and its frame if it is one of the edition's own.
    fn page(&self, folio: Folio) -> (&PageSummary, Option<&Frame>) {
        let at = folio.number() as usize - 1;
        let (pages, at) = match (folio, at.checked_sub(self.layout.pages.len())) {
            (Folio::Front(_), _) => (&self.matter.front, at),
            (Folio::Body(_), None) => return (&self.layout.pages[at], None),
            (Folio::Body(_), Some(at)) => (&self.matter.back, at),
        };
        (&pages.summaries[at], Some(&pages.frames[at]))
    }

    fn stamper(&self) -> Stamper<'_> {
        Stamper {
            prices: &self.book.prices,
            list: self.list,
            anchors: [&self.layout.anchors, &self.matter.anchors],
        }
    }

    fn draw_margins(&self, folio: Folio, frame: &mut Frame, engine: &mut Engine) {
        if !self.matter.without_margins.contains(&folio) {
            self.margins.draw(folio, &self.page(folio).0.heads, frame, engine);
        }
    }
}
