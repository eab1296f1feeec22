//! Says which price lists are nobody else's business.

use std::collections::BTreeSet;

use galley_model::{PriceList, Settings};
use galley_store::Transaction;

use crate::Result;

/// The store's note of all lists that customers have ever named, one in a line. It exists once there has been a customer.
const NOTE: &str = "customers-lists";

/// The lists that no edition names, if there are customers. Without any, it is those that customers once named.
pub fn private_lists(store: &Transaction, settings: &Settings) -> Result<BTreeSet<PriceList>> {
    let (customers, mut lists) = (store.customers()?, ever_named(store)?);
    if !customers.is_empty() {
        lists.extend(store.price_lists()?);
    }
    lists.extend(customers.into_iter().flat_map(|customer| customer.price_lists));
    Ok(&lists - &public_lists(settings))
}

/// The lists that editions name.
pub fn public_lists(settings: &Settings) -> BTreeSet<PriceList> {
    let editions = settings.publications.values().flat_map(|it| it.editions(&settings.languages, &[]));
    editions.flat_map(|edition| Vec::from_iter(edition.named_lists().cloned())).collect()
}

/// Whether the project has customers, or once had.
pub fn knows_customers(store: &Transaction) -> Result<bool> {
    Ok(store.note(NOTE)?.is_some() || !store.customers()?.is_empty())
}

pub(crate) fn ever_named(store: &Transaction) -> Result<BTreeSet<PriceList>> {
    Ok(store.note(NOTE)?.unwrap_or_default().lines().map(PriceList::from).collect())
}

/// Notes the lists of the present customers, so that they stay private when their customers have gone.
pub(crate) fn remember(store: &Transaction) -> Result<()> {
    let customers = store.customers()?;
    if customers.is_empty() {
        return Ok(());
    }
    let mut lists = ever_named(store)?;
    lists.extend(customers.into_iter().flat_map(|customer| customer.price_lists));
    store.set_note(NOTE, &Vec::from_iter(lists.iter().map(PriceList::as_str)).join("\n"))
}
