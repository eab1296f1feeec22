//! BMEcat 2005. Its schema limits the length of every text: one that is too long moves into the description.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use galley_extract::assortment::{Offer, Product, Statement};
use galley_model::{Decimal, Diagnostic, Diagnostics, Price, PriceTerms, xml};
use galley_sources::bmecat_codes as codes;
use quick_xml::escape::escape;

use super::{Subject, unexportable};

const NAMESPACE: &str = "http://www.bmecat.org/bmecat/2005fd";
const ROOT_GROUP: &str = "1";

/// The schema's limits, in characters.
const CATALOG_ID: usize = 20;
const SKU: usize = 32;
const NAME: usize = 50;
const FEATURE: usize = 60;
const CODE: usize = 100;
const SHORT_DESCRIPTION: usize = 150;
const PATH: usize = 255;
const LONG_DESCRIPTION: usize = 64_000;

struct Writer<'a> {
    subject: &'a Subject<'a>,
    price_type: &'static str,
    xml: String,
    problems: Diagnostics,
}

/// Gives the number of SKUs.
pub fn write(
    subject: &Subject,
    (supplier, includes_tax): (Option<&str>, bool),
    (out, file): (&mut dyn Write, &Path),
    warnings: &mut Diagnostics,
) -> Result<usize, Diagnostics> {
    let failed = |error: io::Error| Diagnostic::io("write", file.display(), &error);
    let price_type = if includes_tax { "gros_list" } else { "net_list" };
    let mut writer = Writer { subject, price_type, xml: String::new(), problems: Diagnostics::default() };
    let products = subject.assortment.products.iter();
    let offers = products.flat_map(|product| product.offers.iter().map(move |offer| (product, offer)));
    let offers: Vec<_> = offers.filter(|(_, offer)| !offer.is_restricted).collect();

    writer.header(supplier)?;
    writer.groups();
    for (product, offer) in &offers {
        let result = writer.product(product, offer);
        writer.problems.extend(result.err().map(|problem| problem.for_item(&product.id)));
        out.write_all(std::mem::take(&mut writer.xml).as_bytes()).map_err(failed)?;
    }
    offers.iter().zip(1..).for_each(|((product, offer), order)| writer.links(product, offer, order));
    writeln!(out, "{}</T_NEW_CATALOG></BMECAT>", writer.xml).map_err(failed)?;
    if writer.problems.has_errors() {
        return Err(writer.problems);
    }
    warnings.extend(writer.problems);
    Ok(offers.len())
}

impl Writer<'_> {
    fn leaf(&mut self, name: &str, value: impl Display) {
        self.xml.extend(["<", name, ">", &escape(value.to_string()), "</", name, ">"]);
    }

    /// `start` is the element's name with any attributes.
    fn element(&mut self, start: &str, content: impl FnOnce(&mut Self)) {
        self.xml.extend(["<", start, ">"]);
        content(self);
        self.xml.extend(["</", start.split(' ').next().unwrap_or(start), ">\n"]);
    }

    fn header(&mut self, supplier: Option<&str>) -> Result<(), Diagnostic> {
        let Subject { publication, edition, date, .. } = self.subject;
        let language = codes::language_code(&edition.language).ok_or_else(|| {
            unexportable(
                format!("Galley knows no BMEcat code for `{}`", edition.language),
                "name another edition",
            )
        })?;
        if let Some(currency) = edition.currency.as_ref().filter(|currency| !codes::is_in_schema(currency)) {
            let message =
                format!("the schema of BMEcat 2005 lacks `{currency}`, so the file is not valid against it");
            self.problems.push(Diagnostic::warning(
                "export-invalid",
                message,
                "check that the recipient accepts it",
            ));
        }
        let supplier = xml::storable(
            supplier.map(str::trim).filter(|it| !it.is_empty()).unwrap_or(publication.as_str()),
        );
        let supplier = self.shortened(&supplier, NAME);
        self.xml.push_str("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        self.xml.extend(["<BMECAT version=\"2005\" xmlns=\"", NAMESPACE, "\">\n"]);
        self.element("HEADER", |out| {
            out.element("CATALOG", |out| {
                out.leaf("LANGUAGE", language);
                out.leaf("CATALOG_ID", String::from_iter(publication.as_str().chars().take(CATALOG_ID)));
                out.leaf("CATALOG_VERSION", "1.0");
                out.leaf("GENERATION_DATE", date);
                edition.currency.iter().for_each(|currency| out.leaf("CURRENCY", currency));
            });
            out.element("SUPPLIER", |out| out.leaf("SUPPLIER_NAME", supplier));
        });
        self.xml.push_str("<T_NEW_CATALOG>\n");
        Ok(())
    }

    /// BMEcat has one root, which is the publication unless that has a root of its own.
    fn groups(&mut self) {
        let (subject, categories) = (self.subject, &self.subject.assortment.categories);
        if categories.is_empty() {
            return;
        }
        let has_root = categories.iter().filter(|category| category.parent.is_none()).count() == 1;
        self.element("CATALOG_GROUP_SYSTEM", |out| {
            if !has_root {
                out.group("root", (ROOT_GROUP, subject.publication.as_str()), ("0", 0));
            }
            for (position, category) in categories.iter().enumerate() {
                let has_children =
                    categories.get(position + 1).is_some_and(|next| next.parent == Some(position));
                let kind = if has_children { "node" } else { "leaf" };
                let (kind, parent) = match category.parent {
                    Some(parent) => (kind, categories[parent].node.to_string()),
                    None if has_root => ("root", "0".to_owned()),
                    None => (kind, ROOT_GROUP.to_owned()),
                };
                out.group(kind, (&category.node.to_string(), &category.name), (&parent, position + 1));
            }
        });
    }

    fn group(&mut self, kind: &str, (id, name): (&str, &str), (parent, order): (&str, usize)) {
        let name = self.shortened(name, NAME);
        self.element(&format!("CATALOG_STRUCTURE type=\"{kind}\""), |out| {
            out.leaf("GROUP_ID", id);
            out.leaf("GROUP_NAME", name);
            out.leaf("PARENT_ID", parent);
            out.leaf("GROUP_ORDER", order);
        });
    }

    fn shortened(&mut self, text: &str, most: usize) -> String {
        if !fits(text, most) {
            let message = format!("`{text}` is cut to the {most} characters that BMEcat allows");
            self.problems.push(Diagnostic::warning("export-shortened", message, "give it a shorter name"));
        }
        cut(text, most)
    }

    fn product(&mut self, product: &Product, offer: &Offer) -> Result<(), Diagnostic> {
        let sku = &offer.package.sku;
        if !fits(sku.as_str(), SKU) {
            return Err(unexportable(
                format!("BMEcat allows a SKU {SKU} characters, but `{sku}` has more"),
                "shorten it",
            ));
        }
        let (details, basis) = (Details::of(product, offer)?, Basis::of(offer)?);
        self.element("PRODUCT", |out| {
            out.leaf("SUPPLIER_PID", sku);
            out.details(&details);
            out.order_details(offer, &basis);
            out.prices(&offer.prices, &basis);
            out.images(&product.images);
        });
        Ok(())
    }

    fn details(&mut self, details: &Details) {
        self.element("PRODUCT_DETAILS", |out| {
            out.leaf("DESCRIPTION_SHORT", &details.name);
            if !details.description.is_empty() {
                out.leaf("DESCRIPTION_LONG", &details.description);
            }
            if let Some(gtin) = details.gtin {
                out.xml.extend(["<INTERNATIONAL_PID type=\"gtin\">", &escape(gtin), "</INTERNATIONAL_PID>"]);
            }
            details.manufacturer.iter().for_each(|name| out.leaf("MANUFACTURER_NAME", name));
        });
        if details.features.is_empty() {
            return;
        }
        self.element("PRODUCT_FEATURES", |out| {
            for (label, values) in &details.features {
                out.element("FEATURE", |out| {
                    out.leaf("FNAME", label);
                    values.iter().for_each(|value| out.leaf("FVALUE", value));
                });
            }
        });
    }

    fn order_details(&mut self, offer: &Offer, basis: &Basis) {
        let size = offer.package.size.as_deref().and_then(|size| Decimal::from_str_exact(size).ok());
        let least = offer.prices.first().and_then(|price| price.terms.as_ref()?.min_quantity);
        self.element("PRODUCT_ORDER_DETAILS", |out| {
            out.leaf("ORDER_UNIT", codes::PIECE);
            if let Some((unit, size)) = offer.package.unit.as_deref().and_then(codes::unit_code).zip(size) {
                out.leaf("CONTENT_UNIT", unit);
                out.leaf("NO_CU_PER_OU", size);
            }
            basis.quantity.iter().for_each(|quantity| out.leaf("PRICE_QUANTITY", quantity));
            least.iter().for_each(|quantity| out.leaf("QUANTITY_MIN", quantity));
        });
    }

    /// The lines of one SKU go together, and hold for as long as all of them do.
    fn prices(&mut self, prices: &[Price], basis: &Basis) {
        let terms = || prices.iter().filter_map(|price| price.terms.as_deref());
        let start = format!("PRODUCT_PRICE price_type=\"{}\"", self.price_type);
        self.element("PRODUCT_PRICE_DETAILS", |out| {
            terms()
                .filter_map(|it| it.valid_from)
                .max()
                .iter()
                .for_each(|day| out.leaf("VALID_START_DATE", day));
            terms().filter_map(|it| it.valid_to).min().iter().for_each(|day| out.leaf("VALID_END_DATE", day));
            if prices.is_empty() {
                out.xml.push_str("<PRODUCT_PRICE price_type=\"on_request\"/>");
            }
            for price in prices {
                out.element(&start, |out| {
                    out.leaf("PRICE_AMOUNT", price.amount);
                    if let Some(PriceTerms { min_quantity: Some(quantity), .. }) = price.terms.as_deref() {
                        out.leaf("LOWER_BOUND", quantity);
                    }
                    basis
                        .unit
                        .iter()
                        .for_each(|unit| out.element("PRICE_BASE", |out| out.leaf("PRICE_UNIT", unit)));
                });
            }
        });
    }

    fn images(&mut self, paths: &[String]) {
        let paths: Vec<_> = paths.iter().filter(|path| fits(path, PATH)).collect();
        if paths.is_empty() {
            return;
        }
        self.element("MIME_INFO", |out| {
            for path in paths {
                out.element("MIME", |out| {
                    out.leaf("MIME_SOURCE", path);
                    out.leaf("MIME_PURPOSE", "normal");
                });
            }
        });
    }

    fn links(&mut self, product: &Product, offer: &Offer, order: usize) {
        for category in
            product.categories.iter().map(|position| &self.subject.assortment.categories[*position])
        {
            self.element("PRODUCT_TO_CATALOGGROUP_MAP", |out| {
                out.leaf("PROD_ID", &offer.package.sku);
                out.leaf("CATALOG_GROUP_ID", category.node);
                out.leaf("PRODUCT_TO_CATALOGGROUP_MAP_ORDER", order);
            });
        }
    }
}

/// A SKU's name and statements, each in the element that can hold it.
#[derive(Default)]
struct Details<'a> {
    name: String,
    description: String,
    gtin: Option<&'a str>,
    manufacturer: Option<&'a str>,
    features: Vec<(&'a str, &'a [String])>,
}

impl<'a> Details<'a> {
    fn of(product: &'a Product, offer: &'a Offer) -> Result<Self, Diagnostic> {
        let name = [product.name.as_str(), &offer.size].join(if offer.size.is_empty() { "" } else { ", " });
        let gtin =
            offer.package.extra.iter().find(|(column, gtin)| is_gtin(column.as_str()) && fits(gtin, CODE));
        let gtin = gtin.map(|(_, gtin)| gtin.as_str());
        let mut details = Self { name: cut(&name, SHORT_DESCRIPTION), gtin, ..Self::default() };
        let mut lines = Vec::from_iter((details.name != name).then_some(name));
        for Statement { name, label, values } in &product.statements {
            // A product's GTIN cannot be that of each of several packages.
            let is_own_gtin = is_gtin(name.as_str()) && details.gtin.is_none() && product.offers.len() == 1;
            match (label, values.as_slice()) {
                (_, [gtin]) if is_own_gtin && fits(gtin, CODE) => details.gtin = Some(gtin),
                (_, [maker])
                    if name == "manufacturer" && details.manufacturer.is_none() && fits(maker, NAME) =>
                {
                    details.manufacturer = Some(maker);
                }
                (Some(label), _) if name != "description" => {
                    if fits(label, FEATURE) && values.iter().all(|value| fits(value, FEATURE)) {
                        details.features.push((label, values));
                    } else {
                        lines.push(format!("{label}: {}", values.join(", ")));
                    }
                }
                _ => lines.push(values.join(", ")),
            }
        }
        details.description = lines.join("\n");
        if details.description.chars().count() > LONG_DESCRIPTION {
            let message =
                format!("the product's texts have more than BMEcat's {LONG_DESCRIPTION} characters");
            return Err(unexportable(message, "shorten or suppress some"));
        }
        Ok(details)
    }
}

/// What a SKU's prices buy: `per`, which BMEcat states once for all of them.
struct Basis {
    quantity: Option<Decimal>,
    unit: Option<&'static str>,
}

impl Basis {
    fn of(offer: &Offer) -> Result<Self, Diagnostic> {
        let mut pers =
            offer.prices.iter().map(|price| price.terms.as_ref().and_then(|terms| terms.per.as_deref()));
        let (per, sku) = (pers.next().flatten(), &offer.package.sku);
        if pers.any(|other| other != per) {
            return Err(unexportable(
                format!("the prices of `{sku}` differ in `per`"),
                "give them all the same",
            ));
        }
        let per = per.unwrap_or_default();
        let (number, unit) =
            per.split_at(per.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(per.len()));
        let basis =
            Self { quantity: Decimal::from_str_exact(number).ok(), unit: codes::unit_code(unit.trim()) };
        if basis.quantity.is_none() != number.is_empty() || basis.unit.is_none() != unit.is_empty() {
            let message = format!("the price of `{sku}` is per `{per}`, which has no code in BMEcat");
            return Err(unexportable(
                message,
                "write `per` as a number, a unit such as `m` or `kg`, or both",
            ));
        }
        Ok(basis)
    }
}

fn is_gtin(name: &str) -> bool {
    matches!(name, "gtin" | "ean")
}

fn fits(text: &str, most: usize) -> bool {
    (1..=most).contains(&text.chars().count())
}

fn cut(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        text.to_owned()
    } else {
        text.chars().take(most - 1).chain(['…']).collect()
    }
}
