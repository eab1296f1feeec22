//! Checks the settings that print values as symbols and barcodes, and words the symbols in one language.

use galley_locale::Phrases;
use galley_model::{Diagnostic, Diagnostics, Language, Severity, Symbol, has_words};
use galley_transforms::{MeaningSource, Symbols};
use rustc_hash::FxHashSet;

use crate::pictures;
use crate::{Plan, suggest, unprintable};

impl Plan<'_> {
    pub(crate) fn check_symbol_files(&self, problems: &mut Diagnostics) {
        for (kind, fact) in self.settings.facts.iter().filter(|(kind, _)| self.prints_type(kind.as_str())) {
            let severity = if fact.is_required() { Severity::Error } else { Severity::Warning };
            let mut seen = FxHashSet::default();
            for (value, files) in &fact.symbols {
                for file in files.0.iter().filter(|file| seen.insert(*file)) {
                    let path = ["facts", kind.as_str(), "symbols", value, file];
                    let problem = pictures::check_file(self, file).map(|it| it.with_severity(severity));
                    problems.extend(problem.map(|problem| self.settings.locate(problem, &path)));
                }
            }
        }
    }

    pub(crate) fn check_package_barcodes(&self, problems: &mut Diagnostics) {
        for (position, barcode) in self.publication.package_barcodes.iter().enumerate() {
            let column = barcode.column.as_str();
            let problem = if !self.settings.fact(column).may_print() {
                unprintable(&column.into())
            } else if column != "sku" && !self.content.has_package_column(column) {
                let known = self.content.package_columns().map(|it| it.as_str()).chain(["sku"]);
                let otherwise = format!("print an item's fact with `{{{column}|barcode}}` in a transform");
                let message = format!("no package has a value in a column `{column}`");
                Diagnostic::warning("unused-setting", message, suggest(column, known, &otherwise))
            } else {
                continue;
            };
            problems.push(self.locate(problem, &["package_barcodes", &position.to_string()]));
        }
    }

    /// The symbols with their meanings in `language`. A meaning that is missing in that language is reported.
    pub(crate) fn symbols(
        &self,
        language: &Language,
        phrases: &Phrases,
        problems: &mut Diagnostics,
    ) -> Symbols {
        let mut reported = FxHashSet::default();
        let check = |symbol: &Symbol, source: &MeaningSource| {
            let problem = self.check_meaning(symbol, source, language, phrases);
            if let Some(problem) = problem.filter(|it| reported.insert((symbol.file.clone(), it.severity))) {
                let path = ["facts", symbol.kind.as_str(), "symbols", &symbol.value];
                problems.push(self.settings.locate(problem, &path));
            }
        };
        Symbols::new(self.settings, |key| phrases.get(key), check)
    }

    fn check_meaning(
        &self,
        Symbol { file, kind, meaning, .. }: &Symbol,
        source: &MeaningSource,
        language: &Language,
        phrases: &Phrases,
    ) -> Option<Diagnostic> {
        let fact = Some(self.settings.fact(kind.as_str())).filter(|_| self.prints_type(kind.as_str()))?;
        let needs_translation = language.primary() != self.settings.languages.default.primary()
            && fact.translate != Some(false)
            && has_words(meaning);
        let own_key = format!("symbol.{file}");
        let key = match source {
            MeaningSource::FileName => {
                let message = format!(
                    "`{file}` is the symbol of several values, and the key can only call it `{meaning}`"
                );
                let remedy = format!("add the phrase `{own_key}`, which says what the picture means");
                return Some(Diagnostic::warning("symbol-without-meaning", message, remedy));
            }
            MeaningSource::Value if needs_translation => &own_key,
            MeaningSource::Phrase(_) if fact.may_fall_back() => return None,
            MeaningSource::Phrase(key) if phrases.is_fallback(key) => key.as_str(),
            MeaningSource::Phrase(key) if needs_translation && phrases.untagged(key).is_some() => {
                key.as_str()
            }
            _ => return None,
        };
        let severity = if fact.may_fall_back() { Severity::Warning } else { Severity::Error };
        let message = format!("the meaning of the symbol `{file}` has no text in `{language}`");
        let remedy = format!("add the phrase `{key}` in `{language}`");
        Some(Diagnostic::warning("missing-translation", message, remedy).with_severity(severity))
    }

    /// Whether some field of the publication prints facts of this type.
    fn prints_type(&self, kind: &str) -> bool {
        self.field_list.all().flat_map(|field| &field.reads).any(|it| it == kind)
    }
}
