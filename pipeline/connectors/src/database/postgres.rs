//! The driver for PostgreSQL.

use std::time::Duration;

use galley_query::Standby;
use galley_query::filter::Dialect;
use galley_query::source::RowVisitor;
use galley_query::table::{Column, ColumnType, Matching, quote_name, quote_text};
use galley_store::PostgresServer;
use sqlx::{ConnectOptions, PgConnection};

use super::server::Server;
use super::{Driver, Failure, TableEntry};

/// Fixes how values are written, and restores the database's own time zone, so that views and triggers see the same
/// `current_date` as for other programs. The driver asks for UTC as it connects, which hides the `timezone` of
/// postgresql.conf. The fallback is `log_timezone`, which a new server sets to the same zone.
pub const SESSION: &str = "SET LOCAL standard_conforming_strings = on; SET LOCAL DateStyle = ISO;
    SET LOCAL extra_float_digits = 1;
    SELECT set_config('TimeZone', coalesce((SELECT substr(setting, length('TimeZone=') + 1)
      FROM pg_db_role_setting, unnest(setconfig) setting
      WHERE setting ILIKE 'TimeZone=%'
        AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
        AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
      ORDER BY setrole DESC, setdatabase DESC LIMIT 1), current_setting('log_timezone')), true)";

const TABLES: &str = "SELECT n.nspname, c.relname, pg_table_is_visible(c.oid)
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relispopulated AND NOT c.relispartition
      AND n.nspname <> 'information_schema' AND n.nspname NOT LIKE 'pg\\_%'
      AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
    ORDER BY 3 DESC, 1, 2";

/// Lists columns with the types that their domains rest on, however many domains lie between.
const COLUMNS: &str = "SELECT a.attname,
      (WITH RECURSIVE chain AS (SELECT typname, typbasetype FROM pg_type WHERE oid = a.atttypid
         UNION ALL SELECT t.typname, t.typbasetype FROM pg_type t JOIN chain ON t.oid = chain.typbasetype)
       SELECT typname FROM chain WHERE typbasetype = 0),
      current_setting('server_encoding')
    FROM pg_attribute a
    WHERE a.attnum > 0 AND NOT a.attisdropped AND has_column_privilege(a.attrelid, a.attnum, 'SELECT')";

/// Measures a standby's lag. There is none if it has replayed all that its primary has announced, which an idle primary
/// does every 30 s. Otherwise its data is as old as the last transaction that it replayed.
const STANDBY: &str = "SELECT pg_is_wal_replay_paused(), CASE
      WHEN (SELECT status = 'streaming' AND pg_last_wal_replay_lsn() >= latest_end_lsn
              AND last_msg_receipt_time > now() - interval '45 s' FROM pg_stat_wal_receiver) THEN 0
      ELSE greatest(1, ceil(extract(epoch FROM now() - coalesce(pg_last_xact_replay_timestamp(),
              (SELECT checkpoint_time FROM pg_control_checkpoint()))))::bigint) END";

pub fn connect(address: &PostgresServer, timeout: Duration) -> Result<Server<PgConnection>, Failure> {
    Server::connect(async { address.reach().await?.connect().await }, timeout)
}

pub fn open(
    address: &PostgresServer,
    timeout: Duration,
) -> Result<(Server<PgConnection>, Option<Standby>), Failure> {
    let mut server = connect(address, timeout)?;
    // The lag is measured before the snapshot is taken, so the snapshot can only be newer.
    let standby = standby(&mut server)?;
    let begin = format!(
        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {SESSION};
         SET LOCAL idle_in_transaction_session_timeout = 0; SAVEPOINT start"
    );
    server.texts(&begin, 0)?;
    Ok((server, standby))
}

fn standby(server: &mut Server<PgConnection>) -> Result<Option<Standby>, Failure> {
    if server.text("SELECT pg_is_in_recovery()")? != "t" {
        return Ok(None);
    }
    // Some hosted replicas refuse to tell. They can still be read where no limit is set.
    let row = server.texts(STANDBY, 2).unwrap_or_default().concat();
    let lag = row.get(1).and_then(|lag| lag.parse().ok());
    Ok(Some(Standby { lag, paused: row.first().is_some_and(|it| it == "t") }))
}

impl Driver for Server<PgConnection> {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn tables(&mut self) -> Result<Vec<TableEntry>, Failure> {
        let listed = self.texts(TABLES, 3)?.into_iter().map(|row| {
            let (schema, table, is_visible) = (&row[0], &row[1], row[2] == "t");
            let name = if is_visible { table.clone() } else { format!("{schema}.{table}") };
            TableEntry { name, address: format!("{}.{}", quote_name(schema), quote_name(table)), rows: None }
        });
        Ok(listed.collect())
    }

    fn columns(&mut self, table: &TableEntry) -> Result<Vec<Column>, Failure> {
        let sql =
            format!("{COLUMNS} AND a.attrelid = {}::regclass ORDER BY a.attnum", quote_text(&table.address));
        Ok(self.texts(&sql, 3)?.iter().map(|row| column(&row[0], &row[1], row[2] == "UTF8")).collect())
    }

    fn rows(&mut self, sql: &str, kinds: &[ColumnType], visit: RowVisitor) -> Result<(), Failure> {
        self.read(sql, kinds, visit)
    }

    fn recover(&mut self) -> Result<(), Failure> {
        self.texts("ROLLBACK TO start", 0).map(drop)
    }

    fn estimate_rows(&mut self, from: &str) -> Result<Option<u64>, Failure> {
        let plan = self.text(&format!("EXPLAIN SELECT 1 {from}"))?;
        Ok(plan.split(" rows=").nth(1).and_then(|rest| rest.split(' ').next()?.parse().ok()))
    }
}

fn column(name: &str, type_name: &str, is_unicode: bool) -> Column {
    let quoted = quote_name(name);
    let (kind, sql) = match type_name {
        "int2" | "int4" | "int8" => (ColumnType::Integer, quoted),
        "bool" => (ColumnType::Integer, format!("{quoted}::int")),
        "numeric" => (ColumnType::Decimal, quoted),
        "money" => (ColumnType::Decimal, format!("{quoted}::numeric")),
        "float4" | "float8" => (ColumnType::Real, quoted),
        "date" => (ColumnType::Date, quoted),
        "timestamptz" => {
            let utc = format!("({quoted} AT TIME ZONE 'UTC')::text || '+00'");
            (ColumnType::Text, format!("CASE WHEN isfinite({quoted}) THEN {utc} ELSE {quoted}::text END"))
        }
        "bytea" => (ColumnType::Binary, format!("encode({quoted}, 'hex')")),
        "text" | "varchar" => (ColumnType::Text, quoted),
        _ if type_name.starts_with('_') => (ColumnType::Text, format!("to_json({quoted})::text")),
        _ => (ColumnType::Text, format!("{quoted}::text")),
    };
    Column {
        sql,
        matching: if is_unicode { Matching::All } else { Matching::Ascii },
        ..Column::new(name, kind)
    }
}
