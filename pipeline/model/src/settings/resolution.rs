//! The resolution that pictures are reduced to.

use serde::Deserialize;

use crate::InvalidValue;

/// A number of pixels to the inch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "i64")]
pub struct Resolution(u16);

impl Resolution {
    pub(super) const PROOF: Self = Self(150);
    pub(super) const PRESS: Self = Self(300);

    pub fn per_inch(self) -> u32 {
        self.0.into()
    }
}

impl TryFrom<i64> for Resolution {
    type Error = InvalidValue;

    fn try_from(per_inch: i64) -> Result<Self, InvalidValue> {
        match per_inch {
            36..=4800 => Ok(Self(per_inch as u16)),
            _ => Err(InvalidValue::new(&per_inch.to_string(), "from 36 to 4800 pixels to the inch")),
        }
    }
}
