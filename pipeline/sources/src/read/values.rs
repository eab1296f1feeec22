//! The cells of a row as numbers, amounts, dates and the values of facts.

use galley_model::settings::{Check, DateOrder, DecimalMark};
use galley_model::{Currency, Date, Decimal, Diagnostic, Money, PartName, Settings, Severity, Text};

use super::row::{Row, damaged};
use crate::cell::number::{self, Evidence, Reading};
use crate::cell::{FactKey, amount, check, date, is_digits};
use crate::problems::quoted;
use crate::sheet::Form;
use crate::table::Column;

/// The facts that Galley knows, none of which is a quantity.
const WORDS: [&str; 7] = ["name", "sort_key", "text", "caption", "file", "image", "target"];

/// How the values of a fact type or package column are read.
#[derive(Clone, Copy)]
pub enum Rule {
    AsTyped,
    Checked(Check),
    /// Numbers get a decimal point, if the column is one of numbers.
    MayBeNumbers,
}

impl Rule {
    pub fn of(key: &FactKey, settings: &Settings) -> Self {
        let fact = settings.fact(key.kind.as_str());
        let is_text =
            fact.markup || WORDS.contains(&key.kind.as_str()) || settings.data.text.contains(&key.kind);
        match fact.check {
            Some(check) if key.part == PartName::VALUE => Self::Checked(check),
            // Whoever gives a value for one language has written it for that language.
            _ if is_text || key.language.is_some() => Self::AsTyped,
            _ => Self::MayBeNumbers,
        }
    }
}

impl Row<'_> {
    /// `text`, which is the cell or the number in it, as a plain decimal. It is an error if that is ambiguous.
    fn plain(&mut self, position: usize, text: &str, column: Evidence) -> Result<Option<Text>, Diagnostic> {
        let reading = match self.record.form(position) {
            Form::Text => number::read(text),
            Form::Number | Form::Formatted(_) => Reading::Whole(self.record.cell(position).into()),
            Form::Date => Reading::NoNumber,
        };
        let (with_point, with_comma) = match reading {
            Reading::NoNumber => return Ok(None),
            Reading::Whole(number) | Reading::Only(_, number) => return Ok(Some(number)),
            Reading::Ambiguous { with_point, with_comma } => (with_point, with_comma),
        };
        match self.context.conventions.decimal_mark(text, column) {
            Some(DecimalMark::Point) => Ok(Some(with_point)),
            Some(DecimalMark::Comma) => Ok(Some(with_comma)),
            None => {
                let short =
                    |number: &str| number.parse().map_or(number.to_owned(), |it: Money| it.to_string());
                let (with_point, with_comma) = (short(&with_point), short(&with_comma));
                Err(Diagnostic::error(
                    "ambiguous-number",
                    format!(
                        "{} may be {with_point} or {with_comma}, and its column does not tell",
                        quoted(text)
                    ),
                    format!(
                        "under [data] in galley.toml, set `decimal = \".\"` for {with_point} or `decimal = \",\"` for {with_comma}"
                    ),
                ))
            }
        }
    }

    fn exact(&mut self, position: usize, text: &str, expected: &str) -> Option<Decimal> {
        match self.plain(position, text, self.context.conventions.column(position)) {
            Ok(Some(number)) => match Decimal::from_str_exact(&number) {
                Ok(number) => Some(number.normalize()),
                Err(_) => self.reject(position, "a number of at most 28 digits"),
            },
            Ok(None) => self.reject(position, expected),
            Err(problem) => {
                self.report(Some(position), problem);
                None
            }
        }
    }

    pub fn decimal(&mut self, column: Column) -> Option<Decimal> {
        let position = self.filled(column)?;
        self.exact(position, self.record.cell(position), "a number")
    }

    pub fn whole(&mut self, column: Column) -> Option<u32> {
        let (position, number) = (self.filled(column)?, self.decimal(column)?);
        let whole = u32::try_from(number).ok().filter(|_| number.is_integer());
        whole.or_else(|| self.reject(position, "a whole number, 0 or more"))
    }

    /// Without a currency, whatever sign stands beside the number is passed over.
    pub fn amount(&mut self, column: Column, currency: Option<&Currency>) -> Option<Money> {
        let position = self.filled(column)?;
        let (number, signs) = amount::split(self.record.cell(position));
        if signs.iter().any(|sign| sign.contains(['-', '−', '(', ')']))
            && *self.record.form(position) != Form::Date
        {
            return self.reject(position, "an amount that is not negative");
        }
        if let Some(currency) = currency.filter(|it| !signs.iter().all(|sign| amount::fits(sign, it))) {
            return self.reject(position, &format!("an amount in {currency}, such as `12.50`"));
        }
        let amount =
            self.exact(position, number, "an amount such as `12.50` (for no price, leave the row out)");
        amount.map(Money::new)
    }

    pub fn date(&mut self, column: Column) -> Option<Date> {
        let position = self.filled(column)?;
        let text = self.record.cell(position);
        match (date::read(text), self.context.conventions.date_order()) {
            (date::Reading::Certain(date) | date::Reading::Only(_, date), _)
            | (date::Reading::Ambiguous { day_first: date, .. }, Some(DateOrder::DayFirst))
            | (date::Reading::Ambiguous { month_first: date, .. }, Some(DateOrder::MonthFirst)) => Some(date),
            (date::Reading::Ambiguous { day_first, month_first }, None) => {
                let message = format!("{} may be {day_first} or {month_first}", quoted(text));
                let remedy =
                    "under [data] in galley.toml, set `dates = \"day-first\"` or `dates = \"month-first\"`";
                self.report(Some(position), Diagnostic::error("ambiguous-date", message, remedy));
                None
            }
            // Counted from 1900 or from 1904, which the number does not tell.
            (date::Reading::NoDate, _) if text.len() == 5 && is_digits(text) => {
                self.reject(position, "a date, not a spreadsheet's day number (format the column as dates)")
            }
            (date::Reading::NoDate, _) => self.reject(position, "a date such as `2027-01-31`"),
        }
    }

    /// The value of a fact or of a package column, in a column that has this evidence.
    pub fn value(&mut self, position: usize, rule: Rule, column: Evidence) -> Option<Text> {
        let text = match self.record.form(position) {
            Form::Formatted(displayed) if displayed.has_meaning => {
                return self.by_rule(position, &displayed.text, rule);
            }
            _ => Some(self.record.cell(position)).filter(|text| !text.is_empty())?,
        };
        match rule {
            Rule::MayBeNumbers if self.context.sheet.is_exact() => Some(text.into()),
            Rule::MayBeNumbers if number::is_rounded_code(text) => {
                self.report(Some(position), damaged(text, "rounded it").with_severity(Severity::Warning));
                Some(text.into())
            }
            Rule::MayBeNumbers if column.is_numeric() => self.number_or_text(position, column),
            _ => self.by_rule(position, text, rule),
        }
    }

    fn by_rule(&mut self, position: usize, text: &str, rule: Rule) -> Option<Text> {
        let Rule::Checked(kind) = rule else { return Some(text.into()) };
        check::verify(kind, text).map_err(|problem| self.report(Some(position), problem)).ok()
    }

    pub fn number_or_text(&mut self, position: usize, column: Evidence) -> Option<Text> {
        let text = self.record.cell(position);
        if self.context.sheet.is_exact() {
            return Some(text.into());
        }
        let plain = self.plain(position, text, column).map_err(|mut problem| {
            if self.context.header.position(Column::Per) != Some(position) {
                problem.remedy.push_str("; if these are not numbers, list their type in `text` there");
            }
            self.report(Some(position), problem);
        });
        Some(plain.ok()?.unwrap_or_else(|| text.into()))
    }
}
