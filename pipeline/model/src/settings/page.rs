//! The settings of `[page]`, which give the proof its shape.
//!
//! What they leave out comes from the theme. The typesetter reads them into its `PageTemplate`, and docs/reference/settings.md describes them.

use std::str::FromStr;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, MapAccess, Visitor};

use super::Resolution;
use crate::InvalidValue;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PageSettings {
    pub size: PaperSize,
    /// The name of one of Galley's themes, or of a file in `styles/themes`.
    pub theme: Option<String>,
    /// The brand's color, as a page style writes one.
    pub color: Option<String>,
    /// The file of the brand's logo, under `images/`.
    pub logo: Option<String>,
    /// The title of a book that has no section around all others.
    pub title: Option<String>,
    #[serde(deserialize_with = "deserialize_margins")]
    pub margin: Margins,
    #[serde(deserialize_with = "deserialize_columns")]
    pub columns: Option<u8>,
    pub column_gap: Option<Length>,
    /// The name of a font family. The default is the built-in font.
    pub font: Option<String>,
    pub font_size: Length,
    /// The distance between baselines. The default is a quarter more than `font_size`.
    pub line_height: Option<Length>,
    /// The resolution that the pictures of a proof are reduced to.
    pub proof_resolution: Resolution,
    /// Whether an edition without a cover gets a title page.
    pub title_page: bool,
    pub contents: bool,
    pub thumb_tabs: Option<bool>,
    /// A text that stands in for styles/page.toml, so that a draft of it can be tried. No file can set this.
    #[serde(skip)]
    pub unsaved_style: Option<String>,
    /// Whether only a part of the catalog is set, so that references may lead out of it. No file can set this.
    #[serde(skip)]
    pub is_excerpt: bool,
}

impl Default for PageSettings {
    fn default() -> Self {
        Self {
            size: PaperSize { width: Length::millimetres(210.0), height: Length::millimetres(297.0) },
            theme: None,
            color: None,
            logo: None,
            title: None,
            margin: Margins::default(),
            columns: None,
            column_gap: None,
            font: None,
            font_size: Length(800),
            line_height: None,
            proof_resolution: Resolution::PROOF,
            title_page: true,
            contents: true,
            thumb_tabs: None,
            unsaved_style: None,
            is_excerpt: false,
        }
    }
}

/// A length on paper, never negative. It is a whole number so that layout is exact on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Length(u32);

impl Length {
    /// The longest length: 200 inches, which is the largest page of a PDF file.
    const MAX_POINTS: f64 = 14_400.0;
    const POINTS_IN: [(&str, f64); 5] =
        [("mm", 72.0 / 25.4), ("cm", 72.0 / 2.54), ("in", 72.0), ("pt", 1.0), ("pc", 12.0)];

    pub(super) fn millimetres(millimetres: f64) -> Self {
        Self((millimetres * 7200.0 / 25.4).round() as u32)
    }

    /// Returns the length in hundredths of a point.
    pub fn centipoints(self) -> u32 {
        self.0
    }
}

impl FromStr for Length {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let lower = text.trim().to_ascii_lowercase();
        let in_unit = |(unit, points): &(&str, f64)| {
            Some(lower.strip_suffix(unit)?.trim_end().parse::<f64>().ok()? * points)
        };
        let points = if lower == "0" { Some(0.0) } else { Self::POINTS_IN.iter().find_map(in_unit) };
        match points.filter(|points| (0.0..=Self::MAX_POINTS).contains(points)) {
            Some(points) => Ok(Self((points * 100.0).round() as u32)),
            None => {
                Err(InvalidValue::new(text, "a length such as `7.5pt`, in mm, cm, in, pt or pc, up to 200in"))
            }
        }
    }
}

impl TryFrom<String> for Length {
    type Error = InvalidValue;

    fn try_from(text: String) -> Result<Self, InvalidValue> {
        text.parse()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct PaperSize {
    pub width: Length,
    pub height: Length,
}

impl PaperSize {
    const NAMED: [(&str, &str); 9] = [
        ("a3", "297mm x 420mm"),
        ("a4", "210mm x 297mm"),
        ("a5", "148mm x 210mm"),
        ("a6", "105mm x 148mm"),
        ("b4", "250mm x 353mm"),
        ("b5", "176mm x 250mm"),
        ("letter", "8.5in x 11in"),
        ("legal", "8.5in x 14in"),
        ("tabloid", "11in x 17in"),
    ];

    fn read(text: &str) -> Option<Self> {
        if let Some(upright) = text.strip_suffix("landscape") {
            let Self { width, height } = Self::read(upright.trim_end())?;
            return Some(Self { width: width.max(height), height: width.min(height) });
        }
        let sides = Self::NAMED.iter().find(|(name, _)| *name == text).map_or(text, |(_, sides)| sides);
        let (width, height) = sides.split_once(['x', '×'])?;
        // In `170 x 240 mm` one unit serves both sides.
        let unit = height.trim_start_matches(|c: char| !c.is_alphabetic());
        let width = width.parse().or_else(|_| format!("{width}{unit}").parse()).ok()?;
        Some(Self { width, height: height.parse().ok()? })
    }
}

impl TryFrom<String> for PaperSize {
    type Error = InvalidValue;

    fn try_from(text: String) -> Result<Self, InvalidValue> {
        let expected = "A3 to A6, B4, B5, Letter, Legal or Tabloid, which `landscape` may follow, \
                        or a size such as `170mm x 240mm`";
        let short = Some(text.trim().to_lowercase()).filter(|text| text.len() <= 60);
        short.and_then(|text| Self::read(&text)).ok_or_else(|| InvalidValue::new(&text, expected))
    }
}

/// The distances from the paper's edges to the columns. `inner` is at the binding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Margins {
    pub top: Option<Length>,
    pub bottom: Option<Length>,
    pub inner: Option<Length>,
    pub outer: Option<Length>,
}

fn deserialize_margins<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Margins, D::Error> {
    struct MarginsVisitor;

    impl<'de> Visitor<'de> for MarginsVisitor {
        type Value = Margins;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a length such as \"15mm\", or a table of top, bottom, inner and outer")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<Margins, E> {
            let all = Some(text.parse().map_err(E::custom)?);
            Ok(Margins { top: all, bottom: all, inner: all, outer: all })
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Margins, A::Error> {
            Margins::deserialize(MapAccessDeserializer::new(map))
        }
    }
    deserializer.deserialize_any(MarginsVisitor)
}

fn deserialize_columns<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u8>, D::Error> {
    match i64::deserialize(deserializer)? {
        columns @ 1..=4 => Ok(Some(columns as u8)),
        other => Err(de::Error::custom(InvalidValue::new(&other.to_string(), "1 to 4 columns"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(source: &str) -> Result<PageSettings, String> {
        toml::from_str(source).map_err(|error| error.message().to_owned())
    }

    #[test]
    fn one_size_may_be_written_in_many_ways() {
        for size in ["a4", " A4 ", "210mm x 297mm", "210 × 297 mm", "21cmx29.7CM"] {
            assert_eq!(page(&format!("size = '{size}'")), Ok(PageSettings::default()), "{size}");
        }
        assert_eq!(page("size = 'A5 landscape'"), page("size = '210mm x 148mm'"));
        assert_eq!(
            page("margin = '1in'"),
            page("margin = { top = '72pt', bottom = '6pc', inner = '25.4mm', outer = '2.54 cm' }")
        );
    }

    #[test]
    fn a_wrong_value_says_what_is_expected() {
        let cases = [
            ("margin = '15'", "a length such as"),
            ("margin = 15", "a length such as"),
            ("margin.left = '1mm'", "unknown field"),
            ("font_size = '-7pt'", "a length such as"),
            ("font_size = 'NaNpt'", "a length such as"),
            ("size = 'A44'", "A3 to A6"),
            ("columns = 5", "1 to 4 columns"),
        ];
        for (source, expected) in cases {
            assert!(page(source).unwrap_err().contains(expected), "{source}");
        }
    }
}
