//! A listing's facts, packages and fields, each with the suppressions that hide it or would.

use std::collections::BTreeMap;

use galley_model::{
    BaseName, Diagnostic, Diagnostics, Fact, FactType, FieldName, ItemId, Kind, Place, Sku, Suppression,
};
use galley_plan::content::ItemIndex;
use galley_plan::outline::{Node, Outline};
use galley_plan::suppressions::Rule;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::switch_states::{SwitchStates, unsuppressed};
use super::{OutlineNode, Placement, View};
use crate::extraction::Extraction;
use crate::listing::{Listing, fact_text, printed};
use crate::suppress;

/// The most children that are offered as the next listings to look at.
const MAX_CHILDREN: usize = 50;

/// The fact, package or field that a switch turns on and off.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum SwitchTarget {
    Fact {
        #[serde(rename = "type")]
        kind: FactType,
        seq: u32,
    },
    Package(Sku),
    Field(FieldName),
}

/// How much a switch hides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SwitchScope {
    #[default]
    One,
    /// Everything of the target's type in this item's listing.
    Here,
    /// Everything of the target's type in every listing.
    Publication,
}

#[derive(Serialize, JsonSchema)]
pub struct Switches {
    pub item: ItemId,
    pub kind: Kind,
    pub name: Option<String>,
    /// The placements from the top of the outline down to the item's parent.
    pub above: Vec<OutlineNode>,
    /// The first of the item's children, from which facts can move up.
    pub beneath: Vec<OutlineNode>,
    pub switches: Vec<Switch>,
    /// How many times the base prints the item. A switch holds at each.
    pub places: usize,
    /// The item's own suppressions that match nothing here.
    pub idle: Vec<StoredSuppression>,
}

#[derive(Serialize, JsonSchema)]
pub struct Switch {
    pub target: SwitchTarget,
    pub label: String,
    /// The target's text before any suppression.
    pub text: String,
    pub on: bool,
    /// The bases of the publication in which the target is switched off.
    pub off_in: Vec<BaseName>,
    /// Whether a field has anything left to say, once facts are switched off.
    pub is_empty: bool,
    /// The `required` fact types that are switched off with the target.
    pub required: Vec<FactType>,
    /// The suppressions that match the target, or a part of it.
    pub hidden_by: Vec<StoredSuppression>,
    /// The suppressed fact that this one is about, as in `description#1`, if that is why this one is off.
    pub gone_with: Option<String>,
}

/// A stored suppression.
#[derive(Serialize, JsonSchema)]
pub struct StoredSuppression {
    pub xpath: String,
    pub item: Option<ItemId>,
    pub base: Option<BaseName>,
    pub expect: Option<String>,
    /// The scope with which the switch would write this suppression, if it could have written it.
    pub scope: Option<SwitchScope>,
    /// The part of a fact that the suppression matches, if it does not match the whole fact.
    pub part: Option<String>,
    pub origin: Place,
}

/// The suppression that a switch would store.
pub struct NewSuppression {
    pub xpath: String,
    pub item: Option<ItemId>,
    pub expect: Option<String>,
    /// The text that the switch shows.
    pub text: String,
    pub required: Vec<FactType>,
}

impl SwitchTarget {
    fn xpath(&self, scope: SwitchScope) -> String {
        match (self, scope) {
            (Self::Fact { kind, seq }, SwitchScope::One) => format!("{}[@seq='{seq}']", facts_of(kind)),
            (Self::Fact { kind, .. }, _) => facts_of(kind),
            (Self::Package(sku), SwitchScope::One) => {
                format!("/listing/package[@sku={}]", literal(sku.as_str()))
            }
            (Self::Package(_), _) => "/listing/package".into(),
            (Self::Field(name), _) => format!("/listing/field[@name={}]", literal(name.as_str())),
        }
    }

    fn scope_of(&self, row: &Suppression) -> Option<SwitchScope> {
        let possible = if row.item.is_some() {
            &[SwitchScope::One, SwitchScope::Here][..]
        } else {
            &[SwitchScope::Publication]
        };
        possible.iter().copied().find(|scope| self.xpath(*scope) == row.xpath)
    }

    pub(super) fn covers(&self, fact: &Fact, scope: SwitchScope) -> bool {
        matches!(self, Self::Fact { kind, seq } if fact.kind == *kind && (scope != SwitchScope::One || fact.seq == *seq))
    }
}

/// The XPath of a listing's facts of one type. A fact type may have the name of one of the listing's own elements.
fn facts_of(kind: &FactType) -> String {
    format!("/listing/{kind}{}", if matches!(kind.as_str(), "field" | "package") { "[@seq]" } else { "" })
}

/// Quotes a text for XPath 1.0, which has no escapes.
fn literal(text: &str) -> String {
    match (text.contains('\''), text.contains('"')) {
        (false, _) => format!("'{text}'"),
        (true, false) => format!("\"{text}\""),
        (true, true) => format!("concat('{}')", text.replace('\'', "',\"'\",'")),
    }
}

impl StoredSuppression {
    pub(super) fn of(rule: &Rule, target: &SwitchTarget, part: Option<String>) -> Self {
        Self { scope: target.scope_of(&rule.row), part, ..rule.row.clone().into() }
    }
}

impl From<Suppression> for StoredSuppression {
    fn from(Suppression { xpath, item, base, expect, origin, .. }: Suppression) -> Self {
        Self { xpath, item, base, expect, scope: None, part: None, origin }
    }
}

impl View<'_> {
    pub fn switches(&mut self, at: &Placement) -> Result<Switches, Diagnostics> {
        let (path, extraction) = (self.path(at)?, self.extraction());
        let states = SwitchStates::new(&extraction, path.own);
        let rules = suppress::rules(&extraction, &at.item);
        let is_idle = |rule: &&Rule| states.found.iter().all(|(_, by)| by.position != rule.position);

        let items = path.items();
        let above = (0..items.len() - 1).map(|depth| self.describe(&items[..depth], items[depth])).collect();
        let beneath = if path.own.kind == Kind::Section { Vec::new() } else { self.ordered(&items) };
        let beneath = beneath.into_iter().filter(|item| super::child(path.own, *item).is_some());
        let ways = self.layout().ways(path.own.item);
        Ok(Switches {
            item: at.item.clone(),
            kind: states.before.item.kind,
            name: printed::name(&extraction, &states.before).map(|name| name.plain()),
            above,
            beneath: beneath.take(MAX_CHILDREN).map(|it| self.describe(&items, it)).collect(),
            switches: self.with_bases(states.switches(), path.own),
            places: ways.iter().filter(|way| self.cached.outline.node_at(&way.path).is_some()).count().max(1),
            idle: rules
                .filter(|it| it.row.item.is_some())
                .filter(is_idle)
                .map(|it| it.row.clone().into())
                .collect(),
        })
    }

    /// Fills in `off_in`. Bases to which the same suppressions apply are tried only once.
    fn with_bases(&self, mut switches: Vec<Switch>, node: &Node) -> Vec<Switch> {
        let off = |switches: &[Switch]| {
            Vec::from_iter(switches.iter().filter(|it| !it.on).map(|it| it.target.clone()))
        };
        let rules = |it: &Extraction| {
            Vec::from_iter(suppress::rules(it, self.id(node.item)).map(|rule| rule.position))
        };
        let mut tried =
            BTreeMap::from([(Vec::new(), Vec::new()), (rules(&self.extraction()), off(&switches))]);
        for base in self.bases() {
            let outline = Outline::empty(&base);
            let extraction = Extraction { outline: &outline, ..self.extraction() };
            let gone = tried
                .entry(rules(&extraction))
                .or_insert_with(|| off(&SwitchStates::new(&extraction, node).switches()));
            switches
                .iter_mut()
                .filter(|it| gone.contains(&it.target))
                .for_each(|it| it.off_in.push(base.clone()));
        }
        switches
    }

    /// How many of the base's listings have something of the target's type, and how many it has in all.
    pub fn count_listings(&self, target: &SwitchTarget) -> (usize, usize) {
        let (content, mut items) = (self.plan.content, Vec::new());
        self.cached.outline.visit(&mut |node| items.extend((node.kind != Kind::Xref).then_some(node.item)));
        let kinds = match target {
            SwitchTarget::Fact { kind, .. } => vec![kind],
            SwitchTarget::Field(name) => self.plan.field_list.named(name).flat_map(|it| &it.reads).collect(),
            SwitchTarget::Package(_) => Vec::new(),
        };
        let has_one = |item: &&ItemIndex| {
            let added =
                self.locale.fragment_rows.get(*item).into_iter().flatten().map(|(kind, _)| kind.as_str());
            content
                .facts(**item)
                .map(|it| it.kind)
                .chain(added)
                .any(|kind| kinds.iter().any(|it| *it == kind))
        };
        (items.iter().filter(has_one).count(), items.len())
    }

    pub fn draft(
        &self,
        at: &Placement,
        target: &SwitchTarget,
        scope: SwitchScope,
    ) -> Result<NewSuppression, Diagnostics> {
        let (node, extraction) = (self.path(at)?.own, self.extraction());
        let states = SwitchStates::new(&extraction, node);
        let Some(switch) = states.switches().into_iter().find(|switch| switch.target == *target) else {
            let message = format!("the listing has nothing at `{}`", target.xpath(SwitchScope::One));
            let problem = Diagnostic::error("switch-outdated", message, "look at the listing again");
            return Err(problem.for_item(&at.item).into());
        };
        if matches!(target, SwitchTarget::Package(_)) && scope == SwitchScope::Publication {
            let message = "that would take every package and price out of the publication";
            return Err(Diagnostic::error("invalid-suppression", message, "choose a narrower scope").into());
        }
        let required = states.required(target, scope);
        // A switch for a whole type also covers future facts, so it gets no `expect`, unless one of them could be
        // required.
        let is_pinned = match (target, scope) {
            (SwitchTarget::Package(_), _) | (_, SwitchScope::Publication) => false,
            (SwitchTarget::Fact { .. }, SwitchScope::One) => true,
            _ => !required.is_empty(),
        };
        let expect = is_pinned.then(|| {
            let in_default = Extraction { locale: self.default_locale, ..extraction };
            let text = expected_text(&in_default, &unsuppressed(&in_default, node), target, scope);
            if text.is_empty() { expected_text(&extraction, &states.before, target, scope) } else { text }
        });
        let item = (scope != SwitchScope::Publication).then(|| at.item.clone());
        Ok(NewSuppression { xpath: target.xpath(scope), item, expect, text: switch.text, required })
    }
}

/// The text that `expect` is compared with.
fn expected_text(
    extraction: &Extraction,
    listing: &Listing,
    target: &SwitchTarget,
    scope: SwitchScope,
) -> String {
    let facts = listing.facts.iter().filter(|fact| target.covers(fact, scope));
    let facts = facts.flat_map(Fact::content).map(|(_, text)| text.to_string());
    let is_target = |name: &FieldName| matches!(target, SwitchTarget::Field(wanted) if wanted == name);
    let fields =
        listing.fields.iter().filter(|it| is_target(&extraction.plan.field_list.field(it.number).name));
    facts.chain(fields.map(|field| fact_text::characters(&field.text).into())).collect::<Vec<_>>().join(" ")
}
