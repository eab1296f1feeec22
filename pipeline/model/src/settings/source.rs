use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32};

use serde::Deserialize;

use super::DecimalMark;

/// `[sources.NAME]`: a database, a file or a folder of files that queries read.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table with `url` or `path`")]
pub struct SourceSettings {
    pub url: Option<String>,
    pub path: Option<String>,
    /// The seconds for which a database may stay silent.
    pub timeout: Option<NonZeroU16>,
    pub defaults: FileLayout,
    pub tables: BTreeMap<String, FileLayout>,
}

/// What a source's file cannot say about itself.
#[derive(Clone, Debug, Default, PartialEq, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FileLayout {
    /// The columns' names. Unless `header` is set too, the file has no header.
    pub columns: Option<Vec<String>>,
    /// The line or row of the header.
    pub header: Option<NonZeroU32>,
    pub delimiter: Option<String>,
    pub terminator: Option<String>,
    pub quoting: Option<bool>,
    pub encoding: Option<String>,
    pub decimal: Option<DecimalMark>,
    /// Columns whose values are never read as numbers.
    pub text: Option<Vec<String>>,
    /// An XPath or a JSON pointer.
    pub records: Option<String>,
}

impl FileLayout {
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            columns: self.columns.or(other.columns),
            header: self.header.or(other.header),
            delimiter: self.delimiter.or(other.delimiter),
            terminator: self.terminator.or(other.terminator),
            quoting: self.quoting.or(other.quoting),
            encoding: self.encoding.or(other.encoding),
            decimal: self.decimal.or(other.decimal),
            text: self.text.or(other.text),
            records: self.records.or(other.records),
        }
    }
}

impl SourceSettings {
    /// What is wrong with a source of this name, and the remedy.
    pub(super) fn fault(&self, name: &str) -> Option<(&'static str, &'static str)> {
        let is_word =
            name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let mut layouts = self.tables.values().chain([&self.defaults]);
        let is_empty = |text: &Option<String>| text.as_ref().is_some_and(String::is_empty);
        if !is_word || ["main", "temp"].contains(&name.to_lowercase().as_str()) {
            Some((
                "has a name that SQL cannot use",
                "use letters, digits and `_`, and neither `main` nor `temp`",
            ))
        } else if self.url.is_some() == self.path.is_some() {
            Some(("needs either `url` or `path`", "give a database a `url`, and a file or folder a `path`"))
        } else if self.url.is_some() && layouts.clone().any(|layout| *layout != FileLayout::default()) {
            Some(("is a database, but has settings for files", "remove `tables` and `defaults`"))
        } else if layouts
            .any(|it| is_empty(&it.delimiter) || is_empty(&it.terminator) || it.columns == Some(Vec::new()))
        {
            Some(("has an empty `delimiter`, `terminator` or `columns`", "fill it in, or remove it"))
        } else {
            None
        }
    }
}

/// Whether a piece of galley.toml must not be quoted.
pub(super) fn may_hold_password(text: &str) -> bool {
    let text = text.to_lowercase();
    ["://", "odbc:", "pwd", "password"].iter().any(|sign| text.contains(sign))
}
