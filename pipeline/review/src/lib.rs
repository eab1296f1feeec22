//! What people check between a build and the press: the history of runs, their differences, comments on proofs,
//! preflight and approval.
//!
//! A run is a folder in runs/. This crate reads those folders, so it speaks of what was printed, whatever has
//! happened to the data since. The exceptions are `comments`, which outlast runs and so are in the store, and
//! `preflight::flagged_edits`, which checks the edits in the store before a build or an export.

mod approved;
pub mod comments;
pub mod diff;
pub mod history;
pub mod places;
pub mod preflight;

pub use approved::{session, session_as_loaded};
