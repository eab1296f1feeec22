//! A build that fails, is killed or meets another leaves whole output.

use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::support::Project;

const BUILD: &str = "build --no-pdf --date 2027-01-15";

#[test]
fn a_killed_build_leaves_the_old_output_or_the_new() {
    let project = Project::example("handbook");
    let started = Instant::now();
    project.run(BUILD);
    let (old, duration) = (project.outputs(), started.elapsed());
    project.replace("transforms.toml", "<b>", "<b>!");
    let fresh = project.fresh_copy();
    fresh.run(BUILD);
    let new = fresh.outputs();
    assert!(old != new);

    for eighths in 1..8 {
        let mut build = project.command(BUILD).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        sleep(duration * eighths / 8);
        build.kill().and_then(|()| build.wait()).unwrap();
        assert!([&old, &new].contains(&&project.outputs()), "killed after {eighths} eighths");
    }
    project.run(BUILD);
    project.assert_outputs(&new);
    assert!(!project.path("out/.staging").exists());
}

#[test]
fn a_failed_build_changes_nothing_in_out() {
    let project = Project::example("handbook");
    project.run(BUILD);
    let (outputs, report) = (project.outputs(), project.read("out/report.json"));
    // Only the last edition fails, after the others have been written.
    project.replace("transforms.toml", "<b>", "<b>!");
    project.replace("galley.toml", "currency = \"JPY\"", "currency = \"JPY\"\npattern = \"{symbol}\"");
    assert_eq!(project.command(BUILD).output().unwrap().status.code(), Some(1));
    project.assert_outputs(&outputs);
    assert_eq!(project.read("out/report.json"), report);
}

#[test]
fn builds_that_start_together_take_turns() {
    let (project, alone) = (Project::example("starter"), Project::example("starter"));
    alone.run(BUILD);
    let start = |delay| {
        sleep(Duration::from_millis(delay));
        project.command(&format!("{BUILD} --force")).stdout(Stdio::null()).spawn().unwrap()
    };
    for mut build in [0, 0, 5, 20].map(start) {
        assert!(build.wait().unwrap().success());
    }
    project.assert_outputs(&alone.outputs());
}

#[test]
#[cfg(unix)]
fn out_may_be_a_link_but_not_the_folders_in_it() {
    let (project, elsewhere) = (Project::example("starter"), Project::empty());
    std::os::unix::fs::symlink(elsewhere.path(""), project.path("out")).unwrap();
    project.run(BUILD);
    assert!(project.path("out").is_symlink() && elsewhere.path("catalog/master/tabs.xml").exists());

    std::fs::rename(elsewhere.path("catalog"), elsewhere.path("moved")).unwrap();
    std::os::unix::fs::symlink("moved", elsewhere.path("catalog")).unwrap();
    let refusal = String::from_utf8(project.command(BUILD).output().unwrap().stderr).unwrap();
    assert!(refusal.contains("cannot replace a link to a folder\n  --> out/catalog\n"), "{refusal}");
}

#[test]
#[ignore = "needs a PostgreSQL server in GALLEY_TEST_POSTGRES"]
fn a_feed_that_is_cut_off_fails_by_name_and_changes_nothing() {
    let (erp, project) = (galley_store::testing::TestDatabase::postgres().unwrap(), Project::empty());
    let view = |name: &str| {
        format!("CREATE OR REPLACE VIEW articles AS SELECT n, {name} AS name FROM generate_series(1, 3000) n")
    };
    project.write("galley.toml", format!("format = 1\nsources.erp.url = '{}'", erp.url().unwrap()));
    project.write("feeds/items.sql", "SELECT n AS id, name FROM erp.articles");
    erp.run(&view("'Old'::text")).unwrap();
    project.run(BUILD);
    let outputs = project.outputs();

    erp.run(&view("CASE WHEN n < 2900 THEN 'New' ELSE pg_terminate_backend(pg_backend_pid())::text END"))
        .unwrap();
    let failed = project.command(BUILD).output().unwrap();
    let said = String::from_utf8(failed.stderr).unwrap();
    assert!(
        failed.status.code() == Some(1) && said.contains("source-failed") && said.contains("`erp`"),
        "{said}"
    );
    project.run(&format!("{BUILD} --offline --force"));
    project.assert_outputs(&outputs);
}
