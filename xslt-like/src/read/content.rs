//! Turns quick-xml's events into nodes, and checks what quick-xml leaves to its caller.

use std::borrow::Cow;

use galley_model::limits::ELEMENT_DEPTH;
use galley_model::{Diagnostic, Text};
use quick_xml::events::{BytesStart, Event};
use smallvec::SmallVec;

use super::doctype::{AttributeRule, AttributeRules, AttributeType, DoctypeReader};
use super::entities::{Entities, character};
use super::{Purpose, locate, malformed, past_limit};
use crate::limits::{ATTRIBUTES, NAMESPACES, with_stack};
use crate::name::{self, XML_NAMESPACE, is_blank, is_space};
use crate::tree::Extras;
use crate::{Document, DocumentBuilder, Resolver};

type Attributes<'t> = SmallVec<[(&'t str, Cow<'t, str>); 8]>;

struct ContentReader<'r> {
    builder: DocumentBuilder,
    extras: Extras,
    entities: Entities<'r>,
    purpose: Purpose,
    depth: usize,
    has_root: bool,
    /// The line of the event being read; counted for stylesheets only.
    line: u32,
}

pub fn read(
    text: &str,
    uri: &str,
    resolver: &dyn Resolver,
    purpose: Purpose,
) -> Result<Document, Diagnostic> {
    let mut reader = ContentReader {
        builder: DocumentBuilder::with_capacity(text.len() / 16, text.len() / 2, 28),
        extras: Extras::default(),
        entities: Entities::new(resolver, text.len()),
        purpose,
        depth: 0,
        has_root: false,
        line: 1,
    };
    let mut rules = None;
    reader.events(text, Some(uri), &mut rules)?;
    if !reader.has_root {
        return Err(locate(malformed("the document has no element"), uri, text, text.len()));
    }
    if reader.builder.is_overfull() {
        return Err(locate(past_limit("the document holds more than 4 GB of text".into()), uri, text, 0));
    }
    let mut document = reader.builder.finish();
    document.uri = uri.into();
    document.extras = Some(Box::new(reader.extras));
    Ok(document)
}

impl ContentReader<'_> {
    /// Reads the file `uri`, or the text of an internal entity, in which every element must end.
    fn events(
        &mut self,
        text: &str,
        uri: Option<&str>,
        rules: &mut Option<AttributeRules>,
    ) -> Result<(), Diagnostic> {
        let place = |problem, offset| match uri {
            Some(uri) => locate(problem, uri, text, offset),
            None => problem,
        };
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().check_comments = true;
        let mut open = Vec::new();
        loop {
            let offset = reader.buffer_position() as usize;
            let event = reader.read_event();
            let event = event.map_err(|error| place(syntax(&error), reader.error_position() as usize))?;
            match &event {
                Event::Start(_) => open.push(offset),
                Event::End(_) => drop(open.pop()),
                Event::Decl(_) if offset > 0 => {
                    return Err(place(malformed("the XML declaration is not at the very start"), offset));
                }
                Event::Eof => {
                    return open
                        .pop()
                        .map_or(Ok(()), |start| Err(place(malformed("this element never ends"), start)));
                }
                _ => {}
            }
            self.event(&event, uri.unwrap_or_default(), rules).map_err(|problem| place(problem, offset))?;
            if self.purpose == Purpose::Stylesheet && uri.is_some() {
                let read = text.as_bytes().get(offset..reader.buffer_position() as usize).unwrap_or_default();
                self.line += memchr::memchr_iter(b'\n', read).count() as u32;
            }
        }
    }

    fn event(
        &mut self,
        event: &Event,
        uri: &str,
        rules: &mut Option<AttributeRules>,
    ) -> Result<(), Diagnostic> {
        match event {
            Event::Start(tag) => self.start(tag, rules.as_ref())?,
            Event::Empty(tag) => {
                self.start(tag, rules.as_ref())?;
                self.end();
            }
            Event::End(_) => self.end(),
            Event::Text(text) if self.depth == 0 && is_blank(text) => {}
            Event::Text(_) | Event::CData(_) | Event::GeneralRef(_) if self.depth == 0 => {
                return Err(malformed("there is text outside the document's element"));
            }
            Event::Text(text) => self.builder.text(text),
            Event::CData(text) => self.builder.text(text),
            Event::GeneralRef(name) => self.reference(name, rules)?,
            Event::Comment(_) | Event::PI(_) if self.purpose == Purpose::Stylesheet => {}
            Event::Comment(text) => self.builder.comment(text),
            Event::PI(instruction) => {
                let target = instruction.target();
                if !name::is_qualified(target) || target.eq_ignore_ascii_case("xml") {
                    return Err(malformed(format!("`{target}` cannot name a processing instruction")));
                }
                self.builder
                    .processing_instruction(target, instruction.content().trim_start_matches(is_space));
            }
            Event::DocType(_) if self.has_root || rules.is_some() => {
                return Err(malformed(
                    "a document type declaration is only allowed once, before the first element",
                ));
            }
            Event::DocType(doctype) => {
                let (entities, extras) = (&mut self.entities, &mut self.extras);
                with_stack(|| {
                    DoctypeReader { entities, rules: rules.insert(AttributeRules::default()), extras }
                        .read(doctype, uri)
                })?;
                for declared in rules.iter_mut().flat_map(AttributeRules::values_mut) {
                    declared.retain(AttributeRule::has_effect);
                }
            }
            Event::Decl(_) | Event::Eof => {}
        }
        Ok(())
    }

    fn reference(&mut self, name: &str, rules: &mut Option<AttributeRules>) -> Result<(), Diagnostic> {
        if let Some(c) = character(name)? {
            self.builder.text(c.encode_utf8(&mut [0; 4]));
            return Ok(());
        }
        let replacement = self.entities.enter(name)?;
        let (first, line) = (self.builder.next_index(), self.line);
        if replacement.uri.is_some() {
            self.line = 1;
        }
        with_stack(|| self.events(&replacement.text, replacement.uri.as_deref(), rules))?;
        if let Some(uri) = replacement.uri {
            self.extras.entities.push((first..self.builder.next_index(), uri.to_string()));
        }
        self.line = line;
        self.entities.leave();
        Ok(())
    }

    fn start(&mut self, tag: &BytesStart, rules: Option<&AttributeRules>) -> Result<(), Diagnostic> {
        if self.depth == 0 && self.has_root {
            return Err(malformed("the document has a second outermost element"));
        }
        if self.depth == ELEMENT_DEPTH {
            return Err(past_limit(format!("elements are nested more than {ELEMENT_DEPTH} deep")));
        }
        (self.depth, self.has_root) = (self.depth + 1, true);
        if self.purpose == Purpose::Stylesheet {
            self.extras.lines.insert(self.builder.next_index(), self.line);
        }
        let mut attributes = Attributes::new();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|_| {
                malformed("an attribute of this element is not written as name=\"value\", with plain quotes")
            })?;
            if attributes.iter().any(|(other, _)| name::same(other, attribute.key.0)) {
                return Err(malformed(format!("this element has the attribute `{}` twice", attribute.key.0)));
            }
            if attributes.len() == ATTRIBUTES {
                return Err(past_limit(format!("an element has more than {ATTRIBUTES} attributes")));
            }
            let value = match attribute.value {
                Cow::Borrowed(raw) => self.entities.attribute_value(raw)?,
                Cow::Owned(raw) => self.entities.attribute_value(&raw)?.into_owned().into(),
            };
            attributes.push((attribute.key.0, value));
        }
        let name = tag.name().0;
        for rule in rules.and_then(|rules| rules.get(name)).into_iter().flatten() {
            self.apply_rule(rule, &mut attributes)?;
        }
        self.declare_namespaces(&mut attributes)?;
        self.add_element(name, &attributes)
    }

    fn end(&mut self) {
        self.depth = self.depth.saturating_sub(1);
        self.builder.end_element();
    }

    fn apply_rule<'t>(
        &mut self,
        rule: &'t AttributeRule,
        attributes: &mut Attributes<'t>,
    ) -> Result<(), Diagnostic> {
        let at = match (attributes.iter().position(|(name, _)| name::same(name, &rule.name)), &rule.default) {
            (Some(at), _) => at,
            (None, Some(default)) => {
                self.entities.spend(default.len())?;
                attributes.push((&rule.name, default.into()));
                attributes.len() - 1
            }
            (None, None) => return Ok(()),
        };
        let value = &mut attributes[at].1;
        if rule.kind != AttributeType::Text && value.contains(' ') {
            *value = value.split(' ').filter(|token| !token.is_empty()).collect::<Vec<_>>().join(" ").into();
        }
        if rule.kind == AttributeType::Id {
            self.extras.ids.entry(value.as_ref().into()).or_insert(self.builder.next_index());
        }
        Ok(())
    }

    /// Takes the `xmlns` attributes out of the list, and binds their prefixes.
    fn declare_namespaces(&mut self, attributes: &mut Attributes) -> Result<(), Diagnostic> {
        let is_declaration = |name: &str| name == "xmlns" || name.starts_with("xmlns:");
        if !attributes.iter().any(|(name, _)| is_declaration(name)) {
            return Ok(());
        }
        for (name, uri) in attributes.iter().filter(|(name, _)| is_declaration(name)) {
            let prefix = name.strip_prefix("xmlns:");
            let is_misbound = |prefix| !name::is_plain(prefix) || prefix == "xmlns" || uri.is_empty();
            if prefix.is_some_and(is_misbound) || (prefix == Some("xml")) != (uri == XML_NAMESPACE) {
                return Err(malformed(format!("`{name}` cannot be bound to `{uri}`")));
            }
            self.builder.declare(prefix.unwrap_or_default(), uri);
            if self.builder.declarations_in_scope() > NAMESPACES {
                return Err(past_limit(format!(
                    "more than {NAMESPACES} namespace declarations are in force"
                )));
            }
        }
        attributes.retain(|(name, _)| !is_declaration(name));
        Ok(())
    }

    fn add_element(&mut self, name: &str, attributes: &Attributes) -> Result<(), Diagnostic> {
        let (index, known_names) = (self.builder.next_index(), self.builder.name_count());
        let uri = self.namespace(name::split(name).0)?;
        self.builder.start_element_in(&uri, name);
        let mut prefixed = Vec::new();
        for (name, value) in attributes {
            let (prefix, local) = name::split(name);
            if prefix.is_empty() {
                self.builder.attribute_in("", name, value);
                continue;
            }
            if *name == "xml:id" {
                self.extras.ids.entry(value.trim_matches(' ').into()).or_insert(index);
            }
            let uri = self.namespace(prefix)?;
            self.builder.attribute_in(&uri, name, value);
            prefixed.push((uri, local));
        }
        prefixed.sort_unstable();
        if let Some(pair) = prefixed.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(malformed(format!(
                "the attribute `{}` is given twice, with two prefixes",
                pair[0].1
            )));
        }
        // A name needs checking only the first time that it is seen.
        if self.builder.name_count() > known_names {
            let mut names = attributes.iter().map(|(name, _)| *name).chain([name]);
            if let Some(bad) = names.find(|name| !name::is_qualified(name)) {
                return Err(malformed(format!("`{bad}` is not a valid name")));
            }
        }
        Ok(())
    }

    fn namespace(&self, prefix: &str) -> Result<Text, Diagnostic> {
        match self.builder.namespace_of(prefix) {
            Some(uri) => Ok(uri.into()),
            None if prefix.is_empty() => Ok(Text::default()),
            None => Err(malformed(name::undeclared(prefix))),
        }
    }
}

/// quick-xml's own message names only the class of the fault; its source has the detail.
fn syntax(error: &quick_xml::Error) -> Diagnostic {
    malformed(std::error::Error::source(error).unwrap_or(error).to_string())
}
