//! Turns characters into glyphs.
//!
//! Without ligatures, a glyph of most scripts depends only on its character and the next. Those are shaped
//! once for each pair, and the rest of the time looked up. Other text goes through the shaper whole.

use galley_model::Language;
use harfrust::{Buffer, Direction, Feature, Script, ShapeOptions, ShapePlan, ShaperFont, Tag};
use icu_properties::CodePointMapData;
use icu_properties::props::Script as UnicodeScript;
use rustc_hash::FxHashMap;

use super::{FaceId, Font, FontLibrary};

/// A glyph as the shaper gives it. Its lengths are in thousandths of an em.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Glyph {
    pub face: FaceId,
    pub id: u16,
    /// The first character of its cluster.
    pub character: char,
    /// The byte offset of that character in the text.
    pub at: u32,
    /// The distance to the next glyph, with kerning.
    pub advance: i16,
    /// Its width without kerning.
    pub own_width: i16,
    /// How far it is moved to the right, as a combining mark is.
    pub dx: i16,
    /// How far it is moved up.
    pub dy: i16,
    /// The number of bytes of text that it stands for, which may be 0. It is `None` if it stands for just `character`.
    pub text_length: Option<u8>,
}

pub struct Shaper<'a> {
    pub(super) library: &'a FontLibrary,
    language: Option<harfrust::Language>,
    /// The glyph of a character before another.
    pairs: FxHashMap<(Font, char, char), Glyph>,
    /// A faster form of `pairs` for ASCII, at the number of each font.
    ascii: Vec<AsciiPairs>,
    faces: FxHashMap<(Font, char), FaceId>,
    plans: FxHashMap<(FaceId, Option<Script>, bool, bool), ShapePlan>,
    buffer: Buffer,
}

/// The glyphs of the ASCII characters in one font. The tables are small, so that they stay in the processor's cache.
#[derive(Default)]
struct AsciiPairs {
    /// The glyph of each character, without an advance.
    glyphs: Vec<Option<Glyph>>,
    /// The advance of each character before each other. It is `UNKNOWN` until the pair has been met.
    advances: Vec<i16>,
}

impl AsciiPairs {
    const UNKNOWN: i16 = i16::MIN;

    #[inline]
    fn slot(first: u8, second: u8) -> Option<usize> {
        (first | second).is_ascii().then(|| usize::from(first) << 7 | usize::from(second))
    }

    /// The glyph of the character at byte `at`, if it and the next are a pair that has been met.
    #[inline]
    fn get(&self, text: &[u8], at: usize) -> Option<Glyph> {
        let first = *text.get(at)?;
        let advance = *self.advances.get(Self::slot(first, text.get(at + 1).copied().unwrap_or(0))?)?;
        let glyph = self.glyphs.get(usize::from(first))?.as_ref().filter(|_| advance != Self::UNKNOWN)?;
        Some(Glyph { at: at as u32, advance, ..*glyph })
    }

    /// Keeps a pair, unless its second character changes more of the first than its advance.
    fn insert(&mut self, first: u8, second: u8, glyph: Glyph) {
        let Some(slot) = Self::slot(first, second) else { return };
        self.glyphs.resize(1 << 7, None);
        self.advances.resize(1 << 14, Self::UNKNOWN);
        let plain = Glyph { advance: 0, ..glyph };
        if *self.glyphs[usize::from(first)].get_or_insert(plain) == plain {
            self.advances[slot] = glyph.advance;
        }
    }
}

/// The second character of a pair at the end of a text.
const END_OF_TEXT: char = '\0';

impl<'a> Shaper<'a> {
    pub fn new(library: &'a FontLibrary, language: &Language) -> Self {
        let (pairs, ascii, faces, plans) = Default::default();
        let language = harfrust::Language::new(language.as_str());
        Self { library, language, pairs, ascii, faces, plans, buffer: Buffer::new() }
    }

    /// Gives the glyphs in the order of the text, whichever way it runs.
    pub fn shape(&mut self, font: Font, text: &str, right_to_left: bool, mut take: impl FnMut(Glyph)) {
        if right_to_left || !(text.is_ascii() || text.chars().all(is_simple)) {
            return self.shape_whole(font, text, right_to_left, &mut take);
        }
        let number = usize::from(font.family) << 2 | usize::from(font.bold) << 1 | usize::from(font.italic);
        if self.ascii.len() <= number {
            self.ascii.resize_with(number + 1, AsciiPairs::default);
        }
        let mut at = 0;
        while at < text.len() {
            let known = &self.ascii[number];
            while let Some(glyph) = known.get(text.as_bytes(), at) {
                take(glyph);
                at += 1;
            }
            if at < text.len() {
                let (glyph, bytes) = self.first_glyph(font, number, &text[at..]);
                take(Glyph { at: at as u32, ..glyph });
                at += bytes;
            }
        }
    }

    /// Gives the glyph of the first character of `text`, and that character's length in bytes.
    #[cold]
    fn first_glyph(&mut self, font: Font, number: usize, text: &str) -> (Glyph, usize) {
        let mut characters = text.chars();
        let character = characters.next().unwrap_or(END_OF_TEXT);
        // Ideographs are not kerned, and their pairs would be too many to keep.
        let next = characters.next().filter(|next| character.max(*next) < '\u{3400}').unwrap_or(END_OF_TEXT);
        let glyph = match self.pairs.get(&(font, character, next)) {
            Some(glyph) => *glyph,
            None => self.shape_pair(font, character, next),
        };
        if let [first, rest @ ..] = text.as_bytes() {
            self.ascii[number].insert(*first, rest.first().copied().unwrap_or(0), glyph);
        }
        (glyph, character.len_utf8())
    }

    #[cold]
    fn shape_pair(&mut self, font: Font, character: char, next: char) -> Glyph {
        let face = self.face_for(font, character);
        let shown = if character == '\n' { '\u{200B}' } else { character };
        let mut glyphs = Vec::new();
        if !next.is_control() && self.face_for(font, next) == face {
            self.shape_run(face, &String::from_iter([shown, next]), false, true, &mut |g| glyphs.push(g));
        }
        if glyphs.len() != 2 {
            glyphs.clear();
            self.shape_run(face, shown.encode_utf8(&mut [0; 4]), false, true, &mut |g| glyphs.push(g));
            glyphs.truncate(1);
        }
        let first = glyphs.first().copied().unwrap_or_default();
        // An old `kern` table moves the second glyph by half the amount.
        let advance = first.advance.saturating_add(glyphs.get(1).map_or(0, |second| second.dx));
        let glyph = Glyph { advance, character, text_length: None, ..first };
        self.pairs.insert((font, character, next), glyph);
        glyph
    }

    fn face_for(&mut self, font: Font, character: char) -> FaceId {
        *self.faces.entry((font, character)).or_insert_with(|| self.library.face_for(font, character))
    }

    /// Cuts the text into runs of one face and one script, and shapes each.
    fn shape_whole(&mut self, font: Font, text: &str, right_to_left: bool, take: &mut dyn FnMut(Glyph)) {
        let mut runs: Vec<(usize, FaceId, Option<UnicodeScript>)> = Vec::new();
        for (at, character) in text.char_indices() {
            let script = CodePointMapData::<UnicodeScript>::new().get(character);
            let follows_base = |face: FaceId| {
                script == UnicodeScript::Inherited
                    && (is_invisible(character)
                        || self.library.face(face).is_some_and(|face| face.has(character)))
            };
            if runs.last().is_some_and(|(_, face, _)| follows_base(*face)) {
                continue;
            }
            let face = self.face_for(font, character);
            let script =
                Some(script).filter(|s| ![UnicodeScript::Common, UnicodeScript::Inherited].contains(s));
            match runs.last_mut() {
                Some(run) if run.1 == face && (run.2 == script || run.2.xor(script).is_some()) => {
                    run.2 = run.2.or(script);
                }
                _ => runs.push((at, face, script)),
            }
        }
        for (position, &(start, face, _)) in runs.iter().enumerate() {
            let run = &text[start..runs.get(position + 1).map_or(text.len(), |next| next.0)];
            let is_simple = run.chars().all(is_simple);
            let mut take = |glyph: Glyph| take(Glyph { at: glyph.at + start as u32, ..glyph });
            self.shape_run(face, run, right_to_left, is_simple, &mut take);
        }
    }

    fn shape_run(&mut self, id: FaceId, text: &str, rtl: bool, is_simple: bool, take: &mut dyn FnMut(Glyph)) {
        let Some(face) = self.library.face(id) else { return };
        let direction = if rtl { Direction::RightToLeft } else { Direction::LeftToRight };
        let buffer = &mut self.buffer;
        buffer.reset();
        buffer.push_str(text);
        buffer.set_direction(direction);
        buffer.set_language(self.language.clone());
        buffer.guess_segment_properties();
        let no_ligatures = [b"liga", b"clig", b"calt"].map(|tag| Feature::new(Tag::new(tag), 0, ..));
        let features: &[Feature] = if is_simple { &no_ligatures } else { &[] };
        let plan = self.plans.entry((id, buffer.script(), rtl, is_simple)).or_insert_with(|| {
            ShapePlan::new(&face.font, direction, buffer.script(), self.language.as_ref(), features)
        });
        let font = ShaperFont::new(&face.font);
        if harfrust::shape(&font, buffer, ShapeOptions::new().plan(Some(plan)).features(features)).is_err() {
            return;
        }
        if rtl {
            buffer.reverse();
        }
        let short = |units| face.thousandths(units).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        let shaped: Vec<_> = buffer.glyph_infos().iter().zip(buffer.glyph_positions()).collect();
        let mut clusters = shaped.chunk_by(|a, b| a.0.cluster == b.0.cluster).peekable();
        while let Some(cluster) = clusters.next() {
            let at = cluster[0].0.cluster;
            let end = clusters.peek().map_or(text.len(), |next| next[0].0.cluster as usize);
            let source = text.get(at as usize..end).unwrap_or_default();
            let character = source.chars().next().unwrap_or(' ');
            // A bracket is drawn with its opposite's glyph in text that runs from the right.
            let is_plain = cluster.len() == 1
                && source.len() == character.len_utf8()
                && !(rtl && "()[]{}<>«»".contains(character));
            let base = cluster.iter().position(|(_, position)| position.x_advance != 0).unwrap_or(0);
            for (index, (info, position)) in cluster.iter().enumerate() {
                let bytes = if index == base { source.floor_char_boundary(255) as u8 } else { 0 };
                take(Glyph {
                    face: id,
                    id: info.glyph_id as u16,
                    character,
                    at,
                    advance: if character == '\n' { 0 } else { short(position.x_advance) },
                    own_width: short(font.glyph_h_advance(info.glyph_id.into())),
                    dx: short(position.x_offset),
                    dy: short(position.y_offset),
                    text_length: (!is_plain).then_some(bytes),
                });
            }
        }
    }
}

/// Whether it is a space or a control character, which the shaper can make in any face.
#[inline]
pub fn is_invisible(character: char) -> bool {
    character.is_whitespace()
        || matches!(character, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}'
            | '\u{2060}'..='\u{206F}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}')
}

/// Whether it can be shaped by pairs. That holds for Latin, Greek, Cyrillic, symbols, kana, ideographs and Hangul
/// syllables, but not for combining marks.
#[inline]
fn is_simple(character: char) -> bool {
    matches!(u32::from(character), ..0x300 | 0x370..0x483 | 0x48A..0x530 | 0x1E00..=0x200B | 0x2010..0x2028
        | 0x202F..=0x2060 | 0x2070..0x20D0 | 0x2100..0x2C00 | 0x3000..0x302A | 0x3030..0x3099 | 0x309B..0xA000
        | 0xAC00..0xD7A4 | 0xFF00..0xFFF0)
}
