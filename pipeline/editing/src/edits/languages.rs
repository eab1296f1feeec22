//! Which fact values are translatable, and in which languages an item lacks them.

use std::collections::BTreeSet;

use galley_extract::{holds_words, is_neutral};
use galley_model::{Diagnostic, FactValue, Language, Phrase, Settings, Text};
use galley_store::Transaction;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct TextLanguages {
    pub settings: Settings,
    /// The default language, then those of the editions. `de` stands for `de-CH` too, whose editions print its texts.
    pub all: Vec<Language>,
    /// For each fact type, the parts that some item has in a named language.
    tagged: FxHashMap<Text, BTreeSet<Text>>,
    phrase_keys: FxHashSet<Text>,
}

impl TextLanguages {
    pub fn new(settings: &Settings, snapshot: &Transaction) -> Result<Self, Diagnostic> {
        let editions: Vec<_> =
            settings.publications.values().flat_map(|it| it.editions(&settings.languages, &[])).collect();
        let all: Vec<_> =
            [&settings.languages.default].into_iter().chain(editions.iter().map(|it| &it.language)).collect();
        let mut languages: Vec<Language> = Vec::new();
        for (position, language) in all.iter().copied().enumerate() {
            let is_served = position > 0 && language.and_broader().skip(1).any(|tag| all.contains(&&tag));
            if !is_served && !languages.contains(language) {
                languages.push(language.clone());
            }
        }
        let phrase_keys = snapshot.phrases()?.into_iter().map(|phrase| phrase.key).collect();
        Ok(Self { settings: settings.clone(), all: languages, tagged: FxHashMap::default(), phrase_keys })
    }

    /// Records a value's language. Returns whether this is the first value of its part in a named language.
    pub fn record_language(&mut self, value: &FactValue) -> bool {
        !value.language.is_empty()
            && !self.is_tagged(value.kind, value.part)
            && self.tagged.entry(value.kind.into()).or_default().insert(value.part.into())
    }

    /// Whether these are the keys of the phrases that were read.
    pub fn has_same_phrase_keys(&self, phrases: &[Phrase]) -> bool {
        self.phrase_keys == phrases.iter().map(|phrase| phrase.key.clone()).collect::<FxHashSet<_>>()
    }

    pub fn is_tagged(&self, kind: &str, part: &str) -> bool {
        self.tagged.get(kind).is_some_and(|parts| parts.contains(part))
    }

    pub fn is_translatable(&self, kind: &str, part: &str) -> bool {
        holds_words(&self.settings, kind, part, || self.is_tagged(kind, part))
    }

    /// Each text among an item's facts, with the position in `all` of each language in which it is missing or
    /// stale.
    pub fn missing<'v>(&'v self, facts: &'v [FactValue<'v>]) -> impl Iterator<Item = (FactValue<'v>, usize)> {
        let texts = facts.chunk_by(|a, b| (a.kind, a.seq, a.part) == (b.kind, b.seq, b.part));
        texts.filter(|values| self.needs_translation(values)).flat_map(move |values| {
            let lacks = move |position: &usize| {
                let mut own = values.iter().filter(|it| self.serves(it.language, &self.all[*position]));
                own.all(|it| it.is_stale(values, &self.settings.languages))
            };
            (0..self.all.len()).filter(lacks).map(move |position| (values[0], position))
        })
    }

    fn needs_translation(&self, values: &[FactValue]) -> bool {
        let is_neutral = |it: &FactValue| {
            is_neutral(&self.settings, it) || (it.language.is_empty() && self.phrase_keys.contains(it.value))
        };
        self.is_translatable(values[0].kind, values[0].part) && !values.iter().all(is_neutral)
    }

    /// Whether a value with this language tag is a text for `language`. An untagged value is taken to be in the
    /// default language.
    fn serves(&self, tag: &str, language: &Language) -> bool {
        match language.as_str().strip_prefix(tag) {
            _ if tag.is_empty() => language.primary() == self.settings.languages.default.primary(),
            rest => rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-')),
        }
    }

    /// The item's name in the default language, or else in any.
    pub fn name<'v>(&self, facts: &[FactValue<'v>]) -> Option<&'v str> {
        let names = || facts.iter().filter(|it| it.kind == "name" && it.part == "value");
        let own = names().find(|it| self.serves(it.language, &self.settings.languages.default));
        own.or_else(|| names().next()).map(|it| it.value)
    }
}
