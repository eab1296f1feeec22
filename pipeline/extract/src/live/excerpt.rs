//! A catalog of one listing in its setting, with its prices.

use std::sync::Arc;

use galley_model::settings::Edition;
use galley_model::{Date, Diagnostic, Diagnostics, ItemId, Kind, NodeId};

use super::{Path, Placement, View, child};
use crate::assemble::walk::{finish, push_row};
use crate::assemble::{Assembled, Piece};
use crate::extraction::Extraction;
use crate::fragments::gather_alone;
use crate::listing::Listing;
use crate::notes::{Event, Notes, Stage};
use crate::outline::Node;
use crate::prices::{Pricing, Stock, Tabs};
use crate::refer;
use crate::retag::{self, Member};

/// The listings that follow a section's heading.
const OPENING_LISTINGS: usize = 3;
/// A section's table is made of at most this many rows. Its titles and columns depend on all of them.
const MOST_ROWS: usize = 200;

pub struct Excerpt {
    pub node: NodeId,
    /// From the top down to the listing.
    pub path: Vec<ItemId>,
    pub catalog: Vec<u8>,
    /// The edition's, then those of the others that share its pages.
    pub prices: Vec<Vec<u8>>,
    pub tabs: Vec<u8>,
    /// Of every listing in the catalog.
    pub events: Vec<Event>,
    /// Whether a table is made of only some of its rows, so that its columns may differ in print.
    pub has_partial_table: bool,
    pub problems: Diagnostics,
}

struct Cutter<'a> {
    extraction: Extraction<'a>,
    /// Those that print.
    nodes: Vec<&'a Node>,
    notes: Notes,
}

impl<'a> View<'a> {
    /// Facts move within a child of a section, so all of that child prints. A section prints its opening.
    pub fn excerpt(&mut self, at: &Placement, date: Date) -> Result<Excerpt, Diagnostics> {
        let Path { nodes: path, own, is_front } = self.path(at)?;
        let extraction = Extraction { is_front, ..self.extraction() };
        let notes = Notes { events: Some(Vec::new()), ..Notes::default() };
        let mut cutter = Cutter { extraction, nodes: Vec::new(), notes };

        let depth = path.iter().position(|node| node.kind != Kind::Section).unwrap_or(path.len() - 1);
        let (sections, unit) = (&path[..depth], path[depth]);
        let (mut members, has_partial_table) = match sections.last() {
            Some(section) if unit.is_row => {
                let (rows, is_partial) = table_around(&self.in_order(section), unit);
                (cutter.members(&rows), is_partial)
            }
            _ if unit.kind == Kind::Section => {
                let (first, is_partial) = opening(&self.in_order(unit));
                let members = cutter.members(&first);
                (vec![cutter.section(unit, &members)], is_partial)
            }
            _ => (cutter.with_references(unit), false),
        };
        for section in sections.iter().rev() {
            members = vec![cutter.surround(section, &members)];
        }
        let (root, mut catalog) = (cutter.root(self.edition, path[0], members), Vec::new());
        Assembled::excerpt(root).write(&self.plan.instructions.style, &mut catalog, "the listing")?;

        let Notes { mut problems, events, .. } = cutter.notes;
        let (prices, tabs) = self.prices(&Stock::of_nodes(self.plan, &cutter.nodes), date, &mut problems)?;
        problems.settle();
        let (node, events) = (own.id, events.unwrap_or_default());
        let path = path.iter().map(|node| self.id(node.item).clone()).collect();
        Ok(Excerpt { node, path, catalog, prices, tabs, events, has_partial_table, problems })
    }

    fn in_order(&mut self, parent: &'a Node) -> Vec<&'a Node> {
        self.ordered(Some(parent.item)).into_iter().filter_map(|item| child(parent, item)).collect()
    }

    /// Every edition of the base has a say in the room for a price, and so in where the lines break.
    fn prices(
        &self,
        stock: &Stock,
        date: Date,
        problems: &mut Diagnostics,
    ) -> Result<(Vec<Vec<u8>>, Vec<u8>), Diagnostic> {
        let own = self.edition;
        let others = self.plan.editions.iter().filter(|it| it.base == own.base && it.name != own.name);
        let (mut files, mut tabs, mut of_others) = (Vec::new(), Tabs::new(stock), Diagnostics::default());
        for edition in [own].into_iter().chain(others) {
            let (pricing, mut file) = (
                Pricing { is_published: false, plan: self.plan, stock, edition, date, withheld: &[] },
                Vec::new(),
            );
            let problems = if edition.name == own.name { &mut *problems } else { &mut of_others };
            tabs = tabs.merge(pricing.write(self.store, Some((&mut file, "prices")), problems)?.0);
            files.extend((edition.language == own.language).then_some(file));
        }
        let mut tab_file = Vec::new();
        tabs.write(stock, &mut tab_file).map_err(|error| Diagnostic::io("write", "tabs", &error))?;
        Ok((files, tab_file))
    }
}

/// The rows of the table that `row` is in, or those nearest to it, and whether there are more.
fn table_around<'a>(siblings: &[&'a Node], row: &Node) -> (Vec<&'a Node>, bool) {
    let mut tables = siblings.chunk_by(|a, b| a.is_row && b.is_row);
    let found = tables.find_map(|rows| Some((rows, rows.iter().position(|it| it.id == row.id)?)));
    let Some((rows, position)) = found else { return Default::default() };
    let start = position.saturating_sub(MOST_ROWS / 2).min(rows.len().saturating_sub(MOST_ROWS));
    (rows[start..].iter().take(MOST_ROWS).copied().collect(), rows.len() > MOST_ROWS)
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

impl<'a> Cutter<'a> {
    /// A section among them prints only its heading.
    fn members(&mut self, nodes: &[&'a Node]) -> Vec<Member<'a>> {
        let mut members = Vec::new();
        for node in nodes {
            if node.kind == Kind::Section {
                members.push(self.section(node, &[]));
            } else {
                let listing = self.refine(node);
                self.add(&mut members, listing);
            }
        }
        members
    }

    /// A listing, then the cross references that its facts make elsewhere.
    fn with_references(&mut self, node: &'a Node) -> Vec<Member<'a>> {
        let (listing, mut members, mut references) = (self.refine(node), Vec::new(), Vec::new());
        refer::generate(&self.extraction, &listing, &mut references);
        self.add(&mut members, listing);
        for reference in references {
            let piece = retag::reference(&self.extraction, &reference, &mut self.notes);
            members.push(member(reference.node, piece));
        }
        members
    }

    fn refine(&mut self, node: &'a Node) -> Listing<'a> {
        node.visit(&mut |node| self.nodes.push(node));
        self.extraction.refine(node, Stage::Tables, &mut self.notes)
    }

    fn add(&mut self, members: &mut Vec<Member<'a>>, listing: Listing<'a>) {
        let node = listing.node;
        if node.is_row {
            return push_row(members, listing);
        }
        members.extend(finish(&self.extraction, listing, &mut self.notes).map(|it| member(node.id, it)));
    }

    fn section(&mut self, node: &'a Node, members: &[Member]) -> Member<'a> {
        let listing = self.extraction.refine(node, Stage::Tables, &mut self.notes);
        member(node.id, retag::listing(&self.extraction, &listing, members, &mut self.notes))
    }

    /// A section that says nothing itself. Page styles choose by what an element stands in.
    fn surround(&mut self, node: &'a Node, members: &[Member]) -> Member<'a> {
        let listing = Listing {
            facts: Vec::new(),
            inherited: Vec::new(),
            ..gather_alone(&self.extraction, node, &mut Notes::default())
        };
        member(node.id, retag::listing(&self.extraction, &listing, members, &mut self.notes))
    }

    fn root(&mut self, edition: &Edition, top: &Node, members: Vec<Member>) -> retag::Root {
        let extraction = &self.extraction;
        if !extraction.is_front {
            return retag::catalog(extraction, &members, &mut self.notes);
        }
        let item = &extraction.plan.content.item(top.item).id;
        let part = [&edition.cover, &edition.intro, &edition.back].iter().position(|it| it.contains(item));
        let mut parts: [Vec<Member>; 3] = Default::default();
        parts[part.unwrap_or(1)] = members;
        retag::front(extraction, edition, parts, &mut self.notes)
    }
}

fn member<'a>(node: NodeId, piece: Piece) -> Member<'a> {
    Member::Child(node, Arc::new(piece))
}
