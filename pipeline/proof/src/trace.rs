//! Which element of the XML each line of a page comes from.
//!
//! Setting a line leaves a `Trace` in its ink. A proof carries those of each page, so a comparison of two runs
//! finds its changes on the very pages that were read, whatever has since become of styles, fonts and images.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use crate::ink::{Cp, Ink, Mark};
use crate::paginate::Folio;

/// The version of what `pack` writes.
pub const FORMAT: i64 = 1;

/// An element's place among the start tags of an edition's files. The default is for what no file holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ElementNo(u32);

impl ElementNo {
    /// The catalog's root.
    pub const CATALOG: Self = Self(1);
    /// The front matter's root. The largest catalog that is read has room for fewer tags.
    pub const FRONT: Self = Self(1 << 31);

    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0 + u32::from(self.0 > 0))
    }

    #[must_use]
    pub fn previous(self) -> Self {
        Self(self.0.saturating_sub(1))
    }

    pub fn is_front(self) -> bool {
        self >= Self::FRONT
    }
}

/// A line or a picture, from its top left corner. It draws nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Trace {
    pub element: ElementNo,
    pub width: Cp,
    pub height: Cp,
    /// The left edge of its column, once it stands in one.
    pub column: Option<Cp>,
    /// It is printed again where a column starts, as a table's head is.
    pub is_repeat: bool,
}

impl Ink {
    pub fn trace(&mut self, element: ElementNo, left: Cp, width: Cp, height: Cp) {
        if element != ElementNo::default() {
            self.put(left, 0, Mark::Trace(Trace { element, width, height, column: None, is_repeat: false }));
        }
    }

    /// Those among the marks from `first` on.
    pub fn traces(&mut self, first: usize) -> impl Iterator<Item = &mut Trace> {
        self.0[first..].iter_mut().filter_map(|(_, _, mark)| match mark {
            Mark::Trace(trace) => Some(trace),
            _ => None,
        })
    }
}

/// The byte of a paragraph at which each element's text starts. Spans cannot tell, because text that looks
/// alike is shaped as one.
#[derive(Clone, Debug, Default)]
pub struct Origins(SmallVec<[(u32, ElementNo); 2]>);

impl Origins {
    pub fn note(&mut self, start: u32, element: ElementNo) {
        while self.0.last().is_some_and(|(earlier, _)| *earlier >= start) {
            self.0.pop();
        }
        if self.0.last().is_none_or(|(_, earlier)| *earlier != element) {
            self.0.push((start, element));
        }
    }

    /// The elements that a line with these bytes has text of.
    pub fn among(&self, bytes: impl Iterator<Item = u32>) -> impl Iterator<Item = ElementNo> {
        let (first, last) = match self.0.len() {
            0 | 1 => (0, u32::MAX),
            _ => bytes.fold((u32::MAX, 0), |(first, last), at| (first.min(at), last.max(at))),
        };
        let skipped = self.0.partition_point(|(start, _)| *start <= first).saturating_sub(1);
        self.0[skipped..].iter().take_while(move |(start, _)| *start <= last).map(|(_, element)| *element)
    }
}

/// A part of a page, in whole points from its top left corner. One without height is a place between lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Area {
    pub page: Folio,
    /// The left edge of its column.
    pub column: i16,
    pub top: i16,
    pub height: i16,
    pub left: i16,
    pub width: i16,
}

/// The element and the top as steps from the trace before; the height, column, indent and width; `is_repeat`.
type Packed = (i64, [i16; 5], bool);

/// The traces of a page, compressed. Nothing if it has none.
pub fn pack(ink: &Ink) -> Vec<u8> {
    let mut joined: Vec<(Cp, Cp, Trace)> = Vec::new();
    for (x, y, mark) in &ink.0 {
        let Mark::Trace(trace) = mark else { continue };
        match joined.last_mut() {
            Some((left, top, above))
                if (above.element, above.width, *left, *top + above.height)
                    == (trace.element, trace.width, *x, *y) =>
            {
                above.height += trace.height
            }
            _ => joined.push((*x, *y, *trace)),
        }
    }
    let points = |length: Cp| ((length + 50) / 100).clamp(0, i16::MAX.into()) as i16;
    let mut before = (0, 0);
    let packed = joined.into_iter().map(|(x, y, trace)| -> Packed {
        let (element, top, column) =
            (i64::from(trace.element.0), points(y), points(trace.column.unwrap_or(x)));
        let (earlier, above) = std::mem::replace(&mut before, (element, top));
        let height = (points(y + trace.height) - top).max(1);
        (
            element - earlier,
            [top - above, height, column, points(x) - column, points(trace.width)],
            trace.is_repeat,
        )
    });
    match &packed.collect::<Vec<_>>()[..] {
        [] => Vec::new(),
        // Numbers always have a form.
        packed => crate::pdf::deflate(&postcard::to_stdvec(packed).unwrap_or_default()),
    }
}

/// A place in an edition's XML.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Locus {
    Elements(RangeInclusive<ElementNo>),
    /// Just after all that prints up to and including this element.
    After(ElementNo),
}

/// Where each element prints in one proof.
#[derive(Default)]
pub struct PageMap(Vec<(ElementNo, bool, Area)>);

impl PageMap {
    /// Takes in what `pack` gave for a page, once inflated. Nothing if it is damaged.
    pub(crate) fn add(&mut self, page: Folio, bytes: &[u8]) -> Option<()> {
        let (mut element, mut top) = (0_i64, 0_i16);
        for (step, [down, height, column, indent, width], is_repeat) in
            postcard::from_bytes::<Vec<Packed>>(bytes).ok()?
        {
            (element, top) = (element.checked_add(step)?, top.checked_add(down)?);
            let area = Area { page, column, top, height, left: column.checked_add(indent)?, width };
            self.0.push((ElementNo(element.try_into().ok()?), is_repeat, area));
        }
        Some(())
    }

    /// Ends the adding. An element's areas stay in the order in which they are read.
    pub(crate) fn sort(&mut self) {
        self.0.sort_by_key(|(element, ..)| *element);
    }

    /// Where the loci print. If none does, as with an index term, it is the place where the first would be.
    pub fn find(&self, loci: &[Locus]) -> Vec<Area> {
        let mut areas = Vec::new();
        for locus in loci {
            match locus {
                Locus::Elements(elements) => {
                    let rest = &self.0[self.0.partition_point(|it| it.0 < *elements.start())..];
                    areas.extend(rest.iter().take_while(|it| it.0 <= *elements.end()).map(|it| it.2));
                }
                Locus::After(element) => areas.extend(self.after(*element)),
            }
        }
        if let (Some(Locus::Elements(elements)), true) = (loci.first(), areas.is_empty()) {
            areas.extend(self.after(*elements.start()));
        }
        areas
    }

    fn after(&self, element: ElementNo) -> Option<Area> {
        let (before, rest) = self.0.split_at(self.0.partition_point(|it| it.0 <= element));
        let is_in_file = |it: &&(ElementNo, bool, Area)| it.0.is_front() == element.is_front();
        match before.iter().rev().take_while(is_in_file).find(|(_, is_repeat, _)| !is_repeat) {
            Some((.., area)) => Some(Area { top: area.top.saturating_add(area.height), height: 0, ..*area }),
            None => rest.first().filter(is_in_file).map(|(.., area)| Area { height: 0, ..*area }),
        }
    }
}
