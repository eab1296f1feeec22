//! Uploads on their way in.
//!
//! The sender first announces every file with its size, so that a bad name or too large a file is refused before a
//! byte is sent. Each file then comes in parts, which go straight to the disk. A part says where it belongs, so sending
//! it twice does no harm.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use galley_model::file::{name_key, remove_folder};
use galley_model::{Diagnostic, Diagnostics, Place, Severity, limits, lock};
use galley_picture::Unusable;
use galley_project::disk::portable_name;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::history::UploadRecord;
use crate::names::{self, FileKind};
use crate::step::Step;

/// The largest part of a file that one request carries.
pub const PART_BYTES: usize = 4 << 20;
const DATA_BYTES: u64 = 1 << 30;
const PICTURE_BYTES: u64 = 50 << 20;
const UPLOAD_BYTES: u64 = 8 << 30;
const MOST_FILES: usize = 20_000;
const MOST_DATA_FILES: usize = 200;
/// When a person begins one more, their oldest is discarded.
const UPLOADS_OF_A_PERSON: usize = 4;
/// How long an upload is kept after it was last used.
const LIFETIME: Duration = Duration::from_secs(2 * 60 * 60);

const FOLDER: &str = ".galley/uploads";
/// An empty file in an upload's folder, whose time says when the upload was last used.
const USED: &str = "used";

/// A file that is about to be sent.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Announced {
    /// The file's name, or its path within the folder that is uploaded, with forward slashes.
    name: String,
    bytes: u64,
}

/// The uploads of one server, oldest first.
#[derive(Default)]
pub struct Uploads(Mutex<Vec<Entry>>);

struct Entry {
    id: String,
    owner: String,
    upload: Arc<Mutex<Upload>>,
}

pub struct Upload {
    pub id: String,
    project: PathBuf,
    /// The files that are taken, by the names under which they were announced.
    files: BTreeMap<String, Incoming>,
    /// A warning for each file that is not taken.
    pub left_out: Diagnostics,
    /// Changes that need no uploaded file: removals, and files that are put back.
    pub(crate) given: Vec<Step>,
    /// The earlier upload that this one takes back.
    pub(crate) takes_back: Option<String>,
    /// What the confirmation did, which is the answer to any repeat of it.
    pub(crate) outcome: Option<UploadRecord>,
}

struct Incoming {
    kind: FileKind,
    bytes: u64,
    /// How many bytes have come, or None before the first part.
    received: Option<u64>,
}

impl Uploads {
    /// Begins an upload of `files`, which is also to remove the project's files `removals`.
    pub fn begin(
        &self,
        project: &Path,
        owner: &str,
        files: Vec<Announced>,
        removals: Vec<String>,
    ) -> Result<Arc<Mutex<Upload>>, Diagnostics> {
        let (files, left_out) = accept(files)?;
        let id = create_folder(project).map_err(|error| Diagnostic::io("write", FOLDER, &error))?;
        let upload = Arc::new(Mutex::new(Upload {
            id: id.clone(),
            project: project.to_owned(),
            files,
            left_out,
            given: removals.into_iter().map(Step::removal).collect(),
            takes_back: None,
            outcome: None,
        }));
        let mut all = lock(&self.0);
        all.push(Entry { id, owner: owner.to_owned(), upload: upload.clone() });
        let oldest = all.iter().rev().filter(|it| it.owner == owner).nth(UPLOADS_OF_A_PERSON);
        let oldest = oldest.map(|it| it.id.clone());
        drop(all);
        oldest.into_iter().for_each(|id| self.discard(project, owner, &id));
        Ok(upload)
    }

    /// Finds an upload of this person's, and notes that it is in use.
    pub fn find(&self, project: &Path, owner: &str, id: &str) -> Result<Arc<Mutex<Upload>>> {
        let all = lock(&self.0);
        let entry = all.iter().find(|it| it.id == id && it.owner == owner);
        let entry = entry.filter(|_| touch(&project.join(FOLDER).join(id)).is_ok());
        entry.map(|it| it.upload.clone()).ok_or_else(|| {
            let message = "the server does not have this upload, or no longer has it";
            Diagnostic::error("unknown-upload", message, "upload the files again")
        })
    }

    /// Forgets an upload and deletes its files, once any request that is using it has ended.
    pub fn discard(&self, project: &Path, owner: &str, id: &str) {
        let found = Vec::from_iter(lock(&self.0).extract_if(.., |it| it.id == id && it.owner == owner));
        for entry in found {
            let _turn = lock(&entry.upload);
            // What cannot be deleted now is swept later.
            let _ = remove_folder(&project.join(FOLDER).join(&entry.id));
        }
    }

    /// Deletes the uploads that have been abandoned, including those of servers that have stopped.
    pub fn sweep(&self, project: &Path) {
        for entry in fs::read_dir(project.join(FOLDER)).into_iter().flatten().flatten() {
            let used = entry.path().join(USED).metadata().or_else(|_| entry.metadata());
            let idle = used.and_then(|it| it.modified()).ok().and_then(|time| time.elapsed().ok());
            if idle.is_some_and(|idle| idle > LIFETIME) {
                // The next sweep tries again.
                let _ = remove_folder(&entry.path());
            }
        }
        lock(&self.0).retain(|it| project.join(FOLDER).join(&it.id).exists());
    }
}

/// Makes an upload's folder, and returns its name, which is the upload's id.
fn create_folder(project: &Path) -> io::Result<String> {
    fs::create_dir_all(project.join(FOLDER))?;
    let time = chrono::Utc::now().format("%Y%m%d-%H%M%S-").to_string();
    let folder = tempfile::Builder::new().prefix(&time).tempdir_in(project.join(FOLDER))?.keep();
    touch(&folder)?;
    Ok(folder.file_name().unwrap_or_default().to_string_lossy().into_owned())
}

fn touch(folder: &Path) -> io::Result<()> {
    File::create(folder.join(USED))?.set_modified(std::time::SystemTime::now())
}

/// Decides which files are taken. A data file with a fault stops the upload, since the others may be incomplete
/// without it. A picture or a file of another kind is only left out.
fn accept(announced: Vec<Announced>) -> Result<(BTreeMap<String, Incoming>, Diagnostics), Diagnostics> {
    let (mut files, mut left_out, mut keys) = (BTreeMap::new(), Diagnostics::default(), HashSet::new());
    let is_empty = announced.is_empty();
    for Announced { name, bytes } in announced.into_iter().filter(|it| !names::is_hidden(&it.name)) {
        let Some(kind) = FileKind::of(&name) else {
            left_out.push(other_kind().at(Place::file(name)));
            continue;
        };
        let is_unique = keys.insert(name_key(&staged_name(&name, kind)));
        match names::check(&name).and_then(|()| if is_unique { Ok(()) } else { Err(twice(&name)) }) {
            Ok(()) => drop(files.insert(name, Incoming { kind, bytes, received: None })),
            Err(problem) if kind == FileKind::Picture => left_out.push(problem),
            Err(problem) => return Err(problem.into()),
        }
    }
    if files.is_empty() && !is_empty {
        return Err(if left_out.is_empty() { other_kind().into() } else { left_out.abridged() });
    }
    check_limits(&files)?;
    Ok((files, left_out.into_iter().map(|it| it.with_severity(Severity::Warning)).collect()))
}

fn other_kind() -> Diagnostic {
    let remedy = "save a table as .csv or .xlsx, and a picture as .jpg or .png";
    Diagnostic::error(
        "file-left-out",
        "the file is not taken, since it is neither data nor a picture",
        remedy,
    )
}

fn twice(name: &str) -> Diagnostic {
    Diagnostic::error("invalid-file-name", "two of the files have this name", "rename one, or leave it out")
        .at(Place::file(name))
}

fn check_limits(files: &BTreeMap<String, Incoming>) -> Result<()> {
    for (name, file) in files {
        let (most, remedy) = match file.kind {
            FileKind::Data => (DATA_BYTES, "split it, or have it copied into the project on the server"),
            FileKind::Picture => (PICTURE_BYTES, "save it with fewer pixels, or as JPEG"),
        };
        if file.bytes > most {
            let message = format!("the file has over {} MiB", most >> 20);
            return Err(limits::exceeded(message, remedy).at(Place::file(name)));
        }
    }
    let message = if files.len() > MOST_FILES {
        format!("the upload has over {MOST_FILES} files")
    } else if files.values().filter(|it| it.kind == FileKind::Data).count() > MOST_DATA_FILES {
        format!("the upload has over {MOST_DATA_FILES} data files")
    } else if files.values().map(|it| it.bytes).sum::<u64>() > UPLOAD_BYTES {
        format!("the upload has over {} GiB", UPLOAD_BYTES >> 30)
    } else {
        return Ok(());
    };
    Err(limits::exceeded(message, "upload a part of the files at a time"))
}

/// The path of a file in its upload's folder. Data files are put side by side, and pictures keep their folders.
fn staged_name(name: &str, kind: FileKind) -> String {
    match kind {
        FileKind::Data => format!("export/{}", names::file_name(name)),
        FileKind::Picture => format!("pictures/{name}"),
    }
}

impl Upload {
    /// The names of the files that are to be sent.
    pub fn wanted(&self) -> Vec<String> {
        self.files.keys().cloned().collect()
    }

    pub fn is_confirmed(&self) -> bool {
        self.outcome.is_some()
    }

    /// Stores a part of a file. A picture is checked once it is whole, and is left out if it cannot print.
    pub fn receive(&mut self, name: &str, offset: u64, part: &[u8]) -> Result<()> {
        let folder = self.folder();
        let refuse = |message: &str| {
            let remedy = "send each file that the upload wants, from its start to its end";
            Diagnostic::error("upload-incomplete", message, remedy).at(Place::file(name))
        };
        let file = self.files.get_mut(name).ok_or_else(|| refuse("the upload does not want this file"))?;
        let (end, received) = (offset.saturating_add(part.len() as u64), file.received);
        if offset > received.unwrap_or(0) || end > file.bytes {
            return Err(refuse("the part leaves a gap, or goes past the size that was announced"));
        }
        // What has come is never changed, so that a preview stays true.
        if received.is_some_and(|received| end <= received) {
            return Ok(());
        }
        let path = folder.join(staged_name(name, file.kind));
        write_part(&path, offset, part).map_err(|error| Diagnostic::io("write", name, &error))?;
        if end == file.bytes && file.kind == FileKind::Picture {
            let checked = check_picture(&path).map_err(|error| Diagnostic::io("read", name, &error))?;
            self.left_out.extend(checked.map(|problem| problem.at(Place::file(name))));
        }
        file.received = Some(end);
        Ok(())
    }

    pub(crate) fn check_whole(&self) -> Result<()> {
        let lacking = self.files.iter().find(|(_, file)| file.received != Some(file.bytes));
        lacking.map_or(Ok(()), |(name, _)| {
            Err(Diagnostic::error("upload-incomplete", "the file has not arrived whole", "upload it again")
                .at(Place::file(name)))
        })
    }

    /// The upload's folder, as a path in the project.
    pub(crate) fn folder_name(&self) -> String {
        format!("{FOLDER}/{}", self.id)
    }

    pub(crate) fn folder(&self) -> PathBuf {
        self.project.join(self.folder_name())
    }

    /// The folder that has the files of one kind, if there are any.
    pub(crate) fn folder_of(&self, kind: FileKind) -> Option<PathBuf> {
        Some(self.folder().join(staged_name("", kind))).filter(|folder| folder.exists())
    }

    /// Lists the files of one kind that can be used, each by its name with its path on the disk.
    pub(crate) fn files_of(&self, kind: FileKind) -> Vec<(&str, PathBuf)> {
        let files = self.files.iter().filter(|(_, file)| file.kind == kind);
        let files = files.map(|(name, _)| (name.as_str(), self.folder().join(staged_name(name, kind))));
        files.filter(|(_, path)| path.exists()).collect()
    }

    /// The name that a picture in this upload's folder was sent under.
    pub(crate) fn picture_name(&self, path: &Path) -> String {
        let folder = self.folder().join(staged_name("", FileKind::Picture));
        portable_name(path.strip_prefix(folder).unwrap_or(path))
    }

    /// Deletes the files, once the project has them.
    pub(crate) fn clear(&self) {
        for entry in fs::read_dir(self.folder()).into_iter().flatten().flatten() {
            if entry.path().is_dir() {
                // What cannot be deleted now is swept later.
                let _ = remove_folder(&entry.path());
            }
        }
    }
}

fn write_part(path: &Path, offset: u64, part: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(part)
}

/// Deletes a picture that cannot print, and returns the warning that says so.
fn check_picture(path: &Path) -> io::Result<Option<Diagnostic>> {
    let bytes = fs::read(path)?;
    let checked = galley_picture::read_headers(&bytes).and_then(|_| galley_picture::check(&bytes));
    let Err(Unusable { reason, remedy }) = checked else { return Ok(None) };
    fs::remove_file(path)?;
    let message = format!("the picture is left out, since it cannot be printed: {reason}");
    Ok(Some(Diagnostic::warning("file-left-out", message, remedy)))
}
