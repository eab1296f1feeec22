#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod cases;
mod files;
mod grid;
mod limits;
mod oracles;

use galley_model::Diagnostics;

fn check(document: impl AsRef<[u8]>) -> Diagnostics {
    galley_dtd::validate(document.as_ref(), "doc.xml", &galley_dtd::built_in)
}

fn codes(problems: &Diagnostics) -> Vec<&str> {
    problems.iter().map(|problem| &*problem.code).collect()
}
