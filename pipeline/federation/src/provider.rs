//! Opens a project's sources by their kind: those that galley.toml names, and those in wrappers/.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use galley_connectors::datanorm;
use galley_connectors::files::FileSource;
use galley_connectors::wrapper::WrapperSource;
use galley_model::{Diagnostic, Settings};
use galley_query::source::Source;
use galley_query::{Session, SourceProvider, in_settings};

use crate::Result;
use crate::node::{PublishedTables, VisitedSources};
use crate::site::{self, SiteConfig};

struct ProjectSources<'a> {
    project: Cow<'a, Path>,
    settings: Cow<'a, Settings>,
    /// This is set for a request to a node, whose caller sees only what `[node]` publishes.
    caller: Option<VisitedSources>,
}

/// Returns the provider of all the sources of a project. None of them is opened yet.
pub fn sources<'a>(project: &'a Path, settings: &'a Settings) -> Arc<dyn SourceProvider + 'a> {
    Arc::new(ProjectSources { project: project.into(), settings: Cow::Borrowed(settings), caller: None })
}

/// Starts a session in which queries can read all the sources of a project.
pub fn session<'a>(project: &'a Path, settings: &'a Settings) -> Session<'a> {
    Session::new(sources(project, settings))
}

/// Starts a session for a node's caller.
pub(crate) fn callers_session(
    project: PathBuf,
    settings: Settings,
    caller: VisitedSources,
) -> Session<'static> {
    let (project, settings) = (Cow::Owned(project), Cow::Owned(settings));
    Session::new(Arc::new(ProjectSources { project, settings, caller: Some(caller) }))
}

impl SourceProvider for ProjectSources<'_> {
    fn project(&self) -> &Path {
        &self.project
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn names(&self) -> Result<Vec<String>> {
        let wrappers = galley_scrape::names(&self.project)?
            .into_iter()
            .filter(|name| !self.settings.sources.contains_key(name));
        let all = self.settings.sources.keys().cloned().chain(wrappers);
        Ok(all.filter(|name| self.caller.is_none() || self.settings.node.publishes(name)).collect())
    }

    fn open(&self, name: &str) -> Result<Box<dyn Source>> {
        let open = |visited| open(&self.project, &self.settings, name, visited);
        match &self.caller {
            Some(visited) => {
                Ok(PublishedTables::of(open(visited.through(name)?)?, name, &self.settings.node))
            }
            None => open(VisitedSources::default()),
        }
    }

    fn sole_table(&self, name: &str) -> Option<&str> {
        (!self.settings.sources.contains_key(name)).then_some(galley_scrape::TABLE)
    }

    fn serves_caller(&self) -> bool {
        self.caller.is_some()
    }
}

fn open(project: &Path, settings: &Settings, name: &str, visited: VisitedSources) -> Result<Box<dyn Source>> {
    let is_named = |it: &&String| it.eq_ignore_ascii_case(name);
    if galley_scrape::names(project)?.iter().chain(settings.sources.keys()).filter(is_named).count() > 1 {
        let message = format!("a wrapper and another source are both named `{name}`");
        return Err(Diagnostic::error("wrapper-exists", message, "rename the file in wrappers/"));
    }
    let Some(source) = settings.sources.get(name) else {
        return Ok(Box::new(WrapperSource::open(project, name)?));
    };
    let opened = match &source.url {
        Some(url) if url.starts_with(datanorm::SCHEME) => {
            datanorm::open(url, project).map(|it| Box::new(it) as _)
        }
        Some(_) => site::open(&SiteConfig::new(name, source, project).with_visited(visited)),
        None => FileSource::open(name, source, settings, project).map(|it| Box::new(it) as _),
    };
    opened.map_err(|problem| in_settings(problem, settings, name))
}
