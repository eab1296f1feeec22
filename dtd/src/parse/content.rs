//! Element declarations and their content models.

use galley_model::{Diagnostic, limits};

use super::Parser;
use crate::automaton::{Automaton, Particle, TooLarge};
use crate::past_limit;
use crate::schema::{Content, ElementId};

impl From<TooLarge> for Diagnostic {
    fn from(_: TooLarge) -> Self {
        past_limit("the content models are too large")
    }
}

impl Parser<'_> {
    pub(super) fn element(&mut self) -> Result<(), Diagnostic> {
        let name = self.scan.name()?;
        self.scan.required_space()?;
        let content = self.content()?;
        if let Content::Mixed(model) | Content::Children(model) = &content
            && let Some(child) = model.ambiguity()
        {
            let child = &self.dtd.element(child).name;
            let message = format!("in the content model of <{name}>, one <{child}> could match two places");
            self.invalid(message, "name it once at that point: write (a, (b | c)) for ((a, b) | (a, c))");
        }
        let id = self.dtd.intern(&name);
        if self.dtd.element_mut(id).content.replace(content).is_some() {
            self.invalid(format!("<{name}> is declared twice"), "remove one declaration");
        }
        Ok(())
    }

    fn content(&mut self) -> Result<Content, Diagnostic> {
        if self.scan.eat("EMPTY") {
            return Ok(Content::Empty);
        }
        if self.scan.eat("ANY") {
            return Ok(Content::Any);
        }
        if !self.scan.eat("(") {
            return Err(self.scan.expected("`EMPTY`, `ANY` or `(`"));
        }
        self.scan.space()?;
        if self.scan.eat("#PCDATA") {
            return self.mixed();
        }
        let model = self.group(1)?;
        Ok(Content::Children(self.models.finish(model)))
    }

    fn mixed(&mut self) -> Result<Content, Diagnostic> {
        let mut children = Vec::new();
        self.scan.space()?;
        while self.scan.eat("|") {
            self.scan.space()?;
            children.push(self.child()?);
            self.scan.space()?;
        }
        if !self.scan.eat(")*") {
            self.scan.expect(if children.is_empty() { ")" } else { ")*" })?;
        }
        Ok(Content::Mixed(Automaton::any_of(&children)))
    }

    /// A sequence or a choice, from just after its opening parenthesis.
    fn group(&mut self, depth: usize) -> Result<Particle, Diagnostic> {
        if depth > limits::EXPRESSION_DEPTH {
            return Err(past_limit(format!(
                "a content model nests more than {} deep",
                limits::EXPRESSION_DEPTH
            )));
        }
        let mut group = self.particle(depth)?;
        let is_choice = self.scan.rest().starts_with('|');
        let separator = if is_choice { "|" } else { "," };
        while self.scan.eat(separator) {
            let next = self.particle(depth)?;
            group = if is_choice { group.or(next) } else { self.models.sequence(group, next)? };
        }
        if !self.scan.eat(")") {
            return Err(self.scan.expected(&format!("`{separator}` or `)`")));
        }
        self.repetition(group)
    }

    fn particle(&mut self, depth: usize) -> Result<Particle, Diagnostic> {
        self.scan.space()?;
        let particle = if self.scan.eat("(") {
            self.group(depth + 1)?
        } else {
            let child = self.child()?;
            let name = self.models.name(child);
            self.repetition(name)?
        };
        self.scan.space()?;
        Ok(particle)
    }

    fn repetition(&mut self, particle: Particle) -> Result<Particle, Diagnostic> {
        Ok(match ["?", "*", "+"].into_iter().find(|sign| self.scan.eat(sign)) {
            Some("?") => particle.optional(),
            Some("*") => self.models.repeat(particle)?.optional(),
            Some(_) => self.models.repeat(particle)?,
            None => particle,
        })
    }

    fn child(&mut self) -> Result<ElementId, Diagnostic> {
        let id = self.dtd.intern(&self.scan.name()?);
        self.dtd.element_mut(id).is_child = true;
        Ok(id)
    }
}
