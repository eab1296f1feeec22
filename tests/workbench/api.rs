//! What all of the API has in common, and its description.

use std::env;
use std::process::Command;

use galley_workbench::routes;
use serde_json::json;

use crate::server::Server;
use crate::support::{Project, succeed};

#[test]
fn a_malformed_request_is_told_what_is_wrong() {
    let server = Server::start(Project::example("starter"));
    let wrong_type = server.send("POST", "/api/login", Some(json!({ "name": 1, "password": "" })));
    assert_eq!(wrong_type.refusal(), "400 invalid-request");
    assert!(wrong_type.text().contains("name: invalid type"));
    let json = [("content-type", "application/json; charset=utf-8")];
    for body in [&b"{"[..], b"{} {}", b"\xFF", &[b'['; 4000]] {
        assert_eq!(server.send_bytes(&json, "POST", "/api/logout", body).refusal(), "400 invalid-request");
    }
    assert_eq!(server.send_bytes(&[], "POST", "/api/logout", b"{}").refusal(), "415 invalid-request");
    assert_eq!(server.send("GET", "/api/logout", None).refusal(), "405 invalid-request");
    assert_eq!(server.send("GET", "/api/nothing", None).refusal(), "404 unknown-route");
}

#[test]
fn assets_are_sent_again_only_when_they_have_changed() {
    let server = Server::start(Project::example("starter"));
    let first = server.send("GET", "/assets/galley.css", None);
    assert!(first.text().contains(":focus-visible"));
    let again = |tag| server.send_with(&[("if-none-match", tag)], "GET", "/assets/galley.css", None).status;
    assert_eq!((again(first.header("etag")), again("\"0\"")), (304, 200));
}

#[test]
fn the_description_has_every_route_of_the_api() {
    let description = Server::start(Project::example("starter")).get("/api/openapi.json");
    for route in routes() {
        assert_eq!(route.path.starts_with("/api/"), !route.is_page(), "{}", route.path);
        if !route.is_page() {
            let operation = &description["paths"][route.path][route.method().to_lowercase()];
            assert_eq!(operation["x-role"], route.role.to_string(), "{}", route.path);
            assert_ne!(operation["responses"]["200"]["content"], json!({}), "{}", route.path);
        }
    }
    let schemas = description["components"]["schemas"].as_object().unwrap();
    let numbered: Vec<_> =
        schemas.keys().filter(|name| name.contains(|c: char| c.is_ascii_digit())).collect();
    assert!(numbered.is_empty(), "two types have one name: {numbered:?}");
}

#[test]
#[ignore = "needs GALLEY_TEST_PYTHON, a Python that has openapi-spec-validator"]
fn an_outside_validator_accepts_the_description() {
    let server = Server::start(Project::example("starter"));
    server.project.write("openapi.json", server.get("/api/openapi.json").to_string());
    let mut python = Command::new(env::var("GALLEY_TEST_PYTHON").unwrap());
    succeed(python.args(["-m", "openapi_spec_validator"]).arg(server.project.path("openapi.json")));
}
