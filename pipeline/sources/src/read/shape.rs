//! Faults of a row that do not depend on what its columns mean.

use galley_model::{Diagnostic, Severity};

use super::row::{Row, damaged};
use crate::cell::is_digits;
use crate::problems::quoted;
use crate::sheet::Flaw;
use crate::table::{Column, Table};

impl Row<'_> {
    /// A delimiter inside a value moves all that follows it one column on.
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
        let allowed = if self.may_have_split_amount() { 0 } else { self.context.conventions.least_width };
        if sheet.delimiter().is_some() && width > expected.max(allowed) {
            let message = format!("the row has {width} cells, and the header has {expected}");
            let remedy = format!("{unquoted}; or else remove the delimiter at the end of the row");
            // The cell too many is empty, so nothing need be wrong. With a price, that is too much to hope.
            let severity =
                if self.context.table == Table::Prices { Severity::Error } else { Severity::Warning };
            self.report(None, Diagnostic::error("extra-cells", message, remedy).with_severity(severity));
        }
    }

    fn may_have_split_amount(&self) -> bool {
        let is_split = |at| is_digits(self.record.cell(at)) && is_digits(self.record.cell(at + 1));
        self.context.sheet.delimiter() == Some(b',') && self.filled(Column::Amount).is_some_and(is_split)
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
            let cell = record.cell(*position);
            let problem = match flaw {
                Flaw::ControlCharacter(c) => Diagnostic::warning(
                    "control-character",
                    format!("the character U+{:04X} cannot be printed, and is left out", u32::from(*c)),
                    "remove it from the cell",
                ),
                Flaw::Garbled => Diagnostic::warning(
                    "garbled-text",
                    format!("{} seems to have been read in the wrong encoding", quoted(cell)),
                    "check `encoding` under [data] in galley.toml, or correct the cell",
                ),
                Flaw::ErrorValue(shown) => Diagnostic::error(
                    "formula-error",
                    format!("the cell holds the spreadsheet error {}", quoted(shown)),
                    "mend the formula or widen the column, then save the file again",
                ),
                Flaw::UncalculatedFormula => Diagnostic::error(
                    "formula-error",
                    "the cell holds a formula that has never been calculated",
                    "open the workbook in a spreadsheet program, and save it",
                ),
                Flaw::DateWithoutYear if self.context.table == Table::Prices => continue,
                Flaw::DateWithoutYear => {
                    damaged(cell, "turned it into a date").with_severity(Severity::Warning)
                }
            };
            self.report(Some(*position), problem);
        }
    }
}
