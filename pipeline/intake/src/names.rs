//! The names that uploaded files may have, and what a name says about its file.

use std::path::Path;

use galley_init::PICTURE_ENDINGS;
use galley_model::file::{is_reserved_name, is_system_file};
use galley_model::{Diagnostic, Place, quoted};

use crate::Result;

/// The endings of the files that a load or a source reads. None of them is SQL, a stylesheet or settings.
const DATA_ENDINGS: [&str; 13] =
    ["csv", "tsv", "txt", "tab", "dat", "xlsx", "xlsm", "ods", "json", "jsonl", "xml", "zip", "gz"];
const STEP_BYTES: usize = 200;
const PATH_BYTES: usize = 600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Data,
    Picture,
}

impl FileKind {
    pub fn of(name: &str) -> Option<Self> {
        let ending = ending(name);
        if is_datanorm(name) || DATA_ENDINGS.contains(&ending.as_str()) {
            Some(Self::Data)
        } else {
            PICTURE_ENDINGS.contains(&ending.as_str()).then_some(Self::Picture)
        }
    }
}

/// Whether the file is named as those of a DATANORM delivery are, most of which are numbered.
pub fn is_datanorm(name: &str) -> bool {
    let ending = ending(name);
    matches!(ending.as_str(), "wrg" | "rab")
        || (ending.len() == 3 && ending.bytes().all(|it| it.is_ascii_digit()))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Returns the path without its ending.
pub fn stem(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')).map_or(path, |(stem, _)| stem)
}

/// Returns the ending in lower case, without its dot.
pub fn ending(path: &str) -> String {
    path[stem(path).len()..].trim_start_matches('.').to_lowercase()
}

/// Whether the file is one that people do not see in its folder, or the lock file of a spreadsheet program.
pub fn is_hidden(path: &str) -> bool {
    let is_hidden = |step: &str| step.starts_with(['.', '~']) && !matches!(step, "." | "..");
    is_system_file(path) || path.split('/').any(is_hidden)
}

/// Checks that a path with forward slashes stays within the folder that it is joined to, and is valid on every system.
pub fn check(path: &str) -> Result<()> {
    let steps = || path.split('/');
    let fault = if steps().any(|step| matches!(step, "" | "." | "..")) {
        "it is not a path within a folder"
    } else if path.contains(|c: char| c.is_control() || "\\:*?\"<>|".contains(c)) {
        "it has a control character or one of \\ : * ? \" < > |"
    } else if steps().any(is_reserved_name) {
        "Windows reserves it"
    } else if path.len() > PATH_BYTES || steps().any(|step| step.len() > STEP_BYTES) {
        "it is too long"
    } else {
        return Ok(());
    };
    let message = format!("a file cannot be called {}: {fault}", quoted(path));
    Err(Diagnostic::error("invalid-file-name", message, "rename the file, and upload it again"))
}

/// Checks that a path in the project names a plain file or nothing, and that no link is on the way to it.
pub fn check_place(project: &Path, path: &str) -> Result<()> {
    check(path)?;
    let mut ways = Path::new(path).ancestors().filter(|way| !way.as_os_str().is_empty());
    let link = ways.find(|way| project.join(way).is_symlink());
    let message = match link {
        Some(link) => format!("`{}` is a link, and uploads stay within the project", link.display()),
        None if project.join(path).metadata().is_ok_and(|it| !it.is_file()) => "it is not a file".to_owned(),
        None => return Ok(()),
    };
    let remedy = "ask whoever runs the server to put the file there";
    Err(Diagnostic::error("invalid-place", message, remedy).at(Place::file(path)))
}

/// Words diagnostics as if the files in a work folder were not in it. `folder` ends in a slash.
pub fn without_folder(mut problem: Diagnostic, folder: &str) -> Diagnostic {
    let strip = |text: &str| text.replace(folder, "");
    problem.place.file = problem.place.file.as_deref().map(strip);
    problem.message = strip(&problem.message);
    problem.remedy = strip(&problem.remedy);
    problem
}
