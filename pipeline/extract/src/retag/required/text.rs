//! The text of some XML, in a form to search, with the way back from a match to its elements.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use galley_model::Text;
use galley_model::xml::REQUIRED_MARK;
use memchr::memmem;
use quick_xml::events::{BytesStart, Event};

/// Up to this many texts, one search for each is quicker than building an automaton for all.
const FEW_TEXTS: usize = 16;
/// The attributes by which Galley's vocabulary and other common ones name a picture's file.
const FILE_ATTRIBUTES: [&str; 4] = ["file", "fileref", "href", "src"];

#[derive(Default)]
pub struct XmlText {
    /// All character data, folded.
    pub text: String,
    pub runs: Vec<Run>,
    /// The elements, in document order.
    pub elements: Vec<Element>,
}

/// Text between two tags.
pub struct Run {
    /// The run's range in the folded text.
    pub folded: Range<usize>,
    /// The run's range in the XML.
    pub source: Range<usize>,
    pub element: Option<usize>,
}

pub struct Element {
    /// The range of the element's start tag in the XML.
    pub tag: Range<usize>,
    pub parent: Option<usize>,
    /// The required fact type that the element's own text prints.
    pub mark: Option<Text>,
    is_mark_written: bool,
}

/// The text in capitals and without white space, so that a restyled text still compares equal.
pub fn folded(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    fold_into(&mut folded, text);
    folded
}

fn fold_into(folded: &mut String, text: &str) {
    for c in text.chars().filter(|c| !c.is_whitespace()) {
        if c.is_ascii() { folded.push(c.to_ascii_uppercase()) } else { folded.extend(c.to_uppercase()) }
    }
}

/// For each of `texts`, the places in `within` where it starts.
pub fn occurrences(within: &str, texts: &[&str]) -> Vec<Vec<usize>> {
    let Some(all) = (texts.len() > FEW_TEXTS).then(|| AhoCorasick::new(texts).ok()).flatten() else {
        return texts.iter().map(|text| memmem::find_iter(within.as_bytes(), text).collect()).collect();
    };
    let mut starts = vec![Vec::new(); texts.len()];
    all.find_overlapping_iter(within)
        .for_each(|found| starts[found.pattern().as_usize()].push(found.start()));
    starts
}

impl XmlText {
    /// Reads a stylesheet's result, which is a UTF-8 fragment, as far as it is well-formed. Validation reports the
    /// rest.
    pub fn read(xml: &[u8]) -> Self {
        let (mut read, mut reader) = (Self::default(), quick_xml::Reader::from_reader(xml));
        let (mut open, mut mark) = (None, None);
        loop {
            let start = reader.buffer_position() as usize;
            let Ok(event) = reader.read_event() else { return read };
            let source = start..reader.buffer_position() as usize;
            match event {
                Event::Start(ref tag) | Event::Empty(ref tag) => {
                    let is_mark_written = mark.is_some();
                    read.elements.push(Element {
                        tag: source.clone(),
                        parent: open,
                        mark: mark.take(),
                        is_mark_written,
                    });
                    read.add_file(tag, source.start);
                    open =
                        if matches!(event, Event::Start(_)) { Some(read.elements.len() - 1) } else { open };
                }
                Event::End(_) => open = open.and_then(|at| read.elements[at].parent),
                Event::PI(it) if it.target() == REQUIRED_MARK => mark = Some(it.content().trim().into()),
                Event::Text(text) => read.add(&text, source, open),
                Event::CData(text) => read.add(&text, source, open),
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", &*name);
                    read.add(&quick_xml::escape::unescape(&reference).unwrap_or_default(), source, open)
                }
                Event::Eof => return read,
                _ => {}
            }
        }
    }

    fn add(&mut self, text: &str, source: Range<usize>, element: Option<usize>) {
        let start = self.text.len();
        fold_into(&mut self.text, text);
        match self.runs.last_mut() {
            Some(run) if run.source.end == source.start => {
                (run.folded.end, run.source.end) = (self.text.len(), source.end)
            }
            _ if start == self.text.len() => {}
            _ => self.runs.push(Run { folded: start..self.text.len(), source, element }),
        }
    }

    /// The file of the last element's picture, or the value of its barcode, counts as that element's text. A symbol has
    /// its meaning instead. The element's tag starts at `start`.
    fn add_file(&mut self, tag: &BytesStart, start: usize) {
        let names: &[&str] = match tag.name().as_ref() {
            "Symbol" => &[],
            "Barcode" => &["value"],
            _ => &FILE_ATTRIBUTES,
        };
        if !names.iter().any(|name| tag.attributes_raw().contains(name)) {
            return;
        }
        let Some(file) = names.iter().find_map(|name| tag.try_get_attribute(name).ok()?) else {
            return;
        };
        let at = start + 1 + tag.find(&*file.value).unwrap_or_default();
        let name = quick_xml::escape::unescape(&file.value).unwrap_or_default();
        self.add(&name, at..at + file.value.len(), Some(self.elements.len() - 1));
    }

    /// Marks the elements that hold a stretch of the folded text.
    pub fn mark(&mut self, stretch: Range<usize>, kind: &str) {
        let runs = &self.runs[self.runs.partition_point(|run| run.folded.end <= stretch.start)..];
        for element in
            runs.iter().take_while(|run| run.folded.start < stretch.end).filter_map(|run| run.element)
        {
            self.elements[element].mark.get_or_insert_with(|| kind.into());
        }
    }

    /// The XML that was read, with the marks that it did not have.
    pub fn with_marks(&self, xml: &[u8]) -> Vec<u8> {
        let (mut marked, mut done) = (Vec::with_capacity(xml.len() + 64), 0);
        for element in self.elements.iter().filter(|element| !element.is_mark_written) {
            let Some(kind) = &element.mark else { continue };
            marked.extend_from_slice(&xml[done..element.tag.start]);
            ["<?", REQUIRED_MARK, " ", kind, "?>"]
                .iter()
                .for_each(|piece| marked.extend_from_slice(piece.as_bytes()));
            done = element.tag.start;
        }
        marked.extend_from_slice(&xml[done..]);
        marked
    }
}

impl Element {
    /// The values of some attributes, as they are written in `xml`.
    pub fn attributes<const N: usize>(&self, xml: &[u8], names: [&str; N]) -> [Option<Text>; N] {
        let content = std::str::from_utf8(&xml[self.tag.start + 1..self.tag.end - 1])
            .unwrap_or_default()
            .trim_end_matches('/');
        let tag =
            BytesStart::from_content(content, content.find(char::is_whitespace).unwrap_or(content.len()));
        names.map(|name| Some(Text::from(&*tag.try_get_attribute(name).ok()??.value)))
    }
}
