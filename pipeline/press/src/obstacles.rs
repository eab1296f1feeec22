//! Finds what the press would refuse, while there is still time to mend it: in a check, and before an approval.

use std::path::Path;

use galley_model::{Date, Diagnostic, Diagnostics, Settings, Severity};
use galley_pdf::PdfPictures;
use galley_pdf::press::{PressSetup, check_designs, check_pdf_pictures, is_unprintable, raise_unprintable};
use galley_project::Project;
use galley_review::history::Run;

use super::{expiry, group};

/// Checks the color profile, the designers' files and the PDF pictures of a project. A project that names no profile
/// may never go to press, so there the faults are only warnings.
pub fn check(
    project: &Project,
    pictures: &PdfPictures,
    warnings: &mut Diagnostics,
) -> Result<(), Diagnostics> {
    let Project { folder, settings, .. } = project;
    let (mut problems, found): (Vec<_>, Vec<_>) =
        inspect_pdfs(folder, settings, pictures).partition(Diagnostic::is_error);
    if settings.press.profile.is_none() {
        warnings.extend(problems.into_iter().map(as_warning));
        return Ok(());
    }
    warnings.extend(found);
    problems.extend(PressSetup::open(folder, settings).err());
    let mut problems = Diagnostics::from_iter(problems);
    problems.sort_and_dedup();
    problems.or(())
}

/// Lists the errors with which the press would refuse a run on the day `today`, once the run is approved. It leaves
/// out the profile, which can be set afterwards.
pub fn obstacles(project: &Path, run: &Run, today: Option<Date>) -> Result<Diagnostics, Diagnostics> {
    run.require_files()?;
    let settings = run.settings()?;
    let warned = run.diagnostics.iter().chain(run.unprintable.iter()).filter(|it| is_unprintable(it));
    let mut found: Diagnostics = warned.cloned().map(raise_unprintable).collect();
    found.extend(run.page_groups().iter().filter_map(|group| group.approved_pages().err()));
    found.extend(group::unknown_names(run, &settings));
    // Until the run has a copy of the project, its files are the project's. An approval fails if they have changed.
    let folder = run.project_folder().unwrap_or_else(|_| project.to_owned());
    found.extend(inspect_pdfs(&folder, &settings, &run.pdf_pictures()?).filter(Diagnostic::is_error));
    if let Some(today) = today {
        found.keep(expiry::check(run, run.editions.iter(), today, &mut Diagnostics::default()));
    }
    found.sort_and_dedup();
    Ok(found)
}

/// Makes a warning of an obstacle, for a command that it does not stop.
pub fn as_warning(mut obstacle: Diagnostic) -> Diagnostic {
    obstacle.message = format!("the press will refuse this: {}", obstacle.message);
    obstacle.with_severity(Severity::Warning)
}

/// Refuses a run that lacks pictures because they were never fetched. They are left out of the catalog, so the stored
/// pages know nothing of them.
pub(super) fn require_fetched_pictures(run: &Run) -> Result<(), Diagnostics> {
    let unfetched = run.diagnostics.iter().filter(|it| it.code == "images-not-fetched");
    unfetched.cloned().map(raise_unprintable).collect::<Diagnostics>().or(())
}

fn inspect_pdfs(
    folder: &Path,
    settings: &Settings,
    pictures: &PdfPictures,
) -> impl Iterator<Item = Diagnostic> {
    let (Ok(designs) | Err(designs)) = check_designs(folder, settings, &settings.press);
    designs.into_iter().chain(check_pdf_pictures(folder, settings, pictures))
}
