//! Finds the files of the pictures that an export names, in the folder of `--images`.
//!
//! Each is copied to the place under images/ where a build looks for what the export says, so the feeds need to know
//! nothing of it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Component, Path, PathBuf};

use galley_model::file::name_key;
use galley_model::{Diagnostic, PictureAddress};
use walkdir::WalkDir;

pub const PICTURE_ENDINGS: [&str; 9] = ["jpg", "jpeg", "png", "webp", "tif", "tiff", "gif", "svg", "pdf"];

#[derive(Default)]
pub struct Pictures {
    /// The files that were found, by their paths in the project.
    pub copies: BTreeMap<String, PathBuf>,
    /// The names for which no file was found, or several.
    pub missing: Vec<String>,
    /// How many are given by an address, and have still to be downloaded.
    pub to_fetch: usize,
}

/// The pictures of a folder, by their names without the ending. Each has the key of its path from that folder.
pub struct PictureFolder(HashMap<String, Vec<(String, PathBuf)>>);

/// How well a file fits a name: the steps that their paths share at the end, whether their endings are the same too,
/// and whether their whole paths are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Closeness(usize, bool, bool);

impl Pictures {
    pub fn find(names: &[String], folder: Option<&Path>) -> Result<Self, Diagnostic> {
        let (folder, mut pictures) = (folder.map(PictureFolder::list).transpose()?, Self::default());
        for name in names {
            match folder.as_ref().and_then(|folder| folder.find(name)).zip(picture_file(name)) {
                Some(((file, _), target)) => {
                    drop(pictures.copies.insert(format!("images/{target}"), file.to_owned()))
                }
                None if PictureAddress::parse(name).is_some() => pictures.to_fetch += 1,
                None => pictures.missing.push(name.clone()),
            }
        }
        Ok(pictures)
    }
}

/// Gives the path under images/ at which a build looks for a name or an address, unless that would be outside.
pub fn picture_file(name: &str) -> Option<String> {
    let is_inside = Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
    PictureAddress::parse(name).map(|it| it.fetched_file()).or(is_inside.then(|| name.to_owned()))
}

impl PictureFolder {
    pub fn list(folder: &Path) -> Result<Self, Diagnostic> {
        let unreadable = |error: std::io::Error| Diagnostic::io("read", folder.display(), &error);
        folder.read_dir().map_err(unreadable)?;
        let mut files = HashMap::<_, Vec<_>>::new();
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let path = entry.map_err(|error| unreadable(error.into()))?.into_path();
            let key = name_key(&path.strip_prefix(folder).unwrap_or(&path).to_string_lossy());
            if stem(&key) != key && path.is_file() {
                files.entry(file_name(stem(&key)).to_owned()).or_default().push((key, path));
            }
        }
        Ok(Self(files))
    }

    /// Finds the one file whose path has the longest end in common with a name. A file with another ending, as in
    /// `a.png` for `a.jpg` or `a`, is taken only if none has the same.
    pub fn find(&self, name: &str) -> Option<(&Path, Closeness)> {
        let is_address = PictureAddress::parse(name).is_some();
        let key = name_key(if is_address { name.split(['?', '#']).next().unwrap_or(name) } else { name });
        let closeness = |other: &str| {
            let steps =
                stem(&key).rsplit('/').zip(stem(other).rsplit('/')).take_while(|(a, b)| a == b).count();
            Closeness(steps, file_name(&key) == file_name(other), stem(&key) == stem(other))
        };
        let files = self.0.get(file_name(stem(&key)))?;
        let best = files.iter().map(|(other, _)| closeness(other)).max()?;
        let mut closest = files.iter().filter(|(other, _)| closeness(other) == best);
        closest.next().filter(|_| closest.next().is_none()).map(|(_, path)| (path.as_path(), best))
    }
}

fn file_name(key: &str) -> &str {
    key.rsplit('/').next().unwrap_or(key)
}

/// Removes the ending of a picture's file.
fn stem(key: &str) -> &str {
    key.rsplit_once('.').filter(|(_, ending)| PICTURE_ENDINGS.contains(ending)).map_or(key, |(stem, _)| stem)
}
