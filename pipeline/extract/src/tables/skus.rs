//! Finds how little of its SKUs a matrix has to print.
//!
//! The SKUs are shortened from their ends. Each step takes off one head, such as the color, which every SKU must end
//! with, and the separator before it, which must be the same in all. If that leaves one text, the SKUs follow from it
//! and the heads. Otherwise the cells print what comes after the SKUs' common start.

use galley_model::Text;

/// A common start of fewer characters saves too little to be worth a reader's trouble.
const MIN_STEM: usize = 3;
/// The least length of an end that is cut from within a word or a number.
const MIN_END: usize = 2;

pub struct Variant<'a> {
    pub sku: &'a str,
    /// The texts that lead a reader to its cell. A position means the same for all the variants of a table.
    pub heads: Vec<Text>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct SkuPattern {
    /// The text that every SKU starts with. It may be empty.
    pub stem: Text,
    /// If the SKUs follow from the heads, the position of each head that they have, after its separator.
    pub heads: Option<Vec<(Text, usize)>>,
}

impl SkuPattern {
    pub fn of(variants: &[Variant]) -> Self {
        match stem_before_heads(variants) {
            Some(pattern) => pattern,
            None => Self { stem: common_start(variants).into(), heads: None },
        }
    }
}

fn stem_before_heads(variants: &[Variant]) -> Option<SkuPattern> {
    let mut heads = Vec::new();
    let mut rests = Vec::from_iter(variants.iter().map(|variant| variant.sku));
    let mut unused = Vec::from_iter(0..variants.first()?.heads.len());
    while rests.iter().any(|rest| *rest != rests[0]) {
        let shortened = |head: usize| {
            let each = variants.iter().zip(&rests).map(|(it, rest)| without_head(rest, it.heads.get(head)?));
            let each: Vec<_> = each.collect::<Option<_>>()?;
            let has_one_separator = each.iter().all(|(_, separator)| *separator == each[0].1);
            has_one_separator.then(|| (each[0].1, each.iter().map(|(rest, _)| *rest).collect()))
        };
        let (position, (separator, shorter)) =
            unused.iter().enumerate().find_map(|(at, it)| Some((at, shortened(*it)?)))?;
        heads.insert(0, (separator.into(), unused.remove(position)));
        rests = shorter;
    }
    Some(SkuPattern { stem: rests[0].into(), heads: Some(heads) })
}

/// Takes `head` off the end of `sku`. Gives what is before the separator, and the separator.
fn without_head<'a>(sku: &'a str, head: &str) -> Option<(&'a str, &'a str)> {
    let (rest, end) = sku.split_at_checked(sku.len().checked_sub(head.len())?)?;
    let before_separator = rest.trim_end_matches(is_separator).len();
    (!head.is_empty() && end.eq_ignore_ascii_case(head)).then(|| rest.split_at(before_separator))
}

/// The start that all SKUs share, up to its last separator if it has one.
fn common_start<'a>(variants: &[Variant<'a>]) -> &'a str {
    let mut start = variants.first().map_or("", |first| first.sku);
    for Variant { sku, .. } in variants {
        let shared = start.chars().zip(sku.chars()).take_while(|(a, b)| a == b);
        start = &start[..shared.map(|(c, _)| c.len_utf8()).sum()];
    }
    let shortest = variants.iter().map(|variant| variant.sku.chars().count()).min().unwrap_or(0);
    let leaving = |end: usize| {
        start.char_indices().nth(shortest.saturating_sub(end)).map_or(start, |(at, _)| &start[..at])
    };
    let candidates = [leaving(1).trim_end_matches(|c| !is_separator(c)), leaving(MIN_END)];
    candidates.into_iter().find(|stem| stem.chars().count() >= MIN_STEM).unwrap_or_default()
}

fn is_separator(c: char) -> bool {
    matches!(c, '-' | '_' | '.' | '/' | ' ')
}
