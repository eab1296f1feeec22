//! Makes the printer's files from an approved run: the press PDFs and their job tickets.
//!
//! It runs no typesetter, reads nothing from the store, and reads nothing from outside the run unless the user asks for that.

mod delivery;
mod expiry;
mod group;
mod obstacles;
mod ticket;

use std::path::{Path, PathBuf};

use galley_model::settings::{FILE_NAME, PressSettings, ProjectFile};
use galley_model::{Date, Diagnostic, Diagnostics, Place, Settings};
use galley_pdf::press::{PressSetup, check_designs};
use galley_project::disk::portable_name;
use galley_project::written::{Destination, Purpose, WrittenFiles};
use galley_project::{Checksum, Progress, Project, Selection};
use galley_review::history::{EditionFilter, History, Run, RunId, with_relative_names};
use serde::Serialize;

use delivery::Delivery;
use group::PressGroup;

pub use obstacles::{as_warning, check, obstacles};
pub use ticket::{PressFile, Ticket, TicketEdition};

/// The default folder of the press files, within the run's folder.
pub const FOLDER: &str = "press";

pub struct PressOptions {
    /// The run to press. By default it is the last approved run that has what is selected.
    pub run: Option<RunId>,
    /// The editions to press. Each brings along those that share its common file.
    pub selection: Selection,
    /// Takes `[press]` and its profile from the project as it is now. The designers' pages stay the approved ones.
    pub current_settings: bool,
    pub output: Option<PathBuf>,
    /// The day on which the prices must still be valid. It is None if the user has allowed expired prices.
    pub today: Option<Date>,
}

#[derive(Serialize)]
pub struct PressReport {
    pub run: RunId,
    pub folder: String,
    /// A job ticket for each base and language.
    pub tickets: Vec<Ticket>,
}

/// Makes the press files. Earlier ones stay as they are unless all the new ones can be written.
pub fn press(
    folder: &Path,
    options: &PressOptions,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<PressReport, Diagnostics> {
    let run = choose_run(folder, options)?;
    run.project_folder()?;
    progress("verify", 0.0);
    run.verify()?;
    let settings = run.settings()?;
    let groups = PressGroup::all(&run, &options.selection)?;
    obstacles::require_fetched_pictures(&run)?;
    if let Some(today) = options.today {
        expiry::check(&run, groups.iter().flat_map(|it| it.group.editions.iter().copied()), today, warnings)?;
    }
    let setup = open_setup(folder, &run, &settings, options.current_settings, warnings)?;
    check_approved_designs(folder, &run, &settings, setup.settings(), warnings)?;

    let target = options.output.clone().unwrap_or_else(|| run.path(FOLDER));
    let display_name = portable_name(target.strip_prefix(folder).unwrap_or(&target));
    Destination::new(folder, &target, Purpose::Press).refuse_data_folder()?;
    let delivery = Delivery::start(&target, &display_name)?;
    let (mut tickets, mut problems) = (Vec::new(), Diagnostics::default());
    for group in &groups {
        let mut found = Diagnostics::default();
        let ticket = group.press(&setup, &delivery, progress, &mut found);
        tickets.extend(problems.keep(ticket.map_err(|problems| with_relative_names(folder, problems))));
        warnings.extend(with_relative_names(folder, found));
    }
    problems.or(())?;
    delivery.finish(&tickets, WrittenFiles::open(folder, &target, Purpose::Press), warnings)?;
    Ok(PressReport { run: run.id, folder: display_name, tickets })
}

fn choose_run(folder: &Path, options: &PressOptions) -> Result<Run, Diagnostic> {
    let (history, Selection { publication, editions }) = (History::of(folder), &options.selection);
    if let Some(id) = options.run {
        return history.find(id);
    }
    let wanted = EditionFilter { publication: publication.as_ref(), edition: editions.first() };
    // Any approved run will do to say which names there are.
    let run = history
        .last_approved(wanted)?
        .map_or_else(|| history.last_approved(EditionFilter::default()), |it| Ok(Some(it)))?;
    run.ok_or_else(|| {
        let remedy = "build, proofread, and then run `galley approve RUN`; `galley runs` lists the runs";
        Diagnostic::error("not-approved", "no run has been approved", remedy).at(Place::file("runs"))
    })
}

/// Reads `[press]` and its profile. A printer is often chosen after the last proof, so a run that names no profile takes
/// the project's.
fn open_setup(
    folder: &Path,
    run: &Run,
    built: &Settings,
    is_current: bool,
    warnings: &mut Diagnostics,
) -> Result<PressSetup, Diagnostics> {
    if is_current || built.press.profile.is_none() {
        return Ok(PressSetup::open(folder, &Project::open(folder, None)?.settings)?);
    }
    let frozen = run.project_folder()?;
    let remedy = "; to use the project's files as they are now, add --current-settings";
    let setup = PressSetup::open(&frozen, built).map_err(|it| in_run(folder, &frozen, it.into(), remedy))?;
    let without_pages = |press: &PressSettings| PressSettings { pages: Vec::new(), ..press.clone() };
    if let Some(change) = Change::since(folder, &frozen, &built.press, without_pages, &built.press.profile) {
        let remedy = "add --current-settings to use it as it is now";
        warnings.push(change.warning("press-settings-changed", "[press]", run, remedy));
    }
    Ok(setup)
}

/// Inspects the designers' files that the run was approved with, for a press with these settings.
fn check_approved_designs(
    folder: &Path,
    run: &Run,
    built: &Settings,
    press: &PressSettings,
    warnings: &mut Diagnostics,
) -> Result<(), Diagnostics> {
    let (frozen, mut problems) = (run.project_folder()?, group::unknown_names(run, built));
    let found = problems.keep(check_designs(&frozen, built, press));
    let located = |problems| in_run(folder, &frozen, problems, "; then build and approve again");
    warnings.extend(located(found.unwrap_or_default()));
    let files = built.press.pages.iter().map(|pages| &pages.file);
    if let Some(change) = Change::since(folder, &frozen, &built.press, |press| press.pages.clone(), files) {
        let remedy = "build, proof and approve again to print the designers' pages as they are now";
        warnings.push(change.warning("press-pages-changed", "[[press.pages]]", run, remedy));
    }
    located(problems).or(())
}

/// Places problems in the run's copy of the project, and adds to their remedies.
fn in_run(folder: &Path, frozen: &Path, problems: Diagnostics, remedy: &str) -> Diagnostics {
    let locate = |mut problem: Diagnostic| {
        problem.place.file = problem.place.file.take().map(|file| frozen.join(file).display().to_string());
        problem.remedy += remedy;
        problem
    };
    with_relative_names(folder, problems.into_iter().map(locate).collect())
}

/// What has changed in the project since the run. Someone who has corrected the bleed or a cover would not expect the
/// old one.
enum Change<'a> {
    Settings,
    File(&'a ProjectFile),
}

impl<'a> Change<'a> {
    /// Compares one `part` of the press settings, and then `files`. What has gone from the project has not changed.
    fn since<T: PartialEq>(
        folder: &Path,
        frozen: &Path,
        built: &PressSettings,
        part: fn(&PressSettings) -> T,
        files: impl IntoIterator<Item = &'a ProjectFile>,
    ) -> Option<Self> {
        if part(&Project::open(folder, None).ok()?.settings.press) != part(built) {
            return Some(Self::Settings);
        }
        let differs = |file: &&ProjectFile| {
            let [now, then] =
                [folder, frozen].map(|folder| Checksum::of_file(&folder.join(file.as_str())).ok());
            now.is_some() && now != then
        };
        files.into_iter().find(differs).map(Self::File)
    }

    fn warning(self, code: &'static str, settings: &str, run: &Run, remedy: &str) -> Diagnostic {
        let (what, file) = match self {
            Self::Settings => (settings, FILE_NAME),
            Self::File(file) => ("this file", file.as_str()),
        };
        let message = format!("{what} has changed since run {} was built; it is used as it was then", run.id);
        Diagnostic::warning(code, message, remedy).at(Place::file(file))
    }
}
