//! Texts that are put into other languages.

use std::fmt;

use crate::{FactType, ItemId, PartName, Text};

/// Names a text in all its languages. Translators get it as `item:ID/TYPE.PART#SEQ` or `phrase:KEY`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TextKey {
    Phrase(Text),
    Fact { item: ItemId, kind: FactType, seq: u32, part: PartName },
}

/// A text that prints, and what one language has for it.
#[derive(Clone, Debug)]
pub struct Translatable<'a> {
    pub key: TextKey,
    /// What it is translated from.
    pub source: &'a str,
    pub translation: Option<&'a str>,
    /// The name of its listing, or else of the nearest above that has one.
    pub context: &'a str,
    pub is_html: bool,
}

impl fmt::Display for TextKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Phrase(key) => write!(f, "phrase:{key}"),
            Self::Fact { item, kind, seq, part } if *part == PartName::VALUE => {
                write!(f, "item:{item}/{kind}#{seq}")
            }
            Self::Fact { item, kind, seq, part } => write!(f, "item:{item}/{kind}.{part}#{seq}"),
        }
    }
}
