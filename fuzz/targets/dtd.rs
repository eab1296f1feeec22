//! Any document with any DTD is validated, and each problem has a place.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (xml, dtd) = galley_fuzz::split(data);
    let problems =
        galley_dtd::validate(xml, "in.xml", &|id| galley_dtd::built_in(id).or_else(|_| Ok(dtd.to_vec())));
    assert!(problems.iter().all(|problem| problem.place.file.is_some()));
});
