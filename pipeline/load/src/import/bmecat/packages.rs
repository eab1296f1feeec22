//! Makes packages of `PRODUCT_ORDER_DETAILS` and `VARIANTS`, and works out what quantity a price buys.

use galley_model::limits::exceeded;
use galley_model::{Decimal, Package, PartName, Sku, Text};

use super::document::Document;
use super::features::{CodeNames, Feature};
use super::stream::Element;
use super::summary::CatalogSummary;
use super::texts::Localized;
use super::units::{Dimension, Quantity, Unit};
use crate::Result;

const MAX_VARIANTS: usize = 10_000;

/// How a product is ordered.
pub struct OrderTerms {
    order_unit: Quantity,
    /// The content of one order unit, which is the package's size. It is `None` for a single piece.
    pub content: Option<Quantity>,
    /// How many order units, or price units, an amount buys.
    price_quantity: Decimal,
}

/// The unit that a price is given for, if the price names one.
pub struct PriceBase {
    pub unit: Quantity,
    /// How many order units make one such unit.
    pub factor: Option<Decimal>,
}

/// A description of terms that cannot all be true.
pub struct Contradiction(pub String);

impl OrderTerms {
    pub fn of(product: &Element, document: &Document, summary: &CatalogSummary) -> Result<Self> {
        let piece = || Quantity::one(Unit::piece());
        let Some(order) = product.child("PRODUCT_ORDER_DETAILS") else {
            return Ok(Self { order_unit: piece(), content: None, price_quantity: Decimal::ONE });
        };
        let unit = |name| order.value(name).map(|code| summary.unit(code, document));
        let order_unit = unit("ORDER_UNIT").unwrap_or_else(piece);
        let count = document.number(order, "NO_CU_PER_OU")?.filter(|count| !count.is_zero());
        let content = count.map(|count| {
            let content = unit("CONTENT_UNIT").unwrap_or_else(piece).times(count);
            content.ok_or_else(|| document.invalid(order, "a smaller `NO_CU_PER_OU`", &count.to_string()))
        });
        let candidates = [content.transpose()?, Some(order_unit.clone())];
        let content = candidates.into_iter().flatten().find(|it| !it.is_one_piece());
        let price_quantity = document.positive(order, "PRICE_QUANTITY")?.unwrap_or(Decimal::ONE);
        Ok(Self { order_unit, content, price_quantity })
    }

    /// Returns a price's `per`. It is in the unit of the package, since `/10` beside `200 pcs` would read as ten
    /// pieces.
    pub fn per(&self, base: Option<&PriceBase>) -> Result<Option<Text>, Contradiction> {
        let whole = self.content.clone().unwrap_or_else(|| Quantity::one(Unit::piece()));
        if self.order_unit.unit.is_measure()
            && whole.ratio(&self.order_unit).is_some_and(|it| it != Decimal::ONE)
        {
            return Err(Contradiction(format!(
                "an order unit of 1 {} is said to hold {whole}",
                self.order_unit
            )));
        }
        let too_large = || Contradiction("the quantity that it buys has over 28 digits".to_owned());
        let order_units = match base {
            Some(base) if !self.is_order_unit(base) && self.is_in_own_unit(base, &whole)? => {
                return Ok(Some(
                    base.unit.times(self.price_quantity).ok_or_else(too_large)?.to_string().into(),
                ));
            }
            Some(PriceBase { factor: Some(factor), .. }) => self.price_quantity.checked_mul(*factor),
            _ => Some(self.price_quantity),
        };
        let order_units = order_units.ok_or_else(too_large)?.normalize();
        Ok(match &self.content {
            _ if order_units == Decimal::ONE => None,
            None => Some(order_units.to_string().into()),
            Some(content) => {
                let bought = content.times(order_units).ok_or_else(too_large)?;
                Some(Quantity { count: without_rounding_error(bought.count), ..bought }.to_string().into())
            }
        })
    }

    fn is_order_unit(&self, base: &PriceBase) -> bool {
        base.unit.ratio(&self.order_unit) == Some(Decimal::ONE)
            && base.factor.is_none_or(|it| it == Decimal::ONE)
    }

    /// Whether the price's unit says by itself what it buys, as a metre does. A pack says that only through its factor.
    fn is_in_own_unit(&self, base: &PriceBase, whole: &Quantity) -> Result<bool, Contradiction> {
        let Some(factor) = base.factor else { return Ok(true) };
        let ratio = base.unit.ratio(whole).or_else(|| base.unit.ratio(&self.order_unit));
        // Suppliers round a factor such as a thirtieth.
        let is_near = |ratio: Decimal| (ratio - factor).abs() <= ratio / Decimal::from(50);
        match ratio {
            Some(ratio) if is_near(ratio) => Ok(true),
            Some(_) if base.unit.unit.dimension == Dimension::Container => Ok(false),
            Some(_) => Err(Contradiction(format!(
                "its unit, {}, is said to be {factor} order units, of which one is {whole}",
                base.unit
            ))),
            None => Ok(base.unit.unit.is_measure()),
        }
    }
}

/// Removes the error of a rounded factor, so that 3.333333 times 30 m is 100 m.
fn without_rounding_error(count: Decimal) -> Decimal {
    let is_near = |rounded: &Decimal| (*rounded - count).abs() < count / Decimal::from(1_000_000);
    count.round_sf(5).filter(|it| count.scale() > 0 && is_near(it)).unwrap_or(count).normalize()
}

/// Makes the packages of one file's products.
pub struct PackageBuilder<'a> {
    pub document: &'a Document,
    pub summary: &'a CatalogSummary,
    pub code_names: CodeNames<'a>,
}

/// A package, and the wording that tells it from the other variants of its product.
#[derive(Clone)]
struct Variant {
    package: Package,
    wording: Text,
}

impl PackageBuilder<'_> {
    /// Makes a package for each combination of the product's variants, or else one for the product itself.
    pub fn packages(&self, id: &str, product: &Element, sale: &OrderTerms) -> Result<Vec<Package>> {
        let content = sale.content.as_ref();
        let (size, unit) = content.map(|it| (it.count.to_string().into(), it.unit.symbol.clone())).unzip();
        let package = Package { sku: id.into(), item: id.into(), seq: None, size, unit, extra: Vec::new() };
        if !self.summary.has_variants {
            return Ok(vec![package]);
        }
        let mut dimensions = Vec::new();
        for feature in self.code_names.features(product) {
            if let Some(choices) = feature.element.child("VARIANTS") {
                dimensions.push((self.document.number(choices, "VORDER")?, feature, choices));
            }
        }
        dimensions.sort_by_key(|(order, ..)| *order);
        let mut variants = vec![Variant { package, wording: Text::default() }];
        for (_, feature, choices) in
            dimensions.iter().filter(|(.., choices)| choices.child("VARIANT").is_some())
        {
            if variants.len() * choices.all("VARIANT").count() > MAX_VARIANTS {
                let message = format!("the product has over {MAX_VARIANTS} variants");
                return Err(exceeded(message, "split it into several").at(self.document.place(choices)));
            }
            let varied = variants
                .iter()
                .flat_map(|it| choices.all("VARIANT").map(move |choice| self.vary(it, feature, choice)));
            variants = varied.collect::<Result<_>>()?;
        }
        // Only the size of a package prints, so it has to tell the variants apart.
        let packages = variants.into_iter().zip(1u32..).map(|(Variant { mut package, mut wording }, seq)| {
            if !wording.is_empty() {
                wording.extend(package.size.iter().flat_map(|size| [", ", size]));
                (package.size, package.seq) = (Some(wording), Some(seq.into()));
            }
            package
        });
        Ok(packages.collect())
    }

    fn vary(&self, variant: &Variant, feature: &Feature, choice: &Element) -> Result<Variant> {
        let (code_names, mut varied) = (self.code_names, variant.clone());
        let supplement = self.document.id(choice, "SUPPLIER_AID_SUPPLEMENT")?;
        varied.package.sku = Sku::new(format!("{}{supplement}", variant.package.sku));
        if choice.child("FVALUE").or(choice.child("VALUE_IDREF")).is_none() {
            return Err(self.document.missing(choice, "FVALUE"));
        }
        let value = match (
            code_names.values(choice, &feature.system),
            code_names.unit(feature).map(|unit| unit.symbol),
        ) {
            (Ok(values), Ok(unit)) if !values.is_empty() => {
                let language =
                    Localized::best(&values, code_names.language).and_then(|it| it.language.as_ref());
                let values = values.iter().filter(|it| it.language.as_ref() == language);
                let mut value = Text::from(Vec::from_iter(values.map(|it| it.text.as_str())).join("/"));
                value.extend(unit.iter().flat_map(|unit| [" ", unit]));
                value
            }
            // Where the value is a code without a name, the end of the SKU tells the variants apart.
            _ => supplement.trim_start_matches(['-', '_', '.']).into(),
        };
        varied.wording.push_str(if variant.wording.is_empty() { "" } else { ", " });
        // A number alone would read as the package's size.
        if let Some(name) =
            feature.name(code_names.language).filter(|_| value.starts_with(|c: char| c.is_ascii_digit()))
        {
            varied.wording.extend([name, " "]);
        }
        varied.wording.push_str(&value);
        let column = feature.label(code_names.language).and_then(|label| self.summary.fact_types.get(&label));
        if let Some(column) = column.filter(|column| !matches!(column.as_str(), "size" | "unit")) {
            varied.package.extra.push((PartName::new(column.clone()), value));
        }
        Ok(varied)
    }
}
