//! The part of the styled tree that is a table.

use std::sync::Arc;

use galley_catalog::Element;
use galley_model::Text;

use super::StyledNode;
use crate::color::Color;
use crate::geometry::Cp;
use crate::style::{Align, Style, VerticalAlign};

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
    /// The id of the item that it belongs to, for diagnostics.
    pub item: Option<Text>,
}

/// The edges of a table that have a rule.
#[derive(Clone, Copy)]
pub struct Border {
    pub top: bool,
    pub bottom: bool,
    pub sides: bool,
}

/// What a `colspec` asks for.
#[derive(Clone, Copy, Default)]
pub struct ColumnFormat {
    /// The fixed part of `colwidth`.
    pub fixed: Cp,
    /// The proportional part of `colwidth`, in thousandths of a share of the remaining width.
    pub shares: i32,
    /// `charoff`: the percentage of the column that lies before the character that its cells line up on.
    pub point_at: Option<i32>,
}

/// A table row. Shaping changes its cells and nothing else.
#[derive(Clone)]
pub struct Row<C> {
    pub cells: Vec<C>,
    pub background: Option<Color>,
    pub has_rule: bool,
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
    pub rule_below: bool,
    pub rule_after: bool,
    /// Whether it holds its product's number.
    pub is_number: bool,
}

#[derive(Clone, Copy)]
pub enum CellAlign {
    Text(Align),
    /// The cells of the column line up on this character, such as a decimal point.
    OnCharacter(char),
}
