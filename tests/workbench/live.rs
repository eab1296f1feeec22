//! The live proof, and trying transforms.

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::server::Server;
use crate::support::{Project, parse, text_of};

/// Two substances in a section, a table, and a hazard that has to print.
pub fn small() -> Project {
    let project = Project::empty();
    project.write(
        "galley.toml",
        r#"format = 1
facts.hazard = { required = true, fallback = true }
tables.plain.columns = [{ title = "Grade", transform = "grade" }]
[publications.book]
root = "book"
dedupe = ["hazard", "description"]
bases = { west = { countries = ["US"] }, east = { countries = ["DE"] } }
editions.usa = { base = "west", language = "en", currency = "USD" }
editions.germany = { base = "east", language = "de", currency = "EUR" }
"#,
    );
    project.write(
        "data/items.csv",
        "id,kind,parent,seq,sort,name,name@de,grade
book,section,,,manual,Book,Buch,
az,section,book,1,,A to Z,,
kits,section,book,2,manual,Kits,,
acetone,substance,az,,,Acetone,Aceton,
water,substance,az,,,Aqua,Wasser,
salt,substance,az,,,Salt,Kochsalz,
a1,product,acetone,,,,,pure
a2,product,acetone,,,,,technical
w1,product,water,,,,,pure
s1,product,salt,,,,,coarse
k1,product,kits,,,Kit one,,
k2,product,kits,,,Kit two,,
k3,product,kits,,,Kit three,,
",
    );
    project.write(
        "data/facts.csv",
        "item,type,seq,part,language,value
a1,hazard,1,,,Flammable
a2,hazard,1,,,Flammable
a1,description,1,,en,Under argon.
a1,description,1,,de,Unter Argon.
a1,description,2,,,Dry.
a1,citation,1,,,Note 12
a1,citation,1,about,,description#1
w1,description,1,,,Wet.
",
    );
    project.write("data/packages.csv", "sku,item,size,unit\na1-5,a1,5,g\na1'\"x,a1,9,g\nw1-1,w1,1,L\n");
    project.write("data/prices.csv", "sku,currency,amount\na1-5,USD,12.50\na1-5,EUR,11.00\nw1-1,USD,3\n");
    project.write("data/restrictions.csv", "item,country\ns1,DE\n");
    project
}

/// What a build prints in an edition of `small`.
pub fn built(server: &Server, edition: &str) -> String {
    server.project.run(&format!("build --no-pdf --publication book --edition {edition}"));
    let file = if edition == "usa" { "west/catalog.en.xml" } else { "east/catalog.de.xml" };
    server.project.read(&format!("out/book/{file}"))
}

pub fn strings(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|it| it[key].as_str().unwrap_or_default().to_owned()).collect()
}

fn element<'a>(xml: &'a str, attribute: &str, value: &str) -> &'a str {
    let document = parse(xml);
    let found = document.descendants().find(|it| it.attribute(attribute) == Some(value));
    &xml[found.unwrap_or_else(|| panic!("no {attribute} {value}")).range()]
}

#[test]
fn the_proof_has_the_listings_and_prices_of_a_build() {
    let server = Server::start(Project::example("handbook"));
    server.project.run("build --no-pdf --edition switzerland --date 2027-01-15");
    let [catalog, prices] = ["catalog.de.xml", "prices.switzerland.xml"]
        .map(|file| server.project.read(&format!("out/handbook/europe/{file}")));
    // A restricted product, links, a table with guests, a picture, and a cross reference's target.
    for (item, unit) in
        [("C1293", "ethanol"), ("glycine", "amino-acids"), ("eluents", "eluents"), ("beakers", "beakers")]
    {
        let proof = server.get(&format!("/api/listing?edition=switzerland&date=2027-01-15&item={item}"));
        let [own, own_prices] = ["catalog", "prices"].map(|key| proof[key].as_str().unwrap());
        assert_eq!(element(own, "item", unit), element(&catalog, "item", unit));
        let skus = parse(own);
        let skus: Vec<_> = skus.descendants().filter_map(|it| it.attribute("sku")).collect();
        assert!(!skus.is_empty());
        for sku in skus {
            assert_eq!(element(own_prices, "sku", sku), element(&prices, "sku", sku));
        }
        assert!(proof["png"].as_str().unwrap().starts_with("iVBORw0KGgo"));
        assert!(proof["focus"][0].as_f64().unwrap() < proof["focus"][1].as_f64().unwrap(), "{item}");
        assert_eq!(proof["problems"], json!([]));
    }
}

#[test]
fn the_proof_says_what_moved_and_why_a_listing_does_not_print() {
    let server = Server::start(small());
    let messages = strings(&server.get("/api/listing?item=a1")["events"], "message");
    assert!(messages.contains(&"hazard#1 moved to acetone as hazard#1: every child has it".into()));
    assert!(messages.contains(&"description#1 stays: a2 does not have it".into()));

    let refusal = server.send("GET", "/api/listing?edition=germany&item=s1", None);
    assert_eq!(refusal.code(), "not-listed");
    assert!(refusal.text().contains("restricted in every country"));
    for (query, code) in [
        ("item=nobody", "unknown-item"),
        ("item=a1&edition=mars", "unknown-edition"),
        ("item=a1&parent=water", "not-listed"),
    ] {
        assert_eq!(server.send("GET", &format!("/api/listing?{query}"), None).code(), code);
    }
}

#[test]
fn the_proof_follows_loads_settings_transforms_and_styles() {
    let server = Server::start(small());
    let project = &server.project;
    let mut last = server.get("/api/listing?item=a1");
    assert_eq!(server.get("/api/listing?item=a1"), last);
    let mut look = |wanted: &str| {
        let proof = server.get("/api/listing?item=a1");
        assert!(format!("{}{}", proof["catalog"], proof["prices"]).contains(wanted), "{wanted}");
        assert_ne!(proof["png"], std::mem::replace(&mut last, proof.clone())["png"], "{wanted}");
    };

    project.replace("data/prices.csv", "12.50", "12.75");
    project.run("load");
    look("$12.75");
    project.replace("data/items.csv", "Acetone", "Propanone");
    project.run("load");
    look("Propanone");
    project.write("transforms.toml", "[grade]\ntext = \"Very {grade}\"\n");
    project.replace("galley.toml", "root = ", "fields = [\"grade\", \"*\"]\nroot = ");
    look("Very pure");
    project.replace("transforms.toml", "Very", "Quite");
    look("Quite pure");
    project.write("styles/page.toml", "[colors]\naccent = \"#aa0000\"\n");
    look("Quite pure");
}

/// The server that made the edits has only caught up with them. A new one reads everything.
#[test]
fn what_is_kept_between_edits_is_what_a_fresh_read_gives() {
    let server = Server::start(small());
    let questions =
        ["/api/outline?parent=az", "/api/outline?parent=kits&edition=germany", "/api/listing?item=a1"];
    let ask = |server: &Server| questions.map(|it| server.get(it));
    let fact = |item: &str, kind: &str, value: &str| {
        let row = json!({"table": "facts", "item": item, "type": kind, "seq": 1, "part": "value"});
        json!({"do": "set", "row": row, "cells": {"value": value}})
    };
    let place = json!({"change": {"do": "place", "item": "a2", "parent": "az"}});
    server.post("/api/outline/changes", place);
    let edits = [
        fact("acetone", "name", "Zeton"),
        fact("a1", "colour", "clear"),
        json!({"do": "set", "row": {"table": "packages", "item": "a1", "sku": "a1-5"}, "cells": {"size": "6"}}),
        json!({"do": "add", "row": {"table": "items", "item": "a0"}, "cells": {"parent": "acetone"}}),
        json!({"do": "add", "row": {"table": "restrictions", "item": "k2", "country": "DE"}, "cells": {}}),
    ];
    let mut last = ask(&server);
    for edit in edits {
        let version = &server.get("/api/outline")["version"];
        server.post("/api/changes", json!({"from": version, "operations": [edit]}));
        let answers = ask(&server);
        let shown = |answers: &[Value; 3]| {
            [&answers[0]["children"], &answers[1]["children"], &answers[2]].map(Value::clone)
        };
        assert_ne!(shown(&answers), shown(&last), "{edit}");
        last = answers;
    }
    assert_eq!(strings(&last[0]["children"], "item"), ["water", "salt", "a2", "acetone"]);
    assert_eq!(ask(&Server::start_with(server.project.clone(), "")), last);
}

#[test]
fn a_draft_runs_on_real_items_and_its_mistakes_have_their_own_lines() {
    let project = small();
    project
        .write("transforms.toml", "shout = { text = \"{grade|upper}\" }\n\n[both]\ntext = \"{@shout}!\"\n");
    let server = Server::start(project);
    let attempt = |source: &str| {
        server.post("/api/transforms/try", json!({"source": source, "item": "a2", "edition": "germany"}))
    };

    let trial = attempt("\u{feff}[new]\r\ntext = \"<b>{@both}</b>[ {description}]\"\r\n");
    assert_eq!(trial["problems"], json!([]));
    assert_eq!(strings(&trial["items"], "item"), ["a2", "a1", "s1", "w1"]);
    assert_eq!(trial["items"][0]["results"][0]["markup"], json!([{"tag": "b", "content": ["TECHNICAL!"]}]));
    assert_eq!(trial["items"][1]["results"][0]["text"], "PURE! Unter Argon.");
    assert_eq!(
        trial["items"][1]["facts"][1],
        json!({"fact": "description#2", "text": "Dry.", "is_used": false})
    );
    // One of the project's name takes its place, for the project's other transforms too.
    let trial = attempt("[shout]\ntext = \"{grade}?\"\n[new]\ntext = \"{@both}\"");
    assert_eq!(trial["items"][0]["results"][1]["text"], "technical?!");

    for (source, line, column) in
        [("[new]\n\ntext = \"é {grade|nope}\"", 3, 18), ("[new]\ntext = \"open", 2, 13)]
    {
        let trial = attempt(source);
        assert_eq!(trial["items"], json!([]));
        assert_eq!(
            trial["problems"][0]["place"],
            json!({"file": "draft", "line": line, "column": column}),
            "{trial}"
        );
    }
    assert_eq!(attempt("")["items"][0]["results"], json!([]));
    assert_eq!(strings(&server.get("/api/transforms")["transforms"], "name"), ["shout", "both"]);
    assert!(!text_of(parse(&built(&server, "usa")).root()).contains("technical?"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_transform_is_tried_as_it_is_typed() {
    let server = Server::start(Project::example("handbook"));
    let browser = Browser::open(&server, "/transforms");
    browser.fill("#draft", "[cold]\ntext = \"{storage.high|numbr}\"");
    browser.see("#mistakes", "Line 2, column 23");
    browser.click("#mistakes button");
    assert_eq!(browser.run("return getSelection().toString()"), "numbr");
    browser
        .fill("#draft", "[cold]\ntext = \"Keep <b>below {storage.high} °C</b>[, above {storage.low} °C]\"");
    browser.see("#results b", "below");
    browser.gone("#mistakes .notice");
    browser.screenshot("workbench-transforms");
}
