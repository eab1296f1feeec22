//! Reads the sheets of one file into its writer's rows, with a `TableReader` for each table.
//!
//! Each sheet is read twice: first to learn how it writes numbers and dates, and then to convert its cells.

mod conventions;
mod customers;
mod facts;
mod items;
mod lists;
mod prices;
mod row;
mod shape;
mod status;
mod values;

use galley_model::Settings;
use galley_store::BatchWriter;
use galley_tabular::sheet::Record;

use crate::Result;
use crate::header::Header;
use crate::problems::Problems;
use crate::progress::Progress;
use crate::sheet::Sheet;
use crate::table::Table;
use conventions::{Conventions, SheetEvidence};
pub use facts::{CODES, HIDDEN, unequal_lists};
use row::{Context, Row};

/// Turns the rows of one table into the store's. Bad cells are reported through `Row`, and a method fails only if the
/// store does.
trait TableReader {
    /// Is called with each record of a sheet in the first pass.
    fn prescan(&mut self, _sheet: &Sheet, _header: &Header, _record: &Record) {}

    /// Is called between the two passes over a sheet.
    fn start(&mut self, _context: &Context, _out: &mut BatchWriter) -> Result<()> {
        Ok(())
    }

    fn read(&mut self, row: &mut Row, out: &mut BatchWriter) -> Result<()>;

    /// Is called after the last sheet, which diagnostics call `source`.
    fn finish(&mut self, _source: &str, _out: &mut BatchWriter, _problems: &mut Problems) -> Result<()> {
        Ok(())
    }
}

/// Reads the sheets of one table. Bad cells go to `problems`. It fails if a sheet cannot be read to its end, or if the
/// store fails.
pub fn sheets(
    table: Table,
    sheets: &[Sheet],
    settings: &Settings,
    out: &mut BatchWriter,
    progress: &Progress,
    problems: &mut Problems,
) -> Result<()> {
    let mut reader: Box<dyn TableReader> = match table {
        Table::Items => Box::new(items::Items::new(settings)),
        Table::Facts => Box::new(facts::Facts::new(settings)),
        Table::Packages => Box::new(items::Packages::new(settings)),
        Table::Prices => Box::new(prices::Prices::default()),
        Table::Restrictions => Box::new(lists::Restrictions),
        Table::Phrases => Box::new(lists::Phrases),
        Table::Outline => Box::new(lists::Outline),
        Table::Suppressions => Box::new(lists::Suppressions),
        Table::Discounts => Box::new(customers::Discounts::default()),
        Table::Customers => Box::new(customers::Customers),
        Table::Assortments => Box::new(customers::Assortments),
    };
    sheets
        .iter()
        .try_for_each(|sheet| read_sheet(sheet, table, &mut *reader, settings, out, progress, problems))?;
    sheets.last().map_or(Ok(()), |last| reader.finish(&last.source, out, problems))
}

fn read_sheet(
    sheet: &Sheet,
    table: Table,
    reader: &mut dyn TableReader,
    settings: &Settings,
    out: &mut BatchWriter,
    progress: &Progress,
    problems: &mut Problems,
) -> Result<()> {
    let header = Header::new(table, &sheet.source, &sheet.header, &settings.data, problems);
    let mut evidence = SheetEvidence::new(sheet, &header, settings);
    sheet.scan(progress, |record| {
        evidence.add(record);
        reader.prescan(sheet, &header, record);
        Ok(())
    })?;

    let context = Context { table, sheet, header: &header, conventions: &evidence.finish() };
    out.start_source(&sheet.source)?;
    reader.start(&context, out)?;
    sheet.scan(progress, |record| {
        let mut row = Row::new(&context, record, problems);
        row.check_width();
        reader.read(&mut row, out)?;
        row.report_flaws();
        Ok(())
    })
}
