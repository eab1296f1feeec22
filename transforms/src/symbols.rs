//! The symbols of a project's fact types, each with its meaning in one language.
//!
//! The key to the symbols has one entry for a picture, so a picture has one meaning, whichever value it is printed
//! for. That is the phrase `symbol.FILE`. Without that phrase, it is the wording of the picture's values if they all
//! have the same. If they differ, no one of them would be true of every listing, and the file's name stands in.

use std::collections::BTreeMap;
use std::sync::Arc;

use galley_model::xml::storable;
use galley_model::{Diagnostic, Fact, FactType, PartName, Settings, Symbol, Text, closest, quoted};

/// The values of each fact type that has symbols.
#[derive(Debug, Default)]
pub struct Symbols(BTreeMap<FactType, BTreeMap<Text, ValueSymbols>>);

/// The symbols of one value.
#[derive(Debug)]
pub struct ValueSymbols {
    pub symbols: Vec<Arc<Symbol>>,
    /// Whether a reader can tell the value from its symbols, because no other value of its type has the same.
    pub is_distinct: bool,
}

/// Where a picture's meaning comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MeaningSource {
    /// The phrase with this key.
    Phrase(Text),
    /// The value as galley.toml has it.
    Value,
    /// The name of the file, since the picture's values differ.
    FileName,
}

impl Symbols {
    /// `phrase` gives the text of a key. `on_symbol` is told of each symbol, with the source of its meaning.
    pub fn new<'p>(
        settings: &Settings,
        phrase: impl Fn(&str) -> Option<&'p str>,
        mut on_symbol: impl FnMut(&Symbol, &MeaningSource),
    ) -> Self {
        let of_phrase = |key: String| Some((Text::from(phrase(&key)?), MeaningSource::Phrase(key.into())));
        let mut meanings = BTreeMap::<&str, (Text, MeaningSource)>::new();
        for (kind, fact) in &settings.facts {
            for (value, files) in &fact.symbols {
                let value = storable(value);
                let wording = (of_phrase(format!("{kind}.{value}")))
                    .or_else(|| of_phrase(value.to_string()))
                    .unwrap_or_else(|| (value.into(), MeaningSource::Value));
                for file in &files.0 {
                    let meaning = meanings.entry(file).or_insert_with(|| wording.clone());
                    if meaning.0 != wording.0 {
                        *meaning = (stem(file).into(), MeaningSource::FileName);
                    }
                }
            }
        }
        for (file, meaning) in &mut meanings {
            of_phrase(format!("symbol.{file}")).into_iter().for_each(|own| *meaning = own);
        }

        let mut all = Self::default();
        for (kind, fact) in &settings.facts {
            let mut uses = BTreeMap::<&[Text], usize>::new();
            fact.symbols.values().for_each(|files| *uses.entry(&files.0).or_default() += 1);
            for (value, files) in &fact.symbols {
                let value = Text::from(storable(value));
                let symbols = files.0.iter().map(|file| {
                    let (meaning, source) = &meanings[file.as_str()];
                    let (file, kind, value, meaning) =
                        (file.clone(), kind.clone(), value.clone(), meaning.clone());
                    let symbol = Symbol { file, kind, value, meaning };
                    on_symbol(&symbol, source);
                    Arc::new(symbol)
                });
                let entry = ValueSymbols { symbols: symbols.collect(), is_distinct: uses[&files.0[..]] == 1 };
                all.0.entry(kind.clone()).or_default().insert(value, entry);
            }
        }
        all
    }

    pub fn has_type(&self, kind: &str) -> bool {
        self.0.contains_key(kind)
    }

    /// The symbols of a part of a fact. A value is found by its text in any language. Case counts only where it tells
    /// two entries apart, as it does `H360FD` and `H360Fd`.
    pub fn find(&self, fact: &Fact, part: usize) -> Option<&ValueSymbols> {
        let (entries, (name, text)) = (self.0.get(&fact.kind)?, &fact.parts[part]);
        let translations = fact.translations.iter().filter(|_| *name == PartName::VALUE);
        translations.chain([text]).find_map(|text| {
            entries.get(text.trim()).or_else(|| {
                let lower = text.trim().to_lowercase();
                let mut alike = entries.iter().filter(|(value, _)| value.to_lowercase() == lower);
                alike.next().filter(|_| alike.next().is_none()).map(|(_, entry)| entry)
            })
        })
    }

    /// The warning for a part that `find` has no entry for.
    pub fn unknown(&self, fact: &Fact, part: usize) -> Diagnostic {
        let (kind, text) = (&fact.kind, &fact.parts[part].1);
        let known = self.0.get(kind).into_iter().flat_map(BTreeMap::keys).map(Text::as_str);
        let otherwise =
            format!("add it under [facts.{kind}.symbols] in galley.toml, with `[]` if it has no picture");
        let remedy = match closest(text, known) {
            Some(value) => format!("write `{value}`, or {otherwise}"),
            None => otherwise,
        };
        let message = format!("{} has no symbol, and prints as text", quoted(text));
        Diagnostic::warning("unknown-symbol", message, remedy)
    }
}

/// A file's name without its folder and its ending.
fn stem(file: &str) -> &str {
    let name = file.rsplit('/').next().unwrap_or(file);
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}
