//! Reads quantities as trades write them, in order to sort them by size.
//!
//! A quantity is a number and perhaps a unit. The number may be a decimal with either mark, a fraction such as `1 1/2`,
//! or a component's code such as `4k7`. The unit scales it to the one unit that its kind is compared in: millimetres,
//! kilograms, litres, seconds, pascals, or else the unit without a prefix. An unknown unit leaves the number as it is.
//! Kinds are not told apart, so `500 g` comes between `250 ml` and `1 l`.

use std::fmt::Write;

use galley_model::Decimal;

/// The size of a quantity. It is good for comparing, and for nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quantity(Decimal);

/// Sizes in names are compared to this many decimals, which tells 0.1 pF from 0.2 pF.
const DECIMALS: usize = 15;
/// The units that take a prefix, and whose size is 1 without one.
const PLAIN_UNITS: [&str; 25] = [
    "A", "Ah", "B", "bit", "F", "H", "Hz", "J", "l", "L", "M", "mol", "N", "Nm", "ohm", "Ohm", "Pa", "s",
    "V", "VA", "W", "Wh", "cal", "\u{3A9}", "\u{2126}",
];
const FRACTIONS: [(char, u32, u32); 9] = [
    ('¼', 1, 4),
    ('½', 1, 2),
    ('¾', 3, 4),
    ('⅓', 1, 3),
    ('⅔', 2, 3),
    ('⅛', 1, 8),
    ('⅜', 3, 8),
    ('⅝', 5, 8),
    ('⅞', 7, 8),
];
const SPACES: [char; 4] = [' ', '\u{A0}', '\u{202F}', '\u{2009}'];

/// A number, and the text after it.
type Read<'a> = (Decimal, &'a str);

impl Quantity {
    /// Reads the quantity that a stored value starts with, as in `9.5 mm`, `≥99`, `−20 °C` or `1 1/2"`.
    pub fn read(value: &str) -> Option<Self> {
        let value = value.trim_start_matches(['<', '>', '≤', '≥', '~', '≈', '±', '+', '=', 'Ø', '⌀', ' ']);
        let unsigned = value.strip_prefix(['-', '−']);
        let (size, _) = size(unsigned.unwrap_or(value), '.')?;
        Some(Self(if unsigned.is_some() { -size } else { size }))
    }
}

/// Replaces each number of a name by its size as a whole number, which a collator can compare.
/// `mark` is the decimal mark of the name's language.
pub(crate) fn with_whole_sizes(name: &str, mark: char) -> String {
    let (mut written, mut rest) = (String::with_capacity(name.len() + 2 * DECIMALS), name);
    while let Some(start) = rest.find(starts_number) {
        let (before, number) = rest.split_at(start);
        // The later parts of `1.2.10` are whole numbers.
        let is_part = rest.len() < name.len() && matches!(before, "." | ",");
        written.push_str(before);
        // Writing to a string cannot fail.
        let _ = match size(number, mark).filter(|_| !is_part) {
            Some((size, after)) => {
                rest = after;
                let fraction = size.fract() * Decimal::from(10_u64.pow(DECIMALS as u32));
                write!(written, "{}{:0DECIMALS$}", size.trunc().mantissa(), fraction.trunc().mantissa())
            }
            None => {
                let length = digits(number).0.len().max(number.ceil_char_boundary(1));
                rest = &number[length..];
                write!(written, "{}{:0DECIMALS$}", &number[..length], 0)
            }
        };
    }
    written + rest
}

pub(crate) fn starts_number(c: char) -> bool {
    c.is_ascii_digit() || (!c.is_ascii() && FRACTIONS.iter().any(|(sign, ..)| *sign == c))
}

/// Reads the size of the quantity that `text` starts with. The text after it still has the unit.
fn size(text: &str, mark: char) -> Option<Read<'_>> {
    let (number, rest) = number(text, mark)?;
    if let Some(coded) = component_code(number, rest) {
        return Some(coded);
    }
    let factor = unit(rest).map(|(factor, _)| factor).or_else(|| shared_unit(rest, mark));
    Some((factor.and_then(|factor| number.checked_mul(factor)).unwrap_or(number), rest))
}

fn digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

fn number(text: &str, mark: char) -> Option<Read<'_>> {
    fraction(text).or_else(|| {
        let (whole, rest) = decimal(text, mark)?;
        let part = fraction(rest.strip_prefix(SPACES).or(rest.strip_prefix('-')).unwrap_or(rest));
        Some(part.and_then(|(part, rest)| Some((whole.checked_add(part)?, rest))).unwrap_or((whole, rest)))
    })
}

/// Reads `½` or `3/8`. Only the fractions of measures count, since `12/24 V` and `205/55` are two numbers each.
fn fraction(text: &str) -> Option<Read<'_>> {
    let typed = || {
        let (above, rest) = digits(text);
        let (below, rest) = digits(rest.strip_prefix(['/', '⁄'])?);
        let (above, below): (u32, u32) = (above.parse().ok()?, below.parse().ok()?);
        let is_measure = below == 3 || (below.is_power_of_two() && below <= 64 && above % 2 == 1);
        (is_measure && above < below).then_some((above, below, rest))
    };
    let sign =
        FRACTIONS.iter().find_map(|&(sign, above, below)| Some((above, below, text.strip_prefix(sign)?)));
    let (above, below, rest) = sign.or_else(typed)?;
    Some((Decimal::from(above) / Decimal::from(below), rest))
}

/// Reads digits with their groups and decimals. A point or comma that is not `mark` groups the digits if exactly
/// three follow it, and is otherwise a decimal mark too.
fn decimal(text: &str, mark: char) -> Option<Read<'_>> {
    let (first, mut rest) = digits(text);
    let mut number = galley_model::Text::from(first);
    let is_group_mark = |c: char| c != mark && (".,'’".contains(c) || SPACES[1..].contains(&c));
    while (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && let Some((group, after)) = rest.strip_prefix(is_group_mark).map(digits)
        && group.len() == 3
    {
        number.push_str(group);
        rest = after;
    }
    if let Some((decimals, after)) = rest.strip_prefix(['.', ',']).map(digits) {
        let goes_on = after.strip_prefix(['.', ',']).is_some_and(|next| !digits(next).0.is_empty());
        // In `1,10-Decanediol`, the comma parts two positions.
        let is_locant = rest.starts_with(',')
            && after.strip_prefix('-').is_some_and(|it| it.starts_with(char::is_alphabetic));
        if !(decimals.is_empty() || goes_on || is_locant) {
            number.extend([if first.is_empty() { "0." } else { "." }, decimals]);
            rest = after;
        }
    }
    Some((Decimal::from_str_exact(&number).ok()?, rest))
}

/// Reads the rest of `4k7`, `470R` or `2n2`, in which a prefix stands for the decimal mark and there is no unit.
fn component_code(number: Decimal, text: &str) -> Option<Read<'_>> {
    let letter = text.chars().next()?;
    let factor = match letter {
        'R' => Decimal::ONE,
        // `2700K` is a color temperature.
        'K' if number < Decimal::ONE_THOUSAND => Decimal::ONE_THOUSAND,
        'k' | 'M' | 'p' | 'n' | 'u' | 'µ' | 'μ' => prefix(letter)?,
        _ => return None,
    };
    let (decimals, rest) = digits(&text[letter.len_utf8()..]);
    if decimals.len() > 2 || rest.starts_with(char::is_alphabetic) {
        return None;
    }
    let part = Decimal::new(decimals.parse().unwrap_or(0), decimals.len() as u32);
    Some((number.checked_add(part)?.checked_mul(factor)?, rest))
}

/// The factor of the unit that ends a range, such as `10–20 ml`, or dimensions, such as `10 x 20 x 5 cm`.
fn shared_unit(mut text: &str, mark: char) -> Option<Decimal> {
    for _ in 0..2 {
        let joined = text.trim_start_matches(SPACES);
        let next = joined.strip_prefix(['x', '×', '-', '–', '…'])?;
        (_, text) = number(next.trim_start_matches(SPACES), mark)?;
        if let Some((factor, is_length)) = unit(text) {
            // The 6 of `6 x 330 ml` is a count.
            return (is_length || !joined.starts_with(['x', '×'])).then_some(factor);
        }
    }
    None
}

/// The factor of the unit that `text` starts with, and whether that measures a length, an area or a space.
fn unit(text: &str) -> Option<(Decimal, bool)> {
    let text = text.trim_start_matches(SPACES);
    let letters = text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len());
    let (name, rest) = text.split_at(letters.max(text.ceil_char_boundary(1)));
    // `20mmx30mm` has no space after its first unit.
    let name = name.strip_suffix('x').filter(|_| rest.starts_with(starts_number)).unwrap_or(name);
    if name == "in" && rest.trim_start().starts_with(starts_number) {
        return None;
    }
    let Some(length) = length(name) else { return Some((other_unit(name)?, false)) };
    let is_power = |signs: [char; 2]| rest.strip_prefix(signs).is_some_and(|it| digits(it).0.is_empty());
    let factor = match () {
        () if is_power(['²', '2']) => length * length,
        () if is_power(['³', '3']) => length * length * length / Decimal::from(1_000_000),
        () => length,
    };
    Some((factor, true))
}

/// The millimetres in a unit of length.
fn length(name: &str) -> Option<Decimal> {
    Some(match name {
        "\"" | "″" | "”" | "in" | "inch" | "inches" | "Zoll" => Decimal::new(254, 1),
        "′" | "ft" | "foot" | "feet" => Decimal::new(3048, 1),
        "yd" => Decimal::new(9144, 1),
        "MM" => Decimal::ONE,
        "CM" => Decimal::TEN,
        "Meter" | "meter" | "meters" | "metre" | "metres" => Decimal::ONE_THOUSAND,
        _ => prefixed(name, "m")? * Decimal::ONE_THOUSAND,
    })
}

fn other_unit(name: &str) -> Option<Decimal> {
    Some(match name {
        "KG" | "Kg" => Decimal::ONE,
        "ML" | "Ml" | "cc" | "gr" | "gram" | "grams" | "Gramm" => Decimal::new(1, 3),
        "t" | "KB" => Decimal::ONE_THOUSAND,
        "lb" | "lbs" => Decimal::new(45_359_237, 8),
        "oz" => Decimal::new(28_349_523_125, 12),
        "fl" => Decimal::new(295_735, 7),
        "pint" => Decimal::new(473_176, 6),
        "qt" | "quart" => Decimal::new(946_353, 6),
        "gal" | "gallon" | "gallons" => Decimal::new(3_785_412, 6),
        "min" => Decimal::from(60),
        "h" => Decimal::from(3600),
        "psi" => Decimal::new(6_894_757, 3),
        _ => (PLAIN_UNITS.iter().find_map(|unit| prefixed(name, unit)))
            .or_else(|| Some(prefixed(name, "g")? / Decimal::ONE_THOUSAND))
            .or_else(|| Some(prefixed(name, "bar")? * Decimal::from(100_000)))?,
    })
}

/// The factor by which `name` differs from `unit`, if it is that unit with or without a prefix.
fn prefixed(name: &str, unit: &str) -> Option<Decimal> {
    let mut letters = name.strip_suffix(unit)?.chars();
    match (letters.next(), letters.next()) {
        (None, _) => Some(Decimal::ONE),
        // These three are in use with few units, and would turn words such as `dB` into sizes.
        (Some('c' | 'd' | 'h'), None) if !matches!(unit, "m" | "l" | "L" | "Pa") => None,
        // Metres and grams take no larger prefix than kilo, and `Mg` is magnesium.
        (Some('M' | 'G' | 'T'), None) if matches!(unit, "m" | "g" | "l" | "L" | "M") => None,
        (Some(letter), None) => prefix(letter),
        _ => None,
    }
}

fn prefix(letter: char) -> Option<Decimal> {
    let exponent: i32 = match letter {
        'p' => -12,
        'n' => -9,
        'µ' | 'μ' | 'u' => -6,
        'm' => -3,
        'c' => -2,
        'd' => -1,
        'h' => 2,
        'k' => 3,
        'M' => 6,
        'G' => 9,
        'T' => 12,
        _ => return None,
    };
    let places = exponent.unsigned_abs();
    Some(if exponent < 0 { Decimal::new(1, places) } else { Decimal::from(10_u64.pow(places)) })
}
