//! Runs one SQL statement over several sources, and builds reports and fragments on the same machinery.
//!
//! A statement runs in a temporary SQLite database (`scratch`), in four steps. `staging` declares an empty copy of each
//! table that the statement names. `sql` works out which of their rows can matter. `fetch` asks each `source` for those
//! rows. Then SQLite runs the statement, and `write` formats the `answer`. SQLite applies every condition itself, so a
//! source may send too many rows, but never too few.
//!
//! This crate has no drivers. It opens sources through a [`SourceProvider`], which `galley-federation` implements.

mod answer;
mod builtin;
mod cancellation;
pub mod decimal;
mod direct;
mod equal_numbers;
mod fetch;
pub mod filter;
pub mod fragment;
mod functions;
mod health;
pub mod query_file;
pub mod report;
mod scratch;
pub mod searches;
pub mod selection;
pub mod source;
mod sources;
mod sql;
mod staging;
pub mod stored;
mod survey;
pub mod table;
mod text_functions;
mod value;
pub mod views;
pub mod write;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use galley_model::{Diagnostics, Settings};

pub use answer::{Answer, check_distinct};
pub use builtin::{BuiltinSource, BuiltinTable};
pub use cancellation::Cancellation;
pub use fetch::FetchStep;
pub use health::{Health, SiteState, Standby};
pub use scratch::explained;
pub use source::RowVisitor;
use sources::Sources;
pub use sources::{SourceProvider, in_settings};
pub use sql::exact_filter;
pub use staging::LostOrigins;
use staging::Staging;
pub use survey::{SourceSurvey, TableSurvey};
pub use table::{ColumnOrigin, ColumnType, Notation, NumberFormat};
pub use value::Value;

type Result<T, E = galley_model::Diagnostic> = std::result::Result<T, E>;

/// Runs queries on a project's sources. Each source is opened when it is first needed, and shows one state of its data
/// until the session is dropped.
pub struct Session<'a> {
    sources: Sources<'a>,
    views: views::Views,
}

/// An SQL statement, and where it comes from.
pub struct Query<'a> {
    /// The name by which diagnostics refer to the statement.
    pub file: &'a str,
    pub sql: &'a str,
}

/// All the values with which a statement will be run, by the lower-case name of the parameter.
type Arguments = BTreeMap<String, Vec<Value>>;

impl<'a> Session<'a> {
    pub fn new(provider: Arc<dyn SourceProvider + 'a>) -> Self {
        Self { sources: Sources::new(provider), views: views::Views::default() }
    }

    /// Makes the session's queries fail soon after they are cancelled.
    #[must_use]
    pub fn until(mut self, cancellation: &Cancellation) -> Self {
        self.sources.cancellation = cancellation.clone();
        self
    }

    pub fn project(&self) -> &Path {
        self.sources.provider.project()
    }

    pub fn settings(&self) -> &Settings {
        self.sources.provider.settings()
    }

    /// Fetches the rows that the query needs. The query itself runs when the answer is read.
    pub fn ask(&mut self, query: &Query, warnings: &mut Diagnostics) -> Result<Answer> {
        self.ask_with(query, &Arguments::new(), warnings)
    }

    fn ask_with(
        &mut self,
        query: &Query,
        arguments: &Arguments,
        warnings: &mut Diagnostics,
    ) -> Result<Answer> {
        let tokens = sql::tokens(query)?;
        self.prepare_views(query.sql, warnings)?;
        let mut staging = Staging::new()?;
        staging.scratch.interrupt_when(Some(Box::new(self.sources.cancellation.watcher())))?;
        let signature = staging.declare(query, &tokens, &mut self.sources)?;
        signature.check_parameters(query, arguments)?;
        let analysis = sql::analyse(query.sql, &tokens, &staging.tables, arguments);
        let steps = fetch::fill(&staging, &analysis.needs, &mut self.sources, warnings)?;
        equal_numbers::check(&staging, query, &tokens)?;
        staging.index(&analysis.indexes)?;
        Ok(Answer::new(staging, query, analysis.sql, signature, steps))
    }
}
