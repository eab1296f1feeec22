//! Writes a query's result in each output format.

pub mod markup;
mod table;
mod workbook;

pub use workbook::{new_workbook, titled_workbook};

use std::io::{self, Write};

use galley_model::Diagnostic;
use serde::{Serialize, Serializer};

use crate::decimal::Digits;
use crate::{Answer, Result, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Table,
    Csv,
    Json,
    Xml,
    Xlsx,
}

/// A result that can be written.
pub trait Rows {
    fn columns(&self) -> &[String];
    /// For each column, whether its text is a number wherever it looks like one.
    fn are_decimal(&self) -> Vec<bool>;
    fn visit_rows(&mut self, visit: &mut dyn FnMut(&[Value]) -> Result<()>) -> Result<()>;

    /// Fails if two columns have one name, which formats such as JSON cannot express.
    fn check_names(&self) -> Result<()> {
        Ok(())
    }

    /// Returns the text that follows the row count in a table for the terminal.
    fn remark(&self) -> String {
        String::new()
    }
}

impl Rows for Answer {
    fn columns(&self) -> &[String] {
        &self.signature.columns
    }

    fn are_decimal(&self) -> Vec<bool> {
        self.signature.are_decimal.clone()
    }

    fn visit_rows(&mut self, visit: &mut dyn FnMut(&[Value]) -> Result<()>) -> Result<()> {
        self.each_row(visit)
    }

    fn check_names(&self) -> Result<()> {
        self.check_distinct_columns()
    }
}

pub fn write(answer: &mut dyn Rows, format: Format, out: &mut dyn Write) -> Result<()> {
    match format {
        Format::Table => table::write(answer, out),
        Format::Csv => csv(answer, out),
        Format::Json => json(answer, out),
        Format::Xml => xml(answer, out),
        Format::Xlsx => workbook::write(answer, out),
    }
}

pub fn unwritable(error: impl Into<io::Error>) -> Diagnostic {
    Diagnostic::io("write", "the result", &error.into())
}

fn csv(answer: &mut dyn Rows, out: &mut dyn Write) -> Result<()> {
    let mut line = |cells: Vec<String>| match cells.join(",").as_str() {
        // An empty line would be no row.
        "" => writeln!(out, "\"\"").map_err(unwritable),
        line => writeln!(out, "{line}").map_err(unwritable),
    };
    line(answer.columns().iter().map(|name| csv_cell(name)).collect())?;
    answer.visit_rows(&mut |row| line(row.iter().map(|value| csv_cell(&value.text())).collect()))
}

/// Quotes a cell for CSV. Text that a spreadsheet would run as a formula gets an apostrophe before it.
pub fn csv_cell(text: &str) -> String {
    let is_formula =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.len() > 1 && Digits::of(text).is_none();
    let text = format!("{}{text}", if is_formula { "'" } else { "" });
    if text.contains([',', ';', '"', '\n', '\r', '\t']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}

struct Object<'a>(&'a [String], &'a [Value]);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1))
    }
}

fn json(answer: &mut dyn Rows, out: &mut dyn Write) -> Result<()> {
    answer.check_names()?;
    let (columns, mut before) = (answer.columns().to_vec(), "[\n  ");
    answer.visit_rows(&mut |row| {
        out.write_all(std::mem::replace(&mut before, ",\n  ").as_bytes()).map_err(unwritable)?;
        serde_json::to_writer(&mut *out, &Object(&columns, row)).map_err(unwritable)
    })?;
    writeln!(out, "{}]", if before.starts_with('[') { "[" } else { "\n" }).map_err(unwritable)
}

fn xml(answer: &mut dyn Rows, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "{}\n<rows>", markup::DECLARATION).map_err(unwritable)?;
    xml_rows(answer, out)?;
    writeln!(out, "</rows>").map_err(unwritable)
}

pub fn xml_rows(answer: &mut dyn Rows, out: &mut dyn Write) -> Result<()> {
    let names = markup::element_names(answer.columns());
    answer.visit_rows(&mut |row| {
        let cells = names.iter().zip(row).filter(|(_, value)| **value != Value::Null);
        let cells: String = cells
            .map(|(name, value)| format!("<{name}>{}</{name}>", markup::escaped(&value.text())))
            .collect();
        writeln!(out, "  <row>{cells}</row>").map_err(unwritable)
    })
}
