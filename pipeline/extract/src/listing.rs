//! A listing: one outline node in one language, as stages 2 to 7 hand it on.

use std::borrow::Cow;
use std::fmt;

use compact_str::format_compact;
use galley_model::{Diagnostics, Fact, FactType, Item, ItemId, Kind, Package, PartName, RichText, Text};
use smallvec::SmallVec;

use crate::outline::Node;
use crate::recipe::FieldNo;
use crate::wording;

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
    /// What the `silenced` fields had printed.
    pub suppressed_fields: Vec<Field>,
    /// What those above it at home would have said, outermost first. It prints before `fields`.
    pub inherited: Vec<Inherited>,
    pub children: Vec<Listing<'a>>,
}

/// Finished fields of another listing, with the facts that they print.
pub struct Inherited {
    pub item: ItemId,
    pub facts: Vec<Fact>,
    pub fields: Vec<Field>,
}

#[derive(Clone)]
pub struct Field {
    pub number: FieldNo,
    pub text: RichText,
    pub atoms: SmallVec<[Atom; 1]>,
    /// The parts that it leaves out of the facts that it prints.
    pub omitted: Vec<(FactKey, PartName)>,
    /// The text that stands for each required part that it prints, after the part's type.
    pub required: Vec<(FactType, Text)>,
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
    pub fn new(number: FieldNo) -> Self {
        let (text, atoms, omitted, required, problems) = Default::default();
        Self { number, text, atoms, omitted, required, problems }
    }

    /// Notes which parts it leaves out of a fact that it prints. `is_printed` gets the position of each.
    pub fn note_omitted(&mut self, fact: &Fact, is_printed: impl Fn(usize) -> bool) {
        let omitted = wording::readable_parts(fact).filter(|part| !is_printed(*part));
        self.omitted.extend(omitted.map(|part| (FactKey::of(fact), fact.parts[part].0.clone())));
    }

    pub fn facts(&self) -> impl Iterator<Item = &FactKey> {
        self.atoms.iter().flat_map(|atom| &atom.facts)
    }

    pub fn prints(&self, fact: &Fact) -> bool {
        self.facts().any(|key| key.is(fact))
    }

    pub fn prints_part(&self, fact: &Fact, part: &PartName) -> bool {
        self.says(&FactKey::of(fact), part)
    }

    /// As `prints_part`, for a fact that is known to have the part.
    pub fn says(&self, fact: &FactKey, part: &PartName) -> bool {
        self.facts().any(|key| key == fact) && !self.omitted.iter().any(|(key, it)| key == fact && it == part)
    }

    /// The parts that it prints of one of its facts.
    pub fn parts<'f>(&self, fact: &'f Fact) -> impl Iterator<Item = &'f PartName> {
        let parts = fact.parts.iter().map(|(part, _)| part);
        parts.filter(move |part| !PartName::is_for_galley(part.as_str()) && self.prints_part(fact, part))
    }
}

impl<'a> Listing<'a> {
    pub fn new(node: &'a Node, item: &'a Item, facts: Vec<Fact>, packages: Cow<'a, [Package]>) -> Self {
        let (fields, silenced, suppressed, suppressed_fields, inherited, children) = Default::default();
        Self {
            node,
            item,
            facts,
            packages,
            fields,
            silenced,
            suppressed,
            suppressed_fields,
            inherited,
            children,
        }
    }

    pub fn inherited_fields(&self) -> impl Iterator<Item = &Field> {
        self.inherited.iter().flat_map(|inherited| &inherited.fields)
    }

    /// Those that it inherits, and then its own.
    pub fn all_fields(&self) -> impl Iterator<Item = &Field> {
        self.inherited_fields().chain(&self.fields)
    }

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
                let copy = Fact { kind: fact.kind.clone(), seq: next_seq(into, &fact.kind), parts, ..*fact };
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
