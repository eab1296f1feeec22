//! The state that the stages of one build share.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, OnceLock};

use galley_extract::{Content, Instructions, Outline, Plan};
use galley_model::{BaseName, Diagnostic, Diagnostics, Fingerprint, lock};
use galley_project::{LoadReport, Progress, Project, program_fingerprint};
use galley_review::history::Step;
use galley_store::{Fingerprints, Transaction};
use rayon::prelude::*;

use super::cache::Cache;
use super::dtds::Dtds;
use super::options::BuildOptions;
use super::staging::Staging;
use crate::report::Clock;

/// How far stage 10 goes.
#[derive(Clone, Copy, PartialEq)]
pub enum ProofMode {
    Skipped,
    /// The pages are laid out, but no PDF is written.
    LaidOut,
    Printed,
}

impl ProofMode {
    pub fn of(options: &BuildOptions) -> Self {
        if options.pdf { Self::Printed } else { Self::Skipped }
    }
}

/// The things that a build is given before it reads any content.
pub struct Setup<'a> {
    pub project: &'a Project,
    pub options: &'a BuildOptions,
    pub proofs: ProofMode,
    pub staging: Staging,
    pub clock: &'a Clock,
    pub progress: Progress<'a>,
}

/// A build that has loaded the data and read the project's other files.
pub struct Build<'a> {
    pub project: &'a Project,
    pub options: &'a BuildOptions,
    pub proofs: ProofMode,
    pub instructions: Instructions,
    pub dtds: Dtds,
    /// The fingerprint of the program, the instructions and the DTDs. It is part of every key in the cache.
    pub key: Fingerprint,
    /// The same fingerprint without the program, whose file differs on another machine.
    pub instructions_key: Fingerprint,
    pub load: LoadReport,
    pub staging: Staging,
    pub cache: Cache,
    pub clock: &'a Clock,
    pub progress: Progress<'a>,
    problems: Mutex<Diagnostics>,
}

/// The store as the build sees it. Its content is read only when something has to be made.
pub struct Snapshot {
    pub store: Transaction,
    pub fingerprints: Fingerprints,
    content: OnceLock<Result<Content, Diagnostic>>,
}

/// What the stages 2 to 9 read for one publication.
pub struct Input<'a> {
    pub plan: &'a Plan<'a>,
    /// The outline of each base that is out of date.
    pub outlines: BTreeMap<&'a BaseName, Outline>,
    pub snapshot: &'a Snapshot,
}

impl<'a> Build<'a> {
    /// Reads the project's other files, and reports their faults together with those of the load.
    pub fn start(
        setup: Setup<'a>,
        loaded: Result<(Transaction, LoadReport), Diagnostics>,
    ) -> Result<(Self, Snapshot), Diagnostics> {
        let Setup { project, options, proofs, staging, clock, progress } = setup;
        let (cache, mut problems) = (Cache::read(&staging, &project.folder), Diagnostics::default());
        if proofs != ProofMode::Skipped {
            problems.extend(galley_typeset::check(&project.folder, &project.settings.page));
        }
        let parts = (
            problems.keep(loaded),
            problems.keep(project.instructions()),
            problems.keep(Dtds::read(&project.folder)),
        );
        let (Some((store, load)), Some((instructions, key)), Some(dtds)) = parts else {
            return Err(problems);
        };
        let instructions_key = Fingerprint::of(&(key, &dtds));
        let (key, problems) =
            (Fingerprint::of(&(program_fingerprint(), instructions_key)), Mutex::new(problems));
        let build = Self {
            project,
            options,
            proofs,
            instructions,
            dtds,
            key,
            instructions_key,
            load,
            staging,
            cache,
            clock,
            progress,
            problems,
        };
        Ok((build, Snapshot { fingerprints: store.fingerprints()?, store, content: OnceLock::new() }))
    }

    pub fn report(&self, problems: impl IntoIterator<Item = Diagnostic>) {
        lock(&self.problems).extend(problems);
    }

    /// The value of `result`, or nothing, with its problems reported.
    pub fn keep<T>(&self, result: Result<T, impl Into<Diagnostics>>) -> Option<T> {
        result.map_err(|problems| self.report(problems.into())).ok()
    }

    pub fn take_problems(&self) -> Diagnostics {
        std::mem::take(&mut *lock(&self.problems))
    }

    pub fn stop_on_errors(&self, warnings: &mut Diagnostics) -> Result<(), Diagnostics> {
        let found = self.take_problems();
        if found.has_errors() {
            return Err(found);
        }
        warnings.extend(found);
        warnings.sort_and_dedup();
        // A replica that took over says nothing against the catalog, and is there so that the build goes on.
        if self.options.strict && warnings.iter().any(|it| it.is_warning() && it.code != "replica-replaced") {
            let message = "--strict allows no warnings";
            return Err(
                Diagnostic::error("strict", message, "mend what they name, or leave out --strict").into()
            );
        }
        Ok(())
    }
}

impl Snapshot {
    /// Frees the content. It is read again if it is needed.
    pub fn forget_content(&mut self) {
        self.content.take();
    }

    pub fn content(&self, clock: &Clock) -> Result<&Content, Diagnostic> {
        let content = self.content.get_or_init(|| clock.time(Step::Read, || Content::read(&self.store)));
        content.as_ref().map_err(Diagnostic::clone)
    }
}

impl<'a> Input<'a> {
    pub fn new(
        build: &Build,
        plan: &'a Plan<'a>,
        snapshot: &'a Snapshot,
        bases: BTreeSet<&'a BaseName>,
    ) -> Result<Self, Diagnostics> {
        let outlines: Vec<_> = build.clock.time(Step::Extract, || {
            bases
                .into_par_iter()
                .map(|base| Outline::build(plan, base).map(|outline| (base, outline)))
                .collect()
        });
        let mut problems = Diagnostics::default();
        let outlines = outlines.into_iter().filter_map(|outline| problems.keep(outline)).collect();
        problems.or(Self { plan, outlines, snapshot })
    }
}
