//! Parses what a person typed with the readers of data files, by treating it as a table of one row.

use galley_model::{
    Currency, Diagnostic, Diagnostics, OutlineRow, Package, Phrase, Place, Price, Restriction, Settings,
    Suppression, quoted,
};
use galley_store::edits::{Cells, Editable, PriceId, RowId};
use galley_store::{Batch, BatchWriter, FactRow, FactTypeRow, ItemRow, Row, StoreTable};
use galley_tabular::cell::{amount, number};

use super::{Operation, marked_as_html};
use crate::fact_key::FactKey;
use crate::merge::errors;
use crate::problems::Problems;
use crate::progress::Progress;
use crate::sheet::Sheet;
use crate::table::{Column, Table};
use crate::{header, read};

/// An operation whose key and cells are as a load would store them.
pub struct ParsedOperation {
    pub operation: Operation,
    /// A fact's type as it was typed, where that is not its name.
    pub label: Option<String>,
}

/// Parses all operations, and returns them with the warnings.
pub fn read_all(
    operations: &[Operation],
    settings: &Settings,
) -> Result<(Vec<ParsedOperation>, Diagnostics), Diagnostics> {
    let (mut all, mut problems) = (Vec::new(), Diagnostics::default());
    for operation in operations {
        let mut found = Problems::default();
        all.extend(read_one(operation, settings, &mut found));
        problems.extend(found.finish().into_iter().map(|problem| placed(problem, operation.row())));
    }
    problems.sort_and_dedup();
    if problems.has_errors() { Err(problems) } else { Ok((all, problems)) }
}

fn read_one(operation: &Operation, settings: &Settings, problems: &mut Problems) -> Option<ParsedOperation> {
    let (Operation::Add { row, cells } | Operation::Set { row, cells }) = operation else {
        return Some(ParsedOperation { operation: operation.clone(), label: None });
    };
    let (table, mut typed) = key_cells(row);
    let columns: Vec<_> = cells.keys().map(|title| problems.keep(column(table, title))).collect();
    let columns = columns.into_iter().collect::<Option<Vec<_>>>()?;
    typed.extend(cells.iter().map(|(title, text)| (title.as_str(), text.clone())));
    match row {
        RowId::Price(_) | RowId::Phrase { .. }
            if columns.iter().any(|it| !cells_of(row).contains(&it.as_str())) =>
        {
            let message =
                format!("only these cells of the {row} can be set: `{}`", cells_of(row).join("`, `"));
            problems.push(Diagnostic::error("unknown-column", message, "give the other columns in `row`"));
            return None;
        }
        RowId::Price(price) => {
            match columns.iter().zip(cells.values()).find(|(column, _)| *column == "amount") {
                Some((_, text)) if text.trim().is_empty() && matches!(operation, Operation::Set { .. }) => {
                    return Some(ParsedOperation {
                        operation: Operation::Remove { row: row.clone() },
                        label: None,
                    });
                }
                given => {
                    // The reader needs an amount, although only the cells that were typed are kept.
                    typed.extend(given.is_none().then(|| ("amount", "1".to_owned())));
                    problems.keep(settle_numbers(&price.currency, &mut typed))?;
                }
            }
        }
        _ => {}
    }
    let (mut out, progress) = (BatchWriter::in_memory(), Progress::new(&|_, _| {}, 1));
    if let Some(missing) = table
        .required()
        .iter()
        .find(|it| typed.iter().all(|(title, _)| header::fixed_column(table, title) != Some(**it)))
    {
        problems.push(Diagnostic::error(
            "missing-value",
            format!("the row has no `{}`", missing.name()),
            "fill it in",
        ));
        return None;
    }
    let result = read::sheets(table, &[Sheet::typed(&typed)], settings, &mut out, &progress, problems);
    problems.keep(result)?;

    let types = out.take(&StoreTable::FactTypes);
    let label = first::<FactTypeRow>(&types).filter(|it| it.kind != *it.label).map(|it| it.label);
    let Some((row, mut read)) = stored(row, &mut out) else {
        // Only a fact or a phrase without a text gives neither a row nor an error.
        return Some(ParsedOperation { operation: Operation::Remove { row: row.clone() }, label });
    };
    check_names(&row, &read, settings, problems);
    if let (RowId::Fact { kind, part, .. }, Some(value)) = (&row, read.get_mut("value"))
        && let Some(marked) = marked_as_html(settings, kind.as_str(), part.as_str(), value)
    {
        *value = marked;
    }
    let cells = columns.into_iter().map(|it| (it.clone(), read.remove(&it).unwrap_or_default())).collect();
    let is_new = matches!(operation, Operation::Add { .. });
    Some(ParsedOperation {
        operation: if is_new { Operation::Add { row, cells } } else { Operation::Set { row, cells } },
        label,
    })
}

/// The cells of a price or a phrase.
fn cells_of(row: &RowId) -> &'static [&'static str] {
    if row.price().is_some() { &PriceId::CELLS } else { &["text"] }
}

/// Refuses a number of a price such as `1.200`. A file's other rows say how it is meant, but a typed one has none.
fn settle_numbers(currency: &Currency, typed: &mut [(&str, String)]) -> Result<(), Diagnostic> {
    for (title, text) in typed {
        let Some(column @ (Column::Amount | Column::Per | Column::MinQuantity)) =
            header::fixed_column(Table::Prices, title)
        else {
            continue;
        };
        let digits = amount::split(text.trim()).0.trim_end_matches('+');
        let number::Reading::Ambiguous { with_point, with_comma } = number::read(digits) else { continue };
        match (column, currency.minor_units()) {
            (Column::Amount, 0) if digits.contains(',') => *text = text.replace(',', ""),
            // A stored quantity such as `2.125` is sent back as it is.
            (Column::MinQuantity, _) if !digits.ends_with('0') => {}
            _ => {
                let message = format!("{} may be {with_point} or {with_comma}", quoted(digits));
                return Err(Diagnostic::error("ambiguous-number", message, "").in_field(column.name()));
            }
        }
    }
    Ok(())
}

fn key_cells(row: &RowId) -> (Table, Vec<(&'static str, String)>) {
    fn or_empty(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    let item = or_empty(row.item());
    let scope = |base| {
        vec![("publication", or_empty(row.publication())), ("item", item.clone()), ("base", or_empty(base))]
    };
    match row {
        RowId::Item { .. } => (Table::Items, vec![("id", item)]),
        RowId::Fact { kind, seq, part, language, .. } => {
            // The defaults are left out, so that a type typed as `mp.low` or `synonym#2` can set the part or the
            // number.
            let (seq, part) = (Some(seq).filter(|it| **it != 1), Some(part).filter(|it| *it != "value"));
            let cells = [item, kind.to_string(), or_empty(seq), or_empty(part), or_empty(language.as_ref())];
            (Table::Facts, ["item", "type", "seq", "part", "language"].into_iter().zip(cells).collect())
        }
        RowId::Package { sku, .. } => (Table::Packages, vec![("item", item), ("sku", sku.to_string())]),
        RowId::Price(price) => {
            let cells = vec![
                ("sku", price.sku.to_string()),
                ("currency", price.currency.to_string()),
                ("list", or_empty(price.list.as_ref())),
                ("min_quantity", or_empty(price.min_quantity.as_ref())),
                ("valid_from", or_empty(price.valid_from.as_ref())),
                ("valid_to", or_empty(price.valid_to.as_ref())),
                ("territory", or_empty(price.territory.as_ref())),
            ];
            (Table::Prices, cells)
        }
        RowId::Phrase { key, language } => {
            (Table::Phrases, vec![("key", key.clone()), ("language", or_empty(language.as_ref()))])
        }
        RowId::Restriction { sku, country, .. } => {
            let subject = sku.as_ref().map_or(("item", item), |sku| ("sku", sku.to_string()));
            (Table::Restrictions, vec![subject, ("country", country.to_string())])
        }
        RowId::Outline { base, parent, via, .. } => {
            let above = vec![("parent", or_empty(parent.as_ref())), ("via", or_empty(via.as_ref()))];
            (Table::Outline, [scope(base.as_ref()), above].concat())
        }
        RowId::Suppression { base, xpath, .. } => {
            (Table::Suppressions, [scope(base.as_ref()), vec![("xpath", xpath.clone())]].concat())
        }
    }
}

/// Returns the name under which a cell is stored. An unknown column is an error here, although a file's is only
/// skipped.
fn column(table: Table, title: &str) -> Result<String, Diagnostic> {
    let further =
        || FactKey::plain(title).ok().filter(|_| table == Table::Packages).map(|key| key.kind.to_string());
    (header::fixed_column(table, title).map(|column| column.name().to_owned()).or_else(further)).ok_or_else(
        || {
            let names: Vec<_> = table.columns().map(|column| column.name()).collect();
            let message = format!("`{}` has no column {}", table.name(), quoted(title));
            Diagnostic::error("unknown-column", message, format!("its columns are `{}`", names.join("`, `")))
        },
    )
}

fn first<'a, T: Row<'a>>(batch: &'a Batch) -> Option<T> {
    batch.rows().next()?.ok().map(|(_, row)| row)
}

/// Takes the row that the reader has written to `out`.
fn stored(typed: &RowId, out: &mut BatchWriter) -> Option<(RowId, Cells)> {
    fn of<'a, T: Row<'a> + Editable>(batch: &'a Batch) -> Option<(RowId, Cells)> {
        first::<T>(batch).map(|row| (row.id(), row.cells()))
    }
    match typed {
        RowId::Item { .. } => of::<ItemRow>(&out.take(&StoreTable::Items)),
        RowId::Fact { .. } => of::<FactRow>(&out.take(&StoreTable::Facts)),
        RowId::Package { .. } => of::<Package>(&out.take(&StoreTable::Packages)),
        RowId::Price(PriceId { item, currency, .. }) => {
            let price: Price = first(&out.take(&StoreTable::Prices(currency.clone())))?;
            Some((RowId::Price(PriceId::of(item.as_ref(), currency, &price)), PriceId::cells_of(&price)))
        }
        RowId::Phrase { .. } => of::<Phrase>(&out.take(&StoreTable::Phrases)),
        RowId::Restriction { .. } => {
            first::<Restriction>(&out.take(&StoreTable::Restrictions)).map(|_| (typed.clone(), Cells::new()))
        }
        RowId::Outline { .. } => of::<OutlineRow>(&out.take(&StoreTable::Outline)),
        RowId::Suppression { .. } => of::<Suppression>(&out.take(&StoreTable::Suppressions)),
    }
}

/// Checks the names in a row that have to be in galley.toml.
fn check_names(row: &RowId, cells: &Cells, settings: &Settings, problems: &mut Problems) {
    if let RowId::Outline { publication, base, .. } | RowId::Suppression { publication, base, .. } = row {
        problems.extend(errors::unknown_scope(settings, publication, base.as_ref()));
    }
    let is_type = |table: &&String| matches!(row, RowId::Item { .. }) || *table != OutlineRow::NONE;
    if let (RowId::Item { .. } | RowId::Outline { .. }, Some(table)) =
        (row, cells.get("table").filter(is_type))
    {
        let problem = errors::unknown_table_type(settings, &table.as_str().into(), problems);
        problems.extend(problem.map(|problem| problem.in_field("table")));
    }
}

/// Moves a problem from the table of one row to its item and field.
fn placed(mut problem: Diagnostic, row: &RowId) -> Diagnostic {
    if problem.code == "ambiguous-number" {
        problem.remedy = match row {
            RowId::Price(_) => {
                "write a whole number without separators, and a fraction with two or four decimals"
            }
            _ => "write a whole number without separators, and a fraction with the other mark",
        }
        .to_owned();
    } else if problem.code == "ambiguous-date" {
        problem.remedy = "write the year first, as in `2027-01-31`".to_owned();
    } else if problem.code == "unknown-status" {
        problem.remedy = "write one such as `active`, `draft` or `discontinued`".to_owned();
    }
    let column = problem.place.field.take();
    problem.at(place(row, column.as_deref()))
}

/// Returns the place by which diagnostics refer to an edited row, or to one of its cells.
pub fn place(row: &RowId, column: Option<&str>) -> Place {
    let field = match (row, column) {
        (RowId::Item { .. }, column) => column.map(str::to_owned),
        (RowId::Fact { .. } | RowId::Phrase { .. }, _) | (_, None) => Some(row.to_string()),
        (_, Some(column)) => Some(format!("{row}: {column}")),
    };
    Place { item: row.item().cloned(), field, ..Place::default() }
}
