//! What preflight finds in the pages, and translations that go out and come back as a workbook.

use rust_xlsxwriter::Workbook;
use serde_json::{Value, json};

use crate::support::{Project, repository};

#[test]
fn resolution_is_that_at_which_an_image_prints_and_a_kept_layout_remembers_it() {
    let project = Project::empty();
    let picture = std::fs::read(repository().join("projects/handbook/images/flask.png")).unwrap();
    let pixels = u32::from_be_bytes(picture[16..20].try_into().unwrap());
    project.write("images/flask.png", picture);
    project.write("data/items.csv", "id,name,image\nflask,Flask \u{10FFFD},flask.png\n");
    project.write("data/prices.csv", "sku,currency,amount\nflask,EUR,1.00\n");
    project.write("styles/page.toml", "[element.Image]\nwidth = \"0.5in\"\nheight = \"9in\"\n");
    let found = |least: u32| {
        project.write("galley.toml", format!("format = 1\npreflight.image_resolution = {least}\n"));
        project.json("build")["preflight"].clone()
    };
    assert_eq!(found(2 * pixels)["low_resolution_images"], json!([]));

    let first = [format!("images/flask.png at {} ppi", 2 * pixels)];
    let expected = json!([{ "publication": "catalog", "count": 1, "first": first }]);
    let preflight = found(2 * pixels + 1);
    assert_eq!(preflight["low_resolution_images"], expected);
    assert!(preflight["missing_glyphs"][0]["first"][0].as_str().unwrap().contains("U+10FFFD"));
    assert_eq!(project.json("build")["preflight"], preflight);
    project.replace("data/prices.csv", "1.00", "2.00");
    assert_eq!(project.json("build")["preflight"], preflight);
    assert_eq!(project.json("build --no-pdf")["preflight"]["low_resolution_images"], Value::Null);
}

#[test]
fn a_workbook_that_comes_back_filled_leaves_nothing_missing() {
    let project = Project::example("starter");
    let settings = project.read("galley.toml");
    let sent = project.json("translations export --language it --output it.xlsx");
    project.write("galley.toml", format!("{settings}\n[sources.sent]\npath = \"it.xlsx\"\n"));
    let rows = project.json("query \"SELECT key, [source@en] FROM sent.translations\"")["rows"].clone();
    let rows = rows.as_array().unwrap();
    assert_eq!(sent["languages"][0]["texts"], rows.len());
    assert!(rows.iter().any(|row| row[0] == "phrase:galley.see"));

    // Under a title, with the columns and rows in another order, and with text that looks like a formula.
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write(0, 0, "For the spring catalog").unwrap();
    sheet.write_row(2, 0, ["Translation@IT", "Source", "Key "]).unwrap();
    for (row, number) in rows.iter().rev().zip(3..) {
        let [key, source] = [0, 1].map(|column| row[column].as_str().unwrap());
        sheet.write_row(number, 0, [&format!("=è \"{source}\"; "), source, key]).unwrap();
    }
    book.save(project.path("back.xlsx")).unwrap();
    assert_eq!(project.json("translations import back.xlsx")["added"], rows.len());
    assert_eq!(project.json("translations import back.xlsx")["unchanged"], rows.len());
    assert_eq!(project.json("translations export --language it")["languages"][0]["texts"], 0);
    assert!(!project.read("data/facts.translations.csv").contains("\"=è"));
}

#[test]
fn an_import_that_does_not_load_leaves_the_data_as_it_was() {
    let project = Project::empty();
    project.write("galley.toml", "format = 1\n[facts.cas]\ncheck = \"cas\"\ntranslate = true\n");
    project.write("data/items.csv", "id,name,cas@en\na,Acetone,67-64-1\n");
    let import = |key: &str, source: &str, target: &str| {
        let unit =
            format!("<trans-unit id='{key}'><source>{source}</source><target>{target}</target></trans-unit>");
        project
            .write("de.xlf", format!("<xliff><file target-language='de'><body>{unit}</body></file></xliff>"));
        project.command("translations import de.xlf --confirm all").output().unwrap().status.code()
    };
    assert_eq!(import("item:a/cas#1", "67-64-1", "67-64-2"), Some(1));
    assert_eq!(project.names("data"), ["data/items.csv"]);
    assert_eq!(import("item:a/name#1", "Acetone", "Aceton"), Some(0));
    let kept = project.read("data/facts.translations.csv");
    assert_eq!(import("item:a/cas#1", "67-64-1", "67-64-2"), Some(1));
    assert_eq!(project.read("data/facts.translations.csv"), kept);
}
