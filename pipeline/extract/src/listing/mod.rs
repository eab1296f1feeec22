//! A listing: one outline node in one language, as stages 2 to 7 hand it on.
//!
//! The modules here are what several stages need to know of a listing: the text of its facts, what it prints besides
//! fields, its place among its siblings, its cross references, and its form as XML.

pub mod fact_text;
pub mod markup;
pub mod order;
pub mod printed;
pub mod symbols;
pub mod xref;

use std::borrow::Cow;
use std::fmt;

use compact_str::format_compact;
use galley_model::{Diagnostics, Fact, FactType, Item, ItemId, Kind, Package, PartName, RichText, Text};
use galley_plan::field_list::FieldIndex;
use galley_plan::outline::Node;
use galley_plan::parts;
use smallvec::SmallVec;

pub struct Listing<'a> {
    pub node: &'a Node,
    pub item: &'a Item,
    /// The facts of one type are in the order of their `seq`.
    pub facts: Vec<Fact>,
    pub packages: Cow<'a, [Package]>,
    /// The fields that print something or have a problem, in the order of the `FieldList`.
    pub fields: Vec<Field>,
    /// The fields that a suppression has switched off.
    pub silenced: Vec<FieldIndex>,
    /// The facts that suppressions removed from `facts`.
    pub suppressed: Vec<Fact>,
    /// The facts that no longer print here, but by which the page style still selects the listing.
    pub unprinted: Vec<Fact>,
    /// The `silenced` fields as they were before they were switched off.
    pub suppressed_fields: Vec<Field>,
    /// The fields of the item's ancestors that are not above this placement, outermost first. They print before
    /// `fields`.
    pub inherited: Vec<Inherited>,
    pub children: Vec<Listing<'a>>,
}

/// The finished fields of an ancestor, with the facts that they print.
pub struct Inherited {
    pub item: ItemId,
    pub facts: Vec<Fact>,
    pub fields: Vec<Field>,
}

/// The printed text that a transform, or a fact type by itself, makes of a listing's facts.
#[derive(Clone)]
pub struct Field {
    pub number: FieldIndex,
    pub text: RichText,
    pub atoms: SmallVec<[Atom; 1]>,
    /// The parts of the field's facts that the field does not print.
    pub omitted: Vec<(FactKey, PartName)>,
    /// The fact type and the printed words of each required part in the field.
    pub required: Vec<(FactType, Text)>,
    pub problems: Diagnostics,
}

/// The smallest independent piece of a field's text, with the facts that it prints. De-duping compares these.
#[derive(Clone)]
pub struct Atom {
    /// A hash of the atom's text and markup.
    pub print: u64,
    pub facts: SmallVec<[FactKey; 1]>,
}

/// Identifies a fact within its listing. Facts are never renumbered, so a key stays valid when other facts are
/// removed.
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
    pub fn new(number: FieldIndex) -> Self {
        let (text, atoms, omitted, required, problems) = Default::default();
        Self { number, text, atoms, omitted, required, problems }
    }

    /// Records which parts of a fact the field leaves out. `is_printed` gets the position of each part.
    pub fn note_omitted(&mut self, fact: &Fact, is_printed: impl Fn(usize) -> bool) {
        let omitted = parts::readable_parts(fact).filter(|part| !is_printed(*part));
        self.omitted.extend(omitted.map(|part| (FactKey::of(fact), fact.parts[part].0.clone())));
    }

    pub fn facts(&self) -> impl Iterator<Item = &FactKey> {
        self.atoms.iter().flat_map(|atom| &atom.facts)
    }

    pub fn prints(&self, fact: &Fact) -> bool {
        self.facts().any(|key| key.is(fact))
    }

    pub fn prints_part(&self, fact: &Fact, part: &PartName) -> bool {
        self.prints_part_of(&FactKey::of(fact), part)
    }

    /// Like `prints_part`, for a fact that is known to have the part.
    pub fn prints_part_of(&self, fact: &FactKey, part: &PartName) -> bool {
        self.facts().any(|key| key == fact) && !self.omitted.iter().any(|(key, it)| key == fact && it == part)
    }

    /// The parts of `fact` that the field prints.
    pub fn parts<'f>(&self, fact: &'f Fact) -> impl Iterator<Item = &'f PartName> {
        let parts = fact.parts.iter().map(|(part, _)| part);
        parts.filter(move |part| !PartName::is_internal(part.as_str()) && self.prints_part(fact, part))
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
            unprinted: Vec::new(),
            suppressed_fields,
            inherited,
            children,
        }
    }

    pub fn inherited_fields(&self) -> impl Iterator<Item = &Field> {
        self.inherited.iter().flat_map(|inherited| &inherited.fields)
    }

    /// The inherited fields, followed by the listing's own.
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

    pub fn field(&self, number: FieldIndex) -> Option<&Field> {
        self.fields.iter().find(|field| field.number == number)
    }
}

/// Whether two facts have the same type and content, whatever their `seq`.
pub fn is_equal(a: &Fact, b: &Fact) -> bool {
    a.kind == b.kind && a.content().eq(b.content())
}

/// The position of the fact that `fact` is `about`.
pub fn subject_of(fact: &Fact, facts: &[Fact]) -> Option<usize> {
    let (kind, seq) = fact.about()?;
    facts.iter().position(|other| other.seq == seq && other.kind == *kind && !std::ptr::eq(other, fact))
}

/// The positions `chosen`, followed by those of the facts that are about them, directly or indirectly.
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

/// Copies facts of another listing to the end of `into`, each with the next free `seq`, unless it is there already.
/// `positions` come from `with_related`. Returns the key that each fact has in `into`.
pub fn copy_facts(into: &mut Vec<Fact>, from: &[Fact], positions: &[usize]) -> Vec<FactKey> {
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
                let (kind, translations) = (fact.kind.clone(), fact.translations.clone());
                let copy = Fact { seq: next_seq(into, &kind), kind, parts, translations, ..*fact };
                let key = FactKey::of(&copy);
                into.push(copy);
                key
            }
        };
        keys.push(key);
    }
    keys
}

/// The next free `seq` for a fact type. It skips a number that another fact is `about`, since that fact would seem to
/// belong to the new one.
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
