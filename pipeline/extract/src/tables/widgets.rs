//! Table widgets: the rearrangements that a table type or an outline row may ask for.
//!
//! To add one, give it a variant of `Widget` in galley-model's `settings/table.rs`, with the columns that it names in
//! `Widget::named_columns`, and an arm in [`apply`] here. A widget changes a [`Table`] of plain lines and cells, and
//! never deals with spans. Describe it in docs/guide/tables.md, and add it to the random widgets of
//! tests/galley/widgets.rs.

use galley_model::RichText;
use galley_model::settings::{ColumnAlign, TableType, Widget};
use indexmap::IndexMap;

use super::order::CellSortKey;
use super::{Cell, Line, LineGroup, Role, Subhead, Table, matrix, pivot};
use crate::extraction::Extraction;

/// The most copies that stand side by side, however often a table is folded. No page has room for more.
const MAX_COPIES: usize = 8;

/// Applies one widget. It skips a column that an earlier widget has removed.
pub(super) fn apply(extraction: &Extraction, table: &mut Table, kind: &TableType, widget: &Widget) {
    let named = widget.named_columns();
    let is_chosen =
        |role: &Role| matches!(role, Role::Content(name) if named.is_empty() || named.contains(name));
    let chosen: Vec<_> =
        (0..table.columns.len()).filter(|column| is_chosen(&table.columns[*column].role)).collect();
    let one = named.first().or(kind.columns.first().map(|column| &column.transform));
    let one = one.and_then(|name| table.position(&Role::Content(name.clone())));
    match widget {
        Widget::DropEmptyColumns {} => drop_empty_columns(table),
        Widget::MergeEqualCells { .. } => {
            chosen.iter().for_each(|column| table.columns[*column].merges_equal_cells = true)
        }
        Widget::LiftConstantColumns { .. } => lift_constant_columns(extraction, table, &chosen),
        Widget::SortRows { descending, .. } => {
            one.iter().for_each(|it| sort_rows(extraction, table, *it, *descending))
        }
        Widget::GroupRows { .. } => one.iter().for_each(|column| group_rows(extraction, table, *column)),
        Widget::AlignDecimals { .. } => {
            for column in chosen {
                if !named.is_empty()
                    || (table.columns[column].align.is_none() && holds_numbers(table, column))
                {
                    table.columns[column].align = Some(ColumnAlign::Decimal);
                }
            }
        }
        Widget::Fold { times, min_rows } => {
            let lines = table.lines().count();
            if lines >= *min_rows {
                table.copies = (table.copies * usize::from(*times)).min(MAX_COPIES).min(lines).max(1);
            }
        }
        Widget::Pivot { column } => drop(pivot::apply(extraction, table, kind, column)),
        Widget::Matrix { column } => matrix::apply(extraction, table, kind, column),
        Widget::Transpose {} => table.is_transposed = true,
    }
}

/// Removes the columns without content. A column stays if its content has moved into its title.
fn drop_empty_columns(table: &mut Table) {
    for column in (0..table.columns.len()).rev() {
        let says_nothing =
            !table.columns[column].title.has_header_parts() && table.cells(column).all(Cell::is_empty);
        if says_nothing && table.columns.len() > 1 {
            table.remove_column(column);
        }
    }
}

/// Moves each column whose cells are all equal to a line above the table. A table of one row keeps its columns.
fn lift_constant_columns(extraction: &Extraction, table: &mut Table, columns: &[usize]) {
    let earlier = table.lifted.len();
    for &column in columns.iter().rev() {
        let Some(text) = table.cells(column).nth(1).map(|cell| cell.text.clone()) else { return };
        if !text.is_empty() && table.cells(column).all(|cell| cell.text == text) {
            let title = table.remove_column(column).title.on_one_line();
            table.lifted.insert(earlier, extraction.locale.labelled(title, text));
        }
    }
}

/// Sorts the rows of each group by one column. Rows without a value go last in either direction.
fn sort_rows(extraction: &Extraction, table: &mut Table, column: usize, descending: bool) {
    for group in &mut table.groups {
        group.lines.sort_by_cached_key(|line| {
            let sort_key = CellSortKey::of_cell(extraction, &line.cells[column]);
            let (is_empty, reversed) = (sort_key == CellSortKey::Empty, descending.then(|| sort_key.clone()));
            (is_empty, std::cmp::Reverse(reversed), sort_key)
        });
    }
}

/// Replaces a column by subheads, in the order in which its values first occur. Rows without a value come before any
/// subhead.
fn group_rows(extraction: &Extraction, table: &mut Table, column: usize) {
    if table.cells(column).all(Cell::is_empty) {
        return;
    }
    let title = table.columns.remove(column).title.on_one_line();
    for LineGroup { subheads, lines } in std::mem::take(&mut table.groups) {
        let mut by_value: IndexMap<RichText, Vec<Line>> = IndexMap::from([(RichText::default(), Vec::new())]);
        for mut line in lines {
            by_value.entry(line.cells.remove(column).text).or_default().push(line);
        }
        let mut subheads = Some(subheads);
        for (value, lines) in by_value {
            let label = || vec![Subhead::Label(extraction.locale.labelled(title.clone(), value))];
            table.groups.push(LineGroup { subheads: subheads.take().unwrap_or_else(label), lines });
        }
    }
}

fn holds_numbers(table: &Table, column: usize) -> bool {
    let starts_with_number =
        |cell: &Cell| cell.text.plain().chars().find(|c| c.is_alphanumeric()).is_some_and(char::is_numeric);
    let (numbers, others): (Vec<_>, Vec<_>) =
        table.cells(column).filter(|it| !it.is_empty()).partition(|it| starts_with_number(it));
    numbers.len() > others.len()
}
