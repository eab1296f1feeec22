//! A catalog of one listing within its sections, with its prices, for a preview.

use std::sync::Arc;

use galley_model::settings::Edition;
use galley_model::{Date, Diagnostic, Diagnostics, ItemId, Kind, NodeId, Sort};
use galley_plan::outline::Node;

use super::{NodePath, Placement, View, child};
use crate::assemble::AssembledFile;
use crate::assemble::walk::{finish, push_row};
use crate::extraction::Extraction;
use crate::listing::{Listing, xref};
use crate::log::{Event, Stage, StageLog};
use crate::prices::{Pricing, PrintedSkus, Tabs};
use crate::retag::{self, Member, NodeXml};

/// How many listings the preview of a section shows under its heading.
const OPENING_LISTINGS: usize = 3;
/// A section's table is made of at most this many rows. Its titles and columns depend on all of them.
const MAX_ROWS: usize = 200;

pub struct Excerpt {
    pub node: NodeId,
    /// The items from the top down to the listing.
    pub path: Vec<ItemId>,
    pub catalog: Vec<u8>,
    /// The edition's price file, followed by those of the editions that share its pages.
    pub prices: Vec<Vec<u8>>,
    pub tabs: Vec<u8>,
    /// The events of every listing in `catalog`.
    pub events: Vec<Event>,
    /// Whether a table is made of only some of its rows, so that its columns may differ in print.
    pub has_partial_table: bool,
    /// A sentence on where the listing is restricted, if it is.
    pub restriction: Option<String>,
    pub problems: Diagnostics,
}

struct ExcerptBuilder<'a> {
    extraction: Extraction<'a>,
    /// The nodes that the excerpt prints.
    nodes: Vec<&'a Node>,
    log: StageLog,
}

impl<'a> View<'a> {
    /// Makes the excerpt for a placement. Facts move within a child of a section, so all of that child prints. Of a
    /// section, only the opening prints.
    pub fn excerpt(&mut self, at: &Placement, date: Date) -> Result<Excerpt, Diagnostics> {
        let NodePath { nodes: path, own, is_front } = self.path(at)?;
        let extraction = Extraction { is_front, ..self.extraction() };
        let log = StageLog { events: Some(Vec::new()), ..StageLog::default() };
        let mut builder = ExcerptBuilder { extraction, nodes: Vec::new(), log };

        let depth = path.iter().position(|node| node.kind != Kind::Section).unwrap_or(path.len() - 1);
        let (sections, unit) = (&path[..depth], path[depth]);
        let (mut members, has_partial_table) = match sections.last() {
            Some(_) if unit.is_row => {
                let (rows, is_partial) = table_around(&self.in_order(sections), unit);
                (builder.members(&rows), is_partial)
            }
            _ if unit.kind == Kind::Section => {
                let (first, is_partial) = opening(&self.in_order(&path[..=depth]));
                let members = builder.members(&first);
                (vec![builder.section(unit, &members)], is_partial)
            }
            _ => {
                let is_filed = self.cached.outline.top_sort == Sort::Alphabetical
                    || sections.iter().any(|it| it.files_references());
                (builder.with_references(unit, is_filed), false)
            }
        };
        for section in sections.iter().rev() {
            members = vec![builder.wrap_in_section(section, &members)];
        }
        let (root, mut catalog) = (builder.root(self.edition, path[0], members), Vec::new());
        AssembledFile::excerpt(root).write(&self.plan.instructions.style, &mut catalog, "the listing")?;

        let StageLog { mut problems, events, .. } = builder.log;
        let (prices, tabs) =
            self.prices(&PrintedSkus::of_nodes(self.plan, &builder.nodes), date, &mut problems)?;
        problems.sort_and_dedup();
        let (node, events) = (own.id, events.unwrap_or_default());
        let path = path.iter().map(|node| self.id(node.item).clone()).collect();
        let restriction = self.restriction_note(own.item);
        Ok(Excerpt { node, path, catalog, prices, tabs, events, has_partial_table, restriction, problems })
    }

    /// The children of the last node of a path, in the order of print.
    fn in_order(&mut self, path: &[&'a Node]) -> Vec<&'a Node> {
        let ordered = self.ordered(&Vec::from_iter(path.iter().map(|node| node.item)));
        ordered.into_iter().filter_map(|item| child(path.last()?, item)).collect()
    }

    /// The price files and the tab file. Every edition of the base affects the room for a price, and so where the
    /// lines break.
    pub(super) fn prices(
        &self,
        skus: &PrintedSkus,
        date: Date,
        problems: &mut Diagnostics,
    ) -> Result<(Vec<Vec<u8>>, Vec<u8>), Diagnostic> {
        let own = self.edition;
        let others = self.plan.editions.iter().filter(|it| it.base == own.base && it.name != own.name);
        let (mut files, mut tabs, mut of_others) = (Vec::new(), Tabs::new(skus), Diagnostics::default());
        for edition in [own].into_iter().chain(others) {
            let (pricing, mut file) = (
                Pricing { is_published: false, plan: self.plan, skus, edition, date, withheld: &[] },
                Vec::new(),
            );
            let problems = if edition.name == own.name { &mut *problems } else { &mut of_others };
            tabs = tabs.merge(pricing.write(self.store, Some((&mut file, "prices")), problems)?.0);
            files.extend((edition.language == own.language).then_some(file));
        }
        let mut tab_file = Vec::new();
        tabs.write(skus, &mut tab_file).map_err(|error| Diagnostic::io("write", "tabs", &error))?;
        Ok((files, tab_file))
    }
}

/// The rows of the table that `row` is in, or those nearest to it, and whether there are more.
fn table_around<'a>(siblings: &[&'a Node], row: &Node) -> (Vec<&'a Node>, bool) {
    let mut tables = siblings.chunk_by(|a, b| a.is_row && b.is_row);
    let found = tables.find_map(|rows| Some((rows, rows.iter().position(|it| it.id == row.id)?)));
    let Some((rows, position)) = found else { return Default::default() };
    let start = position.saturating_sub(MAX_ROWS / 2).min(rows.len().saturating_sub(MAX_ROWS));
    (rows[start..].iter().take(MAX_ROWS).copied().collect(), rows.len() > MAX_ROWS)
}

/// A section's first few listings or its first table, and whether that table has more rows.
fn opening<'a>(children: &[&'a Node]) -> (Vec<&'a Node>, bool) {
    let listings = children.iter().take_while(|node| !node.is_row).take(OPENING_LISTINGS);
    let mut opening: Vec<_> = listings.copied().collect();
    let row = children.get(opening.len()).filter(|node| node.is_row);
    let (rows, is_partial) = row.map(|row| table_around(children, row)).unwrap_or_default();
    opening.extend(rows);
    (opening, is_partial)
}

impl<'a> ExcerptBuilder<'a> {
    /// Finishes some siblings. A section among them prints only its heading.
    fn members(&mut self, nodes: &[&'a Node]) -> Vec<Member<'a>> {
        let mut members = Vec::new();
        for node in nodes {
            if node.kind == Kind::Section {
                members.push(self.section(node, &[]));
            } else {
                let listing = self.run_stages(node);
                self.add(&mut members, listing);
            }
        }
        members
    }

    /// Finishes a listing, followed by the cross references that its facts make elsewhere. `is_filed` says
    /// whether an alphabetical section above it takes them.
    fn with_references(&mut self, node: &'a Node, is_filed: bool) -> Vec<Member<'a>> {
        let (listing, mut members, mut references) = (self.run_stages(node), Vec::new(), Vec::new());
        xref::generate(&self.extraction, &listing, &mut references);
        self.add(&mut members, listing);
        for reference in references.into_iter().filter(|it| is_filed || it.section.is_some()) {
            let xml = retag::reference(&self.extraction, &reference, &mut self.log);
            members.push(member(reference.node, xml));
        }
        members
    }

    fn run_stages(&mut self, node: &'a Node) -> Listing<'a> {
        node.visit(&mut |node| self.nodes.push(node));
        self.extraction.run_stages(node, Stage::Tables, &mut self.log)
    }

    fn add(&mut self, members: &mut Vec<Member<'a>>, listing: Listing<'a>) {
        let node = listing.node;
        if node.is_row {
            return push_row(members, listing);
        }
        members.extend(finish(&self.extraction, listing, &mut self.log).map(|it| member(node.id, it)));
    }

    fn section(&mut self, node: &'a Node, members: &[Member]) -> Member<'a> {
        let listing = self.extraction.run_stages(node, Stage::Tables, &mut self.log);
        member(node.id, retag::listing(&self.extraction, &listing, members, &mut self.log))
    }

    /// Wraps members in a section that prints nothing itself, since page styles select elements by their ancestors
    /// and by those ancestors' facts.
    fn wrap_in_section(&mut self, node: &'a Node, members: &[Member]) -> Member<'a> {
        let mut listing = self.extraction.look_up(node);
        listing.unprinted = std::mem::take(&mut listing.facts);
        (listing.fields, listing.inherited) = Default::default();
        member(node.id, retag::listing(&self.extraction, &listing, members, &mut self.log))
    }

    fn root(&mut self, edition: &Edition, top: &Node, members: Vec<Member>) -> retag::Root {
        let extraction = &self.extraction;
        if !extraction.is_front {
            return retag::catalog(extraction, &members, &mut self.log);
        }
        let item = &extraction.plan.content.item(top.item).id;
        let part = [&edition.cover, &edition.intro, &edition.back].iter().position(|it| it.contains(item));
        let mut parts: [Vec<Member>; 3] = Default::default();
        parts[part.unwrap_or(1)] = members;
        retag::front(extraction, edition, parts, &mut self.log)
    }
}

fn member<'a>(node: NodeId, xml: NodeXml) -> Member<'a> {
    Member::Child(node, Arc::new(xml))
}
