//! Puts the top level of a publication without a `root` in order.
//!
//! That level has no parent whose `sort` could be set. It is in order by hand when all that prints there is a section
//! with a `seq`. So a move numbers the whole level, which also keeps the order when a load changes the items' own `seq`.

use galley_extract::live::Sibling;
use galley_model::{BaseName, Diagnostic, Diagnostics, Kind, Sort};
use galley_outline::ItemIndex;
use galley_plan::outline::Outline;

use super::arrange::Arranger;
use super::seq::{Numbers, Position, note_numbers};

impl<'d> Arranger<'_, '_, 'd> {
    pub fn reorder_top(&mut self, item: ItemIndex, Position { before }: Position) -> Result<(), Diagnostics> {
        if let Some(other) = before.filter(|it| !self.items.is_top(*it)) {
            return Err(self.not_placed(&[], other).into());
        }
        let bases = self.bases_with(&[], item, |state| state.standing.exists())?;
        if let Some(loose) = self.loose_item(&self.bases[0]) {
            let message = format!(
                "the top level is sorted by name, because `{}` is not a section",
                self.view.id(loose)
            );
            let remedy = "give that item a section as its `parent`, or exclude it";
            return Err(Diagnostic::error("filed-by-name", message, remedy)
                .for_item(self.view.id(loose))
                .into());
        }
        let mut numbers = Numbers::new();
        for base in bases {
            let Some(mut tops) = self.tops_in_order(base) else { continue };
            self.reached.push(base);
            if let Some(from) = tops.iter().position(|it| it.item == item).filter(|_| before != Some(item)) {
                let moved = tops.remove(from);
                tops.insert(tops.iter().position(|it| Some(it.item) == before).unwrap_or(tops.len()), moved);
                note_numbers(&mut numbers, base, tops.iter().zip(1..));
            }
        }
        if !numbers.is_empty() && self.view.sort_under(&self.view.layout(), &[]) == Sort::Alphabetical {
            self.notes.push("The top level is now in order by hand.".to_owned());
        }
        Ok(self.renumber(&[], numbers)?)
    }

    /// The top level of a base, in the order of print. It is `None` if the base has to go on sorting it by name, or
    /// sorts it by name while the base that is being looked at does not.
    fn tops_in_order(&mut self, base: &'d BaseName) -> Option<Vec<Sibling>> {
        if self.loose_item(base).is_some() {
            return None;
        }
        let layout = self.draft.before(base);
        let mut tops = self.view.siblings(&layout, &[], |_| true);
        if tops.iter().any(|it| it.seq.is_none() && self.prints(base, it.item)) {
            return (self.view.sort_under(&layout, &[]) == Sort::Alphabetical).then_some(tops);
        }
        tops.sort_by_key(|it| (it.seq.is_none(), it.seq, it.item));
        Some(tops)
    }

    /// An item that prints at the top of a base, and not as a section.
    fn loose_item(&self, base: &'d BaseName) -> Option<ItemIndex> {
        let layout = self.draft.before(base);
        let is_loose =
            |it: &ItemIndex| layout.state(&[], *it).kind != Kind::Section && self.prints(base, *it);
        self.view.plan.tops().into_iter().find(is_loose)
    }

    fn prints(&self, base: &BaseName, top: ItemIndex) -> bool {
        Outline::try_placement(self.view.plan, self.view.rows(), base, &[], top).is_ok()
    }
}
