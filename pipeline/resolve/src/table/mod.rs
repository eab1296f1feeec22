//! Resolves a CALS table: where its cells lie, and what they inherit from their rows and columns.
//!
//! `grid` places the entries, `cell` resolves each of them, and `rules` decides which lines are drawn. `matrix` finds
//! the prices that the cells of a matrix share. A transposed table keeps its rows and columns here, but its cells get
//! the styles of the places where they will print.

mod cell;
mod grid;
mod matrix;
mod rules;

use std::sync::Arc;

use galley_catalog::Element;
use galley_style::Style;

use super::{
    Collector, ColumnFormat, Resolver, Row, RowKind, StyledCell, StyledNode, StyledTable, TableFormat,
};
use grid::{PlacedPart, PlacedRow, PlacedTable};
use matrix::Matrix;
pub use matrix::SharedPrices;

/// A `tgroup` that is being resolved.
struct OpenTable<'c> {
    table: &'c Element,
    tgroup: &'c Element,
    colspecs: Vec<Option<&'c Element>>,
    columns: Vec<ColumnFormat>,
    head_style: Arc<Style>,
    body_style: Arc<Style>,
    /// If the table is transposed, the number of its first columns that print as its head.
    head_columns: Option<usize>,
    matrix: Option<Matrix<'c>>,
}

/// A row that is being resolved.
struct OpenRow<'c> {
    element: &'c Element,
    /// The `thead`, `tbody` or `tfoot`.
    part: &'c Element,
    style: Arc<Style>,
    kind: RowKind,
    /// The number of rows of its part that follow it.
    rows_after: usize,
    /// Whether the last plain row up to this one is the row of one product.
    follows_product: bool,
}

/// The attribute `name` of the first of `elements` that has it.
fn inherited<'e>(name: &str, elements: &[Option<&'e Element>]) -> Option<&'e str> {
    elements.iter().flatten().find_map(|element| element.attribute(name)).map(str::trim_ascii)
}

fn is_on(value: &str) -> bool {
    !value.trim_matches(['0', ' ']).is_empty()
}

/// The class of the row at this position, which counts from 1.
fn stripe(position: usize) -> &'static str {
    if position % 2 == 1 { "odd" } else { "even" }
}

impl OpenTable<'_> {
    fn role(&self, column: usize) -> Option<&str> {
        self.colspecs.get(column).copied()??.attribute("role")
    }

    fn number_column(&self) -> Option<usize> {
        (0..self.colspecs.len()).find(|column| self.role(*column) == Some("number"))
    }

    /// The number of first columns that say which product a row is about.
    fn naming_columns(&self) -> usize {
        let is_plain = self.colspecs[0].is_none_or(|first| first.attribute("align").is_none());
        let count = self.number_column().map_or(usize::from(is_plain), |number| number + 1);
        if count < self.colspecs.len() { count } else { 0 }
    }
}

impl<'c> Resolver<'c, '_> {
    /// Adds a `tgroup` to the nodes of its `table`. The prices that a matrix shares go before all of those.
    pub(super) fn table(
        &mut self,
        tgroup: &'c Element,
        table: &'c Element,
        style: Arc<Style>,
        into: &mut Collector,
    ) {
        let Some(PlacedTable { colspecs, columns, head, body }) = self.place_entries(tgroup) else { return };
        let [head_style, body_style] =
            [("thead", &head), ("tbody", &body)].map(|(name, parts)| match parts.first() {
                Some(part) => self.engine.cascade.of(&style, part.element),
                None => self.engine.cascade.part(&style, name),
            });
        let mut open = OpenTable {
            table,
            tgroup,
            colspecs,
            columns,
            head_style,
            body_style,
            head_columns: None,
            matrix: None,
        };
        if table.attribute("layout") == Some("transposed") {
            open.head_columns = Some(open.naming_columns());
        }
        let outer_row = self.row.take();
        into.end_paragraph();
        if table.attribute("role") == Some("matrix") {
            let (matrix, prices) = self.matrix(&open, &head, &body, &into.style);
            into.nodes.splice(..0, prices);
            open.matrix = Some(matrix);
        }
        let border = open.border(&style, &head);
        let [head, body] = [head, body].map(|parts| {
            parts.into_iter().flat_map(|part| self.rows(part, &style, &mut open)).collect::<Vec<_>>()
        });
        self.row = outer_row;
        let format = TableFormat {
            border,
            is_page_wide: table.attribute("pgwide").is_some_and(is_on),
            is_text: table.is_text_table(),
            head_columns: open.head_columns,
            item: self.scope.item.map(Into::into),
        };
        into.push(StyledNode::Table(Box::new(StyledTable {
            style,
            format,
            columns: open.columns,
            head,
            body,
        })));
    }

    fn rows(
        &mut self,
        part: PlacedPart<'c>,
        outer: &Style,
        open: &mut OpenTable<'c>,
    ) -> Vec<Row<StyledCell>> {
        let PlacedPart { element: part, rows } = part;
        let part_style = self.engine.cascade.of(outer, part);
        let (count, mut position, mut follows_product) = (rows.len(), part.rows_in_earlier_chunks(), false);
        let mut resolved = Vec::with_capacity(count);
        for (at, PlacedRow { element, entries }) in rows.into_iter().enumerate() {
            position = element.position_after(position);
            let kind = row_kind(element);
            let class = match kind {
                RowKind::Subhead(_) => "subhead",
                RowKind::Note if open.head_columns.is_some() => "note",
                RowKind::Note if position % 2 == 1 => "note odd",
                RowKind::Note => "note even",
                RowKind::Plain => {
                    follows_product = element.listing().is_some();
                    element.attribute("role").unwrap_or(if part.name == "thead" {
                        ""
                    } else {
                        stripe(position)
                    })
                }
            };
            let style = self.engine.cascade.of_class(&part_style, element, class);
            let row = OpenRow { element, part, style, kind, rows_after: count - at - 1, follows_product };
            let cells = self.cells(&row, entries, open);
            resolved.push(Row {
                cells,
                background: row.style.own.background.or(part_style.own.background),
                rule: open.rule_below(&row, None, None, &row.style),
                kind: row.kind,
            });
        }
        resolved
    }
}

fn row_kind(row: &Element) -> RowKind {
    if row.is_subhead() {
        let name = row.own_name().unwrap_or_else(|| Element::new("Name").with_text(&row.headword()));
        RowKind::Subhead(Arc::new(name))
    } else if row.attribute("of").is_some() {
        RowKind::Note
    } else {
        RowKind::Plain
    }
}
