//! `galley check`: finds all that would stop a build, a schedule or the press, and changes nothing.

use galley_model::Diagnostics;
use galley_project::{Progress, Project};

use crate::build::{BuildOptions, dry_run};
use crate::report::Report;
use crate::schedule::Schedule;

pub fn check(
    project: &Project,
    options: &BuildOptions,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Report, Diagnostics> {
    project.settings.check_portable_names()?;
    Schedule::all(&project.settings)?;
    let report = dry_run(project, options, progress, warnings)?;
    galley_press::check(project, &report.pdf_pictures, warnings)?;
    Ok(report)
}
