//! Writes listings as XML, into the tree of the XSLT engine or into one that is shown to the user.

use compact_str::{ToCompactString, format_compact};
use galley_model::{Barcode, Fact, Inline, Package, RichText, Tag, Text};
use galley_xml::tree;
use galley_xslt::{DocumentBuilder, Node, NodeKind};

use crate::extraction::Extraction;
use crate::listing::{Field, Listing};

/// A tree that is being written.
pub trait Markup {
    fn start(&mut self, name: &str);
    fn attribute(&mut self, name: &str, value: &str);
    fn text(&mut self, text: &str);
    fn instruction(&mut self, target: &str, data: &str);
    fn end(&mut self);

    fn open(&mut self, name: &str, attributes: &[(&str, &str)]) {
        self.start(name);
        attributes.iter().for_each(|(name, value)| self.attribute(name, value));
    }

    fn empty(&mut self, name: &str, attributes: &[(&str, &str)]) {
        self.open(name, attributes);
        self.end();
    }

    fn leaf(&mut self, name: &str, text: &str) {
        self.start(name);
        self.text(text);
        self.end();
    }
}

impl Markup for DocumentBuilder {
    fn start(&mut self, name: &str) {
        self.start_element(name);
    }

    fn attribute(&mut self, name: &str, value: &str) {
        Self::attribute(self, name, value);
    }

    fn text(&mut self, text: &str) {
        Self::text(self, text);
    }

    fn instruction(&mut self, target: &str, data: &str) {
        self.processing_instruction(target, data);
    }

    fn end(&mut self) {
        self.end_element();
    }
}

impl Markup for tree::Builder {
    fn start(&mut self, name: &str) {
        Self::start(self, name);
    }

    fn attribute(&mut self, name: &str, value: &str) {
        Self::attribute(self, name, value);
    }

    fn text(&mut self, text: &str) {
        Self::text(self, text);
    }

    fn instruction(&mut self, target: &str, data: &str) {
        Self::instruction(self, target, data);
    }

    fn end(&mut self) {
        Self::end(self);
    }
}

/// Writes a listing as suppressions see it: an element for each of `facts`, then each package, then each of `fields`.
pub fn listing(
    out: &mut impl Markup,
    extraction: &Extraction,
    listing: &Listing,
    facts: &[Fact],
    fields: &[Field],
) {
    open_listing(out, listing);
    facts.iter().for_each(|it| fact(out, it));
    for package in listing.packages.iter() {
        out.open("package", &[("sku", package.sku.as_str())]);
        package_parts(package).for_each(|(name, text)| out.leaf(name, text));
        out.end();
    }
    for field in fields {
        out.open("field", &[("name", extraction.plan.field_list.field(field.number).name.as_str())]);
        rich(out, &field.text, &|_| true, true);
        out.end();
    }
    out.end();
}

pub fn open_listing(out: &mut impl Markup, listing: &Listing) {
    let node = listing.node.id.to_compact_string();
    out.open(
        "listing",
        &[("node", &node), ("item", listing.item.id.as_str()), ("kind", listing.kind().as_str())],
    );
}

pub fn fact(out: &mut impl Markup, fact: &Fact) {
    out.open(fact.kind.as_str(), &[("seq", &fact.seq.to_compact_string())]);
    fact.parts.iter().for_each(|(name, text)| out.leaf(name.as_str(), text));
    out.end();
}

pub fn package_parts(package: &Package) -> impl Iterator<Item = (&str, &str)> {
    let known = [("size", package.size.as_deref()), ("unit", package.unit.as_deref())];
    let known = known.into_iter().filter_map(|(name, text)| Some((name, text?)));
    known.chain(package.extra.iter().map(|(name, text)| (name.as_str(), text.as_str())))
}

/// Writes text as it prints. Header tags mean nothing outside a table's cells, and front matter is a file of its own,
/// from which no link can reach a listing.
pub fn printed(out: &mut impl Markup, extraction: &Extraction, text: &RichText) {
    rich(out, text, &|tag| !Tag::HEADERS.contains(&tag), !extraction.is_front);
}

fn rich<M: Markup>(out: &mut M, text: &RichText, keeps: &impl Fn(Tag) -> bool, keeps_links: bool) {
    for inline in text.inlines() {
        match inline {
            Inline::Link(target, name) if keeps_links => {
                out.open("Link", &[("target", &target.to_compact_string())]);
                out.text(name);
                out.end();
            }
            Inline::Text(text) | Inline::Link(_, text) => out.text(text),
            Inline::Symbol(symbol) => {
                let (file, value) = (symbol.file.as_str(), symbol.value.as_str());
                out.open("Symbol", &[("file", file), ("type", symbol.kind.as_str()), ("value", value)]);
                out.text(&symbol.meaning);
                out.end();
            }
            Inline::Barcode(code) => barcode(out, code),
            Inline::Tagged(Tag::Table { columns }, parts) => {
                table(out, parts, *columns, &|out, text| rich(out, text, keeps, keeps_links))
            }
            Inline::Tagged(tag, content) if keeps(*tag) => {
                out.start(if *tag == Tag::Note { "Note" } else { tag.name() });
                tag.attributes().for_each(|(name, value)| out.attribute(name, &value));
                rich(out, content, keeps, keeps_links);
                out.end();
            }
            Inline::Tagged(_, content) => rich(out, content, keeps, keeps_links),
        }
    }
}

pub fn barcode(out: &mut impl Markup, barcode: &Barcode) {
    out.empty("Barcode", &[("type", barcode.symbology().as_str()), ("value", barcode.value())]);
}

/// The text of a node that was written here, with the values of its barcodes.
pub fn text_of(node: Node) -> String {
    match node.kind() {
        NodeKind::Element if node.name() == "Barcode" => {
            node.attribute("value").unwrap_or_default().to_owned()
        }
        NodeKind::Element => node.children().map(text_of).collect(),
        NodeKind::Text => node.string_value().into_owned(),
        _ => String::new(),
    }
}

/// Writes a table within a text, in CALS like the products' tables. Its `role` tells it from those.
fn table<M: Markup>(out: &mut M, parts: &RichText, columns: u16, write_text: &dyn Fn(&mut M, &RichText)) {
    out.open("table", &[("role", "text")]);
    for (_, caption) in parts.elements().filter(|(tag, _)| *tag == Tag::Caption) {
        out.start("title");
        write_text(out, caption);
        out.end();
    }
    out.open("tgroup", &[("cols", &columns.to_compact_string())]);
    (0..columns).for_each(|column| out.empty("colspec", &[("colname", &column_name(column))]));
    for (part, rows) in parts.elements().filter(|(tag, _)| *tag != Tag::Caption) {
        out.start(part.name());
        rows.elements().for_each(|(_, cells)| row(out, cells, write_text));
        out.end();
    }
    out.end();
    out.end();
}

fn row<M: Markup>(out: &mut M, cells: &RichText, write_text: &dyn Fn(&mut M, &RichText)) {
    out.start("row");
    let mut next_column = 0;
    for (tag, content) in cells.elements() {
        let Tag::Cell(cell) = tag else { continue };
        out.start("entry");
        if cell.columns > 1 {
            out.attribute("namest", &column_name(cell.column));
            out.attribute("nameend", &column_name(cell.column + cell.columns - 1));
        } else if cell.column != next_column {
            out.attribute("colname", &column_name(cell.column));
        }
        if cell.rows > 1 {
            out.attribute("morerows", &(cell.rows - 1).to_compact_string());
        }
        next_column = cell.column + cell.columns;
        write_text(out, content);
        out.end();
    }
    out.end();
}

fn column_name(column: u16) -> Text {
    format_compact!("c{}", column + 1)
}
