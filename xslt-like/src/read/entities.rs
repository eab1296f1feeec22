//! Expands entity and character references, within a budget.

use std::borrow::Cow;
use std::rc::Rc;

use galley_model::{Diagnostic, Text, xml};
use rustc_hash::FxHashMap;

use super::decode::decode;
use super::malformed;
use crate::Resolver;
use crate::limits::{EXPANSION_BYTES, GROWTH, REFERENCE_DEPTH};

#[derive(Clone)]
pub enum Entity {
    Internal(Rc<str>),
    External(Rc<str>),
}

/// What an entity stands for, and the file that says so if it is external.
pub struct Replacement {
    pub text: Rc<str>,
    pub uri: Option<Rc<str>>,
}

pub struct Entities<'r> {
    resolver: &'r dyn Resolver,
    /// By name; that of a parameter entity starts with `%`.
    declared: FxHashMap<Text, Entity>,
    files: FxHashMap<Rc<str>, Rc<str>>,
    /// The entities being expanded, outermost first.
    open: Vec<Text>,
    budget: usize,
    /// A part of the DTD that could not be read, and may be why an entity is unknown.
    pub unread: Option<String>,
}

impl<'r> Entities<'r> {
    /// What a reference costs beyond its text, so that many empty ones run out of budget too.
    const REFERENCE_COST: usize = 16;

    pub fn new(resolver: &'r dyn Resolver, document_bytes: usize) -> Self {
        let budget = EXPANSION_BYTES + GROWTH * document_bytes;
        let (declared, files) = Default::default();
        Self { resolver, declared, files, open: Vec::new(), budget, unread: None }
    }

    /// The first declaration of a name is the one that holds.
    pub fn declare(&mut self, name: &str, entity: Entity) {
        self.declared.entry(name.into()).or_insert(entity);
    }

    pub fn get(&self, name: &str) -> Option<&Entity> {
        self.declared.get(name)
    }

    /// Starts to expand the entity `name`; call `leave` when its text is dealt with.
    pub fn enter(&mut self, name: &str) -> Result<Replacement, Diagnostic> {
        if self.open.iter().any(|open| open == name) {
            return Err(runaway(format!("the entity `{name}` refers to itself")));
        }
        if self.open.len() == REFERENCE_DEPTH {
            return Err(runaway(format!("entities are nested more than {REFERENCE_DEPTH} deep")));
        }
        let replacement = match self.get(name).cloned().ok_or_else(|| self.unknown(name))? {
            Entity::Internal(text) => Replacement { text, uri: None },
            Entity::External(uri) => {
                let unreadable =
                    |error| bad_entity(format!("cannot read `{uri}` for the entity `{name}`: {error}"));
                Replacement { text: self.file(&uri).map_err(unreadable)??, uri: Some(uri) }
            }
        };
        self.spend(replacement.text.len())?;
        self.open.push(name.into());
        Ok(replacement)
    }

    pub fn leave(&mut self) {
        self.open.pop();
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Diagnostic> {
        let left = self.budget.checked_sub(bytes + Self::REFERENCE_COST);
        self.budget =
            left.ok_or_else(|| runaway("entities or default attributes expand to too much text".into()))?;
        Ok(())
    }

    /// The text of a file, read once. The outer error says that it is not to be had, the inner that it is bad.
    pub fn file(&mut self, uri: &Rc<str>) -> std::io::Result<Result<Rc<str>, Diagnostic>> {
        if let Some(text) = self.files.get(uri) {
            return Ok(Ok(text.clone()));
        }
        let bytes = self.resolver.read(uri)?;
        Ok(decode(&bytes, uri).map(|text| {
            let text = Rc::<str>::from(text);
            self.budget += GROWTH * text.len();
            self.files.insert(uri.clone(), text.clone());
            text
        }))
    }

    fn unknown(&self, name: &str) -> Diagnostic {
        let cause = self.unread.as_ref().map(|uri| format!(", perhaps because `{uri}` could not be read"));
        bad_entity(format!("the entity `{name}` is not declared{}", cause.unwrap_or_default()))
    }

    /// An attribute's value with references expanded and line ends and tabs turned to spaces.
    pub fn attribute_value<'v>(&mut self, raw: &'v str) -> Result<Cow<'v, str>, Diagnostic> {
        if !raw.bytes().fold(false, |any, byte| any | matches!(byte, b'&' | b'<' | b'\t' | b'\n')) {
            return Ok(raw.into());
        }
        let mut value = String::with_capacity(raw.len());
        self.expand_attribute(raw, &mut value)?;
        Ok(value.into())
    }

    fn expand_attribute(&mut self, mut rest: &str, value: &mut String) -> Result<(), Diagnostic> {
        while let Some(at) = rest.find(['&', '<', '\t', '\n', '\r']) {
            value.push_str(&rest[..at]);
            let special = rest.as_bytes()[at];
            rest = &rest[at + 1..];
            match special {
                b'<' => return Err(malformed("an attribute value holds `<`, which must be written `&lt;`")),
                b'&' => self.expand_reference(take_reference(&mut rest)?, value)?,
                _ => value.push(' '),
            }
        }
        value.push_str(rest);
        Ok(())
    }

    fn expand_reference(&mut self, name: &str, value: &mut String) -> Result<(), Diagnostic> {
        if let Some(c) = character(name)? {
            value.push(c);
        } else if let Some(Entity::External(_)) = self.get(name) {
            return Err(malformed(format!("an attribute value refers to the external entity `{name}`")));
        } else {
            let replacement = self.enter(name)?;
            self.expand_attribute(&replacement.text, value)?;
            self.leave();
        }
        Ok(())
    }
}

/// Takes the name and the semicolon of a reference off `rest`, which starts after its `&` or `%`.
pub fn take_reference<'t>(rest: &mut &'t str) -> Result<&'t str, Diagnostic> {
    let end = rest.find(|c| !xml::is_name_char(c) && c != '#' && c != ':').unwrap_or(rest.len());
    let (name, after) = rest.split_at(end);
    *rest = after
        .strip_prefix(';')
        .ok_or_else(|| malformed("a reference has no `;` (a plain `&` is `&amp;`)"))?;
    Ok(name)
}

/// The character that a numeric or predefined reference stands for; nothing for any other name.
pub fn character(name: &str) -> Result<Option<char>, Diagnostic> {
    let code = match name {
        "lt" => return Ok(Some('<')),
        "gt" => return Ok(Some('>')),
        "amp" => return Ok(Some('&')),
        "apos" => return Ok(Some('\'')),
        "quot" => return Ok(Some('"')),
        _ if name.starts_with("#x") => u32::from_str_radix(&name[2..], 16),
        _ if name.starts_with('#') => name[1..].parse(),
        _ => return Ok(None),
    };
    let c = code.ok().and_then(char::from_u32).filter(|&c| xml::is_char(c) && !name.contains('+'));
    c.map(Some).ok_or_else(|| malformed(format!("`&{name};` is not a character that XML allows")))
}

fn bad_entity(message: String) -> Diagnostic {
    Diagnostic::error("xml-entity", message, "declare the entity in a local DTD, or write the text itself")
}

fn runaway(message: String) -> Diagnostic {
    Diagnostic::error("xml-expansion", message, "look for entities that repeat or contain one another")
}
