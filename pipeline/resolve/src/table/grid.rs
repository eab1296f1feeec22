//! Reads the columns of a `tgroup`, and finds the slots that each entry covers.

use galley_catalog::Element;
use galley_dtd::{Cell, Entry, Grid, GridFault};
use galley_frame::geometry::{cp, scale};
use galley_model::settings::Length;

use crate::{ColumnFormat, Resolver};

pub(super) struct PlacedTable<'c> {
    pub colspecs: Vec<Option<&'c Element>>,
    pub columns: Vec<ColumnFormat>,
    pub head: Vec<PlacedPart<'c>>,
    /// Each `tbody`, and then each `tfoot`.
    pub body: Vec<PlacedPart<'c>>,
}

/// A `thead`, a `tbody` or a `tfoot`.
pub(super) struct PlacedPart<'c> {
    pub element: &'c Element,
    pub rows: Vec<PlacedRow<'c>>,
}

pub(super) struct PlacedRow<'c> {
    pub element: &'c Element,
    pub entries: Vec<(&'c Element, Cell)>,
}

impl<'c> Resolver<'c, '_> {
    /// Reports each fault of the grid. An entry that has one is left out.
    pub(super) fn place_entries(&mut self, tgroup: &'c Element) -> Option<PlacedTable<'c>> {
        let mut grid = self.checked(Grid::new(tgroup.attribute("cols").unwrap_or_default()), tgroup)?;
        let mut colspecs = vec![None; grid.cols()];
        for colspec in tgroup.children_named("colspec") {
            let column = grid.colspec(colspec.attribute("colname"), colspec.attribute("colnum"));
            if let Some(column) = self.checked(column, colspec) {
                colspecs[column] = Some(colspec);
            }
        }
        let [head, mut body, foot] = ["thead", "tbody", "tfoot"].map(|name| {
            Vec::from_iter(tgroup.children_named(name).map(|part| self.place_part(part, tgroup, &mut grid)))
        });
        body.extend(foot);
        Some(PlacedTable { columns: read_columns(&colspecs), colspecs, head, body })
    }

    fn place_part(&mut self, part: &'c Element, tgroup: &Element, grid: &mut Grid) -> PlacedPart<'c> {
        let mut rows = Vec::with_capacity(part.children.len());
        for row in part.children_named("row") {
            let mut entries = Vec::with_capacity(row.children.len());
            for entry in row.elements() {
                let span = entry.attribute("spanname").and_then(|name| {
                    tgroup.children_named("spanspec").find(|span| span.attribute("spanname") == Some(name))
                });
                let [colname, morerows] = ["colname", "morerows"].map(|it| entry.attribute(it));
                let [namest, nameend] = ["namest", "nameend"].map(|it| span.unwrap_or(entry).attribute(it));
                let place = self.checked(grid.entry(Entry { colname, namest, nameend, morerows }), entry);
                entries.extend(place.map(|place| (entry, place)));
            }
            grid.end_row();
            rows.push(PlacedRow { element: row, entries });
        }
        self.checked(grid.end_body(), part);
        PlacedPart { element: part, rows }
    }

    /// Reports a fault of the grid at `element`.
    fn checked<T>(&mut self, result: Result<T, GridFault>, element: &Element) -> Option<T> {
        let fault = match result {
            Ok(value) => return Some(value),
            Err(fault) => fault,
        };
        let table = self.scope.item.map_or("this table".into(), |item| format!("the table at {item}"));
        self.report(fault.diagnostic(&table), element);
        None
    }
}

/// Reads the `colspec`s. Percentages count as shares if another column has shares, and never add up to more than the
/// table's width.
fn read_columns(colspecs: &[Option<&Element>]) -> Vec<ColumnFormat> {
    let mut columns = Vec::from_iter(colspecs.iter().map(|it| it.map(read_column).unwrap_or_default()));
    let has_shares = columns.iter().any(|column| column.shares > 0);
    let whole = columns.iter().map(|column| column.part).sum::<i32>().max(1000);
    for column in &mut columns {
        if has_shares {
            column.shares += 100 * std::mem::take(&mut column.part);
        }
        column.part = scale(column.part, 1000, whole);
    }
    columns
}

/// Reads a `colspec`. Its `colwidth` is a length, a percentage, shares such as `2*`, or several of these joined by `+`.
/// A bare number is in points.
fn read_column(colspec: &Element) -> ColumnFormat {
    let point_at = colspec.attribute("charoff").and_then(|it| it.trim().parse().ok());
    let mut column = ColumnFormat {
        point_at: point_at.filter(|it| (0..=100).contains(it)),
        holds_variants: colspec.attribute("role") == Some("variants"),
        ..ColumnFormat::default()
    };
    let number = |text: &str| text.trim().parse().unwrap_or(1.0_f32).clamp(0.0, 1000.0);
    let parts = colspec.attribute("colwidth").unwrap_or_default().split('+').map(str::trim);
    for part in parts.filter(|it| !it.is_empty()) {
        if let Some(shares) = part.strip_suffix('*') {
            column.shares = (number(shares) * 1000.0) as i32;
        } else if let Some(percent) = part.strip_suffix('%') {
            column.part = (number(percent) * 10.0).round() as i32;
        } else if let Ok(length) =
            part.replace("pi", "pc").parse::<Length>().or_else(|_| format!("{part}pt").parse())
        {
            column.fixed = cp(length);
        }
    }
    column
}
