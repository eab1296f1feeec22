//! `[sources.NAME]`: what queries read from.

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32};

use serde::Deserialize;

use super::DecimalMark;

/// `[sources.NAME]`: a database, a node, a file or a folder of files that queries read.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table with `url` or `path`")]
pub struct SourceSettings {
    pub url: Option<String>,
    pub path: Option<String>,
    /// How many seconds a database or node may take to answer.
    pub timeout: Option<NonZeroU16>,
    /// Further addresses that have the same tables.
    pub replicas: Vec<String>,
    /// How many seconds a PostgreSQL standby may lag behind its primary.
    pub max_lag: Option<u32>,
    /// The token that is sent to every node of the source.
    pub token: Option<String>,
    /// A PEM file with the certificates that vouch for those nodes.
    pub authority: Option<String>,
    pub writable: Writable,
    pub defaults: FileLayout,
    pub tables: BTreeMap<String, FileLayout>,
}

/// The tables that a write-back may change.
#[derive(Clone, Debug, PartialEq, Hash, Deserialize)]
#[serde(untagged, expecting = "`writable` is `true`, `false` or a list of tables")]
pub enum Writable {
    All(bool),
    Only(Vec<String>),
}

impl Default for Writable {
    fn default() -> Self {
        Self::All(false)
    }
}

impl Writable {
    /// If the table may be changed, returns its name as the settings spell it. A database may have two names that
    /// differ only in case.
    pub fn table<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        match self {
            Self::All(is_writable) => is_writable.then_some(name),
            Self::Only(tables) => find_name(tables.iter().map(String::as_str), name),
        }
    }
}

/// Finds `typed` among `names`. Case is ignored, unless two of the names differ in nothing else.
pub fn find_name<'a>(names: impl Iterator<Item = &'a str> + Clone, typed: &str) -> Option<&'a str> {
    let mut alike = names.filter(|name| name.eq_ignore_ascii_case(typed));
    let exact = alike.clone().find(|name| *name == typed);
    exact.or_else(|| alike.next().filter(|first| alike.all(|other| other == *first)))
}

/// How to read a source's file, where that cannot be told from the file.
#[derive(Clone, Debug, Default, PartialEq, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FileLayout {
    /// The columns' names. Unless `header` is set too, the file has no header.
    pub columns: Option<Vec<String>>,
    /// The line or row of the header.
    pub header: Option<NonZeroU32>,
    /// The line from which on every row is given, even the header and its repeats.
    pub from_row: Option<NonZeroU32>,
    /// The letters of the columns that are read although they have no title of their own.
    pub untitled: Option<Vec<String>>,
    /// The titles that the header may have. Any other stops the reading, since no query would read its column.
    pub known: Option<Vec<String>>,
    pub delimiter: Option<String>,
    pub terminator: Option<String>,
    pub quoting: Option<bool>,
    pub encoding: Option<String>,
    pub decimal: Option<DecimalMark>,
    /// Columns whose values are never read as numbers.
    pub text: Option<Vec<String>>,
    /// Columns that hold prices, whatever their titles say.
    pub prices: Option<Vec<String>>,
    /// The XPath or JSON pointer that selects the records.
    pub records: Option<String>,
}

impl FileLayout {
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            columns: self.columns.or(other.columns),
            header: self.header.or(other.header),
            from_row: self.from_row.or(other.from_row),
            untitled: self.untitled.or(other.untitled),
            known: self.known.or(other.known),
            delimiter: self.delimiter.or(other.delimiter),
            terminator: self.terminator.or(other.terminator),
            quoting: self.quoting.or(other.quoting),
            encoding: self.encoding.or(other.encoding),
            decimal: self.decimal.or(other.decimal),
            text: self.text.or(other.text),
            prices: self.prices.or(other.prices),
            records: self.records.or(other.records),
        }
    }
}

impl SourceSettings {
    /// Says what is wrong with these settings for a source called `name`, and gives the remedy.
    pub(super) fn fault(&self, name: &str) -> Option<(&'static str, &'static str)> {
        let is_for_url = !self.replicas.is_empty()
            || self.max_lag.is_some()
            || self.token.is_some()
            || self.authority.is_some()
            || self.writable != Writable::default();
        let mut layouts = self.tables.values().chain([&self.defaults]);
        let is_empty = |text: &Option<String>| text.as_ref().is_some_and(String::is_empty);
        if let Some(fault) = name_fault(name) {
            Some(fault)
        } else if self.url.is_some() == self.path.is_some() {
            Some(("needs either `url` or `path`", "give a database a `url`, and a file or folder a `path`"))
        } else if self.url.is_some() && layouts.clone().any(|layout| *layout != FileLayout::default()) {
            Some(("is a database, but has settings for files", "remove `tables` and `defaults`"))
        } else if self.path.is_some() && is_for_url {
            Some((
                "is files, but has settings for a `url`",
                "remove `replicas`, `max_lag`, `token`, `authority` and `writable`",
            ))
        } else if layouts
            .any(|it| is_empty(&it.delimiter) || is_empty(&it.terminator) || it.columns == Some(Vec::new()))
        {
            Some(("has an empty `delimiter`, `terminator` or `columns`", "fill it in, or remove it"))
        } else {
            None
        }
    }
}

pub(super) fn name_fault(name: &str) -> Option<(&'static str, &'static str)> {
    let is_word =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    (!is_word || ["main", "temp"].contains(&name.to_lowercase().as_str())).then_some((
        "has a name that SQL cannot use",
        "use letters, digits and `_`, and neither `main` nor `temp`",
    ))
}

/// Whether a piece of galley.toml may hold a secret, and so must not be quoted in a diagnostic.
pub(super) fn may_hold_password(text: &str) -> bool {
    let text = text.to_lowercase();
    ["://", "odbc:", "pwd", "password", "token", "galley_"].iter().any(|sign| text.contains(sign))
}
