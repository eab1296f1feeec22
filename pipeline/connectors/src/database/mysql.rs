//! The driver for MySQL and MariaDB.

use std::time::Duration;

use galley_query::filter::Dialect;
use galley_query::source::RowVisitor;
use galley_query::table::{Column, ColumnType, Matching, quote_name};
use sqlx::mysql::MySqlConnectOptions;
use sqlx::{ConnectOptions, MySqlConnection};

use super::server::Server;
use super::{Driver, Failure, SINGLE_PRECISION, TableEntry};

/// Begins the snapshot. It overrides `sql_select_limit`, which would silently cut results short, and the driver's UTC,
/// in which a view's `current_date` may be yesterday.
const BEGIN: &str =
    "SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES', sql_select_limit = 18446744073709551615,
        sql_auto_is_null = 0, net_write_timeout = 3600, time_zone = DEFAULT;
    SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ;
    START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";

const TABLES: &str = "SELECT table_name, table_rows FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_type <> 'SEQUENCE' ORDER BY 1";

/// Smaller row counts in the statistics are not trusted, since a table that has just been filled shows as nearly empty.
const TRUSTED_ROWS: u64 = 100_000;

pub fn connect(options: &MySqlConnectOptions, timeout: Duration) -> Result<Server<MySqlConnection>, Failure> {
    Server::connect(options.connect(), timeout).map_err(|failure| match failure {
        Failure::Database(cause) if cause.contains("certificate") => Failure::Tls(cause),
        other => other,
    })
}

pub fn open(options: &MySqlConnectOptions, timeout: Duration) -> Result<Server<MySqlConnection>, Failure> {
    let mut server = connect(options, timeout)?;
    server.texts(BEGIN, 0)?;
    Ok(server)
}

impl Driver for Server<MySqlConnection> {
    fn dialect(&self) -> Dialect {
        Dialect::Mysql
    }

    fn tables(&mut self) -> Result<Vec<TableEntry>, Failure> {
        let listed = self.texts(TABLES, 2)?.into_iter().map(|row| {
            let rows = row[1].parse().ok().filter(|rows| *rows >= TRUSTED_ROWS);
            TableEntry { name: row[0].clone(), address: quote_name(&row[0]), rows }
        });
        Ok(listed.collect())
    }

    fn columns(&mut self, table: &TableEntry) -> Result<Vec<Column>, Failure> {
        let rows = self.texts(&format!("SHOW FULL COLUMNS FROM {}", table.address), 3)?;
        Ok(rows.iter().map(|row| column(&row[0], &row[1].to_lowercase(), &row[2])).collect())
    }

    fn rows(&mut self, sql: &str, kinds: &[ColumnType], visit: RowVisitor) -> Result<(), Failure> {
        self.read(sql, kinds, visit)
    }
}

fn column(name: &str, declared: &str, collation: &str) -> Column {
    let of = |kind| Column::new(name, kind);
    let unmatched = |kind| Column { matching: Matching::Nothing, ..of(kind) };
    match declared.split(['(', ' ']).next().unwrap_or_default() {
        _ if declared.ends_with(" zerofill") => unmatched(ColumnType::Text),
        "bigint" if declared.ends_with(" unsigned") => of(ColumnType::Decimal),
        "tinyint" | "smallint" | "mediumint" | "int" | "bigint" => of(ColumnType::Integer),
        "bit" | "year" => {
            let kind = if declared == "bit(64)" { ColumnType::Decimal } else { ColumnType::Integer };
            Column { sql: format!("({} + 0)", quote_name(name)), ..of(kind) }
        }
        "decimal" => of(ColumnType::Decimal),
        // Unless it has a number of decimals, the server would print 12345.67 as 12345.7.
        "float" if !declared.contains('(') => Column {
            sql: format!("CONCAT({} + 0e0, '{SINGLE_PRECISION}')", quote_name(name)),
            ..of(ColumnType::Real)
        },
        "float" | "double" => of(ColumnType::Real),
        "date" => of(ColumnType::Date),
        // The time is selected as seconds since 1970, since a local time is ambiguous when the clocks go back.
        "timestamp" => {
            let name = quote_name(name);
            let utc = format!("CAST('1970-01-01' AS DATETIME) + INTERVAL UNIX_TIMESTAMP({name}) SECOND");
            Column { sql: format!("IF({name} = 0, {name}, {utc})"), ..unmatched(ColumnType::Text) }
        }
        "binary" | "varbinary" | "tinyblob" | "blob" | "mediumblob" | "longblob" | "vector" | "geometry"
        | "point" | "linestring" | "polygon" | "multipoint" | "multilinestring" | "multipolygon"
        | "geometrycollection" | "geomcollection" => {
            Column { sql: format!("HEX({})", quote_name(name)), ..unmatched(ColumnType::Binary) }
        }
        "char" | "varchar" | "tinytext" | "text" | "mediumtext" | "longtext" | "enum" => Column {
            matching: if collation.starts_with("utf8mb4") { Matching::All } else { Matching::Ascii },
            ..of(ColumnType::Text)
        },
        _ => unmatched(ColumnType::Text),
    }
}
