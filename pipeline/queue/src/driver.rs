//! Lets graphile_worker run its SQL on a sqlx pool.
//!
//! The library has such a driver, but its feature turns on sqlx's macros, for which Cargo builds sqlx and all its
//! dependencies a second time.

use std::any::Any;

use futures_util::TryStreamExt;
use graphile_worker::{
    BoxFuture, Database, DatabaseDriver, DbCell, DbError, DbExecutor, DbParams, DbRow, DbTransaction,
    DbValue, Notification, NotificationStream, TransactionDriver,
};
use sqlx::postgres::{PgArguments, PgListener, PgRow};
use sqlx::query::Query;
use sqlx::{AssertSqlSafe, Column, PgConnection, PgPool, Postgres, Row, TypeInfo, ValueRef};
use tokio::sync::Mutex;

type DbFuture<'a, T> = BoxFuture<'a, Result<T, DbError>>;

#[derive(Debug)]
struct Pool(PgPool);

struct Transaction(Mutex<sqlx::Transaction<'static, Postgres>>);

pub fn database(pool: &PgPool) -> Database {
    Database::new(Pool(pool.clone()))
}

impl DatabaseDriver for Pool {
    fn as_any(&self) -> &dyn Any {
        self
    }

    fn begin(&self) -> DbFuture<'_, DbTransaction> {
        boxed(async { Ok(DbTransaction::new(Box::new(Transaction(Mutex::new(self.0.begin().await?))))) })
    }

    fn listen<'a>(&'a self, channel: &'a str) -> DbFuture<'a, Option<NotificationStream>> {
        boxed(async move {
            let mut listener = PgListener::connect_with(&self.0).await?;
            listener.listen(channel).await?;
            let received = listener.into_stream().map_err(db_error);
            let received = received
                .map_ok(|it| Notification { channel: it.channel().into(), payload: it.payload().into() });
            Ok(Some(Box::pin(received) as NotificationStream))
        })
    }
}

/// Each statement gets a transaction, since PgBouncer could otherwise prepare it on one of its connections and run it
/// on another.
impl DbExecutor for Pool {
    fn execute<'a>(&'a self, sql: &'a str, params: DbParams) -> DbFuture<'a, u64> {
        boxed(async move {
            let mut transaction = self.0.begin().await?;
            let result = execute(&mut transaction, query(sql, &params)).await?;
            transaction.commit().await.map(|()| result)
        })
    }

    fn fetch_all<'a>(&'a self, sql: &'a str, params: DbParams) -> DbFuture<'a, Vec<DbRow>> {
        boxed(async move {
            let mut transaction = self.0.begin().await?;
            let result = fetch_all(&mut transaction, query(sql, &params)).await?;
            transaction.commit().await.map(|()| result)
        })
    }
}

impl DbExecutor for Transaction {
    fn execute<'a>(&'a self, sql: &'a str, params: DbParams) -> DbFuture<'a, u64> {
        boxed(async move { execute(&mut *self.0.lock().await, query(sql, &params)).await })
    }

    fn fetch_all<'a>(&'a self, sql: &'a str, params: DbParams) -> DbFuture<'a, Vec<DbRow>> {
        boxed(async move { fetch_all(&mut *self.0.lock().await, query(sql, &params)).await })
    }
}

impl TransactionDriver for Transaction {
    fn commit(self: Box<Self>) -> DbFuture<'static, ()> {
        boxed(self.0.into_inner().commit())
    }
}

async fn execute(
    connection: &mut PgConnection,
    query: Query<'_, Postgres, PgArguments>,
) -> sqlx::Result<u64> {
    Ok(query.execute(connection).await?.rows_affected())
}

async fn fetch_all(
    connection: &mut PgConnection,
    query: Query<'_, Postgres, PgArguments>,
) -> sqlx::Result<Vec<DbRow>> {
    let convert = |row: &PgRow| {
        let cells = row.columns().iter().map(|it| Ok((it.name().to_owned(), cell(row, it.ordinal())?)));
        cells.collect::<sqlx::Result<_>>().map(DbRow::new)
    };
    query.fetch_all(connection).await?.iter().map(convert).collect()
}

/// `sql` comes from the library, or from this crate, and all values in it are parameters.
fn query(sql: &str, params: &DbParams) -> Query<'static, Postgres, PgArguments> {
    macro_rules! bind_any_of {
        ($($variant:ident)*) => {
            |query, value| match value {
                $(DbValue::$variant(value) => query.bind(value),)*
            }
        };
    }
    params.values().iter().fold(
        sqlx::query(AssertSqlSafe(sql)),
        bind_any_of!(
            Bool BoolOpt I16 I16Opt I32 I32Opt I32Array I64 I64Opt I64Array
            Json JsonOpt Text TextOpt TextArray TextArrayOpt TimestampTz TimestampTzOpt
        ),
    )
}

fn cell(row: &PgRow, column: usize) -> sqlx::Result<DbCell> {
    let value = row.try_get_raw(column)?;
    match value.type_info().name() {
        _ if value.is_null() => Ok(DbCell::Null),
        "BOOL" => row.try_get(column).map(DbCell::Bool),
        "INT2" => row.try_get(column).map(DbCell::I16),
        "INT4" => row.try_get(column).map(DbCell::I32),
        "INT8" => row.try_get(column).map(DbCell::I64),
        "JSON" | "JSONB" => row.try_get(column).map(DbCell::Json),
        "TIMESTAMPTZ" => row.try_get(column).map(DbCell::TimestampTz),
        // sqlx refuses to decode any type but the text types as a string.
        _ => row.try_get(column).map(DbCell::Text),
    }
}

fn boxed<'a, T>(future: impl Future<Output = sqlx::Result<T>> + Send + 'a) -> DbFuture<'a, T> {
    Box::pin(async { future.await.map_err(db_error) })
}

/// Keeps the SQLSTATE, by which the library tells that its schema has yet to be created.
fn db_error(error: sqlx::Error) -> DbError {
    match error.as_database_error().and_then(|it| it.code()) {
        Some(code) => DbError::with_code(error.to_string(), code),
        None => DbError::new(error.to_string()),
    }
}
