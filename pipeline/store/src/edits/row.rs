//! The keys of the rows that edits refer to.

use std::collections::BTreeMap;
use std::fmt;

use galley_model::{
    BaseName, Country, FactType, ItemId, Language, OutlineRow, PartName, PublicationName, Restricted,
    Restriction, Sku, Suppression,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PriceId;

/// A row's columns other than its key, named and written as in a data file.
pub type Cells = BTreeMap<String, String>;

/// The key of a row.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "table", deny_unknown_fields)]
pub enum RowId {
    #[serde(rename = "items")]
    Item { item: ItemId },
    #[serde(rename = "facts")]
    Fact {
        item: ItemId,
        #[serde(rename = "type")]
        kind: FactType,
        #[serde(default = "first")]
        seq: u32,
        #[serde(default = "value")]
        part: PartName,
        language: Option<Language>,
    },
    #[serde(rename = "packages")]
    Package { item: ItemId, sku: Sku },
    #[serde(rename = "prices")]
    Price(PriceId),
    #[serde(rename = "phrases")]
    Phrase { key: String, language: Option<Language> },
    /// A restriction. With a SKU it concerns that package alone, whichever item comes to have it.
    #[serde(rename = "restrictions")]
    Restriction { item: ItemId, sku: Option<Sku>, country: Country },
    #[serde(rename = "outline")]
    Outline {
        publication: PublicationName,
        item: ItemId,
        base: Option<BaseName>,
        parent: Option<ItemId>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        via: Option<String>,
    },
    #[serde(rename = "suppressions")]
    Suppression { publication: PublicationName, item: Option<ItemId>, base: Option<BaseName>, xpath: String },
}

fn first() -> u32 {
    1
}

fn value() -> PartName {
    PartName::VALUE
}

impl RowId {
    /// Returns the row's item. A phrase has none, and nor has a suppression for every listing.
    pub fn item(&self) -> Option<&ItemId> {
        match self {
            Self::Item { item }
            | Self::Fact { item, .. }
            | Self::Package { item, .. }
            | Self::Restriction { item, .. }
            | Self::Outline { item, .. } => Some(item),
            Self::Suppression { item, .. } | Self::Price(PriceId { item, .. }) => item.as_ref(),
            Self::Phrase { .. } => None,
        }
    }

    /// Returns the row's publication. Content has none, since all publications share it.
    pub fn publication(&self) -> Option<&PublicationName> {
        match self {
            Self::Outline { publication, .. } | Self::Suppression { publication, .. } => Some(publication),
            _ => None,
        }
    }

    /// Lists the items that the row refers to.
    pub fn items_named(&self) -> impl Iterator<Item = &ItemId> {
        let parent = if let Self::Outline { parent, .. } = self { parent.as_ref() } else { None };
        self.item().into_iter().chain(parent)
    }

    pub fn price(&self) -> Option<&PriceId> {
        if let Self::Price(price) = self { Some(price) } else { None }
    }

    pub fn restriction(&self) -> Option<Restriction> {
        let Self::Restriction { item, sku, country } = self else { return None };
        let subject = sku.clone().map_or_else(|| Restricted::Item(item.clone()), Restricted::Sku);
        Some(Restriction { subject, country: country.clone() })
    }
}

impl From<&OutlineRow> for RowId {
    fn from(row: &OutlineRow) -> Self {
        let (publication, item) = (row.publication.clone(), row.item.clone());
        Self::Outline {
            publication,
            item,
            base: row.base.clone(),
            parent: row.parent.clone(),
            via: row.via.clone(),
        }
    }
}

impl From<&Suppression> for RowId {
    fn from(row: &Suppression) -> Self {
        let (publication, item) = (row.publication.clone(), row.item.clone());
        Self::Suppression { publication, item, base: row.base.clone(), xpath: row.xpath.clone() }
    }
}

/// Describes the row to someone who knows its item.
impl fmt::Display for RowId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let after =
            |words: &str, name: Option<&str>| name.map(|it| format!("{words}{it}")).unwrap_or_default();
        let in_base = |base: &Option<BaseName>| after("/", base.as_ref().map(BaseName::as_str));
        match self {
            Self::Item { .. } => f.write_str("item"),
            Self::Fact { kind, seq, part, language, .. } => {
                let part = after(".", (*part != PartName::VALUE).then_some(part.as_str()));
                let seq = if *seq == 1 { String::new() } else { format!("#{seq}") };
                write!(f, "{kind}{part}{seq}{}", after("@", language.as_ref().map(Language::as_str)))
            }
            Self::Package { sku, .. } => write!(f, "package {sku}"),
            Self::Price(price) => write!(f, "price of {} in {}", price.sku, price.terms()),
            Self::Phrase { key, language } => {
                write!(f, "phrase {key}{}", after("@", language.as_ref().map(Language::as_str)))
            }
            Self::Restriction { sku, country, .. } => {
                write!(f, "restriction{} in {country}", after(" of ", sku.as_ref().map(Sku::as_str)))
            }
            Self::Outline { publication, base, parent, via, .. } => {
                let parent = after(" under ", parent.as_ref().map(ItemId::as_str));
                write!(
                    f,
                    "placement{parent}{} in {publication}{}",
                    after(" via ", via.as_deref()),
                    in_base(base)
                )
            }
            Self::Suppression { publication, base, xpath, .. } => {
                write!(f, "suppression of {xpath} in {publication}{}", in_base(base))
            }
        }
    }
}
