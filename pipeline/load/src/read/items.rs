//! Reads `items` and `packages`, the tables that may have further columns.

use galley_model::{Diagnostic, Language, Package, PartName, Settings, Severity, currency, quoted};
use galley_store::{BatchWriter, FactRow, FactTypeRow, ItemRow, StoreTable};
use galley_tabular::sheet::Record;

use super::status::SaleColumns;
use super::values::Rule;
use super::{Context, Row, TableReader, facts};
use crate::Result;
use crate::header::Header;
use crate::problems::MissingData;
use crate::sheet::Sheet;
use crate::table::Column;

const TOTALS: &str =
    "total|totals|subtotal|grand total|sum|summe|gesamt|gesamtsumme|zwischensumme|sous-total|suma";

pub struct Items<'a> {
    settings: &'a Settings,
    /// The rule of each further column.
    rules: Vec<Rule>,
    sale_columns: SaleColumns,
    /// Whether some row that has more than an id has a space in its id.
    has_spaced_ids: bool,
    /// Whether the sheet has nothing but translations.
    is_translation: bool,
}

impl<'a> Items<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self {
            settings,
            rules: Vec::new(),
            sale_columns: SaleColumns::default(),
            has_spaced_ids: false,
            is_translation: false,
        }
    }

    /// Reports a row that looks like a total or a note. An item needs only an id, so such a row would become a product.
    fn check_for_total_or_note(&self, row: &Row, id: &str) -> Option<Diagnostic> {
        let has_name = |(at, key): &(usize, crate::fact_key::FactKey)| {
            key.kind == *"name" && !row.record.cell(*at).is_empty()
        };
        let is_total = is_total(id) && !row.context.header.further.iter().any(has_name);
        let is_alone = row.record.filled().count() == 1 && row.context.sheet.header.width() > 1;
        let is_sentence = id.split(' ').count() > 2 || id.starts_with(['#', '*']) || id.contains('`');
        let severity = match (is_alone && id.contains([' ', '#', '`']), is_sentence, self.has_spaced_ids) {
            _ if is_total => Severity::Warning,
            (false, ..) | (true, false, true) => return None,
            (true, true, false) => Severity::Warning,
            _ => Severity::Error,
        };
        let message = format!("{} looks like a total or a note, and is not loaded", quoted(id));
        Some(
            Diagnostic::error("stray-row", message, "remove the row, or give it a `kind`")
                .with_severity(severity),
        )
    }
}

/// Whether a cell is the label of a line of totals, such as `Total:` or `Summe EUR`.
fn is_total(cell: &str) -> bool {
    let label = cell.trim_end_matches(':');
    let signed = label.rsplit_once(' ').filter(|(_, last)| currency::is_sign(last.trim_matches(['(', ')'])));
    let label = signed.map_or(label, |(rest, _)| rest);
    TOTALS.split('|').any(|word| label.eq_ignore_ascii_case(word))
}

impl TableReader for Items<'_> {
    fn prescan(&mut self, _sheet: &Sheet, header: &Header, record: &Record) {
        let id = header.position(Column::Id).map_or("", |position| record.cell(position));
        self.has_spaced_ids =
            self.has_spaced_ids || (id.contains(' ') && record.filled().count() > 1 && !is_total(id));
    }

    fn start(
        &mut self,
        Context { sheet, header, conventions, .. }: &Context,
        out: &mut BatchWriter,
    ) -> Result<()> {
        (self.rules, self.sale_columns) = (rules(header, self.settings), SaleColumns::of(header));
        let is_translated = |language: &Language| !self.settings.languages.is_source(language.as_str());
        self.is_translation = sheet.header.filled().count() == 1 + header.further.len()
            && !header.further.is_empty()
            && header.further.iter().all(|(_, key)| key.language.as_ref().is_some_and(is_translated));
        header.further.iter().try_for_each(|(position, key)| {
            // A type is hidden only if all its languages' columns are, since people hide single languages for a while.
            let mut alike =
                header.further.iter().filter(|(_, it)| (&it.kind, &it.part) == (&key.kind, &key.part));
            let is_hidden = sheet.hidden_columns.contains(position)
                && alike.all(|(at, _)| sheet.hidden_columns.contains(at));
            let row = FactTypeRow { is_hidden, ..facts::type_row(key, conventions.column(*position)) };
            out.push(StoreTable::FactTypes, sheet.header.line, &row)
        })
    }

    fn read(&mut self, row: &mut Row, out: &mut BatchWriter) -> Result<()> {
        let Some(id) = row.subject(Column::Id) else { return Ok(()) };
        // A translator who hides a row does not take its product out of the catalog.
        if self.is_translation && row.record.is_hidden {
            return Ok(());
        }
        if let Some(problem) =
            row.filled(Column::Kind).is_none().then(|| self.check_for_total_or_note(row, id)).flatten()
        {
            row.report(None, problem);
            return Ok(());
        }
        let item = ItemRow {
            id: id.into(),
            kind: row.parsed(Column::Kind),
            parent: row.id(Column::Parent).filter(|_| !row.is_shifted).map(Into::into),
            seq: row.decimal(Column::Seq),
            sort: row.parsed(Column::Sort),
            table: row.id(Column::TableType).filter(|_| !row.is_shifted).map(Into::into),
            status: self.sale_columns.status(row, row.filled(Column::Status), self.settings),
        };
        if item.kind.is_none() && row.filled(Column::Kind).is_some() {
            row.problems.missing.insert(MissingData::Kinds);
        }
        out.push(StoreTable::Items, row.line(), &item)?;
        for ((position, key), rule) in row.context.header.further.iter().zip(&self.rules) {
            if let Some(value) = row.value(*position, *rule, row.context.conventions.column(*position)) {
                let fact = facts::value_of(key, key.seq.unwrap_or(1), &value);
                out.push(StoreTable::Facts, row.line(), &FactRow { item: id, fact })?;
            }
        }
        Ok(())
    }
}

fn rules(header: &Header, settings: &Settings) -> Vec<Rule> {
    header.further.iter().map(|(_, key)| Rule::of(key, settings)).collect()
}

pub struct Packages<'a> {
    settings: &'a Settings,
    rules: Vec<Rule>,
    sale_columns: SaleColumns,
}

impl<'a> Packages<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, rules: Vec::new(), sale_columns: SaleColumns::default() }
    }
}

impl TableReader for Packages<'_> {
    fn start(&mut self, context: &Context, _out: &mut BatchWriter) -> Result<()> {
        (self.rules, self.sale_columns) =
            (rules(context.header, self.settings), SaleColumns::of(context.header));
        Ok(())
    }

    fn read(&mut self, row: &mut Row, out: &mut BatchWriter) -> Result<()> {
        let (item, sku) = (row.subject(Column::Item), row.required(Column::Sku, Row::id));
        let conventions = row.context.conventions;
        let size =
            row.filled(Column::Size).and_then(|at| row.value(at, Rule::default(), conventions.column(at)));
        let (seq, unit) = (row.decimal(Column::Seq), row.text(Column::Unit).map(Into::into));
        let (mut extra, mut status) = (Vec::new(), None);
        for ((position, key), rule) in row.context.header.further.iter().zip(&self.rules) {
            let value = row.value(*position, *rule, conventions.column(*position));
            if key.kind == *Package::STATUS {
                status = value.map(|_| *position);
            } else {
                extra.extend(value.map(|value| (PartName::new(key.kind.as_str()), value)));
            }
        }
        extra.extend(
            self.sale_columns.status(row, status, self.settings).map(|it| (Package::STATUS.into(), it)),
        );
        let (Some(item), Some(sku)) = (item, sku) else {
            row.problems.missing.insert(MissingData::Rows(row.context.table));
            return Ok(());
        };
        let package = Package { sku: sku.into(), item: item.into(), seq, size, unit, extra };
        out.push(StoreTable::Packages, row.line(), &package)
    }
}
