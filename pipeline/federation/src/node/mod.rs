//! Both ends of the protocol between a hub and its nodes. The HTTP server itself is in `galley-workbench`.
//!
//! `wire`, `condition`, `cell` and `rows` are the messages. A hub sends them with `client`, to read a `remote_source`
//! or to run a `remote_query`. A node answers with `publish`, which sees only the `published_tables`, with `directory`
//! and with `soap`.

mod cell;
mod client;
mod condition;
mod directory;
mod publish;
mod published_tables;
mod remote_query;
mod remote_source;
mod rows;
pub mod soap;
mod visited;
pub mod wire;

pub(crate) use cell::Cell;
pub use cell::{read_row, write_row};
pub(crate) use client::{Node, is_node};
pub use directory::{Directory, DirectoryPart};
pub use publish::{Encoding, Publisher};
pub(crate) use published_tables::PublishedTables;
pub use remote_query::RemoteQuery;
pub(crate) use remote_source::{OpenedSite, RemoteSource};
pub use rows::RowSet;
pub use visited::VisitedSources;
