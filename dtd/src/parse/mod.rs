//! Reads a DTD. A syntax error ends the reading; other faults are collected.

mod attributes;
mod content;
mod scan;

use galley_model::{Diagnostic, Diagnostics, Place};

use crate::automaton::Builder;
use crate::entities::Entity;
use crate::schema::Dtd;
use crate::{Load, MOST_REPORTS, syntax};
use scan::{Origin, Scanner, bad_syntax};

impl Dtd {
    /// Reads the text of the DTD file `system_id`. `dtds` gives the files that it refers to.
    pub fn parse(
        text: &str,
        system_id: &str,
        dtds: &dyn Fn(&str) -> std::io::Result<Vec<u8>>,
    ) -> Result<Self, Diagnostics> {
        let mut parser = Parser::new(Scanner::new(text, Origin::File(system_id.into()), dtds));
        let outcome = parser.external_subset();
        parser.finish(outcome).map(|((), dtd)| dtd)
    }
}

/// Reads a whole `<!DOCTYPE …>`, which starts at `place`, into the root element's name and the DTD.
pub fn doctype(text: &str, place: Place, load: Load) -> Result<(String, Dtd), Diagnostics> {
    let mut parser = Parser::new(Scanner::new(text, Origin::Document(place), load));
    let outcome = parser.doctype();
    parser.finish(outcome)
}

struct Parser<'a> {
    scan: Scanner<'a>,
    dtd: Dtd,
    models: Builder,
    problems: Diagnostics,
}

impl<'a> Parser<'a> {
    fn new(scan: Scanner<'a>) -> Self {
        Self { scan, dtd: Dtd::default(), models: Builder::default(), problems: Diagnostics::default() }
    }

    fn finish<T>(mut self, outcome: Result<T, Diagnostic>) -> Result<(T, Dtd), Diagnostics> {
        match outcome {
            Ok(value) => self.problems.or((value, self.dtd)),
            Err(problem) => {
                self.problems.push(self.scan.locate(problem));
                Err(self.problems)
            }
        }
    }

    /// Reports a declaration that is well written but not allowed.
    fn invalid(&mut self, message: String, remedy: &str) {
        if self.problems.len() <= MOST_REPORTS {
            self.problems.push(self.scan.locate(Diagnostic::error("dtd-invalid", message, remedy)));
        }
    }

    /// The internal subset comes first, so that its declarations win.
    fn doctype(&mut self) -> Result<String, Diagnostic> {
        self.scan.expect("<!DOCTYPE")?;
        self.scan.required_space()?;
        let root = self.scan.name()?;
        let external = if self.scan.space()? && syntax::starts_name(self.scan.rest()) {
            Some(self.system_id()?)
        } else {
            None
        };
        self.scan.space()?;
        if self.scan.eat("[") {
            self.declarations()?;
            self.scan.expect("]")?;
            self.scan.space()?;
        }
        if !self.scan.in_document() || self.scan.rest() != ">" {
            return Err(self.scan.expected("the `>` that ends the DOCTYPE"));
        }
        if let Some(id) = external {
            self.scan.open_subset(id)?;
            self.external_subset()?;
        }
        Ok(root)
    }

    fn external_subset(&mut self) -> Result<(), Diagnostic> {
        self.declarations()?;
        if self.scan.rest().is_empty() { Ok(()) } else { Err(self.scan.expected("a declaration")) }
    }

    /// Reads up to the first thing that is not a declaration.
    fn declarations(&mut self) -> Result<(), Diagnostic> {
        let mut open_sections = 0_usize;
        loop {
            self.scan.separator()?;
            if !self.scan.in_document() && self.scan.eat("<![") {
                open_sections += usize::from(self.conditional_section()?);
            } else if self.scan.rest().starts_with('<') {
                self.declaration()?;
            } else if open_sections > 0 {
                self.scan.expect("]]>")?;
                open_sections -= 1;
            } else {
                return Ok(());
            }
        }
    }

    /// Opens an included section, or passes a whole ignored one. True if it is included.
    fn conditional_section(&mut self) -> Result<bool, Diagnostic> {
        self.scan.space()?;
        let included = self.scan.eat("INCLUDE");
        if !included && !self.scan.eat("IGNORE") {
            return Err(self.scan.expected("`INCLUDE` or `IGNORE`"));
        }
        self.scan.space()?;
        self.scan.expect("[")?;
        let mut ignored = usize::from(!included);
        while ignored > 0 {
            ignored += self.scan.until("]]>")?.matches("<![").count();
            ignored -= 1;
        }
        Ok(included)
    }

    fn declaration(&mut self) -> Result<(), Diagnostic> {
        if self.scan.eat("<!--") {
            self.scan.until("--")?;
            return if self.scan.eat(">") { Ok(()) } else { Err(bad_syntax("a comment cannot hold `--`")) };
        }
        if self.scan.eat("<?") {
            return self.scan.name().and_then(|_| self.scan.until("?>")).map(drop);
        }
        let depth = self.scan.depth();
        self.scan.expect("<!")?;
        let read = match syntax::leading_token(self.scan.rest()) {
            "ELEMENT" => Self::element,
            "ATTLIST" => Self::attribute_list,
            "ENTITY" => Self::entity,
            "NOTATION" => Self::notation,
            _ => return Err(self.scan.expected("`ELEMENT`, `ATTLIST`, `ENTITY` or `NOTATION`")),
        };
        self.scan.name()?;
        self.scan.required_space()?;
        read(self)?;
        self.scan.space()?;
        self.scan.expect(">")?;
        if self.scan.depth() != depth {
            return Err(bad_syntax("this declaration starts and ends in different entities"));
        }
        Ok(())
    }

    /// The first declaration of a name holds, which is how one DTD customizes another.
    fn entity(&mut self) -> Result<(), Diagnostic> {
        let is_parameter = self.scan.eat("%");
        if is_parameter {
            self.scan.required_space()?;
        }
        let name = self.scan.name()?;
        self.scan.required_space()?;
        let mut entity = if self.scan.at_quote() {
            Entity::Internal(self.scan.entity_value()?.into())
        } else {
            Entity::External(self.system_id()?)
        };
        let may_be_data = !is_parameter && matches!(entity, Entity::External(_));
        if may_be_data && self.scan.space()? && self.scan.eat("NDATA") {
            self.scan.required_space()?;
            self.scan.name()?;
            entity = Entity::Unparsed;
        }
        let entities = if is_parameter { &mut self.scan.parameters } else { &mut self.dtd.entities };
        entities.entry(name).or_insert(entity);
        Ok(())
    }

    fn notation(&mut self) -> Result<(), Diagnostic> {
        self.scan.name()?;
        self.scan.required_space()?;
        self.external_id().map(drop)
    }

    fn system_id(&mut self) -> Result<String, Diagnostic> {
        let id = self.external_id()?.ok_or_else(|| self.scan.expected("a file name in quotes"))?;
        Ok(self.scan.resolve(&id))
    }

    /// The system id, which only a notation may lack. Public ids are not looked up.
    fn external_id(&mut self) -> Result<Option<String>, Diagnostic> {
        if self.scan.eat("PUBLIC") {
            self.scan.required_space()?;
            self.scan.literal()?;
        } else if !self.scan.eat("SYSTEM") {
            return Err(self.scan.expected("`SYSTEM` or `PUBLIC`"));
        }
        (self.scan.space()? && self.scan.at_quote()).then(|| self.scan.literal()).transpose()
    }
}
