//! Stage 0: the files of data/ into the store.

use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, Settings};
use galley_store::Transaction;

#[derive(Clone, Copy, Debug, Default)]
pub struct LoadOptions {
    /// Lets a load remove over a fifth of a table.
    pub allow_shrink: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Loaded {
    /// Whether anything was written, so that the transaction needs its commit.
    pub changed: bool,
    /// How many files data/ has.
    pub files: usize,
    pub warnings: Diagnostics,
}

/// Brings the store in line with data/. The caller commits; after an error it must drop the transaction instead.
/// `progress` gets the work done and the whole of it.
pub fn load(
    _project: &Path,
    _settings: &Settings,
    _transaction: &Transaction,
    _options: LoadOptions,
    _progress: &(dyn Fn(u64, u64) + Sync),
) -> Result<Loaded, Diagnostics> {
    Err(Diagnostic::error("unknown-table", "this build reads no tables yet", "use a later build").into())
}

/// What `load` would return, if it has nothing to do. It only reads.
pub fn is_current(
    _project: &Path,
    _settings: &Settings,
    _transaction: &Transaction,
) -> Result<Option<Loaded>, Diagnostics> {
    Ok(None)
}
