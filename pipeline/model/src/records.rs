//! The rows of the content tables.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::settings::Languages;
use crate::{
    BaseName, Country, Date, Decimal, InvalidValue, ItemId, Language, Money, NodeId, PartName, Place,
    PriceList, PublicationName, Sku, TableName, Text, is_stale,
};

/// A closed set of words. The first spelling of each is the one that Galley writes.
macro_rules! keywords {
    ($($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        pub enum $name {
            $($(#[$meta])* #[serde(rename = $word $(, alias = $alias)*)] $variant,)*
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl FromStr for $name {
            type Err = InvalidValue;

            fn from_str(text: &str) -> Result<Self, InvalidValue> {
                let is = |word: &str| text.trim().eq_ignore_ascii_case(word);
                $(if is($word) $(|| is($alias))* {
                    return Ok(Self::$variant);
                })*
                Err(InvalidValue::new(text, format!("one of `{}`", [$($word),*].join("`, `"))))
            }
        }
    )*};
}

keywords! {
    /// What an item is, from the outermost to the leaves.
    Kind {
        Section = "section",
        Group = "group",
        Substance = "substance" | "family",
        #[default]
        Product = "product",
        Text = "text",
        Image = "image",
        Xref = "xref",
    }

    /// How a parent orders its children.
    Sort {
        #[default]
        Alphabetical = "alphabetical",
        Manual = "manual",
    }

    /// How names and index terms are filed.
    FilingOrder {
        #[default]
        Alphabetical = "alphabetical",
        Chemical = "chemical",
        Hill = "hill",
        Cas = "cas",
    }

    /// How an outline row's placement prints.
    PlaceAs {
        #[default]
        Full = "full",
        Xref = "xref",
    }

    /// What the points are in the values of a fact type's part, where a build could not tell by itself.
    Decimals {
        /// They are decimal points, and a load has made some of them of commas.
        #[default]
        Converted = "converted",
        /// They are as typed, and belong to codes such as `8.8`.
        Codes = "codes",
    }

    /// What kind of amount a price is.
    PriceBasis {
        /// Without tax, or not stated.
        #[default]
        Net = "net" | "netto",
        /// With tax.
        Gross = "gross" | "brutto",
        /// What the supplier recommends that dealers charge.
        Recommended = "recommended",
    }
}

impl Kind {
    pub fn is_leaf(self) -> bool {
        self >= Self::Product
    }

    /// Sections nest. Any other parent holds only what is further in than itself.
    pub fn can_hold(self, child: Self) -> bool {
        self == Self::Section || (!self.is_leaf() && child > self)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub id: ItemId,
    pub kind: Kind,
    pub parent: Option<ItemId>,
    pub seq: Option<Decimal>,
    pub sort: Option<Sort>,
    pub table: Option<TableName>,
    /// In lower case. `DataSettings::is_on_sale` says what it means.
    pub status: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Package {
    pub sku: Sku,
    pub item: ItemId,
    pub seq: Option<Decimal>,
    /// A plain decimal with a point where it is a number; otherwise text, such as `XL`.
    pub size: Option<Text>,
    pub unit: Option<Text>,
    /// The further columns, by name.
    pub extra: Vec<(PartName, Text)>,
}

impl Package {
    /// The further column that says whether it is on sale, as an item's does.
    pub const STATUS: &str = "status";

    /// The one package of a product that is ordered by its id.
    pub fn of_item(item: &ItemId) -> Self {
        let (seq, size, unit, extra) = Default::default();
        Self { sku: item.as_str().into(), item: item.clone(), seq, size, unit, extra }
    }

    pub fn status(&self) -> Option<&str> {
        self.extra.iter().find(|(column, _)| column == Self::STATUS).map(|(_, status)| status.as_str())
    }
}

/// A price in a currency that the context gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Price {
    pub sku: Sku,
    pub amount: Money,
    /// Most prices have none, and there are millions.
    pub terms: Option<Box<PriceTerms>>,
}

impl Price {
    /// Those of the table `prices`.
    pub const COLUMNS: [&str; 11] = [
        "sku",
        "currency",
        "amount",
        "list",
        "per",
        "min_quantity",
        "valid_from",
        "valid_to",
        "territory",
        "basis",
        "daily",
    ];
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PriceTerms {
    pub list: Option<PriceList>,
    /// The quantity that the amount buys: a plain decimal, or text such as `100 m`.
    pub per: Option<Text>,
    /// Where a quantity break starts. A break at 1 is held as none.
    pub min_quantity: Option<Decimal>,
    /// The first day, inclusive.
    pub valid_from: Option<Date>,
    /// The last day, inclusive.
    pub valid_to: Option<Date>,
    /// None for a price that holds everywhere.
    pub territory: Option<Territory>,
    pub basis: PriceBasis,
    /// The amount moves from day to day, so it is only a guide.
    pub is_daily: bool,
}

/// The countries in which a price holds. They are kept as sorted codes with spaces between them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Territory(Text);

impl Territory {
    /// The code that stands for the editions without a country. ISO 3166 leaves it to its users.
    pub const NO_COUNTRY: &str = "ZZ";

    /// None for no countries.
    pub fn new(countries: impl IntoIterator<Item = Country>) -> Option<Self> {
        let countries = std::collections::BTreeSet::from_iter(countries);
        let codes: Vec<_> = countries.iter().map(Country::as_str).collect();
        (!codes.is_empty()).then(|| Self(codes.join(" ").into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn countries(&self) -> impl Iterator<Item = &str> {
        self.0.split(' ')
    }

    pub fn includes(&self, country: Option<&Country>) -> bool {
        self.countries().any(|code| code == country.map_or(Self::NO_COUNTRY, Country::as_str))
    }
}

impl FromStr for Territory {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let codes = text.split([',', ';', '/', ' ', '\n']).filter(|code| !code.is_empty());
        Self::new(codes.map(str::parse).collect::<Result<Vec<Country>, _>>()?)
            .ok_or_else(|| InvalidValue::new(text, "country codes such as `DE AT`"))
    }
}

impl std::fmt::Display for Territory {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Restricted {
    /// The item and all that is beneath it.
    Item(ItemId),
    Sku(Sku),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Restriction {
    pub subject: Restricted,
    pub country: Country,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Phrase {
    pub key: Text,
    /// None serves every language that has no text of its own.
    pub language: Option<Language>,
    pub text: String,
    /// The text that it was translated from, where that is known.
    pub source: Option<String>,
}

impl Phrase {
    pub fn tag(&self) -> &str {
        self.language.as_ref().map_or("", Language::as_str)
    }

    /// A test of whether one of `phrases` translates a text that has changed since. One whose key has no text in the
    /// default language translates a label or one of Galley's words, and stands.
    pub fn stale<'p>(phrases: &'p [Self], languages: &'p Languages) -> impl Fn(&Self) -> bool + 'p {
        let mut sources: Vec<_> = phrases.iter().filter(|it| languages.is_source(it.tag())).collect();
        sources.sort_by_key(|it| it.tag().len());
        let sources =
            std::collections::HashMap::<_, _>::from_iter(sources.into_iter().map(|it| (&it.key, &it.text)));
        move |phrase| match (&phrase.source, sources.get(&phrase.key)) {
            (Some(made_from), Some(text)) => {
                !languages.is_source(phrase.tag()) && is_stale(made_from, Some(text))
            }
            _ => false,
        }
    }
}

/// One change to a publication's outline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OutlineRow {
    pub publication: PublicationName,
    pub item: ItemId,
    pub base: Option<BaseName>,
    pub parent: Option<ItemId>,
    pub seq: Option<Decimal>,
    pub sort: Option<Sort>,
    pub table: Option<TableName>,
    /// As typed; `Widget::parse_list` reads it.
    pub widgets: Option<String>,
    pub exclude: Option<bool>,
    pub place_as: Option<PlaceAs>,
    pub select: Option<String>,
    pub origin: Place,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Suppression {
    pub publication: PublicationName,
    pub xpath: String,
    /// None stands for every listing.
    pub item: Option<ItemId>,
    pub base: Option<BaseName>,
    /// The default-language text that was switched off.
    pub expect: Option<String>,
    pub origin: Place,
}

/// A node of a publication's outline as of the last sync.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StoredNode {
    pub node: NodeId,
    pub parent: NodeId,
    pub item: ItemId,
    /// For a generated cross reference, the fact that it comes from, as `synonym#1`.
    pub xref: Option<Text>,
}
