//! A source that is a file, or a folder of files.
//!
//! `listing` finds the tables and names them. The reader for the format (`text`, `json`, `xml`, `ods` or a workbook)
//! makes a `grid` of records, and `typing` passes over that once to decide each column's type before any row is
//! fetched.

mod grid;
mod json;
mod listing;
mod ods;
mod raw;
mod split;
mod text;
mod tree;
mod typing;
pub mod xml;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use galley_model::limits::exceeded;
use galley_model::settings::{DecimalMark, FileLayout, SourceSettings};
use galley_model::{Diagnostic, Diagnostics, Place, Settings, closest, quoted};
use galley_query::filter::Filter;
use galley_query::source::{RowVisitor, Source};
use galley_query::table::{StagedTable, Table};
use galley_tabular::cell::column;
use galley_tabular::limits;
use galley_tabular::sheet::workbook::Workbook;

use crate::{Result, expand};
use grid::Grid;
pub use grid::{column_letter, on_one_line, untitled_name};
use listing::{FileTable, Format};
pub use raw::{RawTable, raw_tables};
use typing::ColumnTypes;

pub struct FileSource {
    /// The path as galley.toml spells it.
    shown: String,
    entries: Vec<FileTable>,
    /// The decimal mark of the project's language.
    language: DecimalMark,
    /// The tables that have been read, by name.
    opened: BTreeMap<String, OpenTable>,
}

struct OpenTable {
    entry: usize,
    stamp: FileStamp,
    grid: Grid,
    typing: ColumnTypes,
}

/// A file's size and time of modification.
type FileStamp = (u64, Option<SystemTime>);

impl FileSource {
    pub fn open(name: &str, settings: &SourceSettings, general: &Settings, project: &Path) -> Result<Self> {
        let shown = settings.path.clone().unwrap_or_default();
        let mut entries = listing::list(&project.join(expand(&shown, |_, value, _| value)?), &shown)?;
        for (table, layout) in &settings.tables {
            let at = listing::find(&entries, table)?.ok_or_else(|| {
                let remedy = match closest(table, entries.iter().map(|entry| entry.name.as_str())) {
                    Some(near) => format!("write `{near}`"),
                    None => {
                        "name the table after its file, without the ending, or after its sheet".to_owned()
                    }
                };
                let message =
                    format!("the source `{name}` has settings for {}, but no such table", quoted(table));
                Diagnostic::error("unknown-table", message, remedy)
            })?;
            (entries[at].layout, entries[at].has_settings) = (layout.clone(), true);
        }
        let (data, language) = (&general.data, column::mark_of(&general.languages.default));
        let general =
            FileLayout { encoding: data.encoding.clone(), decimal: data.decimal, ..FileLayout::default() };
        for entry in &mut entries {
            entry.layout = entry.layout.clone().or(settings.defaults.clone()).or(general.clone());
        }
        Ok(Self { shown, entries, language, opened: BTreeMap::new() })
    }
}

impl Source for FileSource {
    fn address(&self) -> String {
        self.shown.clone()
    }

    fn names(&self) -> Vec<String> {
        self.entries.iter().map(|entry| entry.name.clone()).collect()
    }

    fn is_unnamed_sheet(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.name == name && entry.sheet.is_some() && !entry.has_settings)
    }

    fn is_blank(&self, name: &str) -> bool {
        let is_blank =
            |opened: &OpenTable| opened.grid.columns.is_empty() && self.entries[opened.entry].sheet.is_some();
        self.opened.get(name).is_some_and(is_blank)
    }

    fn table(&mut self, name: &str) -> Result<Option<Table>> {
        let Some(at) = listing::find(&self.entries, name)? else { return Ok(None) };
        let entry = &self.entries[at];
        if !self.opened.contains_key(&entry.name) {
            let stamp = stamp(entry)?;
            let grid = read(entry)?;
            let typing = ColumnTypes::of(&grid, &entry.layout, self.language)?;
            self.opened.insert(entry.name.clone(), OpenTable { entry: at, stamp, grid, typing });
        }
        let OpenTable { grid, typing, .. } = &self.opened[&entry.name];
        if grid.columns.is_empty() {
            let remedy = "fill it in, or name the table's `columns` in galley.toml";
            return Err(Diagnostic::error("invalid-table", "the table is empty, and has no columns", remedy)
                .at(Place::file(&grid.source)));
        }
        Ok(Some(Table {
            address: entry.name.clone(),
            columns: typing.columns.clone(),
            whole: typing.whole.clone(),
            inputs: Vec::new(),
        }))
    }

    fn count(&mut self, table: &Table, _: &mut Diagnostics) -> Result<u64> {
        self.estimate(table, &Filter::EVERY_ROW)
    }

    fn estimate(&mut self, table: &Table, _: &Filter) -> Result<u64> {
        Ok(self.opened[&table.address].typing.rows)
    }

    fn fetch(
        &mut self,
        staged: &StagedTable,
        _: &Filter,
        warnings: &mut Diagnostics,
        visit: RowVisitor,
    ) -> Result<()> {
        let opened = &self.opened[&staged.table.address];
        opened.typing.read(&opened.grid, &staged.read, warnings, visit)?;
        let entry = &self.entries[opened.entry];
        // An export that is still being written would be half a table.
        if stamp(entry)? != opened.stamp {
            let remedy = "wait until it has been saved, then run again";
            return Err(Diagnostic::error(
                "file-changed",
                "the file changed while it was being read",
                remedy,
            )
            .at(Place::file(&entry.file)));
        }
        Ok(())
    }
}

fn stamp(entry: &FileTable) -> Result<FileStamp> {
    let metadata = entry.path.metadata().map_err(|error| Diagnostic::io("read", &entry.file, &error))?;
    let most = if entry.format == Format::Text {
        galley_model::limits::FILE_BYTES
    } else {
        limits::WORKBOOK_BYTES as u64
    };
    if metadata.len() > most {
        let message = format!("the file has over {} GiB", most >> 30);
        return Err(exceeded(message, "split it into several files").at(Place::file(&entry.file)));
    }
    Ok((metadata.len(), metadata.modified().ok()))
}

fn read(entry: &FileTable) -> Result<Grid> {
    let (path, file) = (&entry.path, entry.file.as_str());
    let cells = match (entry.format, &entry.sheet) {
        (Format::Text, _) => return text::read(entry),
        (Format::Json, _) => return json::read(entry),
        (Format::Xml, _) => return xml::read(entry),
        (Format::Ods, sheet) => {
            ods::OdsWorkbook::open(path, file)?.cells(sheet.as_deref().unwrap_or_default())?
        }
        (Format::Xlsx, sheet) => Workbook::open(path, file)?.cells(sheet.as_deref().unwrap_or_default())?,
    };
    Grid::of_sheet(entry, cells)
}
