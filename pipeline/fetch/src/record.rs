//! The record of what has been fetched, which lies beside the pictures.
//!
//! A line is added for each picture as it arrives, so a command that is stopped loses nothing. The last line about a
//! file counts. The record holds no addresses, since they may hold keys.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Mutex;

use galley_model::{Diagnostic, FETCHED_FOLDER, file, lock};
use galley_project::Checksum;
use galley_scrape::Version;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// The path under images/.
    pub file: String,
    /// The checksum of what Galley wrote there, if it has written anything.
    pub checksum: Option<Checksum>,
    pub version: Version,
    /// When Galley last tried to fetch the picture, in seconds since 1970.
    pub tried: u64,
}

pub struct Record {
    /// The entries as they were when the command started.
    entries: BTreeMap<String, Entry>,
    file: Mutex<File>,
}

impl Record {
    pub fn open(project: &Path) -> Result<Self, Diagnostic> {
        Self::open_at(&project.join(name())).map_err(|error| Diagnostic::io("write", name(), &error))
    }

    fn open_at(path: &Path) -> io::Result<Self> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            bytes => bytes?,
        };
        // The last line is incomplete if the disk was full.
        let lines =
            bytes.split(|byte| *byte == b'\n').filter_map(|it| serde_json::from_slice::<Entry>(it).ok());
        let mut entries = BTreeMap::new();
        entries.extend(lines.map(|entry| (entry.file.clone(), entry)));
        file::write(path, |out| entries.values().try_for_each(|entry| out.write_all(&line(entry)?)))?;
        Ok(Self { entries, file: Mutex::new(File::options().append(true).open(path)?) })
    }

    pub fn get(&self, file: &str) -> Option<&Entry> {
        self.entries.get(file)
    }

    pub fn add(&self, entry: &Entry) -> Result<(), Diagnostic> {
        let added = line(entry).and_then(|line| lock(&self.file).write_all(&line));
        added.map_err(|error| Diagnostic::io("write", name(), &error))
    }
}

fn name() -> String {
    format!("images/{FETCHED_FOLDER}/record.jsonl")
}

fn line(entry: &Entry) -> io::Result<Vec<u8>> {
    Ok((serde_json::to_string(entry)? + "\n").into_bytes())
}
