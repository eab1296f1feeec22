//! One request, as its handler sees it.

use std::net::IpAddr;
use std::ops::Deref;
use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use galley_model::Diagnostic;
use galley_query::Cancellation;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Answer, App, Failure, Role};

#[derive(Clone, Serialize, JsonSchema)]
pub struct User {
    pub name: String,
    pub role: Role,
    /// Whether the user has signed in to an account. On a server without accounts this is false, and everybody is an
    /// admin.
    pub has_account: bool,
}

impl User {
    pub const NOBODY: Self = Self { name: String::new(), role: Role::Nobody, has_account: false };
}

pub struct Call {
    pub user: User,
    pub path: String,
    pub headers: HeaderMap,
    pub peer: IpAddr,
    /// Whether the browser uses TLS, either to the server itself or to a proxy in front of it.
    pub is_secure: bool,
    /// This is cancelled when the client no longer waits for the answer. Work that only reads may then stop.
    pub cancellation: Cancellation,
    pub(crate) app: Arc<App>,
}

impl Call {
    pub fn can(&self, role: Role) -> bool {
        self.user.role >= role
    }

    /// Refuses a user whose role is lower than `role`. In the message, `action` follows the word "may".
    pub fn require(&self, role: Role, action: &str) -> Answer<()> {
        if self.can(role) {
            return Ok(());
        }
        if self.user.role == Role::Nobody {
            let remedy = "sign in, or send an API token as `Authorization: Bearer TOKEN`";
            let problem = Diagnostic::error("not-signed-in", "you are not signed in", remedy);
            return Err(Failure::new(StatusCode::UNAUTHORIZED, problem));
        }
        let message = format!("only an {role} may {action}, and your role is {}", self.user.role);
        let problem = Diagnostic::error("not-allowed", message, format!("ask an {role} to do it"));
        Err(Failure::new(StatusCode::FORBIDDEN, problem))
    }
}

impl Deref for Call {
    type Target = App;

    fn deref(&self) -> &App {
        &self.app
    }
}
