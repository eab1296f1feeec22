//! Replaces files and folders so that neither a failure nor a loss of power leaves half of one under its name.
//!
//! New content is written under a temporary name beside its destination, flushed to the disk, and then renamed.
//! [`Draft`] does that for a file, and [`FolderDraft`] for a folder. The module also knows which names mean something
//! special to an operating system, reads source files as text, finds a file whose name is spelled differently, and
//! tells whether a file has changed.

mod draft;
mod finder;
mod folder;
mod names;
mod rename;
mod stamp;
mod text;

pub use draft::{Draft, write, write_bytes, write_secret};
pub use finder::{FileFinder, name_key};
pub use folder::{FolderDraft, remove_folder};
pub use names::{is_reserved_name, is_system_file};
pub use rename::{ASIDE, exchange, is_in_use, rename};
pub use stamp::FileStamp;
pub use text::read_text;

/// The ending of a draft's temporary name. Only a process that was killed leaves a draft behind.
pub const DRAFT_SUFFIX: &str = ".partial";

/// Makes the names in a folder survive a loss of power. It does nothing where a folder cannot be opened, as on Windows.
pub fn sync_folder(folder: &std::path::Path) {
    let _ = std::fs::File::open(folder).and_then(|folder| folder.sync_all());
}
