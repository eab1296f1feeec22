//! Reads the cells of a row as numbers, amounts, dates and the values of facts.

use galley_model::settings::{Check, DecimalMark};
use galley_model::title::Title;
use galley_model::{Currency, Date, Decimal, Diagnostic, Money, PartName, Settings, Text, quoted};
use galley_tabular::cell::column::{self, Ambiguity, Role};
use galley_tabular::cell::{amount, check, is_digits, number};
use galley_tabular::sheet::{Form, Quantity};

use super::row::{Row, damaged};
use crate::fact_key::FactKey;
use crate::table::Column;

/// Tells what kind of values a fact column or a package column holds. `is_verbatim` says that a source has found no
/// numbers in it.
pub fn role_of(key: &FactKey, settings: &Settings, is_verbatim: bool) -> Role {
    // A value that is tagged with a language is already written for that language.
    if is_verbatim || key.language.is_some() || settings.is_text(key.kind.as_str()) {
        return Role::Text;
    }
    Role::of_subject(Title::subject_of_part(&key.label, key.part.as_str()))
}

/// What is done to the values of a fact type or package column, besides reading their numbers.
#[derive(Clone, Copy, Default)]
pub struct Rule {
    check: Option<Check>,
    /// The decimal mark of the language that the values are tagged with.
    mark: Option<DecimalMark>,
}

impl Rule {
    pub fn of(key: &FactKey, settings: &Settings) -> Self {
        Self {
            check: settings.fact(key.kind.as_str()).check.filter(|_| key.part == PartName::VALUE),
            mark: key.language.as_ref().map(column::mark_of),
        }
    }
}

impl Row<'_> {
    fn ambiguous<T>(&mut self, position: usize, ambiguity: &Ambiguity) -> Option<T> {
        let mut remedy = ambiguity.remedy("under [data]");
        if !self.context.table.has_price_terms() {
            remedy.push_str("; if these are not numbers, list their type in `text` there");
        }
        self.report(Some(position), Diagnostic::error("ambiguous-number", ambiguity.message(), remedy));
        None
    }

    /// Reads `text`, which is the cell or the number in it, as an exact decimal.
    fn exact(&mut self, position: usize, text: &str, expected: &str) -> Option<Decimal> {
        let number = match self.record.form(position) {
            Form::Text => self.context.conventions.column(position).number(text),
            Form::Number | Form::Formatted(_) => Ok(Some(text.into())),
            Form::Date { .. } => Ok(None),
        };
        match number {
            Ok(Some(number)) => match Decimal::from_str_exact(&number) {
                Ok(number) => Some(number.normalize()),
                Err(_) => self.reject(position, "a number of at most 28 digits"),
            },
            Ok(None) => self.reject(position, expected),
            Err(ambiguity) => self.ambiguous(position, &ambiguity),
        }
    }

    pub fn decimal(&mut self, column: Column) -> Option<Decimal> {
        let position = self.filled(column)?;
        self.exact(position, self.record.cell(position), "a number")
    }

    /// Reads the start of a price break, as in `10`, `10+` and `ab 10`.
    pub fn min_quantity(&mut self, column: Column) -> Option<Decimal> {
        let position = self.filled(column)?;
        let cell = self.record.cell(position);
        let bare = ["ab", "from", "dès", "desde", "≥", ">="].iter().find_map(|word| cell.strip_prefix(word));
        self.exact(position, bare.or(cell.strip_suffix('+')).unwrap_or(cell).trim(), "a number")
    }

    pub fn whole(&mut self, column: Column) -> Option<u32> {
        let (position, number) = (self.filled(column)?, self.decimal(column)?);
        let whole = u32::try_from(number).ok().filter(|_| number.is_integer());
        whole.or_else(|| self.reject(position, "a whole number, 0 or more"))
    }

    /// Reads an amount, whose sign must fit `currency`. Without a currency, any sign is ignored.
    pub fn amount(&mut self, column: Column, currency: Option<&Currency>) -> Option<Money> {
        let (position, record) = (self.filled(column)?, self.record);
        let shown = record.shown(position, DecimalMark::Point);
        let (mut number, signs) = amount::split(&shown);
        let expected = "an amount such as `12.50` (for no price, leave the row out)";
        match record.form(position) {
            Form::Date { .. } => return self.reject(position, expected),
            Form::Formatted(displayed) => match &displayed.quantity {
                // A format such as `0.00 €/100` holds terms, which belong in a column of their own.
                Some(Quantity { before, after, .. })
                    if [before, after].iter().any(|it| it.contains(char::is_numeric)) =>
                {
                    let expected =
                        "an amount with nothing but its currency (put what it is for in a column `per`)";
                    return self.reject(position, expected);
                }
                // The digits that a formula leaves beyond the cents are no part of any price.
                Some(quantity) if displayed.is_calculated && quantity.places() >= 2 => {
                    number = &quantity.number
                }
                Some(_) => number = record.cell(position),
                None => return self.reject(position, expected),
            },
            Form::Text | Form::Number => {}
        }
        if signs.iter().any(|sign| sign.contains(['-', '−', '(', ')'])) {
            return self.reject(position, "an amount that is not negative");
        }
        let fits = |currency: &Currency| signs.iter().all(|sign| sign.is_empty() || currency.has_sign(sign));
        if let Some(currency) = currency.filter(|currency| !fits(currency)) {
            return self.reject(position, &format!("an amount in {currency}, such as `12.50`"));
        }
        // Yen have no decimals, which settles `1,200` where nothing else does.
        if currency.is_some_and(|it| it.minor_units() == 0)
            && number.contains(',')
            && *record.form(position) == Form::Text
            && self.context.conventions.column(position).number(number).is_err()
        {
            return self.exact(position, &number.replace(',', ""), expected).map(Money::new);
        }
        self.exact(position, number, expected).map(Money::new)
    }

    pub fn date(&mut self, column: Column) -> Option<Date> {
        let position = self.filled(column)?;
        let text = self.record.cell(position);
        match self.context.conventions.dates.read(text).as_slice() {
            [(_, date)] => Some(*date),
            // A day number counts from 1900 or from 1904, and does not say which.
            [] if text.len() == 5 && is_digits(text) => {
                self.reject(position, "a date, not a spreadsheet's day number (format the column as dates)")
            }
            [] => self.reject(position, "a date such as `2027-01-31`"),
            readings => {
                let dates = Vec::from_iter(readings.iter().map(|(_, date)| date.to_string()));
                let lines =
                    readings.iter().map(|(order, date)| format!("`dates = \"{}\"` for {date}", order.name()));
                let message = format!("{} may be {}", quoted(text), dates.join(" or "));
                let remedy =
                    format!("under [data] in galley.toml, set {}", Vec::from_iter(lines).join(" or "));
                self.report(Some(position), Diagnostic::error("ambiguous-date", message, remedy));
                None
            }
        }
    }

    /// Reads the value of a fact, of a package's column or of `per`.
    pub fn value(&mut self, position: usize, rule: Rule, column: column::Column) -> Option<Text> {
        let (record, form) = (self.record, self.record.form(position));
        let shown = record.shown(position, rule.mark.unwrap_or(self.context.conventions.hints.language));
        if shown.is_empty() {
            return None;
        }
        if let Some(kind) = rule.check {
            return check::verify(kind, &shown).map_err(|problem| self.report(Some(position), problem)).ok();
        }
        match form {
            Form::Text if self.context.sheet.is_exact() => Some(shown.into()),
            Form::Text if column.may_be_codes && number::is_rounded_code(&shown) => {
                self.report(Some(position), damaged(&shown, "rounded it"));
                None
            }
            Form::Text => column.value(&shown).map_or_else(|it| self.ambiguous(position, &it), Some),
            // No build changes the mark of a text that is for one language.
            _ if rule.mark == Some(DecimalMark::Comma) => {
                galley_model::measure::with_decimal_mark(&shown, ',').or(Some(shown.into()))
            }
            _ => Some(shown.into()),
        }
    }
}
