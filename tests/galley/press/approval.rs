//! What is pressed is what was approved, or nothing.

use std::fs;

use super::{add_settings, approve, list, outcome, pages, profile, said, ticket};
use crate::support::Project;

pub fn files(project: &Project, folder: &str) -> Vec<(String, Vec<u8>)> {
    let read = |name: String| (name[folder.len()..].to_owned(), fs::read(project.path(&name)).unwrap());
    project.names(folder).into_iter().map(read).collect()
}

#[track_caller]
pub fn assert_refused(project: &Project, command: &str, expected: &str) {
    let outcome = outcome(project, command);
    let said = said(&outcome);
    assert!(outcome["ok"] == false && said.iter().any(|it| it.starts_with(expected)), "{said:#?}");
}

#[test]
fn a_run_gives_the_same_bytes_when_all_else_is_gone() {
    let project = list();
    approve(&project);
    project.run("press");
    let first = files(&project, "runs/1/press");
    assert_eq!(first.iter().filter(|(name, _)| name.ends_with(".pdf")).count(), 5);
    for name in project.names("").iter().filter(|name| !name.starts_with("runs/")) {
        fs::remove_file(project.path(name)).unwrap();
    }
    crate::support::succeed(project.command("press 1 -o again").env("RAYON_NUM_THREADS", "1"));
    assert!(files(&project, "again") == first);

    let prices = "runs/1/out/list/master/prices.north.xml";
    let altered = project.read(prices).replace("1.50", "1.05");
    fs::remove_file(project.path(prices)).unwrap();
    project.write(prices, altered);
    assert_refused(&project, "press", "error run-altered");
    assert!(files(&project, "runs/1/press") == first);
}

#[test]
fn a_run_without_approved_pages_is_refused() {
    let project = list();
    assert_refused(&project, "press", "error not-approved: no run");
    project.run("build --no-pdf");
    assert_refused(&project, "press 1", "error not-approved: run 1");
    project.run("approve 1");
    assert_refused(&project, "press", "error press-without-proof");
    assert_refused(&project, "press --edition nort", "error unknown-edition");
    assert_refused(&project, "press --publication lists", "error unknown-publication");
}

#[test]
fn what_a_proof_only_warns_of_stops_the_press() {
    let project = list();
    project.replace("data/items.csv", "Tool 7,", "Tool \u{10FFFD},gone.png");
    approve(&project);
    let said = said(&outcome(&project, "press"));
    assert!(
        said[0].starts_with("error glyph-missing") && said[1].starts_with("error proof-image-missing"),
        "{said:?}"
    );
    assert!(!project.names("runs/1/press").iter().any(|name| name.ends_with(".pdf")));
}

#[test]
fn the_profile_may_come_after_the_approval_of_one_edition() {
    let project = list();
    project.replace("galley.toml", "profile = \"press/tiny.icc\"\ncondition = \"TINY1\"\n", "");
    project.run("build --edition north");
    project.run("approve 1");
    assert_refused(&project, "press", "error press-profile: there is no output profile");

    add_settings(&project, "profile = '.\\press\\other.icc'");
    let (tiny, mut for_rgb) = (profile::tiny(), profile::tiny());
    for_rgb[16..20].copy_from_slice(b"RGB ");
    for (bytes, why) in
        [(&b"<html>"[..], "it is not an ICC"), (&tiny[..900], "it is cut short"), (&for_rgb, "it is for RGB")]
    {
        project.write("press/other.icc", bytes);
        assert_refused(
            &project,
            "press",
            &format!("error press-profile: this cannot be the output profile: {why}"),
        );
    }
    project.write("press/other.icc", tiny);
    let said = said(&outcome(&project, "press"));
    assert!(
        matches!(&said[..], [only] if only.starts_with("warning press-edition-left-out: run 1 did not build `south`"))
    );
    assert_eq!(ticket(&project)["condition"], "Tiny press");
    assert_eq!(pages(&project, "black.north"), [""; 4]);
}

#[test]
fn wrong_settings_say_what_is_expected() {
    let project = Project::empty();
    for (setting, expected) in [
        ("signature = 15", "an even number"),
        ("bleed = '3'", "a length such as `3mm`"),
        ("bleed = '3cm'", "a length such as `3mm`"),
        ("profile = '/usr/share/a.icc'", "a file within the project"),
        ("profile = '../a.icc'", "a file within the project"),
    ] {
        project.write("galley.toml", format!("format = 1\n[press]\n{setting}"));
        assert_refused(&project, "check", &format!("error invalid-setting: expected {expected}"));
    }
}
