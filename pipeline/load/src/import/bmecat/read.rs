//! Writes a catalog and its updates as rows. The files are read newest first, so the first mention of a product is the
//! one that holds, and nothing that is written has to be taken back.

use galley_model::{
    Decimal, Diagnostic, Package, PartName, Place, Price, PriceList, PriceTerms, Settings, Sku, Text,
};
use galley_store::{BatchWriter, StoreTable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Catalog;
use super::document::{Document, FileLine, Purpose};
use super::facts::{Contribution, FactTypes, FactWriter};
use super::groups::{self, Class, CurrentProduct, Tree, TreeWriter};
use super::packages::{Contradiction, OrderTerms, PackageBuilder};
use super::prices::{PriceReader, ProductPrices};
use super::stream::Element;
use super::summary::CatalogSummary;
use crate::Result;
use crate::problems::Problems;
use crate::progress::Progress;

const PRODUCT: &str = "PRODUCT";
const GROUP: &str = "CATALOG_STRUCTURE";
const LINK: &str = "PRODUCT_TO_CATALOGGROUP_MAP";
const SYSTEM: &str = "CLASSIFICATION_SYSTEM_NAME";
const CLASS: &str = "CLASSIFICATION_GROUP";

struct Reader<'a, 't> {
    catalog: &'a Catalog,
    settings: &'a Settings,
    summary: &'a CatalogSummary,
    out: &'a mut BatchWriter<'t>,
    problems: &'a mut Problems,
    state: State,
}

#[derive(Default)]
struct State {
    fact_types: FactTypes,
    tree: Tree,
    /// The classification system that is being read.
    system: Text,
    products: FxHashMap<Text, Product>,
    price_updates: FxHashMap<Text, PriceUpdate>,
    /// The supplier's id for each product that names its own.
    suppliers: FxHashMap<Text, Text>,
    groups_with_image: FxHashSet<Text>,
    lists: FxHashSet<PriceList>,
    withheld: Option<Withheld>,
}

/// The products whose prices print in no edition, with the type and place of the first one's.
struct Withheld {
    products: FxHashSet<Sku>,
    kind: Text,
    place: Place,
}

/// What is known of a product from the files read so far. `origin` is its newest mention.
#[derive(Default)]
struct Product {
    origin: FileLine,
    /// Where the product was met most recently.
    last: FileLine,
    is_deleted: bool,
    has_image: bool,
    /// The position of the newest file that deleted the product.
    since: usize,
    /// The positions of the files, besides that of `origin`, that have given the product's texts in their languages.
    translations: Vec<usize>,
    order: Option<Decimal>,
    classes: Vec<Class>,
}

/// The newest price update of a product.
struct PriceUpdate {
    origin: FileLine,
    quotes: ProductPrices,
    /// What the prices are for, which is known once the product itself has been read.
    goods: Option<PricedPackages>,
}

/// What a product's prices are for.
struct PricedPackages {
    skus: Vec<Sku>,
    sale: OrderTerms,
}

impl Catalog {
    /// Writes the catalog's rows. Bad values go to `problems`. It fails if a file cannot be read to its end, or if the
    /// store fails.
    pub fn write_rows(
        &self,
        settings: &Settings,
        out: &mut BatchWriter,
        progress: &Progress,
        problems: &mut Problems,
    ) -> Result<()> {
        let advance = |bytes| progress.advance(bytes);
        let summary = &CatalogSummary::of(self, settings, &advance)?;
        let mut reader = Reader { catalog: self, settings, summary, out, problems, state: State::default() };
        let mut documents = Vec::from_iter(&self.documents);
        documents.sort_by_key(|document| std::cmp::Reverse(document.generation));
        for document in documents {
            reader.out.start_source(&document.file.name)?;
            let names = [PRODUCT, GROUP, LINK, SYSTEM, CLASS];
            document.scan(&names, &advance, |element| reader.element(element, document))?;
        }
        reader.write_price_updates()?;
        reader.write_tree()?;
        reader.report_withheld();
        reader.state.fact_types.write(reader.out, reader.problems)
    }
}

impl<'a, 't> Reader<'a, 't> {
    fn element(&mut self, element: Element, document: &Document) -> Result<()> {
        let state = &mut self.state;
        match element.name.as_str() {
            PRODUCT => self.product(&element, document)?,
            GROUP => {
                if let Some(id) = self.problems.keep(state.tree.add_group(&element, document)) {
                    self.write_group(id, &element, ["GROUP_NAME", "GROUP_DESCRIPTION"], document)?;
                }
            }
            LINK => self.problems.extend(state.tree.add_link(&element, document, &self.catalog.rules).err()),
            SYSTEM => state.system = element.text,
            _ => {
                if let Some(id) = element.value("CLASSIFICATION_GROUP_ID") {
                    let class = state.tree.classes.entry((state.system.clone(), id.into())).or_default();
                    class.retain(|(position, _)| *position != document.position);
                    class.push((document.position, element));
                }
            }
        }
        Ok(())
    }

    fn facts<'s>(
        &'s mut self,
        item: &'s str,
        document: &'s Document,
        contribution: Contribution,
    ) -> FactWriter<'s, 't> {
        FactWriter {
            item,
            document,
            contribution,
            rules: &self.catalog.rules,
            summary: self.summary,
            settings: self.settings,
            fact_types: &mut self.state.fact_types,
            out: self.out,
            problems: self.problems,
            written: FxHashMap::default(),
        }
    }

    fn has_default_language(&self, document: &Document) -> bool {
        let rules = &self.catalog.rules;
        !rules.is_split_by_language
            || rules.default_language.as_ref().is_some_and(|it| document.languages.contains(it))
    }

    fn write_group(
        &mut self,
        id: &str,
        group: &Element,
        names: [&str; 2],
        document: &Document,
    ) -> Result<()> {
        let contribution = Contribution {
            languages: document.languages.clone(),
            is_newest: true,
            fills_default: self.has_default_language(document),
            has_image: self.state.groups_with_image.contains(id),
        };
        let item = self.catalog.rules.group_id(id);
        let mut facts = self.facts(item.as_str(), document, contribution);
        facts.of_group(group, names)?;
        if facts.contribution.has_image {
            self.state.groups_with_image.insert(id.into());
        }
        Ok(())
    }

    fn product(&mut self, element: &Element, document: &Document) -> Result<()> {
        let identified = self.identify(element, document);
        let Some((id, is_deleted)) = self.problems.keep(identified) else { return Ok(()) };
        let (state, origin) = (&mut self.state, document.line_of(element));
        let is_price_update = document.purpose == Purpose::UpdatePrices && !is_deleted;
        let met = match state.products.get_mut(&id) {
            Some(newer) => {
                newer.since = newer.since.max(if is_deleted { document.position } else { 0 });
                Some(std::mem::replace(&mut newer.last, origin))
            }
            None => state.price_updates.get(&id).filter(|_| is_price_update).map(|newer| newer.origin),
        };
        match met {
            Some(FileLine { file, line }) if file == document.position => {
                self.problems.push(groups::duplicate(&id, line).at(document.place(element)));
            }
            Some(_) if is_price_update || is_deleted => {}
            None if is_price_update => {
                let quotes = self.price_reader(document).quotes(element, self.problems);
                self.state.price_updates.insert(id, PriceUpdate { origin, quotes, goods: None });
            }
            None if is_deleted => {
                state.products.insert(id, Product { origin, last: origin, is_deleted, ..Product::default() });
            }
            _ => self.write_product(&id, element, document)?,
        }
        Ok(())
    }

    /// Returns the product's id, and whether the element deletes it.
    fn identify(&mut self, element: &Element, document: &Document) -> Result<(Text, bool)> {
        let supplier = element.value("SUPPLIER_IDREF");
        let id = self.catalog.rules.product_id(document.id(element, "SUPPLIER_PID")?, supplier);
        if let Some(supplier) = supplier {
            let known = self.state.suppliers.entry(id.clone()).or_insert_with(|| supplier.into());
            if known != supplier {
                let message = format!("both `{known}` and `{supplier}` have a product `{id}`");
                let remedy = format!(
                    "give one's numbers a prefix under [data]: `bmecat.prefixes.{supplier:?} = \"B-\"`"
                );
                return Err(Diagnostic::error("duplicate-id", message, remedy).at(document.place(element)));
            }
        }
        match element.attribute("mode").unwrap_or("new").to_ascii_lowercase().as_str() {
            "new" | "update" => Ok((id, false)),
            "delete" => Ok((id, true)),
            mode => Err(document.invalid(element, "the `mode` new, update or delete", mode)),
        }
    }

    /// Works out what this file still contributes to a product, given the newer files. A deletion holds in all
    /// languages. An update replaces the texts of its own languages, and all values that have no language.
    fn contribution(&self, id: &str, document: &Document) -> Option<Contribution> {
        let mut languages = document.languages.clone();
        let Some(newer) = self.state.products.get(id) else {
            let fills_default =
                self.has_default_language(document) || !self.summary.in_default_language.contains(id);
            return Some(Contribution { languages, is_newest: true, fills_default, has_image: false });
        };
        let documents = &self.catalog.documents;
        let readers = [&newer.origin.file].into_iter().chain(&newer.translations).map(|at| &documents[*at]);
        for reader in readers.filter(|reader| reader.generation > document.generation) {
            languages.retain(|language| !reader.languages.is_empty() && !reader.languages.contains(language));
        }
        let is_newest = documents[newer.origin.file].generation == document.generation;
        let fills_default =
            self.catalog.rules.default_language.as_ref().is_some_and(|it| languages.contains(it));
        let contributes = !newer.is_deleted && newer.since == 0 && (is_newest || !languages.is_empty());
        contributes.then_some(Contribution {
            languages,
            is_newest,
            fills_default,
            has_image: newer.has_image,
        })
    }

    fn write_product(&mut self, id: &Text, element: &Element, document: &Document) -> Result<()> {
        let Some(contribution) = self.contribution(id, document) else { return Ok(()) };
        // An update replaces the whole product, so one that only has what changed would wipe out the rest.
        if element.child("PRODUCT_DETAILS").is_none() {
            self.problems.push(document.missing(element, "PRODUCT_DETAILS"));
        }
        let sale = contribution
            .is_newest
            .then(|| self.problems.keep(OrderTerms::of(element, document, self.summary)))
            .flatten();
        let mut facts = self.facts(id, document, contribution);
        facts.of_product(element, sale.as_ref())?;
        let has_image = facts.contribution.has_image;
        let is_first = match self.state.products.get_mut(id) {
            Some(known) => {
                known.translations.push(document.position);
                known.has_image = has_image;
                false
            }
            None => {
                let product = Product { has_image, ..self.describe(element, document) };
                self.state.products.insert(id.clone(), product);
                true
            }
        };
        let Some(sale) = sale else { return Ok(()) };
        let code_names = self.summary.code_names(&self.catalog.rules, document, self.settings);
        let packages =
            PackageBuilder { document, summary: self.summary, code_names }.packages(id, element, &sale);
        let packages = self.problems.keep(packages).unwrap_or_default();
        let goods =
            PricedPackages { skus: packages.iter().map(|package| package.sku.clone()).collect(), sale };
        packages.into_iter().try_for_each(|package| self.write_package(package, element.line, is_first))?;
        if let Some(price_update) = self.state.price_updates.get_mut(id) {
            price_update.goods.get_or_insert(goods);
            return Ok(());
        }
        let quotes = self.price_reader(document).quotes(element, self.problems);
        self.write_prices(&goods, &quotes, document)
    }

    fn describe(&mut self, element: &Element, document: &Document) -> Product {
        let details = element.child("PRODUCT_DETAILS");
        let order =
            details.and_then(|details| self.problems.keep(document.number(details, "PRODUCT_ORDER"))?);
        let classes = element.all("PRODUCT_FEATURES").filter_map(|features| {
            let system = features.value("REFERENCE_FEATURE_SYSTEM_NAME")?;
            Some((system.into(), features.value("REFERENCE_FEATURE_GROUP_ID")?.into()))
        });
        let mut classes: Vec<_> = classes.collect();
        classes.shrink_to_fit();
        let origin = document.line_of(element);
        Product { origin, last: origin, order, classes, ..Product::default() }
    }

    fn write_package(&mut self, mut package: Package, line: u32, is_first: bool) -> Result<()> {
        // A package has no languages, so its variant and unit are worded by the first file alone.
        if !is_first {
            package.size = package.size.filter(|_| package.seq.is_none());
            (package.seq, package.unit, package.extra) = Default::default();
        }
        // With their suppliers named, two suppliers' products of one number conflict instead of merging.
        package.extra.extend(
            self.catalog.rules.supplier.clone().map(|name| (PartName::new(super::SUPPLIER_COLUMN), name)),
        );
        self.out.push(StoreTable::Packages, line, &package)
    }

    fn price_reader<'d>(&self, document: &'d Document) -> PriceReader<'d>
    where
        'a: 'd,
    {
        PriceReader { document, rules: &self.catalog.rules, summary: self.summary }
    }

    fn write_prices(
        &mut self,
        goods: &PricedPackages,
        quotes: &ProductPrices,
        document: &Document,
    ) -> Result<()> {
        let place = |line| Place::row(&document.file.name, line);
        if let Some((kind, quote)) = quotes.withheld.as_ref().zip(quotes.all.first()) {
            let first =
                || Withheld { products: FxHashSet::default(), kind: kind.clone(), place: place(quote.line) };
            self.state.withheld.get_or_insert_with(first).products.extend(goods.skus.first().cloned());
        }
        for quote in &quotes.all {
            let per = match goods.sale.per(quote.base.as_ref()) {
                Ok(per) => per,
                Err(Contradiction(reason)) => {
                    let message = format!("the price is not loaded, since {reason}");
                    let remedy = "ask the file's supplier to correct it, or give the product a price in a `prices` file";
                    self.problems.push(
                        Diagnostic::warning("bmecat-price-unit", message, remedy).at(place(quote.line)),
                    );
                    continue;
                }
            };
            for terms in &quote.terms {
                if let Some(list) =
                    terms.list.as_ref().filter(|list| self.state.lists.insert((*list).clone()))
                {
                    self.out.push(StoreTable::PriceLists, quote.line, list)?;
                }
                let terms = PriceTerms { per: per.clone(), ..terms.clone() };
                let terms = (terms != PriceTerms::default()).then(|| Box::new(terms));
                for sku in &goods.skus {
                    let price = Price { sku: sku.clone(), amount: quote.amount, terms: terms.clone() };
                    self.out.push(StoreTable::Prices(quote.currency.clone()), quote.line, &price)?;
                }
            }
        }
        Ok(())
    }

    fn write_price_updates(&mut self) -> Result<()> {
        let mut price_updates = Vec::from_iter(std::mem::take(&mut self.state.price_updates));
        price_updates.sort_by(|a, b| (a.1.origin, &a.0).cmp(&(b.1.origin, &b.0)));
        for of_one_file in price_updates.chunk_by(|a, b| a.1.origin.file == b.1.origin.file) {
            let document = &self.catalog.documents[of_one_file[0].1.origin.file];
            self.out.start_source(&document.file.name)?;
            for (id, PriceUpdate { origin, quotes, goods }) in of_one_file {
                if let Some(goods) = goods {
                    self.write_prices(goods, quotes, document)?;
                    continue;
                }
                let message = format!("the catalog has no product `{id}`, so its prices are not printed");
                let problem =
                    Diagnostic::warning("unused-price", message, "add the update that brings the product");
                self.problems.push(problem.at(Place::row(&document.file.name, origin.line)));
            }
        }
        Ok(())
    }

    fn report_withheld(&mut self) {
        let Some(Withheld { products, kind, place }) = self.state.withheld.take() else { return };
        let subject = if products.len() == 1 {
            "1 product has".to_owned()
        } else {
            format!("{} products have", products.len())
        };
        let message = format!(
            "{subject} no list price, and a price of the type `{kind}` prints only when it is chosen"
        );
        let remedy = format!(
            "if readers may see it, set `price_lists = [{kind:?}]` under [publications.NAME.editions.NAME]"
        );
        self.problems.push(Diagnostic::note("bmecat-price-withheld", message, remedy).at(place));
    }

    fn write_tree(&mut self) -> Result<()> {
        let (catalog, mut products) = (self.catalog, std::mem::take(&mut self.state.products));
        if self.state.tree.classes.is_empty() {
            let (tree, releases) = (&mut self.state.tree, &self.summary.releases);
            for product in products.values_mut().filter(|product| !product.is_deleted) {
                let classes = product.classes.iter();
                product.classes = classes
                    .filter_map(|it| tree.add_class_of_release(it, releases, &catalog.rules))
                    .collect();
            }
        }
        let standing = || products.iter().filter(|(_, product)| !product.is_deleted);
        let classes =
            self.state.tree.groups_from_classes(standing().map(|(id, it)| (id, it.classes.as_slice())));
        for of_one_file in classes.chunk_by(|a, b| a.position == b.position) {
            let document = &catalog.documents[of_one_file[0].position];
            self.out.start_source(&document.file.name)?;
            let names = ["CLASSIFICATION_GROUP_NAME", "CLASSIFICATION_GROUP_DESCR"];
            of_one_file.iter().try_for_each(|it| self.write_group(&it.id, &it.element, names, document))?;
        }
        let members = standing().map(|(id, it)| CurrentProduct {
            id,
            order: it.order,
            origin: it.origin,
            since: it.since,
        });
        let mut members: Vec<_> = members.collect();
        members.sort_by_key(|member| (member.origin, member.id));
        let files: Vec<_> = catalog.documents.iter().map(|document| document.file.name.as_str()).collect();
        TreeWriter {
            tree: &self.state.tree,
            rules: &catalog.rules,
            files: &files,
            out: self.out,
            problems: self.problems,
        }
        .write(&members)
    }
}
