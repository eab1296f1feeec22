//! Finds the file or feed that gave each of an item's values.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};

use galley_model::{Diagnostic, Fingerprint, ItemId, Package, Place, Restricted, Restriction, lock};
use galley_store::edits::{Editable, RowId};
use galley_store::{Batch, FactRow, ItemRow, StoreTable, Transaction};
use rustc_hash::FxBuildHasher;

/// The rows that files and feeds wrote, kept until the next load. The database takes a tenth of a second to search
/// those of a large catalog.
#[derive(Default)]
pub struct WrittenRows(Mutex<Option<(Fingerprint, Arc<Vec<IndexedBatch>>)>>);

pub(super) struct IndexedBatch {
    table: StoreTable,
    batch: Batch,
    /// The hashes of the items that its rows are about, sorted.
    items: Vec<u64>,
}

impl WrittenRows {
    pub(super) fn read(&self, snapshot: &Transaction) -> Result<Arc<Vec<IndexedBatch>>, Diagnostic> {
        let writers = Vec::from_iter(snapshot.writers()?.into_iter().map(|it| (it.name, it.digest)));
        let key = Fingerprint::of(&(writers, snapshot.loaded_content_fingerprint()?));
        let mut kept = lock(&self.0);
        if let Some((_, batches)) = kept.as_ref().filter(|(known, _)| *known == key) {
            return Ok(batches.clone());
        }
        *kept = None;
        let mut batches = Vec::new();
        for table in [StoreTable::Items, StoreTable::Facts, StoreTable::Packages] {
            for batch in snapshot.written(&table)? {
                let hashes = batch.rows_from::<&str>(0).map(|row| row.map(|it| FxBuildHasher.hash_one(it.2)));
                let mut items = hashes.collect::<Result<Vec<_>, _>>()?;
                items.sort_unstable();
                items.dedup();
                batches.push(IndexedBatch { table: table.clone(), batch, items });
            }
        }
        Ok(kept.insert((key, Arc::new(batches))).1.clone())
    }
}

/// Finds the places in the data of an item's own row, its facts, its packages and their restrictions. Several files may
/// give one row.
pub fn origins(
    written: &WrittenRows,
    snapshot: &Transaction,
    item: &ItemId,
) -> Result<BTreeMap<RowId, Vec<Place>>, Diagnostic> {
    let mut origins: BTreeMap<RowId, Vec<Place>> = BTreeMap::new();
    let (batches, hash) = (written.read(snapshot)?, FxBuildHasher.hash_one(item.as_str()));
    for IndexedBatch { table, batch, .. } in batches.iter().filter(|it| it.items.binary_search(&hash).is_ok())
    {
        for row in batch.rows_from::<&str>(0) {
            let (position, line, key) = row?;
            if key != item.as_str() {
                continue;
            }
            let id = match table {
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
