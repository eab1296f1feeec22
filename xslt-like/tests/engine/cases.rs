//! Runs the cases in tests/cases. A case starts with `## title`, and has these parts, each of any number of
//! lines:
//!
//! - `sheet:` declarations, and `body:` the content of a template for the root, which follows them;
//! - `input:` the document, by default `<a/>`;
//! - `file NAME:` another file, or `module NAME:` the declarations of another stylesheet;
//! - `result:` the output, and `problems:` the code and place of each diagnostic, by default none;
//! - `xsltproc:` why that processor gives something else.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use galley_model::Diagnostics;

use crate::support::{INPUT, Memory, SHEET, root_template, sheet};

const KEYS: [&str; 8] = ["sheet", "body", "input", "file", "module", "result", "problems", "xsltproc"];

struct Case {
    title: String,
    parts: BTreeMap<String, String>,
}

impl Case {
    fn parse(text: &str) -> Self {
        let (title, rest) = text.split_once('\n').unwrap();
        let (mut parts, mut current) = (BTreeMap::<String, String>::new(), "");
        for line in rest.lines() {
            let is_key = |(key, _): &(&str, &str)| KEYS.contains(&key.split(' ').next().unwrap());
            let (key, text) = line.split_once(':').filter(is_key).unwrap_or((current, line));
            *parts.entry(key.to_owned()).or_default() += &format!("{text}\n");
            current = key;
        }
        Self { title: title.to_owned(), parts }
    }

    fn part(&self, key: &str) -> Option<&str> {
        self.parts.get(key).map(|text| text.trim())
    }

    fn files(&self) -> Memory {
        let template =
            self.part("body").map_or("<xsl:output omit-xml-declaration='yes'/>".into(), root_template);
        let declarations = format!("{}{template}", self.part("sheet").unwrap_or_default());
        let files = Memory::new(&declarations, self.part("input").unwrap_or("<a/>"));
        self.parts.iter().fold(files, |files, (key, text)| match key.split_once(' ') {
            Some(("module", name)) => files.with(name, sheet(text.trim())),
            Some((_, name)) => files.with(name, text.trim()),
            None => files,
        })
    }
}

fn all() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let texts =
        folder.read_dir().unwrap().map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
    let cases: Vec<Case> =
        texts.flat_map(|text| text.split("## ").skip(1).map(Case::parse).collect::<Vec<_>>()).collect();
    assert!(!cases.is_empty());
    cases
}

fn listed(problems: &Diagnostics) -> String {
    problems
        .iter()
        .map(|problem| format!("{} {}", problem.code, problem.place))
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn each_case_gives_its_result_and_its_problems() {
    let mut failures = String::new();
    for case in all() {
        let (result, problems) = match case.files().transform() {
            Ok((out, report)) => (Some(String::from_utf8(out).unwrap()), report.warnings),
            Err(problems) => (None, problems),
        };
        let result = result.as_deref().map(str::trim);
        if result != case.part("result") || listed(&problems) != case.part("problems").unwrap_or_default() {
            failures += &format!("## {}\n{}\n{problems}\n", case.title, result.unwrap_or("(no result)"));
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
#[ignore = "needs xsltproc"]
fn xsltproc_gives_the_same_results() {
    let mut failures = String::new();
    for case in all().iter().filter(|case| case.part("problems").is_none() && case.part("xsltproc").is_none())
    {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in case.files().0 {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        let output =
            Command::new("xsltproc").args(["--nonet", SHEET, INPUT]).current_dir(&folder).output().unwrap();
        let result = String::from_utf8_lossy(&output.stdout);
        if Some(result.trim()) != case.part("result") {
            failures += &format!("## {}\n{result}\n", case.title);
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
