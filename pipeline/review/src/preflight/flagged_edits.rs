//! Stops a build or an export if a required fact was edited and its data has changed since. A load only warns of that,
//! so that the workbench can show both texts, but neither may print until a person has chosen.

use std::collections::BTreeSet;

use galley_load::edit::flag_warning;
use galley_model::{Diagnostic, Diagnostics, Settings, Severity};
use galley_store::edits::{Cause, Flag, Presence, RowId};
use galley_store::{Scope, Transaction};

/// Returns an error for each such edit, and takes the load's warning about it out of `warnings`.
pub fn on_required_facts(
    settings: &Settings,
    store: &Transaction,
    warnings: &mut Diagnostics,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let phrases = flagged_required_phrases(settings, store)?;
    let is_required = |row: &RowId| match row {
        RowId::Phrase { key, .. } => phrases.contains(key),
        RowId::Fact { kind, .. } => settings.facts.get(kind).is_some_and(|fact| fact.is_required()),
        _ => false,
    };
    if !store.edits()?.iter().any(|(row, _)| is_required(row)) {
        return Ok(Vec::new());
    }
    // An edit is set aside when its item is gone, and that item may have come back under another id.
    let is_in_doubt = |flag: &&Flag| {
        is_required(&flag.row)
            && (matches!(flag.cause, Cause::Changed(_)) || flag.entry.edit.presence != Presence::Removed)
    };
    let doubts = BTreeSet::from_iter(store.flags(Scope::All)?.iter().filter(is_in_doubt).map(flag_warning));
    *warnings = std::mem::take(warnings).into_iter().filter(|warning| !doubts.contains(warning)).collect();
    Ok(doubts.into_iter().map(|doubt| doubt.with_severity(Severity::Error)).collect())
}

/// Returns the keys of the flagged phrases that some required fact names.
fn flagged_required_phrases(
    settings: &Settings,
    store: &Transaction,
) -> Result<BTreeSet<String>, Diagnostic> {
    let key = |flag: Flag| if let RowId::Phrase { key, .. } = flag.row { Some(key) } else { None };
    let flagged = BTreeSet::from_iter(store.phrase_flags()?.into_iter().filter_map(key));
    if flagged.is_empty() {
        return Ok(flagged);
    }
    let (items, facts) = (store.item_rows()?, store.facts(Scope::All)?);
    let values = items.iter().flat_map(|item| facts.of(item.id.as_str()));
    let named = values.filter(|it| flagged.contains(it.value) && settings.fact(it.kind).is_required());
    Ok(named.map(|it| it.value.to_owned()).collect())
}
