//! Switches.

use serde_json::{Value, json};

use crate::browser::{Browser, key};
use crate::live::{built, small, strings};
use crate::server::Server;
use crate::support::Project;

fn fact(kind: &str, seq: u32) -> Value {
    json!({"fact": {"type": kind, "seq": seq}})
}

fn switch(server: &Server, query: &str, target: &Value) -> Value {
    let all = server.get(&format!("/api/listing/switches?{query}"));
    all["switches"].as_array().unwrap().iter().find(|it| it["target"] == *target).unwrap().clone()
}

fn remove(server: &Server, suppression: &Value) {
    server.post("/api/suppressions/remove", json!({"suppressions": [suppression]}));
}

#[test]
fn each_scope_stores_its_xpath_and_switching_on_restores_the_print() {
    let server = Server::start(small());
    let before = built(&server, "usa");
    let texts = ["Under argon.", "Note 12", "Dry.", "Wet.", "a1-5", ">9 g"];
    let cases = [
        (fact("description", 1), "one", "/listing/description[@seq='1']", &texts[..2]),
        (fact("description", 1), "here", "/listing/description", &texts[..3]),
        (fact("description", 1), "publication", "/listing/description", &texts[..4]),
        (json!({"field": "citation"}), "one", "/listing/field[@name='citation']", &texts[1..2]),
        (json!({"package": "a1'\"x"}), "one", "/listing/package[@sku=concat('a1',\"'\",'\"x')]", &texts[5..]),
    ];
    for (target, scope, xpath, gone) in cases {
        let saved = server.post("/api/suppressions", json!({"item": "a1", "target": target, "scope": scope}));
        let shown = switch(&server, "item=a1", &target);
        assert_eq!(shown["on"], false);
        assert_eq!([&shown["hidden_by"][0]["xpath"], &shown["hidden_by"][0]["scope"]], [xpath, scope]);
        let catalog = built(&server, "usa");
        assert_eq!(Vec::from_iter(texts.into_iter().filter(|it| !catalog.contains(it))), gone, "{xpath}");
        remove(&server, &saved["suppression"]);
        assert_eq!(switch(&server, "item=a1", &target)["on"], true);
    }
    assert_eq!(built(&server, "usa"), before);
}

#[test]
fn a_switch_expects_the_default_language_and_stops_the_build_when_another_text_comes() {
    let server = Server::start(small());
    let request = json!({"edition": "germany", "item": "a1", "target": fact("description", 1), "text": "Unter Argon.", "only_base": true});
    server.post("/api/suppressions", request.clone());
    let stored = &server.get("/api/suppressions")["suppressions"][0];
    assert_eq!([&stored["expect"], &stored["base"]], ["Under argon.", "east"]);
    assert_eq!(
        switch(&server, "item=a1&edition=germany", &fact("citation", 1))["gone_with"],
        "description#1"
    );
    assert!(!built(&server, "germany").contains("Argon"));
    assert!(built(&server, "usa").contains("Under argon."));

    server.project.replace("data/facts.csv", "Under argon.", "Explodes.");
    server.project.replace("data/facts.csv", "Unter Argon.", "Explodiert.");
    server.project.run("load");
    assert_eq!(
        strings(&server.get("/api/listing?item=a1&edition=germany")["problems"], "code")[0],
        "suppression-outdated"
    );
    // A screen that still shows the old text cannot switch off the new.
    assert_eq!(server.send("POST", "/api/suppressions", Some(request)).code(), "switch-outdated");
}

#[test]
fn a_required_fact_goes_only_when_that_is_confirmed() {
    let project = small();
    project.replace("data/facts.csv", "w1,", "w1,hazard,1,,,Drowns\nw1,hazard,1,about,,description#1\nw1,");
    let server = Server::start(project);
    let ways =
        [("a1", fact("hazard", 1)), ("a1", json!({"field": "hazard"})), ("w1", fact("description", 1))];
    for (item, target) in &ways {
        for scope in ["one", "here", "publication"] {
            let request = json!({"item": item, "target": target, "scope": scope});
            assert_eq!(
                server.send("POST", "/api/suppressions", Some(request)).code(),
                "required-unconfirmed"
            );
        }
    }
    // Here it takes no hazard along, but in another listing it would.
    let request = json!({"item": "a1", "target": fact("description", 2), "scope": "publication"});
    assert_eq!(server.send("POST", "/api/suppressions", Some(request)).code(), "required-unconfirmed");
    assert_eq!(server.get("/api/suppressions")["total"], 0);

    server.post(
        "/api/suppressions",
        json!({"item": "a1", "target": ways[0].1, "scope": "here", "confirm": true}),
    );
    assert_eq!(server.get("/api/suppressions")["suppressions"][0]["expect"], "Flammable");
    assert_eq!(strings(&server.get("/api/listing?item=a1")["problems"], "code"), Vec::<String>::new());
}

#[test]
fn a_files_own_xpaths_are_shown_and_can_be_removed_for_good() {
    let project = small();
    let rows =
        "publication,item,xpath\nbook,,\"//*[value = 'Dry.']\"\nbook,a1,//package/unit\nbook,a1,//nothing\n";
    project.write("data/suppressions.csv", rows);
    let server = Server::start(project);
    let dry = switch(&server, "item=a1", &fact("description", 2));
    let hiding = &dry["hidden_by"][0];
    assert_eq!(
        [&dry["on"], &hiding["xpath"], &hiding["scope"]],
        [&json!(false), &json!("//*[value = 'Dry.']"), &Value::Null]
    );
    let package = switch(&server, "item=a1", &json!({"package": "a1-5"}));
    assert_eq!([&package["on"], &package["hidden_by"][0]["part"]], [&json!(true), &json!("unit")]);
    assert_eq!(strings(&server.get("/api/listing/switches?item=a1")["idle"], "xpath"), ["//nothing"]);

    remove(&server, &json!({"xpath": hiding["xpath"]}));
    server.project.write("data/suppressions.csv", rows.replace("book,a1,//nothing\n", ""));
    assert!(built(&server, "usa").contains("Dry."));
}

#[test]
#[ignore = "needs Chromium"]
fn switches_work_by_mouse_and_keyboard_and_the_proof_follows() {
    let server = Server::start(Project::example("handbook"));
    let browser = Browser::open(&server, "/suppression");
    browser.see("#listing", "/listing/leaflet");
    browser.screenshot("suppression-overview");
    browser.fill("input[type=search]", "C1293");
    browser.press(&[key::ENTER]);
    browser.see(".switchboard li.off", "data/suppressions.csv");
    browser.see(".proof-notes", "description#2 went");
    let picture = || browser.run("return document.querySelector('#proof img').src");
    let before = picture();

    browser.click("#fact-description-1");
    browser.see("li:has(#fact-description-1) code", "/listing/description[@seq='1']");
    browser.see(".proof-notes", "description#1 went");
    assert_ne!(picture(), before);
    browser.screenshot("workbench-suppression");
    browser.press(&[key::SPACE]);
    browser.wait("document.querySelector('#fact-description-1').checked");
    browser.wait(&format!("document.querySelector('#proof img').src === {before}"));

    browser.expect_refusal(422);
    browser.click_text(".crumbs a", "Ethanol");
    browser.click("#fact-hazard-1");
    browser.see("dialog", "the required hazard would no longer print");
    browser.screenshot("suppression-required");
    browser.press(&[key::ESCAPE]);
    browser.gone("dialog");
    assert_eq!(switch(&server, "item=ethanol", &fact("hazard", 1))["on"], true);
    browser.click("#fact-hazard-1");
    browser.click_text("dialog button", "Switch off");
    browser.see("li.off:has(#fact-hazard-1)", "the workbench");
}
