//! Former prices and list prices beside a price.

use galley_frame::{FrameItem, Shape};

use crate::book::{Book, WIDE, listing, package, price, row, substance, table};
use crate::reader::{Printed, Word};
use crate::shapes::Shapes;

fn was(former: &str, own: &str) -> String {
    format!("<Was amount='1'>{former}</Was>{own}")
}

fn list(list: &str, net: &str) -> String {
    format!("<ListPrice amount='1'>{list}</ListPrice>{net}")
}

/// Gives the first edition these prices, in columns with the heads `List` and `Net`.
fn set_columns(book: &mut Book, prices: &str) {
    let file = format!("<Prices list_head='List' net_head='Net'>{prices}</Prices>");
    book.prices[0] = Some(book.write("columns.xml", file));
}

/// The left and right ends, in points, of the lines that the edition draws through words of the first page.
fn strikes(printed: &Printed, word: &Word) -> Vec<(f64, f64)> {
    let mut found = Vec::new();
    printed.pages[0].stamp.frame.walk(&mut |at, item| {
        if let FrameItem::Path(path) = item
            && let Shape::Rectangle { width, .. } = path.shape
            && (f64::from(at.dy) / 100.0 - word.middle).abs() < word.height / 8.0
        {
            found.push((f64::from(at.dx) / 100.0, f64::from(at.dx + width) / 100.0));
        }
    });
    found
}

#[track_caller]
fn assert_near(a: f64, b: f64) {
    assert!((a - b).abs() < 0.1, "{a} and {b}");
}

#[test]
fn a_former_price_is_smaller_struck_out_and_before_the_price() {
    let mut book = Book::new(WIDE, &package("A", "5g"));
    book.set_prices(
        0,
        &price("A", &format!("{}<Break>10+: {}</Break>", was("$32", "$24"), was("$30", "$20"))),
    );
    book.set_prices(1, &price("A", "£19"));
    let editions = book.typeset().editions;
    let [former, own, size, quantity, further] =
        ["$32", "$24", "5g", "10+:", "$30"].map(|it| editions[0].one(it));
    assert!(size.right < quantity.left && quantity.right < further.left);
    assert!(former.right < own.left && former.height < own.height);
    let [(left, right)] = strikes(&editions[0], former)[..] else { panic!("not one line") };
    assert_near(left, former.left);
    assert_near(right, former.right);
    assert_near(editions[1].one("£19").right, own.right);
    assert_eq!(editions[1].one("5g"), size);
    assert_eq!(strikes(&editions[1], editions[1].one("£19")), []);
}

#[test]
fn only_a_reduced_price_has_the_style_of_a_sale() {
    let mut book = Book::new(WIDE, &(package("A", "") + &package("B", "")));
    book.set_prices(0, &(price("A", &was("$32", "$24")) + &price("B", "$9")));
    let colors = |book: &Book| {
        let mut colors = Vec::new();
        book.print().pages[0].stamp.frame.walk(&mut |_, item| match item {
            FrameItem::Text(run) if crate::reader::text_of(run).starts_with('$') => colors.push(run.color),
            _ => {}
        });
        colors
    };
    let black = colors(&book)[2];
    assert_eq!(colors(&book), [black; 3]);
    book.style("[element.SalePrice]\ncolor = '#cc0000'");
    assert_eq!(Vec::from_iter(colors(&book).iter().map(|color| *color == black)), [true, false, true]);
}

#[test]
fn a_former_price_goes_above_if_the_style_says_so_or_the_line_is_too_narrow() {
    for style in ["Was = { display = 'block' }", "Price = { size = '60pt' }"] {
        let mut book = Book::new(WIDE, &substance("before", &package("A", "")));
        book.style(&format!("[element]\nSku = {{ display = 'none' }}\n{style}"));
        book.set_prices(0, &price("A", &was("$3200", "$2400")));
        book.set_prices(1, &price("A", "£1900"));
        let editions = book.typeset().editions;
        let [before, former, own] = ["before", "$3200", "$2400"].map(|it| editions[0].one(it));
        assert!(before.middle + former.height / 2.0 < former.middle, "{before:?} {former:?}");
        assert!(former.middle + former.height / 2.0 < own.middle, "{former:?} {own:?}");
        assert_near(former.right, own.right);
        assert_near(editions[1].one("£1900").middle, own.middle);
    }
}

#[test]
fn list_and_net_prices_line_up_under_their_heads() {
    let rows = ["A", "B", "C"].map(|sku| row(&["text", &package(sku, "")])).concat();
    for (language, list_is_left) in [("en", true), ("he", false)] {
        let mut book = Book::new(WIDE, "");
        book.catalog(language, &table(2, &rows));
        let prices = [("A", list("$1000", "$900")), ("B", list("$8", "$7")), ("C", "$55".into())];
        set_columns(&mut book, &prices.map(|(sku, text)| price(sku, &text)).concat());
        book.set_prices(1, &["A", "B", "C"].map(|sku| price(sku, &format!("£1{sku}"))).concat());
        let editions = book.typeset().editions;
        let right = |text| editions[0].one(text).right;
        assert_near(right("$1000"), right("$8"));
        ["$7", "$55"].into_iter().for_each(|it| assert_near(right(it), right("$900")));
        // The head is in smaller type, and so has a little less padding.
        assert!((right("List") - right("$8")).abs() < 0.3 && (right("Net") - right("$7")).abs() < 0.3);
        assert_eq!(right("List") < editions[0].one("$900").left, list_is_left);
        assert_eq!(right("Net") < editions[0].one("$1000").left, !list_is_left);
        assert!(editions[1].all("List").is_empty() && editions[1].one("B") == editions[0].one("B"));
    }
}

#[test]
fn the_heads_are_black_unless_the_head_is_dark() {
    let mut book = Book::new(WIDE, &table(1, &row(&[&package("A", "")])));
    set_columns(&mut book, &price("A", &list("$10", "$9")));
    for (style, screen) in
        [("", [0; 3]), ("[element.thead]\ncolor = 'white'\nbackground = 'accent'", [255; 3])]
    {
        book.style(style);
        let mut colors = Vec::new();
        book.print().pages[0].stamp.frame.walk(&mut |_, item| match item {
            FrameItem::Text(run) if crate::reader::text_of(run) == "List" => colors.push(run.color.screen),
            _ => {}
        });
        assert_eq!(colors, [screen]);
    }
}

#[test]
fn packages_outside_tables_get_heads_where_no_foot_line_explains_them() {
    let mut book = Book::new(WIDE, &package("A", ""));
    set_columns(&mut book, &price("A", &list("$10", "$9")));
    assert!(book.print().all("List").is_empty());
    for style in ["Footer = { display = 'none' }", "PriceHeads = { display = 'block' }"] {
        book.style(&format!("[element]\n{style}"));
        let printed = book.print();
        assert_near(printed.one("List").right, printed.one("$10").right);
    }
    book.style("");
    book.front = Some(book.write("front.xml", format!("<Front><Intro>{}</Intro></Front>", package("A", ""))));
    assert_eq!(book.print().all("List").len(), 1);
}

#[test]
fn reduced_prices_line_up_with_the_others_in_a_right_to_left_book() {
    let mut book = Book::new(WIDE, "");
    book.catalog("he", &(package("A", "") + &package("B", "")));
    book.set_prices(0, &(price("A", &was("$32", "$24")) + &price("B", "$99")));
    let printed = book.print();
    assert_near(printed.one("$24").left, printed.one("$99").left);
    assert!(printed.one("$24").right < printed.one("$32").left);
}

#[test]
fn a_tile_sets_two_prices_above_one_another_and_does_not_grow_for_them() {
    let tiles =
        ["A", "B", "C", "D"].map(|sku| listing("ProductListing", &format!("N{sku}"), &package(sku, "")));
    let mut book = Book::new(WIDE, &listing("Section", "S", &tiles.concat()));
    book.style("[element]\nSection = { grid = { columns = 4 } }\nPrice = { size = '20pt' }");
    let others = ["B", "C", "D"].map(|sku| price(sku, &format!("$1{sku}"))).concat();
    set_columns(&mut book, &(price("A", &list("$3,200.00", "$2,400.00")) + &others));
    book.set_prices(1, &(price("A", &was("$3,200.00", "$2,400.00")) + &others));
    for printed in book.typeset().editions {
        let (compared, own) = (printed.one("$3,200.00"), printed.one("$2,400.00"));
        assert_near(printed.one("NA").middle, printed.one("ND").middle);
        assert_near(compared.right, own.right);
        assert!(compared.middle + 15.0 < own.middle && own.height > 27.0);
    }
}

#[test]
fn a_tab_keeps_room_for_two_prices() {
    let mut book = Book::new(WIDE, &table(1, &row(&[&package("A", "5g")])));
    book.set_prices(0, &price("A", "$24"));
    let alone = book.print().one("5g").left;
    book.tabs =
        Some(book.write("tabs.xml", "<Tabs><Tab sku='A'>$24<Pair><Was>$32</Was>$24</Pair></Tab></Tabs>"));
    let with_tab = book.print().one("5g").clone();
    assert!(with_tab.left < alone);
    book.set_prices(0, &price("A", &was("$32", "$24")));
    assert_eq!(*book.print().one("5g"), with_tab);
}

#[test]
fn a_former_price_of_the_same_width_needs_no_new_layout() {
    let mut book = Book::new(WIDE, &package("A", "5g"));
    let [first, as_wide, wider] = ["$32", "$45", "$100"].map(|former| {
        book.set_prices(0, &price("A", &was(former, "$24")));
        book.open(|book| Ok(book.fingerprint().unwrap())).unwrap()
    });
    assert!(first == as_wide && first != wider);
}

/// Two columns of list and net prices, for the SKUs `A` and `B`.
fn two_pairs(content: &str) -> Printed {
    let mut book = Book::new(WIDE, content);
    set_columns(&mut book, &(price("A", &list("$10", "$9")) + &price("B", &list("$20", "$19"))));
    book.print()
}

/// Whether a rule stands between the net price of `A` and the list price of `B`.
fn has_rule_between_pairs(printed: &Printed) -> bool {
    let (net, list) = (printed.one("$9"), printed.one("$20"));
    Shapes::of(&printed.pages[0].frame).fills.iter().any(|(rule, _)| {
        (net.right..list.left).contains(&(f64::from(rule.left) / 100.0))
            && (rule.top..rule.bottom()).contains(&((net.middle * 100.0) as i32))
    })
}

#[test]
fn a_rule_separates_neighboring_pairs_of_prices() {
    assert!(has_rule_between_pairs(&two_pairs(&table(2, &row(&[&package("A", ""), &package("B", "")])))));
}

#[test]
fn a_transposed_table_has_the_heads_over_each_products_prices() {
    let rows = ["A", "B"].map(|sku| row(&["text", &package(sku, "")])).concat();
    let printed = two_pairs(&table(2, &rows).replace("<table", "<table layout='transposed'"));
    assert_eq!(printed.all("Net").len(), 2);
    for (head, price) in printed.all("Net").into_iter().zip(["$9", "$19"].map(|it| printed.one(it))) {
        assert_near(head.right, price.right);
        assert!(head.middle < price.middle);
    }
    assert!(has_rule_between_pairs(&printed));
}
