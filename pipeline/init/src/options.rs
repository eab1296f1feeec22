//! What the user may say about an export, by a flag or in answer to a question.

use std::path::PathBuf;
use std::str::FromStr;

use galley_formats::Given;
use galley_model::settings::DecimalMark;
use galley_model::{Currency, Diagnostic, Language};

pub const UNCLEAR_PRICE: &str = "unclear-price";
pub const UNCLEAR_SHEET: &str = "unclear-sheet";

#[derive(Default)]
pub struct Options {
    /// The currencies of the prices for which the export names none, or only a sign that several share.
    pub currencies: Vec<Currency>,
    pub language: Option<Language>,
    /// The folder that has the pictures.
    pub images: Option<PathBuf>,
    pub theme: Option<String>,
    pub title: Option<String>,
    pub sheets: Vec<String>,
    pub columns: Vec<ColumnChoice>,
    pub decimal: Option<DecimalMark>,
    pub encoding: Option<String>,
}

impl Options {
    pub(crate) fn given(&self) -> Given<'_> {
        Given {
            currencies: &self.currencies,
            language: self.language.as_ref(),
            encoding: self.encoding.as_deref(),
        }
    }
}

/// What a sheet's column may be for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Sku,
    Name,
    Description,
    Category,
    Parent,
    Image,
    Gtin,
    Price,
    SalePrice,
    Attribute,
    Ignore,
}

/// Each use with its word in `--column`, and with the words that describe such a column.
const USES: [(Use, &str, &str); 11] = [
    (Use::Sku, "sku", "the product number"),
    (Use::Name, "name", "the name"),
    (Use::Description, "description", "the description"),
    (Use::Category, "category", "a level of sections"),
    (Use::Parent, "parent", "what the variants of a product have in common"),
    (Use::Image, "image", "the picture"),
    (Use::Gtin, "gtin", "the GTIN"),
    (Use::Price, "price", "the price"),
    (Use::SalePrice, "sale-price", "the reduced price"),
    (Use::Attribute, "attribute", "an attribute"),
    (Use::Ignore, "ignore", "left out"),
];

impl Use {
    pub fn described(self) -> &'static str {
        USES.iter().find(|it| it.0 == self).map_or("", |it| it.2)
    }
}

/// The value of `--column`, such as `price=F`.
#[derive(Clone)]
pub struct ColumnChoice {
    pub(crate) usage: Use,
    /// The column's title or letter. It is None if no column is to have this use.
    pub(crate) column: Option<String>,
}

impl FromStr for ColumnChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = text
            .split_once('=')
            .and_then(|(word, column)| Some((USES.iter().find(|it| it.1 == word.trim())?.0, column.trim())));
        let (usage, column) = found.ok_or_else(|| {
            format!("expected USE=COLUMN, where USE is one of {}", USES.map(|it| it.1).join(", "))
        })?;
        Ok(Self { usage, column: (column != "none").then(|| column.to_owned()) })
    }
}

pub fn parse_currency(text: &str) -> Result<Currency, &'static str> {
    text.parse().ok().filter(Currency::is_assigned).ok_or("expected a code of ISO 4217, such as EUR")
}

pub fn parse_language(text: &str) -> Result<Language, &'static str> {
    text.parse().map_err(|_| "expected a language's code, such as de or pt-BR")
}

pub fn parse_decimal(text: &str) -> Result<DecimalMark, &'static str> {
    match text {
        "." => Ok(DecimalMark::Point),
        "," => Ok(DecimalMark::Comma),
        _ => Err("expected a point or a comma"),
    }
}

/// What may be asked on a terminal, in place of refusing an export.
#[derive(Clone, Copy)]
pub enum Question {
    Currency,
    Decimal,
    Encoding,
    Price,
    Sheet,
}

impl Question {
    /// Returns the question whose answer would solve the problem, which is one whose remedy is a flag.
    pub fn about(problem: &Diagnostic) -> Option<Self> {
        let flags = [
            ("`--currency", Self::Currency),
            ("`--decimal", Self::Decimal),
            ("`--encoding", Self::Encoding),
            ("`--column price", Self::Price),
            ("`--sheet", Self::Sheet),
        ];
        flags.into_iter().find(|(flag, _)| problem.remedy.contains(flag)).map(|(_, question)| question)
    }

    pub fn text(self) -> &'static str {
        match self {
            Self::Currency => "Which currency is it? Type its code, such as EUR:",
            Self::Decimal => "Which is the decimal mark? Type . or ,",
            Self::Encoding => "Which encoding has it? Type its name, such as windows-1250:",
            Self::Price => "Which column is to print as the price? Type its letter, or none:",
            Self::Sheet => "Which sheet is to print? Type its name:",
        }
    }

    /// Adds an answer to the options, or says what was expected.
    pub fn answer(self, text: &str, options: &mut Options) -> Result<(), String> {
        match self {
            Self::Currency => options.currencies.push(parse_currency(text)?),
            Self::Decimal => options.decimal = Some(parse_decimal(text)?),
            Self::Encoding => options.encoding = Some(text.to_owned()),
            Self::Price => {
                let column = if text.len() <= 2 { text.to_uppercase() } else { text.to_owned() };
                options.columns.push(format!("price={column}").parse()?);
            }
            Self::Sheet => options.sheets = vec![text.to_owned()],
        }
        Ok(())
    }
}
