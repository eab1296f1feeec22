//! The pages that an approved run keeps, so that any later Galley presses exactly what was approved.
//!
//! [`keep_pages`] lays a catalog out once more, has `check` confirm that each page is the one in the proof, and stores
//! the frames. [`StoredBook`] reads them back without a typesetter. `format` has the types of the files, which
//! docs/reference/approved-pages.md describes, and `frames` converts between those and the typesetter's own.

mod check;
mod format;
mod frames;
mod keep;
mod page_file;
mod read;
mod used;

use std::path::PathBuf;

pub use format::EditionEntry;
pub use keep::{ApprovedProof, keep_pages};
pub use page_file::PageReader;
pub use read::StoredBook;

/// The description of a book, within the book's folder.
const BOOK_FILE: &str = "book.json";
/// The pages that all editions share, within the book's folder.
const SHARED_FILE: &str = "shared.jsonl.gz";

/// Where a run keeps the pages of one base and language.
pub struct BookFolders {
    /// The folder of this book alone.
    pub book: PathBuf,
    /// The folder of the fonts, and of the pictures that have no file in the project. All books of the run share it.
    pub embedded: PathBuf,
    /// The run's copy of the project, which has the pictures.
    pub project: PathBuf,
}

fn edition_file(name: &galley_model::EditionName) -> String {
    format!("edition.{name}.jsonl.gz")
}
