//! Takes uploaded data files, exports and pictures into a project, after showing what they would change.
//!
//! An `upload` arrives in parts, and waits in the project's work folder. `placing` and `pictures` decide which of the
//! project's `files` it would add or replace. A `trial` loads them in a transaction that stays open, and `compare`
//! lists how the store differs from before. `preview` shows all that, and on confirmation does it once more and
//! commits. `history` keeps what was replaced. In a folder without a project, `start` makes one from an upload.

mod compare;
mod files;
pub mod history;
mod names;
mod pictures;
mod placing;
mod preview;
pub mod start;
mod step;
mod trial;
mod upload;

pub use files::{ProjectFile, ProjectFiles};
pub use pictures::{PictureStock, picture_stock};
pub use preview::{Confirmation, UploadPlaces, UploadPreview, Uploader, confirm, preview};
pub use step::{FileEffect, FileOutcome};
pub use trial::reads_only_own_files;
pub use upload::{Announced, PART_BYTES, Upload, Uploads};

type Result<T, E = galley_model::Diagnostic> = std::result::Result<T, E>;
