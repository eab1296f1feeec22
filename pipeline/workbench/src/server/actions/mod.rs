//! Makes one action one change, however often it is sent.
//!
//! A request that changes something may carry an `Idempotency-Key`. The first request with a key runs, and holds the
//! action's lock meanwhile. A repeat waits for that lock, and gets the first answer from memory. Memory holds only the
//! latest actions and does not outlast the server, so each action also has a [`record`] on disk, which is written
//! before the action begins.

mod record;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes, HttpBody};
use axum::http::response::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use galley_model::Diagnostic;
use sha2::{Digest, Sha256};

use crate::web::{ACTION_HEADER, Answer, Call, Failure, LONGEST_ACTION_KEY, RequestData, Role, Route, lock};
use record::{Record, Records, Stage};

/// With the next limit, this bounds the memory to 64 MiB.
const MOST_IN_MEMORY: usize = 256;
const LONGEST_ANSWER: usize = 256 << 10;

#[derive(Default)]
pub struct Actions {
    /// The latest actions by their ids, oldest first.
    latest: Mutex<VecDeque<(String, Slot)>>,
    records: Records,
}

/// This is locked while the action runs.
type Slot = Arc<Mutex<Option<Answered>>>;

struct Action {
    /// A digest of the user and the key.
    id: String,
    /// A digest of what was asked. The key is part of it, so that a password cannot be guessed from it.
    request: String,
}

struct Answered {
    request: String,
    head: Parts,
    body: Bytes,
}

impl Actions {
    /// Runs the route's handler, unless the request repeats one that has run.
    pub fn run_once(&self, call: &Call, route: &Route, sent: RequestData) -> Answer<Response> {
        let Some(action) = Action::of(call, route, &sent)? else { return (route.handler)(call, sent) };
        let slot = self.slot(&action.id);
        let mut answered = lock(&slot);
        if let Some(first) = &*answered {
            action.check_is(&first.request)?;
            return Ok(first.response());
        }
        if let Some(earlier) = self.records.begin(&call.folder, &action.id, &action.request)? {
            return action.answer_from(earlier);
        }
        let (head, body) = (route.handler)(call, sent).into_response().into_parts();
        let (body, bytes) = copy_if_short(body);
        if head.status.is_success() {
            // An editor's answers are about the catalog. Others may hold a secret, such as a new token.
            let answer = bytes.as_deref().filter(|_| route.role == Role::Editor);
            record::finish(&call.folder, &action.id, &action.request, answer);
        } else {
            record::remove(&call.folder, &action.id);
        }
        // After a failure of the server, such as a busy store, the same request may yet succeed.
        let bytes = bytes.filter(|_| !head.status.is_server_error());
        *answered = bytes.map(|body| Answered { request: action.request, head: head.clone(), body });
        Ok(Response::from_parts(head, body))
    }

    fn slot(&self, id: &str) -> Slot {
        let mut latest = lock(&self.latest);
        if let Some((_, slot)) = latest.iter().find(|(known, _)| known == id) {
            return slot.clone();
        }
        // An action that a request still holds is never forgotten.
        while latest.len() >= MOST_IN_MEMORY
            && let Some(idle) = latest.iter().position(|(_, slot)| Arc::strong_count(slot) == 1)
        {
            latest.remove(idle);
        }
        let slot = Slot::default();
        latest.push_back((id.to_owned(), slot.clone()));
        slot
    }
}

impl Action {
    fn of(call: &Call, route: &Route, sent: &RequestData) -> Answer<Option<Self>> {
        let Some(key) = call.headers.get(ACTION_HEADER).filter(|_| route.is_action()) else {
            return Ok(None);
        };
        if !(1..=LONGEST_ACTION_KEY).contains(&key.len()) {
            let message = format!("an `{ACTION_HEADER}` has 1 to {LONGEST_ACTION_KEY} characters");
            return Err(Failure::malformed(message));
        }
        Ok(Some(Self {
            id: digest(&[call.user.name.as_bytes(), key.as_bytes()]),
            request: digest(&[key.as_bytes(), route.path.as_bytes(), sent.parameters.as_bytes(), &sent.body]),
        }))
    }

    fn check_is(&self, request: &str) -> Answer<()> {
        if self.request == request {
            return Ok(());
        }
        let message = format!("this `{ACTION_HEADER}` has been used for another request");
        Err(Diagnostic::error("action-key-reused", message, "give each action a new key, such as a UUID")
            .into())
    }

    /// Answers the repeat of an action that is no longer in memory.
    fn answer_from(&self, earlier: Record) -> Answer<Response> {
        self.check_is(&earlier.request)?;
        let problem = match earlier.stage {
            Stage::Done { answer: Some(answer) } => return Ok(axum::Json(answer).into_response()),
            Stage::Done { answer: None } => Diagnostic::error(
                "action-done",
                "this was done when it was first sent, but the server no longer has its answer",
                "reload the page to see the result",
            ),
            Stage::Begun => Diagnostic::error(
                "action-interrupted",
                "the server stopped while it was doing this, so it may have been done",
                "look whether it was, for example under Changes, before you do it again",
            ),
        };
        Err(Failure::conflict(problem))
    }
}

impl Answered {
    fn response(&self) -> Response {
        Response::from_parts(self.head.clone(), self.body.clone().into())
    }
}

/// Gives the body back, with its bytes unless it is long or is read from a file.
fn copy_if_short(body: Body) -> (Body, Option<Bytes>) {
    if body.size_hint().exact().is_none_or(|length| length > LONGEST_ANSWER as u64) {
        return (body, None);
    }
    // A body of known length is in memory, so reading it neither waits nor fails.
    let bytes = axum::body::to_bytes(body, LONGEST_ANSWER).now_or_never().and_then(Result::ok);
    (bytes.clone().unwrap_or_default().into(), bytes)
}

fn digest(parts: &[&[u8]]) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
