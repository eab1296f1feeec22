//! The functions of queries that tidy the texts of a shop's export.

use rusqlite::Result;
use rusqlite::functions::{Aggregate, Context};

use crate::Value;

/// The longest character reference that is resolved, as in `&#x10FFFF;`.
const REFERENCE_BYTES: usize = 10;

/// Resolves the character references that a program writes when it escapes text for HTML. Any other `&` stays.
pub fn html_unescape(text: &str) -> String {
    let mut pieces = text.split('&');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end = piece.bytes().take(REFERENCE_BYTES).position(|byte| byte == b';');
        match end.and_then(|end| Some((character(&piece[..end])?, &piece[end + 1..]))) {
            Some((character, rest)) => plain.extend([character].into_iter().chain(rest.chars())),
            None => plain.extend(["&", piece]),
        }
    }
    plain
}

fn character(name: &str) -> Option<char> {
    let code = match (name, name.strip_prefix('#')) {
        ("amp", _) => 0x26,
        ("lt", _) => 0x3C,
        ("gt", _) => 0x3E,
        ("quot", _) => 0x22,
        ("apos", _) => 0x27,
        ("nbsp", _) => 0xA0,
        ("reg", _) => 0xAE,
        ("trade", _) => 0x2122,
        (_, number) => match number?.strip_prefix(['x', 'X']) {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => number?.parse().ok()?,
        },
    };
    char::from_u32(code).filter(|c| galley_model::xml::is_char(*c))
}

/// Gives the first text in a cell that is a list, as a repeated XML element is. Any other cell stays as it is.
pub fn first_entry(cell: String) -> Value {
    let list = serde_json::from_str::<Vec<serde_json::Value>>(&cell).unwrap_or_default();
    let mut texts = list.iter().filter_map(|entry| entry.get("value").unwrap_or(entry).as_str()).peekable();
    match texts.peek() {
        Some(_) => {
            texts.find(|text| !text.is_empty()).map_or(Value::Null, |text| Value::Text(text.to_owned()))
        }
        None => Value::Text(cell),
    }
}

/// Removes from the end of a name the words that a JSON list has, in any order and case, with the punctuation and a word
/// such as `size` before each.
pub fn without_endings(name: &str, list: &str) -> String {
    const LABELS: [&str; 10] =
        ["size", "sz.", "gr.", "größe", "taille", "talla", "maat", "colour", "color", "farbe"];
    fn without<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
        let name = name.trim_end_matches(')');
        let (rest, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        let is_ending = !ending.is_empty() && end.to_lowercase() == ending.to_lowercase();
        let stem = rest.trim_end_matches([' ', ',', ';', ':', '/', '|', '-', '–', '—', '(']);
        (is_ending && stem.len() < rest.len()).then_some(stem)
    }
    let entries = serde_json::from_str::<Vec<serde_json::Value>>(list).unwrap_or_default();
    let mut endings =
        Vec::from_iter(entries.iter().map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned)));
    let mut stem = name;
    while let Some((at, rest)) =
        endings.iter().enumerate().find_map(|(at, it)| Some((at, without(stem, it)?)))
    {
        endings.remove(at);
        stem = LABELS.iter().find_map(|label| without(rest, label)).unwrap_or(rest);
    }
    stem.to_owned()
}

/// Gives the words of a group's first text that all its other texts have too.
pub struct CommonWords;

impl Aggregate<Option<Vec<String>>, Option<String>> for CommonWords {
    fn init(&self, _: &mut Context) -> Result<Option<Vec<String>>> {
        Ok(None)
    }

    fn step(&self, call: &mut Context, kept: &mut Option<Vec<String>>) -> Result<()> {
        let value = Value::from_sqlite(call.get_raw(0))?;
        if value != Value::Null {
            let text = value.text();
            let words = std::collections::BTreeSet::from_iter(text.split_whitespace().map(bare));
            let kept = kept.get_or_insert_with(|| text.split_whitespace().map(str::to_owned).collect());
            kept.retain(|word| words.contains(bare(word)));
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context, kept: Option<Option<Vec<String>>>) -> Result<Option<String>> {
        let text = kept.flatten().unwrap_or_default().join(" ");
        let text = text.trim_matches([' ', ',', ';', ':', '/', '|', '-', '–', '—']);
        Ok(Some(text.to_owned()).filter(|text| !text.is_empty()))
    }
}

fn bare(word: &str) -> &str {
    word.trim_end_matches([',', ';', ':'])
}
