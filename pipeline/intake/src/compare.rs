//! Lists how the content of the store differs between two transactions, as people see it, with their edits.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::hash::Hash;

use galley_model::settings::Languages;
use galley_model::{
    Currency, Customer, CustomerId, Discount, FactValue, Goods, Item, ItemId, OutlineRow, Package, Phrase,
    Price, PriceBasis, Restricted, Restriction, Settings, Sku, Suppression,
};
use galley_store::{FactTable, Scope, Transaction};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Result;

/// How many added, changed and removed rows are listed of each table.
const MOST_ROWS: usize = 200;
/// How many characters of a value are shown, and how many of them may come before its first difference.
const VALUE_CHARS: usize = 240;
const LEADING_CHARS: usize = 60;

#[derive(Default, Serialize, JsonSchema)]
pub struct ContentDifference {
    /// The tables that change. The prices are one table for each currency.
    tables: Vec<TableDifference>,
    /// Whether items or packages that stay come in another order.
    is_reordered: bool,
    /// The translations that print now, and would be stale because their originals change or go. Each counts as removed.
    stale: TableDifference,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct TableDifference {
    table: &'static str,
    currency: Option<String>,
    added: usize,
    changed: usize,
    removed: usize,
    /// Up to 200 rows of each kind. Of the changed prices, these are the ones that change most.
    rows: Vec<RowDifference>,
}

#[derive(Serialize, JsonSchema)]
pub struct RowDifference {
    item: Option<ItemId>,
    /// The name of the item, or of the nearest above it that has one.
    name: Option<String>,
    /// Which row of the item it is, such as a fact's type or a SKU.
    what: String,
    /// Null if the row is added.
    old: Option<String>,
    /// Null if the row is removed.
    new: Option<String>,
}

/// A row before and after. One of the two may be absent.
type Pair<'a, R> = (Option<&'a R>, Option<&'a R>);

/// The tables of one transaction that several comparisons need.
pub struct Content<'a> {
    snapshot: &'a Transaction,
    /// The items, sorted by id.
    items: Vec<Item>,
    facts: FactTable,
    packages: Vec<Package>,
}

impl<'a> Content<'a> {
    pub fn of(snapshot: &'a Transaction) -> Result<Self> {
        let (items, facts) = (snapshot.items(Scope::All)?, snapshot.facts(Scope::All)?);
        Ok(Self { snapshot, items, facts, packages: snapshot.packages(Scope::All)? })
    }

    fn item(&self, id: &ItemId) -> Option<&Item> {
        self.items.binary_search_by(|item| item.id.cmp(id)).ok().map(|position| &self.items[position])
    }

    pub fn name(&self, id: &ItemId, languages: &Languages) -> Option<String> {
        let parent = |item: &&Item| self.item(item.parent.as_ref()?);
        std::iter::successors(self.item(id), parent).find_map(|item| {
            let names = self.facts.of(item.id.as_str()).filter(|it| (it.kind, it.part) == ("name", "value"));
            languages
                .source(names.filter(|it| it.seq <= 1).map(|it| (it.language, it.value)))
                .map(str::to_owned)
        })
    }
}

pub fn compare(old: &Content, new: &Content, settings: &Settings) -> Result<ContentDifference> {
    let skus = FxHashMap::from_iter(old.packages.iter().chain(&new.packages).map(|it| (&it.sku, &it.item)));
    let mut tables = vec![items(old, new), facts(old, new), packages(old, new)];
    for currency in BTreeSet::from_iter([old.snapshot.currencies()?, new.snapshot.currencies()?].concat()) {
        tables.push(prices(
            &old.snapshot.prices(&currency)?,
            &new.snapshot.prices(&currency)?,
            &currency,
            &skus,
        ));
    }
    tables.push(restrictions(&old.snapshot.restrictions()?, &new.snapshot.restrictions()?, &skus));
    tables.push(phrases(&old.snapshot.phrases()?, &new.snapshot.phrases()?));
    tables.extend(publication_rows(old.snapshot, new.snapshot, settings)?);
    tables.push(discounts(&old.snapshot.discounts()?, &new.snapshot.discounts()?, &skus));
    tables.push(customers(&old.snapshot.customers()?, &new.snapshot.customers()?));
    tables.push(assortments(&old.snapshot.assortments()?, &new.snapshot.assortments()?, &skus));
    tables.retain(|table| !table.rows.is_empty());
    let mut stale = newly_stale(old, new, &settings.languages);
    for row in tables.iter_mut().chain([&mut stale]).flat_map(|table| &mut table.rows) {
        let name = |id| new.name(id, &settings.languages).or_else(|| old.name(id, &settings.languages));
        row.name = row.item.as_ref().and_then(name);
    }
    let is_reordered =
        item_order(old, new) != item_order(new, old) || sku_order(old, new) != sku_order(new, old);
    Ok(ContentDifference { tables, is_reordered, stale })
}

/// Pairs the rows that have one key, and keeps the pairs that differ.
fn differing<'a, R, K: Hash + Eq>(
    old: &'a [R],
    new: &'a [R],
    key: impl Fn(&'a R) -> K,
    is_same: impl Fn(&R, &R) -> bool,
) -> Vec<Pair<'a, R>> {
    let before = FxHashMap::from_iter(old.iter().map(|row| (key(row), row)));
    let after = FxHashSet::from_iter(new.iter().map(&key));
    let pairs = new.iter().map(|row| (before.get(&key(row)).copied(), Some(row)));
    let pairs = pairs.filter(|(old, new)| !old.zip(*new).is_some_and(|(old, new)| is_same(old, new)));
    pairs.chain(old.iter().filter(|row| !after.contains(&key(row))).map(|row| (Some(row), None))).collect()
}

impl TableDifference {
    fn of(table: &'static str) -> Self {
        Self { table, ..Self::default() }
    }

    /// Counts the pairs, and lists the first. `label` gives a row's item, and says which of the item's rows it is.
    fn with<R>(
        mut self,
        pairs: Vec<Pair<R>>,
        label: impl Fn(&R) -> (Option<ItemId>, String),
        value: impl Fn(&R) -> String,
    ) -> Self {
        for (old, new) in pairs {
            let (count, row) = match (old, new) {
                (Some(_), Some(row)) => (&mut self.changed, row),
                (None, Some(row)) => (&mut self.added, row),
                (Some(row), None) => (&mut self.removed, row),
                (None, None) => continue,
            };
            *count += 1;
            if *count <= MOST_ROWS {
                let ((item, what), [old, new]) = (label(row), excerpts(old.map(&value), new.map(&value)));
                self.rows.push(RowDifference { item, name: None, what, old, new });
            }
        }
        self
    }
}

/// Shortens long values to the part in which they begin to differ.
fn excerpts(old: Option<String>, new: Option<String>) -> [Option<String>; 2] {
    let common = old.iter().zip(&new).flat_map(|(old, new)| old.chars().zip(new.chars()));
    let common = common.take_while(|(old, new)| old == new).count();
    let skipped = if common > VALUE_CHARS / 2 { common - LEADING_CHARS } else { 0 };
    [old, new].map(|value| {
        let value = value?;
        let mut rest = value.chars().skip(skipped);
        let shown = String::from_iter(rest.by_ref().take(VALUE_CHARS));
        Some(format!("{}{shown}{}", if skipped > 0 { "…" } else { "" }, rest.next().map_or("", |_| "…")))
    })
}

fn joined(parts: impl IntoIterator<Item = Option<String>>) -> String {
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

/// Compares the items without their `seq`, which one new row of an export changes in all the rows after it.
fn items(old: &Content, new: &Content) -> TableDifference {
    let is_same = |a: &Item, b: &Item| {
        (a.kind, &a.parent, a.sort, &a.table, &a.status) == (b.kind, &b.parent, b.sort, &b.table, &b.status)
    };
    let value = |item: &Item| {
        joined([
            Some(item.kind.as_str().to_owned()),
            item.parent.as_ref().map(|parent| format!("in {parent}")),
            item.status.as_ref().map(ToString::to_string),
            item.sort.map(|sort| format!("{} order", sort.as_str())),
            item.table.as_ref().map(|table| format!("table {table}")),
        ])
    };
    let pairs = differing(&old.items, &new.items, |item| &item.id, is_same);
    TableDifference::of("items").with(pairs, |item| (Some(item.id.clone()), String::new()), value)
}

/// Compares the facts of the items that stay. Those of the others come and go with their items.
fn facts(old: &Content, new: &Content) -> TableDifference {
    let mut table = TableDifference::of("facts");
    for item in new.items.iter().filter(|item| old.item(&item.id).is_some()) {
        let [before, after] = [old, new].map(|content| Vec::from_iter(content.facts.of(item.id.as_str())));
        if before == after {
            continue;
        }
        let label = |fact: &FactValue| (Some(item.id.clone()), title_of(fact));
        let pairs = differing(
            &before,
            &after,
            |it| (it.kind, it.seq, it.part, it.language),
            |a, b| a.value == b.value,
        );
        table = table.with(pairs, label, |fact| fact.value.to_owned());
    }
    table
}

fn title_of(fact: &FactValue) -> String {
    let mut title = fact.kind.to_owned();
    title.extend((fact.seq > 1).then(|| format!("#{}", fact.seq)));
    title.extend((fact.part != "value").then(|| format!(".{}", fact.part)));
    title.extend((!fact.language.is_empty()).then(|| format!("@{}", fact.language)));
    title
}

fn newly_stale(old: &Content, new: &Content, languages: &Languages) -> TableDifference {
    let mut table = TableDifference::of("facts");
    for item in new.items.iter().filter(|item| new.facts.of(item.id.as_str()).any(|it| !it.source.is_empty()))
    {
        let [before, after] = [old, new].map(|content| Vec::from_iter(content.facts.of(item.id.as_str())));
        let printed = before.iter().filter(|it| !it.is_stale(&before, languages));
        let printed = FxHashSet::from_iter(printed.map(title_of));
        let stale =
            after.iter().filter(|it| it.is_stale(&after, languages) && printed.contains(&title_of(it)));
        let label = |fact: &FactValue| (Some(item.id.clone()), title_of(fact));
        table = table.with(stale.map(|it| (Some(it), None)).collect(), label, |fact| fact.value.to_owned());
    }
    table
}

fn packages(old: &Content, new: &Content) -> TableDifference {
    let is_same = |a: &Package, b: &Package| {
        (&a.item, &a.size, &a.unit, &a.extra) == (&b.item, &b.size, &b.unit, &b.extra)
    };
    let value = |package: &Package| {
        let size = Vec::from_iter(package.size.iter().chain(&package.unit).map(|it| it.as_str())).join(" ");
        let extra = package.extra.iter().map(|(column, text)| Some(format!("{column} {text}")));
        let item = Some(format!("of {}", package.item));
        joined([Some(size).filter(|it| !it.is_empty())].into_iter().chain(extra).chain([item]))
    };
    let pairs = differing(&old.packages, &new.packages, |package| &package.sku, is_same);
    TableDifference::of("packages").with(pairs, |it| (Some(it.item.clone()), it.sku.to_string()), value)
}

fn prices(
    old: &[Price],
    new: &[Price],
    currency: &Currency,
    skus: &FxHashMap<&Sku, &ItemId>,
) -> TableDifference {
    let mut pairs = differing(old, new, |price| (&price.sku, &price.terms), |a, b| a.amount == b.amount);
    // A slipped decimal mark should be the first thing that people see. An amount that was or becomes zero comes first.
    pairs.sort_by_cached_key(|(old, new)| {
        let ratio = old.zip(*new).map(|(old, new)| {
            let (old, new) = (old.amount.decimal().abs(), new.amount.decimal().abs());
            old.min(new).checked_div(old.max(new)).unwrap_or_default()
        });
        (Reverse(ratio.is_some()), ratio)
    });
    let label = |price: &Price| {
        let terms = price.terms.as_deref().cloned().unwrap_or_default();
        let what = joined([
            Some(price.sku.to_string()),
            terms.list.map(|list| format!("list {list}")),
            terms.min_quantity.map(|least| format!("{least} or more")),
            terms.per.map(|per| format!("per {per}")),
            terms.valid_from.map(|day| format!("from {day}")),
            terms.valid_to.map(|day| format!("until {day}")),
            terms.territory.map(|countries| format!("in {countries}")),
            (terms.basis != PriceBasis::Net).then(|| terms.basis.as_str().to_owned()),
            terms.is_daily.then(|| "daily".to_owned()),
        ]);
        (skus.get(&price.sku).map(|item| (*item).clone()), what)
    };
    let table =
        TableDifference { currency: Some(currency.as_str().to_owned()), ..TableDifference::of("prices") };
    table.with(pairs, label, |price| price.amount.to_string())
}

fn restrictions(
    old: &[Restriction],
    new: &[Restriction],
    skus: &FxHashMap<&Sku, &ItemId>,
) -> TableDifference {
    let label = |restriction: &Restriction| match &restriction.subject {
        Restricted::Item(item) => (Some(item.clone()), String::new()),
        Restricted::Sku(sku) => (skus.get(sku).map(|item| (*item).clone()), sku.to_string()),
    };
    let pairs = differing(old, new, |restriction| restriction, |_, _| true);
    TableDifference::of("restrictions")
        .with(pairs, label, |it| format!("not for sale in {}", it.country.as_str()))
}

fn phrases(old: &[Phrase], new: &[Phrase]) -> TableDifference {
    let pairs = differing(old, new, |phrase| (&phrase.key, phrase.tag()), |a, b| a.text == b.text);
    let label = |phrase: &Phrase| (None, format!("{} {}", phrase.key, phrase.tag()).trim_end().to_owned());
    TableDifference::of("phrases").with(pairs, label, |phrase| phrase.text.clone())
}

/// The item of some goods, and their SKU if they are one.
fn goods(goods: Option<&Goods>, skus: &FxHashMap<&Sku, &ItemId>) -> (Option<ItemId>, Option<String>) {
    match goods {
        Some(Goods::Item(item)) => (Some(item.clone()), None),
        Some(Goods::Sku(sku)) => (skus.get(sku).map(|item| (*item).clone()), Some(sku.to_string())),
        None => (None, None),
    }
}

fn discounts(old: &[Discount], new: &[Discount], skus: &FxHashMap<&Sku, &ItemId>) -> TableDifference {
    let pairs = differing(
        old,
        new,
        |it| (&it.list, &it.goods, it.min_quantity, it.valid_from, it.valid_to),
        |a, b| a.cells() == b.cells(),
    );
    let label = |discount: &Discount| {
        let (item, sku) = goods(discount.goods.as_ref(), skus);
        let what = joined([
            Some(discount.list.to_string()),
            sku,
            discount.min_quantity.map(|least| format!("{least} or more")),
            discount.valid_from.map(|day| format!("from {day}")),
            discount.valid_to.map(|day| format!("until {day}")),
        ]);
        (item, what)
    };
    let value = |discount: &Discount| {
        let from = discount.from.as_ref().map(|list| format!("of the list {list}"));
        joined([
            Some(format!("{}% off", discount.percent)),
            from,
            discount.round.map(|it| format!("rounded to {it}")),
        ])
    };
    TableDifference::of("discounts").with(pairs, label, value)
}

fn customers(old: &[Customer], new: &[Customer]) -> TableDifference {
    let value = |customer: &Customer| {
        let cells =
            Customer::COLUMNS.into_iter().zip(customer.cells()).skip(1).filter(|(_, cell)| !cell.is_empty());
        let extra = customer.extra.iter().map(|(column, text)| format!("{column} {text}"));
        joined(cells.map(|(column, cell)| format!("{column} {cell}")).chain(extra).map(Some))
    };
    let pairs = differing(old, new, |it| (&it.id, &it.publication), |a, b| value(a) == value(b));
    TableDifference::of("customers").with(pairs, |customer| (None, customer.id.to_string()), value)
}

fn assortments(
    old: &[(CustomerId, Goods)],
    new: &[(CustomerId, Goods)],
    skus: &FxHashMap<&Sku, &ItemId>,
) -> TableDifference {
    let label = |(customer, listed): &(CustomerId, Goods)| {
        let (item, sku) = goods(Some(listed), skus);
        (item, joined([Some(customer.to_string()), sku]))
    };
    let pairs = differing(old, new, |row| row, |_, _| true);
    TableDifference::of("assortments").with(pairs, label, |_| "in the assortment".to_owned())
}

/// A row of `outline` or `suppressions`: its item, its publication and base, and what it does.
type Described = (Option<ItemId>, String, String);

/// Compares the rows of `outline` and of `suppressions`. They have no key, so they are only added and removed.
fn publication_rows(
    old: &Transaction,
    new: &Transaction,
    settings: &Settings,
) -> Result<[TableDifference; 2]> {
    let read = |snapshot: &Transaction| -> Result<[Vec<Described>; 2]> {
        let (mut outline, mut suppressions) = (Vec::new(), Vec::new());
        for publication in settings.publications.keys() {
            outline.extend(snapshot.outline_rows(publication)?.into_iter().map(outline_row));
            suppressions.extend(snapshot.suppressions(publication)?.into_iter().map(suppression));
        }
        Ok([outline, suppressions])
    };
    let (old, new) = (read(old)?, read(new)?);
    Ok([(0, "outline"), (1, "suppressions")].map(|(position, table)| {
        let pairs = differing(&old[position], &new[position], |row| row, |_, _| true);
        TableDifference::of(table).with(pairs, |row| (row.0.clone(), row.1.clone()), |row| row.2.clone())
    }))
}

fn outline_row(row: OutlineRow) -> Described {
    let value = joined([
        row.parent.map(|parent| format!("in {parent}")),
        row.via.map(|via| format!("by way of {via}")),
        row.places.map(|places| if places { "placed" } else { "not placed" }.to_owned()),
        row.seq.map(|seq| format!("at {seq}")),
        row.sort.map(|sort| format!("{} order", sort.as_str())),
        row.table.map(|table| format!("table {table}")),
        row.widgets,
        row.exclude.map(|is_excluded| if is_excluded { "excluded" } else { "included" }.to_owned()),
        row.place_as.map(|place_as| format!("as {}", place_as.as_str())),
        row.select.map(|filter| format!("filled with {filter}")),
    ]);
    (Some(row.item), joined([Some(row.publication.to_string()), row.base.map(|it| it.to_string())]), value)
}

fn suppression(row: Suppression) -> Described {
    let scope = joined([Some(row.publication.to_string()), row.base.map(|it| it.to_string())]);
    (row.item, scope, joined([Some(row.xpath), row.expect]))
}

/// Lists in their order the items that have the same parent in `other`.
fn item_order<'a>(content: &'a Content, other: &Content) -> Vec<&'a ItemId> {
    let stays = |item: &&Item| other.item(&item.id).is_some_and(|it| it.parent == item.parent);
    let mut items = Vec::from_iter(content.items.iter().filter(stays));
    items.sort_by_key(|item| (&item.parent, item.seq));
    items.into_iter().map(|item| &item.id).collect()
}

/// Lists in their order the SKUs that the same item has in `other`.
fn sku_order<'a>(content: &'a Content, other: &Content) -> Vec<&'a Sku> {
    let staying = FxHashSet::from_iter(other.packages.iter().map(|it| (&it.item, &it.sku)));
    content.packages.iter().filter(|it| staying.contains(&(&it.item, &it.sku))).map(|it| &it.sku).collect()
}
