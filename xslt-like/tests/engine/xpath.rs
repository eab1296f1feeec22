//! Expressions that stand by themselves, as suppressions use them.

use galley_xslt::{Document, DocumentBuilder, Files, Node, NodeKind, XPath};

fn listing() -> Document {
    let mut builder = DocumentBuilder::new();
    builder.start_element("listing");
    builder.attribute("item", "P1");
    for (name, seq, text) in [("synonym", "1", "a"), ("synonym", "2", "b"), ("cas", "1", "67-64-1")] {
        builder.start_element(name);
        builder.attribute("seq", seq);
        builder.text(text);
        builder.end_element();
    }
    builder.processing_instruction("insertnode", "7");
    builder.finish()
}

fn select<'d>(source: &str, document: &'d Document) -> Vec<Node<'d>> {
    XPath::compile(source).unwrap().select(document).unwrap()
}

#[test]
fn a_relative_path_starts_at_the_outermost_element() {
    let document = listing();
    let found = select("synonym[2]", &document);
    assert_eq!(found, select("/listing/synonym[. = 'b']", &document));
    let [node] = found[..] else { panic!("{found:?}") };
    assert_eq!((node.kind(), node.name(), node.child_index()), (NodeKind::Element, "synonym", 1));
    assert_eq!((node.attribute("seq"), &*node.string_value()), (Some("2"), "b"));
    assert_eq!(node.parent().unwrap().attribute("item"), Some("P1"));
}

#[test]
fn only_node_sets_can_be_selected() {
    assert!(XPath::compile("(a | b)[1]").unwrap().selects_nodes());
    let test = XPath::compile("cas = '1'").unwrap();
    assert!(!test.selects_nodes());
    assert!(test.select(&listing()).is_err());
}

#[test]
fn mistakes_are_found_when_compiling_and_have_a_place() {
    for (source, culprit, message) in [
        ("a[contain(., 'x')]", "contain", "there is no function `contain()`; did you mean `contains()`?"),
        ("a[. = $x]", "$x", "there is no variable `$x`"),
        ("a[. = ‘x’]", "‘", "`‘` is a typographic quote; write ' or \""),
        ("count(1)", "1", "a node-set is needed here"),
        ("not()", "not()", "`not()` takes 1 argument, not 0"),
        ("p:a", "p:a", "the prefix `p` is not declared"),
        ("a[1", "", "expected `]`, but the expression ends"),
        ("key('k', 1)", "key('k', 1)", "this function exists only in stylesheets"),
    ] {
        let error = XPath::compile(source).unwrap_err();
        assert_eq!((&source[error.span], &*error.message), (culprit, message));
    }
}

#[test]
fn values_are_those_of_the_recommendation() {
    let text = "<r xml:lang='de-CH'><a n='1'>x<b>2</b></a><a n='2'><b>3</b><b>4</b></a><!--c--></r>";
    let document = Document::parse(text.as_bytes(), "r.xml", &Files).unwrap();
    for (source, value) in [
        ("sum(//b) div count(a)", "4.5"),
        ("count(//b[1])", "2"),
        ("(//b)[last()]/preceding::b[1]", "3"),
        ("a[2]/b[2]/ancestor::*[last()]/@xml:lang", "de-CH"),
        ("a[1]/@n/following::b", "2"),
        ("a/@n = //b and a/@n != a/@n and not(a/@n > //b)", "true"),
        ("substring('12345', 1.5, 2.6)", "234"),
        ("substring('12345', -1 div 0, 1 div 0)", ""),
        ("translate('--aaa--', 'abc-', 'ABC')", "AAA"),
        ("concat(round(-0.5), round(2.5), 1 div round(-0.2), -5 mod 2)", "03-Infinity-1"),
        ("concat(number('1e3'), number(' -.5 '), 0.1 + 0.2)", "NaN-0.50.30000000000000004"),
        ("lang('DE') and not(lang('d'))", "true"),
        ("string-length('𝒜é')", "2"),
    ] {
        assert_eq!(XPath::compile(source).unwrap().string(&document).unwrap(), value, "{source}");
    }
}
