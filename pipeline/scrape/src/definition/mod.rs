//! A wrapper's definition, which is the file wrappers/NAME.toml.

mod check;

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use galley_model::file::read_text;
use galley_model::settings::{DecimalMark, lookalike_remedy};
use galley_model::{Diagnostic, Place, closest, quoted};
use galley_tabular::folder::entries;
use indexmap::IndexMap;
use scraper::Selector;
use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};
use url::Url;

use crate::client::Timing;
use crate::next::Next;
use crate::{Result, pattern};

pub const FOLDER: &str = "wrappers";
pub const FORMAT: i64 = 1;
/// The one table of a wrapper's source.
pub const TABLE: &str = "records";
const MAX_SELECTOR_BYTES: usize = 10_000;
const MAX_SELECTOR_GROUPS: usize = 100;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    #[expect(dead_code, reason = "it is checked before the rest is read")]
    format: i64,
    pub url: String,
    pub records: String,
    /// How many of the siblings after each element that `records` selects may belong to its record.
    #[serde(default)]
    pub siblings: usize,
    /// The selector of the link to the next page. It is empty if only the first page is wanted.
    pub next: Option<String>,
    pub next_text: Option<String>,
    /// Words by which a page says that it has no records.
    pub empty: Option<String>,
    encoding: Option<String>,
    input_encoding: Option<String>,
    pub decimal: Option<DecimalMark>,
    delay: Option<f64>,
    timeout: Option<NonZeroU16>,
    max_pages: Option<NonZeroU16>,
    max_searches: Option<NonZeroU16>,
    #[serde(default)]
    pub inputs: IndexMap<String, Input>,
    pub fields: IndexMap<String, Field>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    pub default: Option<String>,
    /// A value that is known to find records.
    pub example: Option<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    #[serde(skip_deserializing)]
    pub name: String,
    /// A CSS selector, which is applied within one record.
    pub selector: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub attribute: String,
    #[serde(default, rename = "type")]
    pub kind: FieldKind,
    #[serde(default)]
    pub optional: bool,
    #[serde(skip_serializing)]
    pub(super) ranges: Option<Ranges>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    #[default]
    Text,
    Link,
    Price,
    Currency,
}

/// Which price to take when the page gives a range.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ranges {
    Low,
    High,
    Skip,
}

/// A definition that has been checked.
pub struct Wrapper {
    pub name: String,
    /// The path of the wrapper's file in the project.
    pub file: String,
    pub(super) source: String,
    pub definition: Definition,
}

/// Lists the names of the project's wrappers, sorted.
pub fn names(project: &Path) -> Result<Vec<String>> {
    Ok(files(project)?.into_iter().map(|(name, ..)| name).collect())
}

/// Removes a wrapper, whether or not it can be read, and returns the name of its file.
pub fn remove(project: &Path, name: &str) -> Result<String> {
    let (name, file, path) = find(project, name)?;
    std::fs::remove_file(path).map_err(|error| Diagnostic::io("remove", &file, &error))?;
    crate::last_rows::LastRows::remove(project, &name);
    Ok(file)
}

/// Returns a wrapper's name as its file spells it, the file's name in the project, and its path.
fn find(project: &Path, name: &str) -> Result<(String, String, PathBuf)> {
    let files = files(project)?;
    files.iter().find(|(own, ..)| own.eq_ignore_ascii_case(name)).cloned().ok_or_else(|| {
        let remedy = match closest(name, files.iter().map(|(name, ..)| name.as_str())) {
            Some(near) => format!("write `{near}`"),
            None => "make one with `galley wrap infer URL --save NAME`".to_owned(),
        };
        Diagnostic::error("unknown-source", format!("there is no wrapper {}", quoted(name)), remedy)
    })
}

fn files(project: &Path) -> Result<Vec<(String, String, PathBuf)>> {
    let named = entries(project, FOLDER)?.into_iter().filter_map(|(file, path)| {
        path.extension().filter(|it| it.eq_ignore_ascii_case("toml"))?;
        Some((path.file_stem()?.to_string_lossy().into_owned(), file, path))
    });
    Ok(named.collect())
}

pub fn is_name(name: &str) -> bool {
    name.starts_with(char::is_alphabetic)
        && name.len() <= 100
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

pub fn check_name(name: &str) -> Result<()> {
    if is_name(name) && !["main", "temp"].contains(&name.to_lowercase().as_str()) {
        return Ok(());
    }
    let remedy = "start with a letter, use letters, digits and `_`, and neither `main` nor `temp`";
    Err(invalid(format!("SQL cannot use {} as the name of a source", quoted(name)), remedy))
}

pub fn invalid(message: impl Into<String>, remedy: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid-wrapper", message, remedy)
}

pub fn parse_selector(css: &str) -> Result<Selector> {
    // The parser recurses for each bracket, and the matcher for each step.
    let is_bounded = css.len() <= MAX_SELECTOR_BYTES
        && css.split(',').all(|one| one.matches([' ', '>', '+', '~']).count() <= 4 * MAX_SELECTOR_GROUPS)
        && css
            .chars()
            .try_fold(0_usize, |open, c| match c {
                '(' | '[' | '{' => (open < 16).then_some(open + 1),
                ')' | ']' | '}' => Some(open.saturating_sub(1)),
                _ => Some(open),
            })
            .is_some();
    is_bounded.then(|| Selector::parse(css).ok()).flatten().ok_or_else(|| {
        invalid(
            format!("{} is not a CSS selector", quoted(css)),
            "write one such as `ul.products > li`; see docs/integrations/wrappers.md",
        )
    })
}

impl Wrapper {
    pub fn open(project: &Path, name: &str) -> Result<Self> {
        let (name, file, path) = find(project, name)?;
        Self::parse(&name, &file, read_text(&path, &file)?)
    }

    pub(super) fn parse(name: &str, file: &str, source: String) -> Result<Self> {
        check_name(name).map_err(|problem| problem.at(Place::file(file)))?;
        let located = |error: toml::de::Error| {
            let span = error.span().unwrap_or_default();
            let remedy = lookalike_remedy(&source, span.start)
                .unwrap_or("correct it; docs/integrations/wrappers.md lists the keys".into());
            invalid(error.message().trim(), remedy).at_span(file, &source, span)
        };
        let format = toml::from_str::<toml::Table>(&source)
            .map_err(located)?
            .get("format")
            .and_then(|it| it.as_integer());
        match format {
            Some(FORMAT) => {}
            Some(newer @ FORMAT..) => {
                let message =
                    format!("the wrapper has format {newer}, and this Galley reads format {FORMAT}");
                return Err(invalid(message, "use a newer Galley").at(Place::file(file)));
            }
            _ => {
                return Err(
                    invalid("the wrapper has no format", "start it with `format = 1`").at(Place::file(file))
                );
            }
        }
        let mut definition: Definition = toml::from_str(&source).map_err(located)?;
        definition.fields.iter_mut().for_each(|(name, field)| field.name.clone_from(name));
        let wrapper = Self { name: name.to_owned(), file: file.to_owned(), source, definition };
        wrapper.check().map(|()| wrapper)
    }

    /// Places the problem on the value at `path`, or as near as the file has one.
    pub fn locate(&self, problem: Diagnostic, path: &[&str]) -> Diagnostic {
        let span = (1..=path.len()).rev().find_map(|length| span(&self.source, &path[..length]));
        problem.at_span(&self.file, &self.source, span.unwrap_or_default())
    }

    /// Makes the address of a search. `values` has a value for each input.
    pub fn address(&self, values: &[String]) -> Result<Url> {
        let Definition { url, inputs, input_encoding, .. } = &self.definition;
        let named = inputs.keys().zip(values).map(|(name, value)| (name.as_str(), value.as_str()));
        pattern::fill(url, named, known_encoding(input_encoding).unwrap_or(UTF_8))
    }

    /// A value for each input with which the site should have records.
    pub fn examples(&self) -> Option<Vec<String>> {
        self.definition.inputs.values().map(|input| input.example.clone().or(input.default.clone())).collect()
    }
}

impl Definition {
    pub(super) fn timing(&self) -> Timing {
        let usual = Timing::default();
        Timing {
            delay: self.delay.map_or(usual.delay, Duration::from_secs_f64),
            timeout: self.timeout.map_or(usual.timeout, |it| Duration::from_secs(it.get().into())),
        }
    }

    pub(super) fn encoding(&self) -> Option<&'static Encoding> {
        known_encoding(&self.encoding)
    }

    pub(super) fn next(&self) -> Option<Next> {
        Some(Next { selector: self.next.clone()?, text: self.next_text.clone().unwrap_or_default() })
    }

    pub(super) fn max_pages(&self) -> usize {
        self.max_pages.map_or(50, |it| it.get().into())
    }

    pub fn max_searches(&self) -> usize {
        self.max_searches.map_or(100, |it| it.get().into())
    }
}

fn known_encoding(label: &Option<String>) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_ref()?.as_bytes())
}

/// The bytes of the value at `path` in a TOML text.
pub fn span(source: &str, path: &[&str]) -> Option<std::ops::Range<usize>> {
    let root = DeValue::Table(DeTable::parse(source).ok()?.into_inner());
    let (last, tables) = path.split_last()?;
    let table = tables.iter().try_fold(&root, |table, key| Some(table.get(*key)?.get_ref()))?;
    Some(table.get(*last)?.span())
}
