//! The rows of the content tables.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::settings::Languages;
use crate::{
    BaseName, Country, Date, Decimal, InvalidValue, ItemId, Language, Money, NodeId, PartName, Place,
    PriceList, PublicationName, Sku, TableName, Text, is_stale,
};

/// Declares enums whose values are typed as words. Galley writes the first spelling of each, and also reads the
/// aliases.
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
        Insert = "insert",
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

    /// What the points mean in the values of one part of a fact type. A load records it where a build could not tell.
    Decimals {
        /// The points are decimal points, some of which the load has converted from commas.
        #[default]
        Converted = "converted",
        /// The points were typed so, and belong to codes such as `8.8`.
        Codes = "codes",
    }

    /// What kind of amount a price is.
    PriceBasis {
        /// The amount is without tax, or the data does not say.
        #[default]
        Net = "net" | "netto",
        /// The amount includes tax.
        Gross = "gross" | "brutto",
        /// The amount is what the supplier recommends that dealers charge.
        Recommended = "recommended",
    }
}

impl Kind {
    pub fn is_leaf(self) -> bool {
        self >= Self::Product
    }

    /// Whether an item of this kind stands by its `seq` even where its siblings are filed by name.
    pub fn is_numbered(self) -> bool {
        matches!(self, Self::Text | Self::Image | Self::Insert)
    }

    /// Whether an item of this kind may be the parent of `child`. A section holds anything, and other parents hold only
    /// kinds that come later in `Kind`.
    pub fn can_hold(self, child: Self) -> bool {
        self == Self::Section || (!self.is_leaf() && child > self)
    }
}

/// A row of the table `items`: a section, group, substance, product or other leaf.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub id: ItemId,
    pub kind: Kind,
    pub parent: Option<ItemId>,
    pub seq: Option<Decimal>,
    pub sort: Option<Sort>,
    pub table: Option<TableName>,
    /// The status in lower case. `DataSettings::is_on_sale` says what it means.
    pub status: Option<Text>,
}

/// One orderable size or variant of a product.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Package {
    pub sku: Sku,
    pub item: ItemId,
    pub seq: Option<Decimal>,
    /// The size, as a plain decimal with a point if it is a number, and otherwise as text such as `XL`.
    pub size: Option<Text>,
    pub unit: Option<Text>,
    /// The values of the table's other columns, by column name.
    pub extra: Vec<(PartName, Text)>,
}

impl Package {
    /// The name of the extra column that says whether a package is on sale.
    pub const STATUS: &str = "status";

    /// Makes the only package of a product that is ordered by its item id.
    pub fn of_item(item: &ItemId) -> Self {
        let (seq, size, unit, extra) = Default::default();
        Self { sku: item.as_str().into(), item: item.clone(), seq, size, unit, extra }
    }

    pub fn status(&self) -> Option<&str> {
        self.extra.iter().find(|(column, _)| column == Self::STATUS).map(|(_, status)| status.as_str())
    }
}

/// One price of a package. Prices are stored by currency, so the currency is not a field.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Price {
    pub sku: Sku,
    pub amount: Money,
    /// The conditions under which it holds. They are boxed because there are millions of prices, and most have none.
    pub terms: Option<Box<PriceTerms>>,
}

impl Price {
    /// The columns of the table `prices`.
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

    pub fn list(&self) -> Option<&PriceList> {
        self.terms.as_ref()?.list.as_ref()
    }

    pub fn territory(&self) -> Option<&Territory> {
        self.terms.as_ref()?.territory.as_ref()
    }

    /// The least quantity for which the price holds. It is 1 if the price names none.
    pub fn quantity(&self) -> Decimal {
        self.terms.as_ref().and_then(|terms| terms.min_quantity).unwrap_or(Decimal::ONE)
    }

    pub fn is_valid_on(&self, day: Date) -> bool {
        self.terms.as_deref().is_none_or(|terms| {
            terms.valid_from.is_none_or(|from| from <= day) && terms.valid_to.is_none_or(|to| day <= to)
        })
    }
}

/// The conditions under which a price holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PriceTerms {
    pub list: Option<PriceList>,
    /// The quantity that the amount buys: a plain decimal, or text such as `100 m`.
    pub per: Option<Text>,
    /// The quantity at which a quantity break starts. A break at 1 is held as `None`.
    pub min_quantity: Option<Decimal>,
    /// The first day on which the price holds.
    pub valid_from: Option<Date>,
    /// The last day on which the price holds.
    pub valid_to: Option<Date>,
    /// The countries in which the price holds, or `None` for everywhere.
    pub territory: Option<Territory>,
    pub basis: PriceBasis,
    /// Whether the amount changes from day to day, and so is only a guide.
    pub is_daily: bool,
}

/// The countries in which a price holds. They are kept as sorted codes with spaces between them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Territory(Text);

impl Territory {
    /// The code that stands for the editions without a country. ISO 3166 leaves it to its users.
    pub const NO_COUNTRY: &str = "ZZ";

    /// Returns `None` if there are no countries.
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

/// What a restriction applies to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Restricted {
    /// The item and all that is beneath it.
    Item(ItemId),
    Sku(Sku),
}

/// A ban on selling an item or a package in one country.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Restriction {
    pub subject: Restricted,
    pub country: Country,
}

/// A reusable text in one language, which transforms and settings name by its key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Phrase {
    pub key: Text,
    /// A phrase without a language serves every language that has no text of its own.
    pub language: Option<Language>,
    pub text: String,
    /// The text that it was translated from, where that is known.
    pub source: Option<String>,
}

impl Phrase {
    pub fn tag(&self) -> &str {
        self.language.as_ref().map_or("", Language::as_str)
    }

    /// Returns a test of whether one of `phrases` translates a text that has changed since. A phrase whose key has no
    /// text in the default language translates a label or one of Galley's words, and is never stale.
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
    /// The list of widgets as it was typed. `Widget::parse_list` reads it.
    pub widgets: Option<String>,
    pub exclude: Option<bool>,
    pub place_as: Option<PlaceAs>,
    pub select: Option<String>,
    pub origin: Place,
    /// The items above `parent`, as in `book/kits`, for a row that means only one of the parent's placements.
    pub via: Option<String>,
    /// The column `place`: whether the row itself puts the item under `parent`.
    pub places: Option<bool>,
}

impl OutlineRow {
    /// As `table`, `widgets` or `select`, this takes back what the item or a wider row gives.
    pub const NONE: &str = "(none)";
}

/// A rule that deletes what an XPath matches from a publication's listings.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Suppression {
    pub publication: PublicationName,
    pub xpath: String,
    /// The item whose listing it applies to, or `None` for every listing.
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
