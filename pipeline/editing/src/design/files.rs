//! The three files of the wording and design, as texts in memory.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use galley_frame::project_files::STYLE_FILE;
use galley_model::file::{Draft, read_text};
use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostic, Fingerprint};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{FileVersions, keys, source_of};

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
pub enum DesignFile {
    #[serde(rename = "galley.toml")]
    Settings,
    #[serde(rename = "transforms.toml")]
    Transforms,
    #[serde(rename = "styles/page.toml")]
    Style,
}

/// The text of each file that exists, with line feeds for line ends.
#[derive(Clone, PartialEq, Eq)]
pub struct Texts([Option<String>; 3]);

impl DesignFile {
    pub(super) const ALL: [Self; 3] = [Self::Settings, Self::Transforms, Self::Style];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Settings => FILE_NAME,
            Self::Transforms => "transforms.toml",
            Self::Style => STYLE_FILE,
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|file| file.name() == name)
    }
}

impl Texts {
    pub fn read(project: &Path) -> Result<Self, Diagnostic> {
        let [settings, transforms, style] = DesignFile::ALL.map(|file| {
            let path = project.join(file.name());
            path.symlink_metadata().is_ok().then(|| read_text(&path, file.name())).transpose()
        });
        Ok(Self([settings?, transforms?, style?]))
    }

    pub fn exists(&self, file: DesignFile) -> bool {
        self.0[file as usize].is_some()
    }

    pub fn text(&self, file: DesignFile) -> &str {
        self.0[file as usize].as_deref().unwrap_or_default()
    }

    pub fn set(&mut self, file: DesignFile, text: Option<String>) {
        self.0[file as usize] = text;
    }

    /// All of a file's values, including any secrets. A file that is not TOML has none.
    fn all_values(&self, file: DesignFile) -> Value {
        toml::from_str(self.text(file)).unwrap_or_else(|_| Value::Object(Map::new()))
    }

    /// The values that may be shown.
    pub fn values(&self, file: DesignFile) -> Value {
        match file {
            DesignFile::Settings => keys::allowed_settings(&self.all_values(file)),
            _ => self.all_values(file),
        }
    }

    /// The value at `key`, or null. It must not be shown unless `keys` allows it.
    pub fn value(&self, file: DesignFile, key: &[String]) -> Value {
        match (file, key) {
            (DesignFile::Style, []) => self.0[file as usize].as_deref().into(),
            (DesignFile::Transforms, [name]) => {
                source_of(&self.text(file).parse().unwrap_or_default(), name).into()
            }
            _ => key.iter().fold(&self.all_values(file), |table, step| &table[step]).clone(),
        }
    }

    pub fn version(&self, file: DesignFile) -> String {
        match file {
            // A fingerprint of the whole text would let someone test guesses at a password.
            DesignFile::Settings => Fingerprint::of(&self.values(file).to_string()).to_string(),
            _ => Fingerprint::of(self.text(file)).to_string(),
        }
    }

    pub fn versions(&self) -> FileVersions {
        DesignFile::ALL.into_iter().map(|file| (file.name().to_owned(), self.version(file))).collect()
    }

    /// Replaces the files that differ from `old`. All are written in full before the first takes its name.
    pub fn write(&self, project: &Path, old: &Self) -> Result<(), Diagnostic> {
        let failed = |file: DesignFile, error| Diagnostic::io("write", file.name(), &error);
        let mut drafts = Vec::new();
        for file in DesignFile::ALL.into_iter().filter(|file| self.0[*file as usize] != old.0[*file as usize])
        {
            let path = project.join(file.name());
            let draft = self.exists(file).then(|| draft_replacement(&path, self.text(file))).transpose();
            drafts.push((file, draft.map_err(|error| failed(file, error))?, path));
        }
        drafts.into_iter().try_for_each(|(file, draft, path)| {
            draft.map_or_else(|| fs::remove_file(path), Draft::keep).map_err(|error| failed(file, error))
        })
    }
}

/// Writes a draft that is to replace the file at `path`, with the line ends and the byte-order mark that the file has.
pub fn draft_replacement(path: &Path, text: &str) -> io::Result<Draft> {
    let old = if path.exists() { fs::read(path)? } else { Vec::new() };
    let mark = if old.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
    let line_end = if old.contains(&b'\r') { "\r\n" } else { "\n" };
    let mut draft = Draft::create(path)?;
    write!(draft, "{mark}{}", text.replace('\n', line_end))?;
    draft.sync().map(|()| draft)
}
