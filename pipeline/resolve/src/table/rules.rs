//! Decides which of a table's rules print.
//!
//! The CALS attributes `frame`, `rowsep` and `colsep` say whether a rule prints. Where they are silent the page style
//! says so, and where that is silent too, the kind of table does. The style always gives the thickness and the color.

use galley_catalog::Element;
use galley_dtd::Cell;
use galley_frame::geometry::Cp;
use galley_style::Style;

use super::grid::PlacedPart;
use super::{OpenRow, OpenTable, inherited, is_on};
use crate::{Border, Rule};

/// The usual thickness of the rules between cells.
const HAIRLINE: Cp = 25;
/// The usual thickness of the rules around the table and under its head.
const BORDER: Cp = 50;

/// Makes a rule in the color of `style`. `asked` is what the XML says, and `styled` the thickness that the style gives.
fn rule(asked: Option<bool>, styled: Option<Cp>, is_usual: bool, usual: Cp, style: &Style) -> Option<Rule> {
    let prints = asked.or(styled.map(|thickness| thickness > 0)).unwrap_or(is_usual);
    prints.then(|| Rule { thickness: styled.filter(|it| *it > 0).unwrap_or(usual), color: style.rule_color })
}

impl Rule {
    pub fn hairline(style: &Style) -> Self {
        Self { thickness: HAIRLINE, color: style.rule_color }
    }
}

impl OpenTable<'_> {
    pub(super) fn border(&self, style: &Style, head: &[PlacedPart]) -> Border {
        let last_of_head = head.iter().flat_map(|part| &part.rows).next_back().map(|row| row.element);
        let has_head = self.head_columns.map_or(last_of_head.is_some(), |columns| columns > 0);
        let frame = self.table.attribute("frame").map(str::trim_ascii);
        let (rules, is_text) = (style.table_rules, self.table.is_text_table());
        let edge = |names: &[&str], styled, is_usual| {
            rule(frame.map(|frame| frame == "all" || names.contains(&frame)), styled, is_usual, BORDER, style)
        };
        let rowsep = inherited("rowsep", &[last_of_head, Some(self.tgroup), Some(self.table)]).map(is_on);
        let head = &self.head_style;
        Border {
            top: edge(&["top", "topbot"], rules.top, is_text || !has_head),
            bottom: edge(&["bottom", "topbot"], rules.bottom, true),
            sides: edge(&["sides"], rules.sides, is_text),
            under_head: rule(rowsep, head.table_rules.head, head.own.background.is_none(), BORDER, head),
        }
    }

    /// The rule under a row, or under one `entry` of it.
    pub(super) fn rule_below(
        &self,
        row: &OpenRow,
        entry: Option<&Element>,
        colspec: Option<&Element>,
        style: &Style,
    ) -> Option<Rule> {
        let around = [entry, Some(row.element), colspec, Some(self.tgroup), Some(self.table)];
        let asked = inherited("rowsep", &around).map(is_on);
        // Within a head that has a color, only the head of a group of columns has a rule.
        let is_colored_head = row.part.name == "thead" && self.head_style.own.background.is_some();
        if asked.is_none() && entry.is_none() && is_colored_head {
            return None;
        }
        rule(asked, style.table_rules.rows, true, HAIRLINE, style)
    }

    /// The rule under the head of a group of columns. It shows which columns those are, so it prints without the rules
    /// between rows too.
    pub(super) fn group_rule(&self, row: &OpenRow, entry: &Element, style: &Style) -> Option<Rule> {
        let asked = inherited("rowsep", &[entry, row.element, self.tgroup, self.table].map(Some)).map(is_on);
        rule(asked, style.table_rules.rows.filter(|thickness| *thickness > 0), true, HAIRLINE, style)
    }

    pub(super) fn rule_after(&self, entry: &Element, place: Cell, style: &Style) -> Option<Rule> {
        let around = [Some(entry), self.colspecs[place.column], Some(self.tgroup), Some(self.table)];
        // Where several products share a row, as they do in a transposed table, a rule separates each from the next.
        let ends_product = matches!(self.role(0), Some("number" | "picture"))
            && self.role(place.column + place.columns) == self.role(0);
        let is_usual = ends_product || self.head_columns.is_some() || self.table.is_text_table();
        rule(inherited("colsep", &around).map(is_on), style.table_rules.columns, is_usual, HAIRLINE, style)
    }
}
