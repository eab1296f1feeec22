//! Decides where each uploaded data file goes.
//!
//! A shop names each export after its day, so names often differ. A file replaces the one with its name, or else the
//! one whose first line has nearly the same words. The preview shows the choice, and the person can make another.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use galley_model::file::name_key;
use galley_model::{Diagnostic, Place};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Result;
use crate::files::{DATA, ProjectFile, ProjectFiles, is_in, outside};
use crate::names::{FileKind, ending, file_name, is_datanorm, stem};
use crate::step::Step;
use crate::upload::Upload;

/// The formats in which a table of data/ may be, so that one can take the place of another.
const TABLE_ENDINGS: [&str; 3] = ["csv", "tsv", "xlsx"];
const TEXT_ENDINGS: [&str; 4] = ["csv", "tsv", "txt", "tab"];
/// How much of a file is read to tell what it is.
const START_BYTES: u64 = 64 << 10;
/// The share of their words that two first lines must have in common.
const LEAST_LIKENESS: f64 = 0.6;

/// Where an uploaded data file goes.
#[derive(Serialize, JsonSchema)]
pub struct Placing {
    /// The name under which it was uploaded.
    name: String,
    /// One of `replaces` or `adds`, or null if the file is left out.
    place: Option<String>,
    /// The project's files that it could replace.
    replaces: Vec<String>,
    /// The paths at which it could be added.
    adds: Vec<String>,
}

/// Places each data file of an upload. `chosen` has the places that the person has chosen, of which an empty one leaves
/// its file out.
pub fn place(
    project: &Path,
    files: &ProjectFiles,
    upload: &Upload,
    chosen: &BTreeMap<String, String>,
) -> Result<(Vec<Placing>, Vec<Step>)> {
    let uploaded = upload.files_of(FileKind::Data);
    let mut placings = Vec::from_iter(uploaded.iter().map(|(name, _)| Placing::of(name, files)));
    for placing in &mut placings {
        placing.place = match chosen.get(&placing.name) {
            Some(place) if place.is_empty() => None,
            Some(place) if placing.replaces.contains(place) || placing.adds.contains(place) => {
                Some(place.clone())
            }
            Some(place) => return Err(outside(place)),
            None => placing.namesake(),
        };
    }
    // The guesses come second, so that none takes the place that another file has by its name.
    let mut taken = HashSet::<_>::from_iter(placings.iter().filter_map(|it| it.place.clone()));
    for (placing, (_, content)) in placings.iter_mut().zip(&uploaded) {
        if placing.place.is_none() && !chosen.contains_key(&placing.name) {
            let free = placing.replaces.iter().filter(|path| !taken.contains(*path));
            let free = Vec::from_iter(free.filter_map(|path| files.get(path)));
            placing.place = placing.guess(project, content, &free);
            taken.extend(placing.place.clone());
        }
    }
    let steps = placings.iter().zip(&uploaded).flat_map(|(placing, (_, content))| placing.steps(content));
    let steps = Vec::from_iter(steps);
    Ok((placings, steps))
}

impl Placing {
    fn of(name: &str, files: &ProjectFiles) -> Self {
        let is_table = |path: &str| TABLE_ENDINGS.contains(&ending(path).as_str());
        let fits = |file: &&ProjectFile| {
            ending(&file.path) == ending(name) || (!file.is_export && is_table(&file.path) && is_table(name))
        };
        let replaces = files.files.iter().filter(fits).map(|file| file.path.clone()).collect();
        let in_data = Some(format!("{DATA}/{}", file_name(name))).filter(|path| galley_load::is_loaded(path));
        let in_exports = files.export_folders.iter().map(|folder| format!("{folder}/{}", file_name(name)));
        let is_free = |path: &String| files.files.iter().all(|file| name_key(&file.path) != name_key(path));
        let adds = in_data.into_iter().chain(in_exports).filter(is_free).collect();
        Self { name: name.to_owned(), place: None, replaces, adds }
    }

    /// Finds the project's file of the same name, or else of the same name but for its ending.
    fn namesake(&self) -> Option<String> {
        let own = name_key(file_name(&self.name));
        let find = |is_alike: &dyn Fn(&str) -> bool| {
            self.replaces.iter().find(|path| is_alike(&name_key(file_name(path)))).cloned()
        };
        find(&|name| name == own).or_else(|| find(&|name| stem(name) == stem(&own)))
    }

    /// Guesses the place of a file that has no namesake. `free` are the files that it could still replace.
    fn guess(&self, project: &Path, content: &Path, free: &[&ProjectFile]) -> Option<String> {
        let (ending, start) = (ending(&self.name), start_of(content));
        let (exports, data): (Vec<_>, Vec<_>) = free.iter().copied().partition(|file| file.is_export);
        let only =
            |files: &[&ProjectFile]| files.first().filter(|_| files.len() == 1).map(|it| it.path.clone());
        let new_data = || self.adds.iter().find(|path| is_in(path, DATA)).cloned();
        if TEXT_ENDINGS.contains(&ending.as_str()) {
            let likest = |files: &[&ProjectFile]| likest(project, &start, files);
            likest(&exports).or_else(new_data).or_else(|| likest(&data)).or_else(|| {
                // A price list may have a title with its date in the first line. Notes are no such list.
                only(&exports).filter(|_| ending != "txt")
            })
        } else if ending == "xml" && start.contains("BMECAT") {
            // An update goes beside its catalog, and a whole catalog in its place.
            only(&data).filter(|_| start.contains("T_NEW_CATALOG")).or_else(new_data)
        } else if is_datanorm(&self.name) {
            // Later files of a delivery, such as its prices, change the earlier ones.
            self.adds.first().cloned()
        } else if ending == "xml" {
            only(&exports).or_else(new_data)
        } else {
            new_data().or_else(|| only(&exports))
        }
    }

    fn steps(&self, content: &Path) -> Vec<Step> {
        let Some(place) = &self.place else { return Vec::new() };
        let write = |path| Step { path, content: Some(content.to_owned()) };
        if ending(place) == ending(&self.name) {
            return vec![write(place.clone())];
        }
        vec![Step::removal(place.clone()), write(format!("{}.{}", stem(place), ending(&self.name)))]
    }

    /// Warns of a file that has no place, unless the person has left it out.
    pub fn warning(&self, chosen: &BTreeMap<String, String>) -> Option<Diagnostic> {
        let remedy = if self.replaces.is_empty() && self.adds.is_empty() {
            "save it in the format of the file that it replaces, or name it after a table, as in `prices.2027.csv`"
        } else {
            "choose the file that it replaces, or name it after a table, as in `prices.2027.csv`"
        };
        let message = "the file is left out, since Galley cannot tell where it belongs";
        (self.place.is_none() && !chosen.contains_key(&self.name))
            .then(|| Diagnostic::warning("file-left-out", message, remedy).at(Place::file(&self.name)))
    }
}

/// Finds the one file whose first line is most like that of `start`, if it is like it at all.
fn likest(project: &Path, start: &str, files: &[&ProjectFile]) -> Option<String> {
    let own = first_words(start);
    let likeness = |file: &ProjectFile| {
        let other = first_words(&start_of(&project.join(&file.path)));
        own.intersection(&other).count() as f64 / own.union(&other).count().max(1) as f64
    };
    let mut ranked = Vec::from_iter(files.iter().map(|file| (likeness(file), &file.path)));
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (best, path) = ranked.first()?;
    (*best >= LEAST_LIKENESS && ranked.get(1).is_none_or(|(next, _)| next < best)).then(|| (*path).clone())
}

fn first_words(start: &str) -> HashSet<String> {
    let line = start.split(['\n', '\r']).next().unwrap_or_default();
    line.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|it| !it.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Reads the start of a file, whose ASCII text then shows in UTF-16 too. A file that cannot be read is like no other.
fn start_of(path: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(START_BYTES).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).replace('\0', "")
}
