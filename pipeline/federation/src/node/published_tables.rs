//! A source of which a node publishes only some tables. To callers, the others do not exist.

use galley_model::Diagnostics;
use galley_model::settings::{NodeSettings, find_name};
use galley_query::filter::{Dialect, Filter};
use galley_query::searches::Searches;
use galley_query::source::{RowVisitor, Source};
use galley_query::table::{StagedTable, Table};
use galley_query::{Health, Standby};

use crate::Result;

pub struct PublishedTables {
    source: Box<dyn Source>,
    /// The names of the published tables, as the source spells them.
    names: Vec<String>,
}

impl PublishedTables {
    /// Wraps a source if `node` publishes only some of its tables.
    pub fn of(source: Box<dyn Source>, name: &str, node: &NodeSettings) -> Box<dyn Source> {
        let Some(published) = node.published_tables(name) else { return source };
        let all = source.names();
        let is_published = |name: &&String| {
            published.iter().any(|it| find_name(all.iter().map(String::as_str), it) == Some(name))
        };
        Box::new(Self { names: all.iter().filter(is_published).cloned().collect(), source })
    }
}

impl Source for PublishedTables {
    fn names(&self) -> Vec<String> {
        self.names.clone()
    }

    fn table(&mut self, name: &str) -> Result<Option<Table>> {
        find_name(self.names.iter().map(String::as_str), name)
            .map_or(Ok(None), |name| self.source.table(name))
    }

    fn address(&self) -> String {
        self.source.address()
    }

    fn count(&mut self, table: &Table, warnings: &mut Diagnostics) -> Result<u64> {
        self.source.count(table, warnings)
    }

    fn estimate(&mut self, table: &Table, filter: &Filter) -> Result<u64> {
        self.source.estimate(table, filter)
    }

    fn fetch(
        &mut self,
        staged: &StagedTable,
        filter: &Filter,
        warnings: &mut Diagnostics,
        visit: RowVisitor,
    ) -> Result<()> {
        self.source.fetch(staged, filter, warnings, visit)
    }

    fn dialect(&self) -> Option<Dialect> {
        self.source.dialect()
    }

    fn search(&self, staged: &StagedTable, searches: &Searches, compared: &[usize]) -> Result<Filter> {
        self.source.search(staged, searches, compared)
    }

    fn is_unnamed_sheet(&self, name: &str) -> bool {
        self.source.is_unnamed_sheet(name)
    }

    fn is_blank(&self, name: &str) -> bool {
        self.source.is_blank(name)
    }

    fn standby(&self) -> Option<Standby> {
        self.source.standby()
    }

    fn health(&mut self) -> Vec<Health> {
        self.source.health()
    }
}
