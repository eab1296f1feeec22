//! Where changes are kept: a table that only grows, with a lock that no load takes.

use std::sync::{Arc, Mutex};

use galley_model::{Diagnostic, Place, lock};

use super::{Change, Edits};
use crate::connection::{Connection, PATIENCE, damaged};
use crate::location::Location;
use crate::store::use_write_ahead_log;
use crate::{Result, Store};

/// Of a change's JSON.
const FORMAT: u32 = 1;
/// Added to the name of an SQLite store.
const ENDING: &str = ".edits";

pub(crate) struct Journal {
    location: Location,
    idle: Mutex<Vec<Connection>>,
    /// What was read so far, so that each read fetches only what is new.
    known: Mutex<Arc<Edits>>,
}

impl Journal {
    pub fn beside(store: &Location) -> Self {
        let location = match store {
            Location::File { path, shown } => {
                let mut path = path.clone().into_os_string();
                path.push(ENDING);
                Location::File { path: path.into(), shown: format!("{shown}{ENDING}") }
            }
            server => server.clone(),
        };
        Self { location, idle: Mutex::default(), known: Mutex::default() }
    }

    pub fn shown(&self) -> String {
        self.location.shown()
    }

    pub fn read(&self) -> Result<Arc<Edits>> {
        if matches!(&self.location, Location::File { path, .. } if matches!(path.try_exists(), Ok(false))) {
            // They would go on writing to a file that has been removed.
            lock(&self.idle).clear();
            return Ok(Arc::default());
        }
        let (connection, edits) = self.start(|connection| self.catch_up(connection))?;
        lock(&self.idle).push(connection);
        Ok(edits)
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
        if known.latest() == 0 && !has_table(connection)? {
            return Ok(known.clone());
        }
        let mut changes = changes_from(connection, known.latest())?.into_iter();
        if let Some(last) = known.changes().last()
            && changes.next().as_ref() != Some(last)
        {
            // The journal has been restored from a backup.
            changes = changes_from(connection, 0)?.into_iter();
            *known = Arc::default();
        }
        for change in changes {
            if change.number != known.latest() + 1 {
                return Err(damaged(connection.shown()));
            }
            Arc::make_mut(&mut known).apply(change);
        }
        Ok(known.clone())
    }
}

fn has_table(connection: &mut Connection) -> Result<bool> {
    let sql = if connection.is_sqlite() {
        "SELECT name FROM sqlite_schema WHERE name = 'galley_changes'"
    } else {
        "SELECT CAST(tablename AS TEXT) FROM pg_tables
         WHERE schemaname = current_schema() AND tablename = 'galley_changes'"
    };
    Ok(!connection.fetch::<1>(sql, &[])?.is_empty())
}

fn changes_from(connection: &mut Connection, number: u64) -> Result<Vec<Change>> {
    let sql = "SELECT CAST(format AS TEXT), body FROM galley_changes
               WHERE number >= CAST($1 AS BIGINT) ORDER BY number";
    let rows = connection.fetch(sql, &[&number.to_string()])?;
    let change = |[format, body]: [String; 2]| match format.parse::<u32>() {
        Ok(format) if format > FORMAT => {
            let message = format!(
                "a newer Galley wrote these edits: their format is {format}, and this Galley knows up to {FORMAT}"
            );
            let problem = Diagnostic::error("store-too-new", message, "install the newer Galley");
            Err(problem.at(Place::file(connection.shown())))
        }
        _ => serde_json::from_str(&body).map_err(|_| damaged(connection.shown())),
    };
    rows.into_iter().map(change).collect()
}

/// The right to make the next change. Dropping it makes none.
pub struct JournalLock<'s> {
    journal: &'s Journal,
    connection: Option<Connection>,
}

impl Store {
    /// Waits only for other people's saves. A snapshot that is taken afterwards has all of them.
    pub fn lock_journal(&self) -> Result<JournalLock<'_>> {
        let journal = self.journal();
        let (connection, ()) = journal.start(|connection| {
            if !connection.is_sqlite() {
                return connection.run(&format!(
                    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {};
                     SELECT pg_advisory_xact_lock(hashtext('galley changes'), hashtext(current_schema()))",
                    PATIENCE.as_millis()
                ));
            }
            if !has_table(connection)? {
                use_write_ahead_log(connection)?;
            }
            // No load can bring an edit back, so it has to be on the disk before anyone is told that it is saved.
            connection.run(
                "PRAGMA synchronous = FULL; BEGIN IMMEDIATE; CREATE TABLE IF NOT EXISTS galley_changes
                 (number INTEGER PRIMARY KEY, format INTEGER NOT NULL, body TEXT NOT NULL)",
            )
        })?;
        Ok(JournalLock { journal, connection: Some(connection) })
    }
}

impl JournalLock<'_> {
    pub fn append(mut self, change: &Change) -> Result<()> {
        let failed = || damaged(&self.journal.shown());
        let mut connection = self.connection.take().ok_or_else(failed)?;
        let body = serde_json::to_string(change).map_err(|_| failed())?;
        let sql = format!("INSERT INTO galley_changes VALUES ({}, {FORMAT}, $1)", change.number);
        connection.execute(&sql, &[&body])?;
        connection.run("COMMIT")?;
        lock(&self.journal.idle).push(connection);
        Ok(())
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
