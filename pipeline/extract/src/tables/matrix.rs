//! Makes a matrix of variants: a pivot whose cells hold nothing that the heads say already.
//!
//! Each cell keeps its packages. Extraction knows no prices, so the typesetter decides which of those print once for
//! several cells.

use galley_model::settings::{ColumnAlign, TableType};
use galley_model::{FieldName, RichText, Text, printed_number};
use rustc_hash::FxHashSet;

use super::skus::{SkuPattern, Variant};
use super::{Line, Role, Subhead, Table, column_title, pivot};
use crate::extraction::Extraction;
use crate::listing::{Listing, printed};
use crate::transforms;

/// What a matrix prints of its SKUs.
pub(super) struct MatrixSkus {
    /// The text that every SKU starts with. It may be empty.
    pub stem: Text,
    /// If the SKUs follow from the heads, what comes after the stem, as in `-[Size]-[Color]`.
    pub rest: Option<Text>,
}

pub(super) fn apply(extraction: &Extraction, table: &mut Table, kind: &TableType, column: &FieldName) {
    drop_implied_names(extraction, table);
    let Some(count) = pivot::apply(extraction, table, kind, column) else { return };
    let first = table.columns.len() - count;
    let pattern = SkuPattern::of(&variants(extraction, table, first));
    let titles = head_titles(extraction, table, kind, first);
    let part = |(separator, head): &(Text, usize)| {
        format!("{separator}[{}]", titles.get(*head).filter(|it| !it.is_empty()).map_or("…", Text::as_str))
    };
    let rest = pattern.heads.map(|heads| heads.iter().map(part).collect::<String>().into());
    table.matrix = Some(MatrixSkus { stem: pattern.stem, rest });
    for Line { cells, notes } in table.lines_mut() {
        // A variant is ordered by its SKU. Its product number is needed only where a note refers to it.
        for cell in cells[first..].iter_mut().filter(|cell| !cell.packages.is_empty()) {
            if cell.product.is_some_and(|it| notes.iter().all(|(noted, _)| !std::ptr::eq(*noted, it))) {
                cell.text = RichText::default();
            }
        }
    }
    let (heads, values) = table.columns.split_at_mut(first);
    values.iter_mut().for_each(|column| column.align = column.align.or(Some(ColumnAlign::Center)));
    // The corner names both directions, as in "Color / Size", which saves a row.
    let corner =
        heads.last_mut().filter(|it| matches!(it.role, Role::Content(_)) && !it.title.has_header_parts());
    if let Some(corner) = corner.filter(|_| !values[0].title.group.is_empty()) {
        corner.title.text.push_str(if corner.title.text.is_empty() { "" } else { "\u{A0}/ " });
        corner.title.text.append(values[0].title.group.clone());
        values.iter_mut().for_each(|column| column.title.group = RichText::default());
    }
}

/// The title of each of a variant's heads.
fn head_titles(extraction: &Extraction, table: &Table, kind: &TableType, first: usize) -> Vec<Text> {
    let rows = table.columns[..first].iter().map(|column| &column.title.text);
    let printed = rows.chain([&table.columns[first].title.group]).map(|title| title.plain().into());
    let product = table.lines().flat_map(|line| &line.cells).find_map(|cell| cell.product);
    let fields = kind.columns.iter().zip(product.map_or(&[][..], |it| transforms::columns(extraction, it)));
    printed.chain(fields.map(|(column, field)| column_title(extraction, column, *field).into())).collect()
}

/// Each package of the columns from `first` on, with the texts that a reader finds it by.
fn variants<'a>(extraction: &Extraction, table: &Table<'a>, first: usize) -> Vec<Variant<'a>> {
    let mut variants = Vec::new();
    for line in table.lines() {
        for (cell, column) in line.cells.iter().zip(&table.columns).skip(first) {
            let heads = line.cells[..first].iter().map(|head| &head.text).chain([&column.title.text]);
            let mut heads: Vec<Text> = heads.map(|text| text.plain().into()).collect();
            // An earlier widget may have moved a column to a subhead, or above the table.
            if let Some(product) = cell.product {
                let fields = transforms::columns(extraction, product).iter().map(|it| product.field(*it));
                heads.extend(fields.map(|it| it.map(|field| field.text.plain().into()).unwrap_or_default()));
            }
            let variant = |sku| Variant { sku, heads: heads.clone() };
            let skus = cell.packages.iter().map(|package| printed_number(package.sku.as_str()));
            variants.extend(skus.filter(|sku| !sku.is_empty()).map(variant));
        }
    }
    variants
}

/// Leaves out the names if none says more than the listings around the product and its cells do, as is the case
/// with "Hoodie-XS-Black".
fn drop_implied_names(extraction: &Extraction, table: &mut Table) {
    let Some(column) = table.position(&Role::Name) else { return };
    let name = |listing: &Listing| printed::name(extraction, listing).unwrap_or_default().plain();
    let mut around: FxHashSet<_> = table.owner.iter().flat_map(|owner| words(&name(owner))).collect();
    for group in &table.groups {
        for subhead in &group.subheads {
            if let Subhead::Listing(listing) = subhead {
                around.extend(words(&name(listing)));
            }
        }
        for product in group.lines.iter().filter_map(|line| line.cells[column].name) {
            let own = words_of_cells(extraction, product);
            if !words(&name(product)).iter().all(|word| around.contains(word) || own.contains(word)) {
                return;
            }
        }
    }
    table.remove_column(column);
}

/// The words of a product's cells, both as they print and as they are stored, since a name may be untranslated.
fn words_of_cells(extraction: &Extraction, product: &Listing) -> Vec<String> {
    let mut all = Vec::new();
    for field in transforms::columns(extraction, product).iter().filter_map(|it| product.field(*it)) {
        all.extend(words(&field.text.plain()));
        for fact in product.facts.iter().filter(|fact| field.prints(fact)) {
            all.extend(field.parts(fact).filter_map(|part| fact.part(part.as_str())).flat_map(words));
        }
    }
    all
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}
