//! A build: runs the stages into a staging folder, publishes that to out/, and records the run.
//!
//! [`stages`] lists the stages in their order. Each asks the [`cache`] first, and writes what is out of date into the
//! [`staging`] folder. Only when all have succeeded does [`publish`] exchange that folder with the last output. With
//! `--queue`, the catalogs and proofs are [`distributed`] to workers.

mod artifacts;
mod cache;
mod context;
mod customers;
pub(crate) mod distributed;
mod documents;
mod dtds;
mod extract;
mod options;
mod outdated;
mod preflight;
mod prices;
mod proof;
mod publish;
mod run_files;
mod stages;
mod staging;
mod summary;
mod write;

use galley_model::Diagnostics;
use galley_project::{Progress, Project, sync};
use galley_queue::Queue;
use galley_review::history::{BuildLock, History, Recording, RunId};

use crate::report::{Clock, Outcome, Report};
use context::{ProofMode, Setup};
pub use customers::is_about_customers;
pub use options::BuildOptions;
use publish::Changeset;
pub use publish::finish_publishing;
use stages::{Recorded, Staged};
use staging::Staging;

/// Runs all stages, as a recorded run. Nothing in out/ changes unless all of them succeed.
pub fn build(
    project: &Project,
    options: &BuildOptions,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Report, Diagnostics> {
    build_as_run(project, options, &mut None, progress, warnings)
}

/// Does the same as [`build`], and puts the run's number into `id` even if the build fails.
pub(crate) fn build_as_run(
    project: &Project,
    options: &BuildOptions,
    id: &mut Option<RunId>,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Report, Diagnostics> {
    project.settings.check_portable_names()?;
    let build_lock = BuildLock::take(&History::of(&project.folder), progress)?;
    publish::finish_interrupted(&project.folder, &build_lock, warnings)?;
    let mut recording =
        Recording::begin(project, options.request(), options.date, options.started_by.clone(), &build_lock)?;
    *id = Some(recording.id());
    let (clock, proofs) = (&Clock::default(), ProofMode::of(options));
    let built =
        Staging::of_project(&project.folder, &build_lock).map_err(Diagnostics::from).and_then(|staging| {
            let setup = Setup { project, options, proofs, staging, clock, progress };
            stage_and_publish(setup, &mut recording, warnings)
        });
    match &built {
        Ok(_) => recording.succeed(project.settings.history, warnings),
        Err(problems) => recording.fail(clock.times(), [problems, warnings], project.settings.history),
    }
    built
}

fn stage_and_publish(
    setup: Setup,
    recording: &mut Recording,
    warnings: &mut Diagnostics,
) -> Result<Report, Diagnostics> {
    let (project, store) = (setup.project, setup.project.store()?);
    let queue = setup.options.queue.then(|| Queue::open(&store)).transpose()?;
    let Staged { build, report, outlines, files } =
        stages::run(setup, &store, Some(Recorded { recording, queue }), warnings)?;
    outdated::remove_deleted_bases(&build)?;

    // All that needs space is written first, so that a full disk leaves the last output as it is.
    let results = files.with_checksums(&build, &report)?;
    let changeset =
        Changeset::prepare(recording.id(), &project.folder, &build.staging, &build.cache, warnings)?;
    recording.prepare(results, build.clock.times(), warnings)?;
    build.cache.save(&build.staging, project)?;
    sync::store_outlines(&store, &outlines)?;
    changeset.publish(&Outcome { ok: true, result: Some(&report), diagnostics: warnings })?;
    Ok(report)
}

/// Runs all stages on a load that is rolled back, into a folder that is thrown away.
pub(crate) fn dry_run(
    project: &Project,
    options: &BuildOptions,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Report, Diagnostics> {
    let (store, clock, staging) = (project.unchanged_store()?, &Clock::default(), Staging::temporary()?);
    let proofs = if options.pdf { ProofMode::LaidOut } else { ProofMode::Skipped };
    let setup = Setup { project, options, proofs, staging, clock, progress };
    let mut report = stages::run(setup, &store, None, warnings)?.report;
    for publication in &mut report.publications {
        publication.editions.iter_mut().for_each(|edition| edition.files.clear());
        publication.customers.iter_mut().for_each(|customer| customer.files.clear());
    }
    Ok(report)
}
