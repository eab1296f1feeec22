//! Applies operations to the edits of their rows, in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use galley_model::{Diagnostic, status};
use galley_store::Transaction;
use galley_store::edits::{Cells, Edit, Edits, Layer, Presence, PriceId, RowId, Violation};

use super::flags::violation_error;
use super::parse::{ParsedOperation, place};
use super::{Operation, owned};
use crate::Result;

pub struct EditDraft {
    pub edits: Arc<Edits>,
    /// The cells of the rows that the operations name: as loads gave them, and as readers see them before this change.
    pub loaded: BTreeMap<RowId, Cells>,
    pub shown: BTreeMap<RowId, Cells>,
    /// The new edit of each row that is touched.
    pub after: BTreeMap<RowId, Option<Edit>>,
}

impl EditDraft {
    pub fn on<'r>(snapshot: &Transaction, rows: impl Iterator<Item = &'r RowId>) -> Result<Self> {
        let rows: BTreeSet<_> = rows.collect();
        let (loaded, shown) = (snapshot.cells(Layer::Loaded, &rows)?, snapshot.cells(Layer::Edited, &rows)?);
        let mut draft = Self { edits: snapshot.edits()?, loaded, shown, after: BTreeMap::new() };
        draft.after = rows.into_iter().map(|row| (row.clone(), draft.before(row).cloned())).collect();
        Ok(draft)
    }

    pub fn before(&self, row: &RowId) -> Option<&Edit> {
        self.edits.get(row).map(|entry| &entry.edit)
    }

    pub fn edit(&self, row: &RowId) -> Option<&Edit> {
        self.after.get(row).map_or_else(|| self.before(row), Option::as_ref)
    }

    /// Returns the row's cells as they will be after this change.
    pub fn drafted(&self, row: &RowId) -> Option<Cells> {
        let loaded = self.loaded.get(row).cloned();
        match self.edit(row) {
            Some(edit) => edit.over(loaded),
            // Without any edit, the row may still exist: a price makes a product without packages its own package.
            None if self.before(row).is_none() => self.shown.get(row).cloned(),
            None => loaded,
        }
    }

    pub fn put(&mut self, row: &RowId, edit: Option<Edit>) {
        self.after.insert(row.clone(), edit);
    }

    pub fn apply(&mut self, ParsedOperation { operation, label }: &ParsedOperation) -> Result<()> {
        let row = operation.row();
        let (exists, is_loaded) = (self.drafted(row).is_some(), self.loaded.contains_key(row));
        let is_set_aside = self.before(row).is_some() && !self.shown.contains_key(row);
        match operation {
            Operation::Add { .. } if exists && is_entity(row) && !is_set_aside => return Err(duplicate(row)),
            Operation::Add { row: RowId::Fact { .. } | RowId::Price(_) | RowId::Phrase { .. }, .. }
                if exists =>
            {
                return Err(duplicate(row));
            }
            Operation::Add { row: RowId::Price(_), cells }
            | Operation::Set { row: RowId::Price(_), cells } => {
                self.set_price(row, cells)?;
            }
            Operation::Set { .. } if !exists && is_entity(row) => return Err(unknown(row)),
            Operation::Add { cells, .. } | Operation::Set { cells, .. } => {
                self.set(row, cells, label.clone())
            }
            // A loaded item is only retired, so that it keeps its prices, its history and its place.
            Operation::Remove { row: RowId::Item { .. } } if is_loaded => {
                self.set(row, &owned([("status", status::DISCONTINUED)]), None);
            }
            Operation::Remove { .. } if is_loaded => {
                let beneath = self.loaded.get(row).cloned().unwrap_or_default();
                self.put(row, Some(Edit { beneath, ..Edit::new(Presence::Removed) }));
            }
            Operation::Remove { .. } => self.forget_with_dependents(row),
            Operation::Revert { .. } if exists && !is_loaded => self.forget_with_dependents(row),
            Operation::Revert { .. } => self.put(row, None),
            Operation::RevertCells { columns, .. } if is_loaded && exists => {
                let loaded = |column: &String| self.loaded.get(row).and_then(|it| it.get(column)).cloned();
                let cells = columns.iter().map(|it| (it.clone(), loaded(it).unwrap_or_default())).collect();
                if row.price().is_some() { self.set_price(row, &cells)? } else { self.set(row, &cells, None) }
            }
            Operation::RevertCells { .. } => {
                let message = format!("the {row} has no loaded cells to go back to");
                return Err(
                    Diagnostic::error("invalid-value", message, "revert the whole row").at(place(row, None))
                );
            }
            Operation::Keep { .. } => self.keep(row),
        }
        Ok(())
    }

    fn set(&mut self, row: &RowId, cells: &Cells, label: Option<String>) {
        let loaded = self.loaded.get(row);
        let earlier = self.edit(row).filter(|edit| edit.presence != Presence::Removed).cloned();
        let mut edit = earlier.unwrap_or(Edit { label, ..Edit::new(Presence::Changed) });
        if loaded.is_none() || !is_entity(row) {
            edit.presence = Presence::Added;
        }
        for (column, text) in cells {
            let beneath = loaded.and_then(|cells| cells.get(column));
            edit.cells.remove(column);
            edit.beneath.remove(column);
            if beneath.map_or("", String::as_str) != text {
                edit.cells.insert(column.clone(), text.clone());
                edit.beneath.extend(beneath.map(|text| (column.clone(), text.clone())));
            }
        }
        let says_something = loaded.is_none() || !edit.cells.is_empty();
        self.put(row, says_something.then_some(edit));
    }

    /// Sets some cells of a price. Its edit holds them all, so that no load can put an amount with another `per`.
    fn set_price(&mut self, row: &RowId, typed: &Cells) -> Result<()> {
        let mut cells = self.drafted(row).unwrap_or_default();
        cells.extend(typed.clone());
        cells.retain(|_, text| !text.is_empty());
        if !cells.contains_key("amount") {
            let problem = Diagnostic::error("missing-value", "the price has no `amount`", "fill it in");
            return Err(problem.at(place(row, Some("amount"))));
        }
        let loaded = self.loaded.get(row).cloned();
        let edit = (loaded.as_ref() != Some(&cells)).then(|| Edit {
            cells: PriceId::CELLS.map(|it| (it.to_owned(), cells.remove(it).unwrap_or_default())).into(),
            beneath: loaded.unwrap_or_default(),
            ..Edit::new(Presence::Added)
        });
        self.put(row, edit);
        Ok(())
    }

    fn keep(&mut self, row: &RowId) {
        let Some(mut edit) = self.edit(row).cloned() else { return };
        edit.beneath = self.loaded.get(row).cloned().unwrap_or_default();
        if edit.presence != Presence::Removed && !edit.cells.is_empty() {
            edit.beneath.retain(|column, _| edit.cells.contains_key(column));
        }
        self.put(row, Some(edit));
    }

    /// Drops the row's edit. For an item that includes the edits that name it, and for a package those of its
    /// restrictions and prices.
    fn forget_with_dependents(&mut self, row: &RowId) {
        if !is_entity(row) {
            return self.put(row, None);
        }
        let depends = |other: &&RowId| match (row, other) {
            (RowId::Item { item }, _) => other.items_named().any(|it| it == item),
            (RowId::Package { item, sku }, RowId::Restriction { item: of, sku: Some(named), .. }) => {
                item == of && sku == named
            }
            (RowId::Package { item, sku }, RowId::Price(price)) => {
                other.item() == Some(item) && price.sku == *sku
            }
            _ => false,
        };
        let rows = self.edits.iter().map(|(row, _)| row).chain(self.after.keys());
        let rows: Vec<_> = rows.filter(depends).chain([row]).cloned().collect();
        self.after.extend(rows.into_iter().map(|row| (row, None)));
    }
}

/// Whether the row is an item or a package. Other rows depend on these, so only `add` creates them.
fn is_entity(row: &RowId) -> bool {
    matches!(row, RowId::Item { .. } | RowId::Package { .. })
}

fn duplicate(row: &RowId) -> Diagnostic {
    match row {
        RowId::Package { item, sku } => {
            violation_error(row, &Violation::SkuElsewhere(sku.clone(), item.clone()))
        }
        RowId::Fact { .. } => {
            let (message, remedy) =
                (format!("`{row}` has a value already"), "change that one, or take the next number");
            Diagnostic::error("conflicting-values", message, remedy).at(place(row, None))
        }
        RowId::Price(_) | RowId::Phrase { .. } => {
            Diagnostic::error("conflicting-values", format!("there is a {row} already"), "change that one")
                .at(place(row, None))
        }
        _ => {
            let message = format!("the id `{}` is taken", row.item().map_or("", |id| id.as_str()));
            Diagnostic::error("duplicate-id", message, "give each item an id of its own")
                .at(place(row, Some("id")))
        }
    }
}

pub fn unknown(row: &RowId) -> Diagnostic {
    let violation = match row {
        RowId::Package { sku, .. }
        | RowId::Price(PriceId { sku, .. })
        | RowId::Restriction { sku: Some(sku), .. } => Violation::UnknownSku(sku.clone()),
        _ => Violation::UnknownItem(row.item().cloned().unwrap_or_else(|| "".into())),
    };
    violation_error(row, &violation)
}
