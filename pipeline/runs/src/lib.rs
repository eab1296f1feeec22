//! What Galley's commands do to a project. [`build`] lists the stages in their order.
//!
//! Each function returns its errors, and adds its warnings to the diagnostics that it is lent.

mod approved;
mod backup;
mod build;
mod clone;
pub mod diff;
mod disk;
pub mod edits;
mod export;
mod find;
pub mod history;
pub mod live;
mod load;
mod names;
pub mod preflight;
mod press;
mod project;
mod proof;
mod propose;
mod queue;
mod report;
pub mod schedule;
mod seen;
mod select;
mod service;
mod show;
mod sync;
mod translations;
mod written;

pub use backup::{Backup, RestoreOptions, Restored, backup, restore};
pub use build::{BuildOptions, build, check, finish_publishing};
pub use clone::{Cloned, clone};
pub use export::data::{ExportedData, export_data};
pub use export::{ExportFormat, ExportOptions, Exported, export};
pub use find::Finder;
pub use galley_proof::{Picture, page_image, page_numbers, pages_of};
pub use galley_sources::entity;
pub use load::{LoadReport, Loading, load};
pub use press::{PressFile, PressOptions, PressReport, Ticket, TicketEdition, press};
pub use project::Project;
pub use proof::{ProofOptions, ProofReport, proof};
pub use propose::{Proposal, propose};
pub use queue::work;
pub use report::{Outcome, Report, Step};
pub use select::Selection;
pub use service::Log;
pub use show::{Shown, show};
pub use sync::{SyncReport, sync};
pub use translations::{
    TranslationFormat, TranslationOptions, TranslationsSent, TranslationsTaken, confirm_translations,
    export_translations, import_translations,
};
pub use written::{Destination, Purpose};

/// Told what is being done, and the share of it that is finished, from 0 to 1.
pub type Progress<'a> = &'a (dyn Fn(&str, f32) + Sync);
