//! Unpacks the files of a backup. People's own files are put back if they are missing, and are never replaced.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use galley_model::file::{FolderDraft, rename};
use galley_model::{Diagnostic, Diagnostics, Place};
use galley_project::Checksum;
use galley_project::disk::files_in;
use galley_project::written::ReplacedFiles;
use galley_review::history::{History, Run};

use super::archive::{Archive, Manifest};
use super::contents::{ACCOUNTS, ArchivedRun, is_input, system_fonts_of};

/// The folders that are restored only as a whole. Every file in them goes into the catalog, so an old one that came
/// back among the new could misprint.
const READ_AS_A_WHOLE: [&str; 3] = ["data", "feeds", "fragments"];

/// A run of the backup that the project lacks, or has in a worse state.
pub struct RunPlan {
    run: ArchivedRun,
    /// Whether another run, which has files, has taken its number.
    displaces_another: bool,
    /// Whether the run's approval has been withdrawn since the backup.
    is_withdrawn: bool,
}

impl RunPlan {
    pub fn all(folder: &Path, manifest: &Manifest) -> Vec<Self> {
        let plan = |archived: &ArchivedRun| {
            let is_there = folder.join(archived.id.folder()).exists();
            // A record that could not be read when the backup was made is no better than what is there.
            if is_there && (!archived.approved || archived.started.is_none()) {
                return None;
            }
            let present = History::of(folder).find(archived.id).ok();
            let is_same = present.as_ref().is_some_and(|run| Some(run.started) == archived.started);
            if is_same && present.as_ref().is_some_and(|run| run.approval.is_some() && run.verify().is_ok()) {
                return None;
            }
            Some(Self {
                run: archived.clone(),
                is_withdrawn: is_same && present.as_ref().is_some_and(Run::is_withdrawn),
                displaces_another: !is_same && present.is_some_and(|run| run.has_files()),
            })
        };
        manifest.runs.iter().rev().filter_map(plan).collect()
    }

    pub fn loss(&self) -> Option<Diagnostic> {
        let id = self.run.id;
        let message = if self.is_withdrawn {
            format!("the approval of run {id} has been withdrawn, and in the backup it still stands")
        } else if self.displaces_another {
            format!("the project has another run {id} than the approved one in the backup")
        } else {
            return None;
        };
        Some(would_lose(message, id.folder()))
    }
}

pub struct Unpacker<'a> {
    pub folder: &'a Path,
    pub archive: &'a mut Archive,
}

impl Unpacker<'_> {
    /// Unpacks everything, and returns the names of what was put back.
    pub fn all(
        mut self,
        runs: &[RunPlan],
        replaced: &mut ReplacedFiles,
        warnings: &mut Diagnostics,
    ) -> Result<Vec<String>, Diagnostic> {
        let mut put_back = Vec::new();
        // The accounts come first, since a server lets everyone on its machine in while there are none.
        if self.archive.manifest.files.contains_key(ACCOUNTS) && !self.is_same(ACCOUNTS) {
            self.file(ACCOUNTS)?;
            put_back.push(ACCOUNTS.to_owned());
        }
        put_back.extend(self.own_files(warnings)?);
        for RunPlan { run, .. } in runs {
            let name = run.id.folder();
            if self.folder.join(&name).exists() {
                let moved =
                    replaced.path(&run.id.to_string()).and_then(|to| rename(&self.folder.join(&name), &to));
                moved.map_err(|error| Diagnostic::io("move", &name, &error))?;
            }
            self.whole_folder(&name, run.system_fonts.then(|| system_fonts_of(run.id)))?;
            put_back.extend(run.approved.then_some(name));
        }
        Ok(put_back)
    }

    fn own_files(&mut self, warnings: &mut Diagnostics) -> Result<Vec<String>, Diagnostic> {
        let Manifest { files, runs, .. } = &self.archive.manifest;
        let of_runs = BTreeSet::from_iter(runs.iter().map(|run| run.id.folder()));
        let is_of_run = |name: &str| name.match_indices('/').any(|(end, _)| of_runs.contains(&name[..end]));
        let names =
            Vec::from_iter(files.keys().filter(|name| *name != ACCOUNTS && !is_of_run(name)).cloned());

        let (mut put_back, mut differing) = (Vec::new(), Vec::new());
        let folders = BTreeSet::from_iter(
            names.iter().filter(|it| is_input(it)).filter_map(|it| Some(it.split_once('/')?.0)),
        );
        let is_empty = |top: &&str| files_in(&self.folder.join(top)).is_ok_and(|files| files.is_empty());
        let lacking = BTreeSet::from_iter(
            folders.into_iter().filter(is_empty).filter(|top| !self.folder.join(top).is_file()),
        );
        for top in &lacking {
            self.whole_folder(top, None)?;
            put_back.push(format!("{top}/"));
        }
        for name in &names {
            let top = name.split('/').next().unwrap_or_default();
            if lacking.contains(top) {
                continue;
            }
            if self.folder.join(name).symlink_metadata().is_err() && !READ_AS_A_WHOLE.contains(&top) {
                self.file(name)?;
                put_back.extend(is_input(name).then(|| name.clone()));
            } else if is_input(name) && !self.is_same(name) {
                differing.push(name);
            }
        }
        warnings.extend(differing.into_iter().map(|name| {
            let message = "this file has been changed or removed since the backup, and is left as it is now";
            let remedy = "for the earlier one, unzip the backup or restore it into an empty folder";
            Diagnostic::warning("restore-file-differs", message, remedy).at(Place::file(name))
        }));
        Ok(put_back)
    }

    fn is_same(&self, name: &str) -> bool {
        let archived = self.archive.manifest.files.get(name).map(|file| &file.checksum);
        Checksum::of_file(&self.folder.join(name)).ok().as_ref() == archived
    }

    fn file(&mut self, name: &str) -> Result<(), Diagnostic> {
        let Archive { manifest, entries } = &mut *self.archive;
        manifest.files.get(name).map_or(Ok(()), |file| entries.unpack(name, file, &self.folder.join(name)))
    }

    /// Unpacks a folder, which takes its name only when it is whole, so that a restore that is killed can be run again.
    /// `inner` is a folder within it that has to exist even if it is empty.
    fn whole_folder(&mut self, name: &str, inner: Option<String>) -> Result<(), Diagnostic> {
        let failed = |error| Diagnostic::io("write", name, &error);
        let draft = FolderDraft::create(&self.folder.join(name)).map_err(failed)?;
        let (new, prefix) = (draft.path(), format!("{name}/"));
        fs::create_dir_all(new.join(inner.as_ref().and_then(|it| it.strip_prefix(&prefix)).unwrap_or("")))
            .map_err(failed)?;
        let Archive { manifest, entries } = &mut *self.archive;
        for (name, file) in manifest.files.range(prefix.clone()..) {
            let Some(within) = name.strip_prefix(&prefix) else { break };
            entries.unpack(name, file, &new.join(within))?;
        }
        draft.keep().map_err(failed)
    }
}

pub fn would_lose(message: String, place: String) -> Diagnostic {
    let remedy =
        "add --replace to go back to the backup all the same; what it replaces is kept in runs/replaced";
    Diagnostic::error("restore-would-lose", message, remedy).at(Place::file(place))
}
