//! Stops a load that would remove much of a table, as a failed export would.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Diagnostic, Diagnostics, Place};
use galley_store::{RowKey, Shelf, Transaction, Writer, WriterKind};
use rustc_hash::FxHashSet;

use crate::Result;
use crate::table::Table;

/// So many rows may always go.
const FREE_ROWS: usize = 100;

/// The rows that a load is about to replace. Those that come back, in whatever file, are not removed.
#[derive(Default)]
pub struct ShrinkGuard {
    replaced: BTreeMap<Tally, Replaced>,
    /// The files that the load leaves alone.
    kept: BTreeSet<String>,
}

/// What is counted by itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tally {
    Rows(Table),
    /// The values of items that stay. An export can keep every row and still lose its hazard column.
    FactColumns,
}

#[derive(Default)]
struct Replaced {
    files: Vec<String>,
    keys: BTreeMap<Shelf, Vec<RowKey>>,
}

impl ShrinkGuard {
    pub fn before(transaction: &Transaction, outdated: &[Writer]) -> Result<Self> {
        let mut guard = Self::default();
        for file in files(transaction)? {
            if !outdated.iter().any(|writer| writer.name == file) {
                guard.kept.insert(file);
                continue;
            }
            for tally in Tally::of_file(&file) {
                let replaced = guard.replaced.entry(tally).or_default();
                for shelf in tally.shelves(transaction, &file)? {
                    let keys = transaction.written_keys(&shelf, &file)?;
                    replaced.keys.entry(shelf).or_default().extend(keys);
                }
                replaced.files.push(file.clone());
            }
        }
        Ok(guard)
    }

    /// A table that has errors is passed over, since its bad rows are missing for that reason.
    pub fn after(self, transaction: &Transaction, problems: &Diagnostics) -> Result<Diagnostics> {
        let errors = problems.iter().filter(|problem| problem.is_error());
        let faulty: BTreeSet<_> =
            errors.filter_map(|it| it.place.file.as_deref()).flat_map(Table::written_by).collect();
        let mut written = files(transaction)?;
        written.retain(|file| !self.kept.contains(file));
        let mut refusals = Diagnostics::default();
        for (tally, Replaced { files, keys }) in self.replaced {
            let replaced: usize = keys.values().map(Vec::len).sum();
            let removed = tally.count_removed(transaction, keys, &written)?;
            if removed > FREE_ROWS && !faulty.contains(&tally.table()) {
                let total = replaced + tally.count_in(transaction, &self.kept)?;
                refusals.extend((removed * 5 > total).then(|| tally.refusal(removed, total, files)));
            }
        }
        Ok(refusals)
    }
}

impl Tally {
    fn of_file(file: &str) -> impl Iterator<Item = Self> + use<> {
        let tables = Table::written_by(file);
        let columns = (tables == [Table::Items]).then_some(Self::FactColumns);
        tables.into_iter().map(Self::Rows).chain(columns)
    }

    fn table(self) -> Table {
        match self {
            Self::Rows(table) => table,
            Self::FactColumns => Table::Items,
        }
    }

    fn shelves(self, transaction: &Transaction, file: &str) -> Result<Vec<Shelf>> {
        match self {
            Self::Rows(table) => table.shelves(transaction, file),
            Self::FactColumns => Ok(vec![Shelf::Facts]),
        }
    }

    /// How many of the replaced rows are in none of the files just `written`.
    fn count_removed(
        self,
        transaction: &Transaction,
        replaced: BTreeMap<Shelf, Vec<RowKey>>,
        written: &[String],
    ) -> Result<usize> {
        let new_keys = |shelf: &Shelf| -> Result<Vec<RowKey>> {
            let keys = written.iter().map(|file| transaction.written_keys(shelf, file));
            Ok(keys.collect::<Result<Vec<_>>>()?.concat())
        };
        let mut removed = 0;
        for (shelf, mut old) in replaced {
            if self == Self::FactColumns {
                let items: FxHashSet<_> = new_keys(&Shelf::Items)?.iter().map(|key| key.subject).collect();
                old.retain(|key| items.contains(&key.subject));
            }
            removed += count_missing(old, new_keys(&shelf)?);
        }
        Ok(removed)
    }

    fn count_in(self, transaction: &Transaction, files: &BTreeSet<String>) -> Result<usize> {
        let mut count = 0;
        for file in files.iter().filter(|file| Self::of_file(file).any(|tally| tally == self)) {
            for shelf in self.shelves(transaction, file)? {
                count += transaction.written_keys(&shelf, file)?.len();
            }
        }
        Ok(count)
    }

    fn refusal(self, removed: usize, total: usize, files: Vec<String>) -> Diagnostic {
        let what = if self == Self::FactColumns { "values in the fact columns" } else { "rows" };
        let message =
            format!("this load would remove {removed} of the {total} {what} of `{}`", self.table().name());
        let remedy = format!(
            "check that the export is whole ({}); if they are meant to go, run `galley load --allow-shrink`",
            files.join(", ")
        );
        let place = Place { file: files.into_iter().next(), ..Place::default() };
        Diagnostic::error("table-shrinks", message, remedy).at(place)
    }
}

fn files(transaction: &Transaction) -> Result<Vec<String>> {
    let files = transaction.writers()?.into_iter().filter(|writer| writer.kind != WriterKind::Person);
    Ok(files.map(|writer| writer.name).collect())
}

/// How many of `old` are left when each of `new` cancels one equal key.
fn count_missing(mut old: Vec<RowKey>, mut new: Vec<RowKey>) -> usize {
    old.sort_unstable();
    new.sort_unstable();
    let mut new = new.into_iter().peekable();
    old.retain(|key| {
        while new.next_if(|other| other < key).is_some() {}
        new.next_if_eq(key).is_none()
    });
    old.len()
}
