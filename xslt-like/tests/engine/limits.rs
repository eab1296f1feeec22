//! Input past a limit is refused, and input within it works, on a thread with little stack.

use crate::support::{Memory, root_template};

fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(1 << 20).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

fn refusal(files: &Memory) -> String {
    let problems = on_small_stack(|| files.transform().map(drop).unwrap_err());
    assert!(problems[0].place.line.is_some(), "{problems}");
    problems[0].code.to_string()
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inner, &close.repeat(depth)].concat()
}

fn copying(input: String) -> Memory {
    Memory::new(&root_template("<xsl:copy-of select='.'/>"), input)
}

#[test]
fn every_kind_of_endless_recursion_is_refused() {
    let again = "<xsl:apply-templates select='/'/>";
    for body in [
        again.to_owned(),
        format!("{again}{again}"),
        format!("<xsl:variable name='v'>{again}</xsl:variable>"),
        format!("<a><xsl:attribute name='b'>{again}</xsl:attribute></a>"),
        format!("<xsl:message>{again}</xsl:message>"),
        nested("<xsl:for-each select='.'>", again, "</xsl:for-each>", 300),
    ] {
        assert_eq!(refusal(&Memory::new(&root_template(&body), "<a/>")), "xslt-recursion", "{body}");
    }
}

#[test]
fn a_recursion_that_doubles_its_argument_is_refused() {
    let body = format!(
        "<xsl:param name='s' select=\"'{}'\"/><xsl:apply-templates select='/'>\
         <xsl:with-param name='s' select='concat($s, $s)'/></xsl:apply-templates>",
        "x".repeat(100)
    );
    assert_eq!(refusal(&Memory::new(&root_template(&body), "<a/>")), "xslt-too-large");
}

#[test]
fn a_large_input_may_be_walked_by_recursion() {
    let walk = "<xsl:template match='b'><xsl:apply-templates select='following-sibling::b[1]'/></xsl:template>\
        <xsl:template match='b[@last]'>end</xsl:template>";
    let sheet = root_template("<xsl:apply-templates select='a/b[1]'/>") + walk;
    let files = Memory::new(&sheet, format!("<a>{}<b last='yes'/></a>", "<b/>".repeat(12_000)));
    assert_eq!(on_small_stack(|| files.result()), "end");
}

#[test]
fn entities_that_multiply_are_refused() {
    let levels: String =
        (1..10).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10))).collect();
    for (first, content) in
        [("many words", "<a>&e9;</a>"), ("", "<a>&e9;</a>"), ("many words", "<a b='&e9;'/>")]
    {
        let input = format!("<!DOCTYPE a [<!ENTITY e0 '{first}'>{levels}]>{content}");
        assert_eq!(refusal(&copying(input)), "xml-expansion");
    }
}

#[test]
fn elements_nest_a_thousand_deep_and_no_deeper() {
    let deep = |depth| nested("<a>", "x", "</a>", depth);
    assert_eq!(on_small_stack(|| copying(deep(1000)).result()), deep(1000));
    assert_eq!(on_small_stack(|| Memory::new(&root_template(&deep(998)), "<a/>").result()), deep(998));
    assert_eq!(refusal(&copying(deep(1001))), "xml-limit");
}

#[test]
fn expressions_nest_within_a_limit() {
    let showing = |select: String| {
        Memory::new(&root_template(&format!("<xsl:value-of select='{select}'/>")), "<a>x</a>")
    };
    assert_eq!(on_small_stack(|| showing(nested("string(", "a", ")", 99)).result()), "x");
    assert_eq!(on_small_stack(|| showing(nested("/a[", "1", "]", 99)).result()), "x");
    assert_eq!(on_small_stack(|| showing("1+".repeat(20_000) + "1").result()), "20001");
    assert_eq!(refusal(&showing(nested("(", "1", ")", 20_000))), "xslt-expression");
}

#[test]
fn too_many_attributes_or_namespaces_are_refused() {
    for (name, count) in [("b", 1001), ("xmlns:p", 201)] {
        let attributes: String = (0..count).map(|n| format!(" {name}{n}='urn:x'")).collect();
        assert_eq!(refusal(&copying(format!("<a{attributes}/>"))), "xml-limit");
    }
    let declared: String = (0..1001).map(|n| format!(" b{n} CDATA ''")).collect();
    assert_eq!(refusal(&copying(format!("<!DOCTYPE a [<!ATTLIST a{declared}>]><a/>"))), "xml-limit");
}
