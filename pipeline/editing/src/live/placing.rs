//! The changes that give an item a place, or take one away.
//!
//! A new placement starts as a copy of another, with all beneath it. An item that has left its home, and then loses
//! its last other place, goes home as it was at that place.

use std::collections::BTreeMap;

use galley_model::{BaseName, Diagnostic, Diagnostics, Kind, PlaceAs};
use galley_outline::{ItemIndex, Layout, Origin, Setup, Standing};

use super::arrange::Arranger;
use super::seq::Position;

impl<'d> Arranger<'_, '_, 'd> {
    /// Gives an item a further place. Without a position, it keeps the one that it had there.
    pub fn place(
        &mut self,
        above: &[ItemIndex],
        item: ItemIndex,
        place_as: PlaceAs,
        position: Option<Position>,
    ) -> Result<(), Diagnostics> {
        let kind = if place_as == PlaceAs::Xref { Kind::Xref } else { self.items.item(item).kind };
        self.check_place(above, item, kind)?;
        self.reached = self.bases_with(above, item, |_| true)?;
        self.keep_at_home(item);
        let bases = self.reached.clone();
        let seqs = position.map(|it| self.free_seqs(&bases, above, Some(item), |_| kind, it)).transpose()?;

        let (mut wanted, mut sources) = (Vec::new(), Vec::new());
        for base in bases {
            let layout = self.draft.before(base);
            let old = layout.state(above, item);
            let is_new = !old.standing.exists() || old.kind == Kind::Xref;
            let source = layout.ways(item).into_iter().next().filter(|_| is_new && !kind.is_leaf());
            let setup =
                source.as_ref().map_or_else(|| old.setup.clone(), |way| layout.setup(way.above(), item));
            let seq = seqs.as_ref().and_then(|seqs| seqs.get(base).copied()).or(old.setup.seq);
            wanted.push((base, Setup { seq, place_as, is_placed: true, is_excluded: false, ..setup }));
            sources.extend(source.map(|way| (base, way.path)));
        }
        self.draft.write(above, item, wanted);
        self.draft.copy_beneath(&[above, &[item]].concat(), &sources);
        self.settle()
    }

    pub fn move_to(
        &mut self,
        from: &[ItemIndex],
        to: &[ItemIndex],
        item: ItemIndex,
        position: Position,
    ) -> Result<(), Diagnostics> {
        self.check_place(to, item, self.view.layout().state(from, item).kind)?;
        let with_room = self.bases_with(to, item, |_| true)?;
        let mut bases = self.bases_with(from, item, |state| state.standing.exists())?;
        bases.retain(|base| with_room.contains(base));
        let is_there = |base: &&'d BaseName| self.draft.before(base).state(to, item).standing.exists();
        self.reached = with_room.into_iter().filter(|base| bases.contains(base) || is_there(base)).collect();
        self.keep_at_home(item);
        let (items, rows) = (self.items, self.view.rows());
        let kind = |base: &BaseName| Layout::new(rows, items, base).state(from, item).kind;
        let seqs = self.free_seqs(&bases, to, Some(item), kind, position)?;

        let (mut wanted, mut sources, mut excluding) = (Vec::new(), Vec::new(), Vec::new());
        for &base in &bases {
            let layout = self.draft.before(base);
            let (source, old) = (layout.state(from, item), layout.state(to, item));
            let seq = seqs.get(base).copied().or(old.setup.seq);
            if old.standing == Standing::Here && old.kind == source.kind {
                wanted.push((base, Setup { seq, is_placed: true, ..old.setup }));
                continue;
            }
            let is_excluded = source.standing != Standing::Here;
            excluding.extend(is_excluded.then_some(base.as_str()));
            sources.extend((!source.kind.is_leaf()).then(|| (base, [from, &[item]].concat())));
            wanted.push((base, Setup { seq, is_placed: true, is_excluded, ..source.setup }));
        }
        self.draft.write(to, item, wanted);
        self.leave(from, item, &bases);
        self.draft.copy_beneath(&[to, &[item]].concat(), &sources);
        if !excluding.is_empty() {
            let bases = if excluding.len() == bases.len() {
                String::new()
            } else {
                format!(" in {}", excluding.join(", "))
            };
            self.notes.push(format!("It is still excluded{bases}."));
        }
        self.settle()
    }

    pub fn take_away(&mut self, above: &[ItemIndex], item: ItemIndex) -> Result<(), Diagnostics> {
        let state = self.view.layout().state(above, item);
        if state.origin != Origin::Row {
            let message = format!("no outline row places `{}` there", self.view.id(item));
            return Err(Diagnostic::error("not-placed", message, "exclude it instead").into());
        }
        let bases =
            self.bases_with(above, item, |state| state.origin == Origin::Row && state.standing.exists())?;
        self.reached = self.bases_with(above, item, |state| state.origin == Origin::Row)?;
        let wanted = bases.into_iter().map(|base| (base, unplaced(&self.draft.before(base), above, item)));
        self.draft.write(above, item, wanted.collect());
        if state.is_found {
            self.notes.push("The query still finds it there.".to_owned());
        }
        self.settle()
    }

    fn check_place(&self, above: &[ItemIndex], item: ItemIndex, kind: Kind) -> Result<(), Diagnostics> {
        let Some(&parent) = above.last() else { return Ok(()) };
        self.view.check_holds(parent, kind)?;
        let (inner, outer) = (self.view.id(item), self.view.id(parent));
        let (message, remedy) = if !kind.is_leaf() && self.view.rows().is_within(self.items, parent, item) {
            (
                format!("`{inner}` would be placed beneath itself"),
                "choose another parent, or place it as a cross reference",
            )
        } else if self.view.layout().state(above, item).standing == Standing::Here {
            (format!("`{inner}` is under `{outer}` already"), "choose another parent")
        } else if above.iter().any(|it| self.items.is_off_sale(*it)) {
            (format!("`{outer}` is not on sale, so nothing prints there"), "choose another parent")
        } else {
            return Ok(());
        };
        Err(Diagnostic::error("invalid-placement", message, remedy).into())
    }

    /// Takes an item from the place that it moves from. Where that cannot go, it is excluded.
    fn leave(&mut self, above: &[ItemIndex], item: ItemIndex, bases: &[&'d BaseName]) {
        let wanted = bases.iter().map(|base| {
            let (layout, now) = (self.draft.before(base), self.draft.now(base));
            let (state, setup) = (layout.state(above, item), now.setup(above, item));
            let setup = match state.origin {
                Origin::Home if state.kind == self.items.item(item).kind && now.is_moved(item) => {
                    Setup { is_placed: false, ..setup }
                }
                Origin::Home | Origin::Select => Setup { is_excluded: true, ..setup },
                Origin::Row => {
                    let setup = unplaced(&now, above, item);
                    Setup { is_excluded: setup.is_excluded || state.is_found, ..setup }
                }
            };
            (*base, setup)
        });
        self.draft.write(above, item, wanted.collect());
    }

    /// An item is back at home by itself when the section that it was moved to is deleted. This keeps it there,
    /// whatever other place it gets.
    fn keep_at_home(&mut self, item: ItemIndex) {
        let mut homes = BTreeMap::<_, Vec<_>>::new();
        for &base in self.reached.iter().filter(|base| !self.draft.before(base).is_moved(item)) {
            self.left_homes(base, item)
                .into_iter()
                .for_each(|home| homes.entry(home).or_default().push(base));
        }
        for (home, bases) in homes {
            self.draft.edit(&home, item, &bases, |_, setup| setup.is_placed = true);
        }
    }

    /// The paths to the item's own parent under which a row says that the item may leave.
    fn left_homes(&self, base: &BaseName, item: ItemIndex) -> Vec<Vec<ItemIndex>> {
        let layout = self.draft.now(base);
        let ways = self.items.parent(item).map_or_else(Vec::new, |parent| layout.ways(parent));
        ways.into_iter().map(|way| way.path).filter(|path| !layout.setup(path, item).is_placed).collect()
    }

    /// Sends home what has lost its last other place, and removes the rows of the places that are gone.
    fn settle(&mut self) -> Result<(), Diagnostics> {
        let mut leavers = self.view.rows().leavers(self.items);
        // An outer item goes first, since it may bring an inner one's place along.
        leavers.sort_by_key(|item| self.items.item(*item).kind);
        let mut names = Vec::new();
        for item in leavers {
            if self.send_home(item) {
                names.push(self.view.title(item));
            }
        }
        match &names[..] {
            [] => {}
            [one] => self.notes.push(format!("{one} is back at home.")),
            [first, rest @ ..] => {
                self.notes.push(format!("{first} and {} more are back at home.", rest.len()))
            }
        }
        self.draft.remove_orphans();
        Ok(self.check_size()?)
    }

    /// Returns whether the item went home in any base.
    fn send_home(&mut self, item: ItemIndex) -> bool {
        let mut homes = BTreeMap::<_, Vec<_>>::new();
        for base in self.bases.iter().filter(|base| !self.draft.now(base).is_moved(item)) {
            if let Some(last) = self.draft.before(base).ways_by_rows(item).into_iter().next() {
                for home in self.left_homes(base, item) {
                    homes.entry(home).or_default().push((base, last.path.clone()));
                }
            }
        }
        for (home, sources) in &homes {
            let wanted = sources.iter().map(|(base, last)| {
                let setup = self.draft.before(base).setup(&last[..last.len() - 1], item);
                (*base, Setup { seq: self.draft.now(base).setup(home, item).seq, is_placed: true, ..setup })
            });
            self.draft.write(home, item, wanted.collect());
            self.draft.copy_beneath(&[home, &[item][..]].concat(), sources);
        }
        !homes.is_empty()
    }
}

/// The setup of a place under another parent when it has no row of its own.
fn unplaced(layout: &Layout, above: &[ItemIndex], item: ItemIndex) -> Setup {
    let parent = above.split_last().filter(|_| layout.state(above, item).is_found);
    let as_found = parent.and_then(|(parent, rest)| layout.setup(rest, *parent).filter?.place_as);
    let everywhere = layout.setup(&[], item);
    Setup { is_placed: false, place_as: as_found.unwrap_or(everywhere.place_as), ..everywhere }
}
