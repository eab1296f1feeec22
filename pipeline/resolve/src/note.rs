//! Resolves footnotes.
//!
//! A note within a table or an opener is lettered here, and its text becomes a paragraph under that. Any other note leaves a
//! placeholder in its line, and the paginator numbers it once it knows the page. Equal notes share a mark.

use std::sync::Arc;

use galley_catalog::Element;
use galley_frame::{NoteId, TextStyle};
use galley_model::{Fingerprint, Numerals};
use galley_style::Style;
use rustc_hash::FxHashMap;

use super::{
    BlockRole, Collector, Placeholder, Resolver, RichText, StyledContainer, StyledNode, StyledParagraph, Wrap,
};

#[derive(Default)]
pub struct Notes {
    /// The notes of the chunk that go to the foot of a page.
    for_pages: Vec<StyledNode>,
    /// The notes of the outermost table that is being resolved.
    table: Option<TableNotes>,
}

struct TableNotes {
    style: Arc<Style>,
    /// The number of each note so far, from 1.
    numbers: FxHashMap<NoteId, i32>,
    nodes: Vec<StyledNode>,
}

impl Notes {
    pub fn put_before(mut self, nodes: Vec<StyledNode>) -> Vec<StyledNode> {
        if self.for_pages.is_empty() {
            return nodes;
        }
        self.for_pages.extend(nodes);
        self.for_pages
    }
}

impl<'c> Resolver<'c, '_> {
    pub(super) fn table_with_notes(&mut self, table: &'c Element, style: Arc<Style>) -> StyledNode {
        let mut container = StyledContainer::new(BlockRole::Table, style.clone(), Vec::new());
        let notes =
            self.with_own_notes(&style, |resolver| container = resolver.container(table, style.clone()));
        container.children.extend(notes);
        StyledNode::Container(container)
    }

    /// Does `work`, and gives the notes that it calls. They are lettered, and do not go to the foot of the page.
    pub(super) fn with_own_notes(
        &mut self,
        style: &Arc<Style>,
        work: impl FnOnce(&mut Self),
    ) -> Vec<StyledNode> {
        if self.notes.table.is_some() {
            work(self);
            return Vec::new();
        }
        self.notes.table =
            Some(TableNotes { style: style.clone(), numbers: FxHashMap::default(), nodes: Vec::new() });
        work(self);
        self.notes.table.take().map(|notes| notes.nodes).unwrap_or_default()
    }

    /// Adds the mark of a note to the text of the style `outer`, and keeps the note.
    pub(super) fn note(&mut self, element: &'c Element, outer: &Style, into: &mut Collector) {
        // A note does not take the look of the text that calls it, since others may call it too.
        let style = match &self.notes.table {
            Some(table) => self.engine.cascade.part(&table.style, "Note"),
            None => self.engine.cascade.on_page(outer.page, "Note"),
        };
        let mut collector = Collector::one_line(style.clone());
        self.content(element, &style, &mut collector);
        if collector.text.is_empty() {
            return;
        }
        let mut content = String::new();
        write_content(element, &mut content);
        let id = NoteId(Fingerprint::of_bytes(content.as_bytes()).0 as u64);
        let text = StyledParagraph::new(collector.text, &style);
        let mark_style = self.engine.cascade.part(outer, "NoteMark");
        let raised = TextStyle { rise: outer.text.rise + outer.ems(34), ..mark_style.text };
        let mark_style = Arc::new(mark_style.with_text(raised));
        into.text.trim_spaces();
        let Some(table) = &mut self.notes.table else {
            self.notes.for_pages.push(StyledNode::Note(id, Box::new(text)));
            return into.text.push_placeholder(Placeholder::NoteMark(id), &mark_style);
        };
        let next = table.numbers.len() as i32 + 1;
        let number = *table.numbers.entry(id).or_insert(next);
        let letters = Numerals::LowerLetters.marker(number);
        let mark = format!("{})", letters.trim_end_matches('.'));
        if number == next {
            let bullet = Some(Box::new(RichText::new(&mark, &style)));
            let note = StyledContainer::new(BlockRole::Note, style, vec![StyledNode::Paragraph(text)]);
            table.nodes.push(StyledNode::Container(StyledContainer { bullet, ..note }));
        }
        let wrap = into.text.wrap.replace(Wrap::Never);
        into.text.push(&mark, &mark_style);
        into.text.wrap = wrap;
    }
}

/// Writes all by which two notes can differ: their text, their markup, and the targets of their links.
fn write_content(element: &Element, out: &mut String) {
    out.extend(["\0", &element.name, "\0"]);
    out.extend(element.attributes.iter().flat_map(|(_, value)| [value.as_str(), "\0"]));
    for child in &element.children {
        match child {
            galley_catalog::Node::Text(text) => out.push_str(text),
            galley_catalog::Node::Element(inner) => write_content(inner, out),
        }
    }
    out.push('\0');
}
