//! Stage 7: runs the stylesheet on one node. `<?insertnode N?>` marks the place of each child.

use std::sync::Arc;

use compact_str::ToCompactString;
use galley_locale::Word;
use galley_model::settings::Edition;
use galley_model::{Diagnostic, FilingOrder, ItemId, Kind, NodeId, Text};
use galley_xslt::{Document, DocumentBuilder, Report, Stylesheet};

use crate::assemble::Piece;
use crate::extraction::Extraction;
use crate::listing::Listing;
use crate::markup::{self, Markup};
use crate::notes::Notes;
use crate::outline::FRONT_PARTS;
use crate::present::{self, IN_LISTING};
use crate::refer::Reference;
use crate::required::Required;
use crate::tables;

/// What a parent holds, in the order of print.
pub enum Member<'a> {
    Letter(Text),
    Child(NodeId, Arc<Piece>),
    Table(Vec<Listing<'a>>),
}

/// A whole file.
pub struct Root {
    pub piece: Piece,
    /// False for Galley's `Front` around a project's own elements, which no DTD describes.
    pub has_doctype: bool,
}

pub fn listing(extraction: &Extraction, listing: &Listing, members: &[Member], notes: &mut Notes) -> Piece {
    let mut input = DocumentBuilder::new();
    // The built-in stylesheet reads no facts, and they are most of a listing.
    let with_facts = extraction.plan.instructions.style.own.is_some();
    write_listing(&mut input, extraction, listing, members, with_facts);
    notes.counts.tables += members.iter().filter(|member| matches!(member, Member::Table(_))).count() as u64;
    let required = Required::of(extraction, listing, members);
    run(extraction, &input.finish(), (members, &required), &listing.item.id, notes)
}

pub fn reference(extraction: &Extraction, reference: &Reference, notes: &mut Notes) -> Piece {
    let mut input = DocumentBuilder::new();
    write_reference(&mut input, extraction, reference);
    notes.counts.cross_references += 1;
    run(extraction, &input.finish(), (&[], &Required::default()), &reference.item, notes)
}

/// What stands around the outermost listings.
pub fn catalog(extraction: &Extraction, members: &[Member], notes: &mut Notes) -> Root {
    let (plan, voice, mut input) = (extraction.plan, extraction.voice, DocumentBuilder::new());
    let (base, language) = (extraction.outline.base.as_str(), voice.language.as_str());
    input.open("catalog", &[("publication", plan.name.as_str()), ("base", base), ("xml:lang", language)]);
    if plan.publication.order != FilingOrder::default() {
        input.attribute("order", plan.publication.order.as_str());
    }
    for (word, text) in voice.phrases.overrides() {
        input.empty("word", &[("key", word.key()), ("value", text)]);
    }
    for (name, index) in &plan.publication.indexes {
        let order = plan.publication.index_order(index);
        let title = match (&index.title, index.kind.as_str(), order) {
            (Some(title), ..) => voice.phrases.text(title),
            (_, "name", _) => voice.phrases.word(Word::NameIndex),
            (_, "sku", _) => voice.phrases.word(Word::NumberIndex),
            (.., FilingOrder::Cas) => voice.phrases.word(Word::CasIndex),
            (.., FilingOrder::Hill) => voice.phrases.word(Word::FormulaIndex),
            (_, kind, _) => {
                let info = plan.content.fact_types.iter().find(|info| info.kind == *kind);
                let label = voice.label(kind, info.map_or(kind, |info| &info.label));
                &voice.labelled(voice.phrases.word(Word::Index).into(), label.into()).plain()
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
    run_root(extraction, &input.finish(), members, notes)
}

/// What stands around an edition's cover, introduction and back pages.
pub fn front(extraction: &Extraction, edition: &Edition, parts: [Vec<Member>; 3], notes: &mut Notes) -> Root {
    let mut input = DocumentBuilder::new();
    input.open("front", &[("edition", edition.name.as_str()), ("xml:lang", edition.language.as_str())]);
    for (name, members) in FRONT_PARTS.iter().zip(&parts).filter(|(_, members)| !members.is_empty()) {
        input.start(name);
        write_members(&mut input, extraction, None, members);
        input.end();
    }
    input.end();
    run_root(extraction, &input.finish(), &Vec::from_iter(parts.into_iter().flatten()), notes)
}

/// The listing as the stylesheet sees it: as XPaths do, with all else that prints, in the order of print.
pub fn write_listing(
    out: &mut impl Markup,
    extraction: &Extraction,
    listing: &Listing,
    members: &[Member],
    with_facts: bool,
) {
    let (plan, recipe) = (extraction.plan, &extraction.plan.recipe);
    markup::open_listing(out, listing);
    present::write_placement(out, listing);
    for fact in listing.facts.iter().filter(|_| with_facts) {
        let mut shown = fact.clone();
        shown.parts.retain(|(part, _)| plan.may_show(fact.kind.as_str(), part.as_str()));
        if !shown.parts.is_empty() {
            markup::fact(out, &shown);
        }
    }
    present::write_name(out, &IN_LISTING, extraction, listing);
    present::write_keys_and_images(out, &IN_LISTING, extraction, listing);
    for field in listing.all_fields().filter(|field| recipe.is_listed(field.number)) {
        present::write_field(out, &IN_LISTING, extraction, field);
    }
    for package in listing.packages.iter() {
        out.open(
            "package",
            &[("sku", package.sku.as_str()), ("print-size", &present::size(extraction, package))],
        );
        let parts =
            markup::package_parts(package).filter(|(name, _)| with_facts && plan.may_show(name, "value"));
        parts.for_each(|(name, text)| out.leaf(name, text));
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
            Member::Child(node, _) => out.instruction(Piece::MARKER, &node.to_compact_string()),
            Member::Table(rows) => tables::write(out, extraction, owner, rows),
        }
    }
}

fn children<'a>(members: &'a [Member]) -> impl Iterator<Item = (NodeId, &'a Arc<Piece>)> + Clone {
    members.iter().filter_map(|member| match member {
        Member::Child(node, piece) => Some((*node, piece)),
        _ => None,
    })
}

fn run(
    extraction: &Extraction,
    input: &Document,
    (members, required): (&[Member], &Required),
    item: &ItemId,
    notes: &mut Notes,
) -> Piece {
    let style = &extraction.plan.instructions.style;
    let bytes = transform(extraction, style.publish(), input, Some(item), notes);
    let bytes =
        bytes.map(|bytes| required.follow(bytes, style.own.as_ref().map(|_| input), &mut notes.problems));
    let piece = bytes.and_then(|bytes| Piece::join(bytes, children(members)));
    notes.problems.keep(piece.map_err(|problem| problem.for_item(item))).unwrap_or_default()
}

/// A project's stylesheet need not know the root. Then a catalog's one outermost listing is the root, if it has a
/// vocabulary of its own, and otherwise the built-in root stands in.
fn run_root(extraction: &Extraction, input: &Document, members: &[Member], notes: &mut Notes) -> Root {
    let (style, mut has_doctype) = (&extraction.plan.instructions.style, true);
    let has_own_dtd = style.publish().doctype_system().is_some_and(|id| galley_dtd::built_in(id).is_err());
    let piece = transform(extraction, style.publish(), input, None, notes).and_then(|bytes| {
        let bytes = match members {
            _ if Piece::is_root(&bytes, children(members).next().is_some()) => bytes,
            [Member::Child(node, _)] if has_own_dtd && !extraction.is_front => {
                format!("<?{} {node}?>", Piece::MARKER).into()
            }
            _ => {
                has_doctype = !(has_own_dtd && extraction.is_front);
                transform(extraction, &style.built_in, input, None, notes)?
            }
        };
        Piece::join(bytes, children(members))
    });
    Root { piece: notes.problems.keep(piece).unwrap_or_default(), has_doctype }
}

fn transform(
    extraction: &Extraction,
    sheet: &Stylesheet,
    input: &Document,
    item: Option<&ItemId>,
    notes: &mut Notes,
) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::with_capacity(1024);
    let parameters =
        [("publication", extraction.plan.name.as_str()), ("language", extraction.voice.language.as_str())];
    let report = sheet.transform_fragment(
        input,
        &parameters,
        &extraction.plan.instructions.style.files,
        &mut bytes,
    )?;
    for mut problem in problems_of(report, crate::style::PUBLISH) {
        problem.place.item = item.cloned();
        notes.report(problem);
    }
    Ok(bytes)
}

/// A build has no other place than its diagnostics for what a stylesheet says.
pub fn problems_of(report: Report, file: &str) -> impl Iterator<Item = Diagnostic> {
    let said = report.messages.into_iter().map(move |message| {
        let remedy = "see to what it says, or remove the xsl:message";
        Diagnostic::warning("stylesheet-message", message, remedy).at(galley_model::Place::file(file))
    });
    report.warnings.into_iter().chain(said)
}
