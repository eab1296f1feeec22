//! How one sheet writes its numbers and dates.

use galley_model::Settings;
use galley_model::settings::{DateOrder, DecimalMark};

use crate::cell::{amount, date, number};
use crate::header::Header;
use crate::sheet::{Form, Record, Sheet};
use crate::table::Column;

const NUMBERS: [Column; 6] =
    [Column::Seq, Column::Size, Column::Value, Column::Amount, Column::Per, Column::MinQuantity];

pub struct Conventions {
    /// The positions of the columns that may hold numbers, and of those that hold dates.
    numeric: Vec<usize>,
    dated: Vec<usize>,
    amount: Option<usize>,
    /// By position.
    columns: Vec<number::Evidence>,
    dates: date::Evidence,
    delimiter: Option<u8>,
    has_decimal_points: bool,
    decimal_setting: Option<DecimalMark>,
    date_setting: Option<DateOrder>,
    /// The fewest cells that a row has.
    pub least_width: usize,
}

impl Conventions {
    pub fn new(sheet: &Sheet, header: &Header, settings: &Settings) -> Self {
        let fixed = NUMBERS.into_iter().filter_map(|column| header.position(column));
        let untagged = header.further.iter().filter(|(_, key)| key.language.is_none());
        Self {
            numeric: fixed.chain(untagged.map(|(position, _)| *position)).collect(),
            dated: [Column::ValidFrom, Column::ValidTo]
                .iter()
                .filter_map(|it| header.position(*it))
                .collect(),
            amount: header.position(Column::Amount),
            columns: vec![number::Evidence::default(); sheet.header.width()],
            dates: date::Evidence::default(),
            delimiter: sheet.delimiter(),
            has_decimal_points: sheet.has_decimal_points(),
            decimal_setting: settings.data.decimal,
            date_setting: settings.data.dates,
            least_width: usize::MAX,
        }
    }

    pub fn survey(&mut self, record: &Record) {
        self.least_width = self.least_width.min(record.width());
        for &position in &self.numeric {
            if Some(position) == self.amount && *record.form(position) == Form::Text {
                self.columns[position].add(amount::split(record.cell(position)).0);
            } else {
                add_cell(&mut self.columns[position], record, position);
            }
        }
        for cell in self.dated.iter().map(|position| record.cell(*position)).filter(|cell| !cell.is_empty()) {
            self.dates.add(cell);
        }
    }

    pub fn column(&self, position: usize) -> number::Evidence {
        self.columns.get(position).copied().unwrap_or_default()
    }

    /// The mark of a cell such as `1,800` or `1.800`, in a column that has this evidence.
    pub fn decimal_mark(&self, cell: &str, column: number::Evidence) -> Option<DecimalMark> {
        // Galley writes every number with a point, whatever the setting says of files.
        let own = (self.has_decimal_points && cell.contains('.')).then_some(DecimalMark::Point);
        column.mark().or(own).or(self.decimal_setting).or_else(|| {
            // `1.049` is how Galley itself writes a number, so it stands unless the sheet gives cause for doubt.
            let has_points = self.columns.iter().any(|column| column.has_point);
            let has_commas = self.columns.iter().any(|column| column.has_comma && column.is_numeric());
            let is_plain = match self.delimiter {
                Some(b',') => true,
                Some(b';') => has_points,
                // A fact prints as typed in either case, but a price's numbers do not.
                _ => has_points || self.amount.is_none(),
            };
            (cell.contains('.') && is_plain && !has_commas && !column.has_comma).then_some(DecimalMark::Point)
        })
    }

    pub fn date_order(&self) -> Option<DateOrder> {
        self.dates.order().or(self.date_setting)
    }
}

pub fn add_cell(evidence: &mut number::Evidence, record: &Record, position: usize) {
    match (record.cell(position), record.form(position)) {
        ("", _) => {}
        (_, Form::Number | Form::Formatted(_)) => evidence.add_number(),
        (cell, _) => evidence.add(cell),
    }
}
