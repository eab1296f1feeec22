//! Starting a catalog with `galley serve` in a folder that has none.

use std::fs;

use serde_json::json;

use crate::browser::{Browser, key};
use crate::data::{SHOP, png, upload_as};
use crate::server::Server;
use crate::support::Project;

#[test]
fn an_uploaded_export_becomes_the_project_that_init_makes() {
    let server = Server::start(Project::empty());
    assert_eq!(server.send("GET", "/content", None).header("location"), "/start");
    let upload = upload_as(&server, "", &[("shop.csv", SHOP.as_bytes()), ("photos/saw.png", &png(1))]);
    let asked = server.post("/api/start/preview", json!({ "upload": upload }));
    assert_eq!(
        (&asked["asks_for"], &asked["errors"][0]["place"]["file"]),
        (&json!("currency"), &json!("shop.csv"))
    );
    assert!(!asked.to_string().contains("--"), "{asked}");
    let choices = json!({ "upload": upload, "currency": "EUR", "title": "Tools", "theme": "technical" });
    assert_eq!(server.post("/api/start/preview", choices.clone())["summary"][2], "Prices:    3 in EUR");
    assert!(!server.project.path("galley.toml").exists());

    server.post("/api/start", choices);
    assert_eq!(server.get("/api/items?text=Mallet")["items"][0]["id"], "M1");
    assert_eq!(server.send("GET", "/start", None).header("location"), "/data");
    assert_eq!(
        server.send("POST", "/api/start", Some(json!({ "example": "starter" }))).refusal(),
        "409 already-started"
    );
    assert!(server.project.names(".galley/uploads").is_empty());

    let other = Project::empty();
    other.write("shop.csv", SHOP);
    other.write("photos/saw.png", png(1));
    let made =
        other.json("init p --from shop.csv --images photos --currency EUR --title Tools --theme technical");
    for name in made["files"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()) {
        let expected = fs::read(other.path(&format!("p/{name}"))).unwrap();
        assert!(fs::read(server.project.path(name)).unwrap() == expected, "{name}");
    }
}

#[test]
fn a_start_replaces_nothing_and_can_use_the_files_in_the_folder() {
    let project = Project::empty();
    project.write("shop.csv", SHOP);
    project.write("images/saw.png", png(1));
    project.write("transforms.toml", "# mine");
    let server = Server::start(project);
    let before = server.project.names("");
    let start = |body| server.send("POST", "/api/start", Some(body));
    assert_eq!(start(json!({ "example": "starter" })).refusal(), "422 file-exists");
    assert_eq!(start(json!({ "export": "../shop.csv" })).refusal(), "422 invalid-value");
    assert_eq!(server.project.names(""), before);

    assert_eq!(server.get("/api/start")["files"], json!(["shop.csv"]));
    start(json!({ "export": "shop.csv", "pictures": "images", "currency": "USD" })).done();
    assert_eq!(server.get("/api/data/pictures")["missing"], 2);
    assert_eq!(server.project.read("transforms.toml"), "# mine");
    assert_eq!(fs::read(server.project.path("images/saw.png")).unwrap(), png(1));
}

#[test]
fn a_project_that_has_lost_its_settings_is_not_started_anew() {
    let project = Project::example("starter");
    fs::remove_file(project.path("galley.toml")).unwrap();
    let output = project.command("serve --listen 127.0.0.1:0").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("error[no-project]"), "{output:?}");
}

#[test]
#[ignore = "needs Chromium"]
fn in_a_browser_an_export_is_asked_about_and_becomes_a_catalog() {
    let server = Server::start(Project::empty());
    let browser = Browser::open(&server, "/");
    browser.see("#examples", "A tea shop's price list.");
    browser.screenshot("start");
    browser.check_phone("start");
    let file = browser.folder.path().join("shop.csv");
    fs::write(&file, SHOP).unwrap();
    browser.upload("#choose-files", &file);
    browser.fill("[name=currency][aria-invalid=true]", &format!("EUR{}", key::ENTER));
    browser.see("#summary", "3 in EUR");
    browser.screenshot("start-summary");
    browser.check_phone("start-summary");
    browser.double_click_text("#next", "Start the catalog");
    browser.see("#files", "shop.csv");
    browser.see("#pictures", "3 missing");
}
