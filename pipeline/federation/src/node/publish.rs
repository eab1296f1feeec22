//! Answers the requests of a node's callers. Only the node's own reports see more sources than it publishes.

use std::io::Write;
use std::path::PathBuf;

use galley_model::settings::find_name;
use galley_model::{Diagnostic, Diagnostics, Settings, quoted};
use galley_query::filter::Filter;
use galley_query::report::{self, Report};
use galley_query::selection::TableSelection;
use galley_query::table::StagedTable;
use galley_query::write::{self, Format};
use galley_query::{Query, Session, SourceSurvey};

use super::condition::{invalid, position};
use super::wire::{Catalog, Columns, Count, Opened, QueryRequest, RowsRequest};
use super::{VisitedSources, remote_query, rows, soap};
use crate::Result;

/// SQLite's limit on result columns, less the one that `TableSelection` adds.
const MAX_COLUMNS: usize = 1999;

/// A node's session for one caller. It shows one state of each source until it is dropped.
pub struct Publisher(pub(crate) Session<'static>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Json,
    Xml,
}

impl Publisher {
    pub fn new(project: PathBuf, settings: Settings, visited: VisitedSources) -> Self {
        Self(crate::provider::callers_session(project, settings, visited))
    }

    /// Lists what the node publishes. Anything that cannot be read is reported in `problems`.
    pub fn catalog(&self, problems: &mut Diagnostics) -> Catalog {
        let (project, settings) = (self.0.project(), self.0.settings());
        let node = &settings.node;
        for wrapper in &node.wrappers {
            let opened = galley_scrape::Wrapper::open(project, wrapper);
            problems.keep(opened);
        }
        Catalog {
            sources: settings.source_names().filter(|name| node.publishes(name)).map(str::to_owned).collect(),
            wrappers: node.wrappers.clone(),
            reports: node.reports.iter().filter_map(|it| problems.keep(report::info(project, it))).collect(),
            directory: node.directory.keys().cloned().collect(),
            operations: soap::operations(node).map(|(name, _)| name).collect(),
        }
    }

    /// Opens the source, so that its state is fixed from here on.
    pub fn open(&mut self, source: &str, snapshot: String) -> Result<Opened> {
        let source = self.0.source_name(source)?;
        let source = self.0.source(&source)?;
        Ok(Opened::Snapshot { snapshot, tables: source.names(), standby: source.standby() })
    }

    pub fn survey(&mut self, source: &str) -> Result<SourceSurvey, Diagnostics> {
        let (source, mut problems) = (self.0.source_name(source)?, Diagnostics::default());
        self.0.survey_of(&source, &mut problems).filter(|_| !problems.has_errors()).ok_or(problems)
    }

    pub fn columns(&mut self, source: &str, table: &str) -> Result<Columns> {
        Ok(Columns::of(&self.0.published_table(source, table)?.table))
    }

    pub fn count(&mut self, source: &str, table: &str) -> Result<Count> {
        let (staged, mut warnings) = (self.0.published_table(source, table)?, Diagnostics::default());
        let rows = self.0.source(&staged.source)?.count(&staged.table, &mut warnings)?;
        Ok(Count { rows, warnings })
    }

    pub fn estimate(&mut self, source: &str, request: RowsRequest) -> Result<Count> {
        let (staged, _, filter) = self.read(source, request)?;
        let rows = self.0.source(&staged.source)?.estimate(&staged.table, &filter)?;
        Ok(Count { rows, warnings: Diagnostics::default() })
    }

    pub fn rows(
        &mut self,
        source: &str,
        request: RowsRequest,
        encoding: Encoding,
        out: &mut dyn Write,
    ) -> Result<()> {
        let (staged, selected, filter) = self.read(source, request)?;
        let mut selection = TableSelection::new(&mut self.0, staged, selected, filter);
        match encoding {
            Encoding::Json => {
                rows::write_end(rows::write_start(&mut selection, out)?, &selection.warnings, out)
            }
            Encoding::Xml => write::write(&mut selection, Format::Xml, out),
        }
    }

    /// Checks a request for rows. Returns its table, the positions of its columns, and its filter.
    fn read(&mut self, source: &str, request: RowsRequest) -> Result<(StagedTable, Vec<usize>, Filter)> {
        request.condition.iter().try_for_each(|condition| condition.check_size())?;
        let staged = self.0.published_table(source, &request.table)?;
        let selected = match request.columns {
            Some(names) if names.len() > MAX_COLUMNS => {
                return Err(invalid(
                    format!("the request names over {MAX_COLUMNS} columns"),
                    "name each once",
                ));
            }
            Some(names) => names.iter().map(|name| position(&staged, name)).collect::<Result<_>>()?,
            None => (0..staged.table.columns.len()).collect(),
        };
        let filter = request.condition.map_or(Ok(Filter::EVERY_ROW), |it| it.into_filter(&staged))?;
        Ok((staged, selected, filter))
    }

    /// Runs a caller's SQL. The statement is stopped once `is_unwanted` returns true.
    pub fn query(
        &mut self,
        request: &QueryRequest,
        is_unwanted: impl FnMut() -> bool + Send + 'static,
        encoding: Encoding,
        out: &mut dyn Write,
    ) -> Result<()> {
        let mut warnings = Diagnostics::default();
        let mut answer = self.0.ask(&Query { file: remote_query::FILE, sql: &request.sql }, &mut warnings)?;
        answer.interrupt_when(is_unwanted)?;
        match encoding {
            Encoding::Json => rows::write_end(rows::write_start(&mut answer, out)?, &warnings, out),
            Encoding::Xml => write::write(&mut answer, Format::Xml, out),
        }
    }

    pub fn report(
        &self,
        name: &str,
        given: &[(String, String)],
        warnings: &mut Diagnostics,
    ) -> Result<Report> {
        let (project, settings) = (self.0.project(), self.0.settings());
        let name = find_name(settings.node.reports.iter().map(String::as_str), name).ok_or_else(|| {
            let message = format!("the node publishes no report {}", quoted(name));
            Diagnostic::error("unknown-report", message, "/api/catalog lists those that it does")
        })?;
        crate::provider::reports_session(project, settings).report(project, name, given, warnings).map_err(
            |mut problem| {
                if problem.remedy.contains("--param") {
                    problem.remedy = "give it in the request".to_owned();
                }
                problem
            },
        )
    }
}
