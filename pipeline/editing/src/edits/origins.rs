//! Finds the file or feed that gave each of an item's values.

use std::collections::BTreeMap;

use galley_model::{Diagnostic, ItemId, Package, Place, Restricted, Restriction};
use galley_store::edits::{Editable, RowId};
use galley_store::{FactRow, ItemRow, StoreTable, Transaction};

/// Finds the places in the data of an item's own row, its facts, its packages and their restrictions. Several files may
/// give one row.
pub fn origins(snapshot: &Transaction, item: &ItemId) -> Result<BTreeMap<RowId, Vec<Place>>, Diagnostic> {
    let mut origins: BTreeMap<RowId, Vec<Place>> = BTreeMap::new();
    for store_table in [StoreTable::Items, StoreTable::Facts, StoreTable::Packages] {
        for batch in &snapshot.written_with(&store_table, item.as_str())? {
            for row in batch.rows_from::<&str>(0) {
                let (position, line, key) = row?;
                if key != item.as_str() {
                    continue;
                }
                let id = match store_table {
                    StoreTable::Items => {
                        batch.rows_from::<ItemRow>(position).next().map(|it| it.map(|it| it.2.id()))
                    }
                    StoreTable::Facts => {
                        batch.rows_from::<FactRow>(position).next().map(|it| it.map(|it| it.2.id()))
                    }
                    _ => batch.rows_from::<Package>(position).next().map(|it| it.map(|it| it.2.id())),
                };
                if let Some(id) = id.transpose()? {
                    origins.entry(id).or_default().push(Place::row(&batch.source, line));
                }
            }
        }
    }
    for batch in &snapshot.written(&StoreTable::Restrictions)? {
        for row in batch.rows() {
            let (line, Restriction { subject, country }) = row?;
            let is_listed = |sku: &_| {
                origins.contains_key(&RowId::Package { item: item.clone(), sku: Clone::clone(sku) })
            };
            let sku = match subject {
                Restricted::Sku(sku) if is_listed(&sku) => Some(sku),
                // A product without packages is its own SKU.
                Restricted::Sku(sku) if sku.as_str() == item.as_str() => None,
                Restricted::Item(id) if id == *item => None,
                _ => continue,
            };
            let id = RowId::Restriction { item: item.clone(), sku, country };
            origins.entry(id).or_default().push(Place::row(&batch.source, line));
        }
    }
    Ok(origins)
}
