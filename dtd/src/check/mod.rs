//! Checks a document in one pass. A fault of syntax ends the pass; other faults are collected.

mod attributes;
mod content;
mod prolog;
mod report;
mod source;
mod tables;
mod tag;

use std::io::Read;

use galley_model::{Diagnostic, Diagnostics, limits};
use quick_xml::events::{BytesStart, Event};

use crate::entities::{self, Entity, Expansion};
use crate::schema::Dtd;
use crate::syntax::{self, Reference};
use crate::{Load, Undeclared, ill_formed, past_limit};
use attributes::Attributes;
use content::{Filler, Frame, Open};
use report::Document;
use tables::Tables;
use tag::Tag;

pub fn document<'a>(
    text: Box<dyn Read + 'a>,
    shown_as: &'a str,
    load: Load,
    undeclared: Undeclared,
) -> Diagnostics {
    let mut document = Document::new(text, shown_as);
    if let Err(problem) = check(&mut document, load, undeclared) {
        document.report(problem);
    }
    document.into_problems()
}

fn check(document: &mut Document, load: Load, undeclared: Undeclared) -> Result<(), Diagnostic> {
    let Some((dtd, root)) = prolog::read(document, load, undeclared)? else { return Ok(()) };
    Checker::new(&dtd, document, load).read(&root)
}

struct Checker<'d, 'a> {
    dtd: &'d Dtd,
    /// False when there is no DTD to hold the elements against.
    validates: bool,
    document: &'d mut Document<'a>,
    load: Load<'d>,
    open: Vec<Frame<'d>>,
    attributes: Attributes<'d>,
    tables: Tables,
    expansion: Expansion,
}

impl<'d, 'a> Checker<'d, 'a> {
    fn new(dtd: &'d Dtd, document: &'d mut Document<'a>, load: Load<'d>) -> Self {
        Self {
            dtd,
            validates: dtd.declared_names().next().is_some(),
            document,
            load,
            open: Vec::new(),
            attributes: Attributes::new(&dtd.entities),
            tables: Tables::default(),
            expansion: Expansion::default(),
        }
    }

    fn read(mut self, root: &Event) -> Result<(), Diagnostic> {
        let mut buffer = Vec::new();
        self.event(root)?;
        while !self.open.is_empty() {
            if self.document.is_full() {
                return Ok(());
            }
            let event = self.document.next(&mut buffer)?;
            self.expansion.earned_by = self.document.source().offset();
            self.event(&event)?;
        }
        self.attributes.finish(self.document);
        prolog::read_epilog(self.document)
    }

    fn event(&mut self, event: &Event) -> Result<(), Diagnostic> {
        match event {
            Event::Start(tag) => self.start(tag)?,
            Event::Empty(tag) => self.start(tag).map(|()| self.end())?,
            Event::End(_) => self.end(),
            Event::Text(text) => self.text(text)?,
            Event::CData(_) => self.filler(Filler::Text),
            Event::Comment(_) => self.filler(Filler::Blank),
            Event::PI(instruction) => {
                prolog::check_target(instruction.target())?;
                self.filler(Filler::Blank);
            }
            Event::GeneralRef(body) => match Reference::parse(body)? {
                Reference::Number(_) | Reference::Predefined(_) => self.filler(Filler::Text),
                Reference::Entity(name) => self.entity(name)?,
            },
            Event::Decl(_) | Event::DocType(_) => return Err(prolog::misplaced_declaration()),
            Event::Eof => return Err(self.unclosed("the file")),
        }
        Ok(())
    }

    fn start(&mut self, start: &BytesStart) -> Result<(), Diagnostic> {
        let (dtd, depth) = (self.dtd, self.open.len());
        if depth >= limits::ELEMENT_DEPTH {
            return Err(past_limit(format!("elements nest more than {} deep", limits::ELEMENT_DEPTH)));
        }
        let mut tag = Tag::new(start.name().0);
        tag.read(start.attributes_raw(), &dtd.entities, &mut self.expansion)?;
        self.document.enter(depth, &tag);
        if let Some(id) = dtd.declared(tag.name) {
            if let Some(Frame::Declared(parent)) = self.open.last_mut() {
                parent.child(id, dtd).unwrap_or_else(|problem| self.document.report(problem));
            }
            self.attributes.check(dtd.element(id), &mut tag, self.document)?;
            self.open.push(Frame::Declared(Open::new(dtd, id)));
        } else {
            tag.check_names()?;
            if self.validates {
                self.document.report(content::undeclared(tag.name, dtd));
            }
            self.open.push(Frame::Unknown(tag.name.into()));
        }
        self.tables.start(&tag, depth, self.document);
        Ok(())
    }

    fn end(&mut self) {
        let Some(frame) = self.open.pop() else { return };
        if let Frame::Declared(open) = &frame {
            open.end(self.dtd).unwrap_or_else(|problem| self.document.report(problem));
        }
        self.tables.end(frame.name(), self.open.len(), self.document);
        self.document.leave(self.open.len());
    }

    fn text(&mut self, text: &str) -> Result<(), Diagnostic> {
        let spaces = syntax::leading_space(text);
        if spaces == text.len() {
            self.filler(Filler::Blank);
            return Ok(());
        }
        if memchr::memchr(b']', text.as_bytes()).is_some()
            && let Some(at) = text.find("]]>")
        {
            self.point_at(at);
            return Err(ill_formed("text cannot hold `]]>`", "write `]]&gt;`"));
        }
        self.point_at(spaces);
        self.filler(Filler::Text);
        Ok(())
    }

    /// What is inside an entity is reported at the reference to it.
    fn point_at(&mut self, offset: usize) {
        if !self.expansion.is_open() {
            self.document.source().skip(offset);
        }
    }

    fn filler(&mut self, filler: Filler) {
        if let Some(Frame::Declared(open)) = self.open.last_mut() {
            open.filler(filler, self.dtd).unwrap_or_else(|problem| self.document.report(problem));
        }
    }

    /// Checks an entity's text as if it stood in place of the reference.
    fn entity(&mut self, name: &str) -> Result<(), Diagnostic> {
        self.filler(Filler::Blank);
        let (text, start) = match self.dtd.entities.get(name) {
            Some(Entity::Internal(text)) => (text.clone(), 0),
            Some(Entity::External(id)) => entities::fetch(id, self.load)?,
            Some(Entity::Unparsed) => {
                return Err(ill_formed(format!("the entity `{name}` is not XML"), "name it in an attribute"));
            }
            None => {
                self.document.report(entities::undeclared(name));
                return Ok(());
            }
        };
        self.expansion.enter(name, text.len())?;
        let depth = self.open.len();
        let mut reader = quick_xml::Reader::from_str(&text[start..]);
        reader.config_mut().check_comments = true;
        while !self.document.is_full() {
            match reader.read_event().map_err(|error| report::misread(&error))? {
                Event::Eof if self.open.len() == depth => break,
                Event::Eof => return Err(self.unclosed(&format!("the entity `{name}`"))),
                event => self.event(&event)?,
            }
        }
        self.expansion.leave();
        Ok(())
    }

    fn unclosed(&self, what: &str) -> Diagnostic {
        let name = self.open.last().map(Frame::name).unwrap_or_default();
        ill_formed(format!("{what} ends inside <{name:.80}>"), "end every element; the text may be cut short")
    }
}
