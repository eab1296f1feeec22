//! Facts: one value for each item, type, number, part and language.

use galley_model::{FactValue, ItemId};
use galley_store::{FactRow, FactTypeRow, Shelf};
use rustc_hash::FxHashSet;

use super::Merge;
use super::items::Items;
use super::written::{self, Origin, Rivals, Written};
use crate::Result;
use crate::cell::FactKey;

impl Merge<'_> {
    pub fn facts(&mut self, items: &Items) -> Result<()> {
        let batches = self.transaction.written(&Shelf::Facts)?;
        // There are millions, so only where each item's rows start is sorted, and the rows stay packed.
        let mut runs = Vec::new();
        for (number, batch) in batches.iter().enumerate() {
            let mut previous = None;
            for row in batch.rows_from::<&str>(0) {
                let (position, line, item) = row?;
                if previous != Some(item) {
                    let known = self.find(item, items, Origin { batch, line }, "item");
                    runs.extend(known.map(|known| (known.rank, number, position)));
                    previous = known.map(|_| item);
                }
            }
        }
        runs.sort_unstable();

        let (mut shelf, mut facts) = (self.transaction.rewrite(&Shelf::Facts)?, Vec::new());
        for runs in runs.chunk_by(|a, b| a.0 == b.0) {
            facts.clear();
            let mut item = None;
            for &(_, number, position) in runs {
                let batch = &batches[number];
                for row in batch.rows_from::<FactRow>(position) {
                    let (_, line, row) = row?;
                    if *item.get_or_insert(row.item) != row.item {
                        break;
                    }
                    facts.push(Written { origin: Origin { batch, line }, row });
                }
            }
            facts.sort_by_key(|written| key(&written.row.fact));
            let id = item.map(ItemId::from);
            for rows in facts.chunk_by(|a, b| key(&a.row.fact) == key(&b.row.fact)) {
                let FactValue { kind, seq, part, language, .. } = rows[0].row.fact;
                let mut rivals = Rivals { rows, item: id.as_ref(), problems: &mut self.problems };
                let column = || FactKey::spell(kind, part, seq, language);
                if let Some((written, _)) = rivals.settle(column, |row| Some(row.fact.value)) {
                    shelf.push(&written.row)?;
                }
            }
        }
        shelf.finish()
    }

    pub fn fact_types(&self) -> Result<()> {
        let batches = self.transaction.written(&Shelf::FactTypes)?;
        let (rows, mut seen) = (written::rows::<FactTypeRow>(&batches)?, FxHashSet::default());
        let firsts =
            rows.iter().map(|written| &written.row).filter(|row| seen.insert((&row.kind, &row.part)));
        self.transaction.replace_shelf(&Shelf::FactTypes, firsts)
    }
}

fn key<'a>(fact: &FactValue<'a>) -> (&'a str, u32, &'a str, &'a str) {
    (fact.kind, fact.seq, fact.part, fact.language)
}
