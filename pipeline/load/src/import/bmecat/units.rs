//! Units by their codes of UN/ECE Recommendation 20, and quantities that can be compared across them.

use std::fmt;

use Dimension::{Area, Container, Count, Length, Mass, Other, Volume};
use galley_model::{Decimal, Text};

/// What a unit measures. Units of one dimension convert into each other, except for `Container` and `Other`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    Count,
    Mass,
    Length,
    Area,
    Volume,
    /// A box or a roll, which may hold any amount.
    Container,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    /// The symbol that prints.
    pub symbol: Text,
    /// The standard's code, or `None` for a unit that Galley does not know.
    pub code: Option<&'static str>,
    pub dimension: Dimension,
    /// The unit's size, as a multiple of a small base unit of its dimension.
    scale: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quantity {
    pub count: Decimal,
    pub unit: Unit,
}

const PIECE: &str = "C62";
const PIECES: &str = "pcs";

/// The units in which things are sold: code, symbol, dimension and scale. An export takes a symbol's first code.
#[rustfmt::skip]
const TRADE_UNITS: &[(&str, &str, Dimension, u64)] = &[
    (PIECE, PIECES, Count, 1), ("PCE", PIECES, Count, 1), ("H87", PIECES, Count, 1), ("EA", PIECES, Count, 1),
    ("NAR", PIECES, Count, 1),
    ("MC", "µg", Mass, 1_000), ("MGM", "mg", Mass, 1_000_000), ("GRM", "g", Mass, 1_000_000_000),
    ("KGM", "kg", Mass, 1_000_000_000_000), ("TNE", "t", Mass, 1_000_000_000_000_000),
    ("LBR", "lb", Mass, 453_592_370_000), ("ONZ", "oz", Mass, 28_349_523_125),
    ("4G", "µl", Volume, 1), ("MLT", "ml", Volume, 1_000), ("CMQ", "cm³", Volume, 1_000),
    ("CLT", "cl", Volume, 10_000), ("DLT", "dl", Volume, 100_000), ("LTR", "l", Volume, 1_000_000),
    ("DMQ", "dm³", Volume, 1_000_000), ("HLT", "hl", Volume, 100_000_000), ("MTQ", "m³", Volume, 1_000_000_000),
    ("4H", "µm", Length, 1), ("MMT", "mm", Length, 1_000), ("CMT", "cm", Length, 10_000),
    ("DMT", "dm", Length, 100_000), ("MTR", "m", Length, 1_000_000), ("LM", "m", Length, 1_000_000),
    ("KTM", "km", Length, 1_000_000_000), ("KMT", "km", Length, 1_000_000_000), ("INH", "in", Length, 25_400),
    ("FOT", "ft", Length, 304_800), ("YRD", "yd", Length, 914_400),
    ("MMK", "mm²", Area, 1), ("CMK", "cm²", Area, 100), ("MTK", "m²", Area, 1_000_000),
    ("PK", "pack", Container, 1), ("PA", "packet", Container, 1), ("BX", "box", Container, 1),
    ("CT", "carton", Container, 1), ("CS", "case", Container, 1), ("RO", "roll", Container, 1),
    ("RL", "reel", Container, 1), ("CL", "coil", Container, 1), ("RG", "ring", Container, 1),
    ("BG", "bag", Container, 1), ("SA", "sack", Container, 1), ("BO", "bottle", Container, 1),
    ("CA", "can", Container, 1), ("TN", "tin", Container, 1), ("JR", "jar", Container, 1),
    ("TU", "tube", Container, 1), ("CQ", "cartridge", Container, 1), ("BJ", "bucket", Container, 1),
    ("DR", "drum", Container, 1), ("KG", "keg", Container, 1), ("BE", "bundle", Container, 1),
    ("PF", "pallet", Container, 1), ("CR", "crate", Container, 1), ("SET", "set", Container, 1),
    ("PR", "pair", Other, 1), ("NPR", "pair", Other, 1), ("ST", "sheet", Other, 1), ("RM", "ream", Other, 1),
];

/// The code and symbol of the units that measure features, but in which nothing is sold.
#[rustfmt::skip]
const MEASURES: &[(&str, &str)] = &[
    ("2Z", "mV"), ("VLT", "V"), ("KVT", "kV"), ("4K", "mA"), ("AMP", "A"), ("AMH", "Ah"), ("WTT", "W"), ("KWT", "kW"),
    ("WHR", "Wh"), ("KWH", "kWh"), ("D46", "VA"), ("KVA", "kVA"), ("OHM", "Ω"), ("B49", "kΩ"), ("B75", "MΩ"),
    ("4O", "µF"), ("HTZ", "Hz"), ("KHZ", "kHz"), ("MHZ", "MHz"), ("A86", "GHz"), ("CEL", "°C"), ("FAH", "°F"),
    ("KEL", "K"), ("MBR", "mbar"), ("BAR", "bar"), ("KPA", "kPa"), ("MPA", "MPa"), ("NEW", "N"), ("B47", "kN"),
    ("NU", "Nm"), ("JOU", "J"), ("KJO", "kJ"), ("C26", "ms"), ("SEC", "s"), ("MIN", "min"), ("HUR", "h"),
    ("DAY", "day"), ("MON", "month"), ("ANN", "year"), ("P1", "%"), ("DD", "°"), ("RPM", "rpm"), ("2N", "dB"),
    ("LUM", "lm"), ("LUX", "lx"), ("C45", "nm"), ("MTS", "m/s"), ("KMH", "km/h"), ("MQH", "m³/h"), ("L2", "l/min"),
    ("KMQ", "kg/m³"),
];

/// Further units of features. Some of their codes mean other things in a price, as `PAL` does a pallet.
#[rustfmt::skip]
const FEATURE_MEASURES: &[(&str, &str)] = &[
    ("D82", "µV"), ("B84", "µA"), ("B22", "kA"), ("E09", "mAh"), ("C31", "mW"), ("MAW", "MW"), ("MWH", "MWh"),
    ("KVR", "kvar"), ("E45", "mΩ"), ("4T", "pF"), ("C41", "nF"), ("FAR", "F"), ("B90", "µH"), ("C14", "mH"),
    ("PAL", "Pa"), ("A97", "hPa"), ("C56", "N/mm²"), ("3B", "MJ"), ("C47", "ns"), ("B98", "µs"), ("WEE", "week"),
    ("CDL", "cd"), ("A24", "cd/m²"), ("B61", "lm/W"), ("D54", "W/m²"), ("D53", "W/(m·K)"), ("D50", "W/(m²·K)"),
    ("GM", "g/m²"), ("28", "kg/m²"), ("23", "g/cm³"), ("E93", "kg/h"), ("59", "ppm"),
    ("MMQ", "mm³"), ("E32", "l/h"), ("G51", "l/s"), ("MQS", "m³/s"), ("C16", "mm/s"), ("2X", "m/min"),
    ("MSK", "m/s²"), ("C94", "1/min"), ("M46", "rpm"), ("C81", "rad"), ("E39", "dpi"), ("2P", "kB"), ("4L", "MB"),
    ("E34", "GB"), ("E35", "TB"), ("C74", "kbit/s"), ("E20", "Mbit/s"), ("B80", "Gbit/s"),
];

/// Codes for a number of another unit: the code, the number, and the other unit's code.
const MULTIPLES: [(&str, u32, &str); 5] =
    [("DZN", 12, PIECE), ("CEN", 100, PIECE), ("GRO", 144, PIECE), ("MIL", 1000, PIECE), ("HMT", 100, "MTR")];

/// Codes that are also everyday abbreviations, of Stück, kilogram and centilitre.
const DOUBTFUL: [&str; 3] = ["ST", "KG", "CL"];

/// What people write for a piece, in lower case.
const PIECE_WORDS: &str = "pcs pc piece pieces each ea unit units stück stueck stk stck st pièce pièces pce \
    unidad unidades ud uds pieza piezas 個";

impl Unit {
    pub fn piece() -> Self {
        Self { symbol: PIECES.into(), code: Some(PIECE), dimension: Count, scale: 1 }
    }

    /// The first unit whose code and symbol pass the test.
    fn find(is_meant: impl Fn(&str, &str) -> bool) -> Option<Self> {
        let measures = MEASURES.iter().map(|&(code, symbol)| (code, symbol, Other, 1));
        let (code, symbol, dimension, scale) =
            TRADE_UNITS.iter().copied().chain(measures).find(|(code, symbol, ..)| is_meant(code, symbol))?;
        Some(Self { symbol: symbol.into(), code: Some(code), dimension, scale })
    }

    /// Recognizes a unit as people write it. It prints as written.
    pub fn of_word(word: &str) -> Self {
        let lower = word.trim_end_matches('.').to_lowercase();
        let known = || {
            // The case of a prefix usually matters, as between mg and Mg, but these symbols are read in any case.
            let is_caseless = matches!(lower.as_str(), "l" | "ml" | "µl" | "cl" | "kg" | "m");
            let symbol = match lower.as_str() {
                "m2" => "m²",
                "m3" => "m³",
                "meter" | "meters" | "metre" | "metres" => "m",
                "liter" | "liters" | "litre" | "litres" => "l",
                "boxes" => "box",
                "packung" | "package" | "packages" => "pack",
                "paar" => "pair",
                _ if is_caseless || lower.len() > 3 => &lower,
                _ => word,
            };
            let singular = symbol.strip_suffix('s').filter(|singular| singular.len() > 2);
            Self::find(|_, known| known == symbol || Some(known) == singular)
        };
        let unit = if PIECE_WORDS.split(' ').any(|it| it == lower) { Some(Self::piece()) } else { known() };
        let unknown = Self { symbol: Text::default(), code: None, dimension: Other, scale: 1 };
        Self { symbol: word.into(), ..unit.unwrap_or(unknown) }
    }

    /// Whether the unit is one of mass, length, area or volume.
    pub fn is_measure(&self) -> bool {
        matches!(self.dimension, Mass | Length | Area | Volume)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.symbol == other.symbol || (self.code.is_some() && self.code == other.code)
    }
}

/// Whether only a file that keeps to the standard's codes would use this code.
pub fn is_surely_standard(code: &str) -> bool {
    matches!(code, PIECE | "H87" | "KGM")
}

/// Returns how a feature's unit prints, or `None` for pieces. The unit is free text, so it is never taken for a
/// container's code.
pub fn feature_unit(code: &str) -> Option<Text> {
    match Unit::find(|known, _| known == code) {
        Some(unit) if unit.dimension == Count => None,
        Some(unit) if (unit.dimension != Container || code == "SET") && !DOUBTFUL.contains(&code) => {
            Some(unit.symbol)
        }
        _ => Some(FEATURE_MEASURES.iter().find(|(known, _)| *known == code).map_or(code, |it| it.1).into()),
    }
}

impl Quantity {
    pub fn one(unit: Unit) -> Self {
        Self { count: Decimal::ONE, unit }
    }

    /// Reads a unit's code as a quantity. `ST` is a sheet only if the file is known to use the standard's codes.
    pub fn of_code(code: &str, is_standard: bool) -> Self {
        let multiple = MULTIPLES.iter().find(|(known, ..)| *known == code);
        let (count, code) = multiple.map_or((1, code), |(_, count, code)| (*count, code));
        let known = Unit::find(|known, _| known == code).filter(|_| is_standard || !DOUBTFUL.contains(&code));
        Self { count: count.into(), unit: known.unwrap_or_else(|| Unit::of_word(code)) }
    }

    /// Reads `100 m`, `100m` or `m`. Returns `None` if the number could be read in two ways, as in `1.000 m`.
    pub fn parse(text: &str) -> Option<Self> {
        let (number, word) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && !".,".contains(c))?);
        let count = match number {
            "" => Decimal::ONE,
            _ => Decimal::from_str_exact(&number.replace(',', ".")).ok()?,
        };
        let is_clear = (count.scale() != 3 || count < Decimal::ONE) && !count.is_zero();
        let word = Some(word.trim()).filter(|word| is_clear && !word.is_empty() && !word.contains(' '))?;
        Some(Self { count: count.normalize(), unit: Unit::of_word(word) })
    }

    pub fn times(&self, factor: Decimal) -> Option<Self> {
        Some(Self { count: self.count.checked_mul(factor)?.normalize(), unit: self.unit.clone() })
    }

    /// Returns how many of `other` this quantity is, or `None` if the units do not convert.
    pub fn ratio(&self, other: &Self) -> Option<Decimal> {
        let converts = self.unit.dimension == other.unit.dimension
            && (self.unit.is_measure() || self.unit.dimension == Count);
        if !converts && !self.unit.is_same(&other.unit) {
            return None;
        }
        let [own, other] = [self, other].map(|it| it.count.checked_mul(it.unit.scale.into()));
        Some(own?.checked_div(other?)?.normalize())
    }

    pub fn is_one_piece(&self) -> bool {
        self.unit.dimension == Count && self.count == Decimal::ONE
    }

    /// The code of the unit that is exactly this much.
    pub fn code(&self) -> Option<&'static str> {
        let is_meant = |count: u32, code| self.count == count.into() && self.unit.code == Some(code);
        let multiple = MULTIPLES.iter().find(|(_, count, code)| is_meant(*count, *code));
        multiple.map(|(code, ..)| *code).or(self.unit.code.filter(|_| self.count == Decimal::ONE))
    }
}

/// Writes the quantity as a price's `per`. A number above 1 never gets exactly three decimals, which would look like
/// grouping.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.count {
            count if count == Decimal::ONE && self.unit.symbol == PIECES => f.write_str("pc"),
            count if count == Decimal::ONE => f.write_str(&self.unit.symbol),
            count if count.scale() == 3 && count > Decimal::ONE => write!(f, "{count}0 {}", self.unit.symbol),
            count => write!(f, "{count} {}", self.unit.symbol),
        }
    }
}
