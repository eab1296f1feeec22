//! Reaches a project's sources wherever they are: on this machine, at other nodes, in replicas or through a directory.
//!
//! [`session`] starts a query session, in which `provider` opens each source by its kind. `site` chooses among a
//! source's replicas and parts, `node` is the protocol between machines, and `writeback` is the only way in which a
//! source is changed. The machine that runs a query is called the hub.

pub mod node;
mod provider;
mod site;
pub mod writeback;

pub use provider::{session, session_with_store, sources};

type Result<T, E = galley_model::Diagnostic> = std::result::Result<T, E>;
