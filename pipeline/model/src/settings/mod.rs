//! The settings of galley.toml, with a module for each of its main tables.

mod check;
mod data;
mod history;
mod node;
mod page;
mod preflight;
mod press;
mod publication;
mod resolution;
mod schedule;
mod source;
mod symbols;
mod table;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Deserialize;
use toml::de::{DeTable, DeValue};

pub use check::is_file_name;
pub use data::*;
pub use history::HistorySettings;
pub use node::{NodeRole, NodeSettings, Placement};
pub use page::*;
pub use preflight::{Percentage, PreflightSettings};
pub use press::*;
pub use publication::*;
pub use resolution::Resolution;
pub use schedule::{Hook, ScheduleSettings};
pub use source::{FileLayout, SourceSettings, Writable, find_name};
pub use symbols::{PackageBarcode, SymbolFiles};
pub use table::*;

use crate::{
    Diagnostic, Diagnostics, FactType, Language, PartName, PublicationName, TableName, Text, closest,
};

pub const FILE_NAME: &str = "galley.toml";
/// The source that has the store's tables, unless the project has a source of its own with this name.
pub const STORE_SOURCE: &str = "galley";
/// The newest `format` that this program reads.
pub const FORMAT: u32 = 1;

/// A parsed and checked galley.toml.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub format: u32,
    /// The store, as a file name or a `postgres://` URL. The default is `galley.db`.
    pub database: Option<String>,
    pub history: HistorySettings,
    pub schedules: IndexMap<String, ScheduleSettings>,
    pub languages: Languages,
    pub facts: BTreeMap<FactType, FactSettings>,
    pub preflight: PreflightSettings,
    pub data: DataSettings,
    pub prices: PriceSettings,
    pub sources: IndexMap<String, SourceSettings>,
    pub node: NodeSettings,
    pub tables: BTreeMap<TableName, TableType>,
    /// The publications. Parsing adds one named `catalog` if the file has none.
    pub publications: IndexMap<PublicationName, Publication>,
    pub page: PageSettings,
    pub press: PressSettings,
    /// The file's text, kept to give later diagnostics their line.
    #[serde(skip)]
    source: String,
}

/// `[languages]`: the default language, and the languages that stand in for each other one.
#[derive(Clone, Debug, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Languages {
    pub default: Language,
    pub fallback: BTreeMap<Language, Vec<Language>>,
}

impl Default for Languages {
    fn default() -> Self {
        Self { default: Language::ENGLISH, fallback: BTreeMap::new() }
    }
}

impl Languages {
    /// Whether a text with this tag is one that the others are translated from. The untagged value's tag is empty.
    pub fn is_source(&self, tag: &str) -> bool {
        let rest = self.default.as_str().strip_prefix(tag);
        tag.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    }

    /// Chooses the text to translate from, among the (language tag, text) pairs of one key.
    pub fn source<'t>(&self, texts: impl Iterator<Item = (&'t str, &'t str)>) -> Option<&'t str> {
        texts.filter(|(tag, _)| self.is_source(tag)).max_by_key(|(tag, _)| tag.len()).map(|(_, text)| text)
    }

    /// Lists the languages in which to look for a text in `language`, best first. `None` is the untagged value.
    pub fn preference(&self, language: &Language) -> Vec<Option<Language>> {
        let fallbacks = language.and_broader().find_map(|tag| self.fallback.get(&tag)).into_iter().flatten();
        let tagged = language.and_broader().chain(fallbacks.flat_map(Language::and_broader)).map(Some);
        let all = tagged.chain([None]).chain(self.default.and_broader().map(Some));
        all.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}

/// `[facts.TYPE]`: how the facts of one type are checked, translated and printed.
#[derive(Clone, Debug, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FactSettings {
    /// Whether the values are HTML.
    pub markup: bool,
    /// Whether another language's text may stand in for a missing one. By default it may, unless the type is required.
    pub fallback: Option<bool>,
    /// Whether its values go to translators. When absent, the data decides.
    pub translate: Option<bool>,
    /// The parts for which it is an error to end up unprinted.
    pub required: Choice<PartName>,
    pub check: Option<Check>,
    /// The order of its values in sorted rows and pivots.
    pub order: Vec<Text>,
    /// Whether the type prints. By default it does, unless its column's title or its workbook shows that it is private.
    pub print: Option<bool>,
    /// The pictures that stand for each value.
    pub symbols: BTreeMap<Text, SymbolFiles>,
}

impl FactSettings {
    pub fn may_print(&self) -> bool {
        self.print != Some(false)
    }

    pub fn is_required(&self) -> bool {
        self.required.has_any()
    }

    /// Whether this part must print. `about` and `sort_key` never do.
    pub fn requires(&self, part: &str) -> bool {
        self.required.has(part) && !PartName::is_internal(part)
    }

    pub fn may_fall_back(&self) -> bool {
        self.fallback.unwrap_or(!self.is_required())
    }
}

static DEFAULT_FACT_SETTINGS: FactSettings = FactSettings {
    markup: false,
    fallback: None,
    translate: None,
    required: Choice::All(false),
    check: None,
    order: Vec::new(),
    print: None,
    symbols: BTreeMap::new(),
};

impl Default for FactSettings {
    fn default() -> Self {
        DEFAULT_FACT_SETTINGS.clone()
    }
}

/// A check digit that a fact's values must pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    Cas,
    Gtin,
}

impl Settings {
    /// The names of the sources in the settings, and that of the store.
    pub fn source_names(&self) -> impl Iterator<Item = &str> {
        let is_taken = self.sources.keys().any(|name| name.eq_ignore_ascii_case(STORE_SOURCE));
        self.sources.keys().map(String::as_str).chain((!is_taken).then_some(STORE_SOURCE))
    }

    pub fn parse(source: &str) -> Result<Self, Diagnostics> {
        let table = DeTable::parse(source).map_err(|error| toml_error(source, &error))?;
        check::format(source, table.get_ref())?;
        let mut settings: Self = Self::deserialize(toml::de::Deserializer::from(table))
            .map_err(|error| toml_error(source, &error))?;
        settings.source = source.to_owned();
        if settings.publications.is_empty() {
            settings.publications.insert("catalog".into(), Publication::default());
        }
        settings.publications.values_mut().for_each(Publication::add_default_base);
        check::references(&settings).or(settings)
    }

    /// Refuses names that could not be files on Windows or macOS. Only a build asks this, and [`Settings::parse`] does
    /// not, so that runs and backups whose settings have such a name can be read.
    pub fn check_portable_names(&self) -> Result<(), Diagnostics> {
        check::portable_names(self).or(())
    }

    pub fn fact(&self, kind: &str) -> &FactSettings {
        self.facts.get(kind).unwrap_or(&DEFAULT_FACT_SETTINGS)
    }

    /// Whether the values of a fact type or package column are never numbers.
    pub fn is_text(&self, kind: &str) -> bool {
        let fact = self.fact(kind);
        let is_built_in =
            matches!(kind, "name" | "sort_key" | "text" | "caption" | "file" | "image" | "target");
        is_built_in || fact.markup || fact.check.is_some() || self.data.is_text(kind)
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// Places `diagnostic` on the setting at `path`, or as near as the file has one. Within an array, a step
    /// is an element's text or its position.
    pub fn locate(&self, diagnostic: Diagnostic, path: &[&str]) -> Diagnostic {
        let root = DeTable::parse(&self.source).map(|table| DeValue::Table(table.into_inner()));
        let (mut value, mut span) = (root.as_ref().ok(), 0..0);
        for step in path {
            let found = match value {
                Some(DeValue::Table(table)) => {
                    table.iter().find(|(key, _)| key.get_ref() == step).map(|(key, value)| {
                        (if value.get_ref().is_str() { value.span() } else { key.span() }, value.get_ref())
                    })
                }
                Some(DeValue::Array(array)) => {
                    (array.iter().find(|value| value.get_ref().as_str() == Some(step)))
                        .or_else(|| array.get(step.parse::<usize>().ok()?))
                        .map(|value| (value.span(), value.get_ref()))
                }
                _ => None,
            };
            let Some(found) = found else { break };
            (span, value) = (found.0, Some(found.1));
        }
        at_span_without_secrets(diagnostic, &self.source, span)
    }
}

/// Gives a remedy if the TOML line at `position` has a curly quote or an unusual space, as word processors insert.
pub fn lookalike_remedy(source: &str, position: usize) -> Option<String> {
    let (before, rest) = source.split_at(source.floor_char_boundary(position));
    let line = before.rsplit('\n').take(1).chain(rest.lines().take(1)).flat_map(str::chars);
    line.take_while(|c| !matches!(c, '"' | '\'' | '#')).find_map(|c| match c {
        '“' | '”' | '„' | '‘' | '’' => Some(format!("write a straight quote for {c}")),
        _ if c.is_whitespace() && !c.is_ascii() => {
            Some(format!("write a plain space for U+{:04X}", u32::from(c)))
        }
        _ => None,
    })
}

fn toml_error(source: &str, error: &toml::de::Error) -> Diagnostic {
    let message = error.message().trim();
    // Serde words these as "unknown field `a`, expected one of `b`, `c`".
    let mut quoted = message.split('`').skip(1).step_by(2);
    let suggestion =
        quoted.next().filter(|_| message.starts_with("unknown")).and_then(|typed| closest(typed, quoted));
    let span = error.span().unwrap_or_default();
    let remedy = (suggestion.map(|name| format!("write `{name}`")))
        .or_else(|| lookalike_remedy(source, span.start))
        .unwrap_or_else(|| "correct the setting; docs/reference/settings.md lists them all".to_owned());
    let message = match message.rsplit_once(", expected ") {
        Some((found, expected)) if found.contains('"') && source::may_hold_password(found) => {
            format!("expected {expected}")
        }
        _ => message.replace("unknown field", "unknown key"),
    };
    at_span_without_secrets(Diagnostic::error("invalid-setting", message, remedy), source, span)
}

/// Places the diagnostic on `span`, and quotes that line unless it may hold a password.
fn at_span_without_secrets(diagnostic: Diagnostic, source: &str, span: std::ops::Range<usize>) -> Diagnostic {
    let mut diagnostic = diagnostic.at_span(FILE_NAME, source, span);
    let line = diagnostic.place.line.and_then(|line| source.lines().nth(line as usize - 1));
    diagnostic.excerpt.take_if(|_| line.is_some_and(source::may_hold_password));
    diagnostic
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_problem(source: &str) -> String {
        let problems = Settings::parse(source).unwrap_err();
        format!("{} {} / {}", problems[0].code, problems[0].place, problems[0].remedy)
    }

    #[test]
    fn the_format_alone_is_a_whole_project() {
        let settings = Settings::parse("\u{feff}format = 1\r\n").unwrap();
        let publication = &settings.publications["catalog"];
        assert_eq!(publication.fields, [crate::FieldName::from("*")]);
        let names = |currencies: &[_]| -> Vec<String> {
            let editions = publication.editions(&settings.languages, currencies);
            editions.iter().map(|edition| format!("{}/{}", edition.base, edition.name)).collect()
        };
        assert_eq!(names(&[]), ["master/main"]);
        assert_eq!(names(&["EUR".parse().unwrap()]), ["master/eur"]);
    }

    #[test]
    fn mistakes_have_a_place_and_a_remedy() {
        assert_eq!(
            first_problem("format = 1\n[languages]\ndefualt = 'de'"),
            "invalid-setting galley.toml:3:1 / write `default`"
        );
        assert_eq!(
            first_problem(
                "format = 1\n[publications.p]\nbases.europe = {}\neditions.de = { base = 'europa' }"
            ),
            "unknown-base galley.toml:4:24 / write `europe`"
        );
        assert!(first_problem("format\u{a0}= 1").ends_with("write a plain space for U+00A0"));
        assert!(first_problem("format = 1\ndatabase = “a.db”").ends_with("write a straight quote for “"));
        assert!(first_problem("format = 2\nnovelty = 1").starts_with("unsupported-format galley.toml:1:10"));
        assert!(first_problem("format = 1\n[publications.'../p']").starts_with("invalid-name"));
    }

    #[test]
    fn names_of_files_must_work_on_every_system() {
        let message = |setting: &str| {
            let problems = Settings::parse(&format!("format = 1\n{setting}"))
                .and_then(|it| it.check_portable_names())
                .unwrap_err();
            assert_eq!((&*problems[0].code, problems[0].place.line), ("invalid-name", Some(2)), "{setting}");
            problems[0].message.clone()
        };
        for (table, value) in [
            ("publications", "{}"),
            ("publications.p.bases", "{}"),
            ("publications.p.editions", "{}"),
            ("publications.p.indexes", "{ type = 'name' }"),
            ("schedules", "{ cron = '0 2 * * *' }"),
        ] {
            for name in ["aux", "CON", "Lpt1"] {
                assert!(message(&format!("{table}.{name} = {value}")).ends_with("on Windows"));
            }
            assert!(
                message(&format!("{table} = {{ uk = {value}, UK = {value} }}")).ends_with("only by case")
            );
        }
        for name in ["nul.txt", "uk.", "uk "] {
            assert!(message(&format!("publications.'{name}' = {{}}")).ends_with("part of a file name"));
        }
        assert!(
            Settings::parse("format = 1\npublications.auxiliary.editions.com10 = {}")
                .unwrap()
                .check_portable_names()
                .is_ok()
        );
    }

    #[test]
    fn languages_are_preferred_from_the_narrowest_to_the_default() {
        let settings = Settings::parse("format = 1\nlanguages.fallback.de = ['nl', 'fr']").unwrap();
        let preference = settings.languages.preference(&"de-CH".parse().unwrap());
        let tags: Vec<_> = preference.iter().map(|tag| tag.as_ref().map_or("", Language::as_str)).collect();
        assert_eq!(tags, ["de-CH", "de", "nl", "fr", "", "en"]);
    }
}
