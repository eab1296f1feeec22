//! `PRODUCT_ORDER_DETAILS` and `VARIANTS` as packages.

use galley_model::{Decimal, Package, PartName, Sku, Text, xml};

use super::codes;
use super::document::Document;
use super::stream::Element;
use crate::{Result, limits};

const MOST_VARIANTS: usize = 10_000;

/// One for each combination of the product's variants, or the product itself.
pub fn of(id: &str, product: &Element, document: &Document) -> Result<Vec<Package>> {
    let (size, unit) =
        product.child("PRODUCT_ORDER_DETAILS").map_or(Ok((None, None)), |it| content(it, document))?;
    let mut packages =
        vec![Package { sku: id.into(), item: id.into(), seq: None, size, unit, extra: Vec::new() }];
    let mut dimensions = Vec::new();
    for feature in product.all("PRODUCT_FEATURES").flat_map(|features| features.all("FEATURE")) {
        if let Some(variants) = feature.child("VARIANTS") {
            dimensions.push((document.number(variants, "VORDER")?, feature, variants));
        }
    }
    dimensions.sort_by_key(|(order, ..)| *order);
    let mut wordings = vec![Text::default()];
    for (_, feature, variants) in &dimensions {
        if packages.len() * variants.all("VARIANT").count() > MOST_VARIANTS {
            let message = format!("the product has over {MOST_VARIANTS} variants");
            return Err(limits::exceeded(message, "split it into several").at(document.place(variants)));
        }
        let varied = packages.iter().zip(&wordings).flat_map(|(package, wording)| {
            variants.all("VARIANT").map(move |variant| vary((package, wording), feature, variant, document))
        });
        (packages, wordings) = varied.collect::<Result<_>>()?;
    }
    // Only the size of a package prints, so it has to tell the variants apart.
    for ((package, mut wording), seq) in packages.iter_mut().zip(wordings).zip(1u32..) {
        if !wording.is_empty() {
            wording.extend(package.size.iter().flat_map(|size| [", ", size]));
            (package.size, package.seq) = (Some(wording), Some(seq.into()));
        }
    }
    Ok(packages)
}

fn vary(
    (package, wording): (&Package, &Text),
    feature: &Element,
    variant: &Element,
    document: &Document,
) -> Result<(Package, Text)> {
    let sku = Sku::new(format!("{}{}", package.sku, document.id(variant, "SUPPLIER_AID_SUPPLEMENT")?));
    let value = variant.value("FVALUE").or(variant.value("VALUE_IDREF"));
    let mut value = Text::from(value.ok_or_else(|| document.missing(variant, "FVALUE"))?);
    value.extend(feature.value("FUNIT").into_iter().flat_map(|unit| [" ", codes::unit(unit)]));
    let wording = Text::from_iter([wording.as_str(), if wording.is_empty() { "" } else { ", " }, &value]);
    let mut varied = Package { sku, ..package.clone() };
    let column = xml::name_from(feature.value("FNAME").unwrap_or_default());
    if !matches!(column.as_str(), "" | "size" | "unit") {
        varied.extra.push((PartName::new(column), value));
    }
    Ok((varied, wording))
}

/// What one order unit holds. A single piece goes without saying.
fn content(order: &Element, document: &Document) -> Result<(Option<Text>, Option<Text>)> {
    let count = document.number(order, "NO_CU_PER_OU")?.filter(|count| !count.is_zero());
    let unit = match (order.value("CONTENT_UNIT"), count) {
        (Some(unit), Some(_)) => Some(unit),
        (None, Some(count)) if count != Decimal::ONE => Some(codes::PIECE),
        _ => order.value("ORDER_UNIT"),
    };
    let count = count.unwrap_or(Decimal::ONE);
    let unit = unit.map(codes::unit).filter(|unit| *unit != codes::PIECES || count != Decimal::ONE);
    Ok((unit.map(|_| count.to_string().into()), unit.map(Text::from)))
}

/// How many order units a price buys, unless that is one.
pub fn price_quantity(product: &Element, document: &Document) -> Result<Option<Decimal>> {
    let Some(order) = product.child("PRODUCT_ORDER_DETAILS") else { return Ok(None) };
    match document.number(order, "PRICE_QUANTITY")? {
        Some(quantity) if quantity.is_zero() => {
            Err(document.invalid(order, "a `PRICE_QUANTITY` above zero", "0"))
        }
        quantity => Ok(quantity.filter(|quantity| *quantity != Decimal::ONE)),
    }
}
