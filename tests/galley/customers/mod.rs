//! Customers' catalogs: what they say, what they do not say, and when they are made again.

mod pages;
mod property;

use std::io::{Cursor, Read};

use crate::support::{Project, parse, text_of};

const BUILD: &str = "build --date 2027-01-15";

fn file_of(customer: &str, extension: &str) -> String {
    format!("out/p/master/customers/{customer}.{extension}")
}

/// The text of each page of a PDF, without its white space.
fn page_texts(project: &Project, file: &str) -> Vec<String> {
    let document = lopdf::Document::load(project.path(file)).unwrap();
    let text = |page| document.extract_text(&[page]).unwrap().split_whitespace().collect();
    document.get_pages().into_keys().map(text).collect()
}

/// The rows of a workbook beneath its titles, each with a text for each column. It fails on a formula.
fn workbook_rows(project: &Project, file: &str) -> Vec<Vec<String>> {
    let mut book = zip::ZipArchive::new(Cursor::new(std::fs::read(project.path(file)).unwrap())).unwrap();
    let [strings, sheet] = ["xl/sharedStrings.xml", "xl/worksheets/sheet1.xml"].map(|name| {
        let mut xml = String::new();
        book.by_name(name).unwrap().read_to_string(&mut xml).unwrap();
        xml
    });
    let strings = Vec::from_iter(parse(&strings).root_element().children().map(text_of));
    let sheet = parse(&sheet);
    assert!(!sheet.descendants().any(|node| node.has_tag_name("f")));
    let rows = sheet.descendants().filter(|node| node.has_tag_name("row")).skip(1).map(|row| {
        let mut cells = vec![String::new(); 26];
        for cell in row.children() {
            let (column, value) = (cell.attribute("r").unwrap().as_bytes()[0] - b'A', text_of(cell));
            let is_text = cell.attribute("t") == Some("s");
            cells[usize::from(column)] =
                if is_text { strings[value.parse::<usize>().unwrap()].clone() } else { value };
        }
        cells
    });
    rows.collect()
}
