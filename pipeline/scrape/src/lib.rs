//! Page wrappers, which read a supplier's listing or search page as a table.
//!
//! `infer` proposes a wrapper for a page: `records` finds what repeats in the page's `tree`, and `fields` finds what
//! each repeat holds. `save` writes a wrapper as a `definition`. A query reads it through `crawl`, which gets pages
//! from `client` and rows from `extract`, and stores them in `last_rows` for `repair`.
//! `download` gets other files through the same client.

mod amounts;
mod client;
mod crawl;
mod definition;
mod download;
mod extract;
mod fields;
pub mod http;
mod infer;
mod last_rows;
mod next;
mod page;
mod paging;
mod pattern;
mod price;
mod records;
mod repair;
mod robots;
mod save;
mod text;
mod tree;
mod words;

pub use client::Timing;
pub use crawl::Crawler;
pub use definition::{Field, FieldKind, names, remove};
pub use definition::{TABLE, Wrapper};
pub use download::{Download, Downloader, Version};
pub use infer::{Candidate, infer};
pub use page::{PAGE_BYTES, Page};
pub use pattern::parameters;
pub use repair::{Change, Repair, repair};
pub use save::{Choice, Saved, save};

type Result<T, E = galley_model::Diagnostic> = std::result::Result<T, E>;
