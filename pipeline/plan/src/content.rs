//! One snapshot of the store, indexed for the stages. Prices are read separately, one currency at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use galley_model::{
    Country, Diagnostic, FactInfo, FactValue, Item, ItemId, Kind, Package, PartName, Phrase, Restricted, Sku,
    Text, limits,
};
use galley_store::{FactTable, Scope, Transaction};
use rustc_hash::{FxHashMap, FxHashSet};

pub use galley_outline::ItemIndex;

/// What an item refers to in the other lists of a `Content`.
#[derive(Default)]
struct Relations {
    parent: Option<ItemIndex>,
    children: Vec<ItemIndex>,
    packages: Range<usize>,
    restricted_in: Vec<Country>,
}

/// How many items and packages have one status, and the item of the first of them.
pub struct StatusCount {
    pub first: ItemId,
    pub count: usize,
}

/// The items, facts, packages, restrictions and phrases of one snapshot.
pub struct Content {
    items: Vec<Item>,
    numbers: FxHashMap<ItemId, ItemIndex>,
    relations: Vec<Relations>,
    facts: FactTable,
    /// The facts of items that have been edited since `facts` was read.
    newer_facts: FxHashMap<ItemId, Arc<FactTable>>,
    packages: Vec<Package>,
    package_columns: BTreeSet<PartName>,
    statuses: BTreeMap<Text, StatusCount>,
    restricted_skus: FxHashMap<Sku, Vec<Country>>,
    /// The countries in which something is restricted.
    pub restricting_countries: BTreeSet<Country>,
    pub has_prices: bool,
    pub fact_types: Vec<FactInfo>,
    pub phrases: Vec<Phrase>,
    /// Whether all items were read. If not, an item that is missing may still exist.
    pub is_whole: bool,
}

impl Content {
    pub fn read(store: &Transaction) -> Result<Self, Diagnostic> {
        Self::read_scope(store, Scope::All)
    }

    /// Reads only the items that affect one item's listing: its ancestors, and everything beneath the outermost of
    /// them that is not a section.
    pub fn around(store: &Transaction, item: &ItemId) -> Result<Self, Diagnostic> {
        let (mut wanted, mut level, mut next) = (Vec::new(), Vec::new(), Some(item.clone()));
        while let Some(id) = next.take().filter(|_| wanted.len() <= limits::OUTLINE_DEPTH) {
            let Some(found) = store.items(Scope::Items(&[id]))?.pop() else { break };
            if found.kind != Kind::Section {
                level = vec![found.id.clone()];
            }
            wanted.push(found.id);
            next = found.parent;
        }
        while !level.is_empty() {
            level = store.children(&level)?.into_iter().map(|child| child.id).collect();
            wanted.extend(level.iter().cloned());
        }
        Self::read_scope(store, Scope::Items(&wanted))
    }

    fn read_scope(store: &Transaction, scope: Scope) -> Result<Self, Diagnostic> {
        let (facts, rest) = rayon::join(
            || store.facts(scope),
            || Ok::<_, Diagnostic>((store.items(scope)?, store.packages(scope)?)),
        );
        let (items, packages) = rest?;
        Self::index(store, items, packages, facts?, matches!(scope, Scope::All))
    }

    /// Reads the facts of these items again.
    pub fn refresh_facts(&mut self, store: &Transaction, items: &[ItemId]) -> Result<(), Diagnostic> {
        let facts = Arc::new(store.facts(Scope::Items(items))?);
        self.newer_facts.extend(items.iter().map(|item| (item.clone(), facts.clone())));
        self.fact_types = store.fact_types()?;
        Ok(())
    }

    /// Reads everything except the facts again. Items may get other indexes.
    pub fn with_fresh_items(self, store: &Transaction) -> Result<Self, Diagnostic> {
        let (items, packages) = rayon::join(|| store.items(Scope::All), || store.packages(Scope::All));
        let fresh = Self::index(store, items?, packages?, self.facts, true)?;
        Ok(Self { newer_facts: self.newer_facts, ..fresh })
    }

    fn index(
        store: &Transaction,
        items: Vec<Item>,
        packages: Vec<Package>,
        facts: FactTable,
        is_whole: bool,
    ) -> Result<Self, Diagnostic> {
        let mut content = Self {
            numbers: items
                .iter()
                .zip(0..)
                .map(|(item, number)| (item.id.clone(), ItemIndex(number)))
                .collect(),
            relations: items.iter().map(|_| Relations::default()).collect(),
            items,
            facts,
            newer_facts: FxHashMap::default(),
            packages,
            package_columns: BTreeSet::new(),
            statuses: BTreeMap::new(),
            restricted_skus: FxHashMap::default(),
            restricting_countries: BTreeSet::new(),
            has_prices: !store.currencies()?.is_empty(),
            fact_types: store.fact_types()?,
            phrases: store.phrases()?,
            is_whole,
        };
        content.index_relations();
        content.index_columns_and_statuses();
        if content.has_prices {
            content.add_own_packages();
        }
        for restriction in store.restrictions()? {
            let countries = match restriction.subject {
                Restricted::Sku(sku) => content.restricted_skus.entry(sku).or_default(),
                Restricted::Item(item) => match content.find(item.as_str()) {
                    Some(item) => &mut content.relations[item.index()].restricted_in,
                    None => continue,
                },
            };
            countries.push(restriction.country.clone());
            content.restricting_countries.insert(restriction.country);
        }
        Ok(content)
    }

    fn index_relations(&mut self) {
        for (item, number) in self.items.iter().zip((0..).map(ItemIndex)) {
            if let Some(&parent) = item.parent.as_ref().and_then(|parent| self.numbers.get(parent)) {
                self.relations[number.index()].parent = Some(parent);
                self.relations[parent.index()].children.push(number);
            }
        }
        let mut start = 0;
        for packages in self.packages.chunk_by(|a, b| a.item == b.item) {
            if let Some(item) = self.numbers.get(&packages[0].item) {
                self.relations[item.index()].packages = start..start + packages.len();
            }
            start += packages.len();
        }
    }

    fn index_columns_and_statuses(&mut self) {
        for (column, _) in self.packages.iter().flat_map(|package| &package.extra) {
            if !self.package_columns.contains(column) {
                self.package_columns.insert(column.clone());
            }
        }
        let of_items = self.items.iter().filter_map(|item| Some((item.status.as_deref()?, &item.id)));
        let of_packages = self.packages.iter().filter_map(|package| Some((package.status()?, &package.item)));
        for (status, item) in of_items.chain(of_packages) {
            let count = self.statuses.entry(status.into());
            count.or_insert_with(|| StatusCount { first: item.clone(), count: 0 }).count += 1;
        }
    }

    /// Gives each product without a package one whose SKU is the product's id, so that its price is reported as
    /// missing. A product whose id is the SKU of another product's package gets none.
    fn add_own_packages(&mut self) {
        let is_bare =
            |at: &usize| self.items[*at].kind == Kind::Product && self.relations[*at].packages.is_empty();
        let mut bare = Vec::from_iter((0..self.items.len()).filter(is_bare));
        if !bare.is_empty() {
            let taken = FxHashSet::from_iter(self.packages.iter().map(|package| package.sku.as_str()));
            bare.retain(|at| !taken.contains(self.items[*at].id.as_str()));
        }
        for at in bare {
            self.relations[at].packages = self.packages.len()..self.packages.len() + 1;
            self.packages.push(Package::of_item(&self.items[at].id));
        }
    }

    #[expect(clippy::len_without_is_empty, reason = "it only sizes tables that have a place for each item")]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn all(&self) -> impl Iterator<Item = (ItemIndex, &Item)> {
        (0..).map(ItemIndex).zip(&self.items)
    }

    pub fn find(&self, id: &str) -> Option<ItemIndex> {
        self.numbers.get(id).copied()
    }

    pub fn item(&self, item: ItemIndex) -> &Item {
        &self.items[item.index()]
    }

    /// The item's children, sorted by id.
    pub fn children(&self, item: ItemIndex) -> &[ItemIndex] {
        &self.relations[item.index()].children
    }

    /// The item, its parent, and so on upwards. Loading has refused any cycle.
    pub fn self_and_ancestors(&self, item: ItemIndex) -> impl Iterator<Item = ItemIndex> {
        std::iter::successors(Some(item), |item| self.relations[item.index()].parent)
    }

    pub fn facts(&self, item: ItemIndex) -> impl Iterator<Item = FactValue<'_>> {
        let id = &self.item(item).id;
        self.newer_facts.get(id).map_or(&self.facts, Arc::as_ref).of(id.as_str())
    }

    pub fn packages(&self, item: ItemIndex) -> &[Package] {
        &self.packages[self.relations[item.index()].packages.clone()]
    }

    /// The columns of `packages` other than `size` and `unit`.
    pub fn package_columns(&self) -> impl Iterator<Item = &PartName> {
        self.package_columns.iter()
    }

    pub fn has_package_column(&self, name: &str) -> bool {
        matches!(name, "size" | "unit") || !self.is_whole || self.package_columns().any(|it| it == name)
    }

    pub fn statuses(&self) -> impl Iterator<Item = (&str, &StatusCount)> {
        self.statuses.iter().map(|(status, count)| (status.as_str(), count))
    }

    pub fn is_restricted(&self, item: ItemIndex, country: &Country) -> bool {
        self.self_and_ancestors(item).any(|item| self.relations[item.index()].restricted_in.contains(country))
    }

    pub fn is_sku_restricted(&self, item: ItemIndex, sku: &Sku, country: &Country) -> bool {
        self.is_restricted(item, country)
            || self.restricted_skus.get(sku).is_some_and(|countries| countries.contains(country))
    }

    pub fn has_restricted_skus(&self) -> bool {
        !self.restricted_skus.is_empty()
    }
}
