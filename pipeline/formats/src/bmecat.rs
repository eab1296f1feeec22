//! A project for BMEcat files. A load reads those from data/ by itself, so they need no feeds.

use std::collections::BTreeSet;
use std::fs::File;

use galley_load::bmecat_codes;
use galley_model::{Currency, Diagnostic, Language, Settings};
use galley_xml::{Event, Reader};
use indexmap::IndexSet;

use crate::{Contents, Export, Given, Result, UserFile};

/// The types of price that print without being chosen.
const PUBLIC_PRICES: [&str; 3] = ["net_list", "gros_list", "nrp"];
const PURCHASE_PRICE: &str = "net_customer";

/// What the files say of the catalog as a whole.
#[derive(Default)]
struct Survey {
    title: Option<String>,
    languages: IndexSet<Language>,
    /// The currencies that prices have, by the type of price.
    prices: BTreeSet<(String, Currency)>,
    products: u64,
    /// How many products have a public price, and how many a customer's own.
    priced: [u64; 2],
    /// Whether the product that is being read has each of those.
    has_price: [bool; 2],
    has_descriptions: bool,
    pictures: IndexSet<String>,
    /// How many long descriptions and features there are, in all languages.
    descriptions: u64,
    features: u64,
}

/// Returns None if no file is BMEcat.
pub fn read(files: &[UserFile], given: &Given) -> Result<Option<Export>> {
    let (mut export, mut survey) =
        (Export { format: "BMEcat".to_owned(), ..Export::default() }, Survey::default());
    for file in files.iter().filter(|file| file.has_ending(&["xml"]) && file.mentions("BMECAT")) {
        survey.add(file)?;
        export.copies.push((format!("data/{}", file.name()), file.path.clone()));
        export
            .mapping
            .push(format!("{} is loaded from data/, as docs/integrations/bmecat.md describes.", file.name()));
    }
    if export.copies.is_empty() {
        return Ok(None);
    }
    for file in files.iter().filter(|file| bmecat_codes::is_release(&file.name(), &file.path)) {
        export.copies.push((format!("data/{}", file.name()), file.path.clone()));
        export.mapping.push(format!("{} names the codes of the catalog's features.", file.name()));
    }
    let currencies = |types: &[&str]| {
        let prices = survey.prices.iter().filter(|(kind, _)| types.contains(&kind.as_str()));
        Vec::from_iter(BTreeSet::from_iter(prices.map(|(_, currency)| currency.clone())))
    };
    export.currencies = currencies(&PUBLIC_PRICES);
    if export.currencies.is_empty() && !currencies(&[PURCHASE_PRICE]).is_empty() {
        (export.currencies, export.price_lists) =
            (currencies(&[PURCHASE_PRICE]), vec![PURCHASE_PRICE.to_owned()]);
        export.checks.push(
            "The catalog has only a customer's own prices, and they print. That may be what you pay."
                .to_owned(),
        );
    }
    let languages = IndexSet::<_>::from_iter(given.language.cloned().into_iter().chain(survey.languages));
    export.languages.extend(languages);
    if export.languages.is_empty() {
        export.languages.push(Settings::default().languages.default);
    }
    if survey.has_descriptions {
        export.fields.push("description".to_owned());
        export
            .files
            .push(("transforms.toml".to_owned(), "[description]\ntext = \"{description}\"\n".to_owned()));
    }
    export.fields.push("*".to_owned());
    let contents = Contents {
        families: survey.products,
        skus: survey.products,
        priced: survey.priced[usize::from(!export.price_lists.is_empty())],
        described: survey.descriptions.min(survey.products),
        attributes: survey.features,
        pictures: survey.pictures.into_iter().collect(),
        ..Contents::default()
    };
    Ok(Some(Export { title: survey.title, rows: survey.products, contents, ..export }))
}

impl Survey {
    fn add(&mut self, file: &UserFile) -> Result<()> {
        let input = File::open(&file.path).map_err(|error| Diagnostic::io("read", file.shown(), &error))?;
        let mut reader = Reader::new(input, &file.shown()).lenient();
        let (mut text, mut is_default, mut price_type) = (String::new(), false, String::new());
        let (mut default_currency, mut currency) = (None::<Currency>, None);
        loop {
            reader.advance()?;
            match reader.event() {
                Event::Start(tag) => {
                    text.clear();
                    is_default = tag.get("default").is_some_and(|it| it.eq_ignore_ascii_case("true"));
                    if let Some(kind) =
                        tag.get("price_type").or(tag.get("type")).filter(|_| is_price(tag.local_name()))
                    {
                        (price_type, currency) = (kind.trim().to_lowercase(), None);
                    }
                }
                Event::Text(piece) => text.push_str(piece),
                Event::End(name) => match name.rsplit(':').next().unwrap_or(name) {
                    "PRODUCT" | "ARTICLE" => {
                        self.products += 1;
                        for (count, has) in self.priced.iter_mut().zip(std::mem::take(&mut self.has_price)) {
                            *count += u64::from(has);
                        }
                    }
                    "MIME_SOURCE" if !text.trim().to_lowercase().ends_with(".pdf") => {
                        self.pictures.insert(text.trim().replace('\\', "/"));
                    }
                    "DESCRIPTION_LONG" => {
                        self.has_descriptions |= !text.trim().is_empty();
                        self.descriptions += u64::from(text.len() > 60);
                    }
                    "FEATURE" => self.features += 1,
                    "CURRENCY" => default_currency = text.trim().parse().ok(),
                    "PRICE_CURRENCY" => currency = text.trim().parse().ok(),
                    "CATALOG_NAME" | "SUPPLIER_NAME" if self.title.is_none() && !text.trim().is_empty() => {
                        self.title = Some(text.trim().to_owned());
                    }
                    "LANGUAGE" if self.products == 0 => {
                        let at = if is_default { 0 } else { self.languages.len() };
                        if let Some(language) = bmecat_codes::language(text.trim()) {
                            self.languages.insert_before(at, language);
                        }
                    }
                    name if is_price(name) => {
                        self.has_price[0] |= PUBLIC_PRICES.contains(&price_type.as_str());
                        self.has_price[1] |= price_type == PURCHASE_PRICE;
                        self.prices.extend(
                            currency.take().or(default_currency.clone()).map(|it| (price_type.clone(), it)),
                        );
                    }
                    _ => {}
                },
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }
}

fn is_price(name: &str) -> bool {
    matches!(name, "PRODUCT_PRICE" | "ARTICLE_PRICE")
}
