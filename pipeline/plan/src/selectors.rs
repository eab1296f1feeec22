//! What the selectors of the page style name in the project's data.

use galley_model::{Diagnostic, Diagnostics, Fact, FactInfo, FactType, PartName, Place, Text};

use crate::{Plan, suggest};

/// The facts and names in the selectors of the theme and of styles/page.toml.
#[derive(Default, Hash)]
pub struct Selectors {
    /// The fact types that selectors test, each with a value, or with none if any value will do.
    pub facts: Vec<(FactType, Option<Text>)>,
    /// The names in the project's own selectors, with their places.
    pub names: Vec<(SelectedName, Place)>,
}

#[derive(Hash)]
pub enum SelectedName {
    FactType(Text),
    Field(Text),
    Item(Text),
}

impl Selectors {
    pub fn has_type(&self, kind: &str) -> bool {
        self.facts.iter().any(|(selected, _)| selected == kind)
    }

    /// The types and values, as the selectors spell them, that some of these facts match. The value is empty where a
    /// selector asks only for the type, and no other of that type matches. No further value of the data is given away.
    pub fn matching<'f>(&self, facts: impl Iterator<Item = &'f Fact> + Clone) -> Vec<(&FactType, &str)> {
        let mut matching: Vec<(&FactType, &str)> = Vec::new();
        for (kind, wanted) in &self.facts {
            let mut facts = facts.clone().filter(|fact| fact.kind == *kind);
            if facts.any(|fact| wanted.as_ref().is_none_or(|wanted| has_value(fact, wanted))) {
                matching.push((kind, wanted.as_deref().unwrap_or_default()));
            }
        }
        // For each type, the empty value sorts last.
        matching.sort_unstable_by_key(|&(kind, value)| (kind, value.is_empty(), value));
        matching
            .dedup_by(|later, earlier| later.0 == earlier.0 && (later.1.is_empty() || later.1 == earlier.1));
        matching
    }
}

fn has_value(fact: &Fact, wanted: &str) -> bool {
    let wanted = wanted.trim().to_lowercase();
    let own = fact.part(PartName::VALUE.as_str());
    own.into_iter()
        .chain(fact.translations.iter().map(Text::as_str))
        .any(|it| it.trim().to_lowercase() == wanted)
}

impl Plan<'_> {
    /// Warns of the selectors that name what the project does not have. All publications share the page style, so a
    /// field counts whether or not this one prints it.
    pub(crate) fn check_selectors(&self, types: &[FactInfo], problems: &mut Diagnostics) {
        let types = || types.iter().map(|info| info.kind.as_str());
        let fields = || self.instructions.transforms.names().map(|name| name.as_str()).chain(types());
        let otherwise = "remove the rule";
        // A project's own stylesheet can make fields and facts of any name.
        let is_built_in = self.instructions.style.own.is_none() && self.instructions.style.reorder.is_none();
        for (name, place) in &self.instructions.selectors.names {
            let (message, remedy) = match name {
                SelectedName::FactType(name) if is_built_in && types().all(|it| it != name) => {
                    (format!("no item has a fact `{name}`"), suggest(name, types(), otherwise))
                }
                SelectedName::Field(name) if is_built_in && fields().all(|it| it != name) => (
                    format!("`{name}` is neither a transform nor a fact type"),
                    suggest(name, fields(), otherwise),
                ),
                SelectedName::Item(id) if self.content.is_whole && self.content.find(id).is_none() => {
                    let ids = self.content.all().map(|(_, item)| item.id.as_str());
                    (format!("there is no item `{id}`"), suggest(id, ids, otherwise))
                }
                _ => continue,
            };
            let message = format!("this selector matches nothing, since {message}");
            problems.push(Diagnostic::warning("style-matches-nothing", message, remedy).at(place.clone()));
        }
    }
}
