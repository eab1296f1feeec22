//! Gives each glyph its code in the file, and embeds the glyphs that are used.

use std::collections::BTreeMap;
use std::io::{self, Write};

use allsorts::binary::read::ReadScope;
use allsorts::font_data::FontData;
use allsorts::subset::{CmapTarget, SubsetProfile};
use galley_model::{Fingerprint, Text};
use lopdf::{Dictionary, Object};
use printpdf::{
    Codepoint, FontId, Mm, Op, ParsedFont, PdfDocument, PdfFont, PdfFontHandle, PdfPage, Pt, TextItem,
};
use serde::{Deserialize, Serialize};

use super::file::File;
use crate::font::{Face, FaceId, Library};
use crate::ink::{Ink, Mark, Run};

/// The glyphs used so far. Pages are encoded before the last glyph is known, so a glyph's place in the embedded
/// font is the order in which it was first used.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Glyphs(BTreeMap<FaceId, Used>);

#[derive(Clone, Serialize, Deserialize)]
struct Used {
    /// Each glyph, with the text that it is copied as. The first is the box for a missing character.
    order: Vec<(u16, Text)>,
    /// For each glyph of the face: its place in `order` or else zero, and the character that it was first used for.
    places: Vec<(u16, Option<char>)>,
    /// A CID-keyed font keeps its own codes in a subset.
    cids: Option<BTreeMap<u16, u16>>,
}

/// With its number, it makes the name of a face in the content streams.
pub const FONT_PREFIX: &str = "G";

impl Used {
    fn new(face: Option<&Face>) -> Self {
        let cids =
            face.and_then(|it| printpdf::cff_charset_gid_to_cid_map((*it.bytes).as_ref(), it.index as usize));
        let cids = cids.map(|all| all.into_iter().filter(|(glyph, cid)| glyph != cid).collect());
        let places = vec![(0, Some(char::REPLACEMENT_CHARACTER))];
        Self { order: vec![(0, char::REPLACEMENT_CHARACTER.to_string().into())], places, cids }
    }

    fn place(&self, glyph: u16) -> (u16, Option<char>) {
        self.places.get(usize::from(glyph)).copied().unwrap_or_default()
    }

    fn text(&self, glyph: u16) -> &str {
        &self.order[usize::from(self.place(glyph).0)].1
    }
}

impl Glyphs {
    pub fn learn(&mut self, ink: &Ink, library: &Library) {
        for (_, _, mark) in &ink.0 {
            let Mark::Run(run) = mark else { continue };
            let used = self.0.entry(run.face).or_insert_with(|| Used::new(library.face(run.face)));
            for letter in &run.letters {
                if letter.glyph != 0 && used.place(letter.glyph).0 == 0 {
                    let glyph = usize::from(letter.glyph);
                    used.places.resize(used.places.len().max(glyph + 1), (0, None));
                    used.places[glyph] = (used.order.len() as u16, letter.reads);
                    let text = letter.reads.map(String::from).or(run.reads.as_deref().map(String::from));
                    // A part of a cluster has no text of its own, but every glyph needs some.
                    used.order.push((
                        letter.glyph,
                        text.filter(|it| !it.is_empty()).map_or("\u{200B}".into(), Text::from),
                    ));
                }
            }
        }
    }

    pub(super) fn coder(&self, face: FaceId) -> impl Fn(u16) -> u16 {
        let used = self.0.get(&face);
        move |glyph| match used {
            Some(Used { cids: Some(cids), .. }) => cids.get(&glyph).copied().unwrap_or(glyph),
            _ => used.map_or(0, |used| used.place(glyph).0),
        }
    }

    /// The run's text, if its glyphs would be copied as something else.
    pub(super) fn actual_text(&self, run: &Run) -> Option<String> {
        let used = self.0.get(&run.face)?;
        match &run.reads {
            Some(text) => (used.text(run.letters.first()?.glyph) != &**text).then(|| text.to_string()),
            None => {
                let differs = |letter: &crate::ink::Letter| {
                    used.place(letter.glyph).1 != letter.reads
                        && !letter.reads.is_some_and(char::is_whitespace)
                };
                run.letters
                    .iter()
                    .any(differs)
                    .then(|| run.letters.iter().filter_map(|it| it.reads).collect())
            }
        }
    }

    /// Writes the fonts, and gives them by their names in the content streams.
    pub(super) fn embed(&self, library: &Library, file: &mut File<impl Write>) -> io::Result<Dictionary> {
        let mut fonts = Dictionary::new();
        for (id, used) in &self.0 {
            let name = library.name(*id);
            let failed = |why: String| io::Error::other(format!("the font {name} cannot be embedded: {why}"));
            let face = library.face(*id).ok_or_else(|| failed("its file is gone".into()))?;
            let document = showing(subset(face, used, &name).map_err(failed)?, used);
            let is_font =
                |object: &&Object| object.as_dict().and_then(|it| it.get(b"DescendantFonts")).is_ok();
            let font =
                document.objects.values().find(is_font).ok_or_else(|| failed("it has no glyphs".into()))?;
            let font = file.import(font.clone(), &document)?;
            fonts.set(format!("{FONT_PREFIX}{}", id.0), file.add(&font)?);
        }
        Ok(fonts)
    }
}

fn subset(face: &Face, used: &Used, name: &str) -> Result<ParsedFont, String> {
    let glyphs: Vec<u16> = used.order.iter().map(|(glyph, _)| *glyph).collect();
    let file =
        ReadScope::new((*face.bytes).as_ref()).read::<FontData>().map_err(|error| error.to_string())?;
    let tables = file.table_provider(face.index as usize).map_err(|error| error.to_string())?;
    let bytes = allsorts::subset::subset(&tables, &glyphs, &SubsetProfile::Pdf, CmapTarget::Unicode);
    let bytes = bytes.map_err(|error| error.to_string())?;
    let mut font = ParsedFont::from_bytes(&bytes, 0, &mut Vec::new()).ok_or("its subset cannot be read")?;
    // A subset's name starts with six capitals that tell it from other subsets of the font.
    let tag = Fingerprint::of_bytes(&bytes)
        .0
        .to_le_bytes()
        .into_iter()
        .take(6)
        .map(|byte| char::from(b'A' + byte % 26));
    font.font_name = Some(format!("{}+{name}", tag.collect::<String>()));
    Ok(font)
}

/// A document that shows each glyph once, so that printpdf writes its width and its text.
fn showing(font: ParsedFont, used: &Used) -> lopdf::Document {
    let id = FontId("Subset".into());
    let glyphs = (0..=u16::MAX)
        .zip(&used.order)
        .map(|(glyph, (_, text))| Codepoint::with_cid(glyph, 0.0, text.to_string()));
    let ops = vec![
        Op::StartTextSection,
        Op::SetFont { font: PdfFontHandle::External(id.clone()), size: Pt(1.0) },
        Op::ShowText { items: vec![TextItem::GlyphIds(glyphs.collect())] },
        Op::EndTextSection,
    ];
    let mut document = PdfDocument::new("");
    document.resources.fonts.map.insert(id, PdfFont::new(font));
    document.pages.push(PdfPage::new(Mm(1.0), Mm(1.0), ops));
    document.to_lopdf_document(&super::content::options(), &mut Vec::new())
}
