//! Page wrappers, against pages and sites that the tests make.

mod fetching;
mod find;
mod inference;
mod pages;
mod prices;
mod shop;
pub mod site;

use serde_json::Value;

use crate::support::Project;

const FIELDS: &str = "[fields.name]\nselector = 'b'\n[fields.price]\nselector = '.price'\ntype = 'price'\n";

/// A project with the wrapper `shop`, whose records are `li`. `more` is further keys, then further tables.
pub fn wrapped(url: &str, more: &str) -> Project {
    let project = Project::empty();
    project.write("galley.toml", "format = 1\n");
    let delay = if more.contains("delay") { "" } else { "delay = 0" };
    project.write(
        "wrappers/shop.toml",
        format!("format = 1\nurl = '{url}'\nrecords = 'li'\n{delay}\n{more}\n{FIELDS}"),
    );
    project
}

/// A record for each name.
pub fn list(names: &str) -> String {
    names.split(' ').map(|name| format!("<li><b>{name}</b><span class=price>$1.50</span></li>")).collect()
}

pub fn outcome(project: &Project, arguments: &[&str]) -> Value {
    let output = project.command("--json").args(arguments).output().unwrap();
    let outcome: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(output.status.code(), Some(i32::from(outcome["ok"] == false)));
    outcome
}

/// The rows, with `|` between values and a space between rows; or the code of the first error.
pub fn ask(project: &Project, sql: &str) -> String {
    let outcome = outcome(project, &["query", sql]);
    let Some(rows) = outcome["rows"].as_array() else {
        return outcome["diagnostics"][0]["code"].as_str().unwrap().into();
    };
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |row: &Value| Vec::from_iter(row.as_array().unwrap().iter().map(text)).join("|");
    Vec::from_iter(rows.iter().map(row)).join(" ")
}

fn names(project: &Project) -> String {
    ask(project, "SELECT name FROM shop.records")
}
