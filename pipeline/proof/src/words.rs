//! Galley's own words as one catalog has them.

use galley_locale::Word;
use galley_model::Language;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Words {
    pub language: Language,
    /// The catalog's `Word` elements.
    pub overrides: Vec<(String, String)>,
}

impl Words {
    pub fn get(&self, word: Word) -> &str {
        let own = self.overrides.iter().find(|(key, _)| key == word.key());
        own.map_or(word.text(&self.language), |(_, text)| text)
    }

    pub fn is_right_to_left(&self) -> bool {
        matches!(self.language.primary(), "ar" | "ckb" | "dv" | "fa" | "he" | "ps" | "sd" | "ug" | "ur" | "yi")
    }
}
