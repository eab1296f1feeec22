//! Finds a file whose name differs from the one in the data only as file systems and addresses make names differ.
//!
//! macOS splits accents from their letters, Windows and macOS ignore case, and an address writes a space as `%20`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

use crate::lock;

/// The names in a folder, by their keys.
type Listing = BTreeMap<String, Vec<String>>;

/// Finds files within a project. It lists a folder only if a name is not exact, and then only once.
pub struct FileFinder {
    project: PathBuf,
    /// The folders that have been listed, each by its name with a slash at the end.
    listings: Mutex<BTreeMap<String, Listing>>,
}

/// Gives the same text for all the spellings of a path that [`FileFinder`] takes for one another.
pub fn name_key(name: &str) -> String {
    composed(name).replace('\\', "/").to_lowercase()
}

fn composed(name: &str) -> String {
    percent_decode_str(name).decode_utf8().unwrap_or(name.into()).nfc().collect()
}

impl FileFinder {
    pub fn new(project: &Path) -> Self {
        Self { project: project.to_owned(), listings: Mutex::default() }
    }

    /// Gives the real name of the file, unless there is none or several are equally close. Both names are paths from
    /// the project, with forward slashes. The first step, such as `images`, has to be exact.
    pub fn find(&self, name: &str) -> Option<String> {
        let mut steps = name.split('/');
        let mut found = steps.next()?.to_owned();
        for step in steps {
            found.push('/');
            let is_exact = self.project.join(&found).join(step).exists();
            found += &if is_exact { step.to_owned() } else { self.closest(&found, step)? };
        }
        self.project.join(&found).is_file().then_some(found)
    }

    /// The folders that have been listed, each with a slash at the end. A new file in one may change what is found.
    pub fn listed(&self) -> Vec<String> {
        lock(&self.listings).keys().cloned().collect()
    }

    fn closest(&self, folder: &str, name: &str) -> Option<String> {
        let mut listings = lock(&self.listings);
        let listing = listings.entry(folder.into()).or_insert_with(|| list(&self.project.join(folder)));
        let mut similar = listing.get(&name_key(name))?.clone();
        if similar.len() > 1 {
            similar.retain(|other| composed(other) == composed(name));
        }
        similar.pop().filter(|_| similar.is_empty())
    }
}

fn list(folder: &Path) -> Listing {
    let mut listing = Listing::new();
    for name in
        fs::read_dir(folder).into_iter().flatten().flatten().flat_map(|it| it.file_name().into_string())
    {
        listing.entry(name_key(&name)).or_default().push(name);
    }
    listing
}

// Other systems would find these files themselves, and cannot hold two names that differ only in case.
#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_in_any_spelling_unless_two_files_could_be_meant() {
        let project = tempfile::tempdir().unwrap();
        let files = ["Doors/Tu\u{308}r.PNG", "my pic.jpg", "50%25.png", "50%.png", "a.png", "A.png"];
        fs::create_dir_all(project.path().join("images/Doors")).unwrap();
        files.iter().for_each(|name| fs::write(project.path().join("images").join(name), "").unwrap());
        let finder = FileFinder::new(project.path());
        let find = |name: &str| finder.find(&format!("images/{name}")).map(|it| it.replace("images/", ""));
        assert_eq!(find("A.png").as_deref(), Some("A.png"));
        assert_eq!(find("50%25.png").as_deref(), Some("50%25.png"));
        assert!(finder.listed().is_empty());
        assert_eq!(find("doors/t%C3%BCr.png").as_deref(), Some(files[0]));
        assert_eq!(find("my%20pic.jpg").as_deref(), Some("my pic.jpg"));
        assert_eq!(
            [find("a.PNG"), find("b.png"), find("doors"), find("%2E%2E/images/a.png")],
            [const { None }; 4]
        );
        assert_eq!(finder.listed(), ["images/", "images/Doors/"]);
    }
}
