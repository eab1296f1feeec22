//! The API that lists, shows and downloads reports.

use std::collections::BTreeMap;

use galley_model::Diagnostics;
use galley_query::report::{self, Format, Report, ReportInfo, ReportView};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::MOST_ROWS;
use crate::web::{Answer, Call, File, Json, Nothing};

pub const KINDS: [&str; 3] = ["application/json", "application/xml", "text/html; charset=utf-8"];
/// How many rows are shown of a report, counting all its tables together.
const MOST_ROWS_IN_ALL: usize = 10_000;

#[derive(Serialize, JsonSchema)]
pub struct ReportList {
    reports: Vec<ReportInfo>,
    /// The errors of reports that cannot be read.
    diagnostics: Diagnostics,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReportRequest {
    name: String,
    #[serde(default)]
    parameters: BTreeMap<String, String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Download {
    format: ReportFormat,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ReportFormat {
    Json,
    Xml,
    Html,
}

#[derive(Serialize, JsonSchema)]
pub struct ReportResult {
    #[serde(flatten)]
    view: ReportView,
    diagnostics: Diagnostics,
}

pub fn list(call: &Call, _: Nothing) -> Answer<Json<ReportList>> {
    let mut diagnostics = Diagnostics::default();
    Ok(Json(ReportList { reports: report::list(&call.folder, &mut diagnostics), diagnostics }))
}

pub fn run(call: &Call, _: Nothing, request: ReportRequest) -> Answer<Json<ReportResult>> {
    let mut diagnostics = Diagnostics::default();
    let view = request.run(call, &mut diagnostics)?.view(MOST_ROWS, MOST_ROWS_IN_ALL);
    Ok(Json(ReportResult { view, diagnostics }))
}

pub fn export(call: &Call, download: Download, request: ReportRequest) -> Answer<File> {
    let ([json, xml, html], report) = (KINDS, request.run(call, &mut Diagnostics::default())?);
    let (format, kind, ending) = match download.format {
        ReportFormat::Json => (Format::Json, json, "json"),
        ReportFormat::Xml => (Format::Xml, xml, "xml"),
        ReportFormat::Html => (Format::Html, html, "html"),
    };
    Ok(File::spooled(kind, |out| report.write(format, out))?.named(&format!("{}.{ending}", request.name)))
}

impl ReportRequest {
    fn run(&self, call: &Call, warnings: &mut Diagnostics) -> Answer<Report> {
        let (project, given) = (call.project()?, Vec::from_iter(self.parameters.clone()));
        Ok(galley_review::session_as_loaded(&project).until(&call.cancellation).report(
            &project.folder,
            &self.name,
            &given,
            warnings,
        )?)
    }
}
