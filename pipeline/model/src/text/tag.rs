//! The kinds of markup that printable text can have.

use compact_str::ToCompactString;

use super::Numerals;
use crate::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tag {
    Italic,
    Bold,
    Subscript,
    Superscript,
    Paragraph,
    Bullets,
    Numbers(Numerals),
    /// A list item. It carries its number only if that does not follow from the item before, or is not 1 for the first.
    ListItem(Option<i32>),
    /// A line break, which has no content.
    LineBreak,
    /// A footnote, which holds no other.
    Note,
    /// A table, which holds an optional `Caption`, an optional `TableHead` and a `TableBody`. Its cells fill the grid
    /// exactly.
    Table {
        columns: u16,
    },
    Caption,
    /// The rows of a table's head. No cell spans from them into the body.
    TableHead,
    TableBody,
    /// A row, which holds the cells that start in it. There is at least one.
    Row,
    Cell(TableCell),
    Header1,
    Header2,
    Header3,
    HeaderParentheses,
}

/// Where a cell lies in its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TableCell {
    /// The cell's first column, counted from 0.
    pub column: u16,
    /// How many columns and rows it covers.
    pub columns: u16,
    pub rows: u16,
    /// Whether it is in the table's head.
    pub is_title: bool,
}

impl Tag {
    /// The tags whose content can leave a table's cells for the column title.
    pub const HEADERS: [Self; 4] = [Self::Header1, Self::Header2, Self::Header3, Self::HeaderParentheses];

    /// Returns the tag's element name in HTML or, for a note and the `HEADERS`, in templates.
    pub fn name(self) -> &'static str {
        match self {
            Self::Italic => "i",
            Self::Bold => "b",
            Self::Subscript => "sub",
            Self::Superscript => "sup",
            Self::Paragraph => "p",
            Self::Bullets => "ul",
            Self::Numbers(_) => "ol",
            Self::ListItem(_) => "li",
            Self::LineBreak => "br",
            Self::Note => "note",
            Self::Table { .. } => "table",
            Self::Caption => "caption",
            Self::TableHead => "thead",
            Self::TableBody => "tbody",
            Self::Row => "tr",
            Self::Cell(TableCell { is_title: true, .. }) => "th",
            Self::Cell(_) => "td",
            Self::Header1 => "HDR1",
            Self::Header2 => "HDR2",
            Self::Header3 => "HDR3",
            Self::HeaderParentheses => "HDRP",
        }
    }

    /// Returns the tag's attributes in HTML. No value needs escaping.
    pub fn attributes(self) -> impl Iterator<Item = (&'static str, Text)> {
        let span = |name, count: u16| (count > 1).then(|| (name, count.to_compact_string()));
        let attributes = match self {
            Self::Numbers(Numerals::Decimal) => [None, None],
            Self::Numbers(numerals) => [Some(("type", numerals.html_type().into())), None],
            Self::ListItem(Some(number)) => [Some(("value", number.to_compact_string())), None],
            Self::Cell(cell) => [span("colspan", cell.columns), span("rowspan", cell.rows)],
            _ => [None, None],
        };
        attributes.into_iter().flatten()
    }

    /// Whether it starts a new line.
    pub fn is_block(self) -> bool {
        !matches!(self, Self::Italic | Self::Bold | Self::Subscript | Self::Superscript | Self::Note)
            && !Self::HEADERS.contains(&self)
    }
}
