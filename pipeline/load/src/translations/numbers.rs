//! The numbers in a text, in a form that is the same in every language.

use std::fmt;

use galley_model::measure;
use galley_tabular::cell::narrowed;

const SEPARATORS: [char; 8] = ['.', ',', '\'', '’', ' ', '\u{A0}', '\u{202F}', '٬'];

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number {
    digits: String,
    /// The unit's symbol after the number.
    unit: Option<String>,
    /// A sign such as `<` before the number.
    limit: Option<char>,
}

impl Number {
    /// Whether two texts have the same numbers. One may say in words what the other says with a symbol.
    pub fn agree(ours: &[Self], theirs: &[Self]) -> bool {
        let agrees = |(a, b): (&Self, &Self)| {
            a.digits == b.digits
                && a.limit.zip(b.limit).is_none_or(|(a, b)| a == b)
                && a.unit
                    .as_ref()
                    .zip(b.unit.as_ref())
                    .is_none_or(|(a, b)| a.replace('L', "l") == b.replace('L', "l"))
        };
        ours.len() == theirs.len() && ours.iter().zip(theirs).all(agrees)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", String::from_iter(self.limit), self.digits)?;
        self.unit.iter().try_for_each(|unit| write!(f, " {unit}"))
    }
}

/// Finds the numbers of a text, and sorts them, since a translation may reorder a sentence. A separator before exactly
/// three digits is dropped, unless it is the language's `decimal_mark`. Any other point or comma between digits becomes
/// a point.
pub fn numbers_in(text: &str, decimal_mark: char) -> Vec<Number> {
    let chars = Vec::from_iter(narrowed(text).chars().map(western));
    let digits_at =
        |at: usize| chars.iter().skip(at).take_while(|c| c.is_numeric() && !is_ideograph(**c)).count();
    let (mut numbers, mut at) = (Vec::new(), 0);
    while at < chars.len() {
        if digits_at(at) == 0 {
            at += 1;
            continue;
        }
        // The dash of a range such as `2-8` is no sign.
        let is_negative =
            matches!(chars[..at], ['-' | '−' | '–'] | [.., ' ' | '(' | '\u{A0}', '-' | '−' | '–']);
        let limit =
            chars[..at].iter().rev().find(|c| !c.is_whitespace()).copied().filter(|c| "<>≤≥".contains(*c));
        let mut number = String::from(if is_negative { "-" } else { "" });
        loop {
            let length = digits_at(at);
            number.extend(&chars[at..at + length]);
            at += length;
            match (chars.get(at), digits_at(at + 1)) {
                (Some(separator), 3) if *separator != decimal_mark && SEPARATORS.contains(separator) => {}
                (Some('.' | ',' | '٫'), 1..) => number.push('.'),
                _ => break,
            }
            at += 1;
        }
        let word = chars[at..]
            .iter()
            .skip_while(|c| c.is_whitespace())
            .take_while(|c| c.is_alphabetic() || "°%".contains(**c));
        // `in` is a word in many languages.
        let unit = Some(String::from_iter(word)).filter(|word| word != "in" && measure::is_unit(word));
        numbers.push(Number { digits: number, unit, limit });
    }
    numbers.sort_unstable();
    numbers
}

/// Converts Arabic, Persian and Devanagari digits to 0 to 9.
fn western(c: char) -> char {
    let value = ['٠', '۰', '०']
        .into_iter()
        .find_map(|zero| u32::from(c).checked_sub(zero.into()).filter(|it| *it < 10));
    value.and_then(|value| char::from_digit(value, 10)).unwrap_or(c)
}

/// Whether the character is in the CJK ranges. Unicode counts some ideographs as numbers, but they are words.
fn is_ideograph(c: char) -> bool {
    c >= '\u{3000}'
}
