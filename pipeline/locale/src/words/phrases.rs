//! A project's phrases in one language.

use galley_model::settings::Languages;
use galley_model::{Country, Diagnostic, Diagnostics, Language, Phrase, Text, closest};
use rustc_hash::FxHashMap;

use super::{BuiltIn, Word, countries};

const OWN_PREFIX: &str = "galley.";
const COUNTRY_PREFIX: &str = "galley.restricted.";

#[derive(Clone, Debug)]
struct Chosen {
    text: String,
    /// Where its language stands in the order of preference; the lowest wins.
    rank: usize,
    is_fallback: bool,
    is_untagged: bool,
}

/// The best text for each phrase key, and for each of Galley's own words, in one language.
#[derive(Clone, Debug)]
pub struct Phrases {
    pub(super) language: Language,
    chosen: FxHashMap<Text, Chosen>,
    /// The most preferred language that Galley has words in.
    pub(super) built_in: BuiltIn,
    problems: Diagnostics,
}

impl Phrases {
    pub fn new(phrases: &[Phrase], languages: &Languages, language: &Language) -> Self {
        let preference = languages.preference(language);
        let own_tags = language.and_broader().count();
        let (built_in_rank, built_in) = (preference.iter().enumerate())
            .find_map(|(rank, tag)| Some((rank, BuiltIn::of(tag.as_ref()?.as_str())?)))
            .unwrap_or((preference.len(), BuiltIn::English));
        let mut all = Self {
            language: language.clone(),
            chosen: FxHashMap::default(),
            built_in,
            problems: Diagnostics::default(),
        };
        let stale = Phrase::stale(phrases, languages);
        for phrase in phrases.iter().filter(|phrase| !phrase.text.is_empty() && !stale(phrase)) {
            let Some(key) = all.problems.keep(checked_key(phrase)) else { continue };
            let Some(rank) = preference.iter().position(|tag| *tag == phrase.language) else { continue };
            let is_fallback = phrase.language.is_some() && rank >= own_tags;
            // Rewording "see" in English must not put English into the German catalog.
            let loses_to_galley = key.starts_with(OWN_PREFIX) && is_fallback && rank > built_in_rank;
            if !loses_to_galley && all.chosen.get(&key).is_none_or(|other| rank < other.rank) {
                all.chosen.insert(
                    key,
                    Chosen {
                        text: phrase.text.clone(),
                        rank,
                        is_fallback,
                        is_untagged: phrase.language.is_none(),
                    },
                );
            }
        }
        all
    }

    /// The text of a phrase of the project, or of one of Galley's words.
    pub fn get(&self, key: &str) -> Option<&str> {
        match self.chosen.get(key) {
            Some(chosen) => Some(&chosen.text),
            None if key.starts_with(OWN_PREFIX) => {
                Word::from_key(key).map(|word| word.built_in(self.built_in))
            }
            None => None,
        }
    }

    /// Whether the key's text came from another language.
    pub fn is_fallback(&self, key: &str) -> bool {
        match self.chosen.get(key) {
            Some(chosen) => chosen.is_fallback,
            None => BuiltIn::of(self.language.primary()).is_none() && Word::from_key(key).is_some(),
        }
    }

    /// Returns the key's text, if the chosen phrase names no language.
    pub fn untagged(&self, key: &str) -> Option<&str> {
        self.chosen.get(key).filter(|chosen| chosen.is_untagged).map(|chosen| chosen.text.as_str())
    }

    /// The text of a setting that is either a phrase key or the text itself.
    pub fn text<'a>(&'a self, key_or_literal: &'a str) -> &'a str {
        self.get(key_or_literal).unwrap_or(key_or_literal)
    }

    pub fn word(&self, word: Word) -> &str {
        self.chosen.get(word.key()).map_or(word.built_in(self.built_in), |chosen| &chosen.text)
    }

    /// Lists the words whose text differs from `Word::text`, which the typesetter has to be given.
    pub fn overrides(&self) -> Vec<(Word, &str)> {
        let words = Word::ALL.iter().map(|&word| (word, self.word(word)));
        words.filter(|(word, text)| *text != word.text(&self.language)).collect()
    }

    /// Whether each of Galley's words is there in this language, built in or as a phrase.
    pub fn has_own_words(&self) -> bool {
        self.foreign_words().next().is_none()
    }

    /// The words that would print in another language.
    pub fn foreign_words(&self) -> impl Iterator<Item = Word> {
        // A slash needs no translation.
        let needed = Word::ALL.iter().copied().filter(|&word| word != Word::Per && !word.is_price_remark());
        // Few catalogs have a key to symbols, and the typesetter reports its title where it prints.
        let needed = needed.filter(|&word| word != Word::SymbolKey);
        needed.filter(|word| self.is_fallback(word.key()))
    }

    /// What prints in place of the price of a product that cannot be sold in `country`.
    pub fn restricted(&self, country: Option<&Country>) -> String {
        let for_country =
            country.and_then(|country| self.chosen.get(format!("{COUNTRY_PREFIX}{country}").as_str()));
        let phrases = [for_country, self.chosen.get(Word::Restricted.key())];
        (phrases.into_iter().flatten().min_by_key(|chosen| chosen.rank).map(|chosen| chosen.text.clone()))
            .or_else(|| countries::not_available(country?, self.built_in))
            .unwrap_or_else(|| self.word(Word::Restricted).to_owned())
    }

    /// A price with the quantity that it buys: `4,20 €/100 m`.
    pub fn per(&self, price: &str, per: &str) -> String {
        self.fill(Word::Per, price, "{per}", per)
    }

    /// A quantity break: `ab 10: 3,90 €`.
    pub fn from_quantity(&self, quantity: &str, price: &str) -> String {
        self.fill(Word::FromQuantity, price, "{quantity}", quantity)
    }

    /// Warnings about the `galley.` phrases that cannot be used. They are the same in every language.
    pub fn problems(&self) -> &Diagnostics {
        &self.problems
    }

    fn fill(&self, word: Word, price: &str, placeholder: &str, value: &str) -> String {
        let pieces = self.word(word).split("{price}").map(|piece| piece.replace(placeholder, value));
        pieces.collect::<Vec<_>>().join(price)
    }
}

/// Returns the phrase's key, with any country in capitals. It fails for a `galley.` phrase that cannot be used.
fn checked_key(phrase: &Phrase) -> Result<Text, Diagnostic> {
    let key = &phrase.key;
    if !key.starts_with(OWN_PREFIX) {
        return Ok(key.clone());
    }
    if let Some(country) = key.strip_prefix(COUNTRY_PREFIX).and_then(|code| code.parse::<Country>().ok()) {
        return Ok(format!("{COUNTRY_PREFIX}{country}").into());
    }
    let Some(word) = Word::from_key(key) else {
        let remedy = match closest(key, Word::ALL.iter().map(|word| word.key())) {
            Some(known) => format!("write `{known}`"),
            None => "use a key that docs/guide/languages.md lists, or one that does not start with `galley.`"
                .to_owned(),
        };
        let message = format!("the phrase `{key}` is none of Galley's words, and is not used");
        return Err(Diagnostic::warning("unknown-word", message, remedy).in_field(key));
    };
    match word.placeholders().iter().find(|placeholder| !phrase.text.contains(**placeholder)) {
        None => Ok(key.clone()),
        Some(missing) => Err(Diagnostic::warning(
            "incomplete-word",
            format!("the text `{}` lacks `{missing}`, and is not used", phrase.text),
            format!("write it like `{}`", word.built_in(BuiltIn::English)),
        )
        .in_field(key)),
    }
}
