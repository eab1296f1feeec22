//! `galley diff`, against what was done to the data and against poppler's reading of the pages.

mod catalog;
mod pages;
mod properties;

use serde_json::Value;

fn changes(diff: &Value) -> &[Value] {
    diff["changes"].as_array().unwrap()
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect()
}
