//! Characters that no font has, where they must print, and fonts of colored pictures.

use crate::book::{Book, SMALL, field, package, price, substance};

fn errors(book: &Book) -> Vec<String> {
    let errors = book.errors().into_iter().filter(|problem| problem.code == "required-glyph");
    errors.map(|error| format!("{}; {}", error.message, error.remedy)).collect()
}

#[test]
fn a_required_fact_with_a_missing_character_stops_the_build() {
    let hazard = "<?required hazard?><Field name='hazard'>Toxic <b>毒</b></Field>";
    let book = Book::new(SMALL, &substance("Odd", &(field("薬") + hazard)));
    let expected = "no font has `毒` (U+6BD2), which is in the required `hazard`; \
        install Noto Sans CJK (the Debian package fonts-noto-cjk), or put it in fonts/";
    assert_eq!(errors(&book), [expected]);

    book.catalog("en", &substance("Odd", &(field("薬") + &hazard.replace('毒', "é"))));
    assert_eq!(Vec::from_iter(book.typeset().warnings.iter().map(|it| &*it.code)), ["glyph-missing"]);
}

#[test]
fn so_does_a_sku_or_a_price() {
    let mut book = Book::new(SMALL, &substance("Odd", &package("A-薬", "1 L")));
    assert!(errors(&book)[0].contains("which is in the SKU A-薬"));
    book.catalog("en", &substance("Odd", &package("A", "1 L")));
    book.set_prices(0, &price("A", "100円"));
    assert!(errors(&book)[0].contains("`円` (U+5186), which is in the price of A"));
}

/// A font named Pictures that has U+1F525 as a bitmap, and no outlines.
fn color_font() -> Vec<u8> {
    let words = |words: &[u16]| Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes()));
    let name = Vec::from_iter("Pictures".encode_utf16());
    let records = [0, 2, 30, 3, 1, 0x409, 1, 16, 0, 3, 1, 0x409, 6, 16, 0];
    let tables = [
        (b"CBDT", words(&[3, 0])),
        (b"cmap", words(&[0, 1, 3, 10, 0, 12, 12, 0, 0, 28, 0, 0, 0, 1, 1, 0xF525, 1, 0xF525, 0, 1])),
        (b"name", [words(&records), words(&name)].concat()),
    ];
    let (mut font, mut offset) = (words(&[1, 0, 3, 32, 1, 16]), 12 + 3 * 16);
    for (tag, bytes) in &tables {
        font.extend(tag.iter().chain(&words(&[0, 0, 0, offset, 0, bytes.len() as u16])));
        offset += bytes.len() as u16;
    }
    font.extend(tables.iter().flat_map(|(_, bytes)| bytes));
    font
}

#[test]
fn the_warning_says_why_a_color_font_does_not_help() {
    let book = Book::new(SMALL, &field("hot 🔥"));
    book.write("fonts/pictures.ttf", color_font());
    for style in ["", "field.text.font = 'Pictures'"] {
        book.style(style);
        let typeset = book.typeset();
        let warning = typeset.warnings.iter().find(|warning| warning.code == "glyph-missing").unwrap();
        assert!(warning.remedy.contains("Pictures has it only as a picture in color"), "{warning}");
        assert_eq!(typeset.editions[0].lines(), ["hot \u{FFFD}"]);
    }
}
