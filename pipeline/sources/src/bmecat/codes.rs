//! BMEcat's codes for languages and units.

use galley_model::{Currency, Language};

/// ISO 639-1, then ISO 639-2 with its bibliographic variant.
const LANGUAGES: &str = "af afr,ar ara,be bel,bg bul,bn ben,bs bos,ca cat,cs ces cze,cy cym wel,da dan,\
    de deu ger,el ell gre,en eng,es spa,et est,eu eus baq,fa fas per,fi fin,fr fra fre,ga gle,gl glg,he heb,\
    hi hin,hr hrv scr,hu hun,hy hye arm,id ind,is isl ice,it ita,ja jpn,ka kat geo,kk kaz,ko kor,lb ltz,lt lit,\
    lv lav,mk mkd mac,ms msa may,mt mlt,nb nob,nl nld dut,nn nno,no nor,pl pol,pt por,ro ron rum,ru rus,\
    sk slk slo,sl slv,sq sqi,sr srp scc,sv swe,sw swa,ta tam,th tha,tl tgl,tr tur,uk ukr,ur urd,vi vie,zh zho chi";

/// The unit that only counts.
pub const PIECE: &str = "C62";
pub const PIECES: &str = "pcs";

/// Codes of UN/ECE Recommendation 20, and how they print.
const UNITS: [(&str, &str); 45] = [
    (PIECE, PIECES),
    ("PCE", PIECES),
    ("H87", PIECES),
    ("EA", PIECES),
    ("MC", "µg"),
    ("MGM", "mg"),
    ("GRM", "g"),
    ("KGM", "kg"),
    ("TNE", "t"),
    ("LBR", "lb"),
    ("ONZ", "oz"),
    ("4G", "µl"),
    ("MLT", "ml"),
    ("CLT", "cl"),
    ("LTR", "l"),
    ("MTQ", "m³"),
    ("MMT", "mm"),
    ("CMT", "cm"),
    ("MTR", "m"),
    ("INH", "in"),
    ("FOT", "ft"),
    ("MMK", "mm²"),
    ("CMK", "cm²"),
    ("MTK", "m²"),
    ("VLT", "V"),
    ("AMP", "A"),
    ("WTT", "W"),
    ("KWT", "kW"),
    ("OHM", "Ω"),
    ("HTZ", "Hz"),
    ("CEL", "°C"),
    ("BAR", "bar"),
    ("NEW", "N"),
    ("SEC", "s"),
    ("MIN", "min"),
    ("HUR", "h"),
    ("P1", "%"),
    ("PR", "pair"),
    ("SET", "set"),
    ("PK", "pack"),
    ("BX", "box"),
    ("CT", "carton"),
    ("RO", "roll"),
    ("BG", "bag"),
    ("BO", "bottle"),
];

/// Today's currencies that the schema of 2005 has.
const CURRENCIES: &str = "\
    AED ALL ANG AUD AWG BBD BDT BHD BIF BMD BND BOB BSD BTN BWP BZD CAD CHF CLF CLP CNY COP CRC CUP CVE DJF \
    DKK DOP DZD EGP ETB EUR FJD FKP GBP GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS INR IQD IRR ISK JMD JOD \
    JPY KES KHR KMF KPW KRW KWD KYD LAK LBP LKR LRD LSL LYD MAD MNT MOP MUR MVR MWK MYR NGN NOK NPR NZD OMR \
    PAB PGK PHP PKR PYG QAR RWF SAR SBD SCR SEK SGD SHP SLL SOS SVC SYP SZL THB TND TOP TTD TWD TZS USD VND \
    VUV WST YER ZAR";

/// A language with no code of two letters keeps its three.
pub fn language(code: &str) -> Option<Language> {
    let known = LANGUAGES.split(',').find(|codes| codes.split(' ').any(|it| it.eq_ignore_ascii_case(code)));
    known.map_or(code, |codes| &codes[..2]).parse().ok()
}

pub fn language_code(language: &Language) -> Option<&'static str> {
    let codes = LANGUAGES.split(',').find(|codes| codes[..2] == *language.primary())?;
    codes.split(' ').nth(1)
}

/// Any other unit prints as it is written.
pub fn unit(code: &str) -> &str {
    UNITS.iter().find(|(known, _)| *known == code).map_or(code, |(_, symbol)| symbol)
}

pub fn unit_code(symbol: &str) -> Option<&'static str> {
    let symbol = match symbol {
        "piece" | "pieces" | "pc" => PIECES,
        "L" => "l",
        "mL" => "ml",
        "µL" => "µl",
        other => other,
    };
    UNITS.iter().find(|(_, known)| *known == symbol).map(|(code, _)| *code)
}

pub fn is_in_schema(currency: &Currency) -> bool {
    CURRENCIES.contains(currency.as_str())
}
