//! The records of a file before any header is chosen, from which `galley init` works out the file's layout.

use std::collections::BTreeSet;
use std::path::Path;

use galley_model::settings::FileLayout;
use galley_tabular::sheet::Record;
use galley_tabular::sheet::workbook::{Cells, SheetVisible, Workbook};

use super::listing::{self, FileTable, Format};
use super::{ods, stamp, text};
use crate::Result;

pub struct RawTable {
    /// The name by which a query reads the table.
    pub name: String,
    /// The file, as diagnostics name it.
    pub file: String,
    /// The name of its sheet, in a workbook.
    pub sheet: Option<String>,
    /// The rows that are not empty. In JSON and XML, a first record on line 0 has the names of the columns.
    pub records: Vec<Record>,
    pub hidden_columns: BTreeSet<usize>,
    pub delimiter: Option<String>,
}

/// Reads the tables of a file or folder, except for the hidden sheets of a workbook.
pub fn raw_tables(path: &Path, encoding: Option<&str>) -> Result<Vec<RawTable>> {
    let mut tables = Vec::new();
    for mut entry in listing::list(path, &path.display().to_string())? {
        entry.layout = FileLayout { encoding: encoding.map(str::to_owned), ..FileLayout::default() };
        stamp(&entry)?;
        let Some((Cells { records, hidden_columns }, delimiter)) = cells(&entry)? else { continue };
        let FileTable { name, file, sheet, .. } = entry;
        tables.push(RawTable { name, file, sheet, records, hidden_columns, delimiter });
    }
    Ok(tables)
}

/// Returns a table's cells and its delimiter, or None for a hidden sheet.
fn cells(entry: &FileTable) -> Result<Option<(Cells, Option<String>)>> {
    let (sheet, mut records) = (entry.sheet.as_deref().unwrap_or_default(), Vec::new());
    let mut keep = |record: &Record| {
        records.push(record.clone());
        Ok(())
    };
    let delimiter = match entry.format {
        Format::Xlsx => {
            let mut book = Workbook::open(&entry.path, &entry.file)?;
            let is_hidden =
                book.tabs().iter().any(|tab| tab.name == sheet && tab.visible != SheetVisible::Visible);
            return Ok(if is_hidden { None } else { Some((book.cells(sheet)?, None)) });
        }
        Format::Ods => {
            return Ok(Some((ods::OdsWorkbook::open(&entry.path, &entry.file)?.cells(sheet)?, None)));
        }
        Format::Text => {
            let (text, _) = text::open(entry)?;
            text.scan(keep)?;
            Some(text.syntax.delimiter)
        }
        Format::Json | Format::Xml => {
            let (grid, mut names) = (super::read(entry)?, Record::default());
            grid.columns.iter().for_each(|(_, name)| names.push(name));
            keep(&names)?;
            grid.scan(keep)?;
            None
        }
    };
    Ok(Some((Cells { records, hidden_columns: BTreeSet::new() }, delimiter)))
}
