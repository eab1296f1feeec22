//! The order of a column's values, for sorting rows and for pivots.

use galley_locale::SortKey;
use galley_model::Decimal;

use super::Cell;
use crate::extraction::Extraction;

/// The key by which a cell is sorted. Values in a fact type's `order` come first, then numbers, then other text.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum CellSortKey {
    Listed(usize),
    Number(Decimal, SortKey),
    Text(SortKey),
    Empty,
}

impl CellSortKey {
    /// Takes the key from the fact behind the cell, since the cell's text may be translated, or have another unit in
    /// each row.
    pub fn of_cell(extraction: &Extraction, cell: &Cell) -> Self {
        let behind =
            cell.source.and_then(|(listing, field)| listing.facts.iter().find(|fact| field.prints(fact)));
        let stored = behind.and_then(|fact| Some((fact.kind.as_str(), fact.content().next()?.1.as_str())));
        let (kind, value) = stored.unwrap_or_default();
        Self::of(extraction, kind, value, &cell.text.plain())
    }

    pub fn of(extraction: &Extraction, kind: &str, value: &str, printed: &str) -> Self {
        let listed =
            extraction.plan.settings.fact(kind).order.iter().position(|it| it == value || it == printed);
        let key = || extraction.locale.collation.key(printed);
        match (listed, leading_number(value)) {
            _ if printed.is_empty() => Self::Empty,
            (Some(position), _) => Self::Listed(position),
            (_, Some(number)) => Self::Number(number, key()),
            _ => Self::Text(key()),
        }
    }
}

/// The number in `9.5 mm`, `≥99` or `−20`.
pub fn leading_number(value: &str) -> Option<Decimal> {
    let value =
        value.trim_start_matches(['<', '>', '≤', '≥', '~', '≈', '±', '+', '=', ' ']).replace('−', "-");
    let sign = usize::from(value.starts_with('-'));
    let length = value[sign..].find(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
    let number = value[..length.map_or(value.len(), |length| sign + length)].trim_end_matches(['.', ',']);
    // A comma before three digits groups them; any other is a decimal comma.
    let is_grouped = number.split('.').next()?.split(',').skip(1).all(|group| group.len() == 3);
    Decimal::from_str_exact(&number.replace(',', if is_grouped { "" } else { "." })).ok()
}
