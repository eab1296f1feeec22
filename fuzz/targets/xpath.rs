//! Any expression is refused with a place inside it, or selects nodes in document order.
#![no_main]

use galley_xslt::XPath;

libfuzzer_sys::fuzz_target!(|source: &str| {
    let document = galley_fuzz::sample();
    match XPath::compile(source) {
        Ok(path) => {
            let _ = path.string(&document);
            assert!(path.select(&document).unwrap_or_default().is_sorted_by(|a, b| a < b));
        }
        Err(error) => assert!(source.get(error.span).is_some()),
    }
});
