//! Prices as an edition prints them.

mod currencies;
mod placement;

use galley_model::settings::{Edition, FILE_NAME};
use galley_model::{Currency, Diagnostic, Money, Place};
use icu_locale::{Locale, LocaleExpander};

use crate::number::{NumberFormat, is_negative};

const AMOUNT: &str = "{amount}";
const SYMBOL: &str = "{symbol}";

/// Writes one edition's prices. No amount is ever rounded, and no price can break over lines.
#[derive(Clone, Debug)]
pub struct PriceFormat {
    numbers: NumberFormat,
    minor_units: u32,
    /// The decimals of a whole amount. One with a fraction has at least `minor_units`.
    usual_decimals: u32,
    before: String,
    after: String,
}

impl PriceFormat {
    pub fn new(edition: &Edition, currency: &Currency) -> Result<Self, Diagnostic> {
        let locale = locale_of(edition);
        let (language, region) = (edition.language.primary(), region_of(&locale));
        let numbers = money_separators(locale, language, &region);
        let market = edition.country.as_ref().map_or(region.as_str(), |country| country.as_str());
        let symbol =
            edition.symbol.as_deref().unwrap_or_else(|| currencies::sign(currency, language, market));
        let usual = || placement::pattern(language, &region, numbers.point, symbol);
        let pattern = edition.pattern.as_deref().unwrap_or_else(usual);
        let place = Place { field: Some(format!("editions.{}", edition.name)), ..Place::file(FILE_NAME) };
        let [before, after] = split_pattern(pattern)
            .and_then(|sides| check_sign(&sides, symbol, currency).map(|()| sides))
            .map_err(|problem| problem.at(place))?
            .map(|side| side.replace(SYMBOL, symbol));
        Ok(Self {
            numbers,
            minor_units: currency.minor_units(),
            usual_decimals: currency.usual_decimals(),
            before: unbreakable(before.trim_start()),
            after: unbreakable(after.trim_end()),
        })
    }

    /// Appends the printed text, such as `1.234,50 €`.
    pub fn write(&self, money: Money, text: &mut String) {
        let minus = if is_negative(money.decimal()) { self.numbers.minus.as_str() } else { "" };
        // The minus goes before the sign in `-$5.00`, but after it in `CHF -5.00`.
        let lead: [&str; 2] = if self.before.ends_with(char::is_whitespace) {
            [&self.before, minus]
        } else {
            [minus, &self.before]
        };
        text.extend(lead);
        let decimals = if money.significant_decimals() == 0 { self.usual_decimals } else { self.minor_units };
        self.numbers.write_magnitude(money.decimal(), decimals, |c| text.push(c));
        text.push_str(&self.after);
    }

    /// Appends the form for machines, such as `1234.50`.
    pub fn write_amount(&self, money: Money, text: &mut String) {
        static PLAIN: NumberFormat = NumberFormat::PLAIN;
        if is_negative(money.decimal()) {
            text.push('-');
        }
        PLAIN.write_magnitude(money.decimal(), self.minor_units, |c| text.push(c));
    }

    /// Whether the amount has more decimals than the currency. All of them print.
    pub fn has_excess_decimals(&self, money: Money) -> bool {
        money.significant_decimals() > self.minor_units
    }
}

/// The edition's language as written in its country, unless the tag names a region itself.
fn locale_of(edition: &Edition) -> Locale {
    let mut locale = crate::icu_locale(&edition.language);
    locale.id.region = locale.id.region.or_else(|| edition.country.as_ref()?.as_str().parse().ok());
    locale
}

/// The locale's region, or else the one where its language is most spoken.
fn region_of(locale: &Locale) -> String {
    let mut id = locale.id.clone();
    LocaleExpander::new_common().maximize(&mut id);
    id.region.map(|region| region.to_string()).unwrap_or_default()
}

/// Returns the number format for money, which in two locales has other separators than plain numbers.
fn money_separators(locale: Locale, language: &str, region: &str) -> NumberFormat {
    let mut numbers = NumberFormat::of_locale(locale);
    match (language, region) {
        ("fr", "CH") => numbers.point = '.',
        ("de", "AT") => numbers.separator = '.',
        _ => {}
    }
    numbers
}

/// Splits a price pattern into the text before the amount and the text after it.
fn split_pattern(pattern: &str) -> Result<[&str; 2], Diagnostic> {
    let invalid = |fault: &str| {
        Diagnostic::error(
            "invalid-price-pattern",
            format!("the price pattern `{pattern}` {fault}"),
            "write `{amount}` once, and `{symbol}` where the sign goes, as in `{amount} {symbol}`",
        )
    };
    let (before, after) = pattern.split_once(AMOUNT).ok_or_else(|| invalid("has no `{amount}`"))?;
    if [before, after].iter().any(|side| side.replace(SYMBOL, "").contains(['{', '}'])) {
        return Err(invalid("has a second `{amount}` or an unknown placeholder"));
    }
    if before.ends_with(|c: char| c.is_ascii_digit()) || after.starts_with(|c: char| c.is_ascii_digit()) {
        return Err(invalid("has a digit that would read as part of the amount"));
    }
    Ok([before, after])
}

/// Refuses a sign of another currency, as an edition that was copied from another may have kept.
fn check_sign(sides: &[&str; 2], symbol: &str, currency: &Currency) -> Result<(), Diagnostic> {
    let printed = sides.join(" ").replace(SYMBOL, symbol);
    match printed.split_whitespace().find(|word| currencies::belongs_to_another(word, currency)) {
        None => Ok(()),
        Some(sign) => Err(Diagnostic::error(
            "misleading-price-symbol",
            format!("prices in {currency} would print with `{sign}`, which stands for another currency"),
            "correct the edition's `currency`, `symbol` or `pattern`",
        )),
    }
}

fn unbreakable(text: &str) -> String {
    text.replace([' ', '\t', '\n', '\r'], "\u{a0}").replace('\u{2009}', "\u{202f}")
}
