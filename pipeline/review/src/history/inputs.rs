//! inputs.json, which lists the files that typesetting read, with their checksums. Approval copies exactly these.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use galley_frame::font::SYSTEM_FONTS;
use galley_model::Diagnostic;
use galley_model::file::{is_system_file, name_key};
use galley_pdf::PdfPictures;
use galley_project::disk::{is_inside, portable_name};
use galley_project::{Checksum, Project};
use galley_style::style_pictures;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{Run, display_name};

pub(super) const FILE: &str = "inputs.json";
/// The folders in which any file can change a page, just by being there.
const FOLDERS: [&str; 2] = ["styles", "fonts"];

/// The input files, by their paths within an approved run's copy of the project.
#[derive(Default, Serialize, Deserialize)]
pub struct InputFiles(pub BTreeMap<String, InputFile>);

#[derive(Serialize, Deserialize)]
pub struct InputFile {
    /// The file's checksum, or None if it changed while the build ran, which may then have read either version.
    pub checksum: Option<Checksum>,
    /// The path of a file from outside the project, such as a system font.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<PathBuf>,
    /// Whether it is a picture that the page style prints, such as the logo.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_style: bool,
    /// The positions of the pages that print, from 0, if it is a PDF picture or insert.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub pdf_pages: BTreeSet<u32>,
}

/// Lists the input files, each by its name with its path. `read` are the files that the stages looked at, and `fonts`
/// those that they printed with.
pub fn names(project: &Project, read: Vec<String>, fonts: Vec<PathBuf>) -> BTreeMap<String, PathBuf> {
    let folder = &project.folder;
    let walks = FOLDERS.iter().flat_map(|name| WalkDir::new(folder.join(name)).follow_links(true));
    let walked = walks.flatten().filter_map(|entry| name_in(folder, entry.path()));
    let for_press = project.settings.press.files().map(|file| file.as_str().to_owned());
    let own = walked
        .chain(read)
        .chain(for_press)
        .filter(|name| is_inside(name) && !is_system_file(name))
        .map(|name| (folder.join(&name), name));
    // Their whole paths keep the fonts apart, and in the order in which they were tried.
    let system = fonts.into_iter().filter(|font| font.is_absolute()).map(|font| {
        let name = font.to_string_lossy().replace('\\', "/").replace(':', "").replace("/../", "/_/");
        (font, format!("{SYSTEM_FONTS}/{}", name.trim_start_matches('/')))
    });
    own.chain(system).filter(|(path, _)| path.is_file()).map(|(path, name)| (name, path)).collect()
}

fn name_in(folder: &Path, path: &Path) -> Option<String> {
    path.strip_prefix(folder).ok().filter(|name| name.to_str().is_some()).map(portable_name)
}

impl InputFiles {
    pub fn add(&mut self, project: &Path, name: String, path: PathBuf, checksum: Option<Checksum>) {
        let from = Some(path).filter(|path| *path != project.join(&name));
        self.0.insert(name, InputFile { checksum, from, in_style: false, pdf_pages: BTreeSet::new() });
    }

    pub fn mark_pdf_pictures(&mut self, pictures: PdfPictures) {
        for (name, pages) in pictures.0 {
            if let Some(file) = self.0.get_mut(&name) {
                file.pdf_pages = pages;
            }
        }
    }

    /// Marks the pictures that the page style prints. No catalog names them, so a comparison would not notice them.
    pub fn mark_style_pictures(&mut self, project: &Project) {
        for picture in style_pictures(&project.folder, &project.settings.page) {
            let key = name_key(&format!("images/{}", picture.trim()));
            self.0
                .iter_mut()
                .filter(|(name, _)| name_key(name) == key)
                .for_each(|(_, it)| it.in_style = true);
        }
    }
}

impl Run {
    pub fn pdf_pictures(&self) -> Result<PdfPictures, Diagnostic> {
        let files = self.input_files()?.0.into_iter().map(|(name, file)| (name, file.pdf_pages));
        Ok(PdfPictures(files.filter(|(_, pages)| !pages.is_empty()).collect()))
    }

    pub(crate) fn input_files(&self) -> Result<InputFiles, Diagnostic> {
        let bytes = fs::read(self.path(FILE));
        let bytes = bytes.map_err(|error| Diagnostic::io("read", display_name(self.id, FILE), &error))?;
        let expected = self.inputs.as_ref().and_then(|inputs| inputs.files.as_ref());
        let files = serde_json::from_slice(&bytes).ok().filter(|files: &InputFiles| {
            expected == Some(&Checksum::of_bytes(&bytes)) && files.0.keys().all(|name| is_inside(name))
        });
        files.ok_or_else(|| self.altered(FILE))
    }
}
