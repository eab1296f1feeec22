//! Galley's readers of product data.
//!
//! A load takes each changed file through `sheet` (bytes into records), `header` and `cell` (records into
//! values) and `read` (values into the file's own rows in the store). `merge` then checks all writers' rows
//! against each other and makes the content that builds read.

mod bmecat;
mod cell;
pub mod dump;
pub mod edit;
pub mod entity;
mod feed;
mod folder;
mod header;
pub mod http;
pub mod hub;
mod input;
mod ledger;
mod limits;
mod load;
mod merge;
mod problems;
mod progress;
mod read;
mod sheet;
mod shrink;
mod table;
mod text;
pub mod translations;
pub mod wrap;

pub use bmecat::codes as bmecat_codes;
pub use feed::{FeedReport, Feeds, Refresh};
pub use load::{LoadOptions, Loaded, is_current, load};
pub use read::is_total;
pub use text::read_text;

type Result<T, E = galley_model::Diagnostic> = std::result::Result<T, E>;
