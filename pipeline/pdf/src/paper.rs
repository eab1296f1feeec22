//! The size of a press page before and after it is trimmed.

use galley_frame::geometry::{Cp, cp};
use galley_model::settings::PressSettings;

#[derive(Clone, Copy, Debug)]
pub struct Paper {
    /// The size of the page once it is trimmed.
    pub width: Cp,
    pub height: Cp,
    pub bleed: Cp,
    /// Whether the page has room for crop marks around the bleed.
    pub has_marks: bool,
}

impl Paper {
    /// The distance from the bleed to a crop mark: 1 mm.
    pub const MARK_GAP: Cp = 283;
    /// The length of a crop mark: 5 mm.
    pub const MARK_LENGTH: Cp = 1417;

    /// The paper for a page that has this width and height once it is trimmed.
    pub fn new((width, height): (Cp, Cp), press: &PressSettings) -> Self {
        Self { width, height, bleed: cp(press.bleed.0), has_marks: press.marks }
    }

    /// The distance from the trim to the edge of the file's page.
    pub fn border(self) -> Cp {
        self.bleed + if self.has_marks { Self::MARK_LENGTH + 2 * Self::MARK_GAP } else { 0 }
    }
}
