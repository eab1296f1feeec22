//! Reads a catalog or its front matter as a stream of listings, each with only what is its own.

mod part;
mod table;

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use galley_catalog::{Element, ElementNumber, Event, Events, Node, Role};
use galley_model::{Diagnostic, ItemId, Text};

use super::pairing::digest;
use part::NON_PRINTING;
use table::Table;

pub use part::{Part, PartKind, Resolver, each_sku, last_within, markup_of, pictures_in};

/// One XML file of a run.
#[derive(Clone)]
pub struct Document<'a> {
    pub path: PathBuf,
    pub project: &'a Path,
    /// The number of its root.
    pub first: ElementNumber,
}

/// What an outline keeps of each listing.
#[derive(Clone, Debug)]
pub struct ListingInfo {
    pub role: Role,
    pub number: ElementNumber,
    /// The last element of the listing, or of what is beneath it.
    pub last: ElementNumber,
    pub parent: Option<ElementNumber>,
    /// The listing whose table it is a row of.
    pub table: Option<ElementNumber>,
    /// The key that sorts siblings in reading order. In a folded table, that is down each copy in turn.
    pub order: (ElementNumber, u32, ElementNumber),
    /// The digest of its id, or of a cross reference's target.
    pub id: Option<u64>,
    pub item: Option<ItemId>,
    pub name: Option<Text>,
    /// The digest of all the listing's own markup, with its tables' rows. It reveals changes that are in no part.
    pub markup_digest: u64,
}

pub struct Listing {
    pub info: ListingInfo,
    pub parts: Vec<Part>,
}

/// A listing that is being read.
struct Scope {
    number: ElementNumber,
    /// The position of the listing's element among the open elements.
    depth: usize,
    markup_digest: std::hash::DefaultHasher,
    /// Rows that belong to no listing of their own.
    rows: Vec<Part>,
    /// The table that is being read, with the position of its `tbody` among the open elements.
    table: Option<(usize, Table)>,
}

struct Reader<'t> {
    open: Vec<Element>,
    scopes: Vec<Scope>,
    latest: ElementNumber,
    take: &'t mut dyn FnMut(Listing),
}

impl Document<'_> {
    /// Visits each listing when it ends, and so children before their parents.
    pub fn each_listing(&self, take: &mut dyn FnMut(Listing)) -> Result<(), Diagnostic> {
        let mut events = Events::open(&self.path, self.project)?;
        (events.number, events.keeps_entities) = (self.first, true);
        let mut reader = Reader { open: Vec::new(), scopes: Vec::new(), latest: self.first, take };
        loop {
            match events.next()? {
                Event::Start(element) => reader.start(element),
                Event::Text(text) => reader.open.last_mut().into_iter().for_each(|open| open.push_text(text)),
                Event::End => reader.end(),
                Event::Done => return Ok(()),
            }
        }
    }
}

impl ListingInfo {
    fn new(role: Role, element: &Element, parent: Option<ElementNumber>) -> Self {
        let name = match role {
            Role::BookPart => Some(element.name.to_ascii_lowercase()),
            Role::Letter => Some(element.attribute("value").map_or_else(|| element.plain_text(), Text::from)),
            _ => element.own_name().map(|name| name.plain_text()),
        };
        let id = element.attribute(if role == Role::Reference { "target" } else { "id" }).map(digest);
        let (number, item) = (element.number, element.attribute("item").map(ItemId::from));
        Self {
            role,
            number,
            last: number,
            parent,
            table: None,
            order: (number, 0, number),
            id,
            item,
            name,
            markup_digest: 0,
        }
    }
}

impl Reader<'_> {
    fn start(&mut self, element: Element) {
        self.latest = element.number;
        let depth = self.open.len();
        match self.scopes.last_mut() {
            Some(Scope { table: Some(_), .. }) => {}
            Some(scope) if element.name == "tbody" && lists_products(&self.open) => {
                let table = Table::new(&self.open[scope.depth], &self.open[depth - 1], element.number);
                scope.table = Some((depth, table));
            }
            Some(_) if element.role().is_none() => {}
            _ => {
                let (markup_digest, rows, table) = Default::default();
                self.scopes.push(Scope { number: element.number, depth, markup_digest, rows, table });
            }
        }
        self.open.push(element);
    }

    fn end(&mut self) {
        let (Some(element), Some(scope)) = (self.open.pop(), self.scopes.last_mut()) else { return };
        let depth = self.open.len();
        match &mut scope.table {
            Some((body, table)) if depth == *body + 1 => {
                hash_markup(&element, &mut scope.markup_digest);
                return scope.rows.extend(table.row(element, self.take));
            }
            Some((body, table)) if depth == *body => {
                table.flush(self.take);
                scope.table = None;
            }
            _ if depth == scope.depth => return self.end_listing(element),
            _ => {}
        }
        self.open.last_mut().into_iter().zip([element]).for_each(|(parent, element)| parent.push(element));
    }

    fn end_listing(&mut self, element: Element) {
        let Some(Scope { mut markup_digest, rows, .. }) = self.scopes.pop() else { return };
        hash_markup(&element, &mut markup_digest);
        let (role, parent) =
            (element.role().unwrap_or(Role::BookPart), self.scopes.last().map(|it| it.number));
        let info = ListingInfo {
            last: self.latest,
            markup_digest: markup_digest.finish(),
            ..ListingInfo::new(role, &element, parent)
        };
        let mut parts = own_parts(element, role);
        parts.extend(rows);
        (self.take)(Listing { info, parts });
        self.open.last_mut().into_iter().for_each(add_placeholder);
    }
}

/// Whether the innermost of the open elements is the `tgroup` of a table whose rows may be listings.
fn lists_products(open: &[Element]) -> bool {
    let mut outwards = open.iter().rev();
    outwards.next().is_some_and(|it| it.name == "tgroup")
        && !outwards.next().is_some_and(Element::is_text_table)
}

/// Puts a nameless element where a child listing was. One stands for any number of consecutive listings.
fn add_placeholder(parent: &mut Element) {
    parent.children.pop_if(|last| matches!(last, Node::Text(text) if text.trim_ascii().is_empty()));
    if !matches!(parent.children.last(), Some(Node::Element(last)) if last.name.is_empty()) {
        parent.push(Element::default());
    }
}

fn own_parts(mut element: Element, role: Role) -> Vec<Part> {
    element.attributes.retain(|(name, _)| !NON_PRINTING.contains(&name.as_str()));
    if element.has_text {
        return vec![Part::new("text", PartKind::Field, element)];
    }
    let mut parts = Vec::with_capacity(element.children.len() + 1);
    let field = if element.name == "Insert" { "file" } else { "attributes" };
    let attributes = std::mem::take(&mut element.attributes);
    let own = Element { attributes, number: element.number, ..Element::default() };
    Part::gather_within(element, &mut parts);
    match parts.iter_mut().find(|part| role == Role::Reference && part.field == "see") {
        Some(see) => see.content.attributes.extend(own.attributes),
        None if own.attributes.is_empty() => {}
        None => parts.insert(0, Part::new(field, PartKind::Field, own)),
    }
    parts
}

/// Hashes an element's markup. It omits link targets, which change when a listing moves, and which parts compare by
/// item.
fn hash_markup(element: &Element, hasher: &mut impl Hasher) {
    element.name.hash(hasher);
    let prints = |name: &str| !NON_PRINTING.contains(&name) && name != "target";
    element.attributes.iter().filter(|(name, _)| prints(name)).for_each(|attribute| attribute.hash(hasher));
    for child in &element.children {
        match child {
            Node::Text(text) if element.has_text => text.hash(hasher),
            Node::Text(_) => {}
            Node::Element(inner) => hash_markup(inner, hasher),
        }
    }
    hasher.write_u8(0);
}
