//! Galley's readers of product data.

mod load;
mod text;

pub use load::{LoadOptions, Loaded, is_current, load};
pub use text::read_text;
