//! The pages that approval stores, and from which alone the press works.

use std::fs;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use galley_project::Checksum;
use lopdf::content::Operation;
use lopdf::{Document, Object};
use serde_json::{Value, json};

use super::approval::{assert_refused, files};
use super::{
    approve, letters, list, open, operations, outcome, pages, pages_of, profile, said, sorted, ticket,
};
use crate::support::{Project, repository};

pub const BOOK: &str = "pages/list/master/en";

fn edit_record(project: &Project, edit: impl FnOnce(&mut Value)) {
    let mut record: Value = serde_json::from_str(&project.read("runs/1/run.json")).unwrap();
    edit(&mut record);
    project.write("runs/1/run.json", record.to_string());
}

/// Replaces a file of run 1 together with its checksum, so that only its content can give the change away.
pub fn replace(project: &Project, name: &str, bytes: impl AsRef<[u8]>) {
    fs::remove_file(project.path(&format!("runs/1/{name}"))).unwrap();
    project.write(&format!("runs/1/{name}"), &bytes);
    let list = if name.starts_with("pages/") { "stored_pages" } else { "outputs" };
    edit_record(project, |record| record[list][name] = json!(Checksum::of_bytes(bytes.as_ref())));
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn gunzip(bytes: &[u8]) -> String {
    let mut text = String::new();
    MultiGzDecoder::new(bytes).read_to_string(&mut text).unwrap();
    text
}

#[test]
fn the_press_sets_no_page_again() {
    let project = list();
    approve(&project);
    project.run("press");
    // A typesetter would read both of these, and set other pages.
    project.write("runs/1/project/styles/page.toml", "[element.Price]\nbold = false");
    replace(&project, "out/list/master/catalog.en.xml", "<Catalog/>");
    project.run("press -o again");
    assert!(files(&project, "again") == files(&project, "runs/1/press"));
}

#[test]
fn pages_that_are_not_those_of_the_proof_are_not_approved() {
    let project = list();
    project.run("build");
    let (record, name) = (project.read("runs/1/run.json"), "out/list/master/prices.north.xml");
    let prices = project.read(&format!("runs/1/{name}"));
    let differs = "error not-as-proofed: the pages of `north` do not come out as they are in the proof: ";
    // The two signs are equally wide, so they change nothing but a font's glyphs.
    for (old, new, how) in [("7.50", "5.70", "page 2 is the first"), ("€", "£", "the font NotoSans-Bold")]
    {
        replace(&project, name, prices.replace(old, new));
        assert_refused(&project, "approve 1", &format!("{differs}{how}"));
    }
    replace(&project, name, &prices);
    project.write(
        "runs/1/run.json",
        record.replace("columns = 1", "columns = 1\\ntitle_page = false\\nfont_size = '12pt'"),
    );
    assert_refused(&project, "approve 1", &format!("{differs}there are"));
    assert!(!project.path("runs/1/pages").exists() && !project.path("runs/1/project").exists());

    project.write("runs/1/run.json", record);
    project.run("approve 1");
}

#[test]
fn damaged_pages_and_later_formats_are_refused() {
    let project = list();
    approve(&project);
    let [book, north] = ["book.json", "edition.north.jsonl.gz"].map(|name| format!("{BOOK}/{name}"));
    let original = |name: &str| fs::read(project.path(&format!("runs/1/{name}"))).unwrap();
    let (description, packed) = (String::from_utf8(original(&book)).unwrap(), original(&north));
    let lines = gunzip(&packed);

    fs::remove_file(project.path(&format!("runs/1/{north}"))).unwrap();
    assert_refused(&project, "runs 1 --verify", "error run-altered");
    assert_refused(&project, "press", "error run-altered");
    project.write(&format!("runs/1/{north}"), &packed);

    let damaged = "error run-damaged: the approved pages cannot be read: ";
    let edited = |old: &str, new: &str| description.replace(old, new).into_bytes();
    let first_line = lines.find('\n').unwrap() + 1;
    for (name, bytes, expected) in [
        (
            &book,
            edited("\"format\": 1", "\"format\": 2, \"more\": 1"),
            "error unsupported-format: a newer Galley".into(),
        ),
        (&book, b"{\"format\": 1, \"title".into(), format!("{damaged}EOF")),
        (&book, edited("\"north\"", "\"west\""), format!("{damaged}they have no edition `north`")),
        (
            &book,
            edited("images/photo.png", "../photo.png"),
            format!("{damaged}../photo.png is outside the run"),
        ),
        (
            &book,
            edited("\"shared_pages\": 2", "\"shared_pages\": 4000000000"),
            format!("{damaged}it counts over"),
        ),
        (&north, packed[..packed.len() - 20].into(), damaged.into()),
        (&north, gzip(&lines[first_line..]), format!("{damaged}it has 3 of its 4 pages")),
        (&north, gzip(&lines.repeat(2)), format!("{damaged}it has more than its 4 pages")),
        (
            &north,
            gzip(&lines.replace("\"box\"", "\"star\"")),
            format!("{damaged}on page 1, unknown variant `star`"),
        ),
        (
            &north,
            gzip(&lines.replace("\"font\":", "\"font\":9999")),
            format!("{damaged}on page 1, there is no font"),
        ),
        (&north, gzip(&lines.replace("\"size\":", "\"size\":99999")), format!("{damaged}on page 1, 99999")),
    ] {
        let before = original(name);
        replace(&project, name, bytes);
        assert_refused(&project, "press", &expected);
        replace(&project, name, before);
    }
    assert!(!project.names("runs/1/press").iter().any(|name| name.ends_with(".pdf")));
}

#[test]
fn a_run_that_was_approved_without_its_pages_verifies_and_compares_but_is_not_pressed() {
    let project = list();
    approve(&project);
    fs::remove_dir_all(project.path("runs/1/pages")).unwrap();
    edit_record(&project, |record| drop(record.as_object_mut().unwrap().remove("stored_pages").unwrap()));
    project.run("runs 1 --verify");
    project.run("approve 1");
    assert_refused(&project, "press", "error press-without-pages: run 1 was approved by an earlier Galley");
    project.replace("data/prices.csv", "7.50", "7.75");
    project.run("build");
    assert_eq!(project.json("diff 1 2")["changes"][0]["editions"][0]["old_pages"], json!(["2"]));
}

#[test]
fn a_restored_backup_gives_the_same_press_files() {
    let (project, restored) = (list(), Project::empty());
    approve(&project);
    project.run("backup all.zip");
    restored.run(&format!("restore \"{}\"", project.path("all.zip").display()));
    [&project, &restored].iter().for_each(|project| drop(project.run("press")));
    assert!(files(&project, "runs/1/press") == files(&restored, "runs/1/press"));
}

/// The folder `format-1` is a run as a Galley that wrote format 1 approved it. Users have such runs, so never make it
/// anew. If this test fails, mend the code that reads it.
#[test]
fn pages_in_format_1_are_pressed() {
    let (project, sample) = (Project::empty(), repository().join("tests/galley/press/format-1"));
    for file in walkdir::WalkDir::new(&sample).into_iter().flatten().filter(|it| it.file_type().is_file()) {
        let name = file.path().strip_prefix(&sample).unwrap().to_str().unwrap();
        project.write(&format!("runs/1/{name}"), fs::read(file.path()).unwrap());
    }
    project.write("galley.toml", "format = 1\n[press]\nprofile = 'tiny.icc'\nsignature = 4\n[[press.pages]]\nfile = 'press/back.pdf'\npart = 'back-cover'");
    project.write("tiny.icc", profile::tiny());
    let said = said(&outcome(&project, "press"));
    assert!(said.iter().all(|it| it.starts_with("warning press-color-change")), "{said:?}");
    assert_eq!(ticket(&project)["editions"][0]["blank_pages"], json!([5, 6]));

    // The proof is the record of what was approved.
    let proof = Document::load(project.path("runs/1/out/list/master/proof.north.pdf")).unwrap();
    let (mut pressed, approved) = (pages(&project, "press.north"), pages_of(&proof));
    assert_eq!(pressed.drain(4..6).collect::<String>(), "");
    assert_eq!(letters(&pressed), letters(&approved));
    assert!(approved[2].contains("€1.50") && approved[5] == "outside", "{approved:?}");
    let pressed = open(&project, "press.north");
    for page in [3, 4] {
        // The pictures, the glyphs with their kerns, the round corners and the bars.
        let marks = |document: &Document| {
            let is_inside = |it: &Operation| {
                it.operands.iter().all(|it| it.as_float().is_ok_and(|it| it > 0.0 && it < 280.0))
            };
            let marks = operations(document, page).into_iter().filter_map(|it| match it.operator.as_str() {
                "Do" => Some("a picture".to_owned()),
                "TJ" => Some(format!(
                    "{:?}",
                    Vec::from_iter(it.operands[0].as_array().unwrap().iter().flat_map(Object::as_i64))
                )),
                "c" => Some(format!("{it:?}")),
                "re" => is_inside(&it).then(|| format!("{it:?}")),
                _ => None,
            });
            sorted(marks)
        };
        assert_eq!(marks(&pressed), marks(&proof), "page {page}");
    }
}
