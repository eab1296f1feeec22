//! The interface that every kind of source implements.

use galley_model::Diagnostics;

use crate::filter::{Dialect, Filter};
use crate::searches::Searches;
use crate::table::{StagedTable, Table};
use crate::{Cancellation, FetchStep, Health, Result, Standby, Value};

/// Receives the rows of a table one at a time.
pub type RowVisitor<'a> = &'a mut dyn FnMut(Vec<Value>) -> Result<()>;

/// A set of tables. It shows one state of its data for as long as it is open.
pub trait Source: Send {
    /// Returns where the source is, without any user, password or token.
    fn address(&self) -> String;

    /// Lists the source's tables.
    fn names(&self) -> Vec<String>;

    /// Describes a table. Returns None if the source has none of that name.
    fn table(&mut self, name: &str) -> Result<Option<Table>>;

    fn count(&mut self, table: &Table, warnings: &mut Diagnostics) -> Result<u64>;

    /// Estimates how many rows `fetch` would give.
    fn estimate(&mut self, table: &Table, filter: &Filter) -> Result<u64>;

    /// Visits at least the rows that pass `filter`, with the columns that the statement reads.
    fn fetch(
        &mut self,
        staged: &StagedTable,
        filter: &Filter,
        warnings: &mut Diagnostics,
        visit: RowVisitor,
    ) -> Result<()>;

    /// Is told how to learn that the query is cancelled. Only a source that may work long without visiting a row needs
    /// that.
    fn stop_on(&mut self, _: &Cancellation) {}

    /// Returns the dialect in which the source takes conditions, if it takes any.
    fn dialect(&self) -> Option<Dialect> {
        None
    }

    /// Turns a page wrapper's searches into the filter to pass to `fetch`.
    fn search(&self, staged: &StagedTable, searches: &Searches, compared: &[usize]) -> Result<Filter> {
        searches.filter_for(staged, compared)
    }

    /// Adds to a plan where the rows of a `fetch` came from.
    fn explain(&self, _: &Table, _: &Filter, _: &mut FetchStep) -> Result<()> {
        Ok(())
    }

    /// Whether a table is a workbook's sheet that the settings do not name. Many such sheets hold notes, not tables.
    fn is_unnamed_sheet(&self, _name: &str) -> bool {
        false
    }

    /// Whether a table that could not be read is a sheet with nothing on it, as most workbooks have.
    fn is_blank(&self, _name: &str) -> bool {
        false
    }

    /// Returns the state of replication, if this is a PostgreSQL standby or a node that reads one.
    fn standby(&self) -> Option<Standby> {
        None
    }

    /// Reports on each database or node from which the source can be read.
    fn health(&mut self) -> Vec<Health> {
        Vec::new()
    }
}
