//! Finds the former price that would print beside an edited one, and so make it a sale.

use std::collections::BTreeMap;

use galley_extract::is_comparable;
use galley_load::edit::amount_in;
use galley_model::settings::{Comparison, Edition};
use galley_model::{Diagnostic, Settings};
use galley_store::Transaction;
use galley_store::edits::{Cells, Change, Layer, PriceId, RowId};

pub(super) struct FormerPrices {
    /// The editions that print former prices.
    editions: Vec<Edition>,
    /// The prices of the changed SKUs, as they are after the change.
    prices: BTreeMap<String, Vec<(PriceId, Cells)>>,
}

impl FormerPrices {
    pub fn after(settings: &Settings, before: &Transaction, change: &Change) -> Result<Self, Diagnostic> {
        let currencies = before.currencies()?;
        let editions =
            settings.publications.values().flat_map(|it| it.editions(&settings.languages, &currencies));
        let editions = Vec::from_iter(
            editions.filter(|it| it.compare.as_ref().is_some_and(|it| it.kind == Comparison::Was)),
        );
        let changed =
            change.steps.iter().filter_map(|step| step.row.price()).filter(|_| !editions.is_empty());
        let skus = changed.filter_map(|it| Some((it.sku.clone(), it.item.clone()?))).collect();
        let mut rows = before.price_cells(Layer::Edited, &skus)?;
        for step in &change.steps {
            rows.remove(&step.row);
            rows.extend(step.new.clone().map(|cells| (step.row.clone(), cells)));
        }
        let mut prices = BTreeMap::<_, Vec<_>>::new();
        for (row, cells) in rows {
            if let RowId::Price(id) = row {
                prices.entry(id.sku.to_string()).or_default().push((id, cells));
            }
        }
        Ok(Self { editions, prices })
    }

    /// Says what would print, with a remedy, if some edition strikes out a former price beside this one.
    pub fn beside(&self, id: &PriceId, cells: &Cells) -> Option<(String, String)> {
        let own = id.with_cells(cells)?;
        let is_printed_with = |edition: &Edition, other: &PriceId| {
            edition.currency.as_ref() == Some(&id.currency)
                && id.list.as_ref().is_none_or(|list| edition.price_lists.contains(list))
                && edition.compare.as_ref().is_some_and(|it| it.list == other.list)
        };
        let (former, former_cells) = self.prices.get(id.sku.as_str())?.iter().find(|(other, cells)| {
            is_same_line(id, other)
                && self.editions.iter().any(|edition| is_printed_with(edition, other))
                && other.with_cells(cells).is_some_and(|other| is_comparable(Comparison::Was, &own, &other))
        })?;
        let [now, was] =
            [cells, former_cells].map(|it| it.get("amount").map(|it| amount_in(&id.currency, it)));
        Some((
            format!("{} would print as reduced: {} struck out, and then {}", id.sku, was?, now?),
            format!("if that is not meant, change or remove its price in `{}` too", former.terms()),
        ))
    }
}

/// Whether two prices of different lists are for one currency and quantity, and may hold on one day.
fn is_same_line(a: &PriceId, b: &PriceId) -> bool {
    let ends_before = |a: &PriceId, b: &PriceId| {
        a.valid_to.as_ref().zip(b.valid_from.as_ref()).is_some_and(|(end, start)| end < start)
    };
    a.list != b.list
        && (&a.currency, &a.min_quantity) == (&b.currency, &b.min_quantity)
        && !ends_before(a, b)
        && !ends_before(b, a)
}
