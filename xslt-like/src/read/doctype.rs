//! Takes from a DTD what changes the tree: entities, default attributes and attribute types.
//! Validation is the dtd crate's job.

use std::rc::Rc;

use galley_model::{Diagnostic, Place, Text};
use rustc_hash::FxHashMap;

use super::entities::{Entities, Entity, character, take_reference};
use super::{locate, malformed, past_limit};
use crate::limits::ATTRIBUTES;
use crate::name::{is_blank, is_space};
use crate::resolve::join;
use crate::tree::Extras;

#[derive(Clone, Copy, PartialEq)]
pub enum AttributeType {
    Text,
    Id,
    Tokens,
}

pub struct AttributeRule {
    pub name: Text,
    pub kind: AttributeType,
    pub default: Option<String>,
}

/// The declared attributes of each element.
pub type AttributeRules = FxHashMap<Text, Vec<AttributeRule>>;

impl AttributeRule {
    /// Most declarations are of plain text without a default, and need not be applied to each element.
    pub fn has_effect(&self) -> bool {
        self.kind != AttributeType::Text || self.default.is_some()
    }
}

pub struct DoctypeReader<'d, 'r> {
    pub entities: &'d mut Entities<'r>,
    pub rules: &'d mut AttributeRules,
    pub extras: &'d mut Extras,
}

impl DoctypeReader<'_, '_> {
    /// Reads what stands between `<!DOCTYPE` and its `>` in the file `uri`.
    pub fn read(&mut self, doctype: &str, uri: &str) -> Result<(), Diagnostic> {
        let (head, subset) = doctype.split_at(find_unquoted(doctype, b"[").unwrap_or(doctype.len()));
        if let Some(subset) = subset.strip_prefix('[') {
            let subset = subset.trim_end_matches(is_space).strip_suffix(']');
            self.declarations(
                &mut subset.ok_or_else(|| malformed("the internal DTD subset has no `]`"))?,
                uri,
            )?;
        }
        match tokens(head)?.as_slice() {
            [_] => Ok(()),
            [_, "SYSTEM", system] | [_, "PUBLIC", _, system] => {
                let dtd = join(uri, unquote(system)?).into();
                self.optional_file(&dtd, uri)?.map_or(Ok(()), |text| self.file(&text, &dtd))
            }
            _ => Err(malformed("the document type declaration is malformed")),
        }
    }

    /// XML lets a processor that does not validate do without external declarations, but not in silence here.
    fn optional_file(&mut self, uri: &Rc<str>, referrer: &str) -> Result<Option<Rc<str>>, Diagnostic> {
        self.entities.file(uri).map(|text| text.map(Some)).unwrap_or_else(|error| {
            let warning = Diagnostic::warning(
                "xml-dtd-unread",
                format!(
                    "cannot read the DTD `{uri}`, so its default attributes and ids are missing: {error}"
                ),
                "keep a copy of the DTD beside the document, and name it by its path",
            );
            self.extras.warnings.push(warning.at(Place::file(referrer)));
            self.entities.unread = Some(uri.to_string());
            self.entities.spend(4096).map(|()| None)
        })
    }

    fn file(&mut self, text: &str, uri: &str) -> Result<(), Diagnostic> {
        let mut rest = text;
        self.declarations(&mut rest, uri)
            .map_err(|problem| locate(problem, uri, text, text.len() - rest.len()))
    }

    /// Consumes `rest`. On failure it is left at the declaration at fault.
    fn declarations(&mut self, rest: &mut &str, uri: &str) -> Result<(), Diagnostic> {
        let mut open_sections = 0_usize;
        while !is_blank(rest) {
            *rest = rest.trim_start_matches(is_space);
            *rest = if let Some(comment) = rest.strip_prefix("<!--") {
                split_at_mark(comment, "-->")?.1
            } else if let Some(instruction) = rest.strip_prefix("<?") {
                split_at_mark(instruction, "?>")?.1
            } else if let Some(section) = rest.strip_prefix("<![") {
                self.section(section, &mut open_sections)?
            } else if let Some(after) = rest.strip_prefix("]]>").filter(|_| open_sections > 0) {
                open_sections -= 1;
                after
            } else if let Some(body) = rest.strip_prefix("<!") {
                let end = find_unquoted(body, b">").ok_or_else(|| malformed("a declaration has no `>`"))?;
                self.declaration(&body[..end], uri)?;
                &body[end + 1..]
            } else if let Some(mut after) = rest.strip_prefix('%') {
                self.include(&format!("%{}", take_reference(&mut after)?), uri)?;
                after
            } else {
                return Err(malformed("the DTD holds text that is not a declaration"));
            };
        }
        if open_sections == 0 { Ok(()) } else { Err(malformed("a conditional section has no `]]>`")) }
    }

    /// Enters or skips a conditional section, and returns what is to be read next.
    fn section<'t>(&mut self, section: &'t str, open: &mut usize) -> Result<&'t str, Diagnostic> {
        let (keyword, mut rest) = split_at_mark(section, "[")?;
        match self.with_parameters(keyword)?.trim_matches(is_space) {
            "INCLUDE" => *open += 1,
            "IGNORE" => {
                let mut depth = 1;
                while depth > 0 {
                    let (skipped, after) = split_at_mark(rest, "]]>")?;
                    depth = depth + skipped.matches("<![").count() - 1;
                    rest = after;
                }
            }
            _ => return Err(malformed("a conditional section is neither INCLUDE nor IGNORE")),
        }
        Ok(rest)
    }

    fn include(&mut self, name: &str, uri: &str) -> Result<(), Diagnostic> {
        if let Some(Entity::External(file)) = self.entities.get(name).cloned()
            && self.optional_file(&file, uri)?.is_none()
        {
            return Ok(());
        }
        let replacement = self.entities.enter(name)?;
        match &replacement.uri {
            Some(file) => self.file(&replacement.text, file)?,
            None => self.declarations(&mut &*replacement.text, uri)?,
        }
        self.entities.leave();
        Ok(())
    }

    /// `text` with the parameter entities outside its literals expanded.
    fn with_parameters(&mut self, mut text: &str) -> Result<String, Diagnostic> {
        let mut expanded = String::new();
        while let Some(at) = find_unquoted(text, b"%") {
            expanded.push_str(&text[..at]);
            text = &text[at + 1..];
            if text.starts_with(is_space) {
                expanded.push('%');
            } else {
                let replacement = self.entities.enter(&format!("%{}", take_reference(&mut text)?))?;
                expanded.extend([" ", &self.with_parameters(&replacement.text)?, " "]);
                self.entities.leave();
            }
        }
        Ok(expanded + text)
    }

    fn declaration(&mut self, body: &str, uri: &str) -> Result<(), Diagnostic> {
        let body = self.with_parameters(body)?;
        if body.starts_with("ELEMENT") || body.starts_with("NOTATION") {
            return Ok(());
        }
        match tokens(&body)?.as_slice() {
            ["ENTITY", "%", name, definition @ ..] => self.entity(&format!("%{name}"), definition, uri),
            ["ENTITY", name, definition @ ..] => self.entity(name, definition, uri),
            ["ATTLIST", element, definitions @ ..] => self.attributes(element, definitions),
            _ => Err(malformed("the DTD holds an unknown kind of declaration")),
        }
    }

    fn entity(&mut self, name: &str, definition: &[&str], uri: &str) -> Result<(), Diagnostic> {
        match definition {
            [literal] => {
                let value = self.entity_value(unquote(literal)?)?;
                self.entities.declare(name, Entity::Internal(value.into()));
            }
            ["SYSTEM", system] | ["PUBLIC", _, system] => {
                self.entities.declare(name, Entity::External(join(uri, unquote(system)?).into()));
            }
            ["SYSTEM", system, "NDATA", _] | ["PUBLIC", _, system, "NDATA", _] => {
                self.extras.unparsed_entities.entry(name.into()).or_insert(join(uri, unquote(system)?));
            }
            _ => return Err(malformed(format!("the declaration of the entity `{name}` is malformed"))),
        }
        Ok(())
    }

    /// Character references and parameter entities are expanded now, general entities where they are used.
    fn entity_value(&mut self, mut rest: &str) -> Result<String, Diagnostic> {
        let mut value = String::new();
        while let Some(at) = rest.find(['&', '%']) {
            value.push_str(&rest[..at]);
            let is_parameter = rest[at..].starts_with('%');
            rest = &rest[at + 1..];
            let name = take_reference(&mut rest)?;
            if is_parameter {
                let replacement = self.entities.enter(&format!("%{name}"))?;
                value.push_str(&self.entity_value(&replacement.text)?);
                self.entities.leave();
            } else if name.starts_with('#') {
                value.extend(character(name)?);
            } else {
                value.extend(["&", name, ";"]);
            }
        }
        Ok(value + rest)
    }

    fn attributes(&mut self, element: &str, mut definitions: &[&str]) -> Result<(), Diagnostic> {
        let broken = || malformed(format!("the attribute list of `{element}` is malformed"));
        while !definitions.is_empty() {
            let ([name, kind @ "NOTATION", _, rest @ ..] | [name, kind, rest @ ..]) = definitions else {
                return Err(broken());
            };
            let (default, rest) = match rest {
                ["#REQUIRED" | "#IMPLIED", rest @ ..] => (None, rest),
                ["#FIXED", literal, rest @ ..] | [literal, rest @ ..] => {
                    (Some(self.entities.attribute_value(unquote(literal)?)?.into_owned()), rest)
                }
                [] => return Err(broken()),
            };
            let kind = match *kind {
                "CDATA" => AttributeType::Text,
                "ID" => AttributeType::Id,
                _ => AttributeType::Tokens,
            };
            let rules = self.rules.entry(element.into()).or_default();
            if rules.iter().all(|rule| rule.name != *name) {
                rules.push(AttributeRule { name: (*name).into(), kind, default });
            }
            if rules.len() > ATTRIBUTES {
                return Err(past_limit(format!(
                    "the DTD gives `{element}` more than {ATTRIBUTES} attributes"
                )));
            }
            definitions = rest;
        }
        Ok(())
    }
}

fn split_at_mark<'t>(text: &'t str, mark: &str) -> Result<(&'t str, &'t str), Diagnostic> {
    text.split_once(mark).ok_or_else(|| malformed(format!("the DTD lacks a `{mark}`")))
}

fn find_unquoted(text: &str, wanted: &[u8]) -> Option<usize> {
    let mut quote = None;
    text.bytes().position(|byte| {
        match quote {
            Some(open) if open == byte => quote = None,
            None if matches!(byte, b'"' | b'\'') => quote = Some(byte),
            None => return wanted.contains(&byte),
            Some(_) => {}
        }
        false
    })
}

/// Words, literals with their quotes, and lists with their parentheses.
fn tokens(text: &str) -> Result<Vec<&str>, Diagnostic> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_matches(is_space);
    while let Some(first) = rest.chars().next() {
        let end = match first {
            '"' | '\'' => rest[1..].find(first).map(|at| at + 2),
            '(' => rest.find(')').map(|at| at + 1),
            _ => rest.find(|c| is_space(c) || matches!(c, '"' | '\'' | '(')).or(Some(rest.len())),
        };
        let (token, after) =
            rest.split_at(end.ok_or_else(|| malformed(format!("a `{first}` is not closed")))?);
        tokens.push(token);
        rest = after.trim_start_matches(is_space);
    }
    Ok(tokens)
}

fn unquote(token: &str) -> Result<&str, Diagnostic> {
    let inner = token.strip_prefix(['"', '\'']).and_then(|rest| rest.strip_suffix(['"', '\'']));
    inner.ok_or_else(|| malformed(format!("the DTD has `{token}` where a quoted value belongs")))
}
