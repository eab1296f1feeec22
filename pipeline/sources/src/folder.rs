//! The files of data/.

use std::fs::{File, Metadata};
use std::hash::Hasher;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use galley_model::limits::FILE_BYTES;
use galley_model::{Diagnostic, Diagnostics, Fingerprint, Fingerprinter, Place, closest, xml};

use crate::table::Table;
use crate::{Result, limits};

const FOLDER: &str = "data";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Delimited,
    Workbook,
}

pub struct DataFile {
    /// Its path in the project.
    pub name: String,
    pub path: PathBuf,
    pub table: Table,
    pub format: Format,
    metadata: Metadata,
    /// Changes whenever the file does. None where the file system cannot promise that.
    pub stamp: Option<String>,
}

/// The data files, by name. Those that cannot be loaded are reported.
pub fn list(project: &Path, problems: &mut Diagnostics) -> Result<Vec<DataFile>> {
    let unreadable = |error| Diagnostic::io("read", FOLDER, &error);
    let folder = project.join(FOLDER);
    let entries = match folder.read_dir() {
        // A link that leads nowhere is a share that is not mounted, not a wish to empty the store.
        Err(error) if error.kind() == ErrorKind::NotFound && !folder.is_symlink() => return Ok(Vec::new()),
        entries => entries.map_err(unreadable)?,
    };
    let mut files = Vec::new();
    for entry in entries {
        files.extend(problems.keep(DataFile::at(entry.map_err(unreadable)?.path())).flatten());
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

impl DataFile {
    /// None for what is no table: notes, folders, backups, and the lock files of spreadsheet programs.
    fn at(path: PathBuf) -> Result<Option<Self>> {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if file_name.starts_with(['.', '~']) || path.is_dir() {
            return Ok(None);
        }
        let name = format!("{FOLDER}/{}", xml::storable(&file_name));
        let table = Table::of_file(&name);
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = match extension.as_str() {
            "csv" | "tsv" => Format::Delimited,
            "xlsx" => Format::Workbook,
            "" | "txt" | "tab" | "xls" | "xlsm" | "xlsb" | "ods" | "numbers" | "json" | "xml" | "gz"
            | "zip"
                if table.is_some() =>
            {
                let message = "the file is named after a table, but is not .csv, .tsv or .xlsx";
                let remedy = "save it in one of those formats, and move this file out of data/";
                return Err(Diagnostic::error("unknown-file", message, remedy).at(Place::file(name)));
            }
            _ => return Ok(None),
        };
        let table = table.ok_or_else(|| unknown_table(&file_name, &extension).at(Place::file(&name)))?;
        let metadata = path.metadata().map_err(|error| Diagnostic::io("read", &name, &error))?;
        if !metadata.is_file() {
            return Err(Diagnostic::io("read", &name, &io::Error::other("it is not a regular file")));
        }
        if metadata.len() > FILE_BYTES {
            let message = format!("the file has over {} GiB", FILE_BYTES >> 30);
            return Err(limits::exceeded(message, "split it into several files").at(Place::file(name)));
        }
        Ok(Some(Self { name, path, table, format, stamp: stamp(&metadata), metadata }))
    }

    pub fn size(&self) -> u64 {
        self.metadata.len()
    }

    pub fn open(&self) -> Result<File> {
        File::open(&self.path).map_err(|error| self.unreadable(&error))
    }

    pub fn unreadable(&self, error: &io::Error) -> Diagnostic {
        Diagnostic::io("read", &self.name, error)
    }

    pub fn fingerprint(&self) -> Result<Fingerprint> {
        let (mut file, mut buffer, mut content) =
            (self.open()?, vec![0; 128 << 10], Fingerprinter::default());
        loop {
            match file.read(&mut buffer).map_err(|error| self.unreadable(&error))? {
                0 => return Ok(content.fingerprint()),
                length => content.write(&buffer[..length]),
            }
        }
    }

    /// An export that is still being written would load as half a table.
    pub fn check_unchanged(&self) -> Result<()> {
        let now = self.path.metadata().map_err(|error| self.unreadable(&error))?;
        if (now.len(), now.modified().ok()) == (self.size(), self.metadata.modified().ok()) {
            return Ok(());
        }
        let remedy = "wait until it has been saved, then load again";
        Err(Diagnostic::error("file-changed", "the file changed while it was being loaded", remedy)
            .at(Place::file(&self.name)))
    }
}

fn unknown_table(file_name: &str, extension: &str) -> Diagnostic {
    let names = || Table::ALL.iter().map(|table| table.name());
    let first_word = file_name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let remedy = match closest(first_word, names()) {
        Some(table) => format!("name it `{table}.{extension}` or `{table}.ANYTHING.{extension}`"),
        None => format!("start its name with one of `{}.`", names().collect::<Vec<_>>().join(".`, `")),
    };
    Diagnostic::error(
        "unknown-file",
        "the file is named after no table",
        remedy + ", or move it out of data/",
    )
}

/// The inode's change time cannot be set back, as the modification time can.
#[cfg(unix)]
fn stamp(metadata: &Metadata) -> Option<String> {
    use std::os::unix::fs::MetadataExt;
    use std::time::{Duration, UNIX_EPOCH};

    let changed = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    // A second write within one tick of the file system's clock would leave the times as they are.
    let tick = Duration::from_millis(if changed.subsec_millis().is_multiple_of(10) { 2100 } else { 100 });
    let is_settled = UNIX_EPOCH.elapsed().ok()?.checked_sub(changed)? > tick;
    is_settled.then(|| format!("{} {} {} {changed:?}", metadata.ino(), metadata.len(), metadata.mtime()))
}

#[cfg(not(unix))]
fn stamp(_: &Metadata) -> Option<String> {
    None
}
