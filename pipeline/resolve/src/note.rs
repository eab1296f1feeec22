//! Resolves footnotes.
//!
//! A note leaves a placeholder in its line, and the paginator numbers it once it knows the page. A table also gets its
//! notes as lettered paragraphs, which flow sets under it if it is short enough to stay in one piece. A note within an
//! opener is lettered here. Equal notes share a mark.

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
    /// The notes of the outermost table or opener that is being resolved.
    own: Option<OwnNotes>,
}

struct OwnNotes {
    style: Arc<Style>,
    /// Whether they may still go to the foot of the page.
    may_move: bool,
    /// The number of each note so far, from 1.
    numbers: FxHashMap<NoteId, usize>,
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
            self.collect_notes(&style, true, |resolver| container = resolver.container(table, style.clone()));
        container.children.extend(notes);
        StyledNode::Container(container)
    }

    /// Does `work`, and gives the notes that it calls. They are lettered, and do not go to the foot of the page.
    pub(super) fn with_own_notes(
        &mut self,
        style: &Arc<Style>,
        work: impl FnOnce(&mut Self),
    ) -> Vec<StyledNode> {
        self.collect_notes(style, false, work)
    }

    fn collect_notes(
        &mut self,
        style: &Arc<Style>,
        may_move: bool,
        work: impl FnOnce(&mut Self),
    ) -> Vec<StyledNode> {
        if self.notes.own.is_some() {
            work(self);
            return Vec::new();
        }
        self.notes.own = Some(OwnNotes {
            style: style.clone(),
            may_move,
            numbers: FxHashMap::default(),
            nodes: Vec::new(),
        });
        work(self);
        self.notes.own.take().map(|notes| notes.nodes).unwrap_or_default()
    }

    /// Adds the mark of a note to the text of the style `outer`, and keeps the note.
    pub(super) fn note(&mut self, element: &'c Element, outer: &Style, into: &mut Collector) {
        // A note does not take the look of the text that calls it, since others may call it too.
        let page_style = self.engine.cascade.on_page(outer.page, "Note");
        let Some(text) = self.note_text(element, &page_style) else { return };
        let mut content = String::new();
        write_content(element, &mut content);
        let id = NoteId(Fingerprint::of_bytes(content.as_bytes()).0 as u64);
        let mark_style = self.engine.cascade.part(outer, "NoteMark");
        let raised = TextStyle { rise: outer.text.rise + outer.ems(34), ..mark_style.text };
        let mark_style = Arc::new(mark_style.with_text(raised));
        into.text.trim_spaces();
        match self.own_note(element, id) {
            Some(mark) if self.notes.own.as_ref().is_some_and(|own| !own.may_move) => {
                let wrap = into.text.wrap.replace(Wrap::Never);
                into.text.push(&mark, &mark_style);
                into.text.wrap = wrap;
            }
            _ => {
                self.notes.for_pages.push(StyledNode::Note(id, Box::new(text)));
                into.text.push_placeholder(Placeholder::NoteMark(id), &mark_style);
            }
        }
    }

    fn note_text(&mut self, element: &'c Element, style: &Arc<Style>) -> Option<StyledParagraph> {
        let mut collector = Collector::one_line(style.clone());
        self.content(element, style, &mut collector);
        (!collector.text.is_empty()).then(|| StyledParagraph::new(collector.text, style))
    }

    /// Adds a note to those of the table or opener around it, if there is one, and gives its mark there.
    fn own_note(&mut self, element: &'c Element, id: NoteId) -> Option<String> {
        let own = self.notes.own.as_mut()?;
        let next = own.numbers.len() + 1;
        let number = *own.numbers.entry(id).or_insert(next);
        if number == next {
            let style = self.engine.cascade.part(&own.style, "Note");
            let text = StyledNode::Paragraph(self.note_text(element, &style)?);
            let bullet = Some(Box::new(RichText::new(&note_letter(number), &style)));
            let note =
                StyledContainer { bullet, ..StyledContainer::new(BlockRole::Note(id), style, vec![text]) };
            self.notes.own.as_mut()?.nodes.push(StyledNode::Container(note));
        }
        Some(note_letter(number))
    }
}

/// The mark of the note that has this number, from 1, among those of a table or an opener.
pub fn note_letter(number: usize) -> String {
    format!("{})", Numerals::LowerLetters.marker(number as i32).trim_end_matches('.'))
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
