//! Writes the record of the build that is running.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use chrono::{SubsecRound, Utc};
use galley_model::file::{self, DRAFT_SUFFIX, remove_folder, rename};
use galley_model::settings::HistorySettings;
use galley_model::{Date, Diagnostic, Diagnostics, Severity};
use galley_project::disk::{files_in, link_or_copy, unless_absent};
use galley_project::folders::{OUT, RUN_RECORD, RUNS, WORK};
use galley_project::{Checksum, Project};
use walkdir::WalkDir;

use super::record::FORMAT;
use super::{
    BuildLock, CustomerChoice, History, InputFiles, Inputs, Request, Run, RunCustomer, RunEdition, RunId,
    Starter, Status, Step, display_name, inputs, lock, prune, settings, to_milliseconds,
};
use crate::preflight::Preflight;

/// The name of the record of success until the output is published. It ends as a draft's name does, so it is removed
/// with the drafts after a kill.
const SUCCESS: &str = "run.json.partial";
/// How many diagnostics of one code a record holds. One mistake can repeat in every row.
const MAX_PER_CODE: usize = 100;

pub struct Recording {
    history: History,
    run: Run,
    started: Instant,
    _lock: File,
}

/// What a build that succeeded has made.
#[derive(Default)]
pub struct RunOutput {
    pub editions: Vec<RunEdition>,
    pub customers: Vec<RunCustomer>,
    /// The present path and the checksum of each output, by its name in the run.
    pub outputs: BTreeMap<String, (PathBuf, Checksum)>,
    pub inputs: InputFiles,
    pub preflight: Option<Preflight>,
    pub unprintable: Diagnostics,
}

impl Recording {
    pub fn begin(
        project: &Project,
        request: Request,
        date: Date,
        started_by: Starter,
        _: &BuildLock,
    ) -> Result<Self, Diagnostic> {
        let history = History::of(&project.folder);
        history.ids()?.first().into_iter().for_each(|id| history.clear_up_after(*id));
        let id = history.ids()?.first().map_or(RunId::FIRST, |last| last.next());
        let run = Run {
            format: FORMAT,
            id,
            status: Status::Running,
            started_by,
            started: Utc::now().trunc_subsecs(3),
            finished: None,
            seconds: 0.0,
            approval: None,
            withdrawals: Vec::new(),
            galley: env!("CARGO_PKG_VERSION").to_owned(),
            date,
            request,
            settings: settings::without_secrets(&project.settings),
            inputs: None,
            stages: BTreeMap::new(),
            editions: Vec::new(),
            customers: Vec::new(),
            last_removal: None,
            outputs: BTreeMap::new(),
            stored_pages: BTreeMap::new(),
            preflight: None,
            unprintable: Diagnostics::default(),
            errors: 0,
            warnings: 0,
            diagnostics: Diagnostics::default(),
            folder: history.folder(id),
        };
        let started = Instant::now();
        // The folder is made under its final name, because Windows cannot rename it while its lock is open. It is no
        // run until it has a record, and by then it is locked, so nobody takes the run for a killed one.
        let create = || {
            fs::create_dir(&run.folder)?;
            let lock = lock::acquire(&run.folder)?;
            run.write(RUN_RECORD).map(|()| lock)
        };
        let _lock = create().map_err(|error| {
            remove_if_unrecorded(&run.folder);
            Diagnostic::io("write", RUNS, &error)
        })?;
        Ok(Self { history, run, started, _lock })
    }

    pub fn id(&self) -> RunId {
        self.run.id
    }

    pub fn note_inputs(&mut self, inputs: Inputs) {
        self.run.inputs = Some(inputs);
    }

    /// Writes all that success will need, so that a full disk stops the build before it publishes.
    pub fn prepare(
        &mut self,
        results: RunOutput,
        stages: BTreeMap<Step, f64>,
        warnings: &Diagnostics,
    ) -> Result<(), Diagnostic> {
        let mut run = self.ended(Status::Succeeded, stages, warnings.iter());
        for (name, (path, checksum)) in results.outputs {
            link_or_copy(&path, &run.path(&name)).map_err(|error| run.unwritable(&name, &error))?;
            run.outputs.insert(name, checksum);
        }
        run.editions = results.editions;
        run.customers = self.history.continue_customers_rounds(results.customers, &run)?;
        run.last_removal = self.history.last_removal(&run)?;
        (run.preflight, run.unprintable) = (results.preflight, results.unprintable.abridged());
        let before = self.history.continue_rounds(&mut run)?;
        let files = write_inputs(&run, &results.inputs, before.as_ref());
        let files = files.map_err(|error| run.unwritable(inputs::FILE, &error))?;
        run.inputs.iter_mut().for_each(|inputs| inputs.files = Some(files.clone()));
        let folders = WalkDir::new(run.path(OUT)).into_iter().flatten().filter(|it| it.file_type().is_dir());
        folders.for_each(|folder| file::sync_folder(folder.path()));
        run.write(SUCCESS).map_err(|error| run.unwritable(RUN_RECORD, &error))?;
        self.run = run;
        Ok(())
    }

    /// Ends a run whose output has been published, and prunes the history. A failure to prune is only a warning.
    pub fn succeed(self, keep: HistorySettings, warnings: &mut Diagnostics) {
        let pruned = prune::after(&self.history, &self.run, keep);
        warnings.keep(pruned.map_err(|problem| problem.with_severity(Severity::Warning)));
    }

    /// Records the failure. If even the record cannot be written, the run will be seen as killed.
    pub fn fail(self, stages: BTreeMap<Step, f64>, found: [&Diagnostics; 2], keep: HistorySettings) {
        let _ = fs::remove_file(self.run.path(SUCCESS));
        let mut run = self.ended(Status::Failed, stages, found.into_iter().flat_map(|found| found.iter()));
        (run.editions, run.customers, run.outputs, run.preflight, run.unprintable) = Default::default();
        run.inputs.iter_mut().for_each(|inputs| inputs.files = None);
        let _ = prune::remove_files(&run);
        let _ = run.save().and_then(|()| prune::after(&self.history, &run, keep));
    }

    fn ended<'a>(
        &self,
        status: Status,
        stages: BTreeMap<Step, f64>,
        found: impl Iterator<Item = &'a Diagnostic>,
    ) -> Run {
        let mut found: Vec<_> = found.collect();
        found.sort_unstable();
        found.dedup();
        let errors = found.partition_point(|it| it.is_error());
        let kinds = found.chunk_by(|a, b| a.code == b.code);
        Run {
            status,
            finished: Some(Utc::now().trunc_subsecs(3)),
            seconds: to_milliseconds(self.started.elapsed().as_secs_f64()),
            stages,
            errors,
            warnings: found.iter().filter(|it| it.is_warning()).count(),
            diagnostics: kinds.flat_map(|kind| kind.iter().take(MAX_PER_CODE)).copied().cloned().collect(),
            ..self.run.clone()
        }
    }
}

/// Writes inputs.json. A list of many images is large and seldom changes, so it is a link to the last run's if it can
/// be.
fn write_inputs(run: &Run, files: &InputFiles, before: Option<&Run>) -> io::Result<Checksum> {
    let (bytes, path) = (serde_json::to_vec_pretty(files)?, run.path(inputs::FILE));
    let same = before.map(|run| run.path(inputs::FILE)).filter(|it| fs::read(it).is_ok_and(|it| it == bytes));
    match same {
        Some(same) => link_or_copy(&same, &path)?,
        None => file::write_bytes(&path, &bytes)?,
    }
    Ok(Checksum::of_bytes(&bytes))
}

impl History {
    /// Marks the run as succeeded, once its output is published. Calling it again changes nothing.
    pub fn confirm(&self, id: RunId) -> Result<(), Diagnostic> {
        let folder = self.folder(id);
        unless_absent(rename(&folder.join(SUCCESS), &folder.join(RUN_RECORD)))
            .map_err(|error| Diagnostic::io("write", display_name(id, RUN_RECORD), &error))?;
        [&folder, &self.root()].into_iter().for_each(|folder| file::sync_folder(folder));
        Ok(())
    }

    /// Sets the round of each edition, and returns the last run that succeeded.
    ///
    /// An edition stays in its round if it has every file that it had last time, unchanged. So adding the PDF to a
    /// build that had none starts no round.
    fn continue_rounds(&self, run: &mut Run) -> Result<Option<Run>, Diagnostic> {
        let (mut open, mut newest) = (Vec::from_iter(&mut run.editions), None);
        for earlier in self.runs()?.flatten().filter(|earlier| earlier.status == Status::Succeeded) {
            open.retain_mut(|edition| {
                let Some(old) = earlier.edition(&edition.publication, &edition.name) else { return true };
                if old.own_files().all(|file| earlier.outputs.get(file) == run.outputs.get(file)) {
                    edition.round = old.round;
                }
                false
            });
            newest.get_or_insert(earlier);
            if open.is_empty() {
                break;
            }
        }
        Ok(newest)
    }

    /// Sets the round of each customer in the same way.
    fn continue_customers_rounds(
        &self,
        mut customers: Vec<RunCustomer>,
        run: &Run,
    ) -> Result<Vec<RunCustomer>, Diagnostic> {
        let (mut open, mut runs) = (Vec::from_iter(&mut customers), self.runs()?.flatten());
        while !open.is_empty()
            && let Some(earlier) = runs.next()
        {
            open.retain_mut(|new| {
                let Some(old) = earlier.customer(&new.edition.publication, &new.id) else { return true };
                if new.is_same(run, old, &earlier) {
                    new.edition.round = old.edition.round;
                }
                false
            });
        }
        Ok(customers)
    }

    /// Finds the run in which a customer last went, which may be `run` itself.
    fn last_removal(&self, run: &Run) -> Result<Option<RunId>, Diagnostic> {
        if run.request.customers != CustomerChoice::All {
            return Ok(None);
        }
        let is_whole =
            |it: &Run| it.status == Status::Succeeded && it.request.customers == CustomerChoice::All;
        let Some(before) = self.runs()?.flatten().find(is_whole) else { return Ok(None) };
        let has_gone = before.customers.iter().any(|old| run.has_lost(old));
        Ok(if has_gone { Some(run.id) } else { before.last_removal })
    }

    /// Frees the space that a killed build took. What cannot be removed harms no build.
    fn clear_up_after(&self, id: RunId) {
        remove_if_unrecorded(&self.folder(id));
        let Some(run) = self.read(id).ok().flatten().filter(|run| run.status == Status::Killed) else {
            return;
        };
        let _ = prune::remove_files(&run);
        [&run.folder, &self.project.join(WORK)].into_iter().for_each(|folder| remove_drafts(folder));
        let _ = run.save();
    }
}

/// Removes the folder of a build that ended before it had written its record. One with any other file in it stays.
fn remove_if_unrecorded(folder: &Path) {
    let is_own = |name: &String| name == lock::FILE || name.ends_with(DRAFT_SUFFIX);
    if folder.is_dir() && files_in(folder).is_ok_and(|names| names.iter().all(is_own)) {
        let _ = remove_folder(folder);
    }
}

pub(super) fn remove_drafts(folder: &Path) {
    let files = WalkDir::new(folder).into_iter().flatten();
    for draft in files.filter(|file| file.file_name().to_string_lossy().ends_with(DRAFT_SUFFIX)) {
        let _ = fs::remove_file(draft.path());
    }
}
