//! Versions, which say what a person was looking at when they began to edit.

use std::fmt;
use std::str::FromStr;

use galley_model::{Fingerprint, InvalidValue, ItemId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Layer;
use crate::{Result, Transaction};

/// Stands in a version where the digest of an item's id would.
const ALL_ITEMS: u64 = 0;

/// The state of people's edits that a save starts from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(with = "String")]
#[serde(try_from = "String", into = "String")]
pub struct Version {
    /// The number of the last change that was seen.
    pub change: u64,
    /// Digests of one item's id and of its loaded content, so that a save also notices a load that came between.
    item: Option<(u64, u64)>,
}

impl Version {
    pub fn of(snapshot: &Transaction) -> Result<Self> {
        Ok(Self::after(snapshot.edits()?.latest()))
    }

    /// Returns a version that also becomes stale when a load changes the item.
    pub fn of_item(snapshot: &Transaction, item: &ItemId) -> Result<Self> {
        let mut loaded = snapshot.content_of(Layer::Loaded, item)?;
        loaded.extend(snapshot.prices_of_item(Layer::Loaded, item)?);
        let loaded = loaded.iter().filter(|(row, _)| row.restriction().is_none());
        Ok(Self { item: Some((digest(item), digest(&Vec::from_iter(loaded)))), ..Self::of(snapshot)? })
    }

    /// Returns a version that also becomes stale when a load changes anything.
    pub fn of_load(snapshot: &Transaction) -> Result<Self> {
        Ok(Self { item: Some((ALL_ITEMS, digest(&snapshot.loaded_fingerprint()?))), ..Self::of(snapshot)? })
    }

    pub fn is_of_load(&self) -> bool {
        self.item.is_some_and(|(id, _)| id == ALL_ITEMS)
    }

    pub fn after(change: u64) -> Self {
        Self { change, item: None }
    }

    pub fn is_of(&self, item: &ItemId) -> bool {
        self.item.is_some_and(|(id, _)| id == digest(item))
    }

    pub fn has_same_load(&self, other: &Self) -> bool {
        self.item == other.item
    }
}

fn digest(value: &impl std::hash::Hash) -> u64 {
    Fingerprint::of(value).0 as u64
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.change)?;
        self.item.map_or(Ok(()), |(id, loaded)| write!(f, "-{id:x}-{loaded:x}"))
    }
}

impl FromStr for Version {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let hex = |digits| u64::from_str_radix(digits, 16).ok();
        let version = match text.split('-').collect::<Vec<_>>()[..] {
            [change] => change.parse().ok().map(Self::after),
            [change, id, loaded] => (change.parse().ok().zip(hex(id).zip(hex(loaded))))
                .map(|(change, item)| Self { change, item: Some(item) }),
            _ => None,
        };
        version.ok_or_else(|| InvalidValue::new(text, "a version as Galley gave it"))
    }
}

impl TryFrom<String> for Version {
    type Error = InvalidValue;

    fn try_from(text: String) -> Result<Self, InvalidValue> {
        text.parse()
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}
