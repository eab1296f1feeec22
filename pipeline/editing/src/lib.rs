//! What the workbench does to a project: people's edits, new publications, and the live outline and preview.

mod clone;
pub mod design;
pub mod edits;
pub mod file_history;
pub mod live;
pub mod press;

pub use clone::{Cloned, clone};
