//! Stage 3: turns a listing's facts into its fields. Later stages run it again on what they change.

use std::hash::BuildHasher;

use galley_model::{Date, Decimal, Fact, Inline, Kind, Language, NodeId, RichText, Tag, Text};
use galley_plan::field_list::{FieldDefinition, FieldIndex, FieldSource, is_built_in};
use galley_plan::parts;
use galley_tabular::cell::date::Dates;
use galley_transforms::{Environment, Subject, Symbols};
use rustc_hash::FxBuildHasher;
use smallvec::smallvec;

use crate::extraction::Extraction;
use crate::listing::symbols::{is_symbol, unknown_symbol, with_symbols, without_repeats, wordings};
use crate::listing::{Atom, FactKey, Field, Listing, fact_text};

pub fn apply(extraction: &Extraction, listing: &mut Listing) {
    listing.fields = evaluate(extraction, listing, &listing.facts, |_| true);
    listing.children.iter_mut().for_each(|child| apply(extraction, child));
}

/// The columns of the table in which the listing is a product's row, if it is one.
pub fn columns<'a>(extraction: &Extraction<'a>, listing: &Listing) -> &'a [FieldIndex] {
    match &listing.node.table {
        Some(table) if listing.kind() == Kind::Product => extraction.plan.field_list.columns(&table.name),
        _ => &[],
    }
}

/// The `wanted` fields that the listing would have with these facts.
pub fn evaluate(
    extraction: &Extraction,
    listing: &Listing,
    facts: &[Fact],
    wanted: impl Fn(&FieldDefinition) -> bool,
) -> Vec<Field> {
    if matches!(listing.kind(), Kind::Insert | Kind::Xref) {
        return Vec::new();
    }
    let field_list = &extraction.plan.field_list;
    let silenced = listing.silenced.iter().filter_map(|field| match field_list.field(*field).source {
        FieldSource::Transform(id) => Some(id),
        _ => None,
    });
    let silenced: Vec<_> = silenced.collect();
    let subject = Subject { item: &listing.item.id, kind: listing.kind(), facts, silenced: &silenced };
    let fields = field_list.fields(columns(extraction, listing));
    let fields = fields.filter(|(number, field)| wanted(field) && !listing.silenced.contains(number));
    let mut made =
        Vec::from_iter(fields.filter_map(|(number, field)| one_field(extraction, &subject, number, field)));
    // Only a field that leaves a part out gives the fields for missing parts anything to do.
    if made.iter().any(|field| !field.omitted.is_empty()) {
        for (number, field) in
            field_list.fields(&[]).filter(|(_, it)| it.source == FieldSource::MissingParts && wanted(it))
        {
            let others = || made.iter().chain(&listing.suppressed_fields);
            let is_missing = |fact: &Fact, part: usize| {
                extraction.plan.requires(fact, part)
                    && made.iter().any(|field| field.prints(fact))
                    && !others().any(|field| field.prints_part(fact, &fact.parts[part].0))
            };
            let missing = untransformed_field(extraction, &subject, number, field, is_missing);
            let position = made.partition_point(|it| it.number < number);
            made.splice(position..position, missing);
        }
    }
    made
}

fn one_field(
    extraction: &Extraction,
    subject: &Subject,
    number: FieldIndex,
    field: &FieldDefinition,
) -> Option<Field> {
    let FieldSource::Transform(id) = field.source else {
        let applies = match field.source {
            FieldSource::OwnText => subject.kind == Kind::Text,
            FieldSource::LabelledFacts => !is_built_in(subject.kind, field.name.as_str()),
            source => source != FieldSource::MissingParts,
        };
        return applies
            .then(|| untransformed_field(extraction, subject, number, field, |_, _| true))
            .flatten();
    };
    let result = extraction.plan.instructions.transforms.evaluate(id, subject, extraction);
    if result.text.is_empty() && result.problems.is_empty() {
        return None;
    }
    let atoms = result.atoms.iter().map(|atom| Atom {
        print: atom.print,
        facts: atom.facts.iter().map(|position| FactKey::of(&subject.facts[*position])).collect(),
    });
    let mut made =
        Field { text: result.text, atoms: atoms.collect(), problems: result.problems, ..Field::new(number) };
    let mut printed = result.parts;
    printed.sort_by_key(|it| (it.fact, it.part));
    // A part that prints twice has to keep only its first wording, unless it has symbols, which all have to print.
    let symbols = &extraction.locale.symbols;
    printed.dedup_by(|a, b| {
        (a.fact, a.part) == (b.fact, b.part)
            && (a.wording == b.wording || !symbols.has_type(subject.facts[a.fact].kind.as_str()))
    });
    for parts in printed.chunk_by(|a, b| a.fact == b.fact) {
        let fact = &subject.facts[parts[0].fact];
        made.note_omitted(fact, |part| parts.iter().any(|it| it.part == part));
        for part in parts.iter().filter(|it| extraction.plan.requires(fact, it.part)) {
            made.required.extend(part.wording.clone().map(|wording| (fact.kind.clone(), wording)));
        }
    }
    Some(made)
}

/// Makes a field of facts without a transform. `is_wanted` chooses, by position, among the parts that the field does
/// not omit.
fn untransformed_field(
    extraction: &Extraction,
    subject: &Subject,
    number: FieldIndex,
    field: &FieldDefinition,
    is_wanted: impl Fn(&Fact, usize) -> bool,
) -> Option<Field> {
    let (kind, mut made, mut pictures) = (field.name.as_str(), Field::new(number), Vec::new());
    for fact in subject.facts.iter().filter(|fact| fact.kind == *kind) {
        let parts = field.parts_of(fact).filter(|part| is_wanted(fact, *part));
        if parts.clone().next().is_none() {
            continue;
        }
        let print = fact_text::with_names(extraction, fact, parts.clone());
        made.atoms.push(Atom { print: FxBuildHasher.hash_one(&print), facts: smallvec![FactKey::of(fact)] });
        let unknown = unknown_symbol(extraction, fact, parts.clone());
        made.problems.extend(unknown.map(|problem| problem.for_item(subject.item).in_field(kind)));
        made.note_omitted(fact, |part| parts.clone().any(|it| it == part));
        for part in parts.filter(|part| extraction.plan.requires(fact, *part)) {
            match wordings(with_symbols(extraction, fact, part)) {
                // Its HTML hides all of it.
                said if said.is_empty() => made.omitted.push((FactKey::of(fact), fact.parts[part].0.clone())),
                said => made.required.extend(said.into_iter().map(|it| (fact.kind.clone(), it))),
            }
        }
        let print = without_repeats(print, &mut pictures);
        match field.source {
            _ if made.text.is_empty() || print.is_empty() => {}
            _ if made.text.inlines().last().into_iter().chain(print.inlines().first()).all(is_symbol) => {
                made.text.push_str(" ")
            }
            _ if made.text.inlines().last().into_iter().chain(print.inlines().first()).any(is_block) => {}
            FieldSource::OwnText => made.text.break_line(),
            _ if has_lines(&made.text) || has_lines(&print) => made.text.break_line(),
            // Commas stand between the parts of one fact.
            _ if fact.parts.iter().any(|(part, _)| parts::is_named(part.as_str())) => {
                made.text.push_str("; ")
            }
            _ => made.text.push_str(", "),
        }
        made.text.append(print);
    }
    if made.text.is_empty() {
        return None;
    }
    if field.source.is_labelled() {
        made.text = extraction.locale.labelled(extraction.locale.rich_label(kind, &field.label), made.text);
    }
    Some(made)
}

fn is_block(inline: &Inline) -> bool {
    matches!(inline, Inline::Tagged(tag, _) if tag.is_block())
}

fn has_lines(text: &RichText) -> bool {
    text.elements().any(|(tag, _)| tag == Tag::LineBreak)
}

impl Environment for Extraction<'_> {
    fn language(&self) -> &Language {
        &self.locale.language
    }

    fn preference(&self) -> &[Option<Language>] {
        &self.locale.preference
    }

    fn number(&self, number: Decimal, places: Option<u32>) -> Text {
        let text = self.locale.numbers.format(number, places);
        if self.has_minus_signs && number.is_sign_negative() { text.replace('-', "−").into() } else { text }
    }

    fn read_date(&self, text: &str) -> Vec<Date> {
        Dates::new(self.plan.settings.data.dates).read(text).into_iter().map(|(_, date)| date).collect()
    }

    fn date(&self, date: Date) -> Option<Text> {
        Some(self.locale.dates.as_ref()?.format(date))
    }

    fn symbols(&self) -> &Symbols {
        &self.locale.symbols
    }

    fn phrase(&self, key: &str) -> Option<&str> {
        self.locale.typed_phrase(key)
    }

    fn link(&self, item: &str) -> Option<(NodeId, Text)> {
        let (target, name) = crate::listing::xref::target(self, item)?;
        Some((target, name.plain().into()))
    }

    fn is_markup(&self, fact_type: &str) -> bool {
        self.plan.settings.fact(fact_type).markup
    }

    fn is_required(&self, fact_type: &str) -> bool {
        self.plan.required(fact_type).is_some()
    }

    fn wording(&self, fact: &Fact, part: usize) -> Option<Text> {
        fact_text::localised(self, fact, part)
    }
}
