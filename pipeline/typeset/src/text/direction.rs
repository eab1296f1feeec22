//! Decides which way each character runs.
//!
//! Unicode's algorithm orders the parts of `12-AB`, `10 x 20 mm` or `-5 °C` from the right when Hebrew or Arabic
//! stands beside them, which makes another code or number of them. So each stretch without a right-to-left letter
//! is first marked as running from the left as a whole. This holds for all text, whatever put it together.

use std::ops::Range;

use galley_resolve::GRAPHIC;
use unicode_bidi::{BidiClass, Direction, Level, ParagraphBidiInfo, bidi_class, get_base_direction};

/// The invisible characters that isolate left-to-right text.
const ISOLATE: [char; 2] = ['\u{2066}', '\u{2069}'];
/// The invisible characters that join left-to-right text to any beside it.
const MARK: [char; 2] = ['\u{200E}'; 2];

const OPENING_BRACKETS: [char; 3] = ['(', '[', '{'];
const CLOSING_BRACKETS: [char; 3] = [')', ']', '}'];

/// Gives the bidirectional level of each byte, and whether the paragraph runs from the right. There are no levels
/// when all of the text runs from the left.
///
/// Text without a right-to-left letter is left alone even in such a catalog, or `25 g` would come out as `g 25`.
/// Its symbols and barcodes do follow one another from the right.
pub fn bidi_levels(text: &str, catalog_is_rtl: bool) -> (Vec<Level>, bool) {
    if text.is_ascii() || !text.chars().any(|c| may_be_rtl(c) || (catalog_is_rtl && c == GRAPHIC)) {
        return (Vec::new(), catalog_is_rtl);
    }
    let is_rtl = catalog_is_rtl || get_base_direction(text) == Direction::Rtl;
    // The text with its marks, and where in that the pieces of the text are.
    let (mut marked, mut pieces, mut done) = (String::new(), Vec::new(), 0);
    for stretch in stretches(text) {
        // Between two Hebrew words of an English sentence, an isolate would let those two swap places.
        let marks = if is_rtl || !has_ltr_letter(&text[stretch.clone()]) { ISOLATE } else { MARK };
        for (end, mark) in [stretch.start, stretch.end].into_iter().zip(marks) {
            pieces.push(marked.len()..marked.len() + end - done);
            marked.push_str(&text[done..end]);
            marked.push(mark);
            done = end;
        }
    }
    pieces.push(marked.len()..marked.len() + text.len() - done);
    marked.push_str(&text[done..]);
    let levels =
        ParagraphBidiInfo::new(&marked, Some(if is_rtl { Level::rtl() } else { Level::ltr() })).levels;
    (pieces.into_iter().flat_map(|piece| &levels[piece]).copied().collect(), is_rtl)
}

fn may_be_rtl(c: char) -> bool {
    matches!(u32::from(c), 0x590..0x900 | 0x200F | 0xFB1D..0xFF00 | 0x10800..0x11000 | 0x1E800..0x1F000)
}

fn has_ltr_letter(text: &str) -> bool {
    text.chars().any(|c| bidi_class(c) == BidiClass::L)
}

/// Whether no stretch can hold the character. Arabic's own digits are ordered as its readers expect, and so is
/// text whose author has marked its direction.
fn ends_stretch(c: char) -> bool {
    use BidiClass::{AL, AN, B, FSI, LRE, LRI, LRO, PDF, PDI, R, RLE, RLI, RLO};
    matches!(bidi_class(c), R | AL | AN | B | LRE | LRO | RLE | RLO | PDF | LRI | RLI | FSI | PDI)
}

/// The parts of `text` that run from the left as a whole, in their order.
fn stretches(text: &str) -> Vec<Range<usize>> {
    let breaks = text.match_indices(ends_stretch).map(|(at, found)| at..at + found.len());
    let mut stretches = Vec::new();
    for run in between(0..text.len(), breaks) {
        for part in between(run.clone(), separators(text, run)) {
            // The numbers of a list follow one another from the right. With letters, it is a phrase of its own.
            let is_list = !has_ltr_letter(&text[part.clone()]);
            let commas =
                text[part.clone()].match_indices([',', ';', ':', '.']).map(|(at, _)| part.start + at);
            let commas = commas.filter(|at| is_list && text[at + 1..].starts_with(' ')).map(|at| at..at + 1);
            stretches.extend(between(part.clone(), commas).filter_map(|piece| trimmed(text, piece)));
        }
    }
    stretches
}

/// The parts of `whole` that lie outside `gaps`, which must be in order.
fn between(
    whole: Range<usize>,
    gaps: impl IntoIterator<Item = Range<usize>>,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = whole.start;
    let gaps = gaps.into_iter().chain(std::iter::once(whole.end..whole.end));
    gaps.map(move |gap| std::mem::replace(&mut start, gap.end)..gap.start).filter(|piece| !piece.is_empty())
}

/// Finds what sets things apart within a run: two spaces, a spaced dot or bar, and a bracket whose partner is outside.
fn separators(text: &str, run: Range<usize>) -> Vec<Range<usize>> {
    let (mut found, mut open) = (Vec::new(), Vec::new());
    for (offset, c) in text[run.clone()].char_indices() {
        let place = run.start + offset..run.start + offset + c.len_utf8();
        let is_separator = match c {
            ' ' => text[place.end..].starts_with(' '),
            '·' | '•' | '|' => text[..place.start].ends_with(' ') && text[place.end..].starts_with(' '),
            _ => CLOSING_BRACKETS.contains(&c) && open.pop().is_none(),
        };
        if is_separator {
            found.push(place);
        } else if OPENING_BRACKETS.contains(&c) {
            open.push(place);
        }
    }
    found.append(&mut open);
    found.sort_unstable_by_key(|place| place.start);
    found
}

/// Trims `piece` to its first and last letter or digit. It keeps their signs and brackets, but not the sentence's
/// punctuation.
fn trimmed(text: &str, piece: Range<usize>) -> Option<Range<usize>> {
    let own = &text[piece.clone()];
    let is_core = |c: char| c.is_alphanumeric() && bidi_class(c) != BidiClass::NSM;
    let (first, last) = (own.find(is_core)?, own.rfind(is_core)?);
    let last = last + own[last..].chars().next()?.len_utf8();
    let (before, core, after) = (&own[..first], &own[first..last], &own[last..]);

    // A bracket belongs to it when the partner does.
    let (mut opened_before, mut closed_after) = (0, 0);
    for c in core.chars() {
        match c {
            _ if OPENING_BRACKETS.contains(&c) => closed_after += 1,
            _ if CLOSING_BRACKETS.contains(&c) && closed_after > 0 => closed_after -= 1,
            _ if CLOSING_BRACKETS.contains(&c) => opened_before += 1,
            _ => {}
        }
    }
    let first =
        before.rmatch_indices(OPENING_BRACKETS).take(opened_before).last().map_or(first, |(at, _)| at);
    let last =
        last + after.match_indices(CLOSING_BRACKETS).take(closed_after).last().map_or(0, |(at, _)| at + 1);

    let start = piece.start + first - leading_signs(&own[..first], &text[..piece.start]);
    let quote = text[..start].chars().next_back().filter(|c| matches!(c, '"' | '\''));
    Some(start..piece.start + last + trailing_signs(&own[last..], &text[piece.end..], quote))
}

/// Whether it is the sign of a currency, a percentage or a degree, which may stand a space away from its number.
fn is_unit_sign(c: char) -> bool {
    bidi_class(c) == BidiClass::ET && c != '#'
}

/// How many bytes at the end of `before` are signs of what follows. `outside` is the text before that.
fn leading_signs(before: &str, outside: &str) -> usize {
    let unspaced = before.trim_end_matches([' ', '\u{A0}', '\u{202F}']);
    let signed = if unspaced.ends_with(is_unit_sign) { unspaced } else { before };
    let rest = signed.trim_end_matches(|c| is_unit_sign(c) || "-+−–~≈<>≤≥#⌀∅.".contains(c));
    let rest = rest.strip_suffix("+/").unwrap_or(rest);
    // A hyphen joins a Hebrew prefix to a number, and a point ends an abbreviation. Neither is the number's.
    let follows_word = rest.is_empty() && outside.ends_with(char::is_alphanumeric);
    before.len() - rest.len() - if follows_word { joiner_length(before.chars().next()) } else { 0 }
}

/// How many bytes at the start of `after` are signs of what precedes. A `quote` that opened before it is none.
fn trailing_signs(after: &str, outside: &str, quote: Option<char>) -> usize {
    let unspaced = after.trim_start_matches([' ', '\u{A0}', '\u{202F}']);
    let signed = if unspaced.starts_with(is_unit_sign) { unspaced } else { after };
    let is_mark = |c| matches!(bidi_class(c), BidiClass::NSM) || "-+−⁺⁻*#\"'™®℃℉".contains(c);
    let rest = signed.trim_start_matches(|c| (is_unit_sign(c) || is_mark(c)) && Some(c) != quote);
    let precedes_word = rest.is_empty() && outside.starts_with(char::is_alphanumeric);
    after.len() - rest.len() - if precedes_word { joiner_length(after.chars().next_back()) } else { 0 }
}

/// The length in bytes of `c` if it joins two words, and otherwise 0.
fn joiner_length(c: Option<char>) -> usize {
    c.filter(|c| matches!(c, '-' | '–' | '.')).map_or(0, char::len_utf8)
}
