//! What a DTD declares: elements with their content models, attributes and entities.

mod automaton;
pub(crate) mod parse;

use galley_model::Text;
use rustc_hash::{FxHashMap, FxHashSet};

pub use automaton::{Automaton, State};

use crate::entities::{Entities, Entity};
use crate::{Attributes, syntax};

#[derive(Debug, Default)]
pub struct Dtd {
    /// The name that the DOCTYPE gives the root element.
    pub root: String,
    ids: FxHashMap<Box<str>, ElementId>,
    elements: Vec<Element>,
    /// The general entities. Parameter entities matter only while the DTD is parsed.
    pub(crate) entities: Entities,
    /// A file of the DTD that could not be read, which may be why an entity is unknown.
    pub(crate) unread_file: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ElementId(usize);

#[derive(Debug, Default)]
pub struct Element {
    pub name: Text,
    /// The content model. It is `None` if the DTD names the element without declaring it.
    pub content: Option<Content>,
    pub attributes: Vec<Attribute>,
    /// The number of `#REQUIRED` attributes.
    pub required_attributes: usize,
    has_defaults: bool,
    has_tokenized_attributes: bool,
    /// Whether some content model names the element.
    pub is_child: bool,
}

#[derive(Debug)]
pub enum Content {
    Empty,
    Any,
    /// Text and the listed elements, in any order.
    Mixed(Automaton),
    /// The element may hold only other elements.
    Children(Automaton),
}

#[derive(Debug)]
pub struct Attribute {
    pub name: Text,
    pub kind: AttributeType,
    pub presence: Presence,
}

#[derive(Debug, PartialEq)]
pub enum AttributeType {
    /// `CDATA`.
    Text,
    Id,
    /// `IDREF`, `ENTITY` or `NMTOKEN`.
    One(TokenType),
    /// `IDREFS`, `ENTITIES` or `NMTOKENS`.
    List(TokenType),
    /// An enumeration, of values or of notations.
    Choice(FxHashSet<String>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenType {
    IdRef,
    Entity,
    NameToken,
}

#[derive(Debug, PartialEq)]
pub enum Presence {
    Required,
    Implied,
    Fixed(String),
    Default(String),
}

impl Dtd {
    /// The id of an element name. A new name gets a new id.
    fn intern(&mut self, name: &str) -> ElementId {
        *self.ids.entry(name.into()).or_insert_with(|| {
            self.elements.push(Element { name: name.into(), ..Element::default() });
            ElementId(self.elements.len() - 1)
        })
    }

    /// The id of an element that the DTD names anywhere, even if it does not declare it.
    #[inline]
    pub fn element_id(&self, name: &str) -> Option<ElementId> {
        self.ids.get(name).copied()
    }

    #[inline]
    pub fn element(&self, id: ElementId) -> &Element {
        &self.elements[id.0]
    }

    fn element_mut(&mut self, id: ElementId) -> &mut Element {
        &mut self.elements[id.0]
    }

    /// The names of the elements that have an `ELEMENT` declaration.
    pub fn declared_names(&self) -> impl Iterator<Item = &str> {
        self.elements.iter().filter(|element| element.content.is_some()).map(|element| element.name.as_str())
    }

    /// The name and URI of each entity that is declared with `NDATA`.
    pub fn unparsed_entities(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entities.iter().filter_map(|(name, entity)| match entity {
            Entity::Unparsed(uri) => Some((name.as_str(), uri.as_str())),
            _ => None,
        })
    }

    pub fn is_unparsed_entity(&self, name: &str) -> bool {
        matches!(self.entities.get(name), Some(Entity::Unparsed(_)))
    }
}

impl Element {
    #[inline]
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// The names of the attributes of type `ID`. A valid DTD gives an element at most one.
    pub fn id_attributes(&self) -> impl Iterator<Item = &str> {
        self.attributes.iter().filter(|it| matches!(it.kind, AttributeType::Id)).map(|it| it.name.as_str())
    }

    /// Whether `normalize` is certain to change nothing in `tag`.
    #[inline]
    pub fn leaves_alone(&self, tag: crate::Tag) -> bool {
        let has_space = |(_, value): (&str, &str)| value.bytes().any(|byte| byte == b' ');
        !(self.has_defaults || self.has_tokenized_attributes && tag.attributes().any(has_space))
    }

    /// Collapses the spaces in tokenized attributes, and appends the defaults of the attributes that are missing.
    #[inline]
    pub fn normalize<'a>(&'a self, attributes: &mut Attributes<'a>) {
        for (name, value) in attributes.iter_mut().filter(|_| self.has_tokenized_attributes) {
            if value.bytes().any(|byte| byte == b' ')
                && self.attribute(name).is_some_and(|it| !matches!(it.kind, AttributeType::Text))
            {
                *value = syntax::collapse_spaces(value).into();
            }
        }
        for attribute in self.attributes.iter().take_while(|_| self.has_defaults) {
            if let Some(default) = attribute.default()
                && attributes.iter().all(|(name, _)| attribute.name != *name)
            {
                attributes.push((&attribute.name, default.into()));
            }
        }
    }

    fn add(&mut self, attribute: Attribute) {
        self.required_attributes += usize::from(attribute.presence == Presence::Required);
        self.has_defaults |= attribute.default().is_some();
        self.has_tokenized_attributes |= attribute.kind != AttributeType::Text;
        self.attributes.push(attribute);
    }
}

impl Attribute {
    fn default(&self) -> Option<&str> {
        match &self.presence {
            Presence::Fixed(value) | Presence::Default(value) => Some(value),
            Presence::Required | Presence::Implied => None,
        }
    }
}

impl AttributeType {
    /// Whether a value, with its spaces collapsed, has the form of this type.
    pub fn allows(&self, value: &str) -> bool {
        match self {
            Self::Text => true,
            Self::Id => syntax::is_name(value),
            Self::One(token) => token.allows(value),
            Self::List(token) => value.split(' ').all(|value| token.allows(value)),
            Self::Choice(values) => values.contains(value),
        }
    }
}

impl TokenType {
    fn allows(self, value: &str) -> bool {
        if self == Self::NameToken { syntax::is_token(value) } else { syntax::is_name(value) }
    }
}
