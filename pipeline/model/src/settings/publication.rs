//! `[publications.NAME]` with its bases, editions and indexes.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer};

use super::{Languages, PackageBarcode};
use crate::{
    BaseName, Country, Currency, EditionName, FactType, FieldName, FilingOrder, IndexName, InvalidValue,
    ItemId, Language, PriceList,
};

/// One catalog that is made from the project's data.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Publication {
    /// The item at the top of the outline. By default the outline starts with every item that has no parent.
    pub root: Option<ItemId>,
    /// A filter that finds the only products or packages to keep.
    pub only: Option<String>,
    pub order: FilingOrder,
    pub fields: Vec<FieldName>,
    /// The columns of `packages` that print with each package as a barcode.
    pub package_barcodes: Vec<PackageBarcode>,
    pub xrefs: Vec<FactType>,
    pub dedupe: Vec<FactType>,
    /// The fact types that an item inherits from its group and substance when it is placed elsewhere. The default is
    /// all.
    pub inherit: Option<Vec<FactType>>,
    pub indexes: IndexMap<IndexName, Index>,
    /// The bases. Parsing adds one named `master` if the file has none.
    pub bases: IndexMap<BaseName, Base>,
    pub(super) editions: IndexMap<EditionName, EditionSettings>,
}

impl Default for Publication {
    fn default() -> Self {
        Self {
            root: None,
            only: None,
            order: FilingOrder::default(),
            fields: vec![Self::OTHER_FIELDS.into()],
            package_barcodes: Vec::new(),
            xrefs: Vec::new(),
            dedupe: Vec::new(),
            inherit: None,
            indexes: IndexMap::new(),
            bases: IndexMap::new(),
            editions: IndexMap::new(),
        }
    }
}

/// One layout of a publication, which its editions share and stamp with their own prices.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Base {
    /// The base leaves out what is restricted in all of these countries. With no countries it leaves out nothing.
    pub countries: Vec<Country>,
}

#[derive(Clone, Debug, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Index {
    /// What the index lists: a fact type, `name`, or `sku` for product numbers.
    #[serde(rename = "type")]
    pub kind: FactType,
    /// The filing order. The default is the publication's for names, and otherwise alphabetical.
    pub order: Option<FilingOrder>,
    /// The index's title, as a phrase key or literal text.
    pub title: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct EditionSettings {
    pub base: Option<BaseName>,
    pub country: Option<EditionCountry>,
    pub language: Option<Language>,
    pub currency: Option<Currency>,
    #[serde(deserialize_with = "one_or_many")]
    pub cover: Vec<ItemId>,
    #[serde(deserialize_with = "one_or_many")]
    pub intro: Vec<ItemId>,
    #[serde(deserialize_with = "one_or_many")]
    pub back: Vec<ItemId>,
    pub skip_pdf_without_font: bool,
    pub symbol: Option<String>,
    pub pattern: Option<String>,
    pub price_note: Option<String>,
    pub price_lists: Vec<PriceList>,
    pub price_country: Option<Country>,
    pub compare: Option<Compare>,
}

/// An edition's `compare`: the second price that prints with each of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as `{ list = \"regular\", as = \"was\" }`")]
pub struct Compare {
    /// The list that has the second prices. Without one, they are the prices that are in no list.
    pub list: Option<PriceList>,
    #[serde(rename = "as")]
    pub kind: Comparison,
    /// Whether the list may print even though its name looks private.
    #[serde(default)]
    pub print: bool,
}

/// What a second price is to the reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Comparison {
    /// The price before a reduction, which is struck out.
    Was,
    /// The list price, which stands in a column beside the net price.
    Column,
}

impl Comparison {
    pub const ALL: [Self; 2] = [Self::Was, Self::Column];

    /// The element that holds such a price in a price file.
    pub fn element(self) -> &'static str {
        match self {
            Self::Was => "Was",
            Self::Column => "ListPrice",
        }
    }

    /// The word for such a price in reports, and in the keys and columns of exports.
    pub fn word(self) -> &'static str {
        match self {
            Self::Was => "was",
            Self::Column => "list",
        }
    }
}

/// An edition's `country`: a code, or `none`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) enum EditionCountry {
    Country(Country),
    NoCountry,
}

impl EditionCountry {
    pub fn country(&self) -> Option<&Country> {
        if let Self::Country(country) = self { Some(country) } else { None }
    }
}

impl TryFrom<String> for EditionCountry {
    type Error = InvalidValue;

    fn try_from(text: String) -> Result<Self, InvalidValue> {
        if text.eq_ignore_ascii_case("none") { Ok(Self::NoCountry) } else { text.parse().map(Self::Country) }
    }
}

/// An edition with its defaults filled in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edition {
    pub name: EditionName,
    pub base: BaseName,
    pub country: Option<Country>,
    pub language: Language,
    /// The currency of the prices, or `None` for a catalog without prices.
    pub currency: Option<Currency>,
    pub cover: Vec<ItemId>,
    pub intro: Vec<ItemId>,
    pub back: Vec<ItemId>,
    /// Whether a build goes on without this edition's PDF when no font has a character that must print in it.
    pub skip_pdf_without_font: bool,
    pub symbol: Option<String>,
    pub pattern: Option<String>,
    /// The note that prints with the prices, as a phrase key or literal text.
    pub price_note: Option<String>,
    pub price_lists: Vec<PriceList>,
    /// The country whose prices print, where prices name their territory.
    pub price_country: Option<Country>,
    pub compare: Option<Compare>,
}

impl Edition {
    /// The lists that the edition names: its `price_lists`, and the one that it compares with.
    pub fn named_lists(&self) -> impl Iterator<Item = &PriceList> {
        self.price_lists.iter().chain(self.compare.iter().flat_map(|compare| &compare.list))
    }

    pub fn comparison(&self) -> Option<Comparison> {
        self.compare.as_ref().map(|compare| compare.kind)
    }
}

impl Publication {
    /// The entry of `fields` that stands for every fact type that no listed field reads.
    pub const OTHER_FIELDS: &str = "*";

    pub fn index_order(&self, index: &Index) -> FilingOrder {
        index.order.unwrap_or(if index.kind == *"name" { self.order } else { FilingOrder::Alphabetical })
    }

    pub(super) fn add_default_base(&mut self) {
        if self.bases.is_empty() {
            self.bases.insert("master".into(), Base::default());
        }
    }

    /// Returns each setting that lists fact types, with its key.
    pub fn type_lists(&self) -> [(&'static str, &[FactType]); 3] {
        [
            ("xrefs", &self.xrefs),
            ("dedupe", &self.dedupe),
            ("inherit", self.inherit.as_deref().unwrap_or_default()),
        ]
    }

    /// Whether the edition says that no country's restrictions apply to it.
    pub fn is_for_no_country(&self, edition: &EditionName) -> bool {
        self.editions.get(edition).is_some_and(|it| matches!(it.country, Some(EditionCountry::NoCountry)))
    }

    /// Whether the settings list the editions. Otherwise they are named after the store's currencies.
    pub fn names_editions(&self) -> bool {
        !self.editions.is_empty()
    }

    /// Returns the editions that the settings list, or else one for each of the store's `currencies` in each base.
    pub fn editions(&self, languages: &Languages, currencies: &[Currency]) -> Vec<Edition> {
        let defaults = self.default_editions(currencies);
        let editions = if self.editions.is_empty() { &defaults } else { &self.editions };
        let complete = |(name, edition): (&EditionName, &EditionSettings)| {
            let edition = edition.clone();
            let base = edition.base.or_else(|| self.bases.keys().next().cloned())?;
            // An edition of a base with one country is for that country, so its restricted packages get their
            // disclaimers.
            let only_country = self.bases.get(&base).and_then(|base| only(&base.countries));
            let country =
                edition.country.as_ref().and_then(EditionCountry::country).cloned().or(only_country);
            Some(Edition {
                name: name.clone(),
                price_country: edition.price_country.or_else(|| country.clone()),
                country,
                base,
                language: edition.language.unwrap_or_else(|| languages.default.clone()),
                currency: edition.currency.or_else(|| only(currencies)),
                cover: edition.cover,
                intro: edition.intro,
                back: edition.back,
                skip_pdf_without_font: edition.skip_pdf_without_font,
                symbol: edition.symbol,
                pattern: edition.pattern,
                price_note: edition.price_note,
                price_lists: edition.price_lists,
                compare: edition.compare,
            })
        };
        editions.iter().filter_map(complete).collect()
    }

    fn default_editions(&self, currencies: &[Currency]) -> IndexMap<EditionName, EditionSettings> {
        let currencies: Vec<_> =
            if currencies.is_empty() { vec![None] } else { currencies.iter().map(Some).collect() };
        let mut editions = IndexMap::new();
        for base in self.bases.keys() {
            for currency in &currencies {
                let name = currency.map_or("main".to_owned(), |code| code.as_str().to_lowercase());
                let name = if self.bases.len() > 1 { format!("{base}-{name}") } else { name };
                let edition = EditionSettings {
                    base: Some(base.clone()),
                    currency: currency.cloned(),
                    ..Default::default()
                };
                editions.insert(EditionName::new(name), edition);
            }
        }
        editions
    }
}

fn only<T: Clone>(values: &[T]) -> Option<T> {
    values.first().filter(|_| values.len() == 1).cloned()
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<ItemId>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected an item id in quotes, or a list of them")]
    enum OneOrMany {
        One(ItemId),
        Many(Vec<ItemId>),
    }
    Ok(match OneOrMany::deserialize(deserializer)? {
        OneOrMany::One(item) => vec![item],
        OneOrMany::Many(items) => items,
    })
}
