//! People's edits, for the workbench.

pub use galley_sources::edit::*;
pub use galley_store::edits::*;
