//! The last good rows of a wrapper, which `repair` looks for on a redesigned page.

use std::io;
use std::path::Path;

use galley_model::Diagnostic;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

const FOLDER: &str = ".galley/wrappers";
const FORMAT: u32 = 1;
pub const MAX_ROWS: usize = 200;

/// The rows of the first page of one search.
#[derive(Serialize, Deserialize)]
pub struct LastRows {
    format: u32,
    /// The value of each input.
    pub inputs: IndexMap<String, String>,
    pub rows: Vec<IndexMap<String, Option<String>>>,
}

impl LastRows {
    pub fn new(inputs: IndexMap<String, String>, mut rows: Vec<IndexMap<String, Option<String>>>) -> Self {
        rows.truncate(MAX_ROWS);
        Self { format: FORMAT, inputs, rows }
    }

    /// Reads a wrapper's rows. Returns `None` if there are none that this version of Galley can read.
    pub fn read(project: &Path, name: &str) -> Option<Self> {
        let bytes = std::fs::read(project.join(file(name))).ok()?;
        serde_json::from_slice(&bytes).ok().filter(|last_rows: &Self| last_rows.format == FORMAT)
    }

    pub fn remove(project: &Path, name: &str) {
        // Rows that stay do no harm: a new wrapper of this name replaces them.
        let _ = std::fs::remove_file(project.join(file(name)));
    }

    /// Stores the rows. A failure is only a warning, since the rows themselves are good.
    pub fn write(&self, project: &Path, name: &str) -> Result<(), Diagnostic> {
        let written = serde_json::to_vec(self)
            .map_err(io::Error::from)
            .and_then(|bytes| galley_model::file::write_bytes(&project.join(file(name)), &bytes));
        written.map_err(|error| {
            Diagnostic::io("write", file(name), &error).with_severity(galley_model::Severity::Warning)
        })
    }
}

fn file(name: &str) -> String {
    format!("{FOLDER}/{}.json", name.to_lowercase())
}
