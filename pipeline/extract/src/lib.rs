//! Stages 1 to 9: from the store's content to catalog XML, price files and tab files.
//!
//! A [`Plan`] checks one publication against the [`Content`]. An [`Outline`] is its tree for one base, and a
//! [`Voice`] its language. Those three make an [`Extraction`], which takes each listing through the stages.

mod assemble;
pub mod assortment;
mod audit;
mod content;
mod dedupe;
mod extraction;
mod fragments;
mod inspect;
mod listing;
pub mod live;
mod markup;
mod notes;
mod outline;
mod plan;
mod present;
mod prices;
mod private;
pub mod prospectus;
mod recipe;
mod refer;
mod required;
mod retag;
mod sort;
mod style;
mod suppress;
pub mod sync;
mod tables;
mod transforms;
mod translatable;
mod voice;
mod wording;

pub use assemble::{Assembled, Finished};
pub use content::Content;
pub use extraction::Extraction;
pub use inspect::{Inspected, inspect};
pub use notes::{Counts, Event, Notes, Stage};
pub use outline::Outline;
pub use plan::{Fragment, Instructions, Plan, suggest};
pub use prices::{PriceCounts, PriceEnd, Pricing, Stock, Tabs};
pub use style::Style;
pub use translatable::{holds_words, is_neutral};
pub use voice::Voice;
