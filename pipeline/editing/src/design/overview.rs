//! The saved design, and what there is to choose from.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use galley_extract::live::DataNames;
use galley_frame::font::FontLibrary;
use galley_model::{Diagnostics, Language};
use galley_project::Project;
use galley_style::{Rules, THEMES};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::check::Candidate;
use super::files::Texts;
use super::places::at_settings;
use super::{DesignFile, FileVersions};
use crate::live::EditionEditor;

/// The names of the colors that Galley's themes use.
const COLORS: [&str; 7] = ["accent", "tint", "text", "muted", "rule", "dark", "sale"];
/// At most this many pictures of a folder are offered.
const MAX_PICTURES: usize = 200;

#[derive(Serialize, JsonSchema)]
pub struct DesignOverview {
    pub versions: FileVersions,
    /// The settings of galley.toml that can be saved. The rest of that file is never sent.
    pub settings: Value,
    pub style: StyleChoices,
    pub transforms: Vec<String>,
    pub themes: Vec<String>,
    /// The built-in font family and those in fonts/.
    pub fonts: BTreeSet<String>,
    /// The font families that are installed on the server.
    pub system_fonts: BTreeSet<String>,
    /// Some files of images/ and of images/uploads/.
    pub pictures: Vec<String>,
    /// The bases of each publication.
    pub bases: BTreeMap<String, Vec<String>>,
    pub data: DataNames,
    /// The errors that keep `data` from being read.
    pub problems: Diagnostics,
}

/// The page style, and the names that it and the theme define.
#[derive(Serialize, JsonSchema)]
pub struct StyleChoices {
    /// The text of styles/page.toml.
    pub text: String,
    /// The same as values.
    pub values: Value,
    /// The named colors as they print, in the form `#rrggbb`.
    pub colors: BTreeMap<String, String>,
    /// The layouts for listings. Those of openers are left out.
    pub layouts: Vec<String>,
}

impl StyleChoices {
    pub(super) fn of(project: &Project, texts: &Texts) -> Self {
        let names = Rules::read(&project.folder, &project.settings.page).unwrap_or_default().names;
        let color = |name: &str| {
            let [red, green, blue] = names.colors.read(name)?.usual.screen;
            Some((name.to_owned(), format!("#{red:02x}{green:02x}{blue:02x}")))
        };
        let layouts = names.layouts.iter().filter(|layout| layout.height.is_none());
        Self {
            text: texts.text(DesignFile::Style).to_owned(),
            values: texts.values(DesignFile::Style),
            colors: COLORS.into_iter().filter_map(color).collect(),
            layouts: layouts.map(|layout| layout.name.to_string()).collect(),
        }
    }
}

impl EditionEditor<'_> {
    pub fn design(&self) -> Result<DesignOverview, Diagnostics> {
        let (folder, mut problems) = (&self.project.folder, Diagnostics::default());
        let texts = Texts::read(folder)?;
        let saved = Candidate::new(self, &texts, true).map_err(|problems| at_settings(problems, &texts))?;
        let data = problems.keep(saved.with_view(self.choice.clone(), |view| Ok(view.data_names()?)));

        let library = FontLibrary::open(folder, &[], &Language::ENGLISH).0;
        let families = |of_system| {
            library.family_names().filter(|it| it.1 == of_system).map(|(name, _)| name.to_owned()).collect()
        };
        let own_themes = names_in(&folder.join("styles/themes")).into_iter();
        let own_themes = own_themes.filter_map(|name| Some(name.strip_suffix(".toml")?.to_owned()));
        let own_themes = own_themes.filter(|name| THEMES.iter().all(|theme| theme.0 != name));
        let pictures = ["uploads/", ""].into_iter().flat_map(|inner| {
            let names = names_in(&folder.join("images").join(inner)).into_iter().take(MAX_PICTURES);
            names.map(move |name| format!("{inner}{name}"))
        });
        let bases = saved.project.settings.publications.iter().map(|(name, publication)| {
            (name.to_string(), publication.bases.keys().map(|base| base.to_string()).collect())
        });
        let transforms = texts.values(DesignFile::Transforms);
        Ok(DesignOverview {
            versions: texts.versions(),
            settings: texts.values(DesignFile::Settings),
            style: StyleChoices::of(&saved.project, &texts),
            transforms: transforms.as_object().into_iter().flat_map(|it| it.keys().cloned()).collect(),
            themes: THEMES.iter().map(|theme| theme.0.to_owned()).chain(own_themes).collect(),
            fonts: families(false),
            system_fonts: families(true),
            pictures: pictures.collect(),
            bases: bases.collect(),
            data: data.unwrap_or_default(),
            problems: at_settings(problems, &texts),
        })
    }
}

/// The names of the files that stand directly in a folder, if it exists.
fn names_in(folder: &Path) -> BTreeSet<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir()));
    files
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| !name.starts_with('.'))
        .collect()
}
