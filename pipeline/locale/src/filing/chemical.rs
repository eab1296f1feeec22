//! Splits a chemical name into the letters that it files by, and the locants and descriptors that only break ties.
//!
//! The name is cut into runs of one class of character. Digits, Greek letters, and words such as `tert-` and `(R)` go
//! to the tie-breakers, so `2-Butanol` and `tert-Butanol` both file under "Butanol". Case is ignored throughout,
//! because databases often hold `n,n-` and `(2r,3s)-`.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{Bytes, is_hyphen};

/// Words that only break ties when a hyphen joins them to what follows.
const PREFIXES: [&str; 18] = [
    "n", "o", "s", "p", "m", "t", "d", "l", "dl", "se", "sec", "tert", "cis", "trans", "meso", "ortho",
    "meta", "para",
];
const DESCRIPTORS: [&str; 10] = ["r", "s", "e", "z", "rs", "sr", "ez", "d", "l", "dl"];

#[derive(Default)]
pub(super) struct Parts {
    pub letters: String,
    /// A key of the tokens that only break ties. Numbers compare as numbers, and come before words, which come before
    /// signs.
    pub tie_breakers: Bytes,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Digit = 2,
    Letter,
    Greek,
    /// These scripts have no spaces, so a Latin prefix may follow directly.
    EastAsian,
    Other,
}

/// A run of characters of one class, with its surroundings.
struct Token<'a> {
    name: &'a str,
    before: &'a str,
    text: &'a str,
    after: &'a str,
}

pub(super) fn split(name: &str) -> Parts {
    let name: Cow<str> =
        if name.is_ascii() { name.into() } else { name.chars().filter(|c| *c != '™').nfkc().collect() };
    let mut parts = Parts { letters: String::with_capacity(name.len()), ..Parts::default() };
    for (class, token) in tokens(&name) {
        match class {
            Class::Digit if token.is_decimals() => parts.push_decimals(token.text),
            Class::Digit => parts.push_number(token.text),
            Class::Other => parts.push_sign(&token),
            _ => match token.greek() {
                Some(letter) => parts.push_tie_breaker(Class::Greek, [letter]),
                None if token.is_tie_breaker() => parts.push_tie_breaker(Class::Letter, token.text.chars()),
                None => parts.letters.push_str(token.text),
            },
        }
    }
    // In a name such as "Delta" or "Omega-3", the Greek letter is all there is to file by.
    if parts.letters.is_empty() {
        let words = tokens(&name).filter(|(class, token)| *class == Class::Letter && token.greek().is_some());
        parts.letters.extend(words.map(|(_, token)| token.text));
    }
    parts
}

impl Parts {
    fn push_tie_breaker(&mut self, class: Class, characters: impl IntoIterator<Item = char>) {
        self.tie_breakers.push(class as u8);
        for c in characters {
            self.tie_breakers.extend(c.to_ascii_lowercase().encode_utf8(&mut [0; 4]).bytes());
        }
    }

    fn push_number(&mut self, digits: &str) {
        let digits = digits.trim_start_matches('0');
        self.tie_breakers.extend([Class::Digit as u8, u8::try_from(digits.len()).unwrap_or(u8::MAX)]);
        self.tie_breakers.extend_from_slice(digits.as_bytes());
    }

    /// Adds the digits after a decimal mark. They compare one by one, and make a number larger than it is without.
    fn push_decimals(&mut self, digits: &str) {
        self.tie_breakers.push(u8::MAX);
        self.tie_breakers.extend_from_slice(digits.trim_end_matches('0').as_bytes());
    }

    /// Adds the primes and signs of rotation in a token. No other punctuation tells two substances apart.
    fn push_sign(&mut self, token: &Token) {
        let signs = token.text.char_indices().filter_map(|(at, c)| match c {
            '+' | '±' => Some(c),
            _ if is_prime(c) => Some('\''),
            _ => (is_hyphen(c) && token.text[at + c.len_utf8()..].starts_with(')')).then_some('-'),
        });
        signs.for_each(|sign| self.push_tie_breaker(Class::Other, [sign]));
    }
}

fn tokens(name: &str) -> impl Iterator<Item = (Class, Token<'_>)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let (before, rest) = name.split_at(start);
        let class = class_of(rest.chars().next()?);
        let (text, after) = rest.split_at(rest.find(|c| class_of(c) != class).unwrap_or(rest.len()));
        start += text.len();
        Some((class, Token { name, before, text, after }))
    })
}

fn class_of(c: char) -> Class {
    match c {
        'a'..='z' | 'A'..='Z' => Class::Letter,
        '0'..='9' => Class::Digit,
        _ if c.is_ascii() || is_prime(c) || !(c.is_alphabetic() || is_combining_mark(c)) => Class::Other,
        '\u{370}'..='\u{3ff}' => Class::Greek,
        '\u{3000}'.. => Class::EastAsian,
        _ => Class::Letter,
    }
}

fn is_prime(c: char) -> bool {
    matches!(c, '\'' | '′' | '’' | 'ʹ')
}

impl Token<'_> {
    fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text.eq_ignore_ascii_case(word))
    }

    fn follows_number(&self) -> bool {
        self.before.trim_end_matches(is_prime).ends_with(|c: char| c.is_ascii_digit())
    }

    /// Whether the token is the decimals of a number such as `0.05 M`, and no locant as in `1,10-` or `[2.2.1]`.
    fn is_decimals(&self) -> bool {
        self.before
            .strip_suffix(['.', ','])
            .is_some_and(|whole| whole.ends_with(|c: char| c.is_ascii_digit()))
            && self.after.chars().next().is_none_or(|next| matches!(next, ' ' | '%' | 'M' | 'N'))
    }

    fn is_tie_breaker(&self) -> bool {
        self.text.len() <= 5
            && (self.is_prefix()
                || self.is_part_of_locant()
                || self.is_descriptor()
                || self.is_fusion_locant())
    }

    /// Whether the token is a prefix such as `tert-`, `N,N'-` or `N6-`. The D of `Vitamin D` or `Vitamin D-3` is not.
    fn is_prefix(&self) -> bool {
        let is_element = self.is_any(&["n", "o", "s"]);
        let after = self.after.trim_start_matches(|c: char| is_element && c.is_ascii_digit());
        self.is_any(&PREFIXES) && continues_name(after)
    }

    /// Whether the token is the letters of a locant such as `6H-`, `4a,8a-` or `(4aR)`.
    fn is_part_of_locant(&self) -> bool {
        let is_mark = |mark: &u8| b"HRSEZ".contains(&mark.to_ascii_uppercase());
        let is_position = |letter: &u8| (b'a'..=b'h').contains(letter);
        let fits = match self.text.as_bytes() {
            [letter] => is_mark(letter) || is_position(letter),
            [position, mark] => is_position(position) && is_mark(mark),
            _ => false,
        };
        fits && self.follows_number() && (continues_name(self.after) || self.after.starts_with([')', '*']))
    }

    /// Whether the token is the letters of a descriptor such as `(R)`, `(E,Z)` or `(2RS)`.
    fn is_descriptor(&self) -> bool {
        self.is_any(&DESCRIPTORS)
            && self.enclosure('(', ')').is_some_and(|(_, inside, _)| {
                inside.split(|c: char| !c.is_alphabetic()).all(|word| word.len() <= 3)
            })
    }

    /// Whether the token is a fusion locant, as in `benz[a]anthracene`, `[2,3-b]`, `[ghi]` or `benzo(a)pyrene`. Its
    /// letters always ascend.
    fn is_fusion_locant(&self) -> bool {
        let ascends =
            |word: &str| word.is_ascii() && word.len() <= 4 && word.bytes().is_sorted_by(|a, b| a < b);
        let is_locant = |word: &str| ascends(word) && (word.len() <= 1 || !word.contains(char::is_uppercase));
        let within_word = |(before, _, after): &(&str, &str, &str)| {
            before.ends_with(char::is_alphabetic) && after.starts_with(char::is_alphabetic)
        };
        let enclosure = self.enclosure('[', ']').or_else(|| self.enclosure('(', ')').filter(within_word));
        is_locant(self.text)
            && enclosure
                .is_some_and(|(_, inside, _)| inside.split(|c: char| !c.is_alphabetic()).all(is_locant))
    }

    /// If the nearest brackets around the token are `open` and `close`, returns the text before, inside and after them.
    fn enclosure(&self, open: char, close: char) -> Option<(&str, &str, &str)> {
        const REACH: usize = 80;
        let is_bracket = |(_, c): &(usize, char)| matches!(c, '(' | ')' | '[' | ']');
        let (start, left) = self.before.char_indices().rev().take(REACH).find(is_bracket)?;
        let (length, right) = self.after.char_indices().take(REACH).find(is_bracket)?;
        let end = self.name.len() - self.after.len() + length;
        (left == open && right == close)
            .then(|| (&self.name[..start], &self.name[start + 1..end], &self.name[end + 1..]))
    }

    /// The Greek letter that the token is or spells.
    fn greek(&self) -> Option<char> {
        let mut characters = self.text.chars();
        if let (Some(letter @ ('Α'..='Ω' | 'α'..='ω')), None) = (characters.next(), characters.next()) {
            return letter.to_lowercase().next();
        }
        // The `4aalpha` of a registry name is position 4a, side alpha.
        let after_position = || self.text.strip_prefix(['a', 'b']).filter(|_| self.follows_number());
        spelled_greek(self.text).or_else(|| spelled_greek(after_position()?))
    }
}

/// Whether the text after a token makes it a prefix: a hyphen, or a comma and more of a list.
fn continues_name(after: &str) -> bool {
    let after = after.trim_start_matches(is_prime);
    match after.strip_prefix(is_hyphen) {
        Some(rest) => {
            let past_number = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            past_number.len() == rest.len() || past_number.starts_with(|c| c != ' ')
        }
        None => {
            after.strip_prefix([',', ':', '/']).is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
        }
    }
}

fn spelled_greek(word: &str) -> Option<char> {
    #[rustfmt::skip]
    const NAMES: [(&str, char); 27] = [
        ("alpha", 'α'), ("alfa", 'α'), ("beta", 'β'), ("bêta", 'β'), ("gamma", 'γ'), ("delta", 'δ'),
        ("epsilon", 'ε'), ("épsilon", 'ε'), ("zeta", 'ζ'), ("eta", 'η'), ("theta", 'θ'), ("iota", 'ι'),
        ("kappa", 'κ'), ("lambda", 'λ'), ("mu", 'μ'), ("nu", 'ν'), ("xi", 'ξ'), ("omicron", 'ο'), ("pi", 'π'),
        ("rho", 'ρ'), ("sigma", 'σ'), ("tau", 'τ'), ("upsilon", 'υ'), ("phi", 'φ'), ("chi", 'χ'), ("psi", 'ψ'),
        ("omega", 'ω'),
    ];
    NAMES.iter().find(|(name, _)| word.eq_ignore_ascii_case(name)).map(|(_, letter)| *letter)
}
