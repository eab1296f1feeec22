//! Where the style puts a package's price, and how it looks.

use galley_frame::{FrameItem, Shape};

use crate::book::{Book, Frames, SMALL, package, price, substance};
use crate::reader::Printed;

/// The edges of the first column of a left-to-right book, and of the first of a right-to-left book.
const COLUMNS: [(&str, f64, f64); 2] = [("en", 30.0, 140.0), ("he", 160.0, 270.0)];

/// A package whose price is short in the first edition, long in the second, and words in the third.
fn book(language: &str, size: &str, style: &str) -> Book {
    let mut book = Book::new(SMALL, "");
    book.catalog(language, &substance("S", &package("A1", size)));
    book.style(&format!("[element]\n{style}"));
    book.set_prices(0, &price("A1", "$9"));
    book.set_prices(1, &price("A1", "$1,234.50"));
    book.set_prices(2, "<Price sku='A1' status='restricted'>Unavailable</Price>");
    book
}

const PRICES: [&str; 3] = ["$9", "$1,234.50", "Unavailable"];

fn leaders(printed: &Printed) -> usize {
    let mut count = 0;
    printed.pages[0].frame.walk(&mut |_, item| {
        count +=
            usize::from(matches!(item, FrameItem::Path(path) if matches!(path.shape, Shape::Leader { .. })))
    });
    count
}

#[test]
fn a_price_stands_at_the_start_the_center_or_the_end_in_every_edition() {
    for (language, left, right) in COLUMNS {
        for (align, share) in [("start", 0.0), ("center", 0.5), ("end", 1.0)] {
            let style = format!(
                "Package = {{ align = '{align}' }}\nSku = {{ display = 'block' }}\nLeader = {{ display = 'none' }}\n\
                 'SubstanceListing//Price' = {{ size = '18pt' }}"
            );
            let share = if language == "he" { 1.0 - share } else { share };
            for (printed, text) in book(language, "", &style).typeset().editions.iter().zip(PRICES) {
                let (price, sku) = (printed.one(text), printed.one("A1"));
                for word in [price, sku] {
                    let off = word.left + share * (word.right - word.left) - (left + share * (right - left));
                    assert!(off.abs() < 0.1, "{language} {align} {word:?}");
                }
                assert!(sku.middle + 5.0 < price.middle);
            }
        }
    }
}

#[test]
fn a_sku_and_a_size_stand_beside_a_price_wherever_it_is() {
    let orders = [
        ("start", ["$1,234.50", "5g", "A1"]),
        ("center", ["A1", "5g", "$1,234.50"]),
        ("end", ["A1", "5g", "$1,234.50"]),
    ];
    for (language, ..) in COLUMNS {
        for (align, mut order) in orders {
            let printed =
                &book(language, "5g", &format!("Package = {{ align = '{align}' }}")).typeset().editions[1];
            if language == "he" {
                order.reverse();
            }
            let words = order.map(|text| printed.one(text));
            assert!(
                words.is_sorted_by(|a, b| a.right < b.left && (a.middle - b.middle).abs() < 1.0),
                "{words:?}"
            );
            assert_eq!(leaders(printed), usize::from(align != "center"));
        }
    }
    assert_eq!(leaders(&book("en", "5g", "Leader = { display = 'none' }").print()), 0);
}

#[test]
fn a_price_in_another_font_has_a_box_of_that_font() {
    let style = |bold| {
        format!("Price = {{ bold = false }}\n'SubstanceListing//Price' = {{ bold = {bold}, size = '14pt' }}")
    };
    let [regular, bold] = [false, true].map(|bold| {
        let mut book = book("en", "5g", &style(bold));
        book.set_prices(1, &price("A1", "1,234 kr"));
        let printed = &book.typeset().editions[1];
        let (size, amount) = (printed.one("5g"), printed.one("1,234"));
        (amount.left - size.right, printed.one("kr").right - amount.left)
    });
    assert!(bold.1 > regular.1 + 2.0 && (bold.0 - regular.0).abs() < 0.1, "{regular:?} {bold:?}");
}

#[test]
fn a_price_that_is_wider_than_its_line_shrinks_to_it() {
    for align in ["start", "center", "end"] {
        let style = format!("Package = {{ align = '{align}' }}\n'Package/Price' = {{ size = '36pt' }}");
        let printed = &book("en", "5g", &style).typeset().editions[1];
        let price = printed.one("$1,234.50");
        assert!((29.95..30.5).contains(&price.left) && (139.5..140.05).contains(&price.right), "{price:?}");
    }
}

#[test]
fn a_saved_layout_is_refused_when_a_box_changes_only_in_the_look_that_prints() {
    // The long price is the widest in the usual look. In the one that prints, the disclaimer is.
    let mut book = book("en", "", "'SubstanceListing//Disclaimer' = { size = '11pt' }");
    let lay_out = |book: &galley_typeset::Book| book.lay_out(&mut Frames::default(), &|_| {});
    let (layout, fingerprint) = book.open(|book| Ok((lay_out(book)?, book.fingerprint().unwrap()))).unwrap();
    for (amount, words, is_kept) in [("$7", "Unavailable", true), ("$9", "Unavailable!", false)] {
        book.set_prices(0, &price("A1", amount));
        book.set_prices(2, &format!("<Price sku='A1' status='restricted'>{words}</Price>"));
        let found = book.open(|book| Ok((book.fingerprint().unwrap(), book.restore(&layout)))).unwrap();
        assert_eq!(found, (fingerprint, is_kept));
    }
}
