//! Any two files are read or refused at a line, and each article has a number and only text that XML can hold.
#![no_main]

use galley_model::xml::is_char;
use galley_tabular::datanorm::Delivery;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (first, second) = galley_fuzz::split(data);
    let mut delivery = Delivery::default();
    for file in [first, second] {
        if let Err(problem) = delivery.read(file, "DATANORM.001") {
            assert!(problem.place.file.is_some() && problem.place.line.is_some());
        }
    }
    for article in delivery.articles() {
        assert!(!article.number.is_empty());
        assert!(article.names.iter().chain([&article.description]).all(|text| text.chars().all(is_char)));
    }
});
