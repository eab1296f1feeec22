//! The tokens of a DTD, read through a stack of files and parameter entities.

use std::sync::Arc;

use galley_model::{Diagnostic, Place};

use crate::Load;
use crate::entities::{self, Entities, Entity, Expansion};
use crate::syntax::{self, Reference};

/// Where a text comes from.
pub enum Origin {
    /// The DOCTYPE, which starts at this place of the document.
    Document(Place),
    File(String),
    Entity,
}

struct Input {
    text: Arc<str>,
    at: usize,
    origin: Origin,
}

pub struct Scanner<'a> {
    /// What is being read, and beneath it the texts that referred to it.
    input: Input,
    suspended: Vec<Input>,
    /// Inputs that must end by themselves, not run on into the one beneath.
    floor: usize,
    pub parameters: Entities,
    pub expansion: Expansion,
    load: Load<'a>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &str, origin: Origin, load: Load<'a>) -> Self {
        let input = Input { text: text.into(), at: 0, origin };
        let (parameters, expansion) = Default::default();
        Self { input, suspended: Vec::new(), floor: 0, parameters, expansion, load }
    }

    pub fn rest(&self) -> &str {
        &self.input.text[self.input.at..]
    }

    pub fn advance(&mut self, bytes: usize) {
        self.input.at += bytes;
    }

    pub fn depth(&self) -> usize {
        self.suspended.len()
    }

    /// Whether this is the document's own DOCTYPE, where the rules are stricter.
    pub fn in_document(&self) -> bool {
        matches!(self.input.origin, Origin::Document(_))
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let found = self.rest().starts_with(word);
        self.advance(if found { word.len() } else { 0 });
        found
    }

    pub fn expect(&mut self, word: &str) -> Result<(), Diagnostic> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match (syntax::leading_token(self.rest()), self.rest().chars().next()) {
            (_, None) => "the end".into(),
            ("", Some(c)) if syntax::is_space(c) => "a space".into(),
            ("", Some(c)) => format!("`{c}`"),
            (word, _) => format!("`{word:.40}`"),
        };
        bad_syntax(format!("expected {what}, found {found}"))
    }

    /// Passes white space between declarations, where a parameter entity may always stand.
    pub fn separator(&mut self) -> Result<bool, Diagnostic> {
        self.pass_space(true)
    }

    /// Passes white space inside a declaration, and tells whether there was any.
    pub fn space(&mut self) -> Result<bool, Diagnostic> {
        self.pass_space(false)
    }

    pub fn required_space(&mut self) -> Result<(), Diagnostic> {
        if self.space()? { Ok(()) } else { Err(self.expected("a space")) }
    }

    /// The start and the end of a parameter entity count as white space.
    fn pass_space(&mut self, between_declarations: bool) -> Result<bool, Diagnostic> {
        let mut passed = false;
        loop {
            let spaces = syntax::leading_space(self.rest());
            self.advance(spaces);
            if self.rest().strip_prefix('%').is_some_and(syntax::starts_name) {
                self.open_parameter(between_declarations)?;
            } else if !(self.rest().is_empty() && self.close()) {
                return Ok(passed || spaces > 0);
            }
            passed = true;
        }
    }

    fn open_parameter(&mut self, between_declarations: bool) -> Result<(), Diagnostic> {
        if self.in_document() && !between_declarations {
            return Err(bad_syntax("in a DOCTYPE, a parameter entity can only stand between declarations"));
        }
        self.expect("%")?;
        let name = self.name()?;
        self.expect(";")?;
        match self.parameters.get(&name).cloned() {
            Some(Entity::Internal(text)) => self.open(&name, Input { text, at: 0, origin: Origin::Entity }),
            Some(Entity::External(id)) => self.open_file(&name, id),
            _ => Err(entities::undeclared(&format!("%{name}"))),
        }
    }

    fn open_file(&mut self, name: &str, id: String) -> Result<(), Diagnostic> {
        let (text, at) = entities::fetch(&id, self.load)?;
        self.open(name, Input { text, at, origin: Origin::File(id) })
    }

    /// Goes on in the external subset, which is the last thing read.
    pub fn open_subset(&mut self, id: String) -> Result<(), Diagnostic> {
        self.open_file("", id)?;
        self.floor = self.depth();
        Ok(())
    }

    fn open(&mut self, name: &str, input: Input) -> Result<(), Diagnostic> {
        self.expansion.enter(name, input.text.len())?;
        self.suspended.push(std::mem::replace(&mut self.input, input));
        Ok(())
    }

    /// Returns to the text that referred to this one, if there is one.
    fn close(&mut self) -> bool {
        let floor = self.floor;
        let outer = if self.depth() > floor { self.suspended.pop() } else { None };
        let Some(outer) = outer else { return false };
        self.input = outer;
        self.expansion.leave();
        true
    }

    pub fn name(&mut self) -> Result<String, Diagnostic> {
        if syntax::starts_name(self.rest()) { self.token() } else { Err(self.expected("a name")) }
    }

    pub fn token(&mut self) -> Result<String, Diagnostic> {
        let token = syntax::leading_token(self.rest()).to_owned();
        self.advance(token.len());
        if token.is_empty() { Err(self.expected("a name")) } else { Ok(token) }
    }

    pub fn at_quote(&self) -> bool {
        self.rest().starts_with(['"', '\''])
    }

    fn quote(&mut self) -> Result<&'static str, Diagnostic> {
        ["\"", "'"].into_iter().find(|quote| self.eat(quote)).ok_or_else(|| self.expected("text in quotes"))
    }

    /// Text in quotes, as written.
    pub fn literal(&mut self) -> Result<String, Diagnostic> {
        let quote = self.quote()?;
        self.until(quote)
    }

    /// The text up to `end`, which is passed too.
    pub fn until(&mut self, end: &str) -> Result<String, Diagnostic> {
        let text = self.rest().split_once(end).map(|(text, _)| text.to_owned());
        let text = text.ok_or_else(|| bad_syntax(format!("no `{end}` closes what starts here")))?;
        self.advance(text.len() + end.len());
        Ok(text)
    }

    /// An entity's text in quotes, with parameter entities and character references replaced.
    pub fn entity_value(&mut self) -> Result<String, Diagnostic> {
        let (quote, depth) = (self.quote()?, self.depth());
        let mut value = String::new();
        loop {
            let plain = self.rest().find(['%', '&', '"', '\'']).unwrap_or(self.rest().len());
            value.push_str(&self.rest()[..plain]);
            self.advance(plain);
            match self.rest().chars().next() {
                _ if self.depth() == depth && self.eat(quote) => return Ok(value),
                Some('%') => self.open_parameter(false)?,
                Some('&') => self.reference(&mut value)?,
                Some(other_quote) => {
                    value.push(other_quote);
                    self.advance(1);
                }
                None if self.depth() > depth && self.close() => {}
                None => return Err(self.expected(&format!("a closing `{quote}`"))),
            }
        }
    }

    /// General entities stay as they are until the entity is used.
    fn reference(&mut self, value: &mut String) -> Result<(), Diagnostic> {
        let (reference, after) = Reference::split(&self.rest()[1..])?;
        let length = self.rest().len() - after.len();
        match reference {
            Reference::Number(c) => value.push(c),
            Reference::Predefined(_) | Reference::Entity(_) => value.push_str(&self.rest()[..length]),
        }
        self.advance(length);
        Ok(())
    }

    /// The innermost input that has lines of its own.
    fn file(&self) -> &Input {
        let mut inputs = std::iter::once(&self.input).chain(self.suspended.iter().rev());
        inputs.find(|input| !matches!(input.origin, Origin::Entity)).unwrap_or(&self.input)
    }

    /// A system id that was just read, as the document sees it.
    pub fn resolve(&self, id: &str) -> String {
        match &self.file().origin {
            Origin::File(parent) => entities::join(parent, id),
            Origin::Document(_) | Origin::Entity => entities::join("", id),
        }
    }

    /// Places a problem where reading has got to.
    pub fn locate(&self, problem: Diagnostic) -> Diagnostic {
        let Input { text, at, origin } = self.file();
        let mut problem = problem.at_span("", text, *at..*at);
        let place = &mut problem.place;
        match origin {
            Origin::Document(start) => {
                let shift = |own: Option<u32>, start: Option<u32>| Some(own?.saturating_add(start? - 1));
                if place.line == Some(1) {
                    place.column = shift(place.column, start.column);
                }
                place.line = shift(place.line, start.line);
                place.file.clone_from(&start.file);
            }
            Origin::File(id) => place.file = Some(id.clone()),
            Origin::Entity => {}
        }
        problem
    }
}

pub fn bad_syntax(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("dtd-syntax", message, "correct the declaration")
}
