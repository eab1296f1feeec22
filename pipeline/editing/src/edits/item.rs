//! One item as an editor sees it: each row with its loaded cells, its edits, and its origin.

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use galley_load::edit::{Version, flag_warning};
use galley_model::{
    Country, Currency, Diagnostic, EditionName, FactType, FactValue, ItemId, Language, PartName, Place,
    PriceList, PublicationName, Restricted, Settings, TableName, status,
};
use galley_store::edits::{Cells, Entry, Flag, Layer, RowId};
use galley_store::{Scope, Store, Transaction};
use schemars::JsonSchema;
use serde::Serialize;

use super::index::{ContentIndex, IndexEntry, SearchIndex};
use super::origins::{WrittenRows, origins};
use super::search::{Hit, Hits, Search};

/// The most phrase keys that are offered for one item.
const MOST_PHRASE_KEYS: usize = 2000;

#[derive(Serialize, JsonSchema)]
pub struct ItemDetails {
    pub item: Hit,
    /// The version to give as `from` when saving an edit of this item.
    pub version: Version,
    /// The ids of the items above it, the outermost first.
    pub ancestors: Vec<ItemId>,
    /// The first 50 of the items directly beneath it.
    pub children: Hits,
    /// The item's own row, its facts, packages, prices and restrictions, and those of its outline rows and suppressions that
    /// have an edit.
    pub rows: Vec<RowDetails>,
    /// The facts that a translation would fill.
    pub missing: Vec<RowId>,
    /// All the fact types in the store.
    pub fact_types: Vec<FactTypeDetails>,
    pub table_types: Vec<TableName>,
    /// What the items above it pass on to it, the nearest first.
    pub inherited: Vec<InheritedState>,
    /// The editions that are for a country, which is what a restriction names.
    pub editions: Vec<EditionCountries>,
    /// The currencies that prices or editions have.
    pub currencies: Vec<Currency>,
    pub price_lists: Vec<PriceList>,
    /// The usual statuses, and those of the settings, each with whether it means "on sale".
    pub statuses: BTreeMap<String, bool>,
    /// The first 2,000 keys of phrases, which a fact can have as its value.
    pub phrase_keys: Vec<String>,
    /// The file that the feeds read, if the project has no other source.
    pub export: Option<String>,
}

/// An item above this one that is not on sale, or is restricted.
#[derive(Serialize, JsonSchema)]
pub struct InheritedState {
    pub item: ItemId,
    /// Its status, if that keeps it out of print.
    pub status: Option<String>,
    pub restricted_in: Vec<Country>,
}

#[derive(Serialize, JsonSchema)]
pub struct EditionCountries {
    pub publication: PublicationName,
    pub edition: EditionName,
    pub country: Option<Country>,
    /// The countries of its base. What is restricted in all of them is left out.
    pub base_countries: Vec<Country>,
}

#[derive(Serialize, JsonSchema)]
pub struct RowDetails {
    pub row: RowId,
    /// The row's name in words.
    pub title: String,
    /// The cells as builds read them. Null for a row that is removed or set aside.
    pub cells: Option<Cells>,
    /// The cells as files, feeds and clones give them, without edits.
    pub loaded: Option<Cells>,
    /// Where files and feeds give the row. Prices and phrases have none, since those would take too long to find.
    pub origins: Vec<Place>,
    pub edit: Option<EditDetails>,
    /// For a stale translation, the text that it was translated from. Setting its value, even to the same, confirms
    /// it.
    pub stale: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct EditDetails {
    /// The cells that people have set. An empty text is a cell that they have emptied.
    pub cells: Cells,
    /// The loaded values of those cells when the edit was made.
    pub beneath: Cells,
    /// The number of the last change to the row.
    pub change: u64,
    pub who: String,
    pub when: String,
    /// The warning `changed-beneath-edit` or `edit-set-aside`.
    pub flag: Option<Diagnostic>,
}

impl EditDetails {
    pub(super) fn of(entry: &Entry, flag: Option<&Flag>) -> Self {
        Self {
            cells: entry.edit.cells.clone(),
            beneath: entry.edit.beneath.clone(),
            change: entry.change,
            who: entry.who.clone(),
            when: entry.when.clone(),
            flag: flag.map(flag_warning),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct FactTypeDetails {
    pub name: FactType,
    pub parts: Vec<PartName>,
    /// The parts that have a value for each language.
    pub text_parts: Vec<PartName>,
}

impl ContentIndex {
    /// Returns `None` if there is no such item, and no edit that waits for one.
    pub fn item(
        &self,
        store: &Store,
        settings: &Settings,
        id: &ItemId,
    ) -> Result<Option<ItemDetails>, Diagnostic> {
        let found = self.with(store, settings, |index, snapshot| {
            index
                .get(id)
                .map(|entry| index.details(entry, settings, &snapshot).map(|details| (details, snapshot)))
        })?;
        let Some((details, snapshot)) = found.transpose()? else { return Ok(None) };
        Ok(Some(ItemDetails { rows: rows(&self.written, &snapshot, settings, id)?, ..details }))
    }
}

impl SearchIndex {
    fn details(
        &self,
        entry: &IndexEntry,
        settings: &Settings,
        snapshot: &Transaction,
    ) -> Result<ItemDetails, Diagnostic> {
        let (id, languages) = (&entry.id, &self.languages);
        let facts = snapshot.facts(Scope::Items(slice::from_ref(id)))?;
        let facts: Vec<_> = facts.of(id.as_str()).collect();
        let fact_types = snapshot.fact_types()?.into_iter().map(|info| {
            let kind = info.kind.as_str();
            let is_text = |part: &&PartName| languages.is_translatable(kind, part.as_str());
            let text_parts = info.parts.iter().filter(is_text).cloned().collect();
            FactTypeDetails { name: info.kind, parts: info.parts, text_parts }
        });
        let mut ancestors: Vec<_> = self.ancestors(entry).map(|above| above.id.clone()).collect();
        let inherited = inherited(snapshot, settings, &ancestors)?;
        ancestors.reverse();
        let mut phrase_keys = Vec::from_iter(snapshot.phrases()?.into_iter().map(|it| it.key.to_string()));
        phrase_keys.dedup();
        phrase_keys.truncate(MOST_PHRASE_KEYS);
        Ok(ItemDetails {
            item: self.hit(entry, 0),
            version: Version::of_item(snapshot, id)?,
            ancestors,
            children: self.search(&Search { parent: Some(id.clone()), ..Search::default() }),
            rows: Vec::new(),
            missing: languages
                .missing(&facts)
                .map(|(text, at)| translation(id, &text, Some(languages.all[at].clone())))
                .collect(),
            fact_types: fact_types.collect(),
            table_types: settings.tables.keys().cloned().collect(),
            inherited,
            editions: editions(snapshot, settings)?,
            currencies: known_currencies(snapshot, settings)?,
            price_lists: snapshot.price_lists()?,
            statuses: statuses(settings),
            phrase_keys,
            export: settings
                .sources
                .values()
                .next()
                .filter(|_| settings.sources.len() == 1)
                .and_then(|it| it.path.clone()),
        })
    }
}

fn inherited(
    snapshot: &Transaction,
    settings: &Settings,
    ancestors: &[ItemId],
) -> Result<Vec<InheritedState>, Diagnostic> {
    let (items, restrictions) = (snapshot.items(Scope::Items(ancestors))?, snapshot.restrictions()?);
    let state = |id: &ItemId| {
        let status = items.iter().find(|it| it.id == *id).and_then(|it| it.status.as_deref());
        let own =
            restrictions.iter().filter(|it| matches!(&it.subject, Restricted::Item(item) if item == id));
        InheritedState {
            item: id.clone(),
            status: status.filter(|it| settings.data.is_on_sale(it) != Some(true)).map(str::to_owned),
            restricted_in: own.map(|it| it.country.clone()).collect(),
        }
    };
    Ok(ancestors.iter().map(state).filter(|it| it.status.is_some() || !it.restricted_in.is_empty()).collect())
}

fn editions(snapshot: &Transaction, settings: &Settings) -> Result<Vec<EditionCountries>, Diagnostic> {
    let (currencies, mut all) = (snapshot.currencies()?, Vec::new());
    for (name, publication) in &settings.publications {
        all.extend(publication.editions(&settings.languages, &currencies).into_iter().map(|it| {
            EditionCountries {
                publication: name.clone(),
                base_countries: publication
                    .bases
                    .get(&it.base)
                    .map(|base| base.countries.clone())
                    .unwrap_or_default(),
                edition: it.name,
                country: it.country,
            }
        }));
    }
    all.retain(|it| it.country.is_some() || !it.base_countries.is_empty());
    Ok(all)
}

/// Returns the currencies of the editions, and then the others that have prices.
pub(super) fn known_currencies(
    snapshot: &Transaction,
    settings: &Settings,
) -> Result<Vec<Currency>, Diagnostic> {
    let (priced, mut seen) = (snapshot.currencies()?, BTreeSet::new());
    let editions = settings.publications.values().flat_map(|it| it.editions(&settings.languages, &priced));
    let all = editions.filter_map(|it| it.currency).chain(priced.iter().cloned());
    Ok(all.filter(|it| seen.insert(it.clone())).collect())
}

fn statuses(settings: &Settings) -> BTreeMap<String, bool> {
    let own = settings.data.on_sale.iter().chain(&settings.data.not_on_sale).map(String::as_str);
    let all = ["active", "new", "draft", status::DISCONTINUED].into_iter().chain(own);
    all.filter_map(|it| Some((it.to_owned(), settings.data.is_on_sale(it)?))).collect()
}

fn translation(item: &ItemId, of: &FactValue, language: Option<Language>) -> RowId {
    RowId::Fact { item: item.clone(), kind: of.kind.into(), seq: of.seq, part: of.part.into(), language }
}

fn rows(
    written: &WrittenRows,
    snapshot: &Transaction,
    settings: &Settings,
    id: &ItemId,
) -> Result<Vec<RowDetails>, Diagnostic> {
    let edits = snapshot.edits()?;
    let edited: BTreeSet<_> = edits.of_item(id.as_str()).map(|(row, _)| row).collect();
    let layer = |layer| -> Result<_, Diagnostic> {
        let mut rows = snapshot.content_of(layer, id)?;
        rows.extend(snapshot.prices_of_item(layer, id)?);
        rows.extend(snapshot.cells(layer, &edited)?);
        Ok(rows)
    };
    let (mut shown, loaded, mut origins) =
        (layer(Layer::Edited)?, layer(Layer::Loaded)?, origins(written, snapshot, id)?);
    // A price whose SKU has gone to another item is that item's now.
    let violations = snapshot.violations()?;
    shown.retain(|row, _| row.price().is_none() || !violations.contains_key(row));
    let scope = Scope::Items(slice::from_ref(id));
    let (flags, packages) = (snapshot.flags(scope)?, snapshot.packages(scope)?);

    let mut all = Vec::from_iter(BTreeSet::from_iter(shown.keys().chain(edited.iter().copied())));
    // Packages come last, in the order in which they print.
    all.sort_by_key(|row| match row {
        RowId::Package { sku, .. } => {
            Some(packages.iter().position(|it| it.sku == *sku).unwrap_or(usize::MAX))
        }
        _ => None,
    });
    let facts = snapshot.facts(scope)?;
    let facts = Vec::from_iter(facts.of(id.as_str()));
    let stale = facts.iter().filter(|it| it.is_stale(&facts, &settings.languages));
    let stale: BTreeMap<_, _> =
        stale.map(|it| (translation(id, it, it.language.parse().ok()), it.source)).collect();
    let details = |row: &RowId| RowDetails {
        row: row.clone(),
        title: row.to_string(),
        cells: shown.get(row).cloned(),
        loaded: loaded.get(row).cloned(),
        stale: stale.get(row).map(|source| (*source).to_owned()),
        origins: origins.remove(row).unwrap_or_default(),
        edit: edits.get(row).map(|entry| EditDetails::of(entry, flags.iter().find(|flag| flag.row == *row))),
    };
    Ok(all.into_iter().map(details).collect())
}
