//! Stage 3: turns a listing's facts into its fields. Later stages run it again on what they change.

use std::hash::BuildHasher;

use galley_model::{Decimal, Fact, Kind, Language, NodeId, RichText, Text};
use galley_transforms::{Environment, Subject, from_html};
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use crate::extraction::Extraction;
use crate::listing::{Atom, FactKey, Field, Listing};
use crate::recipe::{FieldNo, FieldRecipe, Source, is_built_in};

pub fn apply(extraction: &Extraction, listing: &mut Listing) {
    listing.fields = evaluate(extraction, listing, &listing.facts, |_| true);
    listing.children.iter_mut().for_each(|child| apply(extraction, child));
}

/// The columns of the table that the listing is a product's row of.
pub fn columns<'a>(extraction: &Extraction<'a>, listing: &Listing) -> &'a [FieldNo] {
    match &listing.node.table {
        Some(table) if listing.kind() == Kind::Product => extraction.plan.recipe.columns(&table.name),
        _ => &[],
    }
}

/// The `wanted` fields that the listing would have with these facts.
pub fn evaluate(
    extraction: &Extraction,
    listing: &Listing,
    facts: &[Fact],
    wanted: impl Fn(&FieldRecipe) -> bool,
) -> Vec<Field> {
    if listing.kind() == Kind::Xref {
        return Vec::new();
    }
    let recipe = &extraction.plan.recipe;
    let silenced = listing.silenced.iter().filter_map(|field| match recipe.field(*field).source {
        Source::Transform(id) => Some(id),
        _ => None,
    });
    let silenced: Vec<_> = silenced.collect();
    let subject = Subject { item: &listing.item.id, kind: listing.kind(), facts, silenced: &silenced };
    let fields = recipe.fields(columns(extraction, listing));
    let fields = fields.filter(|(number, field)| wanted(field) && !listing.silenced.contains(number));
    fields.filter_map(|(number, field)| one_field(extraction, &subject, number, field)).collect()
}

fn one_field(
    extraction: &Extraction,
    subject: &Subject,
    number: FieldNo,
    field: &FieldRecipe,
) -> Option<Field> {
    let Source::Transform(id) = field.source else {
        return facts_as_they_are(extraction, subject, number, field);
    };
    let result = extraction.plan.instructions.transforms.evaluate(id, subject, extraction);
    let atoms = result.atoms.into_iter().map(|atom| Atom {
        print: atom.print,
        facts: atom.facts.iter().map(|position| FactKey::of(&subject.facts[*position])).collect(),
    });
    (!result.text.is_empty() || !result.problems.is_empty()).then(|| Field {
        number,
        text: result.text,
        atoms: atoms.collect(),
        problems: result.problems,
    })
}

fn facts_as_they_are(
    extraction: &Extraction,
    subject: &Subject,
    number: FieldNo,
    field: &FieldRecipe,
) -> Option<Field> {
    let kind = field.name.as_str();
    let applies = match field.source {
        Source::OwnText => subject.kind == Kind::Text,
        Source::LabelledFacts => !is_built_in(subject.kind, kind),
        _ => true,
    };
    let (mut text, mut atoms) = (RichText::default(), SmallVec::new());
    for fact in subject.facts.iter().filter(|fact| applies && fact.kind == *kind) {
        let print = as_it_is(extraction, fact);
        atoms.push(Atom { print: FxBuildHasher.hash_one(&print), facts: smallvec![FactKey::of(fact)] });
        match (field.source, text.is_empty()) {
            (_, true) => {}
            (Source::OwnText, _) => {
                text.push(galley_model::Inline::Tagged(galley_model::Tag::LineBreak, RichText::default()))
            }
            _ => text.push_str(", "),
        }
        text.append(print);
    }
    if text.is_empty() {
        return None;
    }
    if field.source == Source::LabelledFacts {
        text = extraction.voice.labelled(extraction.voice.label(kind, &field.label).into(), text);
    }
    Some(Field { number, text, atoms, problems: Default::default() })
}

/// A fact's parts with spaces between, and with its markup if its type has any.
pub fn as_it_is(extraction: &Extraction, fact: &Fact) -> RichText {
    let is_markup = extraction.is_markup(fact.kind.as_str());
    let mut text = RichText::default();
    for (_, part) in fact.content() {
        if !text.is_empty() {
            text.push_str(" ");
        }
        text.append(if is_markup { from_html(part) } else { part.as_str().into() });
    }
    text
}

impl Environment for Extraction<'_> {
    fn language(&self) -> &Language {
        &self.voice.language
    }

    fn preference(&self) -> &[Option<Language>] {
        &self.voice.preference
    }

    fn number(&self, number: Decimal, places: Option<u32>) -> Text {
        self.voice.numbers.format(number, places)
    }

    fn phrase(&self, key: &str) -> Option<&str> {
        self.voice.phrases.get(key)
    }

    fn link(&self, item: &str) -> Option<(NodeId, Text)> {
        let (target, name) = crate::refer::target(self, item)?;
        Some((target, name.plain().into()))
    }

    fn is_markup(&self, fact_type: &str) -> bool {
        self.plan.settings.fact(fact_type).markup
    }
}
