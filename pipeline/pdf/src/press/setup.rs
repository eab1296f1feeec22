//! The settings of a press run, with the files that they name read and checked.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use galley_frame::geometry::cp;
use galley_model::settings::{PressSettings, ProjectFile};
use galley_model::{Diagnostic, Diagnostics, Place, Settings};
use galley_picture::PdfFile;
use rayon::prelude::*;

use super::designer::check_pages;
use super::images::prepare_pdf;
use super::inspect::Fault;
use crate::job::PdfPictures;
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

/// Inspects PDF pictures and inserts as the press will, which takes no profile. Returns errors and warnings.
pub fn check_pdf_pictures(folder: &Path, settings: &Settings, pictures: &PdfPictures) -> Diagnostics {
    let size = settings.page.size;
    let paper = Paper::new((cp(size.width), cp(size.height)), &settings.press);
    let check = |(name, positions): (&String, &BTreeSet<u32>)| -> Result<Diagnostics, Diagnostic> {
        let bytes = fs::read(folder.join(name)).map_err(|error| Diagnostic::io("read", name, &error))?;
        let unreadable = |error| Fault::from(error).diagnostic("the file").at(Place::file(name.as_str()));
        let mut file = PdfFile::read(&bytes).map_err(unreadable)?;
        Ok(prepare_pdf(&mut file, name, positions, paper, &|_| vec![0.0; 4]))
    };
    let found = pictures.0.par_iter().flat_map_iter(|it| check(it).unwrap_or_else(Diagnostics::from));
    Diagnostics::from_iter(found.collect::<Vec<_>>()).abridged()
}

/// Checks that these bytes can be the output profile, and returns the name that it gives itself, if any.
pub fn check_profile(bytes: &[u8]) -> Result<Option<String>, Diagnostic> {
    let remedy = "ask the printer for the ICC profile of the press and paper, which is for CMYK";
    OutputProfile::new(bytes).map(|profile| profile.name).map_err(|why| unusable_profile(&why, remedy))
}

fn unusable_profile(why: &str, remedy: &str) -> Diagnostic {
    Diagnostic::error("press-profile", format!("this cannot be the output profile: {why}"), remedy)
}

fn read_profile(folder: &Path, settings: &Settings) -> Result<OutputProfile, Diagnostic> {
    let remedy = "ask the printer for the ICC profile of the press and paper, put it in the project, \
                  and name it as `profile` in [press]";
    let Some(file) = &settings.press.profile else {
        let problem = Diagnostic::error("press-profile", "there is no output profile", remedy);
        return Err(settings.locate(problem, &["press"]));
    };
    OutputProfile::new(&read(folder, file)?)
        .map_err(|why| unusable_profile(&why, remedy).at(Place::file(file.as_str())))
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
