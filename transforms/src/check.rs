//! Checks compiled transforms against a project's facts and languages.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::settings::Languages;
use galley_model::{Diagnostic, FactInfo, FactType, Language, PartName};

use crate::filter::Filter;
use crate::source::{Report, Span};
use crate::syntax::{ByLanguage, Operand, Piece, Placeholder, Reference, Template, Transform};
use crate::{TransformId, Transforms};

/// A fact type in a transform, with the part that is needed of it.
struct Mention<'a> {
    kind: &'a FactType,
    part: Option<&'a str>,
    span: &'a Span,
    is_barcode: bool,
}

pub(crate) fn facts(transforms: &Transforms, known: &[FactInfo], report: &mut Report) {
    let mut parts: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for info in known {
        parts.entry(info.kind.as_str()).or_default().extend(info.parts.iter().map(PartName::as_str));
    }
    for transform in &transforms.transforms {
        // The same mistake in each of five languages is reported once.
        let mut reported = BTreeSet::new();
        for Mention { kind, part, span, is_barcode } in mentions(transform) {
            match (parts.get(kind.as_str()), part) {
                (None, _) if reported.insert((kind, None)) => {
                    let remedy = match transforms.get(kind.as_str()) {
                        Some(id) if transforms.transforms[id.0].span != transform.span => {
                            format!("write `@{kind}` for the transform of that name")
                        }
                        _ => {
                            let otherwise = match is_barcode {
                                true => {
                                    "if it is a column of packages, list it in the publication's `package_barcodes`"
                                }
                                false => {
                                    "add it to the data, or remove it here; text to compare goes in quotes"
                                }
                            };
                            report.suggest(kind.as_str(), parts.keys().copied(), otherwise)
                        }
                    };
                    let message = format!("no item has a fact of type `{kind}`");
                    report.add(span.clone(), Diagnostic::warning("transform-unknown-fact", message, remedy));
                }
                (Some(parts), Some(part))
                    if !parts.is_empty() && !parts.contains(&part) && reported.insert((kind, Some(part))) =>
                {
                    let all = format!("name one of its parts: `{}`", parts.join("`, `"));
                    let remedy = report.suggest(part, parts.iter().copied(), &all);
                    let message = format!("no `{kind}` fact has the part `{part}`");
                    report.add(span.clone(), Diagnostic::warning("transform-unknown-part", message, remedy));
                }
                _ => {}
            }
        }
    }
}

fn mentions(transform: &Transform) -> Vec<Mention<'_>> {
    fn of(placeholder: &Placeholder, needs_value: bool) -> Option<Mention<'_>> {
        let Reference::Fact(fact) = &placeholder.reference else { return None };
        let part = (needs_value || fact.part.is_some()).then(|| fact.part());
        let is_barcode = placeholder.filters.iter().any(|filter| matches!(filter, Filter::Barcode(_)));
        Some(Mention { kind: &fact.kind, part, span: &placeholder.span, is_barcode })
    }
    let mut all: Vec<_> = transform
        .each
        .iter()
        .map(|(kind, span)| Mention { kind, part: None, span, is_barcode: false })
        .collect();
    for template in transform.templates() {
        template.placeholders(&mut |placeholder| all.extend(of(placeholder, true)));
    }
    for condition in transform.conditions() {
        condition.operands(&mut |operand, is_compared| match operand {
            Operand::Value(value) => all.extend(of(value, is_compared || !value.filters.is_empty())),
            Operand::Count(kind, span) => all.push(Mention { kind, part: None, span, is_barcode: false }),
            Operand::Number(_) | Operand::Text(_) => {}
        });
    }
    all.sort_by_key(|mention| mention.span.start);
    all
}

pub(crate) fn languages(
    transforms: &Transforms,
    languages: &Languages,
    printed: &[Language],
    report: &mut Report,
) {
    for language in printed.iter().collect::<BTreeSet<_>>() {
        let preference = languages.preference(language);
        for transform in &transforms.transforms {
            for rule in transform.rules() {
                check_language(&rule.text, has_words, language, &preference, report);
            }
            for separator in [&transform.join, &transform.last].into_iter().flatten() {
                check_language(
                    separator,
                    |text| text.contains(char::is_alphabetic),
                    language,
                    &preference,
                    report,
                );
            }
        }
    }
}

fn check_language<T>(
    text: &ByLanguage<T>,
    has_words: impl Fn(&T) -> bool,
    language: &Language,
    preference: &[Option<Language>],
    report: &mut Report,
) {
    let ByLanguage::Table(_, span) = text else { return };
    // The languages that were asked for come before the untagged value, and the default language after it.
    let asked_for = preference.split(Option::is_none).next().unwrap_or_default();
    match text.choose(preference) {
        None => report.add(span.clone(), no_text(language)),
        Some(chosen) if text.choose(asked_for).is_none() && has_words(chosen) => {
            let message = format!("there is no text for `{language}`, so the default language's prints");
            let remedy = format!("add one, or give `{language}` a fallback in galley.toml");
            report.add(span.clone(), Diagnostic::warning("transform-untranslated", message, remedy));
        }
        Some(_) => {}
    }
}

pub(crate) fn translated(
    transforms: &Transforms,
    id: TransformId,
    languages: &Languages,
    printed: &[Language],
    report: &mut Report,
) {
    let (transform, name) = (&transforms.transforms[id.0], transforms.name(id));
    for language in
        printed.iter().filter(|it| it.primary() != languages.default.primary()).collect::<BTreeSet<_>>()
    {
        let own = Vec::from_iter(language.and_broader().map(Some));
        let preference = languages.preference(language);
        let texts = transform.rules().map(|rule| &rule.text);
        let in_text = texts.filter(|text| is_foreign(text, is_in_a_language, &own, &preference)).map(span_of);
        let separators = [&transform.join, &transform.last].into_iter().flatten();
        let in_separator =
            separators.filter(|it| is_foreign(it, |it| has_own_words(it), &own, &preference)).map(span_of);
        if let Some(span) = in_text.chain(in_separator).next() {
            let span = span.unwrap_or(&transform.span);
            let message =
                format!("`{name}` has words that are not in `{language}`, and its facts may not fall back");
            let remedy = format!(
                "give its `text`, `join` and `last` in each language, as in `text.{} = \"…\"` and `text.{language} = \"…\"`",
                languages.default
            );
            report.add(span.clone(), Diagnostic::error("transform-untranslated", message, remedy));
        }
    }
}

/// Whether the language with the tags `own` would print the words of another language.
fn is_foreign<T>(
    text: &ByLanguage<T>,
    has_words: fn(&T) -> bool,
    own: &[Option<Language>],
    preference: &[Option<Language>],
) -> bool {
    match text {
        ByLanguage::Same(text) => has_words(text),
        _ => text.choose(own).is_none() && text.choose(preference).is_some_and(has_words),
    }
}

fn span_of<T>(text: &ByLanguage<T>) -> Option<&Span> {
    if let ByLanguage::Table(_, span) = text { Some(span) } else { None }
}

fn is_in_a_language(template: &Template) -> bool {
    let mut found = false;
    template.pieces(&mut |piece| found |= matches!(piece, Piece::Text(text) if has_own_words(text)));
    found
}

/// Whether the text has words to translate. Units and initials, as in `CAS {number}` and `{limit} ppm`, do not count.
fn has_own_words(text: &str) -> bool {
    let is_initials = |word: &str| word.len() <= 3 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    let mut words = text.split_whitespace().map(|word| word.trim_matches(['(', ')', ',', '.', ':', ';']));
    words.any(|word| {
        galley_model::has_words(word) && !is_initials(word) && !galley_model::measure::is_unit(word)
    })
}

pub(crate) fn no_text(language: &Language) -> Diagnostic {
    Diagnostic::error(
        "transform-language",
        format!("there is no text for `{language}`, nor for a language that it falls back on"),
        format!("add one for `{language}` or for the default language"),
    )
}

fn has_words(template: &Template) -> bool {
    let mut found = false;
    template.pieces(&mut |piece| {
        found |= matches!(piece, Piece::Text(text) if text.contains(char::is_alphabetic))
    });
    found
}
