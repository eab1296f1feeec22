//! The numbers in a text, in a form that is the same in every language.

use crate::cell::narrowed;

const SEPARATORS: [char; 8] = ['.', ',', '\'', '’', ' ', '\u{A0}', '\u{202F}', '٬'];

/// Sorted, since a translation may turn a sentence round. A separator before exactly three digits is dropped, and
/// any other point or comma between digits becomes a point: `1,500`, `1.500` and `1500` are alike, and `1,5` is `1.5`.
pub fn numbers_in(text: &str) -> Vec<String> {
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
        let mut number = String::from(if is_negative { "-" } else { "" });
        loop {
            let length = digits_at(at);
            number.extend(&chars[at..at + length]);
            at += length;
            match (chars.get(at), digits_at(at + 1)) {
                (Some(separator), 3) if SEPARATORS.contains(separator) => {}
                (Some('.' | ',' | '٫'), 1..) => number.push('.'),
                _ => break,
            }
            at += 1;
        }
        numbers.push(number);
    }
    numbers.sort_unstable();
    numbers
}

/// Arabic, Persian and Devanagari digits as 0 to 9.
fn western(c: char) -> char {
    let value = ['٠', '۰', '०']
        .into_iter()
        .find_map(|zero| u32::from(c).checked_sub(zero.into()).filter(|it| *it < 10));
    value.and_then(|value| char::from_digit(value, 10)).unwrap_or(c)
}

/// Unicode counts some as numbers, but they are words.
fn is_ideograph(c: char) -> bool {
    c >= '\u{3000}'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conventions_make_no_difference() {
        for (source, translation) in [
            ("1,250.5 kg at -20 °C", "bei −20 °C 1.250,5 kg"),
            ("2-8 °C", "2 bis 8 °C"),
            ("1000 ml", "1 000 ml"),
            ("20 °C", "２０℃"),
            ("50 mm", "٥٠ مم"),
        ] {
            assert_eq!(numbers_in(source), numbers_in(translation), "{source}");
        }
    }

    #[test]
    fn values_do() {
        for (source, translation) in
            [("20 °C", "50 °C"), ("-20 °C", "20 °C"), ("1.5 m", "15 m"), ("10³", "10⁵"), ("5 g", "g")]
        {
            assert_ne!(numbers_in(source), numbers_in(translation), "{source}");
        }
    }
}
