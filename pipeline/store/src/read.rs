//! Reads the merged tables, with people's edits, as builds do.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{
    Currency, Customer, CustomerId, Decimals, Discount, FactInfo, Fingerprint, Goods, Item, ItemId,
    OutlineRow, Package, Phrase, Price, PriceList, PublicationName, Restriction, Suppression,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edits::Layer;
use crate::pack::{self, Row};
use crate::{ChildRow, FactTable, FactTypeRow, ItemRow, Pages, Result, StoreTable, Transaction};

/// The items to which a read is limited.
#[derive(Clone, Copy, Debug)]
pub enum Scope<'a> {
    All,
    Items(&'a [ItemId]),
}

/// Fingerprints of the store's content. Each depends only on what the reads that it covers return.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fingerprints {
    /// Covers everything but stored outlines and the tables below, including the packages that prices imply.
    pub content: Fingerprint,
    pub prices: BTreeMap<Currency, Fingerprint>,
    pub discounts: Fingerprint,
    pub customers: Fingerprint,
    pub assortments: Fingerprint,
}

impl Fingerprints {
    /// Covers all that decides which prices a query sees, given the same content. Customers make lists private.
    pub fn pricing(&self) -> Fingerprint {
        Fingerprint::of(&(&self.prices, self.discounts, self.customers))
    }
}

/// The keys to read. None stands for all of them.
pub(crate) struct Keys<'a>(Option<FxHashSet<&'a str>>);

impl<'a> Keys<'a> {
    pub const ALL: Self = Self(None);

    fn of(scope: Scope<'a>) -> Self {
        match scope {
            Scope::All => Self::ALL,
            Scope::Items(items) => Self(Some(items.iter().map(ItemId::as_str).collect())),
        }
    }

    pub fn among(keys: impl Iterator<Item = &'a str>) -> Self {
        Self(Some(keys.collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_some_and(FxHashSet::is_empty)
    }

    pub fn one(key: &'a str) -> Self {
        Self(Some([key].into_iter().collect()))
    }

    pub fn contains(&self, key: &str) -> bool {
        self.0.as_ref().is_none_or(|keys| keys.contains(key))
    }
}

impl Transaction {
    /// Returns the items, sorted by id.
    pub fn items(&self, scope: Scope) -> Result<Vec<Item>> {
        self.rows_as(&StoreTable::Items, &Keys::of(scope), |row: ItemRow| row.into())
    }

    /// Returns all items as rows, sorted by id, each with its status as it was given.
    pub fn item_rows(&self) -> Result<Vec<ItemRow>> {
        self.all(&StoreTable::Items)
    }

    /// Returns the items whose `parent` is one of `parents`, sorted by id.
    pub fn children(&self, parents: &[ItemId]) -> Result<Vec<Item>> {
        let keys = Keys::of(Scope::Items(parents));
        let mut children =
            self.rows_as(&StoreTable::Children, &keys, |row: ChildRow| Item::from(row.child))?;
        children.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(children)
    }

    pub fn facts(&self, scope: Scope) -> Result<FactTable> {
        self.facts_in(Layer::Edited, scope)
    }

    pub fn facts_in(&self, layer: Layer, scope: Scope) -> Result<FactTable> {
        let keys = Keys::of(scope);
        Ok(FactTable::new(self.pages_in(layer, &StoreTable::Facts, &keys)?, |item| keys.contains(item)))
    }

    /// Returns the fact types and their parts in the order of first mention: by file name, then by column or row.
    pub fn fact_types(&self) -> Result<Vec<FactInfo>> {
        let (mut types, mut positions) = (Vec::new(), FxHashMap::default());
        for FactTypeRow { kind, part, label, decimals, is_hidden } in self.all(&StoreTable::FactTypes)? {
            let position = *positions.entry(kind.clone()).or_insert_with(|| {
                types.push(FactInfo::new(kind, label));
                types.len() - 1
            });
            let info: &mut FactInfo = &mut types[position];
            info.code_parts.extend((decimals == Some(Decimals::Codes)).then(|| part.clone()));
            info.hidden_parts.extend(is_hidden.then(|| part.clone()));
            info.parts.push(part);
        }
        Ok(types)
    }

    /// Returns the packages, sorted by item, then `seq` (file order where none is given), then SKU. A product with a
    /// price but no packages has one, whose SKU is its id.
    pub fn packages(&self, scope: Scope) -> Result<Vec<Package>> {
        self.rows_as(&StoreTable::Packages, &Keys::of(scope), |row| row)
    }

    /// Returns the currencies that have prices, sorted by code.
    pub fn currencies(&self) -> Result<Vec<Currency>> {
        Ok(self.fingerprints()?.prices.into_keys().collect())
    }

    pub fn price_lists(&self) -> Result<Vec<PriceList>> {
        self.all(&StoreTable::PriceLists)
    }

    /// Returns a currency's prices, sorted by SKU, then list, quantity and dates.
    pub fn prices(&self, currency: &Currency) -> Result<Vec<Price>> {
        self.all(&StoreTable::Prices(currency.clone()))
    }

    /// Returns the prices of a few SKUs, in the order of `prices`.
    pub fn prices_of<'a>(
        &self,
        currency: &Currency,
        skus: impl Iterator<Item = &'a galley_model::Sku>,
    ) -> Result<Vec<Price>> {
        let keys = Keys(Some(skus.map(|sku| sku.as_str()).collect()));
        self.rows_as(&StoreTable::Prices(currency.clone()), &keys, |row| row)
    }

    /// Returns the restrictions of items and then those of SKUs, each sorted by id and country.
    pub fn restrictions(&self) -> Result<Vec<Restriction>> {
        self.all(&StoreTable::Restrictions)
    }

    /// Returns the phrases, sorted by key and language.
    pub fn phrases(&self) -> Result<Vec<Phrase>> {
        self.phrases_in(Layer::Edited)
    }

    pub fn phrases_in(&self, layer: Layer) -> Result<Vec<Phrase>> {
        self.rows_in(layer, &StoreTable::Phrases, &Keys::ALL, |row| row)
    }

    /// Returns a publication's rows, sorted by file and row. People's rows come last.
    pub fn outline_rows(&self, publication: &PublicationName) -> Result<Vec<OutlineRow>> {
        self.rows_as(&StoreTable::Outline, &Keys::one(publication.as_str()), |row| row)
    }

    /// Returns a publication's rows, sorted by file and row. People's rows come last.
    pub fn suppressions(&self, publication: &PublicationName) -> Result<Vec<Suppression>> {
        self.rows_as(&StoreTable::Suppressions, &Keys::one(publication.as_str()), |row| row)
    }

    /// Returns the discounts, sorted by list, goods, quantity and first day.
    pub fn discounts(&self) -> Result<Vec<Discount>> {
        self.all(&StoreTable::Discounts)
    }

    /// Returns the discounts of some lists, in the order of `discounts`.
    pub fn discounts_of(&self, lists: &BTreeSet<PriceList>) -> Result<Vec<Discount>> {
        self.rows_as(&StoreTable::Discounts, &Keys::among(lists.iter().map(PriceList::as_str)), |row| row)
    }

    /// Returns the customers, sorted by id and publication.
    pub fn customers(&self) -> Result<Vec<Customer>> {
        self.all(&StoreTable::Customers)
    }

    /// Returns the rows of all assortments, sorted.
    pub fn assortments(&self) -> Result<Vec<(CustomerId, Goods)>> {
        self.all(&StoreTable::Assortments)
    }

    /// Returns one customer's assortment, sorted. It is empty if the customer has none.
    pub fn assortment(&self, customer: &CustomerId) -> Result<Vec<Goods>> {
        self.rows_as(&StoreTable::Assortments, &Keys::one(customer.as_str()), |row: (CustomerId, Goods)| {
            row.1
        })
    }

    pub fn fingerprints(&self) -> Result<Fingerprints> {
        let (mut content, mut prices) = (String::new(), BTreeMap::new());
        let mut tables = self.table_fingerprints()?;
        let [discounts, customers, assortments] =
            [StoreTable::Discounts, StoreTable::Customers, StoreTable::Assortments]
                .map(|table| tables.remove(&table.name()).unwrap_or_default());
        for (table, fingerprint) in tables {
            if let Some(currency) = StoreTable::currency_in(&table) {
                prices.insert(currency, fingerprint);
            } else if table != StoreTable::PriceLists.name() {
                pack::push_row(&mut content, &(table, fingerprint));
            }
        }
        self.add_price_edits(&mut prices)?;
        // Once there are prices, every product is shown with a SKU.
        pack::push_row(&mut content, &prices.is_empty());
        if let Some(edits) = self.edits_fingerprint()? {
            pack::push_row(&mut content, &edits);
        }
        Ok(Fingerprints {
            content: Fingerprint::of_bytes(content.as_bytes()),
            prices,
            discounts,
            customers,
            assortments,
        })
    }

    pub(crate) fn all<T: for<'r> Row<'r>>(&self, table: &StoreTable) -> Result<Vec<T>> {
        self.rows_as(table, &Keys::ALL, |row| row)
    }

    fn rows_as<R: for<'r> Row<'r>, T>(
        &self,
        table: &StoreTable,
        keys: &Keys,
        convert: impl Fn(R) -> T,
    ) -> Result<Vec<T>> {
        self.rows_in(Layer::Edited, table, keys, convert)
    }

    pub(crate) fn rows_in<R: for<'r> Row<'r>, T>(
        &self,
        layer: Layer,
        table: &StoreTable,
        keys: &Keys,
        convert: impl Fn(R) -> T,
    ) -> Result<Vec<T>> {
        let pages = self.pages_in(layer, table, keys)?;
        let mut rows = Vec::with_capacity(if keys.0.is_none() { pages.rows().count() } else { 0 });
        for row in pages.rows().filter(|row| keys.0.is_none() || keys.contains(pack::key(row))) {
            rows.push(convert(pack::unpack(row).ok_or_else(|| self.damaged())?));
        }
        Ok(rows)
    }

    pub(crate) fn pages_in(&self, layer: Layer, table: &StoreTable, keys: &Keys) -> Result<Pages> {
        let pages = keys.0.as_ref().map_or_else(|| self.pages(table), |keys| self.pages_with(table, keys))?;
        if layer == Layer::Loaded || keys.is_empty() {
            Ok(pages)
        } else {
            self.with_edits(table, keys, pages)
        }
    }
}
