//! Stage 0: reads data files, imported catalogs and feeds, checks them, and merges them into the store.
//!
//! `load` finds each `input` that has changed since the `state` of the last load. A data file or a `feed` goes through
//! `sheet` (bytes into records), `header` (what each column means) and `read` (cells into the input's own rows in the
//! store). A catalog in another program's format goes through an importer; `import` is the place to add one. `merge`
//! then checks all inputs' rows against each other, and makes the content that builds read.
//!
//! The same readers serve `edit`, which saves people's edits, and `dump` and `translations`, which write files that
//! a load reads back.

mod disk_file;
pub mod dump;
pub mod edit;
mod fact_key;
mod feed;
mod folder;
mod header;
mod import;
mod input;
mod load;
mod merge;
mod problems;
mod progress;
mod query_rows;
mod read;
mod sheet;
mod shrink_guard;
mod state;
mod table;
pub mod translations;
mod user_made;

pub use feed::{FeedReport, Feeds, Refresh};
pub use folder::is_loaded;
pub use import::bmecat::codes as bmecat_codes;
pub use import::bmecat::units::feature_unit;
pub use load::{LoadOptions, Loaded, is_current, load};

type Result<T, E = galley_model::Diagnostic> = std::result::Result<T, E>;
