//! What callers of `Stylesheet` rely on, and what a case file cannot hold.

use galley_xslt::{Document, Stylesheet};

use crate::support::{INPUT, Memory, SHEET, root_template, sheet};

fn compiled(declarations: &str) -> Stylesheet {
    Stylesheet::compile(SHEET, &Memory::new(declarations, "")).unwrap()
}

fn fragment(sheet: &Stylesheet, input: &str, params: &[(&str, &str)]) -> String {
    let (files, mut out) = (Memory::default(), Vec::new());
    let input = Document::parse(input.as_bytes(), INPUT, &files).unwrap();
    assert!(sheet.transform_fragment(&input, params, &files, &mut out).unwrap().warnings.is_empty());
    String::from_utf8(out).unwrap()
}

#[test]
fn a_fragment_is_plain_utf8_xml_whatever_the_output_settings() {
    let sheet = compiled(
        "<xsl:output method='html' encoding='ASCII' indent='yes' doctype-system='a.dtd' doctype-public='A'/>\
         <xsl:strip-space elements='*'/><xsl:template match='/'><xsl:copy-of select='.'/></xsl:template>",
    );
    assert_eq!(fragment(&sheet, "<p> <br/> <b>é</b></p>", &[]), "<p><br/><b>é</b></p>");
    assert_eq!(
        (sheet.doctype_system(), sheet.doctype_public(), sheet.writes_xml()),
        (Some("a.dtd"), Some("A"), false)
    );
}

#[test]
fn parameters_are_text_and_do_not_reach_variables() {
    let globals = "<xsl:param name='p'/><xsl:variable name='v' select='1'/>";
    let sheet = compiled(&(root_template("<xsl:value-of select='concat($p, $v)'/>") + globals));
    assert_eq!(fragment(&sheet, "<a/>", &[("p", "<'\"&"), ("v", "2"), ("other", "3")]), "&lt;'\"&amp;1");
}

#[test]
fn threads_share_a_stylesheet_and_ids_differ_between_inputs() {
    let sheet = compiled(&root_template("<xsl:value-of select='generate-id(a)'/>"));
    let ids = std::thread::scope(|scope| {
        ["<a>1</a>", "<a>1</a>", "<a>2</a>"]
            .map(|input| scope.spawn(|| fragment(&sheet, input, &[])))
            .map(|run| run.join().unwrap())
    });
    assert_eq!(ids[0], ids[1]);
    assert_ne!(ids[0], ids[2]);
}

#[test]
fn messages_are_reported_also_when_the_transform_fails() {
    let body = "<b/><xsl:message>at <xsl:value-of select='name(*)'/></xsl:message>\
        <xsl:if test='bad'><xsl:message terminate='yes'>no</xsl:message></xsl:if>";
    assert_eq!(Memory::new(&root_template(body), "<a/>").transform().unwrap().1.messages, ["at a"]);
    let (files, mut out) = (Memory::default(), b"before".to_vec());
    let input = Document::parse(b"<bad/>", INPUT, &files).unwrap();
    let problem =
        compiled(&root_template(body)).transform_fragment(&input, &[], &files, &mut out).unwrap_err();
    assert_eq!(problem.message, "the stylesheet stopped: no\n  after the message: at bad");
    assert_eq!(out, b"before");
}

#[test]
fn the_resolver_is_asked_for_uris_with_a_scheme() {
    let files = Memory::new("<xsl:import href='galley:publish.xsl'/>", "<a/>")
        .with("galley:publish.xsl", sheet("<xsl:include href='tables.xsl'/>"))
        .with("galley:tables.xsl", sheet(&root_template("built in")));
    assert_eq!(files.result(), "built in");
}

#[test]
fn input_may_be_saved_in_any_usual_way() {
    let utf16: Vec<u8> = "\u{FEFF}<a>é\n</a>".encode_utf16().flat_map(u16::to_be_bytes).collect();
    let latin1 = b"<?xml version='1.0' encoding='ISO-8859-1'?><a>\xE9\r</a>";
    let copy = root_template("<xsl:copy-of select='.'/>");
    for input in [&utf16, &latin1[..], "\u{FEFF}<?xml version='1.0'?>\r\n<a>é\r\n</a>\r\n".as_bytes()] {
        assert_eq!(Memory::new(&copy, input).result(), "<a>é\n</a>");
    }
    assert_eq!(Memory::new(&copy, b"<a>\xE9</a>").transform().unwrap_err()[0].code, "xml-encoding");
}

#[test]
fn output_is_encoded_with_references_for_what_the_encoding_lacks() {
    for (encoding, bytes) in [
        ("ISO-8859-1", &b"\xA5&#8364;&#35430;"[..]),
        ("windows-1252", b"\xA5\x80&#35430;"),
        ("Shift_JIS", b"&#165;&#8364;\x8E\x8E"),
        ("UTF-16", b"\xFF\xFE\xA5\x00\xAC\x20\x66\x8A"),
    ] {
        let sheet = root_template("¥€試") + &format!("<xsl:output encoding='{encoding}'/>");
        assert_eq!(Memory::new(&sheet, "<a/>").transform().unwrap().0, bytes, "{encoding}");
    }
}

#[test]
fn a_syntax_error_says_what_is_wrong() {
    let problem = Document::parse(b"<a><b></a>", INPUT, &Memory::default()).unwrap_err();
    assert!(problem.message.contains("</b>"), "{problem}");
}
