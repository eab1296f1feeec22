//! PDF for the printer: writes PDF/X-4, and reads designers' files and approved proofs.

mod compare;
mod design;
mod document;
mod identity;
mod import;
mod inspect;
mod layer;

pub use compare::first_difference;
pub use design::{Design, DesignPage};
pub use document::{Book, PressFile};
pub use layer::{Layer, Overprint};
