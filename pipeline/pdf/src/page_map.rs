//! Records in a proof where each element of the XML prints, and reads that back.
//!
//! The typesetter leaves a trace for each line and picture: its rectangle, and the element that it comes from.
//! Each page of a proof carries its traces in a private stream. So a comparison of two runs finds its changes on
//! the very pages that were read, whatever has since become of styles, fonts and images.

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::Path;

use galley_catalog::ElementNumber;
use galley_frame::geometry::{Cp, Rect, Transform};
use galley_frame::zlib::deflate;
use galley_frame::{Folio, Frame, FrameItem, Placed, SourceBox, Tag};
use lopdf::{Dictionary, Object, dictionary};
use serde::{Deserialize, Serialize};

use crate::file::{PdfWriter, ProofReader, damaged, inflate};
use crate::paint::intersection;

/// The key of the traces in a page's dictionary. The standard reserves names that start with XX for private use.
const TRACES_KEY: &str = "XXGalleyTraces";
/// The version of what `pack` writes. The proofs of old runs are read too, so any change needs a new version.
const FORMAT: i64 = 1;

/// A rectangle, in whole points from the page's top left corner. One without height is a place between lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PageArea {
    pub page: Folio,
    /// The left edge of the column that the area is in.
    pub column: i16,
    pub top: i16,
    pub height: i16,
    pub left: i16,
    pub width: i16,
}

/// A trace as a proof stores it, in whole points. Small numbers take fewer bytes, so some are differences.
#[derive(Serialize, Deserialize)]
struct PackedTrace {
    /// The element's number, less that of the previous trace.
    element_step: i64,
    /// The top, less that of the previous trace.
    top_step: i16,
    height: i16,
    column: i16,
    /// The distance from the left edge of the column.
    indent: i16,
    width: i16,
    is_repeat: bool,
}

/// Lists the traces of a frame, each with its top left corner on the page, and cut to what shows within `clip`.
fn collect(frame: &Frame, outer: Transform, clip: Option<Rect>, traces: &mut Vec<(Cp, Cp, SourceBox)>) {
    // A trace that no clip cuts may have no width or no height.
    let visible = |area: Rect| clip.map_or(Some(area), |clip| intersection(clip, area));
    for Placed { x, y, item } in &frame.items {
        match item {
            FrameItem::Group(group) => {
                let at = outer.at(*x, *y).after(group.transform);
                if let Some(inner) = group.clip.map_or(Some(clip), |own| visible(at.bounds(own)).map(Some)) {
                    collect(&group.frame, at, inner, traces);
                }
            }
            FrameItem::Tag(Tag::Source(source)) => {
                let area =
                    outer.bounds(Rect { left: *x, top: *y, width: source.width, height: source.height });
                traces.extend(visible(area).map(|Rect { left, top, width, height }| {
                    (left, top, SourceBox { width, height, ..*source })
                }));
            }
            _ => {}
        }
    }
}

/// Compresses the traces of a page. It joins the consecutive lines of an element. The result is empty for a page
/// without traces.
pub fn pack(page: &Frame) -> Vec<u8> {
    let (mut traces, mut joined) = (Vec::new(), Vec::<(Cp, Cp, SourceBox)>::new());
    collect(page, Transform::IDENTITY, None, &mut traces);
    for (x, y, trace) in traces {
        match joined.last_mut() {
            Some((left, top, above))
                if (above.element, above.width, *left, *top + above.height)
                    == (trace.element, trace.width, x, y) =>
            {
                above.height += trace.height
            }
            _ => joined.push((x, y, trace)),
        }
    }
    let points = |length: Cp| ((length + 50) / 100).clamp(0, i16::MAX.into()) as i16;
    let mut before = (0, 0);
    let packed = joined.into_iter().map(|(x, y, trace)| {
        let (element, top, column) =
            (i64::from(trace.element.0), points(y), points(trace.column.unwrap_or(x)));
        let (earlier, above) = std::mem::replace(&mut before, (element, top));
        let height = (points(y + trace.height) - top).max(1);
        let (indent, width, is_repeat) = (points(x) - column, points(trace.width), trace.is_repeat);
        PackedTrace {
            element_step: element - earlier,
            top_step: top - above,
            height,
            column,
            indent,
            width,
            is_repeat,
        }
    });
    match &packed.collect::<Vec<_>>()[..] {
        [] => Vec::new(),
        // Serializing numbers cannot fail.
        packed => deflate(&postcard::to_stdvec(packed).unwrap_or_default()),
    }
}

/// Writes what `pack` has made, and refers to it from the page's dictionary.
pub fn attach_traces(
    traces: &[u8],
    page: &mut Dictionary,
    file: &mut PdfWriter<impl Write>,
) -> io::Result<()> {
    if !traces.is_empty() {
        page.set(TRACES_KEY, file.add_stream(dictionary! { "Format" => FORMAT }, traces)?);
    }
    Ok(())
}

/// Reads the traces of all the pages of a proof.
pub fn read_page_map(proof: &Path) -> io::Result<PageMap> {
    let proof = ProofReader::open(proof)?;
    let (paper, height) = proof.media_box()?;
    let width = paper.as_array().ok().and_then(|corners| corners.get(2)?.as_float().ok());
    let mut map =
        PageMap { page_size: [width.ok_or_else(|| damaged("no size"))?, height], entries: Vec::new() };
    for (folio, page) in proof.pages()? {
        let page = proof.dictionary(&page)?;
        let Ok(traces) = page.get(TRACES_KEY.as_bytes()) else { continue };
        let traces = proof.stream(traces)?;
        if traces.dict.get(b"Format").and_then(Object::as_i64).map_err(damaged)? > FORMAT {
            return Err(io::Error::other("a newer version of Galley wrote it"));
        }
        map.add_page(folio, &inflate(&traces.content)?).ok_or_else(|| damaged("a page's traces"))?;
    }
    map.entries.sort_by_key(|entry| entry.element);
    Ok(map)
}

/// A place in an edition's XML.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum XmlLocation {
    Elements(RangeInclusive<ElementNumber>),
    /// The place just after all that prints up to and including this element.
    After(ElementNumber),
    /// The pages of a designer's file, which has this number in the place of an element's.
    Design(ElementNumber),
}

/// Where each element prints in one proof.
#[derive(Default)]
pub struct PageMap {
    /// The width and the height of every page, in points.
    pub page_size: [f32; 2],
    /// The entries are sorted by element, and then in reading order.
    entries: Vec<Entry>,
}

struct Entry {
    element: ElementNumber,
    /// Whether this is a copy at the top of a column, as of a table's head.
    is_repeat: bool,
    area: PageArea,
}

impl PageMap {
    /// Adds the inflated traces of a page. Returns `None` if they are damaged.
    fn add_page(&mut self, page: Folio, bytes: &[u8]) -> Option<()> {
        let (mut element, mut top) = (0_i64, 0_i16);
        for trace in postcard::from_bytes::<Vec<PackedTrace>>(bytes).ok()? {
            let PackedTrace { element_step, top_step, height, column, indent, width, is_repeat } = trace;
            (element, top) = (element.checked_add(element_step)?, top.checked_add(top_step)?);
            let area = PageArea { page, column, top, height, left: column.checked_add(indent)?, width };
            self.entries.push(Entry { element: ElementNumber(element.try_into().ok()?), is_repeat, area });
        }
        Some(())
    }

    /// The areas in which the locations print. If none prints, as with an index term, the result is the place
    /// where the first would be.
    pub fn find(&self, locations: &[XmlLocation]) -> Vec<PageArea> {
        let mut areas = Vec::new();
        for location in locations {
            match location {
                XmlLocation::Elements(elements) => areas.extend(self.within(elements.clone())),
                XmlLocation::Design(number) => areas.extend(self.within(*number..=*number)),
                XmlLocation::After(element) => areas.extend(self.after(*element)),
            }
        }
        if let (Some(XmlLocation::Elements(elements)), true) = (locations.first(), areas.is_empty()) {
            areas.extend(self.after(*elements.start()));
        }
        areas
    }

    fn within(&self, elements: RangeInclusive<ElementNumber>) -> impl Iterator<Item = PageArea> {
        self.traces(elements).map(|(_, area)| area)
    }

    /// Each area in which one of these elements prints, with its element.
    pub fn traces(
        &self,
        elements: RangeInclusive<ElementNumber>,
    ) -> impl Iterator<Item = (ElementNumber, PageArea)> {
        let rest = &self.entries[self.entries.partition_point(|it| it.element < *elements.start())..];
        rest.iter().take_while(move |it| it.element <= *elements.end()).map(|it| (it.element, it.area))
    }

    /// The place beneath the last line that prints up to this element, or else above the first line of its file.
    fn after(&self, element: ElementNumber) -> Option<PageArea> {
        let (before, rest) = self.entries.split_at(self.entries.partition_point(|it| it.element <= element));
        let is_in_file = |it: &&Entry| it.element.is_front() == element.is_front();
        match before.iter().rev().take_while(is_in_file).find(|it| !it.is_repeat) {
            Some(Entry { area, .. }) => {
                Some(PageArea { top: area.top.saturating_add(area.height), height: 0, ..*area })
            }
            None => rest.first().filter(is_in_file).map(|it| PageArea { height: 0, ..it.area }),
        }
    }
}
