//! The pages that are named and the bars that are drawn, as poppler sees them.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use fastrand::Rng;
use serde_json::{Value, json};

use super::catalog::{Catalog, price};
use super::{changes, strings};
use crate::support::{Project, succeed};

/// The number of pixels in one point.
const SCALE: f32 = 2.0;

/// The text of each page, without spaces.
fn texts(project: &Project, pdf: &str) -> Vec<String> {
    let text = succeed(Command::new("pdftotext").arg("-raw").arg(project.path(pdf)).arg("-"));
    text.split_terminator('\u{C}').map(|page| page.split_whitespace().collect()).collect()
}

/// The printed numbers of the pages that have `text`, where `front` pages come before page 1.
fn pages_with(pages: &[String], front: usize, text: &str) -> Vec<String> {
    let found = (1..).zip(&pages[front..]).filter(|(_, page)| page.contains(text));
    found.map(|(number, _)| number.to_string()).collect()
}

/// Checks that each `word` of a page has a tint behind it, and a bar at its height with none between them.
fn assert_marked(project: &Project, pdf: &str, page: usize, word: &str, columns: f32) {
    let (range, pdf) =
        (["-f", &page.to_string(), "-l", &page.to_string()].map(String::from), project.path(pdf));
    succeed(
        Command::new("pdftoppm")
            .args(["-r", "144", "-singlefile"])
            .args(&range)
            .arg(&pdf)
            .arg(project.path("page")),
    );
    let image = fs::read(project.path("page.ppm")).unwrap();
    let parts: Vec<_> = image.splitn(4, |byte| *byte == b'\n').collect();
    let width: usize = str::from_utf8(parts[1]).unwrap().split(' ').next().unwrap().parse().unwrap();
    let rows: Vec<_> = parts[3].as_chunks::<3>().0.chunks(width).collect();

    let boxes = succeed(Command::new("pdftotext").arg("-bbox").args(&range).arg(&pdf).arg("-"));
    let boxes: Vec<_> =
        boxes.lines().filter(|line| line.split('>').nth(1).is_some_and(|it| it.contains(word))).collect();
    assert!(!boxes.is_empty(), "{word} is not on page {page} of the changes");
    for line in boxes {
        let corners: Vec<f32> =
            line.split('"').skip(1).step_by(2).map(|it| it.parse::<f32>().unwrap() * SCALE).collect();
        let (row, left) = (rows[f32::midpoint(corners[1], corners[3]) as usize], corners[0] as usize);
        let is_tinted = |[red, green, blue]: &[u8; 3]| *red > 200 && *green > 200 && *blue < 170;
        assert!(row[left..corners[2] as usize].iter().any(is_tinted), "{line} has no tint");
        let bar = row[..left].iter().rposition(|[red, green, blue]| *red > 200 && *green < 60 && *blue < 60);
        assert!(bar.is_some_and(|bar| ((left - bar) as f32) < width as f32 / columns), "{line} has no bar");
    }
}

#[test]
#[ignore = "needs pdftotext and pdftoppm"]
fn changes_are_named_and_marked_on_the_pages_where_they_print() {
    let (project, mut random) = (Project::empty(), Rng::with_seed(4));
    let (mut catalog, mut checked) = (Catalog::new(&mut random, 40), 0);
    catalog.write(&project);
    project.run("build");
    for _ in 0..2 {
        let (before, mut touched) = (catalog.clone(), Vec::new());
        (0..24).for_each(|_| catalog.change(&mut random, &mut touched));
        catalog.write(&project);
        let proof = "out/book/master/proof.ie.pdf";
        let old_pages = texts(&project, proof);
        project.run("build");
        let (diff, pages) = (project.json("diff --pdf changes.pdf"), texts(&project, proof));
        let named = strings(&diff["editions"][0]["pages"]);
        let expected: Vec<_> =
            named.iter().map(|page| pages[page.parse::<usize>().unwrap() - 1].clone()).collect();
        assert!(texts(&project, "changes.pdf") == expected && named.len() < pages.len());

        for (id, product) in catalog.products.iter().filter(|(_, product)| !product.is_restricted) {
            let facts = product.facts.iter().filter(|value| value.starts_with('x')).cloned();
            let words = facts.chain(product.packages.values().flatten().map(|amount| price(*amount)));
            for word in words.filter(|word| pages_with(&old_pages, 0, word).is_empty()) {
                let printed = pages_with(&pages, 0, &word);
                let is_about = |it: &&Value| {
                    it["item"] == *id || it["new"].as_str().is_some_and(|it| it.contains(&word))
                };
                let about = changes(&diff).iter().filter(is_about);
                let said: BTreeSet<_> = about.flat_map(|it| strings(&it["editions"][0]["pages"])).collect();
                assert!(
                    !printed.is_empty() && printed.iter().all(|it| said.contains(&**it)),
                    "{word}: {printed:?}, {said:?}"
                );
                let position = named.iter().position(|page| *page == printed[0]).unwrap();
                assert_marked(&project, "changes.pdf", position + 1, &word, 1.0);
                checked += 1;
            }
        }
        for change in changes(&diff).iter().filter(|it| it["kind"] == "removed" && it["field"].is_null()) {
            let id = change["item"].as_str().unwrap();
            assert!(before.products.contains_key(id));
            assert_eq!(strings(&change["editions"][0]["old_pages"]), pages_with(&old_pages, 0, id));
        }
    }
    assert!(checked > 10, "{checked}");
}

/// Sets one cell of the middle one of the chosen rows. Gives that row as it was.
fn edit(
    project: &Project,
    table: &str,
    is_chosen: impl Fn(&[&str]) -> bool,
    column: usize,
    value: &str,
) -> Vec<String> {
    let text = project.read(table);
    let rows: Vec<_> =
        text.lines().filter(|row| !row.contains('"') && is_chosen(&Vec::from_iter(row.split(',')))).collect();
    let row = rows[rows.len() / 2];
    let mut cells: Vec<_> = row.split(',').collect();
    cells[column] = value;
    project.replace(table, row, &cells.join(","));
    row.split(',').map(String::from).collect()
}

fn one_price_and_one_description(project: &Project) {
    project.run("build --edition usa");
    let prices = project.read("out/handbook/us/prices.usa.xml");
    let priced: BTreeSet<_> =
        prices.lines().filter(|it| it.contains("amount")).filter_map(|it| it.split('"').nth(1)).collect();
    let is_printed_price = |row: &[&str]| row[1] == "USD" && priced.contains(row[0]);
    let price = edit(project, "data/prices.csv", is_printed_price, 2, "987.65");
    // One that its siblings shared would also move theirs down from the substance.
    let catalog = project.read("out/handbook/us/catalog.en.xml");
    let described =
        catalog.lines().filter(|it| it.starts_with("<ProductListing") && it.contains("\"description\""));
    let described: BTreeSet<_> = described.filter_map(|line| line.split('"').nth(3)).collect();
    let is_description =
        |row: &[&str]| row[1] == "description" && row[4] == "en" && described.contains(row[0]);
    let fact = edit(project, "data/facts.csv", is_description, 5, "Now sealed under Xe133.");
    let built = project.json("build --edition usa");

    let diff = project.json("diff --pdf changes.pdf");
    let pages = texts(project, "out/handbook/us/proof.usa.pdf");
    let front = pages.len() - built["publications"][0]["catalogs"][0]["pages"].as_u64().unwrap() as usize;
    let mut found = changes(&diff).to_vec();
    found.sort_by_key(|change| change["kind"].to_string());
    let said: Vec<_> = found
        .iter()
        .map(|it| json!([it["kind"], it["field"], it["sku"], it["new"], it["editions"][0]["pages"]]))
        .collect();
    let price_pages = pages_with(&pages, front, &price[0])
        .into_iter()
        .filter(|it| pages_with(&pages, front, "$987.65").contains(it));
    assert_eq!(
        said,
        [
            json!(["price", "price", price[0], "$987.65", Vec::from_iter(price_pages)]),
            json!([
                "text",
                "description",
                null,
                "Now sealed under Xe133.",
                pages_with(&pages, front, "Xe133")
            ]),
        ]
    );
    assert_eq!(found[1]["item"], fact[0]);
    let named = strings(&diff["editions"][0]["pages"]);
    assert_eq!(texts(project, "changes.pdf").len(), named.len());
    for (change, word) in found.iter().zip(["987.65", "Xe133"]) {
        let position = named.iter().position(|page| change["editions"][0]["pages"][0] == *page).unwrap();
        assert_marked(project, "changes.pdf", position + 1, word, 2.0);
    }
}

#[test]
#[ignore = "needs ../shared, pdftotext and pdftoppm"]
fn one_price_and_one_description_are_exactly_two_changes_in_a_small_handbook() {
    one_price_and_one_description(&Project::workload(60));
}

#[test]
#[ignore = "needs ../shared, pdftotext and pdftoppm, and takes minutes"]
fn one_price_and_one_description_are_exactly_two_changes_in_a_thousand_pages() {
    let (project, tool) = (Project::empty(), crate::support::shared("tools/make-handbook"));
    succeed(Command::new(tool).args(["--substances", "10000"]).arg(project.path("")));
    one_price_and_one_description(&project);
}
