//! One BMEcat file: what its header says, and the values in its elements.

use galley_model::settings::DecimalMark;
use galley_model::{Date, Decimal, Diagnostic, Language, Place, Text};

use super::codes;
use super::stream::{Element, Stream};
use crate::cell::number::{self, Reading};
use crate::folder::DiskFile;
use crate::problems::quoted;
use crate::{Result, limits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    NewCatalog,
    UpdateProducts,
    UpdatePrices,
}

pub struct Document {
    pub file: DiskFile,
    pub purpose: Purpose,
    /// How many updates came before it.
    pub previous: u32,
    pub id: Text,
    pub version: Text,
    /// The one of texts without `lang` is first.
    pub languages: Vec<Language>,
    /// The header's `CATALOG`, which has the defaults of prices.
    pub defaults: Element,
    decimal: Option<DecimalMark>,
}

impl Document {
    /// Reads no further than the header.
    pub fn open(file: DiskFile, decimal: Option<DecimalMark>) -> Result<Self> {
        let (defaults, transaction) = head(&file)?;
        let [id, version] =
            ["CATALOG_ID", "CATALOG_VERSION"].map(|it| defaults.value(it).unwrap_or_default().into());
        let (purpose, previous, languages) = (Purpose::NewCatalog, 0, Vec::new());
        let mut document = Self { file, purpose, previous, id, version, languages, defaults, decimal };
        document.purpose = match transaction.name.as_str() {
            "T_NEW_CATALOG" => Purpose::NewCatalog,
            "T_UPDATE_PRODUCTS" => Purpose::UpdateProducts,
            "T_UPDATE_PRICES" => Purpose::UpdatePrices,
            _ => {
                return Err(document.invalid(
                    &transaction,
                    "`T_NEW_CATALOG` or an update",
                    &transaction.name,
                ));
            }
        };
        if document.purpose != Purpose::NewCatalog {
            let number = transaction.attribute("prev_version").unwrap_or_default();
            document.previous = number
                .parse()
                .map_err(|_| document.invalid(&transaction, "a number in `prev_version`", number))?;
        }
        let mut languages: Vec<_> = document.defaults.all("LANGUAGE").collect();
        languages
            .sort_by_key(|it| !it.attribute("default").is_some_and(|it| it.eq_ignore_ascii_case("true")));
        document.languages =
            languages.iter().map(|it| document.language(it, &it.text)).collect::<Result<_>>()?;
        Ok(document)
    }

    /// Visits each element that has one of these names, and is inside no other that has.
    pub fn scan(
        &self,
        names: &[&str],
        advance: &dyn Fn(u64),
        mut visit: impl FnMut(Element) -> Result<()>,
    ) -> Result<()> {
        let (mut stream, mut told) = (Stream::open(&self.file)?, 0);
        while let Some(start) = stream.next_start()? {
            if names.contains(&start.name.as_str()) {
                visit(stream.complete(start)?)?;
            }
            if stream.position() > told + (1 << 20) {
                advance(stream.position() - std::mem::replace(&mut told, stream.position()));
            }
        }
        self.file.check_unchanged()
    }

    pub fn place(&self, element: &Element) -> Place {
        Place { field: Some(element.name.to_string()), ..Place::row(&self.file.name, element.line) }
    }

    pub fn invalid(&self, element: &Element, expected: &str, found: &str) -> Diagnostic {
        let message = format!("expected {expected}, found {}", quoted(found));
        Diagnostic::error("invalid-value", message, "correct it, or ask the file's supplier to")
            .at(self.place(element))
    }

    pub fn missing(&self, element: &Element, name: &str) -> Diagnostic {
        let message = format!("the element has no `{name}`");
        Diagnostic::error("missing-value", message, "add it, or ask the file's supplier to")
            .at(self.place(element))
    }

    pub fn language(&self, element: &Element, code: &str) -> Result<Language> {
        codes::language(code).ok_or_else(|| self.invalid(element, "a language code such as `deu`", code))
    }

    /// A child that must be there, and name something.
    pub fn id<'e>(&self, parent: &'e Element, name: &'e str) -> Result<&'e str> {
        let id = parent.child(name).ok_or_else(|| self.missing(parent, name))?;
        if id.text.is_empty() || id.text.len() > limits::NAME_BYTES || id.text.contains(['\n', '\t']) {
            return Err(self.invalid(
                id,
                &format!("one line of at most {} bytes", limits::NAME_BYTES),
                &id.text,
            ));
        }
        Ok(&id.text)
    }

    /// The standard has a decimal point, but files with a comma are common.
    pub fn number(&self, parent: &Element, name: &str) -> Result<Option<Decimal>> {
        let Some(element) = parent.child(name) else { return Ok(None) };
        let text = element.text.as_str();
        let plain = match (number::read(text), self.decimal) {
            (Reading::NoNumber, _) => Text::default(),
            (Reading::Whole(number) | Reading::Only(_, number), _) => number,
            (Reading::Ambiguous { with_point, .. }, _) if text.contains('.') => with_point,
            (Reading::Ambiguous { with_point, .. }, Some(DecimalMark::Point)) => with_point,
            (Reading::Ambiguous { with_comma, .. }, Some(DecimalMark::Comma)) => with_comma,
            (Reading::Ambiguous { with_point, with_comma }, None) => {
                let message = format!("{} may be {with_point} or {with_comma}", quoted(text));
                let remedy = "under [data] in galley.toml, set `decimal = \".\"` or `decimal = \",\"`";
                return Err(Diagnostic::error("ambiguous-number", message, remedy).at(self.place(element)));
            }
        };
        let number = Decimal::from_str_exact(&plain).ok().filter(|number| *number >= Decimal::ZERO);
        let number = number.ok_or_else(|| self.invalid(element, "a number that is not negative", text))?;
        Ok(Some(number.normalize()))
    }

    /// `name` is the element of version 2005, and in small letters the `type` of a `DATETIME`.
    pub fn date(&self, parent: &Element, name: &str) -> Result<Option<Date>> {
        let is_meant = |it: &&Element| it.attribute("type").is_some_and(|it| it.eq_ignore_ascii_case(name));
        let older = || parent.all("DATETIME").find(is_meant)?.child("DATE");
        let Some(element) = parent.child(name).or_else(older) else { return Ok(None) };
        let day =
            element.text.get(..10).filter(|day| day.find('-') == Some(4)).and_then(|day| day.parse().ok());
        day.map(Some).ok_or_else(|| self.invalid(element, "a date such as `2027-01-31`", &element.text))
    }
}

/// The header's `CATALOG`, and the start of the transaction.
fn head(file: &DiskFile) -> Result<(Element, Element)> {
    let (mut stream, mut catalog) = (Stream::open(file)?, Element::default());
    if stream.next_start()?.is_none_or(|root| root.name != "BMECAT") {
        let remedy = "move it out of data/; other XML is read as a source, by a feed";
        return Err(
            Diagnostic::error("unknown-file", "the file is not BMEcat", remedy).at(Place::file(&file.name))
        );
    }
    while let Some(start) = stream.next_start()? {
        if start.name == "CATALOG" {
            catalog = stream.complete(start)?;
        } else if start.name.starts_with("T_") {
            return Ok((catalog, start));
        }
    }
    let (message, remedy) =
        ("the file has neither a catalog nor an update", "ask its supplier for a new one");
    Err(Diagnostic::error("invalid-bmecat", message, remedy).at(Place::file(&file.name)))
}
