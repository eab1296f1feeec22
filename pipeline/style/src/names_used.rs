//! The names that selectors use, for checking them and for telling extraction which facts the pages need.

use std::path::Path;

use galley_frame::project_files::STYLE_FILE;
use galley_model::settings::PageSettings;
use galley_model::{Diagnostic, Place, Text, closest};

use super::Rules;
use super::cascade::PAGES;
use super::rules::ALIAS_TARGETS;
use super::selector::{AREA, Condition, Test};

/// The names that a selector may use, besides those of `ALIAS_TARGETS` and those that the built-in style uses.
const OTHER_NAMES: &str = "Catalog Front Insert PageNumber Logo";

/// A fact that a selector asks about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SelectedFact {
    /// The fact's type, as the selector writes it.
    pub kind: Text,
    /// The value that it must have. Without one, any will do.
    pub value: Option<Text>,
}

/// A name in one of the project's own selectors.
#[derive(Clone, Debug)]
pub struct SelectedName {
    pub kind: NameKind,
    pub name: Text,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Fact,
    Field,
    Item,
}

/// The facts that the theme and the page style select by, in order. A style with errors has none.
pub fn selected_facts(project: &Path, page: &PageSettings) -> Vec<SelectedFact> {
    let conditions = Rules::read(project, page).into_iter().flat_map(|rules| rules.conditions.0.into_keys());
    let facts = conditions.filter_map(|condition| match condition {
        Condition::Fact(kind, value) => Some(SelectedFact { kind, value }),
        Condition::Item(_) | Condition::Child(_) => None,
    });
    let mut facts: Vec<_> = facts.collect();
    facts.sort_unstable();
    facts
}

/// The fact types, fields and items that styles/page.toml names. A style with errors has none.
pub fn selected_names(project: &Path, page: &PageSettings) -> Vec<SelectedName> {
    let Ok(rules) = Rules::read(project, page) else { return Vec::new() };
    let mut names = Vec::new();
    // A theme is for any data, so it may name what this project does not have.
    for (test, place) in rules.own_tests().filter(|(_, place)| place.file.as_deref() == Some(STYLE_FILE)) {
        let field = test.class.iter().filter(|_| test.name == "Field").map(|name| (NameKind::Field, name));
        let others = test.conditions.iter().filter_map(|(condition, _)| match condition {
            Condition::Item(id) => Some((NameKind::Item, id)),
            Condition::Fact(kind, _) => Some((NameKind::Fact, kind)),
            Condition::Child(_) => None,
        });
        let name = |(kind, name): (_, &Text)| SelectedName { kind, name: name.clone(), place: place.clone() };
        names.extend(field.chain(others).map(name));
    }
    names
}

impl Rules {
    /// Each step of each selector of the theme and of styles/page.toml, with the place of the selector.
    fn own_tests(&self) -> impl Iterator<Item = (&Test, &Place)> {
        let own = self.rules[self.rules.len() - self.places.len()..].iter().zip(&self.places);
        own.flat_map(|((selector, _), place)| selector.tests.iter().map(move |test| (test, place)))
    }

    /// Warns of each name of an element, a layout's area or a page template that a selector has, and that nothing
    /// in Galley's vocabulary has.
    pub fn unknown_names(&self) -> Vec<Diagnostic> {
        let built_in =
            self.rules.iter().filter(|(selector, _)| selector.is_built_in).flat_map(|it| &it.0.tests);
        let layouts = || self.names.layouts.iter();
        let elements: Vec<&str> =
            (ALIAS_TARGETS.split(' ').chain(OTHER_NAMES.split(' ')).chain([AREA, PAGES]))
                .chain(built_in.map(|test| test.name.as_str()))
                .chain(layouts().map(|layout| layout.name.as_str()))
                .collect();
        let warning = |(test, place): (&Test, &Place)| {
            let in_layouts = layouts().filter(|layout| test.name == AREA || test.name == layout.name);
            let areas: Vec<_> =
                in_layouts.flat_map(|layout| &layout.areas).map(|area| area.name.as_str()).collect();
            let (what, name, known) = match &test.class {
                Some(class) if test.name == PAGES => {
                    ("page template", class, self.names.templates.iter().map(Text::as_str).collect())
                }
                Some(class) if !areas.is_empty() => ("area", class, areas),
                _ => ("element", &test.name, elements.clone()),
            };
            if name.is_empty() || known.contains(&name.as_str()) {
                return None;
            }
            let remedy = closest(name, known).map_or("correct the name, or remove the rule".into(), |near| {
                format!("did you mean `{near}`?")
            });
            let message = format!("this selector matches nothing, since there is no {what} `{name}`");
            Some(Diagnostic::warning("style-matches-nothing", message, remedy).at(place.clone()))
        };
        self.own_tests().filter_map(warning).collect()
    }
}
