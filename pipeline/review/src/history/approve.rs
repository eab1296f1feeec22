//! Approves a run. It gets its own copies of its outputs and inputs, which no edit of out/ or of the project can reach,
//! and it keeps its pages as they were laid out.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use chrono::{SubsecRound, Utc};
use galley_frame::font::SYSTEM_FONTS;
use galley_model::file::{self, Draft, remove_folder};
use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostic, Diagnostics, Place};
use galley_project::{Checksum, Progress};
use rayon::prelude::*;

use super::inputs::InputFile;
use super::pages::{PAGES, with_relative_names};
use super::record::system_user;
use super::recording::remove_drafts;
use super::{Approval, History, Run, RunId, Withdrawal, lock};

/// The folder in an approved run with a copy of all that typesetting reads from the project.
pub(super) const PROJECT: &str = "project";

impl History {
    /// Approves a run in the name of `by`, or else of the system's user. Approving a run again only verifies it.
    pub fn approve(&self, id: RunId, by: Option<&str>, progress: Progress) -> Result<Run, Diagnostics> {
        let run = self.find(id)?;
        run.require_files()?;
        let _lock = lock::acquire(&run.folder).map_err(|error| run.unwritable("", &error))?;
        // It may have been pruned or approved while this waited.
        let mut run = self.find(id)?;
        run.require_files()?;
        if run.approval.is_some() {
            return run.verify().map(|()| run);
        }
        remove_drafts(&run.folder);
        let frozen = self.freeze_project(&run).and_then(|()| copy_outputs(&run, progress)).and_then(|()| {
            run.stored_pages =
                run.keep_pages(progress).map_err(|problems| with_relative_names(&self.project, problems))?;
            let by = by.map_or_else(system_user, str::to_owned);
            run.approval = Some(Approval { by, at: Utc::now().trunc_subsecs(3) });
            Ok(run.save()?)
        });
        frozen.inspect_err(|_| drop(run.remove_frozen_files())).map(|()| run)
    }

    /// Takes a run's approval back, in the name of `by` or else of the system's user. The record keeps both. The run's
    /// pages and its copy of the project go, so it cannot be pressed until it is approved again.
    pub fn withdraw(&self, id: RunId, by: Option<&str>) -> Result<Run, Diagnostic> {
        let run = self.find(id)?;
        let _lock = lock::acquire(&run.folder).map_err(|error| run.unwritable("", &error))?;
        let mut run = self.find(id)?;
        let Some(approval) = run.approval.take() else {
            let message = format!("run {id} is not approved, so there is nothing to withdraw");
            let remedy = "name a run that is approved";
            return Err(Diagnostic::error("not-approved", message, remedy).at(run.record_place()));
        };
        let by = by.map_or_else(system_user, str::to_owned);
        run.withdrawals.push(Withdrawal { by, at: Utc::now().trunc_subsecs(3), approval });
        run.stored_pages.clear();
        run.save()?;
        // What cannot be removed now is not used, and goes with the next approval or when the run is pruned.
        let _ = run.remove_frozen_files();
        Ok(run)
    }

    fn freeze_project(&self, run: &Run) -> Result<(), Diagnostics> {
        let folder = run.path(PROJECT);
        let start = || {
            run.remove_frozen_files()?;
            file::write_bytes(&folder.join(FILE_NAME), run.settings.as_bytes())?;
            make_read_only(&folder.join(FILE_NAME))?;
            // Even an empty folder of system fonts keeps out the fonts that are installed later.
            let is_typeset = run.editions.iter().any(|edition| edition.proof.is_some());
            if is_typeset { fs::create_dir(folder.join(SYSTEM_FONTS)) } else { Ok(()) }
        };
        start().map_err(|error| run.unwritable(PROJECT, &error))?;
        let problem = |(name, InputFile { checksum, from, .. }): (String, InputFile)| {
            let source = from.clone().unwrap_or_else(|| self.project.join(&name));
            let place = from.map_or_else(|| name.clone(), |path| path.display().to_string());
            let Some(checksum) = checksum else {
                return Some(changed(run, "while", "was being built", place));
            };
            match copy_if_same(&source, &folder.join(&name), &checksum) {
                Ok(true) => None,
                Ok(false) => Some(changed(run, "after", "was built", place)),
                Err(error) => Some(Diagnostic::io("copy", place, &error)),
            }
        };
        let problems: Vec<_> = run.input_files()?.0.into_par_iter().filter_map(problem).collect();
        Diagnostics::from_iter(problems).or(())
    }
}

fn changed(run: &Run, when: &str, built: &str, file: String) -> Diagnostic {
    let message =
        format!("this file changed or went {when} run {} {built}, so it is not what was proofed", run.id);
    let remedy = match when {
        "after" => {
            "put the earlier version back while you approve; or build again, and proof and approve that run"
        }
        _ => "build again, and proof and approve that run",
    };
    Diagnostic::error("input-changed", message, remedy).at(Place::file(file))
}

/// Replaces each hard link by a copy with the same bytes, so an approval that is cut short leaves the run intact.
fn copy_outputs(run: &Run, progress: Progress) -> Result<(), Diagnostics> {
    let done = AtomicUsize::new(0);
    let problem = |(name, checksum): (&String, &Checksum)| {
        let copied = copy_if_same(&run.path(name), &run.path(name), checksum);
        progress("approve", (done.fetch_add(1, Ordering::Relaxed) + 1) as f32 / run.outputs.len() as f32);
        match copied {
            Ok(is_same) => (!is_same).then(|| run.altered(name)),
            Err(error) => Some(run.unwritable(name, &error)),
        }
    };
    Diagnostics::from_iter(run.outputs.par_iter().filter_map(problem).collect::<Vec<_>>()).or(())
}

/// Copies a file, and checks the very bytes that it copies. If they are not the expected ones, it writes nothing and
/// returns false.
fn copy_if_same(from: &Path, to: &Path, expected: &Checksum) -> io::Result<bool> {
    let source = match File::open(from) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        source => source?,
    };
    let mut draft = Draft::create(to)?;
    if Checksum::copying(source, &mut draft)? != *expected {
        return Ok(false);
    }
    draft.keep().and_then(|()| make_read_only(to)).map(|()| true)
}

pub(super) fn make_read_only(path: &Path) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions)
}

impl Run {
    /// Removes what an approval has added to the run's folder.
    pub(super) fn remove_frozen_files(&self) -> io::Result<()> {
        [PAGES, PROJECT].into_iter().try_for_each(|folder| remove_folder(&self.path(folder)))
    }

    /// The folder with an approved run's copy of the project.
    pub fn project_folder(&self) -> Result<PathBuf, Diagnostic> {
        self.approval.as_ref().map(|_| self.path(PROJECT)).ok_or_else(|| {
            let remedy = format!("proofread it, then run `galley approve {}`", self.id);
            Diagnostic::error("not-approved", format!("run {} has not been approved", self.id), remedy)
                .at(self.record_place())
        })
    }
}
