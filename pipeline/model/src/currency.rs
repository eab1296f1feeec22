//! The currencies that ISO has assigned, and the signs that stand for them beside an amount.

use crate::{Currency, Diagnostic};

/// ISO 4217.
const CURRENCIES: &str = "\
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BOV BRL BSD BTN BWP BYN \
    BZD CAD CDF CHE CHF CHW CLF CLP CNY COP COU CRC CUC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD \
    FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS \
    KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN \
    MXV MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR \
    SDG SEK SGD SHP SLE SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD \
    USN UYI UYU UYW UZS VED VES VND VUV WST XAF XAG XAU XBA XBB XBC XBD XCD XCG XDR XOF XPD XPF XPT XSU \
    XTS XUA XXX YER ZAR ZMW ZWG ZWL";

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

impl Currency {
    /// A code that only has the right form, such as `ERU`, has no prices.
    pub fn is_assigned(&self) -> bool {
        CURRENCIES.contains(self.as_str())
    }

    /// Whether `sign` may stand beside an amount in this currency.
    pub fn has_sign(&self, sign: &str) -> bool {
        codes_of(sign).any(|code| code == self.as_str())
    }
}

/// The codes of the currencies that are written with this sign or code.
pub fn codes_of(sign: &str) -> impl Iterator<Item = &'static str> {
    let by_sign = SIGNS.iter().filter(move |(known, _)| known.eq_ignore_ascii_case(sign));
    let codes = if sign.len() == 3 { CURRENCIES } else { "" };
    let by_code = codes.split_whitespace().filter(move |code| code.eq_ignore_ascii_case(sign));
    by_sign.flat_map(|(_, codes)| codes.split(' ')).chain(by_code)
}

/// Whether a word beside a number makes an amount of it. In lower case, `all` and `top` are only words.
pub fn is_sign(word: &str) -> bool {
    let is_code =
        || word.len() == 3 && word.bytes().all(|it| it.is_ascii_uppercase()) && CURRENCIES.contains(word);
    SIGNS.iter().any(|(sign, _)| *sign == word) || is_code()
}

pub fn unknown(currency: &Currency) -> Diagnostic {
    let mut letters: Vec<_> = currency.as_str().bytes().collect();
    letters.sort_unstable();
    let has_the_letters = |code: &&str| {
        let mut own: Vec<_> = code.bytes().collect();
        own.sort_unstable();
        own == letters
    };
    let remedy = match CURRENCIES.split(' ').find(has_the_letters) {
        Some(code) => format!("write `{code}`, if that is meant"),
        None => "write its code, such as `CNY` for `RMB`".to_owned(),
    };
    Diagnostic::error("unknown-currency", format!("`{currency}` is not a currency code of ISO 4217"), remedy)
}
