//! Reads the prices that a statement's conditions ask for, so that no others are read or derived.

use std::collections::BTreeSet;

use galley_model::{Currency, Price, PriceBasis, PriceList, Settings, Sku};
use galley_pricing::{PriceTable, private_lists, public_lists};
use galley_store::Transaction;

use crate::filter::{Filter, Test};
use crate::{Result, Value};

/// The values that can pass a filter in three columns of `prices`. `None` stands for any value, and an empty text for
/// NULL.
#[derive(Clone, PartialEq)]
pub struct WantedPrices {
    skus: Option<BTreeSet<String>>,
    currencies: Option<BTreeSet<String>>,
    lists: Option<BTreeSet<String>>,
}

impl WantedPrices {
    pub const NONE: Self =
        Self { skus: Some(BTreeSet::new()), currencies: Some(BTreeSet::new()), lists: Some(BTreeSet::new()) };

    /// `filter` is on a table with the columns `Price::COLUMNS`.
    pub fn of(filter: &Filter) -> Self {
        let of_column = |name| passing(filter, Price::COLUMNS.iter().position(|it| *it == name)?);
        Self { skus: of_column("sku"), currencies: of_column("currency"), lists: of_column("list") }
    }

    /// Returns a wish for at least the prices of both.
    pub fn with(&self, other: &Self) -> Self {
        let both =
            |a: &Option<BTreeSet<String>>, b: &Option<BTreeSet<String>>| Some(a.as_ref()? | b.as_ref()?);
        Self {
            skus: both(&self.skus, &other.skus),
            currencies: both(&self.currencies, &other.currencies),
            lists: both(&self.lists, &other.lists),
        }
    }

    /// Visits the cells of each wanted price. Customers' lists are left out unless `has_private` is set.
    pub fn scan(
        &self,
        store: &Transaction,
        settings: &Settings,
        has_private: bool,
        visit: &mut dyn FnMut(&[&str]) -> Result<()>,
    ) -> Result<()> {
        let passes = |values: &Option<BTreeSet<String>>, value: &str| {
            values.as_ref().is_none_or(|it| it.contains(value))
        };
        let mut currencies = store.currencies()?;
        currencies.retain(|currency| passes(&self.currencies, currency.as_str()));
        let mut derived = match &self.lists {
            _ if !has_private => public_lists(settings),
            Some(lists) => lists.iter().map(|list| PriceList::from(list.as_str())).collect(),
            None => store.discounts()?.into_iter().map(|rule| rule.list).collect(),
        };
        derived.retain(|list| passes(&self.lists, list.as_str()) && !currencies.is_empty());
        let hidden = if has_private { BTreeSet::new() } else { private_lists(store, settings)? };
        let table = PriceTable::of_lists(store, hidden, derived)?;
        let skus =
            self.skus.as_ref().map(|skus| Vec::from_iter(skus.iter().map(|sku| Sku::from(sku.as_str()))));
        for currency in &currencies {
            let given = match &skus {
                Some(skus) => store.prices_of(currency, skus.iter())?,
                None => store.prices(currency)?,
            };
            table.each(&given, currency, &mut |price| {
                let is_wanted = passes(&self.lists, price.list().map_or("", PriceList::as_str));
                if is_wanted { visit_cells(price, currency, visit) } else { Ok(()) }
            })?;
        }
        Ok(())
    }
}

/// The only texts with which a text column can pass the filter, if the filter names them.
fn passing(filter: &Filter, column: usize) -> Option<BTreeSet<String>> {
    match filter {
        Filter::All(filters) => filters.iter().filter_map(|it| passing(it, column)).reduce(|a, b| &a & &b),
        Filter::Any(filters) if filters.is_empty() => None,
        Filter::Any(filters) => {
            let each = filters.iter().map(|it| passing(it, column)).collect::<Option<Vec<_>>>()?;
            Some(each.into_iter().flatten().collect())
        }
        Filter::Test(at, Test::Null) if *at == column => Some(BTreeSet::from([String::new()])),
        Filter::Test(at, Test::In(values)) if *at == column => {
            let text = |value: &Value| {
                matches!(value, Value::Text(_) | Value::Integer(_)).then(|| value.text().into())
            };
            values.iter().filter(|value| **value != Value::Null).map(text).collect()
        }
        Filter::Test(..) => None,
    }
}

fn visit_cells(
    price: &Price,
    currency: &Currency,
    visit: &mut dyn FnMut(&[&str]) -> Result<()>,
) -> Result<()> {
    fn text(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    let no_terms = Default::default();
    let terms = price.terms.as_deref().unwrap_or(&no_terms);
    visit(&[
        price.sku.as_str(),
        currency.as_str(),
        &price.amount.to_string(),
        price.list().map_or("", PriceList::as_str),
        terms.per.as_deref().unwrap_or_default(),
        &text(terms.min_quantity),
        &text(terms.valid_from),
        &text(terms.valid_to),
        &text(price.territory()),
        if terms.basis == PriceBasis::Net { "" } else { terms.basis.as_str() },
        if terms.is_daily { "true" } else { "" },
    ])
}
