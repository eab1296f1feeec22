//! Learns how one sheet writes its numbers and dates.

use galley_model::Settings;
use galley_tabular::cell::column::{self, ColumnEvidence, Hints, Role};
use galley_tabular::cell::date::Dates;
use galley_tabular::sheet::Record;

use super::values::role_of;
use crate::header::Header;
use crate::sheet::Sheet;
use crate::table::Column;

/// The evidence that the first pass over a sheet's rows collects.
pub struct SheetEvidence {
    /// The position and the evidence of each column that may hold numbers.
    columns: Vec<(usize, ColumnEvidence)>,
    /// The positions of the columns that hold dates.
    dated: Vec<usize>,
    conventions: Conventions,
}

pub struct Conventions {
    /// How each column's values are read, by position.
    columns: Vec<column::Column>,
    pub hints: Hints,
    pub dates: Dates,
    /// The fewest cells that a row has.
    pub min_width: usize,
}

impl SheetEvidence {
    pub fn new(sheet: &Sheet, header: &Header, settings: &Settings) -> Self {
        let size = if settings.data.is_text(Column::Size.name()) { Role::Text } else { Role::Quantity };
        let fixed = [Column::Amount, Column::Per, Column::Percent, Column::MinQuantity]
            .map(|column| (column, Role::Price));
        let fixed = fixed.into_iter().chain([(Column::Seq, Role::Quantity), (Column::Size, size)]);
        let fixed = fixed.filter_map(|(column, role)| Some((header.position(column)?, role)));
        let further =
            header.further.iter().map(|(at, key)| (*at, role_of(key, settings, sheet.is_verbatim(*at))));
        let hints = Hints {
            setting: settings.data.decimal,
            delimiter: sheet.delimiter(),
            language: column::mark_of(&settings.languages.default),
        };
        Self {
            columns: fixed
                .chain(further)
                .map(|(at, role)| (at, ColumnEvidence::new(role, sheet.author(at))))
                .collect(),
            dated: [Column::ValidFrom, Column::ValidTo]
                .iter()
                .filter_map(|it| header.position(*it).filter(|_| !sheet.is_mixed()))
                .collect(),
            conventions: Conventions {
                columns: vec![column::Column::default(); sheet.header.width()],
                hints,
                dates: Dates::new(settings.data.dates),
                min_width: usize::MAX,
            },
        }
    }

    pub fn add(&mut self, record: &Record) {
        self.conventions.min_width = self.conventions.min_width.min(record.width());
        self.columns.iter_mut().for_each(|(position, evidence)| evidence.add(record, *position));
        for cell in self.dated.iter().map(|position| record.cell(*position)).filter(|cell| !cell.is_empty()) {
            self.conventions.dates.observe(cell);
        }
    }

    pub fn finish(mut self) -> Conventions {
        let decided =
            column::decide(self.columns.iter().map(|(_, evidence)| evidence), self.conventions.hints);
        for ((position, _), column) in self.columns.iter().zip(decided) {
            self.conventions.columns[*position] = column;
        }
        self.conventions
    }
}

impl Conventions {
    pub fn column(&self, position: usize) -> column::Column {
        self.columns.get(position).copied().unwrap_or_default()
    }
}
