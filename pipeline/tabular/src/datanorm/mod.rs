//! Reads DATANORM 4 and 5, in which German suppliers send their articles to the building trades.
//!
//! A delivery is several files: articles with their texts, price changes, and the names of groups. Each file starts
//! with a header, and each further line is a record whose first field says what it holds. Records refer to one another
//! in any order, so they are all collected first, and [`Delivery::articles`] then puts each article together.

mod encoding;
mod record;

use std::collections::BTreeMap;

use galley_model::{Currency, Diagnostic, Place, xml};

use crate::Result;
use record::Record;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Version {
    Four,
    Five,
}

/// The first line of a file.
pub struct Header {
    version: Version,
    pub currency: Currency,
    pub supplier: String,
}

/// What a price means, in the order in which a catalog prefers them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PriceKind {
    /// The price from which a customer's discount is taken.
    List,
    Recommended,
    /// The price after all discounts.
    Net,
}

#[derive(Clone)]
pub struct Price {
    pub cents: u64,
    pub currency: Currency,
    /// The number of units that the price buys. A price change of version 4 has none, and takes its article's.
    pub per: Option<u64>,
}

/// Prices by their kind and the least quantity to which they apply.
pub type Prices = BTreeMap<(PriceKind, u64), Price>;

/// The numbered lines of a text.
type Lines = BTreeMap<u64, Line>;

enum Line {
    Text(String),
    /// The key of a long text that stands in this place.
    Insertion(String),
}

#[derive(Clone, Default)]
pub struct Article {
    pub number: String,
    /// The two lines of the short text.
    pub names: [String; 2],
    pub description: String,
    pub unit: String,
    pub main_group: String,
    pub group: String,
    pub gtin: String,
    pub manufacturer_number: String,
    pub pack_quantity: String,
    pub is_deleted: bool,
    /// Whether a record adds a surcharge, such as for copper, which the prices do not include.
    pub has_surcharge: bool,
    pub prices: Prices,
    per: Option<u64>,
    text_key: String,
    /// The position of the article's first main record. It is None while only other records have named the article.
    position: Option<usize>,
}

/// The records of all the files that have been read.
#[derive(Default)]
pub struct Delivery {
    articles: BTreeMap<String, Article>,
    price_changes: BTreeMap<String, Prices>,
    long_texts: BTreeMap<String, Lines>,
    /// The texts that belong to one article, by its number.
    own_texts: BTreeMap<String, Lines>,
    /// The names of groups, by main group and group. A main group's own name has an empty group.
    pub groups: BTreeMap<(String, String), String>,
    main_records: usize,
}

impl Header {
    /// Reads the start of a file. Returns None if that is no header of DATANORM, and an error for another version.
    pub fn read(start: &[u8], file: &str) -> Option<Result<Self>> {
        let text = encoding::decode(start.split(|byte| b"\r\n".contains(byte)).next()?);
        let line = text.trim_end_matches([' ', ';']);
        let (version, currency, supplier) = if let Some(rest) = line.strip_prefix("V;") {
            let fields = Vec::from_iter(rest.split(';'));
            let version =
                fields.first().filter(|it| it.len() == 3 && it.bytes().all(|b| b.is_ascii_digit()))?;
            let supplier = [7, 4].iter().filter_map(|at| fields.get(*at)).find(|it| !it.trim().is_empty());
            (&version[..2], *fields.get(3)?, supplier.map_or_else(String::new, |it| (*it).to_owned()))
        } else {
            let (date, rest) = line.strip_prefix("V ")?.split_at_checked(6)?;
            date.parse::<u32>().ok()?;
            let before = rest.trim_end_matches(|c: char| c.is_ascii_alphabetic());
            let version = before.get(before.len().saturating_sub(2)..).unwrap_or_default();
            (version, &rest[before.len()..], rest.chars().take(40).collect())
        };
        let refuse = |message: &str| {
            let remedy = "ask the supplier for DATANORM 4 or 5";
            Err(Diagnostic::error("invalid-datanorm", message, remedy).at(Place::row(file, 1)))
        };
        let version = match version {
            "04" => Version::Four,
            "05" => Version::Five,
            _ => return Some(refuse("the header names neither version 4 nor version 5 of DATANORM")),
        };
        Some(match currency.trim().parse() {
            Ok(currency) => {
                Ok(Self { version, currency, supplier: xml::storable(supplier.trim()).into_owned() })
            }
            Err(_) => refuse("the header names no currency that is in use"),
        })
    }
}

impl Delivery {
    /// Adds the records of a file. A later record changes what an earlier one has said.
    pub fn read(&mut self, bytes: &[u8], file: &str) -> Result<()> {
        let header = Header::read(bytes, file).unwrap_or_else(|| {
            let (message, remedy) =
                ("the file does not start with a header of DATANORM", "move it elsewhere");
            Err(Diagnostic::error("invalid-datanorm", message, remedy).at(Place::row(file, 1)))
        })?;
        let text = encoding::decode(bytes);
        let line_end = if text.contains('\n') { '\n' } else { '\r' };
        for (line, text) in (1..).zip(text.split(line_end)).skip(1) {
            // DOS ends a file with the character SUB.
            let text = xml::storable(text.trim_end_matches(['\r', '\u{1a}']));
            let record = Record { fields: text.split(';').collect(), header: &header, file, line };
            record.add_to(self)?;
        }
        Ok(())
    }

    /// Lists the articles in the order of the files, each with its text and its latest prices.
    pub fn articles(&self) -> Vec<Article> {
        let mut articles = Vec::from_iter(self.articles.values().filter(|it| it.position.is_some()).cloned());
        articles.sort_by_key(|article| article.position);
        for article in &mut articles {
            article.prices.extend(self.price_changes.get(&article.number).cloned().unwrap_or_default());
            for price in article.prices.values_mut() {
                price.per = price.per.or(article.per);
            }
            article.description = self.description(article);
        }
        articles
    }

    fn description(&self, article: &Article) -> String {
        let long = |key: &str| {
            let lines = self.long_texts.get(key).into_iter().flat_map(Lines::values);
            Vec::from_iter(
                lines.filter_map(|line| if let Line::Text(text) = line { Some(&**text) } else { None }),
            )
        };
        let (mut lines, mut inserted) = (long(&article.text_key), std::collections::BTreeSet::new());
        inserted.insert(&article.text_key);
        for line in self.own_texts.get(&article.number).into_iter().flat_map(Lines::values) {
            match line {
                Line::Text(text) => lines.push(text),
                Line::Insertion(key) if inserted.insert(key) => lines.extend(long(key)),
                Line::Insertion(_) => {}
            }
        }
        lines.join("\n").trim().to_owned()
    }
}
