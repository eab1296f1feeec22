//! Keeps reduced pictures between builds, in a folder that all the catalogs of a project share.
//!
//! Each reduced picture is a file, named by the fingerprint of the original and of the size. The index has what is known
//! of the originals, and says which files each catalog used when it was last built. Any other file is deleted. Every
//! file has a checksum, and is made again if that fails, so none has to be flushed to the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use galley_catalog::display_path;
use galley_frame::images::{ImageStore, KnownPictures};
use galley_model::{Fingerprint, lock};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::cache::{program, seal, unseal};
use crate::embed::EncodedImage;
use crate::job::Job;

const INDEX: &str = "index";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Index {
    known: KnownPictures,
    /// The reduced pictures that each catalog uses.
    uses: BTreeMap<String, BTreeSet<Fingerprint>>,
}

pub struct PictureCache {
    folder: PathBuf,
    program: Fingerprint,
    /// The name of this job's catalog in the index.
    catalog: String,
    /// The index as it was found.
    index: Index,
    /// The reduced pictures that this job has made or found.
    used: Mutex<BTreeSet<Fingerprint>>,
    /// Without a folder of its own, a job still has to keep the pictures out of memory until its last edition is done.
    _temporary: Option<TempDir>,
}

impl PictureCache {
    /// Returns `None` if the job names no folder and no temporary one can be made.
    pub fn open(job: &Job) -> Option<Self> {
        Self::in_folder(
            job.pictures.as_deref(),
            display_path(job.cache.as_ref().unwrap_or(&job.catalog), &job.project),
        )
    }

    /// Opens the cache for the catalog that has this name in the index.
    pub fn in_folder(folder: Option<&Path>, catalog: String) -> Option<Self> {
        let temporary = if folder.is_none() { Some(TempDir::new().ok()?) } else { None };
        let folder = folder.or(temporary.as_ref().map(TempDir::path))?.to_owned();
        let (program, bytes) = (program(), fs::read(folder.join(INDEX)).unwrap_or_default());
        let index =
            unseal(program, &bytes).and_then(|bytes| postcard::from_bytes(bytes).ok()).unwrap_or_default();
        let used = Mutex::default();
        Some(Self { folder, program, catalog, index, used, _temporary: temporary })
    }

    pub fn known(&self) -> KnownPictures {
        self.index.known.clone()
    }

    /// Whether the picture under this key is there. If so, it is kept.
    pub fn has(&self, key: Fingerprint) -> bool {
        let is_there = self.path(key).is_file();
        lock(&self.used).extend(is_there.then_some(key));
        is_there
    }

    pub fn get(&self, key: Fingerprint) -> Option<EncodedImage> {
        let bytes = self.has(key).then(|| fs::read(self.path(key)))?.ok()?;
        EncodedImage::from_bytes(unseal(self.seal_key(key), &bytes)?)
    }

    /// A failure only means that the picture is reduced again.
    pub fn put(&self, key: Fingerprint, image: &EncodedImage) {
        self.write(&self.path(key), self.seal_key(key), &image.to_bytes());
        lock(&self.used).insert(key);
    }

    /// Saves the index, and deletes the pictures that no catalog uses any more.
    pub fn save(&self, images: &ImageStore) {
        self.save_with(images.known());
    }

    pub fn save_with(&self, known: KnownPictures) {
        let mut index = Index { known, uses: self.index.uses.clone() };
        index.uses.insert(self.catalog.clone(), lock(&self.used).clone());
        index.uses.retain(|_, keys| !keys.is_empty());
        if index != self.index {
            self.write(
                &self.folder.join(INDEX),
                self.program,
                &postcard::to_stdvec(&index).unwrap_or_default(),
            );
        }
        let kept: BTreeSet<_> = index.uses.values().flatten().map(|key| self.path(*key)).collect();
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        files
            .filter(|file| !kept.contains(file) && !file.ends_with(INDEX))
            .for_each(|file| drop(fs::remove_file(file)));
    }

    fn write(&self, path: &Path, key: Fingerprint, bytes: &[u8]) {
        let create = || fs::create_dir_all(&self.folder).and_then(|()| fs::File::create(path));
        let _ = create().and_then(|mut file| seal(key, bytes, &mut file));
    }

    /// Another version of the program may reduce a picture differently, so it has other names.
    fn seal_key(&self, key: Fingerprint) -> Fingerprint {
        Fingerprint::of(&(self.program, key))
    }

    fn path(&self, key: Fingerprint) -> PathBuf {
        self.folder.join(self.seal_key(key).to_string())
    }
}
