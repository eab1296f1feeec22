//! Makes facts of a feature's values, which may be texts, numbers, ranges, or yes and no.

use galley_model::settings::DecimalMark;
use galley_model::{Diagnostic, Text, quoted};
use galley_tabular::cell::number::{self, Reading};

use super::facts::{FactPart, FactWriter, Field, Values};
use super::features::{CodeNames, Feature, Unit, Unnamed};
use super::texts::{self, Localized};
use crate::Result;

impl FactWriter<'_, '_> {
    pub fn feature(&mut self, feature: &Feature, code_names: CodeNames) -> Result<()> {
        let element = feature.element;
        if element.child("VARIANTS").is_some() {
            return Ok(());
        }
        let mut details = Localized::all(element, "FVALUE_DETAILS", None);
        let texts = match code_names.values(element, &feature.system) {
            Ok(texts) if texts.is_empty() => return Ok(()),
            // Suppliers put the wording of a coded value in its details.
            Err(_) if !details.is_empty() => Ok(std::mem::take(&mut details)),
            other => other,
        };
        let label = feature.label(code_names.language);
        if label.is_none() && feature.id.is_empty() {
            self.problems.push(self.document.missing(element, "FNAME"));
            return Ok(());
        }
        let (label, texts, unit) = match (label.ok_or(Unnamed(feature.id)), texts, code_names.unit(feature)) {
            (Ok(label), Ok(texts), Ok(unit)) => (label, texts, unit),
            (label, texts, unit) => {
                for Unnamed(code) in [label.err(), texts.err(), unit.err()].into_iter().flatten() {
                    self.fact_types
                        .unnamed
                        .entry(code.into())
                        .or_insert_with(|| self.document.place(element));
                }
                return Ok(());
            }
        };
        let Unit { symbol: unit, translations, other_release } = unit;
        if let Some(release) = other_release {
            let place = || (release, self.document.place(element));
            self.fact_types.other_releases.entry(feature.system.to_uppercase()).or_insert_with(place);
        }
        // ECLASS opens a block of features with one whose value is its own name.
        let is_heading =
            feature.is_parent && texts.iter().any(|it| Some(&it.text) == feature.name(it.language.as_ref()));
        let summary = self.summary;
        let Some(kind) = summary.fact_types.get(&label).filter(|_| !is_heading) else { return Ok(()) };
        let is_coded = code_names.is_named_by_release(element);
        let is_same = |a: &Text, b: &Text| a == b || (is_coded && a.to_lowercase() == b.to_lowercase());
        details.retain(|detail| texts.iter().all(|value| !is_same(&value.text, &detail.text)));
        if is_coded {
            // The details are the supplier's own words for the value, which must not run on from the standard's.
            details.iter_mut().for_each(|detail| detail.text = Text::from_iter(["(", &detail.text, ")"]));
        }
        // Where numbers have a decimal comma, a bare `8.8` is a class or a version.
        let has_point =
            |it: &Localized| matches!(number::read(&it.text), Reading::Only(DecimalMark::Point, _));
        if unit.is_some() {
            self.fact_types.measures.insert(kind.clone());
        } else if summary.decimal_mark() == Some(DecimalMark::Comma) && texts.iter().any(has_point) {
            self.fact_types.codes.insert(kind.clone());
        }
        let values = self.readable(feature, Values { texts, unit });
        let Some(values) = self.problems.keep(values) else { return Ok(()) };

        let field = Field { kind, label: &label, line: element.line };
        let numbers = self.series(field, values)?;
        if numbers.is_empty() {
            return Ok(());
        }
        self.translate_label(feature, kind);
        for (seq, unit) in numbers.clone().flat_map(|seq| translations.iter().map(move |unit| (seq, unit))) {
            // A file for each language has written the unit in that language.
            if !self.rules.is_split_by_language {
                self.write(FactPart { field, seq, part: "unit" }, unit.language.as_ref(), &unit.text)?;
            }
        }
        self.part(FactPart { field, seq: *numbers.end(), part: "details" }, &details)
    }

    /// Stores the feature's label in each language. Without its own phrase, a language would get the default
    /// language's.
    fn translate_label(&mut self, feature: &Feature, kind: &Text) {
        let names = &feature.template.names;
        if names.iter().all(|name| name.text == names[0].text) {
            return;
        }
        for language in names.iter().filter_map(|it| it.language.as_ref().or(self.document.languages.first()))
        {
            if let Some(label) = feature.label(Some(language)) {
                self.fact_types.labels.entry((kind.clone(), language.clone())).or_insert(label);
            }
        }
    }

    fn readable(&self, feature: &Feature, Values { mut texts, unit }: Values) -> Result<Values> {
        if let Some(flag) = texts.first().and_then(|first| texts::parse_boolean(&first.text))
            && texts.iter().all(|it| texts::parse_boolean(&it.text) == Some(flag))
        {
            let further = if feature.is_in_release { &self.rules.name_languages[..] } else { &[] };
            return Ok(Values {
                texts: texts::yes_or_no(flag, &self.document.languages, further),
                unit: None,
            });
        }
        for value in texts.iter_mut().filter(|value| value.language.is_none()) {
            if let Some(number) = self.number(&value.text, feature, unit.is_some())? {
                value.text = number;
            }
        }
        if feature.is_range() {
            texts = ranges(texts, feature.element.child("FVALUE_TYPE").is_some());
        }
        Ok(Values { texts, unit })
    }

    /// Returns the value as the store holds a number, if it is written otherwise. A value is free text, in which a
    /// German supplier writes `1.500` for fifteen hundred. Without a unit, `3,8` may be a list, and is left alone.
    fn number(&self, text: &str, feature: &Feature, has_unit: bool) -> Result<Option<Text>> {
        let (with_point, with_comma) = match number::read(text) {
            Reading::Only(DecimalMark::Comma, number) if has_unit => return Ok(Some(number)),
            Reading::Ambiguous { with_point, with_comma } if has_unit || text.contains('.') => {
                (with_point, with_comma)
            }
            _ => return Ok(None),
        };
        let is_standard = ["etim", "ecl"].iter().any(|system| feature.system.starts_with(system));
        let is_point = (is_standard && text.contains('.'))
            || self.document.languages.first().is_some_and(texts::has_decimal_point);
        match self
            .summary
            .decimal_mark()
            .or(self.settings.data.decimal)
            .or(is_point.then_some(DecimalMark::Point))
        {
            Some(DecimalMark::Point) => Ok(Some(with_point)),
            Some(DecimalMark::Comma) => Ok(Some(with_comma)),
            None => {
                let message = format!("{} may be {with_point} or {with_comma}", quoted(text));
                let remedy = "under [data] in galley.toml, set `decimal = \".\"` or `decimal = \",\"`";
                Err(Diagnostic::error("ambiguous-number", message, remedy)
                    .at(self.document.place(feature.element)))
            }
        }
    }
}

/// Joins the two values of each language into a range. They must be numbers, unless `is_stated` says that the file
/// declares a range.
fn ranges(texts: Vec<Localized>, is_stated: bool) -> Vec<Localized> {
    let is_number = |text: &str| number::read(text) != Reading::NoNumber;
    let mut joined = Vec::<Localized>::new();
    for first in &texts {
        if joined.iter().any(|it| it.language == first.language) {
            continue;
        }
        let ends: Vec<_> =
            texts.iter().filter(|it| it.language == first.language).map(|it| &it.text).collect();
        let text = match ends[..] {
            [only] => only.clone(),
            [low, high] if low == high => low.clone(),
            // A dash before a sign would read as part of the number.
            [low, high] if [low, high].iter().all(|it| is_number(it) && !it.starts_with(['-', '+', '−'])) => {
                Text::from_iter([low, "–", high])
            }
            [low, high] if is_stated || (is_number(low) && is_number(high)) => {
                Text::from_iter([low, " … ", high])
            }
            _ => return texts,
        };
        joined.push(Localized { language: first.language.clone(), text });
    }
    joined
}
