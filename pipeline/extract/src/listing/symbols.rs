//! The symbols of a fact that prints without a transform.

use galley_model::{Diagnostic, Fact, Inline, PartName, RichText, Text};

use crate::extraction::Extraction;
use crate::listing::fact_text;

/// The text of a part, for which its symbols stand in if it has any. The text of a required part follows symbols that
/// another value has too, since a reader could not tell which is meant.
pub fn with_symbols(extraction: &Extraction, fact: &Fact, part: usize) -> RichText {
    let Some(entry) = extraction.locale.symbols.find(fact, part).filter(|it| !it.symbols.is_empty()) else {
        return fact_text::of_part(extraction, fact, part);
    };
    let spaced = entry.symbols.iter().flat_map(|it| [Inline::Text(" ".into()), Inline::Symbol(it.clone())]);
    let mut text = RichText::from_iter(spaced.skip(1));
    if !entry.is_distinct && extraction.plan.requires(fact, part) {
        text.push_str(" ");
        text.append(fact_text::of_part(extraction, fact, part));
    }
    text
}

/// The warning for a fact whose type has symbols, but none for its value.
pub fn unknown_symbol(
    extraction: &Extraction,
    fact: &Fact,
    mut parts: impl Iterator<Item = usize>,
) -> Option<Diagnostic> {
    let symbols = Some(&extraction.locale.symbols).filter(|it| it.has_type(fact.kind.as_str()))?;
    let value = parts.find(|part| fact.parts[*part].0 == PartName::VALUE)?;
    symbols.find(fact, value).is_none().then(|| symbols.unknown(fact, value))
}

/// The words to look for in print: the meaning of each symbol, which may print elsewhere as a repeat, and the rest.
pub fn wordings(text: RichText) -> Vec<Text> {
    let (symbols, rest): (Vec<_>, Vec<_>) = text.into_iter().partition(is_symbol);
    let pieces = symbols.into_iter().map(|it| RichText::from_iter([it])).chain([RichText::from_iter(rest)]);
    pieces.map(|piece| fact_text::characters(&piece)).filter(|said| !said.trim().is_empty()).collect()
}

/// Drops the symbols whose files are among `pictures`, each with its space, and adds the files of the others.
pub fn without_repeats(text: RichText, pictures: &mut Vec<Text>) -> RichText {
    if !text.inlines().iter().any(is_symbol) {
        return text;
    }
    let (mut kept, mut follows_repeat) = (Vec::new(), false);
    for inline in text {
        let is_repeat = matches!(&inline, Inline::Symbol(symbol) if pictures.contains(&symbol.file));
        match inline {
            _ if is_repeat => {}
            Inline::Text(text) if follows_repeat => kept.push(Inline::Text(text.trim_start().into())),
            Inline::Symbol(symbol) => {
                pictures.push(symbol.file.clone());
                kept.push(Inline::Symbol(symbol));
            }
            other => kept.push(other),
        }
        follows_repeat = is_repeat;
    }
    kept.pop_if(|last| matches!(last, Inline::Text(text) if text.trim().is_empty()));
    kept.into_iter().collect()
}

pub fn is_symbol(inline: &Inline) -> bool {
    matches!(inline, Inline::Symbol(_))
}

pub fn has_symbol(text: &RichText) -> bool {
    text.inlines().iter().any(is_symbol) || text.elements().any(|(_, inner)| has_symbol(inner))
}
