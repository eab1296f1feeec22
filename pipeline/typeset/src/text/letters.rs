//! Sets text in capitals, and spaces its letters.

use galley_frame::geometry::{Cp, scale};
use galley_locale::Capitals;
use galley_model::{Language, Text};
use galley_resolve::{RichText, Wrap};
use icu_properties::CodePointMapData;
use icu_properties::props::Script;

use super::ShapedGlyph;

/// Replaces the text of each span whose style asks for capitals. A SKU is never changed.
pub(super) fn set_capitals(rich: &mut RichText, language: &Language) {
    let (capitals, mut text, mut start) = (Capitals::new(&rich.text, language), Text::default(), 0);
    // A capital may take more bytes than its small letter, so the starts of the sources move as well.
    let mut sources = rich.sources.starts_mut().peekable();
    for span in &mut rich.spans {
        while start < span.end {
            while let Some(source) = sources.next_if(|source| **source as usize <= start) {
                *source = text.len() as u32;
            }
            let end = sources.peek().map_or(span.end, |next| span.end.min(**next as usize));
            if span.style.capitals && span.wrap != Wrap::Never {
                text.push_str(&capitals.of(start..end));
            } else {
                text.push_str(&rich.text[start..end]);
            }
            start = end;
        }
        span.end = text.len();
    }
    sources.for_each(|source| *source = text.len() as u32);
    rich.text = text;
}

/// Adds `spacing` to the right of each letter, with its accents. The glyphs have the font size `size`.
pub(super) fn space_letters(glyphs: &mut [ShapedGlyph], spacing: Cp, size: Cp) {
    let (thousandths, mut count) = (scale(spacing, 1000, size), 0);
    for cluster in glyphs.chunk_by_mut(|a, b| a.glyph.at == b.glyph.at) {
        if is_joined(cluster[0].glyph.character) || cluster.iter().all(|shaped| shaped.width == 0) {
            continue;
        }
        let rightmost = if cluster[0].level % 2 == 1 { 0 } else { cluster.len() - 1 };
        let shaped = &mut cluster[rightmost];
        shaped.glyph.advance = shaped.glyph.advance.saturating_add(thousandths as i16);
        shaped.width += scale(size * thousandths, count + 1, 1000) - scale(size * thousandths, count, 1000);
        count = (count + 1) % 1000;
    }
}

/// Whether the letters of its script are joined, by their strokes or by a line along their tops.
fn is_joined(character: char) -> bool {
    const JOINED: [Script; 13] = [
        Script::Adlam,
        Script::Arabic,
        Script::Bengali,
        Script::Devanagari,
        Script::Gurmukhi,
        Script::HanifiRohingya,
        Script::Mandaic,
        Script::Mongolian,
        Script::Nko,
        Script::PhagsPa,
        Script::SylotiNagri,
        Script::Syriac,
        Script::Tirhuta,
    ];
    // The stroke that lengthens an Arabic word belongs to no one script.
    character == '\u{640}' || JOINED.contains(&CodePointMapData::<Script>::new().get(character))
}
