//! Workbooks in the xlsx format.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use galley_model::limits::SOURCE_BYTES;
use galley_model::{Diagnostic, Place, plain_decimal};

use super::display::CellFormat;
use super::{Body, Flaw, Form, Record, Sheet};
use crate::folder::DataFile;
use crate::problems::Problems;
use crate::{Result, header, limits};

/// Each visible sheet that has the table's header.
pub fn open<'a>(file: &DataFile, problems: &mut Problems) -> Result<Vec<Sheet<'a>>> {
    let mut book = Workbook::open(&file.path, &file.name)?;
    let tabs = book.tabs();
    let (mut sheets, mut skipped, mut nearest) = (Vec::new(), Vec::new(), Vec::new());
    for tab in &tabs {
        let source = if tabs.len() == 1 { file.name.clone() } else { format!("{}[{}]", file.name, tab.name) };
        let records = book.records(&tab.name)?;
        let skip = |reason, remedy| {
            let message = format!("the sheet is not loaded, because {reason}");
            Diagnostic::warning("sheet-skipped", message, remedy).at(Place::file(&source))
        };
        match header::best_row(file.table, records.iter().cloned()) {
            Some(best) if best.is_header() && tab.visible == SheetVisible::Visible => {
                let body = Body::Cells { records, bytes: file.size() / tabs.len() as u64 };
                sheets.push(Sheet { source, header: best.record, body });
            }
            Some(best) if best.is_header() => skipped.push(skip("it is hidden", "unhide it, or remove it")),
            Some(best) if tab.visible == SheetVisible::Visible => {
                // Notes are passed over in silence, but this may be a table whose header is mistyped.
                if records.iter().filter(|record| record.filled().count() > 1).count() > 1 {
                    let remedy = "give it the table's columns, or hide it";
                    skipped.push(skip("it does not have this table's header", remedy));
                }
                nearest.push((source, best));
            }
            _ => {}
        }
    }
    problems.extend(skipped);
    match nearest.into_iter().rev().max_by_key(|(_, candidate)| candidate.rank) {
        _ if !sheets.is_empty() => Ok(sheets),
        Some((source, candidate)) => Err(header::missing(file.table, &source, Some(candidate))),
        None => Err(header::missing(file.table, &file.name, None)),
    }
}

pub struct Workbook<'a> {
    xlsx: Xlsx<BufReader<File>>,
    file: &'a str,
    /// Taken by the records so far. Shared strings and merged cells make them larger than the file.
    bytes: usize,
    /// It asks to be calculated when it is opened, so no spreadsheet program has saved it.
    awaits_calculation: bool,
}

/// A row and a column, from 0.
type Position = (u32, u32);

#[derive(Clone)]
pub struct Cell {
    pub text: String,
    pub form: Form,
    pub flaw: Option<Flaw>,
}

impl<'a> Workbook<'a> {
    pub fn open(path: &Path, file: &'a str) -> Result<Self> {
        let open = || File::open(path).map_err(|error| Diagnostic::io("read", file, &error));
        let mut archive =
            zip::ZipArchive::new(BufReader::new(open()?)).map_err(|error| invalid(file, error))?;
        if archive.decompressed_size().is_some_and(|size| size > limits::WORKBOOK_BYTES as u128) {
            return Err(too_large(file));
        }
        let xlsx = Xlsx::new(BufReader::new(open()?)).map_err(|error| invalid(file, error))?;
        let mut settings = String::new();
        if let Ok(part) = archive.by_name("xl/workbook.xml") {
            part.take(SOURCE_BYTES).read_to_string(&mut settings).map_err(|error| invalid(file, error))?;
        }
        Ok(Self { xlsx, file, bytes: 0, awaits_calculation: settings.contains(r#"fullCalcOnLoad="1""#) })
    }

    pub fn tabs(&self) -> Vec<calamine::Sheet> {
        self.xlsx.sheets_metadata().iter().filter(|tab| tab.typ == SheetType::WorkSheet).cloned().collect()
    }

    /// The rows that are not empty.
    pub fn records(&mut self, sheet: &str) -> Result<Vec<Record>> {
        let file = self.file;
        let merges = self.xlsx.merge_cells_by_sheet_name(sheet).map_err(|error| invalid(file, error))?;
        let uncalculated = self.uncalculated(sheet).map_err(|error| invalid(file, error))?;
        let mut rows = Rows {
            last_rows: merges.iter().map(|merge| (merge.start, merge.end.0)).collect(),
            ..Rows::new(limits::WORKBOOK_BYTES - self.bytes)
        };
        let mut reader = self.xlsx.worksheet_cells_reader(sheet).map_err(|error| invalid(file, error))?;
        let formats: Vec<_> = reader.styles().iter().map(CellFormat::of).collect();
        while let Some((cell, style)) =
            reader.next_cell_with_style_id().map_err(|error| invalid(file, error))?
        {
            let position = cell.get_position();
            let mut cell = Cell::new(cell.get_value(), formats.get(style).unwrap_or(&CellFormat::General));
            if uncalculated.contains(&position) {
                cell.flaw = Some(Flaw::UncalculatedFormula);
            }
            if position.0 < rows.row || position.1 as usize >= limits::COLUMNS {
                return Err(invalid(file, "its cells are out of order"));
            }
            rows.add(position, cell).ok_or_else(|| too_large(file))?;
        }
        rows.end_row().ok_or_else(|| too_large(file))?;
        self.bytes = limits::WORKBOOK_BYTES - rows.room;
        Ok(rows.records)
    }

    /// Programs that write workbooks give their formulas no result or a zero, which would read as a price.
    fn uncalculated(&mut self, sheet: &str) -> Result<BTreeSet<Position>, calamine::XlsxError> {
        let (mut reader, mut positions) = (self.xlsx.worksheet_cells_reader(sheet)?, BTreeSet::new());
        while let Some(cell) = reader.next_cell_with_formula_metadata()? {
            let is_stand_in = self.awaits_calculation && cell.value == DataRef::Float(0.0);
            if cell.formula.is_some() && (cell.value == DataRef::Empty || is_stand_in) {
                positions.insert(cell.pos);
            }
        }
        Ok(positions)
    }
}

impl Cell {
    fn new(value: &DataRef, format: &CellFormat) -> Self {
        let number = |number| (plain_decimal(number).into(), format.form(number), None);
        let (text, form, flaw) = match value {
            DataRef::Empty => (String::new(), Form::Text, None),
            DataRef::String(text) | DataRef::DurationIso(text) => (text.clone(), Form::Text, None),
            DataRef::SharedString(text) => ((*text).to_owned(), Form::Text, None),
            DataRef::Bool(truth) => (truth.to_string().to_uppercase(), Form::Text, None),
            DataRef::Int(whole) => number(*whole as f64),
            DataRef::Float(float) => number(*float),
            DataRef::DateTime(moment) => format.moment(moment),
            DataRef::DateTimeIso(text) => (text.trim_end_matches("T00:00:00").to_owned(), Form::Date, None),
            DataRef::Error(error) => (String::new(), Form::Text, Some(Flaw::ErrorValue(error.to_string()))),
        };
        Self { text, form, flaw }
    }
}

/// Gathers cells into records. A cell that is merged down several rows gives its value to each of them.
#[derive(Default)]
pub struct Rows {
    pub records: Vec<Record>,
    row: u32,
    cells: BTreeMap<u32, Cell>,
    /// The last row of each merged range, by its first cell.
    pub last_rows: BTreeMap<Position, u32>,
    /// The merged cells that reach further down, by column, each with its last row.
    carried: BTreeMap<u32, (u32, Cell)>,
    /// The bytes left. Methods give None when they run out.
    room: usize,
}

impl Rows {
    pub fn new(room: usize) -> Self {
        Self { room, ..Self::default() }
    }

    pub fn add(&mut self, (row, column): Position, cell: Cell) -> Option<()> {
        if row != self.row {
            self.end_row()?;
            self.row = row;
        }
        if !cell.text.is_empty() || cell.flaw.is_some() {
            self.room = self.room.checked_sub(cell.text.len())?;
            if let Some(&last) = self.last_rows.get(&(row, column)) {
                self.carried.insert(column, (last, cell.clone()));
            }
            self.cells.insert(column, cell);
        }
        Some(())
    }

    pub fn end_row(&mut self) -> Option<()> {
        if self.cells.is_empty() {
            return Some(());
        }
        self.carried.retain(|_, (last, _)| *last >= self.row);
        for (column, (_, cell)) in &self.carried {
            self.cells.insert(*column, cell.clone());
        }
        let mut record = Record::default();
        record.line = self.row.saturating_add(1);
        for (column, Cell { text, form, flaw }) in std::mem::take(&mut self.cells) {
            (record.width()..column as usize).for_each(|_| record.push(""));
            record.flaws.extend(flaw.map(|flaw| (column as usize, flaw)));
            record.push_as(&text, form);
        }
        self.room = self.room.checked_sub(record.bytes())?;
        self.records.extend(Some(record).filter(|record| !record.is_empty()));
        Some(())
    }
}

pub fn invalid(file: &str, cause: impl Display) -> Diagnostic {
    let remedy = "save it again as an Excel workbook (.xlsx), without a password";
    Diagnostic::error("invalid-workbook", format!("the file cannot be read as a workbook: {cause}"), remedy)
        .at(Place::file(file))
}

pub fn too_large(file: &str) -> Diagnostic {
    let message = format!("the workbook has over {} GiB once unpacked", limits::WORKBOOK_BYTES >> 30);
    limits::exceeded(message, "save it as CSV").at(Place::file(file))
}
