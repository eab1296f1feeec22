//! Keeps the store in step with the project's files, so that no request has to load them. It runs no feed.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostics, Fingerprint, Severity};
use galley_runs::{Loading, Progress};
use walkdir::WalkDir;

use crate::web::{App, lock};

const INTERVAL: Duration = Duration::from_secs(1);
/// After how many intervals a failed load is tried again. Another process's load may have mended its cause.
const RETRY: u32 = 60;

pub struct Watch {
    /// Of the files as they were at the last load.
    loaded: Fingerprint,
}

impl Watch {
    /// A load that fails does not stop the server: the store keeps what it has, and every page says so.
    pub fn begin(app: &App, progress: Progress, warnings: &mut Diagnostics) -> Self {
        let loaded = stamps(&app.folder);
        load(app, progress);
        warnings.extend(lock(&app.load_errors).iter().map(|it| it.clone().with_severity(Severity::Warning)));
        Self { loaded }
    }

    pub fn go_on(mut self, app: Arc<App>) -> io::Result<()> {
        let watch = move || {
            crate::warm_up(&app);
            let (mut seen, mut waited) = (self.loaded, 0);
            loop {
                thread::sleep(INTERVAL);
                let before = std::mem::replace(&mut seen, stamps(&app.folder));
                waited += u32::from(!lock(&app.load_errors).is_empty());
                // A file that is still being copied must not be taken for a shorter one.
                if seen == before && (seen != self.loaded || waited >= RETRY) {
                    (self.loaded, waited) = (seen, 0);
                    load(&app, &|_, _| {});
                    crate::warm_up(&app);
                }
            }
        };
        thread::Builder::new().name("watch".into()).spawn(watch).map(drop)
    }
}

fn load(app: &App, progress: Progress) {
    let (offline, mut warnings) = (Loading::new(false, true), Diagnostics::default());
    let loaded =
        app.project().and_then(|project| galley_runs::load(&project, offline, progress, &mut warnings));
    *lock(&app.load_errors) =
        loaded.err().into_iter().flatten().filter(|problem| problem.is_error()).collect();
}

fn stamps(folder: &Path) -> Fingerprint {
    let walk = |name| WalkDir::new(folder.join(name)).follow_links(true).sort_by_file_name();
    let stamp = |entry: walkdir::DirEntry| {
        let file = entry.metadata().ok()?;
        Some((entry.into_path(), file.len(), file.modified().ok()))
    };
    let entries = [FILE_NAME, "data", "feeds"].into_iter().flat_map(walk).flatten();
    Fingerprint::of(&entries.filter_map(stamp).collect::<Vec<_>>())
}
