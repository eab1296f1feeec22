//! Walks an outline in parallel, and gives each parent its finished children in their order.
//!
//! The unit of work is a child of a section with all beneath it, since facts move within no larger tree.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use galley_model::{Fingerprint, Kind, NodeId, Sort};
use galley_plan::outline::Node;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::extraction::Extraction;
use crate::listing::order::Rank;
use crate::listing::{Listing, xref};
use crate::log::{Stage, StageLog};
use crate::retag::{self, Member, NodeXml};

/// The fewest entries for which a section gets letter headings. A shorter list is taken in at a glance.
const MIN_ENTRIES_FOR_LETTERS: usize = 20;

/// The units that one base has finished, kept for the other bases of the same publication and language.
#[derive(Default)]
pub struct UnitCache(Mutex<FxHashMap<Fingerprint, Arc<Unit>>>);

#[derive(Clone, Copy)]
pub struct OutlineWalk<'a> {
    pub extraction: Extraction<'a>,
    pub cache: Option<&'a UnitCache>,
    /// Gets the number of nodes that have been finished since its last call.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

/// A finished child, with the key by which it is sorted.
#[derive(Clone)]
pub struct FinishedChild {
    rank: Rank,
    node: NodeId,
    xml: Arc<NodeXml>,
}

/// The result for one child of a section with all beneath it.
#[derive(Default)]
struct Unit {
    own: Option<FinishedChild>,
    references: Vec<FinishedChild>,
    log: StageLog,
}

/// The results for some of a parent's children, as one thread collects them.
#[derive(Default)]
struct Siblings<'a> {
    children: Vec<FinishedChild>,
    rows: Vec<(Rank, Listing<'a>)>,
    references: Vec<FinishedChild>,
    log: StageLog,
}

pub struct SortedChildren<'a> {
    pub members: Vec<Member<'a>>,
    /// The generated cross references that are on their way up to an alphabetical section.
    pub references: Vec<FinishedChild>,
}

impl<'a> OutlineWalk<'a> {
    /// Finishes and sorts the nodes at the top.
    pub fn finish_children(&self, nodes: &'a [Node], sort: Sort, log: &mut StageLog) -> SortedChildren<'a> {
        self.finish_with(nodes, sort, Vec::new(), log)
    }

    /// Finishes and sorts the children of a section, with the cross references of listings that have moved away.
    pub fn finish_section(&self, section: &'a Node, log: &mut StageLog) -> SortedChildren<'a> {
        let (extraction, mut references) = (&self.extraction, Vec::new());
        for node in extraction.outline.referring_to(section.id) {
            // The listing's problems are reported where it prints.
            let listing = extraction.run_stages(node, Stage::Tables, &mut StageLog::default());
            references.extend(references_of(extraction, &listing, Some(section.id), log));
        }
        self.finish_with(&section.children, section.sort, references, log)
    }

    fn finish_with(
        &self,
        nodes: &'a [Node],
        sort: Sort,
        from_elsewhere: Vec<FinishedChild>,
        log: &mut StageLog,
    ) -> SortedChildren<'a> {
        let gathered =
            nodes.par_iter().fold(Siblings::default, |siblings, node| self.add(siblings, node, sort));
        let Siblings { mut children, rows, mut references, log: beneath } =
            gathered.reduce(Siblings::default, Siblings::merge);
        log.add(&beneath);
        references.extend(from_elsewhere);
        let filed = if sort == Sort::Alphabetical { std::mem::take(&mut references) } else { Vec::new() };
        let members = if rows.is_empty() {
            children.extend(filed);
            with_letters(sorted(children))
        } else {
            // A reference between two rows would cut the table in two.
            let mut members = with_tables(children, rows);
            members.extend(sorted(filed).into_iter().map(FinishedChild::into_member));
            members
        };
        SortedChildren { members, references }
    }

    fn add(&self, mut siblings: Siblings<'a>, node: &'a Node, sort: Sort) -> Siblings<'a> {
        let (extraction, log) = (&self.extraction, &mut siblings.log);
        if node.kind == Kind::Section {
            let listing = extraction.run_stages(node, Stage::Tables, log);
            let SortedChildren { members, references } = self.finish_section(node, log);
            let xml = Arc::new(retag::listing(extraction, &listing, &members, log));
            siblings.children.push(FinishedChild {
                rank: Rank::of(extraction, &listing, sort, log),
                node: node.id,
                xml,
            });
            siblings
                .references
                .extend(references.into_iter().chain(references_of(extraction, &listing, None, log)));
            (self.progress)(1);
            return siblings;
        }
        if node.is_row {
            let listing = extraction.run_stages(node, Stage::Tables, log);
            siblings.references.extend(references_of(extraction, &listing, None, log));
            siblings.rows.push((Rank::of(extraction, &listing, sort, log), listing));
        } else {
            let unit = self.unit(node, sort);
            log.add(&unit.log);
            siblings.children.extend(unit.own.clone());
            siblings.references.extend_from_slice(&unit.references);
        }
        (self.progress)(node.size());
        siblings
    }

    fn unit(&self, node: &'a Node, sort: Sort) -> Arc<Unit> {
        let Some(UnitCache(cache)) = self.cache else {
            return Arc::new(make_unit(&self.extraction, node, sort));
        };
        let (key, lock) =
            (Fingerprint::of(&(node, sort)), || cache.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(unit) = lock().get(&key) {
            return unit.clone();
        }
        let depends_on_base = AtomicBool::new(false);
        let unit = Arc::new(make_unit(
            &Extraction { depends_on_base: Some(&depends_on_base), ..self.extraction },
            node,
            sort,
        ));
        if !depends_on_base.load(Ordering::Relaxed) {
            lock().insert(key, unit.clone());
        }
        unit
    }
}

fn make_unit<'a>(extraction: &Extraction<'a>, node: &'a Node, sort: Sort) -> Unit {
    let mut log = StageLog::default();
    let listing = extraction.run_stages(node, Stage::Tables, &mut log);
    let references = references_of(extraction, &listing, None, &mut log);
    let own = if node.kind == Kind::Xref && sort == Sort::Alphabetical {
        xref::of_leaf(extraction, &listing, &mut log)
            .map(|it| FinishedChild::of_reference(extraction, &it, &mut log))
    } else {
        let rank = Rank::of(extraction, &listing, sort, &mut log);
        let xml = finish(extraction, listing, &mut log);
        xml.map(|xml| FinishedChild { rank, node: node.id, xml: Arc::new(xml.flattened()) })
    };
    Unit { own, references, log }
}

/// Runs stage 7 on a listing and all beneath it. A cross reference whose target is gone gives nothing.
pub fn finish(extraction: &Extraction, mut listing: Listing, log: &mut StageLog) -> Option<NodeXml> {
    if listing.kind() == Kind::Xref {
        return xref::of_leaf(extraction, &listing, log).map(|it| retag::reference(extraction, &it, log));
    }
    let members = take_members(extraction, &mut listing, log);
    Some(retag::listing(extraction, &listing, &members, log))
}

/// Takes and finishes the children of a listing that is not a section. They are already sorted.
pub fn take_members<'a>(
    extraction: &Extraction,
    listing: &mut Listing<'a>,
    log: &mut StageLog,
) -> Vec<Member<'a>> {
    let mut members = Vec::new();
    for child in std::mem::take(&mut listing.children) {
        if child.node.is_row {
            push_row(&mut members, child);
        } else {
            let node = child.node.id;
            members.extend(finish(extraction, child, log).map(|xml| Member::Child(node, Arc::new(xml))));
        }
    }
    members
}

/// The cross references that go to `section`, or else to the nearest alphabetical section above.
fn references_of(
    extraction: &Extraction,
    listing: &Listing,
    section: Option<NodeId>,
    log: &mut StageLog,
) -> Vec<FinishedChild> {
    let mut references = Vec::new();
    xref::generate(extraction, listing, &mut references);
    references.retain(|reference| reference.section == section);
    references.iter().map(|reference| FinishedChild::of_reference(extraction, reference, log)).collect()
}

fn sorted(mut children: Vec<FinishedChild>) -> Vec<FinishedChild> {
    children.par_sort_unstable_by(|a, b| a.rank.cmp(&b.rank));
    children
}

fn with_letters<'a>(children: Vec<FinishedChild>) -> Vec<Member<'a>> {
    let is_long =
        children.iter().filter(|child| child.rank.heading.is_some()).count() >= MIN_ENTRIES_FOR_LETTERS;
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

/// Merges children and rows in order. Rows that follow one another make one table.
fn with_tables(children: Vec<FinishedChild>, mut rows: Vec<(Rank, Listing)>) -> Vec<Member> {
    rows.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let (mut members, mut children) = (Vec::new(), sorted(children).into_iter().peekable());
    for (rank, row) in rows {
        members.extend(
            std::iter::from_fn(|| children.next_if(|child| child.rank < rank))
                .map(FinishedChild::into_member),
        );
        push_row(&mut members, row);
    }
    members.extend(children.map(FinishedChild::into_member));
    members
}

pub fn push_row<'a>(members: &mut Vec<Member<'a>>, row: Listing<'a>) {
    match members.last_mut() {
        Some(Member::Table(rows)) => rows.push(row),
        _ => members.push(Member::Table(vec![row])),
    }
}

impl FinishedChild {
    fn of_reference(extraction: &Extraction, reference: &xref::Reference, log: &mut StageLog) -> Self {
        let xml = Arc::new(retag::reference(extraction, reference, log).flattened());
        Self { rank: Rank::of_reference(extraction, reference, log), node: reference.node, xml }
    }

    fn into_member<'a>(self) -> Member<'a> {
        Member::Child(self.node, self.xml)
    }
}

impl Siblings<'_> {
    fn merge(mut self, mut other: Self) -> Self {
        self.children.append(&mut other.children);
        self.rows.append(&mut other.rows);
        self.references.append(&mut other.references);
        self.log.add(&other.log);
        self
    }
}
