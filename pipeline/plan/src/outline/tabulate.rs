//! Decides which nodes print as rows of a table.

use std::sync::Arc;

use galley_model::Kind;

use super::{Node, TableUse};

/// Passes a table type down to everything beneath its node, as far as a node that has its own.
pub fn assign(node: &mut Node, inherited: Option<&Arc<TableUse>>) {
    if node.kind.is_leaf() {
        return;
    }
    node.table = node.table.take().or_else(|| inherited.cloned());
    for child in &mut node.children {
        match &node.table {
            Some(table) if fits_in_a_table(child) => make_rows(child, table),
            table => assign(child, table.as_ref()),
        }
    }
}

/// Whether a node and all beneath it can be rows. A text, an image or a second table cannot stand between rows, so
/// its parent stays a listing.
fn fits_in_a_table(node: &Node) -> bool {
    match node.kind {
        Kind::Product => true,
        Kind::Group | Kind::Substance => node.table.is_none() && node.children.iter().all(fits_in_a_table),
        _ => false,
    }
}

fn make_rows(node: &mut Node, table: &Arc<TableUse>) {
    (node.is_row, node.table) = (true, Some(table.clone()));
    node.children.iter_mut().for_each(|child| make_rows(child, table));
}
