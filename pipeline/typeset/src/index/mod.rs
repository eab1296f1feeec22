//! Makes the indexes.
//!
//! While the body is set, `gather` collects the entries of each chunk, by the `built_in` rules or by the project's
//! `stylesheet`. An entry names its listing and not its page. Once the pages are known, the entries are sorted and
//! written as an XML file, which is then set like the catalog itself.

mod built_in;
mod gather;
mod stylesheet;

use std::borrow::Cow;
use std::fmt::Write;

use galley_catalog::{Element, Node};
use galley_frame::project_files::ProjectFiles;
use galley_frame::{Anchors, Destination};
use galley_locale::{Filing, SortKey, Word};
use galley_model::{Diagnostic, Diagnostics, FilingOrder, IndexName, Place, Text};
use galley_resolve::words::Words;
use galley_resolve::{is_aside, is_markup};
use galley_xslt::Stylesheet;
use quick_xml::escape::{escape, partial_escape};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::input::{IndexRequest, Input};
pub use stylesheet::check as check_stylesheets;

/// The indexes of one catalog.
pub struct Indexes {
    pub list: Vec<Index>,
    /// The stylesheets, and the files that they read.
    pub files: ProjectFiles,
}

pub struct Index {
    name: IndexName,
    kind: Text,
    order: FilingOrder,
    title: String,
    filing: Filing,
    /// The project's stylesheet for this index, if it has one.
    stylesheet: Option<Stylesheet>,
}

/// A listing or a cross reference, as an index sees it.
struct Listing<'a> {
    element: &'a Element,
    /// The cells after it in its row that belong to it too.
    cells: &'a [&'a Element],
    /// The id of the listing that its entries point to.
    id: &'a str,
    /// The listing's own name, or else that of the nearest listing around it.
    name: Option<&'a Element>,
    has_own_name: bool,
}

/// One mention of a term. `term` and `note` are XML, with no markup but italic, bold, sub- and superscript.
pub struct Entry {
    key: SortKey,
    term: Text,
    sort: Option<Text>,
    letter: Option<Text>,
    note: Text,
    id: Text,
    target: Destination,
}

/// An index as a file.
#[derive(Serialize, Deserialize)]
pub struct IndexFile {
    /// The file's name, which is `index.NAME.LANGUAGE.xml`.
    pub name: String,
    pub xml: String,
    /// Whether any entry prints. If none does, the file has nothing but its root.
    pub(crate) has_entries: bool,
}

impl Indexes {
    /// Opens the indexes that `root` declares, then those that `input` asks for and `root` does not declare.
    pub fn open(root: &Element, file: &str, input: &Input, words: &Words) -> Result<Self, Diagnostics> {
        let files = ProjectFiles::new(input.project);
        let mut problems = Diagnostics::default();
        let declared = root.children_named("Index").filter(|index| index.children.is_empty());
        let mut all: Vec<_> =
            declared.filter_map(|index| problems.keep(read_declaration(index, file))).collect();
        all.extend(input.indexes.iter().cloned());
        let mut indexes: Vec<Index> = Vec::new();
        for IndexRequest { name, kind, order, title } in all {
            if indexes.iter().all(|index| index.name != name) {
                let title = title.unwrap_or_else(|| default_title(kind.as_str(), order, words));
                let stylesheet = problems.keep(stylesheet::compile(&name, &files)).flatten();
                let filing = Filing::new(&words.language, order);
                indexes.push(Index { name, kind: kind.as_str().into(), order, title, filing, stylesheet });
            }
        }
        problems.or(Self { list: indexes, files })
    }
}

impl Index {
    /// Makes an entry, unless its term is empty. With a `sku`, it points to that package of the listing.
    fn entry(
        &self,
        listing: &Listing,
        term: &Element,
        sort: Option<&str>,
        note: Option<&Element>,
        sku: Option<&str>,
    ) -> Option<Entry> {
        let term = &*without_asides(term);
        let plain = Some(term.plain_text()).filter(|plain| !plain.is_empty())?;
        let files_as = sort.unwrap_or(&plain);
        let target = Destination::listing(listing.id);
        Some(Entry {
            key: if self.kind == "sku" { self.filing.code_key(files_as) } else { self.filing.key(files_as) },
            term: inline_xml(term),
            sort: sort.map(Text::from),
            letter: if self.kind == "sku" { None } else { self.filing.heading(files_as) },
            note: note.map(|note| inline_xml(&without_asides(note))).unwrap_or_default(),
            id: listing.id.into(),
            target: sku.map_or(target, |sku| target.package(sku)),
        })
    }

    /// Sorts the entries, gives each its page, and writes them as a file. Entries for one term and page are merged.
    pub fn write(&self, entries: Vec<Entry>, anchors: &Anchors, words: &Words) -> IndexFile {
        let page = |entry: &Entry| {
            anchors.get(&entry.target).or_else(|| anchors.get(&Destination::listing(&entry.id)))
        };
        let mut placed: Vec<_> =
            entries.iter().filter_map(|entry| Some((entry, page(entry)?.folio))).collect();
        placed.par_sort_by(|(a, a_page), (b, b_page)| {
            (&a.key, &a.term, a_page).cmp(&(&b.key, &b.term, b_page))
        });

        let mut xml = String::from(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE Index SYSTEM \"index.dtd\">\n",
        );
        let (name, kind, title) = (&self.name, escape(self.kind.as_str()), escape(self.title.as_str()));
        let (order, language) = (self.order.as_str(), &words.language);
        // Writing to a string cannot fail.
        let _ = writeln!(
            xml,
            r#"<Index name="{name}" type="{kind}" order="{order}" title="{title}" xml:lang="{language}">"#
        );
        let mut letter = None;
        for mentions in placed.chunk_by(|(a, _), (b, _)| a.term == b.term && a.key == b.key) {
            let first = mentions[0].0;
            if let Some(new) = first.letter.as_ref().filter(|new| letter.replace(*new) != Some(new)) {
                xml.extend(["<Letter value=\"", &escape(new.as_str()), "\"/>\n"]);
            }
            xml.push_str("<Entry");
            first.sort.iter().for_each(|sort| xml.extend([" sort=\"", &escape(sort.as_str()), "\""]));
            xml.extend(["><Term>", &first.term, "</Term>"]);
            for on_page in mentions.chunk_by(|(_, a), (_, b)| a == b) {
                let mut notes: Vec<&str> = Vec::new();
                for (entry, _) in on_page {
                    if !entry.note.is_empty() && !notes.contains(&entry.note.as_str()) {
                        notes.push(&entry.note);
                    }
                }
                let (number, id) = (on_page[0].1, escape(on_page[0].0.id.as_str()));
                let _ = write!(xml, r#"<Page number="{number}" target="{id}">{}</Page>"#, notes.join("; "));
            }
            xml.push_str("</Entry>\n");
        }
        let name = format!("index.{}.{}.xml", self.name, words.language);
        IndexFile { name, xml: xml + "</Index>\n", has_entries: !placed.is_empty() }
    }
}

/// Reads an `Index` element of the catalog.
fn read_declaration(index: &Element, file: &str) -> Result<IndexRequest, Diagnostic> {
    let invalid = |error: &dyn std::fmt::Display| {
        let remedy = "give `Index` a `name`, a `type`, and an `order` that galley.toml would take";
        Diagnostic::error("proof-index", error.to_string(), remedy).at(Place::row(file, index.line))
    };
    let name = index.attribute("name").unwrap_or_default();
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
        return Err(invalid(&format_args!("`{name:.40}` is not a name of letters, digits, `-` and `_`")));
    }
    Ok(IndexRequest {
        name: name.into(),
        kind: index.attribute("type").unwrap_or(name).into(),
        order: index
            .attribute("order")
            .map_or(Ok(FilingOrder::default()), str::parse)
            .map_err(|error| invalid(&error))?,
        title: index.attribute("title").map(Into::into),
    })
}

fn default_title(kind: &str, order: FilingOrder, words: &Words) -> String {
    match (kind, order) {
        ("name", _) => words.get(Word::NameIndex).into(),
        ("sku", _) => words.get(Word::NumberIndex).into(),
        (_, FilingOrder::Cas) => words.get(Word::CasIndex).into(),
        (_, FilingOrder::Hill) => words.get(Word::FormulaIndex).into(),
        _ => format!("{}: {kind}", words.get(Word::Index)),
    }
}

/// A name without its symbols, barcodes and notes.
fn without_asides(name: &Element) -> Cow<'_, Element> {
    fn has_aside(element: &Element) -> bool {
        element.elements().any(|inner| is_aside(inner) || has_aside(inner))
    }
    if !has_aside(name) {
        return Cow::Borrowed(name);
    }
    let mut bare = Element::new(&name.name);
    for child in &name.children {
        match child {
            Node::Text(text) => bare.push_text(text),
            Node::Element(inner) if is_aside(inner) => {}
            Node::Element(inner) => bare.push(without_asides(inner).into_owned()),
        }
    }
    Cow::Owned(bare)
}

/// Writes an element's content as XML with no elements but italic, bold, subscript and superscript.
fn inline_xml(element: &Element) -> Text {
    fn write(element: &Element, xml: &mut Text) {
        for child in &element.children {
            match child {
                Node::Text(text) => xml.push_str(&partial_escape(text.as_str())),
                Node::Element(inner) if is_markup(inner) => {
                    xml.extend(["<", &inner.name, ">"]);
                    write(inner, xml);
                    xml.extend(["</", &inner.name, ">"]);
                }
                Node::Element(inner) => {
                    let part =
                        |xml: &mut Text| xml.extend((inner.is_block() && !xml.ends_with(' ')).then_some(' '));
                    part(xml);
                    write(inner, xml);
                    part(xml);
                }
            }
        }
    }
    let mut xml = Text::default();
    write(element, &mut xml);
    if xml.trim_ascii().len() == xml.len() { xml } else { xml.trim_ascii().into() }
}
