//! `items` and `packages`, the tables that take further columns.

use galley_model::{Diagnostic, Package, PartName, Settings, Text, closest};
use galley_store::{BatchWriter, ItemRow, Shelf};

use super::values::Rule;
use super::{Row, TableReader, facts};
use crate::Result;
use crate::cell::narrowed;
use crate::header::Header;
use crate::problems::{Gap, quoted};
use crate::table::Column;

const TOTALS: [&str; 7] = ["total", "totals", "subtotal", "grand total", "sum", "summe", "gesamt"];

pub struct Items<'a> {
    settings: &'a Settings,
    /// Of each further column.
    rules: Vec<Rule>,
}

impl<'a> Items<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, rules: Vec::new() }
    }
}

impl TableReader for Items<'_> {
    fn start(&mut self, header: &Header, line: u32, out: &mut BatchWriter) -> Result<()> {
        self.rules = rules(header, self.settings);
        header.further.iter().try_for_each(|(_, key)| facts::write_type(key, line, out))
    }

    fn read(&mut self, row: &mut Row, out: &mut BatchWriter) -> Result<()> {
        let Some(id) = row.subject(Column::Id) else { return Ok(()) };
        let item = ItemRow {
            id: id.into(),
            kind: row.parsed(Column::Kind),
            parent: row.id(Column::Parent).filter(|_| !row.is_shifted).map(Into::into),
            seq: row.decimal(Column::Seq),
            sort: row.parsed(Column::Sort),
            table: row.id(Column::TableType).filter(|_| !row.is_shifted).map(Into::into),
            status: status(row),
        };
        if item.kind.is_none() && row.filled(Column::Kind).is_some() {
            row.problems.gaps.insert(Gap::Kinds);
        }
        check_is_item(row, &item);
        out.push(Shelf::Items, row.line(), &item)?;
        for ((position, key), rule) in row.context.header.further.iter().zip(&self.rules) {
            if let Some(value) = row.value(*position, *rule, row.context.conventions.column(*position)) {
                facts::write_fact(id, key, key.seq.unwrap_or(1), &value, row.line(), out)?;
            }
        }
        Ok(())
    }
}

fn rules(header: &Header, settings: &Settings) -> Vec<Rule> {
    header.further.iter().map(|(_, key)| Rule::of(key, settings)).collect()
}

/// Any status is allowed, but a slip in the one that counts would keep the item in print.
fn status(row: &mut Row) -> Option<Text> {
    let position = row.filled(Column::Status)?;
    let status = narrowed(row.record.cell(position)).to_lowercase();
    let is_slip = closest(&status, [ItemRow::DISCONTINUED]).is_some() || status.starts_with("discont");
    if is_slip && status != ItemRow::DISCONTINUED && status != "continued" {
        return row.reject(position, "`discontinued`, or a status that is clearly another");
    }
    Some(status.into())
}

/// An id is all that an item needs, so a line of totals or a note below the table would become a product.
fn check_is_item(row: &mut Row, item: &ItemRow) {
    let id = item.id.as_str();
    let is_total = TOTALS.iter().any(|word| id.trim_end_matches(':').eq_ignore_ascii_case(word));
    let is_note = || {
        id.contains([' ', '#', '`'])
            && row.record.filled().count() == 1
            && row.context.sheet.header.width() > 1
    };
    if item.kind.is_none() && (is_total || is_note()) {
        let message = format!("{} looks like a total or a note, but is loaded as a product", quoted(id));
        row.report(None, Diagnostic::warning("stray-row", message, "remove the row, or give it a `kind`"));
    }
}

pub struct Packages<'a> {
    settings: &'a Settings,
    rules: Vec<Rule>,
}

impl<'a> Packages<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, rules: Vec::new() }
    }
}

impl TableReader for Packages<'_> {
    fn start(&mut self, header: &Header, _line: u32, _out: &mut BatchWriter) -> Result<()> {
        self.rules = rules(header, self.settings);
        Ok(())
    }

    fn read(&mut self, row: &mut Row, out: &mut BatchWriter) -> Result<()> {
        let (item, sku) = (row.subject(Column::Item), row.required(Column::Sku, Row::id));
        let conventions = row.context.conventions;
        let is_text = self.settings.data.text.iter().any(|name| name == Column::Size.name());
        let rule = if is_text { Rule::AsTyped } else { Rule::MayBeNumbers };
        let size = row.filled(Column::Size).and_then(|at| row.value(at, rule, conventions.column(at)));
        let (seq, unit) = (row.decimal(Column::Seq), row.text(Column::Unit).map(Into::into));
        let mut extra = Vec::new();
        for ((position, key), rule) in row.context.header.further.iter().zip(&self.rules) {
            let value = row.value(*position, *rule, conventions.column(*position));
            extra.extend(value.map(|value| (PartName::new(key.kind.as_str()), value)));
        }
        let (Some(item), Some(sku)) = (item, sku) else {
            row.problems.gaps.insert(Gap::Rows(row.context.table));
            return Ok(());
        };
        let package = Package { sku: sku.into(), item: item.into(), seq, size, unit, extra };
        out.push(Shelf::Packages, row.line(), &package)
    }
}
