//! One blocking connection to either database. Parameters and results are text.

mod postgres;
mod sqlite;

use std::path::PathBuf;
use std::time::Duration;

use galley_model::{Diagnostic, Place};

use crate::Result;
use crate::location::{LOG_ENDING, Location, with_ending};

/// How long to wait for another process to finish writing.
pub(crate) const LOCK_TIMEOUT: Duration = Duration::from_secs(60);
/// Stands for the code of a `DriverError` if no TLS connection could be made.
const TLS_FAILURE: &str = "TLS";
const NO_SPACE: &str = "free some disk space and run again";
const NO_SPACE_OR_BAD_DISK: &str = "free some disk space, or check the disk, and run again";

/// The two calls through which the store uses a database's library.
trait Driver: Send {
    /// Runs statements that have no parameters.
    fn run(&mut self, script: &str) -> Result<(), DriverError>;

    /// Runs one statement, whose parameters are `$1`, `$2` and so on, and returns its rows.
    fn fetch(&mut self, sql: &str, parameters: &[&str]) -> Result<Vec<Vec<String>>, DriverError>;
}

struct DriverError {
    /// SQLite's extended result code or PostgreSQL's SQLSTATE. It is empty if the database did not answer.
    code: String,
    message: String,
}

pub(crate) struct Connection {
    driver: Box<dyn Driver>,
    is_sqlite: bool,
    shown: String,
    /// The write-ahead log of an SQLite file.
    log: Option<PathBuf>,
}

impl Connection {
    pub fn open(location: &Location) -> Result<Self> {
        let unreachable = |error| unreachable(location, &error);
        let (driver, log): (Box<dyn Driver>, _) = match location {
            Location::File { path, .. } => {
                let driver = sqlite::open(path).map_err(unreachable)?;
                // SQLite puts the log beside the file that a link leads to.
                (Box::new(driver), path.canonicalize().ok().map(|path| with_ending(&path, LOG_ENDING)))
            }
            Location::Server(server) => (Box::new(postgres::open(server).map_err(unreachable)?), None),
        };
        Ok(Self {
            driver,
            is_sqlite: matches!(location, Location::File { .. }),
            shown: location.shown(),
            log,
        })
    }

    pub fn is_sqlite(&self) -> bool {
        self.is_sqlite
    }

    pub fn shown(&self) -> &str {
        &self.shown
    }

    /// Runs statements that have no parameters.
    pub fn run(&mut self, script: &str) -> Result<()> {
        self.driver.run(script).map_err(|error| failure(&self.shown, &error))
    }

    /// Makes the transaction that has just begun see another's snapshot. Returns false if that one has ended.
    pub fn import_snapshot(&mut self, id: &str) -> Result<bool> {
        if !id.chars().all(|c| c.is_ascii_hexdigit() || c == '-') {
            return Ok(false);
        }
        match self.driver.run(&format!("SET TRANSACTION SNAPSHOT '{id}'")) {
            Ok(()) => Ok(true),
            // The code depends on the server's version, and on how lately the other transaction ended.
            Err(error) if matches!(error.code.as_str(), "22023" | "42704" | "55000") => Ok(false),
            Err(error) => Err(failure(&self.shown, &error)),
        }
    }

    /// Does `work`, which only reads, where no transaction has begun. On a server it gets one, since PgBouncer could
    /// otherwise prepare a statement on one of its connections and run it on another.
    pub fn read_alone<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.is_sqlite {
            return work(self);
        }
        self.run("BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY")?;
        let result = work(self)?;
        self.run("COMMIT").map(|()| result)
    }

    pub fn execute(&mut self, sql: &str, parameters: &[&str]) -> Result<()> {
        self.fetch_any(sql, parameters).map(drop)
    }

    /// Returns the rows of a statement whose `N` columns are all text.
    pub fn fetch<const N: usize>(&mut self, sql: &str, parameters: &[&str]) -> Result<Vec<[String; N]>> {
        let rows = self.fetch_any(sql, parameters)?;
        rows.into_iter().map(|row| row.try_into().map_err(|_| damaged(&self.shown))).collect()
    }

    /// Returns the rows of a statement with any number of text columns.
    pub fn fetch_any(&mut self, sql: &str, parameters: &[&str]) -> Result<Vec<Vec<String>>> {
        self.driver.fetch(sql, parameters).map_err(|error| failure(&self.shown, &error))
    }

    /// Moves what has been committed from SQLite's log into the file itself, so that the file is whole however the
    /// process ends. A reader of an earlier snapshot is waited for no longer than `timeout`, and does this itself
    /// when it has finished.
    pub fn empty_log(&mut self, timeout: Duration) {
        if self.log.as_ref().is_some_and(|log| log.metadata().is_ok_and(|log| log.len() > 0)) {
            // A failure loses nothing: what is in the log is committed, and the next transaction tries again.
            let wait = |timeout: Duration| format!("PRAGMA busy_timeout = {};", timeout.as_millis());
            let _ = self.run(&format!("{} PRAGMA wal_checkpoint(TRUNCATE)", wait(timeout)));
            let _ = self.run(&wait(LOCK_TIMEOUT));
        }
    }
}

fn unreachable(location: &Location, error: &DriverError) -> Diagnostic {
    // SQLite reads the file's header as it opens it.
    let problem = failure(&location.shown(), error);
    if problem.code == "store-damaged" || [NO_SPACE, NO_SPACE_OR_BAD_DISK].contains(&problem.remedy.as_str())
    {
        return problem;
    }
    let remedy = match location {
        Location::Server(_) if error.code == TLS_FAILURE => crate::TLS_REMEDY,
        Location::Server(_) => {
            "check that the server runs, that the database exists, and the user and password"
        }
        Location::File { .. } => "check that its folder exists and can be written to",
    };
    Diagnostic::error("store-unreachable", format!("cannot open the store: {}", error.message), remedy)
        .at(Place::file(location.shown()))
}

fn failure(shown: &str, error: &DriverError) -> Diagnostic {
    let failed =
        |remedy| Diagnostic::error("store-failure", format!("the store failed: {}", error.message), remedy);
    // SQLite's result codes, then PostgreSQL's.
    let problem = match error.code.as_str() {
        "5" | "261" | "517" | "773" | "55P03" => Diagnostic::error(
            "store-busy",
            format!("another process has been writing to the store for over {} s", LOCK_TIMEOUT.as_secs()),
            "let the other Galley finish, then run again",
        ),
        "11" | "26" => damaged(shown),
        "13" | "53100" => failed(NO_SPACE),
        // SQLite calls a full disk an I/O error when it meets it in a write, or in sizing the log's index.
        "778" | "4618" | "4874" => failed(NO_SPACE_OR_BAD_DISK),
        "8" | "1544" | "42501" | "25006" => failed("give this user the right to write to the store"),
        "42P07" | "3F000" => failed("give Galley a database or a schema of its own"),
        "22P05" => failed("use a database whose encoding is UTF8"),
        _ => failed("check the database and run again; nothing was changed"),
    };
    problem.at(Place::file(shown))
}

pub(crate) fn damaged(shown: &str) -> Diagnostic {
    Diagnostic::error(
        "store-damaged",
        "this is not a Galley store, or it is damaged",
        "check `database` in galley.toml; otherwise run `galley restore FILE --replace`, or move it away and load again",
    )
    .at(Place::file(shown))
}
