//! The importer of BMEcat, the XML in which suppliers send their catalogs.
//!
//! A catalog, in all its languages and with its updates, is one writer of the store. Its files are streamed twice:
//! `summary` learns what holds for all products, and `read` writes the rows.

pub mod codes;
mod details;
mod dictionary;
mod document;
mod fact_types;
mod facts;
mod feature_facts;
mod features;
mod groups;
mod html;
mod packages;
mod prices;
mod read;
mod release;
mod stream;
mod summary;
mod supplier;
mod territory;
mod texts;
pub mod units;
mod updates;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use galley_model::{
    Diagnostic, Diagnostics, Fingerprint, ItemId, Language, Place, PriceList, PublicationName, Settings, Text,
};
use galley_store::BatchWriter;
use indexmap::IndexSet;

use super::{Catalogs, ImportedCatalog, Importer};
use crate::Result;
use crate::disk_file::DiskFile;
use crate::problems::Problems;
use crate::progress::Progress;
use crate::table::Table;
use document::{Document, Purpose};
use release::ReleaseFiles;

pub const IMPORTER: Importer = Importer {
    takes: |path| path.to_lowercase().ends_with(".xml") || release::has_release_name(path),
    tables: &[Table::Items, Table::Facts, Table::Packages, Table::Prices],
    open,
};

/// The column of `packages` that names the supplier, where a project has several.
pub const SUPPLIER_COLUMN: &str = "supplier";

pub struct Catalog {
    /// The files of the whole catalog, with the default language first, and then its updates in their order.
    documents: Vec<Document>,
    releases: Arc<ReleaseFiles>,
    rules: Rules,
}

/// What a catalog's rows depend on, besides its files.
#[derive(Hash)]
struct Rules {
    /// The prefix that keeps the ids of groups apart from those of products, and of other catalogs' groups.
    group_prefix: Text,
    /// The prefix that the settings give to the product numbers of the header's supplier.
    product_prefix: Text,
    /// All prefixes of the settings, by supplier, since a product may name its own supplier.
    prefixes: BTreeMap<Text, Text>,
    /// Whether the project has no other catalog.
    is_alone: bool,
    /// The supplier's name, where the project has other suppliers too.
    supplier: Option<Text>,
    languages: Vec<Language>,
    /// Whether the files differ in their languages, so that a text without `lang` is not for all of the catalog's.
    is_split_by_language: bool,
    /// The project's default language, or else the catalog's first.
    default_language: Option<Language>,
    /// Whether the catalog lacks the project's default language. Its first language is then stored untagged, or nothing
    /// would print.
    lacks_default: bool,
    /// The languages in which a release's names are wanted: the catalog's, from the default one, and the project's.
    name_languages: Vec<Language>,
    /// The price lists that editions name.
    chosen_lists: BTreeSet<PriceList>,
    /// The publications in which a product is placed in each of its groups.
    publications: Vec<PublicationName>,
}

/// Groups files into catalogs. A catalog is identified by its supplier and its id.
fn open(files: Vec<DiskFile>, settings: &Settings, problems: &mut Diagnostics) -> Catalogs {
    let (releases, files): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|it| release::is_release(&it.name, &it.path));
    let (releases, count) = (Arc::new(ReleaseFiles::new(releases)), files.len());
    let documents =
        files.into_iter().filter_map(|file| problems.keep(Document::open(file, settings.data.decimal)));
    let (whole, updates): (Vec<_>, Vec<_>) = documents.partition(|it| it.purpose == Purpose::NewCatalog);
    let are_all_open = whole.len() + updates.len() == count;
    let mut catalogs = Vec::<Vec<Document>>::new();
    for document in whole {
        match catalogs.iter_mut().find(|files| files.iter().all(|it| document.is_of_catalog(it))) {
            Some(files) => {
                problems.extend(check_version(&document, &files[0]));
                files.push(document);
            }
            None => catalogs.push(vec![document]),
        }
    }
    let mut own_updates = Vec::from_iter(catalogs.iter().map(|_| Vec::new()));
    for update in updates {
        let owners =
            Vec::from_iter((0..catalogs.len()).filter(|at| updates::applies(&update, &catalogs[*at])));
        match owners[..] {
            [owner] => own_updates[owner].push(update),
            // The update's catalog may be a file that could not be opened.
            [] if !are_all_open => {}
            _ => problems.push(unmatched_update(&update, owners.len())),
        }
    }
    let rules: Vec<_> = catalogs
        .iter()
        .zip(&own_updates)
        .map(|(files, updates)| Rules::of(files, updates, &catalogs, settings))
        .collect();
    let catalogs =
        catalogs.into_iter().zip(own_updates).zip(rules).map(|((mut documents, mut updates), rules)| {
            documents.sort_by_key(|it| {
                !rules.default_language.as_ref().is_some_and(|default| it.languages.contains(default))
            });
            updates::order(&mut updates, &documents[0], &settings.data.bmecat, problems);
            updates.iter_mut().for_each(|update| update.inherit(&documents));
            documents.extend(updates);
            documents.iter_mut().zip(0..).for_each(|(document, position)| document.position = position);
            Box::new(Catalog { documents, releases: releases.clone(), rules }) as Box<dyn ImportedCatalog>
        });
    catalogs.collect()
}

/// Refuses two versions of one catalog, since the products that the newer has withdrawn would go on printing.
fn check_version(a: &Document, b: &Document) -> Option<Diagnostic> {
    let (older, newer) = if a.version < b.version { (a, b) } else { (b, a) };
    (older.version != newer.version).then(|| {
        let message = format!(
            "this is version `{}` of the catalog `{}`, and {} is version `{}`",
            older.version, older.id, newer.file.name, newer.version
        );
        Diagnostic::error(
            "bmecat-replaced",
            message,
            "remove the older version, with its updates, from data/",
        )
        .at(Place::file(&older.file.name))
    })
}

fn unmatched_update(update: &Document, candidates: usize) -> Diagnostic {
    let supplier = update.supplier.names().next().map(|name| format!(" of `{name}`")).unwrap_or_default();
    let subject =
        format!("the file updates version `{}` of the catalog `{}`{supplier}", update.version, update.id);
    let (fault, remedy) = match candidates {
        0 => (
            "which data/ does not have in its language",
            "add that catalog, or remove the update if a newer catalog has replaced it",
        ),
        _ => (
            "which several in data/ could be",
            "name the supplier in the header of each, with `SUPPLIER_NAME`",
        ),
    };
    Diagnostic::error("bmecat-update", format!("{subject}, {fault}"), remedy)
        .at(Place::file(&update.file.name))
}

impl Rules {
    fn of(files: &[Document], updates: &[Document], all: &[Vec<Document>], settings: &Settings) -> Self {
        let first = &files[0];
        let supplier = first.supplier.names().next();
        let group_prefix = match all.iter().filter(|other| other[0].id == first.id).count() {
            _ if all.len() == 1 => "group".into(),
            1 => first.id.clone(),
            _ => Text::from_iter([supplier.map_or("", Text::as_str), ":", &first.id]),
        };
        let mut languages = Vec::new();
        for language in files.iter().flat_map(|file| &file.languages) {
            if !languages.contains(language) {
                languages.push(language.clone());
            }
        }
        let default = languages.iter().find(|it| it.primary() == settings.languages.default.primary());
        let with_texts = files.iter().chain(updates).filter(|it| it.purpose != Purpose::UpdatePrices);
        let language_lists =
            BTreeSet::from_iter(with_texts.map(|it| &it.languages).filter(|it| !it.is_empty()));
        let prefixes = settings.data.bmecat.prefixes.clone();
        let editions = Vec::from_iter(
            settings.publications.values().flat_map(|it| it.editions(&settings.languages, &[])),
        );
        let of_project =
            [&settings.languages.default].into_iter().chain(editions.iter().map(|it| &it.language));
        let name_languages =
            IndexSet::<_>::from_iter(default.into_iter().chain(&languages).chain(of_project).cloned());
        let rootless = settings.publications.iter().filter(|(_, publication)| publication.root.is_none());
        Self {
            group_prefix,
            product_prefix: first
                .supplier
                .names()
                .find_map(|it| prefixes.get(it))
                .cloned()
                .unwrap_or_default(),
            prefixes,
            is_alone: all.len() == 1,
            supplier: supplier
                .filter(|_| all.iter().any(|it| !it[0].supplier.may_be(&first.supplier)))
                .cloned(),
            is_split_by_language: language_lists.len() > 1,
            default_language: default.or(languages.first()).cloned(),
            lacks_default: default.is_none(),
            languages,
            name_languages: name_languages.into_iter().collect(),
            chosen_lists: editions
                .iter()
                .flat_map(|edition| Vec::from_iter(edition.named_lists().cloned()))
                .collect(),
            publications: rootless.map(|(name, _)| name.clone()).collect(),
        }
    }

    fn group_id(&self, id: &str) -> ItemId {
        ItemId::new(format!("{}:{id}", self.group_prefix))
    }

    /// Returns a product's item id. `supplier` is the one that the product names, in a catalog of several.
    fn product_id(&self, id: &str, supplier: Option<&str>) -> Text {
        let prefix = supplier.and_then(|supplier| self.prefixes.get(supplier));
        Text::from_iter([prefix.unwrap_or(&self.product_prefix), id])
    }
}

impl ImportedCatalog for Catalog {
    fn name(&self) -> &str {
        &self.documents[0].file.name
    }

    fn files(&self) -> Vec<&DiskFile> {
        self.documents.iter().map(|document| &document.file).chain(&self.releases.files).collect()
    }

    fn options_fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.rules)
    }

    fn read(
        &self,
        settings: &Settings,
        out: &mut BatchWriter,
        progress: &Progress,
        problems: &mut Problems,
    ) -> Result<()> {
        self.write_rows(settings, out, progress, problems)
    }
}
