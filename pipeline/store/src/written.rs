//! The written layer: each writer's rows as given, with their row numbers.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher};

use galley_model::{Currency, FactType, Fingerprint, Place, Price, Sku};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::pack::{self, Row};
use crate::{Result, StoreTable, Transaction};

const BATCH_BYTES: usize = 256 << 10;

/// The kinds of writer, in the order in which their rows are merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WriterKind {
    File,
    Feed,
    Person,
}

impl WriterKind {
    fn as_str(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Feed => "feed",
            Self::Person => "person",
        }
    }

    fn parse(text: &str) -> Option<Self> {
        [Self::File, Self::Feed, Self::Person].into_iter().find(|kind| kind.as_str() == text)
    }
}

/// A file, feed or person that has rows in the store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Writer {
    /// The writer's name. That of a file is its path in the project.
    pub name: String,
    pub kind: WriterKind,
    /// A digest of all that the writer's rows depend on.
    pub digest: Fingerprint,
    /// The diagnostics that a load repeats when it skips this writer, in the loader's own format.
    pub report: String,
}

/// Hashes of a row's key, which are short because millions are held. They serve to count rows, not to find them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowKey {
    /// The hash of the row's first field, such as a fact's item.
    pub subject: u32,
    rest: u32,
}

/// Hashes of a row's key and of all its fields. They can be compared only within one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowDigest {
    pub key: u64,
    pub value: u64,
}

/// Consecutive rows of one writer.
pub struct Batch {
    /// The batch's position among those of its table.
    pub number: usize,
    pub kind: WriterKind,
    /// The name by which diagnostics refer to the rows' place: the writer, or one sheet of it.
    pub source: String,
    body: String,
}

impl Batch {
    /// Lists each row after its number in the source.
    pub fn rows<'a, T: Row<'a>>(&'a self) -> impl Iterator<Item = Result<(u32, T)>> {
        self.rows_from(0).map(|row| row.map(|(_, line, row)| (line, row)))
    }

    pub fn count(&self) -> usize {
        pack::count_rows(&self.body)
    }

    /// Lists the rows from a byte position on, each after its own position and its number in the source.
    pub fn rows_from<'a, T: Row<'a>>(
        &'a self,
        position: usize,
    ) -> impl Iterator<Item = Result<(usize, u32, T)>> {
        pack::split_rows(self.body.get(position..).unwrap_or_default()).map(move |(offset, row)| {
            let (line, row) = pack::unpack(row).ok_or_else(|| crate::connection::damaged(&self.source))?;
            Ok((position + offset, line, row))
        })
    }
}

impl Transaction {
    pub fn writers(&self) -> Result<Vec<Writer>> {
        let rows = self.fetch("SELECT name, kind, digest, report FROM galley_writers", &[])?;
        let writers = rows.into_iter().map(|[name, kind, digest, report]| {
            Some(Writer {
                name,
                kind: WriterKind::parse(&kind)?,
                digest: Fingerprint::parse(&digest)?,
                report,
            })
        });
        let mut writers: Vec<Writer> = writers.collect::<Option<_>>().ok_or_else(|| self.damaged())?;
        writers.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
        Ok(writers)
    }

    /// Replaces a writer's `report`, and leaves its rows as they are.
    pub fn set_report(&self, writer: &str, report: &str) -> Result<()> {
        self.execute("UPDATE galley_writers SET report = $1 WHERE name = $2", &[report, writer])
    }

    /// Removes a writer and its rows. The merged tables stay as they are until they are replaced.
    pub fn remove_writer(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM galley_written WHERE writer = $1", &[name])?;
        self.execute("DELETE FROM galley_writers WHERE name = $1", &[name])
    }

    /// Starts to replace a writer's rows.
    pub fn write_as(&self, name: &str) -> Result<BatchWriter<'_>> {
        self.remove_writer(name)?;
        let (name, source) = (name.to_owned(), name.to_owned());
        Ok(BatchWriter { transaction: Some(self), name, source, open: BTreeMap::new(), batches: 0 })
    }

    /// Returns the currencies in which a writer has prices.
    pub fn written_currencies(&self, writer: &str) -> Result<BTreeSet<Currency>> {
        let tables = self.fetch("SELECT DISTINCT shelf FROM galley_written WHERE writer = $1", &[writer])?;
        Ok(tables.iter().filter_map(|[table]| StoreTable::currency_in(table)).collect())
    }

    /// Returns the key of each row that a writer has in a table, to tell which rows a load removes.
    pub fn written_keys(&self, table: &StoreTable, writer: &str) -> Result<Vec<RowKey>> {
        let width = match table {
            StoreTable::Facts | StoreTable::Packages | StoreTable::Phrases | StoreTable::Outline => 2,
            StoreTable::Restrictions | StoreTable::Discounts | StoreTable::Assortments => 3,
            _ => 1,
        };
        let (table, mut keys) = (table.name(), Vec::new());
        for [body] in
            self.fetch("SELECT body FROM galley_written WHERE shelf = $1 AND writer = $2", &[&table, writer])?
        {
            for (_, row) in pack::split_rows(&body) {
                // After the row's number come the fields that say what it is about.
                let mut fields = pack::padded_fields(row).skip(1).take(width);
                let subject = FxBuildHasher.hash_one(fields.next()) as u32;
                let rest = fields.fold(0, |hash, field| FxBuildHasher.hash_one((hash, field))) as u32;
                keys.push(RowKey { subject, rest });
            }
        }
        Ok(keys)
    }

    /// Returns the `subject` of each of a writer's facts, by type. `counts` chooses the facts by type and language.
    pub fn written_fact_subjects(
        &self,
        writer: &str,
        counts: impl Fn(&str, &str) -> bool,
    ) -> Result<FxHashMap<FactType, Vec<u32>>> {
        let mut subjects = FxHashMap::<FactType, Vec<u32>>::default();
        let sql = "SELECT body FROM galley_written WHERE shelf = $1 AND writer = $2";
        for [body] in self.fetch(sql, &[&StoreTable::Facts.name(), writer])? {
            for (_, row) in pack::split_rows(&body) {
                let mut fields = pack::padded_fields(row).skip(1);
                let subject = FxBuildHasher.hash_one(fields.next()) as u32;
                let (kind, language) = (fields.next().unwrap_or_default(), fields.nth(2).unwrap_or_default());
                if counts(kind, language) {
                    subjects.entry(kind.into()).or_default().push(subject);
                }
            }
        }
        Ok(subjects)
    }

    /// Returns a digest of each row that a writer has in a table. The key covers at most the first `key_width` fields.
    pub fn written_digests(
        &self,
        table: &StoreTable,
        writer: &str,
        key_width: usize,
    ) -> Result<Vec<RowDigest>> {
        // The positions of the key's fields, and of those that hold the row's place in its file.
        let (key_fields, origin): (&[usize], _) = match table {
            StoreTable::Facts => (&[0, 1, 2, 3, 4], 0..0),
            StoreTable::Packages => (&[1], 0..0),
            StoreTable::Prices(_) => (&[0, 2, 4, 5, 6], 0..0),
            StoreTable::Restrictions | StoreTable::Assortments => (&[0, 1, 2], 0..0),
            StoreTable::Discounts => (&[0, 1, 2, 6, 7, 8], 0..0),
            StoreTable::Customers => (&[0, 2], 0..0),
            StoreTable::Phrases => (&[0, 1], 0..0),
            StoreTable::Outline => (&[0, 1, 2, 3, 13], crate::rows::OUTLINE_ORIGIN),
            StoreTable::Suppressions => (&[0, 1, 2, 3], 5..7),
            _ => (&[0], 0..0),
        };
        let currency = StoreTable::currency_in(&table.name());
        let digest = |row: &str| {
            let (mut key, mut value) = (DefaultHasher::new(), DefaultHasher::new());
            currency.hash(&mut key);
            for (position, field) in
                pack::fields(row).skip(1).enumerate().filter(|(at, _)| !origin.contains(at))
            {
                field.hash(&mut value);
                if position < key_width && key_fields.contains(&position) && !field.is_empty() {
                    (position, field).hash(&mut key);
                }
            }
            RowDigest { key: key.finish(), value: value.finish() }
        };
        let sql = "SELECT body FROM galley_written WHERE shelf = $1 AND writer = $2";
        let bodies = self.fetch(sql, &[&table.name(), writer])?;
        Ok(bodies.iter().flat_map(|[body]| pack::split_rows(body)).map(|(_, row)| digest(row)).collect())
    }

    /// Returns the rows that give prices to `skus`, by file and row, and then people's edits. It reads the whole
    /// currency, so ask once for all.
    pub fn price_origins(&self, currency: &Currency, skus: &BTreeSet<Sku>) -> Result<Vec<(Place, Price)>> {
        let mut origins = Vec::new();
        for batch in self.written(&StoreTable::Prices(currency.clone()))? {
            for row in batch.rows::<Price>() {
                let (line, price) = row?;
                if skus.contains(&price.sku) {
                    origins.push((Place::row(&batch.source, line), price));
                }
            }
        }
        self.edit_price_origins(currency, skus, &mut origins)?;
        Ok(origins)
    }

    /// Returns all writers' rows for a table: files by name, then feeds, then people, each in the order written.
    pub fn written(&self, table: &StoreTable) -> Result<Vec<Batch>> {
        let sql = "SELECT kind, writer, CAST(batch AS TEXT), source, body, checksum
             FROM galley_written JOIN galley_writers ON name = writer WHERE shelf = $1";
        let batches = self.fetch(sql, &[&table.name()])?.into_iter().map(
            |[kind, writer, batch, source, body, checksum]| {
                let is_whole = Fingerprint::parse(&checksum) == Some(Fingerprint::of_bytes(body.as_bytes()));
                let kind = WriterKind::parse(&kind).filter(|_| is_whole)?;
                Some(((kind, writer, batch.parse::<u64>().ok()?), (source, body)))
            },
        );
        let batches: BTreeMap<_, _> = batches.collect::<Option<_>>().ok_or_else(|| self.damaged())?;
        let numbered = batches.into_iter().enumerate();
        Ok(numbered
            .map(|(number, ((kind, ..), (source, body)))| Batch { number, kind, source, body })
            .collect())
    }
}

/// Takes one writer's rows, holding no more than a batch for each table.
pub struct BatchWriter<'t> {
    /// Without a transaction, all rows stay in memory.
    transaction: Option<&'t Transaction>,
    name: String,
    source: String,
    open: BTreeMap<StoreTable, String>,
    batches: u64,
}

impl BatchWriter<'_> {
    /// Makes a writer that stores nothing, for a few rows that are only to be read and checked.
    pub fn in_memory() -> Self {
        let (name, source, open) = Default::default();
        Self { transaction: None, name, source, open, batches: 0 }
    }

    /// Takes the rows that a writer in memory has for a table.
    pub fn take(&mut self, table: &StoreTable) -> Batch {
        let body = self.open.remove(table).unwrap_or_default();
        Batch { number: 0, kind: WriterKind::Person, source: self.source.clone(), body }
    }

    /// Names the place of the rows that follow, where that is not the writer as a whole.
    pub fn start_source(&mut self, source: &str) -> Result<()> {
        self.flush()?;
        source.clone_into(&mut self.source);
        Ok(())
    }

    pub fn push<'r>(&mut self, table: StoreTable, line: u32, row: &impl Row<'r>) -> Result<()> {
        let body = self.open.entry(table.clone()).or_default();
        line.pack(body);
        pack::push_row(body, row);
        if body.len() < BATCH_BYTES || self.transaction.is_none() {
            return Ok(());
        }
        let body = std::mem::take(body);
        self.write(&table, &body)
    }

    fn write(&mut self, table: &StoreTable, body: &str) -> Result<()> {
        let Some(transaction) = self.transaction else { return Ok(()) };
        self.batches += 1;
        let sql = "INSERT INTO galley_written VALUES ($1, $2, CAST($3 AS BIGINT), $4, $5, $6)";
        let checksum = Fingerprint::of_bytes(body.as_bytes()).to_string();
        transaction.execute(
            sql,
            &[&table.name(), &self.name, &self.batches.to_string(), &self.source, body, &checksum],
        )
    }

    fn flush(&mut self) -> Result<()> {
        let open = std::mem::take(&mut self.open);
        open.iter().filter(|(_, body)| !body.is_empty()).try_for_each(|(table, body)| self.write(table, body))
    }

    pub fn finish(mut self, kind: WriterKind, digest: Fingerprint, report: &str) -> Result<()> {
        self.flush()?;
        let sql = "INSERT INTO galley_writers VALUES ($1, $2, $3, $4)";
        self.transaction
            .map_or(Ok(()), |it| it.execute(sql, &[&self.name, kind.as_str(), &digest.to_string(), report]))
    }
}
