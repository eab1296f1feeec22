//! A node's route as data, and one request as its handler sees it.

use std::io::Write;
use std::marker::PhantomData;
use std::sync::Arc;

use axum::http::HeaderMap;
use galley_federation::node::wire::{REQUEST_BYTES, VISITED_SOURCES};
use galley_federation::node::{Encoding, Publisher, VisitedSources};
use galley_model::Settings;
use galley_model::settings::NodeRole;
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::NodeState;
use super::stream::Sink;
use crate::web::openapi::DescribedRoute;
use crate::web::{Answer, Body, Failure, Json, Operation, RequestData, Verb};

type Handler = Box<dyn Fn(&Call, RequestData, &mut Sink) -> Answer<()> + Send + Sync>;

pub struct Endpoint {
    pub verb: Verb,
    pub path: &'static str,
    pub role: NodeRole,
    pub body_bytes: usize,
    pub handler: Handler,
    operation: Operation,
}

pub struct Call {
    pub node: Arc<NodeState>,
    pub settings: Settings,
    pub token: String,
    pub headers: HeaderMap,
    pub encoding: Encoding,
}

/// A value that a node's handler can answer with.
pub trait Outcome {
    /// The type whose schema describes the answer's JSON.
    type Shape: JsonSchema;

    fn finish(self, out: &mut Sink) -> Answer<()>;
}

/// The outcome of a handler that has written its answer itself.
pub struct Written<T>(PhantomData<T>);

pub fn written<T>((): ()) -> Written<T> {
    Written(PhantomData)
}

impl<T: JsonSchema> Outcome for Written<T> {
    type Shape = T;

    fn finish(self, _: &mut Sink) -> Answer<()> {
        Ok(())
    }
}

impl<T: Serialize + JsonSchema> Outcome for Json<T> {
    type Shape = T;

    /// Writes the JSON as a single line.
    fn finish(self, out: &mut Sink) -> Answer<()> {
        serde_json::to_writer(&mut *out, &self.0).map_err(Failure::fault)?;
        writeln!(out).map_err(Failure::fault)
    }
}

impl Endpoint {
    /// Declares an endpoint. The type `P` receives the named parts of the path, and the query.
    pub fn new<P: DeserializeOwned + JsonSchema + 'static, B: Body + 'static, R: Outcome + 'static>(
        verb: Verb,
        path: &'static str,
        summary: &'static str,
        handler: fn(&Call, P, B, &mut Sink) -> Answer<R>,
    ) -> Self {
        let handler = Box::new(move |call: &Call, sent: RequestData, out: &mut Sink| {
            handler(call, sent.parameters()?, B::read(&call.headers, sent.body)?, out)?.finish(out)
        });
        let reply = |schemas: &mut SchemaGenerator| Some(schemas.subschema_for::<R::Shape>());
        let body_bytes = if verb == Verb::Get { 0 } else { REQUEST_BYTES };
        let operation = Operation::of::<P>(summary, B::content, reply);
        Self { verb, path, role: NodeRole::Reader, body_bytes, handler, operation }
    }

    pub fn only_for(self, role: NodeRole) -> Self {
        Self { role, ..self }
    }

    pub fn limit(self, body_bytes: usize) -> Self {
        Self { body_bytes, ..self }
    }

    pub fn describe(mut self, description: &'static str) -> Self {
        self.operation.description = description;
        self
    }

    /// Declares that the endpoint answers in XML if the `Accept` header asks for that.
    pub fn or_xml(mut self) -> Self {
        self.operation.file_kinds = &["application/xml"];
        self
    }

    pub fn offers_xml(&self) -> bool {
        !self.operation.file_kinds.is_empty()
    }

    pub fn listed(&self) -> DescribedRoute<'_> {
        let Self { verb, path, role, body_bytes, operation, .. } = self;
        DescribedRoute { verb: *verb, path, role: Some(role.to_string()), body_bytes: *body_bytes, operation }
    }
}

impl Call {
    pub fn publisher(&self) -> Publisher {
        let trail = self.headers.get(VISITED_SOURCES).and_then(|it| it.to_str().ok()).unwrap_or_default();
        let mut settings = self.settings.clone();
        settings.database = self.node.database.clone().or(settings.database);
        Publisher::new(self.node.folder.clone(), settings, VisitedSources(trail.to_owned()))
    }

    /// Tells whether the caller uses TLS, either to the node itself or to a proxy in front of it.
    pub fn is_secure(&self) -> bool {
        self.node.has_tls || self.headers.get("x-forwarded-proto").is_some_and(|it| it == "https")
    }
}
