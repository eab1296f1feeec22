//! Cuts the catalog into the site's cards. A card has products of one parent under all that they inherit, so that
//! none is ever shown without a hazard that de-duping moved up.

use std::collections::BTreeMap;
use std::ops::Range;

use galley_extract::export::listings::TreeListing;
use galley_model::{Kind, RichText};
use serde::Serialize;

use super::prices::{Price, SiteLine};
use super::rich::Markup;
use super::{Catalog, walk};

/// The most products on one card. Any more go on a further card, so that a page of cards stays small.
const MAX_PRODUCTS: usize = 100;

pub struct Card<'a> {
    pub section: usize,
    /// The listings that head the card, the outermost first: a group and a substance, or one listing that stands alone.
    pub heads: Vec<&'a TreeListing>,
    pub products: Vec<&'a TreeListing>,
    is_continued: bool,
}

/// A section in the site's contents. The first of them stands for the whole catalog.
#[derive(Default, Serialize)]
pub struct Section<'a> {
    listing: Option<Listing<'a>>,
    parent: Option<usize>,
    /// The numbers of its own cards.
    cards: Vec<Range<usize>>,
    /// Each letter, with the position among those cards of the first that files under it.
    letters: Vec<(&'a str, usize)>,
    products: usize,
}

pub struct Cards<'a> {
    pub sections: Vec<Section<'a>>,
    pub cards: Vec<Card<'a>>,
    /// Where each item is first placed, by its id in the order in which a browser compares strings.
    pub places: BTreeMap<Vec<u16>, (&'a str, Place)>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Section(usize),
    Card(usize),
}

/// A listing as the site's script reads it. This shape is no public interface.
#[derive(Serialize)]
pub struct Listing<'a> {
    item: &'a str,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<Markup<'a>>,
    /// The label and the text of each field.
    fields: Vec<(Option<&'a str>, Markup<'a>)>,
    /// The file, the data and the caption of each image.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<(Option<&'a str>, Option<&'a str>, Option<Markup<'a>>)>,
    /// For each package: the SKU, the size, the lines of the price, and the words that print in place of a price.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    packages: Vec<(&'a str, &'a str, Vec<SiteLine<'a>>, Option<&'a str>)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<(&'a str, Markup<'a>)>,
}

impl<'a> Listing<'a> {
    fn of(catalog: &'a Catalog, entry: &'a TreeListing) -> Self {
        let rich = |text| Markup { catalog, text };
        let packages = entry.packages.iter().map(|(sku, size)| {
            let offer = catalog.prices.offer(sku);
            let lines = offer.iter().flat_map(|offer| &offer.prices).map(Price::site_line);
            (sku.as_str(), size.as_str(), lines.collect(), offer.and_then(|offer| offer.notice.as_deref()))
        });
        let images = entry
            .images
            .iter()
            .map(|it| (it.file.as_deref(), it.data.as_deref(), it.caption.as_ref().map(rich)));
        Self {
            item: entry.item.as_str(),
            kind: entry.kind.as_str(),
            name: entry.name.as_ref().map(rich),
            fields: entry.fields.iter().map(|field| (field.label.as_deref(), rich(&field.text))).collect(),
            images: images.collect(),
            packages: packages.collect(),
            target: entry
                .target
                .as_ref()
                .and_then(|(node, name)| Some((catalog.items.get(node)?.as_str(), rich(name)))),
        }
    }
}

impl<'a> Cards<'a> {
    pub fn of(catalog: &'a Catalog) -> Self {
        let mut layout =
            Self { sections: vec![Section::default()], cards: Vec::new(), places: BTreeMap::new() };
        // For each depth, the section that is open there.
        let mut open = Vec::new();
        walk(&catalog.tree.entries, &mut Vec::new(), &mut |ancestry| {
            let (entry, depth) =
                (ancestry[ancestry.len() - 1], ancestry.iter().filter(|it| it.kind == Kind::Section).count());
            open.truncate(depth - usize::from(entry.kind == Kind::Section));
            let section = open.last().copied().unwrap_or(0);
            let place = if entry.kind == Kind::Section {
                open.push(layout.add_section(catalog, entry, section));
                Place::Section(layout.sections.len() - 1)
            } else {
                Place::Card(layout.add(section, &ancestry[depth..]))
            };
            if !entry.is_repeat && entry.kind != Kind::Xref {
                layout
                    .places
                    .insert(entry.item.as_str().encode_utf16().collect(), (entry.item.as_str(), place));
            }
        });
        for at in (1..layout.sections.len()).rev() {
            let (parent, products) = (layout.sections[at].parent.unwrap_or(0), layout.sections[at].products);
            layout.sections[parent].products += products;
        }
        layout
    }

    fn add_section(&mut self, catalog: &'a Catalog, entry: &'a TreeListing, parent: usize) -> usize {
        if catalog.root().is_none_or(|root| root.node != entry.node) {
            self.sections.push(Section { parent: Some(parent), ..Section::default() });
        }
        let last = self.sections.len() - 1;
        self.sections[last].listing = Some(Listing::of(catalog, entry));
        last
    }

    /// Puts the last of `lineage` on a card, and returns the card's number. A parent is on the card of its first child.
    fn add(&mut self, section: usize, ancestry: &[&'a TreeListing]) -> usize {
        let (entry, above, number) =
            (ancestry[ancestry.len() - 1], &ancestry[..ancestry.len() - 1], self.cards.len());
        let own = &mut self.sections[section];
        own.products += usize::from(entry.kind == Kind::Product);
        if let Some(letter) =
            entry.letter.as_deref().filter(|it| own.letters.last().is_none_or(|last| last.0 != *it))
        {
            own.letters.push((letter, own.cards.iter().map(Range::len).sum()));
        }
        if !entry.children.is_empty() {
            return number;
        }
        let is_member = entry.kind == Kind::Product && !above.is_empty();
        let heads = if is_member { above } else { ancestry };
        let has_heads =
            |card: &&mut Card| card.heads.last().map(|it| it.node) == heads.last().map(|it| it.node);
        let is_continued = match self.cards.last_mut().filter(has_heads) {
            Some(card) if card.products.len() < MAX_PRODUCTS => {
                card.products.push(entry);
                return number - 1;
            }
            card => card.is_some(),
        };
        let products = Vec::from_iter(is_member.then_some(entry));
        self.cards.push(Card { section, heads: heads.to_vec(), products, is_continued });
        match own.cards.last_mut() {
            Some(cards) if cards.end == number => cards.end += 1,
            _ => own.cards.push(number..number + 1),
        }
        number
    }
}

impl<'a> Card<'a> {
    pub fn to_json(&self, catalog: &'a Catalog) -> impl Serialize {
        let listings = |entries: &[&'a TreeListing]| {
            Vec::from_iter(entries.iter().map(|entry| Listing::of(catalog, entry)))
        };
        (self.section, listings(&self.heads), listings(&self.products), self.is_continued)
    }

    fn entries(&self) -> impl Iterator<Item = &'a TreeListing> {
        self.heads.iter().chain(&self.products).copied()
    }

    /// The names and numbers by which a search finds the card, one to a line, its main name first. A repeated listing
    /// has none, so that a search finds its first placement.
    pub fn keys(&self) -> String {
        let entries = || self.heads.iter().rev().chain(&self.products).filter(|_| !self.is_repeat());
        let names = entries().filter_map(|it| it.name.as_ref().map(RichText::plain));
        let others = entries().flat_map(|entry| {
            let skus = entry.packages.iter().map(|(sku, _)| sku.as_str());
            let item = (entry.kind == Kind::Product
                && !entry.packages.iter().any(|(sku, _)| *sku == *entry.item.as_str()))
            .then(|| entry.item.as_str());
            let terms = entry.terms.iter().map(|(_, term)| term.as_str());
            entry.aliases.iter().map(String::as_str).chain(terms).chain(item).chain(skus)
        });
        lines(names.chain(others.map(String::from)))
    }

    /// The rest of the card's text, for the full-text search.
    pub fn text(&self) -> String {
        let texts = self.entries().filter(|_| !self.is_repeat()).flat_map(|entry| {
            let fields = entry.fields.iter().map(|field| &field.text);
            let marked =
                fields.chain(entry.images.iter().flat_map(|image| &image.caption)).map(RichText::plain);
            marked.chain(entry.packages.iter().map(|(_, size)| size.to_string()))
        });
        lines(texts)
    }

    fn is_repeat(&self) -> bool {
        let leaves =
            if self.products.is_empty() { &self.heads[self.heads.len() - 1..] } else { &self.products };
        leaves.iter().all(|entry| entry.is_repeat)
    }
}

fn lines(texts: impl Iterator<Item = String>) -> String {
    let mut seen = std::collections::HashSet::new();
    texts.filter(|text| seen.insert(text.clone())).collect::<Vec<_>>().join("\n")
}
