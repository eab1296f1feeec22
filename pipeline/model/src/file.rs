//! Writes a file whole or not at all. Half a price list must never be found under the file's name.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{self, Path, PathBuf};

use tempfile::TempPath;

/// How the name of a draft ends. Only a process that was killed leaves one behind.
pub const DRAFT_SUFFIX: &str = ".partial";
const BUFFER: usize = 1 << 18;

/// A file that takes its name only when it is kept. Dropping it changes nothing.
pub struct Draft {
    out: BufWriter<File>,
    /// None for a pipe or a device, which must not be replaced.
    names: Option<(TempPath, PathBuf)>,
}

pub fn write<T>(path: &Path, fill: impl FnOnce(&mut Draft) -> io::Result<T>) -> io::Result<T> {
    let mut draft = Draft::create(path)?;
    let result = fill(&mut draft)?;
    draft.keep().map(|()| result)
}

/// Makes the names in a folder survive a loss of power. Some systems cannot, and need not, do that.
pub fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

impl Draft {
    /// Makes the folder if need be. Where there is a file already, its permissions and any link to it stay.
    pub fn create(path: &Path) -> io::Result<Self> {
        Self::new(path, false)
    }

    /// For secrets: from its first byte, only its owner can read it.
    pub fn create_private(path: &Path) -> io::Result<Self> {
        Self::new(path, true)
    }

    fn new(path: &Path, is_private: bool) -> io::Result<Self> {
        let old = path.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Self { out: BufWriter::with_capacity(BUFFER, File::create(path)?), names: None });
        }
        let target = if old.is_some() { fs::canonicalize(path) } else { path::absolute(path) }?;
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        builder.suffix(DRAFT_SUFFIX);
        // A temporary file is for its owner alone, unless it is made as any other file is.
        let draft = match is_private {
            true => builder.tempfile_in(folder)?,
            false => builder.make_in(folder, |it| File::create_new(it))?,
        };
        let (file, name) = draft.into_parts();
        if let Some(old) = old.filter(|_| !is_private) {
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { out: BufWriter::with_capacity(BUFFER, file), names: Some((name, target)) })
    }

    /// Where the draft can be read once it is synced. A pipe or a device has none.
    pub fn path(&self) -> Option<&Path> {
        self.names.as_ref().map(|(draft, _)| draft.as_ref())
    }

    /// Puts on the disk what has been written, so that a lack of space shows before anything else is changed.
    pub fn sync(&mut self) -> io::Result<()> {
        self.out.flush()?;
        self.names.as_ref().map_or(Ok(()), |_| self.out.get_ref().sync_all())
    }

    pub fn keep(mut self) -> io::Result<()> {
        self.sync()?;
        let Some((name, target)) = self.names else { return Ok(()) };
        name.persist(&target)?;
        target.parent().into_iter().for_each(sync_folder);
        Ok(())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Seek for Draft {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.out.seek(position)
    }
}
