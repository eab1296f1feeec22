//! The Content and Changes screens, and their API.

use serde_json::{Value, json};

use crate::browser::{Browser, key};
use crate::server::Server;
use crate::support::{Project, repository};

pub fn handbook() -> Server {
    Server::start(Project::example("handbook"))
}

pub fn field(title: &str) -> String {
    format!("[data-field={}]", json!(title))
}

pub fn button(label: &str) -> String {
    format!("button[aria-label={}]", json!(label))
}

/// Saves a fact, such as `name@de`, in the item editor.
pub fn edit_text(browser: &Browser, item: &str, title: &str, text: &str) {
    browser.go(&format!("/content/item?id={item}"));
    browser.fill(&field(title), &format!("{text}{}", key::ENTER));
    browser.see(".toast", "Saved");
}

pub fn setting(item: &str, kind: &str, language: Option<&str>, text: &str) -> Value {
    let row = json!({ "table": "facts", "item": item, "type": kind, "language": language });
    json!({ "do": "set", "row": row, "cells": { "value": text } })
}

pub fn save(server: &Server, operations: Value) -> Value {
    let from = server.get("/api/changes?limit=0")["version"].clone();
    server.post("/api/changes", json!({ "from": from, "operations": operations }))
}

pub fn found(server: &Server, query: &str) -> Vec<String> {
    let hits = server.get(&format!("/api/items?{query}"));
    hits["items"].as_array().unwrap().iter().map(|hit| hit["id"].as_str().unwrap().to_owned()).collect()
}

pub fn row(server: &Server, item: &str, title: &str) -> Value {
    let details = server.get(&format!("/api/item?id={item}"));
    details["rows"].as_array().unwrap().iter().find(|row| row["title"] == title).cloned().unwrap_or_default()
}

pub fn load(server: &Server, file: &str, old: &str, new: &str) {
    server.project.replace(&format!("data/{file}"), old, new);
    server.project.run("load");
}

#[test]
fn search_finds_by_id_sku_name_and_cas_and_follows_edits_and_loads() {
    let server = handbook();
    let first = |text: &str| {
        let text: String = text.bytes().map(|byte| format!("%{byte:02X}")).collect();
        found(&server, &format!("text={text}")).first().cloned().unwrap_or_default()
    };
    for text in ["ACETONE", "Aceton", "acétone", "アセトン", "67-64-1", "６７－６４－１", "propan-2-one"]
    {
        assert_eq!(first(text), "acetone", "{text}");
    }
    assert_eq!(
        [first("c1011-2.5l"), first("essigsaure"), first("acid acetic")],
        ["C1011", "acetic-acid", "acetic-acid"]
    );
    assert_eq!(found(&server, "text=acet&offset=1&limit=2"), found(&server, "text=acet")[1..3]);
    assert_eq!(first("nail"), "");

    let lacking = found(&server, "only=missing&language=fr");
    save(
        &server,
        json!([
            setting("acetone", "name", None, "Nail varnish remover"),
            setting("acetone", "name", Some("fr"), "")
        ]),
    );
    assert_eq!(first("nail"), "acetone");
    assert!(!lacking.contains(&"acetone".to_owned()));
    assert_eq!(found(&server, "only=missing&language=fr").len(), lacking.len() + 1);
    // The German name translates the old English one.
    assert_eq!(found(&server, "only=missing&language=de&text=nail"), ["acetone"]);
    assert_eq!(
        (found(&server, "only=edited"), found(&server, "only=flagged").len()),
        (vec!["acetone".to_owned()], 0)
    );

    load(&server, "items.substances.csv", ",Acetone,Aceton,", ",Propanone,Dimethylketon,");
    assert_eq!(
        (first("dimethylketon"), found(&server, "only=flagged")),
        ("acetone".to_owned(), vec!["acetone".to_owned()])
    );
    let name = row(&server, "acetone", "name");
    assert_eq!([&name["cells"]["value"], &name["loaded"]["value"]], ["Nail varnish remover", "Propanone"]);
    assert_eq!(name["origins"], json!([{ "file": "data/items.substances.csv", "line": 3 }]));

    let added = save(&server, json!([{ "do": "add", "row": { "table": "items", "item": "new/1" } }]));
    assert_eq!(first("new/1"), "new/1");
    server.post(&format!("/api/changes/{}/undo", added["change"]), json!({}));
    assert_eq!((first("new/1"), server.send("GET", "/api/item?id=new/1", None).status), (String::new(), 404));
}

#[test]
fn a_stale_save_answers_409_with_both_sides_and_a_bad_one_422() {
    let server = handbook();
    let from = server.get("/api/item?id=acetone")["version"].clone();
    let send = |operation: Value| {
        server.send("POST", "/api/changes", Some(json!({ "from": from, "operations": [operation] })))
    };
    let bad = send(setting("acetone", "cas", None, "67-64-2"));
    assert_eq!((bad.status, bad.code()), (422, "invalid-cas".to_owned()));
    send(setting("acetone", "name", None, "First")).done();
    let stale = send(setting("acetone", "name", None, "Second"));
    assert_eq!((stale.status, stale.code()), (409, "edit-conflict".to_owned()));
    let sides = &stale.json()["conflict"]["rows"][0];
    assert_eq!([&sides["yours"]["value"], &sides["theirs"]["value"]], ["Second", "First"]);

    let undone_by = || server.get("/api/changes?before=2&item=acetone")["changes"][0]["undone_by"].clone();
    server.post("/api/changes/1/undo", json!({}));
    assert_eq!(undone_by(), 2);
    server.post("/api/changes/2/undo", json!({}));
    assert_eq!(undone_by(), Value::Null);
}

#[test]
fn only_images_are_taken_in_and_given_out() {
    let server = handbook();
    let png = std::fs::read(server.project.path("images/flask.png")).unwrap();
    let upload =
        |name: &str, bytes: &[u8]| server.send_bytes(&[], "POST", &format!("/api/images?name={name}"), bytes);
    let file = upload("../../Gr%C3%B6%C3%9Fe%20(1).html", &png).done()["file"].as_str().unwrap().to_owned();
    assert!(file.starts_with("uploads/grosse-1-") && file.ends_with(".png"), "{file}");
    let served = server.send("GET", &format!("/api/image?file={file}"), None);
    assert_eq!((served.header("content-type"), &served.bytes), ("image/png", &png));

    for bytes in [b"<svg onload='x'/>".as_slice(), &png[..png.len() / 2], b""] {
        assert_eq!(upload("a.png", bytes).code(), "invalid-image");
    }
    assert_eq!(server.project.names("images/uploads").len(), 1);
    server.project.write("images/notes.png", "not a picture");
    server.project.write("outside.png", &png);
    for file in ["notes.png", "../outside.png", "..%5Coutside.png", "uploads", ""] {
        assert_eq!(server.send("GET", &format!("/api/image?file={file}"), None).status, 404, "{file}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_text_is_found_edited_flagged_reverted_and_undone() {
    let server = handbook();
    let browser = Browser::open(&server, "/content");
    browser.fill("#search", "acet");
    browser.see("#hits", "Acetonitrile");
    browser.screenshot("content-search");
    browser.fill("#search", "67-64-1");
    browser.press(&[key::DOWN]);
    browser.press(&[key::ENTER]);
    browser.see("h1", "Acetone");

    browser.fill(&field("name@de"), "<b>Propanon");
    browser.fill(&field("name@es"), "");
    browser.fill(&field("cas"), &format!("67-64-2{}", key::ENTER));
    browser.expect_refusal(422);
    browser.see("#failure", "check digit");
    assert_eq!(browser.text("[aria-invalid=true]:focus"), "67-64-2");
    browser.screenshot("content-refused");
    browser.fill(&field("cas"), "67-64-1");
    browser.press(&[key::CONTROL, "s"]);
    browser.see(".toast", "Saved");
    assert_eq!(browser.count(&format!("{}.missing", field("name@es"))), 1);

    load(&server, "items.substances.csv", ",Acetone,Aceton,", ",Acetone,Dimethylketon,");
    browser.go("/content?only=flagged");
    browser.click_text("#hits a", "Acetone");
    browser.see(".remark.flag", "Dimethylketon");
    browser.fill(&field("bp"), "57");
    browser.screenshot("content-item");
    browser.click(&button("Revert name@de"));
    browser.gone(".remark.flag");
    assert_eq!([browser.text(&field("name@de")), browser.text(&field("bp"))], ["Dimethylketon", "57"]);
    browser.click("#save");
    browser.see("#unsaved", "Nothing unsaved");

    browser.click_text("a", "History");
    browser.see("#change-1 ins", "<b>Propanon");
    browser.click(&button("Undo change 1"));
    browser.expect_refusal(409);
    browser.see("#change-1 .conflict", "Change 2");
    browser.screenshot("changes-conflict");
    browser.click(&button("Undo change 2"));
    browser.see("#change-2", "undone by 4");
    browser.click(&button("Undo change 1"));
    browser.see("#change-1", "undone by 5");
    browser.screenshot("changes");
    assert_eq!(row(&server, "acetone", "name@es")["cells"]["value"], "Acetona");
}

#[test]
#[ignore = "needs Chromium"]
fn a_stale_translation_is_marked_until_it_is_confirmed_or_typed_again() {
    let server = handbook();
    let browser = Browser::open(&server, "/content");
    edit_text(&browser, "acetone", "name", "Propanone");
    browser.see(".remark.flag", "Acetone");
    assert_eq!(browser.count(".remark.flag"), 4);
    browser.screenshot("content-stale");
    browser.click(&button("Confirm name@de"));
    browser.gone(&button("Confirm name@de"));
    edit_text(&browser, "acetone", "name@fr", "Propanone");
    let stale =
        ["name@de", "name@fr", "name@es"].map(|title| row(&server, "acetone", title)["stale"].clone());
    assert_eq!(stale, [Value::Null, Value::Null, json!("Acetone")]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_conflict_loses_no_typing_and_no_one_elses_edit() {
    let server = handbook();
    let browser = Browser::open(&server, "/content/item?id=acetone");
    browser.fill(&field("name@de"), "Meins");
    browser.fill(&field("name@fr"), "Le mien");
    let theirs = [("de", "Deins"), ("fr", "Le tien"), ("es", "El tuyo")];
    save(&server, json!(theirs.map(|(language, text)| setting("acetone", "name", Some(language), text))));
    browser.press(&[key::ENTER]);
    browser.expect_refusal(409);
    browser.see(".remark.clash", "Deins");
    let names = || ["name@de", "name@fr", "name@es"].map(|title| browser.text(&field(title)));
    assert_eq!(names(), ["Meins", "Le mien", "El tuyo"]);
    browser.screenshot("content-conflict");

    browser.click(&button("Take theirs for name in French"));
    browser.click_text(".conflict button", "Save mine anyway");
    browser.gone(".conflict");
    let stored = ["name@de", "name@fr", "name@es"]
        .map(|title| row(&server, "acetone", title)["cells"]["value"].clone());
    assert_eq!(stored, ["Meins", "Le tien", "El tuyo"]);
}

#[test]
#[ignore = "needs Chromium"]
fn an_item_is_added_with_a_package_a_restriction_and_an_image_and_prints_until_retired() {
    let server = handbook();
    let browser = Browser::open(&server, "/content/item?id=glycine");
    let add = |label: &str, values: &[(&str, &str)]| {
        browser.click(&button(label));
        values.iter().for_each(|(name, text)| browser.fill(&format!("dialog [name={}]", json!(name)), text));
        browser.press(&[key::ENTER]);
    };
    add("Add an item beneath this one", &[("id", "C9000"), ("name", "Glycine for tests")]);
    browser.see("h1", "Glycine for tests");
    add("Add a package", &[("sku", "C1011-1L"), ("cell size", "2,5"), ("cell unit", "kg")]);
    browser.expect_refusal(422);
    browser.see("dialog", "duplicate-sku");
    browser.screenshot("content-dialog");
    browser.fill("dialog [name=sku]", &format!("C9000-1{}", key::ENTER));
    browser.gone("dialog");
    assert_eq!(browser.text(&field("package C9000-1: size")), "2.5");
    add("Add a restriction", &[("countries", "jp, fr")]);
    browser.see("#sections", "Japan (JP)");
    add("Add a fact", &[("type", "description"), ("value", "Made for this test.")]);
    browser.gone("dialog");
    browser.upload("#upload", &repository().join("projects/handbook/images/flask.png"));
    browser.wait("document.querySelector('.pictures img')?.naturalWidth");
    browser.screenshot("content-added");

    let catalog = || {
        server.project.run("build --no-pdf --edition usa");
        server.project.read("out/handbook/us/catalog.en.xml")
    };
    let printed = catalog();
    for piece in ["Glycine for tests", "C9000-1", "Made for this test.", "uploads/flask-"] {
        assert!(printed.contains(piece), "{piece}");
    }
    // The proof is refused for an item that does not print.
    browser.expect_refusal(422);
    browser.click_text("#tools button", "Retire");
    browser.see("#badges", "retired");
    assert!(!catalog().contains("C9000"));
}

#[test]
#[ignore = "needs Chromium"]
fn an_item_that_a_load_drops_keeps_its_edits_and_can_be_added_again() {
    let project = Project::empty();
    project.write("galley.toml", "format = 1");
    project.write("data/items.csv", "id,name\na,Bolt\nb,Nut\n");
    let server = Server::start(project);
    let browser = Browser::open(&server, "/changes");
    edit_text(&browser, "b", "name", "Wing nut");
    load(&server, "items.csv", "b,Nut\n", "");
    browser.go("/content?only=flagged");
    browser.expect_refusal(422);
    browser.click("#hits a");
    browser.see(".remark.flag", "Wing nut");
    browser.screenshot("content-gone");
    browser.click(&button("Add it again"));
    browser.see("h1", "Wing nut");
}
