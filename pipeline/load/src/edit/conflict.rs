//! Refuses a save or an undo when someone else has changed the same rows in the meantime.

use std::collections::BTreeSet;
use std::sync::Arc;

use galley_model::{Diagnostic, ItemId, Place};
use galley_store::Transaction;
use galley_store::edits::{Cells, Change, RowId};

use super::draft::EditDraft;
use super::{Refusal, Version};

#[derive(Debug)]
pub struct Conflict {
    /// The present version. Saving again from it overrides the other changes.
    pub version: Version,
    pub rows: Vec<ConflictingRow>,
    /// The changes that came between, oldest first. The list is empty if a load changed the rows.
    pub changes: Vec<Arc<Change>>,
}

/// A row as the save would have made it, and as it is now. A side is absent if it has no such row.
#[derive(Debug)]
pub struct ConflictingRow {
    pub row: RowId,
    pub yours: Option<Cells>,
    pub theirs: Option<Cells>,
}

impl Conflict {
    pub fn diagnostic(&self) -> Diagnostic {
        let message = match self.changes.last() {
            Some(change) => format!("{} has changed this since, in change {}", change.who, change.number),
            None => "a load has changed this since".to_owned(),
        };
        let item = self.rows.first().and_then(|conflicting| conflicting.row.item().cloned());
        Diagnostic::error("edit-conflict", message, "compare the two, then save what is right")
            .at(Place { item, ..Place::default() })
    }
}

pub fn refusal(draft: &EditDraft, version: Version, changes: Vec<Arc<Change>>) -> Refusal {
    let conflicting = |row: &RowId| ConflictingRow {
        row: row.clone(),
        yours: draft.drafted(row),
        theirs: draft.shown.get(row).cloned(),
    };
    Refusal::Conflict(Box::new(Conflict {
        version,
        rows: draft.after.keys().map(conflicting).collect(),
        changes,
    }))
}

/// What two changes conflict over. An item's content is judged as a whole, and so are the languages of a phrase, since a
/// translation goes wrong when its original changes. Each outline row and each suppression stands by itself.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Subject<'r> {
    Item(&'r ItemId),
    Phrase(&'r str),
    Row(&'r RowId),
}

fn subject(row: &RowId) -> Subject<'_> {
    match (row, row.item()) {
        (RowId::Phrase { key, .. }, _) => Subject::Phrase(key),
        (_, Some(item)) if row.publication().is_none() => Subject::Item(item),
        _ => Subject::Row(row),
    }
}

pub fn refuse_stale(snapshot: &Transaction, draft: &EditDraft, from: Version) -> Result<(), Refusal> {
    let content = draft.after.keys().filter(|row| row.publication().is_none());
    let now = match content.filter_map(RowId::item).find(|item| from.is_of(item)) {
        Some(item) => Some(Version::of_item(snapshot, item)?),
        None => from.is_of_load().then(|| Version::of_load(snapshot)).transpose()?,
    };
    let subjects: BTreeSet<_> = draft.after.keys().map(subject).collect();
    let changes = changes_touching(draft, from.change, |row| subjects.contains(&subject(row)));
    let is_of_this_journal = from.change <= draft.edits.latest();
    if changes.is_empty() && is_of_this_journal && now.is_none_or(|now| now.has_same_load(&from)) {
        return Ok(());
    }
    Err(refusal(draft, now.unwrap_or(Version::after(draft.edits.latest())), changes))
}

/// Refuses to undo `change` if a later change has altered one of its rows. Later changes that were themselves undone do
/// not count.
pub fn refuse_overtaken(draft: &EditDraft, change: &Change) -> Result<(), Refusal> {
    let overtaken = change.steps.iter().filter(|step| draft.before(&step.row) != step.after.as_ref());
    let overtaken: Vec<_> = overtaken.map(|step| &step.row).collect();
    if overtaken.is_empty() {
        return Ok(());
    }
    let changes = changes_touching(draft, change.number, |row| overtaken.contains(&row));
    Err(refusal(draft, Version::after(draft.edits.latest()), changes))
}

/// Lists the changes after `number` that touched a row for which `is_meant` holds.
pub fn changes_touching(
    draft: &EditDraft,
    number: u64,
    is_meant: impl Fn(&RowId) -> bool,
) -> Vec<Arc<Change>> {
    let later = draft.edits.changes_after(number).iter();
    later.filter(|change| change.steps.iter().any(|step| is_meant(&step.row))).cloned().collect()
}
