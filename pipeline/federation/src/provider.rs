//! Opens a project's sources by their kind: those that galley.toml names, those in wrappers/, and the store.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use galley_connectors::datanorm;
use galley_connectors::files::FileSource;
use galley_connectors::wrapper::WrapperSource;
use galley_model::settings::STORE_SOURCE;
use galley_model::{Diagnostic, Settings};
use galley_query::source::Source;
use galley_query::stored::{CONFIDENTIAL, StoreSource};
use galley_query::{Session, SourceProvider, in_settings};
use galley_store::{Store, Transaction};

use crate::Result;
use crate::node::{PublishedTables, VisitedSources};
use crate::site::{self, SiteConfig};

struct ProjectSources<'a> {
    project: Cow<'a, Path>,
    settings: Cow<'a, Settings>,
    /// This is set for a request to a node, whose caller sees only what `[node]` publishes.
    caller: Option<VisitedSources>,
    /// Without this there is no source `galley`, as for the feeds that fill the store.
    store: Option<StoreAccess<'a>>,
}

/// How a session reads the store.
struct StoreAccess<'a> {
    /// It is called when a statement first names the source.
    snapshot: Box<dyn Fn() -> Result<Transaction> + Send + Sync + 'a>,
    /// The confidential tables that the session may read.
    allowed: Vec<&'static str>,
}

impl StoreAccess<'static> {
    /// A node reads the store as it is, and gives out only those confidential tables that `[node]` names one by one.
    fn of_node(project: &Path, settings: &Settings) -> Self {
        let (project, database) = (project.to_owned(), settings.database.clone());
        Self {
            snapshot: Box::new(move || Store::open_unchanged(&project, database.as_deref())?.read()),
            allowed: CONFIDENTIAL
                .into_iter()
                .filter(|it| settings.node.names_table(STORE_SOURCE, it))
                .collect(),
        }
    }
}

/// Returns the provider of all the sources of a project. None of them is opened yet.
pub fn sources<'a>(project: &'a Path, settings: &'a Settings) -> Arc<dyn SourceProvider + 'a> {
    Arc::new(ProjectSources {
        project: project.into(),
        settings: Cow::Borrowed(settings),
        caller: None,
        store: None,
    })
}

/// Starts a session in which queries can read all the sources of a project.
pub fn session<'a>(project: &'a Path, settings: &'a Settings) -> Session<'a> {
    Session::new(sources(project, settings))
}

/// Starts a session that also has the source `galley`, which reads `snapshot`.
pub fn session_with_store<'a>(
    project: &'a Path,
    settings: &'a Settings,
    snapshot: impl Fn() -> Result<Transaction> + Send + Sync + 'a,
) -> Session<'a> {
    own_session(
        project,
        settings,
        StoreAccess { snapshot: Box::new(snapshot), allowed: CONFIDENTIAL.to_vec() },
    )
}

/// Starts a session for the reports that a node publishes.
pub(crate) fn reports_session<'a>(project: &'a Path, settings: &'a Settings) -> Session<'a> {
    own_session(project, settings, StoreAccess::of_node(project, settings))
}

fn own_session<'a>(project: &'a Path, settings: &'a Settings, store: StoreAccess<'a>) -> Session<'a> {
    let (project, settings) = (Cow::Borrowed(project), Cow::Borrowed(settings));
    Session::new(Arc::new(ProjectSources { project, settings, caller: None, store: Some(store) }))
}

/// Starts a session for a node's caller.
pub(crate) fn callers_session(
    project: PathBuf,
    settings: Settings,
    caller: VisitedSources,
) -> Session<'static> {
    let store = Some(StoreAccess::of_node(&project, &settings));
    let (project, settings) = (Cow::Owned(project), Cow::Owned(settings));
    Session::new(Arc::new(ProjectSources { project, settings, caller: Some(caller), store }))
}

impl ProjectSources<'_> {
    /// Returns the way to the store if `name` stands for that. A project's own source of that name comes first.
    fn store_named(&self, name: &str) -> Result<Option<&StoreAccess<'_>>> {
        let Some(store) = self.store.as_ref().filter(|_| name == STORE_SOURCE) else { return Ok(None) };
        let wrappers = galley_scrape::names(&self.project)?;
        let is_taken =
            wrappers.iter().chain(self.settings.sources.keys()).any(|it| it.eq_ignore_ascii_case(name));
        Ok((!is_taken).then_some(store))
    }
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
        let store = self.store_named(STORE_SOURCE)?.map(|_| STORE_SOURCE.to_owned());
        let all = self.settings.sources.keys().cloned().chain(wrappers).chain(store);
        Ok(all.filter(|name| self.caller.is_none() || self.settings.node.publishes(name)).collect())
    }

    fn open(&self, name: &str) -> Result<Box<dyn Source>> {
        let open = |visited| match self.store_named(name)? {
            Some(StoreAccess { snapshot, allowed }) => Ok(Box::new(StoreSource::new(
                snapshot()?,
                self.settings.clone().into_owned(),
                allowed.clone(),
            )) as _),
            None => open(&self.project, &self.settings, name, visited),
        };
        match &self.caller {
            Some(visited) => {
                Ok(PublishedTables::of(open(visited.through(name)?)?, name, &self.settings.node))
            }
            None => open(VisitedSources::default()),
        }
    }

    fn sole_table(&self, name: &str) -> Option<&str> {
        let is_store = self.store_named(name).is_ok_and(|store| store.is_some());
        (!self.settings.sources.contains_key(name) && !is_store).then_some(galley_scrape::TABLE)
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
