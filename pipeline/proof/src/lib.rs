//! Galley's typesetter: catalog XML to pages to PDF.

mod job;

use std::path::Path;

use galley_model::settings::PageSettings;
use galley_model::{Diagnostic, Diagnostics};

pub use job::{EditionFiles, IndexRequest, Job, Progress, Proofed};

pub fn typeset(_job: &Job, _progress: Progress) -> Result<Proofed, Diagnostics> {
    Err(Diagnostic::error("file-access", "this build has no typesetter", "pass --no-pdf").into())
}

pub fn check(_project: &Path, _page: &PageSettings) -> Diagnostics {
    Diagnostics::default()
}
