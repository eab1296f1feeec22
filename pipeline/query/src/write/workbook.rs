//! Writes a result as an xlsx workbook. Text is always a string, and never a formula.

use std::io::Write;

use galley_model::{Diagnostic, limits};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use super::{Rows, unwritable};
use crate::decimal::Digits;
use crate::{Result, Value};

/// A spreadsheet's numbers keep no more digits than this.
const MAX_DIGITS: usize = 15;

/// Starts a workbook with a fixed creation date, so that the same rows always give the same bytes.
pub fn new_workbook() -> Workbook {
    titled_workbook("")
}

pub fn titled_workbook(title: &str) -> Workbook {
    let mut book = Workbook::new();
    if let Ok(date) = ExcelDateTime::from_ymd(1980, 1, 1) {
        book.set_properties(&DocProperties::new().set_title(title).set_creation_datetime(&date));
    }
    book
}

pub fn write(answer: &mut dyn Rows, out: &mut dyn Write) -> Result<()> {
    let (mut book, are_decimal, mut row) = (new_workbook(), answer.are_decimal(), 0);
    let sheet = book.add_worksheet();
    sheet.write_row_with_format(0, 0, answer.columns(), &Format::new().set_bold()).map_err(too_large)?;
    answer.visit_rows(&mut |values| {
        row += 1;
        let mut cells = (0..).zip(values).zip(&are_decimal);
        cells
            .try_for_each(|((column, value), is_decimal)| write_cell(sheet, row, column, value, *is_decimal))
            .map_err(too_large)
    })?;
    sheet.set_freeze_panes(1, 0).map_err(too_large)?.autofit();
    out.write_all(&book.save_to_buffer().map_err(too_large)?).map_err(unwritable)
}

fn write_cell(
    sheet: &mut Worksheet,
    row: u32,
    column: u16,
    value: &Value,
    is_decimal: bool,
) -> Result<(), XlsxError> {
    let text = value.text();
    let is_number = is_decimal || matches!(value, Value::Integer(_) | Value::Real(_));
    match text.parse::<f64>() {
        Ok(number) if is_number && Digits::of(&text).is_some_and(|digits| digits.count() <= MAX_DIGITS) => {
            let places =
                text.split_once('.').map(|(_, fraction)| format!(".{}", "0".repeat(fraction.len().min(30))));
            let format = Format::new().set_num_format(format!("0{}", places.unwrap_or_default()));
            sheet.write_number_with_format(row, column, number, &format).map(drop)
        }
        _ => sheet.write_string(row, column, text).map(drop),
    }
}

fn too_large(error: XlsxError) -> Diagnostic {
    limits::exceeded(format!("the result does not fit a workbook: {error}"), "write it as CSV")
}
