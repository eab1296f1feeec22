//! What one edition offers, as plain records for other systems. It says what the edition prints, and no more.

use galley_model::settings::Edition;
use galley_model::{Date, Diagnostics, FieldName, ItemId, Kind, NodeId, Package, Price, Sort, Text};
use galley_store::Transaction;
use rustc_hash::FxHashMap;

use crate::extraction::Extraction;
use crate::listing::{Field, Listing};
use crate::notes::{Notes, Stage};
use crate::outline::Node;
use crate::prices::choose::Chooser;
use crate::recipe::Source;
use crate::sort::Rank;
use crate::{present, transforms};

/// In the order of the catalog.
#[derive(Default)]
pub struct Assortment {
    pub categories: Vec<Category>,
    pub products: Vec<Product>,
}

/// A section or a group.
pub struct Category {
    pub node: NodeId,
    /// A position in `categories`.
    pub parent: Option<usize>,
    pub name: String,
}

pub struct Product {
    pub id: ItemId,
    /// After its substance's.
    pub name: String,
    /// Each that it is placed in.
    pub categories: Vec<usize>,
    /// Its own, after those that a reader gathers from its group and substance.
    pub statements: Vec<Statement>,
    /// Paths under images/.
    pub images: Vec<String>,
    pub offers: Vec<Offer>,
}

/// One field.
#[derive(Clone, PartialEq)]
pub struct Statement {
    pub name: FieldName,
    /// None for a text that speaks for itself.
    pub label: Option<String>,
    pub values: Vec<String>,
}

pub struct Offer {
    pub package: Package,
    /// The size and unit as they print.
    pub size: Text,
    pub is_restricted: bool,
    /// By quantity. None are a price on request.
    pub prices: Vec<Price>,
}

/// What a product takes from those above it.
#[derive(Clone, Default)]
struct Heritage {
    category: Option<usize>,
    name: Option<String>,
    statements: Vec<Statement>,
    images: Vec<String>,
}

struct Collector<'a> {
    extraction: &'a Extraction<'a>,
    edition: &'a Edition,
    assortment: Assortment,
    positions: FxHashMap<ItemId, usize>,
    notes: Notes,
}

impl Assortment {
    /// Fails as a build would, on a lost hazard or on two prices for the day.
    pub fn of<'a>(
        extraction: &'a Extraction<'a>,
        (edition, date): (&'a Edition, Date),
        store: &Transaction,
        warnings: &mut Diagnostics,
    ) -> Result<Self, Diagnostics> {
        let (assortment, positions, notes) = Default::default();
        let mut collector = Collector { extraction, edition, assortment, positions, notes };
        collector.nodes(&extraction.outline.top, extraction.outline.top_sort, &Heritage::default());
        let Collector { mut assortment, notes, .. } = collector;
        let mut problems: Diagnostics = notes.problems.into_iter().collect();
        problems.extend(assortment.price(edition, date, store)?);
        if problems.has_errors() {
            return Err(problems);
        }
        warnings.extend(problems);
        Ok(assortment)
    }

    fn price(
        &mut self,
        edition: &Edition,
        date: Date,
        store: &Transaction,
    ) -> Result<Diagnostics, Diagnostics> {
        let prices = edition.currency.as_ref().map(|it| store.prices(it)).transpose()?.unwrap_or_default();
        let (mut chosen, mut chooser) = (Vec::new(), Chooser::new(edition, date));
        let offers = self.products.iter_mut().flat_map(|product| &mut product.offers);
        for offer in offers.filter(|offer| !offer.is_restricted) {
            let sku = &offer.package.sku;
            let own = &prices
                [prices.partition_point(|it| it.sku < *sku)..prices.partition_point(|it| it.sku <= *sku)];
            chooser.lines(own, &mut chosen);
            offer.prices = chosen.iter().copied().cloned().collect();
        }
        Ok(chooser.finish(store)?)
    }
}

impl<'a> Collector<'a> {
    fn nodes(&mut self, nodes: &'a [Node], sort: Sort, heritage: &Heritage) {
        let extraction = self.extraction;
        let listed = nodes.iter().filter(|node| node.kind <= Kind::Product);
        let mut listings: Vec<_> =
            listed.map(|node| extraction.refine(node, Stage::Tables, &mut self.notes)).collect();
        listings.sort_by_cached_key(|listing| Rank::of(extraction, listing, sort, &mut self.notes));
        listings.into_iter().for_each(|listing| self.listing(&listing, heritage));
    }

    fn listing(&mut self, listing: &Listing<'a>, above: &Heritage) {
        let (mut heritage, name) =
            (above.clone(), present::name(self.extraction, listing).map(|it| it.plain()));
        if listing.kind() <= Kind::Group {
            let name = name.clone().unwrap_or_else(|| listing.item.id.to_string());
            heritage.category = Some(self.assortment.categories.len());
            self.assortment.categories.push(Category { node: listing.node.id, parent: above.category, name });
        } else {
            heritage.name = match (heritage.name, name) {
                (Some(outer), Some(own)) if !own.contains(&outer) => Some(format!("{outer}, {own}")),
                (outer, own) => own.or(outer),
            };
        }
        if listing.kind() == Kind::Section {
            return self.nodes(&listing.node.children, listing.node.sort, &heritage);
        }
        for statement in listing.fields.iter().filter_map(|field| self.statement(listing, field)) {
            if !heritage.statements.contains(&statement) {
                heritage.statements.push(statement);
            }
        }
        let images: Vec<_> = present::images(listing).filter_map(|image| image.file).collect();
        if !images.is_empty() {
            heritage.images = images;
        }
        match listing.kind() {
            Kind::Product => self.product(listing, heritage),
            _ => listing.children.iter().for_each(|child| self.listing(child, &heritage)),
        }
    }

    fn statement(&self, listing: &Listing, field: &Field) -> Option<Statement> {
        let extraction = self.extraction;
        let recipe = extraction.plan.recipe.field(field.number);
        let is_column = transforms::columns(extraction, listing).contains(&field.number);
        let label = extraction.voice.label(recipe.name.as_str(), &recipe.label);
        let (has_label, values) = match recipe.source {
            Source::Transform(_) => (is_column, vec![field.text.plain_lines()]),
            source => {
                let facts = listing.facts.iter().filter(|fact| field.prints(fact));
                let values = facts.map(|fact| transforms::as_it_is(extraction, fact).plain_lines());
                (is_column || source == Source::LabelledFacts, values.collect())
            }
        };
        let label = (has_label && !label.is_empty()).then(|| label.to_owned());
        (!field.text.is_empty()).then(|| Statement { name: recipe.name.clone(), label, values })
    }

    fn product(&mut self, listing: &Listing, Heritage { category, name, statements, images }: Heritage) {
        let (id, products) = (listing.item.id.clone(), &mut self.assortment.products);
        let content = self.extraction.plan.content;
        let offer = |package: &Package| Offer {
            package: package.clone(),
            size: present::size(self.extraction, package),
            is_restricted: (self.edition.country.as_ref())
                .is_some_and(|country| content.is_sku_restricted(listing.node.item, &package.sku, country)),
            prices: Vec::new(),
        };
        let mut offers: Vec<_> = listing.packages.iter().map(offer).collect();
        if content.packages(listing.node.item).is_empty() {
            let (seq, size, unit, extra) = Default::default();
            offers.push(offer(&Package {
                sku: id.as_str().into(),
                item: id.clone(),
                seq,
                size,
                unit,
                extra,
            }));
        }
        let name = name.unwrap_or_else(|| id.to_string());
        let mut product = Product {
            id: id.clone(),
            name,
            categories: Vec::from_iter(category),
            statements,
            images,
            offers,
        };
        let position = *self.positions.entry(id).or_insert(products.len());
        match products.get_mut(position) {
            None => products.push(product),
            Some(known) => {
                // The first placement has the say, wherever it sorts.
                if !listing.node.is_repeat {
                    std::mem::swap(known, &mut product);
                }
                known.categories.extend(product.categories);
            }
        }
    }
}
