use galley_store::testing::TestDatabase;
use rust_xlsxwriter::{Format, Workbook};

use crate::support::{Mariadb, Project, ask, rows};

const PRICES: &str = "CREATE TABLE prices (sku varchar(9) PRIMARY KEY, amount numeric, since date, is_net boolean, photo bytea);
    INSERT INTO prices SELECT n::text, n, NULL, false, NULL FROM generate_series(1, 5000) n;
    INSERT INTO prices VALUES ('0017', 12345678901234567890.10, '2027-01-31', true, '\\x47ff'); ANALYZE prices";

fn postgres(script: &str, more_settings: &str) -> (Project, TestDatabase) {
    let database = TestDatabase::postgres().unwrap();
    database.run(script).unwrap();
    (Project::new(&format!("sources.erp.url = '{}'\n{more_settings}", database.url().unwrap())), database)
}

#[test]
#[ignore = "needs servers in GALLEY_TEST_POSTGRES and GALLEY_TEST_MARIADB"]
fn one_query_joins_postgres_mariadb_sqlite_and_a_workbook() {
    let pim = Mariadb::new(
        "CREATE TABLE texts (sku VARCHAR(9) CHARACTER SET latin1, name TEXT, weight DECIMAL(8, 3), bin INT(5) ZEROFILL);
         INSERT INTO texts VALUES ('0017', 'Größe 試', 1.5, 42), ('17', 'other', 2, 1), ('18', 'third', 3, 2)",
    );
    let (project, _erp) =
        postgres(PRICES, &format!("sources.pim.url = '{}'\nsources.old.url = 'sqlite:old.db'", pim.url()));
    project.sqlite(
        "old.db",
        "CREATE TABLE stock (sku TEXT, count INT); INSERT INTO stock VALUES ('0017', 4), ('17', 5)",
    );
    let mut book = Workbook::new();
    let sheet =
        book.add_worksheet().set_name("Notes").unwrap().write_row(0, 0, ["SKU", "Pack Size"]).unwrap();
    sheet
        .write_number_with_format(1, 0, 17, &Format::new().set_num_format("0000"))
        .unwrap()
        .write(1, 1, 0.000075)
        .unwrap();
    book.save(project.path("book.xlsx")).unwrap();

    let sql = r#"SELECT p.*, t.name, t.weight, t.bin, s.count, n."Pack Size" FROM erp.prices p
        JOIN files.notes n ON n.sku = p.sku JOIN pim.texts t ON t.sku = p.sku LEFT JOIN old.stock s ON s.sku = t.sku"#;
    let mut answer = ask(&mut project.session(), sql).unwrap();
    assert_eq!(
        rows(&mut answer),
        ["0017|12345678901234567890.10|2027-01-31|1|47FF|Größe 試|1.500|00042|4|0.000075"]
    );
    assert_eq!(Vec::from_iter(answer.steps().iter().map(|step| step.rows)), [1, 1, 1, 1]);
    assert_eq!(project.rows("SELECT count(*) FROM pim.texts WHERE sku IN ('試', '17')"), ["1"]);
}

#[test]
#[ignore = "needs servers in GALLEY_TEST_POSTGRES and GALLEY_TEST_MARIADB"]
fn all_queries_of_a_session_see_one_state() {
    let script = "CREATE TABLE a (n INT); CREATE TABLE b (n INT)";
    let pim = Mariadb::new(script);
    let (project, erp) = postgres(script, &format!("sources.pim.url = '{}'", pim.url()));
    let (mut session, count) =
        (project.session(), "SELECT count(*) FROM (SELECT n FROM erp.b UNION ALL SELECT n FROM pim.b)");
    ask(&mut session, "SELECT * FROM erp.a, pim.a").unwrap();
    erp.run("INSERT INTO b VALUES (1)").unwrap();
    pim.run("INSERT INTO b VALUES (1)");
    assert_eq!(rows(&mut ask(&mut session, count).unwrap()), ["0"]);
    assert_eq!(project.rows(count), ["2"]);
}

#[test]
#[ignore = "needs a PostgreSQL server in GALLEY_TEST_POSTGRES"]
fn a_source_that_is_slow_cut_off_or_would_be_written_fails_by_name() {
    let script = "CREATE VIEW sound AS SELECT 1 n;
        CREATE SEQUENCE s; CREATE VIEW writes AS SELECT nextval('s') n;
        CREATE VIEW slow AS SELECT pg_sleep(30)::text n;
        CREATE VIEW cut AS SELECT CASE WHEN n < 9000 THEN false ELSE pg_terminate_backend(pg_backend_pid()) END n
            FROM generate_series(1, 20000) n";
    let (project, _erp) = postgres(script, "sources.erp.timeout = 3");
    let mut session = project.session();
    assert!(ask(&mut session, "SELECT n FROM erp.writes").is_err());
    assert_eq!(rows(&mut ask(&mut session, "SELECT n FROM erp.sound").unwrap()), ["1"]);
    for (table, cause) in [("writes", "read-only"), ("slow", "no answer for 3 s"), ("cut", "")] {
        let problem = project.problem(&format!("SELECT n FROM erp.{table}"));
        assert_eq!(problem.code, "source-failed");
        assert!(problem.message.contains("`erp`") && problem.message.contains(cause), "{problem}");
    }
}

#[test]
#[ignore = "needs a PostgreSQL server in GALLEY_TEST_POSTGRES"]
fn a_dependent_query_asks_its_source_once_and_only_for_its_parents_rows() {
    // Each statement has its own timestamp, and the view fails on a row that no parent has.
    let script = "CREATE TABLE parts AS SELECT n AS id FROM generate_series(0, 500) n;
        CREATE VIEW lots AS SELECT id AS part, 1 / id AS share, statement_timestamp() AS asked FROM parts";
    let (project, _erp) = postgres(script, "");
    std::fs::create_dir(project.path("reports")).unwrap();
    project.write(
        "reports/r.toml",
        "query = 'SELECT id FROM erp.parts WHERE id > 0'
         dependents.lots.query = 'SELECT share, asked FROM erp.lots WHERE part = :id'",
    );
    let report = project.session().report(&project.path(""), "r", &[], &mut Default::default()).unwrap();
    let parts = serde_json::to_value(report).unwrap();
    let times = Vec::from_iter(
        parts.as_array().unwrap().iter().map(|part| part["lots"][0]["asked"].as_str().unwrap()),
    );
    assert_eq!(times, [times[0]; 500]);
}

#[test]
#[ignore = "needs a PostgreSQL server in GALLEY_TEST_POSTGRES"]
fn a_domain_over_a_domain_has_the_type_beneath_both() {
    let script =
        "CREATE DOMAIN amount AS numeric(9, 2); CREATE DOMAIN price AS amount; CREATE DOMAIN net AS price;
        CREATE TABLE prices (p net); INSERT INTO prices VALUES (9.5), (100)";
    let (project, _erp) = postgres(script, "");
    assert_eq!(project.rows("SELECT p FROM erp.prices WHERE p > 20"), ["100.00"]);
}

#[test]
#[ignore = "needs a MariaDB server in GALLEY_TEST_MARIADB"]
fn each_kind_of_shape_arrives_as_its_bytes() {
    let shapes = [
        "POINT(1 1)",
        "LINESTRING(0 0, 1 1)",
        "POLYGON((0 0, 1 1, 1 0, 0 0))",
        "MULTIPOINT(1 1)",
        "MULTILINESTRING((0 0, 1 1))",
        "MULTIPOLYGON(((0 0, 1 1, 1 0, 0 0)))",
        "GEOMETRYCOLLECTION(POINT(1 1))",
    ];
    for shape in shapes {
        let kind = shape.split('(').next().unwrap();
        let pim = Mariadb::new(&format!(
            "CREATE TABLE t (shape {kind}, bytes TEXT); INSERT INTO t VALUES (ST_GeomFromText('{shape}'), HEX(shape))"
        ));
        let rows = Project::new(&format!("sources.pim.url = '{}'", pim.url())).rows("SELECT * FROM pim.t");
        assert!(
            rows[0].split_once('|').is_some_and(|(shape, bytes)| shape == bytes && !shape.is_empty()),
            "{rows:?}"
        );
    }
}

#[test]
#[cfg(feature = "odbc")]
#[ignore = "needs Debian's ODBC drivers, and a PostgreSQL server in GALLEY_TEST_POSTGRES"]
fn odbc_reads_exact_values_and_takes_keys() {
    let (folder, erp) = postgres(PRICES, "");
    folder.sqlite(
        "old.db",
        "CREATE TABLE stock (sku VARCHAR(9), note TEXT); INSERT INTO stock VALUES ('0017', 'Größe 試');
         CREATE TABLE Maße (Höhe INT); INSERT INTO Maße VALUES (7)",
    );
    let [_, user, host, port, .., name] =
        Vec::from_iter(erp.url().unwrap().split(['/', ':', '@', '=']).filter(|it| !it.is_empty()))[..]
    else {
        panic!("GALLEY_TEST_POSTGRES is not postgres://USER@HOST:PORT/NAME");
    };
    let project = Project::new(&format!(
        "sources.old.url = 'odbc:Driver=SQLite3;Database={}'
         sources.erp.url = 'odbc:Driver=PostgreSQL Unicode;Server={host};Port={port};UID={user};Database={name};BoolsAsChar=0'",
        folder.path("old.db").display()
    ));
    let mut answer =
        ask(&mut project.session(), "SELECT p.*, s.note FROM erp.prices p JOIN old.stock s ON s.sku = p.sku")
            .unwrap();
    assert_eq!(rows(&mut answer), ["0017|12345678901234567890.10|2027-01-31|1|47FF|Größe 試"]);
    assert_eq!(Vec::from_iter(answer.steps().iter().map(|step| step.rows)), [1, 1]);
    assert_eq!(project.rows("SELECT Höhe FROM old.Maße"), ["7"]);
}
