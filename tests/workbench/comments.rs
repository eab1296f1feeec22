//! Comments on proofs: where they belong, who may do what to them, and how they are kept.

use galley_store::testing::TestDatabase;
use serde_json::{Value, json};

use crate::browser::{Browser, key};
use crate::runs::build;
use crate::server::Server;
use crate::support::Project;

const PROOF: &str = "publication=shop&edition=usa";

/// Two sections of a page each. The anvil is in both, and has a picture.
pub fn shop() -> Project {
    let project = Project::empty();
    project.write(
        "galley.toml",
        "format = 1\n# The size is the printer's.\n[page]\nsize = \"A6\"\ncolumns = 1\n\n[publications.shop]\nroot = \"all\"\n\
         editions.usa = { currency = \"USD\" }\neditions.uk = { currency = \"GBP\" }\n",
    );
    project.write(
        "data/items.csv",
        "id,kind,parent,seq,name,colour,finish,image\nall,section,,,Tools,,,\nforge,section,all,1,Forge,,,\n\
         offers,section,all,5,Offers,,,\nA,product,forge,,Anvil,dull black,oiled,anvil.svg\nB,product,forge,,Bellows,brown,,\n",
    );
    project.write("data/packages.csv", "sku,item\nA-1,A\nB-1,B\n");
    project.write("data/prices.csv", "sku,currency,amount\nA-1,USD,50\nB-1,USD,20\nA-1,GBP,40\nB-1,GBP,16\n");
    project.write("data/outline.csv", "publication,item,parent\nshop,A,offers\n");
    project.write("styles/page.toml", "[element.\"Section/Section\"]\nnew_page = true\n");
    project.write("images/anvil.svg", picture("black"));
    project
}

fn picture(color: &str) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='20'><path d='M0 0h40v20z' fill='{color}'/></svg>"
    )
}

/// Puts a section before the others, so that all their pages get higher numbers.
fn reflow(project: &Project) {
    project.write(
        "data/items.more.csv",
        "id,kind,parent,seq,name\nnew,section,all,0,Accessories\nN,product,new,,Nail\n",
    );
    project.write("data/prices.more.csv", "sku,currency,amount\nN,USD,1\nN,GBP,1\n");
}

/// The body of a comment on the place of page 1 that has this item and field.
fn on(server: &Server, item: &str, field: &str, text: &str) -> Value {
    let found = server.get(&format!("/api/runs/1/proof/places?{PROOF}&page=1"));
    let place =
        found["places"].as_array().unwrap().iter().find(|it| it["item"] == item && it["field"] == field);
    let id = &place.unwrap_or_else(|| panic!("{item} {field}: {found:#}"))["id"];
    json!({ "publication": "shop", "edition": "usa", "page": "1", "place": id, "text": text })
}

/// For each comment: what has become of its place in a run, what prints there, and on which pages.
fn sightings(server: &Server, run: u32) -> Vec<String> {
    let sighting = |comment: &Value| {
        let here = &comment["here"];
        let areas = here["areas"].as_array().into_iter().flatten();
        let mut pages = Vec::from_iter(areas.map(|area| area["page"].as_str().unwrap()));
        pages.dedup();
        let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
        format!("{}: {} [{}]", text(&here["since"]), text(&here["text"]), pages.join(" "))
    };
    let found = server.get(&format!("/api/runs/{run}/comments?{PROOF}"));
    found["comments"].as_array().unwrap().iter().map(sighting).collect()
}

#[test]
fn a_comment_follows_its_item_and_field_into_the_next_round() {
    let server = Server::start(shop());
    build(&server, json!({}));
    for (item, field) in
        [("A", "colour"), ("A", "package"), ("A", "image"), ("A", "name"), ("A", "finish"), ("B", "name")]
    {
        server.post("/api/runs/1/comments", on(&server, item, field, "Look at this."));
    }
    let on_page = json!({ "publication": "shop", "edition": "usa", "page": "i", "text": "Too plain." });
    assert_eq!(server.post("/api/runs/1/comments", on_page)["number"], 7);
    assert_eq!(sightings(&server, 1)[1], "same: $50.00 [1 2]");

    let project = &server.project;
    reflow(project);
    project.replace("data/items.csv", "dull black,oiled", "deep black,");
    project.write("data/items.status.csv", "id,status\nB,discontinued\n");
    project.replace("data/prices.csv", "50", "55");
    project.write("images/anvil.svg", picture("red"));
    project.run("build --allow-shrink");
    let expected = [
        "changed: colour: deep black [2 3]",
        "changed: $55.00 [2 3]",
        "other_picture: anvil.svg [2 3]",
        "same: Anvil [2 3]",
        "gone: - [2]",
        "gone: - []",
        "-: - []",
    ];
    assert_eq!(sightings(&server, 2), expected);
    assert_eq!(sightings(&server, 1)[0], "same: colour: dull black [1 2]");

    let pages_of = |text: &str| {
        let found = server.get(&format!("/api/runs/2/proof/search?{PROOF}&text={text}"));
        Vec::from_iter(found["places"].as_array().unwrap().iter().map(|it| it["areas"][0]["page"].clone()))
    };
    for typed in ["A", "a-1", "ANVIL", "deep%20black"] {
        assert_eq!(pages_of(typed), ["2", "3"], "{typed}");
    }
    assert!(pages_of("Bellows").is_empty());
}

#[test]
fn a_viewer_comments_and_replies_and_resolves_only_their_own() {
    let server = Server::start(shop());
    build(&server, json!({}));
    let body = on(&server, "A", "colour", "  <b>Too dull</b>\r\nSay “deep”. ");
    let [viewer, editor] = ["viewer", "editor"].map(|role| server.project.add_user(role));
    let post = |token: &str, path: &str, body| {
        server.send_with(&[("authorization", token)], "POST", path, Some(body))
    };
    let with = |member: &str, value: Value| {
        let mut body = body.clone();
        body[member] = value;
        post(&viewer, "/api/runs/1/comments", body).refusal()
    };
    assert_eq!(with("text", json!(" \n")), "422 invalid-comment");
    assert_eq!(with("text", json!("é".repeat(4001))), "422 invalid-comment");
    for (member, value) in
        [("place", json!(9999)), ("page", json!("i")), ("page", json!("99")), ("edition", json!("mars"))]
    {
        assert_eq!(with(member, value), "404 not-in-run");
    }

    assert_eq!(
        post(&viewer, "/api/runs/1/comments", body.clone()).done()["text"],
        "<b>Too dull</b>\nSay “deep”."
    );
    post(&editor, "/api/runs/1/comments", body.clone()).done();
    post(&viewer, "/api/comments/2/replies", json!({ "text": "Agreed." })).done();
    assert_eq!(post(&viewer, "/api/comments/2/resolve", json!({})).refusal(), "403 not-allowed");
    assert_eq!(post(&viewer, "/api/comments/3/resolve", json!({})).refusal(), "404 unknown-comment");
    assert_eq!(post(&viewer, "/api/comments/1/resolve", json!({})).done()["is_open"], false);
    post(&editor, "/api/comments/1/resolve", json!({})).done();
    let reopened = post(&editor, "/api/comments/1/reopen", json!({})).done();
    let responses = reopened["responses"].as_array().unwrap().iter().map(|it| json!([it["by"], it["kind"]]));
    assert_eq!(Value::from_iter(responses), json!([["viewer", "resolved"], ["editor", "reopened"]]));
    assert_eq!(reopened["is_open"], true);
}

galley_store::on_each_database!(comments_wait_for_no_load_and_come_back_from_a_backup);

fn comments_wait_for_no_load_and_come_back_from_a_backup(database: TestDatabase) {
    let mut project = shop();
    project.database = database.url().map(str::to_owned);
    let server = Server::start(project);
    build(&server, json!({}));
    let store = galley_store::Store::open(&server.project.path(""), database.url()).unwrap();
    let load = store.write().unwrap();
    server.post("/api/runs/1/comments", on(&server, "A", "colour", "Too dull\u{0}, ‘really’."));
    server.post("/api/comments/1/replies", json!({ "text": "Done." }));
    server.post("/api/comments/1/resolve", json!({}));
    drop(load);
    let kept = server.get("/api/comments");
    server.project.run("backup all.zip");

    server.post("/api/comments/1/reopen", json!({}));
    let refused = server.project.command("restore all.zip").output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("comments on proofs that the backup lacks"));
    server.project.run("restore all.zip --replace");
    assert_eq!(server.get("/api/comments"), kept);

    let copy = Project::empty();
    copy.run(&format!("restore \"{}\"", server.project.path("all.zip").display()));
    let copy = Server::start(copy);
    assert_eq!(copy.get("/api/comments"), kept);
    let journal = rusqlite::Connection::open(copy.project.path("galley.db.edits")).unwrap();
    journal.execute("UPDATE galley_comments SET body = replace(body, 'Done', 'Dune')", []).unwrap();
    assert_eq!(copy.send("GET", "/api/comments", None).refusal(), "500 store-damaged");
}

#[test]
#[ignore = "needs Chromium"]
fn a_reviewer_comments_by_mouse_and_keyboard_and_sees_it_in_the_next_round() {
    let server = Server::start(shop());
    build(&server, json!({}));
    let editor = server.project.add_user("editor");
    server.project.add_user("viewer");
    let browser = Browser::open(&server, "/runs?tab=proof&edition=usa");
    browser.sign_in("viewer");
    browser.click(".spots [data-item=A][data-field=colour]");
    browser.see("#composer blockquote", "dull black");
    browser.fill("#comment-text", "Say <deep>.");
    browser.check_phone("runs-composer");
    browser.lose_answers(1);
    browser.double_click_text("#composer button", "Comment");
    browser.see("#comment-1", "Say <deep>.");

    browser.run("document.querySelector('.spots [data-item=B][data-field=name]').focus()");
    browser.press(&[key::DOWN]);
    browser.press(&[key::ENTER]);
    browser.fill("#comment-text", "Is it?");
    browser.press(&[key::CONTROL, key::ENTER]);
    browser.see("#comment-2 blockquote", "brown");
    assert_eq!(browser.count(".comment"), 2);

    // A colleague's reply appears, and what is being typed stays.
    browser.click_text("#comment-1 button", "Reply");
    browser.fill("#comment-1 textarea", "Thank");
    let as_editor =
        |path, body| server.send_with(&[("authorization", &editor)], "POST", path, Some(body)).done();
    as_editor("/api/comments/1/replies", json!({ "text": "I will." }));
    browser.see("#comment-1", "I will.");
    assert_eq!(browser.text("#comment-1 textarea:focus"), "Thank");
    browser.click_text("#comment-1 button", "Send");
    browser.gone("#comment-1 textarea");

    reflow(&server.project);
    server.project.replace("data/items.csv", "dull black", "deep black");
    server.project.replace("data/items.csv", "Bellows,brown", "Bellows,");
    server.project.run("build --allow-shrink");
    browser.click_text("#run-notices a", "Run 2 is newer");
    browser.see("#comment-1", "changed since run 1");
    assert_eq!([browser.text("#comment-1 del"), browser.text("#comment-1 ins")], ["dull", "deep"]);
    browser.see("#comment-2", "no longer prints");
    browser.click_text("#comment-1 button", "p. 2");
    browser.see(".sheet[data-page='2'] .pin.chosen", "1");
    browser.see("#comment-1 a[href^='/content/item?id=A&field=colour']", "See the item");
    browser.screenshot("runs-comments");
    browser.check_phone("runs-comments");
    browser.click_text("#comment-1 button", "Resolve");
    browser.see("#comment-1.resolved", "viewer resolved it");
    browser.see("#run-notices", "1 open comment");
}
