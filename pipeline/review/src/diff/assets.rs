//! Compares what reaches the page without passing through the XML: pictures, the page style and fonts.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::file::name_key;
use galley_model::{Diagnostic, Fingerprint, Settings};

use super::change::{ChangeKind, Finding};
use super::designs::Designs;
use crate::history::{Run, RunEdition};

const IMAGES: &str = "images/";

pub struct Assets {
    pub pictures: Pictures,
    /// The checksum of each file or setting that may alter any page, by its name in the report.
    styles: BTreeMap<String, String>,
    /// The checksums of the system's fonts, which a run records only if it makes proofs.
    system_fonts: BTreeMap<String, String>,
    /// The checksums of the files that `[press]` names.
    press_files: BTreeMap<String, String>,
    settings: Settings,
    version: String,
}

/// The checksum of each file under images/ that a run read.
#[derive(Default, PartialEq)]
pub struct Pictures {
    by_name: BTreeMap<String, String>,
    /// The same, by keys that are equal for names that differ only as file systems make them differ.
    by_key: BTreeMap<String, String>,
}

impl Pictures {
    /// The checksum of the file that a catalog means by this name.
    pub fn checksum(&self, name: &str) -> Option<&str> {
        let name = name.trim().replace('\\', "/");
        self.by_name.get(&name).or_else(|| self.by_key.get(&name_key(&name))).map(String::as_str)
    }
}

impl Assets {
    pub fn of(run: &Run) -> Result<Self, Diagnostic> {
        let (pictures, styles, system_fonts, press_files) = Default::default();
        let (settings, version) = (run.settings().unwrap_or_default(), run.galley.clone());
        let mut assets = Self { pictures, styles, system_fonts, press_files, settings, version };
        let files = run.input_files()?.0;
        // The work of other stylesheets shows in the XML, but one for an index may import any of them.
        let styles_indexes = files.keys().any(|name| name.starts_with("styles/index."));
        let is_style = |name: &str| match name.strip_prefix("styles/") {
            Some(style) if style.ends_with(".toml") => true,
            Some("publish.xsl" | "reorder.xsl") => false,
            Some(_) => styles_indexes,
            None => name.starts_with("fonts/"),
        };
        for (name, file) in files {
            // A file that changed while the build ran equals no other.
            let checksum = file.checksum.map_or_else(|| run.id.to_string(), |checksum| checksum.sha256);
            if assets.settings.press.files().any(|it| it.as_str() == name) {
                assets.press_files.insert(name.clone(), checksum.clone());
            }
            if let Some(image) = name.strip_prefix(IMAGES) {
                assets.styles.extend(file.in_style.then(|| (name.clone(), checksum.clone())));
                assets.pictures.by_key.insert(name_key(image), checksum.clone());
                assets.pictures.by_name.insert(image.to_owned(), checksum);
            } else if name.starts_with(galley_frame::font::SYSTEM_FONTS) {
                assets.system_fonts.insert(name, checksum);
            } else if is_style(&name) {
                assets.styles.insert(name, checksum);
            }
        }
        let page = Fingerprint::of(&assets.settings.page).to_string();
        assets.styles.insert("[page] in galley.toml".to_owned(), page);
        Ok(assets)
    }

    pub fn designs(&self, edition: &RunEdition) -> Designs<'_> {
        Designs::of(&self.settings, edition, &self.press_files)
    }

    pub(super) fn findings(old: &Self, new: &Self) -> Vec<Finding> {
        let styles: BTreeSet<_> = old.styles.keys().chain(new.styles.keys()).collect();
        let styles = styles.into_iter().filter(|name| old.styles.get(*name) != new.styles.get(*name));
        let fonts = new
            .system_fonts
            .iter()
            .filter(|(name, now)| old.system_fonts.get(*name).is_some_and(|it| it != *now));
        let version = (old.version != new.version).then_some("the version of Galley");
        let names = styles.chain(fonts.map(|(name, _)| name)).map(String::as_str).chain(version);
        names.map(|name| Finding::general(ChangeKind::Style, name, [None, None])).collect()
    }
}
