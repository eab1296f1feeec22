//! What someone who edits a publication sees and does: its outline, a listing's switches, and the listing in print.
//!
//! Every answer reads the project's files and takes a new snapshot. [`LiveCache`] keeps only what it can prove to be
//! unchanged: the content by the store's fingerprints and its journal of edits, and fonts by their files.

mod arrange;
mod create;
mod customer;
mod placing;
mod proof;
mod rows;
mod select;
mod seq;
mod switch;
mod top;
mod trial;

use std::sync::{Mutex, OnceLock, PoisonError};

use galley_extract::live::{ContentChanges, LiveContent, View, ViewRequest};
use galley_model::{
    BaseName, Diagnostic, Diagnostics, EditionName, Fingerprint, ItemId, Language, PublicationName, TableName,
};
use galley_pdf::Previewer;
use galley_project::sync::{self, PendingOutline};
use galley_project::{Project, Selection};
use galley_store::{Store, Transaction};
use rayon::{ThreadPool, ThreadPoolBuilder};
use schemars::JsonSchema;
use serde::Serialize;

use crate::edits::{RowId, Version};

pub use arrange::{Arranged, Arrangement, Reach};
pub use galley_extract::Event;
pub use galley_extract::live::{
    OutlineChildren, Placement, StoredSuppression, SwitchScope, SwitchTarget, Switches, TransformTrial,
    Window, check_edit,
};
pub use galley_extract::sync::{OutlineChange, OutlineChanges};
pub use proof::ListingProof;
pub use select::SelectResult;
pub use switch::{Bases, SuppressionKey, SwitchOff};
pub use trial::TransformSource;

/// Beyond this many edited items, reading everything again is no slower.
const MAX_EDITED: usize = 2000;

/// What is cached from one request to the next. A server has one.
#[derive(Default)]
pub struct LiveCache {
    cached: Mutex<Option<CachedContent>>,
    /// This is locked from the check of an outline change until it is saved, so that two changes cannot make a cycle
    /// between them.
    arranging: Mutex<()>,
    previewer: Previewer,
    /// A thread pool for requests. In the global pool they would wait behind all the work of a build.
    threads: OnceLock<Option<ThreadPool>>,
}

struct CachedContent {
    content: LiveContent,
    version: ContentVersion,
}

/// Identifies the content of a snapshot.
#[derive(PartialEq, Eq)]
struct ContentVersion {
    loaded: Fingerprint,
    changes: usize,
    content: Fingerprint,
}

/// Which edition is meant. For a name that is not given, the first is taken.
#[derive(Clone, Debug, Default)]
pub struct EditionChoice {
    pub publication: Option<PublicationName>,
    pub edition: Option<EditionName>,
}

/// Reads and changes one edition of a project.
pub struct EditionEditor<'a> {
    pub live: &'a LiveCache,
    pub project: &'a Project,
    pub store: &'a Store,
    pub choice: EditionChoice,
}

/// Who makes a change, and what they saw.
pub struct Author {
    pub name: String,
    /// The version that the author saw. `None` overrides whatever others have saved.
    pub from: Option<Version>,
}

#[derive(Serialize, JsonSchema)]
pub struct Publications {
    pub publications: Vec<PublicationInfo>,
    pub table_types: Vec<TableName>,
    pub default_language: Language,
}

#[derive(Serialize, JsonSchema)]
pub struct PublicationInfo {
    pub name: PublicationName,
    pub editions: Vec<EditionInfo>,
}

#[derive(Serialize, JsonSchema)]
pub struct EditionInfo {
    pub name: EditionName,
    pub base: BaseName,
    pub language: Language,
    pub currency: Option<String>,
}

impl EditionEditor<'_> {
    pub fn publications(&self) -> Result<Publications, Diagnostics> {
        let (settings, all) = (&self.project.settings, Selection::default());
        let selected = all.resolve(settings, &self.store.read()?)?;
        let publications = selected.into_iter().map(|selected| {
            let editions = selected.editions.into_iter().map(|it| EditionInfo {
                name: it.name,
                base: it.base,
                language: it.language,
                currency: it.currency.map(|currency| currency.to_string()),
            });
            PublicationInfo { name: selected.name.clone(), editions: editions.collect() }
        });
        Ok(Publications {
            publications: publications.collect(),
            table_types: settings.tables.keys().cloned().collect(),
            default_language: settings.languages.default.clone(),
        })
    }

    pub fn level(
        &self,
        parent: Option<&ItemId>,
        via: Option<&str>,
        window: &Window,
    ) -> Result<(OutlineChildren, Version), Diagnostics> {
        self.with_view(|view| {
            let path = view.locate(parent, via)?;
            Ok((view.level(&path, window), Version::of(view.store)?))
        })
    }

    /// The items from the top of the outline down to this one.
    pub fn item_path(&self, item: &ItemId) -> Result<Vec<ItemId>, Diagnostics> {
        self.with_view(|view| view.item_path(item))
    }

    /// What `sync` would report. Nothing is stored.
    pub fn unsynced(&self) -> Result<OutlineChanges, Diagnostics> {
        let key = |view: &View| sync::key(self.project, view.store);
        self.with_view(|view| Ok(PendingOutline::new(view.plan, key(view)?, view.store)?.synced.changes))
    }

    /// Reads the content and sorts the long levels, so that the first request need not.
    pub fn warm_up(&self) -> Result<(), Diagnostics> {
        self.with_view(|view| {
            view.sort_long_levels();
            Ok(())
        })
    }

    fn with_view<T: Send>(
        &self,
        question: impl FnOnce(&mut View) -> Result<T, Diagnostics> + Send,
    ) -> Result<T, Diagnostics> {
        let (instructions, key) = self.project.instructions()?;
        self.with_view_under(&instructions, key, question)
    }

    /// Asks a question under these `instructions`. What is cached for the same `key` is used.
    pub(crate) fn with_view_under<T: Send>(
        &self,
        instructions: &galley_extract::Instructions,
        key: Fingerprint,
        question: impl FnOnce(&mut View) -> Result<T, Diagnostics> + Send,
    ) -> Result<T, Diagnostics> {
        let EditionChoice { publication, edition } = self.choice.clone();
        let selection = Selection { publication, editions: Vec::from_iter(edition) };
        // The snapshot is taken under the lock, so that it is never older than the cache.
        let cached = &mut *self.live.cached.lock().unwrap_or_else(PoisonError::into_inner);
        let snapshot = self.store.read()?;
        let selected = selection.resolve(&self.project.settings, &snapshot)?;
        let first = selected.iter().find_map(|it| Some((it, it.wanted().next()?)));
        let Some((selected, edition)) = first else {
            return Err(Diagnostic::error(
                "unknown-edition",
                "there is no edition",
                "add one to galley.toml",
            )
            .into());
        };
        self.live.run(|| {
            // The content is taken out of the cache meanwhile, so that a failure leaves nothing half updated.
            let mut current = CachedContent::current(cached.take(), &snapshot)?;
            let request = ViewRequest {
                instructions,
                instructions_fingerprint: key,
                name: selected.name,
                publication: selected.publication,
                edition,
            };
            let answer = current.content.view(request, &snapshot, question);
            *cached = Some(current);
            answer
        })
    }
}

impl LiveCache {
    pub(crate) fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self.threads.get_or_init(|| ThreadPoolBuilder::new().build().ok()) {
            Some(threads) => threads.install(work),
            None => work(),
        }
    }
}

impl CachedContent {
    fn current(earlier: Option<Self>, snapshot: &Transaction) -> Result<Self, Diagnostic> {
        let (edits, content) = (snapshot.edits()?, snapshot.fingerprints()?.content);
        let version = ContentVersion {
            // Phrases can be names, and the first price gives every product a SKU, so either has all read again.
            loaded: Fingerprint::of(&(
                snapshot.loaded_fingerprint()?,
                snapshot.currencies()?,
                edits.last_change_of_phrases(),
            )),
            changes: edits.changes().len(),
            content,
        };
        let content = match earlier.filter(|cached| cached.version.loaded == version.loaded) {
            Some(cached) if cached.version == version => return Ok(cached),
            Some(cached) if cached.version.changes < version.changes => {
                let steps = edits.changes()[cached.version.changes..].iter().flat_map(|change| &change.steps);
                let changed = content_changes(steps.map(|step| &step.row));
                (changed.facts.len() <= MAX_EDITED).then(|| cached.content.updated(snapshot, &changed))
            }
            _ => None,
        };
        Ok(Self { content: content.unwrap_or_else(|| LiveContent::read(snapshot))?, version })
    }
}

fn content_changes<'a>(rows: impl Iterator<Item = &'a RowId>) -> ContentChanges {
    let mut content_changes = ContentChanges::default();
    for row in rows {
        match row {
            RowId::Fact { item, .. } => content_changes.facts.push(item.clone()),
            RowId::Item { item } => {
                content_changes.facts.push(item.clone());
                content_changes.shape = true;
            }
            RowId::Package { .. } | RowId::Restriction { .. } => content_changes.shape = true,
            // A section's query may ask for a price, and a price may make a product its own SKU.
            RowId::Price(price) => {
                content_changes.facts.extend(price.item.clone());
                content_changes.shape |= row.item().is_some_and(|item| price.sku == *item.as_str());
            }
            RowId::Phrase { .. } => {}
            // Each request reads these afresh.
            RowId::Outline { .. } | RowId::Suppression { .. } => {}
        }
    }
    content_changes.facts.sort();
    content_changes.facts.dedup();
    content_changes
}
