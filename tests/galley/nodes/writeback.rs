//! What a write-back writes, and what it refuses to.

use serde_json::json;

use super::{Node, assert_says, project, refusal, source};
use crate::databases::{Mariadb, Postgres};
use crate::support::{Project, parse};
use crate::wrap::ask;

fn sources(erp: &Postgres, shop: &Mariadb) -> String {
    let (erp, shop) = (erp.url(), Mariadb::url_at(shop.port));
    format!(
        "[sources]\nerp = {{ url = '{erp}', writable = true, timeout = 4 }}\nshop = {{ url = '{shop}', writable = true }}\n"
    )
}

fn approve_starter() -> Project {
    let project = Project::example("starter");
    assert_eq!(ask(&project, "SELECT * FROM approved.pages"), "unknown-run");
    project.run("build");
    project.run("approve 1");
    project
}

#[test]
fn the_approved_pages_are_those_of_the_page_lookup() {
    let project = approve_starter();
    let edition = &project.json("runs 1")["run"]["editions"][0];
    let [name, file, prices] =
        ["name", "page_lookup", "prices"].map(|key| edition[key].as_str().unwrap().to_owned());
    let attributes = |file: &str, names: &[&str]| {
        let text = project.read(&format!("runs/1/{file}"));
        let document = parse(&text);
        let row = |it: roxmltree::Node| {
            Some(names.iter().map(|name| it.attribute(*name)).collect::<Option<Vec<_>>>()?.join("|"))
        };
        let mut rows = Vec::from_iter(document.descendants().filter_map(row));
        rows.sort();
        assert!(rows.len() > 5);
        rows.join(" ")
    };
    let of_edition = |column: &str, table: &str| {
        ask(&project, &format!("SELECT {column} FROM approved.{table} WHERE edition = '{name}' ORDER BY 1"))
    };
    assert_eq!(of_edition("item || '|' || page", "pages"), attributes(&file, &["item", "number"]));
    assert_eq!(of_edition("sku", "skus"), attributes(&prices, &["sku"]));
    assert_eq!(ask(&project, "SELECT DISTINCT sum(main) FROM approved.pages GROUP BY edition, item"), "1");
    assert_eq!(
        ask(
            &project,
            "SELECT count(*) FROM approved.skus LEFT JOIN approved.pages USING (edition, item, page) WHERE main IS NULL"
        ),
        "0"
    );
    project.replace(&format!("runs/1/{file}"), "number=\"", "number=\"9");
    assert_eq!(ask(&project, "SELECT * FROM approved.pages"), "run-altered");
}

#[test]
#[ignore = "starts PostgreSQL and MariaDB servers"]
fn rows_arrive_exactly_or_nothing_is_changed() {
    let (erp, shop) = (Postgres::start(), Mariadb::start());
    page_numbers_go_back_directly_and_through_a_directory(&erp, &shop);
    super::tables::as_companies_have_them(&erp, &shop, &project(&sources(&erp, &shop), &[]));
    let table = |bytes: &str| {
        format!(
            "CREATE TABLE t (sku varchar(9), n int, price decimal(30, 2), since date, note varchar(20), is_net boolean, weight float8, photo {bytes});
             INSERT INTO t (sku, n) VALUES ('0017', 1), ('17', 1), ('twice', 1), ('twice', 2)"
        )
    };
    erp.sql(&table("bytea"));
    shop.sql(&table("blob"));
    let hub = project(&sources(&erp, &shop), &[]);
    // The first target is always sound, so that there is something to undo.
    let define = |table: &str, more: &str, sql: &str| {
        let sound = "[[targets]]\ntable = 'erp.items'\nkey = 'sku'\nquery = 'SELECT sku, page + 1 AS page FROM erp.items'";
        hub.write(
            "writeback/w.toml",
            format!("{sound}\n[[targets]]\ntable = '{table}'\n{more}\nquery = '''{sql} '''"),
        );
    };
    let state = || {
        [
            erp.sql("SELECT sum(page) FROM items"),
            erp.sql("TABLE t"),
            shop.sql("SELECT sku, n, price, note FROM t"),
        ]
    };
    for name in ["erp.t", "shop.t"] {
        let row = "'12345678901234567890.10' AS price, '2027-01-31' AS since, 'Größe 試 \\''; --' AS note, 1 AS is_net, 0.1 AS weight, x'47ff' AS photo";
        define(
            name,
            "key = ['sku', 'n']\nmissing = 'insert'",
            &format!("SELECT column1 AS sku, 1 AS n, {row} FROM (VALUES ('0017'), ('new'))"),
        );
        let tally = |it: serde_json::Value| {
            ["updated", "inserted", "unchanged"].map(|key| it["targets"][1][key].as_u64().unwrap())
        };
        assert_eq!([tally(hub.json("writeback w")), tally(hub.json("writeback w"))], [[1, 1, 0], [0, 0, 2]]);
        let written = "|1|12345678901234567890.10|2027-01-31|Größe 試 \\'; --|1|0.1|47FF";
        assert_eq!(
            ask(&hub, &format!("SELECT * FROM {name} WHERE note NOTNULL ORDER BY 1")),
            format!("0017{written} new{written}")
        );

        let before = state();
        for (sql, words) in [
            ("SELECT '17' AS sku, '1.005' AS price", "would have `1.01` in `price`, not `1.005`"),
            ("SELECT '17' AS sku, '0017' AS n", "has `0017` for `n`, which takes whole numbers"),
            ("SELECT '17' AS sku, '1,50' AS price", "which takes numbers"),
            ("SELECT '17' AS sku, 'far too long for this column' AS note", "too long"),
            ("SELECT '17' AS sku, 1 AS prize", "write `AS \"price\"`"),
            ("SELECT '18' AS sku, 1 AS n", "sku `18` is not in the table"),
            ("SELECT 'twice' AS sku, 1 AS price", "is in the table twice"),
            ("SELECT NULL AS sku, 1 AS n", "has NULL in its key"),
            ("SELECT '17' AS sku, column1 AS n FROM (VALUES (1), (2))", "comes twice from the query"),
            (
                "SELECT 'NEW' AS sku, 5 AS n",
                if name == "erp.t" { "is not in the table" } else { "spelled differently" },
            ),
        ] {
            define(name, "key = 'sku'", sql);
            assert_says(&refusal(&hub, &["writeback", "w"]), &[words, "no target was changed"]);
            assert_says(&refusal(&hub, &["writeback", "w", "--dry-run"]), &[words]);
        }
        assert_eq!(state(), before);
    }
    shop.sql("CREATE TABLE latin (a varchar(9), b varchar(9), n int) CHARSET latin1; INSERT INTO latin VALUES ('é', 'x', 1), ('ü', 'x', 1)");
    define(
        "shop.latin",
        "key = ['a', 'b']\nmissing = 'skip'",
        "SELECT column1 AS a, 'x' AS b, 2 AS n FROM (VALUES ('é'), ('ü'), ('z'))",
    );
    assert_says(&hub.run("writeback w"), &["shop.latin: 2 rows updated, 1 skipped"]);
    assert_eq!(shop.sql("SELECT sum(n) FROM latin"), "4");
    for name in ["erp.t", "shop.t"] {
        define(
            name,
            "key = 'sku'",
            "SELECT column1 AS sku, column2 AS weight FROM (VALUES ('17', 0.1 + 0.2), ('new', 1e300))",
        );
        hub.run("writeback w");
        assert_eq!(
            ask(&hub, &format!("SELECT count(*) FROM {name} WHERE weight IN (0.1 + 0.2, 1e300)")),
            "2"
        );
        define(name, "key = 'weight'", "SELECT 0.1 AS weight");
        assert_says(&refusal(&hub, &["writeback", "w"]), &["is floating point"]);
    }

    let before = state();
    define("erp.items", "key = 'sku'", "SELECT sku, page FROM erp.items");
    assert_says(&refusal(&hub, &["writeback", "w"]), &["would have", "the other targets"]);
    erp.sql(
        "CREATE TABLE pair (id int, n int); INSERT INTO pair VALUES (1, 0), (2, 0);
         CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN UPDATE pair SET n = 9 WHERE id = 2 AND n = 0; RETURN NULL; END';
         CREATE CONSTRAINT TRIGGER late AFTER UPDATE ON pair INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION spoil()",
    );
    define("erp.pair", "key = 'id'", "SELECT column1 AS id, column2 AS n FROM (VALUES (1, 5), (2, 0))");
    assert_says(&refusal(&hub, &["writeback", "w"]), &["id `2` would have `9` in `n`, not `0`"]);
    shop.sql("CREATE TABLE old (sku varchar(9), n int) ENGINE=MyISAM");
    define("shop.old", "key = 'sku'\nmissing = 'insert'", "SELECT 'a' AS sku");
    assert_says(&refusal(&hub, &["writeback", "w"]), &["not-writable", "InnoDB"]);
    erp.sql("BEGIN; SELECT FROM t FOR UPDATE; PREPARE TRANSACTION 'other'");
    define("erp.t", "key = 'sku'", "SELECT '17' AS sku, 5 AS n");
    assert_says(&refusal(&hub, &["writeback", "w"]), &["lock timeout", "no target was changed"]);
    assert_eq!(
        (state(), erp.sql("SELECT gid FROM pg_prepared_xacts"), shop.sql("SELECT * FROM old")),
        (before, "other".into(), String::new())
    );
}

fn page_numbers_go_back_directly_and_through_a_directory(erp: &Postgres, shop: &Mariadb) {
    let table = "CREATE TABLE items (sku varchar(40) PRIMARY KEY, page int)";
    erp.sql(table);
    shop.sql(&format!("{table}; CREATE TABLE secret (sku int); CREATE TABLE fixed (sku int)"));
    let published = format!(
        "node.sources = ['shop.items', 'shop.fixed']\n[sources.shop]\nurl = '{}'\nwritable = ['items', 'secret']",
        Mariadb::url_at(shop.port)
    );
    let (node, hub) = (Node::new(&published, &[]), approve_starter());
    let directory = Node::new(&format!("[[node.directory.web]]\nnodes = ['{}']", node.at("shop")), &[]);
    let own = format!(
        "sources.erp = {{ url = '{}', writable = ['items'] }}\nsources.shop.writable = true\n",
        erp.url()
    );
    hub.replace(
        "galley.toml",
        "format = 1\n",
        &format!("format = 1\n{own}{}", source("shop", &directory.at("web"), "writer")),
    );
    let query = "SELECT sku, min(page) AS page FROM approved.skus GROUP BY 1 ORDER BY 1";
    let target = |table| format!("[[targets]]\ntable = '{table}'\nkey = 'sku'\nmissing = 'insert'\n");
    hub.write(
        "writeback/pages.toml",
        format!("query = '{query}'\n{}{}", target("erp.items"), target("shop.items")),
    );
    let stored = || ["erp", "shop"].map(|name| ask(&hub, &format!("SELECT * FROM {name}.items ORDER BY 1")));

    assert_says(
        &hub.run("writeback pages --dry-run"),
        &["shop.items: 0 rows updated, ", ": new, page `", "nothing was changed"],
    );
    assert_eq!(stored(), ["", ""]);
    hub.run("writeback pages");
    assert_eq!(stored(), [&*ask(&hub, query); 2]);

    for (table, words) in
        [("shop.secret", "only the tables that it publishes"), ("shop.fixed", "is not marked writable")]
    {
        hub.write("writeback/w.toml", format!("query = 'SELECT 1 AS sku'\n{}", target(table)));
        assert_says(&refusal(&hub, &["writeback", "w"]), &[&node.url, words]);
    }
    hub.replace("galley.toml", "'writer'", "'reader'");
    assert_says(&refusal(&hub, &["writeback", "pages"]), &["not-allowed"]);
    assert!(!hub.path("runs/writeback.json").exists());

    // A request to prepare that was overtaken by its rollback must not leave rows locked.
    let transaction = format!("galley-{:032}", 1);
    let settle = |id: &str| {
        node.api("writer", "sources/shop/settle", Some(json!({ "transaction": id, "decision": "rollback" })))
    };
    assert_eq!((&settle(&transaction).1["found"], settle("other' --").0), (&json!(false), 400));
    let change =
        json!({ "table": "items", "columns": ["sku"], "key": ["sku"], "missing": "insert", "rows": [["x"]] });
    let late = node.api(
        "writer",
        "sources/shop/prepare",
        Some(json!({ "transaction": transaction, "changes": [change] })),
    );
    assert_eq!((late.0, shop.sql("XA RECOVER")), (422, String::new()));
}
