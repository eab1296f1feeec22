//! From the approval to the printer's files, and the exports.

use std::io::{Cursor, Read};

use lopdf::{Dictionary, Document, Object, Stream, dictionary};
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::comments::shop;
use crate::profile;
use crate::runs::build;
use crate::server::{Server, eventually};

/// Starts a job, and returns it when it has ended.
fn job(server: &Server, path: &str, request: Value) -> Value {
    server.post(path, request);
    eventually(|| {
        let job = server.get("/api/job")["job"].take();
        if job["status"] == "running" { Err(job.to_string()) } else { Ok(job) }
    })
}

fn unzipped(bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let read = |at| {
        let (mut file, mut bytes) = (archive.by_index(at).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        (file.enclosed_name().unwrap().to_string_lossy().replace('\\', "/"), bytes)
    };
    (0..zip::ZipArchive::new(Cursor::new(bytes)).unwrap().len()).map(read).collect()
}

fn codes(diagnostics: &Value) -> Vec<&str> {
    diagnostics.as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect()
}

/// A PDF page with a gradient in RGB, which a proof shows and the press cannot convert.
fn rgb_page() -> Vec<u8> {
    let mut document = Document::with_version("1.4");
    let (tree, content) =
        (document.new_object_id(), document.add_object(Stream::new(Dictionary::new(), Vec::new())));
    let resources =
        dictionary! { "Shading" => dictionary! { "A" => dictionary! { "ColorSpace" => "DeviceRGB" } } };
    let page =
        dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => content, "Resources" => resources };
    let (kids, size) =
        (vec![Object::from(document.add_object(page))], Vec::from([0, 0, 298, 420].map(Object::from)));
    document.set_object(
        tree,
        dictionary! { "Type" => "Pages", "Count" => 1, "Kids" => kids, "MediaBox" => size },
    );
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    document.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

#[test]
fn findings_and_open_comments_stand_before_the_approval() {
    let project = shop();
    project.replace("data/prices.csv", "B-1,GBP,16\n", "");
    let server = Server::start(project);
    build(&server, json!({}));
    assert_eq!(server.get("/api/runs")["runs"][0]["missing_prices"], 1);
    let approve = |seen: &Value| server.send("POST", "/api/runs/1/approve", Some(json!({ "seen": seen })));
    let refused = approve(&Value::Null);
    assert_eq!(refused.refusal(), "409 review-not-seen");
    let review = refused.json()["review"].take();
    let missing = json!([{ "publication": "shop", "edition": "uk", "count": 1, "first": ["B-1"], "of": 2 }]);
    assert_eq!(review["preflight"]["missing_prices"], missing);
    assert_eq!(review["preflight"], server.project.json("check")["preflight"]);

    // A record from before the preflight was recorded has its missing prices in its price files.
    let mut record: Value = serde_json::from_str(&server.project.read("runs/1/run.json")).unwrap();
    record.as_object_mut().unwrap().remove("preflight").unwrap();
    server.project.write("runs/1/run.json", record.to_string());
    let review = server.get("/api/runs/1/review");
    assert_eq!(review["preflight"]["missing_prices"], missing);

    server.post(
        "/api/runs/1/comments",
        json!({ "publication": "shop", "edition": "uk", "page": "1", "text": "Wait." }),
    );
    let refused = approve(&review["version"]);
    assert_eq!(refused.refusal(), "409 review-not-seen");
    assert_eq!(refused.json()["review"]["comments"][0]["text"], "Wait.");
    assert!(approve(&refused.json()["review"]["version"]).done()["approval"].is_object());
    assert_eq!(codes(&server.project.json("approve 1")["diagnostics"]), ["open-comments"]);
}

#[test]
fn what_the_press_will_refuse_is_said_before_the_approval() {
    let server = Server::start(shop());
    let obstacles = |request| {
        let run = build(&server, request)["run"].take();
        codes(&server.get(&format!("/api/runs/{run}/review"))["obstacles"]).join(" ")
    };
    assert_eq!(obstacles(json!({ "pdf": false })), "press-without-proof");
    assert_eq!(obstacles(json!({})), "");

    let project = &server.project;
    project.replace("data/items.csv", "brown,,", "brown,,gone.png");
    project.write("data/items.more.csv", "id,kind,parent,file,image\nadvert,insert,offers,advert.pdf,\n");
    project.write("images/advert.pdf", rgb_page());
    assert_eq!(obstacles(json!({})), "press-pdf-rgb proof-image-missing");
    // This run has the same proofs, and does not repeat their warnings.
    assert_eq!(obstacles(json!({ "pdf": false })), "press-pdf-rgb proof-image-missing");

    assert!(codes(&project.json("check")["diagnostics"]).contains(&"press-pdf-rgb"));
    server.send_bytes(&[], "POST", "/api/press/profile", &profile::tiny()).done();
    let checked = project.command("check").output().unwrap();
    assert!(
        String::from_utf8_lossy(&checked.stderr).contains("error[press-pdf-rgb]: page 1 has"),
        "{checked:?}"
    );
}

#[test]
fn the_profile_is_set_after_the_approval_and_the_files_are_offered_until_that_is_withdrawn() {
    let server = Server::start(shop());
    let (project, settings) = (&server.project, server.project.read("galley.toml"));
    build(&server, json!({}));
    let start = || server.send("POST", "/api/runs/1/press", None).refusal();
    assert_eq!(start(), "422 not-approved");
    server.post("/api/runs/1/approve", json!({}));
    assert_eq!(start(), "422 press-profile");

    let upload = |bytes: &[u8]| {
        server.send_bytes(&[], "POST", "/api/press/profile?name=../../ISO%20coated.icc", bytes)
    };
    assert_eq!(upload(&profile::tiny()[..900]).refusal(), "422 press-profile");
    assert_eq!((project.read("galley.toml"), project.names("press").len()), (settings.clone(), 0));
    let mut state = upload(&profile::tiny()).done();
    assert_eq!(json!(project.names("press")), json!([state["profile"]]));
    assert!(state["profile"].as_str().unwrap().starts_with("press/iso-coated-"));

    let save = |state: &Value| {
        server.send(
            "POST",
            "/api/press",
            Some(json!({ "version": state["version"], "settings": state["settings"] })),
        )
    };
    state["settings"]["signature"] = json!(7);
    assert_eq!(save(&state).refusal(), "422 invalid-setting");
    state["settings"]["signature"] = json!(8);
    state["settings"]["condition"] = json!("FOGRA\"\n[x]");
    let mut saved = save(&state).done();
    assert_eq!(save(&state).refusal(), "409 press-settings-conflict");
    assert!(project.read("galley.toml").starts_with(&settings));
    assert_eq!(server.get("/api/runs/1")["changes_since"], 0);

    assert_eq!(job(&server, "/api/runs/1/press", json!({}))["status"], "succeeded");
    let book = || server.get("/api/runs/1/press")["books"][0].take();
    assert_eq!((&book()["pages"], &book()["condition"]), (&json!(8), &state["settings"]["condition"]));
    let packed = unzipped(&server.send("GET", "/api/runs/1/press/all", None).bytes);
    let names = Vec::from_iter(packed.iter().map(|(name, _)| name.trim_start_matches("shop/master/")));
    assert_eq!(
        names,
        ["press.uk.pdf", "press.usa.pdf", "common.en.pdf", "black.uk.pdf", "black.usa.pdf", "ticket.en.json"]
    );
    let file = |name: &str| server.send("GET", &format!("/api/runs/1/press/file?name={name}"), None);
    for (name, bytes) in &packed {
        assert!(
            file(name).bytes == *bytes
                && std::fs::read(project.path(&format!("runs/1/press/{name}"))).unwrap() == *bytes
        );
    }
    assert_eq!(file("../run.json").refusal(), "404 not-in-run");
    project.write("runs/1/press/shop/master/black.uk.pdf", "%PDF");
    assert_eq!(file("shop/master/black.uk.pdf").refusal(), "422 run-altered");
    assert_eq!(server.send("GET", "/api/runs/1/press/all", None).refusal(), "422 run-altered");

    assert_eq!(book()["is_outdated"], false);
    saved["settings"]["bleed"] = json!("3,5 mm");
    assert_eq!(save(&saved).done()["settings"]["bleed"], "3.5mm");
    assert_eq!(book()["is_outdated"], true);

    project.run("backup all.zip");
    let withdrawn = server.post("/api/runs/1/withdraw", json!({}));
    assert!(withdrawn["approval"].is_null() && withdrawn["withdrawals"][0]["approval"]["by"].is_string());
    assert_eq!(file("shop/master/press.uk.pdf").refusal(), "422 not-approved");
    let refused = project.command("restore all.zip").output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("the approval of run 1 has been withdrawn"));
    server.post("/api/runs/1/approve", json!({}));
    project.run("runs 1 --verify");
}

#[test]
fn every_export_is_made_and_a_viewer_gets_none_with_private_columns() {
    let project = shop();
    project.write("data/items.cost.csv", "id,cost\nA,SECRET\n");
    let server = Server::start(project);
    let kinds = server.get("/api/exports")["kinds"].take();
    for kind in kinds.as_array().unwrap() {
        let ended = job(
            &server,
            "/api/exports",
            json!({ "kind": kind["name"], "edition": "uk", "supplier": "Forge & Co" }),
        );
        assert_eq!(ended["status"], "succeeded", "{ended}");
    }
    let start = |request| server.send("POST", "/api/exports", Some(request)).refusal();
    assert_eq!(start(json!({ "kind": "all" })), "422 unknown-export");
    assert_eq!(start(json!({ "kind": "web", "edition": "../../x" })), "422 unknown-edition");
    assert_eq!(server.project.names("out"), [""; 0]);

    let [viewer, editor] = ["viewer", "editor"].map(|role| server.project.add_user(role));
    let get = |token: &str, path: &str| server.send_with(&[("authorization", token)], "GET", path, None);
    let text_of = |token: &str, name: &str| {
        let reply = get(token, &format!("/api/exports/file?name={name}"));
        let files = if reply.bytes.starts_with(b"PK") {
            unzipped(&reply.bytes)
        } else {
            vec![(String::new(), reply.bytes)]
        };
        String::from_iter(files.iter().map(|(_, bytes)| String::from_utf8_lossy(bytes)))
    };
    let made = get(&viewer, "/api/exports").done()["made"].take();
    assert_eq!(made.as_array().unwrap().len(), kinds.as_array().unwrap().len() - 1);
    for name in made.as_array().unwrap().iter().map(|it| it["file"].as_str().unwrap()) {
        let text = text_of(&viewer, name);
        assert!(text.contains("Anvil") && !text.contains("SECRET"), "{name}");
    }
    assert!(text_of(&viewer, "bmecat.shop.uk.xml").contains("Forge &amp; Co"));
    assert!(text_of(&viewer, "prices-csv.shop.uk.csv").contains("GBP"));
    assert!(text_of(&editor, "data.zip").contains("SECRET"));
    assert_eq!(get(&viewer, "/api/exports/file?name=data.zip").refusal(), "403 not-allowed");
    assert_eq!(get(&viewer, "/api/exports/file?name=../../galley.toml").refusal(), "404 unknown-export");
}

#[test]
#[ignore = "needs Chromium"]
fn a_person_reads_the_preflight_approves_sets_the_profile_and_downloads() {
    let project = shop();
    project.replace("data/prices.csv", "B-1,GBP,16\n", "");
    project.write("tiny.icc", profile::tiny());
    let server = Server::start(project);
    build(&server, json!({}));
    let browser = Browser::open(&server, "/runs?edition=uk");
    browser.click_text("#run-notices a", "1 price missing");
    browser.see("[data-check=missing_prices]", "uk: 1 of 2 SKUs (50 %) prints “on request”");
    browser.see("#approve:disabled", "");
    browser.screenshot("runs-approval");
    browser.check_phone("runs-approval");
    browser.click("#seen");
    browser.click("#approve");
    browser.click_text("dialog[open] button", "Approve");
    browser.click_text("#standing a", "To the press");

    browser.see("#press:disabled", "");
    browser.upload("#profile-file", &server.project.path("tiny.icc"));
    browser.see("#press-profile code", "press/tiny-");
    browser.fill("[name=signature]", "8");
    browser.see("#press-start", "Save the settings first");
    browser.click("#save-press");
    browser.gone("#press:disabled");
    browser.double_click("#press");
    browser.see(".book", "1 sheet of 8");
    browser.screenshot("runs-press");
    browser.check_phone("runs-press");
    let download = |selector: &str, name: &str| {
        browser.click(selector);
        eventually(|| {
            std::fs::read(browser.folder.path().join(name)).map_err(|error| format!("{name}: {error}"))
        })
    };
    assert_eq!(unzipped(&download("#press-all", "press.run-1.zip")).len(), 6);

    // A colleague withdraws the approval, and the files go from the screen.
    server.project.run("withdraw 1");
    browser.see("#run-badges", "approval withdrawn");
    browser.gone("#press-all");

    browser.click_text(".context a", "Exports");
    browser.click("#make-prices-csv");
    assert!(
        String::from_utf8(download("[data-kind=prices-csv] a", "prices-csv.shop.uk.csv"))
            .unwrap()
            .contains("Anvil")
    );
    browser.screenshot("exports");
    browser.check_phone("exports");
}
