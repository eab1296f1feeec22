//! That the item editor, search and Changes do what they say, and ask about what looks like a slip.

use serde_json::{Value, json};

use crate::browser::{Browser, key};
use crate::content::{button, field, found, handbook, load, row, save, setting};
use crate::live::strings;
use crate::server::Server;
use crate::support::{Project, repository};

#[test]
fn whatever_prints_finds_its_item_and_a_name_finds_its_changes() {
    let server = handbook();
    for (text, id) in [
        ("CAS+67-64-1", "acetone"),
        ("CAS:+67641", "acetone"),
        ("67641", "acetone"),
        ("acetone+hplc", "C1021"),
        ("acetic+for+synthesis", "C1012"),
        ("C3H6O", "acetone"),
    ] {
        assert_eq!(found(&server, &format!("text={text}")).first().map(String::as_str), Some(id), "{text}");
    }
    assert_eq!(found(&server, "text=acetone+borosilicate").len(), 0);

    save(&server, json!([setting("C1021", "note", None, "Dry")]));
    save(&server, json!([setting("toluene", "bp", None, "112")]));
    let numbers = |text: &str| {
        let list = server.get(&format!("/api/changes?text={text}"));
        Value::from_iter(list["changes"].as_array().unwrap().iter().map(|it| it["number"].clone()))
    };
    assert_eq!(
        ["Aceton", "toluol", "dry", "xylene"].map(numbers),
        [json!([1]), json!([2]), json!([1]), json!([])]
    );
}

#[test]
fn products_without_a_name_are_told_apart_by_values_that_print() {
    let project = Project::empty();
    project.write("galley.toml", "format = 1\nfacts.cost.print = false\n");
    let items = "id,kind,parent,name,colour,cost,weight\nmug,family,,Mug,,,\nM1,product,mug,,Black,4,250 g\nM2,product,mug,,Red,4,\n";
    project.write("data/items.csv", items);
    let hits = Server::start(project).get("/api/items?parent=mug");
    assert_eq!(strings(&hits["items"], "variant"), ["Black, 250 g", "Red"]);
}

#[test]
fn a_save_that_asks_is_refused_if_it_looks_like_a_slip() {
    let server = handbook();
    let set =
        |row: Value, column: &str, text: &str| json!({ "do": "set", "row": row, "cells": { column: text } });
    let package = json!({ "table": "packages", "item": "C1011", "sku": "C1011-1L" });
    let price = json!({ "table": "prices", "sku": "C1011-1L", "currency": "EUR", "list": "promotoin" });
    for (operation, words) in [
        (setting("acetone", "hazzard", None, "Hot"), "did you mean `hazard`"),
        (setting("acetone", "hazard", None, "hazard.flamable"), "did you mean `hazard.flammable`"),
        (setting("acetone", "status", None, "retired"), "does not say whether the item is on sale"),
        (setting("acetone", "name#2", Some("de"), "Propanon"), "first name"),
        (set(package, "size", "-5"), "not above zero"),
        (set(price, "amount", "5"), "did you mean `promotion`"),
        (set(json!({ "table": "items", "item": "sugars" }), "status", "retired"), "products beneath it"),
        (
            set(json!({ "table": "items", "item": "acetone" }), "status", "discontinued"),
            "products beneath it",
        ),
    ] {
        let body = json!({ "from": "0", "operations": [operation], "ask": true });
        let reply = server.send("POST", "/api/changes", Some(body));
        assert_eq!(reply.refusal(), "422 doubtful-edit", "{words}");
        assert!(reply.text().contains(words), "{}", reply.text());
    }
}

#[test]
#[ignore = "needs Chromium"]
fn no_click_or_key_saves_over_an_unread_conflict_and_no_image_replaces_another() {
    let server = handbook();
    let browser = Browser::open(&server, "/content/item?id=acetone");
    browser.fill(&field("bp"), "57");
    save(&server, json!([setting("acetone", "bp", None, "58")]));
    browser.expect_refusal(409);
    browser.click("#save");
    browser.see(".conflict", "58");
    browser.press(&[key::CONTROL, "s"]);
    browser.click("#save");
    browser.click_text("#tools button", "Retire");
    browser.see(".conflict", "58");
    assert_eq!(server.get("/api/changes")["changes"][0]["number"], 1);
    browser.click_text(".conflict button", "Save mine anyway");
    browser.see("#unsaved", "Nothing unsaved");

    let images = repository().join("projects/handbook/images");
    server.project.write("second.png", std::fs::read(images.join("flask.png")).unwrap());
    browser.hold_answers();
    browser.upload("#upload", &images.join("flask.png"));
    browser.upload("#upload", &server.project.path("second.png"));
    browser.release_answers();
    browser.wait("document.querySelectorAll('.pictures img').length === 2");

    browser.go("/changes");
    browser.fill("#item", "Acetone");
    browser.click(&button("Undo change 4"));
    browser.click(&button("Redo change 4"));
    browser.see(".toast", "Redid change 4");
    browser.check_phone("changes");
}

#[test]
#[ignore = "needs Chromium"]
fn each_button_changes_what_it_names_and_says_what_follows() {
    let server = handbook();
    let own = json!({ "table": "items", "item": "C1011" });
    save(
        &server,
        json!([
            { "do": "set", "row": own, "cells": { "seq": "5", "status": "discontinued" } },
            setting("acetone", "hazard#3", None, "hazard.harmful"),
            setting("acetone", "name", Some("de"), ""),
        ]),
    );
    load(&server, "items.products.csv", "C1011,acetic-acid,1,", "C1011,acetic-acid,7,");
    load(
        &server,
        "items.substances.csv",
        "hazard.irritant,,,Acetone",
        "hazard.irritant,hazard.corrosive,,Acetone",
    );
    let browser = Browser::open(&server, "/content?text=acetone+hplc");
    browser.expect_refusal(422);
    browser.click("#hits .chosen a");
    browser.see(".found", "grade.hplc");

    browser.click(&button("Add a restriction"));
    browser.fill("dialog [name=countries]", "jp de");
    browser.see("dialog .gone", "japan");
    browser.see("dialog .disclaimer", "germany");
    assert_eq!(browser.count("dialog tr.muted"), 4);
    browser.screenshot("restriction-dialog");

    browser.go("/content/item?id=C1011");
    browser.click(&button("Revert seq"));
    browser.see(&field("seq"), "7");
    browser.see("#badges", "retired");

    browser.go("/content/item?id=acetone");
    browser.click(&button("Keep both values of hazard#3"));
    browser.see(&field("hazard#4"), "hazard.harmful");
    browser.see(&field("hazard#3"), "hazard.corrosive");
    browser.click(&button("Add a fact"));
    browser.fill("dialog [name=type]", "name");
    browser.choose("dialog [name=language]", "de");
    browser.fill("dialog [name=value]", &format!("Propanon{}", key::ENTER));
    browser.gone("dialog");
    assert_eq!(row(&server, "acetone", "name@de")["cells"]["value"], "Propanon");

    browser.go("/content");
    browser.click("#search");
    browser.press(&["/"]);
    browser.press(&["a"]);
    browser.press(&["/"]);
    assert_eq!(browser.text("#search"), "a/");

    browser.go("/content/item?id=handbook");
    browser.click_text("#tools button", "Retire");
    browser.see("dialog", "takes all of the publication handbook out of print, with ");
    browser.click_text("dialog button", "Retire");
    browser.see("#badges", "retired");
    let product = server.get("/api/items?parent=benzene")["items"][0]["id"].clone();
    browser.go(&format!("/content/item?id={}", product.as_str().unwrap()));
    browser.see(".inherited", "Handbook of Fine Chemicals above it has the status “discontinued”");
    browser.see(".inherited", "Germany, Spain, France, because Benzene above it is");
    browser.screenshot("inherited");
}
