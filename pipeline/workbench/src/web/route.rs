//! A route as data: its address, its least role, its documentation and its handler.

use axum::response::Response;
use axum::routing::MethodFilter;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::input::Body;
use super::reply::Reply;
use super::{Answer, Call, RequestData, Role};

const BODY_BYTES: usize = 1 << 20;
/// The header that names an action, so that a repeat of it changes nothing more.
pub const ACTION_HEADER: &str = "Idempotency-Key";
pub const LONGEST_ACTION_KEY: usize = 255;

type Handler = Box<dyn Fn(&Call, RequestData) -> Answer<Response> + Send + Sync>;
type Describer<T> = fn(&mut SchemaGenerator) -> T;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    /// A request that changes nothing.
    Get,
    Post,
}

impl Verb {
    pub fn name(self) -> &'static str {
        match self {
            Self::Get => "GET",
            Self::Post => "POST",
        }
    }

    pub fn filter(self) -> MethodFilter {
        if self == Self::Get { MethodFilter::GET } else { MethodFilter::POST }
    }
}

pub struct Route {
    pub(crate) verb: Verb,
    pub path: &'static str,
    pub role: Role,
    /// The largest body that the route accepts.
    pub body_bytes: usize,
    pub(crate) handler: Handler,
    /// The route's description in the API. Pages and their assets have none.
    pub(super) operation: Option<Operation>,
}

pub struct Operation {
    pub summary: &'static str,
    pub description: &'static str,
    pub parameters: Describer<Schema>,
    pub body: Describer<Option<Value>>,
    pub reply: Describer<Option<Schema>>,
    pub file_kinds: &'static [&'static str],
    pub refusals: Vec<Refusal>,
    /// Whether the route changes something, and so honours [`ACTION_HEADER`].
    pub is_action: bool,
}

pub struct Refusal {
    pub status: u16,
    pub member: &'static str,
    pub description: &'static str,
    pub schema: Describer<Schema>,
}

impl Route {
    /// Declares a page, or a file that pages need. Such a route is no part of the API.
    pub(crate) fn page<P: DeserializeOwned + 'static, R: Reply + 'static>(
        path: &'static str,
        role: Role,
        handler: fn(&Call, P) -> Answer<R>,
    ) -> Self {
        let handler =
            Box::new(move |call: &Call, sent: RequestData| handler(call, sent.parameters()?)?.respond(call));
        Self { verb: Verb::Get, path, role, body_bytes: 0, handler, operation: None }
    }

    /// Declares a GET of the API. The type `P` receives the named parts of the path, and the query.
    pub(crate) fn get<P: DeserializeOwned + JsonSchema + 'static, R: Reply + 'static>(
        path: &'static str,
        role: Role,
        summary: &'static str,
        handler: fn(&Call, P) -> Answer<R>,
    ) -> Self {
        Self {
            operation: Some(Operation::of::<P>(summary, |_| None, R::schema)),
            ..Self::page(path, role, handler)
        }
    }

    pub(crate) fn post<P: DeserializeOwned + JsonSchema + 'static, B: Body + 'static, R: Reply + 'static>(
        path: &'static str,
        role: Role,
        summary: &'static str,
        handler: fn(&Call, P, B) -> Answer<R>,
    ) -> Self {
        let handler = Box::new(move |call: &Call, sent: RequestData| {
            handler(call, sent.parameters()?, B::read(&call.headers, sent.body)?)?.respond(call)
        });
        // Keys belong to users, so a route that needs no user has none.
        let is_action = role != Role::Nobody;
        let operation = Some(Operation { is_action, ..Operation::of::<P>(summary, B::content, R::schema) });
        Self { verb: Verb::Post, path, role, body_bytes: BODY_BYTES, handler, operation }
    }

    pub(crate) fn limit(self, body_bytes: usize) -> Self {
        Self { body_bytes, ..self }
    }

    /// Declares that a POST changes nothing, so that a repeat of it runs again.
    pub(crate) fn reads(self) -> Self {
        self.document(|operation| operation.is_action = false)
    }

    pub(crate) fn describe(self, description: &'static str) -> Self {
        self.document(|operation| operation.description = description)
    }

    /// Declares the media types of the `File` that the route answers with.
    pub(crate) fn gives(self, kinds: &'static [&'static str]) -> Self {
        self.document(|operation| operation.file_kinds = kinds)
    }

    /// Declares a `member` that a failure of this status has beside its diagnostics.
    pub(crate) fn refuses<T: JsonSchema>(
        self,
        status: u16,
        member: &'static str,
        description: &'static str,
    ) -> Self {
        let refusal = Refusal { status, member, description, schema: SchemaGenerator::subschema_for::<T> };
        self.document(|operation| operation.refusals.push(refusal))
    }

    fn document(mut self, change: impl FnOnce(&mut Operation)) -> Self {
        self.operation.as_mut().map(change);
        self
    }

    pub fn method(&self) -> &'static str {
        self.verb.name()
    }

    /// Gives the route's summary in the API, or `None` for a page.
    pub fn summary(&self) -> Option<&'static str> {
        self.operation.as_ref().map(|operation| operation.summary)
    }

    pub fn is_action(&self) -> bool {
        self.operation.as_ref().is_some_and(|operation| operation.is_action)
    }

    pub fn is_page(&self) -> bool {
        self.operation.is_none()
    }
}

impl Operation {
    pub fn of<P: JsonSchema>(
        summary: &'static str,
        body: Describer<Option<Value>>,
        reply: Describer<Option<Schema>>,
    ) -> Self {
        let parameters = P::json_schema;
        Self {
            summary,
            description: "",
            parameters,
            body,
            reply,
            file_kinds: &[],
            refusals: Vec::new(),
            is_action: false,
        }
    }
}
