//! The rules of some lists, indexed by what they cover.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use galley_model::{Discount, Fingerprint, Fingerprinter, Goods, ItemId, PriceList, Sku};
use galley_store::Transaction;
use rustc_hash::FxHashMap;

use crate::{Result, check};

/// The rules of some lists, and of all lists that those derive from.
#[derive(Default)]
pub struct Discounts {
    /// Each list comes after those that it derives from.
    pub(crate) lists: Vec<ListRules>,
}

/// One list's rules. Those for the same goods are sorted from the highest quantity down.
pub(crate) struct ListRules {
    rules: Vec<Discount>,
    by_sku: FxHashMap<Sku, Vec<usize>>,
    by_item: FxHashMap<ItemId, Vec<usize>>,
    general: Vec<usize>,
}

impl Discounts {
    /// Reads the rules that the prices of `lists` depend on. It reads nothing if there are no lists.
    pub fn read<'a>(store: &Transaction, lists: impl IntoIterator<Item = &'a PriceList>) -> Result<Self> {
        let mut asked = BTreeSet::from_iter(lists.into_iter().cloned());
        let (mut pending, mut by_list) = (asked.clone(), BTreeMap::<_, Vec<_>>::new());
        while !pending.is_empty() {
            for rule in store.discounts_of(&std::mem::take(&mut pending))? {
                pending.extend(rule.from.iter().filter(|from| asked.insert((*from).clone())).cloned());
                by_list.entry(rule.list.clone()).or_default().push(rule);
            }
        }
        let order = check::in_order(by_list.values().flatten())?;
        Ok(Self { lists: order.iter().filter_map(|list| by_list.remove(list)).map(ListRules::new).collect() })
    }

    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    /// Whether there is a rule for this list.
    pub fn makes(&self, list: &PriceList) -> bool {
        self.lists.iter().any(|it| it.rules.first().is_some_and(|rule| rule.list == *list))
    }

    /// A fingerprint of what the rules say, which stays the same when their rows move.
    pub fn fingerprint(&self) -> Fingerprint {
        let mut fingerprinter = Fingerprinter::default();
        self.lists.iter().flat_map(|it| &it.rules).for_each(|rule| rule.cells().hash(&mut fingerprinter));
        fingerprinter.fingerprint()
    }
}

impl ListRules {
    fn new(mut rules: Vec<Discount>) -> Self {
        rules.sort_by_key(|rule| Reverse(rule.min_quantity));
        let (by_sku, by_item, general) = Default::default();
        let mut indexed = Self { rules, by_sku, by_item, general };
        for (position, rule) in indexed.rules.iter().enumerate() {
            match &rule.goods {
                Some(Goods::Sku(sku)) => indexed.by_sku.entry(sku.clone()).or_default().push(position),
                Some(Goods::Item(item)) => indexed.by_item.entry(item.clone()).or_default().push(position),
                None => indexed.general.push(position),
            }
        }
        indexed
    }

    /// The rules that cover a SKU, each before those that it wins over. `items` are its product and the ancestors.
    pub fn covering(&self, sku: &Sku, items: &[&ItemId]) -> Vec<&Discount> {
        let of_items = items.iter().filter_map(|item| self.by_item.get(*item));
        let positions = self.by_sku.get(sku).into_iter().chain(of_items).chain([&self.general]).flatten();
        positions.map(|position| &self.rules[*position]).collect()
    }
}
