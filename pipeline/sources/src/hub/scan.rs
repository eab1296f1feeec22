//! One table read by itself, for entity queries, which join and test rows on their own.

use std::collections::BTreeSet;

use galley_model::Diagnostics;

use super::Hub;
pub use super::decimal::{Digits, collate};
pub use super::filter::{Dialect, Filter, Test};
pub use super::scratch::Staged;
use super::source::Visit;
pub use super::table::{Column, Kind, quote_name, quote_text};
use crate::Result;

impl Hub<'_> {
    /// The table `SOURCE.TABLE`, and the SQL in which its source takes conditions, if it does.
    pub(crate) fn open_table(&mut self, name: &str) -> Result<(Staged, Option<Dialect>)> {
        let (source, name) = self.sources.split(name)?;
        let opened = self.sources.open(&source)?;
        let (dialect, table) = (opened.dialect(), opened.table(name)?);
        let table = table.ok_or_else(|| self.sources.unknown_table(&source, name))?;
        Ok((Staged { source, name: name.to_owned(), table, read: BTreeSet::new() }, dialect))
    }

    /// Visits the rows that meet `condition`, each with a value for each of `staged.read`.
    pub(crate) fn scan(
        &mut self,
        staged: &Staged,
        condition: Option<&str>,
        warnings: &mut Diagnostics,
        visit: Visit,
    ) -> Result<()> {
        self.sources.open(&staged.source)?.fetch(staged, condition, warnings, visit)
    }
}
