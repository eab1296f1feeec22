//! Write-backs to tables with stamps, foreign keys, row security and rarer types.

use super::{assert_says, project, refusal};
use crate::databases::{Mariadb, Postgres};
use crate::support::Project;
use crate::wrap::ask;

/// They share the servers of another test, since those take seconds to start.
pub fn as_companies_have_them(erp: &Postgres, shop: &Mariadb, hub: &Project) {
    stamps_and_views_are_in_the_time_of_the_database(erp, shop, hub);
    rows_go_in_order_and_one_that_is_refused_is_named(erp, shop, hub);
    a_row_that_may_not_be_updated_is_not_skipped(erp);
    mariadb_numbers_keep_their_digits(shop, hub);
    a_name_is_not_guessed(shop, hub);
}

fn define(hub: &Project, table: &str, missing: &str, sql: &str) {
    let target = format!("[[targets]]\ntable = '{table}'\nkey = 'id'\nmissing = '{missing}'");
    hub.write("writeback/w.toml", format!("query = '''{sql} '''\n{target}"));
}

fn stamps_and_views_are_in_the_time_of_the_database(erp: &Postgres, shop: &Mariadb, hub: &Project) {
    erp.sql(
        "ALTER DATABASE postgres SET timezone = 'America/Lima'; ALTER ROLE galley SET timezone = 'Asia/Tokyo';
         CREATE TABLE stamped (id int, since timestamptz, changed timestamp DEFAULT now());
         CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN new.changed = now(); RETURN new; END';
         CREATE TRIGGER stamp BEFORE UPDATE ON stamped FOR EACH ROW EXECUTE FUNCTION stamp();
         INSERT INTO stamped VALUES (1, NULL, NULL)",
    );
    shop.sql(
        "SET GLOBAL time_zone = '+09:00';
         CREATE TABLE stamped (id int, since timestamp(1) NULL, changed datetime DEFAULT now() ON UPDATE now());
         INSERT INTO stamped VALUES (1, NULL, NULL)",
    );
    for (table, since) in
        [("erp.stamped", "2027-01-31 20:00:00.5+00"), ("shop.stamped", "2027-01-31 20:00:00.5")]
    {
        define(
            hub,
            table,
            "insert",
            &format!("SELECT column1 AS id, '{since}' AS since FROM (VALUES (1), (2))"),
        );
        hub.run("writeback w");
        let hours = "round((julianday(changed) - julianday()) * 24) = 9";
        assert_eq!(ask(hub, &format!("SELECT since, {hours} FROM {table}")), format!("{since}|1 {since}|1"));
    }
    assert_eq!(shop.sql("SELECT DISTINCT since FROM stamped"), "2027-02-01 05:00:00.5");

    erp.sql("CREATE VIEW clock AS SELECT localtimestamp AS local, 'infinity'::timestamptz AS never, NULL::timestamptz AS unset");
    shop.sql(
        "UPDATE stamped SET since = IF(id = 1, 0, NULL);
         CREATE VIEW clock AS SELECT now() AS local, a.since AS never, b.since AS unset FROM stamped a JOIN stamped b ON a.id < b.id",
    );
    let clock = |name| {
        ask(
            hub,
            &format!(
                "SELECT round((julianday(local) - julianday()) * 24) = 9, never, unset FROM {name}.clock"
            ),
        )
    };
    assert_eq!(["erp", "shop"].map(clock), ["1|infinity|null", "1|0000-00-00 00:00:00.0|null"]);
}

fn rows_go_in_order_and_one_that_is_refused_is_named(erp: &Postgres, shop: &Mariadb, hub: &Project) {
    let tree = "CREATE TABLE tree (id int PRIMARY KEY, parent int, name varchar(4), FOREIGN KEY (parent) REFERENCES tree (id));
        INSERT INTO tree (id) VALUES (1)";
    erp.sql(tree);
    shop.sql(tree);
    let numbers = "WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 600)";
    for table in ["erp.tree", "shop.tree"] {
        define(
            hub,
            table,
            "insert",
            "SELECT column1 AS id, column2 AS parent FROM (VALUES (2, NULL), (1, 2))",
        );
        assert_says(&hub.run("writeback w"), &["1 row updated, 1 inserted"]);
        define(
            hub,
            table,
            "insert",
            &format!("{numbers} SELECT id, iif(id = 534, 'too long', 'a') AS name FROM n"),
        );
        let said = refusal(hub, &["writeback", "w"]);
        assert_says(&said, &[&format!("`{table}`, id `534`: "), "too long"]);
        assert!(!said.contains("at row"), "{said}");
        assert_eq!(
            ask(hub, &format!("SELECT id, parent FROM {table} WHERE name ISNULL ORDER BY 1")),
            "1|2 2|null"
        );
    }
}

fn a_row_that_may_not_be_updated_is_not_skipped(erp: &Postgres) {
    erp.sql(
        "CREATE ROLE clerk LOGIN; CREATE TABLE guarded (id int, page int); INSERT INTO guarded VALUES (1, 0), (2, 0);
         ALTER TABLE guarded ENABLE ROW LEVEL SECURITY; GRANT SELECT, UPDATE ON guarded TO clerk;
         CREATE POLICY reading ON guarded FOR SELECT USING (true);
         CREATE POLICY writing ON guarded FOR UPDATE USING (id = 1)",
    );
    let url = erp.url().replace("galley@", "clerk@");
    let hub = project(&format!("sources.erp = {{ url = '{url}', writable = true }}"), &[]);
    define(&hub, "erp.guarded", "skip", "SELECT column1 AS id, 7 AS page FROM (VALUES (1), (2))");
    assert_says(&refusal(&hub, &["writeback", "w"]), &["id `2` is in the table, but may not be updated"]);
    define(&hub, "erp.guarded", "skip", "SELECT column1 AS id, 7 AS page FROM (VALUES (1), (3))");
    assert_says(&hub.run("writeback w"), &["1 row updated, 1 skipped"]);
}

fn mariadb_numbers_keep_their_digits(shop: &Mariadb, hub: &Project) {
    shop.sql(
        "CREATE TABLE numbers (id int, weight float, flags bit(64));
         INSERT INTO numbers VALUES (1, NULL, NULL), (2, 12345.67, ~0), (3, 1.1, 1)",
    );
    define(hub, "shop.numbers", "error", "SELECT 1 AS id, weight, flags FROM shop.numbers WHERE id = 2");
    hub.run("writeback w");
    assert_eq!(shop.sql("SELECT count(DISTINCT weight, flags) FROM numbers"), "2");
    assert_eq!(
        ask(hub, "SELECT DISTINCT weight, flags FROM shop.numbers ORDER BY 1"),
        "1.1|1 12345.67|18446744073709551615"
    );
    define(hub, "shop.numbers", "error", "SELECT 2 AS id, 12345.7 AS weight");
    assert_says(&hub.run("writeback w"), &["1 row updated"]);
}

fn a_name_is_not_guessed(shop: &Mariadb, hub: &Project) {
    shop.sql("CREATE TABLE Twin (id int); CREATE TABLE twin (id int)");
    for table in ["shop.TWIN", "shop.shop.twin"] {
        define(hub, table, "insert", "SELECT 1 AS id");
        assert_says(&refusal(hub, &["writeback", "w"]), &["has no table", "did you mean"]);
    }
    define(hub, "shop.twin", "insert", "SELECT 1 AS id WHERE false");
    assert_says(&hub.run("writeback w"), &["shop.twin: its query gave no rows"]);
}
