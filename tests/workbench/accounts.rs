//! `galley user`, sessions and tokens.

use std::fs;

use serde_json::json;

use crate::browser::{Browser, key};
use crate::server::{PASSWORD, Reply, Server};
use crate::support::Project;

const FILE: &str = "galley.accounts.json";

fn sign_in(server: &Server, name: &str, password: &str) -> Reply {
    server.send("POST", "/api/login", Some(json!({ "name": name, "password": password })))
}

fn session(server: &Server, name: &str) -> String {
    let reply = sign_in(server, name, PASSWORD);
    reply.done();
    reply.header("set-cookie").split(';').next().unwrap().to_owned()
}

fn role_of(server: &Server, header: (&str, &str)) -> String {
    let reply = server.send_with(&[header], "GET", "/api/account", None);
    reply.json()["role"].as_str().map_or_else(|| reply.refusal(), str::to_owned)
}

fn code_of(project: &Project, arguments: &str, input: &str) -> String {
    let output = project.run_with_input(&format!("--json {arguments}"), input);
    let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    result["diagnostics"][0]["code"].as_str().unwrap_or("done").to_owned()
}

#[test]
fn the_commands_keep_accounts_and_no_secret() {
    let project = Project::example("starter");
    assert_eq!(project.run("user list"), "There are no accounts.\n");
    let token = project.add_user("editor");
    let cases = [
        ("user add Editor --role admin", "duplicate-user"),
        ("user add \"a b\" --role admin", "invalid-user-name"),
        ("user password editr", "unknown-user"),
        ("user remove other", "unknown-user"),
        ("user token editor tests", "duplicate-token"),
        ("user revoke editor other", "unknown-token"),
        ("user add Zoë@example.com --role Viewer", "done"),
    ];
    for (arguments, code) in cases {
        assert_eq!(code_of(&project, arguments, PASSWORD), code, "{arguments}");
    }
    assert_eq!(code_of(&project, "user add other --role admin", "too short\n"), "invalid-password");
    assert_eq!(project.run("user list"), "editor           editor  tokens: tests\nzoë@example.com  viewer\n");

    let stored = project.read(FILE);
    assert!(stored.contains("$argon2id$") && !stored.contains("battery"));
    assert!(!stored.contains(token.trim_start_matches("Bearer galley_")));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&project.path(FILE).metadata().unwrap()) & 0o777, 0o600);
    project.replace(FILE, "\"format\": 1", "\"format\": 2, \"groups\": []");
    assert_eq!(code_of(&project, "user remove editor", ""), "accounts-too-new");
    assert_eq!(code_of(&project, "serve --listen 0", ""), "accounts-too-new");
}

#[test]
fn accounts_added_at_once_are_all_kept() {
    let project = Project::example("starter");
    std::thread::scope(|scope| {
        for role in ["viewer", "editor", "admin"] {
            scope.spawn(|| project.add_user(role));
        }
    });
    let listed =
        "admin   admin   tokens: tests\neditor  editor  tokens: tests\nviewer  viewer  tokens: tests\n";
    assert_eq!(project.run("user list"), listed);
}

#[test]
fn a_password_is_the_same_however_it_was_saved_or_typed() {
    let server = Server::start(Project::example("starter"));
    assert_eq!(
        code_of(&server.project, "user add a --role viewer", &format!("\u{FEFF}{PASSWORD}\r\n")),
        "done"
    );
    assert_eq!(sign_in(&server, " A", &PASSWORD.replace('ö', "o\u{308}")).done()["name"], "a");
}

#[test]
fn sessions_end_with_a_change_of_the_account_and_tokens_follow_it() {
    let server = Server::start(Project::example("starter"));
    let token = server.project.add_user("editor");
    let change = |arguments: &str| assert_eq!(code_of(&server.project, arguments, PASSWORD), "done");
    for (arguments, role) in [("user role editor viewer", "editor"), ("user password editor", "viewer")] {
        let cookie = session(&server, "editor");
        assert_eq!(role_of(&server, ("cookie", &format!("other=1; {cookie}"))), role);
        change(arguments);
        assert_eq!(role_of(&server, ("cookie", &cookie)), "401 not-signed-in");
        assert_eq!(role_of(&server, ("authorization", &token)), "viewer");
    }
    change("user revoke editor tests");
    assert_eq!(role_of(&server, ("authorization", &token)), "401 not-signed-in");

    let cookie = session(&server, "editor");
    change("user remove editor");
    assert_eq!(role_of(&server, ("cookie", &cookie)), "401 not-signed-in");
    change("user add editor --role admin");
    assert_eq!(role_of(&server, ("cookie", &cookie)), "401 not-signed-in");
}

#[test]
fn two_servers_share_a_session_until_it_is_ended_or_old() {
    let first = Server::start(Project::example("starter"));
    let second = Server::start_with(first.project.clone(), "");
    first.project.add_user("viewer");
    let port = |server: &Server| server.url("").rsplit(':').next().unwrap().to_owned() + "=";
    let cookie = session(&first, "viewer");
    let there = cookie.replace(&port(&first), &port(&second));
    assert_eq!(role_of(&second, ("cookie", &there)), "viewer");
    second.send_with(&[("cookie", &there)], "POST", "/api/logout", None).done();
    assert_eq!(role_of(&first, ("cookie", &cookie)), "401 not-signed-in");

    let cookie = session(&first, "viewer");
    first.project.replace(&first.project.names(".galley/sessions")[0], "\"ends\": \"2", "\"ends\": \"1");
    assert_eq!(role_of(&first, ("cookie", &cookie)), "401 not-signed-in");
}

#[test]
fn a_damaged_or_lost_file_of_accounts_lets_nobody_in() {
    let server = Server::start(Project::example("starter"));
    let token = server.project.add_user("admin");
    assert_eq!(role_of(&server, ("authorization", &token)), "admin");
    server.project.write(FILE, "");
    assert_eq!(role_of(&server, ("authorization", &token)), "500 accounts-damaged");
    fs::remove_file(server.project.path(FILE)).unwrap();
    assert_eq!(role_of(&server, ("authorization", &token)), "401 not-signed-in");
}

#[test]
fn five_wrong_passwords_stop_a_name_whether_or_not_it_exists_until_it_gets_a_new_one() {
    let server = Server::start(Project::example("starter"));
    server.project.add_user("editor");
    server.project.add_user("viewer");
    for name in ["editor", "unknown"] {
        for _ in 0..5 {
            assert_eq!(sign_in(&server, name, "wrong").refusal(), "422 wrong-password");
        }
        assert_eq!(sign_in(&server, &name.to_uppercase(), PASSWORD).refusal(), "429 too-many-attempts");
    }
    let cookie = sign_in(&server, "viewer", PASSWORD).header("set-cookie").to_owned();
    assert!(cookie.ends_with("; HttpOnly; SameSite=Lax"), "{cookie}");
    assert!(server.project.run_with_input("user password editor", "a new long password\n").status.success());
    assert_eq!(sign_in(&server, "editor", "a new long password").done()["name"], "editor");
}

#[test]
#[ignore = "needs Chromium"]
fn a_person_signs_in_changes_the_password_and_signs_out() {
    let server = Server::start(Project::example("starter"));
    server.project.add_user("editor");
    let browser = Browser::open(&server, "/account");
    browser.expect_refusal(422);
    browser.fill("#name", "editor");
    browser.fill("#password", &format!("wrong{}", key::ENTER));
    browser.see("#problems", "The name or the password is wrong");
    browser.screenshot("login");
    browser.sign_in("editor");
    browser.fill("#old", PASSWORD);
    browser.fill("#new", "a few other words");
    browser.fill("#again", &format!("a few other words{}", key::ENTER));
    browser.see(".toast", "Your password is changed");
    browser.screenshot("account");
    assert_eq!(sign_in(&server, "editor", PASSWORD).status, 422);
    assert_eq!(sign_in(&server, "editor", "a few other words").status, 200);

    browser.expect_refusal(404);
    browser.go("/nowhere");
    browser.see("h1", "Not found");
    browser.screenshot("not-found");
    browser.click(".top .user");
    browser.click("#logout");
    browser.see("h1", "Sign in");
    browser.go("/account");
    browser.see("h1", "Sign in");
}
