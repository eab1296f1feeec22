//! Merges all writers' rows into the content that builds read, with the checks that involve more than one row.
//!
//! Each table is sorted by its key. Rows that share a key must agree in every column that both fill, except that a
//! person's row overrides. Items are merged first, since the other tables refer to them. Prices are merged by currency,
//! in parallel.

mod customers;
pub mod errors;
mod facts;
mod items;
mod lists;
mod packages;
mod prices;
mod rows;
mod translations;

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Currency, Diagnostics, Settings, Text};
use galley_store::{Transaction, Writer};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::Result;
use crate::problems::{MissingData, Problems};
use crate::state::MergeState;
use crate::user_made::UserMade;

/// Merges all tables, except the prices of currencies whose writers have not changed. `advance` is called after each
/// part, with the number of parts.
pub fn all(
    transaction: &Transaction,
    settings: &Settings,
    last: &MergeState,
    missing: &BTreeSet<MissingData>,
    advance: &(dyn Fn(u64) + Sync),
) -> Result<Diagnostics> {
    let writers = transaction.writers()?;
    let prices = price_keys(transaction, &writers)?;
    let currencies: BTreeSet<_> = prices.keys().cloned().chain(transaction.currencies()?).collect();
    let outdated: Vec<_> = currencies
        .into_iter()
        .filter(|it| prices.get(it).is_none_or(|key| last.prices.get(it) != Some(key)))
        .collect();
    let parts = outdated.len() as u64 + 1;
    let priced = Vec::from_iter(prices.keys().cloned());
    let merge_content = || content(transaction, settings, missing, &priced).inspect(|_| advance(parts));
    let merge_prices = || {
        let merged = outdated.par_iter().map(|it| prices::merge(transaction, it).inspect(|_| advance(parts)));
        merged.collect::<Result<Vec<_>>>()
    };
    // Merging a single currency in parallel with the content would save little time, and hold both in memory at once.
    let (clashes, content) = match outdated.len() {
        0 | 1 => (merge_prices(), merge_content()),
        _ => {
            let (content, clashes) = rayon::join(merge_content, merge_prices);
            (clashes, content)
        }
    };
    let mut warnings = content?;
    warnings.extend(clashes?.into_iter().flatten());
    let edits = transaction.edits()?;
    let entry = MergeState {
        key: MergeState::key(&writers, settings, &edits),
        changes: edits.latest(),
        prices,
        warnings,
    };
    entry.write(transaction)?;
    Ok(entry.warnings)
}

fn price_keys(transaction: &Transaction, writers: &[Writer]) -> Result<BTreeMap<Currency, u128>> {
    let mut by_currency: BTreeMap<Currency, Vec<&Writer>> = BTreeMap::new();
    for writer in writers {
        for currency in transaction.written_currencies(&writer.name)? {
            by_currency.entry(currency).or_default().push(writer);
        }
    }
    Ok(by_currency
        .into_iter()
        .map(|(currency, writers)| (currency, MergeState::writers_key(writers)))
        .collect())
}

/// The state that the merges of all tables but prices share.
struct Merge<'a> {
    transaction: &'a Transaction,
    settings: &'a Settings,
    missing: &'a BTreeSet<MissingData>,
    made: UserMade,
    /// The untagged values of the types that may not fall back. Some are the keys of phrases.
    strict_texts: FxHashSet<Text>,
    problems: Problems,
}

fn content(
    transaction: &Transaction,
    settings: &Settings,
    missing: &BTreeSet<MissingData>,
    currencies: &[Currency],
) -> Result<Diagnostics> {
    let made = UserMade::of(&*transaction.edits()?);
    let (strict_texts, problems) = Default::default();
    let mut merge = Merge { transaction, settings, missing, made, strict_texts, problems };
    let items = merge.items()?;
    merge.facts(&items)?;
    merge.fact_types()?;
    let skus = merge.packages(&items)?;
    merge.price_lists()?;
    merge.restrictions(&items, &skus)?;
    merge.phrases()?;
    merge.outline(&items)?;
    merge.suppressions(&items)?;
    let lists = merge.discounts(&items, &skus)?;
    let customers = merge.customers(&lists, currencies)?;
    merge.assortments(&customers, &items, &skus)?;
    Ok(merge.problems.finish())
}
