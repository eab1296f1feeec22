//! The limits on attempts to sign in.

use std::time::{Duration, Instant};

use galley_workbench::accounts::Attempts;

#[test]
fn each_limit_holds_until_its_attempts_are_old() {
    let (attempts, start) = (Attempts::default(), Instant::now());
    let attempt = |name: &str, host: u8, minute: u64| {
        attempts.begin(name, [127, 0, 0, host].into(), start + Duration::from_secs(60 * minute))
    };
    assert_eq!((0..9).filter(|_| attempt("a", 1, 0).is_ok()).count(), 5);
    assert_eq!(attempt("a", 1, 5), Err(Duration::from_secs(600)));
    assert_eq!((2..99).filter(|host| attempt("a", *host, 5).is_ok()).count(), 20);
    assert_eq!((0..200).filter(|name| attempt(&name.to_string(), 1, 5).is_ok()).count(), 95);
    assert_eq!(attempt("a", 1, 15), Ok(()));
}
