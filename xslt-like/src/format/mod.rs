//! Numbers as text, for `format-number()` and `xsl:number`.

mod counter;
mod decimal;
mod numerals;

pub use counter::CounterFormat;
pub use decimal::{Symbols, format_decimal};
pub use numerals::LetterValue;

/// Writes ASCII `digits` with those that count up from `zero`, in groups of the given size from the right.
fn write_digits(digits: &str, zero: char, grouping: Option<(&str, usize)>, out: &mut String) {
    for (index, digit) in digits.chars().enumerate() {
        if let Some((separator, size)) = grouping
            && index > 0
            && (digits.len() - index).is_multiple_of(size)
        {
            out.push_str(separator);
        }
        let shifted = char::from_u32(u32::from(zero) + digit.to_digit(10).unwrap_or(0));
        out.push(shifted.filter(|&c| galley_model::xml::is_char(c)).unwrap_or(digit));
    }
}
