//! What every screen has: the bars, the choice of publication, base and edition, and the banner of load errors.

use std::fs;

use serde_json::json;
use walkdir::WalkDir;

use crate::browser::Browser;
use crate::runs::small_project;
use crate::server::Server;
use crate::support::{Project, repository};

#[test]
fn each_remedy_that_the_screens_reword_is_still_given() {
    let pipeline = repository().join("pipeline");
    let files = WalkDir::new(&pipeline).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let sources = files.filter(|path| path.extension().is_some_and(|it| it == "rs"));
    let code: String = sources.map(|path| fs::read_to_string(path).unwrap()).collect();
    let script = fs::read_to_string(pipeline.join("workbench/assets/common/remedies.js")).unwrap();
    let parts =
        Vec::from_iter(script.lines().filter_map(|line| line.strip_prefix("  [\"")?.split('"').next()));
    assert!(parts.len() > 10);
    assert_eq!(Vec::from_iter(parts.into_iter().filter(|part| !code.contains(part))), [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_choice_and_the_place_outlast_links_reloads_and_other_screens() {
    let server = Server::start(Project::example("handbook"));
    server.post("/api/publications", json!({ "from": "handbook", "to": "pocket" }));
    let browser = Browser::open(&server, "/outline?publication=pocket&base=europe&item=acetone");
    let shown = || ["publication", "base", "edition"].map(|name| browser.text(&format!("#choice-{name}")));
    let in_address = || ["publication", "base", "edition"].map(|name| browser.parameter(name));
    let chosen = shown();
    assert_eq!(chosen[..2], ["pocket", "europe"]);
    browser.choose("#base", "one");
    browser.reload();
    assert_eq!(browser.text("#base"), "one");

    // Without the stored choice, only the links can carry it.
    for screen in ["Changes", "Outline"] {
        browser.run("localStorage.clear(); sessionStorage.removeItem('galley.choice')");
        browser.click_text(".top a", screen);
        browser.see("h1", screen);
        assert_eq!([shown(), in_address()], [chosen.clone(), chosen.clone()]);
    }
    assert_eq!([browser.parameter("item"), browser.text("#base")], ["acetone", "one"]);
    browser.choose("#choice-base", "us");
    assert_eq!(in_address(), ["pocket", "us", "usa"]);
    browser.see("#base", "Change only us");

    browser.expect_refusal(422);
    browser.go("/outline?publication=poket");
    browser.see("#unknown-choice", "no publication “poket”");
    assert_eq!(browser.count("#tree [role=treeitem]"), 0);
}

#[test]
#[ignore = "needs Chromium"]
fn the_banner_follows_the_files_and_the_screens_fit_a_phone() {
    let server = Server::start(small_project());
    let browser = Browser::open(&server, "/account");
    server.project.write("data/items.more.csv", "id,kind\nX,gadget\n");
    browser.wait("dispatchEvent(new Event('focus')) && !document.getElementById('load-errors').hidden");
    browser.click("#load-errors summary");
    browser.see("#load-errors .problems", "gadget");
    browser.check_phone("banner");
    server.project.write("data/items.more.csv", "id,kind\nX,product\n");
    browser.gone("#load-errors");
    for page in ["content", "content/item?id=A", "outline", "changes", "runs", "explore", "explore/wrappers"]
    {
        browser.go(&format!("/{page}"));
        browser.check_phone(&page.replace(['/', '?'], "-"));
    }
}
