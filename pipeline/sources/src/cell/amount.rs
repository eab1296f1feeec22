//! Amounts as price lists print them: `2,40 €`, `$1,200.00`, `CHF 12.–`.

use galley_model::Currency;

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
    ("р.", "RUB BYN"),
    ("₴", "UAH"),
    ("грн", "UAH"),
    ("лв", "BGN"),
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

/// The number in an amount, and what stands before and after it.
pub fn split(text: &str) -> (&str, [&str; 2]) {
    let (Some(first), Some(last)) = (text.find(char::is_numeric), text.rfind(char::is_numeric)) else {
        return (text, ["", ""]);
    };
    let end = text.ceil_char_boundary(last + 1);
    // A mark starts the number, as in `$.50`, unless it ends a sign, as in `Fr.50`.
    let bare = text[..first].strip_suffix(['.', ',']).filter(|rest| !rest.ends_with(char::is_alphabetic));
    let start = bare.map_or(first, str::len);
    let dashed = text[end..].strip_prefix(['.', ',']).filter(|rest| rest.starts_with(['-', '–', '—']));
    let after = dashed.map_or(&text[end..], |rest| rest.trim_start_matches(['-', '–', '—']));
    (&text[start..end], [text[..start].trim(), after.trim()])
}

/// Whether `sign` may stand beside an amount in `currency`.
pub fn fits(sign: &str, currency: &Currency) -> bool {
    sign.is_empty()
        || sign.eq_ignore_ascii_case(currency.as_str())
        || SIGNS.iter().any(|(known, currencies)| *known == sign && currencies.contains(currency.as_str()))
}
