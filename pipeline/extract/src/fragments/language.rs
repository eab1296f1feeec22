//! Chooses the language of each fact.

use std::fmt::Display;

use galley_model::{
    Diagnostic, Fact, FactType, FactValue, ItemId, Language, PartName, Severity, TextKey, has_words, measure,
};
use galley_plan::content::ItemIndex;
use galley_plan::holds_words;
use smallvec::SmallVec;

use crate::extraction::Extraction;
use crate::log::StageLog;

/// The name of the fact by which a listing is filed, and of the part by which a generated cross reference is.
const SORT_KEY: &str = "sort_key";

pub fn facts(extraction: &Extraction, item: ItemIndex, log: &mut StageLog) -> Vec<Fact> {
    facts_of_types(extraction, item, |_| true, log)
}

pub fn facts_of_types(
    extraction: &Extraction,
    item: ItemIndex,
    is_wanted: impl Fn(&str) -> bool,
    log: &mut StageLog,
) -> Vec<Fact> {
    let content = extraction.plan.content;
    let values: SmallVec<[FactValue; 24]> = content.facts(item).filter(|it| is_wanted(it.kind)).collect();
    in_one_language(extraction, &content.item(item).id, &values, log)
}

/// Makes facts of an item's stored values, which are in the store's order. Each fact is in one language.
pub fn in_one_language(
    extraction: &Extraction,
    item: &ItemId,
    values: &[FactValue],
    log: &mut StageLog,
) -> Vec<Fact> {
    let languages = &extraction.plan.settings.languages;
    let (mut current, mut stale) = (Vec::new(), Vec::new());
    if values.iter().any(|value| !value.source.is_empty()) {
        for of_part in values.chunk_by(|a, b| (a.kind, a.seq, a.part) == (b.kind, b.seq, b.part)) {
            for value in of_part {
                if value.is_stale(of_part, languages) { &mut stale } else { &mut current }.push(*value);
            }
        }
    }
    let values = if stale.is_empty() { values } else { &current };
    let chooser = LanguageChooser { extraction, item, stale: &stale };
    chooser.warn_of_stale(values, log);
    let mut facts = Vec::with_capacity(values.len());
    // The store gives `name` before `sort_key`.
    let mut name = None;
    for values in values.chunk_by(|a, b| a.seq == b.seq && a.kind == b.kind) {
        let language = match (values[0].kind, name) {
            (SORT_KEY, Some((language, names))) => language_of_sort_key(values, language, names),
            _ => chooser.choose(values, log),
        };
        let Some(language) = language else { continue };
        if values[0].kind == "name" {
            name.get_or_insert((language, values));
        }
        facts.push(chooser.fact(values, language));
    }
    facts
}

/// The language of the sort key to use. A key for another language's name would file this name in the wrong place. An
/// untagged key belongs to the untagged name, if there is one.
fn language_of_sort_key<'v>(keys: &[FactValue], of_name: &'v str, names: &[FactValue]) -> Option<&'v str> {
    let has = |values: &[FactValue], language: &str| values.iter().any(|value| value.language == language);
    (has(keys, of_name) || (has(keys, "") && !has(names, ""))).then_some(of_name)
}

struct LanguageChooser<'a> {
    extraction: &'a Extraction<'a>,
    item: &'a ItemId,
    /// The translations of an earlier wording, which count as missing.
    stale: &'a [FactValue<'a>],
}

impl<'a> LanguageChooser<'a> {
    /// Chooses one language for all of a fact's tagged parts. The empty string stands for the untagged values.
    fn choose(&self, values: &[FactValue], log: &mut StageLog) -> Option<&'a str> {
        let locale = self.extraction.locale;
        if !locale.is_default && self.has_untranslated_words(values) {
            log.report(self.untranslated(values));
            return Some("");
        }
        if values.iter().all(|value| value.language.is_empty()) {
            if self.stale_value(values).is_some() {
                log.count_fallback(&values[0].kind.into(), "untagged", 1);
            }
            return Some("");
        }
        let printed = || values.chunk_by(|a, b| a.part == b.part).filter(|part| part[0].part != SORT_KEY);
        let tagged = || printed().filter(|part| part.iter().any(is_tagged));
        let has = |part: &[FactValue], language: &str| part.iter().any(|value| value.language == language);
        let lacking = |language: &str| tagged().filter(|part| !has(part, language) && !has(part, "")).count();
        let languages =
            locale.preference.iter().map(|language| language.as_ref().map_or("", Language::as_str));
        let languages = languages.filter(|language| has(values, language));
        if tagged().next().is_none() {
            // Only its sort key has a language, and no language needs one.
            return printed().next().and(languages.chain([""]).next());
        }
        let usable = languages.filter(|language| tagged().any(|part| has(part, language)));

        let kind = FactType::from(values[0].kind);
        let place = |problem: Diagnostic| problem.for_item(self.item).in_field(&kind);
        let wanted = &locale.language;
        let remedy = || format!("add its text in `{wanted}`");
        let settings = self.extraction.plan.settings.fact(kind.as_str());
        let strict = |problem: Diagnostic| match settings.may_print()
            && (settings.is_required() || !settings.may_fall_back())
        {
            true => problem.with_severity(Severity::Error),
            false => problem,
        };
        let Some(language) = usable.min_by_key(|language| lacking(language)) else {
            let message = format!(
                "{kind}#{} has no text in `{wanted}`, or in a language to fall back on",
                values[0].seq
            );
            log.report(place(strict(Diagnostic::warning("missing-translation", message, remedy()))));
            return values
                .iter()
                .any(|value| !is_tagged(value) && value.part != PartName::ABOUT.as_str())
                .then_some("");
        };
        if lacking(language) > 0 {
            let message = format!("no one language has all the parts of {kind}#{}", values[0].seq);
            log.report(place(strict(Diagnostic::warning("missing-translation", message, remedy()))));
        }
        // An untagged value beside translations is taken to be in the default language.
        let is_own = match language {
            "" => locale.is_default,
            _ => language.split('-').next() == Some(wanted.primary()),
        };
        let uses_untagged = !locale.is_default && tagged().any(|part| !has(part, language) && has(part, ""));
        if !is_own || uses_untagged {
            let from = if is_own || language.is_empty() { "untagged" } else { language };
            log.count_fallback(&kind, from, 1);
            if !settings.may_fall_back() && settings.may_print() {
                log.report(self.untranslated(values));
            }
        }
        Some(language)
    }

    /// Whether a fact that may not fall back has an untagged part with words in it. Such words are taken to be in the
    /// default language. The key of a phrase does not count.
    fn has_untranslated_words(&self, values: &[FactValue]) -> bool {
        let (settings, phrases) = (self.extraction.plan.settings, &self.extraction.locale.phrases);
        !settings.fact(values[0].kind).may_fall_back()
            && values.chunk_by(|a, b| a.part == b.part).any(|part| {
                matches!(part, [only] if !is_tagged(only)
                    && holds_words(settings, only.kind, only.part, || true)
                    && has_words(only.value)
                    && phrases.get(only.value).is_none())
            })
    }

    /// Warns of each translation that no longer prints, where that does not stop the build.
    fn warn_of_stale(&self, current: &[FactValue], log: &mut StageLog) {
        let wanted = self.extraction.locale.language.primary();
        let is_wanted = |value: &FactValue| value.language.split('-').next() == Some(wanted);
        for &FactValue { kind, seq, part, language, source, .. } in
            self.stale.iter().filter(|it| is_wanted(it))
        {
            let settings = self.extraction.plan.settings.fact(kind);
            let is_replaced =
                current.iter().any(|it| (it.kind, it.seq, it.part) == (kind, seq, part) && is_wanted(it));
            if settings.may_fall_back() && settings.may_print() && !is_replaced {
                let key =
                    TextKey::Fact { item: self.item.clone(), kind: kind.into(), seq, part: part.into() };
                let mut problem = stale_translation(&key, &format_args!("{kind}#{seq}"), language, source);
                problem.message.push_str(", and does not print");
                log.report(
                    problem
                        .with_severity(Severity::Warning)
                        .for_item(self.item)
                        .in_field(FactType::from(kind)),
                );
            }
        }
    }

    /// A stale translation of the fact into the wanted language.
    fn stale_value(&self, values: &[FactValue]) -> Option<&FactValue<'a>> {
        let wanted = self.extraction.locale.language.primary();
        let mut of_fact = self.stale.iter().filter(|it| (it.kind, it.seq) == (values[0].kind, values[0].seq));
        of_fact.find(|it| it.language.split('-').next() == Some(wanted))
    }

    fn untranslated(&self, values: &[FactValue]) -> Diagnostic {
        let (FactValue { kind, seq, .. }, wanted) = (values[0], &self.extraction.locale.language);
        let problem = if let Some(&FactValue { part, language, source, .. }) = self.stale_value(values) {
            let key = TextKey::Fact { item: self.item.clone(), kind: kind.into(), seq, part: part.into() };
            stale_translation(&key, &format_args!("{kind}#{seq}"), language, source)
        } else {
            let message = format!("{kind}#{seq} has no text in `{wanted}`, and may not fall back");
            let remedy = match values.iter().any(is_tagged) {
                true => format!("add its text in `{wanted}`"),
                false => format!(
                    "add its text in `{wanted}`; if it is the same in all languages, set `translate = false` under [facts.{kind}]"
                ),
            };
            Diagnostic::error("missing-translation", message, remedy)
        };
        problem.for_item(self.item).in_field(FactType::from(kind))
    }

    fn fact(&self, values: &[FactValue], language: &str) -> Fact {
        let text = || Vec::from_iter(values.iter().filter(|value| value.part != SORT_KEY).copied());
        let parts = values.chunk_by(|a, b| a.part == b.part).filter_map(|part| {
            let find = |language: &str| part.iter().find(|value| value.language == language);
            let is_foreign_key =
                part[0].part == SORT_KEY && language_of_sort_key(part, language, &text()).is_none();
            find(language)
                .or_else(|| find(""))
                .filter(|_| !is_foreign_key)
                .map(|value| (value.part, value.value))
        });
        let mut fact = Fact::new(values[0].kind, values[0].seq, parts);
        let is_own_number = |it: &FactValue| {
            it.language == language
                && it.value.contains(['.', ','])
                && (measure::numbers(it.value).is_some()
                    || measure::with_decimal_mark(it.value, ',').is_some())
        };
        fact.is_verbatim = !language.is_empty() && values.iter().any(is_own_number);
        if values.iter().any(is_tagged) && self.extraction.plan.looks_up_values(values[0].kind) {
            let languages = &self.extraction.plan.settings.languages;
            let mut texts = Vec::from_iter(values.iter().filter(|it| it.part == PartName::VALUE.as_str()));
            texts.sort_by_key(|it| !languages.is_source(it.language));
            fact.translations = texts.into_iter().map(|it| it.value.into()).collect();
        }
        if fact.parts.len() > 1 {
            let order = self.extraction.plan.part_orders.get(&fact.kind).map_or(&[][..], Vec::as_slice);
            // `value` leads and `about` closes, however the rows were ordered.
            fact.parts.sort_by_key(|(part, _)| {
                (*part != PartName::VALUE, *part == PartName::ABOUT, order.iter().position(|it| it == part))
            });
        }
        fact
    }
}

/// The error for a stale translation. `source` is the wording that was translated.
pub fn stale_translation(key: &TextKey, name: &dyn Display, language: &str, source: &str) -> Diagnostic {
    let earlier: String = source.trim_start_matches(Fact::HTML_START).chars().take(60).collect();
    let message = format!("the `{language}` text of {name} translates an earlier wording, `{earlier}`");
    let remedy = format!(
        "have it translated again; if it still holds, run `galley translations confirm '{key}' --language {language}`"
    );
    Diagnostic::error("stale-translation", message, remedy)
}

fn is_tagged(value: &FactValue) -> bool {
    !value.language.is_empty()
}
