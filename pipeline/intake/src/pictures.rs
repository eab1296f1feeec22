//! Which pictures the data names, and where uploaded pictures go.
//!
//! A picture goes where a build looks for it, as with `galley init --images`: its file name has to match a name in the
//! data, and its folders decide between several. One that the data does not name keeps its own path.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use galley_init::{PictureFolder, picture_file};
use galley_model::file::{FileFinder, name_key};
use galley_model::{Diagnostic, Diagnostics, ItemId, Kind, PictureAddress, Place};
use galley_project::Project;
use galley_project::disk::files_in;
use galley_store::{Scope, Transaction};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Result;
use crate::compare::Content;
use crate::files::IMAGES;
use crate::names::{self, FileKind};
use crate::step::Step;
use crate::upload::Upload;

const MOST_MISSING: usize = 100;

/// The names and addresses of the pictures in the data, each with the items that have it.
pub struct NamedPictures(BTreeMap<String, Vec<ItemId>>);

#[derive(Serialize, JsonSchema)]
pub struct PictureStock {
    /// How many pictures images/ has.
    files: usize,
    /// How many files the data names that are not there.
    missing: usize,
    /// The first 100 of them.
    first_missing: Vec<MissingPicture>,
    /// The first 100 pictures that the data names by address, and that are not there.
    first_unfetched: Vec<MissingPicture>,
}

#[derive(Serialize, JsonSchema)]
pub struct MissingPicture {
    /// Its name or address in the data.
    name: String,
    /// The first item that names it.
    item: Option<ItemId>,
    item_name: Option<String>,
}

pub fn picture_stock(project: &Project, snapshot: &Transaction) -> Result<PictureStock> {
    let files =
        files_in(&project.folder.join(IMAGES)).map_err(|error| Diagnostic::io("read", IMAGES, &error))?;
    let named = NamedPictures::of(snapshot)?;
    let (unfetched, missing): (Vec<_>, Vec<_>) =
        named.absent(project).partition(|name| PictureAddress::parse(name).is_some());
    let content = (missing.len() + unfetched.len() > 0).then(|| Content::of(snapshot)).transpose()?;
    let listed =
        |names: &[&str]| content.as_ref().map(|it| named.describe(names, project, it)).unwrap_or_default();
    Ok(PictureStock {
        files: files.iter().filter(|name| FileKind::of(name) == Some(FileKind::Picture)).count(),
        missing: missing.len(),
        first_missing: listed(&missing),
        first_unfetched: listed(&unfetched),
    })
}

impl NamedPictures {
    pub fn of(snapshot: &Transaction) -> Result<Self> {
        let (facts, mut named) = (snapshot.facts(Scope::All)?, BTreeMap::<_, Vec<_>>::new());
        for item in snapshot.items(Scope::All)? {
            for fact in facts.of(item.id.as_str()) {
                let is_picture = match (fact.kind, fact.part) {
                    ("image", "file" | "value") => true,
                    ("file", "value") => matches!(item.kind, Kind::Image | Kind::Insert),
                    _ => false,
                };
                if is_picture {
                    let items = named.entry(fact.value.trim().replace('\\', "/")).or_default();
                    items.extend(Some(item.id.clone()).filter(|id| items.last() != Some(id)));
                }
            }
        }
        Ok(Self(named))
    }

    /// Lists the names and addresses for which images/ has no file.
    fn absent(&self, project: &Project) -> impl Iterator<Item = &str> {
        let finder = FileFinder::new(&project.folder);
        self.0.keys().map(String::as_str).filter(move |name| {
            let file = picture_file(name).unwrap_or_else(|| (*name).to_owned());
            finder.find(&format!("{IMAGES}/{file}")).is_none()
        })
    }

    fn describe(&self, names: &[&str], project: &Project, content: &Content) -> Vec<MissingPicture> {
        let described = |name: &&str| {
            let item = self.0.get(*name).and_then(|items| items.first()).cloned();
            let item_name = item.as_ref().and_then(|id| content.name(id, &project.settings.languages));
            MissingPicture { name: (*name).to_owned(), item, item_name }
        };
        names.iter().take(MOST_MISSING).map(described).collect()
    }

    /// Lists the first pictures that `before` does not name, and that neither the project nor the steps have.
    pub fn newly_missing<'s>(
        &self,
        before: &Self,
        steps: impl Iterator<Item = &'s Step>,
        project: &Project,
        content: &Content,
    ) -> Vec<MissingPicture> {
        let coming =
            HashSet::<_>::from_iter(steps.filter(|it| it.content.is_some()).map(|it| name_key(&it.path)));
        let is_coming = |name: &str| {
            picture_file(name).is_some_and(|it| coming.contains(&name_key(&format!("{IMAGES}/{it}"))))
        };
        let names = self.absent(project).filter(|name| !before.0.contains_key(*name) && !is_coming(name));
        self.describe(&Vec::from_iter(names), project, content)
    }

    /// Gives the items that print each file, by the `name_key` of its path in the project.
    pub fn items_by_path(&self) -> BTreeMap<String, Vec<ItemId>> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for (name, items) in &self.0 {
            if let Some(file) = picture_file(name) {
                all.entry(name_key(&format!("{IMAGES}/{file}"))).or_default().extend(items.iter().cloned());
            }
        }
        all
    }

    /// Places the pictures of an upload, and warns of those that it leaves out.
    pub fn place(&self, project: &Path, upload: &Upload, warnings: &mut Diagnostics) -> Result<Vec<Step>> {
        let Some(folder) = upload.folder_of(FileKind::Picture) else { return Ok(Vec::new()) };
        let (folder, finder) = (PictureFolder::list(&folder)?, FileFinder::new(project));
        let mut matches = BTreeMap::<_, Vec<_>>::new();
        for name in self.0.keys() {
            if let Some((content, closeness)) = folder.find(name) {
                matches.entry(content).or_default().push((closeness, name.as_str()));
            }
        }
        let (mut named, mut unnamed) = (Vec::new(), Vec::new());
        for (own_name, content) in upload.files_of(FileKind::Picture) {
            let Some(matches) = matches.get(content.as_path()) else {
                unnamed.push((own_name.strip_prefix("images/").unwrap_or(own_name).to_owned(), content));
                continue;
            };
            let best = matches.iter().map(|it| it.0).max();
            let closest = Vec::from_iter(matches.iter().filter(|it| Some(it.0) == best).map(|it| it.1));
            match ambiguity(&closest) {
                Some(problem) => warnings.push(problem.at(Place::file(own_name))),
                None => {
                    named.extend(closest.into_iter().filter_map(picture_file).map(|it| (it, content.clone())))
                }
            }
        }
        let (mut steps, mut taken) = (Vec::new(), HashSet::new());
        for (file, content) in named.into_iter().chain(unnamed) {
            let path = format!("{IMAGES}/{file}");
            if let Err(problem) = names::check(&path) {
                let message = format!("the picture is left out, since {}", problem.message);
                let problem =
                    Diagnostic::warning("file-left-out", message, "give it another name in the data");
                warnings.push(problem.at(Place::file(upload.picture_name(&content))));
            } else if taken.insert(name_key(&path)) {
                steps.push(Step { path: finder.find(&path).unwrap_or(path), content: Some(content) });
            }
        }
        Ok(steps)
    }
}

/// Reports a file that fits two different pictures equally well, as `front.jpg` fits `cups/front.jpg` and
/// `pots/front.jpg`. Addresses that differ only in their query are one picture.
fn ambiguity(names: &[&str]) -> Option<Diagnostic> {
    let key = |name: &str| name_key(name.split(['?', '#']).next().unwrap_or(name));
    let first = names.first()?;
    let other = names.iter().find(|name| key(name) != key(first))?;
    let message = format!("the picture is left out, since it could be `{first}` or `{other}`");
    Some(Diagnostic::warning(
        "file-left-out",
        message,
        "upload it within a folder that is named as in the data",
    ))
}
