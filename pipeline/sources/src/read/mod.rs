//! One file into its writer's rows. Each sheet is gone through twice: once to learn how it writes numbers and
//! dates, and once to read it.

mod conventions;
mod facts;
mod items;
mod lists;
mod prices;
mod row;
mod shape;
mod values;

use galley_model::Settings;
use galley_store::BatchWriter;

use conventions::Conventions;
use row::{Context, Row};

use crate::Result;
use crate::header::Header;
use crate::problems::Problems;
use crate::progress::Progress;
use crate::sheet::{Record, Sheet};
use crate::table::Table;

/// Turns the rows of one table into the store's. Bad cells are reported through `Row`; an error is the store's.
trait TableReader {
    /// Comes before each sheet.
    fn start(&mut self, _header: &Header, _line: u32, _out: &mut BatchWriter) -> Result<()> {
        Ok(())
    }

    /// Sees each record before any is read.
    fn survey(&mut self, _header: &Header, _record: &Record) {}

    fn read(&mut self, row: &mut Row, out: &mut BatchWriter) -> Result<()>;
}

/// Bad cells are reported. An error is a sheet that cannot be read to its end, or the store's.
pub fn sheets(
    (table, sheets): (Table, &[Sheet]),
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
    };
    sheets
        .iter()
        .try_for_each(|sheet| read_sheet(sheet, table, &mut *reader, settings, out, progress, problems))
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
    let header = Header::new(table, &sheet.source, &sheet.header, problems);
    out.start_source(&sheet.source)?;
    reader.start(&header, sheet.header.line, out)?;

    let mut conventions = Conventions::new(sheet, &header, settings);
    sheet.scan(progress, |record| {
        conventions.survey(record);
        reader.survey(&header, record);
        Ok(())
    })?;

    let context = Context { table, sheet, header: &header, conventions: &conventions };
    sheet.scan(progress, |record| {
        let mut row = Row::new(&context, record, problems);
        row.check_width();
        reader.read(&mut row, out)?;
        row.report_flaws();
        Ok(())
    })
}
