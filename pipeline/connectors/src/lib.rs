//! The kinds of source that queries read: databases, files and page wrappers.
//!
//! Each implements `galley_query::source::Source`. `galley-federation` chooses among them by a source's settings.

pub mod database;
pub mod datanorm;
mod environment;
pub mod files;
pub mod wrapper;

pub use environment::expand;

type Result<T, E = galley_model::Diagnostic> = std::result::Result<T, E>;
