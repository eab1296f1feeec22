//! The sources that galley.toml names, whatever their kind.

use std::collections::BTreeMap;
use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, Settings, closest};
use serde::Serialize;

use super::Value;
use super::database::Database;
use super::files::Files;
use super::filter::Dialect;
use super::scratch::Staged;
use super::table::{Column, Table};
use crate::Result;
use crate::problems::quoted;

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

    /// The source, as galley.toml spells it, and the table of a name such as `erp.prices`.
    pub fn split<'n>(&self, name: &'n str) -> Result<(String, &'n str)> {
        let (typed, table) = name.split_once('.').ok_or_else(|| self.unqualified(name))?;
        let names = || self.settings.sources.keys().map(String::as_str);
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
        let source = self.settings.sources.keys().next().map_or("SOURCE", String::as_str);
        let table = name.rsplit('.').next().unwrap_or(name);
        let remedy = format!("write its source before it, as in `{source}.{table}`");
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

    /// `name` is a key of the settings.
    pub fn open(&mut self, name: &str) -> Result<&mut Source> {
        let (project, settings) = (self.project, self.settings);
        let opened = self.opened.entry(name.to_owned()).or_insert_with(|| {
            let source = &settings.sources[name];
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
        let names = self.settings.sources.keys();
        names
            .filter_map(|name| {
                let source = problems.keep(self.open(name))?;
                let tables = source.names().into_iter().filter_map(|name| {
                    let table = source.table(&name);
                    if matches!(source, Source::Files(files) if files.is_blank_sheet(&name)) {
                        return None;
                    }
                    let table = problems.keep(table)??;
                    let rows = problems.keep(source.count(&table))?;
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
        }
    }

    fn names(&self) -> Vec<String> {
        match self {
            Self::Files(files) => files.names(),
            Self::Database(database) => database.names(),
        }
    }

    pub fn table(&mut self, name: &str) -> Result<Option<Table>> {
        match self {
            Self::Files(files) => files.table(name),
            Self::Database(database) => database.table(name),
        }
    }

    /// None for a source that takes no conditions.
    pub fn dialect(&self) -> Option<Dialect> {
        match self {
            Self::Files(_) => None,
            Self::Database(database) => Some(database.dialect()),
        }
    }

    fn count(&mut self, table: &Table) -> Result<u64> {
        match self {
            Self::Files(files) => Ok(files.count(table)),
            Self::Database(database) => database.count(table),
        }
    }

    pub fn estimate(&mut self, table: &Table, condition: Option<&str>) -> Result<u64> {
        match self {
            Self::Files(files) => Ok(files.count(table)),
            Self::Database(database) => database.estimate(table, condition),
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
