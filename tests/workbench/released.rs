//! Every project that a released Galley has stored opens whole, on both databases.
//!
//! Each folder of ../shared/released has the same project: the starter, with people's changes, the clone `spring`, an
//! approved run, the wrapper `shop` and the admin `prepress`.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use galley_store::testing::TestDatabase;
use serde_json::{Value, json};

use crate::server::Server;
use crate::support::{Project, shared, succeed};

const SHOP_PAGE: &str = "<ol class=row><li class=col-xs-6><img class=thumbnail src=a.png>\
    <h3><a href=a title='A Book of Tea'>A Book</a></h3><p class=product_price>£12.50<p class=availability>In stock</ol>";

fn releases() -> Vec<PathBuf> {
    let entries = fs::read_dir(shared("released")).unwrap().map(|entry| entry.unwrap().path());
    let folders = Vec::from_iter(entries.filter(|path| path.is_dir()));
    assert!(!folders.is_empty());
    folders
}

fn unpack(release: &Path) -> Project {
    let project = Project::empty();
    succeed(
        Command::new("tar").arg("-xzf").arg(release.join("project.tar.gz")).arg("-C").arg(project.path("")),
    );
    project
}

/// This query reads the changes as the release stored them, without any of Galley's code.
const BODIES: &str = "SELECT body FROM galley_changes ORDER BY number DESC";

fn bodies_on_sqlite(release: &Path) -> Vec<String> {
    let project = unpack(release);
    let journal = rusqlite::Connection::open(project.path("galley.db.edits")).unwrap();
    let mut rows = journal.prepare(BODIES).unwrap();
    rows.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn remove_store(project: &Project) {
    ["galley.db", "galley.db.edits"].iter().for_each(|file| fs::remove_file(project.path(file)).unwrap());
}

fn texts(project: &Project, folder: &str) -> BTreeMap<String, String> {
    project.names(folder).iter().map(|name| (name[folder.len()..].to_owned(), project.read(name))).collect()
}

fn assert_runs(project: &Project, release: &Path) {
    let (original, runs) = (unpack(release), project.json("runs")["runs"].as_array().unwrap().clone());
    assert_eq!(runs.len(), original.names("runs").iter().filter(|name| name.ends_with("/run.json")).count());
    assert!(runs.iter().any(|run| run["approval"].is_object()));
    for run in runs {
        let stored: Value =
            serde_json::from_str(&original.read(&format!("runs/{}/run.json", run["id"]))).unwrap();
        for key in ["status", "started", "approval", "date", "outputs"] {
            assert_eq!(run[key], stored[key], "{key}");
        }
        if run["approval"].is_object() {
            project.run(&format!("runs {} --verify", run["id"]));
        }
    }
    assert_ne!(project.json("query \"SELECT count(*) FROM approved.skus\"")["rows"], json!([[0]]));
}

/// The wrapper is pointed at a shop on this machine.
fn assert_wrapper(project: &Project) {
    let shop = TcpListener::bind("127.0.0.1:0").unwrap();
    project.replace(
        "wrappers/shop.toml",
        "https://shop.example",
        &format!("http://{}", shop.local_addr().unwrap()),
    );
    std::thread::spawn(move || {
        for mut stream in shop.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let status = if head[0].contains("robots.txt") { "404 Not Found" } else { "200 OK" };
            let _ = write!(
                stream,
                "HTTP/1.0 {status}\r\nContent-Type: text/html; charset=utf-8\r\n\r\n{SHOP_PAGE}"
            );
        }
    });
    let rows = project.json("query \"SELECT full_title, currency FROM shop.records\"")["rows"].clone();
    assert_eq!(rows, json!([["A Book of Tea", "GBP"]]));
}

fn assert_whole(project: Project, release: &Path, bodies: &[String]) {
    assert_runs(&project, release);
    assert_wrapper(&project);
    project.run("export data");
    assert_eq!(texts(&project, "out/data"), texts(&unpack(release), "expected"));
    project.run("build --no-pdf --strict");
    for publication in ["catalog", "spring"] {
        let catalog = project.read(&format!("out/{publication}/master/catalog.en.xml"));
        assert!(catalog.contains("Edited in the workbench.") && !catalog.contains("T-103"), "{publication}");
    }

    let server = Server::start(project);
    let sign_in =
        |password| server.send("POST", "/api/login", Some(json!({"name": "prepress", "password": password})));
    assert_eq!(sign_in("another password").refusal(), "422 wrong-password");
    let signed_in = sign_in("a test password");
    let cookie = [("cookie", signed_in.header("set-cookie").split(';').next().unwrap())];
    let listed = server.send_with(&cookie, "GET", "/api/changes", None).done();
    let gist = |change: &Value| {
        let steps = change["steps"].as_array().unwrap().iter().map(|step| json!([step["old"], step["new"]]));
        json!([change["number"], change["who"], change["when"], change["undoes"], Vec::from_iter(steps)])
    };
    let listed = Vec::from_iter(listed["changes"].as_array().unwrap().iter().map(gist));
    let stored = bodies.iter().map(|body| serde_json::from_str::<Value>(body).unwrap());
    assert_eq!(listed, Vec::from_iter(stored.map(|body| gist(body.get("change").unwrap_or(&body)))));
    assert_eq!(server.send_with(&cookie, "GET", "/api/comments", None).done()["comments"], json!([]));
    let runs = server.send_with(&cookie, "GET", "/api/runs", None).done();
    let approved = runs["runs"].as_array().unwrap().iter().find(|run| run["approval"].is_object()).unwrap();
    let review =
        server.send_with(&cookie, "GET", &format!("/api/runs/{}/review", approved["id"]), None).done();
    assert!(review["preflight"]["missing_prices"].is_array(), "{review}");
    server.send_with(&cookie, "POST", "/api/changes/1/undo", Some(json!({}))).done();
}

#[test]
#[ignore = "needs ../shared and tar"]
fn released_projects_open_whole_on_sqlite() {
    releases().iter().for_each(|release| assert_whole(unpack(release), release, &bodies_on_sqlite(release)));
}

#[test]
#[ignore = "needs ../shared, tar, gzip, psql, and a PostgreSQL server in GALLEY_TEST_POSTGRES"]
fn released_projects_open_whole_on_postgres() {
    for release in releases() {
        let (mut project, database) = (unpack(&release), TestDatabase::postgres().unwrap());
        remove_store(&project);
        project
            .write("dump.sql", succeed(Command::new("gzip").arg("-dc").arg(release.join("postgres.sql.gz"))));
        let psql = |arguments: [&str; 2]| {
            let options = ["-XAt", "-v", "ON_ERROR_STOP=1", "-d", database.url().unwrap()];
            succeed(Command::new("psql").current_dir(project.path("")).args(options).args(arguments))
        };
        psql(["-f", "dump.sql"]);
        let bodies = psql(["-c", BODIES]);
        project.database = database.url().map(str::to_owned);
        assert_whole(project, &release, &Vec::from_iter(bodies.lines().map(String::from)));
    }
}

#[test]
#[ignore = "needs ../shared, tar, and a PostgreSQL server in GALLEY_TEST_POSTGRES"]
fn released_projects_move_whole_to_postgres_in_a_backup() {
    for release in releases() {
        let (old, mut new, database) =
            (unpack(&release), Project::empty(), TestDatabase::postgres().unwrap());
        old.run("backup all.zip");
        new.database = database.url().map(str::to_owned);
        new.run(&format!("restore \"{}\"", old.path("all.zip").display()));
        assert_whole(new, &release, &bodies_on_sqlite(&release));
    }
}

#[test]
#[ignore = "needs ../shared and tar"]
fn a_released_project_without_its_store_is_not_built() {
    for release in releases() {
        let project = unpack(&release);
        remove_store(&project);
        for _ in 0..2 {
            let refusal = project.command("build --no-pdf").output().unwrap().stderr;
            assert!(String::from_utf8(refusal).unwrap().starts_with("error[edits-missing]"));
        }
    }
}
