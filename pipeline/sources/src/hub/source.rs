//! The sources that galley.toml names and those in wrappers/, whatever their kind.

use std::collections::BTreeMap;
use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, Settings, closest};
use serde::Serialize;

use super::Value;
use super::database::Database;
use super::files::Files;
use super::filter::{Dialect, Filter};
use super::scratch::Staged;
use super::table::{Column, Table};
use super::wrapped::{Searches, Wrapped};
use crate::problems::quoted;
use crate::{Result, wrap};

pub type Visit<'a> = &'a mut dyn FnMut(Vec<Value>) -> Result<()>;

pub struct Sources<'a> {
    project: &'a Path,
    settings: &'a Settings,
    /// A failure is kept, so that a server which is down is waited for only once.
    opened: BTreeMap<String, Result<Source>>,
}

pub enum Source {
    Files(Files),
    Database(Box<Database>),
    Wrapper(Box<Wrapped>),
}

#[derive(Serialize)]
pub struct SourceSurvey {
    pub name: String,
    /// Without a user or password.
    pub address: String,
    pub tables: Vec<TableSurvey>,
}

#[derive(Serialize)]
pub struct TableSurvey {
    pub name: String,
    pub rows: u64,
    pub columns: Vec<Column>,
}

impl<'a> Sources<'a> {
    pub fn new(project: &'a Path, settings: &'a Settings) -> Self {
        Self { project, settings, opened: BTreeMap::new() }
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let wrappers =
            wrap::names(self.project)?.into_iter().filter(|name| !self.settings.sources.contains_key(name));
        Ok(self.settings.sources.keys().cloned().chain(wrappers).collect())
    }

    /// The source, as galley.toml spells it, and the table of a name such as `erp.prices`.
    pub fn split<'n>(&self, name: &'n str) -> Result<(String, &'n str)> {
        let (typed, table) = name.split_once('.').ok_or_else(|| self.unqualified(name))?;
        let all = self.names()?;
        let names = || all.iter().map(String::as_str);
        let source = names().find(|source| source.eq_ignore_ascii_case(typed)).ok_or_else(|| {
            let remedy = match closest(typed, names()) {
                Some(near) => format!("write `{near}`"),
                None => format!("add `[sources.{typed}]` to galley.toml; see docs/sources.md"),
            };
            Diagnostic::error("unknown-source", format!("there is no source {}", quoted(typed)), remedy)
        })?;
        Ok((source.to_owned(), table))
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
        let names = self.open(source).map(|source| source.names()).unwrap_or_default();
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
            remedy,
        )
    }

    /// `name` is one of `names`.
    pub fn open(&mut self, name: &str) -> Result<&mut Source> {
        let (project, settings) = (self.project, self.settings);
        let opened = self.opened.entry(name.to_owned()).or_insert_with(|| {
            let is_named = |it: &String| it.eq_ignore_ascii_case(name);
            if wrap::names(project)?.iter().chain(settings.sources.keys()).filter(|it| is_named(it)).count()
                > 1
            {
                let message = format!("a wrapper and another source are both named `{name}`");
                return Err(Diagnostic::error("wrapper-exists", message, "rename the file in wrappers/"));
            }
            let Some(source) = settings.sources.get(name) else {
                return Wrapped::open(project, name).map(|it| Source::Wrapper(Box::new(it)));
            };
            let opened = match &source.url {
                Some(url) => Database::open(name, url, source.timeout, project)
                    .map(|it| Source::Database(Box::new(it))),
                None => Files::open(name, source, &settings.data, project).map(Source::Files),
            };
            opened.map_err(|problem| match problem.place.file {
                None => settings.locate(problem, &["sources", name]),
                Some(_) => problem,
            })
        });
        opened.as_mut().map_err(|problem| problem.clone())
    }

    pub fn opened(&mut self) -> impl Iterator<Item = (&str, &mut Source)> {
        self.opened.iter_mut().filter_map(|(name, source)| Some((name.as_str(), source.as_mut().ok()?)))
    }

    pub fn survey(&mut self, problems: &mut Diagnostics) -> Vec<SourceSurvey> {
        let names = problems.keep(self.names()).unwrap_or_default();
        names
            .iter()
            .filter_map(|name| {
                let source = problems.keep(self.open(name))?;
                let tables = source.names().into_iter().filter_map(|name| {
                    let table = source.table(&name);
                    if matches!(source, Source::Files(files) if files.is_blank_sheet(&name)) {
                        return None;
                    }
                    let table = problems.keep(table)??;
                    let rows = source.count(&table, problems);
                    let rows = problems.keep(rows)?;
                    Some(TableSurvey { name, rows, columns: table.columns })
                });
                Some(SourceSurvey { name: name.clone(), tables: tables.collect(), address: source.address() })
            })
            .collect()
    }
}

impl Source {
    fn address(&self) -> String {
        match self {
            Self::Files(files) => files.shown.clone(),
            Self::Database(database) => database.shown.clone(),
            Self::Wrapper(wrapper) => wrapper.shown(),
        }
    }

    fn names(&self) -> Vec<String> {
        match self {
            Self::Files(files) => files.names(),
            Self::Database(database) => database.names(),
            Self::Wrapper(_) => vec![wrap::TABLE.to_owned()],
        }
    }

    pub fn table(&mut self, name: &str) -> Result<Option<Table>> {
        match self {
            Self::Files(files) => files.table(name),
            Self::Database(database) => database.table(name),
            Self::Wrapper(wrapper) => Ok(wrapper.table(name)),
        }
    }

    /// None for a source that takes no conditions.
    pub fn dialect(&self) -> Option<Dialect> {
        match self {
            Self::Files(_) | Self::Wrapper(_) => None,
            Self::Database(database) => Some(database.dialect()),
        }
    }

    fn count(&mut self, table: &Table, warnings: &mut Diagnostics) -> Result<u64> {
        match self {
            Self::Files(files) => Ok(files.count(table)),
            Self::Database(database) => database.count(table),
            Self::Wrapper(wrapper) => wrapper.count(warnings),
        }
    }

    pub fn estimate(&mut self, table: &Table, condition: Option<&str>) -> Result<u64> {
        match self {
            Self::Files(files) => Ok(files.count(table)),
            Self::Database(database) => database.estimate(table, condition),
            // A site cannot be asked.
            Self::Wrapper(_) => Ok(0),
        }
    }

    /// Visits rows that have the columns which the statement reads.
    pub fn fetch(
        &mut self,
        staged: &Staged,
        condition: Option<&str>,
        warnings: &mut Diagnostics,
        visit: Visit,
    ) -> Result<()> {
        match self {
            Self::Files(files) => files.fetch(&staged.table, &staged.read, warnings, visit),
            Self::Database(database) => database.fetch(staged, condition, visit),
            Self::Wrapper(wrapper) => {
                let defaults = wrapper
                    .complete(&Searches::of(&Filter::All(Vec::new()), staged.table.inputs.len()), &[])?;
                wrapper.fetch(staged, &defaults, warnings, visit)
            }
        }
    }
}

/// `text` with the environment's value for each `${NAME}`. `escape` is given what stands before and after it too.
pub fn expand(text: &str, escape: impl Fn(&str, String, &str) -> String) -> Result<String> {
    let (mut expanded, mut rest) = (String::new(), text.trim());
    while let Some((before, after)) = rest.split_once("${") {
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let (name, after) = after.split_once('}').filter(|(name, _)| is_name(name)).ok_or_else(|| {
            Diagnostic::error(
                "invalid-setting",
                "`${` is not followed by a name and `}`",
                "write it as `${NAME}`",
            )
        })?;
        let value = std::env::var(name).ok().filter(|value| !value.is_empty()).ok_or_else(|| {
            let message = format!("the environment variable {name} is not set");
            Diagnostic::error("missing-variable", message, format!("set it, as in `export {name}=…`"))
        })?;
        expanded.push_str(before);
        expanded.push_str(&escape(&expanded, value, after));
        rest = after;
    }
    Ok(expanded + rest)
}
