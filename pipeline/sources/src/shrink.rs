//! Stops a load that would remove much of a table, as a failed export would.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Diagnostic, Diagnostics, Place};
use galley_store::{Shelf, Transaction, Writer, WriterKind};

use crate::Result;
use crate::ledger::FileEntry;
use crate::table::Table;

/// So many rows may always go.
const FREE_ROWS: usize = 100;

/// The rows that a load is about to replace. Those that come back, in whatever file, are not removed.
#[derive(Default)]
pub struct ShrinkGuard {
    tables: BTreeMap<Table, Replaced>,
    /// The writers that the load leaves alone.
    kept: BTreeSet<String>,
}

#[derive(Default)]
struct Replaced {
    /// In the whole table, before the load.
    rows: usize,
    files: Vec<String>,
    keys: BTreeMap<Shelf, Vec<u64>>,
}

impl ShrinkGuard {
    pub fn before(transaction: &Transaction, outdated: &[Writer]) -> Result<Self> {
        let mut guard = Self::default();
        for (table, writer) in files(transaction)? {
            let replaced = guard.tables.entry(table).or_default();
            replaced.rows += FileEntry::of(&writer).rows;
            if !outdated.contains(&writer) {
                guard.kept.insert(writer.name);
                continue;
            }
            for shelf in shelves(transaction, table, &writer.name)? {
                let keys = transaction.written_keys(&shelf, &writer.name)?;
                replaced.keys.entry(shelf).or_default().extend(keys);
            }
            replaced.files.push(writer.name);
        }
        Ok(guard)
    }

    /// A table that has errors is passed over, since its bad rows are missing for that reason.
    pub fn after(self, transaction: &Transaction, problems: &Diagnostics) -> Result<Diagnostics> {
        let errors = problems.iter().filter(|problem| problem.is_error());
        let faulty: BTreeSet<_> = errors.filter_map(|it| Table::of_file(it.place.file.as_deref()?)).collect();
        let mut written = files(transaction)?;
        written.retain(|(_, writer)| !self.kept.contains(&writer.name));
        let mut refusals = Diagnostics::default();
        for (table, Replaced { rows, files, keys }) in self.tables {
            let mut removed = 0;
            for (shelf, old) in keys {
                let mut new = Vec::new();
                for (_, writer) in written.iter().filter(|(of, _)| *of == table) {
                    new.extend(transaction.written_keys(&shelf, &writer.name)?);
                }
                removed += count_missing(old, new);
            }
            if removed > FREE_ROWS && removed * 5 > rows && !faulty.contains(&table) {
                let message =
                    format!("this load would remove {removed} of the {rows} rows of `{}`", table.name());
                let remedy = format!(
                    "check that the export is whole ({}); if the rows are meant to go, run `galley load --allow-shrink`",
                    files.join(", ")
                );
                let place = Place { file: files.into_iter().next(), ..Place::default() };
                refusals.push(Diagnostic::error("table-shrinks", message, remedy).at(place));
            }
        }
        Ok(refusals)
    }
}

fn files(transaction: &Transaction) -> Result<Vec<(Table, Writer)>> {
    let files = transaction.writers()?.into_iter().filter(|writer| writer.kind == WriterKind::File);
    Ok(files.filter_map(|writer| Some((Table::of_file(&writer.name)?, writer))).collect())
}

/// The shelves that hold one row for each row of a file.
fn shelves(transaction: &Transaction, table: Table, writer: &str) -> Result<Vec<Shelf>> {
    Ok(vec![match table {
        Table::Items => Shelf::Items,
        Table::Facts => Shelf::Facts,
        Table::Packages => Shelf::Packages,
        Table::Prices => {
            return Ok(transaction.written_currencies(writer)?.into_iter().map(Shelf::Prices).collect());
        }
        Table::Restrictions => Shelf::Restrictions,
        Table::Phrases => Shelf::Phrases,
        Table::Outline => Shelf::Outline,
        Table::Suppressions => Shelf::Suppressions,
    }])
}

/// How many of `old` are left when each of `new` cancels one equal key.
fn count_missing(mut old: Vec<u64>, mut new: Vec<u64>) -> usize {
    old.sort_unstable();
    new.sort_unstable();
    let mut new = new.into_iter().peekable();
    old.retain(|key| {
        while new.next_if(|other| other < key).is_some() {}
        new.next_if_eq(key).is_none()
    });
    old.len()
}
