//! Runs cases/*.txt. A case is `=== title`, a transforms file, and steps, each followed by its expected lines:
//!
//! - `--- LANGUAGE: FACTS` runs the first transform, and gives its text and problems;
//! - `--- atoms: FACTS` gives the facts behind each independent piece of its print;
//! - `--- check LANGUAGES: FACTS` holds the file against a project with those;
//! - `--- mistakes` gives what keeps the file from compiling.

use galley_model::{Diagnostic, FactInfo};
use galley_transforms::Transforms;

use crate::support::{FILE, facts, languages, run, show};

fn step(source: &str, heading: &str) -> Vec<String> {
    let transforms = match Transforms::parse(FILE, source) {
        Ok(transforms) => transforms,
        Err(mistakes) => return mistakes.iter().map(placed).collect(),
    };
    let Some((command, listing)) = heading.split_once(':') else { return vec!["it compiles".to_owned()] };
    let facts = facts(listing);
    if let Some(printed) = command.strip_prefix("check") {
        let printed: Vec<_> = printed.split_whitespace().map(|tag| tag.parse().unwrap()).collect();
        let known = facts.iter().map(|fact| FactInfo {
            parts: fact.parts.iter().map(|(part, _)| part.clone()).collect(),
            ..FactInfo::new(fact.kind.clone(), String::new())
        });
        return transforms.check(&Vec::from_iter(known), &languages(), &printed).iter().map(placed).collect();
    }
    if command == "atoms" {
        let name = |index: &usize| format!("{}#{}", facts[*index].kind, facts[*index].seq);
        let atoms = run(&transforms, "en", &facts, &[]).atoms.into_iter();
        return atoms
            .map(|atom| format!("({})", Vec::from_iter(atom.facts.iter().map(name)).join(" ")))
            .collect();
    }
    let result = run(&transforms, command, &facts, &[]);
    let problems = result.problems.iter().map(|it| format!("{}: {} {}", it.place, label(it), it.message));
    [show(&result.text)].into_iter().filter(|text| !text.is_empty()).chain(problems).collect()
}

fn label(problem: &Diagnostic) -> String {
    format!("{}[{}]", if problem.is_error() { "error" } else { "warning" }, problem.code)
}

fn placed(problem: &Diagnostic) -> String {
    let (line, column) = (problem.place.line.unwrap(), problem.place.column.unwrap());
    format!("{line}:{column} {} {} / {}", label(problem), problem.message, problem.remedy)
}

#[test]
fn each_case_gives_its_lines_however_the_file_was_saved() {
    let mut failures = String::new();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/language/cases")).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        for case in text.split("=== ").skip(1) {
            let mut parts = case.split("\n--- ").map(|part| part.split_once('\n').unwrap_or((part, "")));
            let (title, source) = parts.next().unwrap();
            let saved = [source.to_owned(), format!("\u{feff}{}", source.replace('\n', "\r\n"))];
            assert!(parts.clone().next().is_some(), "`{title}` has no steps");
            for (heading, expected) in parts {
                let mut found = saved.iter().map(|source| step(source, heading).join("\n"));
                if let Some(found) = found.find(|found| found != expected.trim_end_matches('\n')) {
                    failures += &format!("=== {title}\n--- {heading}\n{found}\n");
                }
            }
        }
    }
    assert!(failures.is_empty(), "these steps gave other lines:\n{failures}");
}
