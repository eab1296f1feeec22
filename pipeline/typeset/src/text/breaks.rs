//! Finds where a line may break: by Unicode's rules, amended for chemical names, quantities and the language,
//! and between syllables.

use std::ops::Range;
use std::sync::LazyLock;

use galley_model::{Language, measure};
use galley_resolve::Wrap;
use icu_segmenter::options::{LineBreakOptions, LineBreakWordOption};
use icu_segmenter::{LineSegmenter, LineSegmenterBorrowed};

use super::lines::is_space;
use super::{Paragraph, ShapedGlyph};

/// Unicode's line breaker. Its default rules are the strict ones that Japanese needs.
static SEGMENTER: LazyLock<LineSegmenterBorrowed> =
    LazyLock::new(|| LineSegmenter::new_lstm(LineBreakOptions::default()));

/// The line breaker for Korean, which has spaces between its words and does not break within them.
static WORD_SEGMENTER: LazyLock<LineSegmenterBorrowed> = LazyLock::new(|| {
    let mut options = LineBreakOptions::default();
    options.word_option = Some(LineBreakWordOption::KeepAll);
    LineSegmenter::new_lstm(options)
});

/// No unit has more characters than this, with the punctuation around it.
const MAX_UNIT_LENGTH: usize = 16;

/// Only words with this many letters are hyphenated.
const WORD_LETTERS: Range<usize> = 6..80;

/// What a language's typography says about the ends of lines.
#[derive(Clone, Copy)]
pub struct BreakRules {
    hyphenation: Option<hypher::Lang>,
    /// Whether words stay whole in a script that Unicode breaks after any syllable.
    keeps_words: bool,
    /// The words of one letter that never end a line.
    short_words: ShortWords,
    /// Whether a word's own hyphen is printed again at the start of the next line.
    repeats_hyphen: bool,
    /// Whether spaces stand inside guillemets, and must not be broken at.
    spaces_guillemets: bool,
}

/// It is no string, because every paragraph holds one.
#[derive(Clone, Copy)]
enum ShortWords {
    None,
    Polish,
    Czech,
    Cyrillic,
}

impl ShortWords {
    fn letters(self) -> &'static str {
        match self {
            Self::None => "",
            Self::Polish => "aiouwz",
            Self::Czech => "aikosuvz",
            Self::Cyrillic => "авзийкосуіў",
        }
    }
}

impl BreakRules {
    pub fn of(language: &Language) -> Self {
        let code = language.primary();
        Self {
            hyphenation: code.as_bytes().try_into().ok().and_then(hypher::Lang::from_iso),
            keeps_words: code == "ko",
            short_words: match code {
                "pl" => ShortWords::Polish,
                "cs" | "sk" => ShortWords::Czech,
                "be" | "ru" | "uk" => ShortWords::Cyrillic,
                _ => ShortWords::None,
            },
            repeats_hyphen: matches!(code, "cs" | "hr" | "pl" | "pt" | "sk" | "sl"),
            spaces_guillemets: code == "fr",
        }
    }

    /// Whether the language forbids a break between these two parts of a text.
    fn binds(self, before: &str, after: &str) -> bool {
        let Some(word) = before.strip_suffix(' ') else { return false };
        let mut letters = word.chars().rev();
        let short_words = self.short_words.letters();
        let is_short_word = !short_words.is_empty()
            && letters.next().is_some_and(|it| it.to_lowercase().all(|it| short_words.contains(it)))
            && letters.next().is_none_or(|it| it.is_whitespace() || "([„«\"".contains(it));
        is_short_word || (self.spaces_guillemets && (word.ends_with('«') || after.starts_with('»')))
    }
}

impl Paragraph {
    /// The positions of the glyphs before which a line may break without a hyphen.
    pub(super) fn breaks(&self) -> &[u32] {
        self.breaks.get_or_init(|| {
            let segmenter = if self.rules.keeps_words { &WORD_SEGMENTER } else { &SEGMENTER };
            let mut unicode = segmenter.segment_str(&self.text).peekable();
            let mut breaks = Vec::new();
            for (index, pair) in self.glyphs.windows(2).enumerate() {
                let at = pair[1].glyph.at as usize;
                while unicode.next_if(|offset| *offset < at).is_some() {}
                let is_fixed = pair.iter().all(|shaped| self.span(shaped).wrap == Wrap::Never);
                if pair[0].glyph.at != pair[1].glyph.at
                    && !is_fixed
                    && !pair[1].is_bound
                    && breaks_at(&self.text, at, unicode.peek() == Some(&at))
                    && !is_in_quantity(&self.text[..at], &self.text[at..])
                    && !self.rules.binds(&self.text[..at], &self.text[at..])
                {
                    breaks.push(index as u32 + 1);
                }
            }
            breaks
        })
    }

    /// The first glyph of the line after a break before glyph `at`. It is the hyphen before, where that is repeated.
    pub(super) fn line_start(&self, at: usize) -> usize {
        let around = || self.glyphs.get(at.checked_sub(3)?..at + 2);
        let is_in_compound = |around: &[ShapedGlyph]| {
            let is_letter = |at: usize| around[at].glyph.character.is_alphabetic();
            around[2].glyph.character == '-'
                && [0, 1, 3, 4].into_iter().all(is_letter)
                && around[1].glyph.character.is_lowercase()
                && self.span(&around[2]).wrap != Wrap::Never
        };
        at - usize::from(self.rules.repeats_hyphen && around().is_some_and(is_in_compound))
    }

    /// Whether the word that these glyphs end with has a hyphen or a bracket of its own. Such a word, as a chemical
    /// name is, is not hyphenated.
    pub(super) fn has_marks(&self, glyphs: Range<usize>) -> bool {
        let earlier = self.glyphs[glyphs].windows(2).rev().take(WORD_LETTERS.end);
        let mut in_word = earlier.take_while(|pair| !pair.iter().any(is_space));
        in_word.any(|pair| "-)]}".contains(pair[1].glyph.character))
    }

    /// The positions of the glyphs within `range` before which a hyphen may go.
    ///
    /// Only a run of letters with no capital inside and no digit beside it is a word. That leaves out SKUs,
    /// registry numbers and formulas. A web or mail address is left out too, since a reader would type the hyphen.
    pub(super) fn hyphen_points(&self, range: Range<usize>) -> Vec<usize> {
        let Some(language) = self.rules.hyphenation.filter(|lang| lang.hyphenation_character().is_some())
        else {
            return Vec::new();
        };
        let character = |index: usize| self.glyphs.get(index).map_or(' ', |shaped| shaped.glyph.character);
        let offset = |index: usize| self.glyphs.get(index).map_or(self.text.len(), |s| s.glyph.at as usize);
        let is_letter = |index: &usize| character(*index).is_alphabetic();
        let mut points = Vec::new();
        let mut start =
            range.start - (0..range.start).rev().take(WORD_LETTERS.end).take_while(is_letter).count();
        while start < range.end {
            let end = start + (start..).take(2 * WORD_LETTERS.end).take_while(is_letter).count();
            let word = &self.text[offset(start)..offset(end)];
            let is_word = WORD_LETTERS.contains(&(end - start))
                && !word.chars().skip(1).any(char::is_uppercase)
                && ![start.wrapping_sub(1), end]
                    .iter()
                    .any(|at| matches!(character(*at), '0'..='9' | '\u{AD}'))
                && !is_in_address(&self.text[..offset(start)], &self.text[offset(end)..])
                && self.glyphs[start..end]
                    .iter()
                    .all(|shaped| self.span(shaped).wrap == Wrap::Hyphenated && !shaped.is_bound);
            if is_word {
                let (left, right) = language.bounds();
                let mut at = offset(start);
                for syllable in hypher::hyphenate_bounded(word, language, left.max(3), right.max(3)) {
                    at += syllable.len();
                    points.extend((start..end).find(|index| offset(*index) == at));
                }
            }
            start = end + 1;
        }
        points.retain(|point| range.start < *point && *point < range.end);
        points
    }
}

/// Whether the word between these two parts of a text belongs to a web or mail address.
fn is_in_address(before: &str, after: &str) -> bool {
    let is_joined = |c: &char| !c.is_whitespace();
    let mut token: Vec<_> = before.chars().rev().take(WORD_LETTERS.end).take_while(is_joined).collect();
    token.reverse();
    token.push('a');
    token.extend(after.chars().take(WORD_LETTERS.end).take_while(is_joined));
    token.windows(3).any(|it| it[0].is_alphanumeric() && ".@".contains(it[1]) && it[2].is_ascii_lowercase())
}

/// Whether a line may break at byte `at`. `by_unicode` is what Unicode's rules say.
fn breaks_at(text: &str, at: usize, by_unicode: bool) -> bool {
    let (before, after) = text.split_at(at);
    let (Some(last), Some(next)) = (before.chars().next_back(), after.chars().next()) else { return false };
    let letters_before = || before.chars().rev().skip(1).take_while(|c| c.is_lowercase()).take(3).count();
    match (last, next) {
        // A locant stays with what it locates: `2-|methyl` and `(E)-|butene` are not broken, `methyl-|2` is.
        ('-', _) if next.is_alphanumeric() || "([{".contains(next) => {
            let previous = before.chars().rev().nth(1).unwrap_or(' ');
            let is_word = before.chars().rev().skip(1).take(3).filter(|c| c.is_alphabetic()).count() == 3;
            let closes_group =
                ")]}".contains(previous) && before.chars().rev().nth(2).is_some_and(char::is_lowercase);
            letters_before() == 3 || closes_group || (by_unicode && (is_word || !previous.is_ascii()))
        }
        (')' | ']' | '}', _) if next.is_lowercase() => letters_before() == 3,
        (_, '(' | '[' | '{') if last.is_lowercase() => letters_before() == 3 && !after.starts_with("(s)"),
        // A unit stays with its number.
        (' ', '°' | '%' | '‰') => false,
        // No line starts with a dash.
        (' ', '–' | '—') => false,
        // A range stays whole.
        ('–' | '～', _) if next.is_ascii_digit() => false,
        _ => by_unicode,
    }
}

/// Whether a break between these two parts of a text would cut a quantity: `1|1/2"`, `250|ml`, `m/|s` or `≥|99`.
fn is_in_quantity(before: &str, after: &str) -> bool {
    let is_in_unit = |c: &char| c.is_alphanumeric() || "/·°%‰″′\"".contains(*c);
    let next_word = || after.chars().take(MAX_UNIT_LENGTH).take_while(is_in_unit).collect::<String>();
    if let Some(numerator) = before.strip_suffix('/') {
        let letters = numerator.chars().rev().take(MAX_UNIT_LENGTH).take_while(|c| c.is_alphabetic());
        let unit = &numerator[numerator.len() - letters.map(char::len_utf8).sum::<usize>()..];
        return measure::is_unit(&next_word())
            && (measure::is_unit(unit) || numerator.ends_with(char::is_numeric));
    }
    let Some(last) = before.strip_suffix(' ').and_then(|word| word.chars().next_back()) else { return false };
    if !last.is_numeric() {
        return "<>≤≥±~≈Ø⌀×".contains(last) && after.starts_with(char::is_numeric);
    }
    let word = next_word();
    let is_fraction = word.starts_with(['¼', '½', '¾', '⅓', '⅔', '⅛', '⅜', '⅝', '⅞'])
        || word.split_once('/').is_some_and(|(above, below)| {
            above.parse::<u8>().is_ok() && below.starts_with(|c: char| c.is_ascii_digit())
        });
    is_fraction || word.split('/').next().is_some_and(|unit| !unit.is_empty() && measure::is_unit(unit))
}
