//! The order of a column's values, for sorting rows and for pivots.

use compact_str::format_compact;
use galley_locale::{Quantity, SortKey};

use super::Cell;
use crate::extraction::Extraction;

/// The key by which a cell is sorted. Values in a fact type's `order` come first, then quantities, then other text.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum CellSortKey {
    Listed(usize),
    Quantity(Quantity, SortKey),
    Text(SortKey),
    Empty,
}

impl CellSortKey {
    /// Takes the key from the fact behind the cell, since the cell's text may be translated, or have another unit in
    /// each row.
    pub fn of_cell(extraction: &Extraction, cell: &Cell) -> Self {
        let behind =
            cell.source.and_then(|(listing, field)| listing.facts.iter().find(|fact| field.prints(fact)));
        let stored = behind.and_then(|fact| {
            let first = fact.content().find(|(part, _)| *part != *"unit")?;
            Some((fact.kind.as_str(), first.1.as_str(), fact.part("unit")))
        });
        let (kind, value, unit) = stored.unwrap_or_default();
        Self::of(extraction, kind, value, unit, &cell.text.plain())
    }

    pub fn of(extraction: &Extraction, kind: &str, value: &str, unit: Option<&str>, printed: &str) -> Self {
        let listed =
            extraction.plan.settings.fact(kind).order.iter().position(|it| it == value || it == printed);
        let key = || extraction.locale.collation.key(printed);
        let quantity = unit.map_or_else(|| value.into(), |unit| format_compact!("{value} {unit}"));
        match (listed, Quantity::read(&quantity)) {
            _ if printed.is_empty() => Self::Empty,
            (Some(position), _) => Self::Listed(position),
            (_, Some(quantity)) => Self::Quantity(quantity, key()),
            _ => Self::Text(key()),
        }
    }
}
