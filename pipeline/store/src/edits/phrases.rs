//! Phrases as people edit them.

use std::collections::BTreeMap;

use galley_model::{Language, Phrase};

use super::{Cells, Edit, Editable, Presence, RowId};

impl Editable for Phrase {
    fn id(&self) -> RowId {
        RowId::Phrase { key: self.key.to_string(), language: self.language.clone() }
    }

    fn cells(&self) -> Cells {
        [("text".to_owned(), self.text.clone())].into()
    }
}

/// Applies edits to the loaded phrases of one key.
pub(super) fn edited(key: &str, loaded: Vec<Phrase>, edits: &[(&Option<Language>, &Edit)]) -> Vec<Phrase> {
    let mut phrases: BTreeMap<_, _> = loaded.into_iter().map(|it| (it.language.clone(), it)).collect();
    // A loaded translation that does not name its source was made of the text that a person has changed since.
    let replaced = edits.iter().filter(|(_, edit)| edit.is_source).filter_map(|(tag, _)| phrases.get(*tag));
    if let Some((tag, text)) = replaced.map(|it| (it.language.clone(), it.text.clone())).next_back() {
        for phrase in phrases.values_mut().filter(|it| it.language.is_some() && it.language != tag) {
            phrase.source.get_or_insert_with(|| text.clone());
        }
    }
    for &(language, edit) in edits {
        let (old, source) = (phrases.remove(language), edit.translates.clone());
        let new = match edit.cells.get("text") {
            Some(text) => {
                Some(Phrase { key: key.into(), language: language.clone(), text: text.clone(), source })
            }
            None if edit.presence == Presence::Removed => None,
            // A confirmation holds for the text that was confirmed, and for no later one.
            None => old.map(|old| match edit.beneath.get("text") == Some(&old.text) {
                true => Phrase { source, ..old },
                false => old,
            }),
        };
        phrases.extend(new.map(|new| (language.clone(), new)));
    }
    phrases.into_values().collect()
}
