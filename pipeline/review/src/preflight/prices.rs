//! Finds the prices that have moved too far since an approved run. It compares two price files, which hold what prints.

use std::collections::HashMap;
use std::path::Path;

use galley_catalog::{Events, PriceFile};
use galley_model::settings::{Comparison, Percentage};
use galley_model::{Decimal, Diagnostic, Sku, Text};

/// An amount for a quantity.
#[derive(Clone, PartialEq)]
pub struct Line {
    amount: Decimal,
    per: Option<Text>,
}

/// A SKU, where its quantity break starts, and the kind of its compared price if that is meant.
type Key = (Sku, Option<Decimal>, Option<Comparison>);

pub struct Move {
    key: Key,
    old: Line,
    new: Line,
    /// The change in per cent of the old price. It is None if the old price was zero, or was for another unit.
    change: Option<Decimal>,
}

/// Lists the prices that have changed by more than `limit`, the largest change first.
pub fn moves(old: &Path, new: &Path, project: &Path, limit: Percentage) -> Result<Vec<Move>, Diagnostic> {
    let (mut before, mut moves) = (HashMap::new(), Vec::new());
    each_line(old, project, |key, line| drop(before.insert(key, line)))?;
    each_line(new, project, |key, new| {
        let Some(old) = before.remove(&key).filter(|old| *old != new) else { return };
        let change = change(&old, &new);
        if change.is_none_or(|change| change.abs() > limit.0) {
            moves.push(Move { key, old, new, change });
        }
    })?;
    moves.sort_by_key(|it| it.change.map(|change| -change.abs()));
    Ok(moves)
}

/// Returns the change in per cent. `12.00` for 100 and `0.12` for one are the same price.
fn change(old: &Line, new: &Line) -> Option<Decimal> {
    let quantity = |line: &Line| line.per.as_deref().map_or(Some(Decimal::ONE), |it| it.parse().ok());
    let (old, new) = match old.per == new.per {
        true => (old.amount, new.amount),
        false => (old.amount.checked_mul(quantity(new)?)?, new.amount.checked_mul(quantity(old)?)?),
    };
    (new - old).checked_mul(Decimal::ONE_HUNDRED)?.checked_div(old)
}

fn each_line(path: &Path, project: &Path, mut take: impl FnMut(Key, Line)) -> Result<(), Diagnostic> {
    for price in PriceFile::prices(Events::open(path, project)?)? {
        let price = price?;
        for line in price.lines() {
            let number = |text: &Option<Text>| text.as_ref().and_then(|it| it.parse().ok());
            let compared = line.compared.iter().map(|compared| (Some(compared.kind), &compared.amount));
            for (kind, amount) in [(None, &line.amount)].into_iter().chain(compared) {
                if let Some(amount) = number(amount) {
                    take(
                        (price.sku.clone(), number(&line.min_quantity), kind),
                        Line { amount, per: line.per.clone() },
                    );
                }
            }
        }
    }
    Ok(())
}

impl std::fmt::Display for Move {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let text = |line: &Line| {
            format!("{}{}", line.amount, line.per.as_ref().map(|it| format!("/{it}")).unwrap_or_default())
        };
        let (sku, quantity, kind) = &self.key;
        let kind = kind.map(|it| format!(" ({} price)", it.word())).unwrap_or_default();
        let quantity = quantity.map(|it| format!(" from {it} up")).unwrap_or_default();
        write!(f, "{sku}{quantity}{kind}: {} to {}", text(&self.old), text(&self.new))?;
        self.change.map_or(Ok(()), |change| write!(f, " ({:+}%)", change.round_dp(1).normalize()))
    }
}
