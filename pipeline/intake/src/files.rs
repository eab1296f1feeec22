//! The files of a project that an upload may replace: those of data/, and the exports that its sources read.

use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use galley_connectors::datanorm;
use galley_model::settings::SourceSettings;
use galley_model::{Diagnostic, Place};
use galley_project::Project;
use galley_tabular::folder::entries;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Result;
use crate::names::{self, FileKind};

pub const DATA: &str = "data";
pub const IMAGES: &str = "images";
/// The folders whose files mean something else to Galley. No upload reaches them, even if a source reads from there.
const CLOSED: [&str; 11] = [
    "backups",
    "feeds",
    "fonts",
    "fragments",
    IMAGES,
    "out",
    "reports",
    "runs",
    "styles",
    "wrappers",
    "writeback",
];

#[derive(Clone, Hash, Serialize, JsonSchema)]
pub struct ProjectFile {
    /// The file's path in the project.
    pub path: String,
    pub bytes: u64,
    pub changed: DateTime<Utc>,
    /// Whether feeds read it. Otherwise it is loaded as it is.
    pub is_export: bool,
    /// Whether the project can do without it. It cannot if galley.toml names the file itself.
    pub is_removable: bool,
}

#[derive(Default)]
pub struct ProjectFiles {
    /// The exports, and then the files of data/.
    pub files: Vec<ProjectFile>,
    /// The folders of which a source reads every file.
    pub(crate) export_folders: Vec<String>,
}

impl ProjectFiles {
    pub fn of(project: &Project) -> Result<Self> {
        let (folder, mut all) = (&project.folder, Self::default());
        for place in project.settings.sources.values().filter_map(place_of) {
            if folder.join(&place).is_dir() {
                all.add_folder(folder, &place, true)?;
                all.export_folders.push(place);
            } else {
                all.add(folder, place, true, false);
            }
        }
        all.add_folder(folder, DATA, false)?;
        Ok(all)
    }

    fn add_folder(&mut self, project: &Path, folder: &str, is_export: bool) -> Result<()> {
        entries(project, folder)?.into_iter().for_each(|(path, _)| self.add(project, path, is_export, true));
        Ok(())
    }

    fn add(&mut self, project: &Path, path: String, is_export: bool, is_removable: bool) {
        if self.get(&path).is_none() && FileKind::of(&path) == Some(FileKind::Data) {
            // An export that has gone is still listed, so that it can be uploaded.
            let file = project.join(&path).metadata().ok();
            let changed = file.as_ref().and_then(|it| it.modified().ok()).map(DateTime::from);
            let (bytes, changed) = (file.map_or(0, |it| it.len()), changed.unwrap_or_default());
            self.files.push(ProjectFile { path, bytes, changed, is_export, is_removable });
        }
    }

    pub(crate) fn get(&self, path: &str) -> Option<&ProjectFile> {
        self.files.iter().find(|file| file.path == path)
    }

    /// Returns where one of these files is on the disk.
    pub fn locate(&self, project: &Path, path: &str) -> Result<PathBuf> {
        self.get(path).ok_or_else(|| outside(path))?;
        names::check_place(project, path).map(|()| project.join(path))
    }

    /// Whether a source reads the file at this path, or would if it were there.
    pub(crate) fn is_export(&self, path: &str) -> bool {
        self.get(path).is_some_and(|file| file.is_export)
            || self.export_folders.iter().any(|folder| is_in(path, folder))
    }

    /// Checks that an upload may write or remove the file at this path. Every change to the project passes this check.
    pub(crate) fn check(&self, project: &Path, path: &str) -> Result<()> {
        let is_allowed = match FileKind::of(path) {
            _ if is_picture(path) => true,
            Some(FileKind::Data) => is_in(path, DATA) || self.is_export(path),
            _ => false,
        };
        if is_allowed { names::check_place(project, path) } else { Err(outside(path)) }
    }
}

pub fn outside(path: &str) -> Diagnostic {
    let remedy = "choose a file of data/, or an export that a source reads";
    Diagnostic::error("invalid-place", "an upload cannot change this file", remedy).at(Place::file(path))
}

pub fn is_picture(path: &str) -> bool {
    path.split_once('/').is_some_and(|(top, _)| top == IMAGES)
}

/// Whether the file is in the folder itself, and not beneath it.
pub fn is_in(path: &str, folder: &str) -> bool {
    path.rsplit_once('/').is_some_and(|(parent, _)| parent == folder)
}

/// The file or folder that a source reads, as galley.toml names it. It is None for a database or a node.
pub fn path_of(source: &SourceSettings) -> Option<&str> {
    source.path.as_deref().or_else(|| source.url.as_deref()?.strip_prefix(datanorm::SCHEME))
}

/// The path in the project of what a source reads, if uploads may go there.
pub fn place_of(source: &SourceSettings) -> Option<String> {
    let path = path_of(source)?.trim().trim_start_matches("./").trim_end_matches('/');
    let top = path.split('/').next()?.to_lowercase();
    let is_closed = CLOSED.contains(&top.as_str()) || top.starts_with("galley.") || names::is_hidden(path);
    (!is_closed && !path.contains("${") && names::check(path).is_ok()).then(|| path.to_owned())
}
