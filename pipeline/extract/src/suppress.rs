//! Stage 4: deletes what the stored XPaths match.

use galley_model::{Diagnostic, Fact, ItemId};
use galley_plan::field_list::FieldSource;
use galley_plan::suppressions::{Rule, invalid};
use galley_xslt::{Document, DocumentBuilder, Node, NodeKind, XPathError};

use crate::extraction::Extraction;
use crate::listing::{FactKey, Field, Listing, markup, take_facts, with_related};
use crate::log::{Stage, StageLog};
use crate::{fragments, transforms};

/// What an XPath matched, by its position in the listing. A second number is the position of a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    Fact(usize, Option<usize>),
    Package(usize, Option<usize>),
    Field(usize),
}

/// The suppressions that apply to an item in the extraction's base.
pub fn rules<'a>(extraction: &Extraction<'a>, item: &ItemId) -> impl Iterator<Item = &'a Rule> + use<'a> {
    let (extraction, base) = (*extraction, &extraction.outline.base);
    extraction.plan.suppressions.for_item(item).filter(move |rule| {
        rule.row.base.as_ref().inspect(|_| extraction.note_dependence_on_base()).is_none_or(|it| it == base)
    })
}

pub fn apply(extraction: &Extraction, listing: &mut Listing, log: &mut StageLog) {
    listing.children.iter_mut().for_each(|child| apply(extraction, child, log));
    let found = find(extraction, listing, &listing.facts, &listing.fields, log);
    for rule in rules(extraction, &listing.item.id) {
        let has_matched = found.iter().any(|(_, by)| by.position == rule.position);
        log.tried.insert((rule.position, has_matched));
        if extraction.checks_expectations {
            log.problems.keep(check_expectation(extraction, listing, rule));
        }
    }
    if !found.is_empty() {
        found.iter().for_each(|(found, rule)| record(extraction, listing, *found, rule, log));
        found.iter().for_each(|(one, rule)| check_related(extraction, listing, *one, rule, &found, log));
        delete(extraction, listing, found.into_iter().map(|(found, _)| found).collect(), log);
        listing.fields = transforms::evaluate(extraction, listing, &listing.facts, |_| true);
    }
}

/// What the listing's XPaths would match if it had these facts and fields.
pub fn find<'a>(
    extraction: &Extraction<'a>,
    listing: &Listing,
    facts: &[Fact],
    fields: &[Field],
    log: &mut StageLog,
) -> Vec<(Match, &'a Rule)> {
    let (mut document, mut found) = (None, Vec::new());
    for rule in rules(extraction, &listing.item.id) {
        let document = document.get_or_insert_with(|| as_document(extraction, listing, facts, fields));
        let matches = rule.xpath.select(document).and_then(|nodes| {
            let identified =
                nodes.into_iter().map(|node| identify(node, facts.len(), listing.packages.len()));
            identified.collect::<Result<Vec<_>, _>>().map_err(|what| XPathError {
                message: format!("it matches {what}"),
                span: 0..rule.row.xpath.len(),
            })
        });
        let matches = log.problems.keep(matches.map_err(|error| invalid(&rule.row, error)));
        found.extend(matches.into_iter().flatten().map(|it| (it, rule)));
    }
    found
}

fn as_document(extraction: &Extraction, listing: &Listing, facts: &[Fact], fields: &[Field]) -> Document {
    let mut builder = DocumentBuilder::new();
    markup::listing(&mut builder, extraction, listing, facts, fields);
    builder.finish()
}

fn identify(node: Node, facts: usize, packages: usize) -> Result<Match, &'static str> {
    if !matches!(node.kind(), NodeKind::Element | NodeKind::Text | NodeKind::Root) {
        return Err("an attribute, which cannot go without its element");
    }
    let mut path: Vec<_> =
        std::iter::successors(Some(node), |node| node.parent()).map(Node::child_index).collect();
    path.reverse();
    // The first two steps are the document and the listing.
    match (path.get(2).copied(), path.get(3).copied()) {
        (None, _) => Err("the whole listing, which only an outline row's `exclude` can leave out"),
        (Some(child), part) if child < facts => Ok(Match::Fact(child, part)),
        (Some(child), part) if child < facts + packages => Ok(Match::Package(child - facts, part)),
        (Some(child), None) => Ok(Match::Field(child - facts - packages)),
        (Some(_), Some(_)) => Err("a piece of a field, which is made afresh from its facts"),
    }
}

/// Checks that a suppression still matches the text in its `expect`. It finds its fact by number, and a feed may have
/// put another text under that number.
fn check_expectation(extraction: &Extraction, listing: &Listing, rule: &Rule) -> Result<(), Diagnostic> {
    let Some(expected) = &rule.row.expect else { return Ok(()) };
    let extraction = extraction.in_default_language();
    let mut original =
        fragments::gather_without_children(&extraction, listing.node, &mut StageLog::default());
    transforms::apply(&extraction, &mut original);
    let document = as_document(&extraction, &original, &original.facts, &original.fields);
    let nodes = rule.xpath.select(&document).unwrap_or_default();

    // People type a hyphen for the minus sign that a field prints.
    let squeeze = |text: &str| text.split_whitespace().collect::<String>().replace('−', "-");
    let whole = nodes.iter().map(|node| node.string_value()).collect::<Vec<_>>().join(" ");
    // People copy a fact's text, and not the `about` that ends its element.
    let said = nodes.iter().map(|node| match identify(*node, original.facts.len(), 0) {
        Ok(Match::Fact(fact, None)) => {
            original.facts[fact].content().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(" ")
        }
        _ => markup::text_of(*node),
    });
    let said = said.collect::<Vec<_>>().join(" ");
    if nodes.is_empty() || [&whole, &said].iter().any(|text| squeeze(text) == squeeze(expected)) {
        return Ok(());
    }
    let message = format!("it was made to switch off `{expected}`, but now matches `{said}`");
    let remedy = "if the new text is not to print either, put it in `expect`; if it is, remove the row";
    Err(rule.place(Diagnostic::error("suppression-outdated", message, remedy)).for_item(&listing.item.id))
}

fn record(extraction: &Extraction, listing: &Listing, found: Match, rule: &Rule, log: &mut StageLog) {
    log.counts.suppressed += 1;
    log.explain(Stage::Suppress, listing, || {
        let what = match found {
            Match::Fact(fact, None) => FactKey::of(&listing.facts[fact]).to_string(),
            Match::Fact(fact, Some(part)) => {
                format!("`{}` of {}", listing.facts[fact].parts[part].0, FactKey::of(&listing.facts[fact]))
            }
            Match::Package(package, None) => format!("package {}", listing.packages[package].sku),
            Match::Package(package, Some(_)) => {
                format!("a part of package {}", listing.packages[package].sku)
            }
            Match::Field(field) => {
                format!("field `{}`", extraction.plan.field_list.field(listing.fields[field].number).name)
            }
        };
        format!("{what} went: `{}` matches it ({})", rule.row.xpath, rule.row.origin)
    });
    let (plan, facts) = (extraction.plan, &listing.facts);
    let required = match found {
        Match::Fact(fact, Some(part)) if plan.requires(&facts[fact], part) => Some(&facts[fact].kind),
        Match::Fact(fact, Some(_)) if facts[fact].content().count() > 1 => None,
        Match::Fact(fact, _) => is_required(extraction, &facts[fact]).then_some(&facts[fact].kind),
        Match::Field(field) => listing.fields[field].required.first().map(|(kind, _)| kind),
        Match::Package(..) => None,
    };
    if let Some(kind) = required.filter(|_| rule.row.expect.is_none()) {
        let remedy = "put the text that is to go in the row's `expect`, so that no other can go unnoticed";
        let message = format!("it switches off the required `{kind}`, whatever that comes to say");
        let problem = Diagnostic::error("required-suppressed", message, remedy);
        log.report(rule.place(problem).for_item(&listing.item.id));
    }
}

/// Reports a required fact that goes only because it is about a suppressed one. `expect` guards only the text that
/// its own row matches.
fn check_related(
    extraction: &Extraction,
    listing: &Listing,
    found: Match,
    rule: &Rule,
    all: &[(Match, &Rule)],
    log: &mut StageLog,
) {
    let (Match::Fact(fact, part), facts) = (found, &listing.facts) else { return };
    if part.is_some() && facts[fact].content().count() > 1 {
        return;
    }
    let is_matched = |at: usize| all.iter().any(|(it, _)| *it == Match::Fact(at, None));
    let mut related = with_related(facts, vec![fact]).into_iter().skip(1);
    if let Some(at) = related.find(|at| is_required(extraction, &facts[*at]) && !is_matched(*at)) {
        let message = format!(
            "it also switches off the required {}, which is about that fact",
            FactKey::of(&facts[at])
        );
        let remedy =
            "remove that fact's `about`, or suppress it in a row of its own with its text in `expect`";
        log.report(
            rule.place(Diagnostic::error("required-suppressed", message, remedy)).for_item(&listing.item.id),
        );
    }
}

fn is_required(extraction: &Extraction, fact: &Fact) -> bool {
    (0..fact.parts.len()).any(|part| extraction.plan.requires(fact, part))
}

fn delete(extraction: &Extraction, listing: &mut Listing, mut found: Vec<Match>, log: &mut StageLog) {
    let whole = |position: usize, fact: &Fact| {
        let goes = |part| found.contains(&Match::Fact(position, part));
        let mut content =
            fact.parts.iter().enumerate().filter(|(_, (name, _))| *name != galley_model::PartName::ABOUT);
        goes(None) || (content.clone().next().is_some() && content.all(|(part, _)| goes(Some(part))))
    };
    let matched: Vec<_> = (0..listing.facts.len()).filter(|it| whole(*it, &listing.facts[*it])).collect();
    let going = with_related(&listing.facts, matched.clone());
    for related in &going[matched.len()..] {
        let message =
            || format!("{} went with the fact that it is about", FactKey::of(&listing.facts[*related]));
        log.explain(Stage::Suppress, listing, message);
    }

    // Deleting from the end leaves the positions of the rest as they were.
    found.sort_unstable();
    found.dedup();
    for found in found.into_iter().rev() {
        match found {
            Match::Fact(fact, Some(part)) if !going.contains(&fact) => {
                drop(listing.facts[fact].parts.remove(part))
            }
            Match::Fact(..) => {}
            Match::Package(package, None) => log.withheld.push(listing.packages.to_mut().remove(package).sku),
            Match::Package(package, Some(part)) => {
                let package = &mut listing.packages.to_mut()[package];
                let name = markup::package_parts(package).nth(part).map(|(name, _)| name.to_owned());
                match name.as_deref() {
                    Some("size") => package.size = None,
                    Some("unit") => package.unit = None,
                    name => package.extra.retain(|(column, _)| Some(column.as_str()) != name),
                }
            }
            Match::Field(field) => {
                // A fact type can be a field twice: after its label, and bare in a cell.
                let field_list = &extraction.plan.field_list;
                let name = &field_list.field(listing.fields[field].number).name;
                let same = field_list
                    .fields(transforms::columns(extraction, listing))
                    .filter(|(_, it)| it.name == *name);
                listing.silenced.extend(same.map(|(number, _)| number));
                let printed = listing.fields.iter().filter(|it| field_list.field(it.number).name == *name);
                let printed = Vec::from_iter(printed);
                let completes = |other: &&Field| {
                    field_list.field(other.number).source == FieldSource::MissingParts
                        && other
                            .facts()
                            .all(|key| printed.iter().flat_map(|it| it.facts()).any(|it| it == key))
                };
                listing
                    .suppressed_fields
                    .extend(listing.fields.iter().filter(completes).chain(printed.clone()).cloned());
            }
        }
    }
    listing.suppressed = take_facts(&mut listing.facts, &going);
}
