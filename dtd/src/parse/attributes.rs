//! Attribute-list declarations.

use galley_model::Diagnostic;

use super::Parser;
use crate::schema::{Attribute, ElementId, Kind, Presence, Token};
use crate::{MOST_ATTRIBUTES, past_limit, syntax};

impl Parser<'_> {
    pub(super) fn attribute_list(&mut self) -> Result<(), Diagnostic> {
        let element = self.dtd.intern(&self.scan.name()?);
        while self.scan.space()? && !self.scan.rest().starts_with('>') {
            let name = self.scan.name()?.into();
            self.scan.required_space()?;
            let kind = self.kind()?;
            self.scan.required_space()?;
            let presence = self.presence(&kind)?;
            self.declare(element, Attribute { name, kind, presence })?;
        }
        Ok(())
    }

    fn kind(&mut self) -> Result<Kind, Diagnostic> {
        if self.scan.eat("NOTATION") {
            self.scan.required_space()?;
            return self.choice();
        }
        let kind = match syntax::leading_token(self.scan.rest()) {
            "" => return self.choice(),
            "CDATA" => Kind::Text,
            "ID" => Kind::Id,
            "IDREF" => Kind::One(Token::IdRef),
            "IDREFS" => Kind::Several(Token::IdRef),
            "ENTITY" => Kind::One(Token::Entity),
            "ENTITIES" => Kind::Several(Token::Entity),
            "NMTOKEN" => Kind::One(Token::Plain),
            "NMTOKENS" => Kind::Several(Token::Plain),
            _ => return Err(self.scan.expected("an attribute type such as `CDATA`")),
        };
        self.scan.name().map(|_| kind)
    }

    fn choice(&mut self) -> Result<Kind, Diagnostic> {
        let mut values = rustc_hash::FxHashSet::default();
        self.scan.expect("(")?;
        while values.is_empty() || self.scan.eat("|") {
            self.scan.space()?;
            values.insert(self.scan.token()?);
            self.scan.space()?;
        }
        self.scan.expect(")")?;
        Ok(Kind::Choice(values))
    }

    fn presence(&mut self, kind: &Kind) -> Result<Presence, Diagnostic> {
        if self.scan.eat("#REQUIRED") {
            Ok(Presence::Required)
        } else if self.scan.eat("#IMPLIED") {
            Ok(Presence::Implied)
        } else if self.scan.eat("#FIXED") {
            self.scan.required_space()?;
            self.default_value(kind).map(Presence::Fixed)
        } else if self.scan.at_quote() {
            self.default_value(kind).map(Presence::Default)
        } else {
            Err(self.scan.expected("`#REQUIRED`, `#IMPLIED`, `#FIXED` or a default in quotes"))
        }
    }

    fn default_value(&mut self, kind: &Kind) -> Result<String, Diagnostic> {
        let (raw, mut value) = (self.scan.literal()?, String::new());
        self.scan.expansion.attribute(&raw, &self.dtd.entities, &mut value)?;
        Ok(if *kind == Kind::Text { value } else { syntax::collapse(&value) })
    }

    /// The first declaration of an attribute holds.
    fn declare(&mut self, id: ElementId, attribute: Attribute) -> Result<(), Diagnostic> {
        let element = self.dtd.element(id);
        if element.attribute(&attribute.name).is_some() {
            return Ok(());
        }
        if element.attributes.len() >= MOST_ATTRIBUTES {
            return Err(past_limit(format!("<{}> has more than {MOST_ATTRIBUTES} attributes", element.name)));
        }
        let is_id = |attribute: &Attribute| attribute.kind == Kind::Id;
        let fault = match attribute.default() {
            Some(_) if is_id(&attribute) => Some("is an ID, and so cannot have a default"),
            Some(value) if !attribute.kind.allows(value) => {
                Some("has a default that its type does not allow")
            }
            _ if is_id(&attribute) && element.attributes.iter().any(is_id) => Some("is its second ID"),
            _ => None,
        };
        if let Some(fault) = fault {
            let message = format!("`{}` of <{}> {fault}", attribute.name, element.name);
            self.invalid(message, "change the attribute's type or its default");
        }
        self.dtd.element_mut(id).add(attribute);
        Ok(())
    }
}
