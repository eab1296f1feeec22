//! Finds the outline rows and suppressions that would stop a build, without reading the whole content.

use galley_model::{Diagnostic, Diagnostics, Item, ItemId, Kind, OutlineRow, PlaceAs, Settings};
use galley_plan::suppressions::Suppressions;
use galley_store::{Scope, Transaction};
use rustc_hash::{FxHashMap, FxHashSet};

/// Refuses the faults that exist `after` an edit and did not `before`, so that old faults do not block their own
/// repair.
pub fn check_edit(settings: &Settings, before: &Transaction, after: &Transaction) -> Result<(), Diagnostics> {
    let mut problems = Diagnostics::default();
    for publication in settings.publications.keys() {
        let old: FxHashSet<_> = before.suppressions(publication)?.into_iter().map(|row| row.xpath).collect();
        let new = after.suppressions(publication)?.into_iter().filter(|row| !old.contains(&row.xpath));
        Suppressions::compile(new.collect(), &mut problems);

        let faults = misplaced(&after.outline_rows(publication)?, after)?;
        if !faults.is_empty() {
            let old = misplaced(&before.outline_rows(publication)?, before)?;
            problems.extend(faults.into_iter().filter(|fault| !old.contains(fault)));
        }
    }
    problems.or(())
}

fn misplaced(rows: &[OutlineRow], store: &Transaction) -> Result<Vec<Diagnostic>, Diagnostic> {
    let placing = rows.iter().filter(|row| row.exclude != Some(true) && row.places != Some(false));
    let placing: Vec<_> = placing.filter_map(|row| Some((row, row.parent.as_ref()?))).collect();
    let items = with_ancestors(placing.iter().flat_map(|(row, parent)| [&row.item, *parent]), store)?;
    let prints_as = |row: &OutlineRow| match row.place_as.filter(|_| row.select.is_none()) {
        Some(PlaceAs::Xref) => Kind::Xref,
        _ => items.get(&row.item).map_or(Kind::Xref, |item| item.kind),
    };
    let holders: Vec<_> = placing.iter().filter(|(row, _)| !prints_as(row).is_leaf()).collect();
    let is_within = |inner: &ItemId, outer: &ItemId| {
        let (mut next, mut seen) = (vec![inner], FxHashSet::default());
        while let Some(id) = next.pop() {
            if seen.insert(id) {
                next.extend(items.get(id).and_then(|item| item.parent.as_ref()));
                next.extend(holders.iter().filter(|(row, _)| row.item == *id).map(|(_, parent)| *parent));
            }
        }
        seen.contains(outer)
    };
    let fault = |(row, parent): &(&OutlineRow, &ItemId)| {
        let (kind, outer) = (prints_as(row), items.get(*parent)?.kind);
        let message = if !outer.can_hold(kind) {
            format!("the {} `{parent}` cannot hold a {}", outer.as_str(), kind.as_str())
        } else if !kind.is_leaf() && is_within(parent, &row.item) {
            format!("under `{parent}` it would be placed beneath itself")
        } else {
            return None;
        };
        Some(
            Diagnostic::error("invalid-placement", message, "change its place in the outline")
                .for_item(&row.item),
        )
    };
    Ok(placing.iter().filter_map(fault).collect())
}

fn with_ancestors<'a>(
    ids: impl Iterator<Item = &'a ItemId>,
    store: &Transaction,
) -> Result<FxHashMap<ItemId, Item>, Diagnostic> {
    let (mut items, mut wanted) = (FxHashMap::default(), Vec::from_iter(ids.cloned()));
    while !wanted.is_empty() {
        let found = store.items(Scope::Items(&wanted))?;
        wanted = found.iter().filter_map(|item| item.parent.clone()).collect();
        items.extend(found.into_iter().map(|item| (item.id.clone(), item)));
        wanted.retain(|id| !items.contains_key(id));
    }
    Ok(items)
}
