//! Previewing, saving and undoing the wording and the design.

use std::collections::BTreeMap;
use std::fs;

use galley_store::testing::TestDatabase;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::server::{Reply, Server};
use crate::support::{Project, parse, text_of};

const SECRET: &str = "s3cret";
const SETTINGS: &str = r#"format = 1
facts.hazard.required = true

[page]   # how it looks
theme = "technical"   # or "showcase"
size = "A6"
columns = 1

[sources.erp]
url = "postgres://shop:s3cret@127.0.0.1/erp"

[schedules.nightly]
cron = "0 2 * * *"
editions = ["usa"]

# database = "postgres://shop:s3cret@127.0.0.1/old"
[tables.plain]
columns = [
  # What buyers ask first.
  { title = "Grade", transform = "grade" },
]

[tables.spare]
columns = [{ transform = "grade" }]

[publications.book]
fields = ["warning", "grade"] # in this order
xrefs = ["synonym"]
editions.usa = { currency = "USD" }
editions.canada.currency = "USD"
"#;
const TRANSFORMS: &str =
    "# Safety comes first.\n[warning]\ntext = '<b>{hazard}</b>'\n\n[other]\ntext = \"{grade}\"\n";
const LOGO: &str =
    "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><rect width='9' height='9'/></svg>";
const FILES: [&str; 3] = ["galley.toml", "transforms.toml", "styles/page.toml"];

fn shop() -> Project {
    let project = Project::empty();
    project.write("galley.toml", SETTINGS);
    project.write("transforms.toml", TRANSFORMS);
    project.write("images/logo.svg", LOGO);
    project.write("outside.svg", LOGO);
    project.write(
        "data/items.csv",
        "id,kind,parent,seq,table,name,grade,hazard,synonym
oils,section,,1,,Oils,,,
kits,section,,2,plain,Kits,,,
olive,product,oils,,,Olive oil,virgin,,Sweet oil
lamp,product,oils,,,Lamp oil,clear,Flammable,
k1,product,kits,,,Kit one,basic,,
",
    );
    project.write("data/packages.csv", "sku,item,size,unit\nolive-1,olive,1,L\n");
    project.write("data/prices.csv", "sku,currency,amount\nolive-1,USD,12.50\n");
    project
}

fn files(project: &Project) -> BTreeMap<&'static str, Option<Vec<u8>>> {
    FILES.into_iter().map(|name| (name, fs::read(project.path(name)).ok())).collect()
}

/// An edit of galley.toml, with dots between the steps of its key.
fn setting(key: &str, value: Value) -> Value {
    json!({ "file": "galley.toml", "key": Vec::from_iter(key.split('.')), "value": value })
}

fn style(key: &[&str], value: Value) -> Value {
    json!({ "file": "styles/page.toml", "key": key, "value": value })
}

fn send_draft(server: &Server, from: &Value, draft: Value) -> Reply {
    let reply = server.send("POST", "/api/design", Some(json!({ "from": from, "draft": draft })));
    assert!(!reply.text().contains(SECRET), "{}", reply.text());
    reply
}

fn save(server: &Server, edits: &[Value]) -> Reply {
    send_draft(server, &server.get("/api/design")["versions"], json!({ "edits": edits }))
}

fn undo(server: &Server, change: u64) -> Reply {
    server.send("POST", &format!("/api/file-changes/{change}/undo"), Some(json!({})))
}

#[test]
fn a_saved_design_keeps_the_files_as_they_were_typed_and_undoing_gives_their_first_bytes() {
    let project = shop();
    project.write("transforms.toml", format!("\u{feff}{}", TRANSFORMS.replace('\n', "\r\n")));
    let (first, server) = (files(&project), Server::start(project));
    let columns = json!([{ "transform": "warning" }, { "title": "Grade", "transform": "grade" }]);
    let edits = [
        setting("page.theme", json!("showcase")),
        setting("page.logo", json!("logo.svg")),
        setting("tables.plain", json!({ "columns": columns, "page_wide": true })),
        setting("tables.spare", Value::Null),
        setting("publications.book.fields", json!(["grade", "warning", "note"])),
        setting("publications.book.editions.canada", json!({})),
        setting(
            "publications.book.editions.mexico",
            json!({ "currency": "USD", "price_note": "a \"b\"\n[x]" }),
        ),
        style(&["element", "Section#oils"], json!({ "grid": { "columns": 2 }, "page": "wide" })),
        style(&["pages", "wide"], json!({ "margin": "8mm" })),
    ];
    let transforms = "[note]\ntext = \"Grade {grade}\"\n[warning]\ntext = \"Danger: {hazard}\"\n";
    let draft = json!({ "edits": edits, "transforms": transforms });
    assert_eq!(send_draft(&server, &server.get("/api/design")["versions"], draft).done()["change"], 1);

    let expected = SETTINGS
        .replace("\"technical\" ", "\"showcase\" ")
        .replace("columns = 1\n", "columns = 1\nlogo = \"logo.svg\"\n")
        .replace("[\n  # What", "[\n  { transform = \"warning\" },\n  # What")
        .replace("]\n\n[tables.spare]\ncolumns = [{ transform = \"grade\" }]\n", "]\npage_wide = true\n")
        .replace("[\"warning\", \"grade\"]", "[\"grade\", \"warning\", \"note\"]")
        .replace("editions.canada.currency = \"USD\"\n", "");
    let (saved, project) = (server.project.read("galley.toml"), &server.project);
    assert_eq!(saved[..expected.len()], expected);
    let editions = &server.get("/api/design")["settings"]["publications"]["book"]["editions"];
    assert_eq!((&editions["canada"], &editions["mexico"]), (&json!({}), &edits[6]["value"]));
    let expected = TRANSFORMS.replace("'<b>{hazard}</b>'", "\"Danger: {hazard}\"")
        + "\n[note]\ntext = \"Grade {grade}\"\n";
    assert_eq!(project.read("transforms.toml"), format!("\u{feff}{}", expected.replace('\n', "\r\n")));
    assert_eq!(
        project.read("styles/page.toml"),
        "[element]\n\"Section#oils\" = { grid = { columns = 2 }, page = \"wide\" }\n\n[pages.wide]\nmargin = \"8mm\"\n"
    );
    project.run("build --no-pdf");
    assert!(
        text_of(parse(&project.read("out/book/master/catalog.en.xml")).root()).contains("Danger: Flammable")
    );

    let change = &server.get("/api/file-changes")["changes"][0];
    let theme = json!({ "file": "galley.toml", "key": ["page", "theme"], "before": "technical", "after": "showcase" });
    assert_eq!((&change["steps"][0], change["steps"].as_array().unwrap().len()), (&theme, 11));
    let second = files(project);
    undo(&server, 1).done();
    assert_eq!(files(project), first);
    assert_eq!(undo(&server, 1).refusal(), "422 cannot-undo-file");
    undo(&server, 2).done();
    assert_eq!(files(project), second);
}

#[test]
fn a_file_that_was_changed_meanwhile_is_a_conflict_and_the_other_change_stays() {
    let server = Server::start(shop());
    let (project, read) = (&server.project, server.get("/api/design")["versions"].clone());
    project.replace("galley.toml", "size = \"A6\"", "size = \"A5\"\ncolor = \"#111111\"");
    let draft =
        json!({ "edits": [setting("page.color", json!("#222222")), setting("tables.plain", json!({}))] });
    let refused = send_draft(&server, &read, draft.clone());
    assert_eq!(refused.refusal(), "409 file-conflict");
    let conflict = &refused.json()["conflict"];
    let sides = &conflict["settings"][0];
    assert_eq!([&sides["yours"], &sides["theirs"]], ["#222222", "#111111"]);
    send_draft(&server, &conflict["versions"], draft).done();
    assert!(project.read("galley.toml").contains("size = \"A5\"\ncolor = \"#222222\""));

    project.replace("galley.toml", "#222222", "#333333");
    assert_eq!(undo(&server, 1).json()["conflict"]["settings"][0]["theirs"], "#333333");
    project.replace("galley.toml", "#333333\"", "#222222\" # ours");
    undo(&server, 1).done();
    let settings = project.read("galley.toml");
    assert!(
        settings.contains("color = \"#111111\" # ours") && settings.contains("title = \"Grade\""),
        "{settings}"
    );
}

#[test]
fn what_would_stop_a_build_is_refused_at_its_setting() {
    let project = shop();
    project.write("data/customers.csv", "customer,edition\nacme,canada\n");
    let server = Server::start(project);
    let first = files(&server.project);
    let transform = |value| json!({ "file": "transforms.toml", "key": ["warning"], "value": value });
    for (edit, code, place) in [
        (setting("page.theme", json!("showcas")), "theme-unknown", "page.theme"),
        (setting("page.font", json!("No Such Sans")), "font-missing", "page.font"),
        (setting("page.margin", json!("wide")), "invalid-setting", "page.margin"),
        (setting("publications.book.fields", json!(["grde"])), "unknown-field", "publications.book.fields"),
        (setting("publications.book.fields", json!(["grade"])), "required-unprinted", "hazard"),
        (
            setting("publications.book.editions.aux", json!({})),
            "invalid-name",
            "publications.book.editions.aux",
        ),
        (setting("publications.book.editions.usa", Value::Null), "still-in-use", ""),
        (setting("publications.book.editions.canada", Value::Null), "still-in-use", "edition"),
        (setting("tables.plain", Value::Null), "still-in-use", "table"),
        (setting("tables.plain", json!({ "widgets": [null] })), "setting-unwritable", "tables.plain"),
        (style(&["element", "Section"], json!({ "layout": "nil" })), "style-value", "element.Section.layout"),
        (transform(Value::Null), "unknown-field", "publications.book.fields"),
        (transform(json!("[a]\ntext = ''")), "setting-unwritable", "warning"),
    ] {
        let refused = save(&server, std::slice::from_ref(&edit));
        assert_eq!(refused.refusal(), format!("422 {code}"), "{edit}: {}", refused.text());
        assert_eq!(
            refused.json()["diagnostics"][0]["place"]["field"].as_str().unwrap_or_default(),
            place,
            "{edit}"
        );
    }
    assert_eq!(files(&server.project), first);
    assert_eq!(server.get("/api/file-changes")["changes"], json!([]));

    server.project.write("styles/page.toml", "[element\n");
    save(&server, &[style(&[], json!("[element]\n"))]).done();
}

#[test]
fn only_the_design_can_be_read_or_saved() {
    let project = shop();
    project.replace("galley.toml", "columns = 1", "columns = 1\nlogo = \"../outside.svg\"");
    let (first, server) = (files(&project), Server::start(project));
    let outside = server.project.path("outside.svg");
    for edit in [
        setting("database", json!("other.db")),
        setting("sources.erp", Value::Null),
        setting("sources.erp.url", json!("other.db")),
        setting("schedules.nightly.on_success", json!({ "command": ["true"] })),
        setting("press.profile", json!("a.icc")),
        setting("facts.hazard", Value::Null),
        setting("page", json!({ "theme": "showcase" })),
        setting("page.unsaved_style", json!("")),
        setting("tables.plain", json!({ "url": "a" })),
        setting("publications.book", Value::Null),
        setting("publications.other.fields", json!(["*"])),
        json!({ "file": "galley.toml", "key": [], "value": "format = 1" }),
    ] {
        assert_eq!(save(&server, std::slice::from_ref(&edit)).refusal(), "422 setting-not-allowed", "{edit}");
        let preview =
            server.send("POST", "/api/design/preview", Some(json!({ "draft": { "edits": [edit] } })));
        assert_eq!(preview.refusal(), "422 setting-not-allowed");
    }
    for path in
        ["../images/../outside.svg", "..\\outside.svg", outside.to_str().unwrap(), "%2E%2E/outside.svg"]
    {
        let text = format!("[pages.default]\npicture = '{path}'");
        for edit in [setting("page.logo", json!(path)), style(&[], json!(text))] {
            assert_eq!(save(&server, &[edit]).refusal(), "422 invalid-image", "{path}");
        }
    }
    assert_eq!(save(&server, &[setting("page.theme", json!("../../galley"))]).refusal(), "422 theme-unknown");
    let other_file = json!({ "file": "feeds/items.sql", "key": [], "value": "select 1" });
    assert_eq!(save(&server, &[other_file]).refusal(), "400 invalid-request");
    assert_eq!(files(&server.project), first);

    // The comment above this table type holds the password, and its text is on the line of any mistake.
    save(&server, &[setting("page.logo", json!("logo.svg")), setting("tables.plain", json!({}))]).done();
    assert_eq!(undo(&server, 1).refusal(), "422 invalid-image");
    server.project.replace("galley.toml", "# in this order", &format!("# {SECRET}"));
    assert_eq!(
        save(&server, &[setting("publications.book.fields", json!(["grde"]))]).refusal(),
        "422 unknown-field"
    );
    for path in ["/api/design", "/api/file-changes"] {
        let answer = server.get(path).to_string();
        assert!(
            answer.contains("logo.svg") && !answer.contains(SECRET) && !answer.contains("nightly"),
            "{answer}"
        );
    }
}

#[test]
fn a_preview_shows_a_bounded_part_with_the_draft_and_saves_nothing() {
    let project = shop();
    let rows = (0..600).map(|n| format!("p{n},product,oils,Oil {n:03},p599\n"));
    project.write(
        "data/items.more.csv",
        String::from("id,kind,parent,name,related\n") + &String::from_iter(rows),
    );
    // Each listing refers to one that is far beyond the previewed pages.
    project.write("transforms.toml", format!("{TRANSFORMS}[grade]\ntext = 'Goes with {{related|link}}'\n"));
    let (first, server) = (files(&project), Server::start(project));
    let preview = |draft: Value, shown: Value| {
        let answer = server
            .post("/api/design/preview", json!({ "draft": draft, "shown": shown, "size": "thumbnail" }));
        assert!(!answer["problems"].to_string().contains("\"error\""), "{}", answer["problems"]);
        answer["pages"].as_array().unwrap().clone()
    };
    let saved = preview(json!({}), json!({}));
    assert_eq!(Vec::from_iter(saved.iter().map(|page| &page["number"])), [&Value::Null, &json!("1")]);
    let written = fs::read_dir(server.project.path(".galley/.preview")).unwrap().map(|it| it.unwrap().path());
    let catalog =
        written.filter_map(|path| fs::read_to_string(path).ok()).find(|it| it.contains("<Catalog")).unwrap();
    assert!(catalog.contains("Oil 000") && !catalog.contains("Oil 100"));

    for draft in [
        json!({ "edits": [setting("page.color", json!("#aa0000"))] }),
        json!({ "edits": [style(&["element", "Name"], json!({ "italic": true }))] }),
        json!({ "transforms": "[warning]\ntext = 'Danger: {hazard}'" }),
    ] {
        assert!(preview(draft.clone(), json!({}))[1] != saved[1], "{draft}");
    }
    assert!(preview(json!({}), json!({ "table": "plain" })) == preview(json!({}), json!({ "item": "kits" })));
    assert!(preview(json!({}), json!({ "table": "spare" }))[0] != saved[1]);
    assert!(preview(json!({}), json!({})) == saved);
    assert_eq!(files(&server.project), first);
}

#[test]
fn an_uploaded_font_is_checked_recorded_and_kept_while_it_is_used() {
    let server = Server::start(shop());
    let upload = |bytes: &[u8]| server.send_bytes(&[], "POST", "/api/fonts", bytes);
    // The built-in font, under a family's name that no machine has.
    let [old, new] =
        ["Noto Sans", "Test Face"].map(|name| Vec::from_iter(name.bytes().flat_map(|byte| [0, byte])));
    let mut font = notosans::REGULAR_TTF.to_vec();
    for start in 0..font.len() - old.len() {
        if font[start] == 0 && font[start + 1] == b'N' && font[start..].starts_with(&old) {
            font[start..start + old.len()].copy_from_slice(&new);
        }
    }
    assert_eq!([upload(LOGO.as_bytes()).refusal(), upload(&font[..200]).refusal()], ["422 invalid-font"; 2]);
    assert_eq!(upload(&font).done(), json!({ "family": "Test Face", "change": 1 }));
    assert_eq!(upload(&font).done()["change"], Value::Null);
    save(&server, &[setting("page.font", json!("Test Face"))]).done();
    assert_eq!(undo(&server, 1).refusal(), "422 still-in-use");
    assert_eq!(server.project.names("fonts").len(), 1);
    [2, 1].into_iter().for_each(|change| drop(undo(&server, change).done()));
    assert_eq!(server.project.names("fonts").len(), 0);
    undo(&server, 4).done();
    assert_eq!(server.get("/api/design")["fonts"], json!(["Noto Sans", "Test Face"]));
}

fn the_history_outlasts_a_backup(database: Option<String>) {
    let mut project = shop();
    project.database = database;
    let (first, editor) = (files(&project), project.add_user("editor"));
    let server = Server::start(project);
    let headers = [("authorization", editor.as_str())];
    let from = server.send_with(&headers, "GET", "/api/design", None).done()["versions"].clone();
    let body = json!({ "from": from, "draft": { "edits": [setting("tables.spare", Value::Null)] } });
    server.send_with(&headers, "POST", "/api/design", Some(body)).done();
    server.project.run("backup copy.zip");

    let restored = Project::empty();
    restored.run(&format!("restore \"{}\"", server.project.path("copy.zip").display()));
    let server = Server::start(restored);
    let change = &server.send_with(&headers, "GET", "/api/file-changes", None).done()["changes"][0];
    assert_eq!(
        [&change["who"], &change["steps"][0]["before"]["columns"][0]["transform"]],
        ["editor", "grade"]
    );
    server.send_with(&headers, "POST", "/api/file-changes/1/undo", Some(json!({}))).done();
    assert_eq!(files(&server.project), first);
}

#[test]
fn the_history_is_in_backups() {
    the_history_outlasts_a_backup(None);
}

#[test]
#[ignore = "needs a PostgreSQL server in GALLEY_TEST_POSTGRES"]
fn the_history_is_in_backups_of_postgres() {
    let database = TestDatabase::postgres().unwrap();
    the_history_outlasts_a_backup(database.url().map(str::to_owned));
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn an_analyst_rewords_and_restyles_the_catalog_in_the_browser() {
    let server = Server::start(shop());
    let (project, browser) = (&server.project, Browser::open(&server, "/transforms"));
    browser.fill("#draft", "[typed]\ntext = \"Quality: {grade}\"");
    browser.choose("#saved", "warning");
    let draft = browser.text("#draft");
    assert!(draft.contains("Quality: {grade}") && draft.contains("# Safety comes first."), "{draft}");
    browser.click("#save");
    browser.see("#saving", "Replaces typed, warning");
    assert!(project.read("galley.toml").contains(r#"fields = ["warning", "grade", "typed"]"#));

    browser.expect_refusal(409);
    browser.expect_refusal(422);
    browser.go("/design?part=editions");
    browser.fill("input[aria-label='Currency']", "dollars");
    browser.see(".design-error", "dollars");
    browser.fill("input[aria-label='Currency']", "USD");
    browser.fill("input[aria-label^='Note on']", "Mine");
    browser.see(".design-sheets figcaption", "Page 1");
    browser.screenshot("workbench-design-editions");
    project.replace(
        "galley.toml",
        "{ currency = \"USD\" }",
        "{ currency = \"USD\", price_note = \"Theirs\" }",
    );
    browser.double_click("#save");
    browser.see(".design-conflict table", "Theirs");
    browser.see(".design-conflict table", "Mine");
    assert!(project.read("galley.toml").contains("Theirs"));
    browser.click_text(".design-conflict button", "Save mine");
    browser.see("#state", "Everything is saved");
    assert!(project.read("galley.toml").contains("Mine"));

    browser.go("/changes");
    browser.see("#change-F2 del", "Theirs");
    browser.click("#change-F2 button");
    browser.see("#change-F3", "undoes F2");
    browser.fill("#item", "transform QUALITY");
    browser.gone("#change-F3");
    browser.see("#change-F1", "Quality");
    assert!(project.read("galley.toml").contains("Theirs"));
}
