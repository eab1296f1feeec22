//! Values that are numbers with units and nothing else, such as `1.5 kg`, `≤ 0.05 %` and `20 × 2.5 mm`.
//!
//! A load gives their numbers a decimal point, as it does a bare number, and a build gives them the edition's mark.

use std::ops::Range;

use smallvec::SmallVec;

use crate::title::Vocabulary;
use crate::{Text, currency};

/// The length of the longest measure. Longer text is a description.
const MAX_BYTES: usize = 60;
const UNITS: &str = "nm µm μm mm cm dm m km in inch ft yd \" ″ µg μg mg g kg t lb lbs oz µl μl µL ml mL cl dl l L hl \
    gal ms s min h Hz kHz MHz GHz mV V kV mA A mAh Ah mW W kW MW Wh kWh VA kVA J kJ kcal N daN kN Nm Pa hPa kPa MPa \
    mbar bar psi ° °C °F K % ‰ ppm ppb dB dB(A) lm lx Ω kΩ MΩ pF nF µF μF mmol mol M rpm U PS hp kB MB GB TB";
/// Units that count only after a space. Directly after a number they are usually part of a code, as in the storage
/// class `6.1A`.
const SPACED_UNITS: &str = "A K M U";
/// Units that are written out, and words such as `max.` that qualify a number. They are compared in lower case.
const WORDS: Vocabulary = Vocabulary(
    "ca. circa approx. approx env. aprox. max. max min. \
     watt watts volt volts ampere amps liter liters litre litres litros meter meters metre metres mètres metros \
     gramm gram grams grammes gramos kilo kilogramm tonnen tonnes tons inches feet zoll \
     stück stk. stk st. pcs pcs. pieces pièces piezas",
);
/// Signs that make a number a measure even without a unit.
const SIGNS: &str = "<>≤≥±~≈Ø⌀";
/// Characters that stand between the numbers of a range or of dimensions.
const SEPARATORS: &str = "-–−+×x*/…";
const GROUPING_SPACES: [char; 4] = [' ', '\u{A0}', '\u{202F}', '\u{2009}'];

/// The byte ranges of the numbers in a text.
pub type Numbers = SmallVec<[Range<usize>; 2]>;

/// Whether `word` is a unit. Units may be squared, cubed and divided by one another, and a currency's sign counts as
/// one.
pub fn is_unit(word: &str) -> bool {
    let is_simple = |unit: &str| {
        let unit = unit.trim_end_matches(['²', '³', '2', '3']);
        UNITS.split(' ').any(|known| known == unit) || currency::is_sign(unit)
    };
    currency::is_sign(word) || word.split(['/', '·']).all(is_simple)
}

/// Finds the numbers of a measure. Returns `None` for any other text, including a bare number.
pub fn numbers(text: &str) -> Option<Numbers> {
    numbers_among(text, |word| WORDS.has(&word.to_lowercase()))
}

/// Whether `text` is a measure that reads the same in all languages, as `5 l` does and `ca. 5 Liter` does not.
pub fn is_in_symbols(text: &str) -> bool {
    numbers_among(text, |_| false).is_some()
}

/// Finds the numbers of `text`, if every word between them is a unit, a sign or a word that `is_allowed` accepts.
fn numbers_among(text: &str, is_allowed: fn(&str) -> bool) -> Option<Numbers> {
    if text.len() > MAX_BYTES || !text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (mut numbers, mut end, mut is_measure) = (Numbers::new(), 0, false);
    loop {
        let start = next_number(text, end);
        let gap = &text[end..start];
        if end > 0 && SPACED_UNITS.split(' ').any(|unit| unit == gap) {
            return None;
        }
        for word in gap.split_whitespace() {
            let unit = word.trim_matches(|c| SIGNS.contains(c) || SEPARATORS.contains(c));
            if !unit.is_empty() && !is_unit(unit) && !is_unit(word) && !is_allowed(word) {
                return None;
            }
            // `kg 1,5` and the thread `M8 x 1.25` are measures, but `l 586.153` and `cl-316,243` are codes.
            let is_thread = unit == "M" && text.contains(['x', '×']);
            if end == 0
                && is_unit(unit)
                && !currency::is_sign(unit)
                && !is_thread
                && (unit.len() == 1 || word.ends_with('-'))
            {
                return None;
            }
            is_measure |= !unit.is_empty() || word.contains(|c| SIGNS.contains(c));
        }
        // A hyphen may join the parts of a code, but a dash or an ellipsis between numbers makes a range.
        is_measure |= end > 0 && start < text.len() && gap.contains(['–', '…']);
        if start == text.len() {
            return (is_measure && !numbers.is_empty()).then_some(numbers);
        }
        end = start + number_length(&text[start..]);
        numbers.push(start..end);
    }
}

/// Returns the position of the first digit at or after `from`, skipping the power of a unit such as `mm2`.
fn next_number(text: &str, from: usize) -> usize {
    let is_power = |at: usize| text[..at].ends_with('m') && text[at..].starts_with(['2', '3']);
    let mut digits = text[from..].match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| from + at);
    digits.find(|at| !is_power(*at)).unwrap_or(text.len())
}

/// Returns the length of the number that `text` starts with, including group separators and the dash of `12,–`.
fn number_length(text: &str) -> usize {
    let digits_at = |at: usize| text[at..].bytes().take_while(u8::is_ascii_digit).count();
    let (mut end, mut has_mark) = (digits_at(0), false);
    while let Some(next) = text[end..].chars().next() {
        let after = end + next.len_utf8();
        match digits_at(after) {
            0 if ".,".contains(next) && text[after..].starts_with(['-', '–', '—']) => {
                return text.len() - text[after..].trim_start_matches(['-', '–', '—']).len();
            }
            digits @ 1.. if ".,'’".contains(next) => (end, has_mark) = (after + digits, true),
            3 if !has_mark && GROUPING_SPACES.contains(&next) => end = after + 3,
            _ => break,
        }
    }
    end
}

/// Whether `number` is a plain decimal with a point, as the store holds it. `01.02` is not, since it is a code.
fn has_decimal_point(number: &str) -> bool {
    let is_digits = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
    number.strip_prefix(['-', '+']).unwrap_or(number).split_once('.').is_some_and(|(whole, fraction)| {
        let is_padded = whole.len() > 1 && whole.starts_with('0');
        is_digits(whole) && is_digits(fraction) && !fraction.is_empty() && !is_padded
    })
}

/// Rewrites a bare number or a measure with `mark` for each decimal point. Returns `None` if there is none to replace.
pub fn with_decimal_mark(text: &str, mark: char) -> Option<Text> {
    if text.len() > MAX_BYTES || !text.contains('.') {
        return None;
    }
    let numbers = if has_decimal_point(text) { smallvec::smallvec![0..text.len()] } else { numbers(text)? };
    let (mut marked, mut done) = (Text::default(), 0);
    for number in numbers.into_iter().filter(|number| has_decimal_point(&text[number.clone()])) {
        let point = number.start + text[number].find('.')?;
        marked.push_str(&text[done..point]);
        marked.push(mark);
        done = point + 1;
    }
    (done > 0).then(|| marked + &text[done..])
}

/// Rewrites a bare number or a measure with a minus sign for each hyphen that makes a number negative. Returns `None` if
/// there is none. A hyphen between two numbers joins a range, and stays.
pub fn with_minus_signs(text: &str) -> Option<Text> {
    let is_sign = |at: usize, is_first: bool| {
        let follows_mark = |c: char| SIGNS.contains(c) || SEPARATORS.contains(c);
        let before = &text[..at];
        before.is_empty()
            || (is_first && before.ends_with(char::is_whitespace))
            || before.trim_end().ends_with(follows_mark)
    };
    // This spares most values, such as the code `65-85-0`, the search for their numbers.
    if text.len() > MAX_BYTES || !text.match_indices('-').any(|(at, _)| is_sign(at, true)) {
        return None;
    }
    let is_bare = text.strip_prefix('-').is_some_and(|digits| {
        let is_padded = digits.starts_with('0') && digits[1..].starts_with(|c: char| c.is_ascii_digit());
        digits.starts_with(|c: char| c.is_ascii_digit())
            && number_length(digits) == digits.len()
            && !is_padded
    });
    let numbers = if is_bare { smallvec::smallvec![1..text.len()] } else { numbers(text)? };
    let (mut signed, mut done) = (Text::default(), 0);
    for (position, number) in numbers.into_iter().enumerate() {
        if text[..number.start].ends_with('-') && is_sign(number.start - 1, position == 0) {
            signed.extend([&text[done..number.start - 1], "−"]);
            done = number.start;
        }
    }
    (done > 0).then(|| signed + &text[done..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_measures_get_the_mark() {
        for (stored, printed) in [
            ("1.250", "1,250"),
            ("-0.5", "-0,5"),
            ("1.250 kg", "1,250 kg"),
            ("±0.05", "±0,05"),
            ("0.5–2.5", "0,5–2,5"),
            (">99.5%", ">99,5%"),
            ("1.5 x 2.5 mm2", "1,5 x 2,5 mm2"),
            ("0.8–1.2 g/cm³", "0,8–1,2 g/cm³"),
            ("max. 2.5 Liter", "max. 2,5 Liter"),
            ("kg 1.5", "kg 1,5"),
            ("M8 x 1.25", "M8 x 1,25"),
            ("Fr. 12.50", "Fr. 12,50"),
        ] {
            assert_eq!(with_decimal_mark(stored, ',').as_deref(), Some(printed));
        }
    }

    #[test]
    fn only_the_sign_of_a_number_becomes_a_minus() {
        for (stored, printed) in [
            ("-95", "−95"),
            ("-0,5", "−0,5"),
            ("-20 °C", "−20 °C"),
            ("min. -20 °C", "min. −20 °C"),
            ("≤-18 °C", "≤−18 °C"),
            ("-20…-10 °C", "−20…−10 °C"),
            ("-20 - -10 °C", "−20 - −10 °C"),
            ("-20-60 °C", "−20-60 °C"),
            ("+0.1/-0.2 mm", "+0.1/−0.2 mm"),
        ] {
            assert_eq!(with_minus_signs(stored).as_deref(), Some(printed));
        }
        for text in
            ["A-95", "10-20 °C", "10 - 20 °C", "10 -20 °C", "65-85-0", "-01", "-", "-2-ol", "12,- €", "-8 AN"]
        {
            assert_eq!(with_minus_signs(text), None, "{text}");
        }
    }

    #[test]
    fn codes_and_words_do_not() {
        for text in [
            "1.2.3",
            "01.02",
            "USB 3.0",
            "1.6 TDI",
            "l 586.153",
            "cl-316.243",
            "6.1A",
            "1.1-2.3",
            "1.200,5 kg",
            "5 kg.",
            "12",
            "1.",
        ] {
            assert_eq!(with_decimal_mark(text, ','), None, "{text}");
        }
    }
}
