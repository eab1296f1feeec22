//! Recognises the exports of shops and suppliers, and writes the feeds that read them.
//!
//! A format is data: a `description` of its files, and SQL that a `template` fits to their columns. `sheets` finds the
//! format of a set of files. The SQL then becomes the views of a `draft` project, which is queried for what the book
//! needs: its languages, its currencies, and the `tables` of its variants. `datanorm` and `bmecat` are no sheets, and
//! are known by their first bytes. An `own_sheet`, which is in no known format, goes the same way once its columns have
//! been mapped.

mod bmecat;
mod contents;
mod datanorm;
mod description;
mod draft;
mod own_sheet;
mod sheets;
mod sizes;
mod tables;
mod template;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use galley_model::{Currency, Diagnostic, Diagnostics, Language};
use galley_tabular::folder::entries;

pub use contents::{Contents, HeldBack};
pub use own_sheet::OwnSheet;
pub use sizes::size_order;

type Result<T, E = Diagnostics> = std::result::Result<T, E>;

/// The id of the item that the feeds put at the top of the outline.
pub const ROOT: &str = "book:contents";

/// How much of a file is read to tell what it is.
const START_BYTES: u64 = 8 << 10;

/// What the user has said of an export.
pub struct Given<'a> {
    /// The first is the currency of the prices for which the export names none.
    pub currencies: &'a [Currency],
    pub language: Option<&'a Language>,
    /// The encoding of the text files, by its label.
    pub encoding: Option<&'a str>,
}

/// The part of a project that reads an export, and what is known of the book.
#[derive(Default)]
pub struct Export {
    /// The format's name, as its maker writes it.
    pub format: String,
    /// The user's files, each after its path in the project.
    pub copies: Vec<(String, PathBuf)>,
    /// The feeds, the views and the transforms, each after its path in the project.
    pub files: Vec<(String, String)>,
    /// The tables `sources`, `data`, `facts` and `tables` of galley.toml.
    pub settings: String,
    /// The languages of the texts. The first is the default.
    pub languages: Vec<Language>,
    pub currencies: Vec<Currency>,
    /// Whether some prices are reduced. Each edition then has to compare with the list `regular`.
    pub has_regular_prices: bool,
    /// The lists that the editions have to choose in order to print any price.
    pub price_lists: Vec<String>,
    /// Whether the feeds put everything under the item `ROOT`, which the project then has to have.
    pub has_root: bool,
    /// The publication's `fields`.
    pub fields: Vec<String>,
    /// The name of the shop, the supplier or the catalog.
    pub title: Option<String>,
    /// Further lines for the cover, such as since when the prices are valid.
    pub cover_lines: Vec<String>,
    /// How many rows or records of the export are about products.
    pub rows: u64,
    /// Those that do not print, for each reason, with the commonest reason first.
    pub held_back: Vec<HeldBack>,
    pub contents: Contents,
    /// Sentences that say what each file and column is used for.
    pub mapping: Vec<String>,
    /// Sentences that say what the user should check.
    pub checks: Vec<String>,
}

/// Reads a file, or a folder of files that belong together. Returns None if they are in no known format.
pub fn recognise(path: &Path, given: &Given, warnings: &mut Diagnostics) -> Result<Option<Export>> {
    let paths = if path.is_dir() { files_in(path)? } else { vec![path.to_owned()] };
    let files = paths.into_iter().map(UserFile::open).collect::<Result<Vec<_>>>()?;
    if let Some(export) = bmecat::read(&files, given)? {
        return Ok(Some(export));
    }
    let draft = match datanorm::draft(&files, path)? {
        Some(draft) => Some(draft),
        None => sheets::draft(&files, path, given)?,
    };
    draft.map(|draft| draft.finish(path, given, warnings)).transpose()
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let files = entries(Path::new("."), &folder.to_string_lossy())?;
    Ok(files.into_iter().map(|(file, _)| PathBuf::from(file)).collect())
}

/// One of the files that the user has named.
#[derive(Clone)]
struct UserFile {
    path: PathBuf,
    /// The file's first bytes. It is empty for what is no regular file, such as a pipe.
    start: Vec<u8>,
}

impl UserFile {
    fn open(path: PathBuf) -> Result<Self> {
        let mut start = Vec::new();
        if path.is_file() {
            let read = File::open(&path).and_then(|file| file.take(START_BYTES).read_to_end(&mut start));
            read.map_err(|error| Diagnostic::io("read", path.display(), &error))?;
        }
        Ok(Self { path, start })
    }

    fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn shown(&self) -> String {
        self.path.display().to_string()
    }

    fn has_ending(&self, endings: &[&str]) -> bool {
        self.path.extension().is_some_and(|it| endings.iter().any(|ending| it.eq_ignore_ascii_case(ending)))
    }

    /// Whether the file's start has this ASCII text, in UTF-8 or UTF-16.
    fn mentions(&self, text: &str) -> bool {
        String::from_utf8_lossy(&self.start).replace('\0', "").contains(text)
    }
}
