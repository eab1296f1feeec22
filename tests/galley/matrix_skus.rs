//! How much of its SKUs a matrix prints.

use galley_extract::{SkuPattern, Variant};
use galley_model::Text;

/// Each variant is its SKU and its heads, with spaces between them.
fn pattern(variants: &[&str]) -> (String, bool) {
    let variants = variants.iter().map(|line| {
        let mut words = line.split(' ');
        Variant { sku: words.next().unwrap(), heads: words.map(Text::from).collect() }
    });
    let SkuPattern { stem, heads } = SkuPattern::of(&Vec::from_iter(variants));
    (stem.into(), heads.is_some())
}

#[test]
fn skus_follow_from_heads_in_any_one_order() {
    for (variants, stem) in [
        (&["H1-XS-Black Black XS", "H1-S-Black Black S", "H1-S-Red Red S"][..], "H1"),
        (&["H1/BLACK.XS Black XS", "H1/RED.S Red S"], "H1"),
        (&["H1-Black-XS Black XS", "H1-Black-S Black S"], "H1-Black"),
        (&["T732 32", "T734 34"], "T7"),
        (&["H1-S-Red Red S"], "H1-S-Red"),
    ] {
        assert_eq!(pattern(variants), (stem.into(), true));
    }
}

#[test]
fn other_skus_keep_their_ends() {
    for (variants, stem) in [
        (&["H1-S-Black Noir S", "H1-S-Red Rouge S"][..], "H1-S-"),
        (&["H1-S-Black Black S", "H1-Red-S Red S"], "H1-"),
        (&["H1-S Red S", "H1_M Red M"], ""),
        (&["H1-XS Red S", "H1-M Red M"], "H1-"),
        (&["H1-S Red S", "H2-M Red M"], ""),
        (&["H1-S Red S", "H1-S-2 Red S"], "H1-"),
        (&["400123 Red S", "400124 Red M"], "4001"),
        (&["Größe-ä Red S", "Größe-ö Red M"], "Größe-"),
    ] {
        assert_eq!(pattern(variants), (stem.into(), false));
    }
}
