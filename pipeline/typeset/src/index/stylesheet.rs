//! Runs a project's own index stylesheets, on one listing at a time.

use std::io::ErrorKind;
use std::path::Path;

use galley_catalog::{Chunks, Element, Events, Node};
use galley_frame::project_files::ProjectFiles;
use galley_model::{Diagnostic, Diagnostics, IndexName, ItemId, Place};
use galley_xslt::{DocumentBuilder, Stylesheet};
use rustc_hash::FxHashMap;

use super::gather::Gatherer;
use super::{Entry, Index, Listing};

const FOLDER: &str = "styles";

fn file(name: &IndexName) -> String {
    format!("{FOLDER}/index.{name}.xsl")
}

pub fn compile(name: &IndexName, files: &ProjectFiles) -> Result<Option<Stylesheet>, Diagnostics> {
    match files.read(&file(name)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        _ => Stylesheet::compile(&file(name), files).map(Some),
    }
}

/// Compiles every index stylesheet of the project, and gives their problems.
pub fn check(project: &Path) -> Diagnostics {
    let files = std::fs::read_dir(project.join(FOLDER)).into_iter().flatten().flatten();
    let names = files.filter_map(|file| {
        Some(IndexName::from(file.file_name().to_str()?.strip_prefix("index.")?.strip_suffix(".xsl")?))
    });
    names.filter_map(|name| compile(&name, &ProjectFiles::new(project)).err()).flatten().collect()
}

impl Gatherer<'_> {
    pub(super) fn transform(&mut self, index: &Index, sheet: &Stylesheet, listing: &Listing) -> Vec<Entry> {
        let result = self.run(index, sheet, listing).and_then(|result| {
            if result.has_text {
                return Err(not_an_entry("text", index));
            }
            result
                .elements()
                .map(|entry| read_entry(entry, index, listing))
                .filter_map(Result::transpose)
                .collect()
        });
        result.unwrap_or_else(|mut problem| {
            problem.place.item = listing.element.attribute("item").map(ItemId::from);
            self.problems.push(problem);
            Vec::new()
        })
    }

    fn run(&mut self, index: &Index, sheet: &Stylesheet, listing: &Listing) -> Result<Element, Diagnostic> {
        let mut input = DocumentBuilder::new();
        copy(listing.element, listing.cells, &mut input);
        let name = listing.name.map(Element::plain_text).unwrap_or_default();
        let params =
            [("name", name.as_str()), ("type", &index.kind), ("language", self.words.language.as_str())];
        let mut xml = b"<Index>".to_vec();
        let report = sheet.transform_fragment(&input.finish(), &params, &self.indexes.files, &mut xml)?;
        self.problems.extend(report.warnings);
        xml.extend_from_slice(b"</Index>");
        Chunks::new(Events::from_bytes(&xml, &file(&index.name)), &FxHashMap::default()).whole()
    }
}

/// Copies a listing as it was written, without the listings inside it.
fn copy(element: &Element, more: &[&Element], into: &mut DocumentBuilder) {
    into.start_element(element.written_name());
    element.attributes.iter().for_each(|(name, value)| into.attribute(name, value));
    for child in &element.children {
        match child {
            Node::Text(text) => into.text(text),
            Node::Element(cell) if element.name == "row" && cell.listing().is_some() => break,
            Node::Element(inner) if inner.listing().is_some() || inner.name == "XRef" => {}
            Node::Element(inner) => copy(inner, &[], into),
        }
    }
    more.iter().for_each(|cell| copy(cell, &[], into));
    into.end_element();
}

fn read_entry(entry: &Element, index: &Index, listing: &Listing) -> Result<Option<Entry>, Diagnostic> {
    let Some(term) = entry.child("Term").filter(|_| entry.name == "Entry") else {
        return Err(not_an_entry(&format!("`{}`", entry.name), index));
    };
    Ok(index.entry(listing, term, entry.attribute("sort"), entry.child("Page"), entry.attribute("sku")))
}

fn not_an_entry(what: &str, index: &Index) -> Diagnostic {
    let message = format!("it yields {what}, where an `Entry` with a `Term` is expected");
    let remedy =
        "match `/*`, and write <Entry><Term>…</Term></Entry> for each term, with nothing around them";
    Diagnostic::error("proof-index", message, remedy).at(Place::file(file(&index.name)))
}
