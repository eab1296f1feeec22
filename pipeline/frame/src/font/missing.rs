//! Collects the characters that no font has, and reports them.

use std::collections::BTreeMap;

use galley_model::{Diagnostic, ItemId, Text};
use icu_properties::props::Script;
use icu_properties::{CodePointMapData, PropertyNamesLong};

use super::{Font, FontLibrary, Shaper};

/// A diagnostic names at most this many characters.
const MAX_NAMED: usize = 5;

#[derive(Debug, Default)]
pub struct MissingGlyphs(BTreeMap<char, Missing>);

#[derive(Debug)]
struct Missing {
    /// The first item that has the character.
    item: Option<Text>,
    /// The family that has it, but only as a picture in color.
    color_font: Option<Text>,
}

impl MissingGlyphs {
    pub fn note(&mut self, character: char, item: Option<&Text>, fonts: &FontLibrary) {
        let new = || Missing { item: None, color_font: fonts.color_family_with(character).map(Text::from) };
        let known = self.0.entry(character).or_insert_with(new);
        known.item = known.item.take().or_else(|| item.cloned());
    }

    pub fn append(&mut self, later: Self) {
        for (character, Missing { item, color_font }) in later.0 {
            let known = self.0.entry(character).or_insert(Missing { item: None, color_font });
            known.item = known.item.take().or(item);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a character of `text` is among them, as it is or as a capital.
    pub fn has_any_of(&self, text: &str) -> bool {
        text.chars().flat_map(|c| c.to_uppercase().chain([c])).any(|c| self.0.contains_key(&c))
    }

    pub fn characters(&self) -> Vec<char> {
        self.0.keys().copied().collect()
    }

    pub fn forget(&mut self, characters: &[char]) {
        characters.iter().for_each(|character| drop(self.0.remove(character)));
    }

    /// Makes one warning for each remedy, because one font supplies all the characters of a script.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let mut groups: BTreeMap<String, Vec<(char, Option<&str>)>> = BTreeMap::new();
        for (character, Missing { item, color_font }) in &self.0 {
            let group = groups.entry(remedy(*character, color_font.as_deref())).or_default();
            group.push((*character, item.as_deref()));
        }
        groups.into_iter().map(|(remedy, found)| {
            let named = found.iter().take(MAX_NAMED).map(|(character, item)| {
                described(*character) + &item.map(|item| format!(" in item {item}")).unwrap_or_default()
            });
            let mut message = format!("no font has {}", named.collect::<Vec<_>>().join(", "));
            if found.len() > MAX_NAMED {
                message += &format!(" and {} more like them", found.len() - MAX_NAMED);
            }
            let mut warning =
                Diagnostic::warning("glyph-missing", message, format!("a box prints in its place; {remedy}"));
            warning.place.item = found.iter().find_map(|(_, item)| *item).map(ItemId::from);
            warning
        })
    }
}

/// Fails if no font has a character of `text`, which is `what` and so must not print with a box in it.
pub fn require_glyphs(text: &str, what: &str, shaper: &mut Shaper) -> Result<(), Diagnostic> {
    let mut first = None;
    shaper.shape(Font::default(), text, false, |glyph| {
        if glyph.id == 0 && glyph.advance != 0 && !glyph.character.is_control() {
            first = first.or(Some(glyph.character));
        }
    });
    first.map_or(Ok(()), |character| {
        let message = format!("no font has {}, which is in {what}", described(character));
        let remedy = remedy(character, shaper.library.color_family_with(character));
        Err(Diagnostic::error("required-glyph", message, remedy))
    })
}

fn described(character: char) -> String {
    format!("`{character}` (U+{:04X})", u32::from(character))
}

fn remedy(character: char, color_font: Option<&str>) -> String {
    if let Some(family) = color_font {
        return format!(
            "{family} has it only as a picture in color, which Galley cannot print from a font; put a font with \
             outlines in fonts/, such as the black-and-white Noto Emoji, or use a picture as a symbol"
        );
    }
    let font = match script_name(character) {
        "CJK" => "Noto Sans CJK (the Debian package fonts-noto-cjk)".into(),
        "Common" | "Inherited" | "Unknown" => "a font that has it, such as Noto Sans Symbols".into(),
        script => format!("Noto Sans {} (the Debian package fonts-noto-core)", script.replace('_', " ")),
    };
    format!("install {font}, or put it in fonts/")
}

fn script_name(character: char) -> &'static str {
    match CodePointMapData::<Script>::new().get(character) {
        Script::Han | Script::Hiragana | Script::Katakana | Script::Hangul => "CJK",
        _ if matches!(character, '\u{3000}'..='\u{30FF}' | '\u{FF00}'..='\u{FFEF}') => "CJK",
        script => PropertyNamesLong::<Script>::new().get(script).unwrap_or("Unknown"),
    }
}
