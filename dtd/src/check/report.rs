//! The reader of the document, which also knows where each problem is.

use std::io::Read;

use galley_model::{Diagnostic, Diagnostics, ItemId, Place, Text};
use quick_xml::errors::{Error, IllFormedError};
use quick_xml::events::Event;

use super::source::{Position, Source};
use super::tag::Tag;
use crate::{MOST_REPORTS, ill_formed, syntax};

/// What the nearest elements that have an `item` or an `id` are called.
#[derive(Clone, Default)]
struct Label {
    item: Option<Text>,
    id: Option<Text>,
}

/// A place in the document, kept for a problem that shows only later.
pub struct Spot {
    pub position: Position,
    label: Label,
}

pub struct Document<'a> {
    reader: quick_xml::Reader<Source<'a>>,
    file: &'a str,
    /// Each with the depth of its element.
    labels: Vec<(usize, Label)>,
    problems: Vec<Diagnostic>,
}

impl<'a> Document<'a> {
    pub fn new(text: Box<dyn Read + 'a>, file: &'a str) -> Self {
        let mut reader = quick_xml::Reader::from_reader(Source::new(text));
        reader.config_mut().check_comments = true;
        Self { reader, file, labels: Vec::new(), problems: Vec::new() }
    }

    pub fn source(&mut self) -> &mut Source<'a> {
        self.reader.get_mut()
    }

    #[inline]
    pub fn next<'b>(&mut self, buffer: &'b mut Vec<u8>) -> Result<Event<'b>, Diagnostic> {
        buffer.clear();
        self.source().begin_event();
        self.reader.read_event_into(buffer).map_err(|error| self.explain(&error))
    }

    #[cold]
    fn explain(&mut self, error: &Error) -> Diagnostic {
        let source = self.reader.get_mut();
        match error {
            Error::Io(error) => {
                source.refusal.take().unwrap_or_else(|| Diagnostic::io("read", self.file, error))
            }
            Error::Encoding(_) => {
                source.skip(
                    std::str::from_utf8(source.event()).map_or_else(|error| error.valid_up_to(), |_| 0),
                );
                ill_formed(
                    "this is not UTF-8",
                    "save the file as UTF-8, or name its encoding in the XML declaration",
                )
            }
            other => misread(other),
        }
    }

    /// Notes what the element that starts at `depth` is called.
    pub fn enter(&mut self, depth: usize, tag: &Tag) {
        let (item, id) = (tag.get("item"), tag.id());
        if item.is_some() || id.is_some() {
            let outer_item = || self.labels.last().and_then(|(_, outer)| outer.item.clone());
            let label = Label { item: item.map(Text::from).or_else(outer_item), id: id.map(Text::from) };
            self.labels.push((depth, label));
        }
    }

    pub fn leave(&mut self, depth: usize) {
        self.labels.pop_if(|(own, _)| *own == depth);
    }

    pub fn spot(&mut self) -> Spot {
        let label = self.labels.last().map(|(_, label)| label.clone()).unwrap_or_default();
        Spot { position: self.source().position(), label }
    }

    pub fn place(&self, Position { line, column }: Position) -> Place {
        Place { column: Some(column), ..Place::row(self.file, line) }
    }

    /// Reports a problem with the current event.
    #[cold]
    pub fn report(&mut self, problem: Diagnostic) {
        let spot = self.spot();
        self.report_at(spot, problem);
    }

    pub fn report_at(&mut self, Spot { position, label }: Spot, problem: Diagnostic) {
        let mut problem = problem.at(Place { item: label.item.map(ItemId::new), ..self.place(position) });
        if let (None, Some(id)) = (&problem.place.item, label.id)
            && !problem.message.contains(&format!("`{id}`"))
        {
            problem.message += &format!(" (within `{id:.80}`)");
        }
        self.keep(problem);
    }

    /// Keeps a problem that has its place.
    pub fn keep(&mut self, problem: Diagnostic) {
        if !self.is_full() {
            self.problems.push(problem);
        }
    }

    /// Whether there are more problems than will be reported.
    pub fn is_full(&self) -> bool {
        self.problems.len() > MOST_REPORTS
    }

    pub fn into_problems(mut self) -> Diagnostics {
        if self.is_full() {
            let message = format!("checking stopped after {MOST_REPORTS} problems in this file");
            let last = Diagnostic::error("xml-too-many-problems", message, "mend those, and run again");
            self.problems[MOST_REPORTS] = last.at(Place::file(self.file));
        }
        self.problems.into_iter().collect()
    }
}

/// An error of the XML reader, in Galley's words.
pub fn misread(error: &Error) -> Diagnostic {
    match error {
        Error::IllFormed(IllFormedError::UnclosedReference) => syntax::bare_ampersand(),
        Error::IllFormed(IllFormedError::MismatchedEndTag { expected, found }) => ill_formed(
            format!("</{found:.80}> stands where </{expected:.80}> is due"),
            "end each element inside the one that holds it",
        ),
        Error::IllFormed(fault) => ill_formed(format!("{:.200}", fault.to_string()), "correct the markup"),
        Error::Syntax(fault) => {
            ill_formed(fault.to_string(), "correct the markup; the file may be cut short")
        }
        other => ill_formed(other.to_string(), "correct the markup"),
    }
}
