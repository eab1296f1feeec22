//! In random projects, a reader finds each required part of each placed product in the PDF and in the exports, or
//! else Galley has stopped. The reader knows only what the project's files say, and the words that come out.

mod project;

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::seeds::seeds;
use crate::support::{Project, parse, succeed, text_of};
use project::{CHAPTER_MARK, Placement, RandomProject};

/// The errors with which Galley may stop on these projects.
const STOPS: [&str; 7] = [
    "required-unprinted",
    "required-hidden",
    "required-suppressed",
    "missing-translation",
    "transform-untranslated",
    "proof-table-squeezed",
    // The project names the field `hazard`, and by chance has no such fact.
    "unknown-field",
];

#[test]
#[ignore = "needs pdftotext"]
fn a_reader_finds_each_required_part_or_galley_has_stopped() {
    let (mut printed, mut stops, seeds) = (0, BTreeSet::new(), seeds(0..100));
    for seed in seeds.clone() {
        let (project, random) = (Project::empty(), RandomProject::new(seed));
        random.write(&project);
        let placements = random.placements();
        // A style that hides all tables takes the numbers of their products along, but must not take a required word.
        let hides_tables = random.to_string().contains("element.table.display");
        let check = |place: &str, text: &str, placement: &Placement| {
            let number = Some(&placement.product).filter(|_| !(hides_tables && place == "the PDF"));
            let lost = Vec::from_iter(placement.words.iter().chain(number).filter(|it| !has(text, it)));
            assert!(
                lost.is_empty(),
                "seed {seed}: {place} lacks {lost:?} for {}\n{text}\n{random}",
                placement.product
            );
        };
        let mut runs = |arguments: &str| {
            let output = project.command(&format!("--json {arguments}")).output().unwrap();
            let result: Value = serde_json::from_slice(&output.stdout).unwrap();
            for error in
                result["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] == "error")
            {
                let code = STOPS.iter().find(|code| error["code"] == **code);
                stops.insert(*code.unwrap_or_else(|| panic!("seed {seed}: {error}\n{random}")));
            }
            output.status.success()
        };
        if runs("build") {
            printed += 1;
            let pdf = project.path("out/p/master/proof.e.pdf");
            let pages = succeed(Command::new("pdftotext").arg("-raw").arg(pdf).arg("-"));
            placements.iter().for_each(|it| check("the PDF", chapter(&pages, it.chapter.as_deref()), it));
        }
        if runs("export web -o site") {
            let lines = project.read("site/listings.jsonl");
            for placement in &placements {
                let is_its =
                    |line: &&str| serde_json::from_str::<Value>(line).unwrap()["item"] == placement.product;
                let own = Vec::from_iter(lines.lines().filter(is_its));
                assert!(!own.is_empty(), "seed {seed}: the site lacks {}", placement.product);
                own.iter().for_each(|line| check("the site", line, placement));
            }
        }
        if runs("export prices -o prices.csv") {
            let list = project.read("prices.csv");
            let row =
                |it: &Placement| list.lines().find(|row| row.starts_with(&it.product)).unwrap_or_default();
            placements.iter().for_each(|it| check("the price list", row(it), it));
        }
        if runs("export bmecat -o bmecat.xml") {
            let xml = project.read("bmecat.xml");
            let products = Vec::from_iter(
                parse(&xml).descendants().filter(|it| it.has_tag_name("PRODUCT")).map(text_of),
            );
            let product = |it: &Placement| {
                products.iter().find(|text| has(text, &it.product)).cloned().unwrap_or_default()
            };
            placements.iter().for_each(|it| check("BMEcat", &product(it), it));
        }
    }
    assert!(printed * 3 > seeds.end, "only {printed} projects were printed");
    assert!(STOPS[..4].iter().all(|code| stops.contains(code)), "the only stops were {stops:?}");
}

/// A word may be in capitals, and broken at the end of a line.
fn has(text: &str, word: &str) -> bool {
    text.replace(['-', '\u{AD}', '‐', '\n'], "").to_lowercase().contains(&word.to_lowercase())
}

/// The text from a chapter's first words up to those of the next.
fn chapter<'a>(pages: &'a str, name: Option<&str>) -> &'a str {
    let Some(name) = name else { return pages };
    pages.split(CHAPTER_MARK).find(|text| text.starts_with(name)).unwrap_or_default()
}
