//! The texts of a catalog that need a translation, whether they have one or not.

use std::collections::BTreeMap;

use galley_locale::{Phrases, Word};
use galley_model::{
    Fact, FactValue, Kind, Language, PartName, Phrase, Settings, Stale, Text, TextKey, Translatable,
    has_words,
};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::Plan;
use crate::content::ItemIndex;
use crate::field_list::{FieldSource, is_built_in};
use crate::outline::Outline;
use crate::parts;

/// The fact types that hold words in any project, even in one that has no translation yet.
const WORDS: [&str; 4] = ["name", "text", "caption", "description"];
/// The fact types and parts that Galley reads itself, and does not print.
const NOT_WORDS: [&str; 5] = ["about", "data", "file", "sort_key", "target"];

/// Whether a part of a fact type is one to translate. `is_tagged` tells if some item has it in a named language.
pub fn holds_words(settings: &Settings, kind: &str, part: &str, is_tagged: impl Fn() -> bool) -> bool {
    let settings = settings.fact(kind);
    let is_value = part == PartName::VALUE.as_str();
    let is_evident = || {
        is_tagged()
            || (is_value && (settings.markup || WORDS.contains(&kind)))
            || part == "caption"
            || !settings.may_fall_back()
    };
    let is_internal = NOT_WORDS.contains(&part)
        || NOT_WORDS.contains(&kind)
        || (kind == "image" && (is_value || part == "address"));
    settings.may_print() && !is_internal && settings.translate.unwrap_or_else(is_evident)
}

/// Whether a value is untagged and the same in all languages. Usually any letter is worth a translator's look. In a
/// type that may not fall back only words count, so that its codes and measures need no translation.
pub fn is_neutral(settings: &Settings, value: &FactValue) -> bool {
    value.language.is_empty()
        && match settings.fact(value.kind).may_fall_back() {
            true => !value.value.contains(char::is_alphabetic),
            false => !has_words(value.value),
        }
}

struct TranslatableFinder<'p, 'a> {
    plan: &'p Plan<'a>,
    language: &'p Language,
    /// The languages in which a text is looked for, best first. The empty tag stands for the untagged value.
    preference: Vec<Text>,
    phrases: Phrases,
    printed: FxHashSet<&'p str>,
    tagged: FxHashSet<(&'p str, &'p str)>,
}

impl<'a> Plan<'a> {
    /// The texts that a catalog with these outlines prints: its phrases by key, then its facts by item.
    pub fn translatable<'o>(
        &self,
        outlines: impl IntoIterator<Item = &'o Outline>,
        language: &Language,
        is_wanted: impl Fn(&Translatable) -> bool + Sync,
    ) -> Vec<Translatable<'_>> {
        let mut items = Vec::new();
        outlines.into_iter().for_each(|outline| outline.visit(&mut |node| items.push(node.item)));
        items.par_sort_unstable();
        items.dedup();
        let finder = TranslatableFinder::new(self, language);
        let mut texts: Vec<_> = finder.phrases(self).into_iter().filter(&is_wanted).collect();
        texts.par_extend(items.into_par_iter().flat_map_iter(|item| finder.facts(item)).filter(&is_wanted));
        texts
    }
}

impl<'p, 'a> TranslatableFinder<'p, 'a> {
    fn new(plan: &'p Plan<'a>, language: &'p Language) -> Self {
        let (languages, content) = (&plan.settings.languages, plan.content);
        let tag = |tag: &Option<Language>| Text::from(tag.as_ref().map_or("", Language::as_str));
        let of_fields = plan.field_list.all().flat_map(|field| &field.reads);
        let of_indexes = plan.publication.indexes.values().map(|index| &index.kind);
        let printed = of_fields.chain(of_indexes).chain(&plan.publication.xrefs).map(|kind| kind.as_str());
        Self {
            plan,
            language,
            preference: languages.preference(language).iter().map(tag).collect(),
            phrases: Phrases::new(&content.phrases, languages, language),
            printed: printed.chain(["name", "image", "caption"]).collect(),
            tagged: plan.tagged().iter().map(|(kind, part)| (kind.as_str(), part.as_str())).collect(),
        }
    }

    fn is_default(&self) -> bool {
        self.language.primary() == self.plan.settings.languages.default.primary()
    }

    /// Picks two from the texts of one key, which come with their languages: the one to translate from, and the one
    /// in this language.
    fn choose<'t>(
        &self,
        texts: impl Iterator<Item = (&'t str, &'t str)> + Clone,
    ) -> (Option<&'t str>, Option<&'t str>) {
        let find = |tag: &str| texts.clone().find(|(language, _)| *language == tag).map(|(_, text)| text);
        let is_own = |tag: &&Text| match tag.as_str() {
            "" => self.is_default(),
            tag => tag.split('-').next() == Some(self.language.primary()),
        };
        let default = &self.plan.settings.languages.default;
        let source = default.and_broader().find_map(|tag| find(tag.as_str())).or_else(|| find(""));
        (source, self.preference.iter().filter(is_own).find_map(|tag| find(tag)))
    }

    fn own_stale<'t>(&self, stale: impl Iterator<Item = Stale<'t>> + Clone) -> Option<Stale<'t>> {
        let own = self.choose(stale.clone().map(|it| (it.language, it.language))).1?;
        stale.into_iter().find(|it| it.language == own)
    }

    fn facts(&self, item: ItemIndex) -> Vec<Translatable<'a>> {
        let content = self.plan.content;
        let values: Vec<_> = content.facts(item).filter(|value| self.is_translatable(value)).collect();
        let parts = values.chunk_by(|a, b| (a.kind, a.seq, a.part) == (b.kind, b.seq, b.part));
        let texts = parts.filter_map(|values| {
            let languages = &self.plan.settings.languages;
            let (stale, current): (Vec<&FactValue>, Vec<_>) =
                values.iter().partition(|it| it.is_stale(values, languages));
            let (source, translation) = self.choose(current.iter().map(|it| (it.language, it.value)));
            let (FactValue { kind, seq, part, .. }, source) =
                (values[0], source.unwrap_or(current.first()?.value));
            let stale = stale.iter().map(|it| Stale {
                language: it.language,
                source: it.source,
                translation: it.value,
            });
            let is_key = |it: &FactValue| it.language.is_empty() && self.phrases.get(it.value).is_some();
            let is_neutral = values.iter().all(|it| is_key(it) || is_neutral(self.plan.settings, it));
            (!is_neutral).then(|| Translatable {
                key: TextKey::Fact {
                    item: content.item(item).id.clone(),
                    kind: kind.into(),
                    seq,
                    part: part.into(),
                },
                source,
                translation,
                stale: self.own_stale(stale).filter(|_| translation.is_none()),
                context: "",
                is_html: self.plan.settings.fact(kind).markup || Fact::is_html(source),
            })
        });
        let mut texts: Vec<_> = texts.collect();
        if texts.iter().any(|text| text.translation.is_none()) {
            let context = self.context(item);
            texts.iter_mut().for_each(|text| text.context = context);
        }
        texts
    }

    fn is_translatable(&self, &FactValue { kind, part, .. }: &FactValue<'a>) -> bool {
        self.printed.contains(kind)
            && holds_words(self.plan.settings, kind, part, || self.tagged.contains(&(kind, part)))
    }

    fn context(&self, item: ItemIndex) -> &'a str {
        let content = self.plan.content;
        let name = |item| {
            let names: Vec<_> = content.facts(item).filter(|it| it.kind == "name" && it.seq == 1).collect();
            self.choose(names.iter().map(|it| (it.language, it.value))).0
        };
        let is_near = |above: &ItemIndex| *above == item || content.item(*above).kind != Kind::Section;
        content.self_and_ancestors(item).take_while(is_near).find_map(name).unwrap_or_default()
    }

    /// The project's phrases, Galley's words where it lacks them, and headers that print as labels.
    fn phrases<'t>(&self, plan: &'t Plan<'a>) -> Vec<Translatable<'t>> {
        let is_stale = Phrase::stale(&plan.content.phrases, &plan.settings.languages);
        let (stale, mut rows): (Vec<_>, Vec<_>) =
            plan.content.phrases.iter().filter(|it| !it.text.is_empty()).partition(|it| is_stale(it));
        rows.sort_by_key(|phrase| &phrase.key);
        let texts_of = |key: &str| {
            let rows = &rows[rows.partition_point(|it| it.key.as_str() < key)..];
            let rows = &rows[..rows.partition_point(|it| it.key == key)];
            rows.iter().map(|&it| (it.language.as_ref().map_or("", Language::as_str), it.text.as_str()))
        };
        let default = &plan.settings.languages.default;
        let of_project =
            rows.iter().filter(|it| Word::from_key(&it.key).is_none()).map(|it| (it.key.clone(), None));
        let lacks_words = !Phrases::new(&[], &plan.settings.languages, self.language).has_own_words();
        let words = Word::ALL.iter().filter(|word| lacks_words && **word != Word::Per);
        let words = words.map(|word| (Text::from(word.key()), Some(word.text(default))));
        let labelled = plan.field_list.all().filter(|field| {
            let is_of_leaf = |kind| is_built_in(kind, field.name.as_str());
            field.source == FieldSource::LabelledFacts
                && ![Kind::Text, Kind::Image, Kind::Xref].into_iter().any(is_of_leaf)
        });
        let labels = labelled.map(|it| (format!("label.{}", it.name).into(), Some(it.label.as_str())));
        let of_parts = plan
            .field_list
            .all()
            .filter(|it| matches!(it.source, FieldSource::Facts | FieldSource::LabelledFacts));
        let part_labels = of_parts.flat_map(|field| {
            let info = plan.content.fact_types.iter().find(|info| field.reads.contains(&info.kind));
            let parts =
                info.into_iter().flat_map(|info| &info.parts).filter(|part| !field.omits.contains(part));
            let named = parts.filter(|part| parts::is_named(part.as_str()));
            named.map(|part| (format!("label.{}.{part}", field.name).into(), Some(part.as_str())))
        });

        // Of two entries for one key, the later wins.
        let keys: BTreeMap<_, _> = of_project.chain(words).chain(labels).chain(part_labels).collect();
        let texts = keys.into_iter().filter_map(|(key, built_in)| {
            let (source, own) = self.choose(texts_of(&key));
            // A phrase without a language serves all languages, as its author meant it to.
            let for_all = texts_of(&key).find(|(language, _)| language.is_empty()).map(|(_, text)| text);
            let translation = own.or(for_all).or(built_in.filter(|_| self.is_default()));
            let is_galleys = key.starts_with("galley.") && !lacks_words;
            let source = source.or(built_in).filter(|_| !is_galleys)?;
            let stale = stale.iter().filter(|it| it.key == key && translation.is_none()).map(|it| Stale {
                language: it.tag(),
                source: it.source.as_deref().unwrap_or_default(),
                translation: &it.text,
            });
            let stale = self.own_stale(stale);
            Some(Translatable {
                key: TextKey::Phrase(key),
                source,
                translation,
                stale,
                context: "",
                is_html: false,
            })
        });
        texts.collect()
    }
}
