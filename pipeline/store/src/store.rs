//! Opening a store, and its transactions.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use galley_model::{Diagnostic, Place, lock};
use tempfile::TempDir;

use crate::connection::{Connection, LOCK_TIMEOUT, damaged};
use crate::edits::{Caches, Edits, Journal};
use crate::location::{JOURNAL_ENDING, LOG_ENDING, LOG_INDEX_ENDING, Location, with_ending};
use crate::{Result, migrate};

/// A project's store. Each transaction has a connection of its own, so a read never waits for a write.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    location: Location,
    /// When this is false, even a commit rolls back.
    keeps_changes: bool,
    idle: Mutex<Vec<Connection>>,
    view_cache: Mutex<Option<Box<dyn Any + Send>>>,
    journal: Journal,
    caches: Caches,
    /// This field is last, so that the connections close before the folder is removed.
    _temporary_folder: Option<TempDir>,
}

impl Store {
    /// Opens the store, creating it or bringing its schema up to date. `database` is a file name, relative to
    /// `project`, or a `postgres://` URL; None is galley.db.
    pub fn open(project: &Path, database: Option<&str>) -> Result<Self> {
        let location = Location::parse(project, database)?;
        let store = Self::new(Journal::beside(&location), location, true, None).prepared()?;
        // Changes can be read without checksums, so a user who may not write is not stopped. The next one tries again.
        let _ = store.add_missing_checksums();
        Ok(store)
    }

    /// Lists all the files that an SQLite store may have. A store on a server has none.
    pub fn files(project: &Path, database: Option<&str>) -> Result<Vec<PathBuf>> {
        let Location::File { path, .. } = Location::parse(project, database)? else { return Ok(Vec::new()) };
        let with_logs =
            |file: PathBuf| ["", LOG_ENDING, LOG_INDEX_ENDING].map(|ending| with_ending(&file, ending));
        Ok([with_ending(&path, JOURNAL_ENDING), path].into_iter().flat_map(with_logs).collect())
    }

    /// Returns the name by which diagnostics refer to the store. It has no password in it.
    pub fn shown(&self) -> String {
        self.0.location.shown()
    }

    /// Opens the store so that nothing in it changes. Where there is no file, a temporary store stands in.
    pub fn open_unchanged(project: &Path, database: Option<&str>) -> Result<Self> {
        let location = Location::parse(project, database)?;
        let journal = Journal::beside(&location);
        match location {
            Location::File { path, shown } if !path.metadata().is_ok_and(|file| file.len() > 0) => {
                let folder =
                    TempDir::new().map_err(|error| Diagnostic::io("create", "a temporary store", &error))?;
                let location = Location::File { path: folder.path().join("galley.db"), shown };
                Self::new(journal, location, true, Some(folder)).prepared()
            }
            location => {
                let store = Self::new(journal, location, false, None);
                store.read()?;
                Ok(store)
            }
        }
    }

    fn new(
        journal: Journal,
        location: Location,
        keeps_changes: bool,
        temporary_folder: Option<TempDir>,
    ) -> Self {
        let (idle, view_cache, caches) = Default::default();
        Self(Arc::new(Shared {
            location,
            keeps_changes,
            idle,
            view_cache,
            journal,
            caches,
            _temporary_folder: temporary_folder,
        }))
    }

    pub(crate) fn journal(&self) -> &Journal {
        &self.0.journal
    }

    fn prepared(self) -> Result<Self> {
        let mut connection = Connection::open(&self.0.location)?;
        let is_current = connection.read_alone(migrate::is_current)?;
        if !is_current && connection.is_sqlite() {
            use_write_ahead_log(&mut connection)?;
        }
        lock(&self.0.idle).push(connection);
        if !is_current {
            self.write()?.commit()?;
        }
        Ok(self)
    }

    /// Begins a transaction that reads one consistent snapshot.
    pub fn read(&self) -> Result<Transaction> {
        let transaction = self.begin("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")?;
        // This first read also fixes the snapshot.
        if transaction.with(migrate::is_current)? {
            return Ok(transaction);
        }
        // Only an unchanged store can be out of date. It is upgraded for as long as the transaction lasts.
        drop(transaction);
        self.write()
    }

    /// Begins the one transaction that may write. It waits its turn for up to a minute.
    pub fn write(&self) -> Result<Transaction> {
        let postgres = format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {};
             SELECT pg_advisory_xact_lock(hashtext('galley'), hashtext(current_schema()))",
            LOCK_TIMEOUT.as_millis()
        );
        let transaction = self.begin("BEGIN IMMEDIATE", &postgres)?;
        transaction.with(migrate::upgrade)?;
        Ok(transaction)
    }

    pub(crate) fn location(&self) -> &Location {
        &self.0.location
    }

    pub(crate) fn begin(&self, sqlite: &str, postgres: &str) -> Result<Transaction> {
        let start = |mut connection: Connection| -> Result<Transaction> {
            connection.run(if connection.is_sqlite() { sqlite } else { postgres })?;
            Ok(Transaction {
                connection: Mutex::new(Ok(connection)),
                edits: Mutex::default(),
                store: self.clone(),
            })
        };
        let idle = lock(&self.0.idle).pop();
        match idle.map(start) {
            // A server closes idle connections when it restarts, and a firewall when it likes.
            Some(Err(problem)) if problem.code == "store-failure" => {
                start(Connection::open(&self.0.location)?)
            }
            Some(result) => result,
            None => start(Connection::open(&self.0.location)?),
        }
    }
}

/// Turns on SQLite's write-ahead log, with which readers keep their snapshot while another process writes.
pub(crate) fn use_write_ahead_log(connection: &mut Connection) -> Result<()> {
    // SQLite does not wait for this lock, which two processes that create one store both want.
    let started = Instant::now();
    loop {
        match connection.run("PRAGMA journal_mode = WAL") {
            Err(problem) if problem.code == "store-busy" && started.elapsed() < LOCK_TIMEOUT => {
                std::thread::sleep(Duration::from_millis(10));
            }
            result => return result,
        }
    }
}

/// Reads and writes that stand or fall together. Dropping it rolls it back.
///
/// Threads may share it: each call holds the connection only while it talks to the database.
pub struct Transaction {
    /// The connection, or the failure that ended it. SQLite may have rolled back by itself then, and whatever another
    /// thread wrote next would be committed at once.
    connection: Mutex<Result<Connection>>,
    edits: Mutex<Option<Arc<Edits>>>,
    store: Store,
}

impl Transaction {
    /// Returns people's edits as they were when this transaction first asked for them, or first read content.
    pub fn edits(&self) -> Result<Arc<Edits>> {
        let mut edits = lock(&self.edits);
        match &*edits {
            Some(edits) => Ok(edits.clone()),
            None => Ok(edits.insert(self.store.journal().read()?).clone()),
        }
    }

    /// Reads from now on as if these were the edits, to try a change before it is made.
    pub fn assume(&self, edits: Arc<Edits>) {
        *lock(&self.edits) = Some(edits);
    }

    /// Returns the place by which diagnostics refer to the journal of edits.
    pub fn edits_place(&self) -> Place {
        Place::file(self.store.journal().shown())
    }

    pub(crate) fn caches(&self) -> &Caches {
        &self.store.0.caches
    }

    pub fn commit(mut self) -> Result<()> {
        self.end(if self.store.0.keeps_changes { "COMMIT" } else { "ROLLBACK" })
    }

    fn end(&mut self, statement: &str) -> Result<()> {
        let mut connection = std::mem::replace(&mut *lock(&self.connection), Err(self.damaged()))?;
        connection.run(statement)?;
        connection.empty_log(Duration::ZERO);
        lock(&self.store.0.idle).push(connection);
        Ok(())
    }

    pub(crate) fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let mut connection = lock(&self.connection);
        let result = work(connection.as_mut().map_err(|failure| failure.clone())?);
        result.inspect_err(|failure| *connection = Err(failure.clone()))
    }

    pub(crate) fn execute(&self, sql: &str, parameters: &[&str]) -> Result<()> {
        self.with(|connection| connection.execute(sql, parameters))
    }

    pub(crate) fn fetch<const N: usize>(&self, sql: &str, parameters: &[&str]) -> Result<Vec<[String; N]>> {
        self.with(|connection| connection.fetch(sql, parameters))
    }

    pub(crate) fn fetch_text(&self, sql: &str, parameters: &[&str]) -> Result<Option<String>> {
        Ok(self.fetch(sql, parameters)?.pop().map(|[text]| text))
    }

    /// Locks a slot in which a reader may keep its copy of the views between transactions, for as long as the store is
    /// open.
    pub fn view_cache(&self) -> MutexGuard<'_, Option<Box<dyn Any + Send>>> {
        lock(&self.store.0.view_cache)
    }

    pub(crate) fn damaged(&self) -> Diagnostic {
        damaged(&self.store.0.location.shown())
    }

    /// Reads a small text that a stage keeps from one run to the next.
    pub fn note(&self, name: &str) -> Result<Option<String>> {
        self.fetch_text("SELECT body FROM galley_notes WHERE name = $1", &[name])
    }

    pub fn set_note(&self, name: &str, body: &str) -> Result<()> {
        let sql =
            "INSERT INTO galley_notes VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET body = excluded.body";
        self.execute(sql, &[name, body])
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        // On failure the connection is closed, which rolls back as well.
        let _ = self.end("ROLLBACK");
    }
}
