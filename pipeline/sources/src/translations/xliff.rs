//! XLIFF 1.2, which every translation tool reads. Version 2 is read as well, since some convert to it.

use std::io::{self, Write};
use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, Language, Place};
use galley_xslt::{Document, Node};
use quick_xml::escape::{escape, partial_escape};

use super::{Delivered, Order, flaws, unreadable};
use crate::folder::DiskFile;
use crate::hub::{Alone, elements};
use crate::problems::{Problems, quoted};
use crate::sheet::Record;

/// States in which a target that equals its source is only a copy of it.
const UNTRANSLATED: [&str; 3] = ["new", "needs-translation", "initial"];
const AGAIN: &str = "have the tool save the file that `galley translations export` wrote, as XLIFF";

pub fn write(Order { from, into, texts }: &Order, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">"#)?;
    writeln!(
        out,
        r#"<file original="galley" datatype="plaintext" source-language="{from}" target-language="{into}"><body>"#
    )?;
    for text in *texts {
        // A parser would turn a tab or line feed in an attribute into a space.
        let key = escape(text.key.to_string()).replace('\t', "&#9;").replace('\n', "&#10;");
        let kind = if text.is_html { r#" datatype="html""# } else { "" };
        writeln!(out, r#"<trans-unit id="{key}"{kind} xml:space="preserve">"#)?;
        writeln!(out, "  <source>{}</source>", partial_escape(text.source))?;
        if !text.context.is_empty() && text.context != text.source {
            writeln!(out, "  <note>{}</note>", partial_escape(text.context))?;
        }
        writeln!(out, "</trans-unit>")?;
    }
    writeln!(out, "</body></file>\n</xliff>")
}

pub fn read(path: &Path, shown: &str) -> Result<Vec<Delivered>, Diagnostics> {
    let file = DiskFile::at(shown.to_owned(), path.to_owned())?;
    let bytes = std::fs::read(path).map_err(|error| file.unreadable(&error))?;
    let document = Document::parse(&bytes, shown, &Alone)?;
    let root = document.top();
    if root.local_name() != "xliff" {
        let message = format!("its root element is {}, not `xliff`", quoted(root.name()));
        return Err(unreadable(message, AGAIN).at(Place::file(shown)).into());
    }
    let (mut delivered, mut problems) = (Vec::new(), Problems::default());
    for file in named(root, "file") {
        let tag = file.attribute("target-language").or(root.attribute("trgLang"));
        let Some(language) = problems.keep(language(tag).map_err(|it| it.at(Place::file(shown)))) else {
            continue;
        };
        let mut open = vec![elements(file)];
        while let Some(siblings) = open.last_mut() {
            match siblings.next().map(|node| (node, node.local_name())) {
                Some((node, "trans-unit" | "unit")) => {
                    delivered.extend(problems.keep(unit(node, &language, shown)))
                }
                Some((node, "body" | "group")) => open.push(elements(node)),
                Some(_) => {}
                None => drop(open.pop()),
            }
        }
    }
    problems.finish().or(delivered)
}

fn language(tag: Option<&str>) -> Result<Language, Diagnostic> {
    let remedy = "give the `file` element one, as in target-language=\"de\"";
    let tag = tag.ok_or_else(|| unreadable("it names no target language", remedy))?;
    tag.parse()
        .map_err(|_| unreadable(format!("the target language {} is no language tag", quoted(tag)), remedy))
}

fn unit(unit: Node, language: &Language, shown: &str) -> Result<Delivered, Diagnostic> {
    let key = unit.attribute("name").or(unit.attribute("id")).unwrap_or_default().to_owned();
    let place = Place { field: Some(key.clone()), ..Place::file(shown) };
    let pieces: Vec<_> = match unit.local_name() {
        "unit" => elements(unit).filter(|it| matches!(it.local_name(), "segment" | "ignorable")).collect(),
        _ => vec![unit],
    };
    let (mut source, mut translation, mut is_whole) = (String::new(), String::new(), true);
    for piece in pieces {
        let [from, into] = ["source", "target"].map(|name| named(piece, name).next());
        let state = piece.attribute("state").or(into.and_then(|it| it.attribute("state")));
        if let Some(tag) = into.and_then(placeholder) {
            let message = format!("the translation has a tool's <{tag}/> in place of some of its text");
            return Err(unreadable(message, "have the tool save markup as text, as it was sent").at(place));
        }
        let [from, into] = [from, into].map(|it| it.map(Node::string_value).unwrap_or_default());
        let is_between = piece.local_name() == "ignorable" && into.is_empty();
        let is_done =
            !into.trim().is_empty() && !state.is_some_and(|it| UNTRANSLATED.contains(&it) && from == into);
        // Half of a hazard statement is worse than all of it in another language.
        is_whole &= is_done || from.trim().is_empty() || is_between;
        source.push_str(&from);
        translation.push_str(if is_between { &from } else { &into });
    }
    is_whole &= !named(unit, "target").flat_map(|it| named(it, "mrk")).any(is_empty_segment);
    let mut record = Record::default();
    record.push(&source);
    record.push(if is_whole { &translation } else { "" });
    if let Some(problem) = flaws(&record, 1, &place) {
        return Err(problem);
    }
    let [source, translation] = [0, 1].map(|column| record.cell(column).to_owned());
    Ok(Delivered { language: language.clone(), key, source, translation, place })
}

fn is_empty_segment(marker: Node) -> bool {
    marker.attribute("mtype") == Some("seg") && marker.string_value().trim().is_empty()
}

/// An element that stands for text which is kept elsewhere.
fn placeholder(target: Node<'_>) -> Option<&str> {
    let mut open = vec![target];
    while let Some(node) = open.pop() {
        match node.local_name() {
            name @ ("x" | "bx" | "ex" | "g" | "pc" | "sc" | "ec") => return Some(name),
            "ph" if node.string_value().is_empty() => return Some("ph"),
            _ => open.extend(elements(node)),
        }
    }
    None
}

fn named<'a>(parent: Node<'a>, name: &'static str) -> impl Iterator<Item = Node<'a>> {
    elements(parent).filter(move |node| node.local_name() == name)
}
