//! The settings of a press run, with the files that they name read and checked.

use std::fs;
use std::path::Path;

use galley_frame::geometry::cp;
use galley_model::settings::{PressSettings, ProjectFile};
use galley_model::{Diagnostic, Diagnostics, Place, Settings};

use super::designer::check_pages;
use crate::paper::Paper;
use crate::profile::OutputProfile;

/// The largest file that is read. A designer's PDF is held in memory whole.
const MOST_BYTES: u64 = 500_000_000;

pub struct PressSetup {
    pub(crate) profile: OutputProfile,
    settings: PressSettings,
}

impl PressSetup {
    /// Reads the profile that `settings` name in `folder`.
    pub fn open(folder: &Path, settings: &Settings) -> Result<Self, Diagnostic> {
        Ok(Self { profile: read_profile(folder, settings)?, settings: settings.press.clone() })
    }

    pub fn settings(&self) -> &PressSettings {
        &self.settings
    }

    /// The name of the printing condition.
    pub fn condition(&self) -> &str {
        let given = self.settings().condition.as_deref().map(str::trim).filter(|name| !name.is_empty());
        given.or(self.profile.name.as_deref()).unwrap_or("Custom")
    }
}

/// Inspects the file of each of the `[[press.pages]]` of `settings`, for the bleed of `press`. Returns the warnings.
pub fn check_designs(
    folder: &Path,
    settings: &Settings,
    press: &PressSettings,
) -> Result<Diagnostics, Diagnostics> {
    let size = settings.page.size;
    let (paper, mut problems) =
        (Paper::new((cp(size.width), cp(size.height)), press), Diagnostics::default());
    for file in settings.press.pages.iter().map(|pages| &pages.file) {
        let Some(bytes) = problems.keep(read(folder, file)) else { continue };
        problems.extend(check_pages(&bytes, paper).into_iter().map(|it| it.at(Place::file(file.as_str()))));
    }
    problems.sort_and_dedup();
    problems.clone().or(problems)
}

fn read_profile(folder: &Path, settings: &Settings) -> Result<OutputProfile, Diagnostic> {
    let remedy = "ask the printer for the ICC profile of the press and paper, put it in the project, \
                  and name it as `profile` in [press]";
    let Some(file) = &settings.press.profile else {
        let problem = Diagnostic::error("press-profile", "there is no output profile", remedy);
        return Err(settings.locate(problem, &["press"]));
    };
    OutputProfile::new(&read(folder, file)?).map_err(|why| {
        Diagnostic::error("press-profile", format!("this cannot be the output profile: {why}"), remedy)
            .at(Place::file(file.as_str()))
    })
}

fn read(folder: &Path, file: &ProjectFile) -> Result<Vec<u8>, Diagnostic> {
    let (path, name) = (folder.join(file.as_str()), file.as_str());
    if path.metadata().is_ok_and(|file| file.len() > MOST_BYTES) {
        let message = format!("it has over {} MB", MOST_BYTES / 1_000_000);
        let remedy = "export it with smaller images, or as several files";
        return Err(Diagnostic::error("press-file-too-large", message, remedy).at(Place::file(name)));
    }
    fs::read(path).map_err(|error| Diagnostic::io("read", name, &error))
}
