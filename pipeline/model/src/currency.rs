//! The currencies that ISO has assigned, and the signs that stand for them beside an amount.

use crate::{Currency, Diagnostic};

/// Codes that ISO has withdrawn and `iso_currency` lacks, but in which price lists are still kept.
const WITHDRAWN: [&str; 1] = ["ANG"];

/// The currencies that have decimals in ISO 4217, but whose prices are written without them, according to CLDR 48.
const WRITTEN_WHOLE: &str = "AFN ALL COP HUF IDR IQD IRR KPW LAK LBP MGA MMK PKR SLL SOS SYP YER";

/// Each sign, and the currencies that are written with it.
pub const SIGNS: &[(&str, &str)] = &[
    ("€", "EUR"),
    ("$", "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP"),
    ("US$", "USD"),
    ("C$", "CAD"),
    ("CA$", "CAD"),
    ("A$", "AUD"),
    ("R$", "BRL"),
    ("£", "GBP"),
    ("¥", "JPY CNY"),
    ("￥", "JPY CNY"),
    ("円", "JPY"),
    ("元", "CNY TWD"),
    ("₹", "INR"),
    ("₩", "KRW"),
    ("kr", "SEK NOK DKK ISK"),
    ("kr.", "SEK NOK DKK ISK"),
    ("Fr.", "CHF"),
    ("SFr.", "CHF"),
    ("zł", "PLN"),
    ("Kč", "CZK"),
    ("AU$", "AUD"),
    ("NZ$", "NZD"),
    ("HK$", "HKD"),
    ("NT$", "TWD"),
    ("S$", "SGD"),
    ("MX$", "MXN"),
    ("원", "KRW"),
    ("₽", "RUB"),
    ("руб", "RUB BYN"),
    ("руб.", "RUB BYN"),
    ("р.", "RUB BYN"),
    ("₴", "UAH"),
    ("грн", "UAH"),
    ("грн.", "UAH"),
    ("лв", "BGN"),
    ("лв.", "BGN"),
    ("₺", "TRY"),
    ("TL", "TRY"),
    ("₪", "ILS"),
    ("฿", "THB"),
    ("บาท", "THB"),
    ("₫", "VND"),
    ("₱", "PHP"),
    ("Ft", "HUF"),
    ("lei", "RON MDL"),
    ("Rp", "IDR"),
    ("RM", "MYR"),
    ("Rs", "INR PKR LKR NPR"),
    ("Rs.", "INR PKR LKR NPR"),
    ("Euro", "EUR"),
    ("ر.س", "SAR"),
    ("د.إ", "AED"),
];

impl Currency {
    /// Whether ISO 4217 has this code. A typing mistake such as `ERU` has the right form, but is not assigned.
    pub fn is_assigned(&self) -> bool {
        assigned_code(self.as_str()).is_some()
    }

    /// The number of decimals that its amounts have. It is 2 where ISO 4217 gives none, as for gold.
    pub fn minor_units(&self) -> u32 {
        iso_currency::Currency::from_code(self.as_str()).and_then(|it| it.exponent()).map_or(2, u32::from)
    }

    /// The number of decimals with which a whole amount prints. It is 0 where the minor unit is out of use.
    pub fn usual_decimals(&self) -> u32 {
        if WRITTEN_WHOLE.split(' ').any(|code| code == self.as_str()) { 0 } else { self.minor_units() }
    }

    /// Whether `sign` may stand beside an amount in this currency.
    pub fn has_sign(&self, sign: &str) -> bool {
        codes_of(sign).any(|code| code == self.as_str())
    }
}

/// Returns `code` if it is an assigned currency code, in capitals.
fn assigned_code(code: &str) -> Option<&'static str> {
    let current = iso_currency::Currency::from_code(code).map(|it| it.code());
    current.or_else(|| WITHDRAWN.into_iter().find(|it| *it == code))
}

/// The codes of the currencies that are written with this sign or code.
pub fn codes_of(sign: &str) -> impl Iterator<Item = &'static str> {
    let by_sign = SIGNS.iter().filter(move |(known, _)| known.eq_ignore_ascii_case(sign));
    let by_code = (sign.len() == 3).then(|| assigned_code(&sign.to_ascii_uppercase())).flatten();
    by_sign.flat_map(|(_, codes)| codes.split(' ')).chain(by_code)
}

/// Whether `word` is a currency's sign or code. A code must be in capitals, since `all` and `top` are ordinary words.
pub fn is_sign(word: &str) -> bool {
    SIGNS.iter().any(|(sign, _)| *sign == word) || assigned_code(word).is_some()
}

/// The error for a code that is not assigned. It suggests a code that has the same letters in another order.
pub fn unknown(currency: &Currency) -> Diagnostic {
    let letters = Vec::from_iter(currency.as_str().chars());
    let anagrams = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]
        .map(|order| String::from_iter(order.into_iter().filter_map(|at| letters.get(at))));
    let remedy = match anagrams.iter().filter_map(|code| assigned_code(code)).min() {
        Some(code) => format!("write `{code}`, if that is meant"),
        None => "write its code, such as `CNY` for `RMB`".to_owned(),
    };
    Diagnostic::error("unknown-currency", format!("`{currency}` is not a currency code of ISO 4217"), remedy)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn currency(code: &str) -> Currency {
        code.parse().unwrap()
    }

    #[test]
    fn withdrawn_currencies_that_projects_may_use_are_accepted() {
        for code in ["ANG", "BGN", "CUC", "HRK", "SLL", "ZWL"] {
            assert!(currency(code).is_assigned() && is_sign(code), "{code}");
        }
    }

    #[test]
    fn decimals_are_those_of_the_standard() {
        assert_eq!(
            ["JPY", "ISK", "EUR", "XAU", "KWD", "CLF"].map(|it| currency(it).minor_units()),
            [0, 0, 2, 2, 3, 4]
        );
    }

    #[test]
    fn a_code_with_swapped_letters_gets_a_suggestion() {
        assert!(!currency("ERU").is_assigned());
        assert_eq!(unknown(&currency("ERU")).remedy, "write `EUR`, if that is meant");
    }
}
