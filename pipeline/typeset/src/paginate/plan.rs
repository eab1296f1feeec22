//! Decides which slabs go into which region of one page.
//!
//! A page is a stack of bands, and a new band starts wherever the number of columns changes. A band gets its
//! regions from the template, and fills them in turn, each to its own height. A column ends at the slab that costs
//! least, where the cost is the height that stays empty plus a penalty for the keep that is broken. If the band's
//! slabs run out before its regions are full, the band is balanced: it is planned again with ever higher columns
//! until all of its slabs fit.

use std::ops::Range;

use galley_frame::Folio;
use galley_frame::geometry::Cp;
use galley_style::NewPage;
use galley_style::template::{PageTemplate, Region};

use crate::flow::{Keep, Slab, stack_height};

/// A single text of fewer lines than this is not spread over the columns.
const MIN_BALANCED_LINES: Cp = 12;
/// A heading across the columns needs room for this many lines under it.
const MIN_HEADED_LINES: Cp = 12;

/// A part of the page, across its width, that has one number of columns.
pub struct Band {
    /// Its distance from the top of the paper.
    pub top: Cp,
    pub height: Cp,
    /// The columns that have slabs, in reading order.
    pub columns: Vec<PlannedColumn>,
    /// Whether its columns end because they are full, and not because its slabs do.
    pub is_full: bool,
}

pub struct PlannedColumn {
    pub region: Region,
    pub slabs: Range<usize>,
    /// Whether its first slab is the first of the page or follows another column, and so may get a continuation.
    pub is_after_break: bool,
    /// The height that its slabs and their continuation take.
    height: Cp,
}

/// What may be done when a column has no good place to end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LastResort {
    /// Leave the column empty.
    None,
    /// End it in spite of a firm keep.
    BreakKeeps,
    /// Do that, and take one slab even if it is too tall.
    Overflow,
}

struct Planner<'a> {
    slabs: &'a [Slab],
    template: &'a PageTemplate,
    folio: Folio,
    continuation_height: &'a mut dyn FnMut(&Slab) -> Cp,
}

/// Plans the page that starts with the first of `slabs`. It always takes at least that one.
///
/// `continuation_height` gives the height of what is repeated above a slab if it starts a column.
pub fn plan_page(
    slabs: &[Slab],
    template: &PageTemplate,
    folio: Folio,
    continuation_height: &mut dyn FnMut(&Slab) -> Cp,
) -> Vec<Band> {
    Planner { slabs, template, folio, continuation_height }.page()
}

impl Band {
    fn new(top: Cp, columns: Vec<PlannedColumn>) -> Self {
        Self {
            top,
            height: columns.iter().map(|column| column.height).fold(0, Cp::max),
            columns,
            is_full: false,
        }
    }

    /// The position of the first slab after it.
    pub fn end(&self) -> usize {
        self.columns.last().map_or(0, |column| column.slabs.end)
    }
}

impl Planner<'_> {
    fn page(&mut self) -> Vec<Band> {
        let area = self.template.text_area(self.folio);
        let (mut bands, mut start) = (Vec::<Band>::new(), 0);
        while let Some(first) =
            self.slabs.get(start).filter(|first| start == 0 || first.new_page == NewPage::No)
        {
            let top = bands.last().map_or(area.top, |above| above.top + above.height + first.gap);
            let is_under_heading = first.keep == Keep::Always;
            let last_resort = match bands.len() {
                0 => LastResort::Overflow,
                1 if is_under_heading => LastResort::BreakKeeps,
                _ => LastResort::None,
            };
            let Some(band) = self.band(start, top, last_resort) else { break };
            let is_full = band.is_full;
            let is_cramped =
                band.height < (MIN_HEADED_LINES * self.template.line_height).min(area.height / 4);
            if is_full && is_cramped && is_under_heading && last_resort == LastResort::None {
                break;
            }
            start = band.end();
            bands.push(band);
            if is_full {
                return bands;
            }
        }
        // A heading across the columns goes to the next page with what it heads.
        let is_stranded = |band: &Band| {
            self.slabs
                .get(band.end())
                .is_some_and(|next| next.keep == Keep::Always && next.new_page == NewPage::No)
        };
        while bands.len() > 1 && bands.last().is_some_and(is_stranded) {
            bands.pop();
        }
        bands
    }

    /// Plans the band that starts with slab `start` at `top`, unless nothing fits there.
    fn band(&mut self, start: usize, top: Cp, last_resort: LastResort) -> Option<Band> {
        let count = self.slabs[start].columns;
        let regions = self.template.column_regions(self.folio, count, top);
        let (room, mut filled): (Cp, Cp) = (regions.iter().map(|region| region.height).sum(), 0);
        let following = self.slabs[start + 1..].iter().take_while(|slab| {
            // It is enough to look at one slab more than could possibly fit.
            let is_near = filled <= room;
            filled += slab.height;
            is_near && slab.columns == count && slab.new_page == NewPage::No
        });
        let candidates = start..start + 1 + following.count();
        let band = Band::new(top, self.columns(candidates.clone(), &regions, Cp::MAX, last_resort));
        if band.columns.is_empty() {
            None
        } else if band.end() < candidates.end {
            let height = regions.iter().map(|region| region.bottom() - top).max()?;
            Some(Band { is_full: true, height, ..band })
        } else if count == 1 {
            // Rows of tiles have been planned at their least height, and grow if there is room.
            let growth: Cp =
                self.slabs[candidates].iter().map(|slab| slab.natural_height() - slab.height).sum();
            Some(Band { height: band.height + growth.min(room - band.height).max(0), ..band })
        } else {
            Some(self.balance(candidates, &regions, band))
        }
    }

    /// Puts the slabs of `band` into the shortest columns that hold them.
    fn balance(&mut self, range: Range<usize>, regions: &[Region], band: Band) -> Band {
        let (line, slabs) = (self.template.line_height, &self.slabs[range.clone()]);
        let is_one_text = slabs[1..].iter().all(|slab| slab.keep != Keep::Free);
        let even_height = stack_height(slabs) / regions.len() as Cp;
        let min_height = even_height.max(if is_one_text { MIN_BALANCED_LINES * line } else { 0 });
        let attempts = (min_height..band.height).step_by(line as usize / 2);
        let mut attempts = attempts.map(|height| {
            Band::new(band.top, self.columns(range.clone(), regions, height, LastResort::None))
        });
        attempts.find(|attempt| attempt.end() == range.end).unwrap_or(band)
    }

    /// Fills the regions, to no more than `max_height`, with as many of the slabs in `range` as they hold.
    fn columns(
        &mut self,
        range: Range<usize>,
        regions: &[Region],
        max_height: Cp,
        last_resort: LastResort,
    ) -> Vec<PlannedColumn> {
        let (mut columns, mut start) = (Vec::new(), range.start);
        for &region in regions {
            if start == range.end {
                break;
            }
            let is_after_break = start == 0 || start > range.start || self.slabs[start].is_after_float;
            let above = if is_after_break { (self.continuation_height)(&self.slabs[start]) } else { 0 };
            let room = region.height.min(max_height) - above;
            let Some(end) = self.best_end(start..range.end, room, last_resort) else { break };
            let carried = self.slabs[start].carried.as_ref().map_or(0, |carried| carried.height);
            let height = above + stack_height(&self.slabs[start..end]).max(carried);
            columns.push(PlannedColumn { region, slabs: start..end, is_after_break, height });
            start = end;
        }
        columns
    }

    /// Finds the cheapest end for a column of height `room` that starts with the slabs in `range`.
    fn best_end(&self, range: Range<usize>, room: Cp, last_resort: LastResort) -> Option<usize> {
        let (line, page) = (self.template.line_height, self.template.text_height());
        let (mut empty, mut best) = (room + self.slabs[range.start].gap, None);
        for at in range.clone() {
            empty -= self.slabs[at].room();
            if empty < 0 {
                break;
            } else if at + 1 == range.end {
                return Some(range.end);
            }
            let penalty = match self.slabs[at + 1].keep {
                Keep::Free => 0,
                Keep::Loose => 4 * line,
                Keep::Close => 6 * line,
                Keep::Together | Keep::Always if last_resort == LastResort::None => continue,
                Keep::Together => page,
                Keep::Always => 2 * page,
            };
            if best.is_none_or(|(cost, _)| empty + penalty <= cost) {
                best = Some((empty + penalty, at + 1));
            }
        }
        best.map(|(_, end)| end).or((last_resort == LastResort::Overflow).then_some(range.start + 1))
    }
}
