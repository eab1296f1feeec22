//! `galley build --queue` and `galley worker`, on a real PostgreSQL.

#![cfg(unix)]

use std::process::Command;

use galley_editing::edits::{self, Save, Version};
use galley_store::testing::TestDatabase;

use crate::databases::Postgres;
use crate::edits::editor::{fact, set};
use crate::services::{Running, wait_for};
use crate::support::{Project, succeed};

const BUILD: &str = "build --date 2027-01-15";

/// Two bases in two languages. The widest price is in one language alone, and the other's pages must leave room for it.
fn catalog(database: Option<&str>) -> Project {
    let mut project = Project::empty();
    project.database = database.map(str::to_owned);
    let editions = "editions.usa = { base = 'west', currency = 'USD' }\n\
                    editions.canada = { base = 'west', currency = 'CAD' }\n\
                    editions.quebec = { base = 'west', currency = 'EUR', language = 'fr' }\n\
                    editions.france = { base = 'east', currency = 'EUR', language = 'fr' }";
    let publication = "[publications.p]\nbases = { west = {}, east = {} }\nindexes.names.type = 'name'";
    project.write("galley.toml", format!("format = 1\n{publication}\n{editions}\n"));
    project.write("data/items.csv", "id,name@en,name@fr\na,Alpha,Premier\nb,Beta,Second\n");
    project.write("data/packages.csv", "sku,item,size\na1,a,1\na2,a,2\nb1,b,1\n");
    let prices = "a1,USD,1\na2,USD,2\nb1,USD,3\na1,CAD,44\na1,EUR,5\na2,EUR,6000000\nb1,EUR,7\n";
    project.write("data/prices.csv", format!("sku,currency,amount\n{prices}"));
    project
        .write("data/suppressions.csv", "publication,xpath\np,\"package[@sku='a2'][../name='Premier']\"\n");
    project
}

/// Another machine's copy of the project, with the same output folder.
fn machine(project: &Project) -> Project {
    let mut copy = project.fresh_copy();
    copy.database.clone_from(&project.database);
    std::fs::create_dir_all(project.path("out")).unwrap();
    std::os::unix::fs::symlink(project.path("out"), copy.path("out")).unwrap();
    std::fs::remove_dir_all(copy.path("data")).unwrap();
    copy
}

/// A worker that will stop in the middle of its first job, reading a file that never ends.
fn stuck_worker(machine: &Project) -> Running {
    succeed(Command::new("mkfifo").arg(machine.path("transforms.toml")));
    Running::start(machine, "worker --jobs 1")
}

/// Renames the item `a` with an edit, as a person does in the workbench.
fn rename_by_hand(project: &Project) {
    let opened = galley_project::Project::open(&project.path(""), project.database.clone()).unwrap();
    let store = opened.store().unwrap();
    let (from, operations) =
        (Version::of(&store.read().unwrap()).unwrap(), vec![set(fact("a", "name@en"), "value", "Edited")]);
    edits::save(&store, &opened.settings, &Save { who: "editor".to_owned(), from, operations }).unwrap();
}

fn await_attempt(project: &Project) {
    let has_attempt = |job: &String| project.path(&job.replace("order.json", "1")).is_dir();
    wait_for("an attempt", || project.names("out/.queue").into_iter().find(has_attempt));
}

#[test]
#[ignore = "needs a PostgreSQL server in GALLEY_TEST_POSTGRES"]
fn two_workers_of_which_one_is_killed_give_the_bytes_of_a_local_build() {
    let (database, local) = (TestDatabase::postgres().unwrap(), catalog(None));
    local.run(BUILD);
    assert!(local.read("out/p/west/tabs.xml").contains("000"));
    let project = catalog(database.url());
    let (first, second) = (machine(&project), machine(&project));
    let doomed = stuck_worker(&first);
    let mut build = Running::start(&project, &format!("{BUILD} --queue"));
    await_attempt(&project);

    // No job has read the data yet.
    project.replace("data/items.csv", "Beta,Second", "Later,Tard");
    project.run("load");
    rename_by_hand(&project);
    let mut survivor = Running::start(&second, "worker");
    survivor.await_line("done in", 2);
    assert!(project.outputs().is_empty() && !build.has_ended());
    drop(doomed);
    build.succeed();
    project.assert_outputs(&local.outputs());
    assert_eq!(survivor.log().matches("done in").count(), 3, "{}", survivor.log());
    project.run("approve 1");

    // The next run has the new data, and what the workers made counts as the build's own.
    local.replace("data/items.csv", "Beta,Second", "Later,Tard");
    rename_by_hand(&local);
    local.run(BUILD);
    project.run(&format!("{BUILD} --queue"));
    project.assert_outputs(&local.outputs());
    assert!(project.read("out/p/west/catalog.en.xml").contains("Edited"));

    // New prices leave the catalogs as they are, and only the base that has them is typeset again.
    for project in [&local, &project] {
        project.replace("data/prices.csv", "a1,CAD,44", "a1,CAD,45");
    }
    local.run(BUILD);
    project.run(&format!("{BUILD} --queue"));
    project.assert_outputs(&local.outputs());
    survivor.stop();
    assert_eq!(survivor.log().matches("run 3, typeset p west en: done").count(), 1, "{}", survivor.log());
    assert!(survivor.log().ends_with("Stopped after 8 jobs.\n"), "{}", survivor.log());
    assert_eq!(project.run(&format!("{BUILD} --queue")).matches("(unchanged)").count(), 3);
    assert!(!project.path("out/.queue").exists());
}

#[test]
#[ignore = "needs a PostgreSQL server in GALLEY_TEST_POSTGRES"]
fn two_workers_of_which_one_is_killed_give_the_customers_files_of_a_local_build() {
    let (database, all) = (TestDatabase::postgres().unwrap(), format!("{BUILD} --customers"));
    let [local, project] = [None, database.url()].map(|url| {
        let project = catalog(url);
        project.write("data/discounts.csv", "list,percent,min_quantity\nlow,10,\nhigh,30,\nhigh,40,10\n");
        let customers = "c1,usa,low\nc2,usa,high\nc3,usa,low\nc4,quebec,high\nc5,france,low\n";
        project.write("data/customers.csv", format!("customer,edition,price_lists\n{customers}"));
        project.write("data/assortments.csv", "customer,item\nc3,b\n");
        project
    });
    local.run(&all);
    // With the editions up to date, each job is a batch of customers.
    project.run(BUILD);
    let (first, second) = (machine(&project), machine(&project));
    let doomed = stuck_worker(&first);
    let mut build = Running::start(&project, &format!("{all} --queue"));
    await_attempt(&project);
    let mut survivor = Running::start(&second, "worker");
    survivor.await_line("done in", 2);
    assert!(project.names("out/p/west/customers").is_empty() && !build.has_ended());
    drop(doomed);
    build.succeed();
    project.assert_outputs(&local.outputs());
    assert_eq!(project.names("out/p/west/customers").len(), 8);

    // What the workers made counts as the build's own.
    for project in [&local, &project] {
        project.replace("data/discounts.csv", "high,30", "high,35");
    }
    local.run(&all);
    assert!(project.run(&format!("{all} --queue")).contains("3 customers (unchanged)"));
    project.assert_outputs(&local.outputs());
    assert!(project.run("diff --customer c2").contains("price a1"));
    survivor.stop();
    assert_eq!(
        survivor.log().lines().filter(|it| it.contains("customers of p") && it.contains("done in")).count(),
        4
    );
}

#[test]
#[ignore = "needs a PostgreSQL server in GALLEY_TEST_POSTGRES"]
fn a_worker_with_other_files_or_a_fault_in_a_job_publishes_nothing() {
    let database = TestDatabase::postgres().unwrap();
    let project = catalog(database.url());
    let other = machine(&project);
    let _worker = Running::start(&other, "worker");
    let fails_with = |expected: &str| {
        let mut build = Running::start(&project, &format!("{BUILD} --queue --edition france"));
        assert!(build.end().code() == Some(1) && build.log().contains(expected), "{}", build.log());
        assert!(project.outputs().is_empty());
    };
    // The folder has to outlast a first build that fails.
    project.write("out/.keep", "");
    other.write("styles/page.toml", "");
    fails_with("another copy of this file than the build\n  --> styles/page.toml");
    other.replace("galley.toml", "format = 1", "format = 1\nfacts.name.fallback = false");
    fails_with("a worker has another galley.toml");
    project.write("galley.toml", other.read("galley.toml"));
    project.replace("data/items.csv", ",Second", ",");
    fails_with("item b");
    std::fs::remove_file(other.path("out")).unwrap();
    fails_with("the worker does not see the build's output folder");
}

#[test]
#[ignore = "starts a PostgreSQL server of its own"]
fn workers_outlast_a_killed_build_and_a_restart_of_the_server() {
    const BUILD: &str = "build --date 2027-01-15 --no-pdf --queue --force";
    let server = Postgres::start();
    let project = catalog(Some(&server.url()));
    let await_jobs = |run: &str| {
        let sql = format!(
            "SELECT count(*) FROM galley_queue_public._private_jobs WHERE payload->>'label' LIKE '{run},%'"
        );
        wait_for("jobs", || {
            (server.psql().args(["-c", &sql]).output().unwrap().stdout == b"3\n").then_some(())
        });
    };
    let killed = Running::start(&project, BUILD);
    await_jobs("run 1");
    drop(killed);
    let mut cut_off = Running::start(&project, BUILD);
    await_jobs("run 2");
    server.halt();
    assert_eq!(cut_off.end().code(), Some(1));
    server.resume();

    let mut worker = Running::start(&project, "worker");
    worker.await_line("dropped, since its build has ended", 6);
    project.run(BUILD);
    let outputs = project.outputs();
    server.halt();
    worker.await_line("lost the queue", 1);
    server.resume();
    project.run(BUILD);
    project.assert_outputs(&outputs);
    worker.stop();
    let runs = project.json("runs")["runs"].clone();
    assert_eq!(
        [3, 2, 1, 0].map(|at| runs[at]["status"].clone()),
        ["killed", "failed", "succeeded", "succeeded"]
    );
}
