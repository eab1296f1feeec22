//! The Explore screens, and who may make the server ask other systems.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use serde_json::{Value, json};

use crate::browser::{Browser, key};
use crate::runs::small_project;
use crate::server::{Server, eventually};
use crate::support::Project;

const REPORT: &str = r#"
title = "Parts and their lots"
parameters = { family = {}, least = { default = 1 } }
query = "SELECT id, name FROM erp.parts WHERE family = :family ORDER BY id"
links = { name = "https://shop.example/{id}" }
[dependents.lots]
query = "SELECT lot, quantity FROM erp.lots WHERE part = :id AND quantity >= :least ORDER BY lot"
"#;

const ENDLESS: &str =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";

/// A supplier's search page on this machine, which counts the requests for it.
struct Shop {
    url: String,
    requests: Arc<AtomicUsize>,
}

impl Shop {
    fn open() -> Self {
        let (listener, requests) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicUsize::new(0)));
        let (url, counted) =
            (format!("http://{}/search?q=bolt", listener.local_addr().unwrap()), requests.clone());
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                counted.fetch_add(1, Ordering::SeqCst);
                let word = head.first().and_then(|line| line.split(['=', ' ']).nth(2)).unwrap_or_default();
                let (status, page) =
                    if word.starts_with("HTTP") { (404, String::new()) } else { (200, Self::page(word)) };
                let head = format!("HTTP/1.1 {status} -\r\nContent-Type: text/html\r\nConnection: close\r\n");
                let _ = write!(stream, "{head}Content-Length: {}\r\n\r\n{page}", page.len());
            }
        });
        Self { url, requests }
    }

    fn page(word: &str) -> String {
        let record = |n| {
            format!(
                "<li class=hit><img src=/{n}.png><h3><a href=/p/{n}>&lt;b&gt;Steel {word} M{n}</a></h3>\
                 <p class=note>Zinc plated, in a box of {n}00</p><span class=price>${n}.50</span></li>"
            )
        };
        format!(
            "<!doctype html><title>Shop</title><ul class=hits>{}</ul>",
            String::from_iter((3..9).map(record))
        )
    }
}

fn project_with_sources() -> Project {
    let project = small_project();
    project.write("galley.toml", "format = 1\n[sources.erp]\npath = \"erp\"\n");
    project
        .write("erp/parts.csv", "id,family,name\nA,bolts,<b>Hex bolt\nB,bolts,Eye bolt\nC,nuts,Wing nut\n");
    project.write("erp/lots.csv", "lot,part,quantity\nL1,A,5\nL2,A,50\nL3,B,70\n");
    project.write("reports/parts.toml", REPORT);
    project
}

#[test]
fn entity_queries_give_what_the_command_gives() {
    let server = Server::start(Project::example("handbook"));
    let question =
        json!({ "entity": "substance", "filter": "bp <= 70", "select": ["id", "name@de"], "limit": 2 });
    let (found, expected) = (
        server.post("/api/entities/find", question.clone()),
        server.project.json("find substance \"bp <= 70\" --select id,name@de"),
    );
    let rows = expected["rows"].as_array().unwrap();
    assert_eq!((&found["total"], &found["rows"]), (&json!(rows.len()), &json!(rows[..2])));
    let sheet = server.send("POST", "/api/entities/export?format=csv", Some(question)).text();
    assert_eq!(
        sheet,
        server.project.run("find substance \"bp <= 70\" --select id,name@de --limit 2 --format csv")
    );
    let commonest = server.get("/api/entities/values?entity=package&property=unit")["values"][0].take();
    let having =
        server.project.json(&format!("find package \"unit = '{}'\"", commonest["value"].as_str().unwrap()));
    assert_eq!(commonest["count"], having["rows"].as_array().unwrap().len());
    let mistaken =
        server.send("POST", "/api/entities/find", Some(json!({ "entity": "product", "filter": "bp <" })));
    assert_eq!(mistaken.refusal(), "422 invalid-filter");
}

#[test]
fn words_find_a_product_by_whatever_prints_with_it() {
    let project = small_project();
    project.write(
        "data/items.csv",
        "id,kind,parent,name,grade\nS,section,,Solvents,\nacetone,substance,S,Acetone,\n\
         A,product,acetone,,grade.s\nB,product,acetone,,HPLC\nC,product,S,Cork,\n",
    );
    project.write("data/phrases.csv", "key,language,text\ngrade.s,en,for synthesis\n");
    project.write("data/packages.csv", "sku,item\nA,A\nX-1L,B\n");
    let server = Server::start(project);
    for (text, expected) in [
        ("acetone", json!([["A"], ["B"]])),
        ("for synthesis", json!([["A"]])),
        ("acetone hplc", json!([["B"]])),
        ("x-1l", json!([["B"]])),
        ("solvents", json!([])),
    ] {
        let question = json!({ "entity": "product", "text": text, "select": ["id"] });
        assert_eq!(server.post("/api/entities/find", question)["rows"], expected, "{text}");
    }
}

#[test]
fn a_wrapper_that_would_lose_rows_or_not_work_is_refused() {
    let (shop, server) = (Shop::open(), Server::start(small_project()));
    let save = |page: &Value, name: &str, url: &str| {
        let choice = json!({ "page": page, "candidate": 0, "name": name, "url": url, "replace": true });
        let reply = server.send("POST", "/api/wrappers", Some(choice));
        reply.refusal().trim().to_owned()
    };
    let fetched = server.post("/api/wrappers/fetch", json!({ "url": shop.url }))["page"].take();
    assert_eq!(save(&fetched, "shop", &shop.url.replace("search", "other")), "422 page-not-fetched");
    assert_eq!(save(&fetched, "Order", &shop.url), "422 invalid-wrapper");
    assert_eq!(save(&fetched, "approved", &shop.url), "422 wrapper-exists");
    assert_eq!(server.get("/api/wrappers")["wrappers"], json!([]));

    let upload = |page: String| {
        server.send_bytes(&[], "POST", "/api/wrappers/upload", page.as_bytes()).done()["page"].take()
    };
    let (plain, with_previous) =
        (upload(Shop::page("nut")), upload(Shop::page("nut") + "<a rel=prev href=/>Back</a>"));
    for (page, ending, expected) in [
        (&plain, "?page=2", "422 not-first-page"),
        (&plain, "?q=nut&pageNumber=3", "422 not-first-page"),
        (&plain, "?offset=20", "422 not-first-page"),
        (&plain, "/page/2/", "422 not-first-page"),
        (&with_previous, "?p=2", "422 not-first-page"),
        (&with_previous, "?page=1", "422 not-first-page"),
        (&plain, "?page=1&page_size=50&offset=0", "200"),
        (&plain, "/page-1.html?p=4711", "200"),
    ] {
        assert_eq!(save(page, "shop", &shop.url.replace("?q=bolt", ending)), expected, "{ending}");
    }
}

/// Linux tells how many of a process's threads are running.
#[cfg(target_os = "linux")]
#[test]
fn a_query_and_a_report_stop_when_nobody_waits_for_them() {
    let server = Server::start(small_project());
    server.project.write("reports/slow.toml", format!("query = '{ENDLESS}'"));
    let host = server.url("").replace("http://", "");
    for (path, body) in [("query", json!({ "sql": ENDLESS })), ("reports/run", json!({ "name": "slow" }))] {
        let (mut stream, body) = (std::net::TcpStream::connect(&host).unwrap(), body.to_string());
        let head = format!("POST /api/{path} HTTP/1.1\r\nHost: {host}\r\nContent-Type: application/json\r\n");
        write!(stream, "{head}Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        let await_work = |is_wanted: bool| {
            let is_so = |_| {
                thread::sleep(std::time::Duration::from_millis(20));
                server.is_working() == is_wanted
            };
            eventually(|| {
                (0..5).all(is_so).then_some(()).ok_or(format!("{path}: working is not {is_wanted}"))
            });
        };
        await_work(true);
        drop(stream);
        await_work(false);
    }
}

#[test]
fn reports_and_queries_show_their_first_rows_and_download_whole() {
    let server = Server::start(project_with_sources());
    server.project.write("reports/broken.toml", "query = ");
    let listed = server.get("/api/reports");
    let parameters = json!([{ "name": "family", "default": null }, { "name": "least", "default": "1" }]);
    assert_eq!(
        (&listed["reports"][0]["parameters"], &listed["diagnostics"][0]["code"]),
        (&parameters, &json!("invalid-report"))
    );
    let request = json!({ "name": "parts", "parameters": { "family": "bolts", "least": "10" } });
    let first = server.post("/api/reports/run", request.clone())["main"]["rows"][0].take();
    assert_eq!(first["links"], json!([null, "https://shop.example/A"]));
    assert_eq!(
        (&first["dependents"][0]["total"], &first["dependents"][0]["rows"][0]["cells"]),
        (&json!(1), &json!(["L2", "50"]))
    );
    let page = server.send("POST", "/api/reports/export?format=html", Some(request));
    assert_eq!(
        page.text(),
        server.project.run("report parts --param family=bolts --param least=10 --format html")
    );
    assert!(page.header("content-disposition").starts_with("attachment"));
    assert_eq!(
        server.send("POST", "/api/reports/run", Some(json!({ "name": "../galley" }))).refusal(),
        "422 unknown-report"
    );

    let numbers = |limit| json!({ "sql": format!("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n {limit}") });
    for (limit, more) in [("", true), ("LIMIT 1000", false)] {
        let answer = server.post("/api/query", numbers(limit));
        assert_eq!((answer["rows"].as_array().unwrap().len(), &answer["more"]), (1000, &json!(more)));
    }
    assert_eq!(
        server
            .send("POST", "/api/query/export?format=csv", Some(numbers("LIMIT 1500")))
            .text()
            .lines()
            .count(),
        1501
    );
}

#[test]
fn only_an_admin_makes_the_server_ask_a_source_directly_or_not() {
    let (shop, server) = (Shop::open(), Server::start(small_project()));
    let page = server.post("/api/wrappers/fetch", json!({ "url": shop.url }))["page"].take();
    server.post("/api/wrappers", json!({ "page": page, "candidate": 0, "name": "shop" }));
    server.project.write(
        "feeds/facts.sql",
        "SELECT 'A' AS item, 'offers' AS type, count(*) AS value FROM shop.records",
    );
    server.project.write("reports/offers.toml", "query = \"SELECT * FROM shop.records\"");
    server.project.write(
        "model.toml",
        "format = 1\n[[entities.offer.sources]]\ntable = \"shop.records\"\nid = \"link\"\n",
    );
    let [editor, admin] = ["editor", "admin"].map(|role| server.project.add_user(role));
    let ask = |token: &str, path: &str, body: Value| {
        server.send_with(&[("authorization", token)], "POST", path, Some(body))
    };
    let build = |token: &str, feeds: bool| {
        ask(token, "/api/build", json!({ "pdf": false, "feeds": feeds })).done();
        eventually(|| {
            let build =
                server.send_with(&[("authorization", token)], "GET", "/api/build", None).done()["build"]
                    .take();
            if build["status"] == "running" { Err(build.to_string()) } else { Ok(build) }
        })
    };

    let before = shop.requests.load(Ordering::SeqCst);
    let refused = [
        ("/api/wrappers/fetch", json!({ "url": shop.url }), "403 not-allowed"),
        ("/api/wrappers", json!({ "page": page, "candidate": 0, "name": "other" }), "403 not-allowed"),
        ("/api/query", json!({ "sql": "SELECT * FROM shop.records" }), "403 not-allowed"),
        ("/api/query/export?format=csv", json!({ "sql": "SELECT * FROM shop.records" }), "403 not-allowed"),
        ("/api/reports/run", json!({ "name": "offers" }), "403 not-allowed"),
        ("/api/reports/export?format=xml", json!({ "name": "offers" }), "403 not-allowed"),
        ("/api/build", json!({ "feeds": true }), "403 not-allowed"),
        ("/api/entities/find", json!({ "entity": "offer" }), "422 outside-source"),
        ("/api/entities/export?format=csv", json!({ "entity": "offer" }), "422 outside-source"),
    ];
    for (path, body, refusal) in refused {
        assert_eq!(ask(&editor, path, body).refusal(), refusal, "{path}");
    }
    let values = server.send_with(
        &[("authorization", &editor)],
        "GET",
        "/api/entities/values?entity=offer&property=id",
        None,
    );
    assert_eq!(values.refusal(), "422 outside-source");
    assert_eq!(ask(&editor, "/api/entities/find", json!({ "text": "steel" })).done()["total"], 0);
    assert_eq!(build(&editor, false)["diagnostics"][0]["code"], "feed-not-loaded");
    assert_eq!(shop.requests.load(Ordering::SeqCst), before);

    assert_eq!(ask(&admin, "/api/entities/find", json!({ "entity": "offer" })).done()["total"], 6);
    assert!(shop.requests.load(Ordering::SeqCst) > before);
    assert_eq!(build(&admin, true)["status"], "succeeded");
    assert_eq!(build(&editor, false)["status"], "succeeded");
}

#[test]
#[ignore = "needs Chromium"]
fn a_question_is_put_together_from_the_data_and_kept_in_the_address() {
    let server = Server::start(Project::example("handbook"));
    let browser = Browser::open(&server, "/explore");
    browser.choose("#entity", "substance");
    browser.choose(".condition [aria-label=Property]", "hazard");
    browser.wait("document.querySelector('datalist option[value=\"hazard.flammable\"]')");
    browser.fill(".condition input", "hazard.flammable");
    browser.click(".add-condition");
    browser.choose(".condition:last-child [aria-label=Property]", "bp");
    browser.choose(".condition:last-child [aria-label=Test]", "is below");
    browser.expect_refusal(422);
    browser.fill(".condition:last-child input", "70,5");
    browser.see("#problems .error", "70,5");
    for refused in ["ten", "<10"] {
        browser.fill(".condition:last-child input", refused);
        browser.see("#problems .error pre", refused);
    }
    browser.fill(".condition:last-child input", "−10");
    browser.wait("document.getElementById('command').textContent.includes('bp < -10')");
    browser.gone("#problems .error");
    browser.fill(".condition:last-child input", "70");
    browser.choose("#column", "bp");
    browser.click("#add-column");
    let expected = server.project.json("find substance \"hazard = 'hazard.flammable' and bp < 70\"")["rows"]
        .as_array()
        .unwrap()
        .len();
    assert!(expected > 1);
    browser.see("#result th", "bp");
    assert_eq!(browser.count("#result td a[href^='/content/item']"), expected);
    browser.screenshot("explore-find");

    let result = browser.text("#result");
    browser.go(browser.run("return location.pathname + location.search").as_str().unwrap());
    assert_eq!(browser.text("#result"), result);
    browser.click("#download-csv");
    let sheet = eventually(|| {
        std::fs::read_to_string(browser.folder.path().join("substance.csv")).map_err(|it| it.to_string())
    });
    assert_eq!(sheet.lines().count(), expected + 1);

    browser.click("#result td a");
    browser.see("#save", "");
    browser.back();
    assert_eq!(browser.text("#result"), result);
    for (link, code) in [
        ("where=colur%09is%09red", "unknown-property"),
        ("where=grade%09resembles%09pure", "invalid-filter"),
        ("entity=gadget", "unknown-entity"),
    ] {
        browser.go(&format!("/explore?{link}"));
        browser.see("#problems .error", code);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_report_is_read_in_linked_panes_and_nested() {
    let server = Server::start(project_with_sources());
    let browser = Browser::open(&server, "/explore/reports");
    browser.fill("[name=family]", &format!("bolts{}", key::ENTER));
    browser.see("[data-query=parts] a[href='https://shop.example/A']", "<b>Hex bolt");
    assert_eq!(browser.text("[data-query=lots] tbody"), "L1\t5\nL2\t50");
    browser.click("[data-query=parts] td");
    browser.press(&[key::DOWN]);
    assert_eq!(browser.text("[data-query=lots] tbody"), "L3\t70");
    browser.screenshot("explore-panes");
    browser.click("#nested");
    assert_eq!(browser.count(".below tbody tr"), 3);
    browser.screenshot("explore-nested");
    browser.check_phone("explore-nested");

    browser.click_text(".context a", "SQL");
    browser.click("[data-source=erp] summary");
    browser.click_text("[data-source=erp] button", "lots");
    browser.click("#run");
    browser.see("#result-title", "3 rows");
    browser.screenshot("explore-tables");
    browser.check_phone("explore-tables");
    browser.hold_answers();
    browser.click("#run");
    browser.click("#stop");
    browser.see("#result-title", "Stopped");

    browser.click_text(".context a", "Reports");
    browser.see(".below", "L3");
    browser.reload();
    assert_eq!(browser.text("[name=family]"), "bolts");
    assert_eq!(browser.count(".below tbody tr"), 3);

    // The answer for one report must not appear under another.
    server.project.write("reports/slow.toml", format!("query = '{ENDLESS}'"));
    browser.go("/explore/reports?report=slow");
    browser.hold_answers();
    browser.click("#run");
    browser.see("#stop", "");
    browser.choose("#report", "parts");
    browser.release_answers();
    browser.see("#result", "Fill in the form");
    browser.gone("#stop");
}

#[test]
#[ignore = "needs Chromium"]
fn a_wrapper_is_made_from_a_page_and_then_queried() {
    let (shop, server) = (Shop::open(), Server::start(small_project()));
    let browser = Browser::open(&server, "/explore/wrappers");
    server.project.write("saved.html", Shop::page("washer"));
    browser.upload("#file", &server.project.path("saved.html"));
    browser.see("#result td", "<b>Steel washer M3");
    assert_eq!(shop.requests.load(Ordering::SeqCst), 0);

    browser.fill("#url", &format!("{}{}", shop.url, key::ENTER));
    browser.see("#result td", "<b>Steel bolt M3");
    assert_eq!(browser.count("#result :is(a, img, b)"), 0);
    browser.click("#outputs [data-of=image] [type=checkbox]");
    browser.fill("#outputs [data-of=price] input:not([type])", "cost");
    browser.click("#inputs [data-of=q] [type=checkbox]");
    browser.fill("#inputs [data-of=q] input:not([type])", "word");
    browser.fill("#name", &format!("shop{}", key::ENTER));
    browser.see("#wrappers", "search?q={word}");
    browser.expect_refusal(422);
    browser.click("#save");
    browser.see("#problems .remedy", "tick “Replace a wrapper of that name”");
    browser.click("#replace");
    browser.double_click("#save");
    browser.see("#saved", "wrappers/shop.toml");
    browser.screenshot("explore-wrapper");
    browser.check_phone("explore-wrapper");

    browser.click("#saved a");
    browser.see("#sql", "shop.records");
    browser.fill("#sql", "SELECT * FROM shop.records WHERE word = 'nut'");
    browser.press(&[key::CONTROL, key::ENTER]);
    browser.see("#result td", "<b>Steel nut M8");
    let columns = browser.text("#result thead");
    assert!(columns.contains("cost") && !columns.contains("image"), "{columns}");
    browser.screenshot("explore-sql");

    browser.click_text(".context a", "Wrappers");
    assert_eq!(browser.text("#url"), shop.url);
    browser.double_click("#wrappers button");
    browser.set_offline(true);
    browser.click_text("dialog button", "Remove");
    browser.see(".toast.failure", "does not answer");
    browser.set_offline(false);
    browser.click("#wrappers button");
    browser.click_text("dialog button", "Remove");
    browser.see("#wrappers", "none yet");
    assert!(!server.project.path("wrappers/shop.toml").exists());
}
