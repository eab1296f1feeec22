//! Embeds a subset of each font that the pages use.
//!
//! allsorts cuts each face down to the glyphs that are used. printpdf then writes the font program in the form that
//! suits its outlines, the descriptor, the widths, and the map from glyphs to text.

use std::collections::BTreeMap;
use std::io::{self, Write};

use allsorts::binary::read::ReadScope;
use allsorts::font_data::FontData;
use allsorts::subset::{CmapTarget, SubsetProfile};
use galley_frame::font::{Face, FaceId, FontLibrary};
use galley_frame::zlib::deflate;
use galley_model::{Fingerprint, Text};
use lopdf::Dictionary;
use printpdf::{
    Codepoint, FontId, Mm, Op, ParsedFont, PdfDocument, PdfFont, PdfFontHandle, PdfPage, Pt, TextItem,
};

use crate::file::{Copier, PdfWriter};
use crate::paint::{FONT_PREFIX, Glyphs};

/// The faces that text runs name: those of the typesetter, or those that are stored with approved pages.
pub trait Fonts: Sync {
    fn face(&self, id: FaceId) -> Option<&Face>;

    /// A name that tells the face from the others, on any machine.
    fn name(&self, id: FaceId) -> String;
}

impl Fonts for FontLibrary {
    fn face(&self, id: FaceId) -> Option<&Face> {
        self.face(id)
    }

    fn name(&self, id: FaceId) -> String {
        self.name(id)
    }
}

/// Writes the fonts, and returns the `Font` dictionary of the pages' resources.
pub fn write_fonts(
    glyphs: &Glyphs,
    library: &dyn Fonts,
    file: &mut PdfWriter<impl Write>,
) -> io::Result<Dictionary> {
    // printpdf embeds the glyphs that a document's pages show, so one page shows them all.
    let (mut document, mut specimen) = (PdfDocument::new(""), Vec::new());
    for (face, used) in glyphs.faces() {
        let (id, font) = (FontId(key(glyphs, face)), subset_of(library, face, used)?);
        document.resources.fonts.map.insert(id.clone(), PdfFont::new(font));
        specimen.extend(show_glyphs(id, used));
    }
    document.pages.push(PdfPage::new(Mm(1.0), Mm(1.0), specimen));
    let mut objects = document.to_lopdf_document(&super::OPTIONS, &mut Vec::new());
    for stream in objects.objects.values_mut().flat_map(|object| object.as_stream_mut()) {
        stream.set_content(deflate(&stream.content));
        stream.dict.set("Filter", "FlateDecode");
    }
    let fonts = font_resources(&objects).ok_or_else(|| io::Error::other("the fonts cannot be embedded"))?;
    Copier::new(&objects).copy_dictionary(fonts, file)
}

/// The name of each subset that `write_fonts` would embed, by its key in the content streams.
pub fn subset_names(glyphs: &Glyphs, library: &dyn Fonts) -> io::Result<BTreeMap<String, String>> {
    let name =
        |(face, used)| Ok((key(glyphs, face), subset_of(library, face, used)?.font_name.unwrap_or_default()));
    glyphs.faces().map(name).collect()
}

fn key(glyphs: &Glyphs, face: FaceId) -> String {
    format!("{FONT_PREFIX}{}", glyphs.font_number(face))
}

fn subset_of(library: &dyn Fonts, id: FaceId, used: &[(u16, Text)]) -> io::Result<ParsedFont> {
    let name = library.name(id);
    let font =
        library.face(id).ok_or_else(|| "its file is gone".into()).and_then(|face| subset(face, used, &name));
    font.map_err(|why| io::Error::other(format!("the font {name} cannot be embedded: {why}")))
}

fn font_resources(document: &lopdf::Document) -> Option<&Dictionary> {
    let page = document.get_dictionary(document.page_iter().next()?).ok()?;
    document.get_dict_in_dict(document.get_dict_in_dict(page, b"Resources").ok()?, b"Font").ok()
}

/// Makes a font of the `used` glyphs alone, numbered in that order.
fn subset(face: &Face, used: &[(u16, Text)], name: &str) -> Result<ParsedFont, String> {
    let glyphs: Vec<u16> = used.iter().map(|(glyph, _)| *glyph).collect();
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

/// The operations that show each glyph of a subset once, with the text that it is copied as.
fn show_glyphs(font: FontId, used: &[(u16, Text)]) -> [Op; 4] {
    let glyphs =
        (0..=u16::MAX).zip(used).map(|(glyph, (_, text))| Codepoint::with_cid(glyph, 0.0, text.to_string()));
    [
        Op::StartTextSection,
        Op::SetFont { font: PdfFontHandle::External(font), size: Pt(1.0) },
        Op::ShowText { items: vec![TextItem::GlyphIds(glyphs.collect())] },
        Op::EndTextSection,
    ]
}
