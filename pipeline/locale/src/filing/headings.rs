//! Letter headings. The collation itself says which letters a language has, so a heading cannot disagree with it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use galley_model::{Language, Text};
use icu_collator::CollatorBorrowed;
use icu_collator::options::Strength;
use icu_collator::preferences::CollationNumericOrdering;
use unicode_normalization::UnicodeNormalization;

use super::{Bytes, collator};

/// The letters to try as headings: Latin, Greek and Cyrillic, each with its plain letters first, then Hebrew, Arabic,
/// Thai and Lao.
#[rustfmt::skip]
const ALPHABETS: [RangeInclusive<char>; 11] = [
    'Ä'..='Å', 'Ö'..='Ö', 'À'..='Ž', 'Ơ'..='Ț', 'Α'..='Ω', 'А'..='Я', 'Ѐ'..='Џ',
    '\u{5d0}'..='\u{5ea}', '\u{627}'..='\u{64a}', '\u{e01}'..='\u{e2e}', '\u{e81}'..='\u{eae}',
];
/// Sequences that count as one letter in some language, as CH does in Czech.
const DIGRAPHS: &str = "CH CS DD DH DZ DZS DŽ FF GJ GY LJ LL LY NG NJ NY PH RH RR SH SZ TH TY XH ZH ZS";
#[rustfmt::skip]
const KANA_ROWS: [&str; 10] = [
    "あいうえお", "かきくけこ", "さしすせそ", "たちつてと", "なにぬねの", "はひふへほ", "まみむめも", "やゆよ",
    "らりるれろ", "わゐゑをん",
];
const HANGUL_INITIALS: &str = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ";
/// Chinese characters share one heading in a language that has no order of its own for them.
const HAN: &str = "漢";
/// In CLDR's Chinese collations, this and a letter sort just before the characters whose pinyin starts with that letter.
const BOUNDARY: char = '\u{FDD0}';
/// After `BOUNDARY`, this code plus a number stands before the characters of that many strokes.
const NO_STROKES: u32 = 0x2800;
const MAX_STROKES: u32 = 48;

#[derive(Debug)]
pub(super) struct Headings {
    /// A collator that tells letters apart, but not accents or case.
    collator: CollatorBorrowed<'static>,
    /// Each letter's heading by its key. A name's key starts with that of its first letter.
    letters: BTreeMap<Bytes, Text>,
    last_digit: Bytes,
    /// The heading of the Chinese characters from each key on.
    han: BTreeMap<Bytes, Text>,
    is_pinyin: bool,
}

impl Headings {
    pub fn new(language: &Language) -> Self {
        let collator = collator(language, Strength::Primary, CollationNumericOrdering::False);
        let (letters, last_digit, han, is_pinyin) = Default::default();
        let mut headings = Self { collator, letters, last_digit, han, is_pinyin };
        if language.primary() == "zh" {
            headings.add_han();
        }
        headings.last_digit = headings.key("9");
        // Where two letters file as one, the first offered names the heading: Ä in Swedish, Æ in Danish.
        let preferred = match language.primary() {
            "da" | "fo" | "kl" | "nb" | "nn" | "no" => "ÆØÅ",
            "is" => "ÆÖ",
            _ => "",
        };
        let letters = ('A'..='Z').chain(preferred.chars()).chain(ALPHABETS.into_iter().flatten());
        let capitals = letters.filter(|c| c.is_alphabetic() && !c.is_lowercase());
        for letter in capitals.chain(HANGUL_INITIALS.chars()) {
            let letter = Text::from_iter([letter]);
            headings.add_letter(&letter, &letter);
        }
        DIGRAPHS.split(' ').for_each(|digraph| headings.add_letter(digraph, digraph));
        for row in KANA_ROWS {
            let heading: Text = row.chars().take(1).collect();
            row.chars().for_each(|kana| headings.add_letter(kana.encode_utf8(&mut [0; 4]), &heading));
        }
        headings
    }

    /// Adds the pinyin letters or the counts of strokes, whichever the collation goes by.
    fn add_han(&mut self) {
        let letters = ('A'..='Z').map(|letter| (letter, Text::from_iter([letter])));
        let strokes = (1..=MAX_STROKES)
            .filter_map(|count| Some((char::from_u32(NO_STROKES + count)?, format!("{count}劃").into())));
        let unknown = self.key(BOUNDARY.encode_utf8(&mut [0; 4]));
        for (mark, heading) in letters.chain(strokes) {
            let key = self.key(&String::from_iter([BOUNDARY, mark]));
            if !key.starts_with(&unknown) {
                self.is_pinyin |= mark.is_ascii();
                self.han.insert(key, heading);
            }
        }
    }

    /// A byte to start the key of `name` with, where Chinese and Latin names share the headings A to Z. The collation
    /// alone would run through the alphabet twice.
    pub fn shared_letter(&self, name: &str) -> Option<u8> {
        self.is_pinyin.then(|| self.of(name).map_or(0, |heading| heading.as_bytes()[0].min(0x80)))
    }

    /// Adds `letter`, unless the language files it under one that is there already.
    fn add_letter(&mut self, letter: &str, heading: &str) {
        let key = self.key(letter);
        if self.is_letter(&key) && self.listed(&key).is_none() {
            self.letters.insert(key, heading.into());
        }
    }

    pub fn of(&self, name: &str) -> Option<Text> {
        // Enough for the longest letter, with room for invisible characters before it.
        let start = &name[..name.ceil_char_boundary(24)];
        let key = self.key(start);
        if !self.is_letter(&key) {
            return None;
        }
        self.listed(&key).cloned().or_else(|| self.unlisted(start, &key))
    }

    fn listed(&self, key: &Bytes) -> Option<&Text> {
        let (letter, heading) = self.letters.range::<Bytes, _>(..=key).next_back()?;
        key.starts_with(letter).then_some(heading)
    }

    /// Makes the heading for a script that is not listed: the first letter, without its accent if the language ignores
    /// that.
    fn unlisted(&self, name: &str, key: &Bytes) -> Option<Text> {
        let first = name.chars().find(|c| c.is_alphabetic())?;
        if is_han(first) {
            let heading = self.han.range::<Bytes, _>(..=key).next_back();
            return Some(heading.map_or(HAN.into(), |(_, heading)| heading.clone()));
        }
        let bare: Text = [first].into_iter().nfkd().take(1).collect();
        let letter = if key.starts_with(&self.key(&bare)) { bare } else { Text::from_iter([first]) };
        // Georgian has capitals in Unicode, but not in its dictionaries.
        Some(if ('ა'..='ჿ').contains(&first) { letter } else { letter.to_uppercase() })
    }

    /// Whether a key starts with a letter. Spaces, punctuation, symbols and digits file before every script.
    fn is_letter(&self, key: &Bytes) -> bool {
        *key > self.last_digit && !key.starts_with(&self.last_digit)
    }

    fn key(&self, text: &str) -> Bytes {
        let mut key = Bytes::new();
        let Ok(()) = self.collator.write_sort_key_to(text, &mut key);
        key
    }
}

pub(super) fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}
