//! What a frame says of a price that an edition fills in later.

use serde::{Deserialize, Serialize};

use crate::geometry::{Cp, scale};

/// The fingerprint of the fonts, sizes and colors of a price's parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PriceLookId(pub u64);

/// How the parts of a price stand around its point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PriceArrangement {
    pub align: PriceAlign,
    /// Whether the former price of the first line stands above that line, and not within it.
    pub was_is_above: bool,
    /// Without columns, the list price of the first line stands above that line.
    pub columns: PriceColumns,
}

/// The part of each line of a price that is at the price's point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PriceAlign {
    Left,
    Center,
    #[default]
    Right,
}

/// The widths of the column of list prices, of the column of net prices, and of the gap between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PriceColumns {
    pub list: Cp,
    pub gap: Cp,
    pub net: Cp,
}

impl PriceAlign {
    /// The distance from the left edge of something of this width to its point.
    pub fn offset(self, width: Cp) -> Cp {
        match self {
            Self::Left => 0,
            Self::Center => width / 2,
            Self::Right => width,
        }
    }
}

impl PriceColumns {
    /// Whether there are no columns, because there is no list price.
    pub fn is_empty(self) -> bool {
        self.list == 0
    }

    pub fn width(self) -> Cp {
        if self.is_empty() { 0 } else { self.list.saturating_add(self.gap).saturating_add(self.net) }
    }

    /// The narrowest columns that hold both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { list: self.list.max(other.list), gap: self.gap.max(other.gap), net: self.net.max(other.net) }
    }

    #[must_use]
    pub fn resized(self, numerator: i32, denominator: i32) -> Self {
        let [list, gap, net] = [self.list, self.gap, self.net].map(|it| scale(it, numerator, denominator));
        Self { list, gap, net }
    }
}
