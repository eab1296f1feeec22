//! A blocking connection to PostgreSQL or MySQL, through sqlx.
//!
//! Statements go as plain text, so every value comes back as exact text. `Server::read` is the only code that runs
//! statements through sqlx, and it is compiled once for each of the two databases.

use std::time::Duration;

use futures_util::StreamExt;
use galley_query::Value;
use galley_query::source::RowVisitor;
use galley_query::table::ColumnType;
use sqlx::{AssertSqlSafe, ColumnIndex, Connection, Decode, Executor, Row};
use tokio::runtime::{Builder, Runtime};
use tokio::time;

use super::{Failure, parse_value};

/// A server that is up answers within this time, however long its queries take.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const BATCH_ROWS: usize = 250;
const BATCH_BYTES: usize = 1 << 18;

pub struct Server<C> {
    connection: C,
    runtime: Runtime,
    timeout: Duration,
}

impl<C: Connection> Server<C> {
    pub fn connect(
        connecting: impl Future<Output = sqlx::Result<C>>,
        timeout: Duration,
    ) -> Result<Self, Failure> {
        let runtime = Builder::new_current_thread().enable_all().build().map_err(sqlx::Error::Io)?;
        let connection =
            runtime.block_on(async { time::timeout(timeout.min(CONNECT_TIMEOUT), connecting).await });
        let connection = connection.map_err(|_| Failure::Database("it does not answer".to_owned()))??;
        Ok(Self { connection, runtime, timeout })
    }

    pub fn read(&mut self, sql: &str, kinds: &[ColumnType], visit: RowVisitor) -> Result<(), Failure>
    where
        for<'c> &'c mut C: Executor<'c, Database = C::Database>,
        for<'r> String: Decode<'r, C::Database>,
        usize: ColumnIndex<<C::Database as sqlx::Database>::Row>,
    {
        let (mut rows, mut has_more) = (sqlx::raw_sql(AssertSqlSafe(sql)).fetch(&mut self.connection), true);
        while has_more {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            has_more = self.runtime.block_on(async {
                while batch.len() < BATCH_ROWS && bytes < BATCH_BYTES {
                    let next =
                        time::timeout(self.timeout, rows.next()).await.map_err(|_| Failure::Timeout)?;
                    let Some(row) = next.transpose()? else { return Ok::<_, Failure>(false) };
                    let values = kinds
                        .iter()
                        .enumerate()
                        .map(|(at, kind)| Ok(parse_value(row.try_get_unchecked(at)?, *kind)));
                    let values = values.collect::<sqlx::Result<Vec<_>>>()?;
                    bytes += values.iter().map(Value::bytes).sum::<usize>();
                    batch.push(values);
                }
                Ok(true)
            })?;
            // Rows are visited outside the runtime, since a node's visitor blocks on another runtime.
            batch.into_iter().try_for_each(&mut *visit).map_err(Failure::Receiver)?;
        }
        Ok(())
    }
}

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Self {
        if let sqlx::Error::Tls(cause) = error {
            return Self::Tls(cause.to_string());
        }
        Self::Database(match &error {
            sqlx::Error::Database(error) => error.message().to_owned(),
            sqlx::Error::Io(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
                "the connection was cut off".to_owned()
            }
            sqlx::Error::Io(error) => error.to_string(),
            _ => error.to_string(),
        })
    }
}
