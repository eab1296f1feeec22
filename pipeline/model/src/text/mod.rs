//! Printable text with inline markup. Plain data enters as text, in which only line ends have a meaning.

mod numerals;
mod phrase;
mod plain;
mod tag;

use std::sync::Arc;

pub use numerals::Numerals;
pub use tag::{TableCell, Tag};

use crate::{Barcode, FactType, NodeId, Text};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Inline {
    Text(Text),
    Tagged(Tag, RichText),
    /// A link to a listing, with the listing's name. The typesetter adds its page number.
    Link(NodeId, Text),
    Symbol(Arc<Symbol>),
    Barcode(Box<Barcode>),
}

/// A picture that stands in the line for a fact's value.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol {
    /// The picture's path under images/.
    pub file: Text,
    pub kind: FactType,
    pub value: Text,
    /// What the picture means, in the language of the extraction.
    pub meaning: Text,
}

/// Text with markup, in a normal form, so that two values are equal if they print alike.
///
/// Neighbouring pieces of text are merged and never empty. A piece of text never holds a line end, since every kind
/// becomes `Tag::LineBreak`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RichText(Vec<Inline>);

/// Whether the character ends a line in some system. Word processors use the vertical tab.
pub fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\u{B}' | '\u{C}' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

impl RichText {
    /// Converts the plain text of a cell or a phrase, keeping its line breaks.
    pub fn from_plain(text: &str) -> Self {
        let mut rich = Self::default();
        rich.push_str(text);
        rich
    }

    pub fn inlines(&self) -> &[Inline] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds plain text, with its lines. The spaces next to the end of a line are dropped.
    pub fn push_str(&mut self, text: &str) {
        let mut rest = text;
        while let Some((line, after)) = rest.split_once(is_line_end) {
            self.push_within_line(line.trim_ascii_end());
            self.break_line();
            let after =
                after.strip_prefix('\n').filter(|_| rest[line.len()..].starts_with('\r')).unwrap_or(after);
            rest = after.trim_start_matches([' ', '\t']);
        }
        self.push_within_line(rest);
    }

    fn push_within_line(&mut self, text: &str) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some(Inline::Text(last)) => last.push_str(text),
            _ => self.0.push(Inline::Text(text.into())),
        }
    }

    /// Starts a new line. Several empty lines in a row become one, since they would only waste the page.
    pub fn break_line(&mut self) {
        use Inline::Tagged;
        if !matches!(self.0[..], [.., Tagged(Tag::LineBreak, _), Tagged(Tag::LineBreak, _)]) {
            self.0.push(Tagged(Tag::LineBreak, Self::default()));
        }
    }

    /// Adds a piece. Markup around nothing is dropped, except a table's cell, which keeps the others in place.
    pub fn push(&mut self, inline: Inline) {
        match inline {
            Inline::Text(text)
                if text.is_empty()
                    || matches!(self.0.last(), Some(Inline::Text(_)))
                    || text.contains(is_line_end) =>
            {
                self.push_str(&text)
            }
            Inline::Tagged(Tag::LineBreak, _) => self.break_line(),
            Inline::Tagged(tag, content) if content.is_empty() && !matches!(tag, Tag::Cell(_)) => {}
            inline => self.0.push(inline),
        }
    }

    pub fn append(&mut self, other: Self) {
        if self.is_empty() {
            *self = other;
        } else {
            other.into_iter().for_each(|inline| self.push(inline));
        }
    }

    /// The tagged pieces directly within it, such as the items of a list or the cells of a row.
    pub fn elements(&self) -> impl Iterator<Item = (Tag, &Self)> {
        self.0.iter().filter_map(|inline| match inline {
            Inline::Tagged(tag, content) => Some((*tag, content)),
            _ => None,
        })
    }
}

impl From<&str> for RichText {
    fn from(text: &str) -> Self {
        Self::from_plain(text)
    }
}

impl FromIterator<Inline> for RichText {
    fn from_iter<I: IntoIterator<Item = Inline>>(inlines: I) -> Self {
        let mut rich = Self::default();
        inlines.into_iter().for_each(|inline| rich.push(inline));
        rich
    }
}

impl IntoIterator for RichText {
    type Item = Inline;
    type IntoIter = std::vec::IntoIter<Inline>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_is_a_line_break() {
        for end in ["\n", "\r\n", "\r", "\u{B}", "\u{C}", "\u{85}", "\u{2028}", "\u{2029}", " \n\t "] {
            let text = RichText::from_plain(&format!("one{end}two"));
            let line_break = Inline::Tagged(Tag::LineBreak, RichText::default());
            assert_eq!(text.inlines(), [Inline::Text("one".into()), line_break, Inline::Text("two".into())]);
            assert_eq!((text.plain().as_str(), text.plain_lines().as_str()), ("one two", "one\ntwo"));
        }
    }

    #[test]
    fn one_empty_line_stays() {
        assert_eq!(RichText::from_plain("a\r\n\r\nb\n \n\n\nc").plain_lines(), "a\n\nb\n\nc");
    }
}
