//! Writes the facts of one product or group, each in the right language.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use galley_model::title::{Subject, Title};
use galley_model::{
    Decimals, Diagnostic, FactType, FactValue, Language, Phrase, Place, Settings, Text, measure,
};
use galley_store::{BatchWriter, FactRow, FactTypeRow, StoreTable};
use galley_tabular::cell::check;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Rules;
use super::document::Document;
use super::summary::CatalogSummary;
use super::texts::{self, Localized, Word};
use crate::Result;
use crate::problems::Problems;

/// The types of the standard's own elements whose values are never numbers.
const CODE_TYPES: [&str; 7] = [
    "hazard_class",
    "keyword",
    "manufacturer_number",
    "model",
    "order_with",
    "special_treatment",
    "trade_restriction",
];

/// Where a type was mentioned: the position of the file, and how many facts had been written before.
type Mention = (usize, usize);

/// Collects the fact types of a catalog, which are written after all its facts.
pub struct FactTypes {
    /// The first mention and the label of each type and part.
    types: FxHashMap<(Text, &'static str), (Mention, String)>,
    mentions: usize,
    /// The types in which `6.1` is a code, and keeps its point in every language.
    pub codes: FxHashSet<Text>,
    /// The types that have values with a unit. Those are numbers, whatever the type's other values look like.
    pub measures: FxHashSet<Text>,
    pub labels: BTreeMap<(Text, Language), Text>,
    /// The codes without a name that have kept a feature from loading, each with its first place.
    pub unnamed: BTreeMap<Text, Place>,
    /// The ETIM releases that data/ lacks, each with the one that gave a unit instead, and the first place of that.
    pub other_releases: BTreeMap<Text, (u32, Place)>,
}

impl Default for FactTypes {
    fn default() -> Self {
        let (types, mentions, measures, labels, unnamed, other_releases) = Default::default();
        Self {
            types,
            mentions,
            codes: CODE_TYPES.map(Text::from).into_iter().collect(),
            measures,
            labels,
            unnamed,
            other_releases,
        }
    }
}

impl FactTypes {
    pub fn write(self, out: &mut BatchWriter, problems: &mut Problems) -> Result<()> {
        problems.extend(self.describe_unnamed());
        problems.extend(self.other_releases.into_iter().map(|(own, (other, place))| {
            let message = format!(
                "the catalog uses {own}, and its units are taken from ETIM {other}, where they may differ"
            );
            Diagnostic::warning("bmecat-other-release", message, format!("put the release {own} in data/"))
                .at(place)
        }));
        let mut types = Vec::from_iter(self.types);
        types.sort_by_key(|(_, (order, _))| *order);
        for ((kind, part), (_, label)) in types {
            let is_code = self.codes.contains(&kind) && !self.measures.contains(&kind);
            let decimals = is_code.then_some(Decimals::Codes);
            let row = FactTypeRow { decimals, ..FactTypeRow::new(FactType::new(kind), part.into(), label) };
            out.push(StoreTable::FactTypes, 1, &row)?;
        }
        self.labels.into_iter().try_for_each(|((kind, language), text)| {
            let key = format!("label.{kind}").into();
            out.push(
                StoreTable::Phrases,
                1,
                &Phrase { key, language: Some(language), text: text.into(), source: None },
            )
        })
    }

    /// Translates the name of a part, which is given as `TYPE.PART`.
    pub fn name_part(&mut self, part: &str, name: Word) {
        for language in Word::LANGUAGES.iter().filter_map(|code| code.parse::<Language>().ok()) {
            let text = name.text(Some(&language));
            self.labels.entry((part.into(), language)).or_insert(text.into());
        }
    }

    fn describe_unnamed(&self) -> Option<Diagnostic> {
        const LISTED: usize = 10;
        let (first, place) = self.unnamed.first_key_value()?;
        let mut codes = Vec::from_iter(self.unnamed.keys().take(LISTED).map(Text::as_str)).join(", ");
        if self.unnamed.len() > LISTED {
            codes.push_str(&format!(" and {} more", self.unnamed.len() - LISTED));
        }
        let message = format!("these codes have no name or no unit, so their features do not print: {codes}");
        let remedy = format!(
            "put the ETIM or ECLASS release that the catalog uses in data/, or name each under [data]: `bmecat.names.{first:?} = \"…\"`"
        );
        Some(Diagnostic::note("bmecat-unnamed-code", message, remedy).at(place.clone()))
    }
}

/// What one file contributes to an item that other files of the catalog may have too.
pub struct Contribution {
    /// The file's languages, except those in which a newer file has the item.
    pub languages: Vec<Language>,
    /// Whether no newer file has the item, so that this one gives the values that are the same in all languages.
    pub is_newest: bool,
    /// Whether no other file has the item in the default language.
    pub fills_default: bool,
    pub has_image: bool,
}

/// Writes the facts of one item. Bad values go to `problems`, and a method fails only if the store does.
pub struct FactWriter<'a, 't> {
    pub item: &'a str,
    pub document: &'a Document,
    pub contribution: Contribution,
    pub rules: &'a Rules,
    pub summary: &'a CatalogSummary,
    pub settings: &'a Settings,
    pub fact_types: &'a mut FactTypes,
    pub out: &'a mut BatchWriter<'t>,
    pub problems: &'a mut Problems,
    /// What has been written so far, by fact type.
    pub written: FxHashMap<Text, Written>,
}

/// What has been written of one fact type.
#[derive(Default)]
pub struct Written {
    count: u32,
    last: Values,
}

/// The values of one element or feature. The first in each language make one fact, the second the next, and so on.
#[derive(Default, PartialEq)]
pub struct Values {
    pub texts: Vec<Localized>,
    pub unit: Option<Text>,
}

/// A fact type, and where in the file its values are.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub kind: &'a str,
    pub label: &'a str,
    pub line: u32,
}

/// One part of one fact.
#[derive(Clone, Copy)]
pub struct FactPart<'a> {
    pub field: Field<'a>,
    pub seq: u32,
    pub part: &'static str,
}

impl FactWriter<'_, '_> {
    /// Writes the next facts of a type, and returns their numbers. Values that repeat the last ones are skipped, since
    /// a product often has the same feature in two classification systems.
    pub fn series(&mut self, field: Field, values: Values) -> Result<RangeInclusive<u32>> {
        let known = self.written.get(field.kind);
        let before = known.map_or(0, |written| written.count);
        if values.texts.is_empty() || known.is_some_and(|written| written.last == values) {
            return Ok(before + 1..=before);
        }
        let (mut counts, mut count) = (Vec::<(Option<Language>, u32)>::new(), before);
        let is_untagged = values.texts.iter().all(|it| it.language.is_none());
        for (language, text) in self.tagged(field.kind, &values.texts) {
            let position = counts.iter().position(|(known, _)| *known == language).unwrap_or(counts.len());
            if position == counts.len() {
                counts.push((language.clone(), before));
            }
            counts[position].1 += 1;
            let slot = FactPart { field, seq: counts[position].1, part: "value" };
            count = count.max(slot.seq);
            let marked =
                language.as_ref().filter(|_| is_untagged).and_then(|it| self.with_own_mark(field, text, it));
            self.write(slot, language.as_ref(), marked.as_deref().unwrap_or(text))?;
            // A file for each language may also have its own word for the unit.
            if let Some(unit) = values.unit.as_ref().filter(|_| self.rules.is_split_by_language) {
                self.write(FactPart { part: "unit", ..slot }, language.as_ref(), unit)?;
            }
        }
        if let Some(unit) = values.unit.as_ref().filter(|_| !self.rules.is_split_by_language) {
            (before + 1..=count)
                .try_for_each(|seq| self.write(FactPart { field, seq, part: "unit" }, None, unit))?;
        }
        self.written.insert(field.kind.into(), Written { count, last: values });
        Ok(before + 1..=count)
    }

    /// Gives a number the decimal comma of `language`, if it has one. A build leaves values that are tagged with a
    /// language as they are.
    fn with_own_mark(&self, field: Field, text: &str, language: &Language) -> Option<Text> {
        measure::with_decimal_mark(text, ',').filter(|_| {
            let is_code = Title::new(field.label).subject() == Subject::Code
                || self.fact_types.codes.contains(field.kind)
                || self.settings.is_text(field.kind);
            !is_code && !texts::has_decimal_point(language)
        })
    }

    /// Writes the next fact of a type that is the same in all languages. `parts` has each part's name and value.
    pub fn code(&mut self, field: Field, parts: &[(&'static str, &str)]) -> Result<()> {
        if !self.contribution.is_newest {
            return Ok(());
        }
        let written = self.written.entry(field.kind.into()).or_default();
        let last =
            Values { texts: parts.iter().map(|(_, text)| Localized::plain(*text)).collect(), unit: None };
        if written.last == last {
            return Ok(());
        }
        *written = Written { count: written.count + 1, last };
        let seq = written.count;
        // Where a type has no fallback, a value without a language would count for the default one alone.
        let languages: Vec<_> =
            match self.settings.fact(field.kind).may_fall_back() || self.rules.languages.is_empty() {
                true => vec![None],
                false => self.rules.languages.iter().map(Some).collect(),
            };
        for language in languages {
            parts
                .iter()
                .try_for_each(|&(part, text)| self.write(FactPart { field, seq, part }, language, text))?;
        }
        Ok(())
    }

    /// Writes a further part of one fact, in each of its languages.
    pub fn part(&mut self, slot: FactPart, texts: &[Localized]) -> Result<()> {
        let mut joined = BTreeMap::<_, Vec<&str>>::new();
        for (language, text) in self.tagged(slot.field.kind, texts) {
            joined.entry(language).or_default().push(text);
        }
        joined.iter().try_for_each(|(language, texts)| self.write(slot, language.as_ref(), &texts.join(", ")))
    }

    /// Lists the texts that this file contributes, each with the language tag under which it is stored.
    fn tagged<'v>(&self, kind: &str, texts: &'v [Localized]) -> Vec<(Option<Language>, &'v str)> {
        let (rules, languages) = (self.rules, &self.document.languages);
        let has_fallback = self.settings.fact(kind).may_fall_back();
        let is_given = |language: &&Language| texts.iter().any(|it| it.language.as_ref() == Some(*language));
        let mut tagged = Vec::with_capacity(texts.len());
        for Localized { language, text } in texts {
            let text = text.as_str();
            match language {
                Some(_) => tagged.push((language.clone(), text)),
                None if languages.is_empty() || (has_fallback && !rules.is_split_by_language) => {
                    tagged.push((None, text));
                }
                None => {
                    // A number is the same in each of the file's languages, and words are in its first.
                    let is_for_all = has_fallback || !text.contains(char::is_alphabetic);
                    let others = languages[1..].iter().filter(|it| is_for_all && !is_given(it));
                    tagged
                        .extend([&languages[0]].into_iter().chain(others).map(|it| (Some(it.clone()), text)));
                }
            }
        }
        if rules.is_split_by_language && !languages.is_empty() {
            tagged.retain(|(language, _)| {
                language.as_ref().is_none_or(|it| self.contribution.languages.contains(it))
            });
        }
        let has_default = tagged.iter().any(|(it, _)| it.is_none() || *it == rules.default_language);
        let stand_in = match tagged.first() {
            Some((first, _)) if !has_default && self.contribution.fills_default => first.clone(),
            _ => rules.default_language.clone().filter(|_| rules.lacks_default),
        };
        if has_fallback && stand_in.is_some() {
            tagged.iter_mut().filter(|(it, _)| *it == stand_in).for_each(|(language, _)| *language = None);
        }
        tagged
    }

    pub fn write(&mut self, slot: FactPart, language: Option<&Language>, value: &str) -> Result<()> {
        let FactPart { field: Field { kind, label, line }, seq, part } = slot;
        let rule = self.settings.fact(kind).check.filter(|_| part == "value");
        let place = || Place { field: Some(kind.to_owned()), ..Place::row(&self.document.file.name, line) };
        let checked = rule.map(|rule| check::verify(rule, value).map_err(|problem| problem.at(place())));
        let Some(checked) = self.problems.keep(checked.transpose()) else { return Ok(()) };
        self.fact_types.mentions += 1;
        let order = (self.document.position, self.fact_types.mentions);
        let first =
            self.fact_types.types.entry((kind.into(), part)).or_insert_with(|| (order, label.to_owned()));
        first.0 = first.0.min(order);
        let (language, value) = (language.map_or("", Language::as_str), checked.as_deref().unwrap_or(value));
        let fact = FactValue { kind, seq, part, language, value, source: "" };
        self.out.push(StoreTable::Facts, line, &FactRow { item: self.item, fact })
    }
}
