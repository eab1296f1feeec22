//! Finds the `seq` that puts a node where it is wanted, and changes as few others as it can.
//!
//! A node gets the number halfway between its neighbours. Only when there is no such number are the siblings numbered
//! afresh.

use galley_extract::live::{Placement, Sibling, View};
use galley_model::{Decimal, Diagnostic, Diagnostics, ItemId, Kind, PlaceAs, Sort};

use super::rows::RowChanges;

/// The most siblings that one change may number.
const MAX_NUMBERED: usize = 2000;
/// The most decimals of a halved number. Beyond them the siblings get whole numbers again.
const MAX_DECIMALS: u32 = 8;

pub fn reorder(
    view: &mut View,
    rows: &mut RowChanges,
    item: &ItemId,
    parent: &ItemId,
    before: Option<&ItemId>,
) -> Result<(), Diagnostics> {
    let at = Placement { item: item.clone(), parent: Some(parent.clone()) };
    let entry = view.entry(&at)?;
    let kind = if entry.place_as == PlaceAs::Xref { Kind::Xref } else { entry.kind };
    if before == Some(item) {
        return Ok(());
    }
    let Some(seq) = free_seq(view, rows, item, kind, parent, before)? else {
        let message = format!("`{parent}` files its children by name");
        let remedy = "set its order to manual, or give the item a `sort_key`";
        return Err(Diagnostic::error("filed-by-name", message, remedy).for_item(item).into());
    };
    rows.set(&at, "seq", &seq.to_string());
    Ok(())
}

/// The `seq` that puts the item in front of `before`, or last. It is `None` if the item is filed by its name.
pub fn free_seq(
    view: &mut View,
    rows: &mut RowChanges,
    item: &ItemId,
    kind: Kind,
    parent: &ItemId,
    before: Option<&ItemId>,
) -> Result<Option<Decimal>, Diagnostics> {
    let (mut siblings, sort) = view.siblings(parent)?;
    if let Some(before) = before {
        view.entry(&Placement { item: before.clone(), parent: Some(parent.clone()) })?;
    }
    let is_numbered = |kind: Kind| sort == Sort::Manual || kind.is_numbered();
    if !is_numbered(kind) {
        return Ok(None);
    }
    siblings.retain(|it| it.item != *item && is_numbered(it.kind));
    let position = siblings.iter().position(|it| Some(&it.item) == before).unwrap_or(siblings.len());
    let next = siblings.get(position).and_then(|it| it.seq);
    let between = match position.checked_sub(1) {
        None => between(Decimal::ZERO, next),
        Some(previous) => siblings[previous].seq.and_then(|previous| between(previous, next)),
    };
    if between.is_some() {
        return Ok(between);
    }
    // Siblings without a number stand last anyway, so those after the gap need none.
    let end = position + siblings[position..].iter().take_while(|it| it.seq.is_some()).count();
    let numbers = (1..).filter(|number| *number != position + 1);
    renumber(rows, parent, siblings[..end].iter().zip(numbers))?;
    Ok(Some((position + 1).into()))
}

/// Numbers a parent's children in their present order, unless all have numbers, so that nothing jumps when its order
/// becomes manual.
pub fn number_in_present_order(
    view: &mut View,
    rows: &mut RowChanges,
    parent: &ItemId,
) -> Result<(), Diagnostics> {
    let (siblings, _) = view.siblings(parent)?;
    if siblings.iter().all(|it| it.seq.is_some()) {
        return Ok(());
    }
    Ok(renumber(rows, parent, siblings.iter().zip(1..))?)
}

fn between(previous: Decimal, next: Option<Decimal>) -> Option<Decimal> {
    let Some(next) = next else { return previous.floor().checked_add(Decimal::ONE) };
    let middle = (previous.checked_add(next)? / Decimal::TWO).normalize();
    (previous < middle && middle < next && middle.scale() <= MAX_DECIMALS).then_some(middle)
}

fn renumber<'a>(
    rows: &mut RowChanges,
    parent: &ItemId,
    numbered: impl Iterator<Item = (&'a Sibling, usize)>,
) -> Result<(), Diagnostic> {
    let changed: Vec<_> =
        numbered.filter(|(sibling, number)| sibling.seq != Some((*number).into())).collect();
    if changed.len() > MAX_NUMBERED {
        let message = format!(
            "this would number {} children of `{parent}`, and the limit is {MAX_NUMBERED}",
            changed.len()
        );
        return Err(Diagnostic::error("too-many-to-number", message, "give them a `seq` in the data"));
    }
    for (sibling, number) in changed {
        let at = Placement { item: sibling.item.clone(), parent: Some(parent.clone()) };
        rows.set(&at, "seq", &number.to_string());
    }
    Ok(())
}
