//! Records which text an edited translation was made from, so that it becomes stale when that text changes.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::settings::Languages;
use galley_model::{FactValue, ItemId, Language, Phrase, Settings, is_stale};
use galley_store::edits::{Edit, Editable, Layer, Presence, RowId};
use galley_store::{FactTable, Scope, Transaction};

use super::Operation;
use super::draft::EditDraft;
use super::parse::ParsedOperation;
use crate::Result;

/// Redirects an edit of a default-language text to the untagged value, for types that may not fall back. A second,
/// tagged text would hide every later change to the untagged one, and leave its translations looking current.
pub fn redirect_to_untagged(
    operations: &mut [ParsedOperation],
    snapshot: &Transaction,
    settings: &Settings,
) -> Result<()> {
    for ParsedOperation { operation, .. } in operations {
        let (Operation::Add { row, cells } | Operation::Set { row, cells }) = &*operation else { continue };
        let RowId::Fact { item, kind, seq, part, language: Some(language) } = row.clone() else { continue };
        if language != settings.languages.default || settings.fact(kind.as_str()).may_fall_back() {
            continue;
        }
        let untagged = RowId::Fact { item, kind, seq, part, language: None };
        let shown = snapshot.cells(Layer::Edited, &BTreeSet::from([row, &untagged]))?;
        if shown.contains_key(&untagged) && !shown.contains_key(row) {
            *operation = Operation::Set { row: untagged, cells: cells.clone() };
        }
    }
    Ok(())
}

/// Records the source of each edited translation. It must follow all operations, since one save may change both a text
/// and its translation.
pub fn record_sources(
    draft: &mut EditDraft,
    operations: &[ParsedOperation],
    snapshot: &Transaction,
    languages: &Languages,
) -> Result<()> {
    let is_tagged = |it: &&Operation| matches!(it.row(), RowId::Fact { language: Some(_), .. });
    let operations = Vec::from_iter(operations.iter().map(|typed| &typed.operation).filter(is_tagged));
    let items =
        Vec::from_iter(BTreeSet::from_iter(operations.iter().filter_map(|it| it.row().item().cloned())));
    if items.is_empty() {
        return Ok(());
    }
    let (loaded, shown) =
        (snapshot.facts_in(Layer::Loaded, Scope::Items(&items))?, snapshot.facts(Scope::Items(&items))?);
    for operation in operations {
        let row @ RowId::Fact { item, language: Some(language), .. } = operation.row() else { continue };
        let edit = match (draft.edit(row).cloned(), operation) {
            (Some(edit), _) if languages.is_source(language.as_str()) => Edit { is_source: true, ..edit },
            (edit, Operation::Add { .. } | Operation::Set { .. })
                if !languages.is_source(language.as_str()) =>
            {
                let translates = source(draft, row, &shown, languages);
                match edit {
                    Some(edit) => Edit { translates, ..edit },
                    // The value is the loaded one, so saving it can only be meant to confirm it.
                    None if translates.is_some()
                        && is_outdated(&loaded, item, row, translates.as_deref(), languages) =>
                    {
                        let beneath = draft.loaded.get(row).cloned().unwrap_or_default();
                        Edit { translates, beneath, ..Edit::new(Presence::Changed) }
                    }
                    None => continue,
                }
            }
            _ => continue,
        };
        draft.put(row, Some(edit));
    }
    Ok(())
}

/// Does for phrases what `record_sources` does for facts.
pub fn record_phrase_sources(
    draft: &mut EditDraft,
    operations: &[ParsedOperation],
    snapshot: &Transaction,
    languages: &Languages,
) -> Result<()> {
    let operations = operations.iter().map(|typed| &typed.operation);
    let operations = Vec::from_iter(operations.filter(|it| matches!(it.row(), RowId::Phrase { .. })));
    if operations.is_empty() {
        return Ok(());
    }
    let by_row = |phrases: Vec<Phrase>| BTreeMap::from_iter(phrases.into_iter().map(|it| (it.id(), it)));
    let (loaded, shown) = (by_row(snapshot.phrases_in(Layer::Loaded)?), by_row(snapshot.phrases()?));
    for operation in operations {
        let row @ RowId::Phrase { key, language } = operation.row() else { continue };
        let sources = languages.default.and_broader().map(Some).chain([None]);
        let sources = Vec::from_iter(sources.map(|language| RowId::Phrase { key: key.clone(), language }));
        let text_after = |row: &RowId| match draft.after.contains_key(row) {
            true => draft.drafted(row)?.remove("text"),
            false => shown.get(row).map(|it| it.text.clone()),
        };
        let translates = sources.iter().find_map(text_after);
        let is_outdated = |own: &Phrase| {
            let made_from = own
                .source
                .as_ref()
                .or_else(|| sources.iter().find_map(|it| loaded.get(it)).map(|it| &it.text));
            translates.is_some() && made_from.is_some_and(|text| is_stale(text, translates.as_deref()))
        };
        let edit = match (draft.edit(row).cloned(), operation) {
            (edit, _) if languages.is_source(language.as_ref().map_or("", Language::as_str)) => {
                let is_source = sources.iter().find(|it| *it == row || text_after(it).is_some()) == Some(row);
                edit.map(|edit| Edit { is_source, ..edit })
            }
            (Some(edit), Operation::Add { .. } | Operation::Set { .. }) => Some(Edit { translates, ..edit }),
            (None, Operation::Add { .. } | Operation::Set { .. })
                if loaded.get(row).is_some_and(is_outdated) =>
            {
                let beneath = draft.loaded.get(row).cloned().unwrap_or_default();
                Some(Edit { translates, beneath, ..Edit::new(Presence::Changed) })
            }
            (edit, _) => edit,
        };
        draft.put(row, edit);
    }
    Ok(())
}

fn is_row(value: &FactValue, row: &RowId) -> bool {
    let RowId::Fact { kind, seq, part, language, .. } = row else { return false };
    let language = language.as_ref().map_or("", Language::as_str);
    (value.kind, value.seq, value.part, value.language) == (kind.as_str(), *seq, part.as_str(), language)
}

/// Returns the text that the row translates, as it will be after the save.
fn source(draft: &EditDraft, row: &RowId, shown: &FactTable, languages: &Languages) -> Option<String> {
    let RowId::Fact { item, kind, seq, part, .. } = row else { return None };
    languages.default.and_broader().map(Some).chain([None]).find_map(|language| {
        let source =
            RowId::Fact { item: item.clone(), kind: kind.clone(), seq: *seq, part: part.clone(), language };
        match draft.after.contains_key(&source) {
            true => draft.drafted(&source)?.remove("value"),
            false => shown.of(item.as_str()).find(|it| is_row(it, &source)).map(|it| it.value.to_owned()),
        }
    })
}

/// Whether the loaded translation was made from another text than `source`.
fn is_outdated(
    loaded: &FactTable,
    item: &ItemId,
    row: &RowId,
    source: Option<&str>,
    languages: &Languages,
) -> bool {
    let values = Vec::from_iter(loaded.of(item.as_str()));
    let made_from = |it: &FactValue<'_>| match it.source {
        "" => it.current_source(&values, languages).map(str::to_owned),
        own => Some(own.to_owned()),
    };
    values
        .iter()
        .find(|it| is_row(it, row))
        .and_then(made_from)
        .is_some_and(|made_from| is_stale(&made_from, source))
}
