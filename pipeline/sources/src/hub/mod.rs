//! One SQL statement over several sources.
//!
//! `scratch` declares an empty SQLite table for each table that the statement names. `sql` finds which of their
//! rows can matter, `fetch` gets those from `files` and from each `database`, and SQLite runs the statement.
//! It applies every condition itself, so a source may send too many rows, but never too few.
//!
//! `site` chooses among a source's replicas and parts, `node` is both ends of the talk with other machines, and
//! `writeback` is the only way in which a source is changed.

mod answer;
mod database;
mod decimal;
mod fetch;
mod files;
mod filter;
mod functions;
pub mod node;
mod provided;
mod query_file;
pub mod report;
pub(crate) mod scan;
mod scratch;
mod select;
mod site;
mod source;
mod sources;
mod sql;
mod survey;
mod table;
mod twins;
mod value;
mod wrapped;
pub mod write;
pub mod writeback;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use galley_model::{Diagnostics, Settings};

pub use answer::Answer;
pub use fetch::Step;
pub(crate) use files::xml::{Alone, elements};
pub use provided::{Provided, ProvidedTable};
pub use scratch::LostOrigins;
pub use site::{Health, Standby, State};
pub use source::{Visit, expand};
pub use survey::{SourceSurvey, TableSurvey};
pub use table::{Kind, Look, Origin, Writing};
pub use value::Value;

use crate::Result;
use scratch::Scratch;
use sources::Sources;

/// The sources of a project. Each is opened when it is first needed, and shows one state until the hub is dropped.
pub struct Hub<'a> {
    sources: Sources<'a>,
}

pub struct Query<'a> {
    /// What diagnostics call it.
    pub file: &'a str,
    pub sql: &'a str,
}

/// All the values with which a statement will be run, by the lower-case name of the parameter.
type Arguments = BTreeMap<String, Vec<Value>>;

impl<'a> Hub<'a> {
    pub fn new(project: &'a Path, settings: &'a Settings) -> Self {
        Self { sources: Sources::new(Cow::Borrowed(project), Cow::Borrowed(settings)) }
    }

    /// Fetches all that the query needs.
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
        let mut scratch = Scratch::new()?;
        let signature = scratch.declare(query, &tokens, &mut self.sources)?;
        signature.check_parameters(query, arguments)?;
        let analysis = sql::analyse(query.sql, &tokens, &scratch.tables, arguments);
        let steps = fetch::fill(&scratch, &analysis.needs, &mut self.sources, warnings)?;
        twins::check(&scratch, query, &tokens)?;
        scratch.index(&analysis.indexes)?;
        Ok(Answer::new(scratch, query, analysis.sql, signature, steps))
    }
}
