//! Printable text with inline markup. Data only ever enters it as `Inline::Text`.

use crate::{NodeId, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tag {
    Italic,
    Bold,
    Subscript,
    Superscript,
    Paragraph,
    Bullets,
    Numbers,
    ListItem,
    /// Has no content.
    LineBreak,
    Header1,
    Header2,
    Header3,
    HeaderParentheses,
}

impl Tag {
    /// The tags whose content can leave a table's cells for the column title.
    pub const HEADERS: [Self; 4] = [Self::Header1, Self::Header2, Self::Header3, Self::HeaderParentheses];

    /// Its element name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Italic => "i",
            Self::Bold => "b",
            Self::Subscript => "sub",
            Self::Superscript => "sup",
            Self::Paragraph => "p",
            Self::Bullets => "ul",
            Self::Numbers => "ol",
            Self::ListItem => "li",
            Self::LineBreak => "br",
            Self::Header1 => "HDR1",
            Self::Header2 => "HDR2",
            Self::Header3 => "HDR3",
            Self::HeaderParentheses => "HDRP",
        }
    }

    /// Whether it starts a new line.
    pub fn is_block(self) -> bool {
        matches!(self, Self::Paragraph | Self::Bullets | Self::Numbers | Self::ListItem | Self::LineBreak)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Inline {
    Text(Text),
    Tagged(Tag, RichText),
    /// A listing's name. The typesetter adds its page number.
    Link(NodeId, Text),
}

/// Neighbouring pieces of text are always merged and never empty, so equal print is an equal value.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RichText(Vec<Inline>);

impl RichText {
    pub fn inlines(&self) -> &[Inline] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push_str(&mut self, text: &str) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some(Inline::Text(last)) => last.push_str(text),
            _ => self.0.push(Inline::Text(text.into())),
        }
    }

    /// Adds a piece. Markup around nothing is dropped.
    pub fn push(&mut self, inline: Inline) {
        match (self.0.last_mut(), inline) {
            (Some(Inline::Text(last)), Inline::Text(text)) => last.push_str(&text),
            (_, Inline::Text(text)) if text.is_empty() => {}
            (_, Inline::Tagged(tag, content)) if content.is_empty() && tag != Tag::LineBreak => {}
            (_, inline) => self.0.push(inline),
        }
    }

    pub fn append(&mut self, other: Self) {
        if self.is_empty() {
            *self = other;
        } else {
            other.into_iter().for_each(|inline| self.push(inline));
        }
    }

    /// The characters alone, with a space where a line would break.
    pub fn plain(&self) -> String {
        let mut plain = String::new();
        self.write_plain(&mut plain, &mut false);
        plain
    }

    fn write_plain(&self, plain: &mut String, line_ended: &mut bool) {
        for inline in &self.0 {
            match inline {
                Inline::Text(text) | Inline::Link(_, text) => {
                    if std::mem::take(line_ended) && !plain.is_empty() {
                        plain.push(' ');
                    }
                    plain.push_str(text);
                }
                Inline::Tagged(tag, content) => {
                    *line_ended |= tag.is_block();
                    content.write_plain(plain, line_ended);
                    *line_ended |= tag.is_block();
                }
            }
        }
    }
}

impl From<&str> for RichText {
    fn from(text: &str) -> Self {
        let mut rich = Self::default();
        rich.push_str(text);
        rich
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
