//! Reads delimited text: finds its delimiter, and chooses its parser.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;

use encoding_rs::Encoding;
use galley_model::settings::FileLayout;
use galley_model::{Diagnostic, Place};
use galley_tabular::cell::number::{self, Reading};
use galley_tabular::sheet::Record;
use galley_tabular::sheet::delimited::{HEAD_BYTES, Reader, decoded, not_utf8};

use super::grid::{Body, Grid, find_header, head_rows};
use super::listing::FileTable;
use super::split::Splitter;
use crate::Result;

/// The first that fits as well as any other is taken. The comma is last, since it is the likeliest in a value.
const DELIMITERS: [&str; 4] = ["\t", ";", "|", ","];

pub struct TextFile {
    path: PathBuf,
    file: String,
    encoding: Option<&'static Encoding>,
    pub syntax: Syntax,
}

pub struct Syntax {
    pub delimiter: String,
    /// The text that ends a row. If it is None, any line end does.
    pub terminator: Option<String>,
    pub has_quoting: bool,
}

pub fn read(entry: &FileTable) -> Result<Grid> {
    let (text, head) = open(entry)?;
    Grid::new(entry, &head, Body::Text(text))
}

/// Finds the file's delimiter, and returns the file with its first records.
pub fn open(entry: &FileTable) -> Result<(TextFile, Vec<Record>)> {
    let (layout, encoding) = (&entry.layout, encoding(entry)?);
    let mut start = Vec::new();
    let read = File::open(&entry.path)
        .and_then(|file| decoded(file, encoding).take(HEAD_BYTES).read_to_end(&mut start));
    read.map_err(|error| entry.unreadable(&error))?;
    // Faults of encoding are reported with their line when the rows are read.
    let start = String::from_utf8_lossy(&start);
    if start.lines().next().is_some_and(|line| line.matches('\0').count() > 1) && layout.columns.is_none() {
        return Err(not_utf8().at(Place::file(&entry.file)));
    }
    let syntax = |delimiter: &str| Syntax {
        delimiter: delimiter.to_owned(),
        terminator: layout.terminator.clone().filter(|end| !["\n", "\r\n", "\r"].contains(&end.as_str())),
        has_quoting: layout.quoting.unwrap_or(true),
    };
    let head = |delimiter: &str| {
        let syntax = syntax(delimiter);
        let mut next = syntax.reader(start.as_bytes(), &entry.file);
        let records = std::iter::from_fn(|| {
            let mut record = Record::default();
            next(&mut record).ok()?.then_some(record)
        });
        Vec::from_iter(records.take(head_rows(layout)))
    };
    let best = || DELIMITERS.into_iter().rev().max_by_key(|delimiter| fit(&head(delimiter), layout));
    let delimiter = layout.delimiter.as_deref().or_else(best).unwrap_or_default();
    let text =
        TextFile { path: entry.path.clone(), file: entry.file.clone(), encoding, syntax: syntax(delimiter) };
    Ok((text, head(delimiter)))
}

/// Scores how well records make a table: first by how many are as wide as the header, then by how many there are.
fn fit(head: &[Record], layout: &FileLayout) -> (usize, usize) {
    let header = match layout.header {
        Some(line) => head.iter().find(|record| record.line == line.get()),
        // A column of `2,5` is not two columns of which the first has the title `2`.
        None => find_header(head)
            .filter(|it| it.filled().any(|(_, title)| number::read(title) == Reading::NoNumber)),
    };
    let width =
        layout.columns.as_ref().map(Vec::len).or(header.map(Record::width)).filter(|width| *width > 1);
    (head.iter().filter(|record| Some(record.width()) == width).count(), head.len())
}

pub fn encoding(entry: &FileTable) -> Result<Option<&'static Encoding>> {
    let Some(label) = &entry.layout.encoding else { return Ok(None) };
    let encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let remedy = "write one such as `utf-8`, `windows-1252`, `macintosh` or `shift_jis`";
        Diagnostic::error("invalid-setting", format!("`{label}` is not an encoding"), remedy)
            .at(Place::file(&entry.file))
    })?;
    Ok(Some(encoding).filter(|encoding| *encoding != encoding_rs::UTF_8))
}

/// Reads the next record that is not empty. Returns false at the end.
type Next<'a> = Box<dyn FnMut(&mut Record) -> Result<bool> + 'a>;

impl Syntax {
    fn reader<'a>(&'a self, input: impl BufRead + 'a, file: &'a str) -> Next<'a> {
        match self.delimiter.as_bytes() {
            &[delimiter] if self.has_quoting && self.terminator.is_none() => {
                let mut reader = Reader::new(input, file, delimiter);
                Box::new(move |record| reader.read(record))
            }
            _ => {
                let mut splitter = Splitter::new(input, file, self);
                Box::new(move |record| splitter.read(record))
            }
        }
    }
}

impl TextFile {
    pub fn scan(&self, mut visit: impl FnMut(&Record) -> Result<()>) -> Result<()> {
        let file = File::open(&self.path).map_err(|error| Diagnostic::io("read", &self.file, &error))?;
        let input = BufReader::with_capacity(64 << 10, decoded(file, self.encoding));
        let (mut next, mut record) = (self.syntax.reader(input, &self.file), Record::default());
        while next(&mut record)? {
            visit(&record)?;
        }
        Ok(())
    }
}
