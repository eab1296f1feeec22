//! The schema's versions. A released migration is never edited: a change is one more entry.

use galley_model::{Diagnostic, Fingerprint, Place};

use crate::Result;
use crate::connection::{Connection, damaged};

#[derive(Clone, Copy)]
struct Migration {
    sqlite: &'static str,
    postgres: &'static str,
    /// A step that follows the script, and cannot be written in SQL.
    then: Option<fn(&mut Connection) -> Result<()>>,
}

macro_rules! migration {
    ($file:literal) => {
        Migration {
            sqlite: include_str!(concat!("../migrations/sqlite/", $file)),
            postgres: include_str!(concat!("../migrations/postgres/", $file)),
            then: None,
        }
    };
}

const MIGRATIONS: &[Migration] = &[
    migration!("1-tables.sql"),
    migration!("2-changes.sql"),
    Migration { then: Some(add_checksums), ..migration!("3-checksums.sql") },
    migration!("4-comments.sql"),
];

/// Whether the schema has the latest version. A newer one is an error.
pub(crate) fn is_current(connection: &mut Connection) -> Result<bool> {
    Ok(version(connection, MIGRATIONS.len())? == MIGRATIONS.len())
}

/// Applies the missing migrations, within the caller's write transaction.
pub(crate) fn upgrade(connection: &mut Connection) -> Result<()> {
    apply(connection, MIGRATIONS)
}

fn apply(connection: &mut Connection, migrations: &[Migration]) -> Result<()> {
    for (done, migration) in migrations.iter().enumerate().skip(version(connection, migrations.len())?) {
        connection.run(if connection.is_sqlite() { migration.sqlite } else { migration.postgres })?;
        migration.then.map_or(Ok(()), |then| then(connection))?;
        connection.run(&format!("UPDATE galley_store SET version = {}", done + 1))?;
    }
    Ok(())
}

/// Adds each batch's checksum. They are fetched one at a time, since all of them may not fit in memory.
fn add_checksums(connection: &mut Connection) -> Result<()> {
    const THIS_ONE: &str = "WHERE shelf = $1 AND writer = $2 AND batch = CAST($3 AS BIGINT)";
    let keys = connection.fetch("SELECT shelf, writer, CAST(batch AS TEXT) FROM galley_written", &[])?;
    for [table, writer, batch] in &keys {
        for [body] in connection
            .fetch(&format!("SELECT body FROM galley_written {THIS_ONE}"), &[table, writer, batch])?
        {
            let checksum = Fingerprint::of_bytes(body.as_bytes()).to_string();
            let sql = format!("UPDATE galley_written SET checksum = $4 {THIS_ONE}");
            connection.execute(&sql, &[table, writer, batch, &checksum])?;
        }
    }
    Ok(())
}

fn version(connection: &mut Connection, known: usize) -> Result<usize> {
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
        // This is some other program's file, which Galley must not write into.
        return Err(damaged(connection.shown()));
    }
    let rows = connection.fetch("SELECT CAST(version AS TEXT) FROM galley_store", &[])?;
    let version = rows.first().and_then(|[version]| version.parse().ok());
    match version.ok_or_else(|| damaged(connection.shown()))? {
        version if version > known => Err(Diagnostic::error(
            "store-too-new",
            format!(
                "a newer Galley wrote this store: its version is {version}, and this Galley knows up to {known}"
            ),
            "install the newer Galley, or set `database` to another store",
        )
        .at(Place::file(connection.shown()))),
        version => Ok(version),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::location::Location;
    use crate::testing::TestDatabase;

    crate::on_each_database!(only_missing_migrations_run, a_failed_upgrade_leaves_the_old_version);

    const ADD_NOTE: &str = "INSERT INTO galley_notes VALUES ('n', 'added')";

    /// Upgrades as a later Galley would, which has these further migrations.
    fn upgrade_with(database: &TestDatabase, further: &[&'static str]) -> Result<()> {
        let further = further.iter().map(|sql| Migration { sqlite: sql, postgres: sql, then: None });
        let migrations: Vec<_> = MIGRATIONS.iter().copied().chain(further).collect();
        let mut connection = Connection::open(&Location::parse(database.folder(), database.url())?)?;
        connection.run("BEGIN")?;
        apply(&mut connection, &migrations)?;
        connection.run("COMMIT")
    }

    fn only_missing_migrations_run(database: TestDatabase) {
        database.open().unwrap();
        // A second run of any of them would fail.
        upgrade_with(&database, &[ADD_NOTE]).unwrap();
        upgrade_with(&database, &[ADD_NOTE, "CREATE TABLE later (name TEXT)"]).unwrap();
        database.run("SELECT name FROM later").unwrap();
        assert_eq!(upgrade_with(&database, &[ADD_NOTE]).unwrap_err().code, "store-too-new");
    }

    fn a_failed_upgrade_leaves_the_old_version(database: TestDatabase) {
        database.open().unwrap();
        assert_eq!(
            upgrade_with(&database, &[ADD_NOTE, "DROP TABLE nowhere"]).unwrap_err().code,
            "store-failure"
        );
        assert_eq!(database.open().unwrap().read().unwrap().note("n").unwrap(), None);
    }
}
