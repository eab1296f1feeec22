//! Tries a move, and makes it only if every reader still gathers the same print.
//!
//! Transforms can say anything of any combination of facts, so no rule about facts alone is safe. The fields
//! are made again as they would be after the move, and compared piece by piece with what they were.

use std::fmt;

use galley_model::{Fact, FieldName, ItemId};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{counts, independent};
use crate::extraction::Extraction;
use crate::listing::{Atom, FactKey, Field, Listing, adopt, is_equal, take_facts, with_related};
use crate::notes::{Notes, Stage};
use crate::recipe::{FieldNo, FieldRecipe};
use crate::suppress::{self, Match};
use crate::transforms;

/// Facts about a shared one are pooled from all children. No reader could tell so many apart.
pub const MOST_ARRIVALS: usize = 1000;

pub enum Obstacle {
    Crowded(ItemId),
    Suppressed(ItemId),
    PrintsOtherwise(FieldName, ItemId),
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Crowded(parent) => write!(f, "it would bring over {MOST_ARRIVALS} facts to {parent}"),
            Self::Suppressed(parent) => write!(f, "{parent} would suppress it"),
            Self::PrintsOtherwise(field, item) => {
                write!(f, "`{field}` would no longer read the same for {item}")
            }
        }
    }
}

/// One child after the move.
struct Leaver {
    child: usize,
    /// The positions of the facts that go, and the key that each gets in the parent.
    positions: Vec<usize>,
    keys: Vec<FactKey>,
    /// How many of them are shared; the rest are about those.
    shared: usize,
    fields: Vec<Field>,
}

pub fn attempt(
    extraction: &Extraction,
    parent: &mut Listing,
    moving: &[Fact],
    notes: &mut Notes,
) -> Result<(), Obstacle> {
    let mut facts = parent.facts.clone();
    let mut leavers = Vec::with_capacity(parent.children.len());
    for (number, child) in parent.children.iter().enumerate().filter(|(_, child)| counts(child)) {
        let is_moving = |fact: &&Fact| moving.iter().any(|it| is_equal(it, fact));
        let position = |fact: &Fact| child.facts.iter().position(|it| std::ptr::eq(it, fact));
        let shared: Vec<_> = independent(child).filter(is_moving).filter_map(position).collect();
        let (count, positions) = (shared.len(), with_related(&child.facts, shared));
        let keys = adopt(&mut facts, &child.facts, &positions);
        if facts.len() > parent.facts.len() + MOST_ARRIVALS {
            return Err(Obstacle::Crowded(parent.item.id.clone()));
        }
        leavers.push(Leaver { child: number, positions, keys, shared: count, fields: Vec::new() });
    }
    let arrivals: FxHashSet<&FactKey> = leavers.iter().flat_map(|leaver| &leaver.keys).collect();
    let mut kinds: Vec<_> = arrivals.iter().map(|key| key.kind.clone()).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let is_touched = |field: &FieldRecipe| kinds.iter().any(|kind| field.depends_on(kind));
    let recipe = &extraction.plan.recipe;
    let fields = transforms::evaluate(extraction, parent, &facts, is_touched);
    if would_suppress(extraction, parent, &facts, &arrivals, notes) {
        return Err(Obstacle::Suppressed(parent.item.id.clone()));
    }

    // What the parent would say anew has to be what each child said, but for the facts that were pooled.
    let related: FxHashSet<_> = leavers.iter().flat_map(|it| &it.keys[it.shared..]).collect();
    let is_related = |atom: &Atom| !atom.facts.is_empty() && atom.facts.iter().all(|it| related.contains(it));
    let said_above = fields.iter().flat_map(|field| field.atoms.iter().map(|atom| (field.number, atom)));
    let news: SmallVec<[_; 8]> = said_above
        .filter(|(number, atom)| !is_related(atom) && !has(atoms(&parent.fields, *number), atom))
        .collect();
    for leaver in &mut leavers {
        let child = &parent.children[leaver.child];
        let staying =
            child.facts.iter().enumerate().filter(|(position, _)| !leaver.positions.contains(position));
        let staying: Vec<Fact> = staying.map(|(_, fact)| fact.clone()).collect();
        leaver.fields = transforms::evaluate(extraction, child, &staying, is_touched);
        let columns = transforms::columns(extraction, child);
        for (number, field) in recipe.fields(columns).filter(|(_, field)| is_touched(field)) {
            let (before, after) = (atoms(&child.fields, number), atoms(&leaver.fields, number));
            let (above_before, above) = (atoms(&parent.fields, number), atoms(&fields, number));
            let is_kept = |atom: &Atom| match recipe.is_listed(number) {
                true => has(after, atom) || has(above, atom),
                // A cell's words cannot follow its facts to the parent, so some field has to say them there.
                false => has(after, atom) || says_above((number, atom), child, leaver, &fields),
            };
            let is_same = before.iter().all(is_kept)
                && after.iter().all(|atom| has(before, atom))
                && above_before.iter().all(|atom| has(above, atom))
                && news.iter().all(|(of, atom)| *of != number || has(before, atom));
            if !is_same {
                return Err(Obstacle::PrintsOtherwise(field.name.clone(), child.item.id.clone()));
            }
        }
    }

    drop(news);
    let is_stale = |field: &Field| is_touched(recipe.field(field.number));
    for leaver in leavers {
        record(parent, &leaver, notes);
        let child = &mut parent.children[leaver.child];
        take_facts(&mut child.facts, &leaver.positions);
        replace(&mut child.fields, is_stale, leaver.fields);
    }
    parent.facts = facts;
    replace(&mut parent.fields, is_stale, fields);
    Ok(())
}

fn atoms(fields: &[Field], number: FieldNo) -> &[Atom] {
    fields.iter().find(|field| field.number == number).map_or(&[], |field| &field.atoms)
}

fn has(atoms: &[Atom], atom: &Atom) -> bool {
    atoms.iter().any(|other| other.print == atom.print)
}

/// Whether each fact of a cell's atom goes to the parent, and prints there with the parts that it had in the cell.
fn says_above((cell, atom): (FieldNo, &Atom), child: &Listing, leaver: &Leaver, above: &[Field]) -> bool {
    let prints_above = |key: &FactKey| {
        let mut moves = leaver.positions.iter().zip(&leaver.keys);
        let arrival = moves.find(|(position, _)| key.is(&child.facts[**position]));
        arrival.is_some_and(|(position, arrival)| {
            let parts = child.field(cell).into_iter().flat_map(|cell| cell.parts(&child.facts[*position]));
            above.iter().flat_map(Field::facts).any(|it| it == arrival)
                && parts.into_iter().all(|part| above.iter().any(|field| field.says(arrival, part)))
        })
    };
    !atom.facts.is_empty() && atom.facts.iter().all(prints_above)
}

/// Whether the parent's XPaths would match an arrival, or a field that reads one, had it been there all along.
fn would_suppress(
    extraction: &Extraction,
    parent: &Listing,
    facts: &[Fact],
    arrivals: &FxHashSet<&FactKey>,
    notes: &mut Notes,
) -> bool {
    if suppress::rules(extraction, &parent.item.id).next().is_none() {
        return false;
    }
    let untouched = [&parent.suppressed, facts].concat();
    let fields = transforms::evaluate(extraction, parent, &untouched, |_| true);
    let found = suppress::find(extraction, parent, &untouched, &fields, &mut Notes::default());
    let is_arrival =
        |fact: &Fact| facts.iter().any(|it| is_equal(it, fact) && arrivals.iter().any(|key| key.is(it)));
    let objects = |found: Match| match found {
        Match::Fact(fact, _) => is_arrival(&untouched[fact]),
        Match::Field(field) => {
            let field = extraction.plan.recipe.field(fields[field].number);
            arrivals.iter().any(|key| field.depends_on(&key.kind))
        }
        Match::Package(..) => false,
    };
    // An XPath that keeps a fact away has done its work, even though it deletes nothing.
    let objections: Vec<_> =
        found.iter().filter(|(found, _)| objects(*found)).map(|(_, rule)| (rule.position, true)).collect();
    notes.tried.extend(&objections);
    !objections.is_empty()
}

fn replace(fields: &mut Vec<Field>, is_stale: impl Fn(&Field) -> bool, fresh: Vec<Field>) {
    fields.retain(|field| !is_stale(field));
    fields.extend(fresh);
    fields.sort_unstable_by_key(|field| field.number);
}

fn record(parent: &Listing, leaver: &Leaver, notes: &mut Notes) {
    let child = &parent.children[leaver.child];
    notes.counts.moved += leaver.positions.len() as u64;
    for (index, (position, key)) in leaver.positions.iter().zip(&leaver.keys).enumerate() {
        let why =
            if index < leaver.shared { "every child has it" } else { "the fact that it is about moved" };
        let was = || FactKey::of(&child.facts[*position]);
        notes.explain(Stage::Dedupe, child, || {
            format!("{} moved to {} as {key}: {why}", was(), parent.item.id)
        });
        notes.explain(Stage::Dedupe, parent, || format!("{key} came from {}: {why}", child.item.id));
    }
}
