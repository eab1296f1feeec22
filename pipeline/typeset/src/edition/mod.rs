//! Completes the shared pages for one edition.
//!
//! The shared pages are never drawn again. For each of them the edition makes a stamp: a second frame that is
//! painted over the first, with the prices, the page numbers of references, and what stands in the margins. The
//! front and back matter are the edition's own, and go through the same steps as the body.

mod contents;
mod cover;
mod margins;
mod matter;
mod stamp;
mod thumb_tabs;

use std::ops::Range;
use std::path::Path;

use galley_model::{Diagnostics, Text};
use rayon::prelude::*;

use crate::book::Book;
use crate::engine::Engine;
use crate::frame::{Folio, Frame, FrameItem};
use crate::layout::{Layout, PageSummary};
use crate::paginate::Heading;
use crate::prices::PriceList;
use crate::report::Report;
use margins::MarginContent;
pub use matter::PageCounts;
use matter::{Matter, set_matter};
pub use stamp::{Link, Stamp, Stamper};

pub struct Edition<'e, 'a> {
    book: &'e Book<'a>,
    layout: &'e Layout,
    list: Option<&'e PriceList>,
    matter: Matter,
    margins: MarginContent<'e>,
    report: Report,
    /// The SKUs that have been stamped, and that the price list lacks.
    unpriced: Vec<Text>,
}

/// All that an edition prints on a page, apart from what the layout gave to its sink.
#[derive(Default)]
pub struct EditionPage {
    /// Only items that paint something. It has a group only where that turns or clips its content.
    pub frame: Frame,
    /// The positions in `frame` of the prices and page numbers.
    pub values: Range<usize>,
}

impl<'e, 'a> Edition<'e, 'a> {
    /// The edition at this position of the input's `prices`, with the shared pages alone.
    pub fn new(book: &'e Book<'a>, layout: &'e Layout, position: usize) -> Self {
        let list = book.prices.lists[position].as_ref();
        let note = list.and_then(|list| list.header.note.as_deref()).unwrap_or_default();
        let margins = MarginContent::new(layout, note);
        let matter = Matter { headings: layout.headings.clone(), ..Matter::default() };
        Self { book, layout, list, matter, margins, report: Report::default(), unpriced: Vec::new() }
    }

    /// Adds the cover, the introduction, the contents and the back pages. `front` is the edition's front matter file.
    pub fn with_matter(mut self, front: Option<&Path>) -> Result<Self, Diagnostics> {
        let matter = set_matter(self.book, self.layout, self.list, front, &mut self.report);
        match self.report.problems.keep(matter) {
            Some(matter) => Ok(Self { matter, ..self }),
            None => Err(self.into_diagnostics()),
        }
    }

    /// The edition's own pages before the body.
    pub fn front_pages(&self) -> &[Frame] {
        &self.matter.front.frames
    }

    /// The edition's own pages after the indexes.
    pub fn back_pages(&self) -> &[Frame] {
        &self.matter.back.frames
    }

    pub fn page_counts(&self) -> PageCounts {
        self.matter.counts
    }

    /// The headings of the whole book, in order.
    pub fn headings(&self) -> &[Heading] {
        &self.matter.headings
    }

    /// Makes what goes over each of these pages: its prices, page numbers, margins and links.
    pub fn stamp(&mut self, folios: &[Folio]) -> Vec<Stamp> {
        let stamps = folios.par_iter().map(|folio| {
            self.book.engines.with(|engine| {
                let mut stamp = self.stamper().stamp(self.page(*folio).0, engine);
                self.draw_margins(*folio, &mut stamp.frame, engine);
                stamp.frame.put_text_on_top();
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

    /// Draws all of a page that is the edition's own, for the press to compare with the other editions.
    /// Its problems are those that `stamp` finds, and are not reported again.
    pub fn draw(&self, folio: Folio) -> EditionPage {
        let (page, own) = self.page(folio);
        let mut frame = own.cloned().unwrap_or_default().flattened();
        frame.items.retain(|placed| !matches!(placed.item, FrameItem::Deferred(_) | FrameItem::Tag(_)));
        let draw = |engine: &mut Engine| {
            let start = frame.items.len();
            frame.append_at(0, 0, self.stamper().stamp(page, engine).frame);
            let values = start..frame.items.len();
            self.draw_margins(folio, &mut frame, engine);
            EditionPage { frame, values }
        };
        self.book.engines.with(draw).value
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
