//! The sources that galley.toml names and those in wrappers/, whatever their kind.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use galley_model::{Diagnostic, Settings, closest};

use super::files::Files;
use super::filter::Dialect;
use super::node::{Chosen, Trail};
use super::scratch::Staged;
use super::site::{self, Access};
use super::source::Source;
use super::wrapped::Wrapped;
use crate::problems::quoted;
use crate::{Result, wrap};

pub struct Sources<'a> {
    pub project: Cow<'a, Path>,
    pub settings: Cow<'a, Settings>,
    /// With one, what `[node]` does not publish is as if it were not there.
    pub caller: Option<Trail>,
    /// A failure is kept, so that a server which is down is waited for only once.
    opened: BTreeMap<String, Result<Box<dyn Source>>>,
}

impl<'a> Sources<'a> {
    pub fn new(project: Cow<'a, Path>, settings: Cow<'a, Settings>) -> Self {
        Self { project, settings, caller: None, opened: BTreeMap::new() }
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let wrappers =
            wrap::names(&self.project)?.into_iter().filter(|name| !self.settings.sources.contains_key(name));
        let all = self.settings.sources.keys().cloned().chain(wrappers);
        Ok(all.filter(|name| self.caller.is_none() || self.settings.node.publishes(name)).collect())
    }

    /// Adds one that statements can name, unless the project has its own of that name.
    pub fn provide(&mut self, name: &str, source: Box<dyn Source>) {
        if self.names().is_ok_and(|names| !names.iter().any(|it| it.eq_ignore_ascii_case(name))) {
            self.opened.insert(name.to_owned(), Ok(source));
        }
    }

    /// The source, as galley.toml spells it, and the table of a name such as `erp.prices`.
    pub fn split<'n>(&self, name: &'n str) -> Result<(String, &'n str)> {
        let (typed, table) = name.split_once('.').ok_or_else(|| self.unqualified(name))?;
        Ok((self.named(typed)?, table))
    }

    /// As galley.toml spells it.
    pub fn named(&self, typed: &str) -> Result<String> {
        let all = self.names()?;
        let names = || all.iter().chain(self.opened.keys()).map(String::as_str);
        let source = names().find(|source| source.eq_ignore_ascii_case(typed)).ok_or_else(|| {
            let remedy = match closest(typed, names()) {
                Some(near) => format!("write `{near}`"),
                None if self.caller.is_some() => {
                    "have it added to `[node]` in the node's galley.toml".to_owned()
                }
                None => format!("add `[sources.{typed}]` to galley.toml; see docs/sources.md"),
            };
            let there_is = if self.caller.is_some() { "the node publishes" } else { "there is" };
            Diagnostic::error("unknown-source", format!("{there_is} no source {}", quoted(typed)), remedy)
        })?;
        Ok(source.to_owned())
    }

    pub fn unqualified(&self, name: &str) -> Diagnostic {
        let names = self.names().unwrap_or_default();
        let source = names.first().map_or("SOURCE", String::as_str);
        let table = name.rsplit('.').next().unwrap_or(name);
        let remedy = match names
            .iter()
            .find(|it| it.eq_ignore_ascii_case(name) && !self.settings.sources.contains_key(*it))
        {
            Some(wrapper) => format!("write `{wrapper}.{}`", wrap::TABLE),
            None => format!("write its source before it, as in `{source}.{table}`"),
        };
        Diagnostic::error("unknown-table", format!("there is no table {}", quoted(name)), remedy)
    }

    pub fn unknown_table(&mut self, source: &str, name: &str) -> Diagnostic {
        let (names, dialect) = self.open(source).map(|it| (it.names(), it.dialect())).unwrap_or_default();
        let is_published = self.caller.is_some() || dialect == Some(Dialect::Relay);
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

    /// `name` is one of `names`.
    pub fn open(&mut self, name: &str) -> Result<&mut Box<dyn Source>> {
        let opened = self.opened.entry(name.to_owned()).or_insert_with(|| {
            let open = |trail| open(&self.project, &self.settings, name, trail);
            match &self.caller {
                Some(trail) => Ok(Chosen::of(open(trail.through(name)?)?, name, &self.settings.node)),
                None => open(Trail::default()),
            }
        });
        opened.as_mut().map_err(|problem| problem.clone())
    }

    pub fn opened(&mut self) -> impl Iterator<Item = (&str, &mut Box<dyn Source>)> {
        self.opened.iter_mut().filter_map(|(name, source)| Some((name.as_str(), source.as_mut().ok()?)))
    }

    /// The table `SOURCE.TABLE`, with no column read yet.
    pub fn stage(&mut self, source: &str, name: &str) -> Result<Staged> {
        let table = self.open(source)?.table(name)?.ok_or_else(|| self.unknown_table(source, name))?;
        Ok(Staged { source: source.to_owned(), name: name.to_owned(), table, read: BTreeSet::new() })
    }
}

fn open(project: &Path, settings: &Settings, name: &str, trail: Trail) -> Result<Box<dyn Source>> {
    let is_named = |it: &&String| it.eq_ignore_ascii_case(name);
    if wrap::names(project)?.iter().chain(settings.sources.keys()).filter(is_named).count() > 1 {
        let message = format!("a wrapper and another source are both named `{name}`");
        return Err(Diagnostic::error("wrapper-exists", message, "rename the file in wrappers/"));
    }
    let Some(source) = settings.sources.get(name) else { return Ok(Box::new(Wrapped::open(project, name)?)) };
    let opened = match &source.url {
        Some(_) => site::open(&Access::new(name, source, project).after(trail)),
        None => Files::open(name, source, settings, project).map(|it| Box::new(it) as _),
    };
    opened.map_err(|problem| in_settings(problem, settings, name))
}

/// Places on the source's settings a problem that has no place yet.
pub fn in_settings(problem: Diagnostic, settings: &Settings, source: &str) -> Diagnostic {
    if problem.place.file.is_none() { settings.locate(problem, &["sources", source]) } else { problem }
}
