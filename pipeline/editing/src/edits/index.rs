//! An index of all items in memory, for search. It is rebuilt when a load changes the content. After an edit, only
//! the edited items are read again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use galley_model::{
    Decimal, Diagnostic, FactValue, Fingerprint, Item, ItemId, Kind, Package, Settings, Text,
};
use galley_store::edits::{Edits, RowId};
use galley_store::{Scope, Store, Transaction};

use super::languages::TextLanguages;
use super::origins::WrittenRows;
use super::printed::{Printed, SharedTexts};
use super::search::fold;

/// The index and its lock. A server has one.
#[derive(Default)]
pub struct ContentIndex {
    search: Mutex<Option<SearchIndex>>,
    pub(super) written: WrittenRows,
}

pub(super) struct SearchIndex {
    /// The fingerprint of the settings and the loaded content from which the index was built.
    key: Fingerprint,
    /// The fingerprint of all that is loaded. Prices count only for the flags of their edits.
    loaded: Fingerprint,
    edits: Arc<Edits>,
    /// The items that have an edit which is set aside. A change to another item can bring that edit back.
    set_aside: BTreeSet<ItemId>,
    pub languages: TextLanguages,
    pub shared: SharedTexts,
    /// The entries, sorted by id.
    pub entries: Vec<IndexEntry>,
}

pub(super) struct IndexEntry {
    pub id: ItemId,
    /// The item's kind. It is `None` for an item that is gone, and of which only edits remain.
    pub kind: Option<Kind>,
    pub parent: Option<ItemId>,
    /// The position of the parent's entry.
    pub parent_position: Option<usize>,
    pub seq: Option<Decimal>,
    pub name: Option<Text>,
    /// What tells a product without a name from its siblings.
    pub variant: Option<Text>,
    pub is_retired: bool,
    pub is_edited: bool,
    pub flags: usize,
    /// The languages in which the item lacks a text, as positions in `TextLanguages::all`.
    pub missing: Vec<usize>,
    /// The terms by which the item can be found, one on each line. `folded` has the same lines after `fold`.
    pub terms: String,
    pub folded: String,
    pub printed: Printed,
}

impl ContentIndex {
    /// Does the work that the next search, or the reading of an item, would otherwise have to.
    pub fn warm_up(&self, store: &Store, settings: &Settings) -> Result<(), Diagnostic> {
        let snapshot = self.with(store, settings, |_, snapshot| snapshot)?;
        self.written.read(&snapshot).map(drop)
    }

    /// Brings the index up to date, and calls `work` with it and with the snapshot that it matches.
    pub(super) fn with<T>(
        &self,
        store: &Store,
        settings: &Settings,
        work: impl FnOnce(&SearchIndex, Transaction) -> T,
    ) -> Result<T, Diagnostic> {
        let mut cached = self.search.lock().unwrap_or_else(PoisonError::into_inner);
        let snapshot = store.read()?;
        let key = Fingerprint::of(&(settings.source(), snapshot.loaded_content_fingerprint()?));
        let index = match cached.take().filter(|index| index.key == key) {
            Some(index) => index.updated(settings, &snapshot)?,
            None => SearchIndex::of(key, settings, &snapshot)?,
        };
        Ok(work(cached.insert(index), snapshot))
    }
}

impl SearchIndex {
    fn of(key: Fingerprint, settings: &Settings, snapshot: &Transaction) -> Result<Self, Diagnostic> {
        let (edits, languages) = (snapshot.edits()?, TextLanguages::new(settings, snapshot)?);
        let (shared, entries) = Default::default();
        let loaded = snapshot.loaded_fingerprint()?;
        let mut index =
            Self { key, loaded, edits, set_aside: set_aside(snapshot)?, languages, shared, entries };
        index.shared.set_phrases(&snapshot.phrases()?);
        index.entries = index.read(Scope::All, settings, snapshot)?.0;
        index.link_parents(0..index.entries.len());
        Ok(index)
    }

    fn updated(mut self, settings: &Settings, snapshot: &Transaction) -> Result<Self, Diagnostic> {
        let (edits, known) = (snapshot.edits()?, self.edits.changes());
        if known.last() != known.len().checked_sub(1).and_then(|last| edits.changes().get(last)) {
            return Self::of(self.key, settings, snapshot);
        }
        if edits.last_change_of_phrases() != self.edits.last_change_of_phrases() {
            let phrases = snapshot.phrases()?;
            if !self.languages.has_same_phrase_keys(&phrases) {
                return Self::of(self.key, settings, snapshot);
            }
            self.shared.set_phrases(&phrases);
        }
        let steps = edits.changes_after(self.edits.latest()).iter().flat_map(|change| &change.steps);
        let mut items: BTreeSet<ItemId> = steps.filter_map(|step| step.row.item().cloned()).collect();
        let loaded = snapshot.loaded_fingerprint()?;
        if std::mem::replace(&mut self.loaded, loaded) != loaded {
            let rows = edits.changes().iter().flat_map(|change| &change.steps).map(|step| &step.row);
            items.extend(
                rows.filter(|row| matches!(row, RowId::Price(_))).filter_map(|row| row.item().cloned()),
            );
        }
        self.edits = edits;
        if items.is_empty() {
            return Ok(self);
        }
        let before = std::mem::replace(&mut self.set_aside, set_aside(snapshot)?);
        items.extend(before.symmetric_difference(&self.set_aside).cloned());
        let items = Vec::from_iter(items);
        let (entries, has_new_translatable) = self.read(Scope::Items(&items), settings, snapshot)?;
        if has_new_translatable {
            return Self::of(self.key, settings, snapshot);
        }
        let mut entries: BTreeMap<_, _> =
            entries.into_iter().map(|entry| (entry.id.clone(), entry)).collect();
        let mut has_shifted = false;
        for id in &items {
            has_shifted |= self.position(id).is_ok() != entries.contains_key(id);
            match (self.position(id), entries.remove(id)) {
                (Ok(position), Some(entry)) => self.entries[position] = entry,
                (Err(position), Some(entry)) => self.entries.insert(position, entry),
                (Ok(position), None) => drop(self.entries.remove(position)),
                (Err(_), None) => {}
            }
        }
        let relinked: Vec<_> = match has_shifted {
            true => (0..self.entries.len()).collect(),
            false => items.iter().filter_map(|id| self.position(id).ok()).collect(),
        };
        self.link_parents(relinked.into_iter());
        Ok(self)
    }

    fn link_parents(&mut self, positions: impl Iterator<Item = usize>) {
        for at in positions {
            let parent = self.entries[at].parent.as_ref().and_then(|id| self.position(id).ok());
            self.entries[at].parent_position = parent;
        }
    }

    fn position(&self, id: &ItemId) -> Result<usize, usize> {
        self.entries.binary_search_by(|entry| entry.id.cmp(id))
    }

    pub fn get(&self, id: &ItemId) -> Option<&IndexEntry> {
        self.position(id).ok().map(|position| &self.entries[position])
    }

    /// The entry's ancestors, nearest first.
    pub fn ancestors<'i>(&'i self, entry: &'i IndexEntry) -> impl Iterator<Item = &'i IndexEntry> {
        std::iter::successors(Some(entry), |entry| self.entries.get(entry.parent_position?)).skip(1)
    }

    /// Reads the entries of a scope, sorted by id. It also returns whether they showed a further part to be
    /// translatable, which affects every entry.
    fn read(
        &mut self,
        scope: Scope,
        settings: &Settings,
        snapshot: &Transaction,
    ) -> Result<(Vec<IndexEntry>, bool), Diagnostic> {
        let (items, facts, packages) =
            (snapshot.items(scope)?, snapshot.facts(scope)?, snapshot.packages(scope)?);
        self.shared.read_labels(snapshot)?;
        let mut has_new_translatable = false;
        for value in items.iter().flat_map(|item| facts.of(item.id.as_str())) {
            has_new_translatable |= self.languages.record_language(&value);
        }
        let (terms, mut rest) = (SearchTerms::of(settings, snapshot)?, packages.as_slice());
        let (mut entries, mut values) = (Vec::with_capacity(items.len()), Vec::new());
        for item in items {
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|package| package.item == item.id).count());
            values.clear();
            values.extend(facts.of(item.id.as_str()));
            let terms = terms.of_item(&item.id, &values, own);
            let printed = self.shared.printed(settings, &values, own);
            let mut entry = self.entry(item, &values, terms, printed);
            if entry.kind == Some(Kind::Product) && entry.name.is_none() {
                entry.variant = self.shared.variant(settings, &values, own);
            }
            entries.push(entry);
        }
        for id in snapshot.flags(scope)?.iter().filter_map(|flag| flag.row.item()) {
            let position = entries.binary_search_by(|entry| entry.id.cmp(id)).unwrap_or_else(|position| {
                entries.insert(position, IndexEntry::gone(id));
                position
            });
            entries[position].flags += 1;
        }
        Ok((entries, has_new_translatable))
    }

    fn entry(&self, item: Item, facts: &[FactValue], mut terms: String, printed: Printed) -> IndexEntry {
        // A code such as `67-64-1` is found without its hyphens too.
        let mut folded = fold(&terms);
        let is_code =
            |term: &&str| term.contains('-') && term.bytes().all(|it| it == b'-' || it.is_ascii_digit());
        for code in Vec::from_iter(terms.lines().filter(is_code).map(str::to_owned)) {
            folded.extend(["\n", &code.replace('-', "")]);
            terms.extend(["\n", &code]);
        }
        let mut missing: Vec<_> = self.languages.missing(facts).map(|(_, language)| language).collect();
        missing.sort_unstable();
        missing.dedup();
        IndexEntry {
            is_edited: self.edits.of_item(item.id.as_str()).next().is_some(),
            id: item.id,
            kind: Some(item.kind),
            parent: item.parent,
            parent_position: None,
            seq: item.seq,
            name: self.languages.name(facts).map(Text::from),
            variant: None,
            is_retired: item
                .status
                .is_some_and(|it| self.languages.settings.data.is_on_sale(&it) != Some(true)),
            flags: 0,
            missing,
            folded,
            terms,
            printed,
        }
    }
}

fn set_aside(snapshot: &Transaction) -> Result<BTreeSet<ItemId>, Diagnostic> {
    Ok(snapshot.violations()?.keys().filter_map(|row| row.item().cloned()).collect())
}

impl IndexEntry {
    fn gone(id: &ItemId) -> Self {
        let (kind, parent, parent_position, seq, name, missing, printed) = Default::default();
        let (terms, folded) = (id.to_string(), fold(id.as_str()));
        Self {
            id: id.clone(),
            kind,
            parent,
            parent_position,
            seq,
            printed,
            name,
            variant: None,
            is_retired: false,
            is_edited: true,
            flags: 0,
            missing,
            terms,
            folded,
        }
    }
}

/// The fact types and package columns that name an item.
struct SearchTerms(Vec<Text>);

impl SearchTerms {
    fn of(settings: &Settings, snapshot: &Transaction) -> Result<Self, Diagnostic> {
        let types = snapshot.fact_types()?;
        let names = types.iter().map(|info| &info.kind).filter(|kind| kind.as_str().ends_with("_name"));
        let checked = settings.facts.iter().filter(|(_, fact)| fact.check.is_some()).map(|(kind, _)| kind);
        let referred = settings.publications.values().flat_map(|publication| &publication.xrefs);
        let own = names.chain(checked).chain(referred).map(|kind| kind.as_str());
        Ok(Self(["name", "synonym", "cas", "gtin"].into_iter().chain(own).map(Text::from).collect()))
    }

    fn of_item(&self, id: &ItemId, facts: &[FactValue], packages: &[Package]) -> String {
        let names = |kind: &str| self.0.iter().any(|it| it == kind);
        let of_facts = facts.iter().filter(|it| it.part == "value" && names(it.kind)).map(|it| it.value);
        let skus = packages.iter().map(|package| package.sku.as_str());
        let columns = packages.iter().flat_map(|package| &package.extra);
        let codes = columns.filter(|(column, _)| names(column.as_str())).map(|(_, code)| code.as_str());
        let mut terms = id.to_string();
        terms.extend(of_facts.chain(skus).chain(codes).flat_map(|term| ["\n", term]));
        terms
    }
}
