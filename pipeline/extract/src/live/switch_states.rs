//! Works out whether each switch of a listing is on or off, and which suppressions turn it off.

use galley_model::{Fact, FactType, PartName};
use galley_plan::outline::Node;
use galley_plan::suppressions::Rule;

use super::switches::{StoredSuppression, Switch, SwitchScope, SwitchTarget};
use crate::extraction::Extraction;
use crate::fragments::gather_without_children;
use crate::listing::{FactKey, Listing, printed, subject_of, with_related};
use crate::log::StageLog;
use crate::suppress::{self, Match};
use crate::transforms;

/// A listing before and after its suppressions.
pub struct SwitchStates<'a> {
    extraction: Extraction<'a>,
    pub before: Listing<'a>,
    after: Listing<'a>,
    pub found: Vec<(Match, &'a Rule)>,
}

impl<'a> SwitchStates<'a> {
    pub fn new(extraction: &Extraction<'a>, node: &'a Node) -> Self {
        let (before, mut after) = (unsuppressed(extraction, node), unsuppressed(extraction, node));
        let log = &mut StageLog::default();
        suppress::apply(&Extraction { checks_expectations: false, ..*extraction }, &mut after, log);
        let found = suppress::find(extraction, &before, &before.facts, &before.fields, log);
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
        let target = SwitchTarget::Fact { kind: key.kind, seq: key.seq };
        let mut switch = self.switch(
            target,
            label,
            short_text(&self.extraction, &self.in_words(fact)),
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

    /// The fact with each phrase key replaced by its phrase, since a key such as `grade.pure` says less.
    fn in_words(&self, fact: &Fact) -> Fact {
        let mut fact = fact.clone();
        for (_, text) in &mut fact.parts {
            if let Some(phrase) = self.extraction.locale.phrases.get(text).filter(|_| text.contains('.')) {
                *text = phrase.into();
            }
        }
        fact
    }

    fn of_package(&self, position: usize) -> Switch {
        let package = &self.before.packages[position];
        let (target, text) =
            (SwitchTarget::Package(package.sku.clone()), printed::size(&self.extraction, package));
        let part_name =
            |part| crate::listing::markup::package_parts(package).nth(part).map(|(name, _)| name.to_owned());
        self.switch(target, package.sku.as_str(), text.into(), |found| match found {
            Match::Package(at, part) if at == position => Some(part.and_then(part_name)),
            _ => None,
        })
    }

    fn of_field(&self, position: usize) -> Switch {
        let (field, field_list) = (&self.before.fields[position], &self.extraction.plan.field_list);
        let own = field_list.field(field.number);
        let mut switch = self.switch(SwitchTarget::Field(own.name.clone()), &own.label, field.text.plain(), |found| {
            matches!(found, Match::Field(at) if field_list.field(self.before.fields[at].number).name == own.name)
                .then_some(None)
        });
        switch.is_empty = switch.on && self.after.field(field.number).is_none_or(|it| it.text.is_empty());
        switch
    }

    /// Makes a switch. `hit` says whether a match is on the target, and on which part if it is not on the whole.
    fn switch(
        &self,
        target: SwitchTarget,
        label: &str,
        text: String,
        hit: impl Fn(Match) -> Option<Option<String>>,
    ) -> Switch {
        let suppressions = self
            .found
            .iter()
            .filter_map(|(found, rule)| Some(StoredSuppression::of(rule, &target, hit(*found)?)));
        let mut hidden_by: Vec<_> = suppressions.collect();
        hidden_by
            .dedup_by(|a, b| (&a.xpath, &a.item, &a.base, &a.part) == (&b.xpath, &b.item, &b.base, &b.part));
        Switch {
            label: label.to_owned(),
            text,
            on: hidden_by.iter().all(|suppression| suppression.part.is_some()),
            off_in: Vec::new(),
            is_empty: false,
            required: self.required(&target, SwitchScope::One),
            hidden_by,
            gone_with: None,
            target,
        }
    }

    /// The required fact types that would go with the target. In other listings and languages a field may print any
    /// type that it reads, so all of those count.
    pub fn required(&self, target: &SwitchTarget, scope: SwitchScope) -> Vec<FactType> {
        let (plan, facts) = (self.extraction.plan, &self.before.facts);
        let mut kinds: Vec<&FactType> = match target {
            SwitchTarget::Field(name) => {
                plan.field_list.named(name).flat_map(|it| it.reads.iter().chain(&it.tests)).collect()
            }
            _ => {
                let chosen = (0..facts.len()).filter(|it| target.covers(&facts[*it], scope)).collect();
                with_related(facts, chosen).into_iter().map(|it| &facts[it].kind).collect()
            }
        };
        if scope == SwitchScope::Publication && matches!(target, SwitchTarget::Fact { .. }) {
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

/// A short text of a fact, with the names of its parts unless it has only a value.
pub fn short_text(extraction: &Extraction, fact: &Fact) -> String {
    const LONGEST: usize = 400;
    let text = match fact.content().count() {
        1 if fact.value().is_some() => crate::listing::fact_text::joined_parts(extraction, fact).plain(),
        _ => fact.content().map(|(part, text)| format!("{part}: {text}")).collect::<Vec<_>>().join(", "),
    };
    // An image's data runs to megabytes.
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// A listing with its fields, before any suppression.
pub fn unsuppressed<'a>(extraction: &Extraction<'a>, node: &'a Node) -> Listing<'a> {
    let mut listing = gather_without_children(extraction, node, &mut StageLog::default());
    transforms::apply(extraction, &mut listing);
    listing
}
