//! All that an item may print, for search.
//!
//! Phrases and the labels of fact types are the same for thousands of items, so each is kept once, and an item has
//! only their numbers. A search first finds out which of its words each of them has.

use galley_model::{Diagnostic, Fact, FactValue, Package, PartName, Phrase, Settings, Text};
use galley_store::Transaction;
use rustc_hash::FxHashMap;

use super::search::fold;

/// How many values describe a variant, and how long each may be.
const VARIANT_VALUES: usize = 3;
const VARIANT_BYTES: usize = 24;

/// A set of a search's words, with a bit for each.
pub(super) type Words = u16;

pub(super) fn words_that(words: &[&str], holds: impl Fn(&str) -> bool) -> Words {
    words.iter().enumerate().filter(|(_, word)| holds(word)).map(|(at, _)| 1 << at).sum()
}

/// Finds the words that a word of `text` starts with. Prose in several languages has nearly any letters within a word.
pub(super) fn words_in(text: &str, words: &[&str]) -> Words {
    let starts_word = |(at, _): (usize, &str)| !text[..at].ends_with(|c: char| c.is_ascii_alphabetic());
    words_that(words, |word| text.contains(word) && text.match_indices(word).any(starts_word))
}

#[derive(Default)]
pub(super) struct Printed {
    /// The item's values and package sizes after `fold`, one on each line.
    pub values: String,
    /// The same lines as they are stored.
    unfolded: String,
    phrases: Vec<u32>,
    labels: Vec<u32>,
}

/// Texts, each with a number that stays for as long as the index lives.
#[derive(Default)]
struct Numbered {
    numbers: FxHashMap<Text, u32>,
    texts: Vec<String>,
}

impl Numbered {
    fn text_of(&mut self, key: &str) -> &mut String {
        let next = self.texts.len() as u32;
        let number = *self.numbers.entry(key.into()).or_insert(next) as usize;
        self.texts.resize(self.texts.len().max(number + 1), String::new());
        &mut self.texts[number]
    }
}

#[derive(Default)]
pub(super) struct SharedTexts {
    /// The phrases and the labels after `fold`.
    phrases: Numbered,
    /// The phrases as they are stored, with the same numbers.
    unfolded_phrases: Numbered,
    labels: Numbered,
}

/// Which of a search's words each shared text has.
pub(super) struct SharedMatches {
    phrases: Vec<Words>,
    labels: Vec<Words>,
}

impl SharedTexts {
    pub fn set_phrases(&mut self, phrases: &[Phrase]) {
        self.phrases.texts.iter_mut().for_each(String::clear);
        self.unfolded_phrases.texts.iter_mut().for_each(String::clear);
        for phrase in phrases {
            self.unfolded_phrases.text_of(&phrase.key).extend([phrase.text.as_str(), "\n"]);
            self.phrases.text_of(&phrase.key).extend([fold(&phrase.text).as_str(), "\n"]);
        }
    }

    pub fn read_labels(&mut self, snapshot: &Transaction) -> Result<(), Diagnostic> {
        for info in snapshot.fact_types()? {
            let key = format!("label.{}", info.kind);
            let phrase =
                self.phrases.numbers.get(key.as_str()).map_or("", |at| &self.phrases.texts[*at as usize]);
            *self.labels.text_of(info.kind.as_str()) =
                format!("{} {} {phrase}", info.kind, fold(&info.label));
        }
        Ok(())
    }

    pub fn printed(&self, settings: &Settings, facts: &[FactValue], packages: &[Package]) -> Printed {
        let (mut printed, mut values) = (Printed::default(), String::new());
        for of_type in facts.chunk_by(|a, b| a.kind == b.kind) {
            if settings.facts.get(of_type[0].kind).is_some_and(|fact| fact.print == Some(false)) {
                continue;
            }
            printed.labels.extend(self.labels.numbers.get(of_type[0].kind));
            for fact in of_type.iter().filter(|it| is_text(it)) {
                match self.phrases.numbers.get(fact.value) {
                    Some(number) => printed.phrases.push(*number),
                    None if Fact::is_html(fact.value) => {
                        values.extend([&fact.value.replace('\n', " "), "\n"])
                    }
                    None => values.extend([fact.value, "\n"]),
                }
            }
        }
        for package in packages {
            values.extend(
                [&package.size, &package.unit].into_iter().flatten().flat_map(|it| [it.as_str(), " "]),
            );
            values.extend(package.extra.iter().flat_map(|(_, text)| [text.as_str(), " "]));
        }
        Printed { values: fold(&values), unfolded: values, ..printed }
    }

    /// A few short values of a product that has no name, such as `Black, 250 g`, which tell it from its siblings.
    pub fn variant(&self, settings: &Settings, facts: &[FactValue], packages: &[Package]) -> Option<Text> {
        let tells = |fact: &&FactValue| {
            let is_default = fact.language.is_empty() || fact.language == settings.languages.default.as_str();
            let prints = settings.facts.get(fact.kind).is_none_or(|it| it.print != Some(false));
            let is_wording = fact.kind != "gtin" && !self.phrases.numbers.contains_key(fact.value);
            fact.value.len() <= VARIANT_BYTES
                && fact.part == "value"
                && is_default
                && prints
                && is_wording
                && is_text(fact)
        };
        let size = |package: &Package| {
            Vec::from_iter([&package.size, &package.unit].into_iter().flatten().map(|it| it.as_str()))
                .join(" ")
        };
        let values =
            facts.iter().filter(tells).map(|it| it.value.to_owned()).chain(packages.iter().map(size));
        let values = Vec::from_iter(values.filter(|it| !it.is_empty()).take(VARIANT_VALUES));
        (!values.is_empty()).then(|| values.join(", ").as_str().into())
    }

    pub fn matches(&self, words: &[&str]) -> SharedMatches {
        // A label counts only by its whole words, since nearly every item has it.
        let in_label = |label: &String| -> Words {
            let has = |word: &str| label.split(|c: char| !c.is_alphanumeric()).any(|it| it == word);
            words_that(words, has)
        };
        SharedMatches {
            phrases: self.phrases.texts.iter().map(|text| words_in(text, words)).collect(),
            labels: self.labels.texts.iter().map(in_label).collect(),
        }
    }

    /// Returns the item's printed line that has most of the words, without any tags.
    pub fn best_line(&self, printed: &Printed, words: &[&str]) -> Option<String> {
        let phrases = printed.phrases.iter().map(|at| &self.unfolded_phrases.texts[*at as usize]);
        let lines = phrases.chain([&printed.unfolded]).flat_map(|text| text.lines());
        let counted = lines.map(|line| (words_in(&fold(line), words).count_ones(), line));
        counted.filter(|(count, _)| *count > 0).min_by_key(|(count, _)| u32::MAX - count).map(|(_, line)| {
            match Fact::is_html(line) {
                true => galley_transforms::from_html(line).plain().replace('\n', " "),
                false => line.to_owned(),
            }
        })
    }
}

impl SharedMatches {
    pub fn in_phrases(&self, printed: &Printed) -> Words {
        printed.phrases.iter().fold(0, |found, at| found | self.phrases[*at as usize])
    }

    pub fn in_labels(&self, printed: &Printed) -> Words {
        printed.labels.iter().fold(0, |found, at| found | self.labels[*at as usize])
    }
}

/// Whether a value prints as text, unlike a picture's file or data.
fn is_text(fact: &FactValue) -> bool {
    let is_picture = matches!(fact.kind, "image" | "file" | "data") && fact.part != "caption";
    !is_picture && !PartName::is_internal(fact.kind) && !PartName::is_internal(fact.part)
}
