//! A source that is a database. It is read in one transaction, in which it cannot be changed.

mod mysql;
#[cfg(feature = "odbc")]
mod odbc;
mod postgres;
mod server;
mod sqlite;

mod url;

use std::time::{Duration, Instant};

use galley_model::settings::find_name;
use galley_model::{Diagnostic, Diagnostics, quoted};
use galley_query::filter::{Dialect, Filter};
use galley_query::source::{RowVisitor, Source};
use galley_query::table::{Column, ColumnType, StagedTable, Table};
use galley_query::{Health, Standby, Value};

use crate::Result;
pub use postgres::SESSION as POSTGRES_SESSION;
use url::Address;
pub use url::Url;

/// One row in this many is assumed to pass a filter, if the database gives no estimate.
const SELECTIVITY: u64 = 10;
/// This suffix marks a number that is stored in single precision, but was sent in double.
const SINGLE_PRECISION: char = 'f';

/// A connection to one kind of database. To support another kind, implement this and add its URL to `url`.
pub trait Driver: Send {
    fn dialect(&self) -> Dialect;
    fn tables(&mut self) -> Result<Vec<TableEntry>, Failure>;
    fn columns(&mut self, table: &TableEntry) -> Result<Vec<Column>, Failure>;
    fn rows(&mut self, sql: &str, kinds: &[ColumnType], visit: RowVisitor) -> Result<(), Failure>;

    /// Estimates how many rows the FROM clause gives, if the database can tell without counting them.
    fn estimate_rows(&mut self, _from: &str) -> Result<Option<u64>, Failure> {
        Ok(None)
    }

    /// Makes the transaction usable again after a statement has failed.
    fn recover(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// Runs a statement that has `width` columns, and returns its rows as text. NULL is empty.
    fn texts(&mut self, sql: &str, width: usize) -> Result<Vec<Vec<String>>, Failure> {
        let mut rows = Vec::new();
        self.rows(sql, &vec![ColumnType::Text; width], &mut |row| {
            rows.push(row.iter().map(|value| value.text().into_owned()).collect());
            Ok(())
        })?;
        Ok(rows)
    }

    /// Runs a statement, and returns the first column of all its rows as one text.
    fn text(&mut self, sql: &str) -> Result<String, Failure> {
        Ok(self.texts(sql, 1)?.concat().concat())
    }
}

/// A table or view in a database's catalog.
pub struct TableEntry {
    /// The name, with its schema unless that is the default one.
    pub name: String,
    /// The name as it is written in the database's SQL.
    pub address: String,
    /// The number of rows according to the database's statistics.
    rows: Option<u64>,
}

/// The reason why a driver's call failed.
pub enum Failure {
    /// The database or its driver reported an error, with this message.
    Database(String),
    /// No TLS connection could be made, for this reason.
    Tls(String),
    /// The database gave no answer in time.
    Timeout,
    /// The visitor of the rows failed.
    Receiver(Diagnostic),
}

pub struct Database {
    name: String,
    url: Url,
    timeout: Duration,
    driver: Box<dyn Driver>,
    tables: Vec<TableEntry>,
    standby: Option<Standby>,
    /// The time that it took to connect and list the tables.
    open_time: Duration,
    /// The failure that ended the transaction. It is final, since a new transaction would see other data.
    failure: Option<Diagnostic>,
}

impl Database {
    pub fn open(name: &str, url: &Url, timeout: Duration) -> Result<Self> {
        let started = Instant::now();
        let opened = connect(&url.address, timeout);
        let opened = opened.and_then(|(mut driver, standby)| Ok((driver.tables()?, driver, standby)));
        let (tables, driver, standby) =
            opened.map_err(|failure| unreachable(name, url, timeout, &failure))?;
        let (name, url, open_time) = (name.to_owned(), url.clone(), started.elapsed());
        Ok(Self { name, url, timeout, driver, tables, standby, open_time, failure: None })
    }

    fn attempt<T>(
        &mut self,
        table: &str,
        work: impl FnOnce(&mut dyn Driver, &[TableEntry]) -> Result<T, Failure>,
    ) -> Result<T> {
        self.failure.clone().map_or(Ok(()), Err)?;
        work(self.driver.as_mut(), &self.tables).map_err(|failure| {
            let remedy = match failure {
                Failure::Receiver(problem) => return problem,
                Failure::Timeout => "run again when it is less busy, or give the source a longer `timeout`",
                Failure::Database(_) | Failure::Tls(_) => {
                    "check the database, the connection and your rights, then run again"
                }
            };
            let (cause, table) =
                (failure.cause(self.timeout, &self.url.secrets), quoted(table.replace('"', "")));
            let message = format!("the source `{}` failed while {table} was being read: {cause}", self.name);
            let problem = Diagnostic::error("source-failed", message, remedy);
            if matches!(failure, Failure::Timeout) || self.driver.recover().is_err() {
                self.failure = Some(problem.clone());
            }
            problem
        })
    }
}

impl Source for Database {
    fn address(&self) -> String {
        self.url.shown.clone()
    }

    fn dialect(&self) -> Option<Dialect> {
        Some(self.driver.dialect())
    }

    fn standby(&self) -> Option<Standby> {
        self.standby
    }

    fn health(&mut self) -> Vec<Health> {
        vec![Health::of(self.address(), self.open_time, self.standby)]
    }

    fn names(&self) -> Vec<String> {
        self.tables.iter().map(|table| table.name.clone()).collect()
    }

    fn table(&mut self, name: &str) -> Result<Option<Table>> {
        let Some(at) = position(&self.tables, name) else { return Ok(None) };
        let address = self.tables[at].address.clone();
        let columns = self.attempt(&address, |driver, tables| driver.columns(&tables[at]))?;
        Ok(Some(Table { address, columns, whole: Vec::new(), inputs: Vec::new() }))
    }

    fn count(&mut self, table: &Table, _: &mut Diagnostics) -> Result<u64> {
        self.attempt(&table.address, |driver, _| count(driver, &from(table, None)))
    }

    fn estimate(&mut self, table: &Table, filter: &Filter) -> Result<u64> {
        let condition = filter.sql(&table.columns, self.driver.dialect());
        self.attempt(&table.address, |driver, tables| {
            let from = from(table, condition.as_deref());
            let known = tables.iter().find(|it| it.address == table.address).and_then(|it| it.rows);
            let known = known.map(|rows| rows.div_ceil(if condition.is_some() { SELECTIVITY } else { 1 }));
            driver.estimate_rows(&from)?.or(known).map_or_else(|| count(driver, &from), Ok)
        })
    }

    fn fetch(
        &mut self,
        staged: &StagedTable,
        filter: &Filter,
        _: &mut Diagnostics,
        visit: RowVisitor,
    ) -> Result<()> {
        let (columns, kinds): (Vec<_>, Vec<_>) =
            staged.read_columns().map(|it| (it.sql.as_str(), it.kind)).unzip();
        let columns = if columns.is_empty() { "1".to_owned() } else { columns.join(", ") };
        let condition = filter.sql(&staged.table.columns, self.driver.dialect());
        let sql = format!("SELECT {columns} {}", from(&staged.table, condition.as_deref()));
        self.attempt(&staged.table.address, |driver, _| driver.rows(&sql, &kinds, visit))
    }
}

fn connect(address: &Address, timeout: Duration) -> Result<(Box<dyn Driver>, Option<Standby>), Failure> {
    Ok(match address {
        Address::Postgres(options) => {
            let (server, standby) = postgres::open(options, timeout)?;
            (Box::new(server), standby)
        }
        Address::Mysql(options) => (Box::new(mysql::open(options, timeout)?), None),
        Address::Sqlite(path) => (Box::new(sqlite::open(path, timeout)?), None),
        #[cfg(feature = "odbc")]
        Address::Odbc(text) => (Box::new(odbc::open(text, timeout)?), None),
    })
}

/// Connects without beginning a transaction. Gives None for a kind of database that Galley only reads.
pub fn connect_for_writing(name: &str, url: &Url, timeout: Duration) -> Result<Option<Box<dyn Driver>>> {
    let driver: Result<Box<dyn Driver>, _> = match &url.address {
        Address::Postgres(options) => postgres::connect(options, timeout).map(|it| Box::new(it) as _),
        Address::Mysql(options) => mysql::connect(options, timeout).map(|it| Box::new(it) as _),
        _ => return Ok(None),
    };
    driver.map(Some).map_err(|failure| unreachable(name, url, timeout, &failure))
}

fn unreachable(name: &str, url: &Url, timeout: Duration, failure: &Failure) -> Diagnostic {
    let cause = failure.cause(timeout, &url.secrets);
    let message = format!("cannot open the source `{name}` ({}): {cause}", url.shown);
    let remedy = match (failure, &url.address) {
        (Failure::Tls(_), Address::Postgres(_)) => galley_store::TLS_REMEDY,
        (Failure::Tls(_), _) => {
            "check `ssl-mode` and `ssl-ca`, and that the server's certificate is of X.509 version 3"
        }
        _ => "check its `url`, that the database is there and running, and your rights to it",
    };
    Diagnostic::error("source-unreachable", message, remedy)
}

/// Finds a table by name, preferring one that matches in case.
pub fn position(tables: &[TableEntry], name: &str) -> Option<usize> {
    let name = find_name(tables.iter().map(|table| table.name.as_str()), name)?;
    tables.iter().position(|table| table.name == name)
}

fn from(table: &Table, condition: Option<&str>) -> String {
    format!("FROM {}{}", table.address, condition.map(|it| format!(" WHERE {it}")).unwrap_or_default())
}

fn count(driver: &mut dyn Driver, from: &str) -> Result<u64, Failure> {
    let count = driver.text(&format!("SELECT COUNT(*) {from}"))?;
    count.parse().map_err(|_| Failure::Database(format!("it counts {} rows", quoted(count))))
}

impl Failure {
    /// Describes the failure, with any of `secrets` blanked out.
    pub fn cause(&self, timeout: Duration, secrets: &[String]) -> String {
        match self {
            Self::Database(cause) | Self::Tls(cause) => {
                secrets.iter().fold(cause.trim().to_owned(), |cause, secret| cause.replace(secret, "…"))
            }
            Self::Timeout => format!("it gave no answer for {} s", timeout.as_secs()),
            Self::Receiver(problem) => problem.message.clone(),
        }
    }
}

/// Converts a value that a database has sent as text. Bytes come in hexadecimal.
fn parse_value(text: Option<String>, kind: ColumnType) -> Value {
    let Some(text) = text else { return Value::Null };
    let value = match kind {
        ColumnType::Integer => text.parse().ok().map(Value::Integer),
        ColumnType::Real => real(&text).filter(|number| number.is_finite()).map(Value::Real),
        ColumnType::Binary => Value::from_hexadecimal(&text),
        _ => None,
    };
    value.unwrap_or(Value::Text(text))
}

/// Parses a floating-point number. One of single precision gets the fewest digits that identify it, as in PostgreSQL.
fn real(text: &str) -> Option<f64> {
    match text.strip_suffix(SINGLE_PRECISION) {
        Some(digits) => digits.parse::<f32>().ok()?.to_string().parse().ok(),
        None => text.parse().ok(),
    }
}
