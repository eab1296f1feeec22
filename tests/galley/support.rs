//! A project in a temporary folder, and the binary that is run on it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use roxmltree::{Document, Node, ParsingOptions};
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Project {
    folder: TempDir,
    pub database: Option<String>,
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn shared(path: &str) -> PathBuf {
    repository().join("../shared").join(path)
}

/// Runs a command that has to succeed, and gives its standard output.
pub fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } =
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(status.success(), "{command:?}\n{stdout:.4000}\n{stderr:.4000}");
    stdout
}

pub fn parse(xml: &str) -> Document<'_> {
    Document::parse_with_options(xml, ParsingOptions { allow_dtd: true, ..Default::default() }).unwrap()
}

pub fn text_of(node: Node) -> String {
    node.descendants().filter(Node::is_text).filter_map(|text| text.text()).collect()
}

impl Project {
    pub fn empty() -> Self {
        Self { folder: TempDir::new().unwrap(), database: None }
    }

    pub fn example(name: &str) -> Self {
        let project = Self::empty();
        project.run(&format!("init . --example {name}"));
        project
    }

    /// A project of real substances with 19 editions.
    pub fn workload(substances: usize) -> Self {
        let project = Self::empty();
        succeed(
            Command::new(shared("tools/make-handbook"))
                .arg(project.path(""))
                .arg(format!("--substances={substances}")),
        );
        project
    }

    /// The same inputs, with no store, no output and no cache.
    pub fn fresh_copy(&self) -> Self {
        let copy = Self::empty();
        let is_written =
            |name: &str| ["out/", "runs/", ".galley/", "galley.db"].iter().any(|it| name.starts_with(it));
        for name in self.names("").iter().filter(|name| !is_written(name)) {
            copy.write(name, fs::read(self.path(name)).unwrap());
        }
        copy
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    pub fn replace(&self, file: &str, old: &str, new: &str) {
        assert!(self.read(file).contains(old), "{file} has no {old}");
        self.write(file, self.read(file).replacen(old, new, 1));
    }

    /// The files beneath a folder, from the project's.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let files = WalkDir::new(self.path(folder)).sort_by_file_name().into_iter().flatten();
        let files = files.filter(|entry| entry.file_type().is_file());
        files
            .map(|it| {
                it.path().strip_prefix(self.folder.path()).unwrap().to_str().unwrap().replace('\\', "/")
            })
            .collect()
    }

    /// All that is published but the report, which has times in it.
    pub fn outputs(&self) -> BTreeMap<String, Vec<u8>> {
        let names = self
            .names("out")
            .into_iter()
            .filter(|name| name != "out/report.json" && !name.starts_with("out/."));
        names.map(|name| (name.clone(), fs::read(self.path(&name)).unwrap())).collect()
    }

    pub fn assert_outputs(&self, expected: &BTreeMap<String, Vec<u8>>) {
        let outputs = self.outputs();
        assert!(!outputs.is_empty());
        assert_eq!(Vec::from_iter(outputs.keys()), Vec::from_iter(expected.keys()));
        outputs.iter().for_each(|(name, bytes)| assert!(*bytes == expected[name], "{name} differs"));
    }

    /// The arguments may start with `-C` and a folder within the project.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_galley"));
        let inner = arguments.strip_prefix("-C ").and_then(|rest| rest.split_once(' '));
        let (folder, arguments) =
            inner.map_or((self.folder.path().into(), arguments), |(it, rest)| (self.path(it), rest));
        command.arg("-C").arg(folder);
        for (piece, is_quoted) in arguments.split('"').zip([false, true].into_iter().cycle()) {
            command.args(if is_quoted { vec![piece] } else { piece.split_whitespace().collect() });
        }
        command.env("GALLEY_DATABASE_URL", self.database.as_deref().unwrap_or_default());
        command
    }

    pub fn run(&self, arguments: &str) -> String {
        succeed(&mut self.command(arguments))
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("--json {arguments}"))).unwrap()
    }
}
