//! Proposes a first project for `galley init --from`.
//!
//! `galley_formats` reads an export in a known format, and `sheet` understands any other. Either gives the project's
//! feeds, and says what the book will hold. `pictures` then finds the files of its pictures, `book` chooses its looks
//! and editions, and `report` tells the user. `write` puts a proposal, or an example, into a folder.

mod book;
mod options;
mod pictures;
mod report;
mod sheet;
mod write;

use std::path::{Path, PathBuf};

use galley_formats::Export;
use galley_model::{Diagnostic, Diagnostics, Place};

use book::Book;
pub use options::{ColumnChoice, Options, Question, parse_currency, parse_decimal, parse_language};
use pictures::Pictures;
pub use pictures::{Closeness, PICTURE_ENDINGS, PictureFolder, picture_file};
pub use report::{Counts, MAPPING_FILE};
pub use write::{ExampleFiles, example, write_project};

pub struct Proposal {
    /// The content of each file, after its path in the project.
    pub files: Vec<(String, Content)>,
    /// A few lines that say what the project holds, and what to check.
    pub summary: Vec<String>,
    pub counts: Counts,
}

pub enum Content {
    Bytes(Vec<u8>),
    CopyOf(PathBuf),
}

/// Proposes a project for an export, which is a file or a folder of files that belong together.
pub fn propose(path: &Path, options: &Options, warnings: &mut Diagnostics) -> Result<Proposal, Diagnostics> {
    let export = read(path, options, warnings)?;
    let pictures = Pictures::find(&export.contents.pictures, options.images.as_deref())?;
    let book = Book::design(&export, &pictures, path, options);
    let (counts, summary) = (Counts::of(&export, &pictures), report::summary(&export, &pictures, &book));
    let mapping = (MAPPING_FILE.to_owned(), report::mapping(&export, &pictures, &summary));

    let texts = book.files(&export).into_iter().chain([mapping]).chain(export.files);
    let texts = texts.map(|(name, text)| (name, Content::Bytes(text.into_bytes())));
    let copies =
        export.copies.into_iter().chain(pictures.copies).map(|(name, path)| (name, Content::CopyOf(path)));
    Ok(Proposal { files: texts.chain(copies).collect(), summary, counts })
}

fn read(path: &Path, options: &Options, warnings: &mut Diagnostics) -> Result<Export, Diagnostics> {
    let place = Place::file(path.display().to_string());
    let kind = path.metadata().map_err(|error| Diagnostic::io("read", path.display(), &error))?;
    if !kind.is_file() && !kind.is_dir() {
        let message = "no project can be made of it: it is neither a file nor a folder";
        return Err(Diagnostic::error("no-products", message, "save it as a file first").at(place).into());
    }
    // Whoever names a sheet's columns does not want them read as those of a known format.
    if options.columns.is_empty()
        && options.sheets.is_empty()
        && let Some(export) = galley_formats::recognise(path, &options.given(), warnings)?
    {
        return Ok(export);
    }
    sheet::read(path, options, warnings)
}
