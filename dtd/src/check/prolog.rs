//! What stands outside the root element, and the choice of DTD.

use galley_model::{Diagnostic, Place};
use quick_xml::events::Event;

use super::report::Document;
use super::tag::Tag;
use crate::entities::{Entities, Expansion};
use crate::schema::Dtd;
use crate::{BUILT_IN, Load, Undeclared, built_in, ill_formed, parse, syntax};

/// Reads up to the root element, and gives the DTD and the root's start tag.
///
/// A DTD that cannot be read is reported and gives nothing: without it, each entity would be a false report.
pub fn read(
    document: &mut Document,
    load: Load,
    undeclared: Undeclared,
) -> Result<Option<(Dtd, Event<'static>)>, Diagnostic> {
    let (mut doctype, mut buffer) = (None, Vec::new());
    loop {
        match document.next(&mut buffer)? {
            root @ (Event::Start(_) | Event::Empty(_)) => {
                let name = root.split(syntax::is_space).next().unwrap_or_default();
                return Ok(Some((choose_dtd(doctype, name, undeclared, document), root.into_owned())));
            }
            Event::Decl(declaration) if document.source().offset() == 0 => check_declaration(&declaration)?,
            Event::DocType(_) if doctype.is_none() => match read_doctype(document, load) {
                None => return Ok(None),
                read => doctype = read,
            },
            Event::Eof => {
                return Err(ill_formed("the file has no element", "check that it was written in full"));
            }
            other => check_outside(&other, document)?,
        }
    }
}

/// Reads what follows the root element.
pub fn read_epilog(document: &mut Document) -> Result<(), Diagnostic> {
    let mut buffer = Vec::new();
    loop {
        match document.next(&mut buffer)? {
            Event::Eof => return Ok(()),
            other => check_outside(&other, document)?,
        }
    }
}

fn check_outside(event: &Event, document: &mut Document) -> Result<(), Diagnostic> {
    match event {
        Event::Comment(_) => return Ok(()),
        Event::PI(instruction) => return check_target(instruction.target()),
        Event::Decl(_) | Event::DocType(_) => return Err(misplaced_declaration()),
        Event::Text(text) if syntax::leading_space(text) == text.len() => return Ok(()),
        Event::Text(text) => document.source().skip(syntax::leading_space(text)),
        _ => {}
    }
    Err(ill_formed("this stands outside the root element", "put all text and elements inside one element"))
}

pub fn misplaced_declaration() -> Diagnostic {
    let remedy = "put `<?xml …?>` at the very start of the file, and one DOCTYPE before the root element";
    ill_formed("this declaration is out of place", remedy)
}

pub fn check_target(target: &str) -> Result<(), Diagnostic> {
    if syntax::is_target(target) {
        return Ok(());
    }
    Err(ill_formed(format!("a processing instruction cannot be named `{target:.80}`"), "rename it"))
}

fn check_declaration(text: &str) -> Result<(), Diagnostic> {
    let mut tag = Tag::new("?xml");
    tag.read(text.strip_prefix("xml").unwrap_or(text), &Entities::default(), &mut Expansion::default())?;
    let mut in_order = ["version", "encoding", "standalone"].into_iter();
    let minor = tag.get("version").and_then(|version| version.strip_prefix("1."));
    let is_sound = tag.attributes.iter().all(|(name, _)| in_order.any(|known| known == *name))
        && minor.is_some_and(|minor| minor.parse::<u32>().is_ok())
        && matches!(tag.get("standalone"), None | Some("yes" | "no"));
    let remedy = "write <?xml version=\"1.0\" encoding=\"UTF-8\"?>";
    if is_sound { Ok(()) } else { Err(ill_formed("the XML declaration is malformed", remedy)) }
}

fn read_doctype(document: &mut Document, load: Load) -> Option<(String, Dtd)> {
    let position = document.source().position();
    let place = document.place(position);
    let file = place.file.clone().unwrap_or_default();
    match parse::doctype(&String::from_utf8_lossy(document.source().event()), place, load) {
        Ok(doctype) => Some(doctype),
        Err(problems) => {
            for mut problem in problems {
                show_beside(&file, &mut problem.place);
                document.keep(problem);
            }
            None
        }
    }
}

/// Turns a system id, which is relative to the document, into a path like the document's own.
fn show_beside(document: &str, place: &mut Place) {
    if let Some(file) = place.file.as_mut().filter(|file| *file != document) {
        *file = crate::entities::join(document, file);
    }
}

/// The DTD to check against: the document's own or, if that declares no element, the built-in one for `root`.
fn choose_dtd(
    doctype: Option<(String, Dtd)>,
    root: &str,
    undeclared: Undeclared,
    document: &mut Document,
) -> Dtd {
    let entities = match doctype {
        Some((named, dtd)) if dtd.declared_names().next().is_some() => {
            if named != root {
                let message =
                    format!("the root element is <{root:.80}>, but the DOCTYPE names <{named:.80}>");
                document.report(Diagnostic::error("element-root", message, "make the two agree"));
            }
            return dtd;
        }
        Some((_, dtd)) => dtd.entities,
        None => Entities::default(),
    };
    if undeclared == Undeclared::Accept {
        let mut dtd = Dtd::default();
        dtd.entities.extend(entities);
        return dtd;
    }
    let mut built_in = BUILT_IN.iter().filter_map(|(name, text)| Dtd::parse(text, name, &built_in).ok());
    let mut dtd = built_in.find(|dtd| dtd.has_root(root)).unwrap_or_else(|| {
        let message = format!("no DTD declares <{root:.80}>, so only the syntax and the tables are checked");
        let remedy = "name a DTD in a DOCTYPE; a stylesheet does so with doctype-system in xsl:output";
        document.report(Diagnostic::warning("no-dtd", message, remedy));
        Dtd::default()
    });
    dtd.entities.extend(entities);
    dtd
}
