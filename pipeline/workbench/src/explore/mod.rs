//! The Explore screens: entity queries, reports, SQL, and the wrapper tool.
//!
//! Only admins may do anything that opens a source. Other users' entity queries reach only the store.

mod entities;
mod reports;
mod sql;
mod wrappers;

use askama::Template;
use galley_query::{Value, write};
use galley_scrape::PAGE_BYTES;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::web::{Answer, File, Nothing, Page, Role, Route};

const CSV: &str = "text/csv; charset=utf-8";
const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
/// How many rows of a table a JSON answer has at most. A download has them all.
const MOST_ROWS: usize = 1000;
const REACH: &str = "Only an admin's question reaches sources other than the store.";

pub fn routes() -> Vec<Route> {
    vec![
        Route::page("/explore", Role::Viewer, |_, _: Nothing| page(Tool::Find)),
        Route::page("/explore/reports", Role::Admin, |_, _: Nothing| page(Tool::Reports)),
        Route::page("/explore/sql", Role::Admin, |_, _: Nothing| page(Tool::Sql)),
        Route::page("/explore/wrappers", Role::Admin, |_, _: Nothing| page(Tool::Wrappers)),
        Route::get(
            "/api/entities",
            Role::Viewer,
            "List the entities, their properties and relationships",
            entities::describe,
        ),
        Route::get(
            "/api/entities/values",
            Role::Viewer,
            "List a property's commonest values",
            entities::values,
        )
        .describe(REACH),
        Route::post("/api/entities/find", Role::Viewer, "Find entities", entities::find)
            .reads()
            .describe(REACH),
        Route::post("/api/entities/export", Role::Viewer, "Download all that is found", entities::export)
            .reads()
            .describe(REACH)
            .gives(&[CSV, XLSX]),
        Route::get("/api/reports", Role::Admin, "List the reports and their parameters", reports::list),
        Route::post("/api/reports/run", Role::Admin, "Run a report, and show its first rows", reports::run)
            .reads(),
        Route::post(
            "/api/reports/export",
            Role::Admin,
            "Run a report, and download it whole",
            reports::export,
        )
        .reads()
        .gives(&reports::KINDS),
        Route::post(
            "/api/query",
            Role::Admin,
            "Run SQL across the sources, and show the first rows",
            sql::run,
        )
        .reads(),
        Route::get("/api/query/sources", Role::Admin, "List the sources that SQL can name", sql::sources),
        Route::get("/api/query/tables", Role::Admin, "List the tables of a source", sql::tables),
        Route::post("/api/query/export", Role::Admin, "Run SQL, and download all rows", sql::export)
            .reads()
            .gives(&[CSV, XLSX]),
        Route::post(
            "/api/wrappers/fetch",
            Role::Admin,
            "Fetch a web page, and propose wrappers for it",
            wrappers::fetch,
        )
        .reads(),
        Route::post(
            "/api/wrappers/upload",
            Role::Admin,
            "Propose wrappers for a saved page",
            wrappers::upload,
        )
        .reads()
        .limit(PAGE_BYTES as usize),
        Route::post("/api/wrappers", Role::Admin, "Save one of the proposed wrappers", wrappers::save),
        Route::get("/api/wrappers", Role::Admin, "List the saved wrappers", wrappers::list),
        Route::post("/api/wrappers/remove", Role::Admin, "Remove a wrapper", wrappers::remove),
    ]
}

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Find,
    Reports,
    Sql,
    Wrappers,
}

#[derive(Template)]
#[template(path = "explore/explore.html")]
struct ExplorePage {
    tool: Tool,
    title: &'static str,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Sheet {
    format: SheetFormat,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum SheetFormat {
    Csv,
    Xlsx,
}

fn page(tool: Tool) -> Answer<Page> {
    let (title, script) = match tool {
        Tool::Find => ("Find", "explore/find.js"),
        Tool::Reports => ("Reports", "explore/reports.js"),
        Tool::Sql => ("SQL", "explore/sql.js"),
        Tool::Wrappers => ("Wrappers", "explore/wrappers.js"),
    };
    Ok(Page::new(title, &ExplorePage { tool, title })?.script(script))
}

/// Gives a row's values as text, because readers of JSON may round numbers.
fn cells(row: &[Value]) -> Vec<Option<String>> {
    row.iter().map(|value| (*value != Value::Null).then(|| value.text().into_owned())).collect()
}

impl Sheet {
    fn of(&self, rows: &mut dyn write::Rows) -> Answer<File> {
        let (format, kind, name) = match self.format {
            SheetFormat::Csv => (write::Format::Csv, CSV, "result.csv"),
            SheetFormat::Xlsx => (write::Format::Xlsx, XLSX, "result.xlsx"),
        };
        Ok(File::spooled(kind, |out| write::write(rows, format, out))?.named(name))
    }
}
