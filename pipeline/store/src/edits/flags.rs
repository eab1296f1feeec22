//! Finds the edits that a person should look at again.

use super::{Cells, Edits, Entry, Layer, RowId, Violation};
use crate::{Result, Scope, Transaction};

#[derive(Clone, Debug)]
pub struct Flag {
    pub row: RowId,
    pub entry: Entry,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The edit holds, but a load has changed the row beneath it to this.
    Changed(Option<Cells>),
    /// The edit is set aside for this reason. It applies again as soon as it fits.
    SetAside(Violation),
}

impl Transaction {
    /// Returns the flagged edits, sorted by item.
    pub fn flags(&self, scope: Scope) -> Result<Vec<Flag>> {
        let edits = self.edits()?;
        let entries: Vec<_> = match scope {
            Scope::All => edits.iter().collect(),
            Scope::Items(items) => items.iter().flat_map(|item| edits.of_item(item.as_str())).collect(),
        };
        self.flags_among(&edits, entries)
    }

    /// Returns the flagged edits of phrases.
    pub fn phrase_flags(&self) -> Result<Vec<Flag>> {
        let edits = self.edits()?;
        let entries = edits.of_no_item().filter(|(row, _)| matches!(row, RowId::Phrase { .. }));
        self.flags_among(&edits, entries.collect())
    }

    fn flags_among(&self, edits: &Edits, entries: Vec<(&RowId, &Entry)>) -> Result<Vec<Flag>> {
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        let resolution = self.resolve_edits(edits)?;
        let loaded = self.cells(Layer::Loaded, &entries.iter().map(|(row, _)| *row).collect())?;
        let flag = |(row, entry): (&RowId, &Entry)| {
            let cause = match resolution.aside.get(row) {
                Some(violation) => Cause::SetAside(violation.clone()),
                None if entry.edit.is_outdated(loaded.get(row)) => Cause::Changed(loaded.get(row).cloned()),
                None => return None,
            };
            Some(Flag { row: row.clone(), entry: entry.clone(), cause })
        };
        Ok(entries.into_iter().filter_map(flag).collect())
    }
}
