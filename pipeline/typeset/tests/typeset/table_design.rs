//! Stripes, rules, widths and transposed tables.

use galley_frame::{FrameItem, Path, Shape};

use crate::book::{Book, WIDE, package, row, substance, table};
use crate::reader::{Printed, Word};

const RED: [u8; 3] = [255, 0, 0];
const STRIPES: &str = "[element]\n'row.even' = { background = '#ff0000' }";

/// The page, left edge, top edge, width and height of each red rectangle, in points.
fn red_boxes(printed: &Printed) -> Vec<(usize, [f64; 4])> {
    let mut boxes = Vec::new();
    for (number, page) in (1..).zip(&printed.pages) {
        page.frame.walk(&mut |at, item| {
            if let FrameItem::Path(Path { shape: Shape::Rectangle { width, height }, color }) = item
                && color.screen == RED
            {
                boxes.push((number, [at.dx, at.dy, *width, *height].map(|it| f64::from(it) / 100.0)));
            }
        });
    }
    boxes
}

fn is_on_red(word: &Word, boxes: &[(usize, [f64; 4])]) -> bool {
    boxes.iter().any(|(page, [left, top, width, height])| {
        *page == word.page
            && (*left..left + width).contains(&word.left)
            && (*top..top + height).contains(&word.middle)
    })
}

fn across(attributes: &str, text: &str, last: usize) -> String {
    format!("<row {attributes}><entry namest='c0' nameend='c{last}'>{text}</entry></row>")
}

fn with_numbers(table: &str) -> String {
    table.replacen("'c0'", "'c0' role='number'", 1)
}

fn transposed(columns: usize, rows: &str) -> String {
    with_numbers(&table(columns, rows)).replace("<table", "<table layout='transposed'")
}

#[test]
fn stripes_count_products_under_each_subhead_and_across_chunks() {
    // The first chunk ends after an odd number of the products under the subhead.
    let mut rows =
        row(&["a1", "x"]) + &across("role='subhead'", "Sub", 1) + &row(&["b1", "x"]) + &row(&["b2", "x"]);
    rows += &across("of='P'", "note2", 1);
    rows.extend((3..2010).map(|it| row(&[&format!("b{it}"), "x"])));
    let book = Book::new(&WIDE.replace("380pt", "900pt"), &substance("S", &table(2, &rows)));
    book.style(STRIPES);
    let printed = book.print();
    let boxes = red_boxes(&printed);
    assert!(is_on_red(printed.one("note2"), &boxes) && !is_on_red(printed.one("a1"), &boxes));
    for it in (1..5).chain(1990..2010) {
        assert_eq!(is_on_red(printed.one(&format!("b{it}")), &boxes), it % 2 == 0, "{it}");
    }
}

#[test]
fn a_merged_cell_keeps_the_stripe_of_its_first_row() {
    let merged = |first: &str, text: &str| {
        format!("<row><entry>{first}</entry><entry morerows='1' valign='bottom'>{text}</entry></row>")
    };
    let rows =
        merged("r1", "white") + &row(&["r2"]) + &row(&["r3", "x"]) + &merged("r4", "red") + &row(&["r5"]);
    let book = Book::new(WIDE, &table(2, &rows));
    book.style(STRIPES);
    let printed = book.print();
    let on_red = ["white", "r2", "red", "r5"].map(|it| is_on_red(printed.one(it), &red_boxes(&printed)));
    assert_eq!(on_red, [false, true, true, false]);
}

#[test]
fn the_style_chooses_the_rules_unless_the_table_does() {
    let rules = |attributes: &str, properties: &str| {
        let table = table(2, &row(&["a", "b"]).repeat(3)).replace("<table", &format!("<table {attributes}"));
        let book = Book::new(WIDE, &table);
        book.style(&format!("[element.table]\nrule_color = '#ff0000'\n{properties}"));
        let thicknesses =
            red_boxes(&book.print()).into_iter().map(|(_, [.., width, height])| width.min(height));
        Vec::from_iter(thicknesses)
    };
    assert_eq!(rules("", ""), [0.25, 0.25, 0.5]);
    assert_eq!(rules("", "rule_rows = 0\nrule_bottom = 0"), [0.0; 0]);
    assert_eq!(rules("", "rule_rows = 0\nrule_head = '1pt'\nrule_top = '1.5pt'"), [1.0, 1.5, 0.5]);
    assert_eq!(rules("frame='none'", "rule_rows = 0\nrule_columns = '1pt'\nrule_top = '1.5pt'"), [1.0; 4]);
    assert_eq!(rules("rowsep='0'", "rule_rows = '1pt'"), [0.5]);
}

#[test]
fn a_note_starts_after_the_number_and_is_nearer_to_its_own_row() {
    let product = |id| format!("<row id='{id}' item='{id}'><entry>{id}</entry><entry>v{id}</entry></row>");
    let rows = product("P") + &across("of='P'", "note", 1) + &product("Q");
    let printed = Book::new(WIDE, &with_numbers(&table(2, &rows))).print();
    let [own, note, next] = ["vP", "note", "vQ"].map(|it| printed.one(it));
    assert!((note.left - own.left).abs() < 0.5);
    assert!(note.middle - own.middle < next.middle - note.middle);
}

#[test]
fn a_note_goes_beside_the_further_packages_of_its_product_if_it_is_clear_of_them() {
    let packages = package("first", "") + &package("second", "") + &package("third", "");
    for (note, is_raised) in [("note", true), ("note that is long enough to reach the packages", false)] {
        let rows =
            format!("<row id='P' item='P'><entry>P</entry><entry>own</entry><entry>{packages}</entry></row>");
        let rows = rows + &across("of='P'", note, 2) + &row(&["next", "x", "y"]);
        let printed = Book::new(WIDE, &with_numbers(&table(3, &rows))).print();
        printed.assert_in_columns();
        let [own, note, third, next] = ["own", "note", "third", "next"].map(|it| printed.one(it).middle);
        assert!(own < note && note < next);
        assert_eq!((note < third, next - third < 15.0), (is_raised, is_raised));
    }
}

#[test]
fn a_column_gets_its_percentage_but_never_less_than_its_content() {
    let lefts = |width: &str, first: &str| {
        let table = table(3, &row(&[first, "b", "c"])).replace("'c0'", &format!("'c0' colwidth='{width}'"));
        let printed = Book::new(WIDE, &with_numbers(&table)).print();
        printed.assert_in_columns();
        (printed.one("b").left - printed.one(first).left).round()
    };
    assert_eq!(lefts("40%", "a"), 92.0);
    assert!(lefts("5%", "0123456789") > 42.0);
    assert!(lefts("100%", "a") < 100.0);
}

#[test]
fn a_transposed_table_continues_in_blocks_with_its_titles_notes_and_merged_cells() {
    let product = |it| {
        let merged = if it == 0 { "<entry morerows='10'>same</entry>" } else { "" };
        format!(
            "<row id='p{it}' item='P{it}'><entry>number{it}</entry><entry>value{it}</entry>{merged}</row>"
        )
    };
    let rows = across("role='subhead'", "Sub", 2) + &(0..11).map(product).collect::<String>();
    let book = Book::new(WIDE, &transposed(3, &(rows + &across("of='P10'", "note", 2))));
    for language in ["en", "he"] {
        book.write("catalog.xml", book.read("catalog.xml").replace("'en'", &format!("'{language}'")));
        let printed = book.print();
        printed.assert_in_columns();
        let blocks = printed.all("Head0").len();
        assert!(blocks > 1 && printed.all("Head1").len() == blocks && printed.all("same").len() == blocks);
        for it in 0..11 {
            let [number, value] = ["number", "value"].map(|stem| printed.one(&format!("{stem}{it}")));
            assert!((number.left + number.right - value.left - value.right).abs() < 1.0);
            assert!((5.0..20.0).contains(&(value.middle - number.middle)));
            assert!(printed.all("Head1").iter().any(|title| (title.middle - value.middle).abs() < 1.0));
            assert_eq!(book.lookup()[&format!("p{it}")], 1);
        }
        assert_eq!(printed.one("number0").left < printed.one("number1").left, language == "en");
        assert!(printed.all("Sub").iter().any(|it| it.middle + 5.0 < printed.one("number0").middle));
        assert!(printed.one("note").middle > printed.one("value10").middle);
        assert_eq!(printed.column(printed.one("note")), printed.column(printed.one("value10")));
    }
}

#[test]
fn a_transposed_table_is_striped_as_it_prints() {
    let book = Book::new(WIDE, &transposed(3, &(row(&["p", "p1", "p2"]) + &row(&["q", "q1", "q2"]))));
    book.style(STRIPES);
    let printed = book.print();
    let on_red = ["p1", "q1", "Head2", "p2", "q2"].map(|it| is_on_red(printed.one(it), &red_boxes(&printed)));
    assert_eq!(on_red, [false, false, true, true, true]);
}
