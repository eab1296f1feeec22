//! `galley proof`: runs stage 10 by itself, on a catalog file from anywhere.

use std::fs::File;
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf, absolute};

use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostic, Diagnostics, Place, Settings};
use galley_pdf::{EditionFiles, Job};
use galley_project::written::{Destination, Purpose};
use galley_project::{Progress, Project};
use galley_typeset::Design;
use serde::Serialize;
use tempfile::TempDir;

use crate::outputs::BaseFolder;

pub struct ProofOptions {
    pub catalog: PathBuf,
    pub prices: Option<PathBuf>,
    pub pdf: PathBuf,
    /// The pages to print, by their printed numbers.
    pub pages: Option<RangeInclusive<u32>>,
}

#[derive(Serialize)]
pub struct ProofReport {
    pub file: String,
    /// The number of pages in the whole body with its indexes, even if only a part is printed.
    pub pages: u32,
}

/// Typesets one catalog, in the page style of the project in `folder`, or else of the one that holds the catalog. It
/// uses the tab file and the edition's front matter if they lie where a build leaves them.
pub fn proof(
    folder: &Path,
    options: &ProofOptions,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<ProofReport, Diagnostics> {
    let (file, catalog) = (options.pdf.display().to_string(), absolute(&options.catalog).unwrap_or_default());
    if !options.pdf.extension().is_some_and(|it| it.eq_ignore_ascii_case("pdf")) {
        let problem =
            Diagnostic::error("file-access", "a proof would take this file's place", "end its name in .pdf");
        return Err(problem.at(Place::file(file)).into());
    }
    let home = [folder].into_iter().chain(catalog.ancestors()).find(|folder| folder.join(FILE_NAME).exists());
    let settings =
        home.map(|home| Project::open(home, None)).transpose()?.map(|it| it.settings).unwrap_or_default();
    let project = home.unwrap_or(folder);

    let scratch = TempDir::new().map_err(|error| Diagnostic::io("create", "a temporary folder", &error))?;
    let typeset = scratch.path().join("proof.pdf");
    let pdf = Some(typeset.clone());
    let front = options.prices.as_deref().and_then(front_beside);
    let sharing = sharing_editions(project, &settings, &catalog);
    let is_printed = |edition: &&EditionFiles| {
        options.prices.as_deref().is_some_and(|own| absolute(own).ok() == edition.prices)
    };
    let designs = sharing.iter().find(is_printed).map(|edition| edition.designs.clone()).unwrap_or_default();
    let printed = EditionFiles { prices: options.prices.clone(), front, designs, pdf };
    let editions =
        [printed].into_iter().chain(sharing.iter().filter(|it| !is_printed(it)).cloned()).collect();
    let job = Job {
        project: project.to_owned(),
        page: settings.page,
        catalog: options.catalog.clone(),
        tabs: Some(options.catalog.with_file_name("tabs.xml")).filter(|tabs| tabs.exists()),
        editions,
        indexes: Vec::new(),
        pages: None,
        side_files: None,
        language: settings.languages.default,
        cache: None,
        pictures: None,
        force: true,
        part: options.pages.clone(),
    };
    let proofed = galley_pdf::make_proofs(&job, &|share| progress("proof", share))?;
    warnings.extend(proofed.warnings);
    let target = if project == folder { options.pdf.clone() } else { folder.join(&options.pdf) };
    Destination::new(project, &target, Purpose::Export).write(warnings, |out, _| {
        let copied = File::open(&typeset).and_then(|mut typeset| io::copy(&mut typeset, out));
        Ok(copied.map_err(|error| Diagnostic::io("write", &file, &error))?)
    })?;
    Ok(ProofReport { file, pages: proofed.pages })
}

fn front_beside(prices: &Path) -> Option<PathBuf> {
    let rest = prices.file_name()?.to_str()?.strip_prefix("prices.")?;
    Some(prices.with_file_name(format!("front.{rest}"))).filter(|front| front.exists())
}

/// The editions whose prices a build measured for this catalog, so that its pages break here as they did there.
fn sharing_editions(project: &Path, settings: &Settings, catalog: &Path) -> Vec<EditionFiles> {
    let mut files = Vec::new();
    for (name, publication) in &settings.publications {
        for edition in publication.editions(&settings.languages, &[]) {
            let folder = BaseFolder(name, &edition.base);
            if project.join(folder.catalog(&edition.language).as_str()) == catalog {
                let places = [folder.prices(&edition), folder.measured_prices(&edition)];
                let prices = places.iter().map(|file| project.join(file.as_str())).find(|file| file.exists());
                let designs = Design::all_for(settings, name, &edition.name);
                files.extend(prices.is_some().then_some(EditionFiles {
                    prices,
                    designs,
                    front: None,
                    pdf: None,
                }));
            }
        }
    }
    files
}
