//! The rows of the table `discounts`, each of which is a rule that makes one price list from another.

use std::fmt;
use std::str::FromStr;

use crate::{Date, Decimal, InvalidValue, ItemId, Place, PriceList, Sku};

/// What a discount or a row of an assortment is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Goods {
    /// The item and all that is beneath it.
    Item(ItemId),
    Sku(Sku),
}

impl Goods {
    /// The cells of the columns `item` and `sku`.
    pub fn cells(&self) -> [&str; 2] {
        match self {
            Self::Item(item) => [item.as_str(), ""],
            Self::Sku(sku) => ["", sku.as_str()],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Discount {
    pub list: PriceList,
    /// What the rule covers, or `None` for everything.
    pub goods: Option<Goods>,
    /// The quantity from which the rule holds, or `None` for every quantity.
    pub min_quantity: Option<Decimal>,
    pub valid_from: Option<Date>,
    pub valid_to: Option<Date>,
    /// What is taken off, in hundredths. A surcharge is negative.
    pub percent: Decimal,
    /// The list whose prices the rule starts from, or `None` for the prices that are in no list.
    pub from: Option<PriceList>,
    pub round: Option<Rounding>,
    pub origin: Place,
}

impl Discount {
    pub const COLUMNS: [&str; 9] =
        ["list", "item", "sku", "percent", "from", "round", "min_quantity", "valid_from", "valid_to"];

    /// The text of each of the `COLUMNS`.
    pub fn cells(&self) -> [String; 9] {
        fn text(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        let [item, sku] = self.goods.as_ref().map(Goods::cells).unwrap_or_default().map(str::to_owned);
        [
            self.list.to_string(),
            item,
            sku,
            self.percent.to_string(),
            text(self.from.as_ref()),
            text(self.round),
            text(self.min_quantity),
            text(self.valid_from),
            text(self.valid_to),
        ]
    }
}

/// The amounts to which a discount rounds. The number in each variant is above zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// The multiples of a step such as 0.05.
    Step(Decimal),
    /// The amounts whose last digits are these: 0.90, 1.90 and so on for 0.9, and 99, 199 and so on for 99.
    Ending(Decimal),
}

/// Reads a step such as `0.05`, or an ending such as `.90`.
///
/// A spreadsheet turns `.90` into `0.9`, so the value decides and not its spelling: a step is 1, 2, 2.5 or 5 times a
/// power of ten. An ending with such a value needs a `*` before it.
impl FromStr for Rounding {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        const MAX_CHARS: usize = 12;
        let refuse = |expected: &str| Err(InvalidValue::new(text, expected));
        let usual = "a step such as `0.05` or `1`, or an ending such as `.90` or `*9`";
        let marked = text.strip_prefix(['*', 'x', 'X']);
        let number = marked.unwrap_or(text).trim();
        let (whole, fraction) = number.split_once(['.', ',']).unwrap_or((number, ""));
        if number.len() > MAX_CHARS || !whole.chars().chain(fraction.chars()).all(|c| c.is_ascii_digit()) {
            return refuse(usual);
        }
        if fraction.len() == 3 && !whole.trim_start_matches('0').is_empty() {
            return refuse("a step or an ending without a mark between its thousands, such as `1000`");
        }
        let value = Decimal::from_str_exact(&format!("0{whole}.{fraction}0")).unwrap_or_default().normalize();
        let digits = value.mantissa().to_string();
        let is_step = matches!(digits.trim_end_matches('0'), "1" | "2" | "25" | "5");
        match marked {
            _ if value.is_zero() => refuse(usual),
            Some(_) => Ok(Self::Ending(value)),
            None if is_step && whole.is_empty() => {
                refuse(&format!("`0.{fraction}` for a step, or `*.{fraction}` for an ending"))
            }
            None if value == Decimal::TWO => refuse("a step and not a number of decimals, such as `0.01`"),
            None if is_step => Ok(Self::Step(value)),
            None if value < Decimal::ONE || digits.starts_with('9') => Ok(Self::Ending(value)),
            None => refuse(usual),
        }
    }
}

/// Writes what `from_str` reads back, even after a spreadsheet has saved it.
impl fmt::Display for Rounding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Step(step) => step.fmt(f),
            Self::Ending(ending) => {
                let cents = if ending.scale() == 1 { "0" } else { "" };
                write!(f, "*{}{cents}", ending.to_string().trim_start_matches('0'))
            }
        }
    }
}
