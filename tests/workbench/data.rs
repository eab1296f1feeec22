//! The Data screen and its API: uploads, their previews, and taking them back.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::thread;
use std::time::{Duration, SystemTime};

use galley_store::testing::TestDatabase;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::server::{Reply, Server, eventually};
use crate::support::Project;

pub const SHOP: &str = "Handle,Title,Status,Variant SKU,Variant Price,Image Src
apron,Apron,active,A1,34.00,wear/front.png
mallet,Mallet,active,M1,12.00,tools/front.png
saw,Saw,active,S1,40.00,saw.png
";

pub fn png(shade: u8) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::GrayImage::from_pixel(8, 8, [shade].into()).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn shop() -> Project {
    let project = Project::empty();
    project.write("january.csv", SHOP);
    project.run("init . --from january.csv --currency USD");
    project.run("load");
    project
}

fn announce(server: &Server, name: &str, bytes: u64) -> Reply {
    server.send("POST", "/api/uploads", Some(json!({ "files": [{ "name": name, "bytes": bytes }] })))
}

/// Sends files as the holder of `token`, each in two parts, and returns the upload's id.
pub fn upload_as(server: &Server, token: &str, files: &[(&str, &[u8])]) -> String {
    let headers = [("authorization", token)];
    let list =
        Vec::from_iter(files.iter().map(|(name, bytes)| json!({ "name": name, "bytes": bytes.len() })));
    let begun = server.send_with(&headers, "POST", "/api/uploads", Some(json!({ "files": list }))).done();
    let id = begun["id"].as_str().unwrap();
    for (name, bytes) in files.iter().filter(|it| begun["wanted"].as_array().unwrap().contains(&json!(it.0)))
    {
        let name = String::from_iter(name.bytes().map(|byte| format!("%{byte:02X}")));
        let (first, second) = bytes.split_at(bytes.len() / 2);
        for (offset, part) in [(0, first), (first.len(), second), (0, first)] {
            let path = format!("/api/uploads/{id}/part?name={name}&offset={offset}");
            server.send_bytes(&headers, "POST", &path, part).done();
        }
    }
    id.to_owned()
}

/// An upload, with its latest preview.
struct Previewed<'a> {
    server: &'a Server,
    id: String,
    shown: Value,
}

impl<'a> Previewed<'a> {
    fn of(server: &'a Server, files: &[(&str, &[u8])]) -> Self {
        Self::with_id(server, upload_as(server, "", files))
    }

    fn begun(server: &'a Server, path: &str, body: Value) -> Self {
        Self::with_id(server, server.post(path, body)["id"].as_str().unwrap().to_owned())
    }

    fn with_id(server: &'a Server, id: String) -> Self {
        Self { shown: server.post(&format!("/api/uploads/{id}/preview"), json!({})), server, id }
    }

    fn confirm(&self, allow_shrink: bool) -> Reply {
        let body = json!({ "version": self.shown["version"].as_str().unwrap_or_default(), "allow_shrink": allow_shrink });
        self.server.send("POST", &format!("/api/uploads/{}/confirm", self.id), Some(body))
    }

    /// The listed rows of a table, each as its item, its label, and its old and new value.
    fn rows(&self, table: &str) -> Vec<String> {
        let tables = self.shown["tables"].as_array().unwrap().iter().filter(|it| it["table"] == table);
        let line =
            |row: &Value| ["item", "what", "old", "new"].map(|it| row[it].as_str().unwrap_or("-")).join("|");
        tables.flat_map(|it| it["rows"].as_array().unwrap()).map(line).collect()
    }

    fn codes(&self, list: &str) -> Vec<&str> {
        self.shown[list].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect()
    }
}

fn has(server: &Server, item: &str, text: &str) -> bool {
    server.send("GET", &format!("/api/item?id={item}"), None).text().contains(text)
}

fn replace_and_take_back(project: Project) {
    let server = Server::start(project);
    let (items, prices) = (server.project.read("data/items.csv"), server.project.read("data/prices.csv"));
    let new_items =
        items.replace("Sri Lanka", "Ceylon Highlands") + "oolong,product,green,5,,,Oolong,,,,,,\n";
    let new_prices =
        prices.replace("5.20", "5.50").replace("46.00", "460").replace("T-202,EUR,29.50", "oolong,EUR,7");
    let upload = Previewed::of(
        &server,
        &[("items.csv", new_items.as_bytes()), ("Preise (1).csv", new_prices.as_bytes())],
    );
    assert_eq!(upload.rows("items"), ["oolong||-|product, in green"]);
    assert_eq!(upload.rows("facts"), ["ceylon|origin|Sri Lanka|Ceylon Highlands"]);
    let expected =
        ["T-102|T-102|46|460", "assam|B-10-100|5.2|5.5", "oolong|oolong|-|7", "T-202|T-202|29.5|-"];
    assert_eq!(upload.rows("prices"), expected);
    assert!(server.project.read("data/prices.csv") == prices && !has(&server, "ceylon", "Highlands"));

    let record = upload.confirm(false).done();
    assert_eq!(upload.confirm(false).done(), record);
    assert!(server.project.read("data/prices.csv") == new_prices && has(&server, "ceylon", "Highlands"));
    assert_eq!(server.get("/api/data")["uploads"], json!([record]));
    assert_eq!(server.project.json("load")["changed"], false);
    assert_eq!(server.project.names(".galley/uploads"), [format!(".galley/uploads/{}/used", upload.id)]);

    let back = Previewed::begun(&server, &format!("/api/uploads/{}/take-back", upload.id), json!({}));
    assert_eq!(back.rows("facts"), ["ceylon|origin|Ceylon Highlands|Sri Lanka"]);
    back.confirm(false).done();
    assert_eq!(
        (server.project.read("data/items.csv"), server.project.read("data/prices.csv")),
        (items, prices)
    );
    assert_eq!(server.project.read(&format!("runs/uploads/{}/before/data/prices.csv", back.id)), new_prices);
}

#[test]
fn an_upload_changes_nothing_until_it_is_confirmed_and_can_be_taken_back() {
    replace_and_take_back(Project::example("starter"));
}

#[test]
#[ignore = "needs a PostgreSQL server in GALLEY_TEST_POSTGRES"]
fn an_upload_is_the_same_on_postgres() {
    let (mut project, database) = (Project::example("starter"), TestDatabase::postgres().unwrap());
    project.database = database.url().map(str::to_owned);
    replace_and_take_back(project);
}

#[test]
fn errors_losses_and_changes_in_between_stop_a_confirmation() {
    let server = Server::start(Project::example("starter"));
    let prices = server.project.read("data/prices.csv");
    let bad = Previewed::of(&server, &[("prices.csv", prices.replace("4.80", "cheap").as_bytes())]);
    let place = &bad.shown["errors"][0]["place"];
    assert_eq!((&place["file"], &place["line"]), (&json!("data/prices.csv"), &json!(4)));
    assert_eq!((bad.shown["version"].is_null(), bad.confirm(true).status), (true, 422));

    let late = Previewed::of(&server, &[("prices.csv", prices.replace("4.80", "4.90").as_bytes())]);
    server.project.replace("data/prices.csv", "5.20", "5.25");
    assert_eq!(late.confirm(false).refusal(), "409 upload-conflict");
    assert_eq!(server.project.read("data/prices.csv"), prices.replace("5.20", "5.25"));
    server.project.run("load");

    let removal = Previewed::begun(&server, "/api/uploads", json!({ "remove": ["data/prices.csv"] }));
    assert_eq!(removal.codes("shrinks"), ["table-shrinks"]);
    assert_eq!(removal.confirm(false).refusal(), "422 table-shrinks");
    assert!(server.project.path("data/prices.csv").exists());
    removal.confirm(true).done();
    assert!(!server.project.path("data/prices.csv").exists());
    assert_eq!(server.project.json("load")["changed"], false);
}

#[test]
fn the_preview_names_the_edits_that_would_be_flagged() {
    let server = Server::start(Project::example("starter"));
    let items = server.project.read("data/items.csv").replace("Sri Lanka", "Kandy");
    let early = Previewed::of(&server, &[("items.csv", items.as_bytes())]);
    let row = json!({ "table": "facts", "item": "ceylon", "type": "origin", "language": null });
    let edit = json!({ "do": "set", "row": row, "cells": { "value": "Uva" } });
    server.post(
        "/api/changes",
        json!({ "from": server.get("/api/changes?limit=0")["version"], "operations": [edit] }),
    );
    assert_eq!(early.confirm(false).refusal(), "409 upload-conflict");
    let upload = Previewed::with_id(&server, early.id);
    assert_eq!((upload.codes("flagged"), upload.rows("facts").len()), (vec!["changed-beneath-edit"], 0));
    assert_eq!(upload.shown["flagged"][0]["place"]["item"], "ceylon");
}

#[test]
fn the_next_export_replaces_the_last_whatever_it_is_called() {
    let server = Server::start(shop());
    let next = SHOP.replace("12.00", "13.50").replace("saw,Saw,active,S1", "awl,Awl,active,W1");
    let upload = Previewed::of(&server, &[("products_export_2027-02.csv", next.as_bytes())]);
    assert_eq!(upload.shown["placings"][0]["place"], "sources/january.csv");
    assert_eq!(upload.rows("prices"), ["M1|M1|12|13.5", "W1|W1|-|40", "S1|S1|40|-"]);
    assert_eq!(server.project.read("sources/january.csv"), SHOP);
    let with_drill = format!("{next}drill,Drill,active,D1,9.00,drill.png\n");
    let missing =
        Previewed::of(&server, &[("next.csv", with_drill.as_bytes())]).shown["missing_pictures"].clone();
    assert_eq!(missing, json!([{ "name": "drill.png", "item": "D1", "item_name": "Drill" }]));
    upload.confirm(false).done();
    assert!(has(&server, "W1", "Awl") && server.project.read("sources/january.csv") == next);
    assert_eq!(server.project.json("load")["changed"], false);

    let broken = Previewed::of(&server, &[("march.csv", b"Name,Price\nSaw,1\n")]);
    assert!(
        !broken.codes("errors").is_empty() && !broken.shown.to_string().contains(".galley"),
        "{}",
        broken.shown
    );
}

#[test]
fn pictures_go_where_the_data_names_them_and_to_no_other_item() {
    let server = Server::start(shop());
    server.project.write("images/saw.png", png(1));
    let files: [(&str, &[u8]); 6] = [
        ("2027/SAW.png", &png(2)),
        ("wear/front.png", &png(3)),
        ("logo.png", &png(4)),
        ("torn.png", &png(5)[..40]),
        ("notes.docx", b"x"),
        (".DS_Store", b"x"),
    ];
    let upload = Previewed::of(&server, &files);
    let line = |it: &Value| format!("{} {} {}", it["effect"], it["path"], it["items"]).replace('"', "");
    let pictures = Vec::from_iter(upload.shown["pictures"]["first"].as_array().unwrap().iter().map(line));
    let expected = [
        "replaced images/saw.png [[S1,Saw]]",
        "new images/wear/front.png [[A1,Apron]]",
        "new images/logo.png []",
    ];
    assert_eq!(pictures, expected);
    assert_eq!(upload.codes("warnings"), ["file-left-out"; 2]);
    upload.confirm(false).done();
    assert_eq!(fs::read(server.project.path("images/saw.png")).unwrap(), png(2));
    assert_eq!(
        server.get("/api/data/pictures")["first_missing"],
        json!([{ "name": "tools/front.png", "item": "M1", "item_name": "Mallet" }])
    );

    let unclear = Previewed::of(&server, &[("front.png", &png(6))]);
    assert_eq!(
        (unclear.codes("warnings"), unclear.shown["version"].is_null()),
        (vec!["file-left-out"], true)
    );
    Previewed::begun(&server, &format!("/api/uploads/{}/take-back", upload.id), json!({}))
        .confirm(false)
        .done();
    assert_eq!(server.project.names("images"), ["images/saw.png"]);
    assert_eq!(fs::read(server.project.path("images/saw.png")).unwrap(), png(1));
}

#[test]
fn an_upload_keeps_to_its_limits_and_to_the_places_of_data() {
    let server = Server::start(shop());
    for name in ["../items.csv", "/items.csv", "a\\..\\items.csv", "C:items.csv", "aux.csv", "a/../../b.png"]
    {
        assert_eq!(announce(&server, name, 1).refusal(), "422 invalid-file-name", "{name}");
    }
    for name in ["feeds/items.sql", "galley.toml", "retag.xsl", ".gitignore"] {
        assert_eq!(announce(&server, name, 1).refusal(), "422 file-left-out", "{name}");
    }
    assert_eq!(announce(&server, "items.csv", (1 << 30) + 1).refusal(), "413 input-too-large");
    assert_eq!(announce(&server, "a.png", (50 << 20) + 1).refusal(), "413 input-too-large");

    let id = announce(&server, "items.csv", 4).done()["id"].as_str().unwrap().to_owned();
    for part in ["name=items.csv&offset=1", "name=other.csv", "name=items.csv&offset=18446744073709551615"] {
        let sent = server.send_bytes(&[], "POST", &format!("/api/uploads/{id}/part?{part}"), b"id");
        assert_eq!(sent.refusal(), "422 upload-incomplete");
    }
    assert_eq!(
        server.send("POST", &format!("/api/uploads/{id}/preview"), None).refusal(),
        "422 upload-incomplete"
    );

    let id = upload_as(&server, "", &[("galley.accounts.json", b"{}")]);
    for place in ["galley.accounts.json", "feeds/items.sql", "data/../galley.accounts.json"] {
        let body = json!({ "places": { "galley.accounts.json": place } });
        assert_eq!(
            server.send("POST", &format!("/api/uploads/{id}/preview"), Some(body)).refusal(),
            "422 invalid-place"
        );
        assert_eq!(server.send("GET", &format!("/api/data/file?path={place}"), None).status, 404);
    }
    for path in ["galley.toml", "january.csv", "sources/january.csv", "images/../january.csv"] {
        let removal = Previewed::begun(&server, "/api/uploads", json!({ "remove": [path] }));
        assert_eq!((removal.codes("errors").len(), removal.confirm(true).status), (1, 422), "{path}");
    }
    #[cfg(unix)]
    {
        let elsewhere = Project::empty();
        std::os::unix::fs::symlink(elsewhere.path(""), server.project.path("images")).unwrap();
        let linked = Previewed::of(&server, &[("saw.png", &png(1))]);
        assert_eq!((linked.codes("errors"), linked.confirm(true).status), (vec!["invalid-place"], 422));
        assert!(elsewhere.names("").is_empty());
    }
}

#[test]
fn an_editor_replaces_an_export_only_if_the_feeds_can_read_nothing_but_files() {
    let server = Server::start(shop());
    let (editor, admin) = (server.project.add_user("editor"), server.project.add_user("admin"));
    let next = SHOP.replace("12.00", "13.50");
    let id = upload_as(&server, &editor, &[("january.csv", next.as_bytes())]);
    let ask = |token: &str, step: &str, body| {
        server.send_with(
            &[("authorization", token)],
            "POST",
            &format!("/api/uploads/{id}/{step}"),
            Some(body),
        )
    };
    let version = ask(&editor, "preview", json!({})).done()["version"].clone();
    assert!(version.is_string());
    assert_eq!(ask(&admin, "preview", json!({})).refusal(), "404 unknown-upload");
    let settings = server.project.read("galley.toml");
    server.project.write("galley.toml", settings + "\n[sources.erp]\nurl = \"sqlite:erp.db\"\n");
    assert_eq!(ask(&editor, "confirm", json!({ "version": version })).refusal(), "403 not-allowed");
}

#[test]
fn abandoned_uploads_are_deleted() {
    let project = Project::example("starter");
    for (id, hours) in [("old", 3), ("recent", 1)] {
        project.write(&format!(".galley/uploads/{id}/used"), "");
        let used =
            File::options().write(true).open(project.path(&format!(".galley/uploads/{id}/used"))).unwrap();
        used.set_modified(SystemTime::now() - Duration::from_secs(hours * 3600)).unwrap();
    }
    let server = Server::start(project);
    eventually(|| {
        if server.project.path(".galley/uploads/old").exists() { Err("it stays".into()) } else { Ok(()) }
    });
    let ids = Vec::from_iter((0..5).map(|_| upload_as(&server, "", &[("items.csv", b"id\n")])));
    server.post(&format!("/api/uploads/{}/discard", ids[4]), json!({}));
    let is_kept = |id: &str| server.project.path(&format!(".galley/uploads/{id}")).exists();
    assert_eq!(Vec::from_iter(ids.iter().map(|id| is_kept(id))), [false, true, true, true, false]);
    assert!(is_kept("recent"));
}

#[test]
fn an_admin_fetches_pictures_and_from_this_machine_only_on_purpose() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = Project::empty();
    project.write("galley.toml", "format = 1\n");
    project.write(
        "data/items.csv",
        format!("id,name,image\np,Pot,http://{}/pot.png\n", listener.local_addr().unwrap()),
    );
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head = Vec::from_iter(
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()),
            );
            let (status, body) = if head[0].contains("pot.png") { (200, png(1)) } else { (404, Vec::new()) };
            let head =
                format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    let server = Server::start(project);
    let fetch = |allow_private: bool| {
        server.post("/api/data/fetch", json!({ "allow_private": allow_private }));
        eventually(|| {
            Some(server.get("/api/data/fetch")).filter(|it| it["is_running"] == false).ok_or("it runs".into())
        })
    };
    assert_eq!(fetch(false)["diagnostics"][0]["code"], "private-address");
    assert_eq!(server.get("/api/data/pictures")["unfetched"], 1);
    assert_eq!(fetch(true)["fetched"]["new"], 1);
    assert_eq!(server.get("/api/data/pictures")["unfetched"], 0);
}

#[test]
#[ignore = "needs Chromium"]
fn in_a_browser_a_file_is_previewed_and_confirmed_once_and_taken_back() {
    let server = Server::start(Project::example("starter"));
    let (browser, prices) = (Browser::open(&server, "/data"), server.project.read("data/prices.csv"));
    let file = browser.folder.path().join("march.csv");
    browser.screenshot("data");
    browser.check_phone("data");

    fs::write(&file, prices.replace("4.80", "<b>cheap")).unwrap();
    browser.upload("#choose-files", &file);
    browser.see("#errors", "data/prices.csv:4");
    assert_eq!(browser.count("#confirm, #errors b"), 0);
    browser.click("#discard");

    fs::write(&file, prices.replace("4.80", "6")).unwrap();
    browser.upload("#choose-files", &file);
    browser.see("#details tr", "4.806.00+25%");
    browser.screenshot("data-preview");
    browser.check_phone("data-preview");
    server.project.replace("data/prices.csv", "5.20", "5.25");
    server.project.run("load");
    browser.expect_refusal(409);
    browser.double_click("#confirm");
    browser.see("#conflict", "nothing was done");
    browser.see("#details tr", "5.255.20");
    browser.lose_answers(1);
    browser.double_click("#confirm");
    browser.see("#outcome", "Replaced prices.csv");
    assert_eq!(browser.count("#uploads li"), 1);

    browser.click_text("#uploads button", "Take back");
    browser.click("#confirm");
    browser.see("#outcome", "Put back prices.csv");
    assert_eq!(server.project.read("data/prices.csv"), prices.replace("5.20", "5.25"));
}
