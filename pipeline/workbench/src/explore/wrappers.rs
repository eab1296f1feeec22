//! The wrapper tool: from a page to proposals, and from a proposal to a file of wrappers/. It also lists and
//! removes those files.

use std::collections::VecDeque;
use std::sync::Mutex;

use galley_editing::file_history::{FileHistory, FileStep};
use galley_model::{Diagnostic, Diagnostics, Fingerprint};
use galley_scrape::{Choice, Page, Wrapper};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::web::{Answer, Call, Failure, Json, Nothing, Upload, lock};

const KEPT_PAGES: usize = 8;
const SAMPLE_ROWS: usize = 50;

/// The pages that were studied last, newest first. They are kept so that a wrapper is made from the
/// very page that the user saw.
#[derive(Default)]
struct Pages(Mutex<VecDeque<StudiedPage>>);

#[derive(Clone)]
struct StudiedPage {
    key: String,
    page: Page,
    /// The address that was asked for, unless the page was uploaded.
    url: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PageAddress {
    /// The page's address, which starts with `http://` or `https://`.
    url: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Study {
    /// The key by which to name this page when saving a wrapper. The server keeps the last 8 pages.
    page: String,
    /// The lists of records that were found on the page, the best first.
    candidates: Vec<Candidate>,
}

#[derive(Serialize, JsonSchema)]
struct Candidate {
    records: usize,
    /// The CSS selector that finds the records.
    selector: String,
    /// The proposed names of the fields.
    fields: Vec<String>,
    /// The values of the first 50 records.
    rows: Vec<Vec<Option<String>>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WrapperChoice {
    page: String,
    /// The position of the chosen candidate, counted from 0.
    candidate: usize,
    /// The wrapper's name. It is saved as wrappers/NAME.toml.
    name: String,
    /// The page's address. It is required if the page was uploaded, and otherwise has to be the one that was fetched.
    url: Option<String>,
    /// The fields to keep. By default, all are kept as proposed.
    #[serde(default)]
    outputs: Vec<Naming>,
    /// The address's query parameters that become input columns.
    #[serde(default)]
    inputs: Vec<Naming>,
    /// Replace a wrapper of that name.
    #[serde(default)]
    replace: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Naming {
    of: String,
    name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct SavedWrapper {
    file: String,
    /// The name of the wrapper's table in SQL.
    table: String,
    records: usize,
    /// A query to try on the table.
    query: String,
    diagnostics: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
pub struct WrapperList {
    wrappers: Vec<ListedWrapper>,
    /// The errors of wrappers that cannot be read.
    diagnostics: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
struct ListedWrapper {
    name: String,
    /// The address that it reads, with `{NAME}` for each input. It is null if the wrapper cannot be read.
    url: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichWrapper {
    name: String,
}

pub fn list(call: &Call, _: Nothing) -> Answer<Json<WrapperList>> {
    let mut diagnostics = Diagnostics::default();
    let listed = |name: String| {
        let url = diagnostics.keep(Wrapper::open(&call.folder, &name)).map(|it| it.definition.url);
        ListedWrapper { name, url }
    };
    let wrappers = galley_scrape::names(&call.folder)?.into_iter().map(listed).collect();
    Ok(Json(WrapperList { wrappers, diagnostics }))
}

pub fn remove(call: &Call, _: Nothing, WhichWrapper { name }: WhichWrapper) -> Answer<Json<Nothing>> {
    let history = FileHistory::lock(&call.folder)?;
    let file = galley_scrape::remove(&call.folder, &name)?;
    history.record(&call.user.name, vec![FileStep::described(&file, Some("a wrapper"), None)])?;
    Ok(Json(Nothing {}))
}

pub fn fetch(call: &Call, _: Nothing, address: PageAddress) -> Answer<Json<Study>> {
    let url = address.url.trim();
    study(call, Page::fetch_until(url, call.cancellation.watcher())?, Some(url.to_owned()))
}

pub fn upload(call: &Call, _: Nothing, Upload(bytes): Upload) -> Answer<Json<Study>> {
    study(call, Page::from_bytes(&bytes, "the uploaded page")?, None)
}

fn study(call: &Call, page: Page, url: Option<String>) -> Answer<Json<Study>> {
    let candidate = |found: galley_scrape::Candidate| Candidate {
        records: found.records,
        selector: found.selector,
        fields: found.fields.into_iter().map(|field| field.name).collect(),
        rows: found.rows.into_iter().take(SAMPLE_ROWS).map(|row| row.into_values().collect()).collect(),
    };
    let candidates = galley_scrape::infer(&page)?.into_iter().map(candidate).collect();
    let (pages, key) =
        (call.state::<Pages>(), format!("{:x}", Fingerprint::of(&std::time::SystemTime::now()).0));
    let mut pages = lock(&pages.0);
    pages.push_front(StudiedPage { key: key.clone(), page, url });
    pages.truncate(KEPT_PAGES);
    Ok(Json(Study { page: key, candidates }))
}

pub fn save(call: &Call, _: Nothing, chosen: WrapperChoice) -> Answer<Json<SavedWrapper>> {
    let WrapperChoice { page, candidate, name, url, outputs, inputs, replace } = chosen;
    let studied = lock(&call.state::<Pages>().0).iter().find(|studied| studied.key == page).cloned();
    let StudiedPage { page, url: fetched, .. } = studied.ok_or_else(|| {
        let message = "the server no longer has the page";
        Failure::not_found(Diagnostic::error("page-forgotten", message, "fetch or upload it again"))
    })?;
    if let Some((given, fetched)) = url.as_deref().map(str::trim).zip(fetched)
        && given != fetched
        && Some(given) != page.url()
    {
        let message = "the address has been changed since its page was fetched";
        let remedy = "fetch it, and check the records, before you save";
        return Err(Diagnostic::error("page-not-fetched", message, remedy).into());
    }
    let pairs = |all: Vec<Naming>| all.into_iter().map(|Naming { of, name }| (of, name)).collect();
    let choice = Choice { name, candidate, fields: pairs(outputs), url, inputs: pairs(inputs), replace };
    let (project, mut diagnostics) = (call.project()?, Diagnostics::default());
    let saved = galley_scrape::save(&project.folder, &project.settings, &page, &choice, &mut diagnostics)?;
    let galley_scrape::Saved { file, table, records, query } = saved;
    Ok(Json(SavedWrapper { file, table, records, query, diagnostics }))
}
