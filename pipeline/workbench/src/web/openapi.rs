//! The OpenAPI description, made from the routes and their handlers' types.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::route::Operation;
use super::{ACTION_HEADER, Answer, Call, Failure, File, LONGEST_ACTION_KEY, Nothing, Role, Route, Verb};

const SCHEMAS: &str = "/components/schemas/";
/// The temporary prefix of references to request schemas, which get their final names at the end.
const REQUESTS: &str = "/requests/";

/// One type can have two schemas: a member with a default may be left out of a request, but is in every answer.
struct Schemas {
    requests: SchemaGenerator,
    answers: SchemaGenerator,
}

/// A route of the workbench or of a node.
pub struct DescribedRoute<'a> {
    pub verb: Verb,
    pub path: &'a str,
    /// The lowest role that may call the route, or `None` if anybody may.
    pub role: Option<String>,
    pub body_bytes: usize,
    pub operation: &'a Operation,
}

pub(super) fn description(call: &Call, _: Nothing) -> Answer<File> {
    let listed =
        call.routes.iter().filter_map(|Route { verb, path, role, body_bytes, operation, .. }| {
            let role = (*role != Role::Nobody).then(|| role.to_string());
            Some(DescribedRoute {
                verb: *verb,
                path,
                role,
                body_bytes: *body_bytes,
                operation: operation.as_ref()?,
            })
        });
    let json =
        serde_json::to_vec_pretty(&document("The workbench's API.", listed)).map_err(Failure::fault)?;
    Ok(File::bytes("application/json", json))
}

pub fn document<'a>(about: &str, routes: impl Iterator<Item = DescribedRoute<'a>>) -> Value {
    let settings =
        |path: &'static str| SchemaSettings::draft2020_12().with(|it| it.definitions_path = path.into());
    let mut schemas = Schemas {
        requests: settings(REQUESTS).for_deserialize().into_generator(),
        answers: settings(SCHEMAS).for_serialize().into_generator(),
    };
    let mut paths = json!({});
    for route in routes {
        paths[route.path][route.verb.name().to_lowercase()] = schemas.operation(&route, route.operation);
    }
    let mut named = schemas.answers.take_definitions(true);
    let requests = schemas.requests.take_definitions(true).into_iter();
    named.extend(requests.map(|(name, schema)| (name + "Input", schema)));
    let mut document = json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Galley",
            "version": env!("CARGO_PKG_VERSION"),
            "description": format!("{about} `x-role` is the least role that may call an operation."),
        },
        "security": [{ "token": [] }],
        "paths": paths,
        "components": { "schemas": named, "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } } },
    });
    refer_to_inputs(&mut document);
    document
}

impl Schemas {
    fn operation(&mut self, route: &DescribedRoute, operation: &Operation) -> Value {
        let words = route.path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let words: Vec<_> = words.skip(1).collect();
        let mut described = json!({
            "operationId": format!("{}_{}", route.verb.name().to_lowercase(), words.join("_")),
            "tags": [words.first()],
            "summary": operation.summary,
            "x-role": route.role.clone().unwrap_or_else(|| Role::Nobody.to_string()),
            "parameters": self.parameters(route, operation),
            "responses": self.responses(operation),
        });
        if !operation.description.is_empty() {
            described["description"] = operation.description.into();
        }
        if let Some(content) = (operation.body)(&mut self.requests) {
            let limit = format!("At most {} bytes.", route.body_bytes);
            described["requestBody"] = json!({ "required": true, "description": limit, "content": content });
        }
        if route.role.is_none() {
            described["security"] = json!([]);
        }
        described
    }

    fn parameters(&mut self, route: &DescribedRoute, operation: &Operation) -> Vec<Value> {
        let all = (operation.parameters)(&mut self.requests).to_value();
        let parameter = |(name, schema): (&String, &Value)| {
            let is_in_path = route.path.contains(&format!("{{{name}}}"));
            let is_required =
                all["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
            let place = if is_in_path { "path" } else { "query" };
            let mut parameter =
                json!({ "name": name, "in": place, "required": is_in_path || is_required, "schema": schema });
            if let Some(description) = schema.get("description") {
                parameter["description"] = description.clone();
            }
            parameter
        };
        let named = all["properties"].as_object().into_iter().flatten().map(parameter);
        named.chain(operation.is_action.then(action_key)).collect()
    }

    fn responses(&mut self, operation: &Operation) -> Value {
        let as_json = |schema: Value| json!({ "application/json": { "schema": schema } });
        let mut content =
            Map::from_iter(operation.file_kinds.iter().map(|kind| (kind.to_string(), json!({}))));
        let schema = (operation.reply)(&mut self.answers);
        content.extend(schema.map(|schema| ("application/json".to_owned(), json!({ "schema": schema }))));
        let failure = self.answers.subschema_for::<Failure>().to_value();
        let mut responses = json!({
            "200": { "description": "Done.", "content": content },
            "default": { "description": "Refused.", "content": as_json(failure.clone()) },
        });
        for refusal in &operation.refusals {
            let member = json!({ "properties": { refusal.member: (refusal.schema)(&mut self.answers) } });
            let content = as_json(json!({ "allOf": [failure, member] }));
            responses[refusal.status.to_string()] =
                json!({ "description": refusal.description, "content": content });
        }
        responses
    }
}

fn action_key() -> Value {
    json!({
        "name": ACTION_HEADER,
        "in": "header",
        "required": false,
        "description": "A new text for each action, such as a UUID. A request that repeats it changes nothing more, \
            and gets the first answer. The same key with another request is refused.",
        "schema": { "type": "string", "minLength": 1, "maxLength": LONGEST_ACTION_KEY },
    })
}

fn refer_to_inputs(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Some(name) = text.strip_prefix('#').and_then(|path| path.strip_prefix(REQUESTS)) {
                *text = format!("#{SCHEMAS}{name}Input");
            }
        }
        Value::Array(values) => values.iter_mut().for_each(refer_to_inputs),
        Value::Object(members) => members.values_mut().for_each(refer_to_inputs),
        _ => {}
    }
}
