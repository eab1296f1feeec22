//! The engine's short cuts against the plain way to the same result, on seeded random documents.

use galley_xslt::{Document, XPath};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{INPUT, Memory, root_template};

const AXES: [&str; 12] = [
    "ancestor",
    "ancestor-or-self",
    "attribute",
    "child",
    "descendant",
    "descendant-or-self",
    "following",
    "following-sibling",
    "parent",
    "preceding",
    "preceding-sibling",
    "self",
];

/// Written as the engine writes it, so that a copy has the same bytes.
fn documents() -> impl Strategy<Value = String> {
    let leaf = select(vec!["x", "&lt;é&#13;", "<a/>", "<b n=\"&quot;&#10;\"/>", "<!--c-->", "<?p q?>"])
        .prop_map(String::from);
    let tags = vec![("a", ""), ("b", ""), ("a", " n=\"1\""), ("b", " n=\"2\" m=\"1\"")];
    let tree = leaf.prop_recursive(4, 30, 4, move |inner| {
        (select(tags.clone()), prop::collection::vec(inner, 1..5)).prop_map(
            |((name, attributes), content)| format!("<{name}{attributes}>{}</{name}>", content.concat()),
        )
    });
    prop::collection::vec(tree, 1..4).prop_map(|content| format!("<a>{}</a>", content.concat()))
}

fn tests() -> impl Strategy<Value = String> {
    let predicates = vec!["", "", "", "[1]", "[2]", "[last()]", "[@n]", "[b][1]", "[position() > 1]"];
    (select(vec!["a", "b", "*", "node()", "text()"]), select(predicates))
        .prop_map(|(test, predicate)| format!("{test}{predicate}"))
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_identity_transform_changes_nothing(input in documents()) {
        let identity = "<xsl:output omit-xml-declaration='yes'/><xsl:template match='@*|node()'>\
            <xsl:copy><xsl:apply-templates select='@*|node()'/></xsl:copy></xsl:template>";
        prop_assert_eq!(Memory::new(identity, input.as_str()).result(), input);
    }

    #[test]
    fn a_streamed_path_selects_what_its_steps_do_one_by_one(
        input in documents(),
        steps in prop::collection::vec((select(&AXES[..]), tests()), 1..4),
    ) {
        let document = Document::parse(input.as_bytes(), INPUT, &Memory::default()).unwrap();
        let (mut path, mut stepwise) = ("*".to_owned(), "*".to_owned());
        for (axis, test) in steps {
            path = format!("{path}/{axis}::{test}");
            stepwise = format!("({stepwise}/{axis}::{test} | none)");
        }
        let select = |source: &str| XPath::compile(source).unwrap().select(&document).unwrap();
        prop_assert_eq!(select(&path), select(&stepwise));
    }

    #[test]
    fn a_pattern_matches_what_it_selects_from_some_ancestor(
        input in documents(),
        first in tests(),
        steps in prop::collection::vec((select(vec!["/", "//"]), tests()), 0..3),
    ) {
        let pattern = steps.iter().fold(first, |pattern, (slash, test)| format!("{pattern}{slash}{test}"));
        let show = "<xsl:value-of select='generate-id()'/>";
        let selecting = root_template(&format!("<xsl:for-each select='//{pattern}'>{show}</xsl:for-each>"));
        let matching = root_template("<xsl:apply-templates select='//node()'/>")
            + &format!("<xsl:template match='node()' priority='-1'/><xsl:template match='{pattern}'>{show}</xsl:template>");
        prop_assert_eq!(Memory::new(&matching, input.as_str()).result(), Memory::new(&selecting, input).result());
    }

    #[test]
    fn remembered_numbers_agree_with_counting(input in documents()) {
        let listing = |show: &str| {
            let sheet = root_template(&format!("<xsl:for-each select='//*'>{show},</xsl:for-each>"));
            Memory::new(&sheet, input.as_str()).result()
        };
        let counted = listing("<xsl:value-of select='count(preceding::b | ancestor-or-self::b)'/>");
        prop_assert_eq!(listing("<xsl:number level='any' count='b'/>"), counted);
    }
}
