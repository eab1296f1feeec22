//! The Translations screen and its API.

use serde_json::json;

use crate::browser::{Browser, key};
use crate::content::{button, field, load, row, save, setting};
use crate::server::Server;
use crate::support::Project;

fn bolts() -> Server {
    let project = Project::empty();
    project.write("galley.toml", "format = 1\npublications.p.editions.de.language = 'de'");
    project.write(
        "data/items.csv",
        "id,name,name@de\na,Hex bolt,Sechskantschraube\nb,Nut for 8 mm,\nc,Washer,\n",
    );
    Server::start(project)
}

#[test]
fn a_translation_of_a_text_that_has_changed_since_is_refused() {
    let server = bolts();
    let mut text = server.get("/api/translations")["texts"][1].clone();
    load(&server, "items.csv", "Washer", "Spring");
    text = json!({ "key": text["key"], "source": text["source"], "translation": "Scheibe" });
    let refused =
        server.send("POST", "/api/translations", Some(json!({ "language": "de", "texts": [text] })));
    assert_eq!(refused.refusal(), "422 translation-refused");
    for name in ["a.xlf", "a.xlsx", "../a.txt"] {
        assert_eq!(
            server.send_bytes(&[], "POST", &format!("/api/translations/file?name={name}"), b"<no").status,
            422
        );
    }
    assert_eq!(server.get("/api/translations")["missing"], 2);
}

#[test]
#[ignore = "needs Chromium"]
fn texts_are_confirmed_typed_and_taken_back_from_a_translator() {
    let server = bolts();
    save(&server, json!([setting("a", "name", None, "Hexagon bolt")]));
    let browser = Browser::open(&server, "/translations");
    browser.see("#texts", "It was Hex bolt");
    browser.screenshot("translations");
    browser.check_phone("translations");
    browser.click(&button("Confirm item:a/name#1"));
    browser.gone(&button("Confirm item:a/name#1"));

    browser.expect_refusal(422);
    browser.fill(&field("item:b/name#1"), &format!("Mutter für 6 mm{}", key::ENTER));
    browser.see("dialog", "its source has 8");
    browser.click_text("dialog button", "Cancel");
    browser.gone("dialog");
    browser.fill(&field("item:b/name#1"), &format!("Mutter für 8 mm{}", key::ENTER));
    browser.gone(&field("item:b/name#1"));

    let link = browser.run("return document.querySelector('#tools a').getAttribute('href')");
    let sent = server.send("GET", link.as_str().unwrap(), None).text();
    server
        .project
        .write("back.xlf", sent.replace("Washer</source>", "Washer</source><target>Scheibe</target>"));
    browser.upload("#upload", &server.project.path("back.xlf"));
    browser.see("#imported", "1 added");
    browser.see("#texts", "Nothing that prints is missing");
    let german = ["a", "b", "c"].map(|item| row(&server, item, "name@de")["cells"]["value"].clone());
    assert_eq!(german, ["Sechskantschraube", "Mutter für 8 mm", "Scheibe"]);
}
