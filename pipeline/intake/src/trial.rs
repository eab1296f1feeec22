//! Loads the project as it would be after an upload, in a transaction that is left open.
//!
//! The project's own files stay as they are. Each folder or export that the upload changes is mirrored in the upload's
//! folder, with links to the files that stay, and the load is pointed there.

use std::io;
use std::path::Path;

use galley_connectors::datanorm;
use galley_load::{Feeds, LoadOptions, Refresh};
use galley_model::file::remove_folder;
use galley_model::settings::SourceSettings;
use galley_model::{Diagnostic, Diagnostics, Settings, Severity};
use galley_project::Project;
use galley_project::disk::link_or_copy;
use galley_store::{Store, Transaction};
use galley_tabular::folder::entries;

use crate::Result;
use crate::files::{DATA, ProjectFiles, is_in, path_of, place_of};
use crate::names::without_folder;
use crate::preview::Uploader;
use crate::step::Step;
use crate::upload::Upload;

pub struct Trial {
    pub before: Transaction,
    /// It holds the store's write lock. Dropping it undoes the load.
    pub after: Transaction,
    pub warnings: Diagnostics,
    /// A warning for each table that loses so much that somebody has to agree.
    pub shrinks: Diagnostics,
}

/// The folder in which the changed parts of the project are mirrored.
struct Mirror<'a> {
    project: &'a Path,
    /// Its path in the project, with a slash at the end.
    folder: String,
    steps: &'a [Step],
}

pub fn run(
    Uploader { project, store, may_reach_sources, .. }: &Uploader,
    files: &ProjectFiles,
    upload: &Upload,
    steps: &[Step],
) -> Result<Trial, Diagnostics> {
    let refresh = refresh(project, files, upload, steps, *may_reach_sources)?;
    let mirror =
        Mirror { project: &project.folder, folder: format!("{}/trial/", upload.folder_name()), steps };
    let reworded = |problems: Diagnostics| -> Diagnostics {
        problems.into_iter().map(|problem| without_folder(problem, &mirror.folder)).collect()
    };
    let (settings, has_data) = mirror.make(&project.settings)?;
    let feeds =
        Feeds::run(&project.folder, &settings, refresh, store.read()?, &|_, _| {}).map_err(reworded)?;
    let folder = if has_data { project.folder.join(&mirror.folder) } else { project.folder.clone() };
    let trial = load(&folder, &feeds, &project.settings, store).map_err(reworded)?;
    Ok(Trial { warnings: reworded(trial.warnings), ..trial })
}

/// Whether the feeds can read nothing but the files in the project's own folder.
pub fn reads_only_own_files(project: &Project) -> Result<bool> {
    reads_only(project, |source| place_of(source).is_some())
}

fn reads_only(project: &Project, is_allowed: impl Fn(&SourceSettings) -> bool) -> Result<bool> {
    Ok(project.settings.sources.values().all(is_allowed) && galley_scrape::names(&project.folder)?.is_empty())
}

/// Decides whether the feeds run. They have to for an export, but only an admin may make the server contact another
/// system.
fn refresh(
    project: &Project,
    files: &ProjectFiles,
    upload: &Upload,
    steps: &[Step],
    may_reach_sources: bool,
) -> Result<Refresh> {
    let has_export = steps.iter().any(|step| files.is_export(&step.path));
    let is_reload = upload.wanted().is_empty() && upload.given.is_empty();
    match (reads_only(project, |source| path_of(source).is_some())?, has_export) {
        (true, _) => Ok(if has_export || is_reload { Refresh::Always } else { Refresh::IfEdited }),
        (false, false) => Ok(Refresh::Never),
        (false, true) if may_reach_sources => Ok(Refresh::Always),
        (false, true) => {
            let message =
                "only an admin may replace an export here, since the feeds can also ask other systems";
            Err(Diagnostic::error("not-allowed", message, "ask an admin to upload it"))
        }
    }
}

/// Loads with the guard against shrinking, and once more without it if nothing else is wrong.
fn load(folder: &Path, feeds: &Feeds, settings: &Settings, store: &Store) -> Result<Trial, Diagnostics> {
    let attempt = |allow_shrink| -> Result<Trial, Diagnostics> {
        let after = store.write()?;
        let before = store.read()?;
        before.assume(after.edits()?);
        let loaded =
            galley_load::load(folder, feeds, settings, &after, LoadOptions { allow_shrink }, &|_, _| {})?;
        Ok(Trial { before, after, warnings: loaded.warnings, shrinks: Diagnostics::default() })
    };
    let problems = match attempt(false) {
        Ok(trial) => return Ok(trial),
        Err(problems) => problems,
    };
    let (shrinks, others): (Vec<_>, Vec<_>) = problems.into_iter().partition(|it| it.code == "table-shrinks");
    let shrinks = shrinks.into_iter().map(|mut problem| {
        problem.remedy = "check that the file is whole, and go on only if they are meant to go".into();
        problem.with_severity(Severity::Warning)
    });
    if others.iter().any(Diagnostic::is_error) {
        return Err(others.into_iter().chain(shrinks).collect());
    }
    Ok(Trial { shrinks: shrinks.collect(), ..attempt(true)? })
}

impl Mirror<'_> {
    /// Mirrors what the steps change. Returns settings whose sources read from the mirror, and whether data/ is in it.
    fn make(&self, settings: &Settings) -> Result<(Settings, bool)> {
        let failed = |error: io::Error| Diagnostic::io("write", &self.folder, &error);
        remove_folder(&self.project.join(self.folder.trim_end_matches('/'))).map_err(failed)?;
        let mut settings = settings.clone();
        for source in settings.sources.values_mut() {
            let Some(place) = place_of(source) else { continue };
            if self.add(&place)? {
                let mirrored = format!("{}{place}", self.folder);
                match &mut source.path {
                    Some(path) => *path = mirrored,
                    None => source.url = Some(format!("{}{mirrored}", datanorm::SCHEME)),
                }
            }
        }
        Ok((settings, self.add(DATA)?))
    }

    /// Mirrors a file or a folder if a step changes it, and tells whether one does.
    fn add(&self, place: &str) -> Result<bool> {
        let steps = Vec::from_iter(self.steps.iter().filter(|it| it.path == place || is_in(&it.path, place)));
        let mut files =
            Vec::from_iter(steps.iter().filter_map(|it| Some((it.path.clone(), it.content.clone()?))));
        let mirrored = |path: &str| self.project.join(&self.folder).join(path);
        if steps.iter().any(|step| step.path != place) {
            std::fs::create_dir_all(mirrored(place))
                .map_err(|error| Diagnostic::io("write", place, &error))?;
            let staying = entries(self.project, place)?.into_iter();
            files.extend(staying.filter(|(path, _)| steps.iter().all(|step| step.path != *path)));
        }
        for (path, content) in files.iter().filter(|(path, _)| !mirrored(path).exists()) {
            let linked = content.canonicalize().and_then(|content| link_or_copy(&content, &mirrored(path)));
            linked.map_err(|error| Diagnostic::io("read", path, &error))?;
        }
        Ok(!steps.is_empty())
    }
}
