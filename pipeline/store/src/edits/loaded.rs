//! Caches what resolving the edits needs to know of the merged tables, for as long as those stay the same.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use galley_model::{Fingerprint, ItemId, Sku, lock};
use rustc_hash::{FxHashMap, FxHashSet};

use super::resolution::Resolution;
use super::{Edits, Layer};
use crate::read::Keys;
use crate::{ItemRow, Result, StoreTable, Transaction, pack};

#[derive(Default)]
pub(crate) struct Caches {
    /// Several are kept, since a build, a save and its trial each have their own.
    resolutions: Cache<Resolution, 4>,
    items: Cache<Vec<ItemRow>, 1>,
    items_by_sku: Cache<FxHashMap<Sku, ItemId>, 1>,
    priced: Cache<BTreeSet<ItemId>, 1>,
}

/// The last `N` results, each under the fingerprint of what it was made from.
struct Cache<T, const N: usize>(Mutex<Vec<(Fingerprint, Arc<T>)>>);

impl<T, const N: usize> Default for Cache<T, N> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T, const N: usize> Cache<T, N> {
    fn get(&self, key: Fingerprint, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut kept = lock(&self.0);
        let value = match kept.iter().position(|(known, _)| *known == key) {
            Some(position) => kept.remove(position).1,
            None => Arc::new(make()?),
        };
        kept.insert(0, (key, value.clone()));
        kept.truncate(N);
        Ok(value)
    }
}

/// The merged tables of one snapshot, without edits.
pub(super) struct Loaded<'t> {
    pub transaction: &'t Transaction,
    fingerprints: BTreeMap<String, Fingerprint>,
}

impl Transaction {
    pub(super) fn resolve_edits(&self, edits: &Edits) -> Result<Arc<Resolution>> {
        if edits.is_empty() {
            return Ok(Arc::default());
        }
        let loaded = self.loaded()?;
        let key = Fingerprint::of(&(&loaded.fingerprints, edits.digest()));
        self.caches().resolutions.get(key, || Resolution::of(edits, &loaded))
    }

    pub(super) fn loaded(&self) -> Result<Loaded<'_>> {
        Ok(Loaded { transaction: self, fingerprints: self.table_fingerprints()? })
    }

    /// Returns a fingerprint that changes whenever a load changes anything, and not with edits.
    pub fn loaded_fingerprint(&self) -> Result<Fingerprint> {
        Ok(Fingerprint::of(&self.table_fingerprints()?))
    }

    /// Returns a fingerprint like `loaded_fingerprint` that ignores prices.
    pub fn loaded_content_fingerprint(&self) -> Result<Fingerprint> {
        let mut tables = self.table_fingerprints()?;
        tables.retain(|name, _| StoreTable::currency_in(name).is_none());
        Ok(Fingerprint::of(&tables))
    }
}

impl Loaded<'_> {
    fn key(&self, table: &StoreTable) -> Fingerprint {
        self.fingerprints.get(&table.name()).copied().unwrap_or_default()
    }

    /// Returns the items, sorted by id.
    pub fn items(&self) -> Result<Arc<Vec<ItemRow>>> {
        let read = || self.transaction.rows_in(Layer::Loaded, &StoreTable::Items, &Keys::ALL, |row| row);
        self.transaction.caches().items.get(self.key(&StoreTable::Items), read)
    }

    /// Returns the item to which each SKU belongs.
    pub fn items_by_sku(&self) -> Result<Arc<FxHashMap<Sku, ItemId>>> {
        self.transaction.caches().items_by_sku.get(self.key(&StoreTable::Packages), || {
            let turn = |(item, sku): (ItemId, Sku)| (sku, item);
            Ok(self
                .transaction
                .rows_in(Layer::Loaded, &StoreTable::Packages, &Keys::ALL, turn)?
                .into_iter()
                .collect())
        })
    }

    /// Returns those of `products` whose id is the SKU of some price.
    pub fn priced(&self, products: &[&ItemId]) -> Result<Arc<BTreeSet<ItemId>>> {
        self.transaction.caches().priced.get(Fingerprint::of(&(&self.fingerprints, products)), || {
            let mut unpriced: FxHashSet<&str> = products.iter().map(|id| id.as_str()).collect();
            let mut priced = BTreeSet::new();
            for currency in self.fingerprints.keys().filter_map(|name| StoreTable::currency_in(name)) {
                if unpriced.is_empty() {
                    break;
                }
                let pages = self.transaction.pages_with(&StoreTable::Prices(currency), &unpriced)?;
                priced.extend(
                    pages.rows().map(pack::key).filter(|sku| unpriced.remove(*sku)).map(ItemId::from),
                );
            }
            Ok(priced)
        })
    }
}
