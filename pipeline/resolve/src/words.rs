//! The words that the typesetter adds itself, such as "continued", in the language of one catalog.

use galley_catalog::Element;
use galley_locale::Word;
use galley_model::Language;

pub struct Words {
    pub language: Language,
    /// The key and the value of each `Word` element, by which the catalog replaces a word.
    overrides: Vec<(String, String)>,
}

impl Words {
    /// Reads the words of a catalog. `language` counts only if `root` does not name its own.
    pub fn of(root: &Element, language: &Language) -> Self {
        let word = |word: &Element| Some((word.attribute("key")?.into(), word.attribute("value")?.into()));
        let language =
            root.attribute("xml:lang").and_then(|tag| tag.parse().ok()).unwrap_or(language.clone());
        Self { language, overrides: root.children_named("Word").filter_map(word).collect() }
    }

    pub fn get(&self, word: Word) -> &str {
        let own = self.overrides.iter().find(|(key, _)| key == word.key());
        own.map_or(word.text(&self.language), |(_, text)| text)
    }

    /// Whether the word is there in the catalog's language, built in or from the catalog.
    pub fn has(&self, word: Word) -> bool {
        Word::is_built_in(&self.language) || self.overrides.iter().any(|(key, _)| key == word.key())
    }

    pub fn is_right_to_left(&self) -> bool {
        matches!(
            self.language.primary(),
            "ar" | "ckb" | "dv" | "fa" | "he" | "ps" | "sd" | "ug" | "ur" | "yi"
        )
    }
}
