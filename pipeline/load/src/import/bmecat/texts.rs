//! Texts in their languages, and the few words that Galley supplies where a file has only a code.

use galley_model::{Language, Text};

use super::codes;
use super::stream::Element;

#[derive(Clone, PartialEq)]
pub struct Localized {
    /// The text's language, or `None` if it has no `lang`.
    pub language: Option<Language>,
    pub text: Text,
}

impl Localized {
    pub fn plain(text: impl Into<Text>) -> Self {
        Self { language: None, text: text.into() }
    }

    pub fn of(element: &Element) -> Self {
        Self { language: element.attribute("lang").and_then(codes::language), text: element.text.clone() }
    }

    /// Reads the children called `name`. `language` is given to those that have none.
    pub fn all(parent: &Element, name: &str, language: Option<&Language>) -> Vec<Self> {
        let complete = |it: Self| Self { language: it.language.or_else(|| language.cloned()), ..it };
        parent.all(name).map(Self::of).map(complete).collect()
    }

    /// Chooses the text in `language`, or else the one without a language, or else the first.
    pub fn best<'t>(texts: &'t [Self], language: Option<&Language>) -> Option<&'t Self> {
        let find = |language| texts.iter().find(|it| it.language.as_ref() == language);
        find(language).or_else(|| find(None)).or(texts.first())
    }
}

/// A word in English, German, French and Spanish.
#[derive(Clone, Copy)]
pub struct Word(pub [&'static str; 4]);

impl Word {
    pub const LANGUAGES: [&str; 4] = ["en", "de", "fr", "es"];
    /// The empty label, for a text that needs none.
    pub const NONE: Self = Self([""; 4]);

    pub fn text(self, language: Option<&Language>) -> &'static str {
        let position = Self::LANGUAGES.iter().position(|it| Some(*it) == language.map(Language::primary));
        self.0[position.unwrap_or(0)]
    }

    /// Returns the word as a file in these languages would have it.
    pub fn texts(self, languages: &[Language]) -> Vec<Localized> {
        let tagged =
            |it: &Language| Localized { language: Some(it.clone()), text: self.text(Some(it)).into() };
        let others = languages.iter().skip(1).map(tagged);
        [Localized::plain(self.text(languages.first()))].into_iter().chain(others).collect()
    }
}

/// Each language's words for yes and no.
const YES_AND_NO: &str = "en yes no,de ja nein,fr oui non,es sí no,cs ano ne,da ja nej,fi kyllä ei,hu igen nem,\
    it sì no,lt taip ne,nb ja nei,nl ja nee,no ja nei,pl tak nie,pt sim não,ro da nu,ru да нет,sk áno nie,sl da ne,\
    sv ja nej";

/// Gives the word as a file in `languages` would have it, and also in those `further` languages that are known.
pub fn yes_or_no(flag: bool, languages: &[Language], further: &[Language]) -> Vec<Localized> {
    let word = |language: &Language| {
        let words =
            YES_AND_NO.split(',').find(|words| words.split(' ').next() == Some(language.primary()))?;
        words.split(' ').nth(if flag { 1 } else { 2 })
    };
    let english = if flag { "yes" } else { "no" };
    let further = further.iter().filter(|it| !languages.contains(it) && word(it).is_some());
    let tagged =
        |it: &Language| Localized { language: Some(it.clone()), text: word(it).unwrap_or(english).into() };
    let first = Localized::plain(languages.first().and_then(word).unwrap_or(english));
    [first].into_iter().chain(languages.iter().skip(1).chain(further).map(tagged)).collect()
}

/// Whether a language writes a decimal point. Nearly all the others that BMEcat has codes for write a comma.
pub fn has_decimal_point(language: &Language) -> bool {
    "bn cy en ga he hi ja ko ms mt sw ta th tl ur zh".split(' ').any(|it| it == language.primary())
}

/// Reads a value of the type `dtBOOLEAN`.
pub fn parse_boolean(text: &str) -> Option<bool> {
    [("true", true), ("false", false)]
        .into_iter()
        .find(|(it, _)| it.eq_ignore_ascii_case(text))
        .map(|it| it.1)
}
