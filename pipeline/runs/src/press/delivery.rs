//! Puts the press files into their folder, so that an old black file is never found beside a new common one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use galley_model::settings::is_file_name;
use galley_model::{Diagnostic, EditionName, file};
use serde::Deserialize;

use super::Ticket;
use crate::disk::{remove_folder, unless_absent};

const STAGING: &str = ".galley-press";
const LOCK: &str = ".galley-press.lock";

pub struct Delivery<'a> {
    folder: &'a Path,
    shown: &'a str,
    _lock: File,
}

impl<'a> Delivery<'a> {
    /// Waits for any other that writes to this folder, and clears up after one that was killed.
    pub fn start(folder: &'a Path, shown: &'a str) -> Result<Self, Diagnostic> {
        let start = || {
            fs::create_dir_all(folder)?;
            let lock = File::create(folder.join(LOCK))?;
            lock.lock()?;
            remove_folder(&folder.join(STAGING)).map(|()| Self { folder, shown, _lock: lock })
        };
        start().map_err(|error| Diagnostic::io("write", shown, &error))
    }

    /// Where files wait that are to go into `inner`.
    pub fn staging(&self, inner: &str) -> Result<PathBuf, Diagnostic> {
        let path = self.folder.join(STAGING).join(inner);
        fs::create_dir_all(&path).map(|()| path).map_err(|error| Diagnostic::io("write", self.shown, &error))
    }

    pub fn finish(self, tickets: &[Ticket]) -> Result<(), Diagnostic> {
        let staged = |ticket: &Ticket| self.folder.join(STAGING).join(ticket.folder());
        let finish = || {
            // All that needs space, then all that goes, then all that comes.
            for ticket in tickets {
                file::write(&staged(ticket).join(ticket.name()), |out| {
                    serde_json::to_writer_pretty(&mut *out, ticket)?;
                    out.write_all(b"\n")
                })?;
                fs::create_dir_all(self.folder.join(ticket.folder()))?;
            }
            tickets.iter().try_for_each(|ticket| clear(&self.folder.join(ticket.folder()), ticket))?;
            for ticket in tickets {
                let target = self.folder.join(ticket.folder());
                // The ticket comes last, and so says that its files are whole.
                for name in ticket.files().map(|it| it.file.clone()).chain([ticket.name()]) {
                    fs::rename(staged(ticket).join(&name), target.join(name))?;
                }
                file::sync_folder(&target);
            }
            Ok(())
        };
        finish().map_err(|error| Diagnostic::io("write", self.shown, &error))
    }
}

impl Drop for Delivery<'_> {
    fn drop(&mut self) {
        let _ = remove_folder(&self.folder.join(STAGING));
    }
}

/// Removes the files of this base and language, with those of editions that only the earlier ticket has.
fn clear(folder: &Path, ticket: &Ticket) -> io::Result<()> {
    #[derive(Default, Deserialize)]
    struct Earlier {
        editions: Vec<Named>,
    }
    #[derive(Deserialize)]
    struct Named {
        name: EditionName,
    }
    let earlier = fs::read(folder.join(ticket.name())).unwrap_or_default();
    let earlier: Earlier = serde_json::from_slice(&earlier).unwrap_or_default();
    let editions = earlier.editions.iter().map(|it| &it.name).filter(|name| is_file_name(name.as_str()));
    let files = editions.chain(ticket.editions.iter().map(|it| &it.name)).flat_map(Ticket::files_of);
    let mut names = [ticket.name(), ticket.common.file.clone()].into_iter().chain(files);
    names.try_for_each(|name| unless_absent(fs::remove_file(folder.join(name))))
}
