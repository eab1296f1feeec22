//! What has to be known of a whole catalog before its first product is written.

use std::collections::BTreeSet;

use galley_model::Text;
use rustc_hash::FxHashMap;

use super::Catalog;
use super::prices;
use super::stream::Element;
use crate::Result;

/// The first of these that a catalog has is the price that prints by default.
const LIST_PRICES: [&str; 4] = ["net_list", "gros_list", "nrp", "net_customer"];
const FEATURE: &str = "CLASSIFICATION_SYSTEM_FEATURE_TEMPLATE";

#[derive(Default)]
pub struct Survey {
    price_types: BTreeSet<Text>,
    /// Some product costs one amount here and another there.
    pub is_regional: bool,
    /// The definitions that `FT_IDREF` and `VALUE_IDREF` name.
    pub features: FxHashMap<Text, Element>,
    pub values: FxHashMap<Text, Element>,
}

impl Survey {
    pub fn of(catalog: &Catalog, advance: &dyn Fn(u64)) -> Result<Self> {
        let mut survey = Self::default();
        for (position, document) in catalog.documents.iter().enumerate() {
            // An update that brought a new type would else take the default away from all other products.
            let sets_default = position == 0 || survey.price_types.is_empty();
            document.scan(&["PRODUCT", FEATURE, "ALLOWED_VALUE"], advance, |element| {
                let (definitions, id) = match element.name.as_str() {
                    FEATURE => (&mut survey.features, element.value("FT_ID")),
                    "ALLOWED_VALUE" => (&mut survey.values, element.value("ALLOWED_VALUE_ID")),
                    _ => {
                        survey.note_prices(&element, sets_default);
                        return Ok(());
                    }
                };
                definitions.extend(id.map(Text::from).map(|id| (id, element)));
                Ok(())
            })?;
        }
        Ok(survey)
    }

    fn note_prices(&mut self, product: &Element, sets_default: bool) {
        let mut regions = FxHashMap::default();
        for price in product.all("PRODUCT_PRICE_DETAILS").flat_map(|details| details.all("PRODUCT_PRICE")) {
            let Some(kind) = prices::kind(price) else { continue };
            let territories: BTreeSet<_> = prices::territories(price).collect();
            let other = regions.insert((kind.clone(), price.value("PRICE_CURRENCY")), territories.clone());
            self.is_regional |= other.is_some_and(|other| other != territories);
            self.price_types.extend(sets_default.then_some(kind));
        }
    }

    pub fn default_price_type(&self) -> Option<&str> {
        let listed = LIST_PRICES.into_iter().find(|kind| self.price_types.contains(*kind));
        listed.or(self.price_types.first().map(Text::as_str))
    }
}
