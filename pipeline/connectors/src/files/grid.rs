//! A file's table as named columns over records, and how its header is told from what stands above it.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

use galley_model::settings::FileLayout;
use galley_model::{Diagnostic, Place, quoted};
use galley_tabular::cell::number::{self, Reading};
use galley_tabular::limits;
use galley_tabular::sheet::Record;
use galley_tabular::sheet::workbook::{Cells, drop_hidden_rows};

use super::listing::FileTable;
use super::text::TextFile;
use crate::Result;

pub struct Grid {
    /// The name by which diagnostics refer to the table.
    pub source: String,
    /// Each column's position in a record, and its name.
    pub columns: Vec<(usize, String)>,
    /// The positions of the columns that the author of a workbook has hidden.
    pub hidden_columns: BTreeSet<usize>,
    /// A note that tells which hidden rows were left out.
    pub note: Option<Diagnostic>,
    header: Option<Record>,
    /// The line from which on even the header and its repeats are rows.
    from_row: Option<u32>,
    /// How many cells a record of a text file may have.
    width: usize,
    body: Body,
}

pub enum Body {
    /// A text file, which is read again for each pass so that it takes little memory.
    Text(TextFile),
    Cells(Vec<Record>),
}

impl Grid {
    pub fn of_records(source: String, names: Vec<String>, records: Vec<Record>) -> Self {
        let (width, columns) = (names.len(), names.into_iter().enumerate().collect());
        Self {
            source,
            columns,
            hidden_columns: BTreeSet::new(),
            note: None,
            header: None,
            from_row: None,
            width,
            body: Body::Cells(records),
        }
    }

    pub fn of_sheet(entry: &FileTable, Cells { mut records, hidden_columns }: Cells) -> Result<Self> {
        let head = records[..records.len().min(head_rows(&entry.layout))].to_vec();
        let mut grid = Self { hidden_columns, ..Self::new(entry, &head, Body::Cells(Vec::new()))? };
        grid.note =
            drop_hidden_rows(&mut records, grid.header.as_ref().map_or(0, |it| it.line), &grid.source);
        Ok(Self { body: Body::Cells(records), ..grid })
    }

    /// Finds the header in `head`, which holds the first records of `body`.
    pub fn new(entry: &FileTable, head: &[Record], body: Body) -> Result<Self> {
        let (source, layout) = (entry.source(), &entry.layout);
        let header = match layout.header {
            Some(line) => Some(head.iter().find(|record| record.line == line.get()).ok_or_else(|| {
                let message = format!("there is no header in line {line}");
                Diagnostic::error("invalid-table", message, "correct `header`").at(Place::file(&source))
            })?),
            None if layout.columns.is_some() => None,
            None => find_header(head).map(|header| check_titles(header, &source)).transpose()?,
        };
        if let Some((header, known)) = header.zip(layout.known.as_ref()) {
            check_known(header, known, &source)?;
        }
        let columns = match (&layout.columns, header) {
            (Some(names), _) => names.iter().cloned().enumerate().collect(),
            (None, Some(header)) => named_columns(header, layout),
            (None, None) => Vec::new(),
        };
        let width = layout.columns.as_ref().map(Vec::len).or(header.map(Record::width)).unwrap_or_default();
        let width = columns.last().map_or(width, |(last, _): &(usize, String)| width.max(last + 1));
        let grid = Self {
            source,
            columns,
            hidden_columns: BTreeSet::new(),
            note: None,
            header: header.cloned(),
            from_row: layout.from_row.map(NonZeroU32::get),
            width,
            body,
        };
        grid.check_names().map(|()| grid)
    }

    fn check_names(&self) -> Result<()> {
        let mut seen = BTreeMap::new();
        for (position, name) in &self.columns {
            if let Some(first) = seen.insert(name.to_ascii_lowercase(), position) {
                let message =
                    format!("the columns {} and {} are both named {}", first + 1, position + 1, quoted(name));
                let remedy = "rename one of them, or set the table's `header` and name all its `columns`";
                let line = self.header.as_ref().map(|header| header.line);
                return Err(Diagnostic::error("duplicate-column", message, remedy)
                    .at(Place { line, ..Place::file(&self.source) }));
            }
        }
        Ok(())
    }

    pub fn delimiter(&self) -> Option<&str> {
        if let Body::Text(text) = &self.body { Some(&text.syntax.delimiter) } else { None }
    }

    /// Visits the rows below the header, but for empty ones and for repeats of the header, as joined files have.
    pub fn scan(&self, mut visit: impl FnMut(&Record) -> Result<()>) -> Result<()> {
        let mut visit_data = |record: &Record| match &self.header {
            _ if self.from_row.is_some_and(|first| record.line >= first) => visit(record),
            Some(header)
                if record.line <= header.line || (self.columns.len() > 1 && record.reads_as(header)) =>
            {
                Ok(())
            }
            _ => visit(record),
        };
        match &self.body {
            Body::Text(text) => text.scan(visit_data),
            Body::Cells(records) => records.iter().try_for_each(&mut visit_data),
        }
    }

    /// Fails if a record has more cells than columns, as a delimiter inside a value causes. `first_width` is the width
    /// of the first row, since some exports end every row with a delimiter, and others leave out empty cells at the
    /// end.
    pub fn check_shape(&self, record: &Record, first_width: usize) -> Result<()> {
        let is_titled = |position| self.columns.binary_search_by_key(&position, |(at, _)| *at).is_ok();
        let is_plain = record.width() <= self.width && self.columns.len() == self.width;
        let stray = if is_plain { None } else { record.filled().find(|(position, _)| !is_titled(*position)) };
        let is_misfit = record.width() > self.width.max(first_width)
            || (self.header.is_none() && record.width() < self.width);
        let message = match stray {
            Some((position, cell)) => {
                format!("{} is in column {}, which has no title", quoted(cell), position + 1)
            }
            None if is_misfit && self.delimiter().is_some() => {
                format!("the row has {} cells, and the table has {} columns", record.width(), self.width)
            }
            None => return Ok(()),
        };
        let mut remedy = "give each column a title, or set the table's `header` and `columns`".to_owned();
        if self.delimiter().is_some() {
            remedy = format!(
                "put quotes around a value that holds the delimiter; or else {remedy}, or its `delimiter`"
            );
        }
        Err(Diagnostic::error("extra-cells", message, remedy).at(Place::row(&self.source, record.line)))
    }
}

/// Returns how many records to search for the header.
pub fn head_rows(layout: &FileLayout) -> usize {
    layout.header.map_or(0, |line| line.get() as usize) + limits::HEADER_ROWS
}

/// Refuses a header that looks like data, since the first row of a file without a header would be lost. Titles after
/// the first may well be years or quantities.
fn check_titles<'a>(header: &'a Record, source: &str) -> Result<&'a Record> {
    let is_data = |(position, title): &(usize, &str)| match number::read(title) {
        Reading::Whole(_) => *position == 0,
        reading => matches!(reading, Reading::Only(..)),
    };
    let Some((_, title)) = header.filled().find(is_data) else { return Ok(header) };
    let message = format!("the file seems to have no header: a column's title would be {}", quoted(title));
    let remedy = format!(
        "name the table's `columns` in galley.toml; if this is the header, set `header = {}`",
        header.line
    );
    Err(Diagnostic::error("invalid-table", message, remedy).at(Place::row(source, header.line)))
}

/// Refuses a column that the file did not have before. It may hold a warning, or the prices of a later year.
fn check_known(header: &Record, known: &[String], source: &str) -> Result<()> {
    let known = BTreeSet::from_iter(known.iter().map(|title| on_one_line(title).to_lowercase()));
    let mut titles = header.filled().map(|(_, title)| on_one_line(title));
    let Some(new) = titles.find(|title| !known.contains(&title.to_lowercase())) else { return Ok(()) };
    let remedy = "if it is to print, add it to the view or feed that reads the table; then add it to the table's \
                  `known` in galley.toml";
    let message = format!("the column {} is new", quoted(&new));
    Err(Diagnostic::error("new-column", message, remedy).at(Place::row(source, header.line)))
}

/// Names the columns after their titles. One that is listed as `untitled` is named after its letter, unless it has a
/// title of its own after all, as it has when someone has inserted a column.
fn named_columns(header: &Record, layout: &FileLayout) -> Vec<(usize, String)> {
    let mut columns = BTreeMap::from_iter(header.filled().map(|(at, title)| (at, on_one_line(title))));
    for at in layout.untitled.iter().flatten().filter_map(|letter| column_position(letter)) {
        let is_repeat =
            |title: &String| columns.range(..at).any(|(_, other)| other.eq_ignore_ascii_case(title));
        if columns.get(&at).is_none_or(is_repeat) {
            columns.insert(at, untitled_name(at));
        }
    }
    columns.into_iter().collect()
}

pub fn untitled_name(position: usize) -> String {
    format!("column {}", column_letter(position))
}

/// The letters by which a spreadsheet calls a column: A for the first, and AA after Z.
pub fn column_letter(position: usize) -> String {
    let before = (position / 26).checked_sub(1).map(column_letter).unwrap_or_default();
    before + char::from(b'A' + (position % 26) as u8).encode_utf8(&mut [0; 4])
}

fn column_position(letters: &str) -> Option<usize> {
    let add = |sum: usize, letter: u8| {
        let value =
            letter.is_ascii_alphabetic().then(|| usize::from(letter.to_ascii_uppercase() - b'A') + 1)?;
        Some(sum * 26 + value).filter(|sum| *sum <= limits::COLUMNS)
    };
    letters.bytes().try_fold(0, add)?.checked_sub(1)
}

pub fn on_one_line(title: &str) -> String {
    Vec::from_iter(title.split_whitespace()).join(" ")
}

/// Picks the first row that is over half as wide as the widest, unless an empty row separates it from a wider one.
pub fn find_header(head: &[Record]) -> Option<&Record> {
    let size = |record: &Record| record.filled().count();
    let is_titles =
        |record: &Record| record.filled().all(|(_, cell)| number::read(cell) == Reading::NoNumber);
    let widest = head.iter().map(size).max()?;
    let first = head.iter().position(|record| 2 * size(record) > widest)?;
    let block = head[first..].chunk_by(|a, b| a.line + 1 == b.line).next().unwrap_or_default();
    let is_preamble = block.iter().all(|record| size(record) < widest);
    let below = head.get(first + block.len()).filter(|it| is_preamble && size(it) == widest && is_titles(it));
    below.or(head.get(first))
}
