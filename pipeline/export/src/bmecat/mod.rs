//! Writes BMEcat 2005. Its schema limits the length of every text, so one that is too long moves into the description.

mod details;
mod order;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use chrono::Datelike;
use galley_extract::export::products::{Offer, Product};
use galley_load::bmecat_codes as codes;
use galley_model::settings::Comparison;
use galley_model::{Country, Diagnostic, Diagnostics, Price, PriceBasis, PriceList, Territory, xml};
use quick_xml::escape::escape;

use self::details::{Details, ORDER_LIMITS, Treatment};
use self::order::{OrderDetails, PriceBase};
use super::{EditionData, unexportable};

const NAMESPACE: &str = "http://www.bmecat.org/bmecat/2005fd";
const ROOT_GROUP: &str = "1";

/// The schema's limits, in characters.
const CATALOG_ID: usize = 20;
const SKU: usize = 32;
const NAME: usize = 50;
const GROUP_DESCRIPTION: usize = 250;
const PATH: usize = 255;

struct Writer<'a> {
    data: &'a EditionData<'a>,
    includes_tax: bool,
    xml: String,
    problems: Diagnostics,
}

/// Writes the catalog, and returns the number of SKUs.
pub fn write(
    data: &EditionData,
    supplier: Option<&str>,
    includes_tax: bool,
    out: &mut dyn Write,
    file: &Path,
    warnings: &mut Diagnostics,
) -> Result<usize, Diagnostics> {
    let failed = |error: io::Error| Diagnostic::io("write", file.display(), &error);
    let mut writer = Writer { data, includes_tax, xml: String::new(), problems: Diagnostics::default() };
    let products = data.assortment.products.iter();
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

impl<'a> Writer<'a> {
    fn leaf(&mut self, name: &str, value: impl Display) {
        self.xml.extend(["<", name, ">", &escape(value.to_string()), "</", name, ">"]);
    }

    /// Writes an element. `start` is its name with any attributes.
    fn element(&mut self, start: &str, content: impl FnOnce(&mut Self)) {
        self.xml.extend(["<", start, ">"]);
        content(self);
        self.xml.extend(["</", start.split(' ').next().unwrap_or(start), ">\n"]);
    }

    fn header(&mut self, supplier: Option<&str>) -> Result<(), Diagnostic> {
        let EditionData { publication, edition, date, .. } = self.data;
        let language = codes::language_code(&edition.language).ok_or_else(|| {
            unexportable(
                format!("Galley knows no BMEcat code for `{}`", edition.language),
                "name another edition",
            )
        })?;
        if let Some(currency) =
            edition.currency.as_ref().filter(|currency| !codes::is_currency_in_schema(currency))
        {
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
                // A recipient takes a new catalog only if its version is new.
                out.leaf(
                    "CATALOG_VERSION",
                    format!("{}.{:03}", date.year().rem_euclid(1000), date.ordinal()),
                );
                out.leaf("GENERATION_DATE", date);
                out.country().iter().for_each(|country| out.leaf("TERRITORY", country));
                edition.currency.iter().for_each(|currency| out.leaf("CURRENCY", currency));
            });
            out.element("SUPPLIER", |out| out.leaf("SUPPLIER_NAME", supplier));
        });
        self.xml.push_str("<T_NEW_CATALOG>\n");
        Ok(())
    }

    /// Writes the group system. BMEcat requires one root, which is the publication unless that has a root of its own.
    fn groups(&mut self) {
        let (data, categories) = (self.data, &self.data.assortment.categories);
        if categories.is_empty() {
            return;
        }
        let has_root = categories.iter().filter(|category| category.parent.is_none()).count() == 1;
        self.element("CATALOG_GROUP_SYSTEM", |out| {
            if !has_root {
                out.group("root", ROOT_GROUP, data.publication.as_str(), "0", 0);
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
                out.group(kind, &category.node.to_string(), &category.name, &parent, position + 1);
            }
        });
    }

    fn group(&mut self, kind: &str, id: &str, name: &str, parent: &str, order: usize) {
        let short = self.shortened(name, NAME);
        self.element(&format!("CATALOG_STRUCTURE type=\"{kind}\""), |out| {
            out.leaf("GROUP_ID", id);
            out.leaf("GROUP_NAME", &short);
            if short != name {
                out.leaf("GROUP_DESCRIPTION", cut(name, GROUP_DESCRIPTION));
            }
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
        let (details, order) = (Details::of(product, offer)?, OrderDetails::of(offer)?);
        self.element("PRODUCT", |out| {
            out.leaf("SUPPLIER_PID", sku);
            out.details(&details);
            out.order_details(&order, &details);
            out.prices(offer, &order);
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
            details.manufacturer_number.iter().for_each(|number| out.leaf("MANUFACTURER_PID", number));
            details.manufacturer.iter().for_each(|name| out.leaf("MANUFACTURER_NAME", name));
            for Treatment { scheme, class } in &details.treatments {
                let start = format!("SPECIAL_TREATMENT_CLASS type=\"{}\"", escape(*scheme));
                out.element(&start, |out| out.xml.push_str(&escape(*class)));
            }
        });
        if details.features.is_empty() {
            return;
        }
        self.element("PRODUCT_FEATURES", |out| {
            for (label, values) in &details.features {
                out.element("FEATURE", |out| {
                    out.leaf("FNAME", label);
                    values.iter().for_each(|value| out.leaf("FVALUE", value));
                    // A reader could take two values for the ends of a range.
                    if values.len() > 1 {
                        out.leaf("FVALUE_TYPE", "set");
                    }
                });
            }
        });
    }

    fn order_details(&mut self, order: &OrderDetails, details: &Details) {
        self.element("PRODUCT_ORDER_DETAILS", |out| {
            out.leaf("ORDER_UNIT", order.unit);
            if let Some((unit, count)) = order.content {
                out.leaf("CONTENT_UNIT", unit);
                out.leaf("NO_CU_PER_OU", count);
            }
            order.price_quantity.iter().for_each(|quantity| out.leaf("PRICE_QUANTITY", quantity));
            for ((_, name), limit) in ORDER_LIMITS.iter().zip(details.limits) {
                limit.iter().for_each(|limit| out.leaf(name, limit));
            }
        });
    }

    /// Writes the prices of one SKU as one element, which is valid while all of them are, and is daily if one is.
    fn prices(&mut self, offer: &Offer, order: &OrderDetails) {
        // A former price stays true when it ends, but a list price does not.
        let has_columns = self.data.edition.comparison() == Some(Comparison::Column);
        let list_prices = offer.compared.iter().flatten().filter(|_| has_columns);
        let terms =
            || offer.prices.iter().chain(list_prices.clone()).filter_map(|price| price.terms.as_deref());
        self.element("PRODUCT_PRICE_DETAILS", |out| {
            terms()
                .filter_map(|it| it.valid_from)
                .max()
                .iter()
                .for_each(|day| out.leaf("VALID_START_DATE", day));
            terms().filter_map(|it| it.valid_to).min().iter().for_each(|day| out.leaf("VALID_END_DATE", day));
            if terms().any(|it| it.is_daily) {
                out.leaf("DAILY_PRICE", true);
            }
            if offer.is_on_request {
                out.xml.push_str("<PRODUCT_PRICE price_type=\"on_request\"/>");
            }
            let mut last_compared = None;
            for ((price, compared), base) in offer.lines().zip(&order.bases) {
                let own_type = match out.price_type(price) {
                    "net_list" if has_columns => "net_customer",
                    own_type => own_type,
                };
                out.price(price, own_type, base.as_ref());
                // One list price may hold for several breaks.
                if let Some(compared) = compared.filter(|it| last_compared.replace(*it) != Some(*it)) {
                    out.price(compared, out.compared_type(compared, own_type), base.as_ref());
                }
            }
        });
    }

    fn price_type(&self, price: &Price) -> &'static str {
        let terms = price.terms.as_deref();
        let list = terms.and_then(|terms| terms.list.as_ref()).map(PriceList::as_str);
        match (terms.map(|terms| terms.basis).unwrap_or_default(), list) {
            (PriceBasis::Recommended, _) => "nrp",
            (PriceBasis::Gross, _) => "gros_list",
            _ if self.includes_tax => "gros_list",
            (_, Some("net_customer")) => "net_customer",
            _ => "net_list",
        }
    }

    /// The type of a compared price. It is one of the user-defined types where a recipient would take the standard
    /// type for the price to pay.
    fn compared_type(&self, compared: &Price, own_type: &str) -> &'static str {
        match (self.price_type(compared), self.data.edition.comparison()) {
            ("nrp", _) if own_type != "nrp" => "nrp",
            (_, Some(Comparison::Was)) => "udp_was",
            (standard @ ("net_list" | "gros_list"), _) if own_type == "net_customer" => standard,
            _ => "udp_list",
        }
    }

    fn price(&mut self, price: &Price, kind: &str, base: Option<&PriceBase>) {
        let terms = price.terms.as_deref().cloned().unwrap_or_default();
        self.element(&format!("PRODUCT_PRICE price_type=\"{kind}\""), |out| {
            out.leaf("PRICE_AMOUNT", price.amount);
            terms.min_quantity.iter().for_each(|quantity| out.leaf("LOWER_BOUND", quantity));
            if out.country().is_none() {
                let countries = terms.territory.iter().flat_map(Territory::countries);
                countries.filter(|it| *it != Territory::NO_COUNTRY).for_each(|it| out.leaf("TERRITORY", it));
            }
            if let Some(PriceBase { unit, factor }) = base {
                out.element("PRICE_BASE", |out| {
                    out.leaf("PRICE_UNIT", unit);
                    out.leaf("PRICE_UNIT_FACTOR", factor);
                });
            }
        });
    }

    /// The territory of the whole file. What is restricted there is left out, so the file does not hold elsewhere.
    fn country(&self) -> Option<&'a str> {
        let edition = self.data.edition;
        let country = edition.country.as_ref().or(edition.price_country.as_ref());
        country.map(Country::as_str).filter(|code| codes::is_country_in_schema(code))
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
        for category in product.categories.iter().map(|position| &self.data.assortment.categories[*position])
        {
            self.element("PRODUCT_TO_CATALOGGROUP_MAP", |out| {
                out.leaf("PROD_ID", &offer.package.sku);
                out.leaf("CATALOG_GROUP_ID", category.node);
                out.leaf("PRODUCT_TO_CATALOGGROUP_MAP_ORDER", order);
            });
        }
    }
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
