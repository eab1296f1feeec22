//! The journal of changes: a table that only grows, with a lock that no load takes.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use galley_model::lock;

use super::{Change, Edits, StoredChange};
use crate::connection::{Connection, LOCK_TIMEOUT, damaged};
use crate::location::{JOURNAL_ENDING, Location, with_ending};
use crate::store::use_write_ahead_log;
use crate::{Result, Store};

const TABLE: &str = "galley_changes";
/// A save waits this long for readers, which take milliseconds, before it leaves its change in SQLite's log.
const CHECKPOINT_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct Journal {
    location: Location,
    idle: Mutex<Vec<Connection>>,
    /// The changes read so far, so that each read fetches only the new ones.
    known: Mutex<Arc<Edits>>,
}

impl Journal {
    pub fn beside(store: &Location) -> Self {
        let location = match store {
            Location::File { path, shown } => Location::File {
                path: with_ending(path, JOURNAL_ENDING),
                shown: format!("{shown}{JOURNAL_ENDING}"),
            },
            server => server.clone(),
        };
        Self { location, idle: Mutex::default(), known: Mutex::default() }
    }

    pub fn shown(&self) -> String {
        self.location.shown()
    }

    pub fn read(&self) -> Result<Arc<Edits>> {
        self.read_only(|connection| self.catch_up(connection))
    }

    /// Returns every row, whether or not it can be read as a change.
    pub fn stored(&self) -> Result<Vec<StoredChange>> {
        self.read_only(
            |connection| {
                if has_table(connection, TABLE)? { rows_from(connection, 0) } else { Ok(Vec::new()) }
            },
        )
    }

    /// Does `work`, which only reads, unless there is no journal yet.
    pub fn read_only<T: Default>(&self, work: impl Fn(&mut Connection) -> Result<T>) -> Result<T> {
        if matches!(&self.location, Location::File { path, .. } if matches!(path.try_exists(), Ok(false))) {
            // Idle connections would go on writing to a file that has been removed.
            lock(&self.idle).clear();
            return Ok(T::default());
        }
        let (mut connection, result) = self.start(|connection| connection.read_alone(&work))?;
        connection.empty_log(Duration::ZERO);
        lock(&self.idle).push(connection);
        Ok(result)
    }

    /// Does `work` on an idle connection, or on a new one if there is none or the server has closed it.
    fn start<T>(&self, work: impl Fn(&mut Connection) -> Result<T>) -> Result<(Connection, T)> {
        let start = |mut connection| work(&mut connection).map(|result| (connection, result));
        let idle = lock(&self.idle).pop();
        match idle.map(start) {
            Some(Err(problem)) if problem.code == "store-failure" => start(Connection::open(&self.location)?),
            Some(result) => result,
            None => start(Connection::open(&self.location)?),
        }
    }

    fn catch_up(&self, connection: &mut Connection) -> Result<Arc<Edits>> {
        let mut known = lock(&self.known);
        if known.latest() == 0 && !has_table(connection, TABLE)? {
            return Ok(known.clone());
        }
        let (shown, mut rows) = (self.shown(), rows_from(connection, known.latest())?.into_iter());
        if let Some(last) = known.changes().last()
            && rows
                .next()
                .and_then(|row| row.open(last.number, &shown).ok())
                .is_none_or(|(first, _)| first != **last)
        {
            // The journal has been restored from a backup.
            rows = rows_from(connection, 0)?.into_iter();
            *known = Arc::default();
        }
        for row in rows {
            let (change, _) = row.open(known.latest() + 1, &shown)?;
            Arc::make_mut(&mut known).apply(change);
        }
        Ok(known.clone())
    }
}

pub(crate) fn has_table(connection: &mut Connection, name: &str) -> Result<bool> {
    let sql = if connection.is_sqlite() {
        "SELECT name FROM sqlite_schema WHERE name = $1"
    } else {
        "SELECT CAST(tablename AS TEXT) FROM pg_tables
         WHERE schemaname = current_schema() AND CAST(tablename AS TEXT) = $1"
    };
    Ok(!connection.fetch::<1>(sql, &[name])?.is_empty())
}

const ROWS: &str = "SELECT CAST(number AS TEXT), CAST(format AS TEXT), body FROM galley_changes";

fn rows_from(connection: &mut Connection, number: u64) -> Result<Vec<StoredChange>> {
    let sql = format!("{ROWS} WHERE number >= CAST($1 AS BIGINT) ORDER BY galley_changes.number");
    Ok(connection.fetch(&sql, &[&number.to_string()])?.into_iter().map(StoredChange::from_cells).collect())
}

/// The lock under which the next change is made. Dropping it makes none.
pub struct JournalLock<'s> {
    journal: &'s Journal,
    connection: Option<Connection>,
}

impl Store {
    /// Takes the journal's lock, waiting only for other people's saves. A snapshot that is taken afterwards has all of
    /// them.
    pub fn lock_journal(&self) -> Result<JournalLock<'_>> {
        let journal = self.journal();
        let (connection, ()) = journal.start(|connection| {
            if !connection.is_sqlite() {
                return connection.run(&format!(
                    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {};
                     SELECT pg_advisory_xact_lock(hashtext('galley changes'), hashtext(current_schema()))",
                    LOCK_TIMEOUT.as_millis()
                ));
            }
            if !has_table(connection, TABLE)? {
                use_write_ahead_log(connection)?;
            }
            // No load can bring an edit back, so it has to be on the disk before anyone is told that it is saved.
            connection.run(
                "PRAGMA synchronous = FULL; BEGIN IMMEDIATE; CREATE TABLE IF NOT EXISTS galley_changes
                 (number INTEGER PRIMARY KEY, format INTEGER NOT NULL, body TEXT NOT NULL);
                 CREATE TABLE IF NOT EXISTS galley_comments
                 (number INTEGER PRIMARY KEY, checksum TEXT NOT NULL, body TEXT NOT NULL)",
            )
        })?;
        Ok(JournalLock { journal, connection: Some(connection) })
    }
}

impl Store {
    /// Gives the changes of format 1 their checksums, all in one transaction.
    pub(crate) fn add_missing_checksums(&self) -> Result<()> {
        let first = self.journal().read_only(|connection| match has_table(connection, TABLE)? {
            true => Ok(connection.fetch(&format!("{ROWS} WHERE number = 1"), &[])?.pop()),
            false => Ok(None),
        })?;
        if first.and_then(|first| StoredChange::from_cells(first).upgraded()).is_none() {
            return Ok(());
        }
        let mut lock = self.lock_journal()?;
        let rows = rows_from(lock.connection()?, 0)?;
        lock.clear()?;
        rows.into_iter().try_for_each(|row| lock.insert(&row.upgraded().unwrap_or(row)))?;
        lock.commit()
    }
}

impl JournalLock<'_> {
    pub fn append(mut self, change: &Change) -> Result<()> {
        self.insert(&StoredChange::of(change).map_err(|_| damaged(&self.journal.shown()))?)?;
        self.commit()
    }

    pub(crate) fn clear(&mut self) -> Result<()> {
        self.connection()?.run("DELETE FROM galley_changes")
    }

    pub(crate) fn insert(&mut self, row: &StoredChange) -> Result<()> {
        let sql = "INSERT INTO galley_changes VALUES (CAST($1 AS BIGINT), CAST($2 AS INTEGER), $3)";
        self.connection()?.execute(sql, &[&row.number, &row.format, &row.body])
    }

    pub(crate) fn commit(mut self) -> Result<()> {
        let mut connection = self.connection.take().ok_or_else(|| damaged(&self.journal.shown()))?;
        connection.run("COMMIT")?;
        connection.empty_log(CHECKPOINT_TIMEOUT);
        lock(&self.journal.idle).push(connection);
        Ok(())
    }

    pub(crate) fn connection(&mut self) -> Result<&mut Connection> {
        self.connection.as_mut().ok_or_else(|| damaged(&self.journal.shown()))
    }
}

impl Drop for JournalLock<'_> {
    fn drop(&mut self) {
        // On failure the connection is closed, which rolls back as well.
        if let Some(mut connection) = self.connection.take()
            && connection.run("ROLLBACK").is_ok()
        {
            lock(&self.journal.idle).push(connection);
        }
    }
}
