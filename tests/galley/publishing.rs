//! A build of several publications publishes all or none, and what stops one build does not stop the next.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Command, Output};

use walkdir::WalkDir;

use crate::databases::is_root;
use crate::support::Project;

const BUILD: [&str; 2] = ["build", "--no-pdf"];
const NOBODY: u32 = 65534;

fn two_publications() -> Project {
    let project = Project::empty();
    project.write("galley.toml", "format = 1\npublications = { a = {}, b = {} }\n");
    project.write("data/items.csv", "id,name\nA1,Saw\n");
    set_price(&project, 10);
    project
}

fn set_price(project: &Project, euros: u32) {
    project.write("data/prices.csv", format!("sku,currency,amount\nA1,EUR,{euros}\n"));
}

fn has_price(project: &Project, euros: u32) -> [bool; 2] {
    ["a", "b"]
        .map(|it| project.read(&format!("out/{it}/master/prices.eur.xml")).contains(&format!("€{euros}.00")))
}

fn set_mode(project: &Project, folder: &str, mode: u32) {
    fs::set_permissions(project.path(folder), Permissions::from_mode(mode)).unwrap();
}

/// Permissions do not bind root, so it gives the project to another user, with a program that this one can reach.
fn build_as_a_user(project: &Project) -> Output {
    let (built, program) = (env!("CARGO_BIN_EXE_galley"), project.path("galley"));
    if !program.exists() {
        if is_root() {
            for entry in WalkDir::new(project.path("")) {
                chown(entry.unwrap().path(), Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        if fs::hard_link(built, &program).is_err() {
            crate::support::succeed(Command::new("cp").arg(built).arg(&program));
        }
    }
    let mut build = Command::new(program);
    if is_root() {
        build.uid(NOBODY).gid(NOBODY);
    }
    build.current_dir(project.path("")).args(BUILD).env_remove("GALLEY_DATABASE_URL").output().unwrap()
}

#[test]
fn read_only_base_blocks_no_later_build() {
    let project = two_publications();
    assert!(build_as_a_user(&project).status.success());
    set_mode(&project, "out/a/master", 0o555);
    for euros in [20, 30] {
        set_price(&project, euros);
        let built = build_as_a_user(&project);
        assert!(built.status.success() && has_price(&project, euros) == [true; 2], "{built:?}");
        assert!(!project.path("out/.staging").exists());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_publication_that_cannot_be_replaced_takes_the_others_back() {
    let project = two_publications();
    assert!(build_as_a_user(&project).status.success());
    set_price(&project, 20);
    set_mode(&project, "out/b", 0o555);
    let refusal = String::from_utf8(build_as_a_user(&project).stderr).unwrap();
    assert!(refusal.contains("cannot replace it") && refusal.contains("--> out/b\n"), "{refusal}");
    assert_eq!(has_price(&project, 10), [true; 2]);
    set_mode(&project, "out/b", 0o755);
    assert!(build_as_a_user(&project).status.success());
    assert_eq!(has_price(&project, 20), [true; 2]);
}

#[test]
#[ignore = "needs strace"]
fn two_publications_are_both_new_after_a_kill_between_them() {
    // The build exchanges one publication, then the other, then the report.
    for (exchange, left) in [(1, [false, false]), (2, [true, false]), (3, [true, true])] {
        let project = two_publications();
        project.run(&BUILD.join(" "));
        set_price(&project, 99);
        let mut strace = Command::new("strace");
        strace.args(["-f", "-o", "/dev/null", "-e", "trace=renameat2", "-e"]);
        strace.arg(format!("inject=renameat2:signal=KILL:when={exchange}")).arg(env!("CARGO_BIN_EXE_galley"));
        strace.current_dir(project.path("")).args(BUILD).env_remove("GALLEY_DATABASE_URL").output().unwrap();
        assert_eq!(has_price(&project, 99), left);
        project.write("out/b/master/notes.txt", "Written after the kill");

        assert_eq!(project.json("runs")["runs"][0]["status"], "succeeded");
        assert_eq!(has_price(&project, 99), [true; 2]);
        assert!(
            project.read("out/report.json").contains("\"run\": 2") && !project.path("out/.staging").exists()
        );
        assert_eq!(project.read("out/b/master/notes.txt"), "Written after the kill");
        project.run("runs 2 --verify");
    }
}
