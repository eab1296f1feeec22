#![allow(clippy::unwrap_used)]

mod capitals;
mod dates;
mod filing;
mod numbers;
mod prices;
mod quantities;
mod words;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(300) }
}

/// Shows a no-break space as `_`, and a narrow one as `~`.
fn visible(text: &str) -> String {
    text.replace('\u{a0}', "_").replace('\u{202f}', "~")
}
