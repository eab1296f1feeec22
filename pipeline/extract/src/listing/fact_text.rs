//! The text of a fact when no transform gives it words.

use compact_str::format_compact;
use galley_model::{Fact, Inline, RichText, Text, has_words, measure};
use galley_plan::parts::{is_named, readable_parts};
use galley_transforms::from_html;

use crate::extraction::Extraction;
use crate::listing::symbols::with_symbols;

/// The text of a part in the extraction's language, if that differs from its stored text. A number gets the
/// language's decimal mark and a minus sign. A required fact that holds the key of a phrase prints the phrase, unless the key is a
/// code such as `H300`, which a reader may want to see.
pub fn localised(extraction: &Extraction, fact: &Fact, part: usize) -> Option<Text> {
    let (plan, locale, (name, text)) = (extraction.plan, extraction.locale, &fact.parts[part]);
    if let Some(number) = as_number(extraction, text, fact.is_verbatim) {
        let is_code = plan.settings.is_text(fact.kind.as_str()) || plan.codes.has(&fact.kind, name);
        return (!is_code).then_some(number);
    }
    plan.required(&fact.kind)?;
    locale.typed_phrase(text).filter(|_| has_words(text)).map(Text::from)
}

/// A number or a measure with minus signs and the language's decimal mark, if that changes it. With `is_verbatim` it
/// has its decimal marks already.
pub fn as_number(extraction: &Extraction, text: &str, is_verbatim: bool) -> Option<Text> {
    let marked = extraction.locale.with_decimal_mark(text).filter(|_| !is_verbatim);
    let signed = measure::with_minus_signs(marked.as_deref().unwrap_or(text));
    signed.filter(|_| extraction.has_minus_signs).or(marked)
}

/// Whether a part is a measure such as `4,500 kg`, whose separator a load has left as it was typed.
pub fn is_undecided_measure(extraction: &Extraction, fact: &Fact, part: usize) -> bool {
    let (plan, (name, text)) = (extraction.plan, &fact.parts[part]);
    let is_undecided = |number: &str| {
        let Some((whole, rest)) = number.split_once(['.', ',']) else { return false };
        let is_as_typed = number.contains(',') || plan.codes.has(&fact.kind, name);
        is_as_typed && rest.len() == 3 && whole.len() <= 3 && !whole.starts_with('0')
    };
    text.contains(['.', ','])
        && measure::numbers(text).is_some_and(|numbers| numbers.into_iter().any(|at| is_undecided(&text[at])))
        && !plan.settings.is_text(fact.kind.as_str())
}

/// The text of one part, with its markup if it has any.
pub fn of_part(extraction: &Extraction, fact: &Fact, part: usize) -> RichText {
    let stored = &fact.parts[part].1;
    match localised(extraction, fact, part) {
        Some(text) => RichText::from_phrase(&text),
        None if extraction.plan.settings.fact(fact.kind.as_str()).markup || Fact::is_html(stored) => {
            from_html(stored)
        }
        None => RichText::from_plain(stored),
    }
}

/// A fact's parts joined by spaces, as in a name or an index term.
pub fn joined_parts(extraction: &Extraction, fact: &Fact) -> RichText {
    let mut text = RichText::default();
    for part in readable_parts(fact) {
        text.push_str(if text.is_empty() { "" } else { " " });
        text.append(of_part(extraction, fact, part));
    }
    text
}

/// Some parts of a fact, each after its name: `min 5, max 80 kg`. The phrase `label.TYPE.PART` translates a name.
/// A part that has symbols prints as those.
pub fn with_names(extraction: &Extraction, fact: &Fact, parts: impl Iterator<Item = usize>) -> RichText {
    let (mut text, mut follows_name) = (RichText::default(), false);
    for part in parts {
        let name = fact.parts[part].0.as_str();
        if !text.is_empty() {
            text.push_str(if name != "unit" && (follows_name || is_named(name)) { ", " } else { " " });
        }
        if is_named(name) {
            text.push_str(
                extraction.locale.label(&format_compact!("{}.{name}", fact.kind), &default_label(name)),
            );
            text.push_str(" ");
            follows_name = true;
        }
        text.append(with_symbols(extraction, fact, part));
    }
    text
}

/// A part's name as it prints where no phrase translates it.
pub fn default_label(part: &str) -> String {
    part.replace('_', " ")
}

/// The text as XML holds it, without the numbers of lists and all else that only markup says. A barcode
/// counts as its value.
pub fn characters(text: &RichText) -> Text {
    let pieces = text.inlines().iter().map(|inline| match inline {
        Inline::Text(text) | Inline::Link(_, text) => text.clone(),
        Inline::Symbol(symbol) => symbol.meaning.clone(),
        Inline::Barcode(barcode) => barcode.value().into(),
        Inline::Tagged(_, content) => characters(content),
    });
    pieces.collect()
}
