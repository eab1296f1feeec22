//! Tries to move facts to a parent, and keeps the move only if a reader of each child still gets the same text.
//!
//! Transforms can say anything about any combination of facts, so no rule about facts alone is safe. The fields are
//! made again as they would be after the move, and compared atom by atom with what they were.

use std::fmt;

use galley_model::{Fact, FieldName, ItemId};
use galley_plan::field_list::{FieldDefinition, FieldIndex};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{independent, takes_part};
use crate::extraction::Extraction;
use crate::listing::{Atom, FactKey, Field, Listing, copy_facts, is_equal, take_facts, with_related};
use crate::log::{Stage, StageLog};
use crate::suppress::{self, Match};
use crate::transforms;

/// The most facts that one move may bring to a parent. The facts about a shared one are pooled from all children, and
/// no reader could tell so many apart.
pub const MAX_ARRIVALS: usize = 1000;

/// Why facts cannot move.
pub enum Obstacle {
    Crowded(ItemId),
    Suppressed(ItemId),
    PrintsOtherwise(FieldName, ItemId),
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Crowded(parent) => write!(f, "it would bring over {MAX_ARRIVALS} facts to {parent}"),
            Self::Suppressed(parent) => write!(f, "{parent} would suppress it"),
            Self::PrintsOtherwise(field, item) => {
                write!(f, "`{field}` would no longer read the same for {item}")
            }
        }
    }
}

/// One child as it would be after the move.
struct ChildAfterMove {
    child: usize,
    /// The positions of the facts that go, and the key that each gets in the parent.
    positions: Vec<usize>,
    keys: Vec<FactKey>,
    /// How many of the moving facts are shared. The rest are about those.
    shared: usize,
    fields: Vec<Field>,
}

pub fn attempt(
    extraction: &Extraction,
    parent: &mut Listing,
    moving: &[Fact],
    log: &mut StageLog,
) -> Result<(), Obstacle> {
    let mut facts = parent.facts.clone();
    let mut children_after = Vec::with_capacity(parent.children.len());
    for (number, child) in parent.children.iter().enumerate().filter(|(_, child)| takes_part(child)) {
        let is_moving = |fact: &&Fact| moving.iter().any(|it| is_equal(it, fact));
        let position = |fact: &Fact| child.facts.iter().position(|it| std::ptr::eq(it, fact));
        let shared: Vec<_> = independent(child).filter(is_moving).filter_map(position).collect();
        let (count, positions) = (shared.len(), with_related(&child.facts, shared));
        let keys = copy_facts(&mut facts, &child.facts, &positions);
        if facts.len() > parent.facts.len() + MAX_ARRIVALS {
            return Err(Obstacle::Crowded(parent.item.id.clone()));
        }
        children_after.push(ChildAfterMove {
            child: number,
            positions,
            keys,
            shared: count,
            fields: Vec::new(),
        });
    }
    let arrivals: FxHashSet<&FactKey> = children_after.iter().flat_map(|moved| &moved.keys).collect();
    let mut kinds: Vec<_> = arrivals.iter().map(|key| key.kind.clone()).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let is_touched = |field: &FieldDefinition| kinds.iter().any(|kind| field.depends_on(kind));
    let field_list = &extraction.plan.field_list;
    let fields = transforms::evaluate(extraction, parent, &facts, is_touched);
    if would_suppress(extraction, parent, &facts, &arrivals, log) {
        return Err(Obstacle::Suppressed(parent.item.id.clone()));
    }

    // What the parent would say anew has to be what each child said, but for the facts that were pooled.
    let related: FxHashSet<_> = children_after.iter().flat_map(|it| &it.keys[it.shared..]).collect();
    let is_related = |atom: &Atom| !atom.facts.is_empty() && atom.facts.iter().all(|it| related.contains(it));
    let said_above = fields.iter().flat_map(|field| field.atoms.iter().map(|atom| (field.number, atom)));
    let new_atoms: SmallVec<[_; 8]> = said_above
        .filter(|(number, atom)| !is_related(atom) && !has(atoms(&parent.fields, *number), atom))
        .collect();
    for moved in &mut children_after {
        let child = &parent.children[moved.child];
        let staying =
            child.facts.iter().enumerate().filter(|(position, _)| !moved.positions.contains(position));
        let staying: Vec<Fact> = staying.map(|(_, fact)| fact.clone()).collect();
        moved.fields = transforms::evaluate(extraction, child, &staying, is_touched);
        let columns = transforms::columns(extraction, child);
        for (number, field) in field_list.fields(columns).filter(|(_, field)| is_touched(field)) {
            let (before, after) = (atoms(&child.fields, number), atoms(&moved.fields, number));
            let (above_before, above) = (atoms(&parent.fields, number), atoms(&fields, number));
            let is_kept = |atom: &Atom| match field_list.is_listed(number) {
                true => has(after, atom) || has(above, atom),
                // A cell's words cannot follow its facts to the parent, so some field has to say them there.
                false => has(after, atom) || prints_in_parent(number, atom, child, moved, &fields),
            };
            let is_same = before.iter().all(is_kept)
                && after.iter().all(|atom| has(before, atom))
                && above_before.iter().all(|atom| has(above, atom))
                && new_atoms.iter().all(|(of, atom)| *of != number || has(before, atom));
            if !is_same {
                return Err(Obstacle::PrintsOtherwise(field.name.clone(), child.item.id.clone()));
            }
        }
    }

    drop(new_atoms);
    let is_stale = |field: &Field| is_touched(field_list.field(field.number));
    for moved in children_after {
        record(parent, &moved, log);
        let child = &mut parent.children[moved.child];
        let taken = take_facts(&mut child.facts, &moved.positions).into_iter();
        let selectors = &extraction.plan.instructions.selectors;
        child.unprinted.extend(taken.filter(|fact| selectors.has_type(fact.kind.as_str())));
        replace(&mut child.fields, is_stale, moved.fields);
    }
    parent.facts = facts;
    replace(&mut parent.fields, is_stale, fields);
    Ok(())
}

fn atoms(fields: &[Field], number: FieldIndex) -> &[Atom] {
    fields.iter().find(|field| field.number == number).map_or(&[], |field| &field.atoms)
}

fn has(atoms: &[Atom], atom: &Atom) -> bool {
    atoms.iter().any(|other| other.print == atom.print)
}

/// Whether each fact of a cell's atom goes to the parent, and prints there with the parts that it had in the cell.
fn prints_in_parent(
    cell: FieldIndex,
    atom: &Atom,
    child: &Listing,
    moved: &ChildAfterMove,
    above: &[Field],
) -> bool {
    let prints_above = |key: &FactKey| {
        let mut moves = moved.positions.iter().zip(&moved.keys);
        let arrival = moves.find(|(position, _)| key.is(&child.facts[**position]));
        arrival.is_some_and(|(position, arrival)| {
            let parts = child.field(cell).into_iter().flat_map(|cell| cell.parts(&child.facts[*position]));
            above.iter().flat_map(Field::facts).any(|it| it == arrival)
                && parts.into_iter().all(|part| above.iter().any(|field| field.prints_part_of(arrival, part)))
        })
    };
    !atom.facts.is_empty() && atom.facts.iter().all(prints_above)
}

/// Whether the parent's suppressions would match an arriving fact, or a field that reads one, had it been there all
/// along.
fn would_suppress(
    extraction: &Extraction,
    parent: &Listing,
    facts: &[Fact],
    arrivals: &FxHashSet<&FactKey>,
    log: &mut StageLog,
) -> bool {
    if suppress::rules(extraction, &parent.item.id).next().is_none() {
        return false;
    }
    let untouched = [&parent.suppressed, facts].concat();
    let fields = transforms::evaluate(extraction, parent, &untouched, |_| true);
    let found = suppress::find(extraction, parent, &untouched, &fields, &mut StageLog::default());
    let is_arrival =
        |fact: &Fact| facts.iter().any(|it| is_equal(it, fact) && arrivals.iter().any(|key| key.is(it)));
    let objects = |found: Match| match found {
        Match::Fact(fact, _) => is_arrival(&untouched[fact]),
        Match::Field(field) => {
            let field = extraction.plan.field_list.field(fields[field].number);
            arrivals.iter().any(|key| field.depends_on(&key.kind))
        }
        Match::Package(..) => false,
    };
    // An XPath that keeps a fact away has done its work, even though it deletes nothing.
    let objections: Vec<_> =
        found.iter().filter(|(found, _)| objects(*found)).map(|(_, rule)| (rule.position, true)).collect();
    log.tried.extend(&objections);
    !objections.is_empty()
}

fn replace(fields: &mut Vec<Field>, is_stale: impl Fn(&Field) -> bool, fresh: Vec<Field>) {
    fields.retain(|field| !is_stale(field));
    fields.extend(fresh);
    fields.sort_unstable_by_key(|field| field.number);
}

fn record(parent: &Listing, moved: &ChildAfterMove, log: &mut StageLog) {
    let child = &parent.children[moved.child];
    log.counts.moved += moved.positions.len() as u64;
    for (index, (position, key)) in moved.positions.iter().zip(&moved.keys).enumerate() {
        let why = if index < moved.shared { "every child has it" } else { "the fact that it is about moved" };
        let was = || FactKey::of(&child.facts[*position]);
        log.explain(Stage::Dedupe, child, || {
            format!("{} moved to {} as {key}: {why}", was(), parent.item.id)
        });
        log.explain(Stage::Dedupe, parent, || format!("{key} came from {}: {why}", child.item.id));
    }
}
