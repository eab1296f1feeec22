//! Lays the edits over the pages of a merged table, so that every reader sees them.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{
    Currency, FactValue, Fingerprint, ItemId, Language, OutlineRow, Package, Price, PriceList, Restricted,
    Restriction, Sku, Suppression,
};

use super::resolution::Resolution;
use super::{Cells, Edit, Editable, Edits, Presence, RowId, phrases, prices};
use crate::pack::{self, Row};
use crate::read::Keys;
use crate::{ChildRow, FactRow, FactTypeRow, ItemRow, Pages, Result, StoreTable, Transaction};

impl Transaction {
    /// Applies the edits to `pages`, which are the table's pages that would hold `keys`.
    pub(crate) fn with_edits(&self, table: &StoreTable, keys: &Keys, mut pages: Pages) -> Result<Pages> {
        let edits = self.edits()?;
        if edits.is_empty() {
            return Ok(pages);
        }
        let overlay = Overlay { resolution: &*self.resolve_edits(&edits)?, edits: &edits, keys };
        overlay.apply(table, &mut pages).ok_or_else(|| self.damaged())?;
        Ok(pages)
    }

    /// Returns a fingerprint of all that edits add to the tables other than prices, or None if they add nothing.
    pub(crate) fn edits_fingerprint(&self) -> Result<Option<Fingerprint>> {
        let edits = self.edits()?;
        let resolution = self.resolve_edits(&edits)?;
        let (digest, own_skus) = (edits.content_digest(), &resolution.own_skus);
        Ok((digest.is_some() || !own_skus.is_empty()).then(|| Fingerprint::of(&(digest, own_skus))))
    }
}

/// Applies edits to packed rows. Its functions return None if a row cannot be unpacked.
struct Overlay<'a> {
    edits: &'a Edits,
    resolution: &'a Resolution,
    keys: &'a Keys<'a>,
}

impl<'a> Overlay<'a> {
    fn apply(&self, table: &StoreTable, pages: &mut Pages) -> Option<()> {
        let tree = &self.resolution.tree;
        let items_with = |is_of_table: fn(&RowId) -> bool| {
            let edited =
                self.edits.iter().filter(move |(row, _)| is_of_table(row)).filter_map(|(row, _)| row.item());
            edited.chain(&tree.absent).map(ItemId::as_str)
        };
        match table {
            StoreTable::Items => self.splice(pages, tree.edited.keys().map(ItemId::as_str), |id, _, out| {
                tree.edited.get(id).map(|row| pack::push_row(out, row))
            }),
            StoreTable::Children => self.children(pages),
            StoreTable::Facts => {
                let items = items_with(|row| matches!(row, RowId::Fact { .. }));
                self.splice(pages, items, |item, rows, out| self.facts(item, rows, out))
            }
            StoreTable::FactTypes => self.fact_types(pages),
            StoreTable::Packages => {
                let items = items_with(|row| matches!(row, RowId::Package { .. }));
                let items = items.chain(self.resolution.own_skus.iter().map(ItemId::as_str));
                self.splice(pages, items, |item, rows, out| self.packages(item, rows, out))
            }
            StoreTable::Prices(currency) => self.prices(currency, pages),
            StoreTable::PriceLists => self.price_lists(pages),
            StoreTable::Phrases => self.phrases(pages),
            StoreTable::Restrictions => self.restrictions(pages),
            StoreTable::Outline => {
                self.lists::<OutlineRow>(pages, |row| matches!(row, RowId::Outline { .. }))
            }
            StoreTable::Suppressions => {
                self.lists::<Suppression>(pages, |row| matches!(row, RowId::Suppression { .. }))
            }
            _ => Some(()),
        }
    }

    fn applicable(
        &self,
        rows: impl Iterator<Item = &'a RowId>,
    ) -> impl Iterator<Item = (&'a RowId, &'a Edit)> {
        rows.filter_map(|row| Some((row, self.resolution.applicable(self.edits, row)?)))
    }

    fn applicable_to(&self, item: &str) -> impl Iterator<Item = (&'a RowId, &'a Edit)> {
        self.applicable(self.edits.of_item(item).map(|(row, _)| row))
    }

    fn all_applicable(&self, is_wanted: fn(&RowId) -> bool) -> impl Iterator<Item = (&'a RowId, &'a Edit)> {
        self.applicable(self.edits.iter().map(|(row, _)| row).filter(move |row| is_wanted(row)))
    }

    /// Replaces the packed rows of each of `keys`, which may have none so far, by what `rewrite` writes.
    fn splice<'k>(
        &self,
        pages: &mut Pages,
        keys: impl Iterator<Item = &'k str>,
        mut rewrite: impl FnMut(&str, &str, &mut String) -> Option<()>,
    ) -> Option<()> {
        let mut by_page: BTreeMap<usize, BTreeSet<&str>> = BTreeMap::new();
        for key in keys.filter(|key| self.keys.contains(key)) {
            let page = pages.0.partition_point(|page| pack::key(page) <= key).saturating_sub(1);
            by_page.entry(page).or_default().insert(key);
        }
        if pages.0.is_empty() {
            pages.0.push(String::new());
        }
        for (number, keys) in by_page {
            let old = std::mem::take(&mut pages.0[number]);
            let (new, mut rows, mut done) = (&mut pages.0[number], pack::split_rows(&old).peekable(), 0);
            let mut skip_while = |is_skipped: &dyn Fn(&str) -> bool| {
                while rows.next_if(|(_, row)| is_skipped(pack::key(row))).is_some() {}
                rows.peek().map_or(old.len(), |(start, _)| *start)
            };
            for key in keys {
                let (start, end) = (skip_while(&|it| it < key), skip_while(&|it| it == key));
                new.push_str(&old[done..start]);
                rewrite(key, &old[start..end], new)?;
                done = end;
            }
            new.push_str(&old[done..]);
        }
        Some(())
    }

    fn children(&self, pages: &mut Pages) -> Option<()> {
        let tree = &self.resolution.tree;
        let mut arrivals: BTreeMap<&str, Vec<&ItemRow>> = BTreeMap::new();
        for row in tree.edited.values() {
            if let Some(left) = tree.loaded(&row.id).and_then(|row| row.parent.as_ref()) {
                arrivals.entry(left.as_str()).or_default();
            }
            if let Some(parent) = &row.parent {
                arrivals.entry(parent.as_str()).or_default().push(row);
            }
        }
        self.splice(pages, arrivals.keys().copied(), |parent, rows, out| {
            let mut children: Vec<ChildRow> = pack::unpack_all(rows)?;
            children.retain(|row| !tree.edited.contains_key(&row.child.id));
            let arrived = arrivals.get(parent)?.iter();
            children
                .extend(arrived.map(|row| ChildRow { parent: parent.into(), child: ItemRow::clone(row) }));
            children.sort_by(|a, b| a.child.id.cmp(&b.child.id));
            children.iter().for_each(|row| pack::push_row(out, row));
            Some(())
        })
    }

    fn facts(&self, item: &str, rows: &str, out: &mut String) -> Option<()> {
        if self.resolution.tree.absent.contains(item) {
            return Some(());
        }
        let loaded = pack::unpack_all::<FactRow>(rows)?.into_iter().map(|row| row.fact);
        let mut facts: BTreeMap<_, _> =
            loaded.map(|it| ((it.kind, it.seq, it.part, it.language), it)).collect();
        // The loaded texts that people have changed, each with the number of that change.
        let (mut replaced, mut edited) = (BTreeMap::new(), BTreeMap::new());
        for (row, edit) in self.applicable_to(item) {
            let RowId::Fact { kind, seq, part, language, .. } = row else { continue };
            let key = (kind.as_str(), *seq, part.as_str(), language.as_ref().map_or("", Language::as_str));
            let (old, change) = (facts.remove(&key), self.edits.get(row)?.change);
            let (source, (kind, seq, part, language)) = (edit.translates.as_deref().unwrap_or_default(), key);
            let new = match edit.cells.get("value") {
                Some(value) => Some(FactValue { kind, seq, part, language, value, source }),
                None if edit.presence == Presence::Removed || edit.translates.is_none() => None,
                // A confirmation holds for the text that was confirmed, and for no later one.
                None => old.map(|old| match edit.beneath.get("value") {
                    Some(confirmed) if confirmed == old.value => FactValue { source, ..old },
                    _ => old,
                }),
            };
            facts.extend(new.map(|new| (key, new)));
            edited.insert(key, change);
            if let Some(old) = old.filter(|_| language.is_empty() || edit.is_source) {
                replaced.insert((kind, seq, part), (old.value, change));
            }
        }
        for (key, mut fact) in facts {
            // A translation that does not name its source was made of the text that a person has changed since.
            if let Some(&(text, change)) = replaced.get(&(fact.kind, fact.seq, fact.part))
                && fact.source.is_empty()
                && edited.get(&key).is_none_or(|own| *own < change)
            {
                fact.source = text;
            }
            pack::push_row(out, &FactRow { item, fact });
        }
        Some(())
    }

    /// Appends the fact types and parts that only people have used, sorted by name.
    fn fact_types(&self, pages: &mut Pages) -> Option<()> {
        let (mut parts, mut labels) = (BTreeSet::new(), BTreeMap::new());
        for (row, edit) in self.all_applicable(|row| matches!(row, RowId::Fact { .. })) {
            if let (RowId::Fact { kind, part, .. }, Presence::Added) = (row, edit.presence) {
                parts.insert((kind.as_str(), part.as_str()));
                labels.extend(edit.label.as_deref().map(|label| (kind.as_str(), label)));
            }
        }
        let loaded = pages.rows().map(pack::unpack::<(&str, &str)>).collect::<Option<BTreeSet<_>>>()?;
        let mut page = String::new();
        for (kind, part) in parts.into_iter().filter(|it| !loaded.contains(it)) {
            let label = labels.get(kind).copied().unwrap_or(kind).to_owned();
            pack::push_row(&mut page, &FactTypeRow::new(kind.into(), part.into(), label));
        }
        pages.0.push(page);
        Some(())
    }

    fn packages(&self, item: &str, rows: &str, out: &mut String) -> Option<()> {
        if self.resolution.tree.absent.contains(item) {
            return Some(());
        }
        let mut packages: Vec<Package> = pack::unpack_all(rows)?;
        for (row, edit) in self.applicable_to(item) {
            let RowId::Package { sku, .. } = row else { continue };
            let position = packages.iter().position(|package| package.sku == *sku).unwrap_or(packages.len());
            let old = (position < packages.len()).then(|| packages.remove(position));
            if let Some(cells) = edit.over(old.as_ref().map(Package::cells)) {
                let (mut new, order) =
                    (Package::from_cells(row, &cells)?, old.map(|it| it.extra).unwrap_or_default());
                new.extra
                    .sort_by_key(|(name, _)| order.iter().position(|it| it.0 == *name).unwrap_or(usize::MAX));
                packages.insert(position, new);
            }
        }
        if self.resolution.own_skus.contains(item) {
            let row = RowId::Package { item: item.into(), sku: item.into() };
            packages.push(Package::from_cells(&row, &Cells::new())?);
        }
        // Packages without a `seq` keep their order.
        packages.sort_by_key(|it| (it.seq.is_none(), it.seq.map(|seq| (seq, it.sku.clone()))));
        packages.iter().for_each(|row| pack::push_row(out, row));
        Some(())
    }

    fn prices(&self, currency: &Currency, pages: &mut Pages) -> Option<()> {
        let edited = &self.resolution.prices;
        let Some(skus) = edited.currencies.get(currency).map(|it| &it.skus) else { return Some(()) };
        self.splice(pages, skus.keys().map(Sku::as_str), |sku, rows, out| {
            let mut all: Vec<Price> = pack::unpack_all(rows)?;
            for (id, edit) in edited.of_sku(self.edits, currency, sku) {
                all.retain(|price| !prices::replaces(id, price));
                if let Some(cells) = edit.over(None) {
                    all.push(id.with_cells(&cells)?);
                }
            }
            all.sort_by_cached_key(|price| {
                let terms = price.terms.as_deref().cloned().unwrap_or_default();
                (terms.list, terms.min_quantity, terms.valid_from, terms.valid_to, terms.territory)
            });
            all.iter().for_each(|row| pack::push_row(out, row));
            Some(())
        })
    }

    fn price_lists(&self, pages: &mut Pages) -> Option<()> {
        self.splice(pages, self.resolution.prices.lists.iter().map(PriceList::as_str), |list, _, out| {
            pack::push_row(out, &list);
            Some(())
        })
    }

    fn phrases(&self, pages: &mut Pages) -> Option<()> {
        let mut by_key: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for (row, entry) in self.edits.of_no_item() {
            if let RowId::Phrase { key, language } = row {
                by_key.entry(key.as_str()).or_default().push((language, &entry.edit));
            }
        }
        self.splice(pages, by_key.keys().copied(), |key, rows, out| {
            let all = phrases::edited(key, pack::unpack_all(rows)?, by_key.get(key)?);
            all.iter().for_each(|row| pack::push_row(out, row));
            Some(())
        })
    }

    fn restrictions(&self, pages: &mut Pages) -> Option<()> {
        let resolution = self.resolution;
        let edits = self.all_applicable(|row| matches!(row, RowId::Restriction { .. }));
        let (removed, added): (Vec<_>, Vec<_>) =
            edits.partition(|(_, edit)| edit.presence == Presence::Removed);
        if removed.is_empty()
            && added.is_empty()
            && resolution.tree.absent.is_empty()
            && resolution.absent_skus.is_empty()
        {
            return Some(());
        }
        let mut rows = pages.rows().map(pack::unpack).collect::<Option<BTreeSet<Restriction>>>()?;
        for (row, _) in removed {
            rows.remove(&row.restriction()?);
        }
        rows.extend(added.iter().filter_map(|(row, _)| row.restriction()));
        rows.retain(|row| match &row.subject {
            Restricted::Item(item) => !resolution.tree.absent.contains(item),
            Restricted::Sku(sku) => !resolution.absent_skus.contains(sku),
        });
        *pages = packed(&rows);
        Some(())
    }

    /// Applies edits to outline rows or suppressions. An edited row replaces all rows with its key, at the place of the
    /// first.
    fn lists<T>(&self, pages: &mut Pages, is_of_table: fn(&RowId) -> bool) -> Option<()>
    where
        T: Editable + for<'r> Row<'r>,
    {
        // Each edit, with the position and the cells of what is loaded under its key.
        let mut edited: BTreeMap<_, (_, Option<(usize, Cells)>)> =
            self.all_applicable(is_of_table).map(|(row, edit)| (row, (edit, None))).collect();
        let absent = &self.resolution.tree.absent;
        if edited.is_empty() && absent.is_empty() {
            return Some(());
        }
        let mut rows = Vec::new();
        for (position, row) in pages.rows().enumerate() {
            let row: T = pack::unpack(row)?;
            let id = row.id();
            match edited.get_mut(&id) {
                _ if id.items_named().any(|item| absent.contains(item)) => {}
                Some((_, loaded)) => loaded.get_or_insert((position, Cells::new())).1.extend(row.cells()),
                None => rows.push(((id.publication().cloned(), position), row)),
            }
        }
        for (id, (edit, loaded)) in edited {
            let (position, loaded) = loaded.unzip();
            if let Some(cells) = edit.over(loaded) {
                rows.push((
                    (id.publication().cloned(), position.unwrap_or(usize::MAX)),
                    T::from_cells(id, &cells)?,
                ));
            }
        }
        rows.sort_by(|a, b| a.0.cmp(&b.0));
        *pages = packed(rows.iter().map(|(_, row)| row));
        Some(())
    }
}

fn packed<'a, 'r, T: Row<'r> + 'a>(rows: impl IntoIterator<Item = &'a T>) -> Pages {
    let mut page = String::new();
    rows.into_iter().for_each(|row| pack::push_row(&mut page, row));
    Pages(vec![page])
}
