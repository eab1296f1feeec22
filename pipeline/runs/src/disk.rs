//! What staging and the history both do with files.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

/// Makes the folder if need be. Some file systems have no links, and none reaches from one disk to another.
pub fn link_or_copy(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::hard_link(from, to).or_else(|_| {
        // Copying onto a link would write through it.
        let (mut source, mut copy) = (File::open(from)?, File::create_new(to)?);
        io::copy(&mut source, &mut copy)?;
        // The cache knows a file by its size and time.
        copy.set_modified(source.metadata()?.modified()?).and_then(|()| copy.sync_all())
    })
}

pub fn remove_folder(folder: &Path) -> io::Result<()> {
    unless_absent(fs::remove_dir_all(folder))
}

pub fn unless_absent(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
