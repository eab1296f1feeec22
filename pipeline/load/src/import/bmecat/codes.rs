//! BMEcat's codes for languages, currencies, countries and units. The BMEcat export uses them too.

use galley_model::{Currency, Language};

pub use super::html::is_html;
pub use super::release::is_release;
pub use super::units::{Dimension, Quantity, Unit};

/// Each language's code of ISO 639-1, then that of ISO 639-2, then any bibliographic variant.
const LANGUAGES: &str = "af afr,ar ara,be bel,bg bul,bn ben,bs bos,ca cat,cs ces cze,cy cym wel,da dan,\
    de deu ger,el ell gre,en eng,es spa,et est,eu eus baq,fa fas per,fi fin,fr fra fre,ga gle,gl glg,he heb,\
    hi hin,hr hrv scr,hu hun,hy hye arm,id ind,is isl ice,it ita,ja jpn,ka kat geo,kk kaz,ko kor,lb ltz,lt lit,\
    lv lav,mk mkd mac,ms msa may,mt mlt,nb nob,nl nld dut,nn nno,no nor,pl pol,pt por,ro ron rum,ru rus,\
    sk slk slo,sl slv,sq sqi,sr srp scc,sv swe,sw swa,ta tam,th tha,tl tgl,tr tur,uk ukr,ur urd,vi vie,zh zho chi";

/// The current currencies that the schema of BMEcat 2005 allows.
const CURRENCIES: &str = "\
    AED ALL ANG AUD AWG BBD BDT BHD BIF BMD BND BOB BSD BTN BWP BZD CAD CHF CLF CLP CNY COP CRC CUP CVE DJF \
    DKK DOP DZD EGP ETB EUR FJD FKP GBP GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS INR IQD IRR ISK JMD JOD \
    JPY KES KHR KMF KPW KRW KWD KYD LAK LBP LKR LRD LSL LYD MAD MNT MOP MUR MVR MWK MYR NGN NOK NPR NZD OMR \
    PAB PGK PHP PKR PYG QAR RWF SAR SBD SCR SEK SGD SHP SLL SOS SVC SYP SZL THB TND TOP TTD TWD TZS USD VND \
    VUV WST YER ZAR";

/// The currencies that the euro has replaced, in which older files have a second price.
const FORMER_CURRENCIES: &str = "ATS BEF CYP DEM ESP FIM FRF GRD IEP ITL LUF MTL NLG PTE SKK";

pub fn is_currency(currency: &Currency) -> bool {
    currency.is_assigned() || FORMER_CURRENCIES.contains(currency.as_str())
}

/// Converts a language code of BMEcat. A language that has no two-letter code keeps its three letters.
pub fn language(code: &str) -> Option<Language> {
    let known = LANGUAGES.split(',').find(|codes| codes.split(' ').any(|it| it.eq_ignore_ascii_case(code)));
    known.map_or(code, |codes| &codes[..2]).parse().ok()
}

pub fn language_code(language: &Language) -> Option<&'static str> {
    let codes = LANGUAGES.split(',').find(|codes| codes[..2] == *language.primary())?;
    codes.split(' ').nth(1)
}

/// Whether the schema of BMEcat 2005 allows a country code. It lacks those that were assigned since.
pub fn is_country_in_schema(code: &str) -> bool {
    !code.starts_with('X') && !"AX BL BQ CW GG IM JE ME MF MH RS SS SX TL UM ZZ".contains(code)
}

pub fn is_currency_in_schema(currency: &Currency) -> bool {
    CURRENCIES.contains(currency.as_str())
}
