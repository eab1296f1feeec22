//! Turns a person's change to the outline into outline rows.
//!
//! A change names one placement, by its path. It is worked out separately for each base that it is for, as the setup
//! that this placement is to have there, and a [`Draft`] finds the rows. A base that lacks the placement is passed over,
//! and the answer names it.

use std::sync::PoisonError;

use galley_extract::live::{Placement, View};
use galley_model::{BaseName, Diagnostic, Diagnostics, ItemId, Kind, PlaceAs, Sort};
use galley_outline::{Draft, Filter, ItemIndex, Items, MAX_WAYS, Standing, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::create::NewNode;
use super::seq::Position;
use super::{Author, EditionEditor, rows};
use crate::edits::{Operation, Refusal, Saved};

/// One change to an outline. `before` names the sibling that the node is to stand before; without it the node goes
/// last. It counts only where children stand in a manual order, and among texts and images. `via` has the
/// items above `parent`, as in `/book/kits`; without it, the parent's first placement is meant.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "do", rename_all = "lowercase", deny_unknown_fields)]
pub enum Arrangement {
    /// Makes a new item under `parent`.
    Create {
        parent: ItemId,
        via: Option<String>,
        node: NewNode,
        before: Option<ItemId>,
    },
    /// Gives an item a further place.
    Place {
        item: ItemId,
        parent: ItemId,
        via: Option<String>,
        #[serde(default, rename = "as")]
        place_as: PlaceAs,
        before: Option<ItemId>,
    },
    /// Moves an item from under `parent` to under `to`, which may be the same. Without both, it moves within the top
    /// level.
    Move {
        item: ItemId,
        parent: Option<ItemId>,
        via: Option<String>,
        to: Option<ItemId>,
        to_via: Option<String>,
        before: Option<ItemId>,
    },
    Exclude {
        item: ItemId,
        parent: Option<ItemId>,
        via: Option<String>,
    },
    Include {
        item: ItemId,
        parent: Option<ItemId>,
        via: Option<String>,
    },
    /// Takes away a place that an outline row gave.
    Remove {
        item: ItemId,
        parent: ItemId,
        via: Option<String>,
    },
    /// Says how a node's children print. What is not given stays, and an empty text unsets.
    Set {
        item: ItemId,
        parent: Option<ItemId>,
        via: Option<String>,
        sort: Option<Sort>,
        table: Option<String>,
        select: Option<String>,
    },
}

pub struct Arranged {
    /// Where the node is now, or was last.
    pub at: Placement,
    pub reach: Reach,
    pub saved: Saved,
}

/// What a change reached.
#[derive(Default, Serialize, JsonSchema)]
#[schemars(rename = "OutlineReach")]
pub struct Reach {
    /// The bases in which the outline is now as the change asked.
    pub bases: Vec<BaseName>,
    /// The bases that stay as they were, because their outline differs at this place.
    pub passed_over: Vec<BaseName>,
    /// Sentences on what else has followed from the change.
    pub notes: Vec<String>,
}

/// One change while it is worked out.
pub(super) struct Arranger<'v, 'a, 'd> {
    pub view: &'v mut View<'a>,
    pub items: &'d dyn Items,
    /// The bases that the change is for. The first is the one that is being looked at.
    pub bases: &'d [BaseName],
    pub is_for_all: bool,
    pub draft: Draft<'d>,
    /// The operations for a new item, which the draft does not know.
    pub new_rows: Vec<Operation>,
    pub reached: Vec<&'d BaseName>,
    pub notes: Vec<String>,
}

impl EditionEditor<'_> {
    /// Saves a change. With `only_base`, it holds in the edition's base alone.
    pub fn arrange(
        &self,
        author: Author,
        change: &Arrangement,
        only_base: bool,
    ) -> Result<Arranged, Refusal> {
        let _turn = self.live.arranging.lock().unwrap_or_else(PoisonError::into_inner);
        if let Arrangement::Set { select: Some(filter), .. } = change
            && !filter.trim().is_empty()
        {
            self.selected(filter.trim(), None)
                .and_then(|found| found.problems.or(()))
                .map_err(Refusal::Invalid)?;
        }
        let ((at, reach), saved) = self.save(author, |view| {
            let (all, plan, is_for_all) = (view.bases(), view.plan, !only_base);
            let bases = if only_base { &all[..1] } else { &all[..] };
            let draft = Draft::new(plan.name, plan, view.rows(), bases, is_for_all);
            let (new_rows, reached, notes) = Default::default();
            let mut arranger =
                Arranger { view, items: plan, bases, is_for_all, draft, new_rows, reached, notes };
            let at = arranger.apply(change, self)?;
            let (operations, reach) = arranger.finish();
            Ok((operations, (at, reach)))
        })?;
        Ok(Arranged { at, reach, saved })
    }
}

impl<'d> Arranger<'_, '_, 'd> {
    fn apply(&mut self, change: &Arrangement, editor: &EditionEditor) -> Result<Placement, Diagnostics> {
        let (above, item) = match change {
            Arrangement::Create { parent, via, node, before } => {
                let above = self.locate(Some(parent), via)?;
                let item =
                    self.create(&editor.project.settings, node, &above, self.position(&above, before)?)?;
                return Ok(self.view.placement(&above, item));
            }
            Arrangement::Place { item, parent, via, place_as, before } => {
                let (above, item) = (self.locate(Some(parent), via)?, self.view.number(item)?);
                self.place(&above, item, *place_as, Some(self.position(&above, before)?))?;
                (above, item)
            }
            Arrangement::Move { item, parent, via, to, to_via, before } => {
                let ((from, item, _), to) =
                    (self.find(item, parent.as_ref(), via)?, self.locate(to.as_ref(), to_via)?);
                let position = self.position(&to, before)?;
                match (&from[..], &to[..]) {
                    ([], []) => self.reorder_top(item, position)?,
                    ([], _) | (_, []) => {
                        let message = "an outline change cannot move an item to or from the top level";
                        let remedy = "change the item's own `parent`";
                        return Err(Diagnostic::error("invalid-placement", message, remedy).into());
                    }
                    _ if from == to => self.reorder(&to, item, position)?,
                    _ => self.move_to(&from, &to, item, position)?,
                }
                (to, item)
            }
            Arrangement::Exclude { item, parent, via } | Arrangement::Include { item, parent, via } => {
                let (above, item, state) = self.find(item, parent.as_ref(), via)?;
                match (matches!(change, Arrangement::Exclude { .. }), state.standing) {
                    (false, Standing::Moved) => self.place(&above, item, PlaceAs::Full, None)?,
                    (is_excluded, _) => self.set_excluded(&above, item, is_excluded)?,
                }
                (above, item)
            }
            Arrangement::Remove { item, parent, via } => {
                let (above, item, _) = self.find(item, Some(parent), via)?;
                self.take_away(&above, item)?;
                (above, item)
            }
            Arrangement::Set { item, parent, via, sort, table, select } => {
                let (above, item, _) = self.find(item, parent.as_ref(), via)?;
                self.set(&above, item, *sort, table.as_deref(), select.as_deref().map(str::trim))?;
                (above, item)
            }
        };
        Ok(self.view.placement(&above, self.view.id(item).clone()))
    }

    fn finish(self) -> (Vec<Operation>, Reach) {
        let (bases, passed_over) = self.bases.iter().cloned().partition(|base| self.reached.contains(&base));
        let mut operations = self.new_rows;
        operations.extend(rows::operations(&self.draft));
        (operations, Reach { bases, passed_over, notes: self.notes })
    }

    /// The path down to a parent, which has to exist in the base that is being looked at.
    fn locate(&self, parent: Option<&ItemId>, via: &Option<String>) -> Result<Vec<ItemIndex>, Diagnostic> {
        let path = self.view.locate(parent, via.as_deref())?;
        match path.split_last() {
            Some((parent, above)) if !self.view.layout().is_open(&path) => {
                let is_leaf = self.items.item(*parent).kind.is_leaf();
                // That a leaf holds nothing is reported with the child's kind.
                if is_leaf { Ok(path.clone()) } else { Err(self.not_placed(above, *parent)) }
            }
            _ => Ok(path),
        }
    }

    /// A node of the tree that is being looked at.
    fn find(
        &self,
        item: &ItemId,
        parent: Option<&ItemId>,
        via: &Option<String>,
    ) -> Result<(Vec<ItemIndex>, ItemIndex, State), Diagnostic> {
        let (above, item) = (self.locate(parent, via)?, self.view.number(item)?);
        let state = self.view.layout().state(&above, item);
        if state.standing == Standing::Absent || (above.is_empty() && !self.items.is_top(item)) {
            return Err(self.not_placed(&above, item));
        }
        Ok((above, item, state))
    }

    fn position(&self, above: &[ItemIndex], before: &Option<ItemId>) -> Result<Position, Diagnostic> {
        let before = before.as_ref().map(|item| self.view.number(item)).transpose()?;
        match before.filter(|item| self.view.layout().state(above, *item).standing == Standing::Absent) {
            Some(absent) => Err(self.not_placed(above, absent)),
            None => Ok(Position { before }),
        }
    }

    pub fn not_placed(&self, above: &[ItemIndex], item: ItemIndex) -> Diagnostic {
        let place = above
            .last()
            .map_or("at the top".to_owned(), |parent| format!("under `{}`", self.view.id(*parent)));
        let message = format!("`{}` is not {place}", self.view.id(item));
        Diagnostic::error("not-placed", message, "open the level again; it may have moved")
    }

    /// The bases that have a placement with a state for which `is_meant` holds. The one that is being looked at has to
    /// be among them.
    pub fn bases_with(
        &self,
        above: &[ItemIndex],
        item: ItemIndex,
        is_meant: impl Fn(&State) -> bool,
    ) -> Result<Vec<&'d BaseName>, Diagnostic> {
        let has_it = |base: &&'d BaseName| {
            let layout = self.draft.before(base);
            layout.is_open(above) && is_meant(&layout.state(above, item))
        };
        let bases = Vec::from_iter(self.bases.iter().filter(has_it));
        if bases.first().copied() == self.bases.first() {
            Ok(bases)
        } else {
            Err(self.not_placed(above, item))
        }
    }

    fn set_excluded(
        &mut self,
        above: &[ItemIndex],
        item: ItemIndex,
        is_excluded: bool,
    ) -> Result<(), Diagnostic> {
        self.reached = self.bases_with(above, item, |state| state.standing.exists())?;
        self.draft.edit(above, item, &self.reached, |_, setup| setup.is_excluded = is_excluded);

        let (before, now) = (self.draft.before(&self.bases[0]), self.draft.now(&self.bases[0]));
        let is_found_elsewhere =
            now.ways(item).iter().any(|way| way.is_found && !way.is_excluded && way.above() != above);
        if is_found_elsewhere && before.is_taken_out(item) != now.is_taken_out(item) {
            let verb = if is_excluded { "leaves" } else { "returns to" };
            self.notes.push(format!("It also {verb} the sections whose query finds it."));
        }
        Ok(())
    }

    fn set(
        &mut self,
        above: &[ItemIndex],
        item: ItemIndex,
        sort: Option<Sort>,
        table: Option<&str>,
        filter: Option<&str>,
    ) -> Result<(), Diagnostics> {
        let kind = self.view.layout().state(above, item).kind;
        if kind.is_leaf() {
            let message = format!("the {} `{}` has no children", kind.as_str(), self.view.id(item));
            return Err(Diagnostic::error("invalid-placement", message, "set this on its parent").into());
        }
        if filter.is_some() {
            // A filter may find substances.
            self.view.check_holds(item, Kind::Substance)?;
        }
        self.reached =
            self.bases_with(above, item, |state| state.standing.exists() && !state.kind.is_leaf())?;
        if sort == Some(Sort::Manual) {
            self.number_in_present_order(&[above, &[item]].concat())?;
        }
        self.draft.edit(above, item, &self.reached, |_, setup| {
            setup.sort = sort.unwrap_or(setup.sort);
            let table = table.map(|name| (!name.is_empty()).then(|| name.into()));
            // Widgets belong to the table type that they were listed for.
            if let Some(table) = table.filter(|table| *table != setup.table) {
                (setup.table, setup.widgets) = (table, None);
            }
            if let Some(text) = filter {
                let place_as = setup.filter.as_ref().and_then(|old| old.place_as);
                setup.filter = (!text.is_empty()).then(|| Filter { text: text.to_owned(), place_as });
            }
        });
        Ok(())
    }

    /// Refuses a change that makes placements multiply.
    pub fn check_size(&self) -> Result<(), Diagnostic> {
        let Some(item) = self.draft.overplaced() else { return Ok(()) };
        let message = format!("`{}` would stand in over {MAX_WAYS} places", self.view.id(item));
        Err(Diagnostic::error("outline-too-large", message, "place fewer sections inside each other"))
    }
}
