//! BMEcat, the XML in which suppliers send their catalogs.
//!
//! A catalog and its updates are one writer of the store. They are streamed twice: `survey` learns what holds for
//! all products, and `read` writes the rows.

pub mod codes;
mod document;
mod facts;
mod groups;
mod packages;
mod prices;
mod read;
mod stream;
mod survey;

use std::sync::Arc;

use galley_model::{Diagnostic, Diagnostics, Fingerprint, Language, Place, PublicationName, Settings, Text};

use document::{Document, Purpose};

use crate::Result;
use crate::folder::DiskFile;

pub struct Catalog {
    /// The catalog's own file, then its updates in their order.
    documents: Vec<Arc<Document>>,
    rules: Rules,
}

/// What a catalog's rows depend on, besides its files.
#[derive(Hash)]
struct Rules {
    /// Keeps the ids of groups apart from those of products, and of other catalogs' groups.
    group_prefix: Text,
    /// The catalog comes as a file for each language, so a text without `lang` is not for all of them.
    is_split_by_language: bool,
    /// It is stored untagged, because the catalog lacks the project's language and would else print nothing.
    stand_in: Option<Language>,
    /// Those in which a product is placed in each of its groups.
    publications: Vec<PublicationName>,
}

/// Gives each catalog its updates.
pub fn catalogs(files: Vec<DiskFile>, settings: &Settings, problems: &mut Diagnostics) -> Vec<Catalog> {
    let count = files.len();
    let documents =
        files.into_iter().filter_map(|file| problems.keep(Document::open(file, settings.data.decimal)));
    let (whole, mut updates): (Vec<_>, Vec<_>) =
        documents.map(Arc::new).partition(|document| document.purpose == Purpose::NewCatalog);
    updates.sort_by_key(|update| update.previous);
    if whole.len() + updates.len() == count {
        let strays = updates.iter().filter(|update| !whole.iter().any(|catalog| applies(update, catalog)));
        problems.extend(strays.map(|update| stray_update(update)));
    }
    let catalogs = whole.iter().map(|catalog| {
        let own = updates.iter().filter(|update| applies(update, catalog));
        let documents: Vec<_> = [catalog].into_iter().chain(own).cloned().collect();
        problems.extend(check_sequence(&documents));
        Catalog { documents, rules: Rules::of(catalog, &whole, settings) }
    });
    catalogs.collect()
}

fn applies(update: &Document, catalog: &Document) -> bool {
    let shares_language =
        update.languages.first().is_none_or(|language| catalog.languages.contains(language));
    (&update.id, &update.version) == (&catalog.id, &catalog.version)
        && (update.purpose == Purpose::UpdatePrices || shares_language)
}

fn stray_update(update: &Document) -> Diagnostic {
    let message = format!(
        "the file updates version `{}` of the catalog `{}`, which data/ does not have in its language",
        update.version, update.id
    );
    let remedy = "add that catalog, or remove the update if a newer catalog has replaced it";
    Diagnostic::error("bmecat-update", message, remedy).at(Place::file(&update.file.name))
}

/// A lost update would leave old prices in print.
fn check_sequence(documents: &[Arc<Document>]) -> impl Iterator<Item = Diagnostic> {
    documents.windows(2).filter_map(|pair| {
        let (before, update) = (&pair[0], &pair[1]);
        let expected = if before.purpose == Purpose::NewCatalog { 0 } else { u64::from(before.previous) + 1 };
        let problem = match u64::from(update.previous).cmp(&expected) {
            std::cmp::Ordering::Equal => return None,
            std::cmp::Ordering::Less => Diagnostic::error(
                "bmecat-update",
                format!(
                    "`prev_version` is {}, as in {}, so their order is unknown",
                    update.previous, before.file.name
                ),
                "remove one of them, or number them in the order in which they were sent",
            ),
            std::cmp::Ordering::Greater => Diagnostic::warning(
                "bmecat-update-missing",
                format!("`prev_version` is {}, but data/ has no update with {expected}", update.previous),
                "add the updates that came before this one, or ask for a new catalog",
            ),
        };
        Some(problem.at(Place::file(&update.file.name)))
    })
}

impl Rules {
    fn of(catalog: &Document, all: &[Arc<Document>], settings: &Settings) -> Self {
        let parts: Vec<_> = all.iter().filter(|other| other.id == catalog.id).collect();
        let languages = || parts.iter().flat_map(|part| &part.languages);
        let is_default = |language: &Language| language.primary() == settings.languages.default.primary();
        let rootless = settings.publications.iter().filter(|(_, publication)| publication.root.is_none());
        Self {
            group_prefix: if parts.len() == all.len() { "group".into() } else { catalog.id.clone() },
            is_split_by_language: parts
                .iter()
                .any(|part| part.languages.first() != catalog.languages.first()),
            stand_in: languages().next().filter(|_| !languages().any(is_default)).cloned(),
            publications: rootless.map(|(name, _)| name.clone()).collect(),
        }
    }
}

impl Catalog {
    pub fn files(&self) -> impl Iterator<Item = &DiskFile> {
        self.documents.iter().map(|document| &document.file)
    }

    pub fn name(&self) -> &str {
        &self.documents[0].file.name
    }

    pub fn stamp(&self) -> Option<String> {
        let stamps = self.files().map(|file| Some((&file.name, file.stamp.as_ref()?)));
        Some(Fingerprint::of(&(stamps.collect::<Option<Vec<_>>>()?, &self.rules)).to_string())
    }

    pub fn fingerprint(&self) -> Result<Fingerprint> {
        let files = self.files().map(|file| Ok((&file.name, file.fingerprint()?)));
        Ok(Fingerprint::of(&(files.collect::<Result<Vec<_>>>()?, &self.rules)))
    }
}
