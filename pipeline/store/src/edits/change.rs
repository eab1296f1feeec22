//! Edits, the changes that made them, and the state that the journal adds up to.

use std::collections::BTreeMap;
use std::sync::Arc;

use galley_model::{Fingerprint, ItemId};
use serde::{Deserialize, Serialize};

use super::{Cells, RowId};

/// Says whether an edited row exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Presence {
    /// The row is there whether or not a load gives it.
    Added,
    /// The row is there for as long as a load gives it.
    Changed,
    Removed,
}

/// All that people have done to one row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub presence: Presence,
    /// The new values. An empty text empties its cell.
    pub cells: Cells,
    /// The loaded values of those cells, or of the removed row, when the person made the edit.
    pub beneath: Cells,
    /// A fact's type as it was typed, where that is not its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The text that the fact or phrase translates, if it is in another language. An edit without `cells` confirms that the
    /// value `beneath` translates this text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub translates: Option<String>,
    /// Whether the fact or phrase is the one that the others are translated from.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_source: bool,
}

impl Edit {
    pub fn new(presence: Presence) -> Self {
        let (cells, beneath, label, translates) = Default::default();
        Self { presence, cells, beneath, label, translates, is_source: false }
    }

    /// Applies the edit to the loaded row. Returns None if there is no row afterwards.
    pub fn over(&self, loaded: Option<Cells>) -> Option<Cells> {
        let mut cells = match self.presence {
            Presence::Added => loaded.unwrap_or_default(),
            Presence::Changed => loaded?,
            Presence::Removed => return None,
        };
        cells.extend(self.cells.clone());
        cells.retain(|_, text| !text.is_empty());
        Some(cells)
    }

    /// Whether a load has since given a value that the person has neither seen nor entered.
    pub fn is_outdated(&self, loaded: Option<&Cells>) -> bool {
        if self.presence == Presence::Removed {
            return loaded.is_some_and(|cells| *cells != self.beneath);
        }
        self.cells.iter().any(|(column, own)| {
            let now = loaded.and_then(|cells| cells.get(column));
            now != self.beneath.get(column) && now.map_or("", String::as_str) != own
        })
    }
}

/// What one change did to one row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub row: RowId,
    /// The row as readers saw it before and after; None where there was none.
    pub old: Option<Cells>,
    pub new: Option<Cells>,
    pub before: Option<Edit>,
    pub after: Option<Edit>,
}

/// One save or undo.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// The change's number. They count from 1, without gaps.
    pub number: u64,
    pub who: String,
    /// The time in UTC, as `2027-01-31T09:30:00Z`.
    pub when: String,
    pub undoes: Option<u64>,
    pub steps: Vec<Step>,
}

/// An edit, with the change that last touched it.
#[derive(Clone, Debug)]
pub struct Entry {
    pub edit: Edit,
    pub change: u64,
    pub who: String,
    pub when: String,
}

/// The journal as of one change.
#[derive(Clone, Default)]
pub struct Edits {
    /// The edits of each item. Versions share these maps, so that a new one copies only the items that it changes.
    by_item: BTreeMap<Option<ItemId>, Arc<BTreeMap<RowId, Entry>>>,
    changes: Vec<Arc<Change>>,
    /// The sum of the edits' fingerprints. An undo brings back the old sum, so caches are valid again.
    digest: u128,
    /// The part of that sum which comes from prices.
    price_digest: u128,
    last_change_of_phrases: u64,
}

impl Edits {
    /// Returns the number of the last change, or 0 if there is none.
    pub fn latest(&self) -> u64 {
        self.changes.len() as u64
    }

    /// Returns the number of the last change that touched a phrase, or 0 if none did.
    pub fn last_change_of_phrases(&self) -> u64 {
        self.last_change_of_phrases
    }

    /// Returns all changes, oldest first.
    pub fn changes(&self) -> &[Arc<Change>] {
        &self.changes
    }

    pub fn changes_after(&self, number: u64) -> &[Arc<Change>] {
        usize::try_from(number).ok().and_then(|start| self.changes.get(start..)).unwrap_or_default()
    }

    /// Maps the number of each undone change to that of its undo. An undo that has itself been undone does not count.
    pub fn undone(&self) -> BTreeMap<u64, u64> {
        let mut undone = BTreeMap::new();
        for change in self.changes.iter().rev() {
            if let Some(number) = change.undoes.filter(|_| !undone.contains_key(&change.number)) {
                undone.entry(number).or_insert(change.number);
            }
        }
        undone
    }

    pub fn is_empty(&self) -> bool {
        self.by_item.is_empty()
    }

    pub fn get(&self, row: &RowId) -> Option<&Entry> {
        self.by_item.get(&row.item().cloned())?.get(row)
    }

    /// Lists all edits, sorted by item.
    pub fn iter(&self) -> impl Iterator<Item = (&RowId, &Entry)> {
        self.by_item.values().flat_map(|rows| rows.iter())
    }

    pub fn of_item<'e>(&'e self, item: &str) -> impl Iterator<Item = (&'e RowId, &'e Entry)> + use<'e> {
        self.by_item.get(&Some(item.into())).into_iter().flat_map(|rows| rows.iter())
    }

    /// Lists the edits of phrases, and of the suppressions for every listing.
    pub fn of_no_item(&self) -> impl Iterator<Item = (&RowId, &Entry)> {
        self.by_item.get(&None).into_iter().flat_map(|rows| rows.iter())
    }

    /// Lists the items and packages that people have added.
    pub fn made(&self) -> impl Iterator<Item = (&RowId, &Edit)> {
        self.iter().map(|(row, entry)| (row, &entry.edit)).filter(|(row, edit)| {
            edit.presence == Presence::Added && matches!(row, RowId::Item { .. } | RowId::Package { .. })
        })
    }

    pub(crate) fn digest(&self) -> Fingerprint {
        Fingerprint(self.digest)
    }

    /// Returns the digest of all edits but those of prices, or None if there are no such edits.
    pub(crate) fn content_digest(&self) -> Option<Fingerprint> {
        (self.digest != self.price_digest).then(|| Fingerprint(self.digest.wrapping_sub(self.price_digest)))
    }

    pub fn apply(&mut self, change: Change) {
        let digest = |row: &RowId, it: &Edit| {
            let confirmed = it.cells.is_empty().then_some(&it.beneath);
            Fingerprint::of(&(
                row,
                it.presence,
                &it.cells,
                &it.label,
                &it.translates,
                it.is_source,
                confirmed,
            ))
            .0
        };
        for Step { row, after, .. } in &change.steps {
            let (item, earlier) = (row.item().cloned(), self.digest);
            let rows = Arc::make_mut(self.by_item.entry(item.clone()).or_default());
            if let Some(old) = rows.remove(row) {
                self.digest = self.digest.wrapping_sub(digest(row, &old.edit));
            }
            if let Some(edit) = after.clone() {
                self.digest = self.digest.wrapping_add(digest(row, &edit));
                let (who, when) = (change.who.clone(), change.when.clone());
                rows.insert(row.clone(), Entry { edit, change: change.number, who, when });
            }
            if rows.is_empty() {
                self.by_item.remove(&item);
            }
            if matches!(row, RowId::Phrase { .. }) {
                self.last_change_of_phrases = change.number;
            }
            if row.price().is_some() {
                self.price_digest = self.price_digest.wrapping_add(self.digest.wrapping_sub(earlier));
            }
        }
        self.changes.push(Arc::new(change));
    }
}
