//! Finds the `seq` that puts a node where it is wanted, and changes as few others as it can.
//!
//! A node gets the number halfway between its neighbours. Only when there is no such number are the siblings numbered
//! afresh.

use std::collections::BTreeMap;

use galley_extract::live::Sibling;
use galley_model::{BaseName, Decimal, Diagnostic, Diagnostics, Kind, Sort};
use galley_outline::{ItemIndex, Layout};

use super::arrange::Arranger;

/// The most siblings that one change may number.
const MAX_NUMBERED: usize = 2000;
/// The most decimals of a halved number. Beyond them the siblings get whole numbers again.
const MAX_DECIMALS: u32 = 8;

/// Where a node is to stand among its siblings.
#[derive(Clone, Copy)]
pub struct Position {
    /// The sibling that it comes before. Without one, and in a base that lacks it, the node goes last.
    pub before: Option<ItemIndex>,
}

/// The new numbers of some siblings, in each base.
pub type Numbers<'d> = BTreeMap<ItemIndex, BTreeMap<&'d BaseName, Decimal>>;

impl<'d> Arranger<'_, '_, 'd> {
    pub fn reorder(
        &mut self,
        above: &[ItemIndex],
        item: ItemIndex,
        position: Position,
    ) -> Result<(), Diagnostics> {
        self.reached = self.bases_with(above, item, |state| state.standing.exists())?;
        if position.before == Some(item) {
            return Ok(());
        }
        let (items, rows, bases) = (self.items, self.view.rows(), self.reached.clone());
        let kind = |base: &BaseName| Layout::new(rows, items, base).state(above, item).kind;
        let seqs = self.free_seqs(&bases, above, Some(item), kind, position)?;
        if !seqs.contains_key(&self.bases[0]) {
            let message = format!("`{}` files its children by name", self.parent_id(above));
            let remedy = "set its order to manual, or give the item a `sort_key`";
            return Err(Diagnostic::error("filed-by-name", message, remedy)
                .for_item(self.view.id(item))
                .into());
        }
        self.reached.retain(|base| seqs.contains_key(base));
        Ok(self.renumber(above, Numbers::from([(item, seqs)]))?)
    }

    /// The `seq` that gives a node its position, in each of the bases that do not file it by name. `item` is `None` for a
    /// new item.
    pub fn free_seqs(
        &mut self,
        bases: &[&'d BaseName],
        above: &[ItemIndex],
        item: Option<ItemIndex>,
        kind_in: impl Fn(&BaseName) -> Kind,
        Position { before }: Position,
    ) -> Result<BTreeMap<&'d BaseName, Decimal>, Diagnostic> {
        let (mut seqs, mut numbers) = (BTreeMap::new(), Numbers::new());
        for &base in bases {
            let layout = self.draft.before(base);
            let sort = self.view.sort_under(&layout, above);
            let is_numbered = |kind: Kind| sort == Sort::Manual || kind.is_numbered();
            if !is_numbered(kind_in(base)) {
                continue;
            }
            let mut siblings = self.view.siblings(&layout, above, is_numbered);
            siblings.retain(|it| Some(it.item) != item);
            let position = siblings.iter().position(|it| Some(it.item) == before).unwrap_or(siblings.len());
            let next = siblings.get(position).and_then(|it| it.seq);
            let free = match position.checked_sub(1) {
                None => between(Decimal::ZERO, next),
                Some(previous) => siblings[previous].seq.and_then(|previous| between(previous, next)),
            };
            if free.is_none() {
                // Siblings without a number stand last anyway, so those after the gap need none.
                let end = position + siblings[position..].iter().take_while(|it| it.seq.is_some()).count();
                let whole_numbers = (1..).filter(|number| *number != position + 1);
                note_numbers(&mut numbers, base, siblings[..end].iter().zip(whole_numbers));
            }
            seqs.insert(base, free.unwrap_or_else(|| (position + 1).into()));
        }
        self.renumber(above, numbers)?;
        Ok(seqs)
    }

    /// Numbers the children of the last item of `path` in their present order, unless all have numbers, so that nothing
    /// jumps when its order becomes manual.
    pub fn number_in_present_order(&mut self, path: &[ItemIndex]) -> Result<(), Diagnostic> {
        let mut numbers = Numbers::new();
        for &base in &self.reached {
            let layout = self.draft.before(base);
            if self.view.sort_under(&layout, path) == Sort::Alphabetical {
                let siblings = self.view.siblings(&layout, path, |_| true);
                if siblings.iter().any(|it| it.seq.is_none()) {
                    note_numbers(&mut numbers, base, siblings.iter().zip(1..));
                }
            }
        }
        self.renumber(path, numbers)
    }

    pub fn renumber(&mut self, above: &[ItemIndex], numbers: Numbers<'d>) -> Result<(), Diagnostic> {
        if numbers.len() > MAX_NUMBERED {
            let siblings = match above {
                [] => "items at the top".to_owned(),
                _ => format!("children of `{}`", self.parent_id(above)),
            };
            let message =
                format!("this would number {} {siblings}, and the limit is {MAX_NUMBERED}", numbers.len());
            return Err(Diagnostic::error("too-many-to-number", message, "give them a `seq` in the data"));
        }
        for (item, seqs) in numbers {
            let bases = Vec::from_iter(self.bases.iter().filter(|base| seqs.contains_key(base)));
            self.draft.edit(above, item, &bases, |base, setup| setup.seq = seqs.get(base).copied());
        }
        Ok(())
    }

    fn parent_id(&self, above: &[ItemIndex]) -> &str {
        above.last().map_or("", |parent| self.view.id(*parent).as_str())
    }
}

pub fn note_numbers<'s, 'd>(
    numbers: &mut Numbers<'d>,
    base: &'d BaseName,
    numbered: impl Iterator<Item = (&'s Sibling, usize)>,
) {
    for (sibling, number) in numbered.filter(|(sibling, number)| sibling.seq != Some((*number).into())) {
        numbers.entry(sibling.item).or_default().insert(base, number.into());
    }
}

fn between(previous: Decimal, next: Option<Decimal>) -> Option<Decimal> {
    let Some(next) = next else { return previous.floor().checked_add(Decimal::ONE) };
    let middle = (previous.checked_add(next)? / Decimal::TWO).normalize();
    (previous < middle && middle < next && middle.scale() <= MAX_DECIMALS).then_some(middle)
}
