//! The Admin screen and its API: accounts, tokens and backups.

use serde_json::{Value, json};

use crate::browser::{Browser, key};
use crate::server::{PASSWORD, Reply, Server};
use crate::support::Project;

fn cookie_of(reply: &Reply) -> String {
    reply.header("set-cookie").split(';').next().unwrap().to_owned()
}

#[test]
fn admins_manage_accounts_and_cannot_shut_everybody_out() {
    let server = Server::start(Project::example("starter"));
    let post = |cookie: &str, path: &str, body: Value| {
        server.send_with(&[("cookie", cookie)], "POST", path, Some(body))
    };
    let account = |name: &str, role: &str| json!({ "name": name, "role": role, "password": PASSWORD });
    let status = |header: (&str, &str)| server.send_with(&[header], "GET", "/api/account", None).status;
    assert_eq!(post("", "/api/users", account("chief", "editor")).refusal(), "422 last-admin");
    assert_eq!(status(("cookie", "")), 200);
    let chief = cookie_of(&post("", "/api/users", account("Chief", "admin")));
    assert_eq!((status(("cookie", "")), status(("cookie", &chief))), (401, 200));

    assert_eq!(post(&chief, "/api/users/remove", json!({ "name": "chief" })).refusal(), "422 last-admin");
    assert_eq!(
        post(&chief, "/api/users/role", json!({ "name": "chief", "role": "viewer" })).refusal(),
        "422 last-admin"
    );
    assert_eq!(post(&chief, "/api/users", account("desk", "editor")).header("set-cookie"), "");
    let sign_in = || cookie_of(&post("", "/api/login", json!({ "name": "desk", "password": PASSWORD })));
    for (path, body) in [
        ("/api/users/role", json!({ "name": "desk", "role": "admin" })),
        ("/api/users/password", json!({ "name": "desk", "password": "another long password" })),
    ] {
        let desk = sign_in();
        assert_eq!(status(("cookie", &desk)), 200);
        post(&chief, path, body).done();
        assert_eq!(status(("cookie", &desk)), 401, "{path}");
    }

    let which = json!({ "name": "desk", "label": "nightly" });
    let token = post(&chief, "/api/tokens", which.clone()).done()["token"].as_str().unwrap().to_owned();
    let listed = server.send_with(&[("cookie", &chief)], "GET", "/api/users", None).text();
    assert!(listed.contains("nightly") && !listed.contains(&token) && !listed.contains("argon"));
    assert_eq!(status(("authorization", &format!("Bearer {token}"))), 200);
    post(&chief, "/api/tokens/revoke", which).done();
    assert_eq!(status(("authorization", &format!("Bearer {token}"))), 401);
    post(&chief, "/api/users/remove", json!({ "name": "chief" })).done();
    assert_eq!(status(("cookie", &chief)), 401);
}

#[test]
fn a_downloaded_backup_restores_with_the_files_that_uploads_replaced() {
    let server = Server::start(Project::example("starter"));
    let id = server.post("/api/uploads", json!({ "remove": ["data/prices.csv"] }))["id"]
        .as_str()
        .unwrap()
        .to_owned();
    let version = server.post(&format!("/api/uploads/{id}/preview"), json!({}))["version"].clone();
    server.post(&format!("/api/uploads/{id}/confirm"), json!({ "version": version, "allow_shrink": true }));
    let name = server.post("/api/backups", json!({}))["name"].clone();
    assert_eq!(server.get("/api/backups")["backups"][0]["name"], name);
    assert_eq!(server.send("GET", "/api/backups/..%2Fgalley.toml", None).refusal(), "404 unknown-backup");

    let other = Project::empty();
    other.write(
        "copy.zip",
        server.send("GET", &format!("/api/backups/{}", name.as_str().unwrap()), None).bytes,
    );
    other.run("restore copy.zip");
    assert_eq!(other.read("data/items.csv"), server.project.read("data/items.csv"));
    assert!(other.read(&format!("runs/uploads/{id}/before/data/prices.csv")).contains("B-10-100,EUR,5.20"));
}

#[test]
#[ignore = "needs Chromium"]
fn in_a_browser_the_first_account_stays_signed_in_and_a_token_is_shown_once() {
    let server = Server::start(Project::example("starter"));
    let browser = Browser::open(&server, "/admin");
    browser.click("#add");
    browser.fill("#name", "chief");
    browser.fill("#password", PASSWORD);
    browser.fill("#again", &format!("{PASSWORD}{}", key::ENTER));
    browser.see("#accounts", "the only one");
    browser.click_text("#accounts button", "New token");
    browser.fill("#label", "nightly");
    browser.double_click("dialog .primary");
    let token = format!("Bearer {}", browser.text("#token"));
    browser.click("#done");
    browser.gone("#token");
    browser.double_click("#backup");
    browser.see("#backups", "Download");
    browser.screenshot("admin");
    browser.check_phone("admin");
    let backups = server.send_with(&[("authorization", &token)], "GET", "/api/backups", None).done();
    assert_eq!(backups["backups"].as_array().unwrap().len(), 1);
}
