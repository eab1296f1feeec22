//! The history of runs.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use galley_editing::file_history::{FileStep, file_changes};
use galley_model::{Date, Diagnostic, Diagnostics, Severity};
use galley_project::Checksum;
use galley_review::comments::Comments;
use galley_review::history::{Approval, History, Run, RunEdition, RunId, Starter, Status, Withdrawal};
use galley_review::preflight::Check;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::proof::count_pages;
use super::{BYTES, PDF, Which, find_run};
use crate::customers::{BuiltCustomer, built_by};
use crate::web::{Answer, Call, Failure, File, Json};

const MOST_RUNS: usize = 500;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recent {
    /// Lists only runs with a lower number than this.
    before: Option<RunId>,
    /// How many runs to list: 30 by default, and at most 500.
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Output {
    run: RunId,
    /// The name of a file in the run's `outputs`.
    name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct RunList {
    runs: Vec<RunSummary>,
    /// Whether there are older runs.
    more: bool,
    /// The errors of records that cannot be read.
    diagnostics: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
pub struct RunSummary {
    id: RunId,
    status: Status,
    started_by: Starter,
    started: DateTime<Utc>,
    seconds: f64,
    approval: Option<Approval>,
    /// Whether it was approved, and is no longer.
    is_withdrawn: bool,
    /// How many prices its editions lack, so that they print "on request".
    missing_prices: u64,
    /// How many editions the run built.
    edition_count: usize,
    errors: usize,
    warnings: usize,
    /// Whether every edition came out as it did in the run before.
    is_repeat: bool,
    /// Whether the run's files are there. A run that failed has none, and neither has one that was pruned.
    has_files: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct RunDetails {
    #[serde(flatten)]
    summary: RunSummary,
    /// The day on which the prices are valid.
    date: Date,
    /// The editions. The `pages` of each are all the pages of its proof, or null if it has none.
    editions: Vec<RunEdition>,
    /// The customers' catalogs that it built. A viewer is shown none, and none of their files.
    customers: Vec<BuiltCustomer>,
    withdrawals: Vec<Withdrawal>,
    /// How many comments on the run's publications are open.
    open_comments: usize,
    /// A number that changes whenever any comment does.
    comments_version: u64,
    /// How many changes people have saved since the run was started.
    changes_since: usize,
    outputs: BTreeMap<String, Checksum>,
    /// The run's diagnostics, up to 100 of each code.
    diagnostics: Diagnostics,
}

pub fn list(call: &Call, recent: Recent) -> Answer<Json<RunList>> {
    let (history, mut diagnostics) = (History::of(&call.folder), Diagnostics::default());
    let limit = recent.limit.unwrap_or(30).min(MOST_RUNS);
    let runs = history
        .runs()?
        .filter_map(|run| diagnostics.keep(run.map_err(|it| it.with_severity(Severity::Warning))));
    let runs = runs.filter(|run| recent.before.is_none_or(|before| run.id < before));
    let mut runs: Vec<_> = runs.take(limit + 1).map(|run| RunSummary::of(&run)).collect();
    let more = runs.len() > limit;
    runs.truncate(limit);
    Ok(Json(RunList { runs, more, diagnostics }))
}

pub fn show(call: &Call, which: Which) -> Answer<Json<RunDetails>> {
    Ok(Json(RunDetails::of(call, find_run(call, which.run)?)))
}

pub fn file(call: &Call, Output { run, name }: Output) -> Answer<File> {
    let run = find_run(call, run)?;
    run.require_files()?;
    if !run.outputs.contains_key(&name) {
        let message = format!("run {} has no file `{name}`", run.id);
        return Err(Failure::not_found(Diagnostic::error(
            "not-in-run",
            message,
            "name one of its `outputs`",
        )));
    }
    let file = File::open(if name.ends_with(".pdf") { PDF } else { BYTES }, &run.path(&name))?;
    Ok(file.named(name.rsplit('/').next().unwrap_or_default()))
}

impl RunSummary {
    fn of(run: &Run) -> Self {
        Self {
            id: run.id,
            status: run.status,
            started_by: run.started_by.clone(),
            started: run.started,
            seconds: run.seconds,
            approval: run.approval.clone(),
            is_withdrawn: run.is_withdrawn(),
            missing_prices: run.preflight.as_ref().map_or(0, |it| it.count(Check::MissingPrices)),
            edition_count: run.editions.len(),
            errors: run.errors,
            warnings: run.warnings,
            is_repeat: run.is_repeat(),
            has_files: run.has_files(),
        }
    }
}

impl RunDetails {
    /// A run can be read while the store cannot, and then has no count of comments or changes.
    pub fn of(call: &Call, run: Run) -> Self {
        let comments = call.store().ok().and_then(|store| Comments::read(&store).ok());
        let counted =
            |edition: &RunEdition| RunEdition { pages: count_pages(call, &run, edition), ..edition.clone() };
        Self {
            summary: RunSummary::of(&run),
            editions: run.editions.iter().map(counted).collect(),
            customers: built_by(&run),
            open_comments: comments.as_ref().map_or(0, |comments| comments.open_on(&run).count()),
            comments_version: comments.map_or(0, |comments| comments.version),
            changes_since: changes_since(call, &run),
            date: run.date,
            withdrawals: run.withdrawals,
            outputs: run.outputs,
            diagnostics: run.diagnostics,
        }
    }
}

/// Counts the changes that people have saved since the run was started, apart from those to the press settings, which
/// move nothing on a page.
pub fn changes_since(call: &Call, run: &Run) -> usize {
    let is_later = |when: &str| DateTime::parse_from_rfc3339(when).is_ok_and(|when| when > run.started);
    let edits = call.store().ok().and_then(|store| store.read().ok()?.edits().ok());
    let edits =
        edits.iter().flat_map(|edits| edits.changes().iter().rev().take_while(|it| is_later(&it.when)));
    let files = file_changes(&call.folder).unwrap_or_default();
    let is_for_press = |step: &FileStep| step.key.first().is_some_and(|table| table == "press");
    edits.count() + files.iter().filter(|it| is_later(&it.when) && !it.steps.iter().all(is_for_press)).count()
}
