//! Remembers what earlier builds made, and from what, in .galley/cache.json.
//!
//! A result is used again only if its key is the same, its files are as they were written, and the files that its stage
//! looked at have not changed. The cache holds no files itself: they are those in out/, which the staging folder links
//! to. Nor does it decide what may be overwritten. That is `galley_project::written`, whose records have to outlast a
//! deleted cache.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use galley_model::file::FileStamp;
use galley_model::{Diagnostic, Diagnostics, Fingerprint, lock};
use galley_project::disk::portable_name;
use galley_project::folders::WORK;
use galley_project::{Checksum, Project};
use galley_review::preflight::Cases;
use serde::{Deserialize, Serialize};

use super::artifacts::{Document, Layout, Pdf, PricedBase};
use super::customers::Made;
use super::staging::Staging;
use crate::outputs::Output;

const FILE: &str = "cache.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Cache {
    /// The warnings about a publication as a whole.
    pub warnings: Table<Diagnostics>,
    pub documents: Table<Document>,
    pub prices: Table<PricedBase>,
    pub layouts: Table<Layout>,
    pub pdfs: Table<Pdf>,
    pub moved_prices: Table<Cases>,
    /// What each customer's files were made from, under the name of the workbook. The entries hold their own keys.
    #[serde(default)]
    pub customers: Table<Made>,
    style_inputs: Inputs,
    proof_inputs: Inputs,
    /// The font files among `proof_inputs` in which some text was set.
    fonts: Mutex<BTreeSet<PathBuf>>,
    checksums: Mutex<BTreeMap<String, (FileStamp, Checksum)>>,
    #[serde(skip)]
    project: PathBuf,
}

pub type Keys = BTreeMap<Output, Fingerprint>;

/// The cached results of one kind, each under the name of its main file.
#[derive(Serialize, Deserialize)]
pub struct Table<T>(Mutex<BTreeMap<Output, Entry<T>>>);

#[derive(Serialize, Deserialize)]
struct Entry<T> {
    key: Fingerprint,
    files: Vec<(Output, Option<FileStamp>)>,
    value: T,
}

/// The files that a stage looked at, by their paths within the project. One that is absent has no stamp.
#[derive(Default, Serialize, Deserialize)]
struct Inputs(Mutex<BTreeMap<String, Option<FileStamp>>>);

/// The files that the cached results were made with, by their paths within the project.
#[derive(Default, Serialize, Deserialize)]
pub struct InputPaths {
    pub style: Vec<String>,
    pub proof: Vec<String>,
    /// The font files among `proof` in which some text was set.
    pub fonts: Vec<PathBuf>,
}

impl Cache {
    /// Reads the cache, and drops the results whose input files have changed. A cache that cannot be read counts as
    /// empty.
    pub fn read(staging: &Staging, project: &Path) -> Self {
        let bytes = fs::read(staging.path(&Output::work(FILE))).unwrap_or_default();
        let mut cache: Self = serde_json::from_slice(&bytes).unwrap_or_default();
        cache.project = project.to_owned();
        if !cache.style_inputs.are_unchanged(project) {
            (cache.documents, cache.customers, cache.style_inputs) = Default::default();
        }
        if !cache.proof_inputs.are_unchanged(project) {
            (cache.layouts, cache.pdfs, cache.customers, cache.proof_inputs, cache.fonts) =
                Default::default();
        }
        cache
    }

    pub fn note_style_inputs(&self, paths: Vec<PathBuf>) {
        self.style_inputs.note(&self.project, paths);
    }

    pub fn note_proof_inputs(&self, paths: Vec<PathBuf>, fonts: Vec<PathBuf>) {
        self.proof_inputs.note(&self.project, paths);
        lock(&self.fonts).extend(fonts.into_iter().filter(|font| font.to_str().is_some()));
    }

    pub fn input_paths(&self) -> InputPaths {
        let names = |inputs: &Inputs| lock(&inputs.0).keys().cloned().collect();
        let fonts = lock(&self.fonts)
            .iter()
            .map(|font| font.strip_prefix(&self.project).unwrap_or(font).into())
            .collect();
        InputPaths { style: names(&self.style_inputs), proof: names(&self.proof_inputs), fonts }
    }

    pub fn note_input_paths(&self, InputPaths { style, proof, fonts }: &InputPaths) {
        let paths = |names: &[String]| names.iter().map(|name| self.project.join(name)).collect();
        self.note_style_inputs(paths(style));
        self.note_proof_inputs(paths(proof), fonts.iter().map(|font| self.project.join(font)).collect());
    }

    pub fn checksum_of_output(&self, staging: &Staging, file: &Output) -> io::Result<Checksum> {
        self.checksum(file.as_str(), &staging.path(file), FileStamp::of_output(&staging.path(file)))
    }

    /// Returns an input file's checksum, or None if the file has changed since the build began at `start`.
    pub fn checksum_of_input(&self, path: &Path, start: SystemTime) -> io::Result<Option<Checksum>> {
        let settled = FileStamp::of_input(path).filter(|stamp| stamp.is_settled_at(start));
        let checksum = self.checksum(&path.to_string_lossy(), path, settled)?;
        Ok(FileStamp::of_input(path).filter(|stamp| stamp.changed() <= start).map(|_| checksum))
    }

    /// Returns a file's checksum. It reads the file only if the stamp is new or absent.
    fn checksum(&self, name: &str, path: &Path, stamp: Option<FileStamp>) -> io::Result<Checksum> {
        if let Some((_, entry)) = lock(&self.checksums).get(name).filter(|entry| Some(entry.0) == stamp) {
            return Ok(entry.clone());
        }
        let checksum = Checksum::of_file(path)?;
        lock(&self.checksums).extend(stamp.map(|stamp| (name.to_owned(), (stamp, checksum.clone()))));
        Ok(checksum)
    }

    pub fn save(&self, staging: &Staging, project: &Project) -> Result<(), Diagnostic> {
        // A file that changed while the build ran may have been read before or after.
        if self.style_inputs.changed_since(project.opened) {
            lock(&self.documents.0).clear();
            lock(&self.customers.0).clear();
        }
        if self.proof_inputs.changed_since(project.opened) {
            lock(&self.layouts.0).clear();
            lock(&self.pdfs.0).clear();
            lock(&self.customers.0).clear();
        }
        let (file, bytes) = (Output::work(FILE), serde_json::to_vec(self).unwrap_or_default());
        let written =
            fs::create_dir_all(self.project.join(WORK)).and_then(|()| fs::write(staging.path(&file), bytes));
        written.map_err(|error| Diagnostic::io("write", &file, &error))
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Table<T> {
    pub fn get(&self, name: &Output, key: Fingerprint, staging: &Staging) -> Option<T> {
        let entries = lock(&self.0);
        let entry = entries.get(name).filter(|entry| entry.key == key)?;
        let is_whole = entry
            .files
            .iter()
            .all(|(file, stamp)| stamp.is_some() && FileStamp::of_output(&staging.path(file)) == *stamp);
        is_whole.then(|| entry.value.clone())
    }

    pub fn keys(&self) -> Keys {
        lock(&self.0).iter().map(|(name, entry)| (name.clone(), entry.key)).collect()
    }

    pub fn visit(&self, mut visit: impl FnMut(&T)) {
        lock(&self.0).values().for_each(|entry| visit(&entry.value));
    }

    pub fn forget(&self, name: &Output) {
        lock(&self.0).remove(name);
    }

    pub fn put(&self, name: &Output, key: Fingerprint, value: &T, files: &[Output], staging: &Staging) {
        let files =
            files.iter().map(|file| (file.clone(), FileStamp::of_output(&staging.path(file)))).collect();
        lock(&self.0).insert(name.clone(), Entry { key, files, value: value.clone() });
    }
}

impl Inputs {
    fn note(&self, project: &Path, paths: Vec<PathBuf>) {
        let mut inputs = lock(&self.0);
        for path in paths {
            let name = portable_name(path.strip_prefix(project).unwrap_or(&path));
            inputs.entry(name).or_insert_with(|| FileStamp::of_input(&path));
        }
    }

    fn are_unchanged(&self, project: &Path) -> bool {
        lock(&self.0).iter().all(|(name, stamp)| FileStamp::of_input(&project.join(name)) == *stamp)
    }

    fn changed_since(&self, moment: SystemTime) -> bool {
        lock(&self.0).values().flatten().any(|stamp| !stamp.is_settled_at(moment))
    }
}
