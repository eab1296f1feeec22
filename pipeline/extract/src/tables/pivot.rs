//! Turns one column's values into columns.

use std::collections::BTreeMap;

use galley_model::settings::TableType;
use galley_model::{FieldName, Package, RichText};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::order::CellSortKey;
use super::{Cell, Column, Line, Role, Table, Title};
use crate::extraction::Extraction;
use crate::listing::{Listing, markup, printed};

/// The most columns that a pivot makes. A wider table would fit no page, and its empty cells would grow as the square
/// of its rows.
const MAX_VALUES: usize = 100;

/// Pivots on the column `name`. Gives the number of new columns, which are the table's last, or `None` if the table
/// stays as it is.
pub(super) fn apply(
    extraction: &Extraction,
    table: &mut Table,
    kind: &TableType,
    name: &FieldName,
) -> Option<usize> {
    match table.position(&Role::Content(name.clone())) {
        Some(column) => on_content(extraction, table, column),
        None if kind.columns.iter().any(|it| it.transform == *name) => None,
        None => on_packages(extraction, table, name.as_str()),
    }
}

/// Pivots on a column of the table type. Products that agree in the other columns share a line, and each stands under
/// its value with its packages.
fn on_content(extraction: &Extraction, table: &mut Table, column: usize) -> Option<usize> {
    let values = table.cells(column).map(|cell| (cell.text.clone(), CellSortKey::of_cell(extraction, cell)));
    let values = in_order(values)?;
    let mut keys: Vec<_> = (0..table.columns.len()).filter(|it| *it != column).collect();
    keys.retain(|it| matches!(table.columns[*it].role, Role::Content(_) | Role::Name | Role::Picture));
    // Where no two products have one name, as with "Glove, small", the name goes with the product.
    if let Some(name) = table.position(&Role::Name) {
        let names: IndexSet<_> = table.cells(name).map(|cell| printed_text(extraction, cell)).collect();
        keys.retain(|it| *it != name || names.len() < table.lines().count());
    }
    // A line shows the pictures of its first product. A later product that has other pictures shows them in its cell.
    let picture = keys.iter().position(|it| table.columns[*it].role == Role::Picture);
    for group in &mut table.groups {
        let mut lines: Vec<Line> = Vec::new();
        // For each key, its lines, and for each value how many of those lines have that value's cell filled.
        let mut places: FxHashMap<Vec<RichText>, (Vec<usize>, Vec<usize>)> = FxHashMap::default();
        for mut line in std::mem::take(&mut group.lines) {
            let value = values.get_index_of(&line.cells[column].text).unwrap_or(0);
            let shared: Vec<_> = keys.iter().map(|key| std::mem::take(&mut line.cells[*key])).collect();
            let pictures = picture.and_then(|at| shared[at].pictures);
            let key = shared.iter().map(|cell| printed_text(extraction, cell)).collect();
            let (own_lines, filled) =
                places.entry(key).or_insert_with(|| (Vec::new(), vec![0; values.len()]));
            if filled[value] == own_lines.len() {
                own_lines.push(lines.len());
                let cells = shared.into_iter().map(|cell| Cell {
                    text: printed_text(extraction, &cell),
                    name: None,
                    ..cell
                });
                let empty = std::iter::repeat_with(Cell::default).take(values.len());
                lines.push(Line { cells: cells.chain(empty).collect(), notes: Vec::new() });
            }
            let target = &mut lines[own_lines[filled[value]]];
            filled[value] += 1;
            target.cells[keys.len() + value] = product_cell(line.cells);
            if let Some((at, own)) = picture.zip(pictures) {
                let shown = *target.cells[at].pictures.get_or_insert(own);
                if !sources(shown).eq(sources(own)) {
                    target.cells[keys.len() + value].pictures = Some(own);
                }
            }
            target.notes.append(&mut line.notes);
        }
        group.lines = lines;
    }
    let group = table.columns[column].title.on_one_line();
    let prices = table.position(&Role::Packages).map(|at| &table.columns[at]);
    let new = Vec::from_iter(values.iter().map(|value| value_column(prices, &group, value)));
    let mut positions = 0..;
    table.columns.retain(|_| positions.next().is_some_and(|position| keys.contains(&position)));
    table.columns.extend(new);
    Some(values.len())
}

/// Makes the column of one value. It looks like the column of `prices` that it takes the place of.
fn value_column(prices: Option<&Column>, group: &RichText, value: &RichText) -> Column {
    Column {
        title: Title { group: group.clone(), text: value.clone(), ..Title::default() },
        width: prices.and_then(|it| it.width),
        align: prices.and_then(|it| it.align),
        class: prices.and_then(|it| it.class.clone()),
        ..Column::new(Role::Packages, RichText::default())
    }
}

/// Pivots on a column of the packages table. Each product keeps its line, and its packages spread out by their
/// values.
fn on_packages(extraction: &Extraction, table: &mut Table, name: &str) -> Option<usize> {
    let column = table.position(&Role::Packages)?;
    let stored =
        |package| markup::package_parts(package).find(|(part, _)| *part == name).unwrap_or_default().1;
    let printed = |package| {
        if name == "size" {
            printed::size(extraction, package)
        } else {
            printed::column(extraction, name, stored(package))
        }
    };
    let values = table.cells(column).flat_map(|cell| &cell.packages).map(|package: &&Package| {
        let (unit, text) = (package.unit.as_deref().filter(|_| name == "size"), printed(package));
        (text.as_str().into(), CellSortKey::of(extraction, name, stored(package), unit, &text))
    });
    let values = in_order(values)?;
    for line in table.lines_mut() {
        let packages = line.cells.remove(column).packages;
        line.cells.extend(values.iter().map(|_| Cell { omits_sizes: name == "size", ..Cell::default() }));
        for package in packages {
            let value = values.get_index_of(&RichText::from(printed(package).as_str())).unwrap_or(0);
            line.cells[column + value].packages.push(package);
        }
    }
    let prices = table.columns.remove(column);
    table.columns.extend(values.iter().map(|value| value_column(Some(&prices), &prices.title.group, value)));
    Some(values.len())
}

/// The distinct values in order, unless there are none or too many.
fn in_order(values: impl Iterator<Item = (RichText, CellSortKey)>) -> Option<IndexSet<RichText>> {
    let mut distinct = BTreeMap::new();
    for (value, sort_key) in values {
        distinct.entry(value).or_insert(sort_key);
    }
    let mut distinct = Vec::from_iter(distinct);
    distinct.sort_by(|a, b| a.1.cmp(&b.1));
    let is_fit =
        (1..=MAX_VALUES).contains(&distinct.len()) && distinct.iter().any(|(value, _)| !value.is_empty());
    is_fit.then(|| distinct.into_iter().map(|(value, _)| value).collect())
}

/// The file or the data of each of a product's pictures.
fn sources<'a>(product: &'a Listing) -> impl Iterator<Item = (Option<String>, Option<&'a str>)> {
    printed::images(product).map(|image| (image.file, image.data))
}

fn printed_text(extraction: &Extraction, cell: &Cell) -> RichText {
    cell.name.and_then(|product| printed::name(extraction, product)).unwrap_or_else(|| cell.text.clone())
}

/// Merges a product's number, name and packages into one cell. The number is left out if it equals the only SKU.
fn product_cell(cells: Vec<Cell>) -> Cell {
    let mut whole = Cell::default();
    for cell in cells {
        if cell.product.is_some() {
            (whole.product, whole.text) = (cell.product, cell.text);
        }
        whole.name = whole.name.or(cell.name);
        whole.pictures = whole.pictures.or(cell.pictures);
        whole.packages.extend(cell.packages);
    }
    if matches!((&whole.packages[..], whole.product), ([only], Some(product)) if only.sku == *product.item.id.as_str())
    {
        whole.text = RichText::default();
    }
    whole
}
