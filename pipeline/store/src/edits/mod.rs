//! People's edits: a journal of changes, laid over the merged tables as they are read.
//!
//! The merged tables hold only what loads wrote, and the journal has a lock of its own. So a save neither waits for a
//! load nor merges anything. The price is that the two can come to disagree, and `resolution` settles that on each
//! read: an edit that does not fit the loaded data is set aside until it does, so that what is read always passes a
//! load's checks.

mod cells;
mod change;
mod flags;
mod journal;
mod loaded;
mod overlay;
mod phrases;
mod prices;
mod resolution;
mod row;
mod stored;
mod tree;
mod version;

pub use cells::{Editable, Layer};
pub use change::{Change, Edit, Edits, Entry, Presence, Step};
pub use flags::{Cause, Flag};
pub use journal::JournalLock;
pub(crate) use journal::{Journal, has_table};
pub(crate) use loaded::Caches;
pub use prices::PriceId;
pub use resolution::Violation;
pub use row::{Cells, RowId};
pub(crate) use stored::StoredChange;
pub use version::Version;

/// The `origin` of an outline row or a suppression that a person has edited.
pub const EDITED: &str = "the workbench";
