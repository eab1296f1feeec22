//! Editing a project's content: saving edits, searching for items, reading an item, the grid or the phrases,
//! and adding images.

mod doubts;
mod former_prices;
mod grid;
mod images;
mod index;
mod item;
mod languages;
mod origins;
mod phrases;
mod printed;
mod search;

pub use doubts::doubts;
pub use galley_load::edit::*;
pub use galley_store::edits::*;
pub use grid::{Grid, GridChoice};
pub(crate) use images::plain_stem;
pub use images::{IMAGE_BYTES, add_image, read_image};
pub use index::ContentIndex;
pub use item::ItemDetails;
pub use origins::{WrittenRows, origins};
pub use phrases::{PhraseList, PhraseSearch};
pub use search::{Hits, ItemFilter, Search};
