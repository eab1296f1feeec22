//! A build writes into a copy of each publication's folder, which takes its place only at the end.
//!
//! The copy is made of hard links, so it costs nothing. That is also why a file is always removed before it is
//! written: writing through the link would change the previous output.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use galley_model::file::{self, Draft};
use galley_model::{Diagnostic, Place, PublicationName};
use rayon::prelude::*;
use serde::Serialize;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::disk::{link_or_copy, unless_absent};
use crate::history::Turn;
use crate::names::{OUT, Output};

/// Inside out/, so that it is on the same file system wherever out/ is.
const STAGING: &str = ".staging";
const REPORT: &str = "report.json";

pub struct Staging {
    root: PathBuf,
    /// The files that were written or removed.
    changed: Mutex<BTreeSet<Output>>,
    /// False where the files are to stay when this is dropped.
    is_cleared: bool,
    _temporary: Option<TempDir>,
}

impl Staging {
    pub fn of_project(project: &Path, _: &Turn) -> Result<Self, Diagnostic> {
        let staging =
            Self { root: project.to_owned(), changed: Mutex::default(), is_cleared: true, _temporary: None };
        staging.clear().map_err(|error| Diagnostic::io("write", OUT, &error))?;
        Ok(staging)
    }

    /// For a job of the queue, whose folder stands in for the project's.
    pub fn within(folder: &Path) -> Self {
        Self { root: folder.to_owned(), changed: Mutex::default(), is_cleared: false, _temporary: None }
    }

    pub fn temporary() -> Result<Self, Diagnostic> {
        let folder =
            TempDir::new().map_err(|error| Diagnostic::io("create", "a temporary folder", &error))?;
        Ok(Self {
            root: folder.path().to_owned(),
            changed: Mutex::default(),
            is_cleared: false,
            _temporary: Some(folder),
        })
    }

    /// Starts a publication's copy.
    pub fn mirror(&self, publication: &PublicationName) -> Result<(), Diagnostic> {
        let output = Output::publication(publication);
        let (from, to) = (self.root.join(output.as_str()), self.path(&output));
        // Its copy would take the link's place, and the folder behind it would keep the old prices.
        let bases = fs::read_dir(&from).into_iter().flatten().flatten().map(|entry| entry.path());
        if let Some(link) = bases.chain([from.clone()]).find(|path| path.is_symlink() && path.is_dir()) {
            let remedy = "remove the link; out/ itself may be one";
            let problem =
                Diagnostic::error("file-access", "a build cannot replace a link to a folder", remedy);
            return Err(problem.at(Place::file(self.shown(&link).unwrap_or_default())));
        }
        let copy = || -> io::Result<()> {
            fs::create_dir_all(&to)?;
            for entry in WalkDir::new(&from).min_depth(1).into_iter().take_while(|_| from.exists()) {
                let entry = entry?;
                let copy = to.join(entry.path().strip_prefix(&from).map_err(io::Error::other)?);
                if entry.file_type().is_dir() {
                    fs::create_dir(&copy)?;
                } else {
                    link_or_copy(entry.path(), &copy)?;
                }
            }
            Ok(())
        };
        copy().map_err(|error| Diagnostic::io("write", &output, &error))
    }

    /// Where the file is while the build runs.
    pub fn path(&self, file: &Output) -> PathBuf {
        match Path::new(file.as_str()).strip_prefix(OUT) {
            Ok(rest) => self.folder().join(rest),
            Err(_) => self.root.join(file.as_str()),
        }
    }

    /// What to call a path in a diagnostic: the name that it will have in the project.
    pub fn shown(&self, path: &Path) -> Option<String> {
        let staged = path.strip_prefix(self.folder()).map(|rest| Path::new(OUT).join(rest));
        let relative = staged.or_else(|_| path.strip_prefix(&self.root).map(Path::to_owned)).ok()?;
        Some(relative.to_string_lossy().replace('\\', "/"))
    }

    /// Removes the file, and gives the path at which to write it.
    pub fn vacate(&self, file: &Output) -> Result<PathBuf, Diagnostic> {
        self.changed.lock().unwrap_or_else(PoisonError::into_inner).insert(file.clone());
        let path = self.path(file);
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        folder
            .and_then(|()| unless_absent(fs::remove_file(&path)))
            .map_err(|error| Diagnostic::io("write", file, &error))?;
        Ok(path)
    }

    pub fn create(&self, file: &Output) -> Result<File, Diagnostic> {
        File::create_new(self.vacate(file)?).map_err(|error| Diagnostic::io("write", file, &error))
    }

    /// Puts the changed publications and the report in their places, once all of them are on the disk.
    pub fn publish(&self, report: &impl Serialize) -> Result<(), Diagnostic> {
        let (out, staged) = (self.root.join(OUT), self.folder());
        let failed = |name: &str, error| Diagnostic::io("write", format_args!("{OUT}/{name}"), &error);
        let write_report = |file: &mut Draft| {
            serde_json::to_writer_pretty(&mut *file, report)?;
            file.write_all(b"\n")
        };
        file::write(&staged.join(REPORT), write_report).map_err(|error| failed(REPORT, error))?;
        let changed = self.changed.lock().unwrap_or_else(PoisonError::into_inner);
        changed.par_iter().try_for_each(|file| self.sync(file))?;
        let publications: BTreeSet<_> = changed.iter().filter_map(Output::publication_name).collect();
        let folders = publications.iter().flat_map(|name| WalkDir::new(staged.join(name))).flatten();
        folders.filter(|it| it.file_type().is_dir()).for_each(|folder| file::sync_folder(folder.path()));

        for name in publications {
            replace(&staged.join(name), &out.join(name)).map_err(|error| failed(name, error))?;
            // It is empty only if the settings no longer have it.
            let _ = fs::remove_dir(out.join(name));
        }
        fs::rename(staged.join(REPORT), out.join(REPORT)).map_err(|error| failed(REPORT, error))?;
        file::sync_folder(&out);
        Ok(())
    }

    /// Otherwise a loss of power could leave the new names with nothing in them.
    fn sync(&self, file: &Output) -> Result<(), Diagnostic> {
        let synced = File::options().write(true).open(self.path(file)).and_then(|file| file.sync_all());
        unless_absent(synced).map_err(|error| Diagnostic::io("write", file, &error))
    }

    fn folder(&self) -> PathBuf {
        self.root.join(OUT).join(STAGING)
    }

    /// Removes what is staged. A folder that was set aside and never replaced goes back first.
    fn clear(&self) -> io::Result<()> {
        for entry in fs::read_dir(self.folder()).into_iter().flatten() {
            let path = entry?.path();
            let home = self.root.join(OUT).join(path.file_stem().unwrap_or_default());
            if path.extension().is_some_and(|it| it == ASIDE) && !home.exists() {
                fs::rename(path, home)?;
            }
        }
        unless_absent(fs::remove_dir_all(self.folder()))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // The next build clears what is left. A first build that failed leaves no empty out/ behind.
        if self.is_cleared {
            let _ = self.clear().and_then(|()| fs::remove_dir(self.root.join(OUT)));
        }
    }
}

const ASIDE: &str = "previous";

/// In one step where the system can exchange two folders, and otherwise in two.
fn replace(new: &Path, old: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, new, CWD, old, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    unless_absent(fs::rename(old, new.with_extension(ASIDE)))?;
    fs::rename(new, old)
}
