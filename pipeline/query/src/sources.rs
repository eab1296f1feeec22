//! Finds sources by name, and opens each at most once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use galley_model::{Diagnostic, Settings, closest, quoted};

use crate::filter::Dialect;
use crate::source::Source;
use crate::table::StagedTable;
use crate::{Cancellation, Result};

/// Knows a project's sources and opens them. The drivers are in the crates above this one.
pub trait SourceProvider: Send + Sync {
    fn project(&self) -> &Path;

    fn settings(&self) -> &Settings;

    /// Lists the sources that a statement may name.
    fn names(&self) -> Result<Vec<String>>;

    /// Opens the source `name`, which is one of `names`.
    fn open(&self, name: &str) -> Result<Box<dyn Source>>;

    /// Returns the name of the source's table, if it is of a kind that always has just one.
    fn sole_table(&self, name: &str) -> Option<&str>;

    /// Whether the statement comes from a node's caller, who sees only what the node publishes.
    fn serves_caller(&self) -> bool;
}

/// The sources that a session has opened.
pub struct Sources<'a> {
    pub provider: Arc<dyn SourceProvider + 'a>,
    pub cancellation: Cancellation,
    /// A failure is kept, so that a server which is down is waited for only once.
    opened: BTreeMap<String, Result<Box<dyn Source>>>,
}

impl<'a> Sources<'a> {
    pub fn new(provider: Arc<dyn SourceProvider + 'a>) -> Self {
        Self { provider, cancellation: Cancellation::default(), opened: BTreeMap::new() }
    }

    /// Adds a source that statements can name, unless the project has its own of that name.
    pub fn add_builtin(&mut self, name: &str, source: Box<dyn Source>) {
        if self.provider.names().is_ok_and(|names| !names.iter().any(|it| it.eq_ignore_ascii_case(name))) {
            self.opened.insert(name.to_owned(), Ok(source));
        }
    }

    /// Lists the project's sources and the built-in ones.
    pub fn names(&self) -> Result<BTreeSet<String>> {
        Ok(self.provider.names()?.into_iter().chain(self.opened.keys().cloned()).collect())
    }

    /// Splits a name such as `erp.prices` into the source, as galley.toml spells it, and the table.
    pub fn split<'n>(&self, name: &'n str) -> Result<(String, &'n str)> {
        let (typed, table) = name.split_once('.').ok_or_else(|| self.unqualified(name))?;
        Ok((self.named(typed)?, table))
    }

    /// Returns a source's name as galley.toml spells it.
    pub fn named(&self, typed: &str) -> Result<String> {
        let all = self.provider.names()?;
        let names = || all.iter().chain(self.opened.keys()).map(String::as_str);
        let source = names().find(|source| source.eq_ignore_ascii_case(typed)).ok_or_else(|| {
            let remedy = match closest(typed, names()) {
                Some(near) => format!("write `{near}`"),
                None if self.provider.serves_caller() => {
                    "have it added to `[node]` in the node's galley.toml".to_owned()
                }
                None => format!("add `[sources.{typed}]` to galley.toml; see docs/integrations/sources.md"),
            };
            let there_is = if self.provider.serves_caller() { "the node publishes" } else { "there is" };
            Diagnostic::error("unknown-source", format!("{there_is} no source {}", quoted(typed)), remedy)
        })?;
        Ok(source.to_owned())
    }

    pub fn unqualified(&self, name: &str) -> Diagnostic {
        let names = self.provider.names().unwrap_or_default();
        let source = names.first().map_or("SOURCE", String::as_str);
        let table = name.rsplit('.').next().unwrap_or(name);
        let named = names.iter().find(|it| it.eq_ignore_ascii_case(name));
        let remedy = match named.and_then(|it| Some((it, self.provider.sole_table(it)?))) {
            Some((source, table)) => format!("write `{source}.{table}`"),
            None => format!("write its source before it, as in `{source}.{table}`"),
        };
        Diagnostic::error("unknown-table", format!("there is no table {}", quoted(name)), remedy)
    }

    pub fn unknown_table(&mut self, source: &str, name: &str) -> Diagnostic {
        let (names, dialect) = self.open(source).map(|it| (it.names(), it.dialect())).unwrap_or_default();
        let is_published = self.provider.serves_caller() || dialect == Some(Dialect::Relay);
        let hint = if is_published { ". A node shows only the tables that it publishes" } else { "" };
        let remedy = match closest(name, names.iter().map(String::as_str)) {
            Some(near) => format!("write `{source}.\"{near}\"`"),
            None if names.is_empty() => {
                "it has no tables: check its `url` or `path`, and your rights".to_owned()
            }
            None => format!("it has {}; `galley sources` lists them all", quoted(names.join(", "))),
        };
        Diagnostic::error(
            "unknown-table",
            format!("the source `{source}` has no table {}", quoted(name)),
            remedy + hint,
        )
    }

    /// Opens a source, unless it is open already. `name` comes from `named`.
    pub fn open(&mut self, name: &str) -> Result<&mut Box<dyn Source>> {
        self.cancellation.check()?;
        let opened = self.opened.entry(name.to_owned()).or_insert_with(|| {
            let mut source = self.provider.open(name)?;
            source.stop_on(&self.cancellation);
            Ok(source)
        });
        opened.as_mut().map_err(|problem| problem.clone())
    }

    pub fn opened(&mut self) -> impl Iterator<Item = (&str, &mut Box<dyn Source>)> {
        self.opened.iter_mut().filter_map(|(name, source)| Some((name.as_str(), source.as_mut().ok()?)))
    }

    /// Describes a table of a source, with no column marked as read.
    pub fn stage(&mut self, source: &str, name: &str) -> Result<StagedTable> {
        let table = self.open(source)?.table(name)?.ok_or_else(|| self.unknown_table(source, name))?;
        Ok(StagedTable { source: source.to_owned(), name: name.to_owned(), table, read: BTreeSet::new() })
    }
}

/// Places on the source's settings a problem that has no place yet.
pub fn in_settings(problem: Diagnostic, settings: &Settings, source: &str) -> Diagnostic {
    if problem.place.file.is_none() { settings.locate(problem, &["sources", source]) } else { problem }
}
