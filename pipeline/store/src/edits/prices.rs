//! Prices as people edit them. There are millions, so everything here reads only the pages of the SKUs in question.
//!
//! An amount means nothing without the quantity that it buys, so the edit of a price holds all of its cells.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Currency, Fingerprint, ItemId, Place, Price, PriceBasis, PriceList, PriceTerms, Sku};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cells::{filled, name, parsed, text};
use super::{Cells, EDITED, Edit, Edits, Layer, Presence, RowId};
use crate::read::Keys;
use crate::{Result, Scope, StoreTable, Transaction};

/// The key of a price. The quantity, the dates and the territory are written as in a data file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PriceId {
    /// The product that has the SKU. A save may leave it out.
    pub item: Option<ItemId>,
    pub sku: Sku,
    pub currency: Currency,
    pub list: Option<PriceList>,
    pub min_quantity: Option<String>,
    pub valid_from: Option<String>,
    pub valid_to: Option<String>,
    pub territory: Option<String>,
}

impl PriceId {
    /// The columns of a price that are not part of its key.
    pub const CELLS: [&str; 4] = ["amount", "per", "basis", "daily"];

    pub fn of(item: Option<&ItemId>, currency: &Currency, price: &Price) -> Self {
        let terms = price.terms.as_deref();
        Self {
            item: item.cloned(),
            sku: price.sku.clone(),
            currency: currency.clone(),
            list: terms.and_then(|it| it.list.clone()),
            min_quantity: text(terms.and_then(|it| it.min_quantity)),
            valid_from: text(terms.and_then(|it| it.valid_from)),
            valid_to: text(terms.and_then(|it| it.valid_to)),
            territory: text(terms.and_then(|it| it.territory.as_ref())),
        }
    }

    pub fn cells_of(price: &Price) -> Cells {
        let terms = price.terms.as_deref();
        filled([
            ("amount", Some(price.amount.to_string())),
            ("per", text(terms.and_then(|it| it.per.as_ref()))),
            (
                "basis",
                text(terms.map(|it| it.basis).filter(|it| *it != PriceBasis::Net).map(|it| it.as_str())),
            ),
            ("daily", text(terms.and_then(|it| it.is_daily.then_some(true)))),
        ])
    }

    /// Makes the price that has this key and these cells. Returns None if one of them is not valid for its column.
    pub fn with_cells(&self, cells: &Cells) -> Option<Price> {
        let terms = PriceTerms {
            list: self.list.clone(),
            per: name(cells, "per"),
            min_quantity: self.min_quantity.as_deref().map(str::parse).transpose().ok()?,
            valid_from: self.valid_from.as_deref().map(str::parse).transpose().ok()?,
            valid_to: self.valid_to.as_deref().map(str::parse).transpose().ok()?,
            territory: self.territory.as_deref().map(str::parse).transpose().ok()?,
            basis: parsed(cells, "basis")?.unwrap_or_default(),
            is_daily: parsed(cells, "daily")?.unwrap_or_default(),
        };
        let terms = (terms != PriceTerms::default()).then(|| Box::new(terms));
        Some(Price { sku: self.sku.clone(), amount: parsed(cells, "amount")??, terms })
    }

    /// Describes what tells this price from the SKU's others, as in `EUR trade 10+ from 2027-07-01`.
    pub fn terms(&self) -> String {
        let pieces = [
            (" ", self.list.as_ref().map(PriceList::as_str), ""),
            (" ", self.min_quantity.as_deref(), "+"),
            (" from ", self.valid_from.as_deref(), ""),
            (" until ", self.valid_to.as_deref(), ""),
            (" for ", self.territory.as_deref(), ""),
        ];
        let pieces = pieces.into_iter().filter_map(|(before, piece, after)| Some([before, piece?, after]));
        [self.currency.as_str()].into_iter().chain(pieces.flatten()).collect()
    }
}

/// The edits of prices that apply to the loaded data.
#[derive(Default)]
pub(super) struct PriceEdits {
    pub currencies: BTreeMap<Currency, CurrencyEdits>,
    /// The lists in which people have set prices.
    pub lists: BTreeSet<PriceList>,
}

#[derive(Default)]
pub(super) struct CurrencyEdits {
    /// The SKUs that have an edit, each with its item.
    pub skus: BTreeMap<Sku, ItemId>,
    /// The sum of the edits' fingerprints.
    digest: u128,
    /// Whether some edit gives a price, and does not only remove one.
    has_price: bool,
}

impl PriceEdits {
    pub fn add(&mut self, item: &ItemId, price: &PriceId, edit: &Edit) {
        let own = self.currencies.entry(price.currency.clone()).or_default();
        own.skus.insert(price.sku.clone(), item.clone());
        own.digest = own.digest.wrapping_add(Fingerprint::of(&(price, &edit.cells)).0);
        if edit.presence != Presence::Removed {
            own.has_price = true;
            self.lists.extend(price.list.clone());
        }
    }

    /// Lists a SKU's edits in one currency.
    pub fn of_sku<'e>(
        &self,
        edits: &'e Edits,
        currency: &'e Currency,
        sku: &'e str,
    ) -> impl Iterator<Item = (&'e PriceId, &'e Edit)> + use<'e> {
        let item = self.currencies.get(currency).and_then(|it| it.skus.get(sku));
        let rows = item.map(|item| edits.of_item(item.as_str())).into_iter().flatten();
        rows.filter_map(|(row, entry)| Some((row.price()?, &entry.edit)))
            .filter(move |(price, _)| price.sku == *sku && price.currency == *currency)
    }
}

/// Whether the edit with this key stands in for a loaded price.
pub(super) fn replaces(edited: &PriceId, price: &Price) -> bool {
    PriceId::of(edited.item.as_ref(), &edited.currency, price) == *edited
}

impl Transaction {
    /// Returns the prices of these SKUs in every currency. Each SKU comes with its item.
    pub fn price_cells(&self, layer: Layer, skus: &BTreeMap<Sku, ItemId>) -> Result<BTreeMap<RowId, Cells>> {
        let (keys, mut found) = (Keys::among(skus.keys().map(Sku::as_str)), BTreeMap::new());
        for currency in if skus.is_empty() { Vec::new() } else { self.currencies()? } {
            for price in
                self.rows_in(layer, &StoreTable::Prices(currency.clone()), &keys, |row: Price| row)?
            {
                let id = PriceId::of(skus.get(&price.sku), &currency, &price);
                found.insert(RowId::Price(id), PriceId::cells_of(&price));
            }
        }
        Ok(found)
    }

    /// Returns the prices of the packages that an item has with its edits.
    pub fn prices_of_item(&self, layer: Layer, item: &ItemId) -> Result<BTreeMap<RowId, Cells>> {
        let packages = self.packages(Scope::Items(std::slice::from_ref(item)))?;
        self.price_cells(layer, &packages.into_iter().map(|it| (it.sku, it.item)).collect())
    }

    /// Returns the cells of each price among `rows` that the layer has.
    pub(super) fn cells_of_prices(
        &self,
        layer: Layer,
        rows: &BTreeSet<&RowId>,
    ) -> Result<Vec<(RowId, Cells)>> {
        let mut wanted: BTreeMap<&Currency, BTreeMap<&str, Vec<&PriceId>>> = BTreeMap::new();
        for id in rows.iter().filter_map(|row| row.price()) {
            wanted.entry(&id.currency).or_default().entry(id.sku.as_str()).or_default().push(id);
        }
        let mut found = Vec::new();
        for (currency, skus) in wanted {
            let (table, keys) = (StoreTable::Prices(currency.clone()), Keys::among(skus.keys().copied()));
            for price in self.rows_in(layer, &table, &keys, |row: Price| row)? {
                let ids =
                    skus.get(price.sku.as_str()).into_iter().flatten().filter(|id| replaces(id, &price));
                found.extend(ids.map(|id| (RowId::Price(PriceId::clone(id)), PriceId::cells_of(&price))));
            }
        }
        Ok(found)
    }

    /// Makes the fingerprints of the loaded prices cover people's edits too, and adds the currencies that only they use.
    pub(crate) fn add_price_edits(&self, fingerprints: &mut BTreeMap<Currency, Fingerprint>) -> Result<()> {
        for (currency, edited) in &self.resolve_edits(&*self.edits()?)?.prices.currencies {
            let loaded = fingerprints.get(currency).copied();
            if loaded.is_some() || edited.has_price {
                fingerprints.insert(currency.clone(), Fingerprint::of(&(loaded, edited.digest)));
            }
        }
        Ok(())
    }

    /// Replaces the written prices of `skus` that people have edited by the edits.
    pub(crate) fn edit_price_origins(
        &self,
        currency: &Currency,
        skus: &BTreeSet<Sku>,
        origins: &mut Vec<(Place, Price)>,
    ) -> Result<()> {
        let edits = self.edits()?;
        let resolution = self.resolve_edits(&edits)?;
        let of_sku = |sku: &Sku| {
            let own = resolution.prices.of_sku(&edits, currency, sku.as_str());
            Vec::from_iter(own.map(|(id, edit)| (id.clone(), edit.over(None))))
        };
        origins.retain(|(_, price)| !of_sku(&price.sku).iter().any(|(id, _)| replaces(id, price)));
        for (id, cells) in skus.iter().flat_map(of_sku) {
            let price = cells.and_then(|cells| id.with_cells(&cells));
            origins.extend(price.map(|price| (Place { item: id.item, ..Place::file(EDITED) }, price)));
        }
        Ok(())
    }
}
