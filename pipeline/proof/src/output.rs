//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

pub fn write(path: &Path, fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> io::Result<()> {
    let write_to = |path: &Path| {
        let mut out = BufWriter::with_capacity(1 << 18, File::create(path)?);
        fill(&mut out)?;
        out.flush()
    };
    // A pipe or a device must not be replaced.
    if path.metadata().is_ok_and(|file| !file.is_file()) {
        return write_to(path);
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let partial = path.with_added_extension("partial");
    write_to(&partial)
        .and_then(|()| fs::rename(&partial, path))
        .inspect_err(|_| drop(fs::remove_file(&partial)))
}
