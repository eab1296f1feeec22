//! Capitals and small letters, by the rules of a language.

use std::ops::Range;

use galley_model::{Language, measure};
use icu_casemap::CaseMapper;
use icu_locale::LanguageIdentifier;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Upper,
    Lower,
}

/// Changes the case of all of `text`, except for the Greek letters that are symbols: 5 µg is not 5 ΜG.
pub fn change_case(text: &str, case: Case, language: &Language) -> String {
    let id: LanguageIdentifier = language.primary().parse().unwrap_or(LanguageIdentifier::UNKNOWN);
    let is_greek = language.primary() == "el";
    let is_symbol = |c: char| c == 'µ' || (!is_greek && matches!(c, '\u{370}'..='\u{3FF}'));
    let mut changed = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_symbol) {
        let letters = piece.trim_end_matches(is_symbol);
        changed += &match case {
            Case::Upper => CaseMapper::new().uppercase_to_string(letters, &id),
            Case::Lower => CaseMapper::new().lowercase_to_string(letters, &id),
        };
        changed += &piece[letters.len()..];
    }
    changed
}

/// Sets parts of a text in capitals, and leaves what would mean something else in them: units, codes, formulas and
/// addresses.
pub struct Capitals<'a> {
    text: &'a str,
    language: &'a Language,
    /// The bytes that keep their case, in order.
    kept: Vec<Range<usize>>,
}

impl<'a> Capitals<'a> {
    pub fn new(text: &'a str, language: &'a Language) -> Self {
        let (mut kept, mut start, mut follows_number) = (Vec::new(), 0, false);
        for spaced in text.split_inclusive(char::is_whitespace) {
            let word = spaced.trim_end();
            if is_unit(word, follows_number) || is_address(word) || is_code(word) {
                kept.push(start..start + word.len());
            } else {
                let mut at = start;
                for part in word.split_inclusive(|c: char| !c.is_alphanumeric()) {
                    kept.extend(needs_its_case(part).then_some(at..at + part.len()));
                    at += part.len();
                }
            }
            follows_number = word.ends_with(char::is_numeric) || (follows_number && word.is_empty());
            start += spaced.len();
        }
        Self { text, language, kept }
    }

    /// These bytes of the text in capitals.
    pub fn of(&self, range: Range<usize>) -> String {
        let upper = |range: Range<usize>| change_case(&self.text[range], Case::Upper, self.language);
        let (mut changed, mut done) = (String::new(), range.start);
        let first = self.kept.partition_point(|kept| kept.end <= range.start);
        for kept in self.kept[first..].iter().take_while(|kept| kept.start < range.end) {
            let (start, end) = (kept.start.max(done), kept.end.min(range.end));
            changed.extend([&upper(done..start), &self.text[start..end]]);
            done = end;
        }
        changed + &upper(done..range.end)
    }
}

/// Whether it is a unit after a number, or a quotient of units such as `(mg/l)`.
fn is_unit(word: &str, follows_number: bool) -> bool {
    let unit = word.trim_matches(|c: char| !c.is_alphanumeric());
    let is_bracketed = word.starts_with(['(', '[']) && word.ends_with([')', ']']);
    (follows_number || is_bracketed || unit.contains('/')) && measure::is_unit(unit)
}

fn is_address(word: &str) -> bool {
    word.contains("://") || word.contains('@') || word.starts_with("www.")
}

/// Whether it is a code such as `ab-12` or `MH01-XS-Black`, and not a word such as `3-piece` or `M8-Schraube`.
fn is_code(word: &str) -> bool {
    let is_small = !word.contains(char::is_uppercase)
        && word.split(|c: char| !c.is_lowercase()).all(|letters| letters.chars().count() < 4);
    let is_mixed = |part: &str| part.contains(char::is_numeric) && part.starts_with(char::is_alphabetic);
    word.contains(char::is_numeric)
        && (is_small || (word.split('-').count() > 2 && word.split('-').any(is_mixed)))
}

/// Whether a run of letters and digits, with the mark after it, is like `H360Fd`, `NaCl`, `pH` or the `n-` of a
/// chemical name.
fn needs_its_case(part: &str) -> bool {
    let has_inner_capital = part.chars().skip(1).any(char::is_uppercase);
    has_inner_capital || part.contains(char::is_numeric) || matches!(part, "n-" | "o-" | "m-" | "p-" | "s-")
}
