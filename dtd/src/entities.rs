//! Entities: where their text comes from, and how far they may expand.

use std::io::Read;
use std::sync::Arc;

use galley_model::{Diagnostic, limits, xml};
use rustc_hash::FxHashMap;

use crate::syntax::{self, Reference};
use crate::{Load, decode, ill_formed, past_limit};

#[derive(Clone, Debug)]
pub enum Entity {
    Internal(Arc<str>),
    /// Its system id, joined to that of the file that declares it.
    External(String),
    /// Data that is not XML, which only an ENTITY attribute can name.
    Unparsed,
}

pub type Entities = FxHashMap<String, Entity>;

/// The system id `id` as the document sees it, when the file `parent` names it.
pub fn join(parent: &str, id: &str) -> String {
    let id = id.strip_prefix("file://").filter(|path| path.starts_with('/')).unwrap_or(id);
    match parent.rsplit_once('/') {
        Some((folder, _)) if !id.starts_with('/') && !is_remote(id) => format!("{folder}/{id}"),
        _ => id.to_owned(),
    }
}

/// A URL, or the path of a Windows network share.
fn is_remote(id: &str) -> bool {
    id.contains("://") || id.bytes().take_while(|byte| matches!(byte, b'/' | b'\\')).count() > 1
}

/// The text of an external file, and the offset at which it starts after any text declaration.
pub fn fetch(id: &str, load: Load) -> Result<(Arc<str>, usize), Diagnostic> {
    let unreadable = |reason: &dyn std::fmt::Display| {
        let remedy = "keep a copy beside the document, and give its relative path as the system id";
        Diagnostic::error("dtd-unreadable", format!("cannot read `{id}`: {reason}"), remedy)
    };
    if is_remote(id) {
        return Err(unreadable(&"nothing is fetched from the network"));
    }
    let bytes = load(id).map_err(|error| unreadable(&error))?;
    if bytes.len() as u64 > limits::SOURCE_BYTES {
        return Err(past_limit(format!("`{id}` is larger than {} MiB", limits::SOURCE_BYTES >> 20)));
    }
    let mut text = String::new();
    let read = decode::stream(bytes.as_slice()).and_then(|mut stream| stream.read_to_string(&mut text));
    read.map_err(|error| unreadable(&error))?;
    if let Some(c) = text.chars().find(|c| !xml::is_char(*c)) {
        return Err(unreadable(&format!("it holds U+{:04X}, which XML does not allow", u32::from(c))));
    }
    let declared = text.strip_prefix("<?xml").is_some_and(|rest| rest.starts_with(syntax::is_space));
    let start = if declared { text.find("?>").map_or(0, |end| end + 2) } else { 0 };
    Ok((text.into(), start))
}

/// The entities that are being expanded, and the text that all of them have yielded.
#[derive(Default)]
pub struct Expansion {
    open: Vec<String>,
    spent: u64,
    /// Bytes of the document so far. A long document may use more entities than a short one.
    pub earned_by: u64,
}

impl Expansion {
    const ALLOWANCE: u64 = 2 * limits::SOURCE_BYTES;
    const GROWTH: u64 = 30;
    /// What a reference costs beside its text, so that empty entities are not free.
    const TOLL: u64 = 100;

    pub fn enter(&mut self, name: &str, bytes: usize) -> Result<(), Diagnostic> {
        if self.open.iter().any(|open| open == name) {
            return Err(ill_formed(format!("the entity `{name}` contains itself"), "break the circle"));
        }
        if self.open.len() >= limits::EXPRESSION_DEPTH {
            return Err(past_limit(format!("entities nest more than {} deep", limits::EXPRESSION_DEPTH)));
        }
        self.spent += bytes as u64 + Self::TOLL;
        if self.spent > Self::ALLOWANCE + Self::GROWTH * self.earned_by {
            let outermost = self.open.first().map_or(name, String::as_str);
            return Err(past_limit(format!("entities expand to too much text, at `{outermost}`")));
        }
        self.open.push(name.to_owned());
        Ok(())
    }

    pub fn leave(&mut self) {
        self.open.pop();
    }

    pub fn is_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// Appends an attribute's value to `value`, with references replaced and white space as spaces.
    pub fn attribute(
        &mut self,
        raw: &str,
        entities: &Entities,
        value: &mut String,
    ) -> Result<(), Diagnostic> {
        let mut rest = raw;
        while let Some(at) = rest.find(['&', '<', '\t', '\n', '\r']) {
            value.push_str(&rest[..at]);
            let (mark, after) = rest[at..].split_at(1);
            rest = after;
            match mark {
                "<" => return Err(ill_formed("an attribute's value holds `<`", "write it as `&lt;`")),
                "&" => rest = self.reference(rest, entities, value)?,
                "\r" if rest.starts_with('\n') => {}
                _ => value.push(' '),
            }
        }
        value.push_str(rest);
        Ok(())
    }

    fn reference<'a>(
        &mut self,
        text: &'a str,
        entities: &Entities,
        value: &mut String,
    ) -> Result<&'a str, Diagnostic> {
        let (reference, rest) = Reference::split(text)?;
        match reference {
            Reference::Number(c) | Reference::Predefined(c) => value.push(c),
            Reference::Entity(name) => {
                let Entity::Internal(text) = entities.get(name).ok_or_else(|| undeclared(name))? else {
                    let message = format!("an attribute's value refers to the external entity `{name}`");
                    return Err(ill_formed(message, "declare the entity with its text"));
                };
                if value.len() + text.len() > limits::VALUE_BYTES {
                    return Err(past_limit(format!("the entity `{name}` makes an attribute too long")));
                }
                self.enter(name, text.len())?;
                self.attribute(text, entities, value)?;
                self.leave();
            }
        }
        Ok(rest)
    }
}

pub fn undeclared(name: &str) -> Diagnostic {
    let remedy = "declare it before its first use, or write the text itself";
    Diagnostic::error("entity-undeclared", format!("the entity `{name}` is not declared"), remedy)
}
