//! The schema's versions. A released migration is never edited: a change is one more entry.

use galley_model::{Diagnostic, Place};

use crate::Result;
use crate::connection::{Connection, damaged};

struct Migration {
    sqlite: &'static str,
    postgres: &'static str,
}

macro_rules! migration {
    ($file:literal) => {
        Migration {
            sqlite: include_str!(concat!("../migrations/sqlite/", $file)),
            postgres: include_str!(concat!("../migrations/postgres/", $file)),
        }
    };
}

const MIGRATIONS: &[Migration] = &[migration!("1-tables.sql")];

/// Whether the schema is this program's. A newer one is refused.
pub(crate) fn is_current(connection: &mut Connection) -> Result<bool> {
    Ok(version(connection)? == MIGRATIONS.len())
}

/// Applies the missing migrations, within the caller's write transaction.
pub(crate) fn upgrade(connection: &mut Connection) -> Result<()> {
    for (done, migration) in MIGRATIONS.iter().enumerate().skip(version(connection)?) {
        connection.run(if connection.is_sqlite() { migration.sqlite } else { migration.postgres })?;
        connection.run(&format!("UPDATE galley_store SET version = {}", done + 1))?;
    }
    Ok(())
}

fn version(connection: &mut Connection) -> Result<usize> {
    let tables = connection.fetch(
        if connection.is_sqlite() {
            "SELECT name FROM sqlite_schema"
        } else {
            "SELECT CAST(tablename AS TEXT) FROM pg_tables
             WHERE schemaname = current_schema() AND tablename = 'galley_store'"
        },
        &[],
    )?;
    if tables.is_empty() {
        return Ok(0);
    }
    if !tables.iter().any(|[name]| name == "galley_store") {
        // Some other program's file, which Galley must not write into.
        return Err(damaged(connection.shown()));
    }
    let rows = connection.fetch("SELECT CAST(version AS TEXT) FROM galley_store", &[])?;
    let version = rows.first().and_then(|[version]| version.parse().ok());
    match version.ok_or_else(|| damaged(connection.shown()))? {
        version if version > MIGRATIONS.len() => Err(Diagnostic::error(
            "store-too-new",
            format!(
                "a newer Galley wrote this store: its version is {version}, and this Galley knows up to {}",
                MIGRATIONS.len()
            ),
            "install the newer Galley, or set `database` to another store",
        )
        .at(Place::file(connection.shown()))),
        version => Ok(version),
    }
}
