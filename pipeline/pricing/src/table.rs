//! The given and the derived prices as one table, for every day and country.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Country, Currency, ItemId, Price, PriceList, Settings, Sku, Territory, limits};
use galley_store::{Scope, Transaction};
use rustc_hash::FxHashMap;

use crate::{Discounts, Offered, Result, private_lists, public_lists};

/// Reads the prices that a query may see.
pub struct PriceTable {
    /// The lists whose given prices are left out.
    hidden: BTreeSet<PriceList>,
    /// The lists whose derived prices are put in.
    derived: BTreeSet<PriceList>,
    discounts: Discounts,
    products: FxHashMap<Sku, ItemId>,
    parents: FxHashMap<ItemId, ItemId>,
}

impl PriceTable {
    /// Makes the table of the given prices that are not private, with the derived prices of the lists that editions
    /// name. It also has all prices of the lists in `named`.
    pub fn new(store: &Transaction, settings: &Settings, named: &BTreeSet<PriceList>) -> Result<Self> {
        Self::of_lists(store, &private_lists(store, settings)? - named, &public_lists(settings) | named)
    }

    /// Makes the table of the given prices except those of the `hidden` lists, with the prices of the `derived` ones.
    pub fn of_lists(
        store: &Transaction,
        hidden: BTreeSet<PriceList>,
        derived: BTreeSet<PriceList>,
    ) -> Result<Self> {
        let discounts = Discounts::read(store, &derived)?;
        let (mut products, mut parents) = (FxHashMap::default(), FxHashMap::default());
        if !discounts.is_empty() {
            products.extend(store.packages(Scope::All)?.into_iter().map(|it| (it.sku, it.item)));
            parents.extend(store.items(Scope::All)?.into_iter().filter_map(|it| Some((it.id, it.parent?))));
        }
        Ok(Self { hidden, derived, discounts, products, parents })
    }

    /// Returns a currency's prices, sorted by SKU.
    pub fn all(&self, store: &Transaction, currency: &Currency) -> Result<Vec<Price>> {
        let mut given = store.prices(currency)?;
        if self.discounts.is_empty() {
            given.retain(|price| self.shows(price));
            return Ok(given);
        }
        let mut all = Vec::with_capacity(given.len());
        self.each(&given, currency, &mut |price| {
            all.push(price.clone());
            Ok(())
        })?;
        Ok(all)
    }

    /// Visits the table's prices for the SKUs of `given`, which has all of each SKU's given prices together.
    pub fn each(
        &self,
        given: &[Price],
        currency: &Currency,
        visit: &mut dyn FnMut(&Price) -> Result<()>,
    ) -> Result<()> {
        for own in given.chunk_by(|a, b| a.sku == b.sku) {
            let derived = self.derive(own, currency)?;
            own.iter().filter(|price| self.shows(price)).chain(&derived).try_for_each(&mut *visit)?;
        }
        Ok(())
    }

    fn shows(&self, given: &Price) -> bool {
        given.list().is_none_or(|list| !self.hidden.contains(list))
    }

    /// Derives one SKU's prices. A country gets prices of its own in each list where they differ from the usual ones.
    fn derive(&self, given: &[Price], currency: &Currency) -> Result<Vec<Price>> {
        let sku = &given[0].sku;
        let ancestry = std::iter::successors(self.products.get(sku), |item| self.parents.get(*item));
        let items = Vec::from_iter(ancestry.take(limits::OUTLINE_DEPTH + 1));
        if items.is_empty() {
            return Ok(Vec::new());
        }
        let in_country = |country: &str| -> Result<BTreeMap<PriceList, Vec<Price>>> {
            let mut by_list = BTreeMap::<_, Vec<_>>::new();
            for made in self.discounts.derive(Offered { sku, items: &items, given, currency, country })? {
                if made.is_agreed() && self.derived.contains(&made.rule.list) {
                    by_list.entry(made.rule.list.clone()).or_default().push(made.price);
                }
            }
            Ok(by_list)
        };
        let (usual, mut local) = (in_country("")?, Vec::<(Vec<Price>, Vec<Country>)>::new());
        let territories = given.iter().filter_map(Price::territory);
        for code in BTreeSet::from_iter(territories.flat_map(Territory::countries)) {
            for (list, mut prices) in
                in_country(code)?.into_iter().filter(|(list, it)| usual.get(list) != Some(it))
            {
                // A country's prices replace all others of the list, so the given ones have to be among them.
                let own = given.iter().filter(|price| price.list() == Some(&list));
                if own
                    .clone()
                    .all(|price| price.territory().is_none_or(|it| it.countries().all(|other| other != code)))
                {
                    prices.extend(own.filter(|price| price.territory().is_none()).cloned());
                }
                match local.iter_mut().find(|(known, _)| *known == prices) {
                    Some((_, countries)) => countries.extend(code.parse::<Country>()),
                    None => local.push((prices, Vec::from_iter(code.parse::<Country>()))),
                }
            }
        }
        for (prices, countries) in &mut local {
            let terms = prices.iter_mut().filter_map(|price| price.terms.as_mut());
            terms.for_each(|terms| terms.territory = Territory::new(countries.iter().cloned()));
        }
        Ok(usual.into_values().chain(local.into_iter().map(|(prices, _)| prices)).flatten().collect())
    }
}
