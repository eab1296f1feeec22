//! What one edition offers, as plain records for other systems. It says what the edition prints, and no more.

use std::collections::BTreeSet;

use galley_model::settings::Edition;
use galley_model::{Date, Diagnostics, Fact, FieldName, ItemId, Kind, NodeId, Package, Price, Sort, Text};
use galley_store::Transaction;
use rustc_hash::FxHashMap;

use crate::extraction::Extraction;
use crate::listing::{Field, Listing};
use crate::notes::{Notes, Stage};
use crate::outline::Node;
use crate::prices::PriceCounts;
use crate::prices::choose::Chooser;
use crate::recipe::Source;
use crate::sort::Rank;
use crate::{present, transforms, wording};

/// In the order of the catalog.
#[derive(Default)]
pub struct Assortment {
    pub categories: Vec<Category>,
    pub products: Vec<Product>,
    /// Those that say a required fact, and so belong wherever their product is offered.
    pub required_fields: BTreeSet<FieldName>,
    pub are_images_required: bool,
    /// Of the offers that are not restricted.
    pub counts: PriceCounts,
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
    /// It has no price, or none for less than its first break.
    pub is_on_request: bool,
    /// By quantity.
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
        let (positions, notes) = Default::default();
        let are_images_required = extraction.plan.required("image").is_some();
        let assortment = Self { are_images_required, ..Self::default() };
        let mut collector = Collector { extraction, edition, assortment, positions, notes };
        collector.nodes(&extraction.outline.top, extraction.outline.top_sort, &Heritage::default());
        let Collector { mut assortment, notes, .. } = collector;
        let mut problems: Diagnostics = notes.problems.into_iter().collect();
        problems.extend(assortment.price(Chooser::new(extraction.plan, edition, date), edition, store)?);
        if problems.has_errors() {
            return Err(problems);
        }
        warnings.extend(problems);
        Ok(assortment)
    }

    fn price(
        &mut self,
        mut chooser: Chooser,
        edition: &Edition,
        store: &Transaction,
    ) -> Result<Diagnostics, Diagnostics> {
        let prices = edition.currency.as_ref().map(|it| store.prices(it)).transpose()?.unwrap_or_default();
        let mut chosen = Vec::new();
        let offers = self.products.iter_mut().flat_map(|product| &mut product.offers);
        for offer in offers.filter(|offer| !offer.is_restricted) {
            let sku = &offer.package.sku;
            let own = &prices
                [prices.partition_point(|it| it.sku < *sku)..prices.partition_point(|it| it.sku <= *sku)];
            offer.is_on_request = !chooser.lines(own, &mut chosen);
            match chosen.first().filter(|_| !offer.is_on_request) {
                Some(first) => self.counts.add_priced(first),
                None => self.counts.missing += 1,
            }
            offer.prices = chosen.iter().copied().cloned().collect();
        }
        Ok(chooser.finish(store, Some(&self.counts))?)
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
        let is_section = listing.kind() == Kind::Section;
        let inherited =
            listing.inherited.iter().flat_map(|it| it.fields.iter().map(|field| (field, &it.facts)));
        for (field, facts) in inherited.chain(listing.fields.iter().map(|field| (field, &listing.facts))) {
            let is_required = !field.required.is_empty();
            let statement = self.statement(listing, field, facts).filter(|_| is_required || !is_section);
            self.assortment
                .required_fields
                .extend(statement.iter().filter(|_| is_required).map(|it| it.name.clone()));
            heritage.statements.extend(statement.filter(|it| !heritage.statements.contains(it)));
        }
        let images: Vec<_> = present::images(listing).filter_map(|image| image.file).collect();
        if self.assortment.are_images_required {
            heritage
                .images
                .extend(Vec::from_iter(images.into_iter().filter(|it| !heritage.images.contains(it))));
        } else if !images.is_empty() && !is_section {
            heritage.images = images;
        }
        match listing.kind() {
            Kind::Section => self.nodes(&listing.node.children, listing.node.sort, &heritage),
            Kind::Product => self.product(listing, heritage),
            _ => listing.children.iter().for_each(|child| self.listing(child, &heritage)),
        }
    }

    fn statement(&self, listing: &Listing, field: &Field, facts: &[Fact]) -> Option<Statement> {
        let extraction = self.extraction;
        let recipe = extraction.plan.recipe.field(field.number);
        let is_column = transforms::columns(extraction, listing).contains(&field.number);
        let label = extraction.voice.label(recipe.name.as_str(), &recipe.label);
        let (has_label, values) = match recipe.source {
            Source::Transform(_) => (is_column, vec![field.text.plain_lines()]),
            source => {
                let facts = facts.iter().filter(|fact| field.prints(fact));
                let values = facts.map(|fact| {
                    wording::with_names(
                        extraction,
                        fact,
                        wording::readable_parts(fact)
                            .filter(|at| field.prints_part(fact, &fact.parts[*at].0)),
                    )
                    .plain_lines()
                });
                let values = values.filter(|value| !value.is_empty());
                (is_column || source.is_labelled(), values.collect())
            }
        };
        let label = (has_label && !label.is_empty()).then(|| label.to_owned());
        (!field.text.is_empty()).then(|| Statement { name: recipe.name.clone(), label, values })
    }

    fn product(&mut self, listing: &Listing, Heritage { category, name, statements, images }: Heritage) {
        let (id, products) = (listing.item.id.clone(), &mut self.assortment.products);
        let (plan, content) = (self.extraction.plan, self.extraction.plan.content);
        let shown = |package: &Package| {
            let mut shown = package.clone();
            shown.extra.retain(|(column, _)| plan.may_show(column.as_str(), "value"));
            shown
        };
        let offer = |package: &Package| Offer {
            package: shown(package),
            size: present::size(self.extraction, package),
            is_restricted: (self.edition.country.as_ref())
                .is_some_and(|country| content.is_sku_restricted(listing.node.item, &package.sku, country)),
            is_on_request: false,
            prices: Vec::new(),
        };
        let mut offers: Vec<_> = listing.packages.iter().map(offer).collect();
        if !content.has_prices && content.packages(listing.node.item).is_empty() {
            offers.push(offer(&Package::of_item(&id)));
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
