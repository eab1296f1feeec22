//! Any stylesheet is refused with a place, or writes well-formed XML unless it switches escaping off.
#![no_main]

use galley_fuzz::{OneFile, parse, sample};
use galley_xslt::Stylesheet;

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    let files = OneFile { ending: "main.xsl", content };
    let sheet = match Stylesheet::compile("main.xsl", &files) {
        Ok(sheet) => sheet,
        Err(problems) => return assert!(problems.iter().all(|problem| problem.place.file.is_some())),
    };
    let (input, mut out) = (sample(), b"<result>".to_vec());
    if sheet.transform_fragment(&input, &[], &files, &mut out).is_err() {
        return;
    }
    let _ = sheet.transform(&input, &[], &files, &mut std::io::sink());
    out.extend(b"</result>");
    if let Err(problem) = parse(&out) {
        let may_be_raw = String::from_utf8_lossy(content).contains("disable-output-escaping");
        assert!(may_be_raw || problem.code == "xml-limit", "{problem}");
    }
});
