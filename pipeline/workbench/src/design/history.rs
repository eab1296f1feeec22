//! Lists and undoes the changes to the project's files.

use std::collections::BTreeSet;

use galley_editing::design::SavedDesign;
use galley_editing::file_history::{FileChange, FileStep, file_changes, undone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::live::with_editor;
use crate::web::{Answer, Call, Json, Nothing};

const DEFAULT_CHANGES: usize = 50;
const MOST_CHANGES: usize = 500;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichFileChanges {
    /// Lists only the changes that this person made.
    who: Option<String>,
    /// Lists only the changes with a lower number than this.
    before: Option<u64>,
    /// How many changes to list: 50 by default, and at most 500.
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct FileChangeList {
    /// The changes, the newest first.
    changes: Vec<FileChangeDetails>,
    /// Whether there are older changes.
    has_more: bool,
    /// The names of all who have changed a file.
    people: BTreeSet<String>,
}

#[derive(Serialize, JsonSchema)]
struct FileChangeDetails {
    number: u64,
    who: String,
    when: String,
    /// The change that this one undid.
    undoes: Option<u64>,
    /// The change that undid this one. It is null if that undo was itself undone.
    undone_by: Option<u64>,
    can_undo: bool,
    steps: Vec<FileStep>,
}

pub fn list(call: &Call, which: WhichFileChanges) -> Answer<Json<FileChangeList>> {
    let all = file_changes(&call.folder)?;
    let (undone, people) = (undone(&all), all.iter().map(|change| change.who.clone()).collect());
    let mut meant = all.into_iter().filter(|change| {
        which.before.is_none_or(|before| change.number < before)
            && which.who.as_ref().is_none_or(|who| change.who == *who)
    });
    let details = |FileChange { number, who, when, undoes, can_undo, steps, .. }| FileChangeDetails {
        number,
        who,
        when,
        undoes,
        undone_by: undone.get(&number).copied(),
        can_undo,
        steps,
    };
    let changes =
        meant.by_ref().take(which.limit.unwrap_or(DEFAULT_CHANGES).min(MOST_CHANGES)).map(details).collect();
    Ok(Json(FileChangeList { changes, has_more: meant.next().is_some(), people }))
}

#[derive(Deserialize, JsonSchema)]
pub struct WhichFileChange {
    number: u64,
}

pub fn undo(
    call: &Call,
    WhichFileChange { number }: WhichFileChange,
    _: Nothing,
) -> Answer<Json<SavedDesign>> {
    with_editor(call, None, None, |editor| Ok(Json(editor.undo_file_change(&call.user.name, number)?)))
}
