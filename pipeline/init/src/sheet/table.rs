//! Takes a sheet apart: the lines above its titles, the lists that stand side by side, and in each list the blocks of
//! products under one row of titles.
//!
//! The project's SQL sorts the rows again at every load, in formats/sheet/lines.sql. Here they are sorted only so that
//! the columns can be judged by the products alone.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use galley_connectors::files::{RawTable, on_one_line, untitled_name};
use galley_formats::OwnSheet;
use galley_model::has_words;
use galley_model::settings::DecimalMark;
use galley_tabular::sheet::Record;
use regex::Regex;

use super::column::{Column, is_amount, is_code};
use super::header::{self, Heading};
use super::headings::{Headings, Line};
use super::{Pattern, fits};

static TOTAL: Pattern = LazyLock::new(|| Regex::new(&format!("(?i)^({})([ :(].*)?$", OwnSheet::TOTALS)).ok());
static OUTLINE_NUMBER: Pattern = LazyLock::new(|| Regex::new(&format!("{}$", OwnSheet::OUTLINE_NUMBER)).ok());

pub struct Table<'a> {
    pub raw: &'a RawTable,
    pub header: Option<&'a Record>,
    /// The line from which on the source has to give every row, since headings or other titles matter.
    pub from_row: Option<u32>,
    /// The name of each column in the source. It is None for one that the source does not have.
    pub names: Vec<Option<String>>,
    /// The texts above the titles.
    pub preamble: Vec<String>,
    pub lists: Vec<List<'a>>,
}

/// Columns that are read from top to bottom. A printed price list may have several side by side.
pub struct List<'a> {
    pub blocks: Vec<Block<'a>>,
    pub headings: Headings,
    /// The rows of titles and units that the source gives as rows.
    pub title_rows: Vec<&'a Record>,
    /// The texts that stand alone in their rows.
    pub texts: Vec<&'a str>,
}

/// The products that stand under the same titles.
pub struct Block<'a> {
    pub titles: Option<&'a Record>,
    pub rows: Vec<&'a Record>,
    pub columns: Vec<Column<'a>>,
}

enum Kind<'a> {
    Product,
    Titles,
    /// A text that stands alone in this column, perhaps after a number in another.
    Text {
        column: usize,
        text: &'a str,
        number: Option<usize>,
    },
    Other,
}

impl<'a> Table<'a> {
    pub fn read(raw: &'a RawTable) -> Self {
        let records = raw.records.as_slice();
        let at = header::find(records);
        let (header, body) = (at.map(|at| &records[at]), &records[at.map_or(0, |at| at + 1)..]);
        let (mut above, names) = (&records[..at.unwrap_or(0)], names(raw, header, body));
        let groups =
            above.last().filter(|row| header.is_some_and(|titles| header::is_group_row(row, titles)));
        above = &above[..above.len() - usize::from(groups.is_some())];
        let ranges = header::lists(header.unwrap_or(&Record::default()), names.len());
        let reader =
            |range: &Range<usize>| Reader { raw, names: &names, header, groups, range: range.clone() };
        let first_headings = reader(&ranges[0]).headings_above(above, body);
        let (preamble, first_headings) = above.split_at(above.len() - first_headings);
        let lists = Vec::from_iter(ranges.iter().map(|range| reader(range).list(first_headings, body)));
        let needs_all = !first_headings.is_empty() || lists.iter().any(|list| list.blocks.len() > 1);
        let from_row = first_headings.first().or(header).map(|row| row.line).filter(|_| needs_all);
        Self { raw, header, from_row, preamble: preamble.iter().flat_map(texts_of).collect(), names, lists }
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block<'a>> {
        self.lists.iter().flat_map(|list| &list.blocks)
    }

    /// The positions of the columns that are named after their letters.
    pub fn untitled(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(|at| self.names[*at] == Some(untitled_name(*at)))
    }

    /// Its name as the user knows it.
    pub fn shown(&self) -> String {
        self.raw.sheet.as_ref().map_or(self.raw.file.clone(), |sheet| format!("{}[{sheet}]", self.raw.file))
    }
}

/// Joins the cells of a row that stand next to each other or follow a label, as in `Valid from:` and a date.
fn texts_of(row: &Record) -> Vec<String> {
    let cells = Vec::from_iter(row.filled());
    let joined = |cells: &[(usize, &str)]| {
        let mut texts = Vec::from_iter(cells.iter().map(|(_, cell)| on_one_line(cell)));
        texts.dedup();
        texts.join(" ")
    };
    cells.chunk_by(|a, b| a.0 + 1 == b.0 || a.1.ends_with(':')).map(joined).collect()
}

/// Names the columns as the source will.
fn names(raw: &RawTable, header: Option<&Record>, body: &[Record]) -> Vec<Option<String>> {
    let widest = raw.records.iter().map(Record::width).max().unwrap_or(0);
    let Some(header) = header else { return (0..widest).map(|at| Some(untitled_name(at))).collect() };
    let (mut seen, last_title) = (BTreeSet::new(), header.filled().last().map_or(0, |(at, _)| at));
    let name = |at: usize| {
        let title = on_one_line(header.cell(at));
        if !title.is_empty() {
            return Some(if seen.insert(title.to_ascii_lowercase()) { title } else { untitled_name(at) });
        }
        // A delimiter within a value shifts the row's cells to the right. The source has to refuse such a row.
        let filled = body.iter().filter(|row| !row.cell(at).is_empty()).count();
        let may_be_shifted = match raw.delimiter.as_deref() {
            Some(delimiter) => {
                at >= header.width() || (delimiter == "," && at > last_title && filled * 4 < body.len())
            }
            None => false,
        };
        (!may_be_shifted && raw.records.iter().any(|row| !row.cell(at).is_empty())).then(|| untitled_name(at))
    };
    (0..widest).map(name).collect()
}

/// Reads one list of a sheet.
struct Reader<'a, 't> {
    raw: &'a RawTable,
    names: &'t [Option<String>],
    header: Option<&'a Record>,
    /// The row above the header, if it names groups of columns.
    groups: Option<&'a Record>,
    range: Range<usize>,
}

impl<'a> Reader<'a, '_> {
    fn kind(&self, row: &'a Record) -> Kind<'a> {
        // An order form's formulas give zeros, even beside a heading.
        let is_read = |(at, cell): &(usize, &str)| {
            self.range.contains(at) && *cell != "0" && !self.raw.hidden_columns.contains(at)
        };
        let cells = Vec::from_iter(row.filled().filter(is_read));
        match cells[..] {
            [] => Kind::Other,
            [(_, first), ..]
                if fits(&TOTAL, first) && !cells[1..].iter().any(|(_, cell)| has_words(cell)) =>
            {
                Kind::Other
            }
            [(column, text), ..] if cells.iter().all(|(_, cell)| *cell == text) => match text {
                _ if is_amount(text) => Kind::Other,
                _ if is_code(text) && !text.contains(' ') => Kind::Product,
                _ => Kind::Text { column, text, number: None },
            },
            [(at, number), (column, text)]
                if self.range.len() > 2 && fits(&OUTLINE_NUMBER, number) && has_words(text) =>
            {
                Kind::Text { column, text, number: Some(at) }
            }
            _ if self.is_titles(row, &cells) => Kind::Titles,
            _ => Kind::Product,
        }
    }

    /// Whether a row among the products has titles, of which some are those of the header.
    fn is_titles(&self, row: &Record, cells: &[(usize, &str)]) -> bool {
        let Some(header) = self.header else { return false };
        if cells.iter().take(2).any(|(_, cell)| is_amount(cell)) {
            return false;
        }
        let is_title = |cell: &str| {
            !is_amount(cell) && header.filled().any(|(_, title)| title.eq_ignore_ascii_case(cell))
        };
        let same = cells.iter().take(12).filter(|(_, cell)| is_title(cell)).count();
        same > 1 || (same == 1 && cells.len() == 2) || (same == 1 && header::known_titles(row) > 1)
    }

    /// Counts the last rows above the header that are the headings of the first products, and no title of the sheet.
    fn headings_above(&self, above: &'a [Record], body: &'a [Record]) -> usize {
        let is_text = |row: &&'a Record| matches!(self.kind(row), Kind::Text { .. });
        let runs = body.iter().enumerate().filter(|(_, row)| matches!(self.kind(row), Kind::Titles));
        let longest = runs.map(|(at, _)| body[..at].iter().rev().take_while(is_text).count()).max();
        above.iter().rev().take_while(is_text).take(longest.unwrap_or(0)).count()
    }

    fn list(&self, first_headings: &'a [Record], body: &'a [Record]) -> List<'a> {
        let second_row = |titles: &Record, rest: &'a [Record]| {
            rest.split_first()
                .filter(|(second, rows)| header::is_second_row(titles, second, rows))
                .map(|it| it.0)
        };
        let first_second = self.header.and_then(|titles| second_row(titles, body));
        let mut blocks = vec![(self.header, first_second, Vec::new())];
        let (mut current, mut lines, mut title_rows) = (0, Vec::new(), Vec::from_iter(first_second));
        let rows = first_headings.iter().map(|row| (row, &[][..]));
        for (row, rest) in rows.chain(body.iter().enumerate().map(|(at, row)| (row, &body[at + 1..]))) {
            if row.is_hidden || title_rows.last().is_some_and(|last| last.line == row.line) {
                continue;
            }
            match self.kind(row) {
                _ if first_second.is_some_and(|second| second.reads_as(row)) => {}
                Kind::Product => {
                    blocks[current].2.push(row);
                    lines.push(Line::Product);
                }
                Kind::Text { column, text, number } => lines.push(Line::Text { column, text, number, row }),
                Kind::Titles => {
                    let second = second_row(row, rest);
                    current = blocks
                        .iter()
                        .position(|it| it.0.is_some_and(|it| it.reads_as(row)))
                        .unwrap_or_else(|| {
                            blocks.push((Some(row), second, Vec::new()));
                            blocks.len() - 1
                        });
                    title_rows.extend([row].into_iter().chain(second));
                }
                Kind::Other => {}
            }
        }
        let headings = Headings::of(&lines, blocks.iter().flat_map(|it| it.2.iter().copied()));
        if headings.number.is_none() {
            // The numbers are those of products, so these rows are products without a price.
            let numbered = lines.iter().filter_map(|line| match line {
                Line::Text { number: Some(_), row, .. } => Some(*row),
                _ => None,
            });
            blocks[0].2.extend(numbered);
            blocks[0].2.sort_by_key(|row| row.line);
        }
        if !first_headings.is_empty() || blocks.len() > 1 {
            title_rows.extend(self.header);
        }
        let texts = lines.iter().filter_map(Line::text).collect();
        let blocks = blocks.into_iter().filter(|it| !it.2.is_empty());
        let blocks = blocks.map(|(titles, second, rows)| self.block(titles, second, rows)).collect();
        List { blocks, headings, title_rows, texts }
    }

    fn block(&self, titles: Option<&'a Record>, second: Option<&Record>, rows: Vec<&'a Record>) -> Block<'a> {
        let column = |at: usize| {
            let name = self.names[at].as_ref()?;
            let heading = titles
                .map_or_else(Heading::default, |titles| header::heading(at, self.groups, titles, second));
            let cells: Vec<Cow<str>> = rows.iter().map(|row| row.shown(at, DecimalMark::Point)).collect();
            Some(Column::new(at, name, &heading, self.raw.hidden_columns.contains(&at), cells))
        };
        Block { titles, columns: self.range.clone().filter_map(column).collect(), rows }
    }
}
