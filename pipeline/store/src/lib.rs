//! Galley's content store, on SQLite and PostgreSQL.
//!
//! It has two layers. The `written` layer holds the rows that each file, feed or person gave, with their row numbers.
//! The merged layer holds each `table` as builds `read` it, merged and checked. Both `pack` many rows into one database
//! row, and all sorting is done here, so a read costs little more than a copy and no result depends on a collation.
//! People's [`edits`] are laid over the merged tables as they are read.

mod comments;
mod connection;
mod dump;
pub mod edits;
mod fact_table;
mod location;
mod migrate;
mod outline;
mod pack;
mod read;
mod rows;
mod server;
mod sharing;
mod store;
mod table;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
#[cfg(test)]
mod tests;
mod views;
mod written;

pub use dump::{DumpSummary, Restore, StoreDigests};
pub use fact_table::FactTable;
pub use location::is_unambiguous_url;
pub use pack::Row;
pub use read::{Fingerprints, Scope};
pub use rows::{ChildRow, FactRow, FactTypeRow, ItemRow};
pub use server::{PostgresServer, TLS_REMEDY};
pub use sharing::SharedSnapshot;
pub use store::{Store, Transaction};
use table::Pages;
pub use table::{StoreTable, TableWriter};
pub use views::View;
pub use written::{Batch, BatchWriter, RowDigest, RowKey, Writer, WriterKind};

type Result<T, E = galley_model::Diagnostic> = std::result::Result<T, E>;
