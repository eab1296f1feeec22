//! Correcting the prices and texts of a catalog that `galley init --from` has made of a shop's export.

use serde_json::{Value, json};

use crate::content::{row, save, setting};
use crate::data::{png, upload_as};
use crate::server::Server;
use crate::support::Project;

const EXPORT: &str = "\
Handle,Title,Body (HTML),Option1 Name,Option1 Value,Variant SKU,Variant Price,Variant Compare At Price,Image Src
tea,Assam,<p>Malty <b>leaves</b></p>,Weight,250 g,T-250,9.90,,https://shop.invalid/tea.png?v=1
tea,,,,1 kg,T-1000,29.00,35.00,
mug,Mug,<p>Für den <b>Tee</b></p>,Title,Default Title,MUG,8.50,,https://shop.invalid/mug.png
";

/// Serves the new project, which nobody has loaded yet.
fn shop() -> Server {
    let project = Project::empty();
    project.write("shop.csv", EXPORT);
    project.write("photos/tea.png", png(1));
    project.json("init . --from shop.csv --images photos --currency EUR");
    let german = "[publications.catalog.editions.de]\nlanguage = 'de'\ncurrency = 'EUR'\n";
    project.write("galley.toml", project.read("galley.toml") + german);
    Server::start(project)
}

fn pricing(sku: &str, list: Option<&str>, amount: &str) -> Value {
    let row = json!({ "table": "prices", "sku": sku, "currency": "EUR", "list": list });
    json!({ "do": "set", "row": row, "cells": { "amount": amount } })
}

fn try_out(server: &Server, operations: Value) -> Value {
    let from = server.get("/api/changes?limit=0")["version"].clone();
    server.post("/api/changes/try", json!({ "from": from, "operations": operations }))
}

#[test]
fn a_corrected_price_is_no_sale_and_a_reduced_one_says_so() {
    let server = shop();
    let operations = json!([pricing("T-250", None, "8,90"), pricing("T-1000", None, "30")]);
    let tried = try_out(&server, operations.clone());
    let warnings = Vec::from_iter(tried["warnings"].as_array().unwrap().iter().map(|it| &it["message"]));
    assert_eq!(warnings, ["T-1000 would print as reduced: 35.00 EUR struck out, and then 30.00 EUR"]);
    assert!(tried["steps"].as_array().unwrap().iter().any(|step| step["name"] == "Assam, 250 g"), "{tried}");
    let unreduced = json!([pricing("T-1000", None, "30"), pricing("T-1000", Some("regular"), "")]);
    assert_eq!(try_out(&server, unreduced.clone())["warnings"], json!([]));

    let built = || {
        server.project.json("build --no-pdf --allow-shrink");
        server.project.read("out/catalog/master/prices.eur.xml")
    };
    save(&server, operations);
    let prices = built();
    assert!(prices.contains(r#"amount="8.90">€8.90<"#) && prices.matches("<Was ").count() == 1, "{prices}");
    save(&server, unreduced);
    assert!(!built().contains("<Was "));
    save(&server, json!([pricing("MUG", None, "")]));
    assert!(!built().contains("8.50"));
}

#[test]
fn typed_html_prints_as_that_of_the_export_does() {
    let server = shop();
    let texts = server.get("/api/translations?language=de")["texts"].clone();
    let translate = |key: &str, translation: &str| {
        let text = texts.as_array().unwrap().iter().find(|it| it["key"] == key).unwrap();
        let text = json!({ "key": key, "source": text["source"], "translation": translation });
        server.send("POST", "/api/translations", Some(json!({ "language": "de", "texts": [text] })))
    };
    translate("item:MUG/description#1", "<p>Aus <strong>Steinzeug</strong> & fest.</p>").done();
    assert_eq!(translate("item:MUG/name#1", "<b>Becher</b>").refusal(), "422 translation-held");
    save(&server, json!([setting("family:tea", "description", None, "<mark>Strong</mark> leaves")]));
    server.project.json("build --no-pdf");
    let catalog = server.project.read("out/catalog/master/catalog.de.xml");
    assert!(
        catalog.contains("Aus <b>Steinzeug</b> &amp; fest.") && catalog.contains("Strong leaves"),
        "{catalog}"
    );

    save(&server, json!([setting("MUG", "description", None, "For pH <7 & T<b")]));
    assert_eq!(row(&server, "MUG", "description")["cells"]["value"], "For pH <7 & T<b");
    let tried = try_out(&server, json!([setting("MUG", "name", None, "Mug &amp; lid")]));
    assert_eq!(tried["warnings"][0]["code"], "doubtful-edit");
    for (text, doubts) in [("<p>One\nTwo</p>", 1), ("<p>One</p>\n<p>Two</p>", 0), ("<b>One</b>\nTwo", 0)] {
        let tried = try_out(&server, json!([setting("MUG", "description", None, text)]));
        assert_eq!(tried["warnings"].as_array().unwrap().len(), doubts, "{text}");
    }
}

#[test]
fn a_translation_that_stops_printing_is_announced() {
    let server = shop();
    save(&server, json!([setting("MUG", "name", Some("de"), "Becher")]));
    let next = EXPORT.replace("Title,Default Title", "Colour,Red") + "mug,,,,Blue,MUG-B,8.50,,\n";
    let upload = upload_as(&server, "", &[("next.csv", next.as_bytes())]);
    let preview = server.post(&format!("/api/uploads/{upload}/preview"), json!({}));
    let lost = json!([{ "item": "MUG", "name": "Mug", "what": "name@de", "old": "Becher", "new": null }]);
    assert_eq!(preview["stale"]["rows"], lost);
    server.post(&format!("/api/uploads/{upload}/confirm"), json!({ "version": preview["version"] }));
    let built = server.project.json("build --no-pdf");
    let stale =
        built["diagnostics"].as_array().unwrap().iter().filter(|it| it["code"] == "stale-translation");
    assert_eq!(Vec::from_iter(stale.map(|it| &it["place"]["item"])), ["MUG"]);
}

#[test]
fn variants_pictures_and_matches_are_shown_as_people_know_them() {
    let server = shop();
    let family = server.get("/api/item?id=family:tea");
    let variants =
        Vec::from_iter(family["children"]["items"].as_array().unwrap().iter().map(|it| &it["variant"]));
    assert_eq!(variants, ["250 g", "1 kg"]);
    assert_eq!(family["export"], "sources/shop.csv");
    assert_eq!(server.get("/api/items?text=fur")["items"][0]["matched"], "Für den Tee");
    assert_eq!(server.send("GET", "/api/image?file=https://shop.invalid/tea.png%3Fv%3D1", None).status, 200);
    let unfetched = json!([{ "name": "https://shop.invalid/mug.png", "item": "MUG", "item_name": "Mug" }]);
    assert_eq!(server.get("/api/data/pictures")["first_unfetched"], unfetched);
}
