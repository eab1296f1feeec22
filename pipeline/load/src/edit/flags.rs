//! Diagnostics for flagged edits, and for edits that do not fit the data.

use galley_model::{Currency, Diagnostic, Diagnostics, Fact, quoted};
use galley_store::edits::{Cause, Cells, Flag, Presence, RowId, Violation};
use galley_store::{Scope, Transaction};

use super::parse::place;
use crate::Result;
use crate::merge::errors;
use crate::problems::Problems;

pub fn flags(snapshot: &Transaction, scope: Scope) -> Result<Vec<Flag>> {
    snapshot.flags(scope)
}

pub fn flag_warnings(snapshot: &Transaction) -> Result<Diagnostics> {
    let mut problems = Problems::default();
    problems.extend(snapshot.flags(Scope::All)?.iter().map(flag_warning));
    Ok(problems.finish())
}

pub fn flag_warning(Flag { row, entry, cause }: &Flag) -> Diagnostic {
    let (who, edit) = (&entry.who, &entry.edit);
    let problem = match cause {
        Cause::SetAside(violation) => Diagnostic::warning(
            "edit-set-aside",
            format!("an edit by {who} has no effect, because {}", violation_error(row, violation).message),
            "it holds again when the data allows; otherwise change or revert it in the workbench",
        ),
        Cause::Changed(loaded) => {
            let is_removed = edit.presence == Presence::Removed;
            let mut now = loaded.clone().unwrap_or_default();
            now.retain(|column, _| is_removed || edit.cells.contains_key(column));
            let own = if is_removed {
                format!("it stays removed, since {who} removed it")
            } else {
                format!("{} stays, since {who} entered it", describe_cells(row, &edit.cells))
            };
            Diagnostic::warning(
                "changed-beneath-edit",
                format!(
                    "the data has changed from {} to {}, but {own}",
                    describe_cells(row, &edit.beneath),
                    describe_cells(row, &now)
                ),
                "open it in the workbench, and choose Revert to take the new value, or Keep",
            )
        }
    };
    problem.at(place(row, None))
}

/// Writes an amount with at least its currency's decimals, as in `8.90 EUR`.
pub fn amount_in(currency: &Currency, amount: &str) -> String {
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    match fraction.len().max(currency.usual_decimals() as usize) {
        0 => format!("{whole} {currency}"),
        decimals => format!("{whole}.{fraction:0<decimals$} {currency}"),
    }
}

fn describe_cells(row: &RowId, cells: &Cells) -> String {
    let describe_cells = cells.iter().filter(|(_, text)| !text.is_empty()).map(|(column, text)| {
        match (column.as_str(), row.price()) {
            ("value" | "text", _) => quoted(text.strip_prefix(Fact::HTML_START).unwrap_or(text)),
            ("amount", Some(price)) => amount_in(&price.currency, text),
            _ => format!("{column} {}", quoted(text)),
        }
    });
    let describe_cells: Vec<_> = describe_cells.collect();
    if describe_cells.is_empty() { "nothing".to_owned() } else { describe_cells.join(", ") }
}

/// Returns the error that a load would give for the same fault in a file.
pub fn violation_error(row: &RowId, violation: &Violation) -> Diagnostic {
    let remedy = "check the id, or add that item first";
    let (problem, column) = match violation {
        Violation::UnknownItem(id) => (errors::unknown_id("unknown-item", id.as_str(), remedy), None),
        Violation::UnknownParent(id) => {
            (errors::unknown_id("unknown-parent", id.as_str(), remedy), Some("parent"))
        }
        Violation::CannotHold { parent, child } => {
            let column = if row.item() == Some(&parent.0) { "kind" } else { "parent" };
            (errors::cannot_hold(&parent.0, parent.1, &child.0, child.1), Some(column))
        }
        Violation::Cycle(ids) => {
            (errors::cycle(ids.len(), |step| ids[step % ids.len()].as_str()), Some("parent"))
        }
        Violation::TooDeep => (errors::too_deep(), Some("parent")),
        Violation::NoProduct(kind) => {
            let problem = errors::no_packages(
                row.item().map_or("", |id| id.as_str()),
                *kind,
                "only products have packages",
            );
            (problem, matches!(row, RowId::Item { .. }).then_some("kind"))
        }
        Violation::UnknownSku(sku)
            if row.price().is_some() && row.item().is_some_and(|it| sku == it.as_str()) =>
        {
            let message =
                format!("`{sku}` has a price of its own, which only a product without packages can have");
            (
                Diagnostic::error("unknown-sku", message, "give prices to its packages, and none to itself"),
                None,
            )
        }
        Violation::UnknownSku(sku) => {
            let message = format!("no package of the item has the SKU `{sku}`");
            (Diagnostic::error("unknown-sku", message, "check the SKU, or add that package first"), None)
        }
        Violation::SkuElsewhere(sku, item) => {
            let message = format!("the item `{item}` has the SKU `{sku}`");
            (Diagnostic::error("duplicate-sku", message, "give each package a SKU of its own"), Some("sku"))
        }
    };
    problem.at(place(row, column))
}
