//! The releases of ETIM and ECLASS that a user has put in data/, which give names and units to those standards' codes.
//!
//! All releases fill one table of names, since a code keeps its meaning. The unit of an ETIM feature depends on the
//! product's class and may change, so classes are kept for each release.

mod eclass;
mod etim;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use galley_model::{Language, Text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::texts::Localized;
use crate::Result;
use crate::disk_file::DiskFile;

/// The files of releases. They are read once, when the first catalog is.
pub struct ReleaseFiles {
    pub files: Vec<DiskFile>,
    read: OnceLock<Result<Arc<Releases>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Class,
    Feature,
    Value,
    Unit,
}

#[derive(Default)]
pub struct Releases {
    /// The languages of the names. A name refers to its language by the position here.
    languages: Vec<Language>,
    names: FxHashMap<(Kind, Text), Vec<(usize, Text)>>,
    /// The group of each ETIM class.
    groups: FxHashMap<Text, Text>,
    /// The unit, if any, of each feature of each ETIM class, by the number of the release.
    etim_classes: BTreeMap<u32, FxHashMap<Text, FxHashMap<Text, Option<Text>>>>,
    /// The ETIM features that have a unit in some class.
    measures: FxHashSet<Text>,
    /// The unit of each ECLASS property that has one.
    eclass_units: FxHashMap<Text, Text>,
}

/// What the releases say of a feature's unit.
pub enum FeatureUnit<'r> {
    None,
    /// The unit's code, and the number of the ETIM release that gave it, if that is not the product's.
    Code(&'r str, Option<u32>),
    /// The feature is a measure, but no release has it in the product's class.
    Unknown,
}

/// Whether a file belongs to a release, where its name is enough to tell.
pub fn has_release_name(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    (name.starts_with("eclass") && name.ends_with(".csv"))
        || (name.contains("etim") && name.ends_with(".xml.gz"))
}

pub fn is_release(name: &str, path: &Path) -> bool {
    has_release_name(name) || etim::is_ixf(path)
}

impl ReleaseFiles {
    pub fn new(files: Vec<DiskFile>) -> Self {
        Self { files, read: OnceLock::new() }
    }

    pub fn read(&self) -> Result<Arc<Releases>> {
        let read = || {
            let mut releases = Releases::default();
            for file in &self.files {
                let is_eclass = file.name.to_lowercase().ends_with(".csv");
                let read = if is_eclass { eclass::read } else { etim::read };
                read(file, &mut releases).and_then(|()| file.check_unchanged())?;
            }
            Ok(Arc::new(releases))
        };
        self.read.get_or_init(read).clone()
    }
}

impl Releases {
    /// Adds a name, unless the code has one in that language. A name whose language is not known counts as English.
    fn add_name(&mut self, kind: Kind, code: &str, language: &str, name: &str) {
        let name = galley_model::xml::storable(name.trim());
        let language = language.parse().unwrap_or(Language::ENGLISH);
        if name.is_empty() {
            return;
        }
        let position = self.languages.iter().position(|it| *it == language).unwrap_or(self.languages.len());
        if position == self.languages.len() {
            self.languages.push(language);
        }
        let names = self.names.entry((kind, key(kind, code))).or_default();
        if names.iter().all(|(known, _)| *known != position) {
            names.push((position, name.into()));
        }
    }

    /// Gives a code's name in each of the `wanted` languages that the releases have. If they lack the first, a name
    /// without a language stands in for it: the English one if there is one. It is empty for an unknown code.
    pub fn names(&self, kind: Kind, code: &str, wanted: &[Language]) -> Vec<Localized> {
        let Some(names) = self.names.get(&(kind, key(kind, code))) else { return Vec::new() };
        let find = |fits: &dyn Fn(&Language) -> bool| names.iter().find(|(at, _)| fits(&self.languages[*at]));
        let (_, stand_in) = find(&|it| it.primary() == "en").unwrap_or(&names[0]);
        let has = |language: &Language| self.languages.iter().any(|it| it.primary() == language.primary());
        let localized = wanted.iter().filter(|it| has(it)).map(|language| {
            let name = find(&|it| it == language).or_else(|| find(&|it| it.primary() == language.primary()));
            Localized { language: Some(language.clone()), text: name.map_or(stand_in, |(_, it)| it).clone() }
        });
        let plain = (!wanted.first().is_some_and(has)).then(|| Localized::plain(stand_in.clone()));
        plain.into_iter().chain(localized).collect()
    }

    pub fn has(&self, kind: Kind, code: &str) -> bool {
        !self.names.is_empty() && self.names.contains_key(&(kind, key(kind, code)))
    }

    /// The code of the class or group above a class.
    pub fn parent(&self, class: &str) -> Option<Text> {
        self.groups.get(class).cloned().or_else(|| eclass::parent(class))
    }

    /// Looks up a unit in the ETIM release that `system` names, or else in the nearest one that has the feature.
    pub fn unit(&self, system: &str, class: &str, feature: &str) -> FeatureUnit<'_> {
        if let Some(unit) = self.eclass_units.get(&key(Kind::Feature, feature)) {
            return FeatureUnit::Code(unit, None);
        }
        let own = first_number(system);
        let known =
            self.etim_classes.iter().filter_map(|(number, it)| Some((*number, it.get(class)?.get(feature)?)));
        match known.min_by_key(|(number, _)| number.abs_diff(own.unwrap_or(u32::MAX))) {
            Some((number, Some(unit))) => FeatureUnit::Code(
                unit,
                Some(number).filter(|_| number > 0 && own.is_some_and(|own| own != number)),
            ),
            None if self.measures.contains(feature) => FeatureUnit::Unknown,
            _ => FeatureUnit::None,
        }
    }
}

/// Reduces a code to what stays the same in all its spellings and versions.
pub fn key(kind: Kind, code: &str) -> Text {
    match kind {
        Kind::Class => code.chars().filter(|c| !matches!(c, '-' | '.' | ' ')).collect(),
        _ => eclass::identifier(code).unwrap_or(code).into(),
    }
}

fn first_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok())
}
