//! Chooses, for each edition, the two runs to compare.

use std::path::PathBuf;

use galley_model::{Diagnostic, Diagnostics};
use galley_project::Checksum;

use super::DiffOptions;
use crate::history::{EditionFilter, History, Run, RunEdition, RunId};

/// One edition as one run built it.
#[derive(Clone, Copy)]
pub struct BuiltEdition<'a> {
    pub run: &'a Run,
    pub edition: &'a RunEdition,
}

impl<'a> BuiltEdition<'a> {
    /// Returns a file's path, after checking its checksum. It is a hard link to the file in out/, which someone may
    /// have edited.
    pub fn verified(self, file: &str) -> Result<PathBuf, Diagnostics> {
        self.run.verify_files([file]).map(|()| self.run.path(file))
    }

    pub fn checksum(self, file: fn(&RunEdition) -> &String) -> Option<&'a Checksum> {
        self.run.outputs.get(file(self.edition))
    }

    pub fn proof(self) -> Option<PathBuf> {
        self.edition.proof.as_ref().map(|proof| self.run.path(proof))
    }
}

/// The later run, and those that its editions may be compared with, newest first.
pub struct Rounds {
    pub later: Run,
    earlier: Vec<Run>,
}

impl DiffOptions {
    /// The run that began the latest round of all that is compared.
    pub(super) fn round_start(&self, later: &Run) -> RunId {
        later
            .all_editions()
            .filter(|it| self.round_of_run || self.wants(it))
            .map(|it| it.round)
            .chain(later.last_removal.filter(|_| self.round_of_run || self.selection.editions.is_empty()))
            .max()
            .unwrap_or(later.id)
    }

    pub(super) fn wants(&self, edition: &RunEdition) -> bool {
        let selection = &self.selection;
        selection.publication.as_ref().is_none_or(|name| *name == edition.publication)
            && (selection.editions.is_empty() || selection.editions.contains(&edition.name))
    }
}

impl Rounds {
    pub fn find(history: &History, options: &DiffOptions) -> Result<Self, Diagnostic> {
        let (publication, edition) =
            (options.selection.publication.as_ref(), options.selection.editions.first());
        let later = match options.to {
            Some(id) => history.find(id)?,
            None => history.latest(EditionFilter { publication, edition })?.ok_or_else(|| {
                let message = match (edition, publication) {
                    _ if let Some(id) = &options.customer => format!("no run has built the customer `{id}`"),
                    (Some(edition), _) => format!("no run has built the edition `{edition}`"),
                    (_, Some(publication)) => format!("no run has built the publication `{publication}`"),
                    _ => "no build has succeeded yet".to_owned(),
                };
                nothing_to_compare(message)
            })?,
        };
        later.require_files()?;
        if let Some(id) = options.customer.as_ref().filter(|_| later.editions.is_empty()) {
            return Err(nothing_to_compare(format!("run {} did not build the customer `{id}`", later.id)));
        }
        let is_built = |name: &&_| later.editions.iter().any(|it| it.name == **name && options.wants(it));
        if let Some(name) = options.selection.editions.iter().find(|name| !is_built(name)) {
            return Err(nothing_to_compare(format!("run {} did not build the edition `{name}`", later.id)));
        }
        let earlier = match options.from {
            Some(id) => vec![history.find(id).and_then(|run| run.require_files().map(|()| run))?],
            None => round_before(history, &later, options)?,
        };
        Ok(Self { later, earlier })
    }

    /// Pairs the old and the new build of each edition that both runs have.
    pub fn pairs(
        &self,
        options: &DiffOptions,
        warnings: &mut Diagnostics,
    ) -> Result<Vec<[BuiltEdition<'_>; 2]>, Diagnostic> {
        let (mut pairs, mut unpaired) = (Vec::new(), Vec::new());
        for edition in self.later.editions.iter().filter(|edition| options.wants(edition)) {
            let built = |run| {
                Some(BuiltEdition { run, edition: Run::edition(run, &edition.publication, &edition.name)? })
            };
            match self.earlier.iter().find_map(built) {
                Some(old) => {
                    old.run.require_files()?;
                    pairs.push([old, BuiltEdition { run: &self.later, edition }]);
                }
                None => unpaired.push(edition.name.as_str()),
            }
        }
        let other = options.from.map_or("any earlier run".to_owned(), |id| format!("run {id}"));
        if pairs.is_empty() {
            let message = match &options.customer {
                Some(id) if options.from.is_none() => {
                    format!("only run {} has built the customer `{id}`", self.later.id)
                }
                Some(id) => format!("the customer `{id}` was not built by {other}"),
                None => format!("run {} has no edition in common with {other}", self.later.id),
            };
            return Err(nothing_to_compare(message));
        }
        if !unpaired.is_empty() {
            let message = format!("not compared, because not built by {other}: {}", unpaired.join(", "));
            warnings.push(Diagnostic::warning("edition-not-compared", message, "read these proofs whole"));
        }
        Ok(pairs)
    }
}

/// Finds the runs that last built each edition before the latest round began. So an edition that this round left alone
/// has no changes, and a schedule's identical runs are passed over.
fn round_before(history: &History, later: &Run, options: &DiffOptions) -> Result<Vec<Run>, Diagnostic> {
    let mut open: Vec<_> = later.editions.iter().filter(|edition| options.wants(edition)).collect();
    let start = options.round_start(later);
    let (mut before, mut within) = (Vec::new(), None);
    for run in history.runs()? {
        let run = run?;
        let has = |edition: &&RunEdition| run.edition(&edition.publication, &edition.name).is_some();
        if run.id >= later.id || !open.iter().any(has) {
            continue;
        }
        if run.id >= start {
            within = Some(run).filter(Run::has_files).or(within);
            continue;
        }
        open.retain(|edition| !has(edition));
        before.push(run);
        if open.is_empty() {
            break;
        }
    }
    // While there has been only one round, its own first run shows that nothing has changed.
    Ok(if before.is_empty() { Vec::from_iter(within) } else { before })
}

fn nothing_to_compare(message: String) -> Diagnostic {
    let remedy = "a comparison needs two builds of an edition; `galley runs` lists those that there are";
    Diagnostic::error("no-earlier-round", message, remedy)
}
