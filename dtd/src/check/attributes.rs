//! Attributes against their declarations, and references against ids.

use std::collections::hash_map::Entry;

use galley_model::{Diagnostic, Text, closest};
use rustc_hash::FxHashMap;

use super::report::{Document, Spot};
use super::tag::{Tag, check_name};
use crate::entities::{Entities, Entity};
use crate::schema::{Attribute, Element, Kind, Presence, Token};
use crate::syntax;

pub struct Attributes<'d> {
    entities: &'d Entities,
    /// The line of each id.
    ids: FxHashMap<Text, u32>,
    /// The first reference to each id that has not come yet.
    awaited: FxHashMap<Text, Spot>,
}

impl<'d> Attributes<'d> {
    pub fn new(entities: &'d Entities) -> Self {
        Self { entities, ids: FxHashMap::default(), awaited: FxHashMap::default() }
    }

    /// Checks a tag's attributes, and adds the defaults of those that it lacks.
    pub fn check<'t>(
        &mut self,
        element: &'t Element,
        tag: &mut Tag<'t>,
        document: &mut Document,
    ) -> Result<(), Diagnostic> {
        if element.has_defaults {
            add_defaults(element, tag);
        }
        let mut required = 0;
        for (name, value) in &mut tag.attributes {
            let Some(attribute) = element.attribute(name) else {
                check_name(name)?;
                document.report(undeclared(element, name));
                continue;
            };
            required += usize::from(matches!(attribute.presence, Presence::Required));
            if !matches!(attribute.kind, Kind::Text) && value.bytes().any(|byte| byte == b' ') {
                *value = syntax::collapse(value).into();
            }
            if let Err(wanted) = self.value(attribute, value, document) {
                let message = format!("`{name}` of <{}> cannot be `{value:.80}`", element.name);
                document.report(Diagnostic::error(
                    "attribute-value",
                    message,
                    format!("it must be {wanted}"),
                ));
            }
        }
        if required < element.required_attributes {
            report_missing(element, tag, document);
        }
        Ok(())
    }

    /// The error is what the value should have been.
    fn value(&mut self, attribute: &Attribute, value: &str, document: &mut Document) -> Result<(), String> {
        if let Presence::Fixed(fixed) = &attribute.presence
            && fixed != value
        {
            return Err(format!("`{fixed:.80}`"));
        }
        match &attribute.kind {
            Kind::Text => {}
            kind if !kind.allows(value) => return Err(kind.wanted()),
            Kind::Id => self.define(value, document),
            Kind::One(Token::IdRef) | Kind::Several(Token::IdRef) => {
                value.split(' ').for_each(|id| self.refer(id, document));
            }
            Kind::One(Token::Entity) | Kind::Several(Token::Entity)
                if !value
                    .split(' ')
                    .all(|name| matches!(self.entities.get(name), Some(Entity::Unparsed))) =>
            {
                return Err("the name of an entity that is declared with NDATA".into());
            }
            _ => {}
        }
        Ok(())
    }

    fn define(&mut self, id: &str, document: &mut Document) {
        match self.ids.entry(id.into()) {
            Entry::Vacant(entry) => {
                entry.insert(document.source().position().line);
                self.awaited.remove(id);
            }
            Entry::Occupied(first) => {
                let message = format!("the id `{id:.80}` is already used on line {}", first.get());
                document.report(Diagnostic::error(
                    "id-repeated",
                    message,
                    "give each element an id of its own",
                ));
            }
        }
    }

    fn refer(&mut self, id: &str, document: &mut Document) {
        if !self.ids.contains_key(id) {
            self.awaited.entry(id.into()).or_insert_with(|| document.spot());
        }
    }

    /// Reports the ids that never came.
    pub fn finish(self, document: &mut Document) {
        let mut awaited: Vec<_> = self.awaited.into_iter().collect();
        awaited.sort_unstable_by(|a, b| (a.1.position, &a.0).cmp(&(b.1.position, &b.0)));
        for (id, spot) in awaited {
            let remedy = "keep the element that it refers to, or remove the references to it";
            let message = format!("no element has the id `{id:.80}`");
            document.report_at(spot, Diagnostic::error("id-unknown", message, remedy));
        }
    }
}

fn add_defaults<'t>(element: &'t Element, tag: &mut Tag<'t>) {
    for attribute in &element.attributes {
        if let Some(default) = attribute.default().filter(|_| tag.get(&attribute.name).is_none()) {
            tag.attributes.push((&attribute.name, default.into()));
        }
    }
}

fn report_missing(element: &Element, tag: &Tag, document: &mut Document) {
    for Attribute { name, presence, .. } in &element.attributes {
        if *presence == Presence::Required && tag.get(name).is_none() {
            let message = format!("<{}> lacks the attribute `{name}`", element.name);
            document.report(Diagnostic::error("attribute-missing", message, "add it"));
        }
    }
}

fn undeclared(element: &Element, name: &str) -> Diagnostic {
    let remedy = match closest(name, element.attributes.iter().map(|attribute| attribute.name.as_str())) {
        Some(near) => format!("write `{near}`, or declare it in the DTD"),
        None => "remove it, or declare it in the DTD".into(),
    };
    let message = format!("the DTD gives <{}> no attribute `{name:.80}`", element.name);
    Diagnostic::error("attribute-undeclared", message, remedy)
}
