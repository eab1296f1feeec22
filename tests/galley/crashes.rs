//! After a kill, a full disk or a restart of the server, the store and the output are whole, and the next build
//! needs no clean-up.

#![cfg(unix)]

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{fs, thread};

use crate::databases::{Postgres, is_root};
use crate::services::{Running, wait_for};
use crate::support::{Project, succeed};

const BUILD: &str = "build --no-pdf --date 2027-01-15";
const PRODUCTS: usize = 150;

type Outputs = BTreeMap<String, Vec<u8>>;

/// Every name and every price tells which version it belongs to.
fn write_version(project: &Project, version: usize) {
    let editions = "editions = { usa.currency = 'USD', france = { currency = 'USD', language = 'fr' } }";
    project.write("galley.toml", format!("format = 1\n[publications.p]\n{editions}\n"));
    let rows = |row: &dyn Fn(usize) -> String| (0..PRODUCTS).map(row).collect::<String>();
    project.write(
        "data/items.csv",
        format!("id,name\n{}", rows(&|n| format!("i{n},Version{version} of {n}\n"))),
    );
    project.write(
        "data/prices.csv",
        format!("sku,currency,amount\n{}", rows(&|n| format!("i{n},USD,{n}.{version}7\n"))),
    );
}

fn expected_outputs() -> [Outputs; 2] {
    [0, 1].map(|version| {
        let project = Project::empty();
        write_version(&project, version);
        project.run(BUILD);
        project.outputs()
    })
}

/// Reads the store without loading, and gives the one version that all its names and prices have.
fn stored_version(project: &Project) -> usize {
    let store = galley_store::Store::open(&project.path(""), project.database.as_deref()).unwrap();
    let store = store.read().unwrap();
    let facts = galley_query::fragment::run(
        &store,
        &galley_model::Settings::parse("format = 1").unwrap(),
        "test",
        "SELECT item, value FROM facts",
        &"en".parse().unwrap(),
    )
    .unwrap();
    let prices = store.prices(&"USD".parse().unwrap()).unwrap();
    let (facts, prices) = (format!("{facts:?}"), format!("{prices:?}"));
    let has_all = |version: &usize| {
        [(&facts, format!("Version{version}")), (&prices, format!(".{version}7"))]
            .iter()
            .all(|(all, mark)| all.matches(mark).count() == PRODUCTS)
    };
    (0..2).find(has_all).expect("the store is a mixture")
}

#[test]
fn loads_and_builds_that_are_killed_at_seeded_moments_leave_all_whole() {
    let (project, expected, mut random) = (Project::empty(), expected_outputs(), fastrand::Rng::with_seed(6));
    write_version(&project, 0);
    let started = Instant::now();
    project.run(BUILD);
    let mut spans = [started.elapsed() / 2, started.elapsed()];

    let (mut published, mut kills) = (0, 0);
    while kills < 24 {
        let which = usize::from(kills % 3 > 0);
        write_version(&project, 1 - published);
        let mut running = Running::start(&project, ["load", BUILD][which]);
        thread::sleep(spans[which].mul_f64(random.f64()));
        // The span follows the machine's speed, so that kills keep falling all the way to the end.
        let is_in_time = !running.has_ended();
        spans[which] = spans[which].mul_f64(if is_in_time { 1.04 } else { 0.8 });
        kills += usize::from(is_in_time);
        drop(running);
        stored_version(&project);
        let outputs = project.outputs();
        published = expected.iter().position(|it| *it == outputs).unwrap_or_else(|| panic!("kill {kills}"));
        // Some kills follow one another, and others a build that has to mend what is left.
        if random.bool() {
            published = stored_version(&project);
            write_version(&project, published);
            project.run(BUILD);
            project.assert_outputs(&expected[published]);
        }
    }

    write_version(&project, 1 - published);
    project.run(BUILD);
    project.assert_outputs(&expected[1 - published]);
    for run in project.json("runs --last 100")["runs"].as_array().unwrap() {
        assert!(run["status"] == "succeeded" || run["status"] == "killed", "{run}");
        if run["has_files"] == true {
            project.run(&format!("runs {} --verify", run["id"]));
        }
    }
    assert!(!project.path("out/.staging").exists());
}

#[test]
fn a_build_is_seen_running_and_then_killed() {
    let project = Project::empty();
    write_version(&project, 0);
    succeed(Command::new("mkfifo").arg(project.path("transforms.toml")));
    let stuck = Running::start(&project, BUILD);
    let status = || project.json("runs")["runs"][0]["status"].as_str().map(str::to_owned);
    assert_eq!(wait_for("a record", status), "running");
    drop(stuck);
    assert_eq!(status().unwrap(), "killed");
    fs::remove_file(project.path("transforms.toml")).unwrap();
    project.run(BUILD);
    assert!(project.read("runs/1/run.json").contains(r#""status": "killed""#));
}

/// A small disk of its own in a project's place.
struct Disk<'a>(&'a Project);

fn as_root(program: &str) -> Command {
    let mut command = Command::new(if is_root() { "env" } else { "sudo" });
    command.arg(program);
    command
}

impl<'a> Disk<'a> {
    fn mount(project: &'a Project) -> Self {
        succeed(as_root("mount").args(["-t", "tmpfs", "-o", "size=8m", "tmpfs"]).arg(project.path("")));
        Self(project)
    }

    fn fill_but_for(&self, bytes: u64) {
        let mut ballast = fs::File::create(self.0.path("ballast")).unwrap();
        while ballast.write_all(&[1; 4096]).is_ok() {}
        ballast.set_len(ballast.metadata().unwrap().len() - bytes).unwrap();
    }
}

impl Drop for Disk<'_> {
    fn drop(&mut self) {
        let _ = as_root("umount").arg(self.0.path("")).output();
    }
}

#[test]
#[ignore = "mounts a tmpfs, as root or through sudo"]
fn a_disk_that_fills_up_at_any_point_leaves_all_whole() {
    let (project, expected) = (Project::empty(), expected_outputs());
    let disk = Disk::mount(&project);
    write_version(&project, 0);
    project.run(BUILD);
    write_version(&project, 1);
    let mut places = std::collections::BTreeSet::new();
    // A load needs more room than a build, so each starts from none.
    for command in ["load", BUILD] {
        for free in (0..).step_by(8 << 10) {
            disk.fill_but_for(free);
            let output = project.command(&format!("--json {command}")).output().unwrap();
            fs::remove_file(project.path("ballast")).unwrap();
            if output.status.success() {
                break;
            }
            let problem =
                &serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["diagnostics"][0];
            assert!(problem["remedy"].as_str().unwrap().contains("disk space"), "{free}: {problem:#}");
            places.extend(problem["place"]["file"].as_str().unwrap().split('/').next().map(str::to_owned));
            project.assert_outputs(&expected[0]);
            stored_version(&project);
        }
    }
    project.assert_outputs(&expected[1]);
    assert!(["runs", "galley.db", "out"].iter().all(|place| places.contains(*place)), "{places:?}");

    disk.fill_but_for(12 << 10);
    assert_eq!(project.command("approve 1").output().unwrap().status.code(), Some(1));
    fs::remove_file(project.path("ballast")).unwrap();
    project.run("approve 1");
    project.run("runs 1 --verify");
}

#[test]
#[ignore = "starts a PostgreSQL server of its own"]
fn a_restart_of_postgres_in_the_middle_of_a_load_leaves_all_whole() {
    let (server, mut project, expected) = (Postgres::start(), Project::empty(), expected_outputs());
    project.database = Some(server.url());
    write_version(&project, 0);
    project.run(BUILD);
    write_version(&project, 1);

    // The load ends by writing its notes, so it comes to a stand with its rows written and not committed.
    let mut holder =
        server.psql().stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    writeln!(holder.stdin.as_mut().unwrap(), "BEGIN; LOCK galley_notes IN SHARE MODE;").unwrap();
    let await_lock = |condition: &str| {
        let sql = format!(
            "SELECT count(*) FROM pg_locks WHERE relation = 'galley_notes'::regclass AND {condition}"
        );
        wait_for(condition, || (succeed(server.psql().args(["-c", &sql])) == "1\n").then_some(()));
    };
    await_lock("mode = 'ShareLock'");
    let mut build = Running::start(&project, BUILD);
    await_lock("NOT granted AND pid IN (SELECT pid FROM pg_stat_activity WHERE backend_xid IS NOT NULL)");
    server.halt();
    holder.wait().unwrap();
    assert!(build.end().code() == Some(1) && build.log().contains("store-failure"), "{}", build.log());
    let unreachable = project.command(BUILD).output().unwrap();
    assert!(String::from_utf8(unreachable.stderr).unwrap().contains("store-unreachable"));

    server.resume();
    assert_eq!(stored_version(&project), 0);
    project.assert_outputs(&expected[0]);
    project.run(BUILD);
    project.assert_outputs(&expected[1]);
    assert_eq!(project.json("runs 2")["run"]["status"], "failed");
}
