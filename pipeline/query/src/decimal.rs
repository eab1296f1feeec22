//! Exact decimals, held as text: their order, and their arithmetic.

use std::cmp::Ordering;
use std::fmt;

use galley_model::plain_decimal;
use galley_tabular::cell::{amount, is_digits};

/// The digits of a number in plain decimal notation. `0017` and `+17` are codes, and do not parse.
#[derive(PartialEq, Eq)]
pub struct Digits<'a> {
    is_negative: bool,
    /// The digits before the point, without leading zeros.
    whole: &'a str,
    /// The digits after the point, without trailing zeros.
    fraction: &'a str,
}

impl<'a> Digits<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
        let has_whole = whole == "0" || (is_digits(whole) && !whole.starts_with('0'));
        if !is_digits(fraction) || !(has_whole || unsigned.starts_with('.')) {
            return None;
        }
        let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
        let is_zero = whole.is_empty() && fraction.is_empty();
        Some(Self { is_negative: unsigned.len() < text.len() && !is_zero, whole, fraction })
    }

    /// Returns how many digits the shortest spelling has.
    pub fn count(&self) -> usize {
        self.whole.len() + self.fraction.len()
    }

    /// Returns the shortest spelling, which is the same for all equal numbers.
    pub fn shortest(&self) -> String {
        let (sign, point) =
            (if self.is_negative { "-" } else { "" }, if self.fraction.is_empty() { "" } else { "." });
        format!("{sign}{:0>1}{point}{}", self.whole, self.fraction)
    }

    fn compare(&self, other: &Self) -> Ordering {
        let size = (self.whole.len(), self.whole, self.fraction).cmp(&(
            other.whole.len(),
            other.whole,
            other.fraction,
        ));
        other.is_negative.cmp(&self.is_negative).then(if self.is_negative { size.reverse() } else { size })
    }
}

/// Implements the collation `decimal`: numbers sort by value, and before all other text, which sorts by its bytes.
pub fn collate(a: &str, b: &str) -> Ordering {
    match (Digits::of(a), Digits::of(b)) {
        (Some(a), Some(b)) => a.compare(&b),
        _ => {
            let (plain_a, plain_b) = (plain(a), plain(b));
            match (Digits::of(plain_a.as_deref().unwrap_or(a)), Digits::of(plain_b.as_deref().unwrap_or(b))) {
                (Some(a), Some(b)) => a.compare(&b),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => a.cmp(b),
            }
        }
    }
}

/// Returns the plain decimal in a text that has an exponent, a unit, a currency sign or commas, as a file's cells may.
fn plain(text: &str) -> Option<galley_model::Text> {
    let is_written_otherwise = text.contains(',') || amount::has_sign(text);
    let measured =
        || Some(amount::with_unit(text)?.0).filter(|number| Digits::of(number).is_some()).map(Into::into);
    without_exponent(text)
        .or_else(measured)
        .or_else(|| is_written_otherwise.then(|| amount::unambiguous_value(text)).flatten())
}

/// SQLite writes 0.00001 as `1.0e-05` when it compares it with text.
fn without_exponent(text: &str) -> Option<galley_model::Text> {
    let (mantissa, exponent) = text.split_once('e')?;
    (mantissa.contains('.') && exponent.starts_with(['+', '-'])).then_some(plain_decimal(text.parse().ok()?))
}

/// A number of up to 38 digits. An operation whose result has more gives None, and never a rounded result.
#[derive(Clone, Copy, Default)]
pub struct ExactDecimal {
    units: i128,
    places: u32,
}

impl ExactDecimal {
    pub fn parse(text: &str) -> Option<Self> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        (fraction.is_empty() || is_digits(fraction)).then_some(())?;
        Some(Self {
            units: format!("{whole}{fraction}").parse().ok()?,
            places: fraction.len().try_into().ok()?,
        })
    }

    pub fn is_zero(self) -> bool {
        self.units == 0
    }

    fn units_at(self, places: u32) -> Option<i128> {
        self.units.checked_mul(10_i128.checked_pow(places.checked_sub(self.places)?)?)
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let places = self.places.max(other.places);
        Some(Self { units: self.units_at(places)?.checked_add(other.units_at(places)?)?, places })
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        self.plus(Self { units: other.units.checked_neg()?, ..other })
    }

    pub fn times(self, other: Self) -> Option<Self> {
        Some(Self {
            units: self.units.checked_mul(other.units)?,
            places: self.places.checked_add(other.places)?,
        })
    }

    /// Rounds half away from zero. Negative `places` round to tens, hundreds and so on.
    pub fn divided(self, by: Self, places: i32) -> Option<Self> {
        let shift = i64::from(places) + i64::from(by.places) - i64::from(self.places);
        let power = |exponent: i64| 10_i128.checked_pow(exponent.max(0).try_into().ok()?);
        let (dividend, divisor) =
            (self.units.checked_mul(power(shift)?)?, by.units.checked_mul(power(-shift)?)?);
        let rest = dividend.checked_rem(divisor)?.unsigned_abs();
        let step =
            if rest >= divisor.unsigned_abs() - rest { dividend.signum() * divisor.signum() } else { 0 };
        let units = (dividend / divisor + step).checked_mul(power(-i64::from(places))?)?;
        Some(Self { units, places: places.max(0).unsigned_abs() })
    }

    pub fn rounded(self, places: i32) -> Option<Self> {
        self.divided(Self { units: 1, places: 0 }, places)
    }
}

impl fmt::Display for ExactDecimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (digits, places) = (self.units.unsigned_abs().to_string(), self.places as usize);
        let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = digits.split_at(digits.len() - places);
        write!(
            f,
            "{}{whole}{}{fraction}",
            if self.units < 0 { "-" } else { "" },
            if places > 0 { "." } else { "" }
        )
    }
}
