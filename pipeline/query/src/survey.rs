//! Lists each source's tables and checks its sites, for `galley sources`.

use galley_model::settings::find_name;
use galley_model::{Diagnostic, Diagnostics, Severity, closest};
use schemars::JsonSchema;
use serde::Serialize;

use crate::sources::in_settings;
use crate::table::Column;
use crate::{Health, Result, Session, SiteState};

#[derive(Serialize, JsonSchema)]
pub struct SourceSurvey {
    pub name: String,
    /// Where the source is, without any user or password.
    pub address: String,
    /// Each database and node from which the source can be read.
    pub sites: Vec<Health>,
    pub tables: Vec<TableSurvey>,
}

#[derive(Serialize, JsonSchema)]
pub struct TableSurvey {
    pub name: String,
    pub rows: u64,
    pub columns: Vec<Column>,
}

impl Session<'_> {
    /// Lists the sources that a statement may name, without opening any.
    pub fn source_names(&self) -> Result<Vec<String>> {
        self.sources.names().map(Vec::from_iter)
    }

    /// Lists a source's tables, without reading any.
    pub fn table_names(&mut self, source: &str) -> Result<Vec<String>> {
        let source = self.sources.named(source)?;
        Ok(self.sources.open(&source)?.names())
    }

    /// Opens every source, and counts the rows of its tables. What cannot be read goes to `problems`.
    pub fn survey(&mut self, problems: &mut Diagnostics) -> Vec<SourceSurvey> {
        let names = problems.keep(self.sources.provider.names()).unwrap_or_default();
        names.iter().filter_map(|name| self.survey_of(name, problems)).collect()
    }

    pub fn survey_of(&mut self, name: &str, problems: &mut Diagnostics) -> Option<SourceSurvey> {
        let source = problems.keep(self.sources.open(name))?;
        let (names, mut messy_sheets) = (source.names(), Vec::new());
        let tables = names.iter().cloned().filter_map(|name| {
            let table = source.table(&name);
            if source.is_blank(&name) {
                return None;
            }
            let table = match table {
                Err(problem) if source.is_unnamed_sheet(&name) => {
                    messy_sheets.push(problem);
                    return None;
                }
                table => problems.keep(table)??,
            };
            let rows = source.count(&table, problems);
            Some(TableSurvey { name, rows: problems.keep(rows)?, columns: table.columns })
        });
        let (tables, sites, address) = (Vec::from_iter(tables), source.health(), source.address());
        // A sheet that is no table fails only the queries that read it, unless the source has nothing else.
        let severity = if tables.is_empty() { Severity::Error } else { Severity::Warning };
        problems.extend(messy_sheets.into_iter().map(|problem| problem.with_severity(severity)));
        for site in sites.iter().filter(|site| site.state != SiteState::Healthy) {
            let message = format!("the source `{name}` cannot be read from {}", site.address);
            let warning =
                Diagnostic::warning("replica-unused", message, "mend it before the others fail too");
            problems.push(in_settings(warning, self.settings(), name));
        }
        let settings = self.settings();
        let published = settings
            .node
            .published_tables(name)
            .filter(|_| !self.sources.provider.serves_caller())
            .unwrap_or_default();
        for table in
            published.into_iter().filter(|it| find_name(names.iter().map(String::as_str), it).is_none())
        {
            let message = format!("the node is to publish `{name}.{table}`, but there is no such table");
            let near =
                closest(table, names.iter().map(String::as_str)).map(|near| format!("write `{name}.{near}`"));
            let warning = Diagnostic::warning(
                "unknown-table",
                message,
                near.as_deref().unwrap_or("name it as it is listed here"),
            );
            problems.push(settings.locate(warning, &["node", "sources"]));
        }
        Some(SourceSurvey { name: name.to_owned(), address, sites, tables })
    }
}
