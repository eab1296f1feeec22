//! Finds agreed prices and discounts that reach no catalog, although they seem to be meant for a customer.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Currency, Customer, Diagnostic, Place, Price, PriceList, Settings, closest};
use galley_store::Transaction;

use crate::{Result, private, public_lists};

/// How many lists are reported for each kind of slip. Any others come up once those are corrected.
const MOST_REPORTED: usize = 10;

/// Warns of lists that nobody names by a slip, and of prices in a currency that their list's customers do not have.
pub fn unused_agreements(
    store: &Transaction,
    settings: &Settings,
    customers: &[Customer],
) -> Result<Vec<Diagnostic>> {
    let (rules, given, currencies) = (store.discounts()?, store.price_lists()?, store.currencies()?);
    let mut shared = public_lists(settings);
    shared.extend(rules.iter().filter_map(|rule| rule.from.clone()));
    let mut users = BTreeMap::<&str, Vec<&Customer>>::new();
    for customer in customers {
        customer.price_lists.iter().for_each(|list| users.entry(list.as_str()).or_default().push(customer));
    }

    let first_rules = BTreeMap::from_iter(rules.iter().rev().map(|rule| (&rule.list, &rule.origin)));
    let (all, former) =
        (BTreeSet::from_iter(given.iter().chain(first_rules.keys().copied())), private::ever_named(store)?);
    let unnamed =
        all.into_iter().filter(|list| !shared.contains(*list) && !users.contains_key(list.as_str()));
    let slips = unnamed.filter_map(|list| {
        let slip =
            own_list(list, customers).or_else(|| misspelt(list, &users).filter(|_| !former.contains(list)));
        Some((list, slip?))
    });
    let mut problems = Vec::new();
    for (list, problem) in slips.take(MOST_REPORTED) {
        let mut place = first_rules.get(list).map(|place| (*place).clone());
        for currency in &currencies {
            if place.is_none() {
                let first = store.prices(currency)?.into_iter().find(|price| price.list() == Some(list));
                place = first.map(|price| place_of(&price, currency, store)).transpose()?;
            }
        }
        problems.push(problem.at(place.unwrap_or_default()));
    }

    let own = Vec::from_iter(given.iter().filter(|list| !shared.contains(*list)));
    for currency in currencies.iter().filter(|_| currencies.len() > 1) {
        let pays_in_it = |customer: &&Customer| {
            customer
                .edition_in(settings, &currencies)
                .is_ok_and(|(_, it)| it.currency.as_ref() == Some(currency))
        };
        let foreign = own.iter().filter_map(|list| {
            let users = users.get(list.as_str()).filter(|users| !users.iter().any(pays_in_it))?;
            Some((*list, *users.first()?))
        });
        problems.extend(in_other_currency(foreign.collect(), currency, store)?);
    }
    Ok(problems)
}

/// The warning for a list that has the id of a customer, who does not name it.
fn own_list(list: &PriceList, customers: &[Customer]) -> Option<Diagnostic> {
    let Customer { id, origin, .. } = customers.iter().find(|it| it.id.as_str() == list.as_str())?;
    let message = format!(
        "for the customer `{id}`: the list `{list}` has their id, but is not among their `price_lists`"
    );
    Some(Diagnostic::warning("unused-agreement", message, format!("name it at {origin}, or remove its rows")))
}

/// The warning for a list whose name is nearly that of a customer's list.
fn misspelt(list: &PriceList, users: &BTreeMap<&str, Vec<&Customer>>) -> Option<Diagnostic> {
    let meant = closest(list.as_str(), users.keys().copied())?;
    let id = &users.get(meant)?.first()?.id;
    let message =
        format!("for the customer `{id}`: nobody has the list `{list}`, whose name is nearly that of theirs");
    let remedy = format!("write `{meant}`, give the list to a customer, or remove its rows");
    Some(Diagnostic::warning("unused-agreement", message, remedy))
}

/// Warns of the first price in `currency` of each of the `lists`, none of whose customers pays in it.
fn in_other_currency(
    mut lists: BTreeMap<&PriceList, &Customer>,
    currency: &Currency,
    store: &Transaction,
) -> Result<Vec<Diagnostic>> {
    let prices = if lists.is_empty() { Vec::new() } else { store.prices(currency)? };
    let firsts = prices.iter().filter_map(|price| Some((price, lists.remove(price.list()?)?)));
    let warnings = firsts.take(MOST_REPORTED).map(|(price, Customer { id, edition, .. })| {
        let message = format!(
            "for the customer `{id}`: their price of {} is in {currency}, which the edition `{edition}` does not print",
            price.sku
        );
        let remedy = "give the price in the currency of their edition, or remove the row";
        Ok(Diagnostic::warning("unused-agreement", message, remedy).at(place_of(price, currency, store)?))
    });
    warnings.collect()
}

fn place_of(price: &Price, currency: &Currency, store: &Transaction) -> Result<Place> {
    let origins = store.price_origins(currency, &BTreeSet::from([price.sku.clone()]))?;
    Ok(origins.into_iter().find(|(_, row)| row == price).map(|(place, _)| place).unwrap_or_default())
}
