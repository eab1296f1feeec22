//! The part of the styled tree that is a table.

use std::sync::Arc;

use galley_catalog::Element;
use galley_frame::color::Color;
use galley_frame::geometry::Cp;
use galley_model::Text;
use galley_style::{Align, Style, VerticalAlign};

use super::StyledNode;

/// One `tgroup` of a CALS table.
pub struct StyledTable {
    pub style: Arc<Style>,
    pub format: TableFormat,
    pub columns: Vec<ColumnFormat>,
    pub head: Vec<Row<StyledCell>>,
    pub body: Vec<Row<StyledCell>>,
}

#[derive(Clone)]
pub struct TableFormat {
    pub border: Border,
    /// Whether it asks to go across all the columns of the page.
    pub is_page_wide: bool,
    /// Whether it is part of a text, and lists no products.
    pub is_text: bool,
    /// If its rows print as columns, the number of its first columns that then make the head.
    pub head_columns: Option<usize>,
    /// The id of the item that it belongs to, for diagnostics.
    pub item: Option<Text>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Rule {
    pub thickness: Cp,
    pub color: Color,
}

/// The rules around a table and under its head.
#[derive(Clone, Copy, Default)]
pub struct Border {
    pub top: Option<Rule>,
    pub bottom: Option<Rule>,
    pub sides: Option<Rule>,
    pub under_head: Option<Rule>,
}

/// What a `colspec` asks for.
#[derive(Clone, Copy, Default)]
pub struct ColumnFormat {
    /// The fixed part of `colwidth`.
    pub fixed: Cp,
    /// The proportional part of `colwidth`, in thousandths of a share of the remaining width.
    pub shares: i32,
    /// The percentage in `colwidth`, in thousandths of the table's width.
    pub part: i32,
    /// Whether it is one of the columns of a matrix that have the variants.
    pub holds_variants: bool,
    /// In a transposed table, the background of the row that it becomes.
    pub background: Option<Color>,
    /// `charoff`: the percentage of the column that lies before the character that its cells line up on.
    pub point_at: Option<i32>,
}

/// A table row. Shaping changes its cells and nothing else.
#[derive(Clone)]
pub struct Row<C> {
    pub cells: Vec<C>,
    pub background: Option<Color>,
    /// The rule under the slots that no cell covers.
    pub rule: Option<Rule>,
    pub kind: RowKind,
}

#[derive(Clone)]
pub enum RowKind {
    Plain,
    /// A note on the row before, which it stays under.
    Note,
    /// A heading that stays with the row after. This name is repeated where its rows continue in another column.
    Subhead(Arc<Element>),
}

pub struct StyledCell {
    pub format: CellFormat,
    /// The alignment that the table gives, which wins over that of the cell's paragraphs.
    pub align: Option<CellAlign>,
    /// The id of the item that it belongs to.
    pub item: Option<Text>,
    pub children: Vec<StyledNode>,
}

#[derive(Clone)]
pub struct CellFormat {
    pub place: galley_dtd::Cell,
    pub padding: Cp,
    pub background: Option<Color>,
    pub vertical_align: VerticalAlign,
    /// Where its packages stand if it is wider than they are.
    pub packages_align: Align,
    pub rule_below: Option<Rule>,
    pub rule_after: Option<Rule>,
    pub kind: CellKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CellKind {
    Plain,
    /// It holds its product's number.
    Number,
    /// It is the head of the columns whose own heads stand under it.
    GroupHead,
    /// It is a note on the row before. Its text starts after this many columns, which hold that row's number.
    Note {
        skipped_columns: usize,
    },
}

#[derive(Clone, Copy)]
pub enum CellAlign {
    Text(Align),
    /// The cells of the column line up on this character, such as a decimal point.
    OnCharacter(char),
}
