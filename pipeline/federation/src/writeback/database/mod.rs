//! A database that is written to: one participant of a two-phase commit.
//!
//! A process may die with a statement on its way. So whoever prepares a transaction first takes a lock of that name in
//! the database, and whoever settles it does not take it for absent until that lock is free.

mod apply;
mod mapping;
mod statements;
mod value;

use std::collections::VecDeque;
use std::sync::Mutex;
use std::thread::sleep;
use std::time::{Duration, Instant};

use galley_connectors::database::{Driver, Failure, POSTGRES_SESSION, Url, connect_for_writing};
use galley_model::{Diagnostic, lock};
use galley_query::filter::Dialect;

use crate::Result;
use crate::writeback::{Decision, Identity, Prepare, Prepared, Settle, Settled, Tally, TransactionId};
pub use value::ColumnValue;

/// After this many seconds without a statement the server ends the session, so that a hub that has lost its power or its
/// network does not hold locks for hours.
const IDLE: u64 = 60;
const PAUSE: Duration = Duration::from_millis(50);
/// Older versions roll a prepared transaction back when its connection closes.
const OLDEST_MARIADB: [u32; 3] = [10, 5, 2];
/// Makes MariaDB let go of a transaction as it prepares it. Otherwise it does so when the connection ends, and frees the
/// lock a moment too early: a commit in that moment is reported as done, and is not.
const DETACH: &str = "SET @galley = 0 /*M! , pseudo_slave_mode = 1 */";
/// Lists prepared transactions. It uses the SQL format, since another program's may have a name that is not text.
const XA_RECOVER: &str = "XA RECOVER /*M! FORMAT = 'SQL' */";

/// The transactions that this process was last told to roll back. At a node, that request may overtake the one to prepare.
static ABANDONED: Mutex<VecDeque<TransactionId>> = Mutex::new(VecDeque::new());
const MAX_ABANDONED: usize = 10_000;

pub struct WritableDatabase {
    name: String,
    url: Url,
    timeout: Duration,
    driver: Box<dyn Driver>,
}

impl WritableDatabase {
    pub fn open(name: &str, url: &Url, timeout: Duration) -> Result<Self> {
        let driver = connect_for_writing(name, url, timeout)?
            .ok_or_else(|| not_writable(name, "has no two-phase commit", "write to PostgreSQL or MariaDB"))?;
        let mut database = Self { name: name.to_owned(), url: url.clone(), timeout, driver };
        // A standby lists no prepared transactions, so it would pass for one that has none left.
        if database.is_postgres() && database.ask("SELECT pg_is_in_recovery()")? == "t" {
            return Err(not_writable(name, "is a standby", "give the source its primary as `url`"));
        }
        Ok(database)
    }

    /// Fails unless the database can keep a prepared transaction.
    pub fn identify(&mut self) -> Result<Identity> {
        if self.is_postgres() {
            if self.ask("SHOW max_prepared_transactions")? == "0" {
                let remedy =
                    "set `max_prepared_transactions = 10` in postgresql.conf, and restart the server";
                return Err(not_writable(&self.name, "allows no prepared transactions", remedy));
            }
        } else if is_too_old(&self.ask("SELECT VERSION()")?) {
            let remedy = "use MariaDB 10.5.2 or later";
            return Err(not_writable(
                &self.name,
                "forgets a prepared transaction with its connection",
                remedy,
            ));
        }
        Ok(Identity { database: self.url.shown.clone() })
    }

    /// Makes the changes and prepares their transaction. The connection then closes, which rolls back whatever was not
    /// prepared.
    pub fn prepare(mut self, Prepare { transaction, dry_run, changes }: &Prepare) -> Result<Prepared> {
        self.identify()?;
        self.begin(transaction)?;
        if !self.take_lock(transaction)? || lock(&ABANDONED).contains(transaction) {
            let message = format!("the transaction {transaction} has been begun or rolled back before");
            return Err(Diagnostic::error("writeback-refused", message, "run the write-back again"));
        }
        let tallies = self.apply(changes)?;
        // MariaDB refuses to commit a prepared transaction that has changed nothing.
        let is_kept = !dry_run && tallies.iter().any(Tally::has_changed);
        self.ask(&match (self.is_postgres(), is_kept) {
            (true, true) => format!("PREPARE TRANSACTION '{transaction}'"),
            (true, false) => "ROLLBACK".to_owned(),
            (false, true) => format!("XA END '{transaction}'; {DETACH}; XA PREPARE '{transaction}'"),
            (false, false) => format!("XA END '{transaction}'; XA ROLLBACK '{transaction}'"),
        })?;
        Ok(Prepared { tallies })
    }

    pub fn settle(mut self, Settle { transaction, decision }: &Settle) -> Result<Settled> {
        if *decision == Decision::Rollback {
            let mut abandoned = lock(&ABANDONED);
            abandoned.truncate(MAX_ABANDONED);
            abandoned.push_front(transaction.clone());
        }
        let found = self.await_prepared(transaction)?;
        if found {
            let verb = if *decision == Decision::Commit { "COMMIT" } else { "ROLLBACK" };
            let statement =
                if self.is_postgres() { format!("{verb} PREPARED") } else { format!("XA {verb}") };
            if let Err(problem) = self.ask(&format!("{statement} '{transaction}'")) {
                // The same statement of a process that has died may have arrived just before.
                sleep(4 * PAUSE);
                if self.is_prepared(transaction).unwrap_or(true) {
                    return Err(problem);
                }
            }
        }
        Ok(Settled { database: self.url.shown, found })
    }

    fn begin(&mut self, transaction: &TransactionId) -> Result<()> {
        let wait = self.lock_wait().as_secs();
        let sql = if self.is_postgres() {
            format!(
                "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE; {}; SET LOCAL lock_timeout = '{wait}s';
                 SET LOCAL idle_in_transaction_session_timeout = '{IDLE}s'",
                POSTGRES_SESSION
            )
        } else {
            format!(
                "SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO',
                   sql_select_limit = 18446744073709551615, sql_safe_updates = 0, time_zone = DEFAULT,
                   wait_timeout = {IDLE}, innodb_lock_wait_timeout = {wait}, lock_wait_timeout = {wait};
                 XA START '{transaction}'"
            )
        };
        self.ask(&sql).map(drop)
    }

    /// Waits for any process that is preparing the transaction. Returns false if it is not prepared, and never will be.
    fn await_prepared(&mut self, transaction: &TransactionId) -> Result<bool> {
        let started = Instant::now();
        // In PostgreSQL the lock passes to the prepared transaction. In MariaDB it goes with the connection.
        while !(self.take_lock(transaction)? || self.is_postgres() && self.is_prepared(transaction)?) {
            if started.elapsed() > self.lock_wait() {
                let message = format!("the source `{}` is still at work on {transaction}", self.name);
                return Err(Diagnostic::error("writeback-failed", message, "wait for its connection to end"));
            }
            sleep(PAUSE);
        }
        self.is_prepared(transaction)
    }

    /// Takes the transaction's lock. Returns false if another connection has it.
    fn take_lock(&mut self, transaction: &TransactionId) -> Result<bool> {
        let sql = if self.is_postgres() {
            format!("SELECT pg_try_advisory_xact_lock({})::int", transaction.number())
        } else {
            format!("SELECT GET_LOCK('{transaction}', 0)")
        };
        Ok(self.ask(&sql)? == "1")
    }

    fn is_prepared(&mut self, transaction: &TransactionId) -> Result<bool> {
        let (sql, width) =
            if self.is_postgres() { ("SELECT gid FROM pg_prepared_xacts", 1) } else { (XA_RECOVER, 4) };
        let rows = self.driver.texts(sql, width).map_err(|failure| self.failed(None, &failure))?;
        Ok(rows.iter().any(|row| row[width - 1].trim_matches('\'') == transaction.to_string()))
    }

    /// Returns how long to wait for a lock. It is shorter than the timeout, so that the database can say what it waited
    /// for.
    fn lock_wait(&self) -> Duration {
        (self.timeout / 2).max(Duration::from_secs(1))
    }

    fn is_postgres(&self) -> bool {
        self.driver.dialect() == Dialect::Postgres
    }

    fn ask(&mut self, sql: &str) -> Result<String> {
        self.driver.text(sql).map_err(|failure| self.failed(None, &failure))
    }

    fn failed(&self, table: Option<&str>, failure: &Failure) -> Diagnostic {
        let place = table.map_or_else(|| format!("the source `{}`", self.name), str::to_owned);
        let message =
            format!("the write-back failed at {place}: {}", failure.cause(self.timeout, &self.url.secrets));
        let remedy = match failure {
            Failure::Receiver(problem) => return problem.clone(),
            Failure::Timeout => "run again when it is less busy, or give the source a longer `timeout`",
            Failure::Database(_) | Failure::Tls(_) => {
                "check the query's values, the database and your rights, then run again"
            }
        };
        Diagnostic::error("writeback-failed", message, remedy)
    }
}

fn not_writable(source: &str, why: &str, remedy: &str) -> Diagnostic {
    Diagnostic::error("not-writable", format!("the database of the source `{source}` {why}"), remedy)
}

/// Whether a server of this version is a MariaDB that loses prepared transactions.
pub fn is_too_old(version: &str) -> bool {
    let numbers = version.split(['.', '-']).map_while(|number| number.parse::<u32>().ok());
    version.contains("MariaDB") && numbers.lt(OLDEST_MARIADB)
}
