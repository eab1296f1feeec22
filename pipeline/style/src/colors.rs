//! The named colors of `[colors]`, and how they follow a chapter's accent.

use galley_frame::color::Color;
use rustc_hash::FxHashMap;

/// The name of the color that a brand or a chapter replaces.
pub const ACCENT: &str = "accent";
/// The color of this name follows a replaced accent at this strength, even where it is given as a color of its own.
const TINT: (&str, u8) = ("tint", 12);
/// A name is looked up through at most this many others. A longer chain is taken for a circle.
const MAX_CHAIN: usize = 16;

/// A color as a rule gives it.
#[derive(Clone, Copy, Debug)]
pub struct ColorValue {
    /// The color wherever the accent is that of `[colors]`.
    pub usual: Color,
    /// The percentage of the accent that it is, if it follows the accent.
    of_accent: Option<u8>,
}

/// The text of each color's last definition. A name is looked up only when all files are read, so that a theme's
/// `tint = "accent 10%"` is a tint of the project's accent.
#[derive(Default)]
pub struct Palette(FxHashMap<String, String>);

impl ColorValue {
    /// The color where `accent` has replaced that of `[colors]`.
    pub fn with(self, accent: Option<Color>) -> Color {
        accent.zip(self.of_accent).map_or(self.usual, |(accent, percent)| accent.tint(percent))
    }
}

impl Palette {
    pub fn define(&mut self, name: &str, text: &str) {
        self.0.insert(name.to_lowercase(), text.trim().to_lowercase());
    }

    /// Reads a color, a name, or a name with a percentage, in lower case.
    pub fn read(&self, text: &str) -> Option<ColorValue> {
        self.read_within(text, MAX_CHAIN)
    }

    fn read_within(&self, text: &str, steps: usize) -> Option<ColorValue> {
        if let Some(usual) = Color::parse(text) {
            return Some(ColorValue { usual, of_accent: None });
        }
        let (name, percent) = match text.strip_suffix('%').and_then(|rest| rest.trim_end().rsplit_once(' ')) {
            Some((name, percent)) => (name.trim_end(), percent.parse().ok().filter(|it| *it <= 100)?),
            None => (text, 100),
        };
        let named = self.read_within(self.0.get(name)?, steps.checked_sub(1)?)?;
        let of_accent = match name {
            ACCENT => Some(100),
            _ if name == TINT.0 => named.of_accent.or(Some(TINT.1)),
            _ => named.of_accent,
        };
        Some(ColorValue {
            usual: named.usual.tint(percent),
            of_accent: of_accent.map(|share| (u16::from(share) * u16::from(percent) / 100) as u8),
        })
    }

    /// Makes `color` the accent. The accent is used for text and behind white text, so a light color is darkened.
    pub fn set_brand(&mut self, color: Color) {
        self.define(ACCENT, &color.legible().to_string());
        self.define(TINT.0, &color.tint(TINT.1).to_string());
    }
}
