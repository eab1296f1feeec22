//! Builds a document from galley-xml's events, and applies namespaces and the DTD's default attributes.

use std::io::Read;

use galley_model::limits::{FILE_BYTES, SOURCE_BYTES};
use galley_model::{Diagnostic, Place, Text};
use galley_xml::dtd::Element;
use galley_xml::{Attributes, Error, ErrorKind, Event, Reader, Tag};

use crate::limits::NAMESPACES;
use crate::name::{self, XML_NAMESPACE};
use crate::tree::ParseInfo;
use crate::{Document, DocumentBuilder, Resolver};

/// What a document is read for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Input,
    /// Lines are kept. Comments and processing instructions are dropped, so the text around them joins.
    Stylesheet,
}

impl Document {
    /// Parses `bytes`, the content of `uri`. The resolver supplies its DTD and external entities.
    pub fn parse(bytes: &[u8], uri: &str, resolver: &dyn Resolver) -> Result<Self, Diagnostic> {
        parse(bytes, uri, resolver, Purpose::Input)
    }
}

pub fn parse(
    bytes: &[u8],
    uri: &str,
    resolver: &dyn Resolver,
    purpose: Purpose,
) -> Result<Document, Diagnostic> {
    read(&mut &*bytes, bytes.len(), uri, resolver, purpose)
}

/// Parses `input`, which has `length` bytes.
pub fn read(
    input: &mut dyn Read,
    length: usize,
    uri: &str,
    resolver: &dyn Resolver,
    purpose: Purpose,
) -> Result<Document, Diagnostic> {
    let limit = if purpose == Purpose::Input { FILE_BYTES } else { SOURCE_BYTES };
    if length as u64 > limit {
        return Err(past_limit(format!("the file is larger than {} MB", limit >> 20)).at(Place::file(uri)));
    }
    let mut reader =
        Reader::new(input, uri).with_base(uri).with_files(|uri| resolver.read(uri)).allowing_large_entities();
    let builder = DocumentBuilder::with_capacity(length / 16, length / 2, 28);
    let mut tree = TreeReader { builder, parse_info: ParseInfo::default(), purpose };
    tree.read(&mut reader)?;
    if tree.builder.is_overfull() {
        return Err(past_limit("the document holds more than 4 GB of text".into()).at(Place::file(uri)));
    }
    tree.parse_info.warnings = reader.take_dtd_problems();
    tree.parse_info.unparsed_entities =
        reader.dtd().unparsed_entities().map(|(name, uri)| (name.into(), uri.into())).collect();
    let mut document = tree.builder.finish();
    document.uri = uri.into();
    document.parse_info = Some(Box::new(tree.parse_info));
    Ok(document)
}

struct TreeReader {
    builder: DocumentBuilder,
    parse_info: ParseInfo,
    purpose: Purpose,
}

impl TreeReader {
    fn read(&mut self, reader: &mut Reader) -> Result<(), Diagnostic> {
        // For each open entity, the index of its first node, and its URI if it is external.
        let mut entities = Vec::new();
        loop {
            reader.advance().map_err(with_xslt_code)?;
            match reader.event() {
                Event::Start(tag) => {
                    let default_bytes =
                        self.start(tag, reader).map_err(|problem| problem.at(reader.place()))?;
                    if default_bytes > 0 {
                        reader.charge_default_attributes(default_bytes).map_err(with_xslt_code)?;
                    }
                }
                Event::End(_) => self.builder.end_element(),
                Event::Text(text) => self.builder.text(text),
                Event::Comment(_) | Event::Instruction { .. } if self.purpose == Purpose::Stylesheet => {}
                Event::Comment(text) => self.builder.comment(text),
                Event::Instruction { target, data } => self.builder.processing_instruction(target, data),
                Event::EntityStart { file } => {
                    entities.push((self.builder.next_index(), file.map(String::from)))
                }
                Event::EntityEnd => {
                    if let Some((first, Some(uri))) = entities.pop() {
                        self.parse_info.entities.push((first..self.builder.next_index(), uri));
                    }
                }
                Event::UndeclaredEntity(name) => return Err(with_xslt_code(reader.undeclared(name))),
                Event::Eof => return Ok(()),
            }
        }
    }

    /// Starts an element, and returns the bytes that default attributes add to it.
    fn start(&mut self, tag: Tag, reader: &Reader) -> Result<usize, Diagnostic> {
        let (index, dtd) = (self.builder.next_index(), reader.dtd());
        if self.purpose == Purpose::Stylesheet {
            self.parse_info.lines.extend(reader.place().line.map(|line| (index, line)));
        }
        let declaration = dtd.element_id(tag.name).map(|id| dtd.element(id));
        if self.is_plain(tag, declaration) {
            self.add_plain_element(tag, declaration);
            return Ok(0);
        }
        let mut attributes = Attributes::new();
        tag.attributes().for_each(|(name, value)| attributes.push((name, value.into())));
        let written = attributes.len();
        if let Some(declaration) = declaration {
            declaration.normalize(&mut attributes);
            for id in declaration.id_attributes() {
                if let Some((_, value)) = attributes.iter().find(|(name, _)| name::same(name, id)) {
                    self.parse_info.ids.entry(value.as_ref().into()).or_insert(index);
                }
            }
        }
        let default_bytes = attributes[written..].iter().map(|(name, value)| name.len() + value.len()).sum();
        self.declare_namespaces(&mut attributes)?;
        self.add_element(tag.name, &attributes)?;
        Ok(default_bytes)
    }

    /// Whether a tag is as most are: no namespace concerns it, and its DTD changes none of its attributes.
    fn is_plain(&self, tag: Tag, declaration: Option<&Element>) -> bool {
        let is_plain = |name: &str| name.bytes().all(|byte| byte != b':') && name != "xmlns";
        self.builder.declarations_in_scope() == 0
            && is_plain(tag.name)
            && tag.attributes().all(|(name, _)| is_plain(name))
            && declaration.is_none_or(|declaration| declaration.leaves_alone(tag))
    }

    /// Adds an element straight from its tag, without making a list of its attributes.
    fn add_plain_element(&mut self, tag: Tag, declaration: Option<&Element>) {
        let index = self.builder.next_index();
        self.builder.start_element(tag.name);
        tag.attributes().for_each(|(name, value)| self.builder.attribute_in("", name, value));
        for id in declaration.into_iter().flat_map(Element::id_attributes).filter_map(|name| tag.get(name)) {
            self.parse_info.ids.entry(id.into()).or_insert(index);
        }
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
                self.parse_info.ids.entry(value.trim_matches(' ').into()).or_insert(index);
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

/// Gives an error the code that docs/reference/diagnostics/xslt.md lists for it.
fn with_xslt_code(error: Error) -> Diagnostic {
    match error.kind {
        ErrorKind::Encoding => error.with_code("xml-encoding"),
        ErrorKind::UndeclaredEntity | ErrorKind::UnreadableFile => error.with_code("xml-entity"),
        ErrorKind::RecursiveEntity | ErrorKind::ExpansionLimit => error.with_code("xml-expansion"),
        ErrorKind::DtdSyntax => error.with_code("xml-ill-formed"),
        ErrorKind::Io | ErrorKind::IllFormed | ErrorKind::Limit => error.into(),
    }
}

fn malformed(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("xml-ill-formed", message, "correct the XML at this place")
}

fn past_limit(message: String) -> Diagnostic {
    Diagnostic::error("xml-limit", message, "split or simplify the document")
}
