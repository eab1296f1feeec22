//! Finds how each switch of a listing stands.

use galley_model::{Fact, FactType, PartName};

use super::switches::{Breadth, Hiding, Switch, Target};
use crate::extraction::Extraction;
use crate::fragments::gather_alone;
use crate::listing::{FactKey, Listing, subject_of, with_related};
use crate::notes::Notes;
use crate::outline::Node;
use crate::suppress::{self, Match, Rule};
use crate::{present, transforms};

/// A listing before and after its suppressions.
pub struct Board<'a> {
    extraction: Extraction<'a>,
    pub before: Listing<'a>,
    after: Listing<'a>,
    pub found: Vec<(Match, &'a Rule)>,
}

impl<'a> Board<'a> {
    pub fn new(extraction: &Extraction<'a>, node: &'a Node) -> Self {
        let (before, mut after) = (untouched(extraction, node), untouched(extraction, node));
        let notes = &mut Notes::default();
        suppress::apply(&Extraction { checks_expectations: false, ..*extraction }, &mut after, notes);
        let found = suppress::find(extraction, &before, &before.facts, &before.fields, notes);
        Self { extraction: *extraction, before, after, found }
    }

    pub fn switches(&self) -> Vec<Switch> {
        let settings = self.extraction.plan.settings;
        let facts = (0..self.before.facts.len())
            .filter(|it| settings.fact(self.before.facts[*it].kind.as_str()).may_print());
        let mut switches: Vec<_> = facts.map(|position| self.of_fact(position)).collect();
        switches.extend((0..self.before.packages.len()).map(|position| self.of_package(position)));
        for switch in (0..self.before.fields.len()).map(|position| self.of_field(position)) {
            if switches.iter().all(|earlier| earlier.target != switch.target) {
                switches.push(switch);
            }
        }
        switches
    }

    fn of_fact(&self, position: usize) -> Switch {
        let (facts, types) = (&self.before.facts, &self.extraction.plan.content.fact_types);
        let (fact, key) = (&facts[position], FactKey::of(&facts[position]));
        let is_gone = |fact: &Fact| self.after.suppressed.iter().any(|gone| FactKey::of(fact).is(gone));
        let label =
            types.iter().find(|info| info.kind == fact.kind).map_or(fact.kind.as_str(), |it| &it.label);
        let target = Target::Fact { kind: key.kind, seq: key.seq };
        let mut switch = self.switch(
            target,
            label,
            wording(&self.extraction, &self.in_words(fact)),
            |found| match found {
                Match::Fact(at, part) if at == position => {
                    Some(part.map(|part| fact.parts[part].0.to_string()))
                }
                _ => None,
            },
        );
        let subject = subject_of(fact, facts).map(|it| &facts[it]).filter(|it| is_gone(it));
        (switch.on, switch.gone_with) = (!is_gone(fact), subject.map(|it| FactKey::of(it).to_string()));
        switch
    }

    /// A key such as `grade.pure` says less than its phrase.
    fn in_words(&self, fact: &Fact) -> Fact {
        let mut fact = fact.clone();
        for (_, text) in &mut fact.parts {
            if let Some(phrase) = self.extraction.voice.phrases.get(text).filter(|_| text.contains('.')) {
                *text = phrase.into();
            }
        }
        fact
    }

    fn of_package(&self, position: usize) -> Switch {
        let package = &self.before.packages[position];
        let (target, text) = (Target::Package(package.sku.clone()), present::size(&self.extraction, package));
        let part_name =
            |part| crate::markup::package_parts(package).nth(part).map(|(name, _)| name.to_owned());
        self.switch(target, package.sku.as_str(), text.into(), |found| match found {
            Match::Package(at, part) if at == position => Some(part.and_then(part_name)),
            _ => None,
        })
    }

    fn of_field(&self, position: usize) -> Switch {
        let (field, recipe) = (&self.before.fields[position], &self.extraction.plan.recipe);
        let own = recipe.field(field.number);
        let mut switch = self.switch(Target::Field(own.name.clone()), &own.label, field.text.plain(), |found| {
            matches!(found, Match::Field(at) if recipe.field(self.before.fields[at].number).name == own.name)
                .then_some(None)
        });
        switch.is_empty = switch.on && self.after.field(field.number).is_none_or(|it| it.text.is_empty());
        switch
    }

    /// `hit` says whether a match is on the target, and on which part if not on all of it.
    fn switch(
        &self,
        target: Target,
        label: &str,
        text: String,
        hit: impl Fn(Match) -> Option<Option<String>>,
    ) -> Switch {
        let hidings =
            self.found.iter().filter_map(|(found, rule)| Some(Hiding::of(rule, &target, hit(*found)?)));
        let mut hidden_by: Vec<_> = hidings.collect();
        hidden_by
            .dedup_by(|a, b| (&a.xpath, &a.item, &a.base, &a.part) == (&b.xpath, &b.item, &b.base, &b.part));
        Switch {
            label: label.to_owned(),
            text,
            on: hidden_by.iter().all(|hiding| hiding.part.is_some()),
            is_empty: false,
            required: self.required(&target, Breadth::One),
            hidden_by,
            gone_with: None,
            target,
        }
    }

    /// In other listings and languages a field may print any type that it reads, so all of those count.
    pub fn required(&self, target: &Target, breadth: Breadth) -> Vec<FactType> {
        let (plan, facts) = (self.extraction.plan, &self.before.facts);
        let mut kinds: Vec<&FactType> = match target {
            Target::Field(name) => {
                plan.recipe.named(name).flat_map(|it| it.reads.iter().chain(&it.tests)).collect()
            }
            _ => {
                let chosen = (0..facts.len()).filter(|it| target.covers(&facts[*it], breadth)).collect();
                with_related(facts, chosen).into_iter().map(|it| &facts[it].kind).collect()
            }
        };
        if breadth == Breadth::Publication && matches!(target, Target::Fact { .. }) {
            // Somewhere, a fact of any of these types may be about one that goes.
            let dependent = plan.content.fact_types.iter().filter(|it| it.parts.contains(&PartName::ABOUT));
            kinds.extend(dependent.map(|info| &info.kind));
        }
        kinds.retain(|kind| plan.settings.fact(kind.as_str()).is_required());
        kinds.sort();
        kinds.dedup();
        kinds.into_iter().cloned().collect()
    }
}

/// A fact's parts by name, where their names say something.
pub fn wording(extraction: &Extraction, fact: &Fact) -> String {
    const LONGEST: usize = 400;
    let text = match fact.content().count() {
        1 if fact.value().is_some() => crate::wording::as_it_is(extraction, fact).plain(),
        _ => fact.content().map(|(part, text)| format!("{part}: {text}")).collect::<Vec<_>>().join(", "),
    };
    // An image's data runs to megabytes.
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

pub fn untouched<'a>(extraction: &Extraction<'a>, node: &'a Node) -> Listing<'a> {
    let mut listing = gather_alone(extraction, node, &mut Notes::default());
    transforms::apply(extraction, &mut listing);
    listing
}
