//! A listing's facts, packages and fields, each with the suppressions that hide it or would.

use galley_model::{
    BaseName, Diagnostic, Diagnostics, Fact, FactType, FieldName, ItemId, Kind, Place, Sku, Suppression,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::board::{Board, untouched};
use super::{Entry, Placement, View};
use crate::extraction::Extraction;
use crate::listing::Listing;
use crate::present;
use crate::suppress::{self, Rule};

/// The listings beneath that are offered as the next to look at.
const MOST_CHILDREN: usize = 50;

/// What a switch stands beside.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
#[schemars(rename = "SwitchTarget")]
pub enum Target {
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
#[schemars(rename = "SwitchScope")]
pub enum Breadth {
    #[default]
    One,
    /// All of its type in this item's listing.
    Here,
    /// All of its type in every listing.
    Publication,
}

#[derive(Serialize, JsonSchema)]
pub struct Switches {
    pub item: ItemId,
    pub kind: Kind,
    pub name: Option<String>,
    /// From the top down to its parent.
    pub above: Vec<Entry>,
    /// The first of the listings that facts can come up from.
    pub beneath: Vec<Entry>,
    pub switches: Vec<Switch>,
    /// The item's own suppressions that match nothing here.
    pub idle: Vec<Hiding>,
}

#[derive(Serialize, JsonSchema)]
pub struct Switch {
    pub target: Target,
    pub label: String,
    /// As it is before any suppression.
    pub text: String,
    pub on: bool,
    /// Whether a field has anything left to say, once facts are switched off.
    pub is_empty: bool,
    /// The `required` types that go when it does.
    pub required: Vec<FactType>,
    /// The suppressions that match it, or a part of it.
    pub hidden_by: Vec<Hiding>,
    /// The fact that it is about, as `description#1`, where that has taken it along.
    pub gone_with: Option<String>,
}

/// A stored suppression.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "StoredSuppression")]
pub struct Hiding {
    pub xpath: String,
    pub item: Option<ItemId>,
    pub base: Option<BaseName>,
    pub expect: Option<String>,
    /// Beside a switch, the scope with which that would write it.
    pub scope: Option<Breadth>,
    /// The part of a fact that it matches, where that is all.
    pub part: Option<String>,
    pub origin: Place,
}

/// The suppression that a switch would store.
pub struct Draft {
    pub xpath: String,
    pub item: Option<ItemId>,
    pub expect: Option<String>,
    /// What the switch shows.
    pub text: String,
    pub required: Vec<FactType>,
}

impl Target {
    fn xpath(&self, breadth: Breadth) -> String {
        match (self, breadth) {
            (Self::Fact { kind, seq }, Breadth::One) => format!("{}[@seq='{seq}']", facts_of(kind)),
            (Self::Fact { kind, .. }, _) => facts_of(kind),
            (Self::Package(sku), Breadth::One) => format!("/listing/package[@sku={}]", literal(sku.as_str())),
            (Self::Package(_), _) => "/listing/package".into(),
            (Self::Field(name), _) => format!("/listing/field[@name={}]", literal(name.as_str())),
        }
    }

    fn breadth_of(&self, row: &Suppression) -> Option<Breadth> {
        let possible =
            if row.item.is_some() { &[Breadth::One, Breadth::Here][..] } else { &[Breadth::Publication] };
        possible.iter().copied().find(|breadth| self.xpath(*breadth) == row.xpath)
    }

    pub(super) fn covers(&self, fact: &Fact, breadth: Breadth) -> bool {
        matches!(self, Self::Fact { kind, seq } if fact.kind == *kind && (breadth != Breadth::One || fact.seq == *seq))
    }
}

/// A fact type may have the name of one of a listing's own elements.
fn facts_of(kind: &FactType) -> String {
    format!("/listing/{kind}{}", if matches!(kind.as_str(), "field" | "package") { "[@seq]" } else { "" })
}

/// XPath 1.0 has no escapes.
fn literal(text: &str) -> String {
    match (text.contains('\''), text.contains('"')) {
        (false, _) => format!("'{text}'"),
        (true, false) => format!("\"{text}\""),
        (true, true) => format!("concat('{}')", text.replace('\'', "',\"'\",'")),
    }
}

impl Hiding {
    pub(super) fn of(rule: &Rule, target: &Target, part: Option<String>) -> Self {
        Self { scope: target.breadth_of(&rule.row), part, ..rule.row.clone().into() }
    }
}

impl From<Suppression> for Hiding {
    fn from(Suppression { xpath, item, base, expect, origin, .. }: Suppression) -> Self {
        Self { xpath, item, base, expect, scope: None, part: None, origin }
    }
}

impl View<'_> {
    pub fn switches(&mut self, at: &Placement) -> Result<Switches, Diagnostics> {
        let (path, extraction) = (self.path(at)?, self.extraction());
        let board = Board::new(&extraction, path.own);
        let rules = suppress::rules(&extraction, &at.item);
        let is_idle = |rule: &&Rule| board.found.iter().all(|(_, by)| by.position != rule.position);

        let mut above = Vec::new();
        for (depth, node) in path.nodes[..path.nodes.len() - 1].iter().enumerate() {
            let parent = depth.checked_sub(1).map(|depth| path.nodes[depth]);
            above.push(self.describe(node.item, parent.map(|it| it.item), parent));
        }
        let own = Some(path.own.item);
        let beneath = if path.own.kind == Kind::Section { Vec::new() } else { self.ordered(own) };
        let beneath = beneath.into_iter().filter(|item| super::child(path.own, *item).is_some());
        Ok(Switches {
            item: at.item.clone(),
            kind: board.before.item.kind,
            name: present::name(&extraction, &board.before).map(|name| name.plain()),
            above,
            beneath: beneath.take(MOST_CHILDREN).map(|it| self.describe(it, own, Some(path.own))).collect(),
            switches: board.switches(),
            idle: rules
                .filter(|it| it.row.item.is_some())
                .filter(is_idle)
                .map(|it| it.row.clone().into())
                .collect(),
        })
    }

    pub fn draft(&self, at: &Placement, target: &Target, breadth: Breadth) -> Result<Draft, Diagnostics> {
        let (node, extraction) = (self.path(at)?.own, self.extraction());
        let board = Board::new(&extraction, node);
        let Some(switch) = board.switches().into_iter().find(|switch| switch.target == *target) else {
            let message = format!("the listing has nothing at `{}`", target.xpath(Breadth::One));
            let problem = Diagnostic::error("switch-outdated", message, "look at the listing again");
            return Err(problem.for_item(&at.item).into());
        };
        if matches!(target, Target::Package(_)) && breadth == Breadth::Publication {
            let message = "that would take every package and price out of the publication";
            return Err(Diagnostic::error("invalid-suppression", message, "choose a narrower scope").into());
        }
        let required = board.required(target, breadth);
        // All of a type means those to come as well, unless one of them could be a hazard.
        let is_pinned = match (target, breadth) {
            (Target::Package(_), _) | (_, Breadth::Publication) => false,
            (Target::Fact { .. }, Breadth::One) => true,
            _ => !required.is_empty(),
        };
        let expect = is_pinned.then(|| {
            let in_default = Extraction { voice: self.default_voice, ..extraction };
            let text = said(&in_default, &untouched(&in_default, node), target, breadth);
            if text.is_empty() { said(&extraction, &board.before, target, breadth) } else { text }
        });
        let item = (breadth != Breadth::Publication).then(|| at.item.clone());
        Ok(Draft { xpath: target.xpath(breadth), item, expect, text: switch.text, required })
    }
}

/// The text that `expect` is compared with.
fn said(extraction: &Extraction, listing: &Listing, target: &Target, breadth: Breadth) -> String {
    let facts = listing.facts.iter().filter(|fact| target.covers(fact, breadth));
    let facts = facts.flat_map(Fact::content).map(|(_, text)| text.to_string());
    let is_target = |name: &FieldName| matches!(target, Target::Field(wanted) if wanted == name);
    let fields = listing.fields.iter().filter(|it| is_target(&extraction.plan.recipe.field(it.number).name));
    facts.chain(fields.map(|field| field.text.plain())).collect::<Vec<_>>().join(" ")
}
