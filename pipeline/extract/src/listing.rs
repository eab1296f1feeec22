//! A listing: one outline node in one language, as stages 2 to 7 hand it on.

use std::borrow::Cow;
use std::fmt;

use compact_str::format_compact;
use galley_model::{Diagnostics, Fact, FactType, Item, Kind, Package, PartName, RichText};
use smallvec::SmallVec;

use crate::outline::Node;
use crate::recipe::FieldNo;

pub struct Listing<'a> {
    pub node: &'a Node,
    pub item: &'a Item,
    /// Those of one type are in order of `seq`.
    pub facts: Vec<Fact>,
    pub packages: Cow<'a, [Package]>,
    /// In the recipe's order, without those that came to nothing.
    pub fields: Vec<Field>,
    /// Fields that a suppression has switched off.
    pub silenced: Vec<FieldNo>,
    /// What suppressions took from `facts`.
    pub suppressed: Vec<Fact>,
    pub children: Vec<Listing<'a>>,
}

#[derive(Clone)]
pub struct Field {
    pub number: FieldNo,
    pub text: RichText,
    pub atoms: SmallVec<[Atom; 1]>,
    pub problems: Diagnostics,
}

/// A smallest independent piece of a field's print, with the facts that it says.
#[derive(Clone)]
pub struct Atom {
    /// A hash of its text and markup.
    pub print: u64,
    pub facts: SmallVec<[FactKey; 1]>,
}

/// Names a fact within its listing. No fact is ever renumbered, so a key outlasts the going of others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FactKey {
    pub kind: FactType,
    pub seq: u32,
}

impl FactKey {
    pub fn of(fact: &Fact) -> Self {
        Self { kind: fact.kind.clone(), seq: fact.seq }
    }

    pub fn is(&self, fact: &Fact) -> bool {
        self.seq == fact.seq && self.kind == fact.kind
    }
}

impl fmt::Display for FactKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}#{}", self.kind, self.seq)
    }
}

impl Field {
    pub fn facts(&self) -> impl Iterator<Item = &FactKey> {
        self.atoms.iter().flat_map(|atom| &atom.facts)
    }

    pub fn prints(&self, fact: &Fact) -> bool {
        self.facts().any(|key| key.is(fact))
    }
}

impl Listing<'_> {
    pub fn kind(&self) -> Kind {
        self.node.kind
    }

    /// The first fact of a type.
    pub fn fact(&self, kind: &str) -> Option<&Fact> {
        self.facts.iter().find(|fact| fact.kind == *kind)
    }

    pub fn value(&self, kind: &str) -> Option<&str> {
        self.fact(kind)?.value()
    }

    pub fn field(&self, number: FieldNo) -> Option<&Field> {
        self.fields.iter().find(|field| field.number == number)
    }
}

/// Whether two facts say the same, whatever their numbers.
pub fn is_equal(a: &Fact, b: &Fact) -> bool {
    a.kind == b.kind && a.content().eq(b.content())
}

/// The position of the fact that `fact` belongs to.
pub fn subject_of(fact: &Fact, facts: &[Fact]) -> Option<usize> {
    let (kind, seq) = fact.about()?;
    facts.iter().position(|other| other.seq == seq && other.kind == *kind && !std::ptr::eq(other, fact))
}

/// The positions `chosen`, then those of the facts about them, and about those.
pub fn with_related(facts: &[Fact], mut chosen: Vec<usize>) -> Vec<usize> {
    let mut known = 0;
    while known < chosen.len() {
        known = chosen.len();
        for (position, fact) in facts.iter().enumerate() {
            if !chosen.contains(&position) && subject_of(fact, facts).is_some_and(|it| chosen.contains(&it)) {
                chosen.push(position);
            }
        }
    }
    chosen
}

/// Copies facts of another listing to the end of `into`, under the next free numbers, unless they are there
/// already. `positions` are as `with_related` gives them. Returns the key that each has in `into`.
pub fn adopt(into: &mut Vec<Fact>, from: &[Fact], positions: &[usize]) -> Vec<FactKey> {
    let mut keys: Vec<FactKey> = Vec::with_capacity(positions.len());
    for &position in positions {
        let fact = &from[position];
        let subject =
            subject_of(fact, from).and_then(|it| keys.get(positions.iter().position(|p| *p == it)?));
        let about = subject.map(|key| (key.kind.as_str(), key.seq));
        let key = match into.iter().find(|held| is_equal(held, fact) && held.about() == about) {
            Some(held) => FactKey::of(held),
            None => {
                let mut parts: SmallVec<_> = fact.content().cloned().collect();
                parts.extend(subject.map(|key| (PartName::ABOUT, format_compact!("{key}"))));
                let copy = Fact { kind: fact.kind.clone(), seq: next_seq(into, &fact.kind), parts };
                let key = FactKey::of(&copy);
                into.push(copy);
                key
            }
        };
        keys.push(key);
    }
    keys
}

/// It passes over a number that another fact is `about`, which would else be taken to belong to the newcomer.
pub fn next_seq(facts: &[Fact], kind: &FactType) -> u32 {
    let held = facts.iter().filter(|fact| fact.kind == *kind).map(|fact| fact.seq);
    let named = facts.iter().filter_map(Fact::about).filter(|(about, _)| kind == *about).map(|(_, seq)| seq);
    held.chain(named).max().unwrap_or(0).saturating_add(1)
}

/// Takes out the facts at `positions`, in their order in `facts`.
pub fn take_facts(facts: &mut Vec<Fact>, positions: &[usize]) -> Vec<Fact> {
    let mut counter = 0..;
    facts.extract_if(.., |_| counter.next().is_some_and(|position| positions.contains(&position))).collect()
}
