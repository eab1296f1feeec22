//! Merges restrictions, phrases, outline rows and suppressions.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{
    BaseName, Language, OutlineRow, Phrase, PlaceAs, PublicationName, Restricted, Restriction, Sort,
    Suppression,
};
use galley_store::StoreTable;
use galley_store::edits::Layer;

use super::items::Items;
use super::packages::Skus;
use super::rows::{self, Origin, SameKeyRows, SourcedRow};
use super::{Merge, errors, translations};
use crate::Result;

impl Merge<'_> {
    pub fn restrictions(&mut self, items: &Items, skus: &Skus) -> Result<()> {
        let batches = self.transaction.written(&StoreTable::Restrictions)?;
        let mut restrictions = BTreeSet::new();
        for SourcedRow { origin, row } in rows::unpack::<Restriction>(&batches)? {
            let subject = match row.subject {
                Restricted::Item(id) => {
                    self.find(id.as_str(), items, origin, "item").map(|_| Restricted::Item(id))
                }
                Restricted::Sku(sku) if skus.listed.contains(&sku) => Some(Restricted::Sku(sku)),
                // Restricting the item makes the restriction hold even if no price makes the product a SKU.
                Restricted::Sku(sku) if skus.is_bare_product(sku.as_str(), items) => {
                    Some(Restricted::Item(sku.as_str().into()))
                }
                Restricted::Sku(sku) if self.made.skus.contains(&sku) => Some(Restricted::Sku(sku)),
                Restricted::Sku(sku) => {
                    let problem = self.unknown_sku(sku.as_str(), items, skus, origin);
                    self.problems.extend(problem);
                    None
                }
            };
            restrictions.extend(subject.map(|subject| Restriction { subject, country: row.country }));
        }
        self.transaction.replace_table(&StoreTable::Restrictions, &restrictions)
    }

    pub fn phrases(&mut self) -> Result<()> {
        let batches = self.transaction.written(&StoreTable::Phrases)?;
        let mut phrases = rows::unpack::<Phrase>(&batches)?;
        phrases.sort_by(|a, b| (&a.row.key, &a.row.language).cmp(&(&b.row.key, &b.row.language)));
        let earlier = self.transaction.phrases_in(Layer::Loaded)?;
        translations::add_phrase_sources(
            &mut phrases,
            &earlier,
            &self.strict_texts,
            &self.settings.languages,
        );
        // A stale translation gives way to any other text for its key and language.
        let all = Vec::from_iter(phrases.iter().map(|written| written.row.clone()));
        let is_stale = Phrase::stale(&all, &self.settings.languages);
        let fresh =
            BTreeSet::from_iter(all.iter().filter(|it| !is_stale(it)).map(|it| (&it.key, &it.language)));
        phrases
            .retain(|SourcedRow { row, .. }| !is_stale(row) || !fresh.contains(&(&row.key, &row.language)));
        let mut store_table = self.transaction.rewrite(&StoreTable::Phrases)?;
        for rows in phrases.chunk_by(|a, b| (&a.row.key, &a.row.language) == (&b.row.key, &b.row.language)) {
            let Phrase { key, language, .. } = &rows[0].row;
            let column = || language.as_ref().map_or(key.to_string(), |it: &Language| format!("{key}@{it}"));
            let mut same_key = SameKeyRows { rows, item: None, problems: &mut self.problems };
            if let Some((written, _)) = same_key.agreed_value(column, |phrase| Some(&phrase.text)) {
                store_table.push(&written.row)?;
            }
        }
        store_table.finish()
    }

    /// Stores the outline rows, which stay separate and in order. Rows for the same placement must not contradict each
    /// other.
    pub fn outline(&mut self, items: &Items) -> Result<()> {
        let batches = self.transaction.written(&StoreTable::Outline)?;
        let mut rows = rows::unpack::<OutlineRow>(&batches)?;
        rows.retain(|SourcedRow { origin, row }| {
            self.check_scope(&row.publication, row.base.as_ref(), *origin);
            if let Some(table) =
                row.table.as_ref().filter(|it| !origin.is_person() && it.as_str() != OutlineRow::NONE)
            {
                self.check_table_type(table, origin.cell(Some(&row.item), "table"));
            }
            let item = self.find(row.item.as_str(), items, *origin, "item");
            let parent = row.parent.as_ref().map(|id| self.find(id.as_str(), items, *origin, "parent"));
            item.is_some() && parent.is_none_or(|parent| parent.is_some())
        });
        rows.sort_by(|a, b| a.row.publication.cmp(&b.row.publication));
        self.transaction.replace_table(&StoreTable::Outline, rows.iter().map(|written| &written.row))?;

        let mut placements: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for SourcedRow { origin, row } in &rows {
            let key = (&row.publication, &row.item, &row.base, &row.parent, &row.via);
            placements.entry(key).or_default().push(SourcedRow { origin: *origin, row });
        }
        for ((_, item, ..), rows) in &placements {
            let mut same_key = SameKeyRows { rows, item: Some(item), problems: &mut self.problems };
            same_key.value("seq", |row| row.seq);
            same_key.keyword("sort", |row| row.sort, Sort::as_str);
            same_key.value("table", |row| row.table.as_ref());
            same_key.value("widgets", |row| row.widgets.as_ref());
            same_key.value("exclude", |row| row.exclude);
            same_key.keyword("as", |row| row.place_as, PlaceAs::as_str);
            same_key.value("select", |row| row.select.as_ref());
            same_key.value("place", |row| row.places);
        }
        Ok(())
    }

    pub fn suppressions(&mut self, items: &Items) -> Result<()> {
        let batches = self.transaction.written(&StoreTable::Suppressions)?;
        let mut rows = rows::unpack::<Suppression>(&batches)?;
        rows.retain(|SourcedRow { origin, row }| {
            self.check_scope(&row.publication, row.base.as_ref(), *origin);
            row.item.as_ref().is_none_or(|id| self.find(id.as_str(), items, *origin, "item").is_some())
        });
        rows.sort_by(|a, b| a.row.publication.cmp(&b.row.publication));
        self.transaction.replace_table(&StoreTable::Suppressions, rows.iter().map(|written| &written.row))
    }

    fn check_scope(&mut self, name: &PublicationName, base: Option<&BaseName>, origin: Origin) {
        if let Some(problem) =
            errors::unknown_scope(self.settings, name, base).filter(|_| !origin.is_person())
        {
            let place = origin.cell(None, problem.place.field.as_deref().unwrap_or_default());
            self.problems.push(problem.at(place));
        }
    }
}
