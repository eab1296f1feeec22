//! Stage 7: runs the stylesheet on one node. `<?insertnode N?>` marks the place of each child.

mod node_xml;
pub mod required;

use std::sync::Arc;

use compact_str::ToCompactString;
use galley_locale::Word;
use galley_model::settings::Edition;
use galley_model::{Diagnostic, FilingOrder, ItemId, Kind, NodeId, Text};
use galley_plan::outline::FRONT_PARTS;
use galley_xslt::{Document, DocumentBuilder, Report, Stylesheet};

use crate::extraction::Extraction;
use crate::listing::Listing;
use crate::listing::markup::{self, Markup};
use crate::listing::printed::{self, IN_LISTING};
use crate::listing::xref::Reference;
use crate::log::StageLog;
use crate::tables;
use required::RequiredContent;

pub use node_xml::NodeXml;

/// One of the things that a parent holds: a letter heading, a finished child, or the rows of a table.
pub enum Member<'a> {
    Letter(Text),
    Child(NodeId, Arc<NodeXml>),
    Table(Vec<Listing<'a>>),
}

/// The root element of a file, with all that it holds.
pub struct Root {
    pub xml: NodeXml,
    /// Whether the file gets a DOCTYPE. No DTD describes Galley's `Front` around a project's own elements.
    pub has_doctype: bool,
}

pub fn listing(
    extraction: &Extraction,
    listing: &Listing,
    members: &[Member],
    log: &mut StageLog,
) -> NodeXml {
    let mut input = DocumentBuilder::new();
    // The built-in stylesheet reads no facts, and they are most of a listing.
    let with_facts = extraction.plan.instructions.style.own.is_some();
    write_listing(&mut input, extraction, listing, members, with_facts);
    log.counts.tables += members.iter().filter(|member| matches!(member, Member::Table(_))).count() as u64;
    let required = RequiredContent::of(extraction, listing, members);
    run(extraction, &input.finish(), members, &required, &listing.item.id, log)
}

pub fn reference(extraction: &Extraction, reference: &Reference, log: &mut StageLog) -> NodeXml {
    let mut input = DocumentBuilder::new();
    write_reference(&mut input, extraction, reference);
    log.counts.cross_references += 1;
    run(extraction, &input.finish(), &[], &RequiredContent::default(), &reference.item, log)
}

/// Makes the catalog's root element, around the outermost listings.
pub fn catalog(extraction: &Extraction, members: &[Member], log: &mut StageLog) -> Root {
    let (plan, locale, mut input) = (extraction.plan, extraction.locale, DocumentBuilder::new());
    let (base, language) = (extraction.outline.base.as_str(), locale.language.as_str());
    input.open("catalog", &[("publication", plan.name.as_str()), ("base", base), ("xml:lang", language)]);
    if plan.publication.order != FilingOrder::default() {
        input.attribute("order", plan.publication.order.as_str());
    }
    for (word, text) in locale.phrases.overrides() {
        input.empty("word", &[("key", word.key()), ("value", text)]);
    }
    for (name, index) in &plan.publication.indexes {
        let order = plan.publication.index_order(index);
        let title = match (&index.title, index.kind.as_str(), order) {
            (Some(title), ..) => locale.phrases.text(title),
            (_, "name", _) => locale.phrases.word(Word::NameIndex),
            (_, "sku", _) => locale.phrases.word(Word::NumberIndex),
            (.., FilingOrder::Cas) => locale.phrases.word(Word::CasIndex),
            (.., FilingOrder::Hill) => locale.phrases.word(Word::FormulaIndex),
            (_, kind, _) => {
                let info = plan.content.fact_types.iter().find(|info| info.kind == *kind);
                let label = locale.label(kind, info.map_or(kind, |info| &info.label));
                &locale.labelled(locale.phrases.word(Word::Index).into(), label.into()).plain()
            }
        };
        let kind = index.kind.as_str();
        input.empty(
            "index",
            &[("name", name.as_str()), ("type", kind), ("order", order.as_str()), ("title", title)],
        );
    }
    write_members(&mut input, extraction, None, members);
    input.end();
    run_root(extraction, &input.finish(), members, log)
}

/// Makes the root element around an edition's cover, introduction and back pages.
pub fn front(
    extraction: &Extraction,
    edition: &Edition,
    parts: [Vec<Member>; 3],
    log: &mut StageLog,
) -> Root {
    let mut input = DocumentBuilder::new();
    input.open("front", &[("edition", edition.name.as_str()), ("xml:lang", edition.language.as_str())]);
    for (name, members) in FRONT_PARTS.iter().zip(&parts).filter(|(_, members)| !members.is_empty()) {
        input.start(name);
        write_members(&mut input, extraction, None, members);
        input.end();
    }
    input.end();
    run_root(extraction, &input.finish(), &Vec::from_iter(parts.into_iter().flatten()), log)
}

/// Writes a listing as the stylesheet sees it: its facts as suppressions see them, and then all that prints, in
/// order.
pub fn write_listing(
    out: &mut impl Markup,
    extraction: &Extraction,
    listing: &Listing,
    members: &[Member],
    with_facts: bool,
) {
    let (plan, field_list) = (extraction.plan, &extraction.plan.field_list);
    markup::open_listing(out, listing);
    printed::write_placement(out, listing);
    printed::insert_file(listing).iter().for_each(|file| out.attribute("file", file));
    for fact in listing.facts.iter().filter(|_| with_facts) {
        let mut shown = fact.clone();
        shown.parts.retain(|(part, _)| plan.may_show(fact.kind.as_str(), part.as_str()));
        if !shown.parts.is_empty() {
            markup::fact(out, &shown);
        }
    }
    printed::write_name(out, &IN_LISTING, extraction, listing);
    printed::write_keys_and_images(out, &IN_LISTING, extraction, listing);
    for field in listing.all_fields().filter(|field| field_list.is_listed(field.number)) {
        printed::write_field(out, &IN_LISTING, extraction, field);
    }
    for package in listing.packages.iter() {
        out.open(
            "package",
            &[("sku", package.sku.as_str()), ("print-size", &printed::size(extraction, package))],
        );
        let parts =
            markup::package_parts(package).filter(|(name, _)| with_facts && plan.may_show(name, "value"));
        parts.for_each(|(name, text)| out.leaf(name, text));
        printed::write_barcodes(out, extraction, package);
        out.end();
    }
    write_members(out, extraction, Some(listing), members);
    out.end();
}

pub fn write_reference(out: &mut impl Markup, extraction: &Extraction, reference: &Reference) {
    let [node, target] = [reference.node, reference.target].map(|id| id.to_compact_string());
    let (item, kind) = (reference.item.as_str(), Kind::Xref.as_str());
    out.open("listing", &[("node", &node), ("item", item), ("kind", kind), ("target", &target)]);
    reference.sort_key.iter().for_each(|key| out.attribute("sort", key));
    for (name, text) in [("print-name", &reference.name), ("see-name", &reference.see)] {
        out.start(name);
        markup::printed(out, extraction, text);
        out.end();
    }
    out.end();
}

fn write_members(
    out: &mut impl Markup,
    extraction: &Extraction,
    owner: Option<&Listing>,
    members: &[Member],
) {
    for member in members {
        match member {
            Member::Letter(letter) => out.empty("letter-heading", &[("value", letter)]),
            Member::Child(node, _) => out.instruction(NodeXml::MARKER, &node.to_compact_string()),
            Member::Table(rows) => tables::write(out, extraction, owner, rows),
        }
    }
}

fn children<'a>(members: &'a [Member]) -> impl Iterator<Item = (NodeId, &'a Arc<NodeXml>)> + Clone {
    members.iter().filter_map(|member| match member {
        Member::Child(node, xml) => Some((*node, xml)),
        _ => None,
    })
}

fn run(
    extraction: &Extraction,
    input: &Document,
    members: &[Member],
    required: &RequiredContent,
    item: &ItemId,
    log: &mut StageLog,
) -> NodeXml {
    let style = &extraction.plan.instructions.style;
    let bytes = transform(extraction, style.publish(), input, Some(item), log);
    let bytes = bytes
        .map(|bytes| required.check_and_mark(bytes, style.own.as_ref().map(|_| input), &mut log.problems));
    let xml = bytes.and_then(|bytes| NodeXml::join(bytes, children(members)));
    log.problems.keep(xml.map_err(|problem| problem.for_item(item))).unwrap_or_default()
}

/// Runs the stylesheet on a root. A project's stylesheet need not handle it. If it has a vocabulary of its own, a
/// catalog's only outermost listing then becomes the root; otherwise the built-in stylesheet makes the root.
fn run_root(extraction: &Extraction, input: &Document, members: &[Member], log: &mut StageLog) -> Root {
    let (style, mut has_doctype) = (&extraction.plan.instructions.style, true);
    let has_own_dtd = style.publish().doctype_system().is_some_and(|id| galley_dtd::built_in(id).is_err());
    let xml = transform(extraction, style.publish(), input, None, log).and_then(|bytes| {
        let bytes = match members {
            _ if NodeXml::is_root(&bytes, children(members).next().is_some()) => bytes,
            [Member::Child(node, _)] if has_own_dtd && !extraction.is_front => {
                format!("<?{} {node}?>", NodeXml::MARKER).into()
            }
            _ => {
                has_doctype = !(has_own_dtd && extraction.is_front);
                transform(extraction, &style.built_in, input, None, log)?
            }
        };
        NodeXml::join(bytes, children(members))
    });
    Root { xml: log.problems.keep(xml).unwrap_or_default(), has_doctype }
}

fn transform(
    extraction: &Extraction,
    sheet: &Stylesheet,
    input: &Document,
    item: Option<&ItemId>,
    log: &mut StageLog,
) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::with_capacity(1024);
    let parameters =
        [("publication", extraction.plan.name.as_str()), ("language", extraction.locale.language.as_str())];
    let report = sheet.transform_fragment(
        input,
        &parameters,
        &extraction.plan.instructions.style.files,
        &mut bytes,
    )?;
    for mut problem in problems_of(report, galley_plan::stylesheets::PUBLISH) {
        problem.place.item = item.cloned();
        log.report(problem);
    }
    Ok(bytes)
}

/// A stylesheet's warnings, and its messages as warnings, since a build has no other place to show them.
pub fn problems_of(report: Report, file: &str) -> impl Iterator<Item = Diagnostic> {
    let said = report.messages.into_iter().map(move |message| {
        let remedy = "see to what it says, or remove the xsl:message";
        Diagnostic::warning("stylesheet-message", message, remedy).at(galley_model::Place::file(file))
    });
    report.warnings.into_iter().chain(said)
}
