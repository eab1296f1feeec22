//! Lists the tables of a file or folder, and names them.

use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use galley_model::settings::FileLayout;
use galley_model::{Diagnostic, Place, quoted, xml};
use galley_tabular::sheet::workbook::Workbook;

use super::ods;
use crate::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Xlsx,
    Ods,
    Json,
    Xml,
}

pub struct FileTable {
    /// The first of the table's aliases that no other table has.
    pub name: String,
    aliases: Vec<String>,
    pub path: PathBuf,
    /// The name by which diagnostics refer to the file.
    pub file: String,
    pub format: Format,
    /// The sheet of a workbook. It is None if the workbook cannot be opened, which is reported when the table is read.
    pub sheet: Option<String>,
    pub layout: FileLayout,
    /// Whether galley.toml names this table.
    pub has_settings: bool,
}

impl Format {
    fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "csv" | "tsv" => Self::Text,
            "xlsx" | "xlsm" => Self::Xlsx,
            "ods" => Self::Ods,
            "json" | "jsonl" => Self::Json,
            "xml" => Self::Xml,
            _ => return None,
        })
    }
}

pub fn list(path: &Path, shown: &str) -> Result<Vec<FileTable>> {
    let unreadable = |error| Diagnostic::io("read", shown, &error);
    let mut entries = Vec::new();
    if path.metadata().map_err(unreadable)?.is_dir() {
        let paths =
            path.read_dir().and_then(|all| all.map(|it| Ok(it?.path())).collect::<io::Result<Vec<_>>>());
        let mut paths = paths.map_err(unreadable)?;
        paths.sort();
        for path in paths.iter().filter(|path| path.is_file()) {
            let name = file_name(path);
            // Spreadsheet programs keep their locks in such files.
            let Some(format) = Format::of(path).filter(|_| !name.starts_with(['.', '~'])) else { continue };
            entries.extend(tables(
                path,
                &format!("{}/{name}", shown.trim_end_matches(['/', MAIN_SEPARATOR])),
                format,
                true,
            ));
        }
    } else {
        let is_text = path
            .extension()
            .is_some_and(|it| ["txt", "tab", "dat"].iter().any(|end| it.eq_ignore_ascii_case(end)));
        let format = Format::of(path).or(is_text.then_some(Format::Text)).filter(|_| path.is_file()).ok_or_else(|| {
            let remedy = "save it as .csv, .tsv, .xlsx, .ods, .json or .xml; a SQLite file is `url = \"sqlite:FILE\"`";
            Diagnostic::error("unknown-file", "Galley does not read this kind of file", remedy).at(Place::file(shown))
        })?;
        entries = tables(path, shown, format, false);
    }
    for at in 0..entries.len() {
        let is_own = |alias: &&String| entries.iter().filter(|entry| entry.is_called(alias)).count() == 1;
        entries[at].name = entries[at].aliases.iter().find(is_own).unwrap_or(&entries[at].file).clone();
    }
    Ok(entries)
}

fn file_name(path: &Path) -> String {
    xml::storable(&path.file_name().unwrap_or_default().to_string_lossy()).into_owned()
}

fn tables(path: &Path, file: &str, format: Format, is_in_folder: bool) -> Vec<FileTable> {
    let name = file_name(path);
    let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
    let entry = |sheet, aliases| {
        let (path, file) = (path.to_owned(), file.to_owned());
        FileTable {
            name: String::new(),
            aliases,
            path,
            file,
            format,
            sheet,
            layout: FileLayout::default(),
            has_settings: false,
        }
    };
    let sheets = match format {
        Format::Xlsx => {
            Workbook::open(path, file).map(|book| book.tabs().into_iter().map(|tab| tab.name).collect())
        }
        Format::Ods => ods::OdsWorkbook::open(path, file).map(|book| book.names()),
        _ => Ok(Vec::new()),
    };
    let sheets: Vec<String> = sheets.unwrap_or_default();
    if sheets.is_empty() {
        return vec![entry(None, vec![stem.to_owned(), name.clone()])];
    }
    let of_sheet = |sheet: &String| {
        let own = xml::storable(sheet.trim());
        let mut aliases = vec![own.to_string(), format!("{stem}.{own}"), format!("{name}.{own}")];
        if sheets.len() == 1 {
            aliases.insert(usize::from(!is_in_folder), stem.to_owned());
        }
        entry(Some(sheet.clone()), aliases)
    };
    sheets.iter().map(of_sheet).collect()
}

pub fn find(entries: &[FileTable], name: &str) -> Result<Option<usize>> {
    match Vec::from_iter(
        (0..entries.len()).filter(|at| entries[*at].is_called(name) || entries[*at].name == name),
    )[..]
    {
        [first, second, ..] => {
            let remedy = format!("write `\"{}\"` or `\"{}\"`", entries[first].name, entries[second].name);
            Err(Diagnostic::error(
                "unknown-table",
                format!("several tables are called {}", quoted(name)),
                remedy,
            ))
        }
        ref found => Ok(found.first().copied()),
    }
}

impl FileTable {
    fn is_called(&self, name: &str) -> bool {
        self.aliases.iter().any(|alias| alias.eq_ignore_ascii_case(name))
    }

    /// Returns the name by which diagnostics refer to the table.
    pub fn source(&self) -> String {
        self.sheet.as_ref().map_or_else(|| self.file.clone(), |sheet| format!("{}[{sheet}]", self.file))
    }

    pub fn unreadable(&self, error: &io::Error) -> Diagnostic {
        Diagnostic::io("read", &self.file, error)
    }
}
