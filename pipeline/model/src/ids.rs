//! Names and identifiers. Each is text that is compared exactly: `0017` is not `17`.

use std::borrow::Borrow;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Text;

macro_rules! text_ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
        #[serde(transparent)]
        #[schemars(inline)]
        pub struct $name(#[schemars(with = "String")] Text);

        impl $name {
            pub fn new(text: impl Into<Text>) -> Self {
                Self(text.into())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self::new(text)
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl PartialEq<str> for $name {
            fn eq(&self, other: &str) -> bool {
                self.0 == other
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        // The store holds NFC, so a name from a settings file is normalized to match.
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Ok(Self(Text::deserialize(deserializer)?.nfc().collect()))
            }
        }
    )*};
}

text_ids! {
    /// A section, group, substance, product or other leaf.
    ItemId;
    /// What a customer orders: one package of one product.
    Sku;
    /// The type of a fact, such as `mp`. Always a valid XML name.
    FactType;
    /// A part of a fact, such as `low`. Always a valid XML name.
    PartName;
    /// A transform, or a fact type that prints as it is.
    FieldName;
    /// A table type of the settings.
    TableName;
    /// A named price list.
    PriceList;
    /// A customer. It also names the customer's files.
    CustomerId;
    PublicationName;
    BaseName;
    EditionName;
    IndexName;
}

/// Returns what prints of a SKU or of a product's id. One that starts with `~` stands in for a number that the product
/// does not have, and prints as nothing.
pub fn printed_number(id: &str) -> &str {
    if id.starts_with('~') { "" } else { id }
}

impl PartName {
    /// The part that a fact has when none is named.
    pub const VALUE: Self = Self(Text::const_new("value"));
    /// The part that ties a fact to another, as in `description#1`.
    pub const ABOUT: Self = Self(Text::const_new("about"));

    /// Whether a part of this name only tells Galley where its fact belongs, and so never prints.
    pub fn is_internal(name: &str) -> bool {
        matches!(name, "about" | "sort_key")
    }
}

/// A place in an outline. It derives from the path of item ids alone, so it survives any other change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct NodeId(u64);

impl NodeId {
    /// The root of the outline, above every item.
    pub const TOP: Self = Self(0);

    #[must_use]
    pub fn child(self, step: &str) -> Self {
        Self(xxh3_64_with_seed(step.as_bytes(), self.0))
    }

    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('n').filter(|digits| digits.len() == 16)?;
        u64::from_str_radix(digits, 16).ok().map(Self)
    }
}

/// Writes the id as a valid XML ID.
impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "n{:016x}", self.0)
    }
}

impl Serialize for NodeId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_id_depends_on_the_whole_path_and_reads_back() {
        let node = NodeId::TOP.child("a").child("b");
        assert_ne!(node, NodeId::TOP.child("b").child("a"));
        assert_ne!(node, NodeId::TOP.child("ab"));
        assert_eq!(NodeId::parse(&node.to_string()), Some(node));
    }
}
