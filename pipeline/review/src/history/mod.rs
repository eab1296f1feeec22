//! The record of a project's builds, in runs/. Reading it takes no lock, and is safe while a build runs.

mod approve;
mod customers;
mod inputs;
pub mod lock;
mod pages;
mod prune;
mod record;
mod recording;
mod settings;
mod verify;

use std::path::{Path, PathBuf};

use galley_model::{CustomerId, Diagnostic, Diagnostics, EditionName, Place, PublicationName, Severity};
use galley_project::folders::RUNS;

pub use customers::{CustomerChoice, RunCustomer};
pub use galley_project::folders::RunId;
pub use inputs::{InputFiles, names as input_names};
pub use lock::BuildLock;
pub use pages::{PageGroup, with_relative_names};
pub use record::{
    Approval, Inputs, PricesEnd, Request, Run, RunEdition, Starter, Status, Step, Withdrawal, to_milliseconds,
};
pub use recording::{Recording, RunOutput};

#[derive(Clone, Debug)]
pub struct History {
    project: PathBuf,
    /// The customer whose editions take the place of the public ones in each run that is read.
    customer: Option<CustomerId>,
}

/// Says which editions a run must have built to be found. A field that is None matches any.
#[derive(Clone, Copy, Debug, Default)]
pub struct EditionFilter<'a> {
    pub publication: Option<&'a PublicationName>,
    pub edition: Option<&'a EditionName>,
}

impl<'a> EditionFilter<'a> {
    pub fn edition(publication: &'a PublicationName, edition: &'a EditionName) -> Self {
        Self { publication: Some(publication), edition: Some(edition) }
    }

    pub fn matches(self, edition: &RunEdition) -> bool {
        self.publication.is_none_or(|name| *name == edition.publication)
            && self.edition.is_none_or(|name| *name == edition.name)
    }

    fn is_in(self, run: &Run) -> bool {
        run.editions.iter().any(|edition| self.matches(edition))
    }

    fn is_approved_in(self, run: &Run) -> bool {
        run.approval.is_some() && self.is_in(run)
    }
}

impl History {
    pub fn of(project: &Path) -> Self {
        Self::as_seen_by(project, None)
    }

    /// The history of one customer's catalogs, if there is a `customer`. It is only for reading.
    pub(crate) fn as_seen_by(project: &Path, customer: Option<CustomerId>) -> Self {
        Self { project: project.to_owned(), customer }
    }

    /// Iterates over the runs, newest first. Each record is read only when it is asked for.
    pub fn runs(&self) -> Result<impl Iterator<Item = Result<Run, Diagnostic>>, Diagnostic> {
        Ok(self.ids()?.into_iter().filter_map(|id| self.read(id).transpose()))
    }

    /// Lists the runs, newest first. A record that cannot be read is a warning.
    pub fn list(&self, warnings: &mut Diagnostics) -> Result<Vec<Run>, Diagnostic> {
        let lenient = |run: Result<Run, Diagnostic>| run.map_err(|it| it.with_severity(Severity::Warning));
        Ok(self.runs()?.filter_map(|run| warnings.keep(lenient(run))).collect())
    }

    pub fn find(&self, id: RunId) -> Result<Run, Diagnostic> {
        self.read(id)?.ok_or_else(|| {
            let remedy = "`galley runs` lists those that there are";
            Diagnostic::error("unknown-run", format!("there is no run {id}"), remedy).at(Place::file(RUNS))
        })
    }

    /// The newest run that succeeded.
    pub fn latest(&self, wanted: EditionFilter) -> Result<Option<Run>, Diagnostic> {
        self.first(self.ids()?, |run| wanted.is_in(run))
    }

    /// The approved run with the highest number.
    pub fn last_approved(&self, wanted: EditionFilter) -> Result<Option<Run>, Diagnostic> {
        self.first(self.frozen()?, |run| wanted.is_approved_in(run))
    }

    /// Iterates over the approved runs, newest first.
    pub fn approved(&self) -> Result<impl Iterator<Item = Result<Run, Diagnostic>>, Diagnostic> {
        let frozen = self.frozen()?.filter_map(|id| self.read(id).transpose());
        Ok(frozen.filter(|run| run.as_ref().map_or(true, |run| run.approval.is_some())))
    }

    /// Returns `last_approved` for each filter, without reading any record twice.
    pub fn last_approved_of_each(&self, wanted: &[EditionFilter]) -> Vec<Result<Option<Run>, Diagnostic>> {
        let mut unread = match self.approved() {
            Ok(runs) => runs,
            Err(problem) => return vec![Err(problem); wanted.len()],
        };
        let mut read = Vec::new();
        let last = wanted.iter().map(|wanted| {
            let ends_search =
                |run: &Result<Run, Diagnostic>| run.as_ref().map_or(true, |run| wanted.is_approved_in(run));
            let known = read.iter().find(|run| ends_search(run)).cloned();
            known.or_else(|| unread.by_ref().inspect(|run| read.push(run.clone())).find(ends_search))
        });
        last.map(Option::transpose).collect()
    }

    /// Finds the first run that is sought. A damaged record may be that run's, so it ends the search with its error.
    fn first(
        &self,
        ids: impl IntoIterator<Item = RunId>,
        is_sought: impl Fn(&Run) -> bool,
    ) -> Result<Option<Run>, Diagnostic> {
        let mut runs = ids.into_iter().filter_map(|id| self.read(id).transpose());
        runs.find(|run| run.as_ref().map_or(true, &is_sought)).transpose()
    }

    /// Lists the runs that have a copy of the project, as every approved one does, newest first.
    fn frozen(&self) -> Result<impl Iterator<Item = RunId>, Diagnostic> {
        Ok(self.ids()?.into_iter().filter(|id| self.folder(*id).join(approve::PROJECT).exists()))
    }

    /// Lists the numbers of the runs, newest first.
    pub fn ids(&self) -> Result<Vec<RunId>, Diagnostic> {
        RunId::all_in(&self.project)
    }

    /// Reads one run. It is None for a folder without a record, which is not a run.
    pub fn read(&self, id: RunId) -> Result<Option<Run>, Diagnostic> {
        let folder = self.folder(id);
        let mut run = Run::read(id, &folder)?;
        if let Some(customer) = &self.customer {
            run = run.map(|run| run.only_for(customer));
        }
        if run.as_ref().is_none_or(|run| run.status != Status::Running) || lock::is_held(&folder) {
            return Ok(run);
        }
        // Its build is gone, but may have finished since the record was read.
        Ok(Run::read(id, &folder)?.map(|run| match run.status {
            Status::Running => Run { status: Status::Killed, ..run },
            _ => run,
        }))
    }

    fn root(&self) -> PathBuf {
        self.project.join(RUNS)
    }

    fn folder(&self, id: RunId) -> PathBuf {
        self.project.join(id.folder())
    }
}

/// The name of a run's file in diagnostics.
fn display_name(id: RunId, file: &str) -> String {
    format!("{}/{file}", id.folder())
}
