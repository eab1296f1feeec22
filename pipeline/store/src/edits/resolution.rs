//! Decides which edits apply to the loaded data, and which are set aside.
//!
//! `tree` first resolves the edits of items. Other edits are set aside if their item is gone, and those of packages,
//! prices and restrictions if their SKU is unknown or belongs to another item.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{ItemId, Kind, Sku};

use super::loaded::Loaded;
use super::prices::PriceEdits;
use super::tree::{Tree, kind};
use super::{Edit, Edits, Layer, Presence, RowId};
use crate::read::Keys;
use crate::{Result, StoreTable, Transaction};

/// The reason why an edit cannot apply. Each is something that a load would refuse in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Violation {
    UnknownItem(ItemId),
    UnknownParent(ItemId),
    CannotHold {
        parent: (ItemId, Kind),
        child: (ItemId, Kind),
    },
    /// The items that would be their own ancestors: the item, its parent, and so on.
    Cycle(Vec<ItemId>),
    TooDeep,
    /// An item of this kind would have packages.
    NoProduct(Kind),
    UnknownSku(Sku),
    /// Another item has the SKU.
    SkuElsewhere(Sku, ItemId),
}

#[derive(Default)]
pub(super) struct Resolution {
    pub tree: Tree,
    pub aside: BTreeMap<RowId, Violation>,
    /// The SKUs that a file's restriction may name although no item has them.
    pub absent_skus: BTreeSet<Sku>,
    /// The products that edits have left with a price and no packages, so that each is its own SKU.
    pub own_skus: BTreeSet<ItemId>,
    pub prices: PriceEdits,
}

impl Transaction {
    /// Returns the edits that are set aside. Of an item's edit, only the kind and the parent are.
    pub fn violations(&self) -> Result<BTreeMap<RowId, Violation>> {
        Ok(self.resolve_edits(&*self.edits()?)?.aside.clone())
    }
}

impl Resolution {
    pub fn of(edits: &Edits, loaded: &Loaded) -> Result<Self> {
        let mut resolution = Self { tree: Tree::of(edits, loaded)?, ..Self::default() };
        resolution.aside.extend(
            resolution.tree.violations.drain(..).map(|(item, violation)| (RowId::Item { item }, violation)),
        );
        for (row, entry) in edits.iter().filter(|(row, _)| !matches!(row, RowId::Item { .. })) {
            let gone = row.items_named().find(|id| resolution.tree.get(id).is_none());
            let follows_sku = matches!(row, RowId::Restriction { sku: Some(_), .. });
            // An edit that removes a row of an item that is gone does no harm, so it is not set aside.
            if let Some(id) = gone.filter(|_| entry.edit.presence != Presence::Removed && !follows_sku) {
                resolution.aside.insert(row.clone(), Violation::UnknownItem(id.clone()));
            }
        }
        let names_sku = |row: &RowId| {
            matches!(row, RowId::Package { .. } | RowId::Price(_) | RowId::Restriction { sku: Some(_), .. })
        };
        if edits.iter().any(|(row, _)| names_sku(row))
            || !resolution.tree.absent.is_empty()
            || resolution.new_products().next().is_some()
        {
            resolution.resolve_skus(edits, loaded)?;
        }
        Ok(resolution)
    }

    /// Returns the edit of a row, unless it is set aside.
    pub fn applicable<'e>(&self, edits: &'e Edits, row: &RowId) -> Option<&'e Edit> {
        edits.get(row).filter(|_| !self.aside.contains_key(row)).map(|entry| &entry.edit)
    }

    /// Lists the products that the loaded data lacks, or has as another kind of item.
    fn new_products(&self) -> impl Iterator<Item = &ItemId> {
        let is_new = |id| self.tree.loaded(id).is_none_or(|row| kind(row) != Kind::Product);
        self.tree
            .edited
            .values()
            .filter(move |row| kind(row) == Kind::Product && is_new(&row.id))
            .map(|row| &row.id)
    }

    fn resolve_skus(&mut self, edits: &Edits, loaded: &Loaded) -> Result<()> {
        let items_by_sku = loaded.items_by_sku()?;
        let is_removed = |item: &ItemId, sku: &Sku| {
            let row = RowId::Package { item: item.clone(), sku: sku.clone() };
            edits.get(&row).is_some_and(|entry| entry.edit.presence == Presence::Removed)
        };
        let tree = &self.tree;
        let loaded_item =
            |sku: &Sku| items_by_sku.get(sku).filter(|it| tree.get(it).is_some() && !is_removed(it, sku));

        let (mut added, mut removed) = (BTreeMap::new(), BTreeMap::new());
        for (row, entry) in edits.iter() {
            let RowId::Package { item, sku } = row else { continue };
            self.absent_skus.insert(sku.clone());
            let other = loaded_item(sku).or_else(|| added.get(sku).copied()).filter(|owner| *owner != item);
            let violation = match (entry.edit.presence, tree.get(item).map(kind), other) {
                (Presence::Removed, ..) => {
                    removed.insert(sku, item);
                    let Some(owner) = loaded_item(sku) else { continue };
                    Violation::SkuElsewhere(sku.clone(), owner.clone())
                }
                (_, None, _) => continue,
                (_, _, Some(owner)) => Violation::SkuElsewhere(sku.clone(), owner.clone()),
                (Presence::Changed, ..) if loaded_item(sku).is_none() => Violation::UnknownSku(sku.clone()),
                (_, Some(kind), _) if kind != Kind::Product => Violation::NoProduct(kind),
                _ => {
                    added.insert(sku, item);
                    continue;
                }
            };
            self.aside.insert(row.clone(), violation);
        }

        let prices =
            || edits.iter().filter_map(|(row, entry)| Some((row, row.item()?, row.price()?, &entry.edit)));
        let priced_by_people: BTreeSet<&ItemId> = prices()
            .filter(|(_, item, price, edit)| {
                price.sku == *item.as_str() && edit.presence != Presence::Removed
            })
            .filter_map(|(_, item, price, _)| loaded_item(&price.sku).is_none().then_some(item))
            .collect();
        let mut bare: BTreeSet<&ItemId> = self.new_products().chain(removed.values().copied()).collect();
        bare.extend(&priced_by_people);
        bare.retain(|id| tree.get(id).map(kind) == Some(Kind::Product));
        let keys = Keys::among(bare.iter().copied().chain(&tree.absent).map(ItemId::as_str));
        let packages: Vec<(ItemId, Sku)> =
            loaded.transaction.rows_in(Layer::Loaded, &StoreTable::Packages, &keys, |row| row)?;
        let packaged = packages.iter().filter(|(item, sku)| !is_removed(item, sku)).map(|(item, _)| item);
        for item in packaged.chain(added.values().copied()) {
            bare.remove(item);
        }
        let is_listed = |sku: &Sku| loaded_item(sku).is_some() || added.contains_key(sku);
        bare.retain(|id| !is_listed(&id.as_str().into()));
        let (own, others): (Vec<_>, Vec<_>) = bare.into_iter().partition(|id| priced_by_people.contains(id));
        let priced = loaded.priced(&others)?;
        self.own_skus = own.into_iter().chain(priced.iter()).cloned().collect();

        for (row, item, price, edit) in prices() {
            // The prices of a package that a person has removed stay, as its loaded prices do.
            let sku = &price.sku;
            let listed = loaded_item(sku).or_else(|| added.get(sku).copied());
            let owner =
                listed.or_else(|| self.own_skus.get(sku.as_str())).or_else(|| removed.get(sku).copied());
            let violation = match owner {
                _ if self.aside.contains_key(row) => continue,
                Some(owner) if owner == item => {
                    if tree.get(item).is_some() {
                        self.prices.add(item, price, edit);
                    }
                    continue;
                }
                Some(owner) => Violation::SkuElsewhere(sku.clone(), owner.clone()),
                None if edit.presence == Presence::Removed => continue,
                None => Violation::UnknownSku(sku.clone()),
            };
            self.aside.insert(row.clone(), violation);
        }

        let exists = |sku: &Sku| is_listed(sku) || self.own_skus.contains(sku.as_str());
        self.absent_skus.extend(packages.iter().map(|(_, sku)| sku.clone()));
        self.absent_skus.retain(|sku| !exists(sku));
        for (row, entry) in edits.iter() {
            let RowId::Restriction { sku: Some(sku), .. } = row else { continue };
            if entry.edit.presence != Presence::Removed && !exists(sku) && !removed.contains_key(sku) {
                self.aside.insert(row.clone(), Violation::UnknownSku(sku.clone()));
            }
        }
        Ok(())
    }
}
