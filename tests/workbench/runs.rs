//! Builds from the workbench, and the Runs screen.

use std::fs::File;

use serde_json::{Value, json};

use crate::browser::{Browser, key};
use crate::comments::shop;
use crate::server::{Server, eventually};
use crate::support::Project;

const PROOF: &str = "publication=catalog&edition=usd";

fn build_when(server: &Server, holds: impl Fn(&Value) -> bool) -> Value {
    eventually(|| {
        let build = server.get("/api/build")["build"].take();
        if holds(&build) { Ok(build) } else { Err(build.to_string()) }
    })
}

pub fn build(server: &Server, request: Value) -> Value {
    server.post("/api/build", request);
    build_when(server, |build| build["status"] != "running")
}

/// Makes a project with one product, whose name needs escaping.
pub fn small_project() -> Project {
    let project = Project::empty();
    project.write("galley.toml", "format = 1\n");
    project.write("data/items.csv", "id,name,colour\nA,<i>Anvil</i>,dull black\n");
    project.write("data/prices.csv", "sku,currency,amount\nA,USD,5\n");
    project
}

#[test]
fn a_build_is_recorded_read_compared_and_approved() {
    let server = Server::start(small_project());
    assert_eq!(build(&server, json!({ "date": "2027-01-31" }))["run"], 1);
    server.project.replace("data/items.csv", "dull black", "deep black");
    server.project.replace("data/prices.csv", "5", "6.50");
    let built = build(&server, json!({}));
    assert_eq!((&built["status"], &built["run"]), (&json!("succeeded"), &json!(2)));

    let listed = server.get("/api/runs?limit=1");
    assert_eq!((&listed["runs"][0]["id"], &listed["more"]), (&json!(2), &json!(true)));
    assert_eq!(listed["runs"][0]["started_by"]["kind"], "workbench");
    assert_eq!(server.get("/api/runs?before=2")["runs"][0]["id"], 1);
    assert_eq!(server.get("/api/runs/1")["date"], "2027-01-31");
    assert_eq!(server.send("GET", "/api/runs/3", None).refusal(), "404 unknown-run");

    let name = "out/catalog/master/proof.usd.pdf";
    let file = |name: &str| server.send("GET", &format!("/api/runs/2/file?name={name}"), None);
    assert_eq!(file(name).bytes, std::fs::read(server.project.path(name)).unwrap());
    for other in ["run.json", "../../galley.toml", "out/../run.json"] {
        assert_eq!(file(other).refusal(), "404 not-in-run");
    }

    let pages = server.get(&format!("/api/runs/2/proof?{PROOF}"))["pages"].take();
    assert_eq!((&pages[0], pages.as_array().unwrap().last()), (&json!("i"), Some(&json!("1"))));
    assert_eq!(server.get("/api/runs/2")["editions"][0]["pages"], pages.as_array().unwrap().len());
    assert_eq!(server.get(&format!("/api/runs/2/proof/item?{PROOF}&item=A"))["pages"], json!(["1"]));
    let page = |position: u32| {
        server.send("GET", &format!("/api/runs/2/proof/page?{PROOF}&position={position}&width=120"), None)
    };
    assert_eq!((&page(1).bytes[1..4], &page(1).bytes[16..20]), (&b"PNG"[..], &120_u32.to_be_bytes()[..]));
    assert_eq!((page(0).status, page(99).status), (400, 422));

    let compared = server.get("/api/runs/2/diff?kind=price");
    assert_eq!(compared["kinds"], json!({ "price": 1, "text": 1 }));
    assert_eq!(
        compared["changes"].as_array().unwrap().iter().map(|it| &it["new"]).collect::<Vec<_>>(),
        ["$6.50"]
    );
    assert_eq!(server.get("/api/runs/2/diff?offset=2")["changes"], json!([]));
    assert!(server.send("GET", &format!("/api/runs/2/diff/pages?{PROOF}"), None).bytes.starts_with(b"%PDF"));

    let editor = server.project.add_user("editor");
    let approved =
        server.send_with(&[("authorization", &editor)], "POST", "/api/runs/2/approve", None).done();
    assert_eq!(approved["approval"]["by"], "editor");
    assert_eq!(server.project.json("runs --approved")["runs"][0]["id"], 2);
}

#[test]
fn a_build_that_waits_can_be_stopped_and_one_that_fails_says_why() {
    let server = Server::start(small_project());
    server.project.write("runs/.lock", "");
    let turn = File::open(server.project.path("runs/.lock")).unwrap();
    turn.lock().unwrap();
    server.post("/api/build", json!({}));
    build_when(&server, |build| build["task"] == "waiting for another build");
    assert_eq!(server.send("POST", "/api/build", None).refusal(), "409 build-running");
    server.post("/api/build/stop", json!({}));
    assert_eq!(build_when(&server, |build| build["status"] == "killed")["run"], Value::Null);
    drop(turn);

    let failed = build(&server, json!({ "editions": ["--help"] }));
    assert_eq!((&failed["status"], &failed["run"]), (&json!("failed"), &json!(1)));
    assert_eq!(failed["diagnostics"][0]["code"], "unknown-edition");
}

#[test]
#[ignore = "needs Chromium"]
fn a_person_builds_reads_the_proof_and_the_changes_and_approves() {
    let server = Server::start(small_project());
    let browser = Browser::open(&server, "/runs");
    browser.see(".empty", "Nothing has been built yet");
    let build = |run: u32| {
        browser.click("#new-build");
        browser.click("#start-build");
        browser.see("#run-title", &format!("Run {run}"));
        browser.gone("#building");
    };
    build(1);
    browser.see("#run-body td", "usd");
    browser.screenshot("runs-summary");

    server.project.write("data/packages.csv", "sku,item\nA-1,A\nA-1,B\n");
    server.project.replace("data/items.csv", "dull black\n", "deep black\nB,Bolt,\n");
    build(2);
    browser.see("#run-badges", "failed");
    browser.see("#run-body .problems .error", "data/packages.csv");
    browser.screenshot("runs-failed");

    server.project.write("data/packages.csv", "sku,item\nB-1,B\n");
    server.project.write("data/facts.csv", "item,type,language,value\nB,colour,de,rot\n");
    build(3);
    browser.click_text("#run-tabs a", "Diagnostics");
    browser.see("#run-body .problems a[href='/content/item?id=B']", "item B");
    browser.click_text("#run-tabs a", "Changes");
    browser.see("#changes tr:has(del):has(ins)", "<i>Anvil</i>");
    assert_eq!([browser.text("#changes del"), browser.text("#changes ins")], ["dull", "deep"]);
    browser.screenshot("runs-changes");

    browser.click("#changes td a[aria-label='usd page 1']");
    browser.see("#sheets img[alt='Page 1']", "");
    browser.press(&[key::LEFT]);
    browser.gone("#sheets img[alt='Page 1']");
    browser.fill("#find-item", &format!("B{}", key::ENTER));
    browser.see("#sheets img[alt='Page 1']", "");
    browser.screenshot("runs-proof");
    browser.fill("#page", &format!("99{}", key::ENTER));
    browser.see("#run-body .problems", "There is no page 99");

    browser.click_text("#run-tabs a", "Approval");
    browser.click("#seen");
    browser.click("#approve");
    browser.click_text("dialog[open] button", "Approve");
    browser.see("#runs [aria-current] .badge", "approved");
    assert_eq!(server.project.json("runs --approved")["runs"][0]["id"], 3);
}

/// Three rounds: the second changes a price of `uk`, and the third the price of `usa` that prints on two pages.
fn three_rounds() -> Server {
    let server = Server::start(shop());
    build(&server, json!({}));
    for (old, new) in [("GBP,16", "GBP,17"), ("USD,50", "USD,55")] {
        server.project.replace("data/prices.csv", old, new);
        build(&server, json!({}));
    }
    server
}

fn set_colour(server: &Server, colour: &str) {
    let (row, from) = (
        json!({ "table": "facts", "item": "A", "type": "colour" }),
        server.get("/api/changes?limit=0")["version"].take(),
    );
    server.post(
        "/api/changes",
        json!({ "from": from, "operations": [{ "do": "set", "row": row, "cells": { "value": colour } }] }),
    );
}

#[test]
fn the_changes_of_all_editions_are_those_of_each() {
    let server = three_rounds();
    let of = |edition: &str| server.get(&format!("/api/runs/3/diff{edition}"));
    let (all, each) = (of(""), ["?edition=usa", "?edition=uk"].map(of));
    for member in ["editions", "changes"] {
        assert_eq!(
            all[member],
            Value::from_iter(each.iter().flat_map(|it| it[member].as_array().unwrap().clone()))
        );
    }
    assert_eq!(all["changes"][0]["editions"][0]["pages"], json!(["1", "2"]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_screen_keeps_what_was_chosen_and_follows_what_colleagues_do() {
    let server = three_rounds();
    let browser = Browser::open(&server, "/runs?edition=uk");
    let pages = browser.text("#run-body tbody td:nth-child(5)");
    browser.click_text("#run-tabs a", "Proof");
    browser.see("#page-count", &format!("of {pages}"));
    browser.click_text("#run-tabs a", "Changes");
    browser.see("#changes", "1 change since run 2");

    browser.choose("#from", "1");
    browser.choose("#kind", "price");
    browser.see("#changes td", "usa 1, 2");
    browser.check_phone("runs-changes");
    browser.click("#changes a[aria-label='usa page 2']");
    browser.see(".sheet[data-page='2'] .mark.found", "");
    assert_eq!(browser.count("#hits button"), 2);
    let choices = || ["#from", "#editions", "#kind"].map(|select| browser.text(select));
    browser.back();
    browser.see("#changes", "2 changes since run 1");
    assert_eq!(choices(), ["1", "all", "price"]);

    browser.click_text("#run-tabs a", "Proof");
    browser.press(&[key::RIGHT]);
    browser.see(".sheet[data-page='2']", "");
    browser.click_text("#run-tabs a", "Changes");
    browser.see("#changes", "2 changes since run 1");
    assert_eq!(choices(), ["1", "all", "price"]);
    browser.click_text("#run-tabs a", "Proof");
    browser.see(".sheet[data-page='2']", "");

    browser.click_text("#run-tabs a", "Approval");
    browser.see("#standing", "Nothing speaks against this run");
    server.post("/api/runs/3/approve", json!({}));
    set_colour(&server, "red");
    browser.see("#standing", "Approved by");
    browser.gone("#approve");
    browser.see("#run-notices", "1 change saved since this run was built");
    browser.click("#withdraw");
    browser.click_text("dialog[open] button", "Withdraw");
    browser.see(".withdrawal", "Withdrawn by");
    browser.see("#approve", "");

    server.project.replace("data/prices.csv", "B-1,GBP,17\n", "B-1,EUR,17\n");
    build(&server, json!({}));
    browser.click("#runs [data-run='4']");
    browser.click("#build-anyway");
    browser.click("#start-build");
    browser.see("#run-notices", "1 price missing");

    // The live proof beside an editor follows a colleague too.
    browser.go("/content/item?id=A");
    browser.wait("window.before = document.querySelector('.proof-picture img')?.src");
    set_colour(&server, "bright green");
    browser.wait("document.querySelector('.proof-picture img').src !== window.before");
}
