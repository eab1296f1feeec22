//! Lists the files of data/, and tells from each name what it holds.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use galley_model::{Diagnostic, Diagnostics, Place, closest};
use galley_tabular::folder::entries;

use crate::Result;
use crate::disk_file::DiskFile;
use crate::import::{IMPORTERS, importer_for};
use crate::table::Table;

const FOLDER: &str = "data";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Delimited,
    Workbook,
}

/// A file that holds one table.
pub struct DataFile {
    file: DiskFile,
    pub table: Table,
    pub format: Format,
}

impl DataFile {
    pub fn new(file: DiskFile, table: Table, format: Format) -> Self {
        Self { file, table, format }
    }
}

impl Deref for DataFile {
    type Target = DiskFile;

    fn deref(&self) -> &DiskFile {
        &self.file
    }
}

/// The files of data/, each list sorted by name.
#[derive(Default)]
pub struct Listing {
    pub tables: Vec<DataFile>,
    /// The files for each of the `IMPORTERS`.
    pub imports: [Vec<DiskFile>; IMPORTERS.len()],
}

/// Lists the data files, and reports those that cannot be loaded.
pub fn list(project: &Path, problems: &mut Diagnostics) -> Result<Listing> {
    let mut listing = Listing::default();
    for (name, path) in entries(project, FOLDER)? {
        problems.keep(listing.add(name, path));
    }
    Ok(listing)
}

impl Listing {
    /// Adds a file, unless it is neither a table nor for an importer, as notes and backups are.
    fn add(&mut self, name: String, path: PathBuf) -> Result<()> {
        if let Some(importer) = importer_for(&name) {
            return DiskFile::at(name, path).map(|file| self.imports[importer].push(file));
        }
        let table = Table::of_file(&name);
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = match extension.as_str() {
            "csv" | "tsv" => Format::Delimited,
            "xlsx" => Format::Workbook,
            "" | "txt" | "tab" | "xls" | "xlsm" | "xlsb" | "ods" | "numbers" | "json" | "gz" | "zip"
                if table.is_some() =>
            {
                let message = "the file is named after a table, but is not .csv, .tsv or .xlsx";
                let remedy = "save it in one of those formats, and move this file out of data/";
                return Err(Diagnostic::error("unknown-file", message, remedy).at(Place::file(name)));
            }
            _ => return Ok(()),
        };
        let table = table.ok_or_else(|| unknown_table(&name))?;
        self.tables.push(DataFile { file: DiskFile::at(name, path)?, table, format });
        Ok(())
    }
}

/// Lists the tables that a file or a feed fills, by its path in the project.
pub fn tables_of(path: &str) -> Vec<Table> {
    match importer_for(path) {
        Some(importer) => IMPORTERS[importer].tables.to_vec(),
        None => Vec::from_iter(Table::of_file(path)),
    }
}

/// Whether a load reads a file of data/ that has this path in the project.
pub fn is_loaded(path: &str) -> bool {
    !tables_of(path).is_empty()
}

/// The error for a file that is named after no table. `name` is its path in the project.
pub fn unknown_table(name: &str) -> Diagnostic {
    let (folder, file_name) = name.split_once('/').unwrap_or_default();
    let extension = file_name.rsplit('.').next().unwrap_or_default().to_lowercase();
    let names = || Table::ALL.iter().map(|table| table.name());
    let first_word = file_name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let remedy = match closest(first_word, names()) {
        Some(table) => format!("name it `{table}.{extension}` or `{table}.ANYTHING.{extension}`"),
        None => format!("start its name with one of `{}.`", names().collect::<Vec<_>>().join(".`, `")),
    };
    Diagnostic::error(
        "unknown-file",
        "the file is named after no table",
        format!("{remedy}, or move it out of {folder}/"),
    )
    .at(Place::file(name))
}
