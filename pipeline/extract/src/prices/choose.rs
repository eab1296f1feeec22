//! Which of a SKU's prices hold for an edition on a day.

use std::collections::BTreeSet;

use galley_model::settings::Edition;
use galley_model::{Date, Decimal, Diagnostic, Diagnostics, Price, PriceList, Sku, Text};
use galley_store::Transaction;

/// Fills `chosen` with the valid prices of the first list that has any, by quantity. False when two disagree.
pub fn lines<'a>(prices: &'a [Price], lists: &[PriceList], date: Date, chosen: &mut Vec<&'a Price>) -> bool {
    chosen.clear();
    for list in lists.iter().map(Some).chain([None]) {
        chosen.extend(prices.iter().filter(|price| list_of(price) == list && is_valid(price, date)));
        if !chosen.is_empty() {
            break;
        }
    }
    chosen.sort_by_key(|price| (quantity(price), price.amount));
    chosen.dedup_by(|a, b| offer(a) == offer(b));
    chosen.windows(2).all(|pair| quantity(pair[0]) != quantity(pair[1]))
}

/// An error for each pair of rows behind the clashes of these SKUs.
pub fn describe_clashes(
    store: &Transaction,
    edition: &Edition,
    date: Date,
    skus: &BTreeSet<Sku>,
) -> Result<Diagnostics, Diagnostic> {
    let mut problems = Diagnostics::default();
    let Some(currency) = edition.currency.as_ref().filter(|_| !skus.is_empty()) else { return Ok(problems) };
    let mut rows = store.price_origins(currency, skus)?;
    rows.retain(|(_, price)| is_valid(price, date));
    rows.sort_by(|a, b| {
        (&a.1.sku, list_of(&a.1), quantity(&a.1)).cmp(&(&b.1.sku, list_of(&b.1), quantity(&b.1)))
    });
    for pair in rows.windows(2) {
        let [(first_place, first), (place, price)] = pair else { continue };
        let is_same_key =
            (&first.sku, list_of(first), quantity(first)) == (&price.sku, list_of(price), quantity(price));
        if is_same_key && offer(first) != offer(price) {
            let message = format!(
                "{} has two {currency} prices on {date}: {} here, and {} at {first_place}",
                price.sku, price.amount, first.amount
            );
            let remedy = "end one with `valid_to` on the day before the other starts, or remove it";
            problems.push(Diagnostic::error("price-clash", message, remedy).at(place.clone()));
        }
    }
    Ok(problems)
}

fn is_valid(price: &Price, date: Date) -> bool {
    let holds = |terms: &galley_model::PriceTerms| {
        terms.valid_from.is_none_or(|from| from <= date) && terms.valid_to.is_none_or(|to| date <= to)
    };
    price.terms.as_deref().is_none_or(holds)
}

fn list_of(price: &Price) -> Option<&PriceList> {
    price.terms.as_ref()?.list.as_ref()
}

/// A price without a least quantity is the one for a single unit.
fn quantity(price: &Price) -> Decimal {
    price.terms.as_ref().and_then(|terms| terms.min_quantity).unwrap_or(Decimal::ONE)
}

fn offer(price: &Price) -> (Decimal, galley_model::Money, Option<&Text>) {
    (quantity(price), price.amount, price.terms.as_ref().and_then(|terms| terms.per.as_ref()))
}
