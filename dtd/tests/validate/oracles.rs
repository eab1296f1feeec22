//! Agreement with other people's verdicts, DTDs and tools.

use std::fs;
use std::path::Path;
use std::process::Command;

use galley_dtd::validate_file;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::{check, codes};

const SAMPLE: &str = include_str!("sample.xml");
const DOCBOOK: &str = "/usr/share/xml/docbook/schema/dtd/4.2";

/// The sample with one seeded change to a line or a character of its body, or to a content model.
fn mutants(count: usize) -> impl Iterator<Item = String> {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    (0..count).map(move |_| {
        let mut below = |end: usize| random.next_u32() as usize % end;
        let mut lines: Vec<Vec<char>> = SAMPLE.lines().map(|line| line.chars().collect()).collect();
        let body = SAMPLE.lines().position(|line| line.starts_with("<list")).unwrap();
        let [line, other] = [(); 2].map(|()| body + below(lines.len() - body));
        let at = below(lines[line].len());
        match below(7) {
            0 => drop(lines.remove(line)),
            1 => lines.insert(other, lines[line].clone()),
            2 => lines.swap(line, other),
            3 => drop(lines[line].remove(at)),
            4 | 5 => lines[line].insert(at, b"<>&\"'= /a1-]"[below(12)].into()),
            _ => {
                let signs = lines[4..8].iter_mut().flatten().filter(|c| "?*+".contains(**c));
                *signs.into_iter().nth(below(7)).unwrap() = b"?*+ "[below(4)].into();
            }
        }
        lines.join(&'\n').into_iter().collect()
    })
}

#[test]
fn every_report_on_a_damaged_document_has_a_place() {
    assert_eq!(check(SAMPLE).to_string(), "");
    for problem in mutants(1000).flat_map(check) {
        assert!(problem.place.line.is_some() && problem.place.column.is_some(), "{problem}");
    }
    for end in (0..SAMPLE.trim_end().len()).filter(|end| SAMPLE.is_char_boundary(*end)) {
        assert!(check(&SAMPLE[..end]).has_errors(), "cut at {end}");
    }
}

#[test]
#[ignore = "needs xmllint"]
fn verdicts_agree_with_xmllint() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mutant.xml");
    let mut valid = 0;
    for mutant in mutants(1500) {
        fs::write(&path, &mutant).unwrap();
        let peer = Command::new("xmllint")
            .args(["--valid", "--noout", "--noent", "--nonet"])
            .arg(&path)
            .output()
            .unwrap();
        let problems = check(&mutant);
        let theirs = String::from_utf8_lossy(&peer.stderr);
        assert_eq!(!problems.has_errors(), peer.status.success(), "{mutant}\n{problems}\n{theirs}");
        valid += usize::from(peer.status.success());
    }
    assert!((100..1400).contains(&valid), "{valid} valid mutants test too little");
}

#[test]
#[ignore = "needs ../shared"]
fn verdicts_agree_with_the_cals_test_suite() {
    let suite = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/cals");
    let expected = fs::read_to_string(suite.join("expected.tsv")).unwrap();
    let rows = expected.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let rows: Vec<_> = rows.filter(|row| row[3] == "exchange").collect();
    assert!(!rows.is_empty());
    for row in rows {
        let problems = validate_file(&suite.join(row[0]), row[0]);
        let table = format!("in table {}", row[1]);
        let invalid =
            problems.iter().any(|problem| problem.is_error() && problem.message.starts_with(&table));
        assert_eq!(invalid, row[2] == "invalid", "{row:?}\n{problems}");
    }
}

#[test]
#[ignore = "needs docbook-xml"]
fn the_oasis_dtds_are_read() {
    let table =
        "<table><title>T</title><tgroup cols='1'><tbody><row><entry>a</entry></row></tbody></tgroup></table>";
    let article = format!("<article><title>&eacute;</title>{table}</article>");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("oasis.xml");
    for (root, dtd, body) in [("table", "soextblx.dtd", table), ("article", "docbookx.dtd", &article)] {
        let validate = |body: &str| {
            let title = if root == "table" { "[<!ELEMENT title (#PCDATA)>]" } else { "" };
            fs::write(&path, format!("<!DOCTYPE {root} SYSTEM '{DOCBOOK}/{dtd}' {title}>{body}")).unwrap();
            validate_file(&path, "oasis.xml")
        };
        assert_eq!(validate(body).to_string(), "");
        assert_eq!(codes(&validate(&body.replace("<row>", "<row valign='up'>"))), ["attribute-value"]);
    }
}
