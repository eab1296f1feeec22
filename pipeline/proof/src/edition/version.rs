//! An edition's own marks on each page, for the press to compare with those of the others.

use std::ops::Range;

use galley_model::Diagnostics;

use super::{Edition, Margins, Matter, Stamper};
use crate::ink::{Ink, Mark};
use crate::job::Job;
use crate::layout::Layout;
use crate::paginate::Folio;
use crate::prices::{PriceList, Prices};
use crate::shop::{Bench, Tools};

pub struct Version<'a> {
    layout: &'a Layout,
    prices: &'a Prices,
    list: Option<&'a PriceList>,
    matter: Matter,
    margins: Margins<'a>,
}

/// All that prints on a page, but for the layout's own plate.
#[derive(Default)]
pub struct Drawn {
    pub ink: Ink,
    /// Where in `ink` the prices and page numbers are.
    pub stamped: Range<usize>,
}

impl<'a> Version<'a> {
    /// Of the job's edition at this position. Its warnings are those of its proof, and are not repeated.
    pub fn new(
        job: &'a Job,
        position: usize,
        (layout, prices): (&'a Layout, &'a Prices),
        bench: &Bench,
    ) -> Result<Self, Diagnostics> {
        let (list, glyphs) = (prices.lists[position].as_ref(), layout.glyphs.clone());
        let (notes, unpriced) = Default::default();
        let mut edition = Edition { job, layout, prices, list, bench, glyphs, notes, unpriced };
        let matter = edition.matter(job.editions[position].front.as_deref())?;
        let note = list.and_then(|list| list.head.attribute("note")).unwrap_or_default();
        Ok(Self { layout, prices, list, matter, margins: Margins::new(layout, note, job.page.thumb_tabs) })
    }

    /// How many pages the cover, the introduction, the contents and the back pages take.
    pub fn parts(&self) -> [usize; 4] {
        let [cover, introduction, contents] = self.matter.parts;
        [cover, introduction, contents, self.matter.back.len()]
    }

    pub fn draw(&self, folio: Folio, tools: &mut Tools) -> Drawn {
        let (Matter { front, back, inks, bare, anchors, .. }, at) =
            (&self.matter, folio.number() as usize - 1);
        let (page, mut ink) = match (folio, at.checked_sub(self.layout.pages.len())) {
            (Folio::Front(_), _) => (&front[at], inks[0][at].clone()),
            (Folio::Body(_), None) => (&self.layout.pages[at], Ink::default()),
            (Folio::Body(_), Some(at)) => (&back[at], inks[1][at].clone()),
        };
        ink.0.retain(|(_, _, mark)| !matches!(mark, Mark::Blank(_) | Mark::Sign(_) | Mark::Trace(_)));
        let stamper =
            Stamper { prices: self.prices, list: self.list, anchors: [&self.layout.anchors, anchors] };
        let start = ink.0.len();
        ink.place(0, 0, stamper.stamp(page, tools).ink);
        let stamped = start..ink.0.len();
        if !bare.contains(&folio) {
            self.margins.draw(folio, &page.heads, &mut ink, tools);
        }
        Drawn { ink, stamped }
    }
}
