//! Reads `restrictions`, `phrases`, `outline` and `suppressions`.

use galley_model::settings::Widget;
use galley_model::{Country, Diagnostic, OutlineRow, Phrase, Restricted, Restriction, Suppression};
use galley_store::{BatchWriter, StoreTable};
use galley_tabular::cell::narrowed;

use super::{Row, TableReader};
use crate::Result;
use crate::table::Column;

pub struct Restrictions;

impl TableReader for Restrictions {
    fn read(&mut self, row: &mut Row, out: &mut BatchWriter) -> Result<()> {
        row.item = row.id(Column::Item);
        let countries = row.required(Column::Country, countries).unwrap_or_default();
        let subject = match (row.item, row.id(Column::Sku)) {
            (Some(item), None) => Restricted::Item(item.into()),
            (None, Some(sku)) => Restricted::Sku(sku.into()),
            (Some(_), Some(_)) => {
                let remedy = "keep `item` to restrict all its packages, or `sku` to restrict that one";
                row.report(
                    None,
                    Diagnostic::error("invalid-value", "the row has both `item` and `sku`", remedy),
                );
                return Ok(());
            }
            (None, None) => {
                if row.filled(Column::Item).or(row.filled(Column::Sku)).is_none() {
                    let message = "the row has neither `item` nor `sku`";
                    row.report(None, Diagnostic::error("missing-value", message, "fill in one of them"));
                }
                return Ok(());
            }
        };
        countries.into_iter().try_for_each(|country| {
            out.push(StoreTable::Restrictions, row.line(), &Restriction { subject: subject.clone(), country })
        })
    }
}

/// Reads a cell with one or more country codes.
fn countries(row: &mut Row, column: Column) -> Option<Vec<Country>> {
    let position = row.filled(column)?;
    let text = narrowed(row.record.cell(position));
    let codes = text.split([',', ';', '/', ' ', '\n']).filter(|code| !code.is_empty());
    match codes.map(str::parse).collect::<Result<Vec<Country>, _>>() {
        Err(invalid) => row.reject(position, &invalid.expected),
        Ok(countries) if countries.is_empty() => {
            row.reject(position, "a two-letter country code such as `DE`")
        }
        // `EU` would match no edition, and so restrict nothing.
        Ok(countries) if countries.iter().any(|country| country.as_str() == "EU") => {
            row.reject(position, "the member countries one by one, as in `DE FR IT`")
        }
        Ok(countries) if !countries.iter().all(Country::is_assigned) => {
            row.reject(position, "a country code of ISO 3166, such as `JP` for Japan or `GR` for Greece")
        }
        Ok(countries) => Some(countries),
    }
}

pub struct Phrases;

impl TableReader for Phrases {
    fn read(&mut self, row: &mut Row, out: &mut BatchWriter) -> Result<()> {
        let (key, language) = (row.required(Column::Key, Row::id), row.parsed(Column::Language));
        let is_sound = language.is_some() || row.filled(Column::Language).is_none();
        let (Some(key), Some(text), true) = (key, row.text(Column::Text), is_sound) else { return Ok(()) };
        let (text, source) = (text.to_owned(), row.text(Column::Source).map(str::to_owned));
        out.push(StoreTable::Phrases, row.line(), &Phrase { key: key.into(), language, text, source })
    }
}

pub struct Outline;

impl TableReader for Outline {
    fn read(&mut self, row: &mut Row, out: &mut BatchWriter) -> Result<()> {
        let (item, publication) = (row.subject(Column::Item), row.required(Column::Publication, Row::id));
        let change = OutlineRow {
            publication: publication.unwrap_or_default().into(),
            item: item.unwrap_or_default().into(),
            base: row.id(Column::Base).map(Into::into),
            parent: row.id(Column::Parent).map(Into::into),
            seq: row.decimal(Column::Seq),
            sort: row.parsed(Column::Sort),
            table: row.id(Column::TableType).map(Into::into),
            widgets: widgets(row),
            exclude: row.yes_or_no(Column::Exclude),
            place_as: row.parsed(Column::As),
            select: row.text(Column::Select).map(Into::into),
            origin: row.place(),
            via: via(row),
            places: row.yes_or_no(Column::Place),
        };
        if item.is_none() || publication.is_none() || row.is_shifted {
            return Ok(());
        }
        out.push(StoreTable::Outline, row.line(), &change)
    }
}

fn via(row: &mut Row) -> Option<String> {
    let position = row.filled(Column::Via)?;
    let text = row.displayed(position);
    if text != "/" && row.filled(Column::Parent).is_none() {
        return row.reject(position, "`/` or nothing, since the row has no `parent`");
    }
    Some(text.to_owned())
}

fn widgets(row: &mut Row) -> Option<String> {
    let position = row.filled(Column::Widgets)?;
    let text = row.record.cell(position);
    match Widget::parse_list(text) {
        Ok(_) => Some(text.to_owned()),
        Err(_) if text == OutlineRow::NONE => Some(text.to_owned()),
        Err(invalid) => row.reject(position, &invalid.expected),
    }
}

pub struct Suppressions;

impl TableReader for Suppressions {
    fn read(&mut self, row: &mut Row, out: &mut BatchWriter) -> Result<()> {
        row.item = row.id(Column::Item);
        let publication = row.required(Column::Publication, Row::id);
        let (xpath, base) = (row.required(Column::Xpath, Row::text), row.id(Column::Base));
        let (Some(publication), Some(xpath), false) = (publication, xpath, row.is_shifted) else {
            return Ok(());
        };
        let suppression = Suppression {
            publication: publication.into(),
            xpath: xpath.to_owned(),
            item: row.item.map(Into::into),
            base: base.map(Into::into),
            expect: row.text(Column::Expect).map(Into::into),
            origin: row.place(),
        };
        out.push(StoreTable::Suppressions, row.line(), &suppression)
    }
}
