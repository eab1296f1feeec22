//! Saves the shared pages between builds, so that new prices that fit the old layout need only be stamped.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use galley_model::Fingerprint;
use galley_typeset::Book;

use super::SharedPages;

const FILE: &str = "layout";

/// The cache file of one catalog.
pub struct Cache {
    path: PathBuf,
    /// The fingerprint of the program and of all that the layout depends on.
    key: Fingerprint,
}

impl Cache {
    pub fn new(folder: &Path, book: &Book) -> Option<Self> {
        Some(Self { path: folder.join(FILE), key: Fingerprint::of(&(program(), book.fingerprint().ok()?)) })
    }

    /// Returns `None` if the file is absent, damaged or out of date.
    pub fn load(&self, book: &Book) -> Option<SharedPages> {
        let bytes = std::fs::read(&self.path).ok()?;
        let shared = postcard::from_bytes(unseal(self.key, &bytes)?).ok();
        shared.filter(|shared: &SharedPages| book.restore(&shared.layout))
    }

    pub fn save(&self, shared: &SharedPages) -> io::Result<()> {
        let bytes = postcard::to_stdvec(shared).map_err(io::Error::other)?;
        galley_model::file::write(&self.path, |out| seal(self.key, &bytes, out))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// The fingerprint of the running program. Nothing that another one has cached is used.
pub fn program() -> Fingerprint {
    let file = std::env::current_exe().and_then(|program| program.metadata()).ok();
    Fingerprint::of(&(env!("CARGO_PKG_VERSION"), file.map(|file| (file.len(), file.modified().ok()))))
}

/// Writes a cache file: its key, a checksum of the content, and the content.
pub fn seal(key: Fingerprint, content: &[u8], out: &mut impl Write) -> io::Result<()> {
    out.write_all([key, Fingerprint::of_bytes(content)].map(|it| it.0.to_le_bytes()).as_flattened())?;
    out.write_all(content)
}

/// Gives the content of a cache file, unless it has another key or is damaged.
pub fn unseal(key: Fingerprint, file: &[u8]) -> Option<&[u8]> {
    let (checksum, content) = file.strip_prefix(&key.0.to_le_bytes())?.split_first_chunk()?;
    (Fingerprint::of_bytes(content).0.to_le_bytes() == *checksum).then_some(content)
}
