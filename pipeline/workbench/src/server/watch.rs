//! Keeps the store in step with the project's files, so that no request has to load them.
//!
//! It runs the feeds only if one has never been loaded, and they can read nothing but the project's own files.

use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use galley_intake::reads_only_own_files;
use galley_intake::start::is_unstarted;
use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostics, Fingerprint, Severity};
use galley_project::{Loading, Progress};
use walkdir::WalkDir;

use crate::data::LoadTurn;
use crate::web::{App, in_background, lock};

const INTERVAL: Duration = Duration::from_secs(1);

pub struct Watch {
    /// The fingerprint of the files and the store, taken just before the last load.
    loaded: Fingerprint,
}

impl Watch {
    /// Makes the first load. If it fails, the server starts anyway with what the store has, and every page shows the
    /// errors.
    pub fn begin(app: &App, progress: Progress, warnings: &mut Diagnostics) -> Self {
        let loaded = stamps(app);
        load(app, progress);
        warnings.extend(lock(&app.load_errors).iter().map(|it| it.clone().with_severity(Severity::Warning)));
        Self { loaded }
    }

    pub fn go_on(mut self, app: Arc<App>) -> io::Result<()> {
        let watch = move || {
            crate::warm_up(&app);
            let mut seen = self.loaded;
            loop {
                thread::sleep(INTERVAL);
                let before = std::mem::replace(&mut seen, stamps(&app));
                let was_busy = lock(&app.load_errors).iter().any(|problem| problem.code == "store-busy");
                // Loading waits until the files have stopped changing, so that a file is not read while it is being
                // copied.
                if seen == before && (seen != self.loaded || was_busy) {
                    self.loaded = seen;
                    load(&app, &|_, _| {});
                    crate::warm_up(&app);
                }
            }
        };
        thread::Builder::new().name("watch".into()).spawn(watch).map(drop)
    }
}

fn load(app: &App, progress: Progress) {
    let turn = app.state::<LoadTurn>();
    let _turn = lock(&turn.0);
    if is_unstarted(&app.folder) {
        return;
    }
    let (offline, mut warnings) = (Loading::new(false, true), Diagnostics::default());
    let loaded = app.project().and_then(|project| {
        let mut load = |loading| {
            in_background(|| galley_project::load::load(&project, loading, progress, &mut warnings))
        };
        match load(offline) {
            Err(problems)
                if problems.iter().any(|it| it.code == "feed-not-loaded")
                    && reads_only_own_files(&project)? =>
            {
                load(Loading::default())
            }
            loaded => loaded,
        }
    });
    *lock(&app.load_errors) =
        loaded.err().into_iter().flatten().filter(|problem| problem.is_error()).collect();
}

/// Makes a fingerprint of the files and of the store. The store counts because another process may load it, which can
/// mend a failed load and makes the caches stale.
fn stamps(app: &App) -> Fingerprint {
    let walk = |name| WalkDir::new(app.folder.join(name)).follow_links(true).sort_by_file_name();
    let stamp = |entry: walkdir::DirEntry| {
        let file = entry.metadata().ok()?;
        Some((entry.into_path(), file.len(), file.modified().ok()))
    };
    let entries = [FILE_NAME, "data", "feeds"].into_iter().flat_map(walk).flatten();
    let stored = app.store().ok().and_then(|store| store.read().ok()?.loaded_fingerprint().ok());
    Fingerprint::of(&(entries.filter_map(stamp).collect::<Vec<_>>(), stored))
}
