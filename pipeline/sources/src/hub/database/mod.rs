//! A source that is a database. It is read in one transaction, in which it cannot be changed.

mod mysql;
#[cfg(feature = "odbc")]
mod odbc;
mod postgres;
mod server;
mod sqlite;
mod url;

use std::num::NonZeroU16;
use std::path::Path;
use std::time::Duration;

use galley_model::Diagnostic;

use super::Value;
use super::filter::Dialect;
use super::scratch::Staged;
use super::source::Visit;
use super::table::{Column, Kind, Table};
use crate::Result;
use crate::problems::quoted;
use url::{Address, Url};

const DEFAULT_TIMEOUT: u16 = 120;
/// The share of a table's rows that is taken to pass a filter, where the database does not say.
const SELECTIVITY: u64 = 10;

/// One connection.
trait Driver: Send {
    fn dialect(&self) -> Dialect;
    fn tables(&mut self) -> Result<Vec<Listed>, Failure>;
    fn columns(&mut self, table: &Listed) -> Result<Vec<Column>, Failure>;
    fn rows(&mut self, sql: &str, kinds: &[Kind], visit: Visit) -> Result<(), Failure>;

    /// How many rows `from` gives, if the database can tell without counting them.
    fn guess(&mut self, _from: &str) -> Result<Option<u64>, Failure> {
        Ok(None)
    }

    /// Makes the transaction usable again after a statement has failed.
    fn recover(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// The rows of a statement with `width` columns. NULL is empty.
    fn texts(&mut self, sql: &str, width: usize) -> Result<Vec<Vec<String>>, Failure> {
        let mut rows = Vec::new();
        self.rows(sql, &vec![Kind::Text; width], &mut |row| {
            rows.push(row.iter().map(|value| value.text().into_owned()).collect());
            Ok(())
        })?;
        Ok(rows)
    }
}

/// A table or view in a database's catalog.
struct Listed {
    /// With its schema, unless that is the default one.
    name: String,
    /// In the database's SQL.
    address: String,
    /// From the database's statistics.
    rows: Option<u64>,
}

enum Failure {
    /// In the driver's words.
    Database(String),
    Silence,
    /// Whoever takes the rows has failed.
    Receiver(Diagnostic),
}

pub struct Database {
    name: String,
    /// Without a user or password.
    pub shown: String,
    secrets: Vec<String>,
    timeout: Duration,
    driver: Box<dyn Driver>,
    tables: Vec<Listed>,
    /// What has ended the transaction. A new one would see other data.
    failure: Option<Diagnostic>,
}

impl Database {
    pub fn open(name: &str, url: &str, timeout: Option<NonZeroU16>, project: &Path) -> Result<Self> {
        let Url { address, shown, secrets } = Url::parse(url, project)?;
        let timeout = Duration::from_secs(timeout.map_or(DEFAULT_TIMEOUT, NonZeroU16::get).into());
        let opened = connect(address, timeout).and_then(|mut driver| Ok((driver.tables()?, driver)));
        let (tables, driver) = opened.map_err(|failure| {
            let message =
                format!("cannot open the source `{name}` ({shown}): {}", failure.cause(timeout, &secrets));
            let remedy = "check its `url`, that the database is there and running, and your rights to it";
            Diagnostic::error("source-unreachable", message, remedy)
        })?;
        Ok(Self { name: name.to_owned(), shown, secrets, timeout, driver, tables, failure: None })
    }

    pub fn dialect(&self) -> Dialect {
        self.driver.dialect()
    }

    pub fn names(&self) -> Vec<String> {
        self.tables.iter().map(|table| table.name.clone()).collect()
    }

    pub fn table(&mut self, name: &str) -> Result<Option<Table>> {
        let exact = self.tables.iter().position(|table| table.name == name);
        let found =
            exact.or_else(|| self.tables.iter().position(|table| table.name.eq_ignore_ascii_case(name)));
        let Some(at) = found else { return Ok(None) };
        let address = self.tables[at].address.clone();
        let columns = self.attempt(&address, |driver, tables| driver.columns(&tables[at]))?;
        Ok(Some(Table { address, columns, whole: Vec::new(), inputs: Vec::new() }))
    }

    pub fn count(&mut self, table: &Table) -> Result<u64> {
        self.attempt(&table.address, |driver, _| count(driver, &from(table, None)))
    }

    pub fn estimate(&mut self, table: &Table, condition: Option<&str>) -> Result<u64> {
        self.attempt(&table.address, |driver, tables| {
            let from = from(table, condition);
            let known = tables.iter().find(|it| it.address == table.address).and_then(|it| it.rows);
            let known = known.map(|rows| rows.div_ceil(if condition.is_some() { SELECTIVITY } else { 1 }));
            driver.guess(&from)?.or(known).map_or_else(|| count(driver, &from), Ok)
        })
    }

    pub fn fetch(&mut self, staged: &Staged, condition: Option<&str>, visit: Visit) -> Result<()> {
        let (columns, kinds): (Vec<_>, Vec<_>) =
            staged.read_columns().map(|it| (it.sql.as_str(), it.kind)).unzip();
        let columns = if columns.is_empty() { "1".to_owned() } else { columns.join(", ") };
        let sql = format!("SELECT {columns} {}", from(&staged.table, condition));
        self.attempt(&staged.table.address, |driver, _| driver.rows(&sql, &kinds, visit))
    }

    fn attempt<T>(
        &mut self,
        table: &str,
        work: impl FnOnce(&mut dyn Driver, &[Listed]) -> Result<T, Failure>,
    ) -> Result<T> {
        self.failure.clone().map_or(Ok(()), Err)?;
        work(self.driver.as_mut(), &self.tables).map_err(|failure| {
            let remedy = match failure {
                Failure::Receiver(problem) => return problem,
                Failure::Silence => "run again when it is less busy, or give the source a longer `timeout`",
                Failure::Database(_) => "check the database, the connection and your rights, then run again",
            };
            let (cause, table) = (failure.cause(self.timeout, &self.secrets), quoted(table.replace('"', "")));
            let message = format!("the source `{}` failed while {table} was being read: {cause}", self.name);
            let problem = Diagnostic::error("source-failed", message, remedy);
            if matches!(failure, Failure::Silence) || self.driver.recover().is_err() {
                self.failure = Some(problem.clone());
            }
            problem
        })
    }
}

fn connect(address: Address, timeout: Duration) -> Result<Box<dyn Driver>, Failure> {
    Ok(match address {
        Address::Postgres(options) => Box::new(postgres::open(*options, timeout)?),
        Address::Mysql(options) => Box::new(mysql::open(&options, timeout)?),
        Address::Sqlite(path) => Box::new(sqlite::open(&path, timeout)?),
        #[cfg(feature = "odbc")]
        Address::Odbc(text) => Box::new(odbc::open(&text, timeout)?),
    })
}

fn from(table: &Table, condition: Option<&str>) -> String {
    format!("FROM {}{}", table.address, condition.map(|it| format!(" WHERE {it}")).unwrap_or_default())
}

fn count(driver: &mut dyn Driver, from: &str) -> Result<u64, Failure> {
    let count = driver.texts(&format!("SELECT COUNT(*) {from}"), 1)?.concat().concat();
    count.parse().map_err(|_| Failure::Database(format!("it counts {} rows", quoted(count))))
}

impl Failure {
    fn cause(&self, timeout: Duration, secrets: &[String]) -> String {
        match self {
            Self::Database(cause) => {
                secrets.iter().fold(cause.trim().to_owned(), |cause, secret| cause.replace(secret, "…"))
            }
            Self::Silence => format!("it gave no answer for {} s", timeout.as_secs()),
            Self::Receiver(problem) => problem.message.clone(),
        }
    }
}

/// The value of a column of this kind that a database has sent as text, with bytes in hexadecimal.
fn parsed(text: Option<String>, kind: Kind) -> Value {
    let Some(text) = text else { return Value::Null };
    let value = match kind {
        Kind::Integer => text.parse().ok().map(Value::Integer),
        Kind::Real => text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Real),
        Kind::Binary => {
            let pairs =
                (0..text.len()).step_by(2).map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok());
            pairs.collect::<Option<_>>().map(Value::Blob)
        }
        _ => None,
    };
    value.unwrap_or(Value::Text(text))
}
