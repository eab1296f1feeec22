//! Walks an outline in parallel, and gives each parent its finished children in their order.
//!
//! The unit of work is a child of a section with all beneath it, since facts move within no larger tree.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use galley_model::{Fingerprint, Kind, NodeId, Sort};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Piece;
use crate::extraction::Extraction;
use crate::listing::Listing;
use crate::notes::{Notes, Stage};
use crate::outline::Node;
use crate::refer;
use crate::retag::{self, Member};
use crate::sort::Rank;

/// A shorter list is taken in at a glance, and letters would only break it up.
const FEWEST_FOR_LETTERS: usize = 20;

/// The units that one base has finished, for the other bases of its publication and language.
#[derive(Default)]
pub struct Finished(Mutex<FxHashMap<Fingerprint, Arc<Unit>>>);

#[derive(Clone, Copy)]
pub struct Walk<'a> {
    pub extraction: Extraction<'a>,
    pub finished: Option<&'a Finished>,
    /// Told how many more nodes are done.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

#[derive(Clone)]
pub struct Child {
    rank: Rank,
    node: NodeId,
    piece: Arc<Piece>,
}

#[derive(Default)]
struct Unit {
    own: Option<Child>,
    references: Vec<Child>,
    notes: Notes,
}

#[derive(Default)]
struct Siblings<'a> {
    children: Vec<Child>,
    rows: Vec<(Rank, Listing<'a>)>,
    references: Vec<Child>,
    notes: Notes,
}

pub struct Arranged<'a> {
    pub members: Vec<Member<'a>>,
    /// Generated cross references on their way up to an alphabetical section.
    pub references: Vec<Child>,
}

impl<'a> Walk<'a> {
    /// The children of a section, or of the top.
    pub fn arrange(&self, nodes: &'a [Node], sort: Sort, notes: &mut Notes) -> Arranged<'a> {
        let gathered =
            nodes.par_iter().fold(Siblings::default, |siblings, node| self.add(siblings, node, sort));
        let Siblings { mut children, rows, mut references, notes: beneath } =
            gathered.reduce(Siblings::default, Siblings::merge);
        notes.add(&beneath);
        let filed = if sort == Sort::Alphabetical { std::mem::take(&mut references) } else { Vec::new() };
        let members = if rows.is_empty() {
            children.extend(filed);
            with_letters(sorted(children))
        } else {
            // A reference between two rows would cut the table in two.
            let mut members = with_tables(children, rows);
            members.extend(sorted(filed).into_iter().map(Child::into_member));
            members
        };
        Arranged { members, references }
    }

    fn add(&self, mut siblings: Siblings<'a>, node: &'a Node, sort: Sort) -> Siblings<'a> {
        let (extraction, notes) = (&self.extraction, &mut siblings.notes);
        if node.kind == Kind::Section {
            let listing = extraction.refine(node, Stage::Tables, notes);
            let Arranged { members, references } = self.arrange(&node.children, node.sort, notes);
            let piece = Arc::new(retag::listing(extraction, &listing, &members, notes));
            siblings.children.push(Child {
                rank: Rank::of(extraction, &listing, sort, notes),
                node: node.id,
                piece,
            });
            siblings
                .references
                .extend(references.into_iter().chain(references_of(extraction, &listing, notes)));
            (self.progress)(1);
            return siblings;
        }
        if node.is_row {
            let listing = extraction.refine(node, Stage::Tables, notes);
            siblings.references.extend(references_of(extraction, &listing, notes));
            siblings.rows.push((Rank::of(extraction, &listing, sort, notes), listing));
        } else {
            let unit = self.unit(node, sort);
            notes.add(&unit.notes);
            siblings.children.extend(unit.own.clone());
            siblings.references.extend_from_slice(&unit.references);
        }
        (self.progress)(node.size());
        siblings
    }

    fn unit(&self, node: &'a Node, sort: Sort) -> Arc<Unit> {
        let Some(Finished(finished)) = self.finished else {
            return Arc::new(make_unit(&self.extraction, node, sort));
        };
        let (key, lock) =
            (Fingerprint::of(&(node, sort)), || finished.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(unit) = lock().get(&key) {
            return unit.clone();
        }
        let outside_use = AtomicBool::new(false);
        let unit = Arc::new(make_unit(
            &Extraction { outside_use: Some(&outside_use), ..self.extraction },
            node,
            sort,
        ));
        if !outside_use.load(Ordering::Relaxed) {
            lock().insert(key, unit.clone());
        }
        unit
    }
}

fn make_unit<'a>(extraction: &Extraction<'a>, node: &'a Node, sort: Sort) -> Unit {
    let mut notes = Notes::default();
    let listing = extraction.refine(node, Stage::Tables, &mut notes);
    let references = references_of(extraction, &listing, &mut notes);
    let own = if node.kind == Kind::Xref && sort == Sort::Alphabetical {
        refer::of_leaf(extraction, &listing, &mut notes)
            .map(|it| Child::of_reference(extraction, &it, &mut notes))
    } else {
        let rank = Rank::of(extraction, &listing, sort, &mut notes);
        let piece = finish(extraction, listing, &mut notes);
        piece.map(|piece| Child { rank, node: node.id, piece: Arc::new(piece.flattened()) })
    };
    Unit { own, references, notes }
}

/// A refined listing with all beneath it. A cross reference may come to nothing.
pub fn finish(extraction: &Extraction, mut listing: Listing, notes: &mut Notes) -> Option<Piece> {
    if listing.kind() == Kind::Xref {
        return refer::of_leaf(extraction, &listing, notes)
            .map(|it| retag::reference(extraction, &it, notes));
    }
    let members = take_members(extraction, &mut listing, notes);
    Some(retag::listing(extraction, &listing, &members, notes))
}

/// The children of a listing that is no section, which are sorted already.
pub fn take_members<'a>(
    extraction: &Extraction,
    listing: &mut Listing<'a>,
    notes: &mut Notes,
) -> Vec<Member<'a>> {
    let mut members = Vec::new();
    for child in std::mem::take(&mut listing.children) {
        if child.node.is_row {
            push_row(&mut members, child);
        } else {
            let node = child.node.id;
            members
                .extend(finish(extraction, child, notes).map(|piece| Member::Child(node, Arc::new(piece))));
        }
    }
    members
}

fn references_of(extraction: &Extraction, listing: &Listing, notes: &mut Notes) -> Vec<Child> {
    let mut references = Vec::new();
    refer::generate(extraction, listing, &mut references);
    references.iter().map(|reference| Child::of_reference(extraction, reference, notes)).collect()
}

fn sorted(mut children: Vec<Child>) -> Vec<Child> {
    children.par_sort_unstable_by(|a, b| a.rank.cmp(&b.rank));
    children
}

fn with_letters<'a>(children: Vec<Child>) -> Vec<Member<'a>> {
    let is_long = children.iter().filter(|child| child.rank.heading.is_some()).count() >= FEWEST_FOR_LETTERS;
    let (mut members, mut letter) = (Vec::with_capacity(children.len()), None);
    for child in children {
        if is_long && child.rank.heading.is_some() && child.rank.heading != letter {
            letter.clone_from(&child.rank.heading);
            members.extend(letter.clone().map(Member::Letter));
        }
        members.push(child.into_member());
    }
    members
}

/// Rows that follow one another make one table.
fn with_tables(children: Vec<Child>, mut rows: Vec<(Rank, Listing)>) -> Vec<Member> {
    rows.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let (mut members, mut children) = (Vec::new(), sorted(children).into_iter().peekable());
    for (rank, row) in rows {
        members.extend(
            std::iter::from_fn(|| children.next_if(|child| child.rank < rank)).map(Child::into_member),
        );
        push_row(&mut members, row);
    }
    members.extend(children.map(Child::into_member));
    members
}

pub fn push_row<'a>(members: &mut Vec<Member<'a>>, row: Listing<'a>) {
    match members.last_mut() {
        Some(Member::Table(rows)) => rows.push(row),
        _ => members.push(Member::Table(vec![row])),
    }
}

impl Child {
    fn of_reference(extraction: &Extraction, reference: &refer::Reference, notes: &mut Notes) -> Self {
        let piece = Arc::new(retag::reference(extraction, reference, notes).flattened());
        Self { rank: Rank::of_reference(extraction, reference, notes), node: reference.node, piece }
    }

    fn into_member<'a>(self) -> Member<'a> {
        Member::Child(self.node, self.piece)
    }
}

impl Siblings<'_> {
    fn merge(mut self, mut other: Self) -> Self {
        self.children.append(&mut other.children);
        self.rows.append(&mut other.rows);
        self.references.append(&mut other.references);
        self.notes.add(&other.notes);
        self
    }
}
