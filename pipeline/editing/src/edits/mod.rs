//! Editing a project's content: saving edits, searching for items, reading an item with all its rows, and adding
//! images.

mod images;
mod index;
mod item;
mod languages;
mod search;

pub use galley_load::edit::*;
pub use galley_store::edits::*;
pub(crate) use images::plain_stem;
pub use images::{IMAGE_BYTES, add_image, read_image};
pub use index::ContentIndex;
pub use item::ItemDetails;
pub use search::{Hits, ItemFilter, Search};
