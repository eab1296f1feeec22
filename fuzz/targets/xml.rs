//! Any document that the XSLT engine accepts can be written, and reads back as the same document.
#![no_main]

use std::sync::LazyLock;

use galley_fuzz::{OneFile, parse, split};
use galley_xslt::{Document, Stylesheet};

const COPY: OneFile = OneFile {
    ending: "copy.xsl",
    content: b"<xsl:transform version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>\
        <xsl:template match='/'><xsl:copy-of select='.'/></xsl:template></xsl:transform>",
};

fn written(document: &Document) -> String {
    static SHEET: LazyLock<Stylesheet> = LazyLock::new(|| Stylesheet::compile("copy.xsl", &COPY).unwrap());
    let mut out = Vec::new();
    SHEET.transform_fragment(document, &[], &COPY, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (xml, content) = split(data);
    if let Ok(document) = Document::parse(xml, "in.xml", &OneFile { ending: ".dtd", content }) {
        let once = written(&document);
        assert_eq!(written(&parse(once.as_bytes()).unwrap()), once);
    }
});
