//! Fetches the pictures that the data names by address, on a thread of its own, as `galley images fetch` does.

use std::sync::Mutex;
use std::thread;

use galley_fetch::{FetchOptions, Fetched, USUAL_DELAY, USUAL_LIMIT};
use galley_model::{Diagnostic, Diagnostics};
use galley_project::Loading;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::web::{Answer, Call, Failure, Json, Nothing, lock};

#[derive(Default)]
struct Fetches(Mutex<LatestFetch>);

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct LatestFetch {
    is_running: bool,
    percent: u8,
    /// What became of the pictures, once the fetch has ended with any success.
    fetched: Option<Fetched>,
    /// Why pictures could not be fetched.
    diagnostics: Diagnostics,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FetchRequest {
    /// Pass over the pictures that are there, without asking whether they have changed.
    only_new: bool,
    /// Also fetch from the server's own machine and from private networks.
    allow_private: bool,
}

pub fn latest(call: &Call, _: Nothing) -> Answer<Json<LatestFetch>> {
    Ok(Json(lock(&call.state::<Fetches>().0).clone()))
}

pub fn start(call: &Call, _: Nothing, request: FetchRequest) -> Answer<Json<LatestFetch>> {
    let (project, fetches) = (call.project()?, call.state::<Fetches>());
    let mut latest = lock(&fetches.0);
    if latest.is_running {
        let problem =
            Diagnostic::error("fetch-running", "the pictures are being fetched already", "wait for that");
        return Err(Failure::conflict(problem));
    }
    let FetchRequest { only_new, allow_private } = request;
    let loading = Loading::new(false, true);
    let options = FetchOptions { loading, allow_private, only_new, limit: USUAL_LIMIT, delay: USUAL_DELAY };
    let shared = fetches.clone();
    let fetch = move || {
        let progress = |task: &str, share: f32| {
            if task == "fetch" {
                lock(&shared.0).percent = (share * 100.0) as u8;
            }
        };
        let mut problems = Diagnostics::default();
        let result = galley_fetch::fetch(&project, &options, &progress, &mut problems);
        let fetched = problems.keep(result);
        let diagnostics = problems.abridged().into_iter().map(without_flag).collect();
        *lock(&shared.0) = LatestFetch { is_running: false, percent: 100, fetched, diagnostics };
    };
    thread::Builder::new().name("fetch".into()).spawn(fetch).map_err(Failure::fault)?;
    *latest = LatestFetch { is_running: true, ..LatestFetch::default() };
    Ok(Json(latest.clone()))
}

fn without_flag(mut problem: Diagnostic) -> Diagnostic {
    problem.remedy = problem.remedy.replace("add --allow-private", "allow private networks");
    problem
}
