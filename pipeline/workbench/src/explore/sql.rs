//! The API that runs SQL across the project's sources.

use galley_model::{Diagnostic, Diagnostics};
use galley_query::Query;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MOST_ROWS, Sheet, cells};
use crate::web::{Answer, Call, File, Json, Nothing};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Statement {
    /// One `SELECT` in SQLite's dialect, with tables written SOURCE.TABLE.
    sql: String,
}

#[derive(Serialize, JsonSchema)]
pub struct QueryResult {
    columns: Vec<String>,
    /// The first 1000 rows of the result.
    rows: Vec<Vec<Option<String>>>,
    /// Whether the result has more rows.
    more: bool,
    diagnostics: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
pub struct SourceNames {
    sources: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichSource {
    source: String,
}

#[derive(Serialize, JsonSchema)]
pub struct TableNames {
    tables: Vec<String>,
}

pub fn sources(call: &Call, _: Nothing) -> Answer<Json<SourceNames>> {
    let project = call.project()?;
    Ok(Json(SourceNames { sources: galley_review::session_as_loaded(&project).source_names()? }))
}

pub fn tables(call: &Call, WhichSource { source }: WhichSource) -> Answer<Json<TableNames>> {
    let project = call.project()?;
    Ok(Json(TableNames { tables: galley_review::session_as_loaded(&project).table_names(&source)? }))
}

pub fn run(call: &Call, _: Nothing, statement: Statement) -> Answer<Json<QueryResult>> {
    let (mut rows, mut more, mut diagnostics) = (Vec::new(), false, Diagnostics::default());
    let mut answer = statement.ask(call, &mut diagnostics)?;
    let read = answer.each_row(|row| {
        more = rows.len() == MOST_ROWS;
        if more {
            // Returning an error is the only way to stop reading rows. This error is never shown.
            return Err(Diagnostic::error("query-failed", "", ""));
        }
        rows.push(cells(row));
        Ok(())
    });
    if !more {
        read?;
    }
    Ok(Json(QueryResult { columns: answer.columns().to_vec(), rows, more, diagnostics }))
}

pub fn export(call: &Call, sheet: Sheet, statement: Statement) -> Answer<File> {
    sheet.of(&mut statement.ask(call, &mut Diagnostics::default())?)
}

impl Statement {
    fn ask(&self, call: &Call, warnings: &mut Diagnostics) -> Answer<galley_query::Answer> {
        let project = call.project()?;
        Ok(galley_review::session_as_loaded(&project)
            .until(&call.cancellation)
            .ask(&Query { file: "query", sql: &self.sql }, warnings)?)
    }
}
