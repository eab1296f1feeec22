//! Starts a catalog in a folder that has none.

use std::sync::OnceLock;

use askama::Template;
use axum::response::{IntoResponse, Redirect, Response};
use galley_init::ExampleFiles;
use galley_intake::start::{self, StartChoices, StartOffers, StartProposal, is_unstarted};
use galley_intake::{Upload, Uploads};
use galley_model::{Diagnostic, Diagnostics};
use galley_project::Loading;

use super::LoadTurn;
use super::uploads::{find, refusal};
use crate::web::{Answer, Call, Json, Nothing, Page, Role, Route, in_background, lock};

pub const PAGE: &str = "/start";

/// The examples, which the program hands to the server.
#[derive(Default)]
pub struct Examples(pub OnceLock<ExampleFiles>);

/// Sends whoever asks for a page to the start while there is no project, and away from it once there is one.
pub fn detour(call: &Call, route: &Route) -> Option<Response> {
    let is_screen = route.is_page() && route.role != Role::Nobody;
    let to = match (route.path == PAGE, is_screen && is_unstarted(&call.folder)) {
        (false, true) => PAGE,
        (true, false) => "/data",
        _ => return None,
    };
    Some(Redirect::to(to).into_response())
}

#[derive(Template)]
#[template(path = "data/start.html")]
struct StartPage {
    folder: String,
}

pub fn page(call: &Call, _: Nothing) -> Answer<Page> {
    let main = StartPage { folder: call.folder.display().to_string() };
    Ok(Page::new("Start a catalog", &main)?.script("data/start.js"))
}

pub fn offers(call: &Call, _: Nothing) -> Answer<Json<StartOffers>> {
    Ok(Json(start::offers(&call.folder, examples(call))?))
}

pub fn preview(call: &Call, _: Nothing, choices: StartChoices) -> Answer<Json<StartProposal>> {
    with_upload(call, &choices, |upload| Ok(start::propose(&call.folder, &choices, upload)?)).map(Json)
}

/// Writes the project and loads it. If the load fails, the project is there all the same, and every page shows why.
pub fn start(call: &Call, _: Nothing, choices: StartChoices) -> Answer<Json<Nothing>> {
    let turn = call.state::<LoadTurn>();
    let _turn = lock(&turn.0);
    with_upload(call, &choices, |upload| start::start(&call.folder, &choices, upload, examples(call)))?;
    call.state::<Uploads>().discard(&call.folder, &call.user.name, &choices.upload);
    let (project, loading) = (call.project()?, Loading::new(false, false));
    let loaded = in_background(|| {
        galley_project::load::load(&project, loading, &|_, _| {}, &mut Diagnostics::default())
    });
    *lock(&call.load_errors) = loaded.err().into_iter().flatten().filter(Diagnostic::is_error).collect();
    Ok(Json(Nothing {}))
}

fn examples(call: &Call) -> ExampleFiles {
    call.state::<Examples>().0.get().copied().unwrap_or_default()
}

fn with_upload<T>(
    call: &Call,
    choices: &StartChoices,
    work: impl FnOnce(Option<&Upload>) -> Result<T, Diagnostics>,
) -> Answer<T> {
    let upload = (!choices.upload.is_empty()).then(|| find(call, &choices.upload)).transpose()?;
    let upload = upload.as_deref().map(lock);
    work(upload.as_deref()).map_err(refusal)
}
