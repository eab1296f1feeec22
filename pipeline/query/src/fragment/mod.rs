//! SQL fragments: a project's own queries, whose rows become facts of its listings.
//!
//! A fragment runs on a scratch copy of the views that it names, whichever database holds the store. So a project has
//! one dialect and one result, its joins have indexes, and no statement can reach the store itself. The dialect is
//! plain SQLite: a fragment gets neither the `functions` nor the checked arithmetic of a query across sources.
//!
//! Of `prices`, only the currencies, lists and SKUs that its conditions ask for are copied. What a fragment finds is
//! printed for everybody, so it never gets the lists of customers.

mod copy;
mod statement;

use std::time::{Duration, Instant};

use galley_model::{Diagnostic, ItemId, Language, PartName, Place, Settings, Text, xml};
use galley_store::Transaction;

use crate::answer::Cursor;
use crate::scratch::Scratch;
use crate::{Result, Value};
use copy::ViewCopies;
use statement::Statement;

/// These limits stop a runaway recursion or cross join.
const MAX_ROWS: usize = 10_000_000;
const MAX_TIME: Duration = Duration::from_secs(120);

/// One fact that a fragment adds to an item's listing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FragmentRow {
    pub item: ItemId,
    pub seq: Option<u32>,
    /// The other columns that have a value, in their order.
    pub parts: Vec<(PartName, Text)>,
}

/// Runs `sql`, the text of `file`. The rows are sorted by item, then `seq`, then value.
pub fn run(
    store: &Transaction,
    settings: &Settings,
    file: &str,
    sql: &str,
    language: &Language,
) -> Result<Vec<FragmentRow>> {
    let statement = Statement::parse(file, sql, language)?;
    let (mut cache, fingerprints) = (store.view_cache(), store.fingerprints()?);
    // The copies are taken out while they are filled, so that one which fails halfway is not used again.
    let mut copies = match cache.take().and_then(|any| any.downcast::<ViewCopies>().ok()) {
        Some(copies) if copies.fingerprints == fingerprints => copies,
        _ => Box::new(ViewCopies::new(fingerprints)?),
    };
    copies.prepare(store, settings, &statement)?;
    let started = Instant::now();
    copies.scratch.interrupt_when(Some(Box::new(move || started.elapsed() >= MAX_TIME)))?;
    let selected = select(&copies.scratch, file, &statement.sql);
    copies.scratch.interrupt_when(None)?;
    *cache = Some(copies);
    drop(cache);

    let (columns, rows) = selected.map_err(|problem| refused(file, sql, &statement, &problem.message))?;
    let in_file = |problem: Diagnostic| problem.at(Place::file(file));
    if rows.len() > MAX_ROWS {
        let message = format!("it returns over {MAX_ROWS} rows");
        return Err(in_file(Diagnostic::error("invalid-fragment", message, "check its joins and recursion")));
    }
    let names = column_names(&columns).map_err(in_file)?;
    let rows = rows.into_iter().filter_map(|cells| fragment_row(&names, cells).transpose());
    let mut rows: Vec<FragmentRow> = rows.collect::<Result<_>>().map_err(in_file)?;
    rows.sort_unstable();
    Ok(rows)
}

/// Returns the names of the statement's columns, and up to one row more than `MAX_ROWS`.
fn select(scratch: &Scratch, file: &str, sql: &str) -> Result<(Vec<String>, Vec<Vec<Text>>)> {
    let (columns, mut rows) = (Cursor::new(scratch, file, sql)?.columns(), Vec::new());
    // Only a query can stand in parentheses, so this also keeps out `WITH … DELETE`.
    let limited = format!("SELECT * FROM ({sql}\n) LIMIT {}", MAX_ROWS + 1);
    Cursor::new(scratch, file, &limited)?.each_row(&[], |values| {
        rows.push(values.iter().map(cell).collect::<Result<_>>()?);
        Ok(())
    })?;
    Ok((columns, rows))
}

/// Returns a value as the text of a fact. Bytes count as UTF-8 text.
fn cell(value: &Value) -> Result<Text> {
    let text = match value {
        Value::Blob(bytes) => str::from_utf8(bytes).map(Into::into).map_err(|_| {
            Diagnostic::error("invalid-fragment", "it returns bytes that are not UTF-8 text", "return text")
        })?,
        _ => value.text(),
    };
    Ok(xml::storable(text.trim()).into())
}

fn column_names(columns: &[String]) -> Result<Vec<PartName>> {
    let names: Vec<PartName> = columns.iter().map(|column| PartName::new(xml::name_from(column))).collect();
    let invalid = |message: String, remedy| Err(Diagnostic::error("invalid-fragment", message, remedy));
    if !names.iter().any(|name| name == "item") {
        return invalid("it returns no `item` column".into(), "select the item's id `AS item`");
    }
    for (position, (name, column)) in names.iter().zip(columns).enumerate() {
        if name.as_str().is_empty() || names[..position].contains(name) {
            return invalid(format!("the column `{column}` has no name of its own"), "name it with `AS`");
        }
    }
    Ok(names)
}

/// Returns None for a row that belongs to no item or says nothing, as an outer join gives.
fn fragment_row(names: &[PartName], cells: Vec<Text>) -> Result<Option<FragmentRow>> {
    let (mut item, mut seq, mut parts) = (None, None, Vec::new());
    for (name, cell) in names.iter().zip(cells).filter(|(_, cell)| !cell.is_empty()) {
        match name.as_str() {
            "item" => item = Some(ItemId::new(cell)),
            "seq" => {
                seq = Some(cell.parse().map_err(|_| {
                    let message = format!("it returns `{cell}` as a `seq`");
                    Diagnostic::error(
                        "invalid-fragment",
                        message,
                        "return a whole number, 0 or more, as `seq`",
                    )
                })?);
            }
            _ => parts.push((name.clone(), cell)),
        }
    }
    Ok(item.filter(|_| !parts.is_empty()).map(|item| FragmentRow { item, seq, parts }))
}

/// Makes a diagnostic of SQLite's message, placed on the word that it quotes.
fn refused(file: &str, sql: &str, statement: &Statement, cause: &str) -> Diagnostic {
    if cause == "interrupted" {
        let message = format!("it ran for over {} s", MAX_TIME.as_secs());
        return Diagnostic::error("invalid-fragment", message, "check its joins and recursion")
            .at(Place::file(file));
    }
    let problem = Diagnostic::error(
        "invalid-fragment",
        format!("the statement fails: {cause}"),
        "write one SELECT in SQLite's dialect; docs/reference/store.md lists the views and their columns",
    );
    let word = cause.split('"').nth(1).or_else(|| cause.rsplit_once(": ").map(|(_, word)| word));
    let word = word.unwrap_or_default().to_lowercase();
    match statement.words.get(&word).or_else(|| statement.words.get(word.rsplit('.').next()?)) {
        Some(span) => problem.at_span(file, sql, span.clone()),
        None => problem.at(Place::file(file)),
    }
}
