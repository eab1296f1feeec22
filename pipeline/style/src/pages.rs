//! Reads `[pages.NAME]`: the columns, margins and background of a kind of page, and what stands in its margins.

use galley_frame::geometry::{Cp, cp};
use galley_model::settings::PageSettings;
use galley_model::{InvalidValue, Text};
use toml::de::DeValue;

use super::colors::ColorValue;
use super::value::{self, Names, Read, Size, entries, expected};

/// What the style says of one page template. Each starts as a copy of the one named `default`.
#[derive(Clone, Debug, Default)]
pub struct PageRules {
    pub name: Text,
    pub columns: u8,
    pub column_gap: Cp,
    /// The top, bottom, inner and outer margins.
    pub margins: [Cp; 4],
    pub background: Option<ColorValue>,
    /// The file of a picture that covers the paper, under everything else.
    pub picture: Option<Text>,
    pub accent: Option<ColorValue>,
    pub head: MarginBand,
    pub foot: MarginBand,
    pub has_tabs: bool,
}

/// The margin above or below the text.
#[derive(Clone, Debug, Default)]
pub struct MarginBand {
    pub inner: Slot,
    pub center: Slot,
    pub outer: Slot,
    pub background: Option<ColorValue>,
}

/// What stands at one place in a margin, in reading order.
pub type Slot = Vec<Piece>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Folio,
    /// The title of the book.
    Title,
    /// The title of the outermost section.
    Chapter,
    /// The title of the innermost section.
    Section,
    /// The names of the page's first and last listings.
    Entries,
    /// The edition's price note.
    Note,
    Logo,
    Text(Text),
}

impl PageRules {
    pub const DEFAULT: &str = "default";
    pub const KEYS: &[&str] =
        &["columns", "column_gap", "margin", "background", "picture", "accent", "head", "foot", "thumb_tabs"];

    /// Reads one of `KEYS`. `em` is the book's font size.
    pub fn set(&mut self, key: &str, value: &DeValue, em: Cp, names: &mut Names) -> Read<()> {
        let mut length = |value: &DeValue| value::size(value, names).map(|size: Size| size.of(em, em));
        match key {
            "columns" => self.columns = value::count(value, 6)?,
            "column_gap" => self.column_gap = length(value)?,
            "margin" if value.is_table() => {
                let sides = entries(value, ["top", "bottom", "inner", "outer"])?;
                for (margin, side) in self.margins.iter_mut().zip(sides) {
                    *margin = side.map_or(Ok(*margin), &mut length)?;
                }
            }
            "margin" => self.margins = [length(value)?; 4],
            "background" => self.background = value::color_or_none(value, names)?,
            "picture" => self.picture = Some(value::text(value, names)?).filter(|file| file != "none"),
            "accent" => self.accent = Some(value::color(value, names)?),
            "head" => {
                self.head = MarginBand::read(value, names)?;
                if self.head.has(&Piece::Note) {
                    return Err(InvalidValue::new(
                        "{note}",
                        "a head without it, since the price note stands in the foot",
                    ));
                }
            }
            "foot" => self.foot = MarginBand::read(value, names)?,
            _ => self.has_tabs = value::flag(value, names)?,
        }
        Ok(())
    }

    /// Takes over what `[page]` in galley.toml sets.
    pub fn apply_settings(&mut self, page: &PageSettings) {
        self.columns = page.columns.unwrap_or(self.columns);
        self.column_gap = page.column_gap.map_or(self.column_gap, cp);
        self.has_tabs = page.thumb_tabs.unwrap_or(self.has_tabs);
        let sides = [page.margin.top, page.margin.bottom, page.margin.inner, page.margin.outer];
        self.margins.iter_mut().zip(sides).for_each(|(margin, side)| *margin = side.map_or(*margin, cp));
    }
}

impl MarginBand {
    fn read(value: &DeValue, names: &mut Names) -> Read<Self> {
        if value::word(value) == "none" || value.as_bool() == Some(false) {
            return Ok(Self::default());
        }
        let [inner, center, outer, background] = entries(value, ["inner", "center", "outer", "background"])?;
        let [inner, center, outer] = [inner, center, outer].map(|it| it.map_or(Ok(Slot::new()), slot));
        let background = background.map(|it| value::color_or_none(it, names)).transpose()?.flatten();
        Ok(Self { inner: inner?, center: center?, outer: outer?, background })
    }

    pub fn is_empty(&self) -> bool {
        self.inner.is_empty() && self.center.is_empty() && self.outer.is_empty()
    }

    pub fn has(&self, piece: &Piece) -> bool {
        [&self.inner, &self.center, &self.outer].iter().any(|slot| slot.contains(piece))
    }
}

/// Reads text such as `{folio} {title} shop.example`.
fn slot(value: &DeValue) -> Read<Slot> {
    const WHAT: &str = "{folio}, {title}, {chapter}, {section}, {entries}, {note} or {logo}";
    let mut rest = value.as_str().ok_or_else(|| expected(value, "text in quotes, such as \"{folio}\""))?;
    let mut pieces = Slot::new();
    loop {
        let (text, after) = rest.split_once('{').map_or((rest, None), |(text, after)| (text, Some(after)));
        pieces.extend(Some(text.trim()).filter(|text| !text.is_empty()).map(|text| Piece::Text(text.into())));
        let Some(after) = after else { return Ok(pieces) };
        let (name, after) =
            after.split_once('}').ok_or_else(|| InvalidValue::new(&format!("{{{after}"), WHAT))?;
        pieces.push(match name.trim() {
            "folio" | "page" => Piece::Folio,
            "title" => Piece::Title,
            "chapter" => Piece::Chapter,
            "section" => Piece::Section,
            "entries" => Piece::Entries,
            "note" => Piece::Note,
            "logo" => Piece::Logo,
            _ => return Err(InvalidValue::new(&format!("{{{name}}}"), WHAT)),
        });
        rest = after;
    }
}
