//! What a node does not do, and how it says so.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::json;

use super::publishing::warehouse;
use super::{Node, assert_says, project, refusal, source};
use crate::services::wait_for;
use crate::wrap::ask;
use crate::wrap::site::{Site, page, reply};

const COUNT: [&str; 2] = ["query", "SELECT count(*) FROM erp.parts"];

/// Sends only the head of a request, and `body` after it.
fn begin(node: &Node, path: &str, token: &str, length: usize, body: &str) -> BufReader<TcpStream> {
    let mut wire = TcpStream::connect(("127.0.0.1", node.port())).unwrap();
    let head = format!(
        "POST /api/{path} HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\nAuthorization: Bearer {token}"
    );
    write!(wire, "{head}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
    BufReader::new(wire)
}

#[test]
fn a_token_has_to_be_known_and_to_have_the_role() {
    let node = warehouse();
    let hub = |token| project(&source("erp", &node.at("erp"), token), &[]);
    let said = refusal(&hub("galley_guess"), &COUNT);
    assert_says(&said, &["not-signed-in", &node.url, "the token is not one of this node's"]);
    assert!(!(said + &node.process.log()).contains("galley_guess"));
    assert_says(
        &refusal(&hub("writer"), &["query", "--via", "erp", "SELECT 1"]),
        &["not-allowed", "needs the role admin"],
    );

    let (_, description) = node.api("reader", "openapi.json", None);
    for (path, methods) in description["paths"].as_object().unwrap() {
        let (method, operation) = methods.as_object().unwrap().iter().next().unwrap();
        let (path, body) =
            (path["/api/".len()..].replace("{name}", "none"), (method == "post").then(|| json!({})));
        assert_eq!(node.api("", &path, body.clone()).0, 401, "{path}");
        let is_for_readers = !["query", "target", "prepare", "settle"].iter().any(|it| path.ends_with(it));
        assert_eq!(operation["x-role"] == "reader", is_for_readers, "{path}");
        assert_eq!(node.api("reader", &path, body).0 != 403, is_for_readers, "{path}");
    }
    let from_page = [("authorization", "Bearer admin"), ("origin", "https://site.example")];
    assert_eq!(node.send("api/catalog", &from_page, None).0, 403);

    // A new token works at once, and a removed one no longer.
    let printed = node.project.run("node token night");
    let token = printed.lines().find(|line| line.starts_with("galley_")).unwrap();
    let settings = node.project.read("galley.toml");
    node.project.write("galley.toml", settings.clone() + &printed[printed.find("[node.").unwrap()..]);
    assert_eq!(ask(&hub(token), COUNT[1]), "3");
    node.project.write("galley.toml", settings.clone() + "[broken");
    assert_says(&refusal(&hub(token), &COUNT), &["galley.toml cannot be read"]);
    node.project.write("galley.toml", settings);
    assert_eq!(ask(&hub(token), COUNT[1]), "not-signed-in");
}

#[test]
fn what_is_not_published_is_as_if_it_were_not_there() {
    let node = warehouse();
    let hub =
        project(&(source("erp", &node.at("erp"), "admin") + &source("hr", &node.at("hr"), "admin")), &[]);
    assert_says(
        &refusal(&hub, &["query", "SELECT * FROM erp.wages"]),
        &["unknown-table", "it has `parts`", "only the tables that it publishes"],
    );
    assert_says(
        &refusal(&hub, &["query", "SELECT * FROM hr.wages"]),
        &["unknown-source", "publishes no source `hr`"],
    );
    for (sql, code) in [
        ("SELECT * FROM erp.wages", "unknown-table"),
        ("SELECT * FROM hr.wages", "unknown-source"),
        ("SELECT * FROM approved.pages", "unknown-source"),
        ("ATTACH 'galley.db' AS store", "invalid-query"),
        ("VACUUM INTO 'copy.db'", "invalid-query"),
    ] {
        assert_says(&refusal(&hub, &["query", "--via", "erp", sql]), &[code]);
    }
    let answer = |table: &str| node.api("admin", "sources/erp/rows", Some(json!({ "table": table })));
    let (hidden, absent) = (answer("wages"), answer("xyzzy"));
    assert_eq!((hidden.0, hidden.1.to_string().replace("wages", "xyzzy")), (404, absent.1.to_string()));
    assert_eq!(["wages.csv", "../erp/wages", "parts; SELECT 1"].map(|table| answer(table).0), [404; 3]);
    assert_eq!(node.api("admin", "reports/wages", Some(json!({}))).0, 404);
    for listing in ["catalog", "sources/erp"] {
        let listed = node.api("admin", listing, None).1.to_string();
        assert!(
            listed.contains("erp") && !listed.contains("wages") && !listed.contains("\"hr\""),
            "{listed}"
        );
    }
    let rows = |request| node.api("reader", "sources/erp/rows", Some(request));
    assert_eq!(rows(json!({ "table": "parts", "columns": ["sku FROM erp.wages --"] })).0, 400);
    assert_eq!(rows(json!({ "table": "parts", "where": "1 = 1" })).0, 400);
    assert_eq!(rows(json!({ "table": "parts", "where": { "compare": { "column": "sku", "operator": "= sku OR 1 =", "value": 1 } } })).0, 400);
    assert_eq!(
        rows(json!({ "table": "parts", "where": { "in": { "column": "sku", "values": ["') OR 1 --"] } } })).1
            ["count"],
        0
    );
}

#[test]
fn an_oversized_request_is_refused_before_its_body_is_sent() {
    let node = warehouse();
    for (token, status, code) in [("reader", "413", "request-too-large"), ("guess", "401", "not-signed-in")] {
        let mut answer = String::new();
        begin(&node, "sources/erp/rows", token, 1 << 40, "").read_to_string(&mut answer).unwrap();
        assert_says(&answer, &[&format!("HTTP/1.1 {status}"), code]);
    }
    let many = json!({ "table": "parts", "where": { "any": vec![json!({ "null": "sku" }); 5001] } });
    assert_eq!(node.api("reader", "sources/erp/rows", Some(many)).0, 413);

    let hub = project(
        &source("erp", &node.at("erp"), "admin"),
        &[("long.sql", &format!("SELECT '{}'", "x".repeat(9 << 20)))],
    );
    let output = hub
        .command("query --via erp -")
        .stdin(std::fs::File::open(hub.path("long.sql")).unwrap())
        .output()
        .unwrap();
    assert_says(&String::from_utf8_lossy(&output.stderr), &["request-too-large", "8192 KiB"]);
}

#[test]
fn callers_cannot_hold_a_node_for_good() {
    let node = warehouse();
    let snapshot = |token| {
        let mut answer = begin(&node, "sources/erp/snapshot", token, 0, "");
        let line = answer.by_ref().lines().map(Result::unwrap).find(|line| line.starts_with('{')).unwrap();
        (serde_json::from_str::<serde_json::Value>(&line).unwrap(), answer)
    };
    let held = Vec::from_iter((0..64).map(|_| snapshot("reader")));
    assert_eq!(snapshot("reader").0["diagnostics"][0]["code"], "node-busy");
    let request = json!({ "table": "parts", "snapshot": held[0].0["snapshot"] });
    let count = |token| node.api(token, "sources/erp/count", Some(request.clone())).0;
    assert_eq!([count("reader"), count("admin")], [200, 410]);
    drop(held);
    wait_for("the snapshot to end", || (count("reader") == 410).then_some(()));

    let endless =
        json!({ "sql": "WITH n(i) AS (VALUES (1) UNION ALL SELECT i FROM n) SELECT count(*) FROM n" })
            .to_string();
    let caller = begin(&node, "query", "admin", endless.len(), &endless);
    std::thread::sleep(std::time::Duration::from_millis(300));
    drop(caller);
    wait_for("the query to be given up", || {
        node.process.log().contains("[query-failed] interrupted").then_some(())
    });
}

#[test]
fn an_answer_that_is_not_whole_is_never_taken_for_one() {
    let start = "{\"columns\":[{\"name\":\"a\",\"decimal\":false}],\"rows\":[\n [1]\n";
    let json = |rest: &str| reply(200, "Content-Type: application/json\r\n", start.to_owned() + rest);
    for (answer, words) in [
        (json(""), "cut short"),
        (json(",[2"), "cut short"),
        (json(",[2,3]\n"), "a row has 2 of 1 values"),
        (json("],\"count\":2,\"warnings\":[]}\n"), "1 of its 2 rows"),
        (page("<h1>Welcome</h1>"), "not as a node does"),
        (reply(302, "Location: /elsewhere\r\n", ""), "status 302"),
    ] {
        let site = Site::new(move |_| answer.clone());
        let hub = project(&source("erp", &format!("{}/erp", site.url), "admin"), &[]);
        assert_says(&refusal(&hub, &["query", "--via", "erp", "SELECT 1"]), &[words]);
    }
}
