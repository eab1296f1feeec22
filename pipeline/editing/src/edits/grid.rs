//! Many items as one table, with a line for each SKU and a column for each kind of fact and price.

use std::collections::{BTreeMap, BTreeSet};

use galley_load::edit::Version;
use galley_model::limits::exceeded;
use galley_model::{Diagnostic, ItemId, Kind, Package, Settings, Sku};
use galley_store::edits::{Cells, Editable, Layer, PriceId, RowId};
use galley_store::{FactRow, Scope, Store, Transaction};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::index::{ContentIndex, IndexEntry, SearchIndex};
use super::item::known_currencies;
use super::search::{fold, words_of};

const DEFAULT_ITEMS: usize = 100;
const MOST_ITEMS: usize = 500;
const MOST_KEYS: usize = 5000;
/// A longer value is a picture's data, which no one edits.
const LONGEST_VALUE: usize = 100_000;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GridChoice {
    /// Only this item and those beneath it, at any depth.
    pub under: Option<ItemId>,
    /// Only the items that a search for these words finds, and the products beneath them.
    pub text: String,
    /// Up to 5,000 SKUs or ids. If there are any, the grid has just their items, in this order.
    pub keys: Vec<String>,
    /// How many items to skip.
    pub offset: usize,
    /// How many items to return: 100 by default, and at most 500.
    pub limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Grid {
    /// The version to give as `from` when saving.
    pub version: Version,
    /// How many items are chosen, and how many of them the lines are of.
    pub total: usize,
    pub listed: usize,
    /// The key of each column's rows, by the column's title. Its `item` and `sku` are empty.
    pub columns: BTreeMap<String, RowId>,
    pub lines: Vec<GridLine>,
}

#[derive(Serialize, JsonSchema)]
pub struct GridLine {
    pub item: ItemId,
    pub kind: Option<&'static str>,
    /// The item's name, or else that of the nearest item above it.
    pub name: Option<String>,
    pub is_retired: bool,
    /// A product has a line for each package. One without packages is its own SKU.
    pub sku: Option<Sku>,
    /// The package's size and unit.
    pub size: String,
    /// The cells of the SKU's prices, and on an item's first line those of its facts, by column.
    pub cells: BTreeMap<String, Cells>,
    /// The columns in which a person has set or removed the value.
    pub edited: Vec<String>,
    /// Those of them that are flagged.
    pub flagged: Vec<String>,
}

impl ContentIndex {
    pub fn grid(&self, store: &Store, settings: &Settings, choice: &GridChoice) -> Result<Grid, Diagnostic> {
        if choice.keys.len() > MOST_KEYS {
            return Err(exceeded(
                format!("there are over {MOST_KEYS} SKUs or ids"),
                "load so many as a data file",
            ));
        }
        let (total, heads, snapshot) = self.with(store, settings, |index, snapshot| {
            let (total, entries) = match choice.keys.is_empty() {
                true => index.chosen(choice),
                false => index.named(&choice.keys, &snapshot)?,
            };
            Ok::<_, Diagnostic>((
                total,
                Vec::from_iter(entries.into_iter().map(|it| index.head(it))),
                snapshot,
            ))
        })??;
        let mut grid = Grid {
            version: Version::of_load(&snapshot)?,
            total,
            listed: heads.len(),
            columns: usual_columns(&snapshot, settings)?,
            lines: Vec::new(),
        };
        grid.fill(heads, &snapshot)?;
        Ok(grid)
    }
}

impl SearchIndex {
    /// Returns how many items are chosen, and a page of them. Each comes after the item above it.
    fn chosen(&self, choice: &GridChoice) -> (usize, Vec<&IndexEntry>) {
        let text = fold(&choice.text);
        let mut is_found = vec![false; self.entries.len()];
        self.matching(&words_of(&text)).for_each(|(position, _)| is_found[position] = true);
        let mut children: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
        for (position, entry) in self.entries.iter().enumerate().filter(|(_, it)| it.kind.is_some()) {
            children.entry(entry.parent_position).or_default().push(position);
        }
        let order = |at: &usize| (self.entries[*at].seq.is_none(), self.entries[*at].seq, *at);
        let mut below = |parent: Option<usize>| {
            let mut all = children.remove(&parent).unwrap_or_default();
            all.sort_unstable_by_key(order);
            all.into_iter().rev()
        };
        let mut waiting: Vec<(usize, bool)> = match &choice.under {
            Some(id) => {
                self.entries.iter().position(|it| it.id == *id).map(|at| (at, false)).into_iter().collect()
            }
            None => below(None).map(|at| (at, false)).collect(),
        };
        let mut chosen = Vec::new();
        while let Some((at, is_in_found)) = waiting.pop() {
            let (entry, is_chosen) = (&self.entries[at], is_in_found || is_found[at]);
            chosen.extend(is_chosen.then_some(entry));
            waiting
                .extend(below(Some(at)).map(|child| (child, is_chosen && entry.kind != Some(Kind::Section))));
        }
        let limit = choice.limit.unwrap_or(DEFAULT_ITEMS).min(MOST_ITEMS);
        (chosen.len(), chosen.into_iter().skip(choice.offset).take(limit).collect())
    }

    /// Returns the items that have these SKUs or ids, with their number.
    fn named(
        &self,
        keys: &[String],
        snapshot: &Transaction,
    ) -> Result<(usize, Vec<&IndexEntry>), Diagnostic> {
        let skus = Vec::from_iter(keys.iter().map(|key| Sku::from(key.as_str())));
        let (items, mut seen) = (snapshot.items_of_skus(&skus.iter().collect())?, BTreeSet::new());
        let entries = skus.iter().filter_map(|key| self.get(items.get(key).unwrap_or(&key.as_str().into())));
        let entries = Vec::from_iter(entries.filter(|it| it.kind.is_some() && seen.insert(&it.id)));
        Ok((entries.len(), entries))
    }

    /// Makes an item's line, without its values.
    fn head(&self, entry: &IndexEntry) -> GridLine {
        let lineage = || [entry].into_iter().chain(self.ancestors(entry));
        let (size, cells, edited, flagged) = Default::default();
        GridLine {
            item: entry.id.clone(),
            kind: entry.kind.map(|kind| kind.as_str()),
            name: lineage().find_map(|it| it.name.as_deref()).map(str::to_owned),
            is_retired: lineage().any(|it| it.is_retired),
            sku: (entry.kind == Some(Kind::Product)).then(|| entry.id.as_str().into()),
            size,
            cells,
            edited,
            flagged,
        }
    }
}

impl Grid {
    /// Takes out the columns for which `is_shown` is false, with their values.
    pub fn retain_columns(&mut self, is_shown: impl Fn(&RowId) -> bool) {
        self.columns.retain(|_, row| is_shown(row));
        for line in &mut self.lines {
            line.cells.retain(|title, _| self.columns.contains_key(title));
            line.edited.retain(|title| self.columns.contains_key(title));
            line.flagged.retain(|title| self.columns.contains_key(title));
        }
    }

    fn fill(&mut self, heads: Vec<GridLine>, snapshot: &Transaction) -> Result<(), Diagnostic> {
        let items = Vec::from_iter(heads.iter().map(|it| it.item.clone()));
        let scope = Scope::Items(&items);
        let (packages, facts, edits) = (snapshot.packages(scope)?, snapshot.facts(scope)?, snapshot.edits()?);
        let by_item =
            BTreeMap::from_iter(packages.chunk_by(|a, b| a.item == b.item).map(|it| (&it[0].item, it)));
        // The position of each item's first line, and of each SKU's.
        let mut positions: BTreeMap<(ItemId, Option<Sku>), usize> = BTreeMap::new();
        for head in heads {
            positions.insert((head.item.clone(), None), self.lines.len());
            let lines = match by_item.get(&head.item) {
                Some(packages) => packages.iter().map(|package| head.of_package(package)).collect(),
                None => vec![head],
            };
            for line in lines {
                positions.entry((line.item.clone(), line.sku.clone())).or_insert(self.lines.len());
                self.lines.push(line);
            }
        }
        let skus = self.lines.iter().filter_map(|it| Some((it.sku.clone()?, it.item.clone()))).collect();
        let values = items
            .iter()
            .flat_map(|item| facts.of(item.as_str()).map(|fact| FactRow { item: item.as_str(), fact }));
        let values =
            values.filter(|row| row.fact.value.len() <= LONGEST_VALUE).map(|row| (row.id(), row.cells()));
        let position = |row: &RowId| {
            positions.get(&(row.item()?.clone(), row.price().map(|it| it.sku.clone()))).copied()
        };
        for (row, cells) in values.chain(snapshot.price_cells(Layer::Edited, &skus)?) {
            if let (Some(at), Some((title, column))) = (position(&row), column_of(&row)) {
                self.lines[at].cells.insert(title.clone(), cells);
                self.columns.entry(title).or_insert(column);
            }
        }
        let flagged = BTreeSet::from_iter(snapshot.flags(scope)?.into_iter().map(|flag| flag.row));
        for (row, _) in items.iter().flat_map(|item| edits.of_item(item.as_str())) {
            if let (Some(at), Some((title, _))) = (position(row), column_of(row)) {
                self.lines[at].flagged.extend(flagged.contains(row).then(|| title.clone()));
                self.lines[at].edited.push(title);
            }
        }
        Ok(())
    }
}

impl GridLine {
    fn of_package(&self, package: &Package) -> Self {
        let size = Vec::from_iter([&package.size, &package.unit].into_iter().flatten().map(|it| it.as_str()));
        let (cells, edited, flagged) = Default::default();
        let (item, name, sku) = (self.item.clone(), self.name.clone(), Some(package.sku.clone()));
        Self { item, name, sku, size: size.join(" "), cells, edited, flagged, ..*self }
    }
}

/// Returns the title and the key of the column that holds a fact or a price.
fn column_of(row: &RowId) -> Option<(String, RowId)> {
    match row.clone() {
        RowId::Fact { kind, seq, part, language, .. } => {
            Some((row.to_string(), RowId::Fact { item: "".into(), kind, seq, part, language }))
        }
        RowId::Price(price) => {
            Some((price.terms(), RowId::Price(PriceId { item: None, sku: "".into(), ..price })))
        }
        _ => None,
    }
}

/// Returns the columns that can be filled in even where no chosen item has a value.
fn usual_columns(snapshot: &Transaction, settings: &Settings) -> Result<BTreeMap<String, RowId>, Diagnostic> {
    let mut rows = Vec::new();
    for info in snapshot.fact_types()? {
        let fact =
            |part| RowId::Fact { item: "".into(), kind: info.kind.clone(), seq: 1, part, language: None };
        rows.extend(info.parts.iter().cloned().map(fact));
    }
    let lists = snapshot.price_lists()?;
    for currency in known_currencies(snapshot, settings)? {
        rows.extend([None].into_iter().chain(lists.iter().cloned().map(Some)).map(|list| {
            let (item, min_quantity, valid_from, valid_to, territory) = Default::default();
            let (sku, currency) = ("".into(), currency.clone());
            RowId::Price(PriceId { item, sku, currency, list, min_quantity, valid_from, valid_to, territory })
        }));
    }
    Ok(rows.iter().filter_map(column_of).collect())
}
