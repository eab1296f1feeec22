//! An edition as a flat list of products with their prices, for BMEcat and price lists. It holds what the edition
//! prints, and no more.

use std::collections::BTreeSet;

use galley_model::settings::Edition;
use galley_model::{Date, Diagnostics, Fact, FieldName, ItemId, Kind, NodeId, Package, Price, Sort, Text};
use galley_plan::field_list::FieldSource;
use galley_plan::outline::Node;
use galley_plan::parts;
use galley_store::Transaction;
use rustc_hash::FxHashMap;

use super::variants::name_variants;
use crate::extraction::Extraction;
use crate::listing::{Field, Listing, fact_text, printed};
use crate::log::StageLog;
use crate::prices::choose::PriceChooser;
use crate::prices::derived::with_derived;
use crate::prices::{PriceCounts, PrintedSkus};
use crate::transforms;

/// An edition's categories and products, in the order of the catalog.
#[derive(Default)]
pub struct ProductList {
    pub categories: Vec<Category>,
    pub products: Vec<Product>,
    /// The fields that print a required fact, and so belong wherever their product is offered.
    pub required_fields: BTreeSet<FieldName>,
    pub are_images_required: bool,
    /// Whether some product has a `variant`.
    pub has_variants: bool,
    /// The counts of the offers that are not restricted.
    pub counts: PriceCounts,
}

/// A section or a group.
pub struct Category {
    pub node: NodeId,
    /// The parent's position in `categories`.
    pub parent: Option<usize>,
    pub name: String,
}

pub struct Product {
    pub id: ItemId,
    /// The product's name, after that of its substance.
    pub name: String,
    /// The short values that tell it from the other products of its name, such as its color. Mostly there are none.
    pub variant: String,
    /// The position in `categories` of each category in which the product is placed.
    pub categories: Vec<usize>,
    /// The fields of the product's group and substance, followed by its own.
    pub statements: Vec<ProductField>,
    /// The paths of the product's images, under images/.
    pub images: Vec<String>,
    pub offers: Vec<Offer>,
}

/// One field of a product, as plain text.
#[derive(Clone, PartialEq)]
pub struct ProductField {
    pub name: FieldName,
    /// The field's label. It is `None` for a text that needs none.
    pub label: Option<String>,
    pub values: Vec<String>,
}

/// One package of a product, with its prices.
pub struct Offer {
    pub package: Package,
    /// The size and unit as they print.
    pub size: Text,
    pub is_restricted: bool,
    /// Whether the package has no price, or none for less than its first quantity break.
    pub is_on_request: bool,
    /// The prices, sorted by quantity.
    pub prices: Vec<Price>,
    /// The former price or the list price of each of `prices`. It is empty in an edition without `compare`.
    pub compared: Vec<Option<Price>>,
}

impl Offer {
    /// Each price, with the one that it is compared with.
    pub fn lines(&self) -> impl Iterator<Item = (&Price, Option<&Price>)> {
        self.prices
            .iter()
            .enumerate()
            .map(|(at, price)| (price, self.compared.get(at).and_then(Option::as_ref)))
    }
}

/// What a product takes from the listings above it.
#[derive(Clone, Default)]
struct FromAncestors {
    category: Option<usize>,
    name: Option<String>,
    statements: Vec<ProductField>,
    images: Vec<String>,
}

struct ProductCollector<'a> {
    extraction: &'a Extraction<'a>,
    edition: &'a Edition,
    list: ProductList,
    positions: FxHashMap<ItemId, usize>,
    log: StageLog,
}

impl ProductList {
    /// Extracts the list. It fails where a build would, such as on a lost hazard or on two prices for the day.
    pub fn new<'a>(
        extraction: &'a Extraction<'a>,
        edition: &'a Edition,
        date: Date,
        store: &Transaction,
        warnings: &mut Diagnostics,
    ) -> Result<Self, Diagnostics> {
        let extraction = &Extraction { has_minus_signs: false, ..*extraction };
        let (positions, log) = Default::default();
        let are_images_required = extraction.plan.required("image").is_some();
        let list = Self { are_images_required, ..Self::default() };
        let mut collector = ProductCollector { extraction, edition, list, positions, log };
        collector.nodes(&extraction.outline.top, extraction.outline.top_sort, &FromAncestors::default());
        let ProductCollector { mut list, log, .. } = collector;
        name_variants(&mut list.products);
        list.has_variants = list.products.iter().any(|product| !product.variant.is_empty());
        let mut problems: Diagnostics = log.problems.into_iter().collect();
        let given = edition.currency.as_ref().map(|it| store.prices(it)).transpose()?.unwrap_or_default();
        let skus = PrintedSkus::of(extraction.plan, extraction.outline);
        let (prices, derivation) = with_derived(&given, extraction.plan, edition, &skus, store)?;
        let chooser = PriceChooser::new(extraction.plan, edition, date, &derivation);
        problems.extend(list.price(chooser, &prices, store)?);
        if problems.has_errors() {
            return Err(problems);
        }
        warnings.extend(problems);
        Ok(list)
    }

    fn price(
        &mut self,
        mut chooser: PriceChooser,
        prices: &[Price],
        store: &Transaction,
    ) -> Result<Diagnostics, Diagnostics> {
        let (mut chosen, mut compared) = (Vec::new(), Vec::new());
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
            chooser.compared(own, &chosen, &mut compared);
            self.counts.add_compared(&compared);
            offer.compared = compared.iter().map(|price| price.cloned()).collect();
            offer.prices = chosen.iter().copied().cloned().collect();
        }
        Ok(chooser.finish(store, Some(&self.counts))?)
    }
}

impl<'a> ProductCollector<'a> {
    fn nodes(&mut self, nodes: &'a [Node], sort: Sort, passed_down: &FromAncestors) {
        let listed = nodes.iter().filter(|node| node.kind <= Kind::Product).collect();
        let listings =
            super::in_print_order(self.extraction, listed, sort, &mut self.log, |listing, _, _| {
                Some(listing)
            });
        listings.into_iter().for_each(|listing| self.listing(&listing, passed_down));
    }

    fn listing(&mut self, listing: &Listing<'a>, above: &FromAncestors) {
        let (mut passed_down, name) =
            (above.clone(), printed::name(self.extraction, listing).map(|it| it.plain()));
        if listing.kind() <= Kind::Group {
            let name = name.clone().unwrap_or_else(|| listing.item.id.to_string());
            passed_down.category = Some(self.list.categories.len());
            self.list.categories.push(Category { node: listing.node.id, parent: above.category, name });
        } else {
            passed_down.name = match (passed_down.name, name) {
                (Some(outer), Some(own)) if !own.contains(&outer) => Some(format!("{outer}, {own}")),
                (outer, own) => own.or(outer),
            };
        }
        let is_section = listing.kind() == Kind::Section;
        let inherited =
            listing.inherited.iter().flat_map(|it| it.fields.iter().map(|field| (field, &it.facts)));
        for (field, facts) in inherited.chain(listing.fields.iter().map(|field| (field, &listing.facts))) {
            let is_required = !field.required.is_empty();
            let product_field =
                self.product_field(listing, field, facts).filter(|_| is_required || !is_section);
            self.list
                .required_fields
                .extend(product_field.iter().filter(|_| is_required).map(|it| it.name.clone()));
            passed_down.statements.extend(product_field.filter(|it| !passed_down.statements.contains(it)));
        }
        let images: Vec<_> = printed::images(listing).filter_map(|image| image.file).collect();
        if self.list.are_images_required {
            passed_down
                .images
                .extend(Vec::from_iter(images.into_iter().filter(|it| !passed_down.images.contains(it))));
        } else if !images.is_empty() && !is_section {
            passed_down.images = images;
        }
        match listing.kind() {
            Kind::Section => self.nodes(&listing.node.children, listing.node.sort, &passed_down),
            Kind::Product => self.product(listing, passed_down),
            _ => listing.children.iter().for_each(|child| self.listing(child, &passed_down)),
        }
    }

    fn product_field(&self, listing: &Listing, field: &Field, facts: &[Fact]) -> Option<ProductField> {
        let extraction = self.extraction;
        let definition = extraction.plan.field_list.field(field.number);
        let is_column = transforms::columns(extraction, listing).contains(&field.number);
        let label = extraction.locale.label(definition.name.as_str(), &definition.label);
        let (has_label, values) = match definition.source {
            FieldSource::Transform(_) => (is_column, vec![field.text.plain_lines()]),
            source => {
                let facts = facts.iter().filter(|fact| field.prints(fact));
                let values = facts.map(|fact| {
                    fact_text::with_names(
                        extraction,
                        fact,
                        parts::readable_parts(fact).filter(|at| field.prints_part(fact, &fact.parts[*at].0)),
                    )
                    .plain_lines()
                });
                let values = values.filter(|value| !value.is_empty());
                (is_column || source.is_labelled(), values.collect())
            }
        };
        let label = (has_label && !label.is_empty()).then(|| label.to_owned());
        (!field.text.is_empty()).then(|| ProductField { name: definition.name.clone(), label, values })
    }

    fn product(
        &mut self,
        listing: &Listing,
        FromAncestors { category, name, statements, images }: FromAncestors,
    ) {
        let (id, products) = (listing.item.id.clone(), &mut self.list.products);
        let (plan, content) = (self.extraction.plan, self.extraction.plan.content);
        let shown = |package: &Package| {
            let mut shown = package.clone();
            shown.extra.retain(|(column, _)| plan.may_show(column.as_str(), "value"));
            shown
        };
        let offer = |package: &Package| Offer {
            package: shown(package),
            size: printed::size(self.extraction, package),
            is_restricted: (self.edition.country.as_ref())
                .is_some_and(|country| content.is_sku_restricted(listing.node.item, &package.sku, country)),
            is_on_request: false,
            prices: Vec::new(),
            compared: Vec::new(),
        };
        let mut offers: Vec<_> = listing.packages.iter().map(offer).collect();
        if !content.has_prices && content.packages(listing.node.item).is_empty() {
            offers.push(offer(&Package::of_item(&id)));
        }
        let name = name.unwrap_or_else(|| id.to_string());
        let mut product = Product {
            id: id.clone(),
            name,
            variant: String::new(),
            categories: Vec::from_iter(category),
            statements,
            images,
            offers,
        };
        let position = *self.positions.entry(id).or_insert(products.len());
        match products.get_mut(position) {
            None => products.push(product),
            Some(known) => {
                // The first placement supplies the product's fields, wherever it sorts.
                if !listing.node.is_repeat {
                    std::mem::swap(known, &mut product);
                }
                known.categories.extend(product.categories);
            }
        }
    }
}
