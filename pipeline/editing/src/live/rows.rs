//! Turns the rows of a draft into the operations that store them.

use std::collections::BTreeMap;

use galley_model::OutlineRow;
use galley_outline::Draft;

use crate::edits::{Cells, Editable, Operation, RowId};

const COLUMNS: [&str; 8] = ["seq", "sort", "table", "widgets", "exclude", "as", "select", "place"];

pub fn operations(draft: &Draft) -> Vec<Operation> {
    let mut operations = Vec::new();
    for (before, after) in draft.changes() {
        let (before, after) = (by_key(&before), by_key(&after));
        let removed = before.keys().filter(|row| !after.contains_key(row));
        operations.extend(removed.map(|row| Operation::Remove { row: row.clone() }));
        for (row, cells) in after.iter().filter(|(row, cells)| before.get(row) != Some(cells)) {
            // A file may have this row although an edit has removed it, so a new row names its empty cells too.
            let is_changed =
                |column: &&str| before.get(row).is_none_or(|old| old.get(*column) != cells.get(*column));
            let cell = |column: &'static str| (column, cells.get(column).map_or("", String::as_str));
            operations.push(Operation::set(row.clone(), COLUMNS.into_iter().filter(is_changed).map(cell)));
        }
    }
    operations
}

/// Rows with the same key are edited as one.
fn by_key(rows: &[&OutlineRow]) -> BTreeMap<RowId, Cells> {
    let mut all = BTreeMap::<_, Cells>::new();
    rows.iter().for_each(|row| all.entry(row.id()).or_default().extend(row.cells()));
    all
}
