//! A project folder: its settings, its store, and the files that say how content becomes print.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use galley_extract::{Fragment, Instructions, SelectedName, Selectors, Stylesheets};
use galley_model::file::read_text;
use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostic, Diagnostics, FactType, Fingerprint, Place, Settings, xml};
use galley_store::Store;
use galley_style::NameKind;
use galley_transforms::Transforms;

use crate::lost_edits;

const TRANSFORMS: &str = "transforms.toml";
const FRAGMENTS: &str = "fragments";

pub struct Project {
    pub folder: PathBuf,
    pub settings: Settings,
    /// When the project was opened. Any file that has changed since may have been read in either state.
    pub opened: SystemTime,
    database: Option<String>,
    /// Whether to go on with a store that lacks edits or clones that it once had.
    accepts_losses: bool,
    /// A text that stands in for transforms.toml.
    unsaved_transforms: Option<String>,
}

impl Project {
    /// Reads galley.toml. `database` overrides the setting of that name.
    pub fn open(folder: &Path, database: Option<String>) -> Result<Self, Diagnostics> {
        let (opened, path) = (SystemTime::now(), folder.join(FILE_NAME));
        if !path.exists() {
            let message = format!("there is no {FILE_NAME} in `{}`", folder.display());
            let remedy =
                "name the project's folder with `galley -C DIR`, or start one with `galley init DIR`";
            return Err(Diagnostic::error("no-project", message, remedy).at(Place::file(FILE_NAME)).into());
        }
        let settings = Settings::parse(&read_text(&path, FILE_NAME)?)?;
        let database = database.or_else(|| settings.database.clone());
        Ok(Self {
            folder: folder.to_owned(),
            settings,
            opened,
            database,
            accepts_losses: false,
            unsaved_transforms: None,
        })
    }

    /// The project as it would be with other settings and transforms. No file is changed.
    #[must_use]
    pub fn with_unsaved(&self, settings: Settings, transforms: String) -> Self {
        let (folder, database) = (self.folder.clone(), self.database.clone());
        Self { folder, settings, database, unsaved_transforms: Some(transforms), ..*self }
    }

    /// Turns off the check for lost edits, when the user has confirmed the loss.
    #[must_use]
    pub fn accepting_losses(self, accepts_losses: bool) -> Self {
        Self { accepts_losses, ..self }
    }

    /// Opens the store, and creates or upgrades it if need be. It refuses one that has lost people's edits.
    pub fn store(&self) -> Result<Store, Diagnostic> {
        let store = Store::open(&self.folder, self.database.as_deref())?;
        if !self.accepts_losses {
            lost_edits::check(self, &store)?;
        }
        lost_edits::note(&self.folder, &store.read()?).map(|()| store)
    }

    /// Reads galley.toml again. A `database` that overrode the setting still does.
    pub fn reopen(&self) -> Result<Self, Diagnostics> {
        Self::open(&self.folder, self.database.clone().filter(|_| self.database != self.settings.database))
    }

    pub fn unchanged_store(&self) -> Result<Store, Diagnostic> {
        let store = Store::open_unchanged(&self.folder, self.database.as_deref())?;
        lost_edits::check(self, &store).map(|()| store)
    }

    /// Reads the transforms, fragments, stylesheets and selectors. The fingerprint covers all but the stylesheets,
    /// whose inputs are known only once they have run.
    pub fn instructions(&self) -> Result<(Instructions, Fingerprint), Diagnostics> {
        let mut problems = Diagnostics::default();
        let transforms = problems.keep(self.transforms());
        let fragments = problems.keep(self.fragments());
        let style = problems.keep(Stylesheets::read(&self.folder));
        let (Some((transforms, source)), Some(fragments), Some(style)) = (transforms, fragments, style)
        else {
            return Err(problems);
        };
        let selectors = self.selectors();
        let fingerprint = Fingerprint::of(&(self.settings.source(), source, &fragments, &selectors));
        Ok((
            Instructions { settings: self.settings.clone(), transforms, fragments, style, selectors },
            fingerprint,
        ))
    }

    pub fn transforms(&self) -> Result<(Transforms, String), Diagnostics> {
        if let Some(source) = &self.unsaved_transforms {
            return Ok((Transforms::parse(TRANSFORMS, source)?, source.clone()));
        }
        let path = self.folder.join(TRANSFORMS);
        // A link to nowhere is an error, not an absent file.
        if path.symlink_metadata().is_err() {
            return Ok(Default::default());
        }
        let source = read_text(&path, TRANSFORMS)?;
        Ok((Transforms::parse(TRANSFORMS, &source)?, source))
    }

    /// What the page style's selectors name in the data. The typesetter reports a style that cannot be read.
    fn selectors(&self) -> Selectors {
        let (folder, page) = (&self.folder, &self.settings.page);
        let facts = galley_style::selected_facts(folder, page).into_iter();
        let names = galley_style::selected_names(folder, page).into_iter().map(|it| {
            let name = match it.kind {
                NameKind::Fact => SelectedName::FactType(it.name),
                NameKind::Field => SelectedName::Field(it.name),
                NameKind::Item => SelectedName::Item(it.name),
            };
            (name, it.place)
        });
        Selectors {
            facts: facts.map(|it| (FactType::new(it.kind), it.value)).collect(),
            names: names.collect(),
        }
    }

    fn fragments(&self) -> Result<Vec<Fragment>, Diagnostics> {
        let entries = match fs::read_dir(self.folder.join(FRAGMENTS)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            entries => entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()),
        };
        let mut paths = entries.map_err(|error| Diagnostic::io("read", FRAGMENTS, &error))?;
        paths.retain(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("sql")));
        paths.sort();
        let (mut fragments, mut problems) = (Vec::new(), Diagnostics::default());
        for path in paths {
            let [name, stem] =
                [path.file_name(), path.file_stem()].map(|it| it.unwrap_or_default().to_string_lossy());
            if name.starts_with('.') {
                continue;
            }
            let (file, kind) = (format!("{FRAGMENTS}/{name}"), FactType::new(xml::name_from(&stem)));
            let sql = problems.keep(read_text(&path, &file));
            fragments.extend(sql.map(|sql| Fragment { kind, file, sql }));
        }
        problems.or(fragments)
    }
}

/// Identifies the running executable, so that no cached result outlives the code that made it.
pub fn program_fingerprint() -> Fingerprint {
    let file = std::env::current_exe().and_then(fs::metadata).ok();
    Fingerprint::of(&(env!("CARGO_PKG_VERSION"), file.map(|file| (file.len(), file.modified().ok()))))
}
