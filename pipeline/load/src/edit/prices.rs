//! What is particular to the edit of a price: finding its item, and keeping it from overlapping another price.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Currency, Diagnostic, Diagnostics, ItemId, Price, Sku};
use galley_store::Transaction;
use galley_store::edits::{Cells, PriceId, RowId};

use super::draft::EditDraft;
use super::parse::{ParsedOperation, place};
use crate::Result;

/// Gives each price that names no item the item of its SKU. A product without packages is its own SKU.
pub fn add_items(operations: &mut [ParsedOperation], snapshot: &Transaction) -> Result<()> {
    let rows = || operations.iter().map(|it| it.operation.row());
    let skus: BTreeSet<_> =
        rows().filter_map(RowId::price).filter(|it| it.item.is_none()).map(|it| &it.sku).collect();
    if skus.is_empty() {
        return Ok(());
    }
    let mut items = snapshot.items_of_skus(&skus)?;
    items.extend(rows().filter_map(|row| match row {
        RowId::Package { item, sku } => Some((sku.clone(), item.clone())),
        _ => None,
    }));
    for parsed in operations {
        if let RowId::Price(PriceId { item: item @ None, sku, .. }) = parsed.operation.row_mut() {
            *item = Some(items.get(sku).cloned().unwrap_or_else(|| sku.as_str().into()));
        }
    }
    Ok(())
}

/// The pairs of prices that differ, although they would print on the same line on some day.
pub struct Overlaps(BTreeSet<(RowId, RowId)>);

impl Overlaps {
    /// Finds those of the SKUs and currencies whose prices the draft touches.
    pub fn of(snapshot: &Transaction, draft: &EditDraft) -> Result<Self> {
        let mut touched: BTreeMap<&Currency, BTreeMap<&Sku, Option<&ItemId>>> = BTreeMap::new();
        for id in draft.after.keys().filter_map(RowId::price) {
            touched.entry(&id.currency).or_default().insert(&id.sku, id.item.as_ref());
        }
        let mut pairs = BTreeSet::new();
        for (currency, items) in touched {
            let row = |price: &Price| PriceId::of(items.get(&price.sku).copied().flatten(), currency, price);
            let prices = snapshot.prices_of(currency, items.keys().copied())?;
            let prices: Vec<(PriceId, Cells)> =
                prices.iter().map(|it| (row(it), PriceId::cells_of(it))).collect();
            for line in prices.chunk_by(|(a, _), (b, _)| {
                (&a.sku, &a.list, &a.min_quantity) == (&b.sku, &b.list, &b.min_quantity)
            }) {
                for (position, (first, cells)) in line.iter().enumerate() {
                    let rivals = line[position + 1..]
                        .iter()
                        .filter(|(it, other)| other != cells && overlap(first, it));
                    pairs.extend(
                        rivals.map(|(it, _)| (RowId::Price(first.clone()), RowId::Price(it.clone()))),
                    );
                }
            }
        }
        Ok(Self(pairs))
    }

    /// Reports the pairs that were not there `before`, and in which a person has set a price.
    pub fn new_since(&self, before: &Self, draft: &EditDraft) -> Diagnostics {
        let new = self.0.difference(&before.0).filter(|(a, b)| draft.edit(a).or(draft.edit(b)).is_some());
        new.map(|(a, b)| {
            let (own, other) = if draft.after.contains_key(b) { (b, a) } else { (a, b) };
            let message = format!("the {own} would hold on the same days as the {other}");
            let remedy = "end one on the day before the other starts, or change the one that is there";
            Diagnostic::error("price-clash", message, remedy).at(place(own, Some("amount")))
        })
        .collect()
    }
}

/// Whether two prices of one list and quantity hold together somewhere on some day. One that names a territory
/// replaces one that names none. Stored dates sort as their texts do.
fn overlap(a: &PriceId, b: &PriceId) -> bool {
    let ends_before = |a: &PriceId, b: &PriceId| {
        a.valid_to.as_ref().zip(b.valid_from.as_ref()).is_some_and(|(to, from)| to < from)
    };
    let share_a_country = match (&a.territory, &b.territory) {
        (Some(a), Some(b)) => a.split(' ').any(|code| b.split(' ').any(|it| it == code)),
        (a, b) => a == b,
    };
    share_a_country && !ends_before(a, b) && !ends_before(b, a)
}
