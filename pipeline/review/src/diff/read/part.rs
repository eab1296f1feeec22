//! The parts of a listing that are compared one by one: its name, each field, cell, image and package.

use std::ops::RangeInclusive;

use galley_catalog::{Element, ElementNumber, Node};
use galley_model::Text;

use crate::diff::pairing::digest;

/// The attributes that identify or place an element, and do not print.
pub const NON_PRINTING: [&str; 4] = ["id", "item", "sort", "placement"];

#[derive(Clone, Debug)]
pub struct Part {
    pub field: Text,
    pub kind: PartKind,
    pub content: Element,
    pub elements: RangeInclusive<ElementNumber>,
    /// Whether it prints once for several products, as a cell that spans their rows does.
    pub is_shared: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PartKind {
    Field,
    Package,
    /// An index term, which prints in an index and not in its listing.
    Term,
    /// A table's cell, with the position of its column. The column's title is its field.
    Cell(usize),
}

/// Resolves the ids and file names in a catalog, so that parts are compared by what those refer to.
pub trait Resolver {
    /// The item of the listing with this id, or else the id.
    fn target<'a>(&'a self, id: &'a str) -> &'a str;
    /// The checksum of this file under images/.
    fn picture(&self, file: &str) -> Option<&str>;
}

/// The last element inside, or the element itself.
pub fn last_within(element: &Element) -> ElementNumber {
    element.elements().map(last_within).fold(element.number, Ord::max)
}

/// Visits each element that has a `sku`, but not those inside it that have the same.
pub fn each_sku(element: &Element, visit: &mut impl FnMut(&str, &Element)) {
    let own = element.attribute("sku");
    own.into_iter().for_each(|sku| visit(sku, element));
    let others = element.elements().filter(|inner| own.is_none() || inner.attribute("sku") != own);
    others.for_each(|inner| each_sku(inner, visit));
}

impl Part {
    pub fn new(field: impl Into<Text>, kind: PartKind, content: Element) -> Self {
        let elements = content.number..=last_within(&content);
        Self { field: field.into(), kind, content, elements, is_shared: false }
    }

    /// Divides `element` into parts. In a stylesheet's own vocabulary, each element that holds text is one.
    pub fn gather(element: Element, parts: &mut Vec<Self>) {
        let named =
            |what: &str, by: &str| format!("{what} {}", element.attribute(by).unwrap_or_default()).into();
        let (field, kind): (Text, _) = match element.name.as_str() {
            // The place of child listings, and a fact that only the page style reads.
            "" | "Fact" => return,
            "Name" | "Image" | "See" => (element.name.to_ascii_lowercase(), PartKind::Field),
            "Package" => ("package".into(), PartKind::Package),
            "Key" => (named("index term", "type"), PartKind::Term),
            "Word" => (named("phrase", "key"), PartKind::Field),
            "Index" => (named("index", "name"), PartKind::Field),
            "table" if element.is_text_table() => ("table".into(), PartKind::Field),
            "tgroup" => ("column titles".into(), PartKind::Field),
            _ if element.attribute("sku").is_some() => (element.name.clone(), PartKind::Package),
            name if name == "Field" || element.has_text || element.elements().next().is_none() => {
                (element.attribute("name").unwrap_or(name).into(), PartKind::Field)
            }
            _ => return Self::gather_within(element, parts),
        };
        parts.push(Self::new(field, kind, element));
    }

    pub fn gather_within(element: Element, parts: &mut Vec<Self>) {
        for child in element.children {
            match child {
                Node::Element(title) if element.name == "table" && title.name == "title" => {
                    parts.push(Self::new("table title", PartKind::Field, title))
                }
                Node::Element(inner) => Self::gather(inner, parts),
                Node::Text(_) => {}
            }
        }
    }

    pub fn sku(&self) -> Option<&str> {
        self.content.attribute("sku").filter(|_| self.kind == PartKind::Package)
    }

    /// A digest that is equal for two parts if they print alike.
    pub fn digest(&self, resolver: &impl Resolver) -> u64 {
        digest(&(self.markup(resolver), pictures_in(&self.content, resolver)))
    }

    pub fn markup(&self, resolver: &impl Resolver) -> String {
        markup_of(&self.content, resolver)
    }

    /// The part as plain text, for the report.
    pub fn text(&self) -> String {
        let content = &self.content;
        let mut pieces: Vec<Text> = match content.name.as_str() {
            "tgroup" => {
                let rows = content.children_named("thead").flat_map(Element::elements);
                return rows
                    .flat_map(Element::elements)
                    .map(Element::full_text)
                    .collect::<Vec<_>>()
                    .join(" | ");
            }
            "row" => return content.elements().map(Element::full_text).collect::<Vec<_>>().join(" | "),
            _ => ["file", "value", "title"]
                .iter()
                .filter_map(|it| content.attribute(it))
                .map(Text::from)
                .collect(),
        };
        pieces.extend(Some(content.full_text()).filter(|text| !text.is_empty()));
        pieces.join(": ")
    }
}

/// The checksums of the images, symbols and inserted files in an element.
pub fn pictures_in<'r>(element: &Element, resolver: &'r impl Resolver) -> Vec<Option<&'r str>> {
    let own = element.attribute("file").map(|file| resolver.picture(file));
    own.into_iter().chain(element.elements().flat_map(|inner| pictures_in(inner, resolver))).collect()
}

/// Writes an element's content as markup, after those of its attributes that the finding's subject does not name.
pub fn markup_of(element: &Element, resolver: &impl Resolver) -> String {
    let mut markup = String::new();
    let is_known = |name: &str| name == "sku" || (name == "name" && element.name == "Field");
    write_attributes(element, is_known, resolver, &mut markup);
    if !markup.is_empty() {
        markup = format!("[{}] ", markup.trim_start());
    }
    write_content(element, resolver, &mut markup);
    markup
}

fn write_attributes(
    element: &Element,
    skip: impl Fn(&str) -> bool,
    resolver: &impl Resolver,
    out: &mut String,
) {
    for (name, value) in element.attributes.iter().filter(|(name, _)| !skip(name)) {
        let value = match name.as_str() {
            "target" => resolver.target(value).into(),
            "data" => galley_model::Fingerprint::of_bytes(value.as_bytes()).to_string().into(),
            _ => quick_xml::escape::escape(value.as_str()),
        };
        out.extend([" ", name, "=\"", &value, "\""]);
    }
}

fn write_content(element: &Element, resolver: &impl Resolver, out: &mut String) {
    for child in &element.children {
        match child {
            Node::Text(text) => out.push_str(&quick_xml::escape::partial_escape(text.as_str())),
            Node::Element(inner) if inner.name.is_empty() || inner.name == "Fact" => {}
            Node::Element(inner) => {
                out.extend(["<", &inner.name]);
                write_attributes(inner, |_| false, resolver, out);
                out.push('>');
                write_content(inner, resolver, out);
                out.extend(["</", &inner.name, ">"]);
            }
        }
    }
}
