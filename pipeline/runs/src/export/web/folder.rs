//! The export's folder. All that the page loads is in a folder named for its content, so the site changes in the one
//! step that replaces index.html, and no cache can put an old price on a new page. Other files are left alone.

use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use galley_model::file::{self, Draft};
use galley_model::{Diagnostic, Fingerprinter, Place};

use crate::disk::remove_folder;

pub const LISTINGS: &str = "listings.jsonl";
const MANIFEST: &str = "edition.json";
const PAGE: &str = "index.html";
const ASSETS: &str = "site-";
const UNFINISHED: &str = "site.partial";
/// What tells Galley's page from anyone else's.
const SIGNATURE: &str = "<meta name=\"generator\" content=\"Galley\">";

pub struct Folder {
    path: PathBuf,
    assets: Fingerprinter,
    /// Two exports take turns, where the system can lock a folder.
    _lock: Option<File>,
}

/// Refuses to replace a page that is not Galley's.
pub fn check(project: &Path, folder: &Path) -> Result<(), Diagnostic> {
    let page = folder.join(PAGE);
    match fs::read(project.join(&page)) {
        Ok(bytes) if !String::from_utf8_lossy(&bytes).contains(SIGNATURE) => {
            let problem =
                crate::export::unexportable("this page is not of an earlier export", "name another folder");
            Err(problem.at(Place::file(page.display().to_string())))
        }
        _ => Ok(()),
    }
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        fs::create_dir_all(path)?;
        let lock = File::open(path).ok().filter(|folder| folder.lock().is_ok());
        remove_folder(&path.join(UNFINISHED))?;
        Ok(Self { path: path.to_owned(), assets: Fingerprinter::default(), _lock: lock })
    }

    pub fn draft(&self, name: &str) -> io::Result<Draft> {
        Draft::create(&self.path.join(name))
    }

    /// Adds a file that the page loads.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        (name.as_bytes(), bytes).hash(&mut self.assets);
        let path = self.path.join(UNFINISHED).join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, bytes)
    }

    /// The name of the folder of all that has been added.
    pub fn assets(&self) -> String {
        format!("{ASSETS}{:016x}", self.assets.fingerprint().0 as u64)
    }

    pub fn publish(self, mut listings: Draft, manifest: &str, page: &str) -> io::Result<()> {
        let assets = self.assets();
        listings.sync()?;
        // One of this name has the same content, unless someone has been at it.
        remove_folder(&self.path.join(&assets))?;
        fs::rename(self.path.join(UNFINISHED), self.path.join(&assets))?;
        listings.keep()?;
        for (name, text) in [(MANIFEST, manifest), (PAGE, page)] {
            file::write(&self.path.join(name), |out| out.write_all(text.as_bytes()))?;
        }
        for entry in fs::read_dir(&self.path)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let digest =
                name.strip_prefix(ASSETS).filter(|it| it.len() == 16 && u64::from_str_radix(it, 16).is_ok());
            if digest.is_some() && name != assets {
                remove_folder(&self.path.join(name))?;
            }
        }
        Ok(())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // The next export clears what cannot be removed now.
        let _ = remove_folder(&self.path.join(UNFINISHED));
    }
}
