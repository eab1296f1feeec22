//! Runs are recorded, pruned and approved.

use std::fs::{self, File};
use std::io::Write;

use serde_json::{Value, json};

use crate::support::Project;

const BUILD: &str = "build --no-pdf --date 2027-01-15";

fn priced(settings: &str) -> Project {
    let project = Project::empty();
    let editions = "[publications.p.editions]\nusa.currency = 'USD'\ncanada.currency = 'CAD'";
    project.write("galley.toml", format!("format = 1\n{settings}\n{editions}\n"));
    project.write("data/items.csv", "id,name\na,Alpha\n");
    set_price(&project, 1);
    project
}

fn set_price(project: &Project, dollars: u32) {
    project.write("data/prices.csv", format!("sku,currency,amount\na,USD,{dollars}\na,CAD,7\n"));
}

fn refusal(project: &Project, command: &str) -> String {
    let output = project.command(command).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{command}");
    String::from_utf8(output.stderr).unwrap()
}

/// The runs that have a record, and those of them that have their files.
fn kept(project: &Project) -> (Vec<u64>, Vec<u64>) {
    let runs = project.json("runs")["runs"].as_array().unwrap().clone();
    let id = |run: &Value| run["id"].as_u64().unwrap();
    (runs.iter().map(id).collect(), runs.iter().filter(|run| run["has_files"] == true).map(id).collect())
}

#[test]
fn a_record_says_what_was_built_and_holds_no_password() {
    let project =
        priced("# was postgres://me:secret@old/x\nsources.erp.url = 'postgres://me:secret@127.0.0.1/x'");
    assert_eq!(project.json(BUILD)["run"], 1);
    set_price(&project, 2);
    project.run(BUILD);
    project.write("data/prices.csv", "sku,currency,amount\na,USD,much\n");
    refusal(&project, BUILD);

    let [first, second, failed] = [1, 2, 3].map(|id| project.json(&format!("runs {id}"))["run"].clone());
    assert_eq!(json!([second["editions"][0]["round"], second["editions"][1]["round"]]), json!([2, 1]));
    assert_eq!(first["inputs"]["prices"]["CAD"], second["inputs"]["prices"]["CAD"]);
    assert_ne!(first["inputs"]["prices"]["USD"], second["inputs"]["prices"]["USD"]);
    assert!(project.read("runs/1/out/p/master/prices.usa.xml").contains("$1.00"));
    assert_eq!(json!([failed["status"], failed["errors"], failed["has_files"]]), json!(["failed", 1, false]));
    assert!(project.run("runs 3").contains("data/prices.csv:2"));
    assert!(refusal(&project, "approve 3").contains("run 3 has no files: it failed"));
    assert!(refusal(&project, "runs 4").contains("unknown-run"));
    project.run("approve 2");
    assert!(project.names("runs").iter().all(|file| !project.read(file).contains("secret")));
}

#[test]
#[ignore = "needs sha256sum"]
fn sha256sum_agrees_with_a_run_even_where_checksums_were_reused() {
    let project = priced("");
    for dollars in [1, 1, 2] {
        set_price(&project, dollars);
        project.run(BUILD);
    }
    project.write("sums", project.run("runs 3"));
    let mut check = std::process::Command::new("sha256sum");
    let checked = crate::support::succeed(check.args(["--check", "sums"]).current_dir(project.path("")));
    assert_eq!(checked.matches(": OK").count(), 6);
}

#[test]
fn repeats_and_other_editions_push_out_no_round() {
    let project = priced("history = { keep_rounds = 2, keep_runs = 3 }");
    let build = |dollars, edition| {
        set_price(&project, dollars);
        project.run(&format!("{BUILD} --edition {edition}"));
    };
    build(1, "canada");
    build(1, "usa");
    project.run("approve 2");
    [2, 3, 4].into_iter().for_each(|dollars| build(dollars, "usa"));
    assert_eq!(kept(&project), (vec![5, 4, 3, 2, 1], vec![5, 4, 2, 1]));
    assert!(refusal(&project, "approve 3").contains("pruned"));

    project.write("runs/0/mine.txt", "not a run");
    [4, 4, 4, 4].into_iter().for_each(|dollars| build(dollars, "usa"));
    assert_eq!(kept(&project), (vec![9, 8, 7, 4, 2, 1], vec![9, 8, 7, 4, 2, 1]));
    assert!(project.run("runs --last 1").contains("no change since run 5"));
    assert!(project.path("runs/0/mine.txt").exists());
}

#[test]
fn an_edit_in_place_reaches_no_approved_run_and_is_noticed_in_another() {
    let project = priced("");
    project.run(BUILD);
    project.run(BUILD);
    project.run("approve 1");
    let mut published =
        File::options().append(true).open(project.path("out/p/master/prices.usa.xml")).unwrap();
    published.write_all(b"<!-- edited -->").unwrap();

    project.run("runs 1 --verify");
    for command in ["runs 2 --verify", "approve 2"] {
        assert!(refusal(&project, command).contains("left it\n  --> runs/2/out/p/master/prices.usa.xml"));
    }
    assert_eq!(project.json("runs --approved")["runs"].as_array().unwrap().len(), 1);
    project.run(BUILD);
    project.run("approve 3");
}

#[test]
fn approval_freezes_what_was_proofed_or_refuses() {
    let project = Project::example("handbook");
    project.write("styles/page.toml", "");
    // The second build takes its pages from the first, and has to know their inputs all the same.
    (0..2).for_each(|_| drop(project.run("build --edition usa --date 2027-01-15")));
    let flask = fs::read(project.path("images/flask.png")).unwrap();
    fs::copy(project.path("images/beaker.png"), project.path("images/flask.png")).unwrap();
    assert!(refusal(&project, "approve 2").contains("not what was proofed\n  --> images/flask.png"));
    assert!(!project.path("runs/2/project").exists());

    project.write("images/flask.png", flask);
    project.write("galley.toml", "format = 1\n");
    project.run("approve 2");
    ["images", "styles", "data", "out"].iter().for_each(|it| fs::remove_dir_all(project.path(it)).unwrap());
    let run = project.json("runs 2 --verify")["run"].clone();
    let [catalog, prices, proof] =
        ["catalog", "prices", "proof"].map(|it| run["editions"][0][it].as_str().unwrap());
    project.run(&format!("proof runs/2/{catalog} --prices runs/2/{prices} -o unfrozen.pdf"));
    let mut again = std::process::Command::new(env!("CARGO_BIN_EXE_galley"));
    again.current_dir(project.path("runs/2/project")).args(["proof", "-o", "../../../frozen.pdf"]);
    crate::support::succeed(again.arg(format!("../{catalog}")).arg(format!("--prices=../{prices}")));
    let [built, frozen, unfrozen] = [&format!("runs/2/{proof}"), "frozen.pdf", "unfrozen.pdf"]
        .map(|it| fs::read(project.path(it)).unwrap());
    assert!(built == frozen && built != unfrozen);
}

#[test]
fn a_damaged_or_newer_record_is_named_and_stops_no_build() {
    let project = priced("history = { keep_rounds = 1, keep_runs = 1 }");
    project.run(BUILD);
    project.replace("runs/1/run.json", "\"format\": 1", "\"format\": 2");
    assert!(refusal(&project, "approve 1").contains("a newer Galley recorded run 1"));
    project.write("runs/1/run.json", "{");
    set_price(&project, 2);
    project.run(BUILD);
    assert_eq!(project.json("runs")["diagnostics"][0]["code"], "run-damaged");
    assert!(project.path("runs/1/out").exists());
}
