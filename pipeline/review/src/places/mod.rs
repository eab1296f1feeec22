//! The places of a proof: which item and field each line and picture shows, and where such a place is in another run.
//!
//! A proof records the XML element of each line. `read` divides the run's catalog into the parts that a comparison
//! knows: names, fields, cells, pictures and packages. An element belongs to the narrowest part around it, or else to
//! its listing. `follow` then looks for a place of one run among the parts of another, by its item and field and not by
//! its page, so that reflow does not matter.

mod follow;
mod read;

use std::collections::{BTreeMap, HashMap};
use std::ops::{Range, RangeInclusive};

use galley_catalog::ElementNumber;
use galley_model::{ItemId, Sku, Text};
use galley_pdf::changes::{PageArea, PageMap};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use follow::{Sighting, Since};
pub use galley_frame::Folio;

/// The most places that a search gives.
const MOST_FOUND: usize = 50;

/// A place as one run printed it. Comments store it, so its members have to stay readable.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PrintedPlace {
    /// The item. It is null for what belongs to none, such as the heading of a letter.
    pub item: Option<ItemId>,
    /// The name of the item, or else of the listing above it.
    pub name: Option<String>,
    /// The field, the title of a cell's column, `name`, `image` or `package`. It is null for the listing as a whole.
    pub field: Option<String>,
    pub sku: Option<Sku>,
    /// The item beneath which the listing stands. It tells two placements of one item apart.
    pub parent: Option<ItemId>,
    /// How many places of the same item, field and parent come before this one, as pictures do before the second.
    pub position: usize,
    /// What prints there, with the price of a package and the file of a picture.
    pub text: String,
    /// The SHA-256 of each picture there.
    pub pictures: Vec<String>,
}

/// A rectangle on a page, in points from its top left corner.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "ProofArea")]
pub struct Area {
    /// The page's number, as it prints.
    pub page: String,
    pub left: i16,
    pub top: i16,
    pub width: i16,
    pub height: i16,
}

/// A place of one proof, with where it prints.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ProofPlace")]
pub struct Located {
    /// The number by which a comment names the place. It holds for this run and edition only.
    pub id: usize,
    #[serde(flatten)]
    pub place: PrintedPlace,
    pub areas: Vec<Area>,
}

/// The places of one edition's proof.
pub struct ProofPlaces {
    map: PageMap,
    /// The number of each page, in the order of the file.
    pages: Vec<Folio>,
    /// The listings, in the order of the files.
    listings: Vec<Listing>,
    parts: Vec<Part>,
    /// The positions in `listings` of each item's.
    by_item: HashMap<Option<ItemId>, Vec<usize>>,
    /// For the catalog and for the front matter, the position in `parts` of each element's owner.
    owners: [Vec<Option<u32>>; 2],
}

struct Listing {
    item: Option<ItemId>,
    name: Option<Text>,
    elements: RangeInclusive<ElementNumber>,
    parent: Option<usize>,
    /// Its own parts. The last of them stands for the listing as a whole.
    parts: Range<usize>,
}

struct Part {
    listing: usize,
    field: Option<Text>,
    sku: Option<Sku>,
    text: Text,
    pictures: Box<[String]>,
    elements: RangeInclusive<ElementNumber>,
}

impl ProofPlaces {
    /// The width and the height of a page, in points.
    pub fn page_size(&self) -> [f32; 2] {
        self.map.page_size
    }

    /// Finds the page that prints this number.
    pub fn page(&self, number: &str) -> Option<Folio> {
        self.pages.iter().copied().find(|page| page.to_string() == number)
    }

    /// The places on a page, in the order of the catalog.
    pub fn on_page(&self, page: Folio) -> Vec<Located> {
        let mut areas = BTreeMap::<usize, Vec<PageArea>>::new();
        let all = self.map.traces(ElementNumber(0)..=ElementNumber(u32::MAX));
        for (element, area) in all.filter(|(_, area)| area.page == page) {
            self.owner(element).into_iter().for_each(|part| areas.entry(part).or_default().push(area));
        }
        let mut areas = Vec::from_iter(areas);
        areas.sort_by_key(|(part, _)| *self.parts[*part].elements.start());
        areas.into_iter().map(|(part, areas)| self.located(part, areas)).collect()
    }

    /// The place with this `id`, if it prints on the page.
    pub fn place_on(&self, page: Folio, id: usize) -> Option<PrintedPlace> {
        (id < self.parts.len() && self.areas(id).iter().any(|area| area.page == page)).then(|| self.place(id))
    }

    /// Finds what a reader has typed: an item's id, a SKU, a name, or else any words that print. Case does not count.
    pub fn search(&self, typed: &str) -> Vec<Located> {
        let typed = typed.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let is_typed = |text: &str| text.to_lowercase() == typed;
        let is_exact = |part: &Part| match (&part.sku, &part.field) {
            (Some(sku), _) => is_typed(sku.as_str()),
            (None, None) => {
                is_typed(&part.text)
                    || self.listings[part.listing].item.as_ref().is_some_and(|it| is_typed(it.as_str()))
            }
            (None, Some(_)) => false,
        };
        let has_words = |part: &Part| part.field.is_some() && part.text.to_lowercase().contains(&typed);
        let find = |is_match: &dyn Fn(&Part) -> bool| {
            let matches = (0..self.parts.len()).filter(|part| is_match(&self.parts[*part]));
            let printed = matches.map(|part| (part, self.areas(part))).filter(|(_, areas)| !areas.is_empty());
            let mut found = Vec::from_iter(printed.take(MOST_FOUND));
            found.sort_by_key(|(_, areas)| areas[0]);
            // A product whose id is its SKU matches twice, in one spot.
            found.dedup_by_key(|(_, areas)| areas[0]);
            Vec::from_iter(found.into_iter().map(|(part, areas)| self.located(part, areas)))
        };
        let exact = find(&is_exact);
        if exact.is_empty() && !typed.is_empty() { find(&has_words) } else { exact }
    }

    fn located(&self, id: usize, areas: Vec<PageArea>) -> Located {
        Located { id, place: self.place(id), areas: distinct(areas) }
    }

    fn place(&self, at: usize) -> PrintedPlace {
        let Part { listing, field, sku, text, pictures, .. } = &self.parts[at];
        let (item, parent) = (self.listings[*listing].item.clone(), self.parent_item(at).cloned());
        let alike = self.parts_of(&item).filter(|other| {
            let Part { field: other_field, sku: other_sku, .. } = &self.parts[*other];
            (other_field, other_sku) == (field, sku) && self.parent_item(*other) == parent.as_ref()
        });
        PrintedPlace {
            position: alike.take_while(|other| *other != at).count(),
            name: self.listings[*listing].name.as_deref().map(String::from),
            field: field.as_deref().map(String::from),
            sku: sku.clone(),
            text: text.to_string(),
            pictures: pictures.to_vec(),
            item,
            parent,
        }
    }

    /// The parts of all the listings of an item.
    fn parts_of<'a>(&'a self, item: &Option<ItemId>) -> impl Iterator<Item = usize> + use<'a> {
        self.by_item.get(item).into_iter().flatten().flat_map(|at| self.listings[*at].parts.clone())
    }

    fn parent_item(&self, part: usize) -> Option<&ItemId> {
        self.listings[self.listings[self.parts[part].listing].parent?].item.as_ref()
    }

    fn owner(&self, element: ElementNumber) -> Option<usize> {
        let (file, offset) = slot(element);
        self.owners[file].get(offset).copied().flatten().map(|part| part as usize)
    }

    /// Where a part prints. A listing that prints nothing beside its parts is where its first line is, and a cell that
    /// several products share is where it prints for all of them.
    fn areas(&self, at: usize) -> Vec<PageArea> {
        let part = &self.parts[at];
        let traces = || self.map.traces(part.elements.clone());
        let own = traces().filter(|(element, _)| self.owner(*element) == Some(at));
        match Vec::from_iter(own.map(|(_, area)| area)) {
            own if !own.is_empty() => own,
            _ => traces()
                .map(|(_, area)| area)
                .take(if part.field.is_some() { usize::MAX } else { 1 })
                .collect(),
        }
    }
}

/// The file that an element is in, and its position there.
fn slot(element: ElementNumber) -> (usize, usize) {
    let first = if element.is_front() { ElementNumber::FRONT.0 } else { 0 };
    (usize::from(element.is_front()), (element.0 - first) as usize)
}

/// Each element of a line has the whole line as its area, so a part with several elements repeats it.
fn distinct(mut areas: Vec<PageArea>) -> Vec<Area> {
    areas.sort_unstable();
    areas.dedup();
    let area = |PageArea { page, top, height, left, width, .. }| Area {
        page: page.to_string(),
        left,
        top,
        width,
        height,
    };
    areas.into_iter().map(area).collect()
}
