//! The rearrangements that a table type or an outline row may ask for.

use galley_model::settings::{TableType, Widget};
use galley_model::{Diagnostic, FieldName, RichText};
use indexmap::IndexMap;

use super::order::Standing;
use super::{Band, Cell, Head, Line, Role, Table, pivot};
use crate::content::Content;
use crate::extraction::Extraction;
use crate::plan::suggest;

/// However often a table is folded, no page has room for more copies.
const MOST_COPIES: usize = 8;

pub fn check_widgets(kind: &TableType, widgets: &[Widget], content: &Content) -> Result<(), Diagnostic> {
    let is_pivot = |widget: &&Widget| matches!(widget, Widget::Pivot { .. });
    if widgets.iter().filter(is_pivot).count() > 1 {
        return Err(Diagnostic::error(
            "invalid-widget",
            "a table can be pivoted only once",
            "keep one `pivot`",
        ));
    }
    let known = || kind.columns.iter().map(|column| column.transform.as_str());
    for widget in widgets {
        for column in widget.named_columns().iter().map(FieldName::as_str) {
            if known().all(|it| it != column) && !(is_pivot(&widget) && content.has_package_column(column)) {
                let remedy = suggest(column, known(), "name a column by its `transform`");
                let message = format!("the table type has no column `{column}`");
                return Err(Diagnostic::error("invalid-widget", message, remedy));
            }
        }
    }
    Ok(())
}

/// A column that an earlier widget has taken away is passed over.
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
            chosen.iter().for_each(|column| table.columns[*column].merges = true)
        }
        Widget::LiftConstantColumns { .. } => lift_constant_columns(extraction, table, &chosen),
        Widget::SortRows { descending, .. } => {
            one.iter().for_each(|it| sort_rows(extraction, table, *it, *descending))
        }
        Widget::GroupRows { .. } => one.iter().for_each(|column| group_rows(extraction, table, *column)),
        Widget::AlignDecimals { .. } => {
            for column in chosen {
                table.columns[column].aligns_decimals |= !named.is_empty() || holds_numbers(table, column);
            }
        }
        Widget::Fold { times, min_rows } => {
            let lines = table.lines().count();
            if lines >= *min_rows {
                table.times = (table.times * usize::from(*times)).min(MOST_COPIES).min(lines).max(1);
            }
        }
        Widget::Pivot { column } => match one {
            Some(position) => pivot::on_content(extraction, table, position),
            None if kind.columns.iter().any(|it| it.transform == *column) => {}
            None => pivot::on_packages(extraction, table, column.as_str()),
        },
    }
}

/// A column whose cells have all gone into its title still says something.
fn drop_empty_columns(table: &mut Table) {
    for column in (0..table.columns.len()).rev() {
        let says_nothing =
            !table.columns[column].title.has_header_parts() && table.cells(column).all(Cell::is_empty);
        if says_nothing && table.columns.len() > 1 {
            table.remove_column(column);
        }
    }
}

/// One row agrees with nothing, so its columns stay.
fn lift_constant_columns(extraction: &Extraction, table: &mut Table, columns: &[usize]) {
    let earlier = table.lifted.len();
    for &column in columns.iter().rev() {
        let Some(text) = table.cells(column).nth(1).map(|cell| cell.text.clone()) else { return };
        if !text.is_empty() && table.cells(column).all(|cell| cell.text == text) {
            let title = table.remove_column(column).title.on_one_line();
            table.lifted.insert(earlier, extraction.voice.labelled(title, text));
        }
    }
}

/// Rows without a value go last in either direction.
fn sort_rows(extraction: &Extraction, table: &mut Table, column: usize, descending: bool) {
    for band in &mut table.bands {
        band.lines.sort_by_cached_key(|line| {
            let standing = Standing::of_cell(extraction, &line.cells[column]);
            let (is_empty, reversed) = (standing == Standing::Empty, descending.then(|| standing.clone()));
            (is_empty, std::cmp::Reverse(reversed), standing)
        });
    }
}

/// Groups stand in the order of their first rows. Rows without a value come before any subhead.
fn group_rows(extraction: &Extraction, table: &mut Table, column: usize) {
    if table.cells(column).all(Cell::is_empty) {
        return;
    }
    let title = table.columns.remove(column).title.on_one_line();
    for Band { heads, lines } in std::mem::take(&mut table.bands) {
        let mut groups: IndexMap<RichText, Vec<Line>> = IndexMap::from([(RichText::default(), Vec::new())]);
        for mut line in lines {
            groups.entry(line.cells.remove(column).text).or_default().push(line);
        }
        let mut heads = Some(heads);
        for (value, lines) in groups {
            let label = || vec![Head::Label(extraction.voice.labelled(title.clone(), value))];
            table.bands.push(Band { heads: heads.take().unwrap_or_else(label), lines });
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
