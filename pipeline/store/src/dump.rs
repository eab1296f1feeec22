//! Dumps a whole store to one stream, and restores it on either database. A backup holds such a dump.
//!
//! Each row is a line with its table and the length of each cell in bytes, and then the cells with nothing between.
//! Cells are copied as they are stored, so a dump needs to know nothing of what is in them.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::io::{self, BufRead, Read, Write};

use galley_model::{Diagnostic, Fingerprint, Fingerprinter};
use serde::{Deserialize, Serialize};

use crate::edits::{JournalLock, StoredChange};
use crate::{Result, Store, Transaction, comments};

struct SqlTable {
    name: &'static str,
    /// The key's columns come first.
    columns: &'static [&'static str],
    key_width: usize,
}

/// A backup outlives the schema that it was made with. So a migration that changes one of these tables has to teach
/// `Restore::fill` to take the rows as they are listed here.
const TABLES: [SqlTable; 6] = [
    SqlTable { name: "galley_writers", columns: &["name", "kind", "digest", "report"], key_width: 1 },
    SqlTable {
        name: "galley_written",
        columns: &["shelf", "writer", "batch", "source", "checksum", "body"],
        key_width: 3,
    },
    SqlTable { name: "galley_shelves", columns: &["name", "fingerprint", "directory"], key_width: 1 },
    SqlTable { name: "galley_pages", columns: &["shelf", "digest", "body"], key_width: 2 },
    SqlTable { name: "galley_outlines", columns: &["publication", "fingerprint", "body"], key_width: 1 },
    SqlTable { name: "galley_notes", columns: &["name", "body"], key_width: 1 },
];
const CHANGES: &str = "galley_changes";
/// The one column that is not text.
const NUMBER: &str = "batch";
const MAX_HEADER_BYTES: u64 = 256;
/// Neither database holds more in a cell.
const MAX_CELL_BYTES: u64 = 1 << 30;

/// Digests of the content that no file can give back, for telling whether another store has it too.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StoreDigests {
    /// The digest of each of people's changes, oldest first.
    pub changes: Vec<String>,
    /// The digest of each entry of the comments, oldest first.
    #[serde(default)]
    pub comments: Vec<String>,
    /// The digest of the rows of each feed and clone, by its name.
    pub rows: BTreeMap<String, String>,
}

pub struct DumpSummary {
    pub holdings: StoreDigests,
    /// Reports a row that does not match its digest. It is dumped all the same, so that a damaged store can be backed
    /// up.
    pub damage: Option<Diagnostic>,
}

impl Store {
    /// Writes the dump, without waiting for any writer. Diagnostics call the output `shown`.
    pub fn dump(&self, out: &mut dyn Write, shown: &str) -> Result<DumpSummary> {
        let mut write = |table: &str, cells: &[String]| {
            write_row(out, table, cells).map_err(|error| Diagnostic::io("write", shown, &error))
        };
        let (snapshot, mut damage) = (self.read()?, None);
        let sql = "SELECT name FROM galley_writers WHERE kind <> 'file'";
        let writers = snapshot.fetch(sql, &[])?.into_iter();
        let mut rows: BTreeMap<_, _> = writers.map(|[name]| (name, Fingerprinter::default())).collect();
        for table in &TABLES {
            for key in table.keys(&snapshot)? {
                let cells = table.row(&snapshot, &key)?;
                if let ("galley_pages" | "galley_shelves" | "galley_written", [.., digest, body]) =
                    (table.name, &cells[..])
                    && Fingerprint::parse(digest) != Some(Fingerprint::of_bytes(body.as_bytes()))
                {
                    damage = Some(snapshot.damaged());
                }
                if let ("galley_written", [_, writer, .., body]) = (table.name, &cells[..]) {
                    rows.get_mut(writer).into_iter().for_each(|digest| digest.write(body.as_bytes()));
                }
                write(table.name, &cells)?;
            }
        }
        // The journal is read last, so that it has every change that the snapshot's load has seen.
        let mut changes = Vec::new();
        for (number, stored) in (1..).zip(self.journal().stored()?) {
            match stored.open(number, &self.journal().shown()) {
                Ok((_, digest)) => changes.push(digest.to_string()),
                Err(problem) => damage = Some(problem),
            }
            write(CHANGES, &stored.into_cells())?;
        }
        let mut comments = Vec::new();
        for (number, row) in (1..).zip(self.comment_rows()?) {
            damage = comments::verify(number, &row, &self.journal().shown()).err().or(damage);
            comments.push(row[1].clone());
            write(comments::TABLE, &row)?;
        }
        let rows = rows.into_iter().map(|(name, digest)| (name, digest.fingerprint().to_string())).collect();
        Ok(DumpSummary { holdings: StoreDigests { changes, comments, rows }, damage })
    }

    /// Waits for loads and saves, and keeps further ones out.
    pub fn begin_restore(&self) -> Result<Restore<'_>> {
        Ok(Restore { transaction: self.write()?, journal: self.lock_journal()? })
    }
}

/// Holds the locks under which a whole store is replaced. Dropping it changes nothing.
pub struct Restore<'s> {
    transaction: Transaction,
    journal: JournalLock<'s>,
}

impl Restore<'_> {
    /// Replaces the content by that of a dump. `malformed` makes the error for a stream that is not one.
    pub fn fill(
        &mut self,
        mut dump: impl BufRead,
        malformed: &dyn Fn(io::Error) -> Diagnostic,
    ) -> Result<()> {
        TABLES
            .iter()
            .try_for_each(|table| self.transaction.execute(&format!("DELETE FROM {}", table.name), &[]))?;
        self.journal.clear()?;
        self.journal.clear_comments()?;
        let unknown = || malformed(io::Error::other("the store has a row that fits no table"));
        while let Some((name, cells)) = read_row(&mut dump).map_err(malformed)? {
            match TABLES.iter().find(|table| table.name == name && table.columns.len() == cells.len()) {
                Some(table) => table.insert(&self.transaction, &cells)?,
                None if name == CHANGES => {
                    self.journal
                        .insert(&StoredChange::from_cells(cells.try_into().map_err(|_| unknown())?))?;
                }
                None if name == comments::TABLE => {
                    self.journal.insert_comment(&cells.try_into().map_err(|_| unknown())?)?;
                }
                None => return Err(unknown()),
            }
        }
        Ok(())
    }

    /// The journal has a transaction of its own, so a kill can fall between the two. Restoring again mends that.
    pub fn commit(self) -> Result<()> {
        self.journal.commit()?;
        self.transaction.commit()
    }
}

impl SqlTable {
    /// Lists the keys of all rows, in an order that is the same on both databases.
    fn keys(&self, snapshot: &Transaction) -> Result<Vec<Vec<String>>> {
        let sql = format!("SELECT {} FROM {}", as_text(&self.columns[..self.key_width]), self.name);
        let mut keys = snapshot.with(|connection| connection.fetch_any(&sql, &[]))?;
        keys.sort_unstable();
        Ok(keys)
    }

    /// Rows are fetched one at a time, since a table may not fit in memory.
    fn row(&self, snapshot: &Transaction, key: &[String]) -> Result<Vec<String>> {
        let tests = self.columns.iter().zip(self.parameters()).take(self.key_width);
        let tests = Vec::from_iter(tests.map(|(column, parameter)| format!("{column} = {parameter}")));
        let sql =
            format!("SELECT {} FROM {} WHERE {}", as_text(self.columns), self.name, tests.join(" AND "));
        let key = Vec::from_iter(key.iter().map(String::as_str));
        snapshot.with(|connection| connection.fetch_any(&sql, &key))?.pop().ok_or_else(|| snapshot.damaged())
    }

    fn insert(&self, transaction: &Transaction, cells: &[String]) -> Result<()> {
        let (columns, parameters) = (self.columns.join(", "), Vec::from_iter(self.parameters()).join(", "));
        let sql = format!("INSERT INTO {} ({columns}) VALUES ({parameters})", self.name);
        transaction.execute(&sql, &Vec::from_iter(cells.iter().map(String::as_str)))
    }

    fn parameters(&self) -> impl Iterator<Item = String> {
        (1..).zip(self.columns).map(|(position, column)| match *column {
            NUMBER => format!("CAST(${position} AS BIGINT)"),
            _ => format!("${position}"),
        })
    }
}

fn as_text(columns: &[&str]) -> String {
    Vec::from_iter(columns.iter().map(|column| format!("CAST({column} AS TEXT)"))).join(", ")
}

fn write_row(out: &mut dyn Write, table: &str, cells: &[String]) -> io::Result<()> {
    let lengths: String = cells.iter().map(|cell| format!(" {}", cell.len())).collect();
    out.write_all(format!("{table}{lengths}\n").as_bytes())?;
    cells.iter().try_for_each(|cell| out.write_all(cell.as_bytes()))
}

/// Reads the table's name and the cells of the next row. Returns None at the end.
fn read_row(dump: &mut impl BufRead) -> io::Result<Option<(String, Vec<String>)>> {
    let (mut head, invalid) = (String::new(), || io::Error::other("a row of the store cannot be read"));
    if dump.take(MAX_HEADER_BYTES).read_line(&mut head)? == 0 {
        return Ok(None);
    }
    let mut words = head.strip_suffix('\n').ok_or_else(invalid)?.split(' ');
    let table = words.next().unwrap_or_default().to_owned();
    let cell = |length: &str| {
        let length = length.parse().ok().filter(|length| *length <= MAX_CELL_BYTES).ok_or_else(invalid)?;
        let mut cell = String::new();
        let read = dump.take(length).read_to_string(&mut cell)?;
        if read as u64 == length { Ok(cell) } else { Err(invalid()) }
    };
    Ok(Some((table, words.map(cell).collect::<io::Result<_>>()?)))
}
