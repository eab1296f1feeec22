//! Writes a new project into a folder, in which it replaces nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostic, Place};

use crate::Content;

const IGNORE: (&str, &[u8]) =
    (".gitignore", b"/out/\n/runs/\n/.galley/\n/galley.db*\n/galley.accounts.json\n");

/// The files of the examples: for each, the example's name, the file's path and its bytes.
pub type ExampleFiles = &'static [(&'static str, &'static str, &'static [u8])];

/// Returns the files of one example, each after its path in the project.
pub fn example(examples: ExampleFiles, name: &str) -> Vec<(String, Content)> {
    let own = examples.iter().filter(|file| file.0 == name);
    own.map(|(_, path, bytes)| ((*path).to_owned(), Content::Bytes(bytes.to_vec()))).collect()
}

/// Writes the files, and returns their paths. If one is in the way or cannot be written, none is left.
pub fn write_project(folder: &Path, own: Vec<(String, Content)>) -> Result<Vec<String>, Diagnostic> {
    let is_there = |name: &str| folder.join(name).symlink_metadata().is_ok();
    // A repository's own README and ignore list are no reason to refuse, and nor is a picture that is in its place.
    let is_needed = |(name, content): &(String, Content)| {
        !(is_there(name)
            && (matches!(name.as_str(), "README.md" | ".gitignore") || content.is(&folder.join(name))))
    };
    let ignore = (IGNORE.0.to_owned(), Content::Bytes(IGNORE.1.to_vec()));
    let files = Vec::from_iter(own.into_iter().chain([ignore]).filter(is_needed));
    if let Some((name, _)) = files.iter().find(|(name, _)| is_there(name)) {
        let problem = Diagnostic::error(
            "file-exists",
            "the new project would overwrite it",
            "name a new or empty folder",
        );
        return Err(problem.at(Place::file(folder.join(name).display().to_string())));
    }
    // The settings come last, so that nothing takes half a project for a whole one.
    let mut ordered = Vec::from_iter(&files);
    ordered.sort_by_key(|(name, _)| name == FILE_NAME);
    for (done, (name, content)) in ordered.iter().enumerate() {
        let path = folder.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| content.write(&path));
        if let Err(error) = written {
            ordered[..=done].iter().for_each(|(name, _)| remove(folder, name));
            return Err(Diagnostic::io("write", path.display(), &error));
        }
    }
    Ok(files.into_iter().map(|(name, _)| name).collect())
}

/// Removes a file, and the folders that this leaves empty. The failure that led here is the one to report.
fn remove(folder: &Path, name: &str) {
    let _ = fs::remove_file(folder.join(name));
    for parent in Path::new(name).ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty()) {
        let _ = fs::remove_dir(folder.join(parent));
    }
}

impl Content {
    fn write(&self, path: &Path) -> io::Result<()> {
        let mut file = File::create(path)?;
        match self {
            Self::Bytes(bytes) => file.write_all(bytes),
            // `fs::copy` would keep a read-only file so, and the user could not replace it.
            Self::CopyOf(original) => io::copy(&mut File::open(original)?, &mut file).map(drop),
        }
    }

    /// Whether this is a copy of the very file at `path`.
    fn is(&self, path: &Path) -> bool {
        let Self::CopyOf(original) = self else { return false };
        matches!((original.canonicalize(), path.canonicalize()), (Ok(a), Ok(b)) if a == b)
    }
}
