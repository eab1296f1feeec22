//! The Runs and Exports screens: starting a build; reading, commenting on, comparing and approving what builds have
//! made; and making the printer's files and the exports.

mod approval;
mod archive;
mod building;
mod child_process;
mod comments;
mod diff;
mod exports;
mod job;
mod press;
mod proof;
mod record;

use askama::Template;
use galley_editing::press::PROFILE_BYTES;
use galley_model::{Diagnostic, Diagnostics, PublicationName};
use galley_review::history::{History, Run, RunId};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::web::{Answer, Call, Failure, Nothing, Page, Role, Route};

pub use child_process::{BUILDER_COMMAND, build_for_server};

const PDF: &str = "application/pdf";
const ZIP: &str = "application/zip";
const BYTES: &str = "application/octet-stream";
const OWN_COMMENTS: &str = "A viewer may do this only to their own comments.";
const AS_A_JOB: &str =
    "It answers at once, or with 409 while another job is running. /api/job tells how it goes.";

pub fn routes() -> Vec<Route> {
    vec![
        Route::page("/runs", Role::Viewer, page),
        Route::page("/exports", Role::Viewer, exports::page),
        Route::get("/api/build", Role::Viewer, "Tell how this server's latest build is doing", building::latest),
        Route::post("/api/build", Role::Editor, "Start a build", building::start)
            .describe("It answers at once, or with 409 while another of this server's is running. `feeds` takes an admin."),
        Route::post("/api/build/stop", Role::Editor, "Stop this server's build", building::stop),
        Route::get("/api/runs", Role::Viewer, "List the runs, newest first", record::list),
        Route::get("/api/runs/{run}", Role::Viewer, "Show a run, with its editions and diagnostics", record::show),
        Route::get("/api/runs/{run}/file", Role::Viewer, "Download one of a run's files", record::file).gives(&[PDF, BYTES]),
        Route::get("/api/runs/{run}/review", Role::Viewer, "List what stands before a run's approval", approval::review),
        Route::post("/api/runs/{run}/approve", Role::Editor, "Approve a run, which freezes it", approval::approve)
            .describe("If the run's review has anything in it, `seen` has to be that review's `version`.")
            .refuses::<approval::Review>(409, "review", "The review has not been seen as it now is, and nothing was approved"),
        Route::post("/api/runs/{run}/withdraw", Role::Admin, "Withdraw a run's approval", approval::withdraw),
        Route::get("/api/runs/{run}/proof", Role::Viewer, "List a proof's page numbers", proof::numbers),
        Route::get("/api/runs/{run}/proof/item", Role::Viewer, "Find an item's pages", proof::find),
        Route::get("/api/runs/{run}/proof/search", Role::Viewer, "Find an id, a SKU, a name or other words in a proof", proof::search),
        Route::get("/api/runs/{run}/proof/places", Role::Viewer, "List the lines and pictures of a page", proof::places),
        Route::get("/api/runs/{run}/proof/page", Role::Viewer, "Show a page of a proof", proof::page).gives(&["image/png"]),
        Route::get("/api/runs/{run}/diff", Role::Viewer, "List what prints differently than in an earlier run", diff::changes),
        Route::get("/api/runs/{run}/diff/pages", Role::Viewer, "Download the changed pages, marked", diff::pages).gives(&[PDF]),
        Route::get("/api/runs/{run}/comments", Role::Viewer, "List the comments, each with its place in this proof", comments::in_proof),
        Route::post("/api/runs/{run}/comments", Role::Viewer, "Comment on a line, a picture or a page", comments::add),
        Route::get("/api/comments", Role::Viewer, "List all comments, oldest first", comments::list),
        Route::post("/api/comments/{number}/replies", Role::Viewer, "Reply to a comment", comments::reply),
        Route::post("/api/comments/{number}/resolve", Role::Viewer, "Resolve a comment", comments::resolve).describe(OWN_COMMENTS),
        Route::post("/api/comments/{number}/reopen", Role::Viewer, "Reopen a comment", comments::reopen).describe(OWN_COMMENTS),
        Route::get("/api/press", Role::Viewer, "Show the press settings", press::settings),
        Route::post("/api/press", Role::Editor, "Save the press settings", press::save_settings),
        Route::post("/api/press/profile", Role::Editor, "Upload the printer's ICC profile, and use it", press::upload_profile)
            .limit(PROFILE_BYTES),
        Route::get("/api/runs/{run}/press", Role::Viewer, "List the printer's files of an approved run", press::delivery),
        Route::post("/api/runs/{run}/press", Role::Editor, "Start to make the printer's files", press::start).describe(AS_A_JOB),
        Route::get("/api/runs/{run}/press/file", Role::Viewer, "Download one of the printer's files", press::file).gives(&[PDF, BYTES]),
        Route::get("/api/runs/{run}/press/all", Role::Viewer, "Download all the printer's files", press::all).gives(&[ZIP]),
        Route::get("/api/exports", Role::Viewer, "List the kinds of export, and those that have been made", exports::list),
        Route::post("/api/exports", Role::Editor, "Start to make an export", exports::start).describe(AS_A_JOB),
        Route::get("/api/exports/file", Role::Viewer, "Download an export", exports::file)
            .describe("The export `data` takes an editor.")
            .gives(&[BYTES]),
        Route::get("/api/job", Role::Viewer, "Tell how this server's latest press or export job is doing", job::latest),
        Route::post("/api/job/stop", Role::Editor, "Stop that job", job::stop),
    ]
}

#[derive(Template)]
#[template(path = "runs/runs.html")]
struct RunsPage {
    can_edit: bool,
    has_customers: bool,
    /// Whether this user may run the feeds. It is `None` if the project has no feeds.
    can_run_feeds: Option<bool>,
    editions: Vec<(PublicationName, Vec<String>)>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Which {
    run: RunId,
}

fn page(call: &Call, _: Nothing) -> Answer<Page> {
    // Runs can be read even while the settings have errors. The banner at the top of the page reports those.
    let editions = editions(call).unwrap_or_default();
    let has_customers = crate::customers::exist(call);
    let can_run_feeds = call.folder.join("feeds").exists().then(|| call.can(Role::Admin));
    Ok(Page::new(
        "Runs",
        &RunsPage { can_edit: call.can(Role::Editor), can_run_feeds, editions, has_customers },
    )?
    .script("runs/runs.js"))
}

fn editions(call: &Call) -> Result<Vec<(PublicationName, Vec<String>)>, Diagnostics> {
    let (project, currencies) = (call.project()?, call.store()?.read()?.currencies()?);
    let publications = project.settings.publications.iter().map(|(name, publication)| {
        let editions = publication.editions(&project.settings.languages, &currencies);
        (name.clone(), editions.iter().map(|edition| edition.name.to_string()).collect())
    });
    Ok(publications.collect())
}

fn find_run(call: &Call, id: RunId) -> Answer<Run> {
    let refuse = |problem: Diagnostic| match &*problem.code {
        "unknown-run" => Failure::not_found(problem),
        _ => problem.into(),
    };
    Ok(crate::customers::hide_in_run(call, History::of(&call.folder).find(id).map_err(refuse)?))
}
