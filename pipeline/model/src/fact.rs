//! Facts, which are an item's attributes. A fact has a type such as `mp`, and named parts such as `low` and `high`.

use smallvec::SmallVec;

use crate::settings::Languages;
use crate::{FactType, PartName, Text, is_stale};

/// One part of a fact in one language, as the store holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FactValue<'a> {
    pub kind: &'a str,
    pub seq: u32,
    pub part: &'a str,
    /// The language tag, which is empty for a value that names no language.
    pub language: &'a str,
    pub value: &'a str,
    /// The text that this value was translated from. It is empty if that is not known.
    pub source: &'a str,
}

impl<'a> FactValue<'a> {
    /// Finds the present default-language text of this value's fact and part in `values`, which may hold other facts
    /// too.
    pub fn current_source(&self, values: &[Self], languages: &Languages) -> Option<&'a str> {
        let alike = values.iter().filter(|it| (it.kind, it.seq, it.part) == (self.kind, self.seq, self.part));
        languages.source(alike.map(|it| (it.language, it.value)))
    }

    /// Whether this value translates a text that has changed since.
    pub fn is_stale(&self, values: &[Self], languages: &Languages) -> bool {
        !self.source.is_empty()
            && !languages.is_source(self.language)
            && is_stale(self.source, self.current_source(values, languages))
    }
}

/// What the data files say about a fact type: its label and its parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FactInfo {
    pub kind: FactType,
    /// The header as typed, without part, number and language: `Pack Size` for `pack_size`.
    pub label: String,
    /// The type's parts, in the order of their columns.
    pub parts: Vec<PartName>,
    /// The parts in which a load has found codes that look like decimal numbers.
    pub code_parts: Vec<PartName>,
    /// The parts whose column is hidden in a workbook.
    pub hidden_parts: Vec<PartName>,
}

impl FactInfo {
    pub fn new(kind: FactType, label: String) -> Self {
        Self { kind, label, parts: Vec::new(), code_parts: Vec::new(), hidden_parts: Vec::new() }
    }
}

/// A fact in the language of one extraction. No part is empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    pub kind: FactType,
    pub seq: u32,
    pub parts: SmallVec<[(PartName, Text); 2]>,
    /// Whether the text was typed for one language, so that its decimal marks print unchanged.
    pub is_verbatim: bool,
    /// The part `value` in all its languages, starting with the default one. It is kept only for a type whose values
    /// choose a symbol or a style, which has to be the same in every edition.
    pub translations: Box<[Text]>,
}

impl Fact {
    /// A value that starts with this is HTML, even if its type has no `markup`.
    pub const HTML_START: &str = "<html>";

    pub fn is_html(value: &str) -> bool {
        value.starts_with(Self::HTML_START)
    }

    pub fn new<'a>(kind: &str, seq: u32, parts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let parts = parts.into_iter().map(|(part, text)| (part.into(), text.into())).collect();
        Self { kind: kind.into(), seq, parts, is_verbatim: false, translations: Box::default() }
    }

    pub fn part(&self, name: &str) -> Option<&str> {
        self.parts.iter().find(|(part, _)| part == name).map(|(_, text)| text.as_str())
    }

    pub fn value(&self) -> Option<&str> {
        self.part(PartName::VALUE.as_str())
    }

    /// The type and number of the fact that this one belongs to. `description` means `description#1`.
    pub fn about(&self) -> Option<(&str, u32)> {
        let about = self.part(PartName::ABOUT.as_str())?;
        match about.split_once('#') {
            Some((kind, seq)) => Some((kind.trim(), seq.trim().parse().ok()?)),
            None => Some((about, 1)),
        }
    }

    /// The parts that say something to a reader: all but `about`.
    pub fn content(&self) -> impl Iterator<Item = &(PartName, Text)> {
        self.parts.iter().filter(|(part, _)| *part != PartName::ABOUT)
    }
}
