//! Gives each glyph its code in the file.

use std::collections::BTreeMap;

use galley_frame::font::{Face, FaceId};
use galley_frame::{Frame, FrameItem, RunGlyph, TextRun};
use galley_model::Text;
use serde::{Deserialize, Serialize};

use crate::embed::Fonts;

/// The glyphs used so far. Pages are painted before the last glyph is known, so a glyph's place in the embedded
/// font is the order in which it was first used.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Glyphs {
    faces: BTreeMap<FaceId, UsedGlyphs>,
    /// The number that the first face gets.
    first_number: u16,
}

#[derive(Clone, Serialize, Deserialize)]
struct UsedGlyphs {
    /// The number of faces that were used before this one. Unlike its id, it does not depend on the installed fonts.
    number: u16,
    /// Each glyph, with the text that it is copied as. The first is the box for a missing character.
    order: Vec<(u16, Text)>,
    /// For each glyph of the face: its place in `order` or else zero, and the character that it was first used for.
    places: Vec<(u16, Option<char>)>,
    /// For a CID-keyed font, which keeps its own codes in a subset: each code that differs from its glyph.
    cids: Option<BTreeMap<u16, u16>>,
}

/// The name of a face in the content streams is this, followed by its `font_number`.
pub const FONT_PREFIX: &str = "G";

impl UsedGlyphs {
    fn new(number: u16, face: Option<&Face>) -> Self {
        let cids =
            face.and_then(|it| printpdf::cff_charset_gid_to_cid_map((*it.bytes).as_ref(), it.index as usize));
        let cids = cids.map(|all| all.into_iter().filter(|(glyph, cid)| glyph != cid).collect());
        let places = vec![(0, Some(char::REPLACEMENT_CHARACTER))];
        Self { number, order: vec![(0, char::REPLACEMENT_CHARACTER.to_string().into())], places, cids }
    }

    fn add(&mut self, run: &TextRun) {
        for glyph in &run.glyphs {
            if !self.has(glyph.id) {
                let at = usize::from(glyph.id);
                self.places.resize(self.places.len().max(at + 1), (0, None));
                self.places[at] = (self.order.len() as u16, glyph.character);
                let text = glyph.character.map(String::from).or(run.text.as_deref().map(String::from));
                // A part of a cluster has no text of its own, but every glyph needs some.
                let text = text.filter(|text| !text.is_empty()).map_or("\u{200B}".into(), Text::from);
                self.order.push((glyph.id, text));
            }
        }
    }

    fn has(&self, glyph: u16) -> bool {
        glyph == 0 || self.place(glyph).0 != 0
    }

    fn place(&self, glyph: u16) -> (u16, Option<char>) {
        self.places.get(usize::from(glyph)).copied().unwrap_or_default()
    }

    fn text(&self, glyph: u16) -> &str {
        &self.order[usize::from(self.place(glyph).0)].1
    }
}

impl Glyphs {
    /// Starts a further set of fonts, for a file that has those of `earlier` already.
    pub fn following(earlier: &Self) -> Self {
        Self { faces: BTreeMap::new(), first_number: earlier.first_number + earlier.faces.len() as u16 }
    }

    /// Gives a code to each glyph of `frame` that has none.
    pub fn add(&mut self, frame: &Frame, fonts: &dyn Fonts) {
        frame.walk(&mut |_, item| {
            if let FrameItem::Text(run) = item {
                let number = self.first_number + self.faces.len() as u16;
                self.faces
                    .entry(run.face)
                    .or_insert_with(|| UsedGlyphs::new(number, fonts.face(run.face)))
                    .add(run);
            }
        });
    }

    /// Whether every glyph of `frame` has a code already.
    pub fn has_all(&self, frame: &Frame) -> bool {
        let mut has_all = true;
        frame.walk(&mut |_, item| {
            if let FrameItem::Text(run) = item {
                let has_run = |used: &UsedGlyphs| run.glyphs.iter().all(|glyph| used.has(glyph.id));
                has_all &= self.faces.get(&run.face).is_some_and(has_run);
            }
        });
        has_all
    }

    /// The number of a face in the content streams.
    pub fn font_number(&self, face: FaceId) -> u16 {
        self.faces.get(&face).map_or(0, |used| used.number)
    }

    /// Gives the function from a glyph of `face` to its code in the content streams.
    pub(super) fn codes(&self, face: FaceId) -> impl Fn(u16) -> u16 {
        let used = self.faces.get(&face);
        move |glyph| match used {
            Some(UsedGlyphs { cids: Some(cids), .. }) => cids.get(&glyph).copied().unwrap_or(glyph),
            _ => used.map_or(0, |used| used.place(glyph).0),
        }
    }

    /// The run's text, if its glyphs would be copied as something else.
    pub(super) fn actual_text(&self, run: &TextRun) -> Option<String> {
        let used = self.faces.get(&run.face)?;
        match &run.text {
            Some(text) => (used.text(run.glyphs.first()?.id) != &**text).then(|| text.to_string()),
            None => {
                let differs = |glyph: &RunGlyph| {
                    used.place(glyph.id).1 != glyph.character
                        && !glyph.character.is_some_and(char::is_whitespace)
                };
                run.glyphs
                    .iter()
                    .any(differs)
                    .then(|| run.glyphs.iter().filter_map(|it| it.character).collect())
            }
        }
    }

    /// Each face that is used, with its glyphs in the order of their codes and the text that each is copied as.
    pub fn faces(&self) -> impl Iterator<Item = (FaceId, &[(u16, Text)])> {
        self.faces.iter().map(|(face, used)| (*face, &used.order[..]))
    }
}
