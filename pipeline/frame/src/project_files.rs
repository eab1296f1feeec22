//! The project's files that the typesetter reads.
//!
//! It remembers the version of each image and stylesheet, so that a saved layout can be checked against them. A
//! file whose stamp is the same as in an earlier build is not read for that.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use galley_model::file::{FileFinder, FileStamp};
use galley_model::{Fingerprint, lock};
use galley_xslt::{Files, Resolver};

/// The project's page style.
pub const STYLE_FILE: &str = "styles/page.toml";
/// The folder of the project's own fonts.
pub const FONT_FOLDER: &str = "fonts";

/// The fingerprint of each file, by its name in the project. It is `None` for a file that could not be read.
///
/// A name that ends in a slash is that of a folder in which a file was looked for, with the fingerprint of its names.
pub type FileVersions = BTreeMap<String, Option<u128>>;

/// The fingerprint that each file had when it had this stamp.
pub type StampedFiles = BTreeMap<String, (FileStamp, Fingerprint)>;

pub struct ProjectFiles {
    project: PathBuf,
    finder: FileFinder,
    versions: Mutex<FileVersions>,
    stamped: Mutex<StampedFiles>,
}

impl ProjectFiles {
    pub fn new(project: &Path) -> Self {
        let (versions, stamped) = Default::default();
        Self { project: project.to_owned(), finder: FileFinder::new(project), versions, stamped }
    }

    pub fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let read = self.read_and_stamp(name);
        lock(&self.versions).insert(name.into(), read.as_ref().ok().map(|(content, _)| content.0));
        read.map(|(_, bytes)| bytes)
    }

    /// Gives the name of the file that `name` stands for, as the file system spells it. If there is none, it is `name`.
    pub fn find(&self, name: &str) -> String {
        self.finder.find(name).unwrap_or_else(|| name.into())
    }

    /// Gives a file's fingerprint, and its bytes if it had to be read for that.
    pub(crate) fn identify(&self, name: &str) -> io::Result<(Fingerprint, Option<Vec<u8>>)> {
        let found = self.fingerprint(name);
        lock(&self.versions).insert(name.into(), found.as_ref().ok().map(|(content, _)| content.0));
        found
    }

    /// Reads a file that has been identified. It fails if the file has changed since.
    pub(crate) fn read_again(&self, name: &str, content: Fingerprint) -> io::Result<Vec<u8>> {
        let (now, bytes) = self.read_and_stamp(name)?;
        if now == content { Ok(bytes) } else { Err(io::Error::other("it has changed since the layout")) }
    }

    pub fn versions(&self) -> FileVersions {
        let folders =
            self.finder.listed().into_iter().map(|folder| (folder.clone(), self.version_now(&folder)));
        let mut versions: FileVersions = folders.collect();
        versions.extend(lock(&self.versions).clone());
        versions
    }

    /// Whether the files still have these versions.
    pub fn are_unchanged(&self, versions: &FileVersions) -> bool {
        versions.iter().all(|(name, version)| self.version_now(name) == *version)
    }

    pub(crate) fn recall(&self, stamped: StampedFiles) {
        lock(&self.stamped).extend(stamped);
    }

    /// The files whose fingerprints are known, and which have not changed since.
    pub fn stamped(&self) -> StampedFiles {
        let mut stamped = lock(&self.stamped).clone();
        stamped.retain(|name, (stamp, _)| FileStamp::of_input(&self.path(name)) == Some(*stamp));
        stamped
    }

    fn version_now(&self, name: &str) -> Option<u128> {
        if !name.ends_with('/') {
            return self.fingerprint(name).ok().map(|(content, _)| content.0);
        }
        let names = std::fs::read_dir(self.path(name)).ok()?.flatten().map(|entry| entry.file_name());
        Some(Fingerprint::of(&BTreeSet::from_iter(names)).0)
    }

    fn fingerprint(&self, name: &str) -> io::Result<(Fingerprint, Option<Vec<u8>>)> {
        let known = lock(&self.stamped).get(name).copied();
        match known.filter(|(stamp, _)| FileStamp::of_input(&self.path(name)) == Some(*stamp)) {
            Some((_, content)) => Ok((content, None)),
            None => self.read_and_stamp(name).map(|(content, bytes)| (content, Some(bytes))),
        }
    }

    fn read_and_stamp(&self, name: &str) -> io::Result<(Fingerprint, Vec<u8>)> {
        let path = self.path(name);
        // The stamp is taken first, so that a change while the file is read makes it out of date.
        let stamp = FileStamp::of_input(&path).filter(|stamp| stamp.is_settled_at(SystemTime::now()));
        let bytes = Files.read(&path.to_string_lossy())?;
        let content = Fingerprint::of_bytes(&bytes);
        lock(&self.stamped).extend(stamp.map(|stamp| (name.to_owned(), (stamp, content))));
        Ok((content, bytes))
    }

    fn path(&self, name: &str) -> PathBuf {
        if name.starts_with("file:") { name.into() } else { Path::new(".").join(&self.project).join(name) }
    }
}

impl Resolver for ProjectFiles {
    fn read(&self, uri: &str) -> io::Result<Vec<u8>> {
        if uri.contains("://") && !uri.starts_with("file:") {
            return Files.read(uri);
        }
        Self::read(self, uri)
    }
}
