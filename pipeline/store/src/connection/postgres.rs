//! The store's driver for PostgreSQL. Nothing here is generic, so sqlx's futures are compiled once.

use std::time::Duration;

use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Error, PgConnection, Row};
use tokio::runtime::{Builder, Runtime};

use super::{Driver, DriverError, TLS_FAILURE};
use crate::PostgresServer;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub(super) struct Postgres {
    /// This is None only while the driver is dropped.
    connection: Option<PgConnection>,
    runtime: Runtime,
}

pub(super) fn open(server: &PostgresServer) -> Result<Postgres, DriverError> {
    let runtime = Builder::new_current_thread().enable_all().build().map_err(Error::Io)?;
    let connecting = async { server.reach().await?.connect().await };
    let connected = runtime.block_on(async { tokio::time::timeout(CONNECT_TIMEOUT, connecting).await });
    let connection = connected.map_err(|elapsed| Error::Io(elapsed.into()))??;
    Ok(Postgres { connection: Some(connection), runtime })
}

impl Driver for Postgres {
    fn run(&mut self, script: &str) -> Result<(), DriverError> {
        let connection = self.connection.as_mut().ok_or(Error::PoolClosed)?;
        self.runtime.block_on(async { sqlx::raw_sql(AssertSqlSafe(script)).execute(connection).await })?;
        Ok(())
    }

    fn fetch(&mut self, sql: &str, parameters: &[&str]) -> Result<Vec<Vec<String>>, DriverError> {
        let connection = self.connection.as_mut().ok_or(Error::PoolClosed)?;
        let query = parameters.iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, it| query.bind(*it));
        let texts = query.try_map(|row: PgRow| (0..row.len()).map(|at| row.try_get_unchecked(at)).collect());
        Ok(self.runtime.block_on(async { texts.fetch_all(connection).await })?)
    }
}

/// Ends the session properly, so that the server logs no lost connection.
impl Drop for Postgres {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            // All that was to be kept is committed by now, so a failure here loses nothing.
            let _ = self.runtime.block_on(connection.close());
            // With TLS, the relay needs a turn to pass the last message on.
            self.runtime.block_on(async { tokio::time::sleep(Duration::from_millis(1)).await });
        }
    }
}

impl From<Error> for DriverError {
    fn from(error: Error) -> Self {
        let (code, message) = match error {
            Error::Database(error) => {
                (error.code().unwrap_or_default().into_owned(), error.message().to_owned())
            }
            Error::Tls(error) => (TLS_FAILURE.to_owned(), error.to_string()),
            Error::Io(error) => (String::new(), error.to_string()),
            other => (String::new(), other.to_string()),
        };
        Self { code, message }
    }
}
