//! An XML file as a series of small trees, so that one product at a time is in memory.

use galley_model::{Diagnostic, Place, Text, limits, xml};
use galley_tabular::limits::ROW_BYTES;
use galley_xml::{ErrorKind, Event, Reader, Tag};

use super::html;
use super::texts::Localized;
use crate::Result;
use crate::disk_file::DiskFile;

/// The names of version 1.2 that 2005 has changed, other than `ARTICLE…` into `PRODUCT…`.
const RENAMED: [(&str, &str); 6] = [
    ("ART_ID_TO", "PROD_ID_TO"),
    ("INTERNATIONAL_AID", "INTERNATIONAL_PID"),
    ("SUPPLIER_AID", "SUPPLIER_PID"),
    ("MANUFACTURER_AID", "MANUFACTURER_PID"),
    ("ART_ID", "PROD_ID"),
    ("EAN", "INTERNATIONAL_PID"),
];

/// The elements whose text may be HTML.
const LONG_TEXTS: [&str; 4] =
    ["DESCRIPTION_LONG", "REMARKS", "GROUP_DESCRIPTION", "CLASSIFICATION_GROUP_DESCR"];

#[derive(Clone, Default)]
pub struct Element {
    /// The name as version 2005 spells it, and without a prefix, since real files disagree about the namespace.
    pub name: Text,
    pub line: u32,
    attributes: Vec<(Text, Text)>,
    pub text: Text,
    children: Vec<Element>,
}

impl Element {
    /// Makes an element that is in no file.
    pub fn new(name: &str, children: Vec<(&str, Localized)>) -> Self {
        let children = children.into_iter().map(|(name, Localized { language, text })| Self {
            attributes: language.iter().map(|it| ("lang".into(), it.as_str().into())).collect(),
            text,
            ..Self::new(name, Vec::new())
        });
        Self { name: name.into(), line: 1, children: children.collect(), ..Self::default() }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.trim())
    }

    /// Lists the children called `name` that are not empty.
    pub fn all<'e>(&'e self, name: &'e str) -> impl Iterator<Item = &'e Self> {
        self.children
            .iter()
            .filter(move |it| it.name == name && !(it.text.is_empty() && it.children.is_empty()))
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.children.iter()
    }

    pub fn child<'e>(&'e self, name: &'e str) -> Option<&'e Self> {
        self.all(name).next()
    }

    pub fn value<'e>(&'e self, name: &'e str) -> Option<&'e str> {
        self.child(name).map(|child| child.text.as_str())
    }

    /// Appends an element of HTML to the text, with its tags if the text may have them.
    fn append_html(&mut self, child: &Self, keeps_tags: bool) {
        if !keeps_tags {
            return html::push_plain(&mut self.text, &child.name, &child.text);
        }
        self.text.extend(["<", &child.name]);
        for (name, value) in &child.attributes {
            self.text.extend([" ", name, "=\"", &quick_xml::escape::escape(value.as_str()), "\""]);
        }
        self.text.extend([">", &child.text]);
        // A browser takes `</br>` for a second line break.
        if !child.name.eq_ignore_ascii_case("br") {
            self.text.extend(["</", &child.name, ">"]);
        }
    }

    fn normalize_text(&mut self) {
        let normalize_text = xml::storable(self.text.trim());
        if normalize_text != self.text {
            self.text = normalize_text.into();
        }
    }
}

pub struct Stream<'f> {
    file: &'f DiskFile,
    reader: Reader<'static>,
}

enum Step {
    Start(Element),
    End,
    Other,
    Finished,
}

impl<'f> Stream<'f> {
    pub fn open(file: &'f DiskFile) -> Result<Self> {
        Ok(Self { file, reader: Reader::new(file.open()?, &file.name).lenient() })
    }

    /// How many bytes have been read.
    pub fn position(&self) -> u64 {
        self.reader.offset()
    }

    /// Returns the next element, at any depth, with its attributes but without its content.
    pub fn next_start(&mut self) -> Result<Option<Element>> {
        let mut skipped = Text::default();
        loop {
            skipped.clear();
            match self.step(&mut skipped)? {
                Step::Start(element) => return Ok(Some(element)),
                Step::Finished => return Ok(None),
                Step::End | Step::Other => {}
            }
        }
    }

    /// Reads what is inside the element that `next_start` has just given.
    pub fn complete(&mut self, mut element: Element) -> Result<Element> {
        let (mut above, limit) = (Vec::new(), self.position() + ROW_BYTES as u64);
        loop {
            if self.position() > limit {
                return Err(self.too_large());
            }
            match self.step(&mut element.text)? {
                Step::Start(child) => above.push(std::mem::replace(&mut element, child)),
                Step::Other => {}
                Step::End | Step::Finished => {
                    let Some(parent) = above.pop() else { break };
                    let mut child = std::mem::replace(&mut element, parent);
                    if html::is_tag(&child.name) {
                        let is_long =
                            above.iter().chain([&element]).any(|it| LONG_TEXTS.contains(&it.name.as_str()));
                        element.append_html(&child, is_long);
                    } else {
                        child.normalize_text();
                        element.children.push(child);
                    }
                }
            }
        }
        element.normalize_text();
        Ok(element)
    }

    /// Reads one event, and appends any text to `text`.
    fn step(&mut self, text: &mut Text) -> Result<Step> {
        self.reader.advance().map_err(unreadable)?;
        match self.reader.event() {
            Event::Start(tag) => return Ok(Step::Start(element(tag, self.reader.line()))),
            Event::End(_) => return Ok(Step::End),
            Event::Eof => return Ok(Step::Finished),
            // Keeping the indentation would cost each element an allocation.
            Event::Text(piece)
                if text.is_empty() && piece.starts_with('\n') && !self.reader.is_escaped_text() =>
            {
                text.push_str(piece.trim_start());
            }
            Event::Text(piece) => text.push_str(piece),
            Event::UndeclaredEntity(name) => return Err(unreadable(self.reader.undeclared(name))),
            Event::Comment(_) | Event::Instruction { .. } | Event::EntityStart { .. } | Event::EntityEnd => {}
        }
        Ok(Step::Other)
    }

    fn too_large(&self) -> Diagnostic {
        let message = format!("one product, group or text has over {} MiB", ROW_BYTES >> 20);
        limits::exceeded(message, "look for an end tag that is missing")
            .at(Place::row(&self.file.name, self.reader.line()))
    }
}

fn element(tag: Tag, line: u32) -> Element {
    let name = tag.local_name();
    let name = match name.strip_prefix("ARTICLE") {
        Some(rest) => Text::from_iter(["PRODUCT", rest]),
        None => RENAMED.iter().find(|(old, _)| *old == name).map_or(name, |(_, new)| new).into(),
    };
    let attributes = tag.attributes().map(|(key, value)| {
        (key.split_once(':').map_or(key, |(_, local)| local).into(), xml::storable(value).into())
    });
    Element { name, line, attributes: attributes.collect(), ..Element::default() }
}

/// Gives an error of the XML reader the code that a load documents for it.
fn unreadable(error: galley_xml::Error) -> Diagnostic {
    match error.kind {
        ErrorKind::Io => error.into(),
        ErrorKind::Encoding => error.with_code("wrong-encoding"),
        ErrorKind::Limit | ErrorKind::ExpansionLimit => error.with_code("input-too-large"),
        _ => {
            let mut problem = error.with_code("invalid-bmecat");
            problem.message.insert_str(0, "the file is not well-formed XML: ");
            problem.remedy =
                "check that the file arrived whole, or ask its supplier for a new one".to_owned();
            problem
        }
    }
}
