//! Symbols in the line, their key, and barcodes.

use galley_frame::color::Cmyk;
use galley_frame::geometry::{Cp, Rect};
use galley_frame::{FrameItem, Path, Shape};
use image::ImageFormat;

use crate::book::{Book, SMALL, WIDE, field, lines, listing, package, price, row, substance, table};
use crate::images::picture;
use crate::reader::Printed;

const FLAME: &str = "<Symbol file='flame.png' type='hazard' value='f'>Flammable</Symbol>";
const LEAF: &str = "<Symbol file='leaf.png' type='eco' value='l'>Recycled</Symbol>";
const EAN: &str = "<Barcode type='ean13' value='4006381333931'/>";

fn book(page: &str, content: &str, style: &str) -> Book {
    let book = Book::new(page, content);
    book.write("images/flame.png", picture(40, 40, ImageFormat::Png));
    book.write("images/leaf.png", picture(80, 40, ImageFormat::Png));
    book.style(style);
    book
}

const NO_KEY: &str = "[element]\nSymbolKey.display = 'none'\nSymbol.height = '30pt'\n";

/// Each picture's page, from 1, and its box.
fn pictures(printed: &Printed) -> Vec<(usize, Rect)> {
    let mut found = Vec::new();
    for (number, page) in (1..).zip(&printed.pages) {
        page.frame.walk(&mut |at, item| {
            if let FrameItem::Image { width, height, .. } = *item {
                found.push((number, Rect { left: at.dx, top: at.dy, width, height }));
            }
        });
    }
    found
}

/// The dark parts of each code on the first page, which must be in black ink alone.
fn codes(printed: &Printed) -> Vec<Vec<Rect>> {
    let mut found = Vec::new();
    printed.pages[0].frame.walk(&mut |at, item| {
        if let FrameItem::Path(Path { shape: Shape::Rectangles(dark), color }) = item {
            assert_eq!(color.inks, Some(Cmyk::BLACK));
            found.push(dark.iter().map(|part| at.bounds(*part)).collect());
        }
    });
    found
}

fn module(dark: &[Rect]) -> Cp {
    dark.iter().map(|part| part.width).min().unwrap()
}

fn error_codes(book: &Book) -> Vec<String> {
    book.errors().iter().map(|problem| problem.code.to_string()).collect()
}

#[test]
fn only_the_line_of_a_tall_symbol_grows() {
    let printed = book(WIDE, &field(&format!("a<br/>b<br/>c {LEAF} d<br/>e<br/>f")), NO_KEY).print();
    let [(_, symbol)] = pictures(&printed)[..] else { panic!() };
    assert_eq!((symbol.width, symbol.height), (6000, 3000));
    let middle = |word| printed.one(word).middle;
    assert!(
        (middle("b") - middle("a") - 10.0).abs() < 0.01 && (middle("f") - middle("e") - 10.0).abs() < 0.01
    );
    let [left, right, top, bottom] =
        [symbol.left, symbol.right(), symbol.top, symbol.bottom()].map(|length| f64::from(length) / 100.0);
    assert!(
        middle("b") + 5.0 < top
            && bottom < middle("e") - 4.0
            && (top.midpoint(bottom) - middle("c")).abs() < 1.0
    );
    assert!(printed.one("c").right < left && right < printed.one("d").left);
    assert!(printed.all("Recycled").is_empty());
}

#[test]
fn symbols_stand_in_cells_packages_and_the_continued_line() {
    let name = format!("<SubstanceListing id='a' item='a'><Name>Acetone {FLAME}</Name>");
    let content = table(2, &row(&["cell", LEAF])) + &package("A1", &format!("big {FLAME}")) + &lines("l", 25);
    let mut book = book(WIDE, &format!("{name}{content}</SubstanceListing>"), NO_KEY);
    book.set_prices(0, &price("A1", "$5"));
    let printed = book.print();
    printed.one("(continued)");
    assert_eq!(pictures(&printed).len(), 4);
    assert!((printed.one("big").middle - printed.one("$5").middle).abs() < 0.1);
    assert!((printed.one("big").middle - printed.one("A1").middle).abs() < 0.5);
    printed.assert_in_columns();
}

#[test]
fn a_symbol_that_is_wider_than_its_line_is_made_smaller() {
    let printed = book(
        SMALL,
        &field(LEAF),
        &NO_KEY.replace("30pt", "50pt").replace("[e", "field.text.indent = '30pt'\n[e"),
    )
    .print();
    let symbol = pictures(&printed)[0].1;
    assert_eq!((symbol.right(), symbol.width), (14000, 2 * symbol.height));
}

#[test]
fn symbols_run_from_the_right_in_such_a_book() {
    let book = book(WIDE, "", NO_KEY);
    book.catalog("he", &field(&format!("{FLAME} {LEAF} H225")));
    let printed = book.print();
    let [(_, leaf), (_, flame)] = pictures(&printed)[..] else { panic!() };
    assert_eq!((flame.right(), flame.width), (51000, 3000));
    assert!(leaf.right() < flame.left && printed.words[0].right * 100.0 < leaf.left.into());
}

#[test]
fn the_key_has_each_symbol_once_and_no_page_of_its_own() {
    let products = substance("Ether", &field(&[FLAME, LEAF].join(" "))) + &substance("Oil", &field(FLAME));
    let body = listing("Section", "Book", &listing("Section", "Liquids", &products));
    for (index, page) in [("", 1), ("<Index name='n' type='name'/>", 2)] {
        let book = book(WIDE, "", "");
        book.catalog("de", &format!("{index}{body}"));
        let printed = book.print();
        assert_eq!(printed.pages.len(), page);
        assert_eq!(["Recycled", "Flammable"].map(|word| printed.one(word).page), [page; 2]);
        assert_eq!(pictures(&printed).len(), 5);
        let headings = printed.headings.iter().filter(|heading| heading.level == 0);
        let titles = Vec::from_iter(headings.map(|heading| heading.title.as_str()));
        assert_eq!(titles, ["Liquids", "Zeichenerklärung", "Namensregister"][..=page]);
    }
}

#[test]
fn a_long_meaning_has_even_lines_beside_its_symbol() {
    let symbol = FLAME.replace("Flammable", "Aaaaaaaaa1111 Bbbbbbbbb2222 Ccccccccc3333");
    let printed = book(SMALL, &field(&symbol), "").print();
    let [a, b, c] = ["Aaaaaaaaa1111", "Bbbbbbbbb2222", "Ccccccccc3333"].map(|word| printed.one(word));
    assert!((b.middle - a.middle - 10.0).abs() < 0.01 && (c.middle - b.middle - 10.0).abs() < 0.01);
    assert!((a.left - b.left).abs() < 0.05 && f64::from(pictures(&printed)[1].1.right()) < 100.0 * b.left);
}

#[test]
fn the_key_leaves_out_what_does_not_print_and_an_index_leaves_out_symbols() {
    let listing = format!(
        "<Index name='n' type='name'/><SubstanceListing id='a' item='a'><Name>{FLAME} Oil</Name>{}</SubstanceListing>",
        field(LEAF)
    );
    let book = book(WIDE, &listing, "field.text.display = 'none'");
    let printed = book.print();
    assert_eq!([printed.all("Flammable").len(), printed.all("Recycled").len()], [1, 0]);
    assert!(book.read("index.n.en.xml").contains("<Letter value=\"O\"/>\n<Entry><Term>Oil</Term>"));

    book.catalog("nl", &listing);
    assert_eq!(book.typeset().warnings[0].code, "missing-words");
}

#[test]
fn a_symbol_without_its_file_prints_its_meaning_unless_it_is_required() {
    let content = field(&FLAME.replace("flame", "gone"));
    let book = book(WIDE, &content, "");
    let typeset = book.typeset();
    assert_eq!(typeset.warnings[0].code, "proof-image-missing");
    assert_eq!(typeset.editions[0].lines(), ["Flammable"]);

    book.catalog("en", &format!("<?required hazard?>{content}"));
    assert!(error_codes(&book).contains(&"required-symbol".into()));
    book.write("images/gone.png", "no picture");
    assert!(error_codes(&book).contains(&"required-symbol".into()));
}

#[test]
fn the_style_cannot_hide_a_required_symbol_or_barcode() {
    for style in ["Symbol.display = 'none'", "Symbol.height = '1pt'", "Barcode.display = 'none'"] {
        let content = format!("<?required hazard?>{}", field(&format!("{FLAME} {EAN}")));
        assert_eq!(error_codes(&book(WIDE, &content, &format!("element.{style}"))), ["required-hidden"]);
    }
}

#[test]
fn retail_codes_have_their_guards_and_digits() {
    for (kind, value, modules, guards) in
        [("ean13", "4006381333931", 95, 6), ("ean8", "96385074", 67, 6), ("upca", "036000291452", 95, 10)]
    {
        let printed = book(WIDE, &field(&format!("<Barcode type='{kind}' value='{value}'/>")), "").print();
        let bars = &codes(&printed)[0];
        assert_eq!((module(bars), bars[bars.len() - 1].right() - bars[0].left), (75, modules * 75));
        assert!(bars[0].left - 3000 >= 7 * 75);
        assert_eq!(bars.iter().filter(|bar| bar.height == bars[0].height).count(), guards);
        assert_eq!(printed.lines().concat().replace(' ', ""), value);
    }
}

#[test]
fn the_style_enlarges_a_code_and_never_reduces_it() {
    let content = field(&format!("{EAN} <Barcode type='qr' value='https://example.com/é'/>"));
    for (width, expected) in [("100%", [94, 142]), ("10%", [75, 114]), ("2mm", [75, 114])] {
        let style = format!("element.Barcode = {{ width = '{width}', size = '50%', color = 'accent' }}");
        let modules =
            Vec::from_iter(codes(&book(WIDE, &content, &style).print()).iter().map(|it| module(it)));
        assert_eq!(modules, expected);
    }
}

#[test]
fn a_code_that_cannot_have_its_size_stops_the_build() {
    let narrow = format!(
        "<table><tgroup cols='1'><colspec colwidth='60pt'/><tbody>{}</tbody></tgroup></table>",
        row(&[EAN])
    );
    let long = field(&format!("<Barcode type='code128' value='{}'/>", "Ab".repeat(20)));
    for content in [narrow, long, table(6, &row(&[EAN; 6]))] {
        let errors = book(WIDE, &substance("Tight", &content), "").errors();
        assert_eq!(errors[0].code, "proof-barcode-size", "{errors}");
        assert_eq!(errors[0].place.item.as_ref().unwrap().as_str(), "Tight");
    }
}

#[test]
fn so_does_one_in_a_note() {
    let note = field(&format!("a<Note><Barcode type='code128' value='{}'/></Note>", "Ab".repeat(20)));
    assert_eq!(error_codes(&book(WIDE, &note, "")), ["proof-barcode-size"]);
}

#[test]
fn a_narrow_tile_grows_for_its_code() {
    let tile = listing("Section", "Tiles", &listing("ProductListing", "Tight", &field(EAN)));
    let printed = book(WIDE, &tile, "element.Section.grid = { columns = 6 }").print();
    assert_eq!(module(&codes(&printed)[0]), 75);
}

#[test]
fn a_table_of_codes_goes_across_the_page_and_does_not_shrink() {
    let printed = book(WIDE, &substance("Wide", &table(3, &row(&[EAN, EAN, "123456789012"]))), "").print();
    assert_eq!(Vec::from_iter(codes(&printed).iter().map(|it| module(it))), [75, 75]);
}

#[test]
fn a_value_that_does_not_suit_its_type_is_refused() {
    let too_long = "x".repeat(4000);
    for (kind, value) in [
        ("ean13", "4006381333932"),
        ("ean13", "400638133393"),
        ("ean8", "96385075"),
        ("upca", "03600029145x"),
        ("ean8", "١٢٣٤"),
        ("code128", "é"),
        ("qr", ""),
        ("qr", &too_long),
        ("aztec", "1"),
    ] {
        let book = Book::new(WIDE, &field(&format!("<Barcode type='{kind}' value='{value}'/>")));
        assert_eq!(error_codes(&book), ["proof-barcode"], "{kind} {value}");
    }
}
