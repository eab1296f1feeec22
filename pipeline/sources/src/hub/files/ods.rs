//! OpenDocument spreadsheets. Each cell has its displayed text beside its value, which tells `0017` from 17.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use galley_model::{Diagnostic, Place, plain_decimal};
use galley_xslt::{Document, Node, NodeKind};

use super::xml::{Alone, elements};
use crate::cell::is_digits;
use crate::sheet::workbook::{Cell, Rows, too_large};
use crate::sheet::{Displayed, Flaw, Form, Record};
use crate::{Result, limits};

/// As many as a spreadsheet has.
const MOST_ROWS: u32 = 1 << 24;

pub struct Book<'a> {
    content: Document,
    file: &'a str,
}

impl<'a> Book<'a> {
    pub fn open(path: &Path, file: &'a str) -> Result<Self> {
        let opened = File::open(path).map_err(|error| Diagnostic::io("read", file, &error))?;
        let mut bytes = Vec::new();
        let unpacked = zip::ZipArchive::new(BufReader::new(opened)).and_then(|mut archive| {
            Ok(archive
                .by_name("content.xml")?
                .take(limits::WORKBOOK_BYTES as u64 + 1)
                .read_to_end(&mut bytes)?)
        });
        let invalid = |cause: String| {
            let remedy = "save it again as an OpenDocument spreadsheet (.ods), without a password";
            Diagnostic::error(
                "invalid-workbook",
                format!("the file cannot be read as a workbook: {cause}"),
                remedy,
            )
            .at(Place::file(file))
        };
        if unpacked.map_err(|error| invalid(error.to_string()))? > limits::WORKBOOK_BYTES {
            return Err(too_large(file));
        }
        let content =
            Document::parse(&bytes, file, &Alone).map_err(|problem| invalid(problem.message.clone()))?;
        Ok(Self { content, file })
    }

    fn sheets(&self) -> impl Iterator<Item = Node<'_>> {
        let bodies = elements(self.content.top()).filter(|node| node.local_name() == "body");
        bodies.flat_map(elements).flat_map(elements).filter(|node| node.local_name() == "table")
    }

    pub fn names(&self) -> Vec<String> {
        self.sheets().filter_map(|sheet| attribute(sheet, "name")).collect()
    }

    /// The rows that are not empty.
    pub fn records(&self, name: &str) -> Result<Vec<Record>> {
        let sheet = self.sheets().find(|sheet| attribute(*sheet, "name").as_deref() == Some(name));
        let (mut rows, mut row, mut pending) =
            (Rows::new(limits::WORKBOOK_BYTES), 0_u32, Vec::from_iter(sheet));
        while let Some(node) = pending.pop() {
            if node.local_name() != "table-row" {
                // Rows may be in groups. Drawings hold tables too, but their names start otherwise.
                let inner = Vec::from_iter(elements(node).filter(|it| it.local_name().starts_with("table-")));
                pending.extend(inner.into_iter().rev());
                continue;
            }
            let (cells, end) = (cells(node), row.saturating_add(count(node, "number-rows-repeated")));
            for row in (row..end).take_while(|_| !cells.is_empty()) {
                for (column, height, cell) in &cells {
                    rows.last_rows
                        .extend((*height > 1).then(|| ((row, *column), row.saturating_add(height - 1))));
                    rows.add((row, *column), cell.clone())
                        .filter(|()| end <= MOST_ROWS)
                        .ok_or_else(|| too_large(self.file))?;
                }
            }
            row = end;
        }
        rows.end_row().ok_or_else(|| too_large(self.file))?;
        Ok(rows.records)
    }
}

fn attribute(node: Node, name: &str) -> Option<String> {
    node.attributes().find(|it| it.local_name() == name).map(|it| it.string_value().into())
}

fn count(node: Node, name: &str) -> u32 {
    attribute(node, name).and_then(|count| count.parse().ok()).unwrap_or(1)
}

/// Those that are not empty, each with its column and the number of rows that it spans.
fn cells(row: Node) -> Vec<(u32, u32, Cell)> {
    let (mut cells, mut column) = (Vec::new(), 0_u32);
    for node in elements(row) {
        let end = column.saturating_add(count(node, "number-columns-repeated")).min(limits::COLUMNS as u32);
        let cell = cell(node);
        if node.local_name() == "table-cell" && (!cell.text.is_empty() || cell.flaw.is_some()) {
            cells.extend(
                (column..end).map(|column| (column, count(node, "number-rows-spanned"), cell.clone())),
            );
        }
        column = end;
    }
    cells
}

fn cell(node: Node) -> Cell {
    let paragraphs = elements(node).filter(|it| it.local_name() == "p");
    let shown = Vec::from_iter(paragraphs.map(displayed)).join("\n");
    let kinds = Vec::from_iter(
        node.attributes().filter(|it| it.local_name() == "value-type").map(Node::string_value),
    );
    let number = attribute(node, "value").and_then(|value| value.parse::<f64>().ok());
    let formatted = |text| Form::Formatted(Box::new(Displayed { text, has_meaning: true }));
    let plain = |text| Cell { text, form: Form::Text, flaw: None };
    match (kinds.first().map(AsRef::as_ref), number) {
        _ if kinds.contains(&"error".into()) => {
            Cell { flaw: Some(Flaw::ErrorValue(shown)), ..plain(String::new()) }
        }
        (None, _)
            if shown.is_empty()
                && attribute(node, "formula").is_some()
                && elements(node).next().is_none() =>
        {
            Cell { flaw: Some(Flaw::UncalculatedFormula), ..plain(shown) }
        }
        (Some("percentage"), Some(number)) => Cell {
            form: formatted(format!("{}%", plain_decimal(number * 100.0))),
            ..plain(plain_decimal(number).into())
        },
        (Some("float" | "currency"), Some(number)) => {
            let is_padded =
                number.fract() == 0.0 && shown.starts_with('0') && is_digits(&shown.replace(['-', ' '], ""));
            let is_fraction = shown.split_once('/').is_some_and(|(_, below)| is_digits(below.trim()));
            let form =
                if is_padded || is_fraction { formatted(shown.trim().to_owned()) } else { Form::Number };
            Cell { form, ..plain(plain_decimal(number).into()) }
        }
        (Some("date"), _) if let Some(date) = attribute(node, "date-value") => {
            Cell { form: Form::Date, ..plain(date.trim_end_matches("T00:00:00").replace('T', " ")) }
        }
        (Some("boolean"), _) if let Some(truth) = attribute(node, "boolean-value") => {
            plain(truth.to_uppercase())
        }
        _ => plain(attribute(node, "string-value").unwrap_or(shown)),
    }
}

fn displayed(paragraph: Node) -> String {
    let (mut text, mut pending) = (String::new(), vec![paragraph]);
    while let Some(node) = pending.pop() {
        match node.local_name() {
            _ if node.kind() == NodeKind::Text => text.push_str(&node.string_value()),
            "s" => text.push_str(&" ".repeat(count(node, "c").min(100) as usize)),
            "tab" => text.push('\t'),
            "line-break" => text.push('\n'),
            _ => pending.extend(Vec::from_iter(node.children()).into_iter().rev()),
        }
    }
    text
}
