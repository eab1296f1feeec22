//! One change to one file of the project.

use std::path::{Path, PathBuf};

use galley_model::Diagnostic;
use galley_project::Checksum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;

#[derive(Clone)]
pub struct Step {
    /// The file's path in the project.
    pub path: String,
    /// The file that has its new content, or None if it is removed.
    pub content: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FileEffect {
    Removed,
    Replaced,
    New,
    /// The project has the file just as it was uploaded.
    Same,
}

#[derive(Clone, Hash, Serialize, Deserialize, JsonSchema)]
pub struct FileOutcome {
    pub path: String,
    pub effect: FileEffect,
}

impl Step {
    pub fn removal(path: String) -> Self {
        Self { path, content: None }
    }

    pub fn outcome(&self, project: &Path) -> Result<FileOutcome> {
        let old = project.join(&self.path);
        let checksum =
            |path: &Path| Checksum::of_file(path).map_err(|error| Diagnostic::io("read", &self.path, &error));
        let effect = match (&self.content, old.exists()) {
            (None, false) => FileEffect::Same,
            (None, true) => FileEffect::Removed,
            (Some(_), false) => FileEffect::New,
            (Some(new), true) if checksum(new)? == checksum(&old)? => FileEffect::Same,
            (Some(_), true) => FileEffect::Replaced,
        };
        Ok(FileOutcome { path: self.path.clone(), effect })
    }
}
