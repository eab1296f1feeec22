//! The manual agrees with the program.

use std::collections::BTreeSet;
use std::fs;

use walkdir::WalkDir;

use crate::support::{Project, repository};

/// The text of each file with this extension beneath these folders, by its path.
fn texts(folders: &[&str], extension: &str) -> Vec<(std::path::PathBuf, String)> {
    let entries = folders.iter().flat_map(|folder| WalkDir::new(repository().join(folder)));
    let paths = entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|it| it.extension().is_some_and(|it| it == extension));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn sources() -> String {
    texts(&["pipeline", "transforms/src", "xslt-like/src", "dtd/src"], "rs")
        .into_iter()
        .map(|(_, text)| text)
        .collect()
}

#[test]
fn the_manual_lists_every_diagnostic_code_and_no_other() {
    let (pages, sources) = (texts(&["docs/diagnostics"], "md"), sources());
    let rows = pages.iter().flat_map(|(_, text)| text.lines()).filter_map(|line| line.strip_prefix("| `"));
    let listed: BTreeSet<_> = rows.filter_map(|row| row.split('`').next()).collect();
    let calls = ["Diagnostic::error(", "Diagnostic::warning("]
        .into_iter()
        .flat_map(|call| sources.split(call).skip(1));
    let made: BTreeSet<_> =
        calls.filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next()).collect();
    assert!(made.len() > 50);
    assert_eq!(
        Vec::from_iter(made.difference(&listed)),
        Vec::<&&str>::new(),
        "these are not in docs/diagnostics"
    );
    let unknown: Vec<_> = listed.iter().filter(|code| !sources.contains(&format!("\"{code}\""))).collect();
    assert!(unknown.is_empty(), "nothing reports {unknown:?}");
}

#[test]
fn links_and_remedies_name_pages_that_exist() {
    for (path, text) in texts(&["README.md", "docs", "projects"], "md") {
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(path.parent().unwrap().join(target).exists(), "{} links to {target}", path.display());
        }
    }
    let sources = sources();
    for page in sources
        .split("docs/")
        .skip(1)
        .filter_map(|rest| rest.split_once(".md"))
        .filter(|(page, _)| !page.contains(' '))
    {
        assert!(
            repository().join(format!("docs/{}.md", page.0)).exists(),
            "the code cites docs/{}.md",
            page.0
        );
    }
}

#[test]
fn the_manual_names_every_command_and_flag() {
    let (manual, project) =
        (fs::read_to_string(repository().join("docs/commands.md")).unwrap(), Project::empty());
    let help = project.run("--help");
    let commands = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands =
        commands.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    for command in commands.filter(|command| *command != "help") {
        assert!(manual.contains(&format!("`{command}")), "{command}");
        let help = project.run(&format!("{command} --help"));
        for flag in help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help") {
            assert!(manual.contains(flag), "{command} {flag}");
        }
    }
}
