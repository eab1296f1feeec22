//! `galley press`, on a small price list in two editions.

mod approval;
mod barcodes;
mod changes;
mod content;
mod designs;
mod pictures;
mod plates;
mod profile;
mod splitting;
mod stored;
mod structure;

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use lopdf::Document;
use lopdf::content::Operation;
use serde_json::Value;

use crate::support::Project;

const FOLDER: &str = "runs/1/press/list/master";

/// The trim is 300 by 400 points, with 9 of bleed. `[press]` comes last, so that tests can add to it.
const SETTINGS: &str = r#"format = 1

[page]
size = "300pt x 400pt"
margin = "40pt"
columns = 1

[publications.list]
root = "list"
editions.north = { currency = "EUR", cover = "cover", price_note = "Prices in euros" }
editions.south = { currency = "CHF", cover = "cover", price_note = "Prices in francs" }

[press]
profile = "press/tiny.icc"
condition = "TINY1"
bleed = "9pt"
signature = 4
"#;

const ITEMS: &str = "id,kind,parent,name,image,text
list,section,,Tool List,,
saws,section,list,Saws,,
vices,section,list,Vices,,
cover,section,,Tools of the Trade,,
other-cover,section,,Southern Tools,,
terms,section,,Terms,,
terms-text,text,terms,,,Goods travel at the buyer's risk.
welcome,section,,Welcome,,
welcome-text,text,welcome,,,Everything here is in stock.
";

/// A cover, the contents, and two pages of products.
fn list() -> Project {
    let project = Project::empty();
    let (mut items, mut prices) = (ITEMS.to_owned(), "sku,currency,amount\n".to_owned());
    for number in 1..=9 {
        let section = if number < 5 { "saws" } else { "vices" };
        let image = ["", "photo.png", "drawing.png"].get(number).unwrap_or(&"");
        items += &format!("T{number},product,{section},Tool {number},{image},\n");
        prices += &format!("T{number},EUR,{number}.50\nT{number},CHF,1{number}.25\n");
    }
    project.write("galley.toml", SETTINGS);
    project.write("data/items.csv", items);
    project.write("data/prices.csv", prices);
    project.write("press/tiny.icc", profile::tiny());
    project.write("images/photo.png", png(|x| if x < 40 { [255; 3] } else { [200, 30, 30] }));
    project.write("images/drawing.png", png(|x| [x as u8; 3]));
    project
}

fn png(color: fn(u32) -> [u8; 3]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    RgbImage::from_fn(80, 80, |x, _| Rgb(color(x))).write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

fn add_settings(project: &Project, more: &str) {
    project.write("galley.toml", project.read("galley.toml") + more + "\n");
}

fn approve(project: &Project) {
    project.run("build");
    project.run("approve 1");
}

/// The outcome as JSON, whether it succeeds or not.
fn outcome(project: &Project, command: &str) -> Value {
    let output = project.command(&format!("--json {command}")).output().unwrap();
    let outcome: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(if outcome["ok"] == true { 0 } else { 1 }));
    outcome
}

/// Each diagnostic, as "severity code: message".
fn said(outcome: &Value) -> Vec<String> {
    let text = |it: &Value| ["severity", "code", "message"].map(|key| it[key].as_str().unwrap().to_owned());
    let all = outcome["diagnostics"].as_array().unwrap().iter().map(text);
    all.map(|[severity, code, message]| format!("{severity} {code}: {message}")).collect()
}

fn ticket(project: &Project) -> Value {
    serde_json::from_str(&project.read(&format!("{FOLDER}/ticket.en.json"))).unwrap()
}

fn open(project: &Project, file: &str) -> Document {
    Document::load(project.path(&format!("{FOLDER}/{file}.pdf"))).unwrap()
}

/// Returns the drawing operations of a page. Pages count from 1.
fn operations(document: &Document, page: u32) -> Vec<Operation> {
    document.get_and_decode_page_content(document.get_pages()[&page]).unwrap().operations
}

/// The words of each page of a press file, or the label of the designer's page that it shows.
fn pages(project: &Project, file: &str) -> Vec<String> {
    pages_of(&open(project, file))
}

/// A designer's page starts with its label, as a comment.
fn pages_of(document: &Document) -> Vec<String> {
    let words = |(number, page)| {
        let resources =
            document.get_dict_in_dict(document.get_dictionary(page).unwrap(), b"Resources").unwrap();
        let label = |shown: Operation| {
            let objects = document.get_dict_in_dict(resources, b"XObject").unwrap();
            let object = objects.get_deref(shown.operands[0].as_name().unwrap(), document).unwrap();
            let content = String::from_utf8(object.as_stream().unwrap().get_plain_content().ok()?).ok()?;
            content.lines().find_map(|line| line.strip_prefix('%')).map(String::from)
        };
        let label = operations(document, number).into_iter().filter(|it| it.operator == "Do").find_map(label);
        label.unwrap_or_else(|| document.extract_text(&[number]).unwrap().split_whitespace().collect())
    };
    document.get_pages().into_iter().map(words).collect()
}

/// The letters of each page. A press file has those that the editions share first, so their order is not the proof's.
fn letters(pages: &[String]) -> Vec<String> {
    pages.iter().map(|page| String::from_iter(sorted(page.chars()))).collect()
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}
