//! Saving, listing and undoing changes.

use std::collections::BTreeSet;

use galley_editing::edits::{
    self, Cells, Change, ContentIndex, Operation, Refusal, RowId, Save, Saved, Step, Version,
};
use galley_editing::live::check_edit;
use galley_model::limits::exceeded;
use galley_model::{Diagnostics, ItemId, Severity};
use galley_store::Transaction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::hidden::HiddenLists;
use crate::web::{Answer, Call, Failure, Json, Nothing};

const DEFAULT_CHANGES: usize = 50;
const MOST_CHANGES: usize = 500;
const MOST_OPERATIONS: usize = 10_000;
/// The largest body of a change, which has room for that many operations.
pub const CHANGE_BYTES: usize = 4 << 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewChange {
    /// The `version` of the item as it was read, or that of the list of changes.
    from: Version,
    /// The operations are saved together, or not at all.
    operations: Vec<Operation>,
    /// Refuses the save with `doubtful-edit` if it looks like a slip, so that the person can be asked first.
    #[serde(default)]
    ask: bool,
}

impl NewChange {
    fn into_save(self, call: &Call) -> Answer<Save> {
        if self.operations.len() > MOST_OPERATIONS {
            let message = format!("the change has over {MOST_OPERATIONS} operations");
            return Err(exceeded(message, "save it in parts, or load so many values as a data file").into());
        }
        Ok(Save { who: call.user.name.clone(), from: self.from, operations: self.operations })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct SavedChange {
    /// The number of the change. It is null if there was nothing to change.
    pub change: Option<u64>,
    pub version: Version,
    pub warnings: Diagnostics,
}

impl From<Saved> for SavedChange {
    fn from(Saved { change, version, warnings }: Saved) -> Self {
        Self { change, version, warnings }
    }
}

pub fn save(call: &Call, _: Nothing, change: NewChange) -> Answer<Json<SavedChange>> {
    let (asks, save) = (change.ask, change.into_save(call)?);
    let (store, project) = (call.store()?, call.project()?);
    let check = |after: &Transaction| {
        let (before, edits) = (store.read()?, after.edits()?);
        check_edit(&project.settings, &before, after)?;
        let Some(change) = edits.changes().last().filter(|_| asks) else { return Ok(()) };
        let doubts = edits::doubts(&project.settings, &before, change)?;
        Diagnostics::from_iter(doubts.into_iter().map(|it| it.with_severity(Severity::Error))).or(())
    };
    Ok(Json(edits::save_checked(&store, &project.settings, &save, &check)?.into()))
}

#[derive(Serialize, JsonSchema)]
pub struct RehearsedChange {
    steps: Vec<StepDetails>,
    /// The warnings of the save, and a `doubtful-edit` for each step that looks like a slip.
    warnings: Diagnostics,
}

pub fn rehearse(call: &Call, _: Nothing, change: NewChange) -> Answer<Json<RehearsedChange>> {
    let (store, project) = (call.store()?, call.project()?);
    let (before, after) = (store.read()?, store.read()?);
    after.assume(before.edits()?);
    let (change, mut warnings) = edits::rehearse(&after, &project.settings, &change.into_save(call)?)?;
    if !change.steps.is_empty() {
        check_edit(&project.settings, &before, &after)?;
    }
    warnings.extend(edits::doubts(&project.settings, &before, &change)?);
    let mut steps = ChangeDetails::of(&change, None).steps;
    add_names(call, steps.iter_mut().collect())?;
    Ok(Json(RehearsedChange { steps, warnings }))
}

fn add_names(call: &Call, steps: Vec<&mut StepDetails>) -> Answer<()> {
    let items = steps.iter().filter_map(|step| step.row.item().cloned()).collect();
    let names = call.state::<ContentIndex>().names(&call.store()?, &call.project()?.settings, &items)?;
    for step in steps {
        step.name = step.row.item().and_then(|id| names.get(id)).cloned();
    }
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
pub struct WhichChange {
    number: u64,
}

pub fn undo(call: &Call, WhichChange { number }: WhichChange, _: Nothing) -> Answer<Json<SavedChange>> {
    let (store, project) = (call.store()?, call.project()?);
    let check = |after: &_| check_edit(&project.settings, &store.read()?, after);
    Ok(Json(edits::undo_checked(&store, &call.user.name, number, &check)?.into()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichChanges {
    /// Lists only the changes that touched this item.
    item: Option<ItemId>,
    /// Lists only the changes that have all these words in a name, an id, a SKU, a row's title or a value.
    text: Option<String>,
    /// Lists only the changes that this person made.
    who: Option<String>,
    /// Lists only the changes with a lower number than this.
    before: Option<u64>,
    /// How many changes to list: 50 by default, and at most 500.
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct ChangeList {
    version: Version,
    changes: Vec<ChangeDetails>,
    /// Whether there are older changes.
    has_more: bool,
    /// The names of all who have made a change.
    people: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ChangeDetails {
    number: u64,
    who: String,
    when: String,
    /// The change that this one undid.
    undoes: Option<u64>,
    /// The change that undid this one. It is null if that undo was itself undone.
    undone_by: Option<u64>,
    steps: Vec<StepDetails>,
}

#[derive(Serialize, JsonSchema)]
pub struct StepDetails {
    row: RowId,
    /// The present name of the row's item, or of its family. A conflict's steps have none.
    name: Option<String>,
    /// A description of the row, for people to read.
    title: String,
    /// The row's cells before the step, or null if there was no row. `old` and `new` are equal if the step cleared a
    /// flag, or set an edit aside.
    old: Option<Cells>,
    new: Option<Cells>,
    /// Whether the step put the row back to what the data files say.
    is_reverted: bool,
}

impl ChangeDetails {
    fn of(change: &Change, undone_by: Option<u64>) -> Self {
        let step = |Step { row, old, new, after, .. }: &Step| StepDetails {
            row: row.clone(),
            name: None,
            title: row.to_string(),
            old: old.clone(),
            new: new.clone(),
            is_reverted: after.is_none(),
        };
        let (who, when, steps) =
            (change.who.clone(), change.when.clone(), change.steps.iter().map(step).collect());
        Self { number: change.number, who, when, undoes: change.undoes, undone_by, steps }
    }
}

pub fn list(call: &Call, which: WhichChanges) -> Answer<Json<ChangeList>> {
    let (store, project) = (call.store()?, call.project()?);
    let snapshot = store.read()?;
    let edits = snapshot.edits()?;
    let (hidden, index) = (HiddenLists::of(call)?, call.state::<ContentIndex>());
    let about = |text: &str| index.changes_about(&store, &project.settings, text, |row| hidden.shows(row));
    let named = which.text.as_deref().map(about).transpose()?;
    let is_meant = |change: &Change| {
        which.before.is_none_or(|before| change.number < before)
            && named.as_ref().is_none_or(|named| named.contains(&change.number))
            && which.who.as_ref().is_none_or(|who| change.who == *who)
            && (which.item.is_none()
                || change.steps.iter().any(|step| step.row.item() == which.item.as_ref()))
    };
    let (undone, mut meant) = (edits.undone(), edits.changes().iter().rev().filter(|it| is_meant(it)));
    let shown = meant.by_ref().take(which.limit.unwrap_or(DEFAULT_CHANGES).min(MOST_CHANGES));
    let mut changes: Vec<_> =
        shown.map(|change| ChangeDetails::of(change, undone.get(&change.number).copied())).collect();
    changes.iter_mut().for_each(|change| change.steps.retain(|step| hidden.shows(&step.row)));
    add_names(call, changes.iter_mut().flat_map(|change| &mut change.steps).collect())?;
    let people = BTreeSet::from_iter(edits.changes().iter().map(|change| &change.who));
    let (version, people) = (Version::of(&snapshot)?, people.into_iter().cloned().collect());
    Ok(Json(ChangeList { version, changes, has_more: meant.next().is_some(), people }))
}

#[derive(Serialize, JsonSchema)]
pub struct ConflictDetails {
    /// The current version. Saving again from this version overrides the other changes.
    version: Version,
    rows: Vec<ConflictSides>,
    /// The changes that others made in the meantime, oldest first. The list is empty if a load caused the conflict.
    changes: Vec<ChangeDetails>,
}

#[derive(Serialize, JsonSchema)]
struct ConflictSides {
    row: RowId,
    /// The row as it would have become.
    yours: Option<Cells>,
    /// The row as it is.
    theirs: Option<Cells>,
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        let problems = refusal.diagnostics();
        let Refusal::Conflict(conflict) = refusal else { return problems.into() };
        let rows = conflict.rows.into_iter().map(|it| ConflictSides {
            row: it.row,
            yours: it.yours,
            theirs: it.theirs,
        });
        let changes = conflict.changes.iter().map(|change| ChangeDetails::of(change, None)).collect();
        Self::conflict(problems)
            .with("conflict", &ConflictDetails { version: conflict.version, rows: rows.collect(), changes })
    }
}
