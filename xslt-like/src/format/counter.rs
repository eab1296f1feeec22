//! The formats of `xsl:number`, such as `1.a` and `(I)`.

use super::write_digits;
use crate::xpath::number_to_string;

/// The letters of each alphabet that can count, which its first letter names.
const ALPHABETS: [&str; 10] = [
    "abcdefghijklmnopqrstuvwxyz",
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "αβγδεζηθικλμνξοπρστυφχψω",
    "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ",
    "абвгдежзиклмнопрстуфхцчшщэюя",
    "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЭЮЯ",
    "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわゐゑをん",
    "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヰヱヲン",
    "いろはにほへとちりぬるをわかよたれそつねならむうゐのおくやまけふこえてあさきゆめみしゑひもせす",
    "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス",
];

pub struct CounterFormat<'f> {
    pub format: &'f str,
    /// Whether `i` means the letter and not the Roman numeral.
    pub is_alphabetic: bool,
    pub grouping: Option<(&'f str, usize)>,
}

impl CounterFormat<'_> {
    /// The numbers are whole and not negative.
    pub fn format(&self, numbers: &[f64]) -> String {
        // Each token with the punctuation before it, and in `rest` the punctuation after the last.
        let (mut tokens, mut rest) = (Vec::new(), self.format);
        while let Some(start) = rest.find(char::is_alphanumeric) {
            let (before, token) = rest.split_at(start);
            let (token, after) =
                token.split_at(token.find(|c: char| !c.is_alphanumeric()).unwrap_or(token.len()));
            tokens.push((before, token));
            rest = after;
        }
        let mut out = tokens.first().map_or(rest, |first| first.0).to_owned();
        for (index, &number) in numbers.iter().enumerate() {
            let (separator, token) = tokens.get(index).or(tokens.last()).copied().unwrap_or(("", "1"));
            if index > 0 {
                out.push_str(if tokens.len() > 1 { separator } else { "." });
            }
            self.write(number, token, &mut out);
        }
        out + rest
    }

    fn write(&self, number: f64, token: &str, out: &mut String) {
        let alphabet =
            ALPHABETS.iter().find(|letters| token.chars().count() == 1 && letters.starts_with(token));
        match (token, alphabet) {
            ("i" | "I", _) if !self.is_alphabetic && (1.0..4000.0).contains(&number) => {
                let numeral = roman(number as usize);
                out.push_str(&if token == "i" { numeral.to_lowercase() } else { numeral });
            }
            (_, Some(letters)) if (1.0..1e15).contains(&number) => out.extend(spell(number as u64, letters)),
            _ => {
                let (zero, width) = decimal_token(token).unwrap_or(('0', 1));
                let digits = number_to_string(number);
                let padded = "0".repeat(width.saturating_sub(digits.len())) + &digits;
                write_digits(&padded, zero, self.grouping, out);
            }
        }
    }
}

/// The zero and the width of a token such as `001`, in any script's digits.
fn decimal_token(token: &str) -> Option<(char, usize)> {
    let one = token.chars().next_back()?;
    let zero = char::from_u32(u32::from(one) - 1)?;
    // Unicode puts each script's ten digits in a row that starts at a code ending in 0 or 6.
    let is_zero = matches!(u32::from(zero) % 16, 0 | 6) && (zero..).take(10).all(char::is_numeric);
    (is_zero && token.chars().rev().skip(1).all(|c| c == zero)).then(|| (zero, token.chars().count()))
}

fn spell(mut number: u64, letters: &str) -> impl Iterator<Item = char> {
    let base = letters.chars().count() as u64;
    let mut spelled = Vec::new();
    while number > 0 {
        spelled.extend(letters.chars().nth(((number - 1) % base) as usize));
        number = (number - 1) / base;
    }
    spelled.into_iter().rev()
}

fn roman(number: usize) -> String {
    const PLACES: [[&str; 10]; 3] = [
        ["", "C", "CC", "CCC", "CD", "D", "DC", "DCC", "DCCC", "CM"],
        ["", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"],
        ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"],
    ];
    "M".repeat(number / 1000)
        + PLACES[0][number / 100 % 10]
        + PLACES[1][number / 10 % 10]
        + PLACES[2][number % 10]
}
