//! Collects the symbols that print, for the key that explains them.

use std::collections::BTreeMap;

use galley_catalog::Element;
use galley_locale::Word;
use galley_model::{Diagnostic, Text};

use crate::engine::Engine;

/// Each symbol by its file.
#[derive(Debug, Default)]
pub struct UsedSymbols(BTreeMap<Text, UsedSymbol>);

#[derive(Debug)]
struct UsedSymbol {
    /// The type of the fact that it first stood for.
    kind: Text,
    meaning: Text,
    /// The type of a required fact that it has stood in.
    required: Option<Box<str>>,
}

impl UsedSymbols {
    pub fn note(&mut self, symbol: &Element, required: Option<&str>) {
        let [file, kind] = ["file", "type"].map(|name| symbol.attribute(name).unwrap_or_default().into());
        self.add(file, UsedSymbol { kind, meaning: symbol.plain_text(), required: required.map(Into::into) });
    }

    pub fn append(&mut self, later: Self) {
        later.0.into_iter().for_each(|(file, symbol)| self.add(file, symbol));
    }

    fn add(&mut self, file: Text, symbol: UsedSymbol) {
        match self.0.get_mut(&file) {
            Some(known) => known.required = known.required.take().or(symbol.required),
            None => drop(self.0.insert(file, symbol)),
        }
    }

    /// Makes a `SymbolKey` element with a `Symbol` for each that has a meaning, by type and then by file.
    /// There is none if it would be empty, or if the page style hides it.
    pub fn key(self, engine: &mut Engine) -> Option<Element> {
        let mut symbols: Vec<_> = self.0.into_iter().filter(|(_, it)| !it.meaning.is_empty()).collect();
        if symbols.is_empty() || engine.cascade.top("SymbolKey").is_hidden() {
            return None;
        }
        let words = &engine.env.words;
        if !words.has(Word::SymbolKey) {
            let message = format!(
                "the title of the key to symbols prints in another language than `{}`",
                words.language
            );
            let remedy = format!("add the phrase {}", Word::SymbolKey.key());
            engine.report.problems.push(Diagnostic::warning("missing-words", message, remedy));
        }
        symbols.sort_by(|(_, a), (_, b)| a.kind.cmp(&b.kind));
        let entry = |(file, symbol): (Text, UsedSymbol)| Element {
            attributes: vec![("file".into(), file)],
            required: symbol.required,
            ..Element::new("Symbol").with_text(&symbol.meaning)
        };
        Some(symbols.into_iter().map(entry).fold(Element::new("SymbolKey"), Element::with_child))
    }
}
