//! The examples build without a warning, and to the same bytes however they are built.

use galley_store::testing::TestDatabase;

use crate::support::Project;

const BUILD: &str = "build --strict --date 2027-01-15";

#[test]
fn a_bare_init_builds_a_proof() {
    let project = Project::empty();
    project.run("init .");
    project.run(BUILD);
    assert!(project.outputs()["out/catalog/master/proof.eur.pdf"].starts_with(b"%PDF-"));
}

#[test]
fn the_handbook_is_the_same_with_one_job_and_two() {
    let [one, two] = [1, 2].map(|jobs| {
        let project = Project::example("handbook");
        project.run(&format!("{BUILD} --no-pdf --jobs {jobs}"));
        project
    });
    one.assert_outputs(&two.outputs());
    assert_eq!(
        one.outputs().keys().filter(|file| file.contains("/prices.") && file.ends_with(".xml")).count(),
        6
    );
}

#[test]
fn the_order_of_the_rows_does_not_matter() {
    let (project, reversed) = (Project::example("handbook"), Project::example("handbook"));
    for file in ["items.substances", "items.products", "prices", "phrases", "restrictions"] {
        let (file, text) = (format!("data/{file}.csv"), reversed.read(&format!("data/{file}.csv")));
        let (header, rows) = text.split_once('\n').unwrap();
        reversed.write(&file, [header].into_iter().chain(rows.lines().rev()).collect::<Vec<_>>().join("\n"));
    }
    for project in [&project, &reversed] {
        project.run(&format!("{BUILD} --no-pdf"));
    }
    project.assert_outputs(&reversed.outputs());
}

#[test]
fn the_report_is_what_json_prints() {
    let project = Project::example("handbook");
    let printed = project.json("build --no-pdf --edition germany");
    assert_eq!(printed, serde_json::from_str::<serde_json::Value>(&project.read("out/report.json")).unwrap());
    let publication = &printed["publications"][0];
    let catalog = project.read("out/handbook/europe/catalog.de.xml");
    assert_eq!(publication["catalogs"][0]["counts"]["tables"], catalog.matches("<table").count());
    assert_eq!(publication["catalogs"][0]["counts"]["cross_references"], catalog.matches("<XRef").count());
    for file in publication["editions"][0]["files"].as_array().unwrap() {
        assert!(project.path(file.as_str().unwrap()).is_file());
    }
}

#[test]
fn check_changes_nothing() {
    let project = Project::example("starter");
    let inputs = project.names("");
    project.run("check");
    assert_eq!(project.names(""), inputs);

    project.run("load");
    project.replace("data/items.csv", "Assam", "Nilgiri");
    project.run("check");
    assert_eq!(project.json("load")["changed"], true);
}

#[test]
#[ignore = "needs a PostgreSQL server in GALLEY_TEST_POSTGRES, and a Japanese font"]
fn the_handbook_is_the_same_on_postgresql() {
    let (database, on_sqlite, mut on_postgres) =
        (TestDatabase::postgres().unwrap(), Project::example("handbook"), Project::example("handbook"));
    on_postgres.database = database.url().map(str::to_owned);
    on_sqlite.run(&format!("{BUILD} --jobs 1"));
    on_postgres.run(BUILD);
    assert!(!on_postgres.path("galley.db").exists());
    on_postgres.assert_outputs(&on_sqlite.outputs());
}
