//! Cuts a catalog into small trees that can be typeset independently.
//!
//! Elements are added to a chunk until it is large enough and a listing starts. The elements that are open at that
//! point are closed and marked `unfinished`. The next chunk starts with copies of them, marked `resumed`, so every
//! chunk is a tree from the root and style selectors see the same ancestors in each. A cut never falls in a table
//! row, among rows that a cell spans, or in running text.

use galley_model::{Diagnostic, Text};
use rustc_hash::FxHashMap;

use super::events::{Event, Events};
use super::role::EARLIER_ROWS;
use super::{Element, Node};

/// Once a chunk has this many elements, it ends at the next listing of a section.
const CHUNK_ELEMENTS: usize = 500;
/// Once a chunk has this many elements, it ends even at a listing that is nested in another.
const LISTING_ELEMENTS: usize = 20_000;
/// A table is cut after this many rows. Each part gets column widths of its own.
const TABLE_ROWS: usize = 2000;

pub struct Chunks<'a> {
    pub events: Events<'a>,
    /// Maps the names of another vocabulary to those of Galley's.
    aliases: &'a FxHashMap<Text, Text>,
    /// The elements whose end tags are still to come, from the root inwards.
    open: Vec<Element>,
    /// The number of elements in the current chunk.
    elements: usize,
    /// The number of rows that the current table has in this chunk.
    rows: usize,
    /// The last of those rows that a cell with `morerows` reaches.
    spanned_rows: usize,
    /// The number of ancestors of that table's `tgroup`. A table within one of its cells is ignored.
    table_depth: usize,
}

impl<'a> Chunks<'a> {
    pub fn new(events: Events<'a>, aliases: &'a FxHashMap<Text, Text>) -> Self {
        Self { events, aliases, open: Vec::new(), elements: 0, rows: 0, spanned_rows: 0, table_depth: 0 }
    }

    /// Reads up to `count` more chunks. There are none once the file has ended.
    pub fn batch(&mut self, count: usize) -> Result<Vec<Element>, Diagnostic> {
        std::iter::from_fn(|| self.read(true).transpose()).take(count).collect()
    }

    /// Reads a small file as one tree.
    pub fn whole(mut self) -> Result<Element, Diagnostic> {
        Ok(self.read(false)?.unwrap_or_default())
    }

    fn read(&mut self, may_cut: bool) -> Result<Option<Element>, Diagnostic> {
        let mut root = None;
        loop {
            match self.events.next()? {
                Event::Start(mut element) => {
                    if let Some(alias) = self.aliases.get(&element.name) {
                        element.written = Some(element.name.as_str().into());
                        element.name = alias.clone();
                    }
                    let chunk = (may_cut && self.is_cut_before(&element)).then(|| self.cut()).flatten();
                    self.count(&element);
                    self.open.push(element);
                    if chunk.is_some() {
                        return Ok(chunk);
                    }
                }
                Event::Text(text) => self.open.last_mut().into_iter().for_each(|open| open.push_text(text)),
                Event::End => match (self.open.pop(), self.open.last_mut()) {
                    (Some(element), Some(parent)) => parent.push(element),
                    (element, _) => root = element,
                },
                Event::Done => return Ok(root),
            }
        }
    }

    fn count(&mut self, element: &Element) {
        self.elements += 1;
        match element.name.as_str() {
            "tgroup" if self.open.iter().all(|open| open.name != "row") => {
                (self.rows, self.spanned_rows, self.table_depth) = (0, 0, self.open.len())
            }
            "row" if self.open.len() == self.table_depth + 2 => self.rows += 1,
            "entry" if self.open.len() == self.table_depth + 3 => {
                let more = element.attribute("morerows").and_then(|more| more.trim().parse().ok());
                self.spanned_rows = self.spanned_rows.max(self.rows.saturating_add(more.unwrap_or(0)));
            }
            _ => {}
        }
    }

    fn is_cut_before(&self, element: &Element) -> bool {
        if self.elements < CHUNK_ELEMENTS {
            return false;
        }
        let is_in = |name: &str| self.open.iter().any(|open| open.name == name);
        let is_boundary = if element.name == "row" {
            self.rows >= TABLE_ROWS
                && self.rows >= self.spanned_rows
                && element.attribute("of").is_none()
                && is_in("tbody")
        } else {
            // Another vocabulary may have no listings, but it can be cut between the children of its root.
            self.open.len() == 1
                || element.listing().is_some()
                || matches!(element.name.as_str(), "XRef" | "Entry")
        };
        // A listing is best set whole, so only sections and indexes are cut as soon as the chunk is large enough.
        let is_due = self.elements > LISTING_ELEMENTS
            || element.name == "row"
            || self.open.last().is_some_and(|parent| matches!(parent.name.as_str(), "Section" | "Index"));
        // A heading takes the page and the width of what it heads, so it stays in the chunk of that.
        let is_under_heading = self.open.last().is_some_and(|parent| {
            parent.name == "Section"
                && !parent.resumed
                && parent.elements().all(|child| child.role().is_none() && child.name != "table")
        });
        is_boundary
            && is_due
            && !is_under_heading
            && !is_in("row")
            && !self.open.iter().any(|open| open.has_text)
    }

    /// Closes the open elements, and opens copies of them for what follows.
    fn cut(&mut self) -> Option<Element> {
        (self.elements, self.rows, self.spanned_rows) = (0, 0, 0);
        let resumed = self.open.iter().map(resume).collect();
        let open = std::mem::replace(&mut self.open, resumed);
        let unfinished = open.into_iter().rev().map(|element| Element { unfinished: true, ..element });
        unfinished.reduce(|child, parent| parent.with_child(child))
    }
}

/// Copies an open element for the next chunk, with the children that its later ones depend on.
fn resume(element: &Element) -> Element {
    let needed = element.elements().filter_map(|child| match child.name.as_str() {
        "Name" | "Fact" | "colspec" | "spanspec" | "thead" => Some(child.clone()),
        // A selector may ask whether there is a picture.
        "Image" => Some(Element::new("Image")),
        _ => None,
    });
    let mut attributes = element.attributes.clone();
    if element.name == "tbody" {
        let rows = element.children_named("row");
        let position =
            rows.fold(element.rows_in_earlier_chunks(), |previous, row| row.position_after(previous));
        attributes.retain(|(name, _)| name != EARLIER_ROWS);
        attributes.push((EARLIER_ROWS.into(), position.to_string().into()));
    }
    Element {
        name: element.name.clone(),
        written: element.written.clone(),
        attributes,
        children: needed.map(Node::Element).collect(),
        has_text: false,
        required: None,
        line: element.line,
        number: element.number,
        resumed: true,
        unfinished: false,
    }
}
