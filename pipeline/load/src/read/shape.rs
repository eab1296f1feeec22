//! Checks of a row that do not depend on what its columns mean.

use galley_model::{Diagnostic, quoted};
use galley_tabular::cell::is_digits;
use galley_tabular::sheet::Flaw;

use super::row::Row;
use crate::table::Column;

impl Row<'_> {
    /// Reports a row with more cells than the header. An unquoted delimiter in a value shifts all later cells by one
    /// column.
    pub fn check_width(&mut self) {
        let sheet = self.context.sheet;
        let unquoted = "put quotes around a value that holds the delimiter, such as a decimal comma";
        if let Some((position, cell)) = self.record.filled().find(|(at, _)| sheet.header.cell(*at).is_empty())
        {
            let message = format!("{} is in column {}, which has no title", quoted(cell), position + 1);
            let mut remedy = "give the column a title, or empty it".to_owned();
            if sheet.delimiter().is_some() {
                remedy = format!("{unquoted}; or else {remedy}");
            }
            self.report(None, Diagnostic::error("extra-cells", message, remedy));
            self.is_shifted = true;
            return;
        }
        let (width, expected) = (self.record.width(), sheet.header.width());
        // Some exports end every row with a delimiter.
        let allowed = if self.may_have_split_amount() { 0 } else { self.context.conventions.min_width };
        if sheet.delimiter().is_some() && width > expected.max(allowed) {
            let message = format!("the row has {width} cells, and the header has {expected}");
            let remedy = format!("{unquoted}; or else remove the delimiter at the end of the row");
            self.report(None, Diagnostic::error("extra-cells", message, remedy));
        }
    }

    fn may_have_split_amount(&self) -> bool {
        let is_split = |at| is_digits(self.record.cell(at)) && is_digits(self.record.cell(at + 1));
        let amount = self.filled(Column::Amount).or(self.filled(Column::Percent));
        self.context.sheet.delimiter() == Some(b',') && amount.is_some_and(is_split)
    }

    /// Whether the cell is empty because its formula gave no value.
    pub fn has_failed(&self, position: Option<usize>) -> bool {
        self.record.flaws.iter().any(|(at, flaw)| {
            Some(*at) == position && matches!(flaw, Flaw::ErrorValue(_) | Flaw::UncalculatedFormula)
        })
    }

    pub fn report_flaws(&mut self) {
        let (record, header) = (self.record, self.context.header);
        for (position, flaw) in record.flaws.iter().filter(|(position, _)| header.is_read(*position)) {
            // A price's date is meant as a date, even if it is shown without its year.
            if !(matches!(flaw, Flaw::DateWithoutYear) && self.context.table.has_price_terms()) {
                self.report(Some(*position), flaw.explain(record.cell(*position), "under [data]"));
            }
        }
    }
}
