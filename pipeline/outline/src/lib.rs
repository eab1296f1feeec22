//! Says what a publication's outline rows mean for one placement, and which rows make a change to it.
//!
//! A placement is an item with the path of items above it. A row names the end of such a path: nothing, the `parent`,
//! or the parent and the items in `via`. For each cell, the row with the longest end wins, and of two with the same end
//! the base's own.
//!
//! [`Rows`] holds the rows, and [`Layout`] reads them for one base. The build, the tree and the preview all ask it. A
//! [`Draft`] changes the rows until that same `Layout` gives what was wanted.

mod draft;
mod layout;
mod rows;
pub mod via;
mod ways;

use galley_model::Item;

pub use draft::{Draft, RowKey};
pub use layout::{Filter, Layout, Origin, Setup, Standing, State};
pub use rows::Rows;
pub use ways::{MAX_WAYS, Way};

/// An item's position among the items of one snapshot, which are sorted by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemIndex(pub u32);

impl ItemIndex {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The items as the data arranges them, seen from one publication.
pub trait Items {
    fn find(&self, id: &str) -> Option<ItemIndex>;
    fn item(&self, item: ItemIndex) -> &Item;
    /// The item's own parent.
    fn parent(&self, item: ItemIndex) -> Option<ItemIndex>;
    /// The item's own children, in order.
    fn children(&self, item: ItemIndex) -> &[ItemIndex];
    /// Whether the publication's outline starts with the item.
    fn is_top(&self, item: ItemIndex) -> bool;
    fn is_off_sale(&self, item: ItemIndex) -> bool;
}
