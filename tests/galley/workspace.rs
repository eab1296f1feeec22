//! The crates are set up so that all their tests run.

use std::fs;

use walkdir::WalkDir;

use crate::support::repository;

/// Most crates have `test = false`, which saves compiling them twice. Cargo then skips their unit tests in silence.
#[test]
fn no_unit_test_is_in_a_crate_whose_unit_tests_are_off() {
    let in_pipeline = fs::read_dir(repository().join("pipeline")).unwrap().map(|it| it.unwrap().path());
    let mut checked = 0;
    for folder in in_pipeline.chain(["dtd", "transforms", "xslt-like"].map(|it| repository().join(it))) {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        if manifest.lines().any(|line| line == "test = false") {
            for file in WalkDir::new(folder.join("src")).into_iter().map(|it| it.unwrap().into_path()) {
                let text = fs::read_to_string(&file).unwrap_or_default();
                assert!(!text.contains("#[cfg(test)]"), "the tests of {} never run", file.display());
                checked += 1;
            }
        }
    }
    assert!(checked > 0);
}
