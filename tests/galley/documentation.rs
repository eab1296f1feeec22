//! The manual agrees with the program.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use walkdir::WalkDir;

use crate::support::{Project, repository};

/// Returns the path and text of each file beneath these folders that has this extension.
fn texts(folders: &[&str], extension: &str) -> Vec<(PathBuf, String)> {
    let entries = folders.iter().flat_map(|folder| WalkDir::new(repository().join(folder)));
    let paths = entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|it| it.extension().is_some_and(|it| it == extension));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Returns all of the program's Rust source as one text.
fn sources() -> String {
    texts(&["pipeline", "transforms/src", "xslt-like/src", "dtd/src"], "rs")
        .into_iter()
        .map(|(_, text)| text)
        .collect()
}

#[test]
fn the_manual_lists_every_diagnostic_code_and_no_other() {
    let (pages, sources) = (texts(&["docs/reference/diagnostics"], "md"), sources());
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
        "these are not in docs/reference/diagnostics"
    );
    let quoted: BTreeSet<_> = sources.split('"').collect();
    let unknown: Vec<_> = listed.difference(&quoted).collect();
    assert!(unknown.is_empty(), "nothing reports {unknown:?}");
}

/// Returns the lines of a Markdown page that are outside its code blocks.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("```").step_by(2).flat_map(str::lines)
}

/// Returns the targets of a page's links and pictures, except those on other sites.
fn relative_links(page: &str) -> impl Iterator<Item = &str> {
    let after_labels = prose(page).flat_map(|line| line.split("](").skip(1));
    after_labels.filter_map(|rest| rest.split(')').next()).filter(|target| !target.contains("://"))
}

/// Returns the anchor that GitHub gives each heading of a page.
fn anchors(page: &str) -> Vec<String> {
    let headings = prose(page).filter(|line| line.starts_with('#')).filter_map(|line| line.split_once(' '));
    let is_dropped = |c: char| !c.is_alphanumeric() && !matches!(c, ' ' | '-' | '_');
    headings.map(|(_, title)| title.to_lowercase().replace(is_dropped, "").replace(' ', "-")).collect()
}

#[test]
fn links_lead_to_files_and_headings_that_exist() {
    let mut broken = Vec::new();
    for (path, text) in texts(&["README.md", "CHANGELOG.md", "bench/README.md", "docs", "projects"], "md") {
        for link in relative_links(&text) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.parent().unwrap().join(file) };
            let has_anchor = || anchors(&fs::read_to_string(&target).unwrap()).iter().any(|it| it == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{} links to {link}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn each_part_of_the_manual_lists_all_its_pages() {
    for part in ["guide", "reference", "integrations", "internals"] {
        let folder = repository().join("docs").join(part);
        let contents = fs::read_to_string(folder.join("README.md")).unwrap();
        for entry in fs::read_dir(folder).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            if name.ends_with(".md") && name != "README.md" {
                assert!(relative_links(&contents).any(|it| it == name), "{part}/README.md lacks {name}");
            }
        }
    }
}

#[test]
fn the_code_cites_pages_that_exist() {
    let sources = sources();
    let cited = sources.split("docs/").skip(1).filter_map(|rest| Some(rest.split_once(".md")?.0));
    for page in cited.filter(|page| !page.contains(' ')) {
        assert!(repository().join(format!("docs/{page}.md")).exists(), "the code cites docs/{page}.md");
    }
}

#[test]
fn the_manual_names_every_command_and_flag() {
    let (manual, project) =
        (fs::read_to_string(repository().join("docs/reference/commands.md")).unwrap(), Project::empty());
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
