//! Line breaking, scripts and fonts.

use crate::book::{Book, SMALL, WIDE, field, substance};

/// The lines of `text` in a table cell of this width.
fn in_cell(language: &str, width: &str, text: &str) -> Vec<String> {
    let book = Book::new(WIDE, "");
    let book = if language == "ja" { book.with_system_fonts() } else { book };
    let row = format!("<tbody><row><entry>{text}</entry></row></tbody>");
    book.catalog(
        language,
        &format!("<table><tgroup cols='1'><colspec colwidth='{width}'/>{row}</tgroup></table>"),
    );
    book.print().lines()
}

#[test]
fn a_long_chemical_name_breaks_at_its_own_hyphens_and_brackets() {
    let name = "2-[4-(2-Hydroxyethyl)piperazin-1-yl]-N-(4-methoxyphenyl)acetamide";
    let lines = in_cell("en", "25mm", name);
    assert!(lines.len() > 2);
    assert_eq!(lines.concat(), name);
    for pair in lines.windows(2) {
        assert!(pair[0].ends_with(['-', ')', ']']) || pair[1].starts_with(['(', '[']), "{lines:?}");
    }
}

#[test]
fn words_are_hyphenated_by_language_and_codes_never() {
    assert_eq!(in_cell("de", "50pt", "Donaudampfschiff"), ["Donau-", "dampfschiff"]);
    for code in [
        "AB12345678-500ML",
        "1234567-89-0123456",
        "CoClBrNaSiMgFeCuZn",
        "information@example.org",
        "www.gardening.org/catalogue",
    ] {
        let lines = in_cell("en", "36pt", code);
        assert!(lines.len() > 1);
        assert_eq!(lines.concat(), code);
    }
}

#[test]
fn justified_lines_end_together_and_pairs_are_kerned() {
    let book =
        Book::new(WIDE, &(field(&"it is on an old oak at sea ".repeat(12)) + &field("AVAV") + &field("A V")));
    book.style("field.text.align = 'justify'");
    let printed = book.print();
    let full_lines = printed
        .words
        .iter()
        .filter(|word| [260.0, 510.0].iter().any(|end| (word.right - end).abs() < 0.3))
        .count();
    assert_eq!(full_lines, printed.lines().len() - 3);
    let width = |text| printed.one(text).right - printed.one(text).left;
    assert!(width("AVAV") < 2.0 * (width("A") + width("V")) - 0.3);
}

#[test]
fn text_is_copied_as_it_was_written() {
    let text = "&lt;0.1% &amp; \"pure\" (a\\b) office µm μm Ω Ω Ελλάδα Москва";
    let list = "<ol><li>one</li><li>two<ul><li>inner</li></ul></li></ol>";
    let book =
        Book::new(WIDE, &(field(text) + &field("H<sub>2</sub>O <b>bold</b> <i>italic</i>") + &field(list)));
    let printed = book.print();
    let text = quick_xml::escape::unescape(text).unwrap();
    assert_eq!(printed.lines()[0], text);
    assert_eq!(printed.lines()[2..], ["1. one", "2. two", "• inner"]);
}

#[test]
#[ignore = "needs Noto Sans CJK"]
fn japanese_wraps_without_hyphens_and_no_line_starts_with_a_stop() {
    let text = "冷暗所に保存し、火気を避ける。";
    for width in (22..70).step_by(7) {
        let lines = in_cell("ja", &format!("{width}pt"), text);
        assert_eq!(lines.concat(), text);
        assert!(lines.len() > 1 && lines.iter().all(|line| !line.starts_with(['、', '。'])), "{lines:?}");
    }
}

#[test]
#[ignore = "needs Noto Sans CJK and Noto's core fonts"]
fn other_fonts_stand_in() {
    let book = Book::new(SMALL, &field("α ≥ ₂ 試")).with_system_fonts();
    assert_eq!(book.print().lines(), ["α ≥ ₂ 試"]);
}

#[test]
#[ignore = "needs Noto's core fonts"]
fn hebrew_and_arabic_run_from_the_right() {
    for (language, first, second) in [("he", "שלום", "עולם"), ("ar", "كتب", "قمر")] {
        let book = Book::new(SMALL, "").with_system_fonts();
        book.catalog(language, &field(&format!("{first} {second} 25")));
        let printed = book.print();
        let visual = |word: &str| word.chars().rev().collect::<String>();
        assert_eq!(printed.lines(), [format!("25 {} {}", visual(second), visual(first))]);
        assert!((printed.one(&visual(first)).right - 270.0).abs() < 0.3);
    }
}

#[test]
fn a_character_that_no_font_has_is_reported_with_its_item() {
    let book = Book::new(SMALL, &substance("Odd", &field("a \u{10FFF0} b")));
    let warnings = book.typeset().warnings;
    assert_eq!(warnings.len(), 1, "{warnings}");
    assert_eq!(
        (&*warnings[0].code, warnings[0].place.item.as_ref().unwrap().as_str()),
        ("glyph-missing", "Odd")
    );
    assert!(warnings[0].message.contains("U+10FFF0") && warnings[0].remedy.contains("install"));
    assert_eq!(book.typeset().editions[0].lines(), ["Odd", "a \u{FFFD} b"]);
}

#[test]
fn lists_have_the_numbers_that_they_name() {
    let list = "<ol type='i'><li value='3'>one</li><li>two</li><li value='9'>three</li></ol>";
    assert_eq!(Book::new(WIDE, &field(list)).print().lines(), ["iii. one", "iv. two", "ix. three"]);
}

#[test]
fn plain_line_breaks_are_lines_in_a_listing_and_spaces_in_its_running_head() {
    let listing = "<SubstanceListing id='a' item='a'><Name>Saw<br/>blade</Name>\
        <Field name='f'>one<br/>two\u{2028}three</Field></SubstanceListing>\
        <XRef target='a'><Name>Zig</Name><See>Saw<br/>blade</See></XRef>";
    let printed = Book::new(WIDE, listing).print();
    assert_eq!(printed.lines()[..5], ["Saw", "blade", "one", "two", "three"]);
    assert!(printed.lines()[5].starts_with("Zig see Saw blade"), "{:?}", printed.lines());
    assert_eq!(printed.margin(1, true), "Saw blade – Zig");
}

#[test]
#[ignore = "needs Noto's core fonts"]
fn rtl_sku_index_has_a_code_in_the_order_of_the_body() {
    let book = Book::new(SMALL, "").with_system_fonts();
    let content = field("מידה: 3-XL") + &crate::book::package("12-AB", "");
    let product = format!("<ProductListing id='p' item='p'><Name>בורג 4-M</Name>{content}</ProductListing>");
    book.catalog("he", &format!("<Index name='n' type='sku' order='alphabetical' title='x'/>{product}"));
    let printed = book.print();
    assert_eq!(["12-AB", "3-XL", "4-M"].map(|code| printed.all(code).len()), [2, 1, 2]);
    assert!(printed.margin(1, true).contains("4-M"));
}
