//! Reads `discounts`, `customers` and `assortments`.

use galley_model::{Customer, CustomerId, Decimal, Diagnostic, Discount, Goods, Place, quoted};
use galley_store::{BatchWriter, StoreTable};
use galley_tabular::cell::narrowed;
use galley_tabular::cell::number::{self, Reading};
use galley_tabular::sheet::{Form, Record};

use super::{Row, TableReader};
use crate::Result;
use crate::header::Header;
use crate::problems::MissingData;
use crate::sheet::Sheet;
use crate::table::Column;

#[derive(Default)]
pub struct Discounts {
    /// Whether some percentage without a `%` is above 1. That shows that `0.5` is half a percent, and not a half.
    counts_hundredths: bool,
    /// Whether some percentage has a `%`. Beside those, a bare `0.5` may be a cell that has lost its format.
    has_signs: bool,
}

impl TableReader for Discounts {
    fn prescan(&mut self, sheet: &Sheet, header: &Header, record: &Record) {
        let read = header.position(Column::Percent).and_then(|position| percentage(record, position));
        self.counts_hundredths |=
            sheet.is_exact() || read.is_some_and(|(value, has_sign)| !has_sign && value.abs() > Decimal::ONE);
        self.has_signs |= !sheet.is_exact() && read.is_some_and(|(_, has_sign)| has_sign);
    }

    fn read(&mut self, row: &mut Row, out: &mut BatchWriter) -> Result<()> {
        let (list, goods) = (row.required(Column::List, Row::id), goods(row));
        let percent = row.required(Column::Percent, |row, column| self.percent(row, column));
        let (min_quantity, round) = (row.min_quantity(Column::MinQuantity), row.parsed(Column::Round));
        let (valid_from, valid_to) = (row.date(Column::ValidFrom), row.date(Column::ValidTo));
        let from = row.id(Column::From).map(Into::into);
        // Without one of its terms, the rule would seem to tie with another.
        let terms = [
            (Column::Item, goods.is_some()),
            (Column::Sku, goods.is_some()),
            (Column::MinQuantity, min_quantity.is_some()),
            (Column::ValidFrom, valid_from.is_some()),
            (Column::ValidTo, valid_to.is_some()),
        ];
        let is_sound = terms.iter().all(|(column, is_read)| *is_read || row.filled(*column).is_none());
        let (Some(list), Some(percent), true) = (list, percent, is_sound && !row.is_shifted) else {
            row.problems.missing.insert(MissingData::Rows(row.context.table));
            return Ok(());
        };
        if let Some(at) = row.filled(Column::MinQuantity).filter(|_| min_quantity < Some(Decimal::ZERO)) {
            row.reject::<()>(at, "a quantity that is not negative");
            return Ok(());
        }
        if let Some((first, last)) = valid_from.zip(valid_to).filter(|(first, last)| first > last) {
            let message = format!("the discount ends on {last}, before it starts on {first}");
            let problem = Diagnostic::error("invalid-value", message, "correct one of the dates");
            row.report(row.filled(Column::ValidTo), problem);
            return Ok(());
        }
        // Exports start the first break at 0 or at 1, and both mean every quantity.
        let min_quantity = min_quantity.filter(|it| !it.is_zero() && *it != Decimal::ONE);
        let (list, origin) = (list.into(), Place::default());
        let rule = Discount { list, goods, min_quantity, valid_from, valid_to, percent, from, round, origin };
        out.push(StoreTable::Discounts, row.line(), &rule)
    }
}

impl Discounts {
    fn percent(&self, row: &mut Row, column: Column) -> Option<Decimal> {
        let position = row.filled(column)?;
        let Some((value, has_sign)) = percentage(row.record, position) else {
            return row.reject(position, "a percentage such as `15` or `2.5%`, or `-5%` for a surcharge");
        };
        if value > Decimal::ONE_HUNDRED {
            return row.reject(position, "a discount of at most 100%");
        }
        let is_settled = has_sign || (self.counts_hundredths && !self.has_signs);
        if !is_settled && !value.is_zero() && value.abs() < Decimal::ONE {
            let (shown, scaled) =
                (quoted(row.displayed(position)), (value * Decimal::ONE_HUNDRED).normalize());
            let message =
                format!("{shown} may be {value}% or {scaled}%, and nothing else in its sheet tells");
            let remedy = format!("write `{value}%` or `{scaled}%`; in a query, multiply fractions by 100");
            row.report(Some(position), Diagnostic::error("ambiguous-number", message, remedy));
            return None;
        }
        Some(value)
    }
}

/// Reads a cell as a number of hundredths, and tells whether it shows a `%`.
fn percentage(record: &Record, position: usize) -> Option<(Decimal, bool)> {
    let cell = narrowed(record.cell(position));
    let bare = cell.trim_matches(|c: char| c == '%' || c.is_whitespace());
    // Some people write `+5` for a surcharge, and others for a further discount.
    if bare.starts_with('+') {
        return None;
    }
    let number = match number::read(bare) {
        Reading::NoNumber => return None,
        Reading::Whole(number) | Reading::Only(_, number) => number,
        // No percentage has thousands, so the mark in `2,125` is the decimal one.
        Reading::Ambiguous { .. } => bare.replace(',', ".").into(),
    };
    let value = Decimal::from_str_exact(&number).ok()?.normalize();
    match record.form(position) {
        Form::Date { .. } => None,
        Form::Formatted(shown) if shown.text.contains('%') && !value.is_zero() => {
            // A cell that shows 15% usually holds 0.15, but a format may also just put the sign after 15.
            let has_digits = shown.text.contains(|c: char| matches!(c, '1'..='9'));
            let seen =
                Decimal::from_str_exact(&shown.quantity.as_ref().filter(|_| has_digits)?.number).ok()?;
            let scaled = value.checked_mul(Decimal::ONE_HUNDRED)?.normalize();
            Some((if (seen - scaled).abs() < (seen - value).abs() { scaled } else { value }, true))
        }
        _ => Some((value, cell.contains('%'))),
    }
}

/// Reads the columns `item` and `sku`, of which a row may fill one.
fn goods(row: &mut Row) -> Option<Goods> {
    row.item = row.id(Column::Item);
    match (row.item, row.id(Column::Sku)) {
        (Some(item), None) => Some(Goods::Item(item.into())),
        (None, Some(sku)) => Some(Goods::Sku(sku.into())),
        (None, None) => None,
        (Some(_), Some(_)) => {
            let remedy = "keep `item` for all its packages, or `sku` for that one";
            row.report(None, Diagnostic::error("invalid-value", "the row has both `item` and `sku`", remedy));
            None
        }
    }
}

fn customer_id(row: &mut Row) -> Option<CustomerId> {
    let id = CustomerId::from(row.required(Column::Customer, Row::id)?);
    match id.flaw() {
        Some(expected) => row.reject(row.filled(Column::Customer)?, expected),
        None => Some(id),
    }
}

pub struct Customers;

impl TableReader for Customers {
    fn read(&mut self, row: &mut Row, out: &mut BatchWriter) -> Result<()> {
        let (id, edition) = (customer_id(row), row.required(Column::Edition, Row::id));
        let (Some(id), Some(edition), false) = (id, edition, row.is_shifted) else {
            row.problems.missing.insert(MissingData::Rows(row.context.table));
            return Ok(());
        };
        let further = row.context.header.further.iter().map(|(at, key)| (key, row.displayed(*at)));
        let further = further.filter(|(_, text)| !text.is_empty());
        let extra = further.map(|(key, text)| (key.kind.as_str().into(), text.into())).collect();
        let customer = Customer {
            id,
            publication: row.id(Column::Publication).map(Into::into),
            edition: edition.into(),
            name: row.text(Column::Name).map(Into::into),
            price_lists: Customer::price_lists_in(row.text(Column::PriceLists).unwrap_or_default()),
            only: row.text(Column::Only).map(Into::into),
            extra,
            origin: Place::default(),
        };
        out.push(StoreTable::Customers, row.line(), &customer)
    }
}

pub struct Assortments;

impl TableReader for Assortments {
    fn read(&mut self, row: &mut Row, out: &mut BatchWriter) -> Result<()> {
        let (customer, goods) = (customer_id(row), goods(row));
        if row.filled(Column::Item).or(row.filled(Column::Sku)).is_none() {
            let message = "the row has neither `item` nor `sku`";
            row.report(None, Diagnostic::error("missing-value", message, "fill in one of them"));
        }
        match customer.zip(goods).filter(|_| !row.is_shifted) {
            Some(entry) => out.push(StoreTable::Assortments, row.line(), &entry),
            None => Ok(()),
        }
    }
}
