//! Tries out a filter that is to fill a section.

use galley_extract::live::{Placement, View};
use galley_find::Selector;
use galley_model::{Diagnostics, ItemId};
use galley_outline::{Draft, Filter, ItemIndex, Items};
use schemars::JsonSchema;
use serde::Serialize;

use super::EditionEditor;

const MAX_NAMED: usize = 8;

#[derive(Default, Serialize, JsonSchema)]
pub struct SelectResult {
    /// How many items the filter finds.
    pub total: usize,
    /// How many of them the section would print in the edition, if a section was named.
    pub printing: Option<usize>,
    /// The first few of those that would print, or else of all.
    pub items: Vec<SelectedItem>,
    pub problems: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
pub struct SelectedItem {
    pub id: ItemId,
    pub label: Option<String>,
}

impl EditionEditor<'_> {
    /// Runs a filter, as it would fill `section`. A mistake in it is part of the answer.
    pub fn selected(&self, cell: &str, section: Option<&Placement>) -> Result<SelectResult, Diagnostics> {
        let mut problems = Diagnostics::default();
        let found = Selector::new(&self.project.settings, &self.store.read()?)?.items(cell, &mut problems);
        let Some(found) = problems.keep(found) else {
            return Ok(SelectResult { problems, ..SelectResult::default() });
        };
        self.with_view(|view| {
            let mut shown = Vec::from_iter(found.iter().filter_map(|id| view.plan.find(id.as_str())));
            if let Some(section) = section {
                let printing = children_with_filter(view, section, cell, &found)?;
                shown.retain(|item| printing.binary_search(item).is_ok());
            }
            let named =
                |item: &ItemIndex| SelectedItem { id: view.id(*item).clone(), label: view.name(*item, true) };
            let items = shown.iter().take(MAX_NAMED).map(named).collect();
            Ok(SelectResult { total: found.len(), printing: section.map(|_| shown.len()), items, problems })
        })
    }
}

fn children_with_filter(
    view: &View,
    section: &Placement,
    cell: &str,
    found: &[ItemId],
) -> Result<Vec<ItemIndex>, Diagnostics> {
    let (above, item) =
        (view.locate(section.parent.as_ref(), section.via.as_deref())?, view.number(&section.item)?);
    let base = &view.edition.base;
    let mut draft = Draft::new(view.plan.name, view.plan, view.rows(), std::slice::from_ref(base), false);
    draft.edit(&above, item, &[base], |_, setup| {
        let place_as = setup.filter.as_ref().and_then(|old| old.place_as);
        setup.filter = Some(Filter { text: cell.to_owned(), place_as });
    });
    let mut rows = draft.into_rows();
    rows.set_found(view.plan, cell, found);
    Ok(view.children_with(&rows, &above, item))
}
