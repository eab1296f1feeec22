//! The first pass over a catalog, which learns what has to be known before its first product is written.

use std::sync::Arc;

use galley_model::settings::DecimalMark;
use galley_model::{Settings, Text};
use galley_tabular::cell::number::{self, Reading};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dictionary::{self, Dictionary};
use super::document::{Document, Purpose};
use super::features::CodeNames;
use super::prices::{self, PriceElement};
use super::release::Releases;
use super::stream::Element;
use super::territory::Codes;
use super::units::{self, Quantity};
use super::{Catalog, Rules, fact_types};
use crate::Result;

#[derive(Default)]
pub struct CatalogSummary {
    dictionary: Dictionary,
    pub releases: Arc<Releases>,
    /// The fact type of each feature, by its label.
    pub fact_types: FxHashMap<Text, Text>,
    pub has_variants: bool,
    /// Whether the catalog keeps to the standard's unit codes, so that its `KG` is a keg and no kilogram.
    has_standard_units: bool,
    /// The products that the catalog has in the default language, if it has a file for each language.
    pub in_default_language: FxHashSet<Text>,
    /// For each key of `PriceElement::market`, the territories in which all of its prices hold.
    shared_territories: FxHashMap<(Text, Text), Codes>,
    /// Which decimal marks the values of features show beyond doubt.
    has_decimal_point: bool,
    has_decimal_comma: bool,
}

/// The name of each feature without its groups, by its label.
type Names = FxHashMap<Text, Text>;

impl CatalogSummary {
    pub fn of(catalog: &Catalog, settings: &Settings, advance: &dyn Fn(u64)) -> Result<Self> {
        let (rules, mut summary, mut names) = (&catalog.rules, Self::default(), Names::default());
        summary.releases = catalog.releases.read()?;
        let elements = Vec::from_iter(dictionary::ELEMENTS.into_iter().chain(["PRODUCT"]));
        let (mut has_products, mut has_late_definitions) = (false, false);
        for document in &catalog.documents {
            document.scan(&elements, advance, |element| {
                if element.name == "PRODUCT" {
                    has_products = true;
                    summary.note_product(&element, document, rules);
                    summary.note_features(&element, rules, document, settings, &mut names);
                } else {
                    has_late_definitions |= has_products;
                    let language = document.languages.first().filter(|_| rules.is_split_by_language);
                    summary.dictionary.add(&element, language);
                }
                Ok(())
            })?;
        }
        // Definitions that follow some products may name those products' features, so the products are read again.
        if has_late_definitions {
            names.clear();
            for document in &catalog.documents {
                document.scan(&["PRODUCT"], &|_| {}, |product| {
                    summary.note_features(&product, rules, document, settings, &mut names);
                    Ok(())
                })?;
            }
        }
        summary.fact_types = fact_types::assign(&names, rules.is_alone);
        Ok(summary)
    }

    pub fn code_names<'a>(
        &'a self,
        rules: &'a Rules,
        document: &'a Document,
        settings: &'a Settings,
    ) -> CodeNames<'a> {
        let language = match rules.is_split_by_language {
            true => rules.default_language.as_ref(),
            false => document.languages.first(),
        };
        CodeNames {
            settings: &settings.data.bmecat,
            dictionary: &self.dictionary,
            releases: &self.releases,
            language,
            name_languages: &rules.name_languages,
        }
    }

    fn note_product(&mut self, product: &Element, document: &Document, rules: &Rules) {
        for price in prices::price_elements(product, document) {
            let shared = self.shared_territories.entry(price.market());
            shared.or_insert_with(|| price.codes.as_ref().clone()).retain(|code| price.codes.contains(code));
        }
        let mut units = product.all("PRODUCT_ORDER_DETAILS").flat_map(Element::children);
        self.has_standard_units =
            self.has_standard_units || units.any(|it| units::is_surely_standard(&it.text));
        let is_in_default = rules.is_split_by_language
            && document.purpose != Purpose::UpdatePrices
            && rules.default_language.as_ref().is_some_and(|it| document.languages.contains(it));
        if let Some(id) = product.value("SUPPLIER_PID").filter(|_| is_in_default) {
            self.in_default_language.insert(rules.product_id(id, product.value("SUPPLIER_IDREF")));
        }
    }

    fn note_features(
        &mut self,
        product: &Element,
        rules: &Rules,
        document: &Document,
        settings: &Settings,
        names: &mut Names,
    ) {
        let code_names = self.code_names(rules, document, settings);
        let features = code_names.features(product);
        for feature in &features {
            if let Some((label, name)) =
                feature.label(code_names.language).zip(feature.name(code_names.language))
            {
                names.entry(label).or_insert_with(|| name.clone());
            }
        }
        for element in features.iter().map(|feature| feature.element) {
            self.has_variants |= element.child("VARIANTS").is_some();
            // Without a unit, `8.8` may be a class and `3,8` a list.
            for value in element
                .all("FVALUE")
                .filter(|it| it.text.contains(['.', ',']) && it.attribute("lang").is_none())
            {
                match number::read(&value.text) {
                    _ if element.child("FUNIT").is_none() => {}
                    Reading::Only(DecimalMark::Point, _) => self.has_decimal_point = true,
                    Reading::Only(DecimalMark::Comma, _) => self.has_decimal_comma = true,
                    _ => {}
                }
            }
        }
    }

    /// Whether this price, and all that may print beside it, hold in some common territory.
    pub fn has_one_territory(&self, price: &PriceElement) -> bool {
        self.shared_territories.get(&price.market()).is_some_and(|shared| !shared.is_empty())
    }

    /// Reads a unit's code. German suppliers write `ST` for Stück even among the standard's codes, where it means a
    /// sheet.
    pub fn unit(&self, code: &str, document: &Document) -> Quantity {
        let may_be_german = code == "ST" && document.languages.iter().any(|it| it.primary() == "de");
        Quantity::of_code(code, self.has_standard_units && !may_be_german)
    }

    pub fn decimal_mark(&self) -> Option<DecimalMark> {
        match (self.has_decimal_point, self.has_decimal_comma) {
            (true, false) => Some(DecimalMark::Point),
            (false, true) => Some(DecimalMark::Comma),
            _ => None,
        }
    }
}
