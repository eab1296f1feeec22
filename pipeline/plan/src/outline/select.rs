//! What the filters of a publication find: its `only`, and the `select` cells of its outline rows. That is the same for
//! every base.

use std::collections::BTreeMap;

use galley_find::Selector;
use galley_model::{Diagnostic, Diagnostics, ItemId, OutlineRow, PublicationName, Settings};
use galley_store::Transaction;

use super::Range;

#[derive(Clone, Default, Hash)]
pub struct Selections {
    /// The items that each `select` finds, by its text.
    cells: BTreeMap<String, Vec<ItemId>>,
    pub(super) only: Option<Range>,
}

impl Selections {
    /// Runs the filters. It reads nothing from the store if there are none.
    pub fn find(
        name: &PublicationName,
        rows: &[OutlineRow],
        settings: &Settings,
        store: &Transaction,
        problems: &mut Diagnostics,
    ) -> Self {
        let cells = rows.iter().filter_map(|row| Some((row, row.select.as_ref()?)));
        let (mut found, mut cells) =
            (BTreeMap::new(), cells.filter(|(_, cell)| *cell != OutlineRow::NONE).peekable());
        let only = settings.publications.get(name).and_then(|publication| publication.only.as_ref());
        let is_needed = only.is_some() || cells.peek().is_some();
        let selector = is_needed.then(|| problems.keep(Selector::new(settings, store))).flatten();
        let Some(selector) = selector else { return Self::default() };
        let only = only.and_then(|only| {
            let mut own = Diagnostics::default();
            let range = Range::of_filter(&selector, only, &mut own);
            let range = own.keep(range);
            for problem in own {
                // The excerpt of the filter shows the fault better than one of the setting would.
                let place =
                    settings.locate(problem.clone(), &["publications", name.as_str(), "only"]).place.clone();
                problems.push(problem.at(place));
            }
            range
        });
        for (row, cell) in cells {
            let mut own = Diagnostics::default();
            let items = selector.items(cell, &mut own);
            let items = own.keep(items);
            if items.as_ref().is_some_and(Vec::is_empty) && own.is_empty() {
                let remedy = "try the filter with `galley find`, or remove the row";
                own.push(Diagnostic::warning("empty-select", "the filter finds nothing", remedy));
            }
            problems.extend(
                own.into_iter().map(|it| it.at(row.origin.clone()).for_item(&row.item).in_field("select")),
            );
            found.extend(items.map(|items| (cell.clone(), items)));
        }
        Self { cells: found, only }
    }

    pub fn of(&self, cell: &str) -> &[ItemId] {
        self.cells.get(cell).map_or(&[], Vec::as_slice)
    }
}
