//! Page numbers, and the places in a book that links lead to.

use std::fmt;

use galley_model::Fingerprint;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::geometry::Cp;

/// The number that a page prints. Each kind counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Folio {
    /// A page of the front matter, which has roman numerals.
    Front(u32),
    Body(u32),
}

/// A page, and a distance from the top of it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Location {
    pub folio: Folio,
    pub y: Cp,
}

/// Something that a link or a page number points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Destination {
    /// A listing, by the fingerprint of its id; or a package, by that of its listing and its SKU.
    Anchor(u64),
    /// The top of a page of the body.
    Page(u32),
}

/// The location of each listing and package.
pub type Anchors = FxHashMap<Destination, Location>;

impl Folio {
    pub fn number(self) -> u32 {
        let (Self::Front(number) | Self::Body(number)) = self;
        number
    }

    #[must_use]
    pub fn next(self) -> Self {
        match self {
            Self::Front(number) => Self::Front(number + 1),
            Self::Body(number) => Self::Body(number + 1),
        }
    }
}

impl fmt::Display for Folio {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const VALUES: [u32; 13] = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
        const NUMERALS: [&str; 13] = ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"];
        let Self::Front(mut rest) = *self else { return self.number().fmt(f) };
        for (value, numeral) in VALUES.into_iter().zip(NUMERALS) {
            f.write_str(&numeral.repeat((rest / value) as usize))?;
            rest %= value;
        }
        Ok(())
    }
}

impl Destination {
    pub fn listing(id: &str) -> Self {
        Self::Anchor(Fingerprint::of_bytes(id.as_bytes()).0 as u64)
    }

    /// The destination of one of this listing's packages.
    pub fn package(self, sku: &str) -> Self {
        match (self, Self::listing(sku)) {
            (Self::Anchor(listing), Self::Anchor(sku)) => Self::Anchor(listing.rotate_left(1) ^ sku),
            _ => self,
        }
    }
}
