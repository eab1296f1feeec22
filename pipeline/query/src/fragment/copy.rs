//! Copies the views that a fragment names into a scratch database, and indexes them.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Price, PriceList, Settings};
use galley_pricing::public_lists;
use galley_store::{Fingerprints, Transaction, View};
use rusqlite::params_from_iter;

use super::statement::Statement;
use crate::Result;
use crate::scratch::Scratch;
use crate::stored::prices::WantedPrices;
use crate::table::quote_name;

const NUMERIC_COLUMNS: [&str; 3] = ["seq", "amount", "min_quantity"];

/// Copies of some views. They serve every fragment and language for as long as the content stays the same.
pub struct ViewCopies {
    pub scratch: Scratch,
    /// Identifies the content that was copied.
    pub fingerprints: Fingerprints,
    /// The views copied so far, with the further columns that each was given.
    copied: BTreeMap<View, BTreeSet<String>>,
    /// The prices that are in the copy, with the lists that editions named when it was made.
    copied_prices: Option<(WantedPrices, BTreeSet<PriceList>)>,
}

/// Receives the cells of one row after another.
type Visitor<'a> = &'a mut dyn FnMut(&[&str]) -> Result<()>;

impl ViewCopies {
    pub fn new(fingerprints: Fingerprints) -> Result<Self> {
        let scratch = Scratch::new()?;
        scratch.run("PRAGMA page_size = 16384; PRAGMA cache_size = -65536")?;
        Ok(Self { scratch, fingerprints, copied: BTreeMap::new(), copied_prices: None })
    }

    /// Copies each view that the statement names, unless it is there already with the columns that are needed.
    pub fn prepare(&mut self, store: &Transaction, settings: &Settings, statement: &Statement) -> Result<()> {
        let has_prices = statement.words.contains_key("prices");
        // The copy only grows, so that fragments which take turns for each language do not keep replacing it.
        let earlier = self.copied_prices.as_ref().map_or(WantedPrices::NONE, |(prices, _)| prices.clone());
        let wanted = has_prices.then(|| (statement.wanted_prices().with(&earlier), public_lists(settings)));
        if let Some((prices, _)) = wanted.as_ref().filter(|_| wanted != self.copied_prices) {
            let indexes = ["currency, sku", "sku"];
            self.copy("prices", &Price::COLUMNS, &indexes, |visit| {
                prices.scan(store, settings, false, visit)
            })?;
            self.copied_prices = wanted;
        }
        let named =
            Vec::from_iter(View::ALL.into_iter().filter(|it| statement.words.contains_key(it.name())));
        for &view in &named {
            if view != View::Items && self.copied.contains_key(&view) {
                continue;
            }
            let mut further = store.further_columns(view)?;
            if view == View::Items {
                // A fact must not shadow another view's column in a join.
                let is_taken = |column: &str| {
                    named.iter().any(|it| it.fixed_columns().contains(&column))
                        || (has_prices && Price::COLUMNS.contains(&column))
                };
                further.retain(|column| statement.words.contains_key(column) && !is_taken(column));
            }
            if self.copied.get(&view) != Some(&further) {
                let columns = view.fixed_columns().iter().copied().chain(further.iter().map(String::as_str));
                let scan = |visit: Visitor| store.scan_view(view, &further, visit);
                self.copy(view.name(), &Vec::from_iter(columns), indexes(view), scan)?;
                self.copied.insert(view, further);
            }
        }
        Ok(())
    }

    fn copy(
        &self,
        name: &str,
        columns: &[&str],
        indexes: &[&str],
        scan: impl FnOnce(Visitor) -> Result<()>,
    ) -> Result<()> {
        let declarations = columns.iter().map(|column| {
            format!(
                "{} {}",
                quote_name(column),
                if NUMERIC_COLUMNS.contains(column) { "NUMERIC" } else { "TEXT" }
            )
        });
        let declarations = Vec::from_iter(declarations).join(", ");
        self.scratch
            .run(&format!("BEGIN; DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({declarations})"))?;
        let mut inserter = self.scratch.inserter(name, columns)?;
        scan(&mut |cells| {
            inserter
                .insert(params_from_iter(cells.iter().map(|cell| Some(*cell).filter(|it| !it.is_empty()))))
        })?;
        for (number, columns) in indexes.iter().enumerate() {
            self.scratch.run(&format!("CREATE INDEX {name}_{number} ON {name} ({columns})"))?;
        }
        self.scratch.analyze(Some(name))?;
        self.scratch.run("COMMIT")
    }
}

/// The columns of each index that a view's copy gets.
fn indexes(view: View) -> &'static [&'static str] {
    match view {
        View::Items => &["id", "parent"],
        View::Facts => &["item, type"],
        View::Packages => &["sku", "item"],
        View::Restrictions => &["item", "sku"],
        View::Phrases => &["key"],
        View::Outline | View::Suppressions => &["item"],
    }
}
