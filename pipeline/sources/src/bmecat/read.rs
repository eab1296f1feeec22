//! A catalog and its updates into rows. The files are read newest first, so the first word on a product is the
//! last, and nothing that is written has to be taken back.

use galley_model::{Decimal, Diagnostic, Place, Price, PriceList, PriceTerms, Settings, Sku, Text};
use galley_store::{BatchWriter, Shelf};
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Document, Purpose};
use super::facts::{Facts, Vocabulary};
use super::groups::{self, Class, Member, Planter, Tree};
use super::prices::{self, Quote};
use super::stream::Element;
use super::survey::Survey;
use super::{Catalog, packages};
use crate::Result;
use crate::problems::Problems;
use crate::progress::Progress;

const PRODUCT: &str = "PRODUCT";
const GROUP: &str = "CATALOG_STRUCTURE";
const LINK: &str = "PRODUCT_TO_CATALOGGROUP_MAP";
const SYSTEM: &str = "CLASSIFICATION_SYSTEM_NAME";
const CLASS: &str = "CLASSIFICATION_GROUP";

/// A file with its position among the catalog's.
type Numbered<'a> = (usize, &'a Document);

struct Reader<'a, 't> {
    catalog: &'a Catalog,
    settings: &'a Settings,
    survey: &'a Survey,
    out: &'a mut BatchWriter<'t>,
    problems: &'a mut Problems,
    vocabulary: Vocabulary,
    tree: Tree,
    /// The classification system that is being read.
    system: Text,
    products: FxHashMap<Text, Product>,
    repricings: FxHashMap<Text, Repricing>,
    lists: FxHashSet<PriceList>,
}

/// The newest word on a product.
#[derive(Default)]
struct Product {
    origin: (usize, u32),
    is_deleted: bool,
    /// The position of the newest file that deleted it.
    since: usize,
    order: Option<Decimal>,
    classes: Vec<Class>,
}

/// The newest price update of a product.
struct Repricing {
    origin: (usize, u32),
    quotes: Vec<Quote>,
    /// Known once the product itself is met.
    sale: Option<Sale>,
}

/// What a product's prices are for.
struct Sale {
    skus: Vec<Sku>,
    price_quantity: Option<Decimal>,
}

impl Catalog {
    /// Bad values are reported. An error is a file that cannot be read to its end, or the store's.
    pub fn read(
        &self,
        settings: &Settings,
        out: &mut BatchWriter,
        progress: &Progress,
        problems: &mut Problems,
    ) -> Result<()> {
        let advance = |bytes| progress.advance(bytes);
        let survey = &Survey::of(self, &advance)?;
        let (vocabulary, tree, system, products, repricings, lists) = Default::default();
        let mut reader = Reader {
            catalog: self,
            settings,
            survey,
            out,
            problems,
            vocabulary,
            tree,
            system,
            products,
            repricings,
            lists,
        };
        for (position, document) in self.documents.iter().enumerate().rev() {
            reader.out.start_source(&document.file.name)?;
            let names = [PRODUCT, GROUP, LINK, SYSTEM, CLASS];
            document.scan(&names, &advance, |element| reader.element(element, (position, document)))?;
        }
        reader.write_repricings()?;
        reader.write_tree()?;
        reader.vocabulary.write(reader.out)
    }
}

impl<'t> Reader<'_, 't> {
    fn element(&mut self, element: Element, document: Numbered) -> Result<()> {
        match element.name.as_str() {
            PRODUCT => self.product(&element, document)?,
            GROUP => {
                if let Some(id) = self.problems.keep(self.tree.add_group(&element, document.1)) {
                    let id = self.catalog.rules.group_id(id);
                    self.facts(id.as_str(), document)
                        .of_group(&element, ["GROUP_NAME", "GROUP_DESCRIPTION"])?;
                }
            }
            LINK => self.problems.extend(self.tree.add_link(&element, document).err()),
            SYSTEM => self.system = element.text,
            _ => {
                let id = element.value("CLASSIFICATION_GROUP_ID").map(Text::from);
                self.tree.classes.extend(id.map(|id| ((self.system.clone(), id), element)));
            }
        }
        Ok(())
    }

    fn facts<'s>(&'s mut self, item: &'s str, document: Numbered<'s>) -> Facts<'s, 't> {
        Facts {
            item,
            document,
            rules: &self.catalog.rules,
            survey: self.survey,
            settings: self.settings,
            vocabulary: &mut self.vocabulary,
            out: self.out,
            problems: self.problems,
            counts: FxHashMap::default(),
        }
    }

    fn product(&mut self, element: &Element, (position, document): Numbered) -> Result<()> {
        let Some(id) = self.problems.keep(document.id(element, "SUPPLIER_PID")) else { return Ok(()) };
        let origin = (position, element.line);
        let is_deleted = match element.attribute("mode").unwrap_or("new").to_ascii_lowercase().as_str() {
            "new" | "update" => false,
            "delete" => true,
            mode => {
                self.problems.push(document.invalid(element, "the `mode` new, update or delete", mode));
                return Ok(());
            }
        };
        let is_repricing = document.purpose == Purpose::UpdatePrices && !is_deleted;
        let newer = self.products.get_mut(id).map(|newer| {
            newer.since = newer.since.max(if is_deleted { position } else { 0 });
            newer.origin
        });
        match newer.or_else(|| Some(self.repricings.get(id).filter(|_| is_repricing)?.origin)) {
            Some((file, line)) if file == position => {
                self.problems.push(groups::duplicate(id, line).at(document.place(element)));
            }
            Some(_) => {}
            None if is_repricing => {
                let quotes = prices::quotes(element, document, self.survey, self.problems);
                self.repricings.insert(id.into(), Repricing { origin, quotes, sale: None });
            }
            None if is_deleted => {
                self.products.insert(id.into(), Product { origin, is_deleted, ..Product::default() });
            }
            None => self.write_product(id, element, (position, document))?,
        }
        Ok(())
    }

    fn write_product(&mut self, id: &str, element: &Element, (position, document): Numbered) -> Result<()> {
        let details = element.child("PRODUCT_DETAILS");
        // An update replaces the whole product, so one that only has what changed would wipe out the rest.
        self.problems.extend(details.is_none().then(|| document.missing(element, "PRODUCT_DETAILS")));
        let order =
            details.and_then(|details| self.problems.keep(document.number(details, "PRODUCT_ORDER"))?);
        let classes = element.all("PRODUCT_FEATURES").filter_map(|features| {
            let system = features.value("REFERENCE_FEATURE_SYSTEM_NAME")?;
            Some((system.into(), features.value("REFERENCE_FEATURE_GROUP_ID")?.into()))
        });
        let mut classes: Vec<_> = classes.collect();
        classes.shrink_to_fit();
        let product = Product { origin: (position, element.line), order, classes, ..Product::default() };
        self.products.insert(id.into(), product);
        self.facts(id, (position, document)).of_product(element)?;

        let packages = self.problems.keep(packages::of(id, element, document)).unwrap_or_default();
        packages.iter().try_for_each(|package| self.out.push(Shelf::Packages, element.line, package))?;
        let price_quantity = self.problems.keep(packages::price_quantity(element, document)).flatten();
        let sale = Sale { skus: packages.into_iter().map(|package| package.sku).collect(), price_quantity };
        if let Some(repricing) = self.repricings.get_mut(id) {
            repricing.sale = Some(sale);
            return Ok(());
        }
        let quotes = prices::quotes(element, document, self.survey, self.problems);
        self.write_prices(&sale, &quotes)
    }

    fn write_prices(&mut self, sale: &Sale, quotes: &[Quote]) -> Result<()> {
        for quote in quotes {
            let terms = quote.terms(sale.price_quantity);
            if let Some(list) = terms.list.as_ref().filter(|list| self.lists.insert((*list).clone())) {
                self.out.push(Shelf::PriceLists, quote.line, list)?;
            }
            let terms = (terms != PriceTerms::default()).then(|| Box::new(terms));
            for sku in &sale.skus {
                let price = Price { sku: sku.clone(), amount: quote.amount, terms: terms.clone() };
                self.out.push(Shelf::Prices(quote.currency.clone()), quote.line, &price)?;
            }
        }
        Ok(())
    }

    fn write_repricings(&mut self) -> Result<()> {
        let mut repricings = Vec::from_iter(std::mem::take(&mut self.repricings));
        repricings.sort_by(|a, b| (a.1.origin, &a.0).cmp(&(b.1.origin, &b.0)));
        for of_one_file in repricings.chunk_by(|a, b| a.1.origin.0 == b.1.origin.0) {
            let file = &self.catalog.documents[of_one_file[0].1.origin.0].file.name;
            self.out.start_source(file)?;
            for (id, Repricing { origin, quotes, sale }) in of_one_file {
                if let Some(sale) = sale {
                    self.write_prices(sale, quotes)?;
                    continue;
                }
                let message = format!("the catalog has no product `{id}`, so its prices are not printed");
                let problem =
                    Diagnostic::warning("unused-price", message, "add the update that brings the product");
                self.problems.push(problem.at(Place::row(file, origin.1)));
            }
        }
        Ok(())
    }

    fn write_tree(&mut self) -> Result<()> {
        let (catalog, products) = (self.catalog, std::mem::take(&mut self.products));
        let standing = || products.iter().filter(|(_, product)| !product.is_deleted);
        self.out.start_source(catalog.name())?;
        for (id, class) in self.tree.adopt_classes(standing().map(|(id, it)| (id, it.classes.as_slice()))) {
            let (id, names) =
                (catalog.rules.group_id(&id), ["CLASSIFICATION_GROUP_NAME", "CLASSIFICATION_GROUP_DESCR"]);
            self.facts(id.as_str(), (0, &catalog.documents[0])).of_group(&class, names)?;
        }
        let members =
            standing().map(|(id, it)| Member { id, order: it.order, origin: it.origin, since: it.since });
        let mut members: Vec<_> = members.collect();
        members.sort_by_key(|member| (member.origin, member.id));
        let files: Vec<_> = catalog.files().map(|file| file.name.as_str()).collect();
        Planter {
            tree: &self.tree,
            rules: &catalog.rules,
            files: &files,
            out: self.out,
            problems: self.problems,
        }
        .plant(&members)
    }
}
