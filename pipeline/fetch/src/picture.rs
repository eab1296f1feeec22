//! Fetches one picture, and stores it under images/.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use galley_model::{Diagnostic, ItemId, PictureAddress, Place, file};
use galley_project::Checksum;
use galley_scrape::{Download, Downloader, Version};

use crate::record::{Entry, Record};

pub struct Picture<'a> {
    pub address: PictureAddress,
    /// An item that names the picture.
    pub item: ItemId,
    /// The path under images/.
    file: String,
    path: PathBuf,
    entry: Option<&'a Entry>,
    pub is_there: bool,
}

pub enum Outcome {
    New,
    Changed,
    Unchanged,
    /// The file is not the one that Galley wrote, so it stays.
    Own,
    Failed(Diagnostic),
}

impl<'a> Picture<'a> {
    pub fn new(project: &Path, record: &'a Record, address: PictureAddress, item: ItemId) -> Self {
        let file = address.fetched_file();
        let path = project.join("images").join(&file);
        Self { entry: record.get(&file), is_there: path.exists(), address, item, file, path }
    }

    pub fn last_tried(&self) -> Option<u64> {
        self.entry.map(|entry| entry.tried)
    }

    /// An error is a failure of this machine, such as a full disk, after which no other picture is tried.
    pub fn fetch(&self, downloader: &mut Downloader, record: &Record) -> Result<Outcome, Diagnostic> {
        let written = self.entry.filter(|_| self.is_there);
        let mut entry = Entry {
            file: self.file.clone(),
            checksum: written.and_then(|it| it.checksum.clone()),
            version: written.map(|it| it.version.clone()).unwrap_or_default(),
            tried: UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(),
        };
        let outcome = if self.is_there && Some(self.checksum()?) != entry.checksum {
            Outcome::Own
        } else {
            match downloader.download(self.address.as_str(), &entry.version) {
                Ok(Download::Unchanged) => Outcome::Unchanged,
                Ok(Download::File(bytes, version)) => self.store(&bytes, version, &mut entry)?,
                Err(problem) => Outcome::Failed(problem),
            }
        };
        record.add(&entry).map(|()| outcome)
    }

    fn checksum(&self) -> Result<Checksum, Diagnostic> {
        Checksum::of_file(&self.path).map_err(|error| Diagnostic::io("read", self.shown(), &error))
    }

    /// Writes the file if it is a picture that can print, and differs from the one that is there.
    fn store(&self, bytes: &[u8], version: Version, entry: &mut Entry) -> Result<Outcome, Diagnostic> {
        let checksum = Some(Checksum::of_bytes(bytes));
        if checksum == entry.checksum {
            entry.version = version;
            return Ok(Outcome::Unchanged);
        }
        if let Err(unusable) = galley_picture::read_headers(bytes).and_then(|_| galley_picture::check(bytes))
        {
            let message = format!("the file is no picture that can be printed: {}", unusable.reason);
            let remedy = "open the address in a browser, and give that of the picture itself";
            let problem = Diagnostic::error("invalid-image", message, remedy);
            return Ok(Outcome::Failed(problem.at(Place::file(self.address.as_str()))));
        }
        file::write_bytes(&self.path, bytes)
            .map_err(|error| Diagnostic::io("write", self.shown(), &error))?;
        (entry.checksum, entry.version) = (checksum, version);
        Ok(if self.is_there { Outcome::Changed } else { Outcome::New })
    }

    fn shown(&self) -> String {
        format!("images/{}", self.file)
    }
}
