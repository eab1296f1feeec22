//! How many seeds a property test tries.

use std::ops::Range;

/// The first third of `all`, which keeps a plain `cargo test` quick. With `GALLEY_SEEDS=all` it is all of them, and
/// with a number there it is that many.
pub fn seeds(all: Range<u64>) -> Range<u64> {
    let count = match std::env::var("GALLEY_SEEDS").as_deref() {
        Ok("all") => all.end - all.start,
        Ok(count) => count.parse().unwrap(),
        Err(_) => ((all.end - all.start) / 3).max(1),
    };
    all.start..all.start + count
}
