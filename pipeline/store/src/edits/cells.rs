//! The store's rows as keys and cells, which is how edits see them.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use galley_model::{
    Country, ItemId, OutlineRow, Package, Phrase, Place, Restricted, Restriction, Sku, Suppression,
};

use super::{Cells, EDITED, RowId};
use crate::pack::{self, Row};
use crate::read::Keys;
use crate::{FactRow, ItemRow, Result, StoreTable, Transaction};

/// Whether a read includes people's edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// The rows that files, feeds and clones give.
    Loaded,
    /// The loaded rows with people's edits, as builds read them.
    Edited,
}

/// A kind of row that people can edit.
pub trait Editable {
    fn id(&self) -> RowId;
    /// Returns the cells that have a value.
    fn cells(&self) -> Cells;
    /// Makes a row of cells. Returns None if the key is another table's, or a cell is not valid for its column.
    fn from_cells(_id: &RowId, _cells: &Cells) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }
}

pub(super) fn filled<const N: usize>(cells: [(&str, Option<String>); N]) -> Cells {
    cells.into_iter().filter_map(|(column, text)| Some((column.to_owned(), text?))).collect()
}

pub(super) fn text(value: Option<impl ToString>) -> Option<String> {
    value.map(|value| value.to_string())
}

pub(super) fn parsed<T: FromStr>(cells: &Cells, column: &str) -> Option<Option<T>> {
    cells.get(column).map(|text| text.parse()).transpose().ok()
}

pub(super) fn name<'c, T: From<&'c str>>(cells: &'c Cells, column: &str) -> Option<T> {
    cells.get(column).map(|text| text.as_str().into())
}

impl Editable for ItemRow {
    fn id(&self) -> RowId {
        RowId::Item { item: self.id.clone() }
    }

    fn cells(&self) -> Cells {
        filled([
            ("kind", text(self.kind.map(|kind| kind.as_str()))),
            ("parent", text(self.parent.as_ref())),
            ("seq", text(self.seq)),
            ("sort", text(self.sort.map(|sort| sort.as_str()))),
            ("table", text(self.table.as_ref())),
            ("status", text(self.status.as_ref())),
        ])
    }

    fn from_cells(id: &RowId, cells: &Cells) -> Option<Self> {
        Some(Self {
            id: id.item()?.clone(),
            kind: parsed(cells, "kind")?,
            parent: name(cells, "parent"),
            seq: parsed(cells, "seq")?,
            sort: parsed(cells, "sort")?,
            table: name(cells, "table"),
            status: name(cells, "status"),
        })
    }
}

impl Editable for FactRow<'_> {
    fn id(&self) -> RowId {
        let (item, fact) = (self.item.into(), self.fact);
        let language = if fact.language.is_empty() { None } else { fact.language.parse().ok() };
        RowId::Fact { item, kind: fact.kind.into(), seq: fact.seq, part: fact.part.into(), language }
    }

    fn cells(&self) -> Cells {
        filled([("value", Some(self.fact.value.to_owned()))])
    }
}

impl Editable for Package {
    fn id(&self) -> RowId {
        RowId::Package { item: self.item.clone(), sku: self.sku.clone() }
    }

    fn cells(&self) -> Cells {
        let mut cells = filled([
            ("seq", text(self.seq)),
            ("size", text(self.size.as_ref())),
            ("unit", text(self.unit.as_ref())),
        ]);
        cells.extend(self.extra.iter().map(|(column, text)| (column.to_string(), text.to_string())));
        cells
    }

    fn from_cells(id: &RowId, cells: &Cells) -> Option<Self> {
        let RowId::Package { item, sku } = id.clone() else { return None };
        let extra = cells.iter().filter(|(column, _)| !["seq", "size", "unit"].contains(&column.as_str()));
        let extra = extra.map(|(column, text)| (column.as_str().into(), text.into())).collect();
        Some(Self {
            sku,
            item,
            seq: parsed(cells, "seq")?,
            size: name(cells, "size"),
            unit: name(cells, "unit"),
            extra,
        })
    }
}

impl Editable for OutlineRow {
    fn id(&self) -> RowId {
        self.into()
    }

    fn cells(&self) -> Cells {
        filled([
            ("seq", text(self.seq)),
            ("sort", text(self.sort.map(|sort| sort.as_str()))),
            ("table", text(self.table.as_ref())),
            ("widgets", self.widgets.clone()),
            ("exclude", text(self.exclude)),
            ("as", text(self.place_as.map(|place_as| place_as.as_str()))),
            ("select", self.select.clone()),
            ("place", text(self.places)),
        ])
    }

    fn from_cells(id: &RowId, cells: &Cells) -> Option<Self> {
        let RowId::Outline { publication, item, base, parent, via } = id.clone() else { return None };
        Some(Self {
            publication,
            item,
            base,
            parent,
            seq: parsed(cells, "seq")?,
            sort: parsed(cells, "sort")?,
            table: name(cells, "table"),
            widgets: name(cells, "widgets"),
            exclude: parsed(cells, "exclude")?,
            place_as: parsed(cells, "as")?,
            select: name(cells, "select"),
            origin: Place::file(EDITED),
            via,
            places: parsed(cells, "place")?,
        })
    }
}

impl Editable for Suppression {
    fn id(&self) -> RowId {
        self.into()
    }

    fn cells(&self) -> Cells {
        filled([("expect", self.expect.clone())])
    }

    fn from_cells(id: &RowId, cells: &Cells) -> Option<Self> {
        let RowId::Suppression { publication, item, base, xpath } = id.clone() else { return None };
        Some(Self {
            publication,
            xpath,
            item,
            base,
            expect: name(cells, "expect"),
            origin: Place::file(EDITED),
        })
    }
}

/// Gathers rows from one layer.
struct RowCollector<'a> {
    transaction: &'a Transaction,
    layer: Layer,
    is_wanted: &'a dyn Fn(&RowId) -> bool,
    found: BTreeMap<RowId, Cells>,
}

impl RowCollector<'_> {
    fn add(&mut self, row: &impl Editable) {
        let id = row.id();
        if (self.is_wanted)(&id) {
            // Outline rows may share a key, and then merge by column.
            self.found.entry(id).or_default().extend(row.cells());
        }
    }

    fn table<T: Editable + for<'r> Row<'r>>(&mut self, table: &StoreTable, keys: &Keys) -> Result<()> {
        if !keys.is_empty() {
            self.transaction
                .rows_in(self.layer, table, keys, |row: T| row)?
                .iter()
                .for_each(|row| self.add(row));
        }
        Ok(())
    }

    fn facts(&mut self, keys: &Keys) -> Result<()> {
        let pages = self.transaction.pages_in(self.layer, &StoreTable::Facts, keys)?;
        for row in pages.rows().filter(|row| keys.contains(pack::key(row))) {
            self.add(&pack::unpack::<FactRow>(row).ok_or_else(|| self.transaction.damaged())?);
        }
        Ok(())
    }
}

impl Transaction {
    /// Returns the cells of each of `rows` that the layer has.
    pub fn cells(&self, layer: Layer, rows: &BTreeSet<&RowId>) -> Result<BTreeMap<RowId, Cells>> {
        let keys = |is_of_table: fn(&RowId) -> bool| {
            Keys::among(rows.iter().filter(|row| is_of_table(row)).filter_map(
                |row| match row.publication() {
                    Some(publication) => Some(publication.as_str()),
                    None => row.item().map(ItemId::as_str),
                },
            ))
        };
        let is_wanted = &|row: &RowId| rows.contains(row);
        let mut all = RowCollector { transaction: self, layer, is_wanted, found: BTreeMap::new() };
        all.table::<ItemRow>(&StoreTable::Items, &keys(|row| matches!(row, RowId::Item { .. })))?;
        all.facts(&keys(|row| matches!(row, RowId::Fact { .. })))?;
        all.table::<Package>(&StoreTable::Packages, &keys(|row| matches!(row, RowId::Package { .. })))?;
        all.table::<OutlineRow>(&StoreTable::Outline, &keys(|row| matches!(row, RowId::Outline { .. })))?;
        all.table::<Suppression>(
            &StoreTable::Suppressions,
            &keys(|row| matches!(row, RowId::Suppression { .. })),
        )?;
        let phrase_keys = rows.iter().filter_map(|row| match row {
            RowId::Phrase { key, .. } => Some(key.as_str()),
            _ => None,
        });
        all.table::<Phrase>(&StoreTable::Phrases, &Keys::among(phrase_keys))?;
        all.found.extend(self.cells_of_prices(layer, rows)?);
        let restrictions: Vec<_> = rows.iter().filter_map(|row| Some((*row, row.restriction()?))).collect();
        if !restrictions.is_empty() {
            let known: Vec<Restriction> =
                self.rows_in(layer, &StoreTable::Restrictions, &Keys::ALL, |row| row)?;
            let found = restrictions.into_iter().filter(|(_, it)| known.binary_search(it).is_ok());
            all.found.extend(found.map(|(row, _)| (row.clone(), Cells::new())));
        }
        Ok(all.found)
    }

    /// Returns an item's own row, its facts, its packages, and the restrictions of the item and its packages.
    pub fn content_of(&self, layer: Layer, item: &ItemId) -> Result<BTreeMap<RowId, Cells>> {
        let key = Keys::one(item.as_str());
        let mut all = RowCollector { transaction: self, layer, is_wanted: &|_| true, found: BTreeMap::new() };
        all.table::<ItemRow>(&StoreTable::Items, &key)?;
        all.facts(&key)?;
        all.table::<Package>(&StoreTable::Packages, &key)?;
        let edits = self.edits()?;
        for Restriction { subject, country } in
            self.rows_in(layer, &StoreTable::Restrictions, &Keys::ALL, |row| row)?
        {
            let sku = match subject {
                Restricted::Item(id) if id == *item => None,
                Restricted::Item(_) => continue,
                Restricted::Sku(sku) => {
                    // A file may restrict a package that a person has added.
                    let package = RowId::Package { item: item.clone(), sku: sku.clone() };
                    if !all.found.contains_key(&package)
                        && (layer == Layer::Edited || edits.get(&package).is_none())
                    {
                        continue;
                    }
                    Some(sku)
                }
            };
            all.found.insert(RowId::Restriction { item: item.clone(), sku, country }, Cells::new());
        }
        Ok(all.found)
    }

    /// Returns the item of each of these SKUs that some package has. Edits that are set aside count too.
    pub fn items_of_skus(&self, skus: &BTreeSet<&Sku>) -> Result<BTreeMap<Sku, ItemId>> {
        let (loaded, edits) = (self.loaded()?.items_by_sku()?, self.edits()?);
        let mut found: BTreeMap<_, _> =
            skus.iter().filter_map(|sku| Some((Sku::clone(sku), loaded.get(*sku)?.clone()))).collect();
        for (row, _) in edits.made() {
            if let RowId::Package { item, sku } = row
                && skus.contains(sku)
            {
                found.insert(sku.clone(), item.clone());
            }
        }
        Ok(found)
    }

    /// Returns a country in which a file or a feed restricts the package, if there is one.
    pub fn loaded_restriction_of(&self, sku: &Sku) -> Result<Option<Country>> {
        let rows: Vec<Restriction> =
            self.rows_in(Layer::Loaded, &StoreTable::Restrictions, &Keys::ALL, |row| row)?;
        Ok(rows
            .into_iter()
            .find(|row| matches!(&row.subject, Restricted::Sku(it) if it == sku))
            .map(|row| row.country))
    }

    /// Returns the outline rows and suppressions of all publications.
    pub fn publication_rows(&self, layer: Layer) -> Result<(Vec<OutlineRow>, Vec<Suppression>)> {
        Ok((
            self.rows_in(layer, &StoreTable::Outline, &Keys::ALL, |row| row)?,
            self.rows_in(layer, &StoreTable::Suppressions, &Keys::ALL, |row| row)?,
        ))
    }
}
