//! People's edits, which are checked as a load would check them, and stored as changes that can be undone.
//!
//! A save goes through `parse` (typed cells into stored ones), `draft` (operations into edits), `conflict` (has anyone
//! else changed these rows?) and `pending` (would the result be consistent?), and is then appended to the journal.

mod conflict;
mod draft;
mod flags;
mod html;
mod parse;
mod pending;
mod prices;
mod translations;

use galley_model::{Diagnostic, Diagnostics, Settings};
use galley_store::edits::{Cells, Change, RowId};
use galley_store::{Store, Transaction};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use conflict::{Conflict, ConflictingRow};
use draft::EditDraft;
pub(crate) use flags::flag_warnings;
pub use flags::{amount_in, flag_warning, flags};
pub use galley_store::edits::Version;
pub use html::{has_html, marked_as_html, prints_tags};
pub use parse::place as place_of;
use pending::PendingChange;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "do", rename_all = "lowercase", deny_unknown_fields)]
pub enum Operation {
    /// Makes an item, a package, a fact, a price or a phrase, unless it is there already. For other tables it is the same as `set`.
    Add {
        row: RowId,
        #[serde(default)]
        cells: Cells,
    },
    /// Sets the cells that it names, where an empty text empties a cell. It creates the row, unless that is an item or
    /// a package.
    Set {
        row: RowId,
        #[serde(default)]
        cells: Cells,
    },
    /// Drops a person's row, or hides a loaded one. A loaded item is given the status `discontinued`.
    Remove { row: RowId },
    /// Forgets the row's edit, so that what is loaded shows again.
    Revert { row: RowId },
    /// Forgets the edits of some of the row's cells, and leaves those of the others.
    #[serde(rename = "revert-cells")]
    RevertCells { row: RowId, columns: Vec<String> },
    /// Keeps an edit although the loaded value beneath it has changed, and clears its flag.
    Keep { row: RowId },
}

impl Operation {
    pub fn add<'c>(row: RowId, cells: impl IntoIterator<Item = (&'c str, &'c str)>) -> Self {
        Self::Add { row, cells: owned(cells) }
    }

    pub fn set<'c>(row: RowId, cells: impl IntoIterator<Item = (&'c str, &'c str)>) -> Self {
        Self::Set { row, cells: owned(cells) }
    }

    pub fn row(&self) -> &RowId {
        let (Self::Add { row, .. }
        | Self::Set { row, .. }
        | Self::Remove { row }
        | Self::Revert { row }
        | Self::RevertCells { row, .. }
        | Self::Keep { row }) = self;
        row
    }

    fn row_mut(&mut self) -> &mut RowId {
        let (Self::Add { row, .. }
        | Self::Set { row, .. }
        | Self::Remove { row }
        | Self::Revert { row }
        | Self::RevertCells { row, .. }
        | Self::Keep { row }) = self;
        row
    }
}

fn owned<'c>(cells: impl IntoIterator<Item = (&'c str, &'c str)>) -> Cells {
    cells.into_iter().map(|(column, text)| (column.to_owned(), text.to_owned())).collect()
}

/// Operations that are saved together or not at all, and are undone together.
#[derive(Clone, Debug)]
pub struct Save {
    pub who: String,
    /// The version that the person was looking at.
    pub from: Version,
    pub operations: Vec<Operation>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Saved {
    /// The number of the new change. There is none if the save changed nothing.
    pub change: Option<u64>,
    pub version: Version,
    pub warnings: Diagnostics,
}

/// Why nothing was saved.
#[derive(Debug)]
pub enum Refusal {
    Conflict(Box<Conflict>),
    Invalid(Diagnostics),
    /// The store could not be read or written.
    Failed(Diagnostic),
}

impl Refusal {
    pub fn diagnostics(&self) -> Diagnostics {
        match self {
            Self::Conflict(conflict) => conflict.diagnostic().into(),
            Self::Invalid(problems) => problems.clone(),
            Self::Failed(problem) => problem.clone().into(),
        }
    }
}

impl From<Diagnostic> for Refusal {
    fn from(problem: Diagnostic) -> Self {
        Self::Failed(problem)
    }
}

/// A check that sees the store as it would be after a change, and may refuse the change.
pub type Check<'a> = &'a dyn Fn(&Transaction) -> Result<(), Diagnostics>;

pub fn save(store: &Store, settings: &Settings, save: &Save) -> Result<Saved, Refusal> {
    save_checked(store, settings, save, &|_| Ok(()))
}

pub fn save_checked(store: &Store, settings: &Settings, save: &Save, check: Check) -> Result<Saved, Refusal> {
    let (operations, warnings) = parse::read_all(&save.operations, settings).map_err(Refusal::Invalid)?;
    let (lock, snapshot) = (store.lock_journal()?, store.read()?);
    prepare(&snapshot, settings, save, operations)?.commit(lock, check, warnings)
}

/// Returns the change that a save would make, with its warnings, and saves nothing. From then on, `snapshot` reads as
/// if the change had been made.
pub fn rehearse(
    snapshot: &Transaction,
    settings: &Settings,
    save: &Save,
) -> Result<(Change, Diagnostics), Refusal> {
    let (operations, warnings) = parse::read_all(&save.operations, settings).map_err(Refusal::Invalid)?;
    Ok((prepare(snapshot, settings, save, operations)?.into_change()?, warnings))
}

fn prepare<'s>(
    snapshot: &'s Transaction,
    settings: &Settings,
    save: &Save,
    mut operations: Vec<parse::ParsedOperation>,
) -> Result<PendingChange<'s>, Refusal> {
    translations::redirect_to_untagged(&mut operations, snapshot, settings)?;
    prices::add_items(&mut operations, snapshot)?;
    let mut draft = EditDraft::on(snapshot, operations.iter().map(|typed| typed.operation.row()))?;
    let problems: Diagnostics = operations.iter().filter_map(|typed| draft.apply(typed).err()).collect();
    conflict::refuse_stale(snapshot, &draft, save.from)?;
    problems.or(()).map_err(Refusal::Invalid)?;
    translations::record_sources(&mut draft, &operations, snapshot, &settings.languages)?;
    translations::record_phrase_sources(&mut draft, &operations, snapshot, &settings.languages)?;

    let overlaps = prices::Overlaps::of(snapshot, &draft)?;
    let pending = PendingChange::of(snapshot, draft, &save.who, None)?;
    pending.check_outcome(&operations)?;
    pending.check_overlaps(&overlaps)?;
    Ok(pending)
}

/// Puts the edits of a change's rows back as they were. That is a change too, so it can itself be undone.
pub fn undo(store: &Store, who: &str, change: u64) -> Result<Saved, Refusal> {
    undo_checked(store, who, change, &|_| Ok(()))
}

pub fn undo_checked(store: &Store, who: &str, number: u64, check: Check) -> Result<Saved, Refusal> {
    let (lock, snapshot) = (store.lock_journal()?, store.read()?);
    let edits = snapshot.edits()?;
    let Some(change) = number.checked_sub(1).and_then(|before| edits.changes_after(before).first()) else {
        let message = format!("there is no change {number}");
        let problem =
            Diagnostic::error("unknown-change", message, "take the number from the list of changes");
        return Err(Refusal::Invalid(problem.into()));
    };
    let mut draft = EditDraft::on(&snapshot, change.steps.iter().map(|step| &step.row))?;
    change.steps.iter().for_each(|step| draft.put(&step.row, step.before.clone()));
    conflict::refuse_overtaken(&draft, change)?;

    let pending = PendingChange::of(&snapshot, draft, who, Some(number))?;
    let warnings = pending.check_undo(change)?;
    pending.commit(lock, check, warnings)
}
