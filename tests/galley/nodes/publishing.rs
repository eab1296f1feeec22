//! What is read through a node is what would be read beside it.

use std::env;
use std::process::Command;

use serde_json::{Value, json};

use super::{Node, assert_says, project, refusal, source};
use crate::databases::{Mariadb, Postgres};
use crate::support::{Project, succeed};
use crate::wrap::site::{Site, page};
use crate::wrap::{ask, list, outcome, wrapped};

const PARTS: &str =
    "sku,name,price\n0017,Größe 試,12345678901234567890.10\n17,\"Nut,\n\"\"M6\"\" <&>\",2.50\n18,,0.000075\n";

pub fn warehouse() -> Node {
    let settings = "sources.erp.path = 'erp'\nsources.hr.path = 'erp/wages.csv'\nnode.sources = ['erp.parts']\nnode.reports = ['stock']";
    let report = "parameters.least.default = 0\nquery = 'SELECT sku, price FROM erp.parts WHERE price > :least ORDER BY 1'
        links.sku = 'https://shop.example/{sku}'\ndependents.cost.query = 'SELECT count(*) AS people FROM hr.wages'";
    let files = [
        ("erp/parts.csv", PARTS),
        ("erp/wages.csv", "job,wage\npacker,9\n"),
        ("reports/stock.toml", report),
        ("reports/wages.toml", "query = 'SELECT * FROM hr.wages'"),
    ];
    Node::new(settings, &files)
}

/// A node with the wrapper `shop`, which finds one record for each word of its input.
pub fn shop() -> (Node, Site) {
    let site = Site::new(|path| {
        path.strip_prefix("/?q=")
            .map(|words| page(list(&words.replace('+', " ").replace("%20", " "))))
            .unwrap_or_default()
    });
    let project = wrapped(&format!("{}/?q={{words}}", site.url), "inputs.words.example = 'Beaker'");
    project.write("galley.toml", "format = 1\nnode.wrappers = ['shop']\n");
    (Node::of(project, ""), site)
}

fn assert_alike(local: &Project, remote: &Project, sql: &str) {
    for format in ["csv", "json", "xml", "table"] {
        let [expected, actual] =
            [local, remote].map(|it| succeed(it.command(&format!("query --format {format}")).arg(sql)));
        assert!(expected.lines().count() > 1 && actual == expected, "{sql}\n{expected}\n{actual}");
    }
}

#[test]
#[ignore = "starts PostgreSQL and MariaDB servers"]
fn a_query_over_three_nodes_gives_the_rows_that_it_gives_locally() {
    let (erp, pim) = (Postgres::start(), Mariadb::start());
    erp.sql(
        "CREATE TABLE prices (sku text PRIMARY KEY, amount numeric, since date, is_net bool, photo bytea, weight float8);
         INSERT INTO prices SELECT n, n / 8.0, '2027-01-01'::date + n, n % 2 = 0, NULL, 1.0 / n FROM generate_series(1, 9000) n;
         INSERT INTO prices VALUES ('0017', 12345678901234567890.10, NULL, true, '\\x47ff', 1e300); ANALYZE",
    );
    pim.sql("CREATE TABLE texts (sku VARCHAR(9), title TEXT); INSERT INTO texts VALUES ('0017', 'Größe 試'), ('17', ''), ('19', NULL)");
    let sources = [
        format!("sources.erp.url = '{}'", erp.url()),
        format!("sources.pim.url = '{}'", Mariadb::url_at(pim.port)),
        "sources.list.path = 'parts.csv'".to_owned(),
    ];
    let (names, files) = (["erp", "pim", "list"], [("parts.csv", PARTS)]);
    let nodes =
        [0, 1, 2].map(|at| Node::new(&format!("{}\nnode.sources = ['{}']", sources[at], names[at]), &files));
    let local = project(&sources.join("\n"), &files);
    let remote =
        project(&[0, 1, 2].map(|at| source(names[at], &nodes[at].at(names[at]), "reader")).concat(), &[]);
    let join = "SELECT p.*, l.name, l.price, t.title FROM list.parts l JOIN erp.prices p USING (sku) LEFT JOIN pim.texts t USING (sku) ORDER BY 1";
    for sql in [
        join,
        "SELECT * FROM erp.prices ORDER BY sku",
        "SELECT count(*) AS n FROM erp.prices WHERE amount > 99.5 AND since < '2040-01-01'",
    ] {
        assert_alike(&local, &remote, sql);
    }
    let plan = outcome(&remote, &["query", "--explain", join]);
    let prices = plan["plan"].as_array().unwrap().iter().find(|step| step["table"] == "erp.prices").unwrap();
    assert_eq!((&prices["rows"], &prices["keys"]["count"]), (&json!(3), &json!(3)));

    // A hub's two feeds see one state, and nothing is left open once it has gone.
    let settings = galley_model::Settings::parse(&remote.read("galley.toml")).unwrap();
    let folder = remote.path("");
    let mut hub = galley_federation::session(&folder, &settings);
    for _ in 0..2 {
        let query = galley_query::Query { file: "query", sql: "SELECT sku FROM erp.prices" };
        assert_eq!(hub.ask(&query, &mut Default::default()).unwrap().steps()[0].rows, 9001);
        erp.sql("DELETE FROM prices");
    }
    drop(hub);
    let sessions = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'galley'";
    crate::services::wait_for("the snapshot to end", || (erp.sql(sessions) == "0").then_some(()));
}

#[test]
fn files_and_wrappers_are_read_through_a_node_and_joined_at_one() {
    let ((shop, site), warehouse) = (shop(), warehouse());
    let hub = project(
        &(source("erp", &warehouse.at("erp"), "admin") + &source("shop", &shop.at("shop"), "reader")),
        &[],
    );
    let sql = "SELECT * FROM erp.parts WHERE price > 0.00001";
    assert_alike(&warehouse.project, &hub, sql);
    let search = "SELECT p.sku, s.name, s.price FROM erp.parts p JOIN shop.records s ON s.words = p.sku WHERE p.price < 3 ORDER BY 1";
    assert_eq!(ask(&hub, search), "17|17|1.50 18|18|1.50");
    assert_eq!(site.paths(), ["/?q=17", "/?q=18"]);
    assert_eq!(ask(&hub, "SELECT * FROM shop.records"), "missing-input");
    assert_says(&hub.run("sources"), &["parts: 3 rows", "price (decimal)", "records: 1 row", ": healthy, "]);

    let expected = succeed(warehouse.project.command("query").arg(sql));
    assert_eq!(succeed(hub.command("query --via erp").arg(sql)), expected);
    let thin = Project::empty();
    let mut via = thin.command(&format!("query --via {}", warehouse.url));
    assert_eq!(succeed(via.arg(sql).env("GALLEY_NODE_TOKEN", "admin")), expected);
    let mistake = &outcome(&hub, &["query", "--via", "erp", "SELECT prize FROM erp.parts"])["diagnostics"][0];
    assert_eq!((&mistake["place"]["column"], &mistake["remedy"]), (&json!(8), &json!("write `\"price\"`")));
    let late = "WITH n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT 30000) SELECT abs(-9223372036854775807 - (i = 30000)) FROM n";
    assert_says(&refusal(&hub, &["query", "--via", "erp", late]), &["query-failed", "integer overflow"]);
}

#[test]
fn other_programs_get_exact_rows_as_json_or_xml() {
    let node = warehouse();
    let request = json!({ "table": "PARTS", "columns": ["price", "sku"], "where": { "any": [
        { "compare": { "column": "price", "operator": ">", "value": 100 } }, { "null": "name" }] } });
    let (status, answer) = node.api("reader", "sources/erp/rows", Some(request.clone()));
    assert_eq!((status, &answer["count"]), (200, &json!(2)));
    assert_eq!(answer["rows"], json!([["12345678901234567890.10", "0017"], ["0.000075", "18"]]));
    let headers = [
        ("authorization", "Bearer reader"),
        ("content-type", "application/json"),
        ("accept", "application/xml"),
    ];
    let (_, xml) = node.send("api/sources/erp/rows", &headers, Some(request.to_string()));
    assert_says(&xml, &["<row><price>0.000075</price><sku>18</sku></row>\n</rows>"]);
    let (_, report) = node.api("reader", "reports/stock", Some(json!({ "parameters": { "least": "3" } })));
    assert_eq!(report, node.project.json("report stock --param least=3")["rows"]);
    assert_says(&node.process.log(), &[" 127.0.0.1 hub POST /api/reports/stock "]);
}

#[test]
#[ignore = "needs GALLEY_TEST_PYTHON, a Python that has openapi-spec-validator"]
fn an_outside_validator_accepts_the_description_and_real_compressed_answers_by_it() {
    const CHECK: &str = "
import json, sys, jsonschema, openapi_spec_validator, requests
web = requests.Session()
web.trust_env, web.headers['Authorization'] = False, 'Bearer admin'
description = web.get(sys.argv[1] + '/api/openapi.json').json()
openapi_spec_validator.validate(description)
def check(value, described):
    jsonschema.validate(value, {**described['content']['application/json']['schema'], 'components': description['components']})
for path, name, body in json.loads(sys.argv[2]):
    operation = description['paths'][path]['get' if body is None else 'post']
    answer = web.request('GET' if body is None else 'POST', sys.argv[1] + path.replace('{name}', name), json=body)
    check(answer.json(), operation['responses']['200' if answer.ok else 'default'])
    if body: check(body, operation['requestBody'])
    print(answer.status_code, answer.headers.get('Content-Encoding'))
";
    let (node, table) = (warehouse(), json!({ "table": "parts" }));
    let calls = json!([
        ["/api/catalog", "", Value::Null],
        ["/api/sources/{name}", "erp", Value::Null],
        ["/api/sources/{name}/columns", "erp", table],
        ["/api/sources/{name}/count", "erp", table],
        ["/api/sources/{name}/rows", "erp", { "table": "parts", "where": { "in": { "column": "sku", "values": ["17", 18] } } }],
        ["/api/reports/{name}", "stock", {}],
        ["/api/query", "", { "sql": "SELECT 1.5, x'00', NULL" }],
        ["/api/sources/{name}/rows", "hr", table],
    ]);
    let mut python = Command::new(env::var("GALLEY_TEST_PYTHON").unwrap());
    assert_eq!(
        succeed(python.args(["-c", CHECK, &node.url, &calls.to_string()])),
        "200 gzip\n".repeat(7) + "404 None\n"
    );
}

#[test]
#[ignore = "needs openssl"]
fn a_node_with_tls_is_trusted_only_by_its_authority() {
    let site = project("sources.erp.path = 'parts.csv'\nnode.sources = ['erp']", &[("parts.csv", PARTS)]);
    let new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
    for arguments in [
        "-subj /CN=company -keyout company.key -out company.pem",
        "-subj /CN=other -keyout other.key -out other.pem",
        "-subj /CN=node -keyout node.key -out node.pem -CA company.pem -CAkey company.key \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ] {
        succeed(
            Command::new("openssl")
                .args(new.split(' '))
                .args(arguments.split_whitespace())
                .current_dir(site.path("")),
        );
    }
    let node = Node::of(site, "--certificate node.pem --key node.key");
    let hub = |url: &str, authority: &str| {
        let authority = format!("sources.erp.authority = '{}'", node.project.path(authority).display());
        project(&(source("erp", url, "reader") + &authority), &[])
    };
    let query = ["query", "SELECT count(*) FROM erp.parts"];
    assert_eq!(ask(&hub(&node.at("erp"), "company.pem"), query[1]), "3");
    assert_says(
        &refusal(&hub(&node.at("erp"), "other.pem"), &query),
        &["source-unreachable", "certificate", "`authority`"],
    );
    assert_says(&refusal(&project(&source("erp", &node.at("erp"), "reader"), &[]), &query), &["certificate"]);
    assert_says(&refusal(&hub(&node.at("erp"), "node.key"), &query), &["invalid-certificate"]);
    assert_says(
        &refusal(&hub(&node.at("erp").replace("https", "http"), "company.pem"), &query),
        &["`http` or `https`"],
    );
}

#[test]
fn the_store_is_published_without_its_customers_unless_they_are_named() {
    let files = [
        ("data/items.csv", "id\na\n"),
        ("data/prices.csv", "sku,currency,amount,list\na,EUR,10,\na,EUR,7,bolt\n"),
        ("data/discounts.csv", "list,percent\ntrade,10\nacme,20\n"),
        ("data/customers.csv", "customer,edition,price_lists\nacme,e,\"acme, bolt\"\n"),
    ];
    let node =
        Node::new("publications.p.editions.e.price_lists = ['trade']\nnode.sources = ['galley']", &files);
    node.project.run("load");
    let hub = project(&source("shop", &node.at("galley"), "reader"), &[]);
    let amounts =
        || hub.run("query --format csv \"SELECT amount FROM shop.prices ORDER BY 1\"").replace('\r', "");
    assert_eq!(amounts(), "amount\n9\n10\n");
    assert_says(&refusal(&hub, &["query", "SELECT * FROM shop.customers"]), &["unknown-table"]);

    node.project.replace("galley.toml", "['galley']", "['galley', 'galley.discounts']");
    assert_eq!(amounts(), "amount\n7\n8\n9\n10\n");
    assert_says(&refusal(&hub, &["query", "SELECT * FROM shop.customers"]), &["unknown-table"]);
}
