//! Stops a load in which a customer loses a whole agreement. Nothing on their pages would show that: they would just get
//! the edition's products or prices.

use std::collections::BTreeSet;

use galley_model::{Customer, CustomerId, Diagnostic, PriceList};
use galley_store::Transaction;

use crate::{Result, private};

/// How many customers are reported. An export that failed concerns them all.
const MOST_REPORTED: usize = 10;

/// Who has which kinds of agreement, before or after a load.
#[derive(Default)]
pub struct Agreements {
    customers: Vec<Customer>,
    with_assortment: BTreeSet<CustomerId>,
    with_filter: BTreeSet<CustomerId>,
    lists_with_rules: BTreeSet<PriceList>,
}

impl Agreements {
    /// Reads them before a load, and notes the customers' lists as private, since the load may remove their customers.
    pub fn before_load(store: &Transaction) -> Result<Self> {
        private::remember(store)?;
        Self::read(store)
    }

    fn read(store: &Transaction) -> Result<Self> {
        let customers = store.customers()?;
        if customers.is_empty() {
            return Ok(Self::default());
        }
        Ok(Self {
            with_assortment: store.assortments()?.into_iter().map(|(id, _)| id).collect(),
            with_filter: customers.iter().filter(|it| it.only.is_some()).map(|it| it.id.clone()).collect(),
            lists_with_rules: store.discounts()?.into_iter().map(|rule| rule.list).collect(),
            customers,
        })
    }

    /// Reports the customers who had an agreement, and have none of its kind in the store as it is now.
    pub fn losses(&self, store: &Transaction) -> Result<Vec<Diagnostic>> {
        let now = if self.customers.is_empty() { Self::default() } else { Self::read(store)? };
        let losses = now.customers.iter().filter_map(|customer| {
            let message =
                format!("for the customer `{}`: this load would {}", customer.id, self.loss(&now, customer)?);
            let remedy = "check that the export is whole; if this is meant, run `galley load --allow-shrink`";
            Some(Diagnostic::error("table-shrinks", message, remedy).at(customer.origin.clone()))
        });
        Ok(losses.take(MOST_REPORTED).collect())
    }

    fn loss(&self, now: &Self, Customer { id, price_lists, .. }: &Customer) -> Option<String> {
        let has_assortment = now.with_assortment.contains(id);
        if self.with_assortment.contains(id) && !has_assortment {
            return Some("remove all their rows of `assortments`, and so widen their range".into());
        }
        if self.with_filter.contains(id) && !now.with_filter.contains(id) && !has_assortment {
            return Some("empty their `only`, and so give them the whole edition".into());
        }
        let is_emptied = |list: &&PriceList| {
            self.lists_with_rules.contains(*list) && !now.lists_with_rules.contains(*list)
        };
        price_lists.iter().find(is_emptied).map(|list| format!("remove all discounts of their list `{list}`"))
    }
}
