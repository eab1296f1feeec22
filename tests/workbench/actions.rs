//! One action is one change, however often it is sent.

use std::sync::Arc;
use std::{fs, thread};

use galley_workbench::routes;
use serde_json::{Value, json};

use crate::browser::{Browser, TRIES, key};
use crate::runs::small_project;
use crate::server::{PASSWORD, Reply, Server};

const COLOUR: &str = "[data-field=colour]";

fn painting(server: &Server, colour: &str) -> Value {
    let row = json!({ "table": "facts", "item": "A", "type": "colour" });
    let from = server.get("/api/changes?limit=0")["version"].take();
    json!({ "from": from, "operations": [{ "do": "set", "row": row, "cells": { "value": colour } }] })
}

fn send(server: &Server, key: &str, path: &str, body: &Value) -> Reply {
    server.send_with(&[("idempotency-key", key)], "POST", path, Some(body.clone()))
}

fn changes(server: &Server) -> usize {
    server.get("/api/changes")["changes"].as_array().unwrap().len()
}

#[test]
fn repeats_get_the_first_answer_also_at_once_and_after_a_restart() {
    let project = Arc::new(small_project());
    let server = Server::start_with(project.clone(), "");
    let red = painting(&server, "red");
    let answers = thread::scope(|scope| {
        let senders = [(); 6].map(|()| scope.spawn(|| send(&server, "a", "/api/changes", &red).done()));
        senders.map(|sender| sender.join().unwrap())
    });
    assert!(answers.iter().all(|answer| answer["change"] == 1 && *answer == answers[0]), "{answers:?}");
    let blue = painting(&server, "blue");
    assert_eq!(send(&server, "a", "/api/changes", &blue).refusal(), "422 action-key-reused");
    assert_eq!(send(&server, &"k".repeat(256), "/api/changes", &blue).refusal(), "400 invalid-request");
    let undone = send(&server, "b", "/api/changes/1/undo", &json!({})).done();
    assert_eq!(send(&server, "b", "/api/changes/2/undo", &json!({})).refusal(), "422 action-key-reused");

    drop(server);
    let server = Server::start_with(project.clone(), "");
    assert_eq!(send(&server, "a", "/api/changes", &red).done(), answers[0]);
    assert_eq!(send(&server, "b", "/api/changes/1/undo", &json!({})).done(), undone);
    assert_eq!(send(&server, "a", "/api/changes", &blue).refusal(), "422 action-key-reused");

    // This is what a server leaves when it is killed between saving and answering.
    for entry in fs::read_dir(project.path(".galley/actions")).unwrap().flatten() {
        let mut record: Value = serde_json::from_slice(&fs::read(entry.path()).unwrap()).unwrap();
        record["stage"] = json!("begun");
        fs::write(entry.path(), record.to_string()).unwrap();
    }
    assert_eq!(send(&server, "a", "/api/changes", &red).refusal(), "409 action-interrupted");
    assert_eq!(changes(&server), 2);
}

#[test]
fn a_key_belongs_to_its_user_and_only_an_editors_answer_is_stored() {
    let project = Arc::new(small_project());
    let server = Server::start_with(project.clone(), "");
    let red = painting(&server, "red");
    let [editor, admin] = ["editor", "admin"].map(|role| project.add_user(role));
    let send = |server: &Server, token: &str, key: &str, path: &str, body: &Value| {
        server.send_with(
            &[("authorization", token), ("idempotency-key", key)],
            "POST",
            path,
            Some(body.clone()),
        )
    };
    assert_eq!(send(&server, &editor, "a", "/api/changes", &red).done()["change"], 1);
    assert_eq!(send(&server, &admin, "a", "/api/changes/1/undo", &json!({})).done()["change"], 2);

    let change = json!({ "old": PASSWORD, "new": "another long password" });
    let change_password = |server: &Server| send(server, &editor, "b", "/api/account/password", &change);
    assert_eq!(change_password(&server).done(), change_password(&server).done());
    drop(server);
    assert_eq!(change_password(&Server::start_with(project, "")).refusal(), "409 action-done");
}

#[test]
fn the_description_names_the_key_for_every_action() {
    let description = Server::start(small_project()).get("/api/openapi.json");
    let has_key =
        |path: &str| description["paths"][path]["post"]["parameters"].to_string().contains("Idempotency-Key");
    for route in routes().iter().filter(|route| route.method() == "POST") {
        assert_eq!(has_key(route.path), route.is_action(), "{}", route.path);
    }
    assert_eq!([has_key("/api/changes"), has_key("/api/query")], [true, false]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_repeated_click_or_key_and_a_lost_answer_make_one_change() {
    let server = Server::start(small_project());
    let browser = Browser::open(&server, "/content/item?id=A");
    browser.expect_refusal(422);
    browser.double_click_text("#tools button", "Retire");
    browser.see("#badges", "retired");
    browser.slow_double_click_text("#tools button", "Restore");
    browser.see("#tools button", "Retire");
    assert_eq!(changes(&server), 2);

    for (lost, colour) in [(1, "red"), (TRIES, "green")] {
        browser.fill(COLOUR, colour);
        browser.lose_answers(lost);
        browser.click("#save");
        browser.wait("network.toLose === 0");
    }
    browser.see("#failure", "may or may not have been done");
    browser.click("#save");
    browser.see("#unsaved", "Nothing unsaved");
    assert_eq!(changes(&server), 4);

    // A colleague saves first. The second Ctrl+S must not overrule them.
    browser.expect_refusal(409);
    browser.fill(COLOUR, "mine");
    server.post("/api/changes", painting(&server, "theirs"));
    browser.hold_answers();
    browser.press(&[key::CONTROL, "s"]);
    browser.press(&[key::CONTROL, "s"]);
    browser.release_answers();
    browser.see(".conflict", "theirs");
    assert_eq!(changes(&server), 5);
    browser.click("#discard");
    browser.click_text("dialog button", "Discard");

    browser.go("/changes");
    browser.slow_double_click_text("#changes button", "Undo");
    browser.wait("true");
    assert_eq!(changes(&server), 6);
    browser.run("document.querySelector('#changes td > button').focus()");
    browser.hold(&[key::ENTER]);
    assert_eq!(changes(&server), 7);

    // Different actions all happen, in their order, though the first has to be sent again.
    browser.lose_answers(1);
    let numbers = browser.run(
        "return import('/assets/galley.js').then(async ({ post }) =>
            (await Promise.all([7, 8, 9].map((it) => post(`/api/changes/${it}/undo`, {})))).map((it) => it.change))",
    );
    assert_eq!(numbers, json!([8, 9, 10]));
}
