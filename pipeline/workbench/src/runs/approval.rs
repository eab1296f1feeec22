//! Approving a run, once what speaks against it has been seen; and withdrawing an approval.

use chrono::Local;
use galley_model::{Diagnostic, Diagnostics, Fingerprint};
use galley_review::comments::{Comment, Comments};
use galley_review::history::{History, Run};
use galley_review::preflight::Preflight;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::record::{RunDetails, changes_since};
use super::{Which, find_run};
use crate::web::{Answer, Call, Failure, Json, Nothing, in_background};

/// What stands before a run's approval.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "RunReview")]
pub struct Review {
    /// The errors with which the press will refuse the run.
    obstacles: Diagnostics,
    /// The findings of each check. A check that could not run has null.
    preflight: Preflight,
    /// The open comments on the run's publications, from any round.
    comments: Vec<Comment>,
    /// How many changes people have saved since the run was started. The run does not have them.
    changes_since: usize,
    /// Whether there is no obstacle, finding or open comment.
    is_clear: bool,
    /// A fingerprint of the obstacles, findings and comments, which an approval gives as `seen`.
    version: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApprovalRequest {
    /// The `version` of the run's review. It is needed unless the review is clear.
    seen: Option<String>,
}

pub fn review(call: &Call, which: Which) -> Answer<Json<Review>> {
    Review::of(call, &find_run(call, which.run)?).map(Json)
}

pub fn approve(call: &Call, which: Which, request: ApprovalRequest) -> Answer<Json<RunDetails>> {
    let (run, history) = (find_run(call, which.run)?, History::of(&call.folder));
    if run.approval.is_none() {
        Review::of(call, &run)?.require_seen(&run, request.seen.as_deref())?;
    }
    let approved = in_background(|| history.approve(run.id, Some(&call.user.name), &|_, _| {}))?;
    Ok(Json(RunDetails::of(call, approved)))
}

pub fn withdraw(call: &Call, which: Which, _: Nothing) -> Answer<Json<RunDetails>> {
    let id = find_run(call, which.run)?.id;
    Ok(Json(RunDetails::of(call, History::of(&call.folder).withdraw(id, Some(&call.user.name))?)))
}

impl Review {
    fn of(call: &Call, run: &Run) -> Answer<Self> {
        let today = Some(Local::now().date_naive());
        let obstacles = in_background(|| galley_press::obstacles(&call.folder, run, today))?;
        let preflight = Preflight::of_run(run, &call.folder)?;
        let comments = Vec::from_iter(Comments::read(&call.store()?)?.open_on(run).cloned());
        let has_findings = preflight.0.keys().any(|check| preflight.count(*check) > 0);
        let is_clear = obstacles.is_empty() && comments.is_empty() && !has_findings;
        let seen =
            serde_json::to_vec(&(run.started, &obstacles, &preflight, &comments)).map_err(Failure::fault)?;
        let (version, changes_since) = (Fingerprint::of_bytes(&seen).to_string(), changes_since(call, run));
        Ok(Self { obstacles, preflight, comments, changes_since, is_clear, version })
    }

    fn require_seen(&self, run: &Run, seen: Option<&str>) -> Answer<()> {
        let (message, remedy) = match seen {
            _ if self.is_clear || seen == Some(self.version.as_str()) => return Ok(()),
            None => (
                format!("run {} has findings or open comments, so it was not approved", run.id),
                "read `review`; to approve all the same, send its `version` as `seen`",
            ),
            Some(_) => (
                format!("the comments or findings of run {} have changed, so it was not approved", run.id),
                "read them as they are now, and approve again",
            ),
        };
        Err(Failure::conflict(Diagnostic::error("review-not-seen", message, remedy)).with("review", self))
    }
}
