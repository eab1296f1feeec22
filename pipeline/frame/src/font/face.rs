//! One face of a font file, with the widths of its glyphs.

use std::sync::Arc;

use allsorts::binary::read::ReadScope;
use allsorts::font_data::FontData;
use allsorts::tables::Fixed;
use harfrust::Tag;
use skrifa::raw::TableProvider;
use skrifa::raw::tables::glyf::Glyph;
use skrifa::{FontRef, MetadataProvider};

use crate::geometry::scale;

pub type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

pub struct Face {
    pub bytes: Bytes,
    /// The face's position in its file, which may be a collection.
    pub index: u32,
    pub font: harfrust::Font,
    /// Whether it has pictures in color, as a font of emoji does.
    pub(super) has_colors: bool,
}

impl Face {
    /// Reads a face. A variable font is fixed at `weight`, since only a static one can be embedded.
    pub fn new(bytes: Bytes, index: u32, weight: u16) -> Option<Self> {
        let font = harfrust::Font::new(bytes.clone(), index)?;
        let has_colors = FontRef::from_index((*bytes).as_ref(), index).is_ok_and(|font| has_colors(&font));
        if font.axes().is_empty() {
            return Some(Self { bytes, index, font, has_colors });
        }
        let coordinates = font.axes().iter().map(|axis| {
            let wanted = if axis.tag() == Tag::new(b"wght") { weight.into() } else { axis.default_value() };
            Fixed::from(wanted.max(axis.min_value()).min(axis.max_value()))
        });
        let file = ReadScope::new((*bytes).as_ref()).read::<FontData>().ok()?;
        let tables = file.table_provider(index as usize).ok()?;
        let (instance, _) = allsorts::variations::instance(&tables, &coordinates.collect::<Vec<_>>()).ok()?;
        let bytes: Bytes = Arc::new(instance);
        Some(Self { font: harfrust::Font::new(bytes.clone(), 0)?, bytes, index: 0, has_colors })
    }

    pub fn has(&self, character: char) -> bool {
        if self.has_colors {
            return has_outline((*self.bytes).as_ref(), self.index, character);
        }
        self.font.charmap().map_unicode(character).is_some_and(|glyph| glyph.to_u32() != 0)
    }

    /// A glyph's own width, in thousandths of an em.
    pub fn advance(&self, glyph: u16) -> i32 {
        self.thousandths(harfrust::ShaperFont::new(&self.font).glyph_h_advance(glyph.into()))
    }

    /// Converts font units to thousandths of an em. It cuts the fraction off, as the widths of an embedded font do.
    pub fn thousandths(&self, units: i32) -> i32 {
        scale(units, 1000, self.font.units_per_em().into())
    }
}

pub fn has_colors(font: &FontRef) -> bool {
    has_any_table(font, &[b"CBDT", b"COLR", b"sbix", b"SVG "])
}

pub fn has_any_table(font: &FontRef, tags: &[&[u8; 4]]) -> bool {
    tags.iter().any(|tag| font.table_data(skrifa::Tag::new(tag)).is_some())
}

/// Whether a font file has an outline for `character`. Only outlines can be embedded.
pub fn has_outline(data: &[u8], index: u32, character: char) -> bool {
    let Ok(font) = FontRef::from_index(data, index) else { return false };
    let Some(glyph) = font.charmap().map(character) else { return false };
    if !has_colors(&font) {
        return has_any_table(&font, &[b"glyf", b"CFF "]);
    }
    // The glyph of a picture is empty, or has just the points that mark its corners.
    let outline = font.loca(None).ok().zip(font.glyf().ok());
    match outline.and_then(|(places, outlines)| places.get_glyf(glyph, &outlines).ok()?) {
        Some(Glyph::Simple(simple)) => simple.num_points() > 2 * simple.end_pts_of_contours().len(),
        Some(Glyph::Composite(_)) => true,
        None => false,
    }
}
