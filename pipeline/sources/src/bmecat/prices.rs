//! `PRODUCT_PRICE_DETAILS` as prices.

use galley_model::{Currency, Decimal, Diagnostic, InvalidValue, Money, PriceList, PriceTerms, Text};

use super::codes;
use super::document::Document;
use super::stream::Element;
use super::survey::Survey;
use crate::Result;
use crate::problems::Problems;

/// A price without its SKU and quantity, which an update leaves to the product's order details.
pub struct Quote {
    pub line: u32,
    pub currency: Currency,
    pub amount: Money,
    /// `per` holds the price's own unit, if it has one.
    terms: PriceTerms,
}

impl Quote {
    pub fn terms(&self, price_quantity: Option<Decimal>) -> PriceTerms {
        let per = match (price_quantity, &self.terms.per) {
            (Some(quantity), Some(unit)) => Some(format!("{quantity} {unit}").into()),
            (Some(quantity), None) => Some(quantity.to_string().into()),
            (None, unit) => unit.clone(),
        };
        PriceTerms { per, ..self.terms.clone() }
    }
}

/// None for a price on request.
pub fn kind(price: &Element) -> Option<Text> {
    let kind = Text::from(price.attribute("price_type").unwrap_or("net_list")).to_ascii_lowercase();
    (kind != "on_request").then_some(kind)
}

pub fn territories(price: &Element) -> impl Iterator<Item = &str> {
    let areas = price.all("AREA_REFS").flat_map(|areas| areas.all("AREA_IDREF"));
    price.all("TERRITORY").chain(areas).map(|territory| territory.text.as_str())
}

pub fn quotes(
    product: &Element,
    document: &Document,
    survey: &Survey,
    problems: &mut Problems,
) -> Vec<Quote> {
    let mut quotes = Vec::new();
    for details in product.all("PRODUCT_PRICE_DETAILS") {
        for price in details.all("PRODUCT_PRICE") {
            let Some(kind) = kind(price) else { continue };
            for list in lists(price, &kind, survey) {
                match quote(price, details, list, document) {
                    Ok(quote) => quotes.push(quote),
                    Err(problem) => problems.push(problem),
                }
            }
        }
    }
    quotes
}

fn lists(price: &Element, kind: &str, survey: &Survey) -> Vec<Option<PriceList>> {
    if survey.is_regional && territories(price).next().is_some() {
        return territories(price).map(|region| Some(PriceList::new(format!("{kind}-{region}")))).collect();
    }
    vec![(Some(kind) != survey.default_price_type()).then(|| kind.into())]
}

fn quote(price: &Element, details: &Element, list: Option<PriceList>, document: &Document) -> Result<Quote> {
    let currency = price.child("PRICE_CURRENCY").or(document.defaults.child("CURRENCY"));
    let currency = currency.ok_or_else(|| document.missing(price, "PRICE_CURRENCY"))?;
    let currency = (currency.text.parse())
        .map_err(|invalid: InvalidValue| document.invalid(currency, &invalid.expected, &currency.text))?;
    let date = |name| {
        Ok::<_, Diagnostic>(document.date(details, name)?.or(document.date(&document.defaults, name)?))
    };
    let unit = price.child("PRICE_BASE").and_then(|base| base.value("PRICE_UNIT"));
    let terms = PriceTerms {
        list,
        per: unit.map(|unit| codes::unit(unit).into()),
        min_quantity: document
            .number(price, "LOWER_BOUND")?
            .filter(|it| !it.is_zero() && *it != Decimal::ONE),
        valid_from: date("VALID_START_DATE")?,
        valid_to: date("VALID_END_DATE")?,
        ..PriceTerms::default()
    };
    if let Some((from, to)) = terms.valid_from.zip(terms.valid_to).filter(|(from, to)| from > to) {
        return Err(document.invalid(details, &format!("an end on or after {from}"), &to.to_string()));
    }
    Ok(Quote { line: price.line, currency, amount: amount(price, document)?, terms })
}

fn amount(price: &Element, document: &Document) -> Result<Money> {
    let Some(amount) = document.number(price, "PRICE_AMOUNT")? else {
        let message = "the price has a formula or nothing for an amount, so it is not loaded";
        let remedy = "give the product a price in a `prices` file, or it prints as on request";
        return Err(Diagnostic::warning("bmecat-no-amount", message, remedy).at(document.place(price)));
    };
    let factor =
        document.number(price, "PRICE_FACTOR")?.or(document.number(&document.defaults, "PRICE_FACTOR")?);
    let factor = factor.unwrap_or(Decimal::ONE);
    // Multiplying two decimals would round a long result without a word.
    let digits = amount.mantissa().checked_mul(factor.mantissa()).filter(|_| !factor.is_zero());
    let product =
        digits.and_then(|it| Decimal::try_from_i128_with_scale(it, amount.scale() + factor.scale()).ok());
    let expected = "a `PRICE_FACTOR` above zero, and an amount of at most 28 digits";
    product.map(Money::new).ok_or_else(|| document.invalid(price, expected, &format!("{amount} × {factor}")))
}
