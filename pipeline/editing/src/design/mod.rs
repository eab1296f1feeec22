//! Changes to a project's wording and design, which are kept in galley.toml, transforms.toml and styles/page.toml.
//!
//! A [`DesignDraft`] lists settings with their new values. `draft` applies it to the files' texts in memory, as far as
//! `keys` allows. `check` opens those texts as a project of their own and runs a build's checks on it, and `preview`
//! typesets a part of it. `save` then replaces the files, and records the change in [`crate::file_history`].
//!
//! galley.toml may hold passwords. Only the values of the allowed keys leave this module, and never a line or a
//! comment of that file.

mod check;
mod draft;
mod files;
mod fonts;
mod keys;
mod overview;
mod places;
mod preview;
mod save;
mod toml_text;

use std::collections::BTreeMap;

use galley_model::{Diagnostic, Diagnostics};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

pub use draft::{DesignDraft, SettingEdit};
pub use files::DesignFile;
pub(crate) use files::draft_replacement;
pub use fonts::{AddedFont, FONT_BYTES, add_font};
pub use overview::{DesignOverview, StyleChoices};
pub use preview::{PagePreview, PreviewSize, ShownPages};
pub(crate) use toml_text::source_of;

/// The version of each file, by its name. That of galley.toml covers only the settings that can be saved.
pub type FileVersions = BTreeMap<String, String>;

#[derive(Serialize, JsonSchema)]
pub struct SavedDesign {
    /// The number of the change among those to files. It is null if there was nothing to change.
    pub change: Option<u64>,
    pub versions: FileVersions,
}

pub enum DesignRefusal {
    Invalid(Diagnostics),
    Conflict(FileConflict),
}

/// A file is no longer as it was when it was read, or when the change that is to be undone was made.
#[derive(Serialize, JsonSchema)]
pub struct FileConflict {
    /// The present versions. A save from these replaces the settings that it names, and keeps all others.
    pub versions: FileVersions,
    pub settings: Vec<SettingSides>,
}

#[derive(Serialize, JsonSchema)]
pub struct SettingSides {
    pub file: String,
    pub key: Vec<String>,
    /// The value that the setting would have got.
    pub yours: Value,
    /// The value that it has now.
    pub theirs: Value,
}

impl FileConflict {
    pub fn diagnostic(&self) -> Diagnostic {
        let remedy = "compare both versions, and save again from the present one if yours is to stand";
        Diagnostic::error("file-conflict", "a file has been changed meanwhile, so nothing was saved", remedy)
    }
}

impl From<Diagnostics> for DesignRefusal {
    fn from(problems: Diagnostics) -> Self {
        Self::Invalid(problems)
    }
}

impl From<Diagnostic> for DesignRefusal {
    fn from(problem: Diagnostic) -> Self {
        Self::Invalid(problem.into())
    }
}
