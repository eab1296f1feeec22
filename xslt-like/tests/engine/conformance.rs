//! The XSLT 1.0 cases of the Apache Xalan project.

use std::path::{Path, PathBuf};
use std::process::Command;

/// The cases whose expected file is one processor's choice. docs/xslt.md gives the reason for each.
const DIFFERENT: [&str; 5] = [
    "attribset/attribset27",
    "numberformat/numberformat07",
    "numberformat/numberformat25",
    "numbering/numbering14",
    "sort/sort27",
];

/// Builds the example that runs the engine alone.
fn processor() -> PathBuf {
    let arguments = ["build", "--quiet", "--example", "transform", "--message-format=json"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    messages.filter_map(|message| message.unwrap()["executable"].as_str().map(PathBuf::from)).last().unwrap()
}

#[test]
#[ignore = "needs ../shared and Python"]
fn all_cases_agree_but_the_documented_ones() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared");
    let mut runner = Command::new(shared.join("tools/run-xslt-suite"));
    let output = runner.arg(shared.join("data/xslt-conformance")).arg(processor()).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    let different: Vec<&str> = report.lines().filter_map(|line| line.strip_prefix("differs: ")).collect();
    assert_eq!(different, DIFFERENT, "{report}");
}
