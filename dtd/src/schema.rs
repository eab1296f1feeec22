//! What a DTD declares.

use galley_model::Text;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::automaton::Automaton;
use crate::entities::Entities;
use crate::syntax;

/// A document type: its elements, their attributes, and its general entities.
#[derive(Debug, Default)]
pub struct Dtd {
    ids: FxHashMap<Box<str>, ElementId>,
    elements: Vec<Element>,
    pub(crate) entities: Entities,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ElementId(usize);

#[derive(Debug, Default)]
pub struct Element {
    pub name: Text,
    /// Nothing when the DTD names the element without declaring it.
    pub content: Option<Content>,
    pub attributes: Vec<Attribute>,
    pub required_attributes: usize,
    pub has_defaults: bool,
    /// Whether some content model names it.
    pub is_child: bool,
}

#[derive(Debug)]
pub enum Content {
    Empty,
    Any,
    Mixed(Automaton),
    Children(Automaton),
}

#[derive(Debug)]
pub struct Attribute {
    pub name: Text,
    pub kind: Kind,
    pub presence: Presence,
}

#[derive(Debug, PartialEq)]
pub enum Kind {
    Text,
    Id,
    One(Token),
    Several(Token),
    Choice(FxHashSet<String>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    IdRef,
    Entity,
    Plain,
}

#[derive(Debug, PartialEq)]
pub enum Presence {
    Required,
    Implied,
    Fixed(String),
    Default(String),
}

impl Dtd {
    /// The id of an element name, which is new if the name is.
    pub(crate) fn intern(&mut self, name: &str) -> ElementId {
        *self.ids.entry(name.into()).or_insert_with(|| {
            self.elements.push(Element { name: name.into(), ..Element::default() });
            ElementId(self.elements.len() - 1)
        })
    }

    pub(crate) fn element(&self, id: ElementId) -> &Element {
        &self.elements[id.0]
    }

    pub(crate) fn element_mut(&mut self, id: ElementId) -> &mut Element {
        &mut self.elements[id.0]
    }

    pub(crate) fn declared(&self, name: &str) -> Option<ElementId> {
        self.ids.get(name).copied().filter(|id| self.element(*id).content.is_some())
    }

    pub(crate) fn declared_names(&self) -> impl Iterator<Item = &str> {
        self.elements.iter().filter(|element| element.content.is_some()).map(|element| element.name.as_str())
    }

    /// Whether the element is declared, and can stand nowhere but at the top of a document.
    pub(crate) fn has_root(&self, name: &str) -> bool {
        self.declared(name).is_some_and(|id| !self.element(id).is_child)
    }
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn add(&mut self, attribute: Attribute) {
        self.required_attributes += usize::from(attribute.presence == Presence::Required);
        self.has_defaults |= attribute.default().is_some();
        self.attributes.push(attribute);
    }
}

impl Attribute {
    pub fn default(&self) -> Option<&str> {
        match &self.presence {
            Presence::Fixed(value) | Presence::Default(value) => Some(value),
            Presence::Required | Presence::Implied => None,
        }
    }
}

impl Kind {
    /// Whether a value, with its spaces collapsed, has the form of this type.
    pub fn allows(&self, value: &str) -> bool {
        match self {
            Self::Text => true,
            Self::Id => syntax::is_name(value),
            Self::One(token) => token.allows(value),
            Self::Several(token) => value.split(' ').all(|value| token.allows(value)),
            Self::Choice(values) => values.contains(value),
        }
    }

    /// What the type takes, to end the words "it must be".
    pub fn wanted(&self) -> String {
        match self {
            Self::Text => "text".into(),
            Self::One(Token::Plain) => "one word of letters, digits and . - _ :".into(),
            Self::Several(Token::Plain) => "words of letters, digits and . - _ :".into(),
            Self::Id | Self::One(_) => "an XML name: one word that starts with a letter or _".into(),
            Self::Several(_) => "XML names: words that start with a letter or _".into(),
            Self::Choice(values) => {
                let mut values: Vec<_> = values.iter().map(|value| format!("`{value}`")).collect();
                values.sort_unstable();
                syntax::one_of(values)
            }
        }
    }
}

impl Token {
    fn allows(self, value: &str) -> bool {
        if self == Self::Plain { syntax::is_token(value) } else { syntax::is_name(value) }
    }
}
